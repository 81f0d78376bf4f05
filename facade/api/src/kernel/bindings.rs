//! The memory of one launch: which storage is in which slot, and where each argument lies.

use std::ops::Range;
use std::sync::Arc;

use smallvec::SmallVec;
use wgcl_bridge::{HostSpan, Layout, Op, Storage, Transfer};
use wgcl_shaders::{Arg, Binding, Memory, Shader};

use super::Stored;
use crate::memory::{Residence, Root};
use crate::{Context, Result};

pub(super) type Ops = SmallVec<[Op; 1]>;

/// The arguments of a launch as the compiler sees them, and the memory behind them.
#[derive(Default)]
pub(super) struct Bindings<'a> {
    pub args: SmallVec<[Arg<'a>; 16]>,
    /// For each argument that is memory: its index, its root's, and its offset in that root.
    places: SmallVec<[(u16, u16, u64); 8]>,
    /// Each root with the slot of its first page.
    roots: SmallVec<[(Arc<Root>, u16); 8]>,
    /// The first slot that no page has.
    pub free_slot: u16,
    /// The storage in that slot, which holds the buffers that have been packed.
    pub scratch: Option<Arc<Storage>>,
}

impl<'a> Bindings<'a> {
    /// Adds a kernel's argument. Gives `None` if its memory is gone.
    pub fn push(&mut self, context: &Context, stored: &'a Stored) -> Option<()> {
        let arg = match *stored {
            Stored::Bytes(ref bytes) => Arg::Bytes(bytes),
            Stored::Null => Arg::Null,
            Stored::Local(bytes) => Arg::Local(bytes as u32),
            Stored::Sampler(bits) => Arg::Sampler(bits),
            Stored::Memory(ref bound, image) => {
                let memory = self.place(bound.root.upgrade()?, bound.offset..bound.offset + bound.size);
                image.map_or(Arg::Buffer(memory), |layout| Arg::Image(memory, layout))
            }
            Stored::Pointer(address) => match crate::memory::Memory::at(context, address) {
                Some((allocation, position)) => {
                    let bytes = allocation.offset..allocation.offset + allocation.size();
                    Arg::Pointer(self.place(allocation.root, bytes), position)
                }
                None => Arg::Address(address),
            },
        };
        self.args.push(arg);
        Some(())
    }

    /// Adds all of a root, as an argument after the kernel's own.
    pub fn push_root(&mut self, root: Arc<Root>, as_arg: fn(Memory) -> Arg<'a>) {
        let size = root.pages.size();
        let memory = self.place(root, 0..size);
        self.args.push(as_arg(memory));
    }

    /// Where the next argument lies. Arguments in one root share its slots.
    fn place(&mut self, root: Arc<Root>, bytes: Range<u64>) -> Memory {
        let (size, page_bytes, pages) = (root.pages.size(), root.pages.page_bytes(), root.pages.storages().len());
        let index = self.roots.iter().position(|(known, _)| Arc::ptr_eq(known, &root)).unwrap_or_else(|| {
            self.roots.push((root, self.free_slot));
            self.free_slot += pages as u16;
            self.roots.len() - 1
        });
        self.places.push((self.args.len() as u16, index as u16, bytes.start));
        Memory::within(self.roots[index].1, size, page_bytes, bytes)
    }

    pub fn roots(&self) -> impl Iterator<Item = &Arc<Root>> {
        self.roots.iter().map(|(root, _)| root)
    }

    /// Each argument that is memory: its index, its root, and its bytes there.
    fn memories(&self) -> impl Iterator<Item = (u32, &Arc<Root>, Range<u64>)> {
        self.places.iter().map(|&(arg, root, offset)| {
            let size = self.args[usize::from(arg)].memory().map_or(0, |memory| memory.size);
            (arg.into(), &self.roots[usize::from(root)].0, offset..offset + size)
        })
    }

    pub fn storage(&self, slot: u16) -> &Arc<Storage> {
        let page = self
            .roots
            .iter()
            .find_map(|(root, first)| root.pages.storages().get(usize::from(slot.checked_sub(*first)?)));
        page.or(self.scratch.as_ref()).expect("a shader binds only the slots of its launch")
    }

    /// Marks the arguments that no pointer in memory can lead to, which shortens the code that follows such pointers.
    pub fn mark_unexposed(&mut self) {
        for &(arg, root, _) in &self.places {
            if let Some(memory) = self.args[usize::from(arg)].memory_mut() {
                memory.unexposed = !self.roots[usize::from(root)].0.may_be_exposed();
            }
        }
    }

    /// Gives each argument its address, and notes those that the shader may store.
    pub fn assign_addresses(&mut self, shader: &Shader) {
        for &(arg, root, offset) in &self.places {
            let root = &self.roots[usize::from(root)].0;
            if let Some(memory) = self.args[usize::from(arg)].memory_mut() {
                memory.address = root.address() + offset;
            }
            if shader.exposed_args.contains(&arg.into()) {
                root.expose();
            }
        }
    }

    /// Appends the uploads of what the shader reaches in host memory, and gives the downloads of its changes.
    pub fn copy_host_memory(&self, shader: &Shader, ops: &mut Ops) -> Result<Vec<Op>> {
        let mut downloads = Vec::new();
        let is_bound = |&(arg, ..): &(u32, _, _)| {
            let slots = self.args[arg as usize].memory().map_or(0..0, |memory| memory.slots());
            shader.bindings.iter().any(|binding| match *binding {
                Binding::Texture { arg: sampled, .. } => u32::from(sampled) == arg,
                _ => binding.slot().is_some_and(|slot| slots.contains(&slot)),
            })
        };
        for root in self.roots().filter(|root| root.residence() == Some(Residence::Host)) {
            let own = || self.memories().filter(|(_, other, _)| Arc::ptr_eq(other, root)).filter(is_bound);
            let hull = own().map(|(.., bytes)| bytes).reduce(|a, b| a.start.min(b.start)..a.end.max(b.end));
            let (Some(Range { start, end }), Some(host)) = (hull, root.host()) else { continue };
            let host = host.slice(start, end - start);
            let transfers =
                |host| root.pages.transfers(Layout::linear(start), host, Layout::linear(0), [end - start, 1, 1]);
            if !own().any(|(arg, ..)| shader.written_args.contains(&arg)) {
                ops.extend(transfers(host).map(Op::Upload));
                continue;
            }
            // The host may be writing the bytes that the kernel does not.
            let baseline = HostSpan::zeroed(host.size())?;
            ops.push(Op::HostCopy { from: host.clone(), to: baseline.clone() });
            ops.extend(transfers(baseline.clone()).map(Op::Upload));
            downloads.extend(
                transfers(host).map(|part| Op::Download(Transfer { baseline: Some(baseline.clone()), ..part })),
            );
        }
        Ok(downloads)
    }
}
