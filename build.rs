fn main() {
    // The binary carries this directory, and cargo cannot see that by itself.
    println!("cargo::rerun-if-changed=cmake");
}
