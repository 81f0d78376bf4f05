//! One launch with all that it needs, as a folder. Users keep these, so every later release must read this format.
//! `docs/compare.md` describes it.

use std::collections::BTreeMap;
use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use serde::{Deserialize, Serialize};

use crate::{Number, read_json, write_json};

/// A launch.
#[derive(Clone, Serialize, Deserialize)]
pub struct Case {
    pub(crate) format: u32,
    /// The kernel's name.
    pub kernel: String,
    /// The global size.
    pub global: Vec<usize>,
    /// The global offset.
    pub offset: Vec<usize>,
    /// The size of a work-group.
    pub local: Vec<usize>,
    /// Whether the program left that size to the driver.
    pub local_is_free: bool,
    /// Whether the kernel adds atomically, and so may fill a list in any order.
    pub counts_atomically: bool,
    /// What to build.
    pub program: Program,
    /// The kernel's arguments.
    pub arguments: Vec<Argument>,
    /// The memory that they refer to.
    pub buffers: Vec<Buffer>,
    /// Where its files are.
    #[serde(skip)]
    pub folder: PathBuf,
}

/// A program's text.
#[derive(Clone, Serialize, Deserialize)]
pub struct Program {
    /// The folder of its files, from the case's.
    pub folder: String,
    /// Its translation units.
    pub units: Vec<Unit>,
    /// The linker's options.
    pub link_options: String,
    /// What `WGCL_BUILD_OPTIONS` added to each unit's options. A native driver does not get it.
    pub wgcl_options: String,
}

/// One translation unit.
#[derive(Clone, Serialize, Deserialize)]
pub struct Unit {
    /// The file with its text.
    pub file: String,
    /// The name that it was compiled under.
    pub name: String,
    /// Its build options.
    pub options: String,
    /// For each path that it included, the file with a copy.
    pub includes: BTreeMap<String, String>,
}

/// One argument.
#[derive(Clone, Serialize, Deserialize)]
pub struct Argument {
    /// The parameter's name.
    pub name: String,
    /// Its value.
    #[serde(flatten)]
    pub value: Value,
}

/// The value of an argument.
#[derive(Clone, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
#[allow(missing_docs)]
pub enum Value {
    /// A number, a vector or a struct.
    Bytes {
        #[serde(with = "hex")]
        hex: Vec<u8>,
    },
    Null,
    Local {
        size: usize,
    },
    /// The sum of its `CLK_` constants.
    Sampler {
        bits: u32,
    },
    Memory(Memory),
}

/// A buffer or an image, as an argument.
#[derive(Clone, Serialize, Deserialize)]
pub struct Memory {
    /// The index of the buffer that it lies in.
    pub buffer: usize,
    /// Its first byte there.
    pub offset: usize,
    /// Its size in bytes.
    pub size: usize,
    /// Set for an image, whose pixels have no gaps between them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub image: Option<Image>,
    /// Set if the kernel may write to it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub output: Option<Output>,
}

/// An image's type, format and size, in OpenCL's constants.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct Image {
    pub image_type: u32,
    pub channel_order: u32,
    pub channel_type: u32,
    /// An array's layers take the axis after the image's last.
    pub extent: [usize; 3],
}

/// How to read memory that a kernel writes.
#[derive(Clone, Serialize, Deserialize)]
pub struct Output {
    /// The size of an element in bytes.
    pub stride: usize,
    /// The numbers in an element. Its other bytes are padding.
    pub fields: Vec<Field>,
    /// Whether integers stand for fractions, as in most images, and so may round either way.
    pub normalized: bool,
    /// What the native driver left there, if that is known and always the same.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expected: Option<Expected>,
}

/// A run of numbers in an element.
#[derive(Clone, Serialize, Deserialize)]
pub struct Field {
    /// The way to it in a struct, as in `.position`.
    pub path: String,
    /// Its first byte.
    pub offset: usize,
    /// The type of each number.
    #[serde(rename = "type")]
    pub number: Number,
    /// How many follow one another.
    pub count: usize,
}

/// The contents of an argument after a launch.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Expected {
    /// What it held before.
    Unchanged,
    /// This file's bytes.
    File(String),
}

/// Memory before the launch.
#[derive(Clone, Serialize, Deserialize)]
pub struct Buffer {
    /// Its size in bytes.
    pub size: usize,
    /// The file with its bytes. Without one they are zeros.
    pub file: Option<String>,
}

