//! Moving boxes of bytes between the host and the device, a piece at a time.

use super::batch::{Readback, Source};
use super::dispatch::View;
use super::staging::LARGE_CHUNK;
use super::{Engine, RecordError, RecordResult};
use crate::layout::{next_piece, volume};
use crate::{Extent, HostSpan, Layout, Transfer};

/// The two ends of a transfer.
pub(super) struct Endpoints<'a> {
    pub device: View,
    pub layout: Layout,
    pub host: &'a HostSpan,
    pub host_layout: Layout,
    pub extent: Extent,
}

impl<'a> Endpoints<'a> {
    /// All of `host`, and the device's bytes from `offset`.
    pub fn linear(device: View, offset: u64, host: &'a HostSpan) -> Self {
        let (layout, host_layout) = (Layout::linear(offset), Layout::linear(0));
        Self { device, layout, host, host_layout, extent: [host.size(), 1, 1] }
    }

    fn of(device: View, transfer: &'a Transfer) -> Self {
        let &Transfer { layout, ref host, host_layout, extent, .. } = transfer;
        let is_one_run = layout.is_packed(extent) && host_layout.is_packed(extent);
        Self { device, layout, host, host_layout, extent: if is_one_run { [volume(extent), 1, 1] } else { extent } }
    }
}

impl Engine {
    pub(super) fn upload(&mut self, transfer: &Transfer) -> RecordResult {
        let ends = Endpoints::of(self.view_for_writing(transfer.storage.id), transfer);
        let mut done = self.cursor.bytes;
        let step = self.upload_pieces(&ends, &mut done);
        self.cursor.bytes = done;
        if matches!(step, Err(RecordError::Failed(_))) && transfer.covers_storage() {
            // The block may have been left uncleared for this upload, and hold another buffer's bytes.
            self.recorder.encoder().clear_buffer(&ends.device.buffer, 0, None);
        }
        step
    }

    pub(super) fn download(&mut self, transfer: &Transfer) -> RecordResult {
        let ends = Endpoints::of(self.view(transfer.storage.id), transfer);
        if self.download_from_mirror(transfer.storage.id, &ends) {
            return Ok(());
        }
        let mut done = self.cursor.bytes;
        let step = self.download_pieces(&ends, &mut done);
        self.cursor.bytes = done;
        step
    }

    /// Records what is left of an upload after its first `done` bytes.
    pub(super) fn upload_pieces(&mut self, ends: &Endpoints, done: &mut u64) -> RecordResult {
        // An earlier download may have yet to fill this very memory.
        if self.has_readback_into(&ends.host.addresses(ends.host_layout, ends.extent)) {
            return Err(RecordError::Stalled);
        }
        while *done < volume(ends.extent) {
            let (corner, mut piece) = next_piece(ends.extent, *done, LARGE_CHUNK);
            let target = ends.layout.at(corner);
            // Leave a ragged end to a piece of its own, so that the rest needs no shader.
            if target.offset.is_multiple_of(4) && piece[0] > 4096 && piece[1..] == [1, 1] {
                piece[0] &= !3;
            }
            let len = volume(piece);
            let gather =
                |packed: wgpu::WriteOnly<'_, [u8]>| ends.host.gather(ends.host_layout.at(corner), piece, packed);
            if target.is_packed(piece) && (target.offset | len).is_multiple_of(4) {
                self.stage_upload(&ends.device, target.offset, len, gather)?;
            } else {
                let bounce = self.bounce()?;
                self.stage_upload(&bounce, 0, len.next_multiple_of(4), gather)?;
                self.copy(&bounce, Layout::packed(0, piece), &ends.device, target, piece)?;
            }
            *done += len;
            self.piece_recorded(len, *done < volume(ends.extent))?;
        }
        Ok(())
    }

    /// Records what is left of a download after its first `done` bytes.
    pub(super) fn download_pieces(&mut self, ends: &Endpoints, done: &mut u64) -> RecordResult {
        while *done < volume(ends.extent) {
            // A piece that starts inside a word is widened to it, and must still fit its chunk.
            let (corner, piece) = next_piece(ends.extent, *done, LARGE_CHUNK - 16);
            let (source, len) = (ends.layout.at(corner), volume(piece));
            let staged = if source.is_packed(piece) {
                self.stage_download(&ends.device, source.offset, len)?
            } else {
                let bounce = self.bounce()?;
                self.copy(&ends.device, source, &bounce, Layout::packed(0, piece), piece)?;
                self.stage_download(&bounce, 0, len)?
            };
            let (host, layout) = (ends.host.clone(), ends.host_layout.at(corner));
            self.open.add_readback(Readback { source: Source::Staged(staged), host, layout, extent: piece });
            *done += len;
            self.piece_recorded(len, *done < volume(ends.extent))?;
        }
        Ok(())
    }

    /// Gives each piece of a long transfer a batch of its own, so that the two sides' copying overlaps.
    fn piece_recorded(&mut self, len: u64, more_follow: bool) -> RecordResult {
        self.open.cost += len >> 15;
        if more_follow && (len > LARGE_CHUNK / 4 || self.recorder.is_full()) && !self.submit() {
            return Err(RecordError::Stalled);
        }
        Ok(())
    }
}
