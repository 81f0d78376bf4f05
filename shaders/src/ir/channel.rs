//! Channels between kernels, and their place in the buffer that holds them all.

use super::Symbol;

/// A channel, or an array of them.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub struct Channel {
    pub name: Symbol,
    /// The array's lengths, outermost first.
    pub dimensions: Vec<u32>,
    pub item_bytes: u32,
    /// The number of items that each holds.
    pub depth: u32,
}

/// What is done with a channel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub struct Transfer {
    pub write: bool,
    pub blocking: bool,
}

impl Channel {
    /// Before its ring of items, each has two words: how many items it holds, and where the oldest is.
    pub(crate) const HEADER_BYTES: u32 = 8;

    pub(crate) fn count(&self) -> u32 {
        self.dimensions.iter().product()
    }

    /// The distance between items.
    pub(crate) fn item_stride(&self) -> u64 {
        u64::from(self.item_bytes).next_multiple_of(4)
    }

    /// The distance between the channels of an array.
    pub(crate) fn stride(&self) -> u64 {
        u64::from(Self::HEADER_BYTES) + self.item_stride() * u64::from(self.depth)
    }

    pub(crate) fn bytes(&self) -> u64 {
        self.stride().saturating_mul(self.count().into())
    }
}
