//! The ground of one far chunk as bytes. Kinds go by name, and heights by how far they are from a guess.

use rustc_hash::FxHashMap;
use tilecraft_brush::Column;
use tilecraft_brush::far::{Build, Coarse, Cover, Mark, Sample, Top};
use tilecraft_codec::{Bytes, ReadError, Reader, WriteError, Writer, compress};
use tilecraft_grid::{Fill, KindTable, Loose, Orientation, Tile};

const STEPS: i64 = Fill::STEPS as i64;

/// The height of the next sample, from those to its left, behind it, and between the two.
fn guess(heights: &[i64], wide: usize) -> i64 {
    let back = |by: usize| heights[heights.len() - by];
    match (heights.len() % wide, heights.len() / wide) {
        (0, 0) => 0,
        (_, 0) => back(1),
        (0, _) => back(wide),
        _ => back(1).saturating_add(back(wide)).saturating_sub(back(wide + 1)),
    }
}

/// What a tile's height is counted in, and the guess in those units.
fn counted(guess: i64, is_smooth: bool) -> (i64, i64) {
    if is_smooth { (1, guess) } else { (STEPS, guess.div_euclid(STEPS)) }
}

/// The y that a mark's own is counted from.
fn ground_y(coarse: &Coarse, column: Column) -> i64 {
    coarse.sample(column).ground.map_or(0, |top| top.y.into())
}

struct Encoder {
    body: Writer,
    palette: Vec<Tile>,
    numbers: FxHashMap<Tile, u64>,
    column: Column,
}

impl Encoder {
    fn tile(&mut self, tile: Option<Tile>) {
        let number = |tile| {
            *self.numbers.entry(tile).or_insert_with(|| {
                self.palette.push(tile);
                self.palette.len() as u64
            })
        };
        let number = tile.map_or(0, number);
        self.body.varint(number);
    }

    fn column(&mut self, column: Column) {
        let last = std::mem::replace(&mut self.column, column);
        [(column.x, last.x), (column.z, last.z)]
            .iter()
            .for_each(|(own, last)| self.body.signed_varint((own - last).into()));
    }
}

pub(super) fn encode(coarse: &Coarse, kinds: &KindTable) -> Result<Vec<u8>, WriteError> {
    let (body, palette, numbers) = Default::default();
    let mut out = Encoder { body, palette, numbers, column: coarse.columns().min() };
    let (ground, water) = coarse.samples.iter().map(|own| (own.ground, own.water)).unzip();
    for tops in [ground, water, coarse.feet.clone()] {
        let whole =
            |top: Top| if kinds.is_smooth(top.tile) { top.tile.with_fill(Fill::FULL) } else { top.tile };
        tops.iter().for_each(|top| out.tile(top.map(whole)));
        let mut heights = Vec::with_capacity(tops.len());
        for top in tops {
            let guess = guess(&heights, coarse.counts()[0]);
            if let Some(top) = top {
                let (unit, guess) = counted(guess, kinds.is_smooth(top.tile));
                out.body.signed_varint(top.steps(kinds) / unit - guess);
            }
            heights.push(top.map_or(heights.last().copied().unwrap_or(0), |top| top.steps(kinds)));
        }
    }
    out.body.varint(coarse.marks().len() as u64);
    for &Mark { column, top, build } in coarse.marks() {
        out.column(column);
        out.tile(Some(top.tile));
        out.body.signed_varint(i64::from(top.y) - ground_y(coarse, column));
        let Build::Solid { side, depth } = build else {
            out.tile(None);
            continue;
        };
        out.tile(Some(side));
        out.body.varint(depth.map_or(0, |depth| u64::from(depth) + 1));
    }
    let mut scatter = coarse.scatter.clone();
    scatter.sort_unstable();
    out.body.varint(scatter.len() as u64);
    for (column, loose) in scatter {
        out.column(column);
        out.tile(Some(loose.tile()));
        let [x, y, z] = loose.offset().map(i8::cast_unsigned);
        out.body.bytes(&[x, y, z, loose.turn(), loose.scale()]);
    }
    let mut covers = coarse.covers.clone();
    covers.sort_unstable_by_key(|cover| cover.sample);
    out.body.varint(covers.len() as u64);
    covers.iter().fold(0, |last, cover| {
        out.body.varint((cover.sample - last).into());
        out.tile(Some(cover.tile));
        out.body.u8(cover.density);
        cover.sample
    });

    let mut all = Writer::new();
    all.varint(out.palette.len() as u64);
    for tile in out.palette {
        all.text(&kinds[tile.kind()].name);
        all.bytes(&[tile.orientation().index(), tile.appearance(), kinds.is_smooth(tile).into()]);
    }
    all.bytes(out.body.as_slice());
    compress::pack(all.as_slice())
}

