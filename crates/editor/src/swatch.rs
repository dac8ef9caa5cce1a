//! The tile that stands for a style or a prefab in the palette.

use crate::objects::fresh_name;
use std::collections::BTreeMap;
use tilecraft::brush::{BrushEdit, BrushError, Evaluator, MemoryBase, Rect, Shape, object_types};
use tilecraft::morsels::{ObjectId, Snapshot};
use tilecraft::{CellBox, Orientation, Slot, Tile, World};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Swatch {
    Path(String),
    Area(String),
    Prefab(String),
}

impl Swatch {
    pub(crate) fn name(&self) -> &str {
        let (Self::Path(name) | Self::Area(name) | Self::Prefab(name)) = self;
        name
    }

    fn lay(&self, edit: &mut BrushEdit<'_>, name: &str) -> Result<ObjectId, BrushError> {
        match self {
            Self::Path(style) => {
                edit.add_path(name, style, &[[2, 8], [14, 8]])?;
                Ok(edit.edge_at(name, [8, 8])?.brush())
            }
            Self::Area(style) => edit.set_area(name, style, &Shape::rect([2, 2], [14, 14])),
            Self::Prefab(prefab) => edit.place(name, prefab, [0, 0, 0], Orientation::IDENTITY),
        }
    }

    /// Tries it out on a patch of flat ground, in an edit that is never applied, and takes its commonest tile.
    pub(crate) fn tile(&self, world: &mut World) -> Option<Tile> {
        let (name, rules, size) =
            (fresh_name(world, "swatch"), world.brushes().rules().clone(), world.chunk_size());
        let first_cube =
            world.kinds().iter().find(|(_, kind)| kind.cube().is_some()).map(|(id, _)| id.into());
        let mut base = MemoryBase::new(size);
        let ground = CellBox::new([0, -4, 0], [16, -1, 16]);
        base.fill(Slot::Body, ground, world.tile("grass").ok().or(first_cube)).ok()?;
        let mut edit = world.brush_edit();
        let id = self.lay(&mut edit, &name).ok()?;
        let own = edit
            .draft()
            .subtree([id])
            .into_iter()
            .filter_map(|id| Some((id, edit.draft().object(id)?.data().clone())));
        // The world's other brushes would get in its way. A placement needs its prefab, and minds nothing.
        let alone = match self {
            Self::Prefab(_) => edit.draft().clone(),
            _ => object_types().fold(Snapshot::new(), Snapshot::with_type).with_objects(own).ok()?,
        };
        let mut counts = BTreeMap::new();
        for put in Evaluator::new(rules, size, &alone).output_of(id, Rect::from(ground), &base) {
            // A floor says little of a room, and a wall not much more.
            let interest = match put.slot {
                Slot::Ceiling => 0,
                Slot::Floor => 1,
                Slot::Prop if matches!(self, Self::Prefab(_)) => 3,
                _ => 2,
            };
            put.tile.into_iter().for_each(|tile| *counts.entry((interest, tile.kind())).or_insert(0) += 1);
        }
        counts
            .into_iter()
            .max_by_key(|((interest, _), count)| (*interest, *count))
            .map(|((_, kind), _)| kind.into())
    }
}
