//! What prefabs need of a world: its base cells. The rest is in [`BrushEdit`](tilecraft_brush::BrushEdit).

use crate::bake::{Bake, Baked, Cells, putting, tiles_of};
use crate::chunk::raw_data;
use crate::compose::Scene;
use crate::pace::Pace;
use crate::{Clipboard, NamedTile, RawCells, RawValue, Transaction, World, WorldError};
use std::any::Any;
use std::collections::BTreeMap;
use tilecraft_brush::{BrushError, Content};
use tilecraft_codec::ReadError;
use tilecraft_grid::{CellBox, CellPos, LooseCell, Slot, Tile};
use tilecraft_store::layout::{MICRO_PREFIX, USER_MAP_PREFIX};
use tilecraft_store::{CellError, MapId, WorldChunk};

fn raw_value(content: &Content) -> Result<Option<RawValue>, WorldError> {
    Ok(match content {
        Content::Tile { kind, orientation, appearance } => {
            NamedTile::new(kind, *orientation, *appearance).map(RawValue::Tile)
        }
        Content::Data(data) => Some(raw_data(data)?),
        _ => None,
    })
}

impl World {
    /// The transaction that makes the prefab `name` of a copy from any world. If there is such a prefab it
    /// is replaced, and every placement follows. Placements in the copy stay linked, inside the prefab.
    ///
    /// ```
    /// use tilecraft::{CellBox, Orientation, Slot, World, script};
    ///
    /// let (mut workshop, mut world) = (World::new(), World::new());
    /// script::run_blocking(&mut workshop, "fill 0,0,0 0,2,0 stone")?;
    /// let pillar = world.making_prefab("pillar", &workshop.copy(CellBox::new([0, 0, 0], [0, 2, 0]))?)?;
    /// world.apply(&pillar)?;
    /// world.edit_brushes(|edit| edit.place("left", "pillar", [5, 1, 5], Orientation::IDENTITY))?;
    /// assert_eq!(world.composed(Slot::Body, [5, 3, 5])?, Some(world.tile("stone")?));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// If the prefab would contain itself or be too large, or a chunk is not loaded.
    pub fn making_prefab(&mut self, name: &str, copy: &Clipboard) -> Result<Transaction, WorldError> {
        let (maps, mut spans) = (copy.cells.whole(), Vec::new());
        for (map, cells) in &maps.0 {
            cells.for_each_span(|span, value| {
                spans.push((&**map, span, value.map_or(Content::Empty, Content::from)))
            });
        }
        let cells = spans
            .iter()
            .flat_map(|(map, span, content)| span.iter().map(|cell| (*map, cell, content.clone())));
        let (prefab, _) = self.describing(|edit| edit.set_prefab(name, &copy.group, cells))?;
        Ok(self.adopting_all(copy, &maps)?.then(prefab))
    }

    /// [`making_prefab`](Self::making_prefab) of a box of this world, which is refused once the box has changed.
    ///
    /// # Errors
    /// As for [`copy`](Self::copy) and `making_prefab`.
    pub fn making_prefab_of(&mut self, name: &str, area: CellBox) -> Result<Transaction, WorldError> {
        let copy = self.copy(area)?;
        Ok(self.assuming_copy(&copy).then(self.making_prefab(name, &copy)?))
    }

    /// The transaction that ends a placement's link: its cells go into the base and its objects into the
    /// store, overrides included. Prefabs inside it stay linked, as placements named `OUTER/INNER`;
    /// [`baking`](Self::baking) unpacks those too. What other brushes show stays as it is, as in a bake.
    ///
    /// # Errors
    /// If there is no such placement, it is switched off, or its prefab is at fault. Among other brushes, also
    /// as for `baking`.
    pub fn unpacking(&mut self, name: &str) -> Result<Transaction, WorldError> {
        self.unpacking_to_depth(name, false)
    }

