//! The rules of a style that place things along its line, checked. Together they are its *dressing*, which is
//! painted at a later rank than the line itself.

use super::compile::{Compiler, FAR};
use super::kinds::size_of;
use super::{ByTag, Painting, StyleRules, Variants};
use crate::space::Dir;
use crate::{Along, Facing, Place, Side, StyleError};
use std::ops::RangeInclusive;
use tilecraft_grid::{Loose, Slot};

/// No distance in a rule is greater, and no thing larger.
const MOST: u32 = 16;

/// A set of [`Place`]s.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Places(u16);

impl Places {
    pub(crate) const fn of(place: Place) -> Self {
        Self(1 << place as u16)
    }

    pub(crate) const fn with(self, place: Place) -> Self {
        Self(self.0 | Self::of(place).0)
    }

    pub(crate) const fn has(self, place: Place) -> bool {
        self.meets(Self::of(place))
    }

    pub(crate) const fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

impl FromIterator<Place> for Places {
    fn from_iter<I: IntoIterator<Item = Place>>(places: I) -> Self {
        places.into_iter().fold(Self::default(), Self::with)
    }
}

/// One of the things that a rule chooses among.
#[derive(Debug)]
pub(crate) struct Choice {
    pub(crate) weight: u32,
    pub(crate) thing: Thing,
}

#[derive(Debug)]
pub(crate) enum Thing {
    /// One kind, and its size once it has its own turn.
    Kind(Variants, [u32; 3]),
    /// A prefab's name, and its own turn.
    Prefab(String, Dir),
}

#[derive(Debug)]
pub(crate) struct AlongRule {
    /// Its place in its style's list.
    pub(crate) index: u32,
    pub(crate) choices: Vec<Choice>,
    pub(crate) above: Vec<Variants>,
    pub(crate) at: Places,
    pub(crate) storeys: Vec<i32>,
    /// With its `start`.
    pub(crate) every: Option<(u32, u32)>,
    pub(crate) gap: u32,
    /// Out of 2^16.
    pub(crate) chance: u32,
    pub(crate) side: Side,
    /// These three are in `Loose::CELL`ths of a cell.
    pub(crate) offset: i32,
    pub(crate) slide: i32,
    pub(crate) up: i32,
    pub(crate) face: Facing,
    /// The size of a loose one, in `Loose::CELL`ths.
    pub(crate) loose: Option<i32>,
    pub(crate) replace: bool,
    pub(crate) level: i32,
    pub(crate) gates: ByTag,
    /// The longest side that any of its things may have.
    pub(crate) largest: u32,
}

impl AlongRule {
    /// Whether it fills whatever is left of a side, rather than having places of its own.
    pub(crate) fn is_row(&self) -> bool {
        let is_side = self.side != Side::Middle && self.at.has(Place::Straight);
        is_side && self.every.is_none() && self.loose.is_none()
    }

    /// Whether a thing at a side turns its own side to the line.
    pub(crate) fn is_lengthwise(&self) -> bool {
        matches!(self.face, Facing::Along | Facing::Against)
    }

    /// A row of things with these widths is packed in stretches of this length. They lie at fixed places in the
    /// world, so that a change in one moves nothing in the next.
    pub(crate) fn stretch(&self, widths: impl Iterator<Item = u32>) -> u32 {
        let mut pitches: Vec<_> = widths.map(|width| width + self.gap).collect();
        pitches.sort_unstable();
        pitches.dedup();
        match pitches[..] {
            [] => 1,
            [only] => only,
            [.., longest] => (pitches.iter().sum::<u32>() + longest).min(3 * longest),
        }
    }

    fn longest_stretch(&self) -> u32 {
        self.stretch(self.choices.iter().flat_map(|choice| match choice.thing {
            Thing::Kind(_, [_, _, width]) if self.is_lengthwise() => width..=width,
            Thing::Kind(_, [width, ..]) => width..=width,
            Thing::Prefab(..) => 1..=self.largest,
        }))
    }

