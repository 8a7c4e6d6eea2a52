//! A progress bar that appears only once a run has become long.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

use crate::engine::Observer;

const PATIENCE: Duration = Duration::from_millis(700);
const TICK: Duration = Duration::from_millis(100);

pub struct Progress(ProgressBar);

impl Progress {
    /// Runs `work`, and clears the bar after it. Nothing is drawn unless stderr is a terminal.
    pub fn during<T>(work: impl FnOnce(&Progress) -> T) -> T {
        let bar = ProgressBar::hidden().with_style(style("{spinner} Reading files"));
        let progress = Self(bar.clone());
        let (running, finished) = mpsc::channel::<()>();
        std::thread::scope(|scope| {
            scope.spawn(move || {
                let outlasts = |time| finished.recv_timeout(time) == Err(RecvTimeoutError::Timeout);
                if outlasts(PATIENCE) {
                    bar.set_draw_target(ProgressDrawTarget::stderr());
                    while outlasts(TICK) {
                        bar.tick();
                    }
                    bar.finish_and_clear();
                }
            });
            let _running = running;
            work(&progress)
        })
    }

    pub fn start_checking(&self, groups: usize) {
        self.0.set_length(groups as u64);
        self.0.set_style(style("{spinner} Checking [{bar:30}] {pos}/{len}").progress_chars("=> "));
    }
}

impl Observer for Progress {
    fn group_done(&self) {
        self.0.inc(1);
    }
}

fn style(template: &str) -> ProgressStyle {
    ProgressStyle::with_template(template).expect("the templates above are valid")
}
