//! Arrays of OpenCL's scalars, in .npy files and on the command line.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use wgcl::internal::shaders::Scalar;

const MAGIC: &[u8] = b"\x93NUMPY";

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
    /// Reads a file, whose type must be `scalar`.
    pub fn load(path: &Path, scalar: Scalar) -> Result<Self> {
        let file = fs::read(path)?;
        let (header, bytes) = split_header(&file).context("it is not a .npy file")?;
        let field = |name: &str, end: char| {
            let value = header.split_once(&format!("'{name}':"))?.1.trim_start().trim_start_matches(['\'', '(']);
            Some(value.split_once(end)?.0)
        };
        let (dtype, shape) = field("descr", '\'').zip(field("shape", ')')).context("its header is damaged")?;
        let sides = shape.split(',').map(str::trim).filter(|side| !side.is_empty());
        let shape: Vec<u64> = sides.map(str::parse).collect::<Result<_, _>>().context("its shape is damaged")?;
        let wanted = dtype_of(scalar);
        ensure!(dtype == wanted, "it holds {dtype}, but the kernel takes {}, which is {wanted}", scalar.name());
        let in_c_order = shape.len() < 2 || field("fortran_order", ',') == Some("False");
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
        let sides: String = self.shape.iter().map(|side| format!("{side}, ")).collect();
        let header = format!("{{'descr': '{}', 'fortran_order': False, 'shape': ({sides}), }}", dtype_of(self.scalar));
        // Spaces and a newline bring the data to a multiple of 64 bytes.
        let width = (header.len() + 11).next_multiple_of(64) - 11;
        let header = format!("{header:width$}\n");
        Ok(fs::write(
            path,
            [MAGIC, &[1, 0], &(header.len() as u16).to_le_bytes(), header.as_bytes(), &self.bytes].concat(),
        )?)
    }

    /// The first `most` elements, as text.
    pub fn preview(&self, most: usize) -> Result<String> {
        let shown: Vec<String> = with_type!(self.scalar, T => {
            self.bytes.as_chunks().0.iter().take(most).map(|&bytes| T::from_ne_bytes(bytes).to_string()).collect()
        });
        let more = if self.shape.iter().product::<u64>() > most as u64 { ", ..." } else { "" };
        Ok(format!("[{}{more}]", shown.join(", ")))
    }
}

/// A file's header and its data.
fn split_header(file: &[u8]) -> Option<(&str, &[u8])> {
    let (length, rest) = match *file.strip_prefix(MAGIC)? {
        [1, _, a, b, ref rest @ ..] => ([a, b, 0, 0], rest),
        [2 | 3, _, a, b, c, d, ref rest @ ..] => ([a, b, c, d], rest),
        _ => return None,
    };
    let (header, data) = rest.split_at_checked(u32::from_le_bytes(length) as usize)?;
    Some((str::from_utf8(header).ok()?, data))
}

/// NumPy's name for a scalar.
fn dtype_of(scalar: Scalar) -> String {
    let kind = match (scalar.is_float(), scalar.is_signed()) {
        (true, _) => 'f',
        (_, true) => 'i',
        _ => 'u',
    };
    format!("{}{kind}{}", if scalar.bytes() == 1 { '|' } else { '<' }, scalar.bytes())
}
