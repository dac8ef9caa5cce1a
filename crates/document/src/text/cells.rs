//! The lines of a map: rows of cells, each of which says where it is and what it holds.

use super::Fault;
use super::gather::{Gathered, Piece};
use super::words::{self, GAP, Problem, Words};
use crate::DocumentError;
use crate::chunks::{Content, Dense, Versions, holds_tiles};
use crate::kinds::bytes_of;
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;
use std::fmt::{self, Write};
use tilecraft_codec::chunk::RawChunk;
use tilecraft_codec::file::Batch;
use tilecraft_codec::{Bytes, FROZEN};
use tilecraft_grid::{CellBox, Chunk, ChunkKey, ChunkSize, KindId, Orientation, Tile};

/// How many chunk borders the runs of a file may cross in all. What Tilecraft writes crosses none.
pub(super) const MOST_CROSSINGS: u128 = 1 << 20;

/// How many pieces of rows are kept as they are, in about 10 MB.
const MOST_WAITING: usize = 1 << 18;

pub(crate) fn tile_word(kind: &str, tile: Tile) -> String {
    let suffix = |sign, number| if number == 0 { String::new() } else { format!("{sign}{number}") };
    let (turn, look) = (suffix('@', tile.orientation().index()), suffix('#', tile.appearance()));
    format!("{}{turn}{look}", words::name(kind))
}

pub(crate) fn value_word(version: u16, value: &[u8]) -> String {
    words::hex(value) + &if version == FROZEN { String::new() } else { format!("@{version}") }
}

/// Writes a map's lines by z, then by chunk along x, then by y. An empty line follows each of those stacks.
pub(super) fn write(
    world: &Versions<'_, 1>,
    map: &str,
    out: &mut dyn FnMut(&str),
) -> Result<(), DocumentError> {
    let mut opaque = Vec::new();
    for row in world.keys(map)?.chunk_by(|a, b| a.z == b.z) {
        write_row(world, map, row, out, &mut opaque)?;
    }
    opaque.iter().for_each(|line| out(line));
    Ok(())
}

/// Writes the chunks of one z. The lines of those that cannot be decoded go to `opaque`.
fn write_row(
    world: &Versions<'_, 1>,
    map: &str,
    row: &[ChunkKey],
    out: &mut dyn FnMut(&str),
    opaque: &mut Vec<String>,
) -> Result<(), DocumentError> {
    let size = world.documents[0].settings.chunk_size;
    let chunks = world.each_of(map, row, |stored| {
        let contents = [stored.content(0)?];
        let layers = Dense::new(&contents).map_or_else(Vec::new, |dense| {
            let words: Vec<_> = dense.values.iter().map(|value| world.word(map, value)).collect();
            layers(&dense, size.origin(stored.key), &words).expect("a string takes anything")
        });
        let opaque = if let [Content::Opaque(bytes)] = contents { Some(bytes) } else { None };
        // Its tiles would go by numbers, which the text does not keep.
        if opaque.is_some() && holds_tiles(map) {
            stored.check_supported(0)?;
        }
        Ok((stored.key, layers, opaque))
    })?;
    let layers =
        chunks.iter().flat_map(|(key, layers, _)| layers.iter().map(|(z, text)| ((*z, key.x), text)));
    let mut layers = Vec::from_iter(layers);
    layers.sort_by_key(|(stack, _)| *stack);
    for stack in layers.chunk_by(|a, b| a.0 == b.0) {
        stack.iter().map(|(_, text)| text.as_str()).chain(["\n"]).for_each(&mut *out);
    }
    for (key, _, bytes) in &chunks {
        opaque.extend(bytes.as_ref().map(|bytes| format!("chunk {key} {}\n\n", words::bytes(bytes))));
    }
    Ok(())
}

