//! A room style, checked.

use super::compile::{Compiler, FAR};
use super::{Grading, KindSet, Painting, StyleRules, Variants};
use crate::{Brush, Column, Course, GroundStorey, Pieces, Rect, RoofForm, RoofStyle, RoomStyle, StyleError};
use tilecraft_grid::Loose;

#[derive(Debug)]
pub(crate) struct RoomRules {
    pub(crate) grading: Grading,
    pub(crate) ground: StoreyRules,
    pub(crate) upper: StoreyRules,
    pub(crate) doorway: Variants,
    pub(crate) ceiling: Variants,
    pub(crate) stairs: Variants,
    /// The width and the length of the largest of `stairs`.
    pub(crate) stairs_size: [i32; 2],
    pub(crate) railing: Variants,
    pub(crate) foundation: Variants,
    pub(crate) height: u32,
    storeys: u32,
    pub(crate) is_varied: bool,
    pub(crate) door: Option<DoorRules>,
    pub(crate) roof: Option<RoofRules>,
}

#[derive(Debug)]
pub(crate) struct StoreyRules {
    pub(crate) floor: Variants,
    pub(crate) wall: Variants,
    pub(crate) outside: Variants,
    pub(crate) post: Variants,
    pub(crate) inner_post: Variants,
}

#[derive(Debug)]
pub(crate) struct DoorRules {
    pub(crate) pieces: Variants,
    pub(crate) steps: Variants,
    pub(crate) towards: KindSet,
    /// How far outside a block it reads cells.
    pub(crate) sight: u32,
}

impl DoorRules {
    /// The most cells from the wall to level ground, that cell included.
    pub(crate) const APPROACH: u32 = 4;
}

#[derive(Debug)]
pub(crate) struct RoofRules {
    pub(crate) is_gabled: bool,
    /// In the units of a loose instance's offset.
    pub(crate) rise: i32,
    /// 0 for a flat roof.
    pub(crate) levels: u8,
    pub(crate) slope: Variants,
    pub(crate) hip: Variants,
    pub(crate) valley: Variants,
    pub(crate) ridge: Variants,
    pub(crate) ridge_end: Variants,
    pub(crate) peak: Variants,
    pub(crate) flat: Variants,
    pub(crate) gable: Variants,
    pub(crate) gable_slope: Variants,
    pub(crate) gable_peak: Variants,
    pub(crate) parapet: Variants,
    pub(crate) post: Variants,
    pub(crate) has_access: bool,
}

impl RoofRules {
    const MOST_LEVELS: u32 = 16;

    /// How far from a column the outline decides its piece: across the widest gable, and a little more.
    pub(crate) fn sight(&self) -> u32 {
        2 * u32::from(self.levels) + 3
    }
}

impl RoomRules {
    /// The longest side of a block.
    const BLOCK: u64 = 32;
    /// The longest wall whose rhythms are counted from its own middle.
    pub(crate) const LONGEST_WALL: u32 = 31;

    /// How far outside its outline a room writes.
    pub(crate) fn margin(&self) -> u32 {
        if self.door.is_some() { DoorRules::APPROACH } else { 1 }
    }

    /// How far around a block other brushes decide where its door and its stairs are.
    pub(crate) fn block_sight(&self) -> u32 {
        self.door.as_ref().map_or(1, |door| door.sight)
    }

    /// How far from a column the outlines of rooms decide what an area has there, its door and stairs aside.
    pub(crate) fn outline_sight(&self, area: &Brush) -> u32 {
        let walls = if area.dressing.is_some() { Self::LONGEST_WALL + 1 } else { 0 };
        self.roof.as_ref().map_or(0, |roof| 1 + roof.sight()).max(walls)
    }

    pub(crate) fn storeys(&self, area: &Brush) -> u32 {
        area.storeys.unwrap_or(self.storeys)
    }

    /// How many floors the stairs of an area lead up to.
    pub(crate) fn flights(&self, area: &Brush) -> u32 {
        self.storeys(area) - 1 + u32::from(self.roof.as_ref().is_some_and(|roof| roof.has_access))
    }

