//! What to draw in one frame, and what that took.

use crate::Camera;
use glam::Mat4;
use tilecraft::{CellPos, Slot, Tile};

/// What to draw in one frame, besides the streamed chunks.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Frame {
    /// Where it is seen from.
    pub camera: Camera,
    /// Hides every cell with a greater y, the ceilings at this y, and their shadows. Cut cubes get caps, so
    /// that ground looks solid. Loose [`tiles`](Self::tiles) are never cut.
    pub cut_above: Option<i32>,
    /// Tiles that are drawn in this frame only, up to some thousands: previews, swinging doors, items.
    pub tiles: Vec<LooseTile>,
    /// A few streamed tiles to leave out, such as doors that are drawn loose. Cubes in the body slot stay.
    pub hidden: Vec<(CellPos, Slot)>,
    /// How far from the eye haze has faded everything into the sky, in world units.
    pub view_distance: f64,
    /// Draws faint cell lines on the plane at this y, around the camera's target.
    pub grid: Option<i32>,
    /// Where the sun is: its yaw and pitch in degrees, measured as a [`Camera`]'s are.
    pub sun: [f64; 2],
    /// Whether the sun casts shadows, and things near the eye shade their corners and each other softly.
    pub shadows: bool,
    /// Adds a warm light at the eye and dims the sky's, so that a roofed dungeon can be walked.
    pub lamp: bool,
    /// Whether a placed object that has no kind shows as a small marker.
    pub markers: bool,
}

impl Frame {
    /// With shadows and markers, and a view that ends 400 units beyond the camera's target.
    pub fn new(camera: Camera) -> Self {
        Self {
            camera,
            cut_above: None,
            tiles: Vec::new(),
            hidden: Vec::new(),
            view_distance: camera.distance + 400.0,
            grid: None,
            sun: [-52.0, 40.0],
            shadows: true,
            lamp: false,
            markers: true,
        }
    }
}

impl Default for Frame {
    fn default() -> Self {
        Self::new(Camera::default())
    }
}

/// A tile of any look that is not in the world. It wins against a streamed tile in the same place.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct LooseTile {
    /// Where it is.
    pub cell: CellPos,
    /// Which slot it is drawn as if it were in.
    pub slot: Slot,
    /// What it is.
    pub tile: Tile,
    /// The columns of an affine transform that is applied after the tile's own orientation, in cells from
    /// the cell's low corner.
    pub transform: [[f32; 4]; 4],
    /// Multiplies its colour, in linear light. An alpha under 1 makes a ghost, which casts no shadow.
    pub tint: [f32; 4],
}

impl LooseTile {
    /// As it would look in the world.
    pub fn new(cell: impl Into<CellPos>, slot: Slot, tile: Tile) -> Self {
        Self { cell: cell.into(), slot, tile, transform: Mat4::IDENTITY.to_cols_array_2d(), tint: [1.0; 4] }
    }
}

/// What a frame took.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct FrameStats {
    /// In all passes, with those of any shadow map that had to be drawn again.
    pub draw_calls: u32,
    /// Models, micro-tiles, objects and loose tiles in the chunks drawn.
    pub instances: u64,
    /// Faces of cubes in the chunks drawn.
    pub quads: u64,
    /// Chunks that the renderer holds.
    pub chunks_resident: u32,
    /// Those that have something to show and are in the camera's view.
    pub chunks_drawn: u32,
    /// Quads, instances, meshes and textures sent to the GPU. The camera's few hundred bytes do not count.
    pub uploaded_bytes: u64,
}