/// The lines of a chunk at each z that has any.
fn layers(dense: &Dense<1>, origin: [i64; 3], words: &[String]) -> Result<Vec<(i64, String)>, fmt::Error> {
    let [x0, y0, z0] =
        std::array::from_fn(|axis| origin[axis] + i64::from(dense.area.min().to_array()[axis]));
    let [width, height, _] = dense.area.size().map(|side| side as usize);
    let mut layers = Vec::new();
    for (z, layer) in (z0..).zip(dense.cells[0].chunks(width * height)) {
        let (mut text, mut y) = (String::new(), y0);
        for rows in layer.chunks(width).collect::<Vec<_>>().chunk_by(|a, b| a == b) {
            let (row, low, high) = (rows[0], y, y + rows.len() as i64 - 1);
            y = high + 1;
            let filled = |number: &u32| *number != 0;
            let Some((first, last)) = row.iter().position(filled).zip(row.iter().rposition(filled)) else {
                continue;
            };
            match x0 + first as i64 {
                x if low == high => write!(text, "{x},{low},{z}")?,
                x => write!(text, "{x},{low}..{high},{z}")?,
            }
            for run in row[first..=last].chunk_by(|a, b| a == b) {
                match (run.len(), run[0].checked_sub(1).map_or(GAP, |index| &words[index as usize])) {
                    (1, word) => write!(text, " {word}")?,
                    (count, word) => write!(text, " {count}*{word}")?,
                }
            }
            text.push('\n');
        }
        layers.extend((!text.is_empty()).then_some((z, text)));
    }
    Ok(layers)
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Word<'a> {
    Tile(std::borrow::Cow<'a, str>, Orientation, u8),
    Value(u16, Bytes),
}

impl Word<'_> {
    fn into_owned(self) -> Word<'static> {
        match self {
            Self::Tile(kind, turn, look) => Word::Tile(kind.into_owned().into(), turn, look),
            Self::Value(version, value) => Word::Value(version, value),
        }
    }
}

/// The maps of a text, as far as it has been read.
#[derive(Default)]
pub(super) struct Maps {
    maps: BTreeMap<String, Map>,
    words: FxHashMap<Word<'static>, u32>,
    /// The data version of each word, by its number.
    versions: Vec<u16>,
    /// How many pieces have come since they were last folded.
    waiting: usize,
    /// How many more chunk borders may be crossed.
    crossings: u128,
}

#[derive(Default)]
struct Map {
    rows: Gathered,
    opaque: FxHashMap<ChunkKey, (Vec<u8>, usize)>,
}

impl Maps {
    pub(super) fn new(crossings: u128) -> Self {
        Self { crossings, ..Self::default() }
    }

    pub(super) fn line(
        &mut self,
        name: &str,
        size: ChunkSize,
        line: usize,
        mut words: Words<'_>,
    ) -> Result<(), Problem> {
        if self.waiting >= MOST_WAITING {
            self.maps.values_mut().for_each(|map| map.rows.fold(size, &self.versions));
            self.waiting = 0;
        }
        if !self.maps.contains_key(name) {
            self.maps.insert(name.to_owned(), Map::default());
        }
        let (map, tiles) = (self.maps.get_mut(name).expect("it was just added"), holds_tiles(name));
        if words.keyword("chunk") {
            let (key, bytes) =
                (words.triple::<i32>("a chunk's key, such as 0,0,0", ',')?.into(), words.bytes()?);
            // Tiles in such bytes would go by numbers, which the text does not keep.
            let has_cells = || match RawChunk::decode(bytes.clone(), size) {
                Ok(chunk) => !chunk.cells.is_empty(),
                Err(error) => tiles || !error.is_unsupported(),
            };
            if tilecraft_store::layout::holds_cells(name) && !bytes.is_empty() && has_cells() {
                return Err("the cells of this map must be written as rows".into());
            }
            let earlier = map.opaque.insert(key, (bytes, line));
            return earlier
                .map_or(words.finish(), |(_, earlier)| Err(format!("line {earlier} gives this chunk too")));
        }
        let (mut x, [low, high], z) = words.word("a row's first cell, such as 4,0,-2 or 4,0..7,-2", start)?;
        loop {
            let (count, word) = run(&mut words, tiles)?;
            let (first, last) = (x, x + i64::from(count) - 1);
            x = last + 1;
            let last = i32::try_from(last).map_err(|_| "the row reaches beyond the range of coordinates")?;
            if let Some(word) = word {
                let known: &FxHashMap<Word<'_>, u32> = &self.words;
                let word = known.get(&word).copied().unwrap_or_else(|| {
                    let next = self.words.len() as u32;
                    self.versions.push(if let Word::Value(version, _) = word { version } else { FROZEN });
                    *self.words.entry(word.into_owned()).or_insert(next)
                });
                let area = CellBox::new([first as i32, low, z], [last, high, z]);
                self.crossings =
                    (self.crossings.checked_sub(size.count_keys_in(area) - 1)).ok_or_else(|| {
                        format!("the rows cross more than {MOST_CROSSINGS} chunk borders in all")
                    })?;
                for (key, area) in size.keys_in(area).filter_map(|key| Some((key, size.clip(key, area)?))) {
                    map.rows.add(key, Piece { area, word, line });
                    self.waiting += 1;
                }
            }
            if words.rest().is_empty() {
                return Ok(());
            }
        }
    }

