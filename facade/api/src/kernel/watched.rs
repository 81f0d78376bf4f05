//! A launch, as a watcher sees it.

use std::ops::Range;
use std::sync::Arc;

use wgcl_shaders::{Binding, Grid, ImageLayout, KernelInfo};

use super::{Kernel, NdRange, Prepared, Stored};
use crate::memory::Root;
use crate::watch::{Snapshot, UnitText, watcher};
use crate::{Device, Event, Queue, Result};

/// A launch that is about to join its queue.
pub struct WatchedLaunch<'a> {
    /// Its global size.
    pub global: [u64; 3],
    /// How its work-items are grouped.
    pub grid: Grid,
    /// Whether the program chose the size of a work-group.
    pub has_local_size: bool,
    kernel: &'a Kernel,
    prepared: &'a Prepared,
    queue: &'a Queue,
    after: &'a [Event],
}

/// The value of an argument.
#[allow(missing_docs)]
pub enum WatchedArg {
    Bytes(Vec<u8>),
    Null,
    Local(u64),
    Sampler(u32),
    Memory(Span, Option<ImageLayout>),
}

/// Some bytes of an allocation.
#[derive(Clone)]
pub struct Span {
    root: Arc<Root>,
    /// From the allocation's start.
    pub bytes: Range<u64>,
}

impl Span {
    /// Whether the two share a byte.
    pub fn overlaps(&self, other: &Span) -> bool {
        let meet = self.bytes.start < other.bytes.end && other.bytes.start < self.bytes.end;
        meet && Arc::ptr_eq(&self.root, &other.root)
    }
}

impl Kernel {
    pub(crate) fn show_watcher(&self, queue: &Queue, range: &NdRange, after: &[Event], prepared: Option<&Prepared>) {
        if let (Some(watcher), Some(prepared)) = (watcher(), prepared)
            && let Ok(grid) = range.grid(&prepared.kernel, queue.device().info())
        {
            let (global, has_local_size) = range.as_given();
            let has_local_size = has_local_size || prepared.kernel.required_local_size.is_some();
            watcher.launch(&WatchedLaunch { global, grid, has_local_size, kernel: self, prepared, queue, after });
        }
    }
}

impl WatchedLaunch<'_> {
    /// The kernel. Its address tells it from those of other builds.
    pub fn kernel(&self) -> &Arc<KernelInfo> {
        &self.prepared.kernel
    }

    /// The device that will run it.
    pub fn device(&self) -> &Device {
        self.queue.device()
    }

    /// Its program's units and linker options, unless some of it is not OpenCL C.
    pub fn program(&self) -> Option<(Vec<UnitText<'_>>, &str)> {
        self.kernel.program().text(self.device())
    }

    /// Whether it has a store through this argument.
    pub fn writes(&self, arg: usize) -> bool {
        self.prepared.shader.written_args.contains(&(arg as u32))
    }

    /// Whether it adds or subtracts atomically, as kernels do that hand out places in a list.
    pub fn counts_atomically(&self) -> bool {
        let mut calls =
            ["atomicAdd(", "atomicSub("].into_iter().flat_map(|call| self.prepared.shader.wgsl.split(call).skip(1));
        // wgcl's own reports are made that way too.
        calls.any(|operands| !operands.starts_with("&report["))
    }

    /// Its arguments, or else why they are not all that it depends on.
    pub fn args(&self) -> Result<Vec<WatchedArg>, &'static str> {
        self.prepared.shader.bindings.iter().try_for_each(|binding| match binding {
            Binding::Slot { .. } | Binding::Constants | Binding::Report | Binding::Scratch | Binding::Params => Ok(()),
            Binding::Element { .. } | Binding::Uniform { .. } | Binding::Texture { .. } | Binding::Sampler { .. } => {
                Ok(())
            }
            Binding::Channels | Binding::Frames => Err("it uses channels"),
        })?;
        if self.prepared.shader.reaches_beyond_args {
            return Err("it uses program-scope variables, or may follow pointers out of its arguments");
        }
        let arg = |stored: &Option<Stored>| {
            Ok(match stored.as_ref().ok_or("an argument is not set")? {
                Stored::Bytes(bytes) => WatchedArg::Bytes(bytes.to_vec()),
                Stored::Null => WatchedArg::Null,
                Stored::Local(bytes) => WatchedArg::Local(*bytes),
                Stored::Pointer(_) => return Err("it takes a pointer to shared memory"),
                Stored::Sampler(bits) => WatchedArg::Sampler(*bits),
                Stored::Memory(bound, image) => {
                    let root = bound.root.upgrade().ok_or("its memory was released")?;
                    WatchedArg::Memory(Span { root, bytes: bound.offset..bound.offset + bound.size }, *image)
                }
            })
        };
        self.kernel.0.state.lock().args.iter().map(arg).collect()
    }

    /// Starts to read a part of a span, as the launch will find it.
    pub fn snapshot(&self, span: &Span, part: Range<u64>) -> Result<Snapshot> {
        let start = span.bytes.start;
        Snapshot::start(self.queue, &span.root.pages, start + part.start..start + part.end, self.after)
    }
}
