//! Chunks that stand on one another.

use super::ChunkKey;
use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};

/// A stack: all the chunks whose keys have one X and Z.
///
/// Ordered by z, then x.
///
/// ```
/// use tilecraft_grid::{ChunkKey, StackKey};
///
/// let stack = StackKey::from(ChunkKey::new(3, 7, -2));
/// assert_eq!(stack, StackKey::new(3, -2));
/// assert_eq!(stack.at(0), ChunkKey::new(3, 0, -2));
/// assert!(stack < StackKey::new(0, 0));
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct StackKey {
    /// The X of its chunks' keys.
    pub x: i32,
    /// The Z of its chunks' keys.
    pub z: i32,
}

impl StackKey {
    /// From its coordinates.
    #[inline]
    pub const fn new(x: i32, z: i32) -> Self {
        Self { x, z }
    }

    /// Its chunk whose key has this Y.
    #[inline]
    pub const fn at(self, y: i32) -> ChunkKey {
        ChunkKey::new(self.x, y, self.z)
    }
}

impl From<ChunkKey> for StackKey {
    #[inline]
    fn from(key: ChunkKey) -> Self {
        Self::new(key.x, key.z)
    }
}

impl From<[i32; 2]> for StackKey {
    #[inline]
    fn from([x, z]: [i32; 2]) -> Self {
        Self::new(x, z)
    }
}

impl From<StackKey> for [i32; 2] {
    #[inline]
    fn from(key: StackKey) -> Self {
        [key.x, key.z]
    }
}

impl Hash for StackKey {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(u64::from(self.x as u32) << 32 | u64::from(self.z as u32));
    }
}

impl Ord for StackKey {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        (self.z, self.x).cmp(&(other.z, other.x))
    }
}

impl PartialOrd for StackKey {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for StackKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{},{}", self.x, self.z)
    }
}