    pub(crate) fn unpacking_to_depth(&mut self, name: &str, whole: bool) -> Result<Transaction, WorldError> {
        let (removal, cells) = self.describing(|edit| edit.unpack(name, whole))?;
        let ids = self.trial_ids();
        let brush =
            &self.brushes().brush(name).ok_or_else(|| BrushError::NoSuchBrush(name.to_owned()))?.clone();
        let blocks = self.scene().blocks_of(&self.brushes().parts_of(brush.id()))?;
        let erased = self.erased_from(brush, &blocks)?;
        let shown = |content: &Content| match content {
            Content::Tile { kind, orientation, appearance } => match self.kinds().find(kind) {
                Some(kind) => {
                    Some(Tile::new(kind).with_orientation(*orientation).with_appearance(*appearance))
                }
                None => self.kinds().find("fallback").map(Tile::new),
            },
            _ => None,
        };
        let tiles = cells
            .iter()
            .filter_map(|(map, cell, content)| Some((Slot::from_name(map)?, *cell, shown(content))));
        let mut baked = Cells::of_tiles(self.contents(), tiles.chain(tiles_of(&erased)).collect())?;
        for (map, cell, content) in cells.iter().filter(|own| own.0 == LooseCell::MAP) {
            let Some(value) = raw_value(content)? else { continue };
            let malformed =
                |error: ReadError| CellError::MapValue { map: map.to_string(), cause: error.to_string() };
            baked.loose.cell(self.contents(), *cell)?.append(&value.decode().map_err(malformed)?);
        }
        baked.loose.change(self.contents(), erased.iter().flat_map(|own| own.loose.iter().copied()))?;
        let bake = Bake { brush, blocks: &blocks, baked: &Baked::new(self, &baked)?, pace: Pace::AtOnce };
        let trial = self.keeping_seen(bake, removal.object_changes().clone(), ids)?;

        let mut maps = BTreeMap::new();
        for (map, cell, content) in cells.into_iter().filter(|own| own.0 != LooseCell::MAP) {
            // The state that a block has been given in the world lies over the prefab's.
            let states = map.strip_prefix(MICRO_PREFIX).and_then(Slot::from_name).map(MapId::states_of);
            if states.map(|states| self.get(states, cell)).transpose()?.flatten().is_some() {
                continue;
            }
            // No pin can hold a value of a map of the user's own.
            let over = trial
                .brushes()
                .filter(|_| map.starts_with(USER_MAP_PREFIX))
                .and_then(|after| after.placed_content(&map, cell));
            if over.is_some() && over != self.brushes().placed_content(&map, cell) {
                let cause = "a placement beneath it would show its own values in a map; bake that one first";
                return Err(BrushError::CannotBake { name: name.to_owned(), cause }.into());
            }
            maps.entry(map)
                .or_insert_with(|| RawCells::new(self.chunk_size()))
                .set(cell, raw_value(&content)?.as_ref());
        }
        let cells = maps
            .into_iter()
            .fold(Transaction::new(), |transaction, (map, cells)| transaction.write_raw(&map, cells));
        Ok(cells
            .then(putting(&tiles_of(&erased)))
            .then(baked.loose.putting())
            .then(trial.finish(self, Pace::AtOnce)?))
    }
}

impl Scene<'_> {
    pub(crate) fn composed_value<C: WorldChunk>(
        self,
        map: MapId<C>,
        pos: CellPos,
    ) -> Result<Option<C::Value>, WorldError> {
        let name = self.contents.index_of(map)?.name();
        self.contents.require(self.contents.brushes_in(tilecraft_brush::Rect::single(pos.into())))?;
        let Some(content) = self.brushes().placed_content(name, pos) else {
            return Ok(self.contents.get(map, pos)?.cloned());
        };
        let mistyped = |cause: String| WorldError::from(CellError::MapValue { map: name.to_owned(), cause });
        match raw_value(&content)? {
            Some(RawValue::Tile(tile)) => {
                let tile: Tile = self
                    .tile(tile.kind())?
                    .with_orientation(tile.orientation())
                    .with_appearance(tile.appearance());
                (&tile as &dyn Any)
                    .downcast_ref()
                    .cloned()
                    .map(Some)
                    .ok_or_else(|| mistyped("a prefab has a tile in it".into()))
            }
            value => {
                value.map(|value| value.decode()).transpose().map_err(|error| mistyped(error.to_string()))
            }
        }
    }
}
