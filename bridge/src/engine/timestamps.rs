//! The GPU's timestamps of the open batch.

use wgpu::BufferUsages;

/// Up to three for each step of a batch, and some for a job that began in the batch before.
const CAPACITY: u32 = 3 * super::batch::MAX_STEPS + 32;

#[derive(Default)]
pub(super) struct Timestamps {
    queries: Option<(wgpu::QuerySet, wgpu::Buffer)>,
    count: u32,
    /// For tests: stamps that must read as zero.
    pub skipped: Vec<u32>,
}

impl Timestamps {
    /// The query set and the first of `count` unused queries in it, if that many are left.
    pub fn allocate(&mut self, device: &wgpu::Device, count: u32) -> Option<(wgpu::QuerySet, u32)> {
        if self.count + count > CAPACITY {
            return None;
        }
        let (set, _) = self.queries.get_or_insert_with(|| {
            let set = wgpu::QuerySetDescriptor { label: None, ty: wgpu::QueryType::Timestamp, count: CAPACITY };
            let usage = BufferUsages::QUERY_RESOLVE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
            let size = u64::from(CAPACITY) * 8;
            let buffer = wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false };
            (device.create_query_set(&set), device.create_buffer(&buffer))
        });
        self.count += count;
        Some((set.clone(), self.count - count))
    }

    pub fn is_empty(&self) -> bool {
        self.count == 0
    }

    /// Resolves them: the buffer that will hold them, and their size.
    pub fn resolve(&mut self, encoder: &mut wgpu::CommandEncoder) -> Option<(wgpu::Buffer, u64)> {
        let count = std::mem::take(&mut self.count);
        let (set, buffer) = self.queries.as_ref()?;
        encoder.resolve_query_set(set, 0..count, buffer, 0);
        self.skipped.drain(..).for_each(|index| encoder.clear_buffer(buffer, u64::from(index) * 8, Some(8)));
        Some((buffer.clone(), u64::from(count) * 8))
    }

    pub fn bytes(&self) -> u64 {
        self.queries.as_ref().map_or(0, |(_, buffer)| buffer.size())
    }
}
