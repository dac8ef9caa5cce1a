//! A world's body slot as whole cells, for the formats that have nothing else.

use std::collections::HashMap;
use tilecraft::brush::{CurveStyle, Style};
use tilecraft::grid::{Chunk, Cube, Kind, KindId, KindTable, Look, Map, Material};
use tilecraft::{CellBox, ChunkKey, ComposedChunk, Slot, Tile, View, World, WorldError};

/// Makes cubes of smooth ground and of the cells that curves claim, and leaves out what is unseen.
pub(crate) struct Voxels {
    /// The world's, with those as cubes.
    pub(crate) kinds: KindTable,
    /// For each kind that a curve claims cells with, how far its voxel lies below the cell. A road's surface is in the
    /// cell under its own, and a river's water in its own.
    claims: HashMap<KindId, i32>,
    is_unseen: Vec<bool>,
}

/// The body of some chunks.
pub(crate) struct Slab {
    pub(crate) cells: Map<Tile>,
    /// The tiles in other slots, and the loose instances that are not pieces of a curve.
    pub(crate) left_out: u64,
}

impl Voxels {
    pub(crate) fn new(world: &World) -> Result<Self, WorldError> {
        let (mut kinds, mut claims) = (KindTable::clone(world.kinds()), HashMap::new());
        let as_cube = |kind: &Kind, material| Kind::new(&kind.name, Look::Cube(Cube::solid(material)));
        for (_, kind) in world.kinds().iter() {
            if let Look::Smooth(material) = kind.look {
                kinds.set(as_cube(kind, material))?;
            }
        }
        for (name, style) in world.tileset().styles() {
            let Style::Curve(curve) = style else { continue };
            let claim = kinds.find(&CurveStyle::cell_kind(name)).filter(|&id| kinds[id].is_unseen());
            let piece = curve.straight.0.first().and_then(|piece| kinds.find(&piece.kind));
            let (Some(claim), Some(piece)) = (claim, piece) else { continue };
            // Kerbs and skirts are no part of what a road looks like from afar.
            let is_middle = |[x, _, _]: [f32; 3]| f64::from(x.abs()) <= curve.width / 2.0;
            let colour = world
                .model(Tile::new(piece))
                .mean_colour(is_middle)
                .unwrap_or(world.colour(Tile::new(piece)));
            let material = kinds.set_material(Material::new(&kinds[claim].name, colour))?;
            kinds.set(as_cube(&kinds[claim], material))?;
            claims.insert(claim, i32::from(curve.depth <= 0.0));
        }
        let is_unseen = |(_, kind): (_, &Kind)| kind.is_unseen() || world.tileset().is_invisible(&kind.look);
        Ok(Self { kinds, claims, is_unseen: world.kinds().iter().map(is_unseen).collect() })
    }

    /// Hands `visit` the voxels in `area`, a slab at a time.
    pub(crate) fn scan<E: From<WorldError>>(
        &self,
        world: &mut World,
        area: CellBox,
        progress: &mut dyn FnMut(u64, u64),
        visit: &mut dyn FnMut(Slab) -> Result<(), E>,
    ) -> Result<(), E> {
        let [x, y, z] = area.max().to_array();
        let with_claims = CellBox::new(area.min(), [x, y.saturating_add(1), z]);
        world.scan_chunks_blocking(with_claims, View::Composed, progress, |world, chunks| {
            visit(self.slab(world, chunks, area, with_claims)?)
        })
    }

    fn slab(
        &self,
        world: &World,
        chunks: &[(ChunkKey, ComposedChunk)],
        area: CellBox,
        with_claims: CellBox,
    ) -> Result<Slab, WorldError> {
        let size = world.chunk_size();
        let (mut slab, mut unseen) = (Slab { cells: Map::new(size), left_out: 0 }, Vec::new());
        for (key, whole) in chunks {
            if let (Some(body), Some(part)) = (whole.slot(Slot::Body), size.clip(*key, with_claims)) {
                body.for_each_span(part, |span, &tile| {
                    if self.is_unseen[tile.kind().index()]
                        && let (Some(low), Some(high)) =
                            (size.join(*key, span.min()), size.join(*key, span.max()))
                    {
                        unseen.push((self.claims.get(&tile.kind()).copied(), CellBox::new(low, high), tile));
                    }
                });
            }
            let Some(chunk) = size.clip(*key, area).map(|part| whole.cut_to(part)) else { continue };
            slab.left_out += chunk.loose().iter().filter(|(_, loose)| loose.bend().is_none()).count() as u64;
            for slot in Slot::ALL {
                match chunk.slot(slot) {
                    Some(tiles) if slot == Slot::Body => drop(slab.cells.insert_chunk(*key, tiles.clone())?),
                    Some(tiles) => slab.left_out += tiles.len() as u64,
                    None => {}
                }
            }
        }
        unseen.iter().for_each(|&(_, cells, _)| _ = slab.cells.erase(cells));
        // A low bridge goes over the water under it.
        unseen.sort_by_key(|own| own.0);
        for (drop, cells, tile) in unseen {
            let cells = drop.and_then(|drop| cells.offset([0, -drop, 0])?.intersection(area));
            cells.into_iter().try_for_each(|cells| slab.cells.fill(cells, tile))?;
        }
        Ok(slab)
    }
}
