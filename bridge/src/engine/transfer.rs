//! Moving boxes of bytes between the host and the device, a piece at a time.

use super::batch::{Readback, Source};
use super::bind_groups::View;
use super::error::{RecordError, RecordResult};
use super::staging::LARGE_CHUNK;
use super::stream::Stream;
use crate::layout::{next_piece, volume};
use crate::{Extent, HostSpan, Layout, Transfer};

/// The two ends of a transfer.
pub(super) struct Endpoints<'a> {
    pub device: View,
    layout: Layout,
    host: &'a HostSpan,
    host_layout: Layout,
    extent: Extent,
    baseline: Option<&'a HostSpan>,
}

impl<'a> Endpoints<'a> {
    /// All of `host`, and as many of the device's first bytes.
    pub fn linear(device: View, host: &'a HostSpan) -> Self {
        let layout = Layout::linear(0);
        Self { device, layout, host, host_layout: layout, extent: [host.size(), 1, 1], baseline: None }
    }

    pub fn of(device: View, transfer: &'a Transfer) -> Self {
        let &Transfer { layout, ref host, host_layout, extent, .. } = transfer;
        let is_one_run = layout.is_packed(extent) && host_layout.is_packed(extent);
        let extent = if is_one_run { [volume(extent), 1, 1] } else { extent };
        Self { device, layout, host, host_layout, extent, baseline: transfer.baseline.as_ref() }
    }

    /// Records what is left of an upload after its first `done` bytes.
    pub fn upload(&self, stream: &mut Stream, done: &mut u64) -> RecordResult {
        // An earlier download may have yet to fill this very memory.
        if stream.has_readback_into(&self.host.addresses(self.host_layout, self.extent)) {
            return Err(RecordError::Stalled);
        }
        while *done < volume(self.extent) {
            let (corner, mut piece) = next_piece(self.extent, *done, LARGE_CHUNK);
            let target = self.layout.at(corner);
            // Leave an unaligned end to a piece of its own, so that the rest needs no shader.
            if target.offset.is_multiple_of(4) && piece[0] > 4096 && piece[1..] == [1, 1] {
                piece[0] &= !3;
            }
            let len = volume(piece);
            let gather =
                |packed: wgpu::WriteOnly<'_, [u8]>| self.host.gather(self.host_layout.at(corner), piece, packed);
            if target.is_packed(piece) && (target.offset | len).is_multiple_of(4) {
                stream.encoder.stage_upload(&self.device, target.offset, len, gather)?;
            } else {
                let bounce = stream.bounce()?;
                stream.encoder.stage_upload(&bounce, 0, len.next_multiple_of(4), gather)?;
                stream.encoder.copy((&bounce, Layout::packed(0, piece)), (&self.device, target), piece)?;
            }
            self.end_piece(stream, len, done)?;
        }
        Ok(())
    }

    /// Records what is left of a download after its first `done` bytes.
    pub fn download(&self, stream: &mut Stream, done: &mut u64) -> RecordResult {
        while *done < volume(self.extent) {
            // A piece that starts inside a word is widened to it, and must still fit its chunk.
            let (corner, piece) = next_piece(self.extent, *done, LARGE_CHUNK - 16);
            let (source, len) = (self.layout.at(corner), volume(piece));
            let staged = if source.is_packed(piece) {
                stream.encoder.stage_download(&self.device, source.offset, len)?
            } else {
                let bounce = stream.bounce()?;
                stream.encoder.copy((&self.device, source), (&bounce, Layout::packed(0, piece)), piece)?;
                stream.encoder.stage_download(&bounce, 0, len)?
            };
            let (host, layout) = (self.host.clone(), self.host_layout.at(corner));
            let source = match self.baseline {
                Some(baseline) => Source::Changes(staged, baseline.clone()),
                None => Source::Staged(staged),
            };
            stream.encoder.batch.add_readback(Readback { source, host, layout, extent: piece });
            self.end_piece(stream, len, done)?;
        }
        Ok(())
    }

    /// Serves a whole download from prefetched bytes, and says whether there were any.
    pub fn download_prefetched(&self, stream: &mut Stream, storage: u64, after_kernel: bool) -> bool {
        if !self.layout.is_packed(self.extent) || self.baseline.is_some() {
            return false;
        }
        let range = self.layout.offset..self.layout.offset + volume(self.extent);
        let Some(mirror) = stream.prefetcher.read(storage, &self.device, range, after_kernel) else { return false };
        let (host, layout, extent) = (self.host.clone(), self.host_layout, self.extent);
        stream.encoder.batch.add_readback(Readback { source: Source::Mirror(mirror), host, layout, extent });
        true
    }

    /// Gives each piece of a long transfer a batch of its own, so that the two sides' copying overlaps.
    fn end_piece(&self, stream: &mut Stream, len: u64, done: &mut u64) -> RecordResult {
        *done += len;
        stream.encoder.recorder.count_bytes_moved(len);
        if *done < volume(self.extent) && (len > LARGE_CHUNK / 4 || stream.encoder.recorder.is_full()) {
            stream.submit()?;
        }
        Ok(())
    }
}

/// Copies within the host, unless an earlier download has yet to fill either side.
pub(super) fn copy_on_host(stream: &Stream, from: &HostSpan, to: &HostSpan) -> RecordResult {
    let is_awaited =
        |span: &HostSpan| stream.has_readback_into(&span.addresses(Layout::linear(0), [span.size(), 1, 1]));
    if is_awaited(from) || is_awaited(to) {
        return Err(RecordError::Stalled);
    }
    from.copy_to(to);
    Ok(())
}