    /// From its line to its nearest cell, or for a loose one to the last cell in which it can meet another.
    fn distance(&self) -> u32 {
        let fine = self.offset.abs().max(self.slide.abs()) + self.loose.unwrap_or(0);
        fine.unsigned_abs().div_ceil(Loose::CELL as u32)
    }

    pub(crate) fn prefabs(&self) -> impl Iterator<Item = &str> {
        self.choices.iter().filter_map(|choice| match &choice.thing {
            Thing::Prefab(name, _) => Some(name.as_str()),
            Thing::Kind(..) => None,
        })
    }
}

/// How far the things of all the rules in a tileset can push each other about.
#[derive(Clone, Copy, Default)]
pub(super) struct Crowd {
    /// The longest side less 1, of things with places of their own and of those in rows.
    spaced: u32,
    packed: u32,
    stretch: u32,
    distance: u32,
}

impl Crowd {
    pub(super) fn of<'a>(rules: impl Iterator<Item = &'a AlongRule>) -> Self {
        let mut crowd = Self::default();
        for rule in rules {
            let side = if rule.is_row() { &mut crowd.packed } else { &mut crowd.spaced };
            *side = (rule.largest - 1).max(*side);
            crowd.stretch = crowd.stretch.max(if rule.is_row() { rule.longest_stretch() } else { 0 });
            crowd.distance = crowd.distance.max(rule.distance());
        }
        crowd
    }
}

/// After paths, rooms, prefabs and strokes, which it gives way to, and before detail.
const RANK: i32 = 650;

/// The dressing with these rules.
pub(super) fn dressing(
    rules: Vec<AlongRule>,
    curve: Option<&super::CurveRules>,
    crowd: Crowd,
    footprint_reach: u32,
) -> StyleRules {
    let own = Crowd::of(rules.iter());
    let side = own.spaced.max(own.packed);
    // One more for a wall, which may belong to the next cell.
    let margin = own.distance + side + 1;
    // On a curve, things stand off its middle, and aslant.
    let aside = curve.map_or(0, |curve| (curve.width / 2.0) as u32 + side + 2);
    let stray = curve.map_or(0, super::CurveRules::stray);
    // What a large thing does to the cell of a small one is within the large one's reach.
    let reach = if side == 0 {
        own.distance + own.stretch.saturating_sub(1) + footprint_reach + 2
    } else {
        // A thing in a row meets a rival, which was packed in its stretch around the rows of three other
        // directions. Those were packed around things with places of their own, which have rivals too.
        let rows = if own.packed > 0 { 5 * crowd.packed + crowd.stretch } else { own.stretch };
        rows + 2 * crowd.spaced + footprint_reach.max(crowd.distance) + 2
    };
    StyleRules {
        rank: RANK,
        margin: margin + aside + stray,
        reach: (reach + 2 * aside).max(margin + aside + stray),
        painting: Painting::Along(rules),
    }
}

