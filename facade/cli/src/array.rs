//! Arrays of OpenCL's scalars, in .npy files and on the command line.

use std::fs;
use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use npyz::{DType, NpyHeader, Order, WriteOptions, WriterBuilder};
use wgcl::internal::shaders::Scalar;

/// NumPy's own limit.
const MAX_HEADER_BYTES: usize = 10_000;
/// An array of numbers has two. Parsing takes time that doubles with each one that is nested.
const MAX_HEADER_BRACKETS: usize = 8;

/// Scalars of one type, in C order.
pub struct Array {
    pub scalar: Scalar,
    pub shape: Vec<u64>,
    pub bytes: Vec<u8>,
}

/// Evaluates `$body` with `$T` as the Rust type of a scalar.
macro_rules! with_type {
    ($scalar:expr, $T:ident => $body:expr) => {
        with_type!($scalar, $T => $body; Char i8, Uchar u8, Short i16, Ushort u16, Int i32, Uint u32, Long i64, Ulong u64,
            Half half::f16, Float f32, Double f64)
    };
    ($scalar:expr, $T:ident => $body:expr; $($variant:ident $rust:ty),*) => {
        match $scalar {
            $(Scalar::$variant => {
                type $T = $rust;
                $body
            })*
            Scalar::Bool => bail!("bool has no fixed size, so it cannot be passed"),
        }
    };
}

impl Array {
    /// Reads a file, whose type must be one of `scalars`.
    pub fn load(path: &Path, scalars: &[Scalar]) -> Result<Self> {
        let file = fs::read(path)?;
        check_header(&file)?;
        let mut bytes = &file[..];
        let header = NpyHeader::from_reader(&mut bytes).context("it is not a .npy file")?;
        let is_held = |scalar: &Scalar| dtype_of(*scalar).is_ok_and(|dtype| dtype == header.dtype());
        let scalar = scalars.iter().copied().find(is_held).unwrap_or(scalars[0]);
        let (shape, dtype, wanted) = (header.shape().to_vec(), header.dtype(), dtype_of(scalar)?);
        let (name, dtype_name, wanted_name) = (scalar.name(), dtype.descr(), wanted.descr());
        ensure!(dtype == wanted, "it holds {dtype_name}, but the kernel takes {name}, which is {wanted_name}");
        let in_c_order = shape.len() < 2 || header.order() == Order::C;
        ensure!(in_c_order, "it is in Fortran order; save numpy.ascontiguousarray of it");
        let size = shape.iter().fold(scalar.bytes().into(), |size: u64, &side| size.saturating_mul(side));
        ensure!(size == bytes.len() as u64, "its shape needs {size} bytes, but it has {}", bytes.len());
        Ok(Self { scalar, shape, bytes: bytes.to_vec() })
    }

    /// Numbers with commas between them.
    pub fn parse(text: &str, scalar: Scalar) -> Result<Self> {
        let mut bytes = Vec::new();
        for number in text.split(',') {
            with_type!(scalar, T => match number.trim().parse::<T>() {
                Ok(number) => bytes.extend(number.to_ne_bytes()),
                Err(_) => bail!("{number:?} is not a number of type {}", scalar.name()),
            });
        }
        Ok(Self { scalar, shape: vec![text.split(',').count() as u64], bytes })
    }

    pub fn save(&self, path: &Path) -> Result<()> {
        let header = WriteOptions::new_header_only().dtype(dtype_of(self.scalar)?).shape(&self.shape);
        Ok(header.writer(fs::File::create(path)?).write_header_only()?.write_all(&self.bytes)?)
    }

    /// The first `max` elements, as text.
    pub fn preview(&self, max: usize) -> Result<String> {
        let shown: Vec<String> = with_type!(self.scalar, T => {
            self.bytes.as_chunks().0.iter().take(max).map(|&bytes| T::from_ne_bytes(bytes).to_string()).collect()
        });
        let more = if self.shape.iter().product::<u64>() > max as u64 { ", ..." } else { "" };
        Ok(format!("[{}{more}]", shown.join(", ")))
    }
}

/// Refuses a header that the parser would take too much time, memory or stack for.
fn check_header(file: &[u8]) -> Result<()> {
    let (len, rest) = match file.strip_prefix(b"\x93NUMPY") {
        Some([1, _, a, b, rest @ ..]) => (usize::from(u16::from_le_bytes([*a, *b])), rest),
        Some([_, _, a, b, c, d, rest @ ..]) => (u32::from_le_bytes([*a, *b, *c, *d]) as usize, rest),
        _ => bail!("it is not a .npy file"),
    };
    ensure!(len <= MAX_HEADER_BYTES, "its header has {len} bytes, but at most {MAX_HEADER_BYTES} are allowed");
    let brackets = rest.iter().take(len).filter(|byte| b"([{".contains(byte)).count();
    ensure!(brackets <= MAX_HEADER_BRACKETS, "its header has {brackets} brackets, so it is no plain array of numbers");
    Ok(())
}

/// NumPy's type for a scalar.
fn dtype_of(scalar: Scalar) -> Result<DType> {
    let kind = match (scalar.is_float(), scalar.is_signed()) {
        (true, _) => 'f',
        (_, true) => 'i',
        _ => 'u',
    };
    Ok(DType::Plain(format!("{}{kind}{}", if scalar.bytes() == 1 { '|' } else { '<' }, scalar.bytes()).parse()?))
}
