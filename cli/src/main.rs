//! The `chunkfold` command.

fn main() -> std::process::ExitCode {
    chunkfold_cli::main()
}
