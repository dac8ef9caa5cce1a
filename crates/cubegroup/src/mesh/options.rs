//! What kind of mesh to make.

/// What kind of mesh to make. Start from [`GREEDY`](Self::GREEDY) or [`CULLED`](Self::CULLED).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MeshOptions {
    pub(super) greedy: bool,
    pub(super) occlusion: bool,
    pub(super) level: u8,
}

impl MeshOptions {
    /// Faces that look alike are joined into large quads. The default.
    pub const GREEDY: Self = Self { greedy: true, occlusion: false, level: 0 };

    /// One quad for each visible face.
    pub const CULLED: Self = Self { greedy: false, ..Self::GREEDY };

    /// The coarsest level of detail.
    pub const MAX_LEVEL: u8 = 5;

    /// Whether to darken corners by the opaque, plain cubes around them. Faces are then joined only
    /// where that changes no shade, so there are more quads. Only level 0 has it.
    #[must_use]
    pub const fn with_ambient_occlusion(self, occlusion: bool) -> Self {
        Self { occlusion, ..self }
    }

    /// The level of detail, up to [`MAX_LEVEL`](Self::MAX_LEVEL). At level n, each group of 2ⁿ cells
    /// a side that holds any cube is filled with its topmost one, made plain; opaque goes before
    /// transparent. Quads are still measured in cells.
    ///
    /// A chunk only ever grows by this, and its border faces are hidden only by the neighbour's real
    /// cubes. Chunks at any mix of levels therefore meet without holes, and changing one's level
    /// needs no new mesh for its neighbours.
    #[must_use]
    pub const fn with_level(self, level: u8) -> Self {
        Self { level: if level > Self::MAX_LEVEL { Self::MAX_LEVEL } else { level }, ..self }
    }

    pub(super) const fn shades(self) -> bool {
        self.occlusion && self.level == 0
    }
}

impl Default for MeshOptions {
    fn default() -> Self {
        Self::GREEDY
    }
}