struct Decoder {
    reader: Reader,
    /// Each with whether its heights are in steps.
    palette: Vec<(Tile, bool)>,
    column: Column,
}

impl Decoder {
    fn entry(&mut self) -> Result<Option<(Tile, bool)>, ReadError> {
        Ok(self.reader.varint_up_to(self.palette.len())?.checked_sub(1).map(|number| self.palette[number]))
    }

    fn tile(&mut self) -> Result<Tile, ReadError> {
        self.entry()?.map(|(tile, _)| tile).ok_or_else(|| self.reader.invalid("a thing has no kind"))
    }

    fn after(&mut self, from: i64) -> Result<i32, ReadError> {
        let at = from.saturating_add(self.reader.signed_varint()?);
        at.try_into().map_err(|_| self.reader.invalid("a place is beyond the range of coordinates"))
    }

    fn column(&mut self, coarse: &Coarse) -> Result<Column, ReadError> {
        self.column = Column::new(self.after(self.column.x.into())?, self.after(self.column.z.into())?);
        let inside = Some(self.column).filter(|own| coarse.columns().contains(*own));
        inside.ok_or_else(|| self.reader.invalid("a thing lies outside its far chunk"))
    }
}

/// Fills in an empty `coarse`.
pub(super) fn decode(bytes: Bytes, kinds: &KindTable, coarse: &mut Coarse) -> Result<(), ReadError> {
    let mut reader = Reader::new(compress::unpack(Reader::new(bytes))?);
    let count = reader.count()?;
    let entry = |_| {
        let (kind, turn, look) =
            (kinds.find(reader.text()?), Orientation::from_index(reader.u8()?), reader.u8()?);
        let tile = kind.zip(turn).filter(|_| look < Tile::APPEARANCES);
        let (kind, turn) = tile.ok_or_else(|| reader.invalid("it has a tile that the world lacks"))?;
        Ok((Tile::new(kind).with_orientation(turn).with_appearance(look), reader.bool()?))
    };
    let palette = (0..count).map(entry).collect::<Result<_, ReadError>>()?;
    let mut from = Decoder { reader, palette, column: coarse.columns().min() };
    let wide = coarse.counts()[0];
    let mut layers = [(); 3].map(|()| vec![None; coarse.samples.len()]);
    for layer in &mut layers {
        let entries = coarse.samples.iter().map(|_| from.entry()).collect::<Result<Vec<_>, _>>()?;
        let mut heights = Vec::with_capacity(entries.len());
        for (top, entry) in layer.iter_mut().zip(entries) {
            let mut height = heights.last().copied().unwrap_or(0);
            if let Some((tile, is_smooth)) = entry {
                let (unit, guess) = counted(guess(&heights, wide), is_smooth);
                height =
                    guess.saturating_add(from.reader.signed_varint()?).saturating_mul(unit).max(i64::MIN + 1);
                *top = Some(Top::at_steps(height, tile, kinds));
            }
            heights.push(height);
        }
    }
    let [ground, water, feet] = layers;
    coarse.samples = ground.into_iter().zip(water).map(|(ground, water)| Sample { ground, water }).collect();
    coarse.feet = feet;
    for _ in 0..from.reader.count()? {
        let (column, tile) = (from.column(coarse)?, from.tile()?);
        let top = Top { y: from.after(ground_y(coarse, column))?, tile };
        let build = match from.entry()? {
            None => Build::Flat,
            Some((side, _)) => {
                let depth = from.reader.varint_up_to(u32::MAX as usize)?.checked_sub(1);
                Build::Solid { side, depth: depth.map(|depth| depth as u32) }
            }
        };
        coarse.mark(Mark { column, top, build });
    }
    for _ in 0..from.reader.count()? {
        let (column, tile) = (from.column(coarse)?, from.tile()?);
        let offset = [from.reader.i8()?, from.reader.i8()?, from.reader.i8()?];
        let loose =
            Loose::new(tile).with_offset(offset).with_turn(from.reader.u8()?).with_scale(from.reader.u8()?);
        coarse.scatter.push((column, loose));
    }
    let mut sample = 0;
    for _ in 0..from.reader.count()? {
        sample += from.reader.varint_up_to(coarse.samples.len() - 1 - sample)?;
        coarse.covers.push(Cover { sample: sample as u32, tile: from.tile()?, density: from.reader.u8()? });
    }
    from.reader.finish()
}
