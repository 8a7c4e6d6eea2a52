//! For the suites whose tests are found at run time. They take the usual filters and flags.

use std::process::ExitCode;

use libtest_mimic::{Arguments, Trial};

/// A test that fails by panicking, as any other does.
pub fn trial(name: impl Into<String>, test: impl FnOnce() + Send + 'static) -> Trial {
    Trial::test(name, || {
        test();
        Ok(())
    })
}

pub fn run(trials: Vec<Trial>) -> ExitCode {
    // The runner prints each failure's message, under the test's name.
    std::panic::set_hook(Box::new(|_| {}));
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}
