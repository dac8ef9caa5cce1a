//! The `tilecraft` command.

fn main() -> std::process::ExitCode {
    tilecraft_cli::run(&tilecraft_cli::Studio::new())
}
