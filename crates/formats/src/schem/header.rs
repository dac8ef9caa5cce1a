//! Everything in a Sponge schematic but its blocks.

use super::SchemError;
use super::nbt::{Nbt, Tag};
use super::volume::{Extent, MAX_OTHER_BYTES, MAX_PALETTE, MAX_STATE_BYTES, MAX_VOLUME, note_entities};
use crate::import::{Input, Output, quoted};
use std::collections::HashMap;
use std::io::Cursor;

/// What a schematic says of itself.
#[derive(Clone, Debug, Default)]
pub struct Header {
    version: Option<i32>,
    size: [Option<u16>; 3],
    offset: [i32; 3],
    pub(super) palette: HashMap<u32, String>,
    pub(super) data: Option<Extent>,
    /// Whether the blocks are in a compound of their own, as from version 3.
    nested: bool,
    block_entities: u64,
    entities: u64,
    biomes: bool,
}

impl Header {
    /// Reads it from a whole file, packed or not.
    ///
    /// # Errors
    /// If the file is not a Sponge schematic, or is damaged or over a limit.
    pub fn read(bytes: &[u8]) -> Result<Self, SchemError> {
        read(&mut Cursor::new(bytes))
    }

    /// From 1 to 3.
    pub fn version(&self) -> i32 {
        self.version.unwrap_or(if self.nested { 3 } else { 1 })
    }

    /// Blocks along x, y and z, air included.
    pub fn size(&self) -> [u16; 3] {
        self.size.map(Option::unwrap_or_default)
    }

    /// The `Offset` tag, which an import does not apply: tools disagree on what it is relative to.
    pub fn offset(&self) -> [i32; 3] {
        self.offset
    }

    /// How many block states its palette lists, air and unused ones included.
    pub fn palette_len(&self) -> usize {
        self.palette.len()
    }

    pub(super) fn volume(&self) -> u64 {
        self.size().map(u64::from).iter().product()
    }

    pub(super) fn notes(&self, out: &mut Output<'_>) {
        note_entities(self.block_entities, self.entities, out);
        out.notes.extend(self.biomes.then(|| "left out the biomes".to_owned()));
        if let [x, y, z] = self.offset
            && self.offset != [0; 3]
        {
            out.notes.push(format!("the schematic's offset of {x},{y},{z} is not applied"));
        }
    }
}

/// Which compound an entry is in.
#[derive(Clone, Copy, PartialEq)]
enum Scope {
    Root,
    Schematic,
    Blocks,
    Biomes,
}

struct Walk<'a> {
    nbt: Nbt<'a>,
    header: Header,
    other_format: Option<SchemError>,
    arrays: u32,
}

pub(super) fn read(input: &mut dyn Input) -> Result<Header, SchemError> {
    let mut walk = Walk { nbt: Nbt::open(input)?, header: Header::default(), other_format: None, arrays: 0 };
    walk.nbt.allow(MAX_OTHER_BYTES);
    if !matches!(walk.nbt.entry(), Ok(Some((Tag::Compound, _)))) && walk.nbt.offset() > 0 {
        return Err(SchemError::OtherFormat("some other gzipped file"));
    }
    walk.compound(Scope::Root)?;
    let Walk { nbt, header, other_format, .. } = walk;
    if let Some(missing) = header.size.iter().position(Option::is_none) {
        let name = ["Width", "Height", "Length"][missing];
        return Err(other_format.unwrap_or_else(|| nbt.error(format!("it has no `{name}`"))));
    } else if !(1..=3).contains(&header.version()) {
        return Err(nbt.error(format!("it is of version {}, and 1 to 3 can be read", header.version())));
    } else if header.data.is_none() && (header.version() < 3 || header.nested) {
        return Err(nbt.error("it has no block data"));
    } else if header.data.is_some() && header.palette.is_empty() && header.volume() > 0 {
        return Err(
            nbt.error("it has no palette, so its blocks are numbers that only one game version knows")
        );
    }
    check_size(&header, header.data.map(|data| data.bytes)).map_err(|problem| nbt.error(problem))?;
    nbt.finish().map(|()| header)
}

/// As far as the size is known yet. A block takes from one to five bytes.
fn check_size(header: &Header, block_bytes: Option<u64>) -> Result<(), String> {
    let ([width, height, length], volume) = (header.size(), header.volume());
    match block_bytes {
        _ if volume > MAX_VOLUME => {
            Err(format!("{width}x{height}x{length} is more than {MAX_VOLUME} blocks"))
        }
        Some(bytes) if !header.size.contains(&None) && !(volume..=5 * volume).contains(&bytes) => {
            Err(format!("{bytes} bytes of block data do not fit a size of {width}x{height}x{length}"))
        }
        _ => Ok(()),
    }
}

