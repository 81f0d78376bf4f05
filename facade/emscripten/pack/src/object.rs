//! The object file that a program links with, in the format of WebAssembly's tool conventions.
//!
//! For each entry point it has a function of the same type that calls the driver through the shared table, so the
//! linker checks every call against the driver, and no JavaScript stands in the way of a suspension. Its one datum,
//! `wgcl_driver`, is read by `js/index.ts`:
//!
//! | Words | Hold |
//! |---|---|
//! | 0 | The slot of the first entry point. Were it a constant in the code, optimisers would see empty slots. |
//! | 1 | The size of the driver's module |
//! | 2 | The number of functions that the driver needs |
//! | Then | A pointer to each of them, and the module |

use wasm_encoder::{
    CodeSection, ConstExpr, CustomSection, DataSection, Encode, EntityType, FunctionSection, ImportSection, MemoryType,
    Module, RefType, TableType, TypeSection,
};

use crate::driver::{Driver, Function};

const DATUM: &str = "wgcl_driver";
const HEADER_WORDS: usize = 3;

// The places of two sections, among those that `encode` writes.
const CODE_SECTION: u32 = 3;
const DATA_SECTION: u32 = 4;

const SEGMENT_INFO: u8 = 5;
const SYMBOL_TABLE: u8 = 8;
const FUNCTION_SYMBOL: u8 = 0;
const DATA_SYMBOL: u8 = 1;
const UNDEFINED: u8 = 0x10;

const TABLE_INDEX_I32: u8 = 2;
const MEMORY_ADDR_LEB: u8 = 3;
const TYPE_INDEX_LEB: u8 = 6;

const CALL_INDIRECT: u8 = 0x11;
const I32_LOAD: u8 = 0x28;

/// A place that the linker fills in.
struct Relocation {
    kind: u8,
    /// From the start of the section's contents.
    offset: usize,
    /// Of a symbol or a type.
    index: usize,
}

/// Functions have one number for their type, their symbol and themselves: the needs come first, then the entry points.
/// The datum's symbol is the last.
pub fn encode(driver: &Driver) -> Vec<u8> {
    let (mut types, mut imports, mut functions) = (TypeSection::new(), ImportSection::new(), FunctionSection::new());
    let memory = MemoryType { minimum: 0, maximum: None, memory64: false, shared: false, page_size_log2: None };
    let table = TableType { element_type: RefType::FUNCREF, table64: false, minimum: 0, maximum: None, shared: false };
    imports.import("env", "__linear_memory", memory).import("env", "__indirect_function_table", table);
    for (index, function) in (0..).zip(driver.needs.iter().chain(&driver.entry_points)) {
        types.ty().function(function.params.clone(), function.results.clone());
        if (index as usize) < driver.needs.len() {
            imports.import("env", &function.name, EntityType::Function(index));
        } else {
            functions.function(index);
        }
    }
    let ((code, in_code), (data, size, in_data)) = (code(driver), data(driver));
    let mut module = Module::new();
    module.section(&types).section(&imports).section(&functions).section(&code).section(&data);
    for (name, contents) in [
        ("linking", linking(driver, size)),
        ("reloc.CODE", relocations(CODE_SECTION, &in_code)),
        ("reloc.DATA", relocations(DATA_SECTION, &in_data)),
    ] {
        module.section(&CustomSection { name: name.into(), data: contents.into() });
    }
    module.finish()
}

fn code(driver: &Driver) -> (CodeSection, Vec<Relocation>) {
    let (mut section, mut relocations) = (CodeSection::new(), Vec::new());
    let (count, datum) = (driver.entry_points.len(), driver.needs.len() + driver.entry_points.len());
    for (place, Function { params, .. }) in driver.entry_points.iter().enumerate() {
        let (mut body, ty) = (wasm_encoder::Function::new([]), driver.needs.len() + place);
        for param in 0..params.len() as u32 {
            body.instructions().local_get(param);
        }
        body.instructions().i32_const(0);
        let address_at = body.raw([I32_LOAD, 2]).byte_len();
        body.raw(padded(0)).instructions().i32_const(place as i32).i32_add();
        let type_at = body.raw([CALL_INDIRECT]).byte_len();
        body.raw(padded(ty)).raw([0]).instructions().end();

        let start = encoded(count).len() + section.function(&body).byte_len() - body.byte_len();
        relocations.push(Relocation { kind: MEMORY_ADDR_LEB, offset: start + address_at, index: datum });
        relocations.push(Relocation { kind: TYPE_INDEX_LEB, offset: start + type_at, index: ty });
    }
    (section, relocations)
}

/// The section, and the size of the datum.
fn data(driver: &Driver) -> (DataSection, usize, Vec<Relocation>) {
    let header: [usize; HEADER_WORDS] =
        [driver.table_end as usize - driver.entry_points.len(), driver.module.len(), driver.needs.len()];
    let words = header.into_iter().chain(driver.needs.iter().map(|_| 0));
    let datum: Vec<u8> = words.flat_map(|word| (word as u32).to_le_bytes()).chain(driver.module.clone()).collect();
    let (mut section, size) = (DataSection::new(), datum.len());
    section.active(0, &ConstExpr::i32_const(0), datum);
    // A byte each for the count of segments, the segment's kind, and `i32.const 0 end`; then its size.
    let start = 5 + encoded(size).len();
    let pointer = |index| Relocation { kind: TABLE_INDEX_I32, offset: start + 4 * (HEADER_WORDS + index), index };
    (section, size, (0..driver.needs.len()).map(pointer).collect())
}

fn linking(driver: &Driver, size: usize) -> Vec<u8> {
    let mut symbols = encoded(driver.needs.len() + driver.entry_points.len() + 1);
    for index in 0..driver.needs.len() {
        symbols.extend([vec![FUNCTION_SYMBOL, UNDEFINED], encoded(index)].concat());
    }
    for (index, function) in (driver.needs.len()..).zip(&driver.entry_points) {
        symbols.extend([vec![FUNCTION_SYMBOL, 0], encoded(index), encoded(&*function.name)].concat());
    }
    let (segment, offset, log_alignment, flags) = (0, 0, 2, 0);
    symbols.extend([vec![DATA_SYMBOL, flags], encoded(DATUM), vec![segment, offset], encoded(size)].concat());
    let segments = [vec![1], encoded(&*format!(".rodata.{DATUM}")), vec![log_alignment, flags]].concat();
    let version = 2;
    [vec![version, SYMBOL_TABLE], encoded(&*symbols), vec![SEGMENT_INFO], encoded(&*segments)].concat()
}

fn relocations(section: u32, list: &[Relocation]) -> Vec<u8> {
    let mut bytes = [encoded(section), encoded(list.len())].concat();
    for &Relocation { kind, offset, index } in list {
        let addend = if kind == MEMORY_ADDR_LEB { vec![0] } else { vec![] };
        bytes.extend([vec![kind], encoded(offset), encoded(index), addend].concat());
    }
    bytes
}

fn encoded(value: impl Encode) -> Vec<u8> {
    let mut bytes = Vec::new();
    value.encode(&mut bytes);
    bytes
}

/// A number in five bytes, which leaves the linker room for any other.
fn padded(number: usize) -> [u8; 5] {
    std::array::from_fn(|at| (number >> (7 * at)) as u8 & 0x7f | if at < 4 { 0x80 } else { 0 })
}
