//! Linker settings for a library that a loader opens.

fn main() {
    if std::env::var("CARGO_CFG_TARGET_OS").is_ok_and(|os| os == "linux") {
        // The loader exports the same names. Unbound, the dispatch table would point back at the loader's.
        println!("cargo::rustc-cdylib-link-arg=-Wl,-Bsymbolic");
        // Our threads outlive a `dlclose`.
        println!("cargo::rustc-cdylib-link-arg=-Wl,-z,nodelete");
    }
}
