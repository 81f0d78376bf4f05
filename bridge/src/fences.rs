//! Gives a shader the memory fences that naga can express and WGSL cannot.

/// The names of two empty functions in a shader, whose calls stand for fences.
#[derive(Clone, Copy, Debug)]
pub struct Fences<'a> {
    /// It orders accesses to workgroup memory.
    pub workgroup: &'a str,
    /// It orders accesses to storage buffers, as the whole device sees them.
    pub storage: &'a str,
}

#[cfg(not(target_family = "wasm"))]
impl Fences<'_> {
    /// The shader with a fence in each of the functions.
    pub(crate) fn fill_in(self, wgsl: &str) -> Result<wgpu::ShaderSource<'static>, String> {
        use wgpu::naga::{Barrier, Span, Statement, front};

        let mut module = front::wgsl::parse_str(wgsl).map_err(|error| error.emit_to_string(wgsl))?;
        for (_, function) in module.functions.iter_mut() {
            let barrier = match function.name.as_deref() {
                Some(name) if name == self.workgroup => Barrier::WORK_GROUP,
                Some(name) if name == self.storage => Barrier::STORAGE,
                _ => continue,
            };
            function.body = Default::default();
            function.body.push(Statement::MemoryBarrier(barrier), Span::UNDEFINED);
        }
        Ok(wgpu::ShaderSource::Naga(std::borrow::Cow::Owned(module)))
    }
}

#[cfg(target_family = "wasm")]
impl Fences<'_> {
    pub(crate) fn fill_in(self, _wgsl: &str) -> Result<wgpu::ShaderSource<'static>, String> {
        Err("a browser has no memory fences".into())
    }
}

#[test]
fn each_function_gets_its_own_fence() {
    use wgpu::naga::{Barrier, Statement};

    let wgsl = "fn a() {} fn b() {} fn c() {} @compute @workgroup_size(1) fn main() { a(); b(); c(); }";
    let Ok(wgpu::ShaderSource::Naga(module)) = Fences { workgroup: "c", storage: "a" }.fill_in(wgsl) else {
        panic!("the shader is valid");
    };
    let fences = module.functions.iter().map(|(_, function)| match function.body.first() {
        Some(&Statement::MemoryBarrier(barrier)) => Some(barrier),
        _ => None,
    });
    assert_eq!(fences.collect::<Vec<_>>(), [Some(Barrier::STORAGE), None, Some(Barrier::WORK_GROUP)]);
}
