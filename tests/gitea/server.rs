//! A throwaway Gitea on loopback.

use std::net::TcpListener;
use std::process::{Child, Command, Stdio};
use std::sync::LazyLock;
use std::time::Duration;

use crate::support::{Run, Sandbox};

pub static GITEA: LazyLock<Server> = LazyLock::new(Server::start);

/// Runs Gitea until its own input closes, as it does however the tests end, and then cleans up.
const WATCHDOG: &str =
    r#"gitea web >log 2>&1 & read -r _; kill $!; wait; rm -rf "$GITEA_WORK_DIR""#;

pub struct Server {
    pub url: String,
    /// Of the user `bot`, with no more scopes than the manual asks for.
    pub bot_token: String,
    /// Of the user `reviewer`, who owns the repositories.
    pub owner_token: String,
    pub stranger_token: String,
    pub agent: ureq::Agent,
    _watchdog: Child,
    pub home: Sandbox,
}

impl Server {
    fn start() -> Self {
        let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        let url = format!("http://127.0.0.1:{port}");
        // The small pages make every scenario page.
        let settings = format!(
            "I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true\n\
             [server]\nHTTP_ADDR = 127.0.0.1\nHTTP_PORT = {port}\nROOT_URL = {url}/\n\
             DISABLE_SSH = true\nOFFLINE_MODE = true\n\
             [api]\nMAX_RESPONSE_ITEMS = 2\n\
             [database]\nDB_TYPE = sqlite3\nSQLITE_TIMEOUT = 30000\n\
             [security]\nINSTALL_LOCK = true\n\
             [cron.update_checker]\nENABLED = false\n"
        );
        let home = Sandbox::new(&[("custom/conf/app.ini", &settings)]);
        let command = |program| {
            let mut command: Command = home.command(program);
            command
                .env("HOME", &home.dir)
                .env("GITEA_WORK_DIR", &home.dir)
                .env_remove("GIT_CONFIG_GLOBAL");
            command
        };
        let gitea =
            |words: String| Run::of(command("gitea").args(words.split(' ')), "").exits(0).stdout;
        gitea("migrate".into());
        let user = |name: &str, scopes: &str| {
            let login = "--random-password --must-change-password=false";
            gitea(format!(
                "admin user create --username {name} --email {name}@example.invalid {login}"
            ));
            let printed = gitea(format!(
                "admin user generate-access-token -u {name} --raw --scopes {scopes}"
            ));
            printed.lines().last().unwrap().to_owned()
        };
        let owner_token = user("reviewer", "all");
        let bot_token = user("bot", "write:repository,write:issue");
        let stranger_token = user("stranger", "write:issue");
        let mut watchdog = command("sh");
        watchdog
            .args(["-c", WATCHDOG])
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null());
        let _watchdog = watchdog.spawn().unwrap();

        let agent = ureq::Agent::config_builder()
            .proxy(None)
            .http_status_as_error(false)
            .build()
            .new_agent();
        let is_up =
            || agent.get(format!("{url}/api/healthz")).call().is_ok_and(|it| it.status() == 200);
        assert!(eventually(is_up), "Gitea did not start:\n{}", home.read("log"));
        Self { url, bot_token, owner_token, stranger_token, agent, _watchdog, home }
    }
}

/// Gitea does much of its work in the background.
pub fn eventually(mut condition: impl FnMut() -> bool) -> bool {
    (0..300).any(|attempt| {
        std::thread::sleep(Duration::from_millis(200 * attempt.min(1)));
        condition()
    })
}
