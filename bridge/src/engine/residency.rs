//! Which storages are on the device, and making room for more.
//!
//! Short of room, it frees idle blocks, then waits for work in flight, then moves the least recently used storages
//! to the host. A budget and a driver that is out of memory take the same route.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use super::bind_groups::{View, ViewKey};
use super::error::{RecordError, RecordResult};
use super::stream::Stream;
use super::textures::Texture;
use super::transfer::Endpoints;
use crate::layout::volume;
use crate::pool::{Block, Pool};
use crate::signals::{STORAGE_USAGE, free_buffer, try_create_buffer};
use crate::storage::Backing;
use crate::vulkan::create_dedicated_buffer;
use crate::{Accounts, Error, HostSpan, Op, Storage, Texels};

pub(super) struct Residency {
    pool: Pool<wgpu::Buffer>,
    residents: FxHashMap<u64, Resident>,
    /// Counts steps. A resident with the current count is needed by the step being recorded.
    step: u64,
    /// Residents and their last steps as of the last sort, the oldest last. Those used since are skipped.
    eviction_order: Vec<(Reverse<u64>, u64)>,
    eviction: Option<Eviction>,
    allocations: u64,
    texture_bytes: u64,
    /// For tests: every allocation whose number is a multiple of this fails.
    pub failure_period: u64,
}

/// A storage that has a block.
struct Resident {
    block: Block<wgpu::Buffer>,
    size: u64,
    padded_size: u64,
    backing: Backing,
    last_step: u64,
    written_by_kernel: bool,
    /// While its contents are still coming from the host: how many bytes have.
    restored: Option<u64>,
    textures: Vec<Texture>,
}

/// A storage on its way to the host.
struct Eviction {
    storage: u64,
    host: HostSpan,
    done: u64,
}

/// What a step does with a storage.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Usage {
    Read,
    TransferWrite,
    KernelWrite,
}

impl Residency {
    pub fn new() -> Self {
        let (residents, eviction_order, eviction) = Default::default();
        let pool = Pool::new();
        Self { pool, residents, step: 0, eviction_order, eviction, allocations: 0, texture_bytes: 0, failure_period: 0 }
    }

    pub fn start_accounts(&mut self, budget: Option<u64>) {
        self.pool.start_accounts(budget);
    }

    pub fn accounts(&self, stream: &Stream) -> Accounts {
        Accounts { staging: stream.bytes() + self.texture_bytes, ..self.pool.accounts(stream.retired_serial) }
    }

    fn resident(&mut self, storage: u64) -> &mut Resident {
        self.residents.get_mut(&storage).expect("a step's storages are made resident before it is recorded")
    }

    /// Notes that the open batch uses a resident storage.
    pub fn touch(&mut self, stream: &mut Stream, storage: u64, usage: Usage) -> ViewKey {
        let resident = self.resident(storage);
        resident.block.last_use = stream.open_serial();
        if usage != Usage::Read {
            resident.written_by_kernel = usage == Usage::KernelWrite;
            stream.prefetcher.note_write(storage, resident.written_by_kernel);
            resident.textures.iter_mut().for_each(|texture| texture.is_stale = true);
        }
        (resident.block.id, resident.padded_size)
    }

    /// A resident storage, for use in the open batch.
    pub fn view(&mut self, stream: &mut Stream, storage: u64, usage: Usage) -> View {
        View { key: self.touch(stream, storage, usage), buffer: self.resident(storage).block.buffer.clone() }
    }

    /// A texture that holds what a resident storage holds now, with its id.
    pub fn texture(
        &mut self,
        stream: &mut Stream,
        storage: u64,
        texels: Texels,
    ) -> RecordResult<(u64, wgpu::TextureView)> {
        let position = match self.resident(storage).textures.iter().position(|texture| texture.texels == texels) {
            Some(position) => position,
            None => self.add_texture(stream, storage, texels)?,
        };
        let (view, step) = (self.view(stream, storage, Usage::Read), self.step);
        let texture = &mut self.resident(storage).textures[position];
        texture.last_step = step;
        texture.refresh(stream, &view)?;
        Ok((texture.id, texture.view.clone()))
    }

    /// Gives its place among the storage's textures. Together they take no more than the storage, unless one step
    /// needs them.
    fn add_texture(&mut self, stream: &mut Stream, storage: u64, texels: Texels) -> RecordResult<usize> {
        let (step, bytes, resident) = (self.step, volume(texels.bytes()), self.resident(storage));
        if resident.textures.iter().map(Texture::bytes).sum::<u64>() + bytes > resident.size {
            let unused = resident.textures.extract_if(.., |texture| texture.last_step < step).collect();
            self.drop_textures(stream, unused);
        }
        let texture = loop {
            if let Some(texture) = Texture::create(stream.device(), self.pool.new_id(), texels) {
                break texture;
            }
            if !self.free_idle_while(stream, |_| true) {
                self.free_more(stream, bytes)?;
            }
        };
        self.texture_bytes += bytes;
        let textures = &mut self.resident(storage).textures;
        textures.push(texture);
        Ok(textures.len() - 1)
    }

