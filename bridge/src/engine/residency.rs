//! Which storages are on the device, and making room for more.
//!
//! Short of room, the engine frees idle blocks, then waits for work in flight, then moves the least recently used
//! storages to the host. A budget and a driver that is out of memory take the same route.

use wgpu::BufferUsages;

use super::dispatch::View;
use super::prefetch::ReadHistory;
use super::transfer::Endpoints;
use super::{Engine, RecordError, RecordResult, poll_device};
use crate::pool::{Block, Pool};
use crate::signals::{free_buffer, try_create_buffer};
use crate::storage::Backing;
use crate::{Error, HostSpan, Job, Op, Storage};

pub(super) const STORAGE_USAGE: BufferUsages =
    BufferUsages::STORAGE.union(BufferUsages::COPY_SRC).union(BufferUsages::COPY_DST);

/// A storage that has a block.
pub(super) struct Resident {
    pub block: Block<wgpu::Buffer>,
    pub padded_size: u64,
    pub history: ReadHistory,
    size: u64,
    backing: Backing,
    last_step: u64,
    /// While its contents are still coming from the host: how many bytes have.
    restored: Option<u64>,
}

/// A storage on its way to the host.
pub(super) struct Eviction {
    storage: u64,
    host: HostSpan,
    done: u64,
}

impl Engine {
    pub(super) fn resident(&mut self, storage: u64) -> &mut Resident {
        self.residents.get_mut(&storage).expect("a step's storages are made resident before it is recorded")
    }

    /// A resident storage, for use in the open batch.
    pub(super) fn view(&mut self, storage: u64) -> View {
        let serial = self.open.serial;
        let resident = self.resident(storage);
        resident.block.last_use = serial;
        View { key: (resident.block.id, resident.padded_size), buffer: resident.block.buffer.clone() }
    }

    pub(super) fn view_for_writing(&mut self, storage: u64) -> View {
        self.resident(storage).history.written(false);
        self.view(storage)
    }

    pub(super) fn make_resident(&mut self, op: &Op) -> RecordResult {
        self.finish_eviction()?;
        self.use_count += 1;
        let mut all_here = true;
        for storage in op.storages() {
            match self.residents.get_mut(&storage.id) {
                Some(resident) => {
                    resident.last_step = self.use_count;
                    all_here &= resident.restored.is_none();
                }
                None => all_here = false,
            }
        }
        if all_here {
            return Ok(());
        }
        let overwritten = matches!(op, Op::Upload(transfer) if transfer.covers_storage());
        op.storages().try_for_each(|storage| self.load(storage, overwritten))
    }

    /// Uploads a new storage's contents straight from `contents`, if that takes no waiting and moves nothing out.
    pub fn preload(&mut self, storage: &Storage, contents: &HostSpan) -> bool {
        if !self.pending.is_empty() || !self.uploads.has_room_for(contents.size()) || self.begin_step().is_err() {
            return false;
        }
        let size = storage.padded_size();
        let block = self.reuse(size, storage.size()).or_else(|| self.allocate(size));
        let Some(block) = block else { return false };
        self.add_resident(storage, block, None);
        let ends = Endpoints::linear(self.view(storage.id), 0, contents);
        let uploaded = self.upload_pieces(&ends, &mut 0).is_ok();
        if !uploaded {
            self.release([storage.id]);
        }
        self.enqueue(&mut Job::default());
        uploaded
    }

    fn add_resident(&mut self, storage: &Storage, block: Block<wgpu::Buffer>, restored: Option<u64>) {
        let (size, padded_size, backing) = (storage.size(), storage.padded_size(), storage.backing.clone());
        let (history, last_step) = (ReadHistory::default(), self.use_count);
        self.residents.insert(storage.id, Resident { block, padded_size, history, size, backing, last_step, restored });
    }

    fn load(&mut self, storage: &Storage, overwritten: bool) -> RecordResult {
        if !self.residents.contains_key(&storage.id) {
            let replaced = if overwritten || storage.backing.lock().is_some() { storage.size() } else { 0 };
            let block = self.make_room(storage.padded_size(), replaced)?;
            self.add_resident(storage, block, Some(0));
        }
        let Some(mut done) = self.resident(storage.id).restored else { return Ok(()) };
        let contents = storage.backing.lock().clone();
        if let Some(contents) = contents.filter(|_| !overwritten) {
            let ends = Endpoints::linear(self.view(storage.id), 0, &contents);
            let step = self.upload_pieces(&ends, &mut done);
            self.resident(storage.id).restored = Some(done);
            step?;
        }
        *storage.backing.lock() = None;
        self.resident(storage.id).restored = None;
        Ok(())
    }