impl Walk<'_> {
    fn compound(&mut self, scope: Scope) -> Result<(), SchemError> {
        use Scope::*;
        while let Some((tag, name)) = self.nbt.entry()? {
            let (nbt, header) = (&mut self.nbt, &mut self.header);
            match (scope, name.as_str(), tag) {
                (Root, "Schematic", Tag::Compound) => self.compound(Schematic)?,
                (Root | Schematic, "Version", _) => header.version = Some(nbt.integer(tag, &name)?),
                (Root | Schematic, "Width" | "Height" | "Length", _) => {
                    let side = nbt.integer(tag, &name)?;
                    // Sizes are unsigned values in signed shorts.
                    let side = if tag == Tag::Short { Ok(side as u16) } else { u16::try_from(side) };
                    let axis = usize::from(name == "Height") + 2 * usize::from(name == "Length");
                    header.size[axis] =
                        Some(side.map_err(|_| nbt.error(format!("`{name}` is out of range")))?);
                }
                (Root | Schematic, "Offset", Tag::IntArray) => {
                    if nbt.length()? != 3 {
                        return Err(nbt.error("`Offset` is not three numbers"));
                    }
                    for part in &mut header.offset {
                        *part = nbt.integer(Tag::Int, &name)?;
                    }
                }
                (Root | Schematic, "Blocks", Tag::ByteArray) | (Root, "Materials", Tag::String) => {
                    return Err(SchemError::Legacy);
                }
                (Root | Schematic, "Blocks", Tag::Compound) => {
                    header.nested = true;
                    self.compound(Blocks)?;
                }
                (Root | Schematic, "Biomes", Tag::Compound) => self.compound(Biomes)?,
                (Root | Schematic | Blocks, "Palette", Tag::Compound) => self.palette()?,
                (Root | Schematic, "BlockData", Tag::ByteArray) | (Blocks, "Data", Tag::ByteArray) => {
                    self.header.data = Some(self.array(true)?);
                }
                (Root | Schematic, "BiomeData", Tag::ByteArray) | (Biomes, "Data", Tag::ByteArray) => {
                    self.header.biomes = self.array(false)?.bytes > 0;
                }
                (_, "BlockEntities" | "TileEntities", Tag::List) => {
                    header.block_entities += nbt.skip_value(tag, 1)?
                }
                (_, "Entities", Tag::List) => header.entities += nbt.skip_value(tag, 1)?,
                (Root, "Regions", Tag::Compound) => return Err(super::LITEMATICA),
                _ => {
                    if name == "blocks" {
                        self.other_format = Some(SchemError::OtherFormat("a structure block's .nbt file"));
                    }
                    nbt.skip_value(tag, 1)?;
                }
            }
        }
        Ok(())
    }

    /// Passes over the blocks or the biomes, which do not count towards the limit on other bytes.
    fn array(&mut self, blocks: bool) -> Result<Extent, SchemError> {
        let bytes = self.nbt.length()?;
        check_size(&self.header, blocks.then_some(bytes)).map_err(|problem| self.nbt.error(problem))?;
        let size_known = !self.header.size.contains(&None);
        self.arrays += 1;
        if self.arrays <= 2 && (!size_known || bytes <= 5 * self.header.volume()) {
            self.nbt.allow(bytes);
        }
        let start = self.nbt.offset();
        self.nbt.skip(bytes).map(|()| Extent { start, bytes })
    }

    fn palette(&mut self) -> Result<(), SchemError> {
        while let Some((tag, state)) = self.nbt.entry()? {
            let (number, name) = (self.nbt.integer(tag, &state)?, quoted(&state));
            let problem = match u32::try_from(number) {
                Err(_) => format!("{name} has the negative number {number}"),
                _ if state.is_empty() || state.len() > MAX_STATE_BYTES => {
                    format!("{name} is not from 1 to {MAX_STATE_BYTES} bytes long")
                }
                _ if self.header.palette.len() == MAX_PALETTE => {
                    format!("there are more than {MAX_PALETTE} entries")
                }
                Ok(number) => match self.header.palette.insert(number, state) {
                    Some(other) => format!("{name} and {} are both number {number}", quoted(&other)),
                    None => continue,
                },
            };
            return Err(self.nbt.error(format!("in the palette, {problem}")));
        }
        Ok(())
    }
}
