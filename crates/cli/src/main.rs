//! The `tilecraft` command.

fn main() -> std::process::ExitCode {
    tilecraft_cli::Program::new().run()
}
