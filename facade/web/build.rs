//! Gives the compiler, which recurses as deep as a program nests, more than WebAssembly's usual 1 MiB of stack.

fn main() {
    if std::env::var("CARGO_CFG_TARGET_FAMILY").is_ok_and(|family| family == "wasm") {
        println!("cargo::rustc-link-arg=-zstack-size={}", 16 << 20);
    }
}
