//! One name for a chunk of either sort.

use tilecraft::ChunkKey;
use tilecraft::stream::FarKey;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Name {
    Near(ChunkKey),
    Far(FarKey),
}

#[cfg(feature = "gpu")]
impl Name {
    pub(crate) fn is_near(self) -> bool {
        matches!(self, Self::Near(_))
    }
}
