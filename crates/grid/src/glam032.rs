//! Conversions to and from glam 0.32.

use crate::{CellPos, ChunkKey, LocalPos, Orientation};
use glam::{IVec3, Mat3, UVec3, Vec3};

macro_rules! convert {
    ($ours:ty, $glam:ty) => {
        impl From<$glam> for $ours {
            #[inline]
            fn from(v: $glam) -> Self {
                v.to_array().into()
            }
        }

        impl From<$ours> for $glam {
            #[inline]
            fn from(pos: $ours) -> Self {
                pos.to_array().into()
            }
        }
    };
}

convert!(CellPos, IVec3);
convert!(ChunkKey, IVec3);
convert!(LocalPos, UVec3);

impl From<Orientation> for Mat3 {
    fn from(orientation: Orientation) -> Self {
        Self::from_cols_array_2d(&Vec3::AXES.map(|axis| orientation.apply(axis.to_array())))
    }
}
