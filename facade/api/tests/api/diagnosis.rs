use std::thread;

use wgcl::{Access, Buffer, Command, Kernel, Local};

use crate::{ADD_ONE, context_with, kernel, listen};

/// What a checking context says about one launch over four items, after `prepare` has set the arguments.
fn diagnoses<T>(source: &str, prepare: impl FnOnce(&Kernel) -> T) -> String {
    let context = context_with(|options| options.check(true));
    let (heard, queue, kernel) = (listen(&context), context.queue(), kernel(&context, source));
    let _kept = prepare(&kernel);
    queue.launch(&kernel, 4).unwrap();
    queue.finish().unwrap();
    heard.lock().unwrap().clone()
}

fn bind<T: wgcl::Pod>(kernel: &Kernel, len: usize, access: Access) -> Buffer<u8> {
    let buffer = Buffer::<T>::new(kernel.context(), len).unwrap().with_access(access).cast().unwrap();
    kernel.set_arg(0, &buffer).unwrap();
    buffer
}

#[test]
fn a_buffer_of_half_the_size_is_out_of_bounds() {
    let source = "kernel void widen(global long *values) {\n  if (get_global_id(0) == 3) values[3] = 1;\n}";
    let said = diagnoses(source, |kernel| bind::<i32>(kernel, 4, Access::ReadWrite));
    for words in
        ["out of bounds write", "kernel widen", ":2", "(3, 0, 0)", "argument 0 (`values`)", "offset 24", "16 bytes"]
    {
        assert!(said.contains(words), "{words:?} is not in {said:?}");
    }
    assert_eq!(diagnoses(source, |kernel| bind::<i64>(kernel, 4, Access::ReadWrite)), "");
}

#[test]
fn local_memory_has_bounds_too() {
    let source = "kernel void k(global uint *x, local uint *tile) { tile[get_local_id(0)] = 1; x[0] = tile[x[1]]; }";
    let with_tile =
        |len| diagnoses(source, |k| (bind::<u32>(k, 2, Access::ReadWrite), k.set_arg(1, Local::<u32>::new(len))));
    assert!(with_tile(3).contains("`tile`, whose size is 12 bytes"));
    assert_eq!(with_tile(4), "");
}

#[test]
fn so_has_a_private_array() {
    let source = "kernel void k(global uint *x, uint at) { uint own[3] = {x[0], x[1], 2}; x[2] = own[at]; }";
    let reading = |at: u32| diagnoses(source, |k| (bind::<u32>(k, 3, Access::ReadWrite), k.set_arg(1, at)));
    let said = reading(3);
    assert!(said.contains("out of bounds read") && said.contains("offset 12 of `own`, whose size is 12"), "{said}");
    assert_eq!(reading(2), "");
}

#[test]
fn a_write_to_a_read_only_buffer() {
    assert!(
        diagnoses(ADD_ONE, |kernel| bind::<u32>(kernel, 4, Access::ReadOnly)).contains("writes to a read-only buffer")
    );
    let reader = r#"kernel void k(global uint *x) { if (x[0]) printf("set"); }"#;
    assert_eq!(diagnoses(reader, |kernel| bind::<u32>(kernel, 4, Access::ReadOnly)), "");
}

#[test]
fn a_fill_pattern_of_the_wrong_size() {
    fn filled(pattern: impl wgcl::Pod) -> String {
        diagnoses("kernel void k(global double *x) { x[0] += 1; }", |kernel| {
            let buffer = bind::<f64>(kernel, 4, Access::ReadWrite);
            kernel.context().queue().enqueue(Command::fill(&buffer, pattern)).unwrap();
            buffer
        })
    }
    assert!(filled(1.0f32).contains("pattern of 4 bytes, but its elements (double*) have 8"));
    assert_eq!((filled(1.0f64), filled(0u8)), (String::new(), String::new()));
}

#[test]
fn a_fill_says_nothing_of_another_part_of_its_buffer() {
    let said = diagnoses("kernel void k(global double *x) { x[0] += 1; }", |kernel| {
        let arena = Buffer::<u8>::new(kernel.context(), 64).unwrap();
        kernel.context().queue().enqueue(Command::fill(&arena.slice(..32).unwrap(), 1.0f32)).unwrap();
        kernel.set_arg(0, &arena.slice(32..).unwrap()).unwrap();
        arena
    });
    assert_eq!(said, "");
}

#[test]
fn threads_racing_on_arguments() {
    let elsewhere =
        |kernel: &Kernel| thread::scope(|it| it.spawn(|| bind::<u32>(kernel, 4, Access::ReadWrite)).join().unwrap());
    let raced = diagnoses(ADD_ONE, |kernel| (bind::<u32>(kernel, 4, Access::ReadWrite), elsewhere(kernel)));
    assert!(raced.contains("threads race on its arguments"), "{raced}");
    assert_eq!(diagnoses(ADD_ONE, elsewhere), "");
}

#[test]
fn a_misaligned_access_is_named() {
    let source =
        "kernel void k(global uchar *x, uint at) { *(global uint2 *)(x + at) = vload2(0, (global uint *)(x + 20)); }";
    let storing = |at: u32| diagnoses(source, |k| (bind::<u8>(k, 32, Access::ReadWrite), k.set_arg(1, at)));
    let said = storing(4);
    assert!(
        said.contains("misaligned write") && said.contains("offset 4 of") && said.contains("multiple of 8"),
        "{said}"
    );
    assert!(!said.contains("misaligned read"), "{said}");
    assert_eq!(storing(8), "");
}

#[test]
fn a_dump_holds_the_wgsl_and_the_ir_after_each_pass() {
    let folder = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("dump");
    let _ = std::fs::remove_dir_all(&folder);
    let context = context_with(|options| options.dump(&folder));
    let (queue, kernel) = (context.queue(), kernel(&context, ADD_ONE));
    let _buffer = bind::<u32>(&kernel, 4, Access::ReadWrite);
    queue.launch(&kernel, 4).unwrap();
    let files = |folder: &std::path::Path| {
        let mut paths: Vec<_> = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
        paths.sort();
        paths
    };
    let [steps, wgsl] = &files(&folder)[..] else { panic!("expected a folder and a shader") };
    assert!(std::fs::read_to_string(wgsl).unwrap().contains("fn add_one("));
    let text = |pass: &str| {
        let path =
            files(steps).into_iter().find(|path| path.to_str().unwrap().ends_with(&format!("-{pass}-add_one.ir")));
        std::fs::read_to_string(path.expect(pass)).unwrap()
    };
    assert!(text("front").contains("workitem.globalid") && text("pointers").contains("cell.store"));
}
