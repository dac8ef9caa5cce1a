//! The editor as it comes.

fn main() -> std::process::ExitCode {
    tilecraft_editor::run(tilecraft_editor::Studio::new())
}
