//! The prefabs that styles place along their lines, each worked out to plain tiles.

use super::Placements;
use crate::prefab::{Flat, Stamp};
use crate::rules::Role;
use crate::{Evaluator, MemoryBase, Rect, Rules, schema};
use rustc_hash::FxHashMap;
use std::{collections::BTreeMap, sync::Arc};
use tilecraft_grid::{CellBox, CellPos, ChunkSize, Loose, Slot, Tile};
use tilecraft_morsels::Snapshot;

/// No rule can place a prefab with a longer side, so none is worked out.
const MOST: u64 = 16;

/// What a prefab shows, with its low corner at 0,0,0.
#[derive(Debug)]
pub(crate) struct Lot {
    pub(crate) size: [u32; 3],
    pub(crate) tiles: Vec<(CellPos, Slot, Tile)>,
    pub(crate) loose: Vec<(CellPos, Loose)>,
}

impl Lot {
    fn new(rules: &Arc<Rules>, flat: &Arc<Flat>) -> Result<Self, String> {
        let ([x, y, z], things) = (flat.area.size(), &flat.things.0);
        if x.max(z) > MOST || y > 16 * MOST {
            return Err("it is larger than the rule's `largest`".to_owned());
        }
        if let Some(object) = things.values().find(|object| !object.type_name().starts_with("brush.")) {
            return Err(format!(
                "it holds an object, of the type `{}`, and a rule places only tiles",
                object.type_name()
            ));
        }
        if let Some(kind) = &flat.unknown_kind {
            return Err(format!("the tileset has no kind `{kind}`"));
        }
        // Its walls and eaves may lie in the next columns.
        let (columns, mut own) = (Rect::from(flat.area).grown(1), Vec::new());
        let stamp = Stamp::unmoved(flat.clone());
        stamp.tiles(columns, rules, |cell, slot, tile, _| own.push(((cell, slot), tile)));
        let (mut tiles, mut loose) = (BTreeMap::new(), Vec::new());
        stamp.loose(columns, rules, |cell, own| loose.push((cell, own)));
        if !things.is_empty() {
            // Its brushes paint as they would on level ground, away from all others.
            let is_ground = |tile: &Tile| rules.role(*tile) == Role::Ground;
            let ground = rules.kinds().iter().map(|(kind, _)| Tile::new(kind)).find(is_ground);
            let mut base = MemoryBase::new(ChunkSize::DEFAULT);
            let plain = CellBox::new(columns.min().at(-1), columns.max().at(-1));
            base.fill(Slot::Body, plain, ground).map_err(|error| error.to_string())?;
            own.iter().for_each(|&((cell, slot), tile)| base.set(slot, cell, tile.filter(is_ground)));
            let objects = things.iter().map(|(id, object)| (*id, object.clone()));
            let snapshot = Snapshot::new().with_objects(objects).map_err(|error| error.to_string())?;
            let overlay =
                Evaluator::new(rules.clone(), ChunkSize::DEFAULT, &snapshot).overlay(columns, &base);
            for key in overlay.chunks() {
                let changes = overlay.changes(key).iter().filter(|change| change.cell.y >= 0);
                tiles.extend(changes.map(|change| ((change.cell, change.slot), change.tile)));
                loose.extend(overlay.loose(key));
            }
        }
        for (place, tile) in own {
            tiles.entry(place).and_modify(|shown| *shown = tile.or(*shown)).or_insert(tile);
        }
        let tiles = tiles.into_iter().filter(|((cell, _), _)| columns.contains((*cell).into()));
        let tiles = tiles.filter_map(|((cell, slot), tile)| Some((cell, slot, tile?))).collect();
        Ok(Self { size: [x, y, z].map(|side| side as u32), tiles, loose })
    }
}

#[derive(Clone, Debug)]
struct Known {
    flat: Result<Arc<Flat>, String>,
    lot: Result<Arc<Lot>, String>,
}

/// By name, every prefab that a style asks for.
#[derive(Clone, Debug, Default)]
pub(crate) struct Lots(FxHashMap<String, Known>);

impl Lots {
    /// The prefab, or why it cannot be used.
    pub(crate) fn get(&self, name: &str) -> Result<&Lot, &str> {
        self.0.get(name).map_or(Err(LACKING), |known| known.lot.as_deref().map_err(String::as_str))
    }

    /// Catches up with the store, and returns the names of those that have changed.
    pub(super) fn update<'a>(&mut self, rules: &'a Arc<Rules>, placements: &mut Placements) -> Vec<&'a str> {
        let mut changed = Vec::new();
        for name in rules.prefabs() {
            let stored = &placements.stored;
            let prefab = stored.named(name).find(|object| *object.type_name() == schema::PREFAB);
            let flat = prefab.ok_or_else(|| LACKING.to_owned()).and_then(|prefab| {
                placements.flats.get(stored, rules, prefab.id()).map_err(|flaw| flaw.to_string())
            });
            let identity =
                |flat: &Result<Arc<Flat>, String>| flat.as_ref().map(Arc::as_ptr).map_err(String::clone);
            if self.0.get(name).is_none_or(|known| identity(&known.flat) != identity(&flat)) {
                let lot = flat.clone().and_then(|flat| Lot::new(rules, &flat)).map(Arc::new);
                self.0.insert(name.to_owned(), Known { flat, lot });
                changed.push(name);
            }
        }
        changed
    }
}

const LACKING: &str = "the world has none of that name";
