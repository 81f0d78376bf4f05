//! Copies the data of one launch from the device into its case.

use std::collections::VecDeque;
use std::fs::{self, File};
use std::io::{Seek, SeekFrom, Write};

use anyhow::Result;
use wgcl::internal::{Snapshot, Span, WatchedLaunch};

use crate::describe::size;
use crate::{Case, Sample};

/// Memory is read in pieces, so that the program's own needs hardly grow.
const PIECE_BYTES: u64 = 32 << 20;
/// A block of zeros is left as a hole in its file.
const BLOCK_BYTES: usize = 64 << 10;

/// A sample whose data may still be on its way, since a launch can wait for what the program has yet to do.
pub struct Draft {
    pub sample: Sample,
    case: Case,
    pieces: VecDeque<Piece>,
}

struct Piece {
    buffer: usize,
    offset: u64,
    snapshot: Snapshot,
}

impl Draft {
    /// Reads the spans as the launch will find them.
    pub fn start(launch: &WatchedLaunch, spans: &[Span], case: Case, sample: Sample) -> Result<Self> {
        fs::create_dir_all(&case.folder)?;
        let mut draft = Self { sample, case, pieces: VecDeque::new() };
        for (buffer, span) in spans.iter().enumerate() {
            for offset in (0..size(span)).step_by(PIECE_BYTES as usize) {
                let snapshot = launch.snapshot(span, offset..size(span).min(offset + PIECE_BYTES))?;
                snapshot.wait_unless_held();
                draft.pieces.push_back(Piece { buffer, offset, snapshot });
                draft.write_arrivals()?;
            }
        }
        Ok(draft)
    }

    /// The bytes of all its buffers.
    pub fn size(&self) -> u64 {
        self.case.buffers.iter().map(|buffer| buffer.size as u64).sum()
    }

    /// Writes what has arrived, and says whether the case is complete.
    pub fn finish(&mut self) -> Result<bool> {
        self.write_arrivals()?;
        if self.pieces.is_empty() {
            self.case.save()?;
        }
        Ok(self.pieces.is_empty())
    }

    fn write_arrivals(&mut self) -> Result<()> {
        while let Some(Piece { buffer: index, offset, snapshot }) = self.pieces.front()
            && let Some(bytes) = snapshot.result()
        {
            static ZEROS: [u8; BLOCK_BYTES] = [0; BLOCK_BYTES];
            let blocks = (*offset..).step_by(BLOCK_BYTES).zip(bytes?.chunks(BLOCK_BYTES));
            let mut blocks = blocks.filter(|(_, block)| **block != ZEROS[..block.len()]).peekable();
            if blocks.peek().is_some() {
                let buffer = &mut self.case.buffers[*index];
                let path = self.case.folder.join(buffer.file.insert(format!("buffer-{index}.bin")));
                let mut file = File::options().create(true).write(true).truncate(false).open(path)?;
                file.set_len(buffer.size as u64)?;
                for (at, block) in blocks {
                    file.seek(SeekFrom::Start(at))?;
                    file.write_all(block)?;
                    self.sample.bytes += block.len() as u64;
                }
            }
            self.pieces.pop_front();
        }
        Ok(())
    }
}
