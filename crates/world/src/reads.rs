//! The reads that a world and its views share.

use crate::compose::Scene;
use crate::placed::Placed;
use crate::{ComposedChunk, Hit, MicroTile, World, WorldCursor, WorldError, WorldView};
use tilecraft_brush::{Evaluator, Explanation, Rect, Route};
use tilecraft_grid::{CellBox, CellPos, ChunkKey, ChunkSize, KindTable, Loose, Map, Slot, Tile};
use tilecraft_morsels::Snapshot;
use tilecraft_store::{Contents, MapId, RawCells, Settings, WorldChunk};
use tilecraft_tileset::{Model, Tileset, text};

/// The methods of a type that has a `scene`.
macro_rules! reads {
    () => {
        /// Its base cells and objects, as the store has them.
        #[inline(always)]
        pub fn contents(&self) -> &Contents {
            self.scene().contents
        }

        /// What was fixed when it was made.
        #[inline]
        pub fn settings(&self) -> &Settings {
            self.contents().settings()
        }

        /// The chunk size of all its maps.
        #[inline]
        pub fn chunk_size(&self) -> ChunkSize {
            self.contents().chunk_size()
        }

        /// A cell's sides along x, y and z, in the game's units.
        pub fn cell_size(&self) -> [f32; 3] {
            self.settings().cell_size
        }

        /// Its tileset.
        pub fn tileset(&self) -> &Tileset {
            self.contents().tileset()
        }

        /// The tileset's kinds, the world's own, and a placeholder for each name in the file that neither has.
        #[inline]
        pub fn kinds(&self) -> &KindTable {
            self.contents().kinds()
        }

        /// An unturned tile of the kind with this name.
        ///
        /// # Errors
        /// If there is no such kind.
        pub fn tile(&self, kind: &str) -> Result<Tile, WorldError> {
            self.scene().tile(kind)
        }

        /// Its objects, brushes included. A clone is a snapshot that later edits do not reach. Of those that
        /// [come and go by region](Contents::has_regions) it has the ones in memory; [`object`](Self::object) and
        /// [`objects_named`](Self::objects_named) tell the others from what does not exist.
        pub fn objects(&self) -> &Snapshot {
            self.contents().objects()
        }

        /// Its brushes, for listing them and for hit tests.
        pub fn brushes(&self) -> &Evaluator {
            self.scene().brushes()
        }

        /// The base value in a cell of a slot or of a map of your own. Brushes have no part in it.
        ///
        /// # Errors
        /// If the cell's chunk is not loaded, or is damaged. Neither is the same as empty.
        #[inline(always)]
        pub fn get<C: WorldChunk>(
            &self,
            map: impl Into<MapId<C>>,
            pos: impl Into<CellPos>,
        ) -> Result<Option<&C::Value>, WorldError> {
            Ok(self.contents().get(map, pos)?)
        }

        /// The base cells of a map that are in memory, as a map that shares them. It costs their chunks.
        ///
        /// # Errors
        /// If `map` comes from another world.
        pub fn loaded_map<C: WorldChunk>(
            &self,
            map: impl Into<MapId<C>>,
        ) -> Result<Map<C::Value, C>, WorldError> {
            Ok(self.contents().loaded_map(map)?)
        }

        /// A box around the chunks that have base tiles, found without loading any. Brushes have no part in it.
        pub fn chunk_bounds(&self) -> Option<CellBox> {
            self.contents().chunk_bounds()
        }

        /// The names of the maps that hold any cell or are open, in order: slots such as `body`, and
        /// `user/NAME` for your own, or `user/tiles/NAME` for your own of tiles.
        pub fn map_names(&self) -> Vec<String> {
            self.contents().map_names()
        }

        /// The filled base cells in a box of the map with this [name](Self::map_names). A map that the
        /// world lacks has none.
        ///
        /// # Errors
        /// If a chunk or the map's index is not loaded, which [`blocking`](World::blocking) sees to, or a
        /// chunk is damaged.
        pub fn read_raw(&self, map: &str, area: CellBox) -> Result<RawCells, WorldError> {
            Ok(self.contents().read_raw(map, area)?)
        }

        /// One chunk as it is seen. It is kept until it changes or its base is freed, and so is what the brushes do
        /// around it.
        ///
        /// # Errors
        /// If it, or a chunk within the reach of a brush over it, is not loaded or is damaged.
        pub fn compose(&self, key: ChunkKey) -> Result<ComposedChunk, WorldError> {
            Ok(self.scene().seen(key)?.tiles.clone())
        }

        /// One tile as it is seen. For many that lie together, a [cursor](Self::cursor) is faster.
        ///
        /// # Errors
        /// As for [`compose`](Self::compose).
        #[inline(always)]
        pub fn composed(&self, slot: Slot, pos: impl Into<CellPos>) -> Result<Option<Tile>, WorldError> {
            let (key, local) = self.settings().chunk_size.split(pos.into());
            Ok(self.scene().seen(key)?.tiles.tile(slot, local))
        }

        /// The loose instances of one cell as they are seen, sorted. [`compose`](Self::compose) has a whole chunk's.
        ///
        /// # Errors
        /// As for [`compose`](Self::compose).
        pub fn loose(&self, pos: impl Into<CellPos>) -> Result<Vec<Loose>, WorldError> {
            let (key, local) = self.chunk_size().split(pos.into());
            Ok(self.scene().seen(key)?.tiles.loose_at(local).collect())
        }

        /// All that takes up a cell: its own tiles and loose instances, and those of other cells whose footprints cover it.
        ///
        /// # Errors
        /// As for [`compose`](Self::compose), for any chunk from which a footprint could reach the cell.
        pub fn occupants(&self, cell: impl Into<CellPos>) -> Result<Vec<crate::Piece>, WorldError> {
            self.scene().pieces_in(CellBox::single(cell.into()))
        }

        /// What keeps a tile out of a slot of a cell, over all of its footprint. With nothing, it fits.
        ///
        /// That is any tile in the same slot, and for a body or a prop whatever solid thing stands there, and any wall or floor
        /// that would cut through it. Cubes take the place of water, and a prop may share its cell with a road. Whether
        /// anything bears it is not asked.
        ///
        /// # Errors
        /// As for [`occupants`](Self::occupants), or if the tile is not this world's.
        pub fn obstacles(
            &self,
            cell: impl Into<CellPos>,
            slot: Slot,
            tile: Tile,
        ) -> Result<Vec<crate::Piece>, WorldError> {
            self.scene().obstacles(cell.into(), slot, tile)
        }

        /// What a transaction would change of all that is seen, and what brushes would then complain of. It changes
        /// nothing, and costs about what the edit and its painting would.
        ///
        /// # Errors
        /// As for [`World::apply`], but that what it assumes of cells is not checked; if a chunk that brushes read is not
        /// loaded; or if it covers more than about a million columns.
        pub fn preview(&self, transaction: &crate::Transaction) -> Result<crate::Preview, WorldError> {
            self.scene().preview(transaction)
        }

        /// Fails unless all that is in these columns is in memory, at every height, and all that brushes read to paint
        /// them. Before an edit that goes by what is seen there, it asks for all that is lacking at once.
        ///
        /// # Errors
        /// If a chunk is not loaded or is damaged.
        pub fn require_columns(&self, areas: &[Rect]) -> Result<(), WorldError> {
            Ok(self.scene().require_columns(areas)?)
        }

        /// For reading many cells that lie together.
        pub fn cursor(&self) -> WorldCursor<'_> {
            WorldCursor::new(self.scene())
        }

        /// What is seen in a cell of a map of your own: what a placed prefab has there, or else the
        /// [base](Self::get) value. For a slot, use [`composed`](Self::composed).
        ///
        /// # Errors
        /// As for [`get`](Self::get), or if the prefab's value is not of the map's type.
        pub fn composed_value<C: WorldChunk>(
            &self,
            map: MapId<C>,
            pos: impl Into<CellPos>,
        ) -> Result<Option<C::Value>, WorldError> {
            self.scene().composed_value(map, pos.into())
        }

        /// The micro-tiles of the block in a cell, each with the appearance that it has now, by place. There
        /// are none unless the tile that is seen there is a block.
        ///
        /// # Errors
        /// As for [`compose`](Self::compose).
        pub fn micro_tiles(
            &self,
            slot: Slot,
            cell: impl Into<CellPos>,
        ) -> Result<Vec<(MicroTile, u8)>, WorldError> {
            self.scene().micro_tiles(slot, cell.into())
        }

        /// The [placed](crate::placed) objects whose position is in `area`, in order of id. It costs about
        /// the answer, and needs no chunk to be loaded. In a world that was opened by place it has those in memory, so
        /// [load](World::load_objects_blocking) them first.
        pub fn placed_in(&self, area: CellBox) -> Vec<Placed> {
            self.scene().canvas.placed.inside(area)
        }

        /// The first solid within `max_distance` of `origin`, among the tiles as they are seen and by the shapes of
        /// their [colliders](ComposedChunk::colliders). Tiles that move are where they rest.
        ///
        /// Everything is in the world's units, and `direction` may have any length. A ray ends after 65,536
        /// cells, and one that is zero or not finite hits nothing.
        ///
        /// ```
        /// let mut world = tilecraft::World::new();
        /// tilecraft::script::run_blocking(&mut world, "fill 0,0,0 9,0,9 grass")?;
        /// let hit = world.raycast([2.5, 11.0, 3.5], [0.0, -1.0, 0.0], 100.0)?.expect("there is ground");
        /// assert_eq!((hit.cell.to_array(), hit.distance, hit.normal), ([2, 0, 3], 10.0, [0.0, 1.0, 0.0]));
        /// # Ok::<(), Box<dyn std::error::Error>>(())
        /// ```
        ///
        /// # Errors
        /// If a chunk beside the ray, before its hit, is not loaded or is damaged.
        pub fn raycast(
            &self,
            origin: [f64; 3],
            direction: [f64; 3],
            max_distance: f64,
        ) -> Result<Option<Hit>, WorldError> {
            self.raycast_where(origin, direction, max_distance, |_, _, _| true)
        }

        /// Like [`raycast`](Self::raycast), passing through the tiles that `stops` says no to. It is asked about a
        /// loose instance as about a tile in the slot `prop`.
        ///
        /// # Errors
        /// As for `raycast`.
        pub fn raycast_where(
            &self,
            origin: [f64; 3],
            direction: [f64; 3],
            max_distance: f64,
            stops: impl FnMut(CellPos, Slot, Tile) -> bool,
        ) -> Result<Option<Hit>, WorldError> {
            self.raycast_with(origin, direction, max_distance, crate::Water::Ignored, stops)
        }

        /// Why a cell holds what it does: the base, and each brush, edge, rule and pin that had a say.
        /// [`describe`](Self::describe) puts it in words.
        ///
        /// # Errors
        /// If a chunk within the reach of the brushes there is not loaded or is damaged.
        pub fn explain(&self, cell: impl Into<CellPos>) -> Result<Explanation, WorldError> {
            self.scene().explain(cell.into())
        }

        /// An explanation as lines of text: what the cell shows, then each reason, indented.
        pub fn describe(&self, explanation: &Explanation) -> String {
            self.brushes().describe(explanation)
        }

        /// The cells that hold the pieces of a route, which [`brushes`](Self::brushes) finds.
        ///
        /// # Errors
        /// If a chunk along it is not loaded or is damaged.
        pub fn route_cells(&self, route: &Route) -> Result<Vec<CellPos>, WorldError> {
            self.contents().require(self.scene().in_stacks(&self.brushes().route_needs(route)))?;
            Ok(self.brushes().route_cells(route, self.contents()))
        }

        /// The mesh of a tile that is not a cube in the body slot, unturned. It is built on each call, so
        /// keep it. A placeholder, and a model that has failed or has not [loaded](World::preload_assets), give
        /// a magenta box. A block and an invisible kind give no triangles.
        pub fn model(&self, tile: Tile) -> Model {
            self.scene().canvas.meshes.models.model(self.kinds(), tile)
        }

        /// The triangles of a tile's mesh collider: its [`model`](Self::model), unless its file marks nodes as
        /// colliders or its kind has `collision = "bounds"`.
        pub fn collider_model(&self, tile: Tile) -> Model {
            self.scene().canvas.meshes.models.collider(self.kinds(), tile)
        }

        /// A tile's [`model`](Self::model), [simplified](Model::simplified) for a chunk at this level of detail. It is
        /// built on each call, so keep it.
        pub fn model_at(&self, tile: Tile, level: u8) -> Model {
            self.model(tile).simplified(level)
        }

        /// The [bent](tilecraft_grid::Loose::bend) instances of a chunk as one model, in cells from its low corner.
        pub fn bent_model(&self, chunk: &ComposedChunk) -> Model {
            self.scene().canvas.meshes.bend(self.kinds(), chunk.loose().iter())
        }

        /// The collider of those among them that are solid.
        pub fn bent_collider(&self, chunk: &ComposedChunk) -> Option<crate::Collider> {
            self.scene().canvas.meshes.bent_collider(self.kinds(), chunk, None)
        }

        /// One sRGB colour and opacity for a tile: that of a cube's top, or the mean of a model's surface.
        pub fn colour(&self, tile: Tile) -> [u8; 4] {
            self.scene().canvas.meshes.models.colour(self.kinds(), tile)
        }
    };
}

impl World {
    reads!();
}

impl WorldView {
    reads!();
}

impl Scene<'_> {
    pub(crate) fn tile(self, kind: &str) -> Result<Tile, WorldError> {
        let kinds = self.contents.kinds();
        kinds.find(kind).map(Tile::new).ok_or_else(|| WorldError::UnknownKind {
            name: kind.to_owned(),
            suggestion: text::nearest(kind, kinds.iter().map(|(_, kind)| kind.name.as_str())),
        })
    }

    fn explain(self, cell: CellPos) -> Result<Explanation, WorldError> {
        let own = crate::compose::in_slots(self.contents.chunk_size().key_of(cell));
        self.contents.require(self.read_by_brushes(&[Rect::single(cell.into())]).into_iter().chain(own))?;
        Ok(self.brushes().explain(cell, self.contents))
    }
}
