//! The `tilecraft` command, run as a user runs it.

mod damage;
mod demo;
mod editing;
#[cfg(unix)]
mod examples;
mod extended;
mod flying;
mod http;
mod importing;
mod kits;
mod memory;
mod merging;
mod nginx;
mod pointers;
mod prefabs;
mod replacing;
mod routes;
mod serving;
#[cfg(feature = "tls")]
mod tls;

use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};

/// An empty folder to run commands in.
struct Folder(tempfile::TempDir);

struct Run {
    status: Option<i32>,
    out: String,
    err: String,
}

impl Folder {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// With a world `w.tcw` on which `script` has been run.
    fn with_world(script: &str) -> Self {
        let folder = Self::new();
        folder.ok("new w.tcw");
        let run = folder.run("edit w.tcw --script -", script);
        assert_eq!(run.status, Some(0), "{}", run.err);
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), bytes).unwrap();
    }

    /// Writes a heightmap of one row, with these grey levels.
    fn write_heights(&self, name: &str, row: &[u8]) {
        let mut bytes = Vec::new();
        png::Encoder::new(&mut bytes, row.len() as u32, 1)
            .write_header()
            .unwrap()
            .write_image_data(row)
            .unwrap();
        self.write(name, bytes);
    }

    fn files(&self) -> Vec<String> {
        let entries = std::fs::read_dir(self.0.path()).unwrap();
        let mut names: Vec<_> =
            entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    fn run(&self, line: &str, input: &str) -> Run {
        let mut command = Command::new(env!("CARGO_BIN_EXE_tilecraft"));
        command.args(line.split(' ')).current_dir(self.0.path());
        // A test that has a server with TLS puts its authority here, and no other is trusted.
        command.env("SSL_CERT_FILE", self.path("trusted.pem")).env_remove("SSL_CERT_DIR");
        let mut child =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
        let output = child.wait_with_output().unwrap();
        let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Run { status: output.status.code(), out, err }
    }

    /// What a command that must succeed printed.
    #[track_caller]
    fn ok(&self, line: &str) -> String {
        let run = self.run(line, "");
        assert_eq!(run.status, Some(0), "{line}: {}", run.err);
        run.out
    }

    /// Returns what the command printed on standard output.
    #[track_caller]
    fn fails(&self, line: &str, status: i32, words: &str) -> String {
        let run = self.run(line, "");
        assert!(
            run.status == Some(status) && run.err.contains(words),
            "{line}: {:?} {}",
            run.status,
            run.err
        );
        run.out
    }

    fn info(&self, world: &str) -> serde_json::Value {
        serde_json::from_str(&self.ok(&format!("info {world} --json"))).unwrap()
    }
}
