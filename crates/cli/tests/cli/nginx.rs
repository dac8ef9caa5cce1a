//! A real nginx on loopback.

use crate::Folder;
use std::net::TcpListener;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

/// A server, and the port that it listens on.
pub(crate) struct Nginx(Child, pub(crate) u16);

impl Nginx {
    /// `server` goes on from `listen 127.0.0.1:PORT`.
    pub(crate) fn start(folder: &Folder, server: &str) -> Self {
        // Nginx listens on a port that was free a moment ago.
        let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        let temp = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"]
            .map(|name| format!("{name}_temp_path {name};"))
            .concat();
        let server = format!("listen 127.0.0.1:{port} {server}");
        let http = format!("http {{ access_log access.log; {temp} server {{ {server} }} }}");
        folder.write(
            "nginx.conf",
            format!("daemon off; master_process off; pid nginx.pid; events {{}} {http}"),
        );
        let start = |program| {
            let mut command = Command::new(program);
            command
                .arg("-p")
                .arg(folder.path(""))
                .args(["-c", "nginx.conf", "-e", "error.log"])
                .stdin(Stdio::null())
                .spawn()
        };
        let nginx =
            Self(start("nginx").or_else(|_| start("/usr/sbin/nginx")).expect("nginx is installed"), port);
        // It writes this once it holds the port, so no request can go to anyone else's.
        let is_up = (0..500).any(|_| {
            std::thread::sleep(Duration::from_millis(20));
            folder.path("nginx.pid").exists()
        });
        assert!(is_up, "{}", String::from_utf8_lossy(&folder.read("error.log")));
        nginx
    }
}

impl Drop for Nginx {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}
