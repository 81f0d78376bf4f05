//! Arrays of OpenCL's scalars, in .npy files and on the command line.

use std::fs::File;
use std::io::{BufReader, BufWriter};
use std::path::Path;

use anyhow::{Result, bail, ensure};
use npyz::{NpyFile, Order, WriterBuilder};
use wgcl::internal::shaders::Scalar;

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
        let opened = File::open(path)?;
        let size = opened.metadata()?.len();
        let file = NpyFile::new(BufReader::new(opened))?;
        let (shape, dtype) = (file.shape().to_vec(), file.dtype().descr());
        ensure!(file.order() == Order::C || shape.len() < 2, "it is in Fortran order; save numpy.ascontiguousarray of it");
        ensure!(file.len() <= size, "it is cut short: {size} bytes cannot hold {shape:?}");
        let mut bytes = Vec::new();
        with_type!(scalar, T => {
            let Ok(elements) = file.data::<T>() else { bail!("it holds {dtype}, but the kernel takes {}", scalar.name()) };
            for element in elements {
                bytes.extend(element?.to_ne_bytes());
            }
        });
        Ok(Self { scalar, shape, bytes })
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
        with_type!(self.scalar, T => {
            let options = npyz::WriteOptions::<T>::new().default_dtype().shape(&self.shape);
            let mut writer = options.writer(BufWriter::new(File::create(path)?)).begin_nd()?;
            writer.extend(self.bytes.as_chunks().0.iter().map(|&bytes| T::from_ne_bytes(bytes)))?;
            Ok(writer.finish()?)
        })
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
