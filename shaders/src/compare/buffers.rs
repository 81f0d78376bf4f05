//! Lays out the buffers of an experiment for the interpreter.

use std::ops::Range;

use super::Experiment;
use crate::abi::Arg;
use crate::ir::interpret::{Buffers, Window};

/// Where the arguments lie in one run.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Addressing {
    /// Where the launch says.
    Given,
    /// Each buffer somewhere else, which shows a result that depends on an address.
    Moved,
    /// Sub-buffers too, which shows an access that leaves one for its parent.
    Separate,
}

/// The program's variables: the index of their argument, and the bytes of each.
pub(super) struct Variables {
    pub index: usize,
    pub extents: Vec<Range<usize>>,
}

impl Experiment<'_> {
    fn slots(&self) -> Vec<Window> {
        let mut slots = Vec::new();
        for (buffer, contents) in self.buffers.iter().enumerate() {
            let (size, page) = (contents.len(), self.page_bytes[buffer]);
            slots.extend((0..size).step_by(page).map(|start| Window { buffer, bytes: start..size.min(start + page) }));
        }
        slots
    }

    /// What each argument covers, if it is memory.
    pub(super) fn windows(&self) -> Vec<Option<Window>> {
        let slots = self.slots();
        let window = |arg: &Arg| {
            let memory = arg.memory()?;
            let Window { buffer, bytes } = &slots[usize::from(memory.slot)];
            let start = bytes.start + memory.offset as usize;
            Some(Window { buffer: *buffer, bytes: start..start + memory.size as usize })
        };
        self.launch.args.iter().map(window).collect()
    }

    /// Whether an argument covers only part of its buffer. One that fills its page may still do so.
    pub(super) fn has_sub_buffers(&self) -> bool {
        self.windows().iter().flatten().any(|window| window.bytes.len() < self.buffers[window.buffer].len())
    }

    pub(super) fn lay_out(&self, variables: Option<&Variables>, addressing: Addressing) -> Buffers<'_> {
        let (objects, arguments, windows) = (Vec::new(), Vec::new(), self.windows());
        let mut buffers = Buffers { contents: self.buffers, slots: self.slots(), objects, arguments, variables: 0 };
        for (index, (arg, window)) in self.launch.args.iter().zip(&windows).enumerate() {
            let (Some(memory), Some(own)) = (arg.memory(), window) else {
                buffers.arguments.push(0);
                continue;
            };
            // Variables stay where they are, since they may hold one another's addresses.
            if let Some(variables) = variables.filter(|variables| variables.index == index) {
                let object = |bytes: &Range<usize>| {
                    (memory.address + bytes.start as u64, Window { bytes: bytes.clone(), ..*own })
                };
                buffers.objects.extend(variables.extents.iter().map(object));
                buffers.arguments.push(memory.address);
                buffers.variables = memory.address;
                continue;
            }
            let elsewhere = |number: usize| (0x7000 - number as u64) << 32 | (0x5550 + own.bytes.start as u64);
            let address = match addressing {
                Addressing::Given => memory.address,
                Addressing::Moved => elsewhere(own.buffer),
                Addressing::Separate => elsewhere(windows.iter().position(|other| other == window).unwrap_or(index)),
            };
            buffers.objects.push((address, own.clone()));
            buffers.arguments.push(address);
        }
        buffers
    }
}