    fn drop_textures(&mut self, stream: &mut Stream, textures: Vec<Texture>) {
        if !textures.is_empty() {
            self.texture_bytes -= textures.iter().map(Texture::bytes).sum::<u64>();
            stream.encoder.recorder.purge(textures.iter().map(|texture| texture.id).collect());
        }
    }

    /// Whether a kernel was the last to write a resident storage.
    pub fn is_written_by_kernel(&mut self, storage: u64) -> bool {
        self.resident(storage).written_by_kernel
    }

    pub fn make_resident(&mut self, stream: &mut Stream, op: &Op) -> RecordResult {
        self.finish_eviction(stream)?;
        self.step += 1;
        let mut all_here = true;
        for storage in op.storages() {
            match self.residents.get_mut(&storage.id) {
                Some(resident) => {
                    resident.last_step = self.step;
                    all_here &= resident.restored.is_none();
                }
                None => all_here = false,
            }
        }
        if all_here {
            return Ok(());
        }
        let overwritten = matches!(op, Op::Upload(transfer) if transfer.covers_storage());
        op.storages().try_for_each(|storage| self.load(stream, storage, overwritten))
    }

    /// Uploads a new storage's contents, if that moves nothing out. Gives `None` if nothing was recorded.
    pub fn preload(&mut self, stream: &mut Stream, storage: &Storage, contents: &HostSpan) -> Option<RecordResult> {
        let size = storage.padded_size();
        let block = self.reuse(stream, size, storage.size()).or_else(|| self.allocate(stream, size, storage.size()))?;
        self.add_resident(storage, block, None);
        let uploaded = Endpoints::linear(self.view(stream, storage.id, Usage::Read), contents).upload(stream, &mut 0);
        if uploaded.is_err() {
            self.release(stream, [storage.id]);
        }
        Some(uploaded)
    }

    fn add_resident(&mut self, storage: &Storage, block: Block<wgpu::Buffer>, restored: Option<u64>) {
        let (size, padded_size, backing) = (storage.size(), storage.padded_size(), storage.backing.clone());
        let resident = Resident {
            block,
            size,
            padded_size,
            backing,
            last_step: self.step,
            written_by_kernel: false,
            restored,
            textures: Vec::new(),
        };
        self.residents.insert(storage.id, resident);
    }

    fn load(&mut self, stream: &mut Stream, storage: &Storage, overwritten: bool) -> RecordResult {
        if !self.residents.contains_key(&storage.id) {
            let replaced = if overwritten || storage.backing.lock().is_some() { storage.size() } else { 0 };
            let block = self.make_room(stream, storage.padded_size(), replaced)?;
            self.add_resident(storage, block, Some(0));
        }
        let Some(mut done) = self.resident(storage.id).restored else { return Ok(()) };
        let contents = storage.backing.lock().clone();
        if let Some(contents) = contents.filter(|_| !overwritten) {
            let ends = Endpoints::linear(self.view(stream, storage.id, Usage::Read), &contents);
            let uploaded = ends.upload(stream, &mut done);
            self.resident(storage.id).restored = Some(done);
            uploaded?;
        }
        *storage.backing.lock() = None;
        self.resident(storage.id).restored = None;
        Ok(())
    }

    /// An idle block, zeroed but for the first `replaced` bytes, which are about to be written.
    fn reuse(&mut self, stream: &mut Stream, size: u64, replaced: u64) -> Option<Block<wgpu::Buffer>> {
        self.pool.reuse(size).map(|block| cleared(stream, block, size, replaced))
    }

    fn make_room(&mut self, stream: &mut Stream, size: u64, replaced: u64) -> RecordResult<Block<wgpu::Buffer>> {
        let mut may_trim = true;
        loop {
            if let Some(block) = self.reuse(stream, size, replaced) {
                return Ok(block);
            }
            self.free_idle_while(stream, |pool| !pool.has_room_for(size));
            if self.pool.has_room_for(size) {
                if let Some(block) = self.allocate(stream, size, replaced) {
                    return Ok(block);
                }
                if self.free_idle_while(stream, |_| true) {
                    continue;
                }
            }
            match self.free_more(stream, size) {
                Err(RecordError::Failed(Error::OutOfDeviceMemory(_))) if std::mem::take(&mut may_trim) => {
                    self.trim(stream)
                }
                freed => freed?,
            }
        }
    }

