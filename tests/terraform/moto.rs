//! A throwaway moto server on this machine, for the real AWS provider to talk to.

use std::io::{Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use crate::tool::setting;

const SLOWEST_START: Duration = Duration::from_secs(120);

pub struct Moto {
    server: Child,
    address: SocketAddr,
}

impl Moto {
    pub fn start() -> Self {
        let address = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
        let mut command = Command::new(setting("TFFIX_MOTO"));
        command.args(["-H", "127.0.0.1", "-p", &address.port().to_string()]);
        let server = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        let (mut moto, started) = (Self { server, address }, Instant::now());
        while TcpStream::connect(address).is_err() {
            assert!(moto.server.try_wait().unwrap().is_none(), "moto has stopped");
            assert!(started.elapsed() < SLOWEST_START, "moto does not listen");
            std::thread::sleep(Duration::from_millis(100));
        }
        moto
    }

    /// The server is the proxy too, so no request leaves the machine. That also serves S3 Control,
    /// whose host name starts with the account's number.
    pub fn environment(&self) -> Vec<(&'static str, String)> {
        let url = format!("http://{}", self.address);
        let to_server =
            ["AWS_ENDPOINT_URL", "HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy"];
        let fixed = [
            ("AWS_ACCESS_KEY_ID", "test"),
            ("AWS_SECRET_ACCESS_KEY", "test"),
            ("AWS_REGION", "eu-west-1"),
            ("AWS_CONFIG_FILE", "/dev/null"),
            ("AWS_SHARED_CREDENTIALS_FILE", "/dev/null"),
            ("AWS_EC2_METADATA_DISABLED", "true"),
            ("AWS_ENDPOINT_URL_S3_CONTROL", "http://s3-control.invalid"),
            ("AWS_MAX_ATTEMPTS", "2"),
            ("NO_PROXY", ""),
            ("no_proxy", ""),
        ];
        let fixed = fixed.into_iter().map(|(name, value)| (name, value.to_owned()));
        fixed.chain(to_server.map(|name| (name, url.clone()))).collect()
    }

    /// Deletes all that has been created.
    pub fn empty(&self) {
        let (mut stream, mut reply) = (TcpStream::connect(self.address).unwrap(), String::new());
        write!(stream, "POST /moto-api/reset HTTP/1.0\r\nHost: {}\r\n\r\n", self.address).unwrap();
        stream.read_to_string(&mut reply).unwrap();
        assert!(reply.contains(" 200 "), "{reply}");
    }
}

impl Drop for Moto {
    fn drop(&mut self) {
        let _ = self.server.kill();
        let _ = self.server.wait();
    }
}
