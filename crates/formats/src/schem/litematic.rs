//! Litematica's files: any number of regions, each with a place, a size, a palette and packed block numbers.

use super::SchemError;
use super::nbt::{Nbt, Tag};
use super::volume::{
    Extent, Filling, MAX_OTHER_BYTES, MAX_PALETTE, MAX_STATE_BYTES, MAX_VOLUME, note_entities,
};
use crate::ImportError;
use crate::import::{Input, Output, quoted};
use std::collections::HashMap;
use tilecraft::{CellBox, CellPos};

const MAX_REGIONS: usize = 1 << 16;
/// Over the palettes of all regions.
const MAX_ENTRIES: usize = 1 << 19;
/// Of the blocks' arrays. A block takes at most 17 bits.
const MAX_PACKED_BYTES: u64 = 17 * MAX_VOLUME / 8 + 8 * MAX_REGIONS as u64;

type Parsed<T> = Result<T, SchemError>;

/// One that has any blocks.
struct Region {
    /// From the file's origin.
    area: CellBox,
    palette: HashMap<u32, String>,
    data: Extent,
}

/// How many bits a block takes.
fn width_for(palette: &HashMap<u32, String>) -> u32 {
    palette.len().next_power_of_two().ilog2().max(2)
}

/// All but the blocks.
#[derive(Default)]
struct Outline {
    regions: Vec<Region>,
    volume: u64,
    packed_bytes: u64,
    entries: usize,
    block_entities: u64,
    entities: u64,
}

/// Goes through the file twice, since a region's blocks may come before its size and its palette.
pub(super) fn import(input: &mut dyn Input, out: &mut Output<'_>) -> Result<(), ImportError> {
    let outline = Outline::read(input)?;
    note_entities(outline.block_entities, outline.entities, out);
    let whole = outline.regions.iter().map(|region| region.area).reduce(CellBox::union);
    let corner = whole.map_or([0; 3], |whole| whole.min().to_array());
    if corner != [0; 3] {
        let [x, y, z] = corner;
        out.note(format!("the schematic's offset of {x},{y},{z} is not applied"));
    }
    let from_corner = |pos: CellPos| [0, 1, 2].map(|axis| pos.to_array()[axis] - corner[axis]);
    let areas = outline
        .regions
        .iter()
        .map(|own| CellBox::new(from_corner(own.area.min()), from_corner(own.area.max())));
    let areas: Vec<_> = areas.collect();

    let (mut filling, mut nbt) = (Filling::new(&areas, out)?, Nbt::open(input)?);
    nbt.allow(MAX_OTHER_BYTES + outline.packed_bytes);
    for (region, area) in outline.regions.iter().zip(areas) {
        nbt.skip(region.data.start - nbt.offset())?;
        // Numbers fill each long from its lowest bit, and run on into the next.
        let (width, mut bits, mut count) = (width_for(&region.palette), 0u128, 0);
        filling.fill(area, &region.palette, &mut nbt, |nbt| {
            if count < width {
                bits |= u128::from(nbt.long()?) << count;
                count += 64;
            }
            let number = bits as u32 & ((1 << width) - 1);
            (bits, count) = (bits >> width, count - width);
            Ok(number)
        })?;
    }
    filling.finish();
    Ok(())
}

impl Outline {
    fn read(input: &mut dyn Input) -> Parsed<Self> {
        let (mut nbt, mut outline) = (Nbt::open(input)?, Self::default());
        nbt.allow(MAX_OTHER_BYTES);
        nbt.entry()?;
        while let Some((tag, name)) = nbt.entry()? {
            if (tag, name.as_str()) != (Tag::Compound, "Regions") {
                nbt.skip_value(tag, 1)?;
                continue;
            }
            while let Some((tag, name)) = nbt.entry()? {
                outline.region(tag, &mut nbt).map_err(|error| match error {
                    SchemError::At { offset, problem } => SchemError::At {
                        offset,
                        problem: format!("in the region {}, {problem}", quoted(&name)),
                    },
                    other => other,
                })?;
            }
        }
        let whole = outline.regions.iter().map(|region| region.area).reduce(CellBox::union);
        if whole.is_some_and(|whole| whole.size().iter().any(|&side| side > i32::MAX as u64)) {
            return Err(nbt.error("its regions lie further apart than the largest coordinate"));
        }
        nbt.finish().map(|()| outline)
    }

