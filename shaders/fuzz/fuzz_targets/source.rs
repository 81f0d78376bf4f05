//! Builds any bytes as OpenCL C. A first line that starts with `-` is the build options.

#![no_main]

use wgcl_shaders::{NoIncludes, Source, compile};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let first_line = if bytes.starts_with(b"-") { bytes.iter().take_while(|&&byte| byte != b'\n').count() } else { 0 };
    let (options, text) = bytes.split_at(first_line);
    let source = Source { name: "fuzz.cl", text, options: &String::from_utf8_lossy(options) };
    wgcl_shaders_fuzz::translate(bytes.len() % 2 == 0, |target| compile(source, &mut NoIncludes, target));
});