    /// An idle block, zeroed but for the first `replaced` bytes, which are about to be written.
    fn reuse(&mut self, size: u64, replaced: u64) -> Option<Block<wgpu::Buffer>> {
        let (block, kept) = (self.pool.reuse(size)?, replaced & !3);
        if kept < size {
            self.clear(&View { key: (block.id, size), buffer: block.buffer.clone() }, kept, size - kept);
        }
        Some(Block { last_use: self.open.serial, ..block })
    }

    fn make_room(&mut self, size: u64, replaced: u64) -> RecordResult<Block<wgpu::Buffer>> {
        let mut last_chance = true;
        loop {
            if let Some(block) = self.reuse(size, replaced) {
                return Ok(block);
            }
            self.free_idle_while(|pool| !pool.has_room_for(size));
            if self.pool.has_room_for(size) {
                if let Some(block) = self.allocate(size) {
                    return Ok(block);
                }
                if self.free_idle_while(|_| true) {
                    continue;
                }
            }
            if self.pool.idle_suffices_for(size) {
                return Err(RecordError::Stalled);
            }
            let others = self.residents.iter().filter(|(_, resident)| resident.last_step < self.use_count);
            match others.min_by_key(|(_, resident)| resident.last_step) {
                Some((&oldest, _)) => self.evict(oldest)?,
                None if std::mem::take(&mut last_chance) => self.trim(),
                None => return Err(Error::OutOfDeviceMemory(size).into()),
            }
        }
    }

    fn allocate(&mut self, size: u64) -> Option<Block<wgpu::Buffer>> {
        self.allocations += 1;
        if self.allocations.is_multiple_of(self.failure_period) {
            return None;
        }
        try_create_buffer(&self.device, size, STORAGE_USAGE).map(|buffer| self.pool.adopt(buffer, size))
    }

    /// Frees idle blocks that no batch uses, oldest first, and says whether there were any.
    pub(super) fn free_idle_while(&mut self, wanted: impl Fn(&Pool<wgpu::Buffer>) -> bool) -> bool {
        let mut freed = Vec::new();
        while wanted(&self.pool)
            && let Some(block) = self.pool.take_oldest(self.retired_serial)
        {
            freed.push(block.id);
            free_buffer(block.buffer);
        }
        let any = !freed.is_empty();
        if any {
            self.bindings.purge(freed);
            // wgpu holds them until it has noticed that their last batch ended.
            poll_device(&self.device, &self.signals, wgpu::PollType::Poll);
        }
        any
    }

    /// Moves a storage to the host. Its block is free for reuse as soon as the copy is recorded; an upload that
    /// brings it back waits for the readback, like any upload from memory that a download has yet to fill.
    pub(super) fn evict(&mut self, storage: u64) -> RecordResult {
        self.finish_eviction()?;
        let Some(resident) = self.residents.get(&storage) else { return Ok(()) };
        if resident.restored.is_some() {
            self.release([storage]);
            return Ok(());
        }
        self.eviction = Some(Eviction { storage, host: HostSpan::zeroed(resident.size)?, done: 0 });
        self.finish_eviction()
    }

    fn finish_eviction(&mut self) -> RecordResult {
        let Some(Eviction { storage, host, mut done }) = self.eviction.take() else { return Ok(()) };
        if !self.residents.contains_key(&storage) {
            return Ok(());
        }
        let ends = Endpoints::linear(self.view(storage), 0, &host);
        match self.download_pieces(&ends, &mut done) {
            Ok(()) => {
                *self.resident(storage).backing.lock() = Some(host);
                self.pool.count_spill();
                self.release([storage]);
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
    pub fn release(&mut self, storages: impl IntoIterator<Item = u64>) {
        for storage in storages {
            if let Some(resident) = self.residents.remove(&storage) {
                self.pool.release(resident.block);
            }
        }
        self.free_idle_while(|pool| pool.is_overfull());
    }
}
