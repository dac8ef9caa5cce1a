//! Pins that add or erase one loose instance.
//!
//! Such a pin names its instance in place of a slot, so a cell may have any number of them.

use super::pins::{Act, Pin};
use crate::paint::Canvas;
use crate::scene::Scene;
use crate::schema::{self, Cause};
use crate::{Brush, Rules};
use smallvec::SmallVec;
use tilecraft_grid::{Bend, KindId, Loose, Orientation, Slot, Tile};
use tilecraft_morsels::ObjectRef;

/// An erasure still holds for an instance of its kind that has moved this far along each axis.
const SLACK: u8 = 64;

/// The instance that a pin's `slot` names: `loose X,Y,Z TURN SCALE ORIENTATION APPEARANCE KIND`. One that is
/// bent has the bytes of its bend after `X,Y,Z`, each after a comma.
#[derive(Clone, Copy, Debug)]
pub(crate) struct LooseSlot<'a> {
    pub(crate) kind: &'a str,
    /// Its own kind means nothing.
    pub(crate) pose: Loose,
}

impl<'a> LooseSlot<'a> {
    pub(crate) fn parse(slot: &'a str) -> Option<Self> {
        let mut words = slot.strip_prefix("loose ")?.splitn(6, ' ');
        let offset: Vec<i8> =
            words.next()?.split(',').map(|part| part.parse().ok()).collect::<Option<_>>()?;
        let [turn, scale, orientation, appearance] = [(); 4].map(|()| words.next()?.parse::<u8>().ok());
        let tile = Tile::new(KindId::from_index(0)?)
            .with_orientation(Orientation::from_index(orientation?)?)
            .with_appearance(appearance.filter(|own| *own < Tile::APPEARANCES)?);
        let pose = match offset.get(3..)? {
            [] => Loose::new(tile),
            bend => Loose::bent(
                tile,
                Bend::from_bytes(<[i8; Bend::BYTES]>::try_from(bend).ok()?.map(i8::cast_unsigned)),
            ),
        };
        let pose = pose.with_offset(*offset.first_chunk()?).with_turn(turn?).with_scale(scale?);
        Some(Self { kind: words.next()?, pose })
    }

    pub(crate) fn turned(self, turn: Orientation) -> Self {
        Self { pose: self.pose.turned(turn), ..self }
    }
}

impl std::fmt::Display for LooseSlot<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let (Self { kind, pose }, tile, [x, y, z]) = (self, self.pose.tile(), self.pose.offset());
        write!(f, "loose {x},{y},{z}")?;
        pose.bend()
            .into_iter()
            .flat_map(Bend::to_bytes)
            .try_for_each(|byte| write!(f, ",{}", byte.cast_signed()))?;
        write!(f, " {} {} ", pose.turn(), pose.scale())?;
        write!(f, "{} {} {kind}", tile.orientation(), tile.appearance())
    }
}

/// What a pin does to a loose instance.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum LoosePin {
    Adds(Loose),
    Erases(Loose),
}

impl LoosePin {
    /// `None` for a pin in a slot.
    pub(crate) fn read(rules: &Rules, pin: ObjectRef<'_>) -> Result<Option<Self>, Cause> {
        let Some(LooseSlot { kind, pose }) = LooseSlot::parse(pin.get(schema::SLOT)) else { return Ok(None) };
        let id = rules.kinds().find(kind).or(rules.fallback().map(Tile::kind));
        let id = id.ok_or_else(|| format!("the tileset has no kind `{kind}`"))?;
        let loose = pose.with_tile(pose.tile().with_kind(id));
        Ok(Some(if pin.get(schema::KIND).is_empty() { Self::Erases(loose) } else { Self::Adds(loose) }))
    }
}

/// How unlike the erased instance another is; `None` if the erasure does not hold for it.
fn unlikeness(erased: Loose, other: Loose) -> Option<impl Ord> {
    let distance = (0..3).map(|axis| erased.offset()[axis].abs_diff(other.offset()[axis])).max()?;
    let is_same_kind = erased.tile().kind() == other.tile().kind();
    (distance == 0 || is_same_kind && distance <= SLACK).then_some((!is_same_kind, distance, erased != other))
}

/// Adds what those of a column's pins do that are for loose instances.
pub(super) fn act<'a>(scene: &Scene, canvas: &mut Canvas<'a>, pins: &[Pin<'a>], acts: &mut Vec<Act<'a>>) {
    let mut own: SmallVec<[_; 2]> = pins.iter().filter_map(|pin| Some((pin.aim.loose?, pin))).collect();
    if own.is_empty() {
        return;
    }
    own.sort_by_key(|(deed, pin)| (*deed, pin.mark.cell.y));
    let column = pins[0].column();
    let shown = canvas.loose_entries(column).iter().filter(|entry| entry.is_shown());
    // Each with its height, its brush, and the pin that adds it.
    let mut left: Vec<_> = shown.map(|entry| (entry.y, entry.loose, entry.brush(), None)).collect();
    let act = |pin, y, loose, tile, took| Act {
        pin,
        slot: Slot::Prop,
        cell: column.at(y),
        tile,
        loose: Some(loose),
        took,
        beneath: None,
    };
    for (deed, Pin { id, mark, aim }) in own {
        let erased = match deed {
            LoosePin::Erases(erased) => erased,
            LoosePin::Adds(loose) => {
                left.push((mark.cell.y, loose, None, Some(*id)));
                continue;
            }
        };
        let is_meant =
            |brush: &Brush| [brush.id, scene.host_of(brush)].iter().any(|id| aim.brushes.contains(id));
        let rank = |(index, &(y, loose, brush, _)): (usize, &(i32, Loose, Option<&Brush>, _))| {
            let may_be = match aim.brushes.is_empty() {
                true => y == mark.cell.y,
                false => brush.is_some_and(is_meant) && (y == mark.cell.y || aim.storey.is_some()),
            };
            Some((y.abs_diff(mark.cell.y), unlikeness(erased, loose).filter(|_| may_be)?, index))
        };
        if let Some((.., index)) = left.iter().enumerate().filter_map(rank).min()
            && let (y, loose, brush, None) = left.remove(index)
        {
            acts.push(act(*id, y, loose, None, brush));
        }
    }
    acts.extend(
        left.into_iter().filter_map(|(y, loose, _, pin)| Some(act(pin?, y, loose, Some(loose.tile()), None))),
    );
}
