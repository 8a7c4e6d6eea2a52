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
        // A log would tear the bar.
        let target = match tracing::enabled!(tracing::Level::DEBUG) {
            true => ProgressDrawTarget::hidden(),
            false => ProgressDrawTarget::stderr(),
        };
        Self::drawn_on(target, PATIENCE, work)
    }

    fn drawn_on<T>(
        target: ProgressDrawTarget,
        patience: Duration,
        work: impl FnOnce(&Progress) -> T,
    ) -> T {
        let bar = ProgressBar::hidden().with_style(style("{spinner} Reading files"));
        let progress = Self(bar.clone());
        let (running, finished) = mpsc::channel::<()>();
        std::thread::scope(|scope| {
            scope.spawn(move || {
                let outlasts = |time| finished.recv_timeout(time) == Err(RecvTimeoutError::Timeout);
                if outlasts(patience) {
                    bar.set_draw_target(target);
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

#[cfg(test)]
mod tests {
    use std::io::Result;

    use super::*;

    /// Sends on what is drawn.
    #[derive(Debug)]
    struct Screen(mpsc::Sender<String>);

    impl indicatif::TermLike for Screen {
        fn width(&self) -> u16 {
            80
        }
        fn write_str(&self, text: &str) -> Result<()> {
            self.0.send(text.to_owned()).map_err(std::io::Error::other)
        }
        fn write_line(&self, text: &str) -> Result<()> {
            self.write_str(text)
        }
        fn move_cursor_up(&self, _: usize) -> Result<()> {
            Ok(())
        }
        fn move_cursor_down(&self, _: usize) -> Result<()> {
            Ok(())
        }
        fn move_cursor_right(&self, _: usize) -> Result<()> {
            Ok(())
        }
        fn move_cursor_left(&self, _: usize) -> Result<()> {
            Ok(())
        }
        fn clear_line(&self) -> Result<()> {
            Ok(())
        }
        fn flush(&self) -> Result<()> {
            Ok(())
        }
    }

    fn screen() -> (ProgressDrawTarget, mpsc::Receiver<String>) {
        let (sender, drawn) = mpsc::channel();
        (ProgressDrawTarget::term_like(Box::new(Screen(sender))), drawn)
    }

    #[test]
    fn a_long_run_shows_how_many_groups_are_done() {
        let (target, drawn) = screen();
        let is_shown = Progress::drawn_on(target, Duration::ZERO, |progress| {
            progress.start_checking(3);
            progress.group_done();
            drawn.iter().take(1000).any(|text| text.contains("Checking") && text.contains("1/3"))
        });
        assert!(is_shown);
    }

    #[test]
    fn a_short_run_draws_nothing() {
        let (target, drawn) = screen();
        Progress::drawn_on(target, Duration::from_secs(3600), |progress| {
            progress.start_checking(3)
        });
        assert_eq!(drawn.try_iter().count(), 0);
    }
}