    /// The blocks of an area that have a column in `columns`; none if it has neither a door nor stairs.
    ///
    /// The bounds are cut evenly into blocks, and each places its own door and stairs. So however large a
    /// building is, no choice depends on anything far away.
    pub(crate) fn blocks(&self, area: &Brush, columns: Rect) -> impl Iterator<Item = Rect> + use<> {
        let [along_x, along_z] = self.cuts(area, columns);
        along_z.flat_map(move |[z0, z1]| along_x.clone().map(move |[x0, x1]| Rect::new([x0, z0], [x1, z1])))
    }

    /// Around those blocks.
    pub(crate) fn around_blocks(&self, area: &Brush, columns: Rect) -> Rect {
        let [x, z] = self.cuts(area, columns).map(|mut cuts| {
            let first = cuts.next()?;
            Some([first[0], cuts.next_back().unwrap_or(first)[1]])
        });
        x.zip(z).map_or(Rect::EMPTY, |(x, z)| Rect::new([x[0], z[0]], [x[1], z[1]]))
    }

    /// Along X and Z, where each of those blocks begins and ends.
    fn cuts(
        &self,
        area: &Brush,
        columns: Rect,
    ) -> [impl DoubleEndedIterator<Item = [i32; 2]> + Clone + use<>; 2] {
        let shape = area.shape().filter(|_| self.door.is_some() || self.flights(area) > 0);
        let bounds = shape.map_or(Rect::EMPTY, |shape| shape.bounds());
        let wanted = columns.intersection(bounds);
        [0, 1].map(|axis| {
            let along = |column: Column| i64::from([column.x, column.z][axis]);
            let (start, length) = (along(bounds.min()), bounds.size()[axis].max(1));
            let (count, length) = (length.div_ceil(Self::BLOCK) as i64, length as i64);
            let block_of = |column| (along(column) - start) * count / length;
            let begin = move |block: i64| (start + (block * length + count - 1) / count) as i32;
            let blocks =
                if wanted.is_empty() { 0..0 } else { block_of(wanted.min())..block_of(wanted.max()) + 1 };
            blocks.map(move |block| [begin(block), begin(block + 1) - 1])
        })
    }
}

fn or<'a>(own: &'a Pieces, usual: &'a Pieces) -> &'a Pieces {
    if own.0.is_empty() { usual } else { own }
}

fn within(key: &'static str) -> impl Fn(StyleError) -> StyleError {
    move |error| StyleError::InTable { key, error: Box::new(error) }
}

