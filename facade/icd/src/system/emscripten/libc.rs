//! The program's C library. Its linker resolves each of these imports, and checks the signature.

use std::alloc::{GlobalAlloc, Layout};
use std::ffi::{CStr, CString, c_char, c_int, c_void};

pub const STDOUT: c_int = 1;
pub const STDERR: c_int = 2;

const O_RDONLY: c_int = 0;
const SEEK_END: c_int = 2;
/// What `malloc` and `realloc` promise.
const MALLOC_ALIGNMENT: usize = 8;

#[link(wasm_import_module = "env")]
unsafe extern "C" {
    pub safe fn abort() -> !;
    pub safe fn emscripten_stack_get_end() -> usize;
    fn malloc(size: usize) -> *mut u8;
    fn memalign(alignment: usize, size: usize) -> *mut u8;
    fn realloc(block: *mut u8, size: usize) -> *mut u8;
    fn free(block: *mut u8);
    fn getenv(name: *const c_char) -> *const c_char;
    fn fflush(stream: *mut c_void) -> c_int;
    fn open(path: *const c_char, flags: c_int, ...) -> c_int;
    fn lseek(file: c_int, offset: i64, whence: c_int) -> i64;
    fn pread(file: c_int, to: *mut u8, count: usize, offset: i64) -> isize;
    fn write(file: c_int, from: *const u8, count: usize) -> isize;
    fn close(file: c_int) -> c_int;
}

/// The program owns the heap, and alone grows the memory.
#[global_allocator]
static ALLOCATOR: Malloc = Malloc;

struct Malloc;

// SAFETY: each method gives the C function's block, which has the size and the alignment asked for.
unsafe impl GlobalAlloc for Malloc {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: a layout's alignment is a power of two.
        unsafe {
            if layout.align() <= MALLOC_ALIGNMENT {
                malloc(layout.size())
            } else {
                memalign(layout.align(), layout.size())
            }
        }
    }

    unsafe fn dealloc(&self, block: *mut u8, _: Layout) {
        // SAFETY: the block is from this allocator.
        unsafe { free(block) }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: the block is from this allocator, and both blocks hold the bytes that are copied.
        unsafe {
            if layout.align() <= MALLOC_ALIGNMENT {
                return realloc(block, size);
            }
            let moved = memalign(layout.align(), size);
            if !moved.is_null() {
                moved.copy_from_nonoverlapping(block, size.min(layout.size()));
                free(block);
            }
            moved
        }
    }
}

/// Stands in for the instruction `memory.grow`: gives the number of the first page, or -1.
#[unsafe(no_mangle)]
extern "C" fn wgcl_allocate_pages(count: usize) -> usize {
    const PAGE_BYTES: usize = 64 << 10;
    // SAFETY: the alignment is a power of two.
    let pages = unsafe { memalign(PAGE_BYTES, count.saturating_mul(PAGE_BYTES)) };
    if pages.is_null() { usize::MAX } else { pages.expose_provenance() / PAGE_BYTES }
}

pub fn variable(name: &str) -> Option<String> {
    let name = CString::new(name).ok()?;
    // SAFETY: the name is a C string, and so is a value that is not null.
    unsafe {
        let value = getenv(name.as_ptr());
        (!value.is_null()).then(|| CStr::from_ptr(value).to_string_lossy().into_owned())
    }
}

/// Reads no more than the file's size, since a device might never end. Emscripten's have none.
pub fn read_file(path: &str) -> Option<Vec<u8>> {
    let (path, mut bytes) = (CString::new(path).ok()?, Vec::new());
    // SAFETY: the path is a C string, the read has room for all that it asks for, and the file is our own.
    unsafe {
        let file = Some(open(path.as_ptr(), O_RDONLY)).filter(|&file| file >= 0)?;
        let size = usize::try_from(lseek(file, 0, SEEK_END)).ok().filter(|&size| bytes.try_reserve(size).is_ok());
        bytes.resize(size.unwrap_or(0), 0);
        let read = usize::try_from(pread(file, bytes.as_mut_ptr(), bytes.len(), 0)).ok();
        let has_ended = pread(file, &mut 0, 1, bytes.len() as i64) == 0;
        close(file);
        (size? == read? && has_ended).then_some(bytes)
    }
}

/// As with C's `printf`, a closed stream loses the text and fails nothing.
pub fn write_all(file: c_int, mut bytes: &[u8]) {
    while !bytes.is_empty() {
        // SAFETY: the slice has so many bytes.
        let Ok(count @ 1..) = usize::try_from(unsafe { write(file, bytes.as_ptr(), bytes.len()) }) else { return };
        bytes = &bytes[count..];
    }
}

pub fn flush_all() {
    // SAFETY: a null stream means all of them.
    unsafe { fflush(std::ptr::null_mut()) };
}