impl Memory {
    /// Its bytes in its buffer.
    pub fn range(&self) -> Range<usize> {
        self.offset..self.offset + self.size
    }

    fn check(&self, buffers: &[Buffer]) -> Result<()> {
        let buffer = buffers.get(self.buffer).context("there is no such buffer")?;
        ensure!(self.offset.checked_add(self.size).is_some_and(|end| end <= buffer.size), "it leaves its buffer");
        if let Some(Output { stride, fields, .. }) = &self.output {
            let end = |field: &Field| field.count.checked_mul(field.number.size())?.checked_add(field.offset);
            let fit = fields.iter().all(|field| end(field).is_some_and(|end| end <= *stride));
            ensure!(*stride > 0 && fit, "its fields do not fit in its stride");
        }
        Ok(())
    }
}

impl Case {
    pub(crate) const FORMAT: u32 = 1;
    /// The name of its description in its folder.
    pub const FILE: &str = "case.json";

    /// Reads the case in a folder.
    pub fn load(folder: &Path) -> Result<Self> {
        #[derive(Deserialize)]
        struct Header {
            format: u32,
        }
        let path = folder.join(Self::FILE);
        let Header { format } = read_json(&path)?;
        ensure!(format == Self::FORMAT, "the case has format {format}; this release reads up to {}", Self::FORMAT);
        let case = Self { folder: folder.into(), ..read_json(&path)? };
        for (index, memory) in case.memories() {
            memory.check(&case.buffers).with_context(|| format!("argument {index} in {}", path.display()))?;
        }
        Ok(case)
    }

    /// Writes its description into its folder.
    pub fn save(&self) -> Result<()> {
        write_json(&self.folder.join(Self::FILE), self)
    }

    /// The arguments that are buffers or images, with their indices.
    pub fn memories(&self) -> impl Iterator<Item = (usize, &Memory)> {
        self.arguments.iter().enumerate().filter_map(|(index, argument)| match &argument.value {
            Value::Memory(memory) => Some((index, memory)),
            _ => None,
        })
    }

    /// Those of them that the kernel may write to.
    pub fn outputs(&self) -> impl Iterator<Item = (usize, &Memory, &Output)> {
        self.memories().filter_map(|(index, memory)| Some((index, memory, memory.output.as_ref()?)))
    }

    /// Where one of its program's files is.
    pub fn program_path(&self, file: &str) -> PathBuf {
        self.folder.join(&self.program.folder).join(file)
    }

    /// The text of one of its program's files.
    pub fn text(&self, file: &str) -> Result<Vec<u8>> {
        read(&self.program_path(file), None)
    }

    /// The bytes of one of its files, which must have this size.
    pub fn data(&self, file: &str, size: usize) -> Result<Vec<u8>> {
        read(&self.folder.join(file), Some(size))
    }

    /// What a buffer holds before the launch.
    pub fn contents(&self, buffer: usize) -> Result<Vec<u8>> {
        match self.buffers[buffer] {
            Buffer { size, file: Some(ref file) } => self.data(file, size),
            Buffer { size, file: None } => {
                bytemuck::try_zeroed_vec(size).map_err(|()| anyhow!("there is no memory for {size} bytes"))
            }
        }
    }
}

fn read(path: &Path, size: Option<usize>) -> Result<Vec<u8>> {
    let read = || {
        // A device or a pipe might never end.
        let found = Some(fs::metadata(path)?).filter(fs::Metadata::is_file).context("it is not a file")?.len();
        let size = size.map_or(found, |size| size as u64);
        ensure!(found == size, "it has {found} bytes, but must have {size}");
        Ok(fs::read(path)?)
    };
    read().with_context(|| format!("cannot read {}", path.display()))
}

mod hex {
    use serde::de::Error;
    use serde::{Deserialize, Deserializer, Serializer};

    pub fn serialize<S: Serializer>(bytes: &[u8], serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&bytes.iter().map(|byte| format!("{byte:02x}")).collect::<String>())
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<u8>, D::Error> {
        let text = String::deserialize(deserializer)?;
        let byte = |at| u8::from_str_radix(text.get(at..at + 2)?, 16).ok();
        let bytes: Option<_> = (0..text.len()).step_by(2).map(byte).collect();
        bytes.ok_or_else(|| D::Error::custom("expected pairs of hexadecimal digits"))
    }
}
