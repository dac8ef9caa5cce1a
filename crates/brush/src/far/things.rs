//! Sorting what stands on the ground into marks and scatter.

use super::{Build, Coarse, Mark, Top, thinning};
use crate::rules::Role;
use crate::{Column, Rules};
use rustc_hash::FxHashMap;
use tilecraft_grid::{Bend, CellPos, KindId, Loose, Slot, Tile};
use tilecraft_morsels::Digest;

/// What a tile counts as from afar.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Class {
    Unseen,
    Ground,
    Water,
    Flat,
    Built,
    Scatter,
}

pub(crate) fn class(rules: &Rules, slot: Slot, tile: Tile) -> Class {
    let Some(kind) = rules.kinds().get(tile.kind()) else { return Class::Unseen };
    let has_any = |tags: &[&str]| tags.iter().any(|tag| kind.has_tag(tag));
    match (slot, rules.role(tile)) {
        _ if kind.is_unseen() => Class::Unseen,
        (Slot::Floor, _) => Class::Flat,
        (Slot::Ceiling | Slot::WallX | Slot::WallZ, _) => Class::Built,
        (Slot::Body, Role::Ground) => Class::Ground,
        (Slot::Body, Role::Water) if kind.is_voxel() => Class::Water,
        _ if kind.has_tag("slope") => Class::Unseen,
        _ if has_any(&["building", "cliff"]) => Class::Built,
        (_, Role::Water | Role::Way) => Class::Flat,
        _ if has_any(&["road", "rail"]) => Class::Flat,
        (Slot::Body, _) if kind.is_voxel() => Class::Built,
        _ if rules.has_footprint(tile) && !kind.has_tag("tree") || kind.block().is_some() => Class::Built,
        _ => Class::Scatter,
    }
}

/// Differs between two tilesets that would make different coarse ground of the same cells.
pub fn fingerprint(rules: &Rules, kinds: usize) -> u64 {
    let tiles = (0..kinds).filter_map(KindId::from_index).map(Tile::new);
    let each = tiles.filter_map(|tile| {
        let kind = rules.kinds().get(tile.kind())?;
        let facts = [class(rules, Slot::Body, tile) as u8, kind.is_smooth().into()];
        Some(Digest::default().bytes(&kind.name).bytes(facts).to_bits())
    });
    each.fold(0, u64::wrapping_add)
}

/// The highest of each sort in a column.
#[derive(Clone, Copy, Debug, Default)]
struct Pile {
    built: Option<Top>,
    wall: Option<Top>,
    flat: Option<Top>,
    /// The y of the lowest that is no wall.
    foot: Option<i32>,
}

/// What stands in some columns, gathered in any order.
#[derive(Debug, Default)]
pub(crate) struct Things {
    piles: FxHashMap<Column, Pile>,
    /// The highest wall, which stands for all.
    side: Option<(CellPos, Tile)>,
    pub(super) scatter: Vec<(CellPos, Loose)>,
}

impl Things {
    pub(crate) fn add(&mut self, rules: &Rules, class: Class, slot: Slot, cell: CellPos, loose: Loose) {
        let tile = loose.tile();
        if let Some(bend) = loose.bend() {
            return self.add_bent(cell, tile, bend);
        }
        if class == Class::Scatter {
            return self.scatter.push((cell, loose));
        }
        let Some(kind) = rules.kinds().get(tile.kind()).filter(|_| class != Class::Unseen) else { return };
        let cell = cell.offset(kind.pivot(slot, tile.orientation())).unwrap_or(cell);
        let (pile, is_wall) =
            (self.piles.entry(cell.into()).or_default(), matches!(slot, Slot::WallX | Slot::WallZ));
        let own = match class {
            _ if is_wall => &mut pile.wall,
            Class::Flat => &mut pile.flat,
            _ => &mut pile.built,
        };
        *own = own.filter(|own| own.y >= cell.y).or(Some(Top { y: cell.y, tile }));
        if !is_wall {
            pile.foot = Some(pile.foot.map_or(cell.y, |foot| foot.min(cell.y)));
        } else if self.side.is_none_or(|(own, _)| (own.y, own) < (cell.y, cell)) {
            self.side = Some((cell, tile));
        }
    }

    fn add_bent(&mut self, cell: CellPos, tile: Tile, bend: Bend) {
        for step in 0..=16_u8 {
            let [x, _, z] = bend.point(f32::from(step) / 16.0)[0].map(|at| at.round() as i32);
            let pile = self.piles.entry(Column::from(cell).offset(x, z)).or_default();
            pile.flat = pile.flat.filter(|own| own.y >= cell.y).or(Some(Top { y: cell.y, tile }));
        }
    }

    /// One for each column that has any. `ground` gives the y of the ground in a column.
    pub(crate) fn marks(&self, mut ground: impl FnMut(Column) -> Option<i32>) -> Vec<Mark> {
        let mark = |(&column, pile): (&Column, &Pile)| {
            let (top, ground) = (pile.built.or(pile.wall).or(pile.flat)?, ground(column));
            let foot = pile.foot.unwrap_or(top.y).min(top.y);
            let is_grounded = ground.is_some_and(|ground| foot <= ground.saturating_add(2));
            let build = match (pile.built.or(pile.wall), ground) {
                (None, Some(_)) => Build::Flat,
                _ => Build::Solid {
                    side: self.side.map_or(top.tile, |(_, tile)| tile),
                    depth: (!is_grounded).then_some(top.y.abs_diff(foot)),
                },
            };
            // A brook lies in place of the ground's top, and anything deeper is out of sight.
            ground.is_none_or(|ground| top.y >= ground).then_some(Mark { column, top, build })
        };
        self.piles.iter().filter_map(mark).collect()
    }

    /// Adds the scatter that thinning leaves.
    pub(crate) fn scatter_on(&self, coarse: &mut Coarse) {
        let (least, columns) = (thinning::least_rank(coarse.level), coarse.columns);
        let all = self.scatter.iter().map(|(cell, loose)| (Column::from(*cell), *loose));
        coarse.scatter.extend(all.filter(|own| columns.contains(own.0) && thinning::rank(own.0) >= least));
    }
}
