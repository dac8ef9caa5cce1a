//! Small scenes that show what a style or a prefab builds. The open world stays as it is.

mod diorama;

pub(crate) use diorama::Diorama;

use crate::objects::fresh_name;
use crate::preview::Ghost;
use tilecraft::brush::{Brush, BrushEdit, BrushError, Evaluator, MemoryBase, Rect};
use tilecraft::morsels::ObjectId;
use tilecraft::{Orientation, Slot, World};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Swatch {
    Path(String),
    Area(String),
    Prefab(String),
}

/// What a placement would show that `place` makes under the name that it is given.
pub(crate) fn placed(
    world: &mut World,
    place: impl FnOnce(&mut BrushEdit<'_>, &str) -> Result<ObjectId, BrushError>,
) -> Option<Ghost> {
    let (name, rules, size) =
        (fresh_name(world, "preview"), world.brushes().rules().clone(), world.chunk_size());
    let mut edit = world.brush_edit();
    place(&mut edit, &name).ok()?;
    let brushes = Evaluator::new(rules, size, edit.draft());
    let (area, _) = brushes.brush(&name)?.placed()?;
    // The brushes that a placement shows, such as its rooms, have its name before their own.
    let is_own = |brush: &&Brush| {
        brush.name().strip_prefix(&name).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
    };
    let (columns, base) = (Rect::from(area).grown(1), MemoryBase::new(size));
    let output = Vec::from_iter(
        brushes
            .brushes()
            .into_iter()
            .filter(is_own)
            .flat_map(|own| brushes.output_of(own.id(), columns, &base)),
    );
    let roofless = output.iter().filter(|put| put.slot != Slot::Ceiling);
    Some(Ghost { area, tiles: roofless.filter_map(|put| Some((put.cell, put.slot, put.tile?))).collect() })
}

impl Swatch {
    pub(crate) fn name(&self) -> &str {
        let (Self::Path(name) | Self::Area(name) | Self::Prefab(name)) = self;
        name
    }

    /// The tiles of a prefab.
    pub(crate) fn scene(&self, world: &mut World) -> Option<Ghost> {
        let Self::Prefab(prefab) = self else { return None };
        placed(world, |edit, name| edit.place(name, prefab, [0, 0, 0], Orientation::IDENTITY))
    }

    /// What a style builds.
    pub(crate) fn diorama(&self, world: &World) -> Option<Diorama> {
        let (Self::Path(style) | Self::Area(style)) = self else { return None };
        Diorama::new(world, style, matches!(self, Self::Path(_))).ok()?
    }
}
