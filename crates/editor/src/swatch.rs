//! Small scenes that show what a style or a prefab builds. They come from edits that are never applied.

use crate::ground::soil;
use crate::objects::fresh_name;
use crate::preview::Ghost;
use rustc_hash::FxHashMap;
use tilecraft::brush::{Brush, BrushEdit, BrushError, Evaluator, MemoryBase, Rect, Shape, object_types};
use tilecraft::morsels::{ObjectId, SeededIds, Snapshot};
use tilecraft::{CellBox, Orientation, Slot, World};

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

/// A square of ground with the brush that `lay` makes, if that builds anything. The rich ground has a step
/// and a road, without which some styles build nothing.
fn tried(
    world: &World,
    side: i32,
    is_rich: bool,
    lay: impl Fn(&mut BrushEdit<'_>) -> Result<(), BrushError>,
) -> Option<Ghost> {
    let (rules, size, last) = (world.brushes().rules(), world.chunk_size(), side - 1);
    let (skin, mut base) = (soil(world, &["grass", "ground"]), MemoryBase::new(size));
    let area = CellBox::new([0, -2, 0], [last, 1, last]);
    base.fill(Slot::Body, CellBox::new([-4, -6, -4], [last + 4, -1, last + 4]), skin).ok()?;
    base.fill(Slot::Body, CellBox::new([-4, 0, -4], [last + 4, 0, 0]), skin.filter(|_| is_rich)).ok()?;

    let nothing = object_types().fold(Snapshot::new(), Snapshot::with_type);
    let (blank, mut ids) = (Evaluator::new(rules.clone(), size, &nothing), SeededIds::new(0));
    let mut edit = blank.edit(&mut ids);
    if is_rich {
        _ = edit.add_path("road", "road", &[[0, last - 1], [last, last - 1]]);
    }
    lay(&mut edit).ok()?;
    let brushes = Evaluator::new(rules.clone(), size, edit.draft());
    let ground = area.iter().map(|cell| ((cell, Slot::Body), base.map(Slot::Body).get(cell).copied()));
    let mut tiles: FxHashMap<_, _> = ground.collect();
    for brush in brushes.brushes() {
        let output = brushes.output_of(brush.id(), area.into(), &base);
        if output.is_empty() && brush.name() == "own" {
            return None;
        }
        tiles.extend(
            output.iter().filter(|put| put.slot != Slot::Ceiling).map(|put| ((put.cell, put.slot), put.tile)),
        );
    }
    Some(Ghost {
        area,
        tiles: tiles.into_iter().filter_map(|((cell, slot), tile)| Some((cell, slot, tile?))).collect(),
    })
}

impl Swatch {
    pub(crate) fn name(&self) -> &str {
        let (Self::Path(name) | Self::Area(name) | Self::Prefab(name)) = self;
        name
    }

    pub(crate) fn scene(&self, world: &mut World) -> Option<Ghost> {
        match self {
            Self::Path(style) => {
                let points = [[0, 2], [3, 2], [3, 5]];
                tried(world, 6, false, |edit| edit.add_path("own", style, &points).map(drop))
            }
            Self::Area(style) => [(6, false, 1), (7, true, 0), (11, true, 0)].into_iter().find_map(
                |(side, is_rich, margin)| {
                    let shape = Shape::rect([margin; 2], [side - 1 - margin; 2]);
                    tried(world, side, is_rich, |edit| edit.set_area("own", style, &shape).map(drop))
                },
            ),
            Self::Prefab(prefab) => {
                placed(world, |edit, name| edit.place(name, prefab, [0, 0, 0], Orientation::IDENTITY))
            }
        }
    }
}
