fn main() -> std::process::ExitCode {
    hip_test_hierarchy::cli::main()
}
