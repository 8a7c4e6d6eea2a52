//! Stories of several steps, from `tests/scenarios/`: deploy, fix, change an input, plan.

use std::path::Path;

use libtest_mimic::Trial;

use crate::runner::trial;
use crate::support::example::folders_in;
use crate::support::{Run, Sandbox};
use crate::tool::{environment, plugin_dir, search_path};

pub fn trials() -> Vec<Trial> {
    let tests = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests");
    let play = |name: String| {
        let args = [tests.join("terraform/play.sh"), tests.join("scenarios").join(&name)];
        trial(format!("scenarios::{name}"), move || {
            let scratch = Sandbox::new(&[]);
            let mut bash = scratch.command("bash");
            bash.args(args).envs(environment()).env("PATH", search_path());
            bash.env("TFFIX", env!("CARGO_BIN_EXE_tffix"));
            bash.env("TF_CLI_ARGS_init", format!("-plugin-dir={}", plugin_dir().display()));
            Run::of(&mut bash, "").exits(0);
        })
    };
    folders_in(&tests.join("scenarios")).into_iter().map(play).collect()
}