impl Compiler<'_> {
    pub(super) fn along(&self, list: &[Along], is_path: bool) -> Result<Vec<AlongRule>, StyleError> {
        let mut rules = self.each("along", list, |along| self.along_rule(along, is_path))?;
        (0..).zip(&mut rules).for_each(|(index, rule)| rule.index = index);
        Ok(rules)
    }

    fn along_rule(&self, along: &Along, is_path: bool) -> Result<AlongRule, StyleError> {
        let far = -f64::from(MOST)..=f64::from(MOST);
        let [offset, slide, up] = [("offset", along.offset), ("slide", along.slide), ("up", along.up)]
            .map(|(key, cells)| self.fraction(key, cells, far.clone(), Loose::CELL));
        let (offset, slide, up) = (offset?, slide?, up?);
        let is_loose = along.loose || slide != 0 || offset % Loose::CELL != 0 || up % Loose::CELL != 0;
        let size = self.fraction("size", along.size, 0.0..=4.0, Loose::CELL)?;
        let (choices, largest) = self.choices(along, is_loose)?;
        let is_point = |place: &Place| {
            matches!(place, Place::Floor | Place::Inside | Place::Inner | Place::Roof)
                || !is_path && *place == Place::Corner
        };
        let is_middle = is_path && offset == 0 || !along.at.is_empty() && along.at.iter().all(is_point);
        let side = along.side.unwrap_or(if is_middle { Side::Middle } else { Side::Both });
        if !is_path && matches!(side, Side::Left | Side::Right) {
            return Err(self.invalid("side", "only a path has a left and a right; use `offset` for an area"));
        }
        let usual: &[_] = match side {
            Side::Middle if is_path => &[Place::Straight],
            Side::Middle => &[Place::Floor],
            _ => &[Place::Straight, Place::End, Place::Corner, Place::Junction, Place::Ramp, Place::Bridge],
        };
        let unfit = [("prefabs", !along.prefabs.0.is_empty()), ("above", !along.above.is_empty())];
        if let Some((key, _)) =
            unfit.into_iter().chain([("replace", along.replace)]).find(|key| is_loose && key.1)
        {
            return Err(
                self.invalid(key, "a loose instance cannot have this; give whole distances, and no `loose`")
            );
        }
        let every = along.every.map(|every| self.number("every", every, 1..=1_000_000)).transpose()?;
        Ok(AlongRule {
            index: 0,
            choices,
            above: along
                .above
                .iter()
                .map(|pieces| self.variants("above", pieces))
                .collect::<Result<_, _>>()?,
            at: if along.at.is_empty() { usual } else { &along.at }.iter().copied().collect(),
            storeys: along.storeys.clone(),
            every: every.map(|every| (every, along.start % every)),
            gap: self.number("gap", along.gap, 0..=MOST)?,
            chance: self.fraction("chance", along.chance, 0.0..=1.0, 1 << 16)? as u32,
            side,
            offset,
            slide,
            up,
            face: along.face,
            loose: is_loose.then_some(size),
            replace: along.replace,
            level: self.number("level", along.level, 0..=FAR)? as i32,
            gates: self.by_tag("gates", &along.gates)?,
            largest,
        })
    }

    /// With the longest side among them.
    fn choices(&self, along: &Along, is_loose: bool) -> Result<(Vec<Choice>, u32), StyleError> {
        let (mut choices, mut largest) = (Vec::new(), 1);
        for (weight, tile, variants) in self.variants("kinds", &along.kinds)?.each() {
            let size = if is_loose { [1; 3] } else { size_of(self.kinds, tile) };
            let is_wall = matches!(self.kinds[tile.kind()].slot, Slot::WallX | Slot::WallZ);
            largest = size[0].max(size[2]).max(largest);
            if largest > MOST || is_wall && size[0].max(size[2]) > 1 {
                let (name, most) = (&self.kinds[tile.kind()].name, if is_wall { 1 } else { MOST });
                return Err(self.invalid("kinds", format!("the footprint of `{name}` is wider than {most}")));
            }
            choices.push(Choice { weight, thing: Thing::Kind(variants, size) });
        }
        for prefab in along.prefabs.0.iter().filter(|prefab| prefab.weight > 0) {
            largest = self.number("largest", along.largest, 1..=MOST)?.max(largest);
            let turn = Dir::ALL[self.number("turn", prefab.turn.into(), 0..=3)? as usize];
            let weight = self.number("weight", prefab.weight, 0..=1_000_000)?;
            choices.push(Choice { weight, thing: Thing::Prefab(prefab.kind.clone(), turn) });
        }
        self.require("kinds", !choices.is_empty()).map(|()| (choices, largest))
    }

    /// A number, in this many parts of 1.
    fn fraction(
        &self,
        key: &'static str,
        value: f64,
        range: RangeInclusive<f64>,
        parts: i32,
    ) -> Result<i32, StyleError> {
        if !range.contains(&value) {
            return Err(
                self.invalid(key, format!("{value} is not from {} to {}", range.start(), range.end()))
            );
        }
        Ok((value * f64::from(parts)).round() as i32)
    }
}