    /// Once no idle block can be freed: waits for those that batches still use, or else moves a storage out.
    fn free_more(&mut self, stream: &mut Stream, size: u64) -> RecordResult {
        if self.pool.idle_suffices_for(size) {
            return Err(RecordError::Stalled);
        }
        let oldest = self.least_recently_used().ok_or(Error::OutOfDeviceMemory(size))?;
        self.evict(stream, oldest)
    }

    /// The oldest resident that the current step does not need. One sort serves many evictions.
    fn least_recently_used(&mut self) -> Option<u64> {
        while let Some((Reverse(step), storage)) = self.eviction_order.pop() {
            if self.residents.get(&storage).is_some_and(|resident| resident.last_step == step) {
                return Some(storage);
            }
        }
        let others = self.residents.iter().filter(|(_, resident)| resident.last_step < self.step);
        self.eviction_order.extend(others.map(|(&storage, resident)| (Reverse(resident.last_step), storage)));
        self.eviction_order.sort_unstable();
        self.eviction_order.pop().map(|(_, storage)| storage)
    }

    /// A new block, zeroed in the same way.
    fn allocate(&mut self, stream: &mut Stream, size: u64, replaced: u64) -> Option<Block<wgpu::Buffer>> {
        self.allocations += 1;
        if self.allocations.is_multiple_of(self.failure_period) {
            return None;
        }
        if let Some(buffer) = create_dedicated_buffer(stream.device(), size) {
            return Some(cleared(stream, self.pool.adopt(buffer, size), size, replaced));
        }
        try_create_buffer(stream.device(), size, STORAGE_USAGE).map(|buffer| self.pool.adopt(buffer, size))
    }

    /// Frees idle blocks that no batch uses, oldest first, and says whether there were any.
    fn free_idle_while(&mut self, stream: &mut Stream, wanted: impl Fn(&Pool<wgpu::Buffer>) -> bool) -> bool {
        let mut freed = Vec::new();
        while wanted(&self.pool)
            && let Some(block) = self.pool.take_oldest(stream.retired_serial)
        {
            freed.push(block.id);
            free_buffer(block.buffer);
        }
        let any = !freed.is_empty();
        if any {
            stream.encoder.recorder.purge(freed);
            // wgpu holds them until it has noticed that their last batch ended.
            stream.poll();
        }
        any
    }

    /// Frees what the pool holds beyond its bounds.
    pub fn free_excess(&mut self, stream: &mut Stream) {
        if self.pool.is_overfull() {
            self.free_idle_while(stream, Pool::is_nearly_full);
        }
    }

    /// Frees all idle memory.
    pub fn trim(&mut self, stream: &mut Stream) {
        self.free_idle_while(stream, |_| true);
        stream.encoder.trim();
    }

    /// Moves a storage to the host. Its block is free for reuse as soon as the copy is recorded; an upload that
    /// brings it back waits for the readback, like any upload from memory that a download has yet to fill.
    pub fn evict(&mut self, stream: &mut Stream, storage: u64) -> RecordResult {
        self.finish_eviction(stream)?;
        let Some(resident) = self.residents.get(&storage) else { return Ok(()) };
        if resident.restored.is_some() {
            self.release(stream, [storage]);
            return Ok(());
        }
        self.eviction = Some(Eviction { storage, host: HostSpan::zeroed(resident.size)?, done: 0 });
        self.finish_eviction(stream)
    }

    fn finish_eviction(&mut self, stream: &mut Stream) -> RecordResult {
        let Some(Eviction { storage, host, mut done }) = self.eviction.take() else { return Ok(()) };
        if !self.residents.contains_key(&storage) {
            return Ok(());
        }
        match Endpoints::linear(self.view(stream, storage, Usage::Read), &host).download(stream, &mut done) {
            Ok(()) => {
                *self.resident(storage).backing.lock() = Some(host);
                self.pool.count_spill();
                self.release(stream, [storage]);
                Ok(())
            }
            Err(RecordError::Stalled) => {
                self.eviction = Some(Eviction { storage, host, done });
                Err(RecordError::Stalled)
            }
            failed => failed,
        }
    }

    /// Takes back the blocks of these storages.
    pub fn release(&mut self, stream: &mut Stream, storages: impl IntoIterator<Item = u64>) {
        for storage in storages {
            if let Some(resident) = self.residents.remove(&storage) {
                stream.prefetcher.forget(storage);
                self.drop_textures(stream, resident.textures);
                self.pool.release(resident.block);
            }
        }
        self.free_excess(stream);
    }
}

/// Zeroes a block's first `size` bytes, but for the first `replaced`.
fn cleared(stream: &mut Stream, block: Block<wgpu::Buffer>, size: u64, replaced: u64) -> Block<wgpu::Buffer> {
    let kept = replaced & !3;
    if kept < size {
        stream.encoder.clear(&View { key: (block.id, size), buffer: block.buffer.clone() }, kept, size - kept);
    }
    Block { last_use: stream.open_serial(), ..block }
}
