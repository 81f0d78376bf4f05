//! Linker settings for a library that a loader opens.

fn main() {
    if std::env::var("CARGO_CFG_TARGET_OS").is_ok_and(|os| os == "linux") {
        // The loader exports the same names. Unbound, the dispatch table would point back at the loader's.
        println!("cargo::rustc-cdylib-link-arg=-Wl,-Bsymbolic");
        // Our threads outlive a `dlclose`.
        println!("cargo::rustc-cdylib-link-arg=-Wl,-z,nodelete");
    }
    if std::env::var("CARGO_CFG_TARGET_FAMILY").is_ok_and(|family| family == "wasm") {
        // The compiler recurses as deep as a program nests.
        println!("cargo::rustc-cdylib-link-arg=-zstack-size={}", 16 << 20);
        // Callbacks run on a stack of their own.
        println!("cargo::rustc-cdylib-link-arg=--export=__stack_pointer");
    }
}