    fn region(&mut self, tag: Tag, nbt: &mut Nbt<'_>) -> Parsed<()> {
        if tag != Tag::Compound {
            return Err(nbt.error("there is no compound"));
        } else if self.regions.len() == MAX_REGIONS {
            return Err(nbt.error(format!("the limit of {MAX_REGIONS} regions is passed")));
        }
        let (mut position, mut size, mut palette, mut data) = (None, None, None, None);
        while let Some((tag, name)) = nbt.entry()? {
            match (name.as_str(), tag) {
                ("Position", Tag::Compound) => position = Some(triple(nbt, &name)?),
                ("Size", Tag::Compound) => size = Some(self.size(nbt)?),
                ("BlockStatePalette", Tag::List) => palette = Some(self.palette(nbt)?),
                ("BlockStates", Tag::LongArray) => data = Some(self.array(nbt)?),
                ("TileEntities", Tag::List) => self.block_entities += nbt.skip_value(tag, 3)?,
                ("Entities", Tag::List) => self.entities += nbt.skip_value(tag, 3)?,
                _ => drop(nbt.skip_value(tag, 3)?),
            }
        }
        let lacking = |name| nbt.error(format!("there is no `{name}`"));
        let (position, size) =
            (position.ok_or_else(|| lacking("Position"))?, size.ok_or_else(|| lacking("Size"))?);
        if size.contains(&0) {
            return Ok(());
        }
        // A negative size reaches back from the position. The blocks begin at the low corner all the same.
        let far = CellPos::from(position).offset(size.map(|side| side - side.signum()));
        let area = CellBox::new(
            position,
            far.ok_or_else(|| nbt.error("the size reaches beyond the largest coordinate"))?,
        );
        let palette = palette.ok_or_else(|| lacking("BlockStatePalette"))?;
        let data = data.ok_or_else(|| lacking("BlockStates"))?;
        if 8 * data.bytes < area.volume() as u64 * u64::from(width_for(&palette)) {
            let [x, y, z] = area.size();
            return Err(
                nbt.error(format!("{} bytes of block data do not fit a size of {x}x{y}x{z}", data.bytes))
            );
        }
        self.regions.push(Region { area, palette, data });
        Ok(())
    }

    fn size(&mut self, nbt: &mut Nbt<'_>) -> Parsed<[i32; 3]> {
        let size @ [x, y, z] = triple(nbt, "Size")?;
        let volume = size.iter().fold(1u64, |volume, side| volume.saturating_mul(side.unsigned_abs().into()));
        self.volume = self.volume.saturating_add(volume);
        if self.volume > MAX_VOLUME {
            return Err(
                nbt.error(format!("a size of {x}x{y}x{z} makes more than {MAX_VOLUME} blocks in all"))
            );
        }
        Ok(size)
    }

    /// Passes over the blocks, which do not count towards the limit on other bytes.
    fn array(&mut self, nbt: &mut Nbt<'_>) -> Parsed<Extent> {
        let (bytes, start) = (8 * nbt.length()?, nbt.offset());
        self.packed_bytes += bytes;
        if self.packed_bytes > MAX_PACKED_BYTES {
            return Err(nbt.error(format!("there is block data for more than {MAX_VOLUME} blocks")));
        }
        nbt.allow(bytes);
        nbt.skip(bytes).map(|()| Extent { start, bytes })
    }

    fn palette(&mut self, nbt: &mut Nbt<'_>) -> Parsed<HashMap<u32, String>> {
        let (tag, count) = (nbt.tag()?, nbt.length()? as usize);
        self.entries += count.min(MAX_ENTRIES);
        if count > MAX_PALETTE || self.entries > MAX_ENTRIES {
            return Err(
                nbt.error(format!("a palette may have {MAX_PALETTE} entries, and all of them {MAX_ENTRIES}"))
            );
        } else if tag != Tag::Compound && count > 0 {
            return Err(nbt.error("the palette is not a list of compounds"));
        }
        (0..count as u32).map(|number| Ok((number, state(nbt)?))).collect()
    }
}

/// A compound of `x`, `y` and `z`.
fn triple(nbt: &mut Nbt<'_>, whose: &str) -> Parsed<[i32; 3]> {
    let mut parts = [None; 3];
    while let Some((tag, name)) = nbt.entry()? {
        match ["x", "y", "z"].iter().position(|axis| *axis == name) {
            Some(axis) => parts[axis] = Some(nbt.integer(tag, &name)?),
            None => drop(nbt.skip_value(tag, 4)?),
        }
    }
    let [Some(x), Some(y), Some(z)] = parts else {
        return Err(nbt.error(format!("`{whose}` lacks one of x, y and z")));
    };
    Ok([x, y, z])
}

/// An entry of a palette, as a Sponge schematic would write it.
fn state(nbt: &mut Nbt<'_>) -> Parsed<String> {
    let (mut id, mut properties) = (String::new(), String::new());
    while let Some((tag, name)) = nbt.entry()? {
        match (name.as_str(), tag) {
            ("Name", _) => id = nbt.string(tag, &name)?,
            ("Properties", Tag::Compound) => {
                while let Some((tag, key)) = nbt.entry()? {
                    properties += &format!("{key}={},", nbt.string(tag, &key)?);
                }
            }
            _ => drop(nbt.skip_value(tag, 5)?),
        }
    }
    if id.is_empty() || id.len() + properties.len() > MAX_STATE_BYTES {
        return Err(nbt.error(format!(
            "in the palette, {} is not from 1 to {MAX_STATE_BYTES} bytes long",
            quoted(&id)
        )));
    }
    Ok(if properties.is_empty() { id } else { format!("{id}[{properties}]") })
}
