//! Telling users what is wrong with their programs.

use std::thread::{self, ThreadId};

use wgcl_shaders::ir::Line;
use wgcl_shaders::{ArgKind, Fault, KernelInfo};

use crate::context::Output;
use crate::device::PRINTF_BYTES;
use crate::kernel::Prepared;
use crate::memory::Bound;
use crate::{Access, Context, Queue};

/// Acts on what a launch left in its report buffer.
pub(crate) fn read_report(queue: &Queue, launched: &Prepared, bytes: &[u8]) {
    let (context, kernel) = (queue.context(), &launched.kernel.name);
    let report = launched.shader.read_report(bytes);
    if !report.printed.is_empty() {
        context.push_output(Output::Printed(report.printed));
    }
    if report.truncated && launched.shader.prints {
        let message = format!("kernel {kernel} printed more than the {PRINTF_BYTES} bytes that a launch can record");
        context.push_output(Output::Message(message));
    }
    for fault in report.faults {
        match fault {
            Fault::LoopCap => queue.fail(error!(
                OUT_OF_RESOURCES,
                "kernel {kernel} ran into this driver's loop cap: old versions of lavapipe end a work-item's loops \
                 after 65,535 iterations in all, so its results are wrong. Use a GPU or a newer Mesa"
            )),
            Fault::StrayPointer { address, write, length, item: [x, y, z], line } => {
                let (place, verb) = (place_of(line), verb(write));
                context.diagnose(format!("stray{kernel}{place}{verb}"), || {
                    format!(
                        "stray {verb} in kernel {kernel}{place}: work-item ({x}, {y}, {z}) reaches {length} bytes at \
                         address {address:#x}, which is null, freed, or in no memory that the launch can reach"
                    )
                });
            }
            Fault::BadAccess {
                object,
                argument,
                write,
                offset,
                length,
                size,
                unmet_alignment,
                item: [x, y, z],
                line,
            } => {
                let (place, verb) = (place_of(line), verb(write));
                let object = argument.map_or(format!("`{object}`"), |index| format!("argument {index} (`{object}`)"));
                let (what, why) = match unmet_alignment {
                    Some(align) => ("misaligned", format!("but their type needs a multiple of {align}")),
                    None => ("out of bounds", format!("whose size is {size} bytes")),
                };
                context.diagnose(format!("{what}{kernel}{place}{verb}{object}"), || {
                    format!(
                        "{what} {verb} in kernel {kernel}{place}: work-item ({x}, {y}, {z}) reaches {length} bytes at \
                         offset {offset} of {object}, {why}"
                    )
                });
            }
        }
    }
}

fn place_of(line: Option<Line>) -> String {
    line.map_or(String::new(), |line| format!(" at {}:{}", line.file, line.number))
}

fn verb(write: bool) -> &'static str {
    if write { "write" } else { "read" }
}

/// Checks one memory argument of a launch against what the host has done with it.
pub(crate) fn check_argument(context: &Context, launched: &Prepared, index: usize, memory: &Bound) {
    let (kernel, info) = (&launched.kernel.name, &launched.kernel.args[index]);
    let written = launched.shader.written_args.contains(&(index as u32));
    let diagnose = |what: String| {
        let message = format!("kernel {kernel}, argument {index} (`{}`): {what}", info.name);
        context.diagnose(message.clone(), || message);
    };
    let Some(root) = memory.root.upgrade() else { return };
    if written && memory.access == Access::ReadOnly {
        diagnose(
            "the kernel writes to a read-only buffer (CL_MEM_READ_ONLY), which other drivers need not allow".into(),
        );
    }
    let bytes = memory.offset..memory.offset + memory.size;
    if root.is_mapped_against(&bytes, written) {
        diagnose("the buffer is still mapped; unmap it before the launch".into());
    }
    if let (Some(pattern), ArgKind::Pointer { element, element_size, .. }) = (root.take_fill(&bytes), &info.kind) {
        let lanes = element.map_or(1, |(_, lanes)| u32::from(lanes.next_power_of_two()));
        if *element_size > 0 && pattern != *element_size && pattern != element_size / lanes {
            diagnose(format!(
                "the buffer was filled with a pattern of {pattern} bytes, but its elements ({}) have {element_size}",
                info.type_name
            ));
        }
    }
}

/// Notices a thread that launches with arguments that another thread has replaced.
#[derive(Clone, Default)]
pub(crate) struct RaceDetector {
    /// Arguments that a thread has set and not yet launched with, and whether another has since set them.
    unlaunched: Vec<(ThreadId, usize, bool)>,
}

impl RaceDetector {
    pub fn set(&mut self, index: usize) {
        let this = thread::current().id();
        self.unlaunched.retain(|&(thread, set, _)| (thread, set) != (this, index));
        self.unlaunched.iter_mut().filter(|(_, set, _)| *set == index).for_each(|(.., replaced)| *replaced = true);
        self.unlaunched.push((this, index, false));
    }

    pub fn launch(&mut self, context: &Context, kernel: &KernelInfo) {
        let this = thread::current().id();
        for (_, index, replaced) in self.unlaunched.extract_if(.., |&mut (thread, ..)| thread == this) {
            if replaced {
                context.diagnose(format!("{} race", kernel.name), || {
                    format!(
                        "kernel {}, argument {index} (`{}`): threads race on its arguments; another thread replaced \
                         this one between setting it and launching. Give each thread its own kernel object",
                        kernel.name, kernel.args[index].name
                    )
                });
            }
        }
    }
}
