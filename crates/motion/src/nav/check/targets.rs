//! The rooms and objects that a player should get to, and the cells that count as there.

use super::{Hindrance, Reach, Unreached};
use crate::nav::block::BlockKey;
use crate::nav::blocks::Blocks;
use crate::nav::{NavError, Navigator};
use crate::walk::Facing;
use crate::walk::shape::{Shape, is_passable};
use std::collections::BTreeMap;
use std::ops::Range;
use tilecraft_brush::{Form, Part, Rect, Style};
use tilecraft_grid::{CellPos, Slot, Tile};
use tilecraft_morsels::Value;
use tilecraft_world::placed::Placed;
use tilecraft_world::{World, WorldError};

/// No more blocks are read to find where objects stand.
pub(super) const MOST_BLOCKS: u64 = 2048;
/// No more columns of rooms are painted to find their floors. A room counts as at least a 2,048th of that.
const MOST_COLUMNS: u64 = 1 << 21;
/// How far above the feet an object is in the same place, and how far it is within reach from the next cell.
const AT_HAND: [Range<f64>; 2] = [-0.6..1.01, -0.6..1.6];

#[derive(Debug)]
pub(super) struct Target {
    what: String,
    at: CellPos,
    is_item: bool,
    /// What it unlocks.
    pub(super) key: Option<String>,
    /// To stand in any of these is to be there.
    pub(super) cells: Vec<CellPos>,
}

impl Target {
    pub(super) fn unreached(&self, hindrance: Hindrance) -> Unreached {
        Unreached { what: self.what.clone(), at: self.at, is_item: self.is_item, hindrance }
    }
}

/// A property, or its type's default.
pub(super) fn value<'a>(world: &'a World, placed: &Placed, name: &str) -> Option<&'a Value> {
    world.brushes().objects().object(placed.id)?.value(name)
}

pub(super) fn label(placed: &Placed) -> String {
    match placed.object.value("name") {
        Some(Value::String(name)) if !name.is_empty() => format!("{} `{name}`", placed.object.type_name()),
        _ => format!("{} {}", placed.object.type_name(), placed.id),
    }
}

/// Those that are buried, or that there is no time for, go straight into `reach`.
pub(super) fn gather(
    world: &mut World,
    navigator: &mut Navigator,
    objects: &[Placed],
    reach: &mut Reach,
) -> Result<Vec<Target>, NavError> {
    let mut wanted = Vec::new();
    for placed in objects.iter().filter(|own| value(world, own, "reachable") != Some(&Value::Bool(false))) {
        let is_item = value(world, placed, "item") == Some(&Value::Bool(true));
        let key = match value(world, placed, "key") {
            Some(Value::String(key)) if is_item => Some(key.to_string()),
            _ => None,
        };
        let Some(at) = CellPos::containing(placed.transform.position) else { continue };
        wanted.push((
            Target { what: label(placed), at, is_item, key, cells: Vec::new() },
            placed.transform.position[1],
        ));
    }
    wanted.sort_by(|(a, _), (b, _)| (!a.is_item, a.at, &a.what).cmp(&(!b.is_item, b.at, &b.what)));
    let mut targets = Vec::new();
    for (mut target, height) in wanted {
        if navigator.blocks_read() >= MOST_BLOCKS {
            reach.undecided += 1;
            continue;
        }
        match navigator.blocking(world, |own| stands_by(&mut own.blocks, target.at, height))? {
            Some(cells) => target.cells = cells,
            None => reach.unreached.extend(target.is_item.then(|| target.unreached(Hindrance::Buried))),
        }
        // A key that hangs in the air is taken somehow.
        targets.extend((!target.cells.is_empty() || target.key.is_some()).then_some(target));
    }
    add_rooms(world, &mut targets, reach)?;
    Ok(targets)
}

/// The cells from which an object is at hand. There are none if it is in the air, and `None` is for one that is buried.
fn stands_by(blocks: &mut Blocks, at: CellPos, height: f64) -> Result<Option<Vec<CellPos>>, NavError> {
    let view = blocks.view.clone();
    let mut spots = |column: CellPos, range: &Range<f64>| {
        let block = blocks.get(BlockKey::of(column.x, column.z))?;
        let all = block.column(column.x, column.z).map(|own| block.spot(own));
        Ok::<_, NavError>(Vec::from_iter(
            all.filter(|own| range.contains(&(height - own.height()))).map(|own| own.cell),
        ))
    };
    let mut cells = spots(at, &AT_HAND[0])?;
    let is_ground =
        |tile: Tile| view.kinds()[tile.kind()].is_voxel() && Shape::of(&view, tile, [0; 3]) == Shape::Solid;
    if cells.is_empty() && view.composed(Slot::Body, at)?.is_some_and(is_ground) {
        return Ok(None);
    }
    // What lies on furniture, or in it, is taken from beside that.
    let below = at.offset([0, -1, 0]).unwrap_or(at);
    let is_in_the_open =
        !spots(at, &(1.01..f64::INFINITY))?.is_empty() && view.composed(Slot::Prop, at)?.is_none();
    let is_on_a_prop = view.composed(Slot::Prop, below)?.is_some();
    for side in Facing::ALL.into_iter().filter(|_| !is_in_the_open || is_on_a_prop) {
        let Some(next) = at.neighbour(side.face()) else { continue };
        for cell in spots(next, &AT_HAND[1])? {
            let Some((owner, slot)) = Slot::on_face(CellPos { y: cell.y, ..at }, side.face()) else {
                continue;
            };
            if view.composed(slot, owner)?.is_none_or(|wall| is_passable(&view.kinds()[wall.kind()])) {
                cells.push(cell);
            }
        }
    }
    Ok(Some(cells))
}

/// One for each storey of each area that has a room's style.
fn add_rooms(world: &mut World, targets: &mut Vec<Target>, reach: &mut Reach) -> Result<(), WorldError> {
    let storeys_of = |style: &str| match world.tileset().styles().get(style) {
        Some(Style::Room(room)) => Some(room.storeys),
        _ => None,
    };
    let areas =
        world.brushes().brushes().into_iter().filter(|own| own.form() == Form::Area && own.is_enabled());
    let rooms = areas.filter_map(|own| {
        let usual = storeys_of(own.style())?;
        Some((own.id(), own.name().to_owned(), own.storeys().unwrap_or(usual) as usize))
    });
    let mut columns = 0;
    for (id, name, most) in Vec::from_iter(rooms) {
        let bounds: Rect = world.brushes().parts_of(id).iter().map(Part::bounds).collect();
        let area = bounds.size()[0].saturating_mul(bounds.size()[1]).max(MOST_COLUMNS / 2048);
        if area > MOST_COLUMNS - columns {
            reach.undecided += 1;
            continue;
        }
        columns += area;
        world.blocking(|world| world.require_columns(&[bounds]))?;
        let mut storeys = BTreeMap::<i32, Vec<CellPos>>::new();
        for change in world.brushes().output_of(id, bounds, world.contents()) {
            if change.slot == Slot::Floor
                && change.tile.is_some_and(|own| !world.kinds()[own.kind()].has_tag("roof"))
            {
                storeys.entry(change.cell.y).or_default().push(change.cell);
            }
        }
        // A floor above those is a flat roof.
        let count = storeys.len().min(most);
        targets.extend((1..=count).zip(storeys.into_values()).map(|(storey, cells)| {
            let what = if count > 1 {
                format!("storey {storey} of room `{name}`")
            } else {
                format!("room `{name}`")
            };
            Target { what, at: cells[cells.len() / 2], is_item: false, key: None, cells }
        }));
    }
    Ok(())
}
