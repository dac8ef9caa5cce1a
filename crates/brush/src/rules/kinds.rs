//! What each kind is to a brush.

use super::{Painting, StyleRules, Variants};
use crate::space::{Dir, Junction, Links};
use tilecraft_grid::{Collision, Cuboid, Kind, KindId, KindTable, Look, Orientation, Tile};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Ground,
    Water,
    Way,
    Pier,
    /// Stands on the ground and is cleared with it.
    Loose,
}

/// How a way tile joins its neighbours.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Way {
    Flat(Links),
    Ramp(Links),
    /// Paving, which any path may run into.
    Open,
    /// Both paths of a crossing run through it already.
    Crossing,
    /// A fallback or a mirrored piece, which nothing more can join.
    Closed,
}

impl Way {
    pub(super) fn turned(self, turn: Orientation) -> Self {
        let dir = Dir::ALL.into_iter().find(|dir| dir.orientation() == turn);
        match (self, dir) {
            (Self::Flat(links), Some(dir)) => Self::Flat(links.turned(dir)),
            (Self::Ramp(links), Some(dir)) => Self::Ramp(links.turned(dir)),
            (Self::Open | Self::Crossing, _) => self,
            _ => Self::Closed,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct KindFacts {
    pub(super) role: Role,
    /// For the kind's model unturned.
    pub(super) way: Way,
    pub(super) has_footprint: bool,
    /// Itself or its smooth twin.
    pub(super) smooth: Option<KindId>,
    pub(super) is_claim: bool,
}

impl KindFacts {
    pub(super) const UNTAGGED_CUBE: Self =
        Self { role: Role::Ground, way: Way::Closed, has_footprint: false, smooth: None, is_claim: false };
}

/// The footprint of a tile, as it is turned.
pub(super) fn size_of(kinds: &KindTable, tile: Tile) -> [u32; 3] {
    tile.orientation().apply_size(kinds[tile.kind()].footprint.map(|side| u32::from(side.max(1))))
}

fn is_solid_cube(kind: &Kind) -> bool {
    let fills_cell = match &kind.look {
        Look::Cube(_) | Look::Smooth(_) | Look::Placeholder => kind.collision == Collision::Box,
        Look::Boxes(boxes) => kind.collision != Collision::None && boxes.of(0).any(Cuboid::fills_cell),
        _ => false,
    };
    fills_cell && kind.footprint == [1; 3]
}

fn is_untagged_cube(kind: &Kind) -> bool {
    kind.tags.is_empty() && is_solid_cube(kind)
}

pub(super) fn classify<'a>(
    kinds: &KindTable,
    styles: impl Iterator<Item = &'a StyleRules>,
    fallback: Option<Tile>,
) -> Vec<KindFacts> {
    let by_itself = |kind: &Kind| KindFacts {
        role: match kind {
            _ if kind.has_tag("water") => Role::Water,
            _ if kind.has_tag("ground") || is_solid_cube(kind) && !kind.has_tag("not-ground") => Role::Ground,
            _ => Role::Loose,
        },
        way: Way::Closed,
        has_footprint: kind.footprint.iter().any(|side| *side > 1),
        smooth: [kind.name.clone(), format!("{}.smooth", kind.name)]
            .iter()
            .filter(|_| kind.is_voxel())
            .filter_map(|name| kinds.find(name))
            .find(|own| kinds[*own].is_smooth()),
        is_claim: false,
    };
    let mut facts: Vec<_> = kinds.iter().map(|(_, kind)| by_itself(kind)).collect();
    let mut mark = |variants: &Variants, role: Role, way: Way| {
        for tile in variants.tiles() {
            let (kind, facts) = (&kinds[tile.kind()], &mut facts[tile.kind().index()]);
            if !kind.has_tag("water") && !kind.has_tag("ground") && !is_untagged_cube(kind) {
                (facts.role, facts.way) = (role, way.turned(tile.orientation().inverse()));
            }
        }
    };
    let (straight, mut curves) = (Junction::Straight.links(), Vec::new());
    for style in styles {
        match &style.painting {
            Painting::Path(path) => {
                let role = if path.depth > 0 { Role::Water } else { Role::Way };
                // A kind may serve in several roles, and the later mark counts.
                path.crossings.0.iter().for_each(|(_, pieces)| mark(pieces, role, Way::Crossing));
                let gates = path.gates.0.iter().map(|(_, pieces)| pieces);
                gates.chain(path.joins.values()).for_each(|pieces| mark(pieces, role, Way::Flat(straight)));
                let large = [&path.large_corners, &path.long_ramps, &path.long_bridges].into_iter().flatten();
                large.for_each(|(_, pieces)| mark(pieces, role, Way::Closed));
                mark(&path.pier, Role::Pier, Way::Closed);
                mark(&path.ramp, role, Way::Ramp(straight));
                mark(&path.bridge, role, Way::Flat(straight));
                for junction in Junction::ALL {
                    mark(&path.junctions[junction as usize], role, Way::Flat(junction.links()));
                }
                path.cover.roles().into_iter().for_each(|pieces| mark(pieces, role, Way::Open));
            }
            Painting::Curve(curve) => curves.push(curve),
            Painting::Fill(fill) if fill.depth == 0 => {
                fill.cover.roles().into_iter().for_each(|pieces| mark(pieces, Role::Way, Way::Open));
            }
            _ => {}
        }
    }
    for curve in curves {
        let (own, role) =
            (&mut facts[curve.cell.kind().index()], if curve.is_river() { Role::Water } else { Role::Way });
        (own.role, own.way, own.is_claim) = (role, Way::Open, true);
    }
    if let Some(fallback) = fallback {
        facts[fallback.kind().index()].role = Role::Way;
    }
    facts
}

/// The kinds that have any of some tags.
#[derive(Clone, Debug)]
pub(crate) struct KindSet {
    members: Vec<bool>,
    has_untagged: bool,
}

impl KindSet {
    pub(super) fn new(kinds: &KindTable, tags: &[String]) -> Self {
        let has_untagged = tags.iter().any(|tag| tag == "untagged" || tag == "ground");
        let is_member =
            |kind| has_untagged && is_untagged_cube(kind) || tags.iter().any(|tag| kind.has_tag(tag));
        Self { members: kinds.iter().map(|(_, kind)| is_member(kind)).collect(), has_untagged }
    }

    /// With the kinds of these names too.
    pub(super) fn with_names(mut self, kinds: &KindTable, names: &[String]) -> Self {
        names.iter().filter_map(|name| kinds.find(name)).for_each(|kind| self.members[kind.index()] = true);
        self
    }

    #[inline]
    pub(crate) fn has(&self, tile: Tile) -> bool {
        self.members.get(tile.kind().index()).copied().unwrap_or(self.has_untagged)
    }
}