impl Compiler<'_> {
    pub(super) fn room(&self, style: &RoomStyle) -> Result<StyleRules, StyleError> {
        let grading = Grading {
            course: Course::Stairs,
            step: u32::MAX,
            run: 1,
            reach: 12,
            span: 6,
            turn_sight: 0,
            radius: 0,
            sink: None,
        };
        let usual = [&style.floor, &style.wall, &style.outside, &style.post, &style.inner_post];
        let GroundStorey { floor, wall, outside, post, inner_post } = &style.ground;
        let own = [floor, wall, outside, post, inner_post];
        let upper = self.storey(usual)?;
        let ground = self.storey(std::array::from_fn(|i| or(own[i], usual[i]))).map_err(within("ground"))?;
        let stairs = self.variants("stairs", &style.stairs)?;
        let (stairs_size, door) = (self.size(&stairs), self.door(style, &stairs)?);
        let roof = style.roof.as_ref().map(|roof| self.roof(roof)).transpose().map_err(within("roof"))?;
        let room = RoomRules {
            grading,
            is_varied: style.varied.unwrap_or(door.is_some() || roof.is_some() || !ground.post.is_empty()),
            ground,
            upper,
            doorway: self.variants("doorway", &style.doorway)?,
            ceiling: self.variants("ceiling", &style.ceiling)?,
            stairs,
            stairs_size,
            railing: self.variants("railing", &style.railing)?,
            foundation: self.variants("foundation", &style.foundation)?,
            height: self.number("height", style.height, 1..=FAR)?,
            storeys: self.number("storeys", style.storeys, 1..=RoomStyle::MOST_STOREYS)?,
            door,
            roof,
        };
        self.require("floor", !room.ground.floor.is_empty() || !room.ground.wall.is_empty())?;
        let margin = room.margin();
        let reach = (2 + grading.influence() + grading.span)
            .max(margin + RoomRules::BLOCK as u32 + room.block_sight())
            .max(room.roof.as_ref().map_or(0, |roof| 1 + roof.sight()));
        Ok(StyleRules { rank: style.rank, margin, reach, painting: Painting::Room(room) })
    }

    fn storey(
        &self,
        [floor, wall, outside, post, inner_post]: [&Pieces; 5],
    ) -> Result<StoreyRules, StyleError> {
        Ok(StoreyRules {
            floor: self.variants("floor", floor)?,
            wall: self.variants("wall", wall)?,
            outside: self.variants("outside", outside)?,
            post: self.variants("post", post)?,
            inner_post: self.variants("inner_post", inner_post)?,
        })
    }

    /// The most columns that any of the pieces covers along X and along Z, with its own turn.
    fn size(&self, pieces: &Variants) -> [i32; 2] {
        pieces.tiles().fold([1, 1], |[width, length], tile| {
            let [x, _, z] = tile.orientation().apply(self.kinds[tile.kind()].footprint.map(i32::from));
            [width.max(x.abs()), length.max(z.abs())]
        })
    }

    fn door(&self, style: &RoomStyle, stairs: &Variants) -> Result<Option<DoorRules>, StyleError> {
        let (pieces, mut steps) =
            (self.variants("door", &style.door)?, self.variants("steps", &style.steps)?);
        if self.size(&steps) != [1, 1] {
            return Err(self.invalid("steps", "each must have a footprint of one column"));
        }
        if steps.is_empty() && self.size(stairs) == [1, 1] {
            steps = stairs.clone();
        }
        let sight = self.number("door_reach", style.door_reach, 0..=FAR)?.max(DoorRules::APPROACH);
        let towards = KindSet::new(self.kinds, &style.door_towards);
        Ok((!pieces.is_empty()).then_some(DoorRules { pieces, steps, towards, sight }))
    }

    fn roof(&self, style: &RoofStyle) -> Result<RoofRules, StyleError> {
        let is_flat = style.form == RoofForm::Flat;
        if !(0.01..=4.0).contains(&style.rise) {
            return Err(self.invalid("rise", format!("it is {}, but must be from 0.01 to 4", style.rise)));
        }
        if style.access && !is_flat {
            return Err(self.invalid("access", "stairs lead only to a roof whose `form` is \"flat\""));
        }
        let levels = self.number("levels", style.levels, 1..=RoofRules::MOST_LEVELS)?;
        let ridge_end = or(&style.ridge_end, &style.ridge);
        let roof = RoofRules {
            is_gabled: style.form == RoofForm::Gabled,
            rise: (style.rise * f64::from(Loose::CELL)).round() as i32,
            levels: if is_flat { 0 } else { levels as u8 },
            slope: self.variants("slope", &style.slope)?,
            hip: self.variants("hip", &style.hip)?,
            valley: self.variants("valley", &style.valley)?,
            ridge: self.variants("ridge", &style.ridge)?,
            ridge_end: self.variants("ridge_end", ridge_end)?,
            peak: self.variants("peak", or(&style.peak, ridge_end))?,
            flat: self.variants("flat", &style.flat)?,
            gable: self.variants("gable", &style.gable)?,
            gable_slope: self.variants("gable_slope", &style.gable_slope)?,
            gable_peak: self.variants("gable_peak", &style.gable_peak)?,
            parapet: self.variants("parapet", &style.parapet)?,
            post: self.variants("post", &style.post)?,
            has_access: style.access,
        };
        match is_flat {
            true => self.require("flat", !roof.flat.is_empty())?,
            false => self.require("slope", !roof.slope.is_empty())?,
        }
        Ok(roof)
    }
}
