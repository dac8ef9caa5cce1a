//! What each tile is to one unit. The shapes are the walker's.

use super::unit::{Liking, WATER};
use super::{Doors, Unit};
use crate::walk::doors::text_of;
use crate::walk::shape::{Shape, has_flat_top, is_passable};
use rustc_hash::FxHashMap;
use tilecraft_brush::Style;
use tilecraft_grid::{Fill, Kind, Slot, Tile};
use tilecraft_world::WorldView;

/// What a tile does in one of the cells that it covers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Role {
    /// It is not in the way.
    Air,
    Water,
    /// A wall, a floor or a ceiling.
    Barrier,
    /// It fills the cell, and can be stood on.
    Ground,
    /// It fills the cell, and has no top to stand on, as a tree has not.
    Obstacle,
    /// Smooth ground of this height.
    Smooth(f64),
    /// A level or sloping surface within the cell.
    Surface(Shape),
    /// A cell that a curved road claims. The pieces that give its height are within so many columns.
    Deck(u32),
}

#[derive(Debug)]
pub(super) struct Roles {
    known: FxHashMap<(Tile, Slot, [i32; 3]), (Role, Liking)>,
    /// How many columns from its own a tile or a loose instance may cover.
    pub(super) reach: u32,
    /// Whether any tile so far was a door that the unit has no key for.
    pub(super) has_met_a_lock: bool,
}

impl Roles {
    pub(super) fn new(view: &WorldView) -> Self {
        let longest = view.tileset().kinds().iter().flat_map(|(_, kind)| kind.footprint).max().unwrap_or(1);
        Self { known: FxHashMap::default(), reach: u32::from(longest).max(2) - 1, has_met_a_lock: false }
    }

    /// For the cell that lies `away` from the tile's own.
    pub(super) fn of(
        &mut self,
        view: &WorldView,
        unit: &Unit,
        place @ (tile, slot, away): (Tile, Slot, [i32; 3]),
    ) -> (Role, Liking) {
        *self.known.entry(place).or_insert_with(|| {
            let kind = &view.kinds()[tile.kind()];
            // A trapdoor is walked over.
            let is_door = !matches!(slot, Slot::Floor | Slot::Ceiling) && text_of(kind, "opens_to").is_some();
            let opens = is_door
                && match (&unit.doors, text_of(kind, "key")) {
                    (Doors::Never, _) => false,
                    (Doors::WithKeys(keys), Some(key)) => keys.iter().any(|own| own == key),
                    _ => true,
                };
            self.has_met_a_lock |= is_door && !opens;
            let gives_way = unit.moves_walls && (kind.moves || text_of(kind, "opens_to").is_some());
            (
                if opens || gives_way { Role::Air } else { role(view, kind, (tile, slot, away)) },
                unit.liking(kind),
            )
        })
    }
}

fn role(view: &WorldView, kind: &Kind, (tile, slot, away): (Tile, Slot, [i32; 3])) -> Role {
    if slot.face().is_some() {
        return if is_passable(kind) { Role::Air } else { Role::Barrier };
    }
    let style = kind.name.strip_suffix(".cell").and_then(|style| view.tileset().styles().get(style));
    match (style, Shape::of(view, tile, away)) {
        (Some(Style::Curve(curve)), _) if curve.depth >= 1.0 => Role::Water,
        (Some(Style::Curve(curve)), _) => Role::Deck((curve.width / 2.0).ceil() as u32 + 1),
        _ if kind.is_smooth() && !is_passable(kind) => {
            Role::Smooth(f64::from(tile.fill().steps()) / f64::from(Fill::STEPS))
        }
        (_, Shape::Empty) if kind.has_tag(WATER) => Role::Water,
        (_, Shape::Empty) => Role::Air,
        (_, Shape::Solid) if kind.has_tag(WATER) || has_flat_top(view, tile, away) => Role::Ground,
        (_, Shape::Solid) => Role::Obstacle,
        (_, shape) => Role::Surface(shape),
    }
}
