//! Many cubes into few things: quads for the GPU, boxes for physics, rows for files.
//!
//! ```
//! use tilecraft_cubegroup::{MeshOptions, Mesher, Neighbourhood, Pass, Quads, Triangles};
//! use tilecraft_cubegroup::grid::{CellBox, ChunkKey, Cube, Kind, KindTable, Look, Map, Material, Tile};
//!
//! let mut kinds = KindTable::new();
//! let grey = kinds.set_material(Material::new("stone", [128, 128, 128, 255]))?;
//! let stone = kinds.add(Kind::new("stone", Look::Cube(Cube::solid(grey))))?;
//! let mut map: Map<Tile> = Map::default();
//! map.fill(CellBox::new([1, 1, 1], [20, 4, 9]), Tile::new(stone))?;
//!
//! // Keep these three and use them for chunk after chunk.
//! let (mut mesher, mut quads, mut triangles) = (Mesher::new(), Quads::new(), Triangles::new());
//! let chunks = Neighbourhood::of_map(&map, ChunkKey::ZERO);
//! mesher.mesh_chunk(&chunks, &kinds, MeshOptions::GREEDY, &mut quads);
//! assert_eq!(quads.packed(Pass::Opaque).len(), 6);
//!
//! quads.triangulate(Pass::Opaque, kinds.materials(), &mut triangles);
//! assert_eq!((triangles.positions.len(), triangles.indices.len()), (24, 36));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! - A [`Mesher`] turns a chunk, or a plain slice of cells, into [`Quads`] and those into
//!   [`Triangles`].
//! - A [`SmoothMesher`] turns partly full cells into a smooth surface.
//! - A [`BoxMerger`] covers solid cells with few boxes.
//! - [`rows_of_map`] and [`rows_of_cells`] join equal cells along X, and [`kogama`] reads and writes
//!   such rows as KoGaMa models.
//!
//! Everything fills buffers that you keep. `cubegroup` never opens a file, starts a thread or talks
//! to a GPU, and it leaves kinds that look like models to whoever draws instances.

#![warn(clippy::missing_errors_doc)]

mod boxes;
pub mod kogama;
mod mesh;
mod rows;
mod smooth;

pub use tilecraft_grid as grid;

pub use boxes::BoxMerger;
pub use mesh::{
    IndexRange, Instructions, MeshError, MeshOptions, Mesher, Neighbourhood, PackedQuad, Palette, Pass, Quad,
    Quads, Remesh, ShapedFace, Triangles, chunks_to_remesh, has_smooth,
};
pub use rows::{MAX_ROW, Row, rows_of_cells, rows_of_map};
pub use smooth::{SmoothCell, SmoothMesh, SmoothMesher};
