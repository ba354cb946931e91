fn main() -> std::process::ExitCode {
    noisedrift::main()
}