    /// The names of the kinds in use. One may come several times.
    pub(super) fn kinds(&self) -> impl Iterator<Item = &str> {
        self.words
            .keys()
            .filter_map(|word| if let Word::Tile(kind, ..) = word { Some(&**kind) } else { None })
    }

    /// Encodes every chunk into `batch`, and returns the first fault of each that has any, in order.
    pub(super) fn finish(
        self,
        size: ChunkSize,
        number: impl Fn(&str) -> KindId,
        batch: &mut Batch,
    ) -> Vec<Fault> {
        let mut values = vec![Bytes::new(); self.words.len()];
        for (word, index) in self.words {
            values[index as usize] = match word {
                Word::Tile(kind, turn, look) => {
                    bytes_of(Tile::new(number(&kind)).with_orientation(turn).with_appearance(look))
                }
                Word::Value(_, value) => value,
            };
        }
        let mut faults = Vec::new();
        for (name, Map { rows, opaque }) in self.maps {
            for (key, (bytes, line)) in opaque {
                faults.extend(rows.has(key).then(|| (line, "this chunk also has rows".to_owned())));
                batch.put_chunk(&name, key, bytes);
            }
            for (key, encoded) in rows.encode(size, &self.versions, &values) {
                match encoded {
                    Ok(bytes) => batch.put_chunk(&name, key, bytes),
                    Err(fault) => faults.push(fault),
                }
            }
        }
        faults.sort_unstable();
        faults
    }
}

fn start(word: &str) -> Option<(i64, [i32; 2], i32)> {
    let (x, (y, z)) = word.split_once(',').and_then(|(x, rest)| Some((x, rest.split_once(',')?)))?;
    let (low, high) = y.split_once("..").unwrap_or((y, y));
    let heights = [low.parse().ok()?, high.parse().ok()?];
    (heights[0] <= heights[1]).then_some((x.parse::<i32>().ok()?.into(), heights, z.parse().ok()?))
}

/// How many cells, and what they hold.
fn run<'a>(words: &mut Words<'a>, tiles: bool) -> Result<(u32, Option<Word<'a>>), Problem> {
    let (mut ahead, mut count) = (*words, 1);
    if !ahead.bare().is_empty() && ahead.eat('*') {
        count = words.number::<std::num::NonZeroU32>("a count of cells from 1 up")?.get();
        *words = ahead;
    }
    if words.keyword(GAP) {
        return Ok((count, None));
    }
    if !tiles {
        let value = words.hex("a value, such as 0x01ff")?;
        let version = if words.eat('@') { words.number("a data version")? } else { FROZEN };
        return Ok((count, Some(Word::Value(version, value.into()))));
    }
    let (kind, mut turn, mut look) = (words.name("the name of a kind")?, Orientation::IDENTITY, 0);
    if words.eat('@') {
        turn =
            words.word("an orientation from 0 to 47", |word| Orientation::from_index(word.parse().ok()?))?;
    }
    if words.eat('#') {
        let appearance = |word: &str| word.parse().ok().filter(|look| *look < Tile::APPEARANCES);
        look = words.word("an appearance from 0 to 15", appearance)?;
    }
    Ok((count, Some(Word::Tile(kind, turn, look))))
}
