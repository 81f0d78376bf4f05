//! Turns a launch into a case, all but its data.

use std::fs;
use std::path::{Component, Path};

use anyhow::Result;
use wgcl::internal::shaders::{Access, ArgInfo, ArgKind, ImageKind, ImageLayout};
use wgcl::internal::{Span, UnitText, WatchedArg, WatchedLaunch};
use wgcl::{ChannelOrder, ChannelType, Format};

use crate::{Argument, Buffer, Case, Field, Image, Memory, Number, Output, Program, Unit, Value};

/// Copies a program's files into `folder`, which lies beside those of its cases.
pub fn save_program(folder: &Path, units: &[UnitText], link_options: &str) -> Result<Program> {
    let save = |file: &str, text: &[u8]| {
        let path = folder.join(file);
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        fs::write(path, text)
    };
    let save_unit = |(index, unit): (usize, &UnitText)| {
        let suffix = if index == 0 { String::new() } else { format!("-{}", index + 1) };
        let file = format!("source{suffix}.cl");
        save(&file, unit.text)?;
        let save_include = |&(path, text): &(&str, &[u8])| {
            let file = format!("include{suffix}/{}", mirrored(path));
            save(&file, text).map(|()| (path.to_owned(), file))
        };
        let includes = unit.includes.iter().map(save_include).collect::<Result<_, _>>()?;
        Ok(Unit { file, name: unit.name.into(), options: unit.options.into(), includes })
    };
    let units = units.iter().enumerate().map(save_unit).collect::<Result<_>>()?;
    let folder = format!("../{}", folder.file_name().unwrap_or_default().display());
    let wgcl_options = std::env::var("WGCL_BUILD_OPTIONS").unwrap_or_default();
    Ok(Program { folder, units, link_options: link_options.into(), wgcl_options })
}

/// A path that stays inside whatever folder it is joined to.
fn mirrored(path: &str) -> String {
    let parts = Path::new(path).components().filter_map(|part| match part {
        Component::Normal(name) => Some(name.to_string_lossy()),
        Component::RootDir => Some("_root".into()),
        Component::ParentDir => Some("_parent".into()),
        Component::Prefix(_) | Component::CurDir => None,
    });
    parts.collect::<Vec<_>>().join("/")
}

/// The memory that the arguments cover. Those that overlap share a span.
pub fn spans(args: &[WatchedArg]) -> Vec<Span> {
    let mut spans: Vec<Span> = Vec::new();
    for arg in args {
        let WatchedArg::Memory(span, _) = arg else { continue };
        let mut whole = span.clone();
        for other in spans.extract_if(.., |other| other.overlaps(span)) {
            whole.bytes = whole.bytes.start.min(other.bytes.start)..whole.bytes.end.max(other.bytes.end);
        }
        spans.push(whole);
    }
    spans
}

pub fn size(span: &Span) -> u64 {
    span.bytes.end - span.bytes.start
}

/// A case with a buffer of zeros for each span.
pub fn case(launch: &WatchedLaunch, args: &[WatchedArg], spans: &[Span], program: Program, folder: &Path) -> Case {
    let (kernel, grid) = (launch.kernel(), launch.grid);
    let argument = |(index, (info, arg)): (usize, (&ArgInfo, &WatchedArg))| {
        let value = match *arg {
            WatchedArg::Bytes(ref bytes) => Value::Bytes { hex: bytes.clone() },
            WatchedArg::Null => Value::Null,
            WatchedArg::Local(size) => Value::Local { size: size as usize },
            WatchedArg::Sampler(bits) => Value::Sampler { bits },
            WatchedArg::Memory(ref span, layout) => {
                let buffer = spans.iter().position(|whole| whole.overlaps(span)).unwrap_or_default();
                // What the kernel may write counts too, in case wgcl's compiler has lost a store.
                let is_read_only =
                    info.is_const || matches!(info.kind, ArgKind::Image { access: Access::ReadOnly, .. });
                Value::Memory(Memory {
                    buffer,
                    offset: (span.bytes.start - spans[buffer].bytes.start) as usize,
                    size: size(span) as usize,
                    image: layout.and_then(|layout| image(info, layout)),
                    output: (launch.writes(index) || !is_read_only).then(|| output(info, layout)),
                })
            }
        };
        Argument { name: info.name.clone(), value }
    };
    let sizes = |size: &dyn Fn(usize) -> u64| (0..grid.dimensions as usize).map(|axis| size(axis) as usize).collect();
    Case {
        format: Case::FORMAT,
        kernel: kernel.name.clone(),
        global: sizes(&|axis| launch.global[axis]),
        offset: sizes(&|axis| grid.offset[axis]),
        local: sizes(&|axis| grid.local_size[axis].into()),
        local_is_free: !launch.has_local_size,
        counts_atomically: launch.counts_atomically(),
        program,
        arguments: kernel.args.iter().zip(args).enumerate().map(argument).collect(),
        buffers: spans.iter().map(|span| Buffer { size: size(span) as usize, file: None }).collect(),
        folder: folder.into(),
    }
}

fn image(info: &ArgInfo, layout: ImageLayout) -> Option<Image> {
    let ArgKind::Image { kind, .. } = info.kind else { return None };
    let image_type = match kind {
        ImageKind::Image2d | ImageKind::Image2dDepth => 0x10F1,
        ImageKind::Image3d => 0x10F2,
        ImageKind::Image2dArray | ImageKind::Image2dArrayDepth => 0x10F3,
        ImageKind::Image1d => 0x10F4,
        ImageKind::Image1dArray => 0x10F5,
        ImageKind::Image1dBuffer => 0x10F6,
    };
    let extent = layout.extent.map(|side| side as usize);
    Some(Image { image_type, channel_order: layout.order, channel_type: layout.channel_type, extent })
}

fn output(info: &ArgInfo, image: Option<ImageLayout>) -> Output {
    let plain = |number: Number, count: usize, stride: usize| {
        let fields = vec![Field { path: String::new(), offset: 0, number, count }];
        Output { stride, fields, normalized: false, expected: None }
    };
    let bytes = plain(Number::Uchar, 1, 1);
    if let Some(format) = image.and_then(format_of) {
        let (number, normalized) = channel(format.channel_type());
        return Output { normalized, ..plain(number, format.pixel_size() / number.size(), format.pixel_size()) };
    }
    match info.kind {
        ArgKind::Pointer { element: Some((scalar, lanes)), element_size, .. } => {
            plain(scalar.into(), lanes.into(), element_size as usize)
        }
        ArgKind::Pointer { element_size: element_size @ 1.., .. } if !info.fields.is_empty() => {
            let fields = info.fields.iter().map(|field| Field {
                path: field.path.clone(),
                offset: field.offset as usize,
                number: field.scalar.into(),
                count: field.count as usize,
            });
            Output { stride: element_size as usize, fields: fields.collect(), ..bytes }
        }
        _ => bytes,
    }
}

fn format_of(layout: ImageLayout) -> Option<Format> {
    Format::new(ChannelOrder::from_code(layout.order)?, ChannelType::from_code(layout.channel_type)?).ok()
}

/// How a channel is stored, and whether it is normalised.
fn channel(channel_type: ChannelType) -> (Number, bool) {
    match channel_type {
        ChannelType::SnormInt8 => (Number::Char, true),
        ChannelType::SnormInt16 => (Number::Short, true),
        ChannelType::UnormInt8 => (Number::Uchar, true),
        ChannelType::UnormInt16 => (Number::Ushort, true),
        ChannelType::SignedInt8 => (Number::Char, false),
        ChannelType::SignedInt16 => (Number::Short, false),
        ChannelType::SignedInt32 => (Number::Int, false),
        ChannelType::UnsignedInt16 => (Number::Ushort, false),
        ChannelType::UnsignedInt32 => (Number::Uint, false),
        ChannelType::HalfFloat => (Number::Half, false),
        ChannelType::Float => (Number::Float, false),
        _ => (Number::Uchar, false),
    }
}
