//! From a chunk in memory to a canonical palette and planes.

use super::plane::{Plane, PlaneView, brick_counts};
use super::stored::{self, Prefix};
use super::{Mode, palette};
use crate::{WriteError, Writer};
use bytes::Bytes;
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;
use tilecraft_grid::{BRICK_CELLS, Brick, Bricks, Chunk, PackedChunk, Value};

pub(super) type WriteValue<T> = fn(&T, &mut Writer) -> Result<(), WriteError>;

pub(super) fn encode<T: Value>(
    chunk: &PackedChunk<T>,
    version: u16,
    mode: Mode,
    write: WriteValue<T>,
) -> Result<Bytes, WriteError> {
    let prefix = Prefix { mode, size: chunk.size(), version };
    let bytes = match chunk.bricks().and_then(|bricks| from_bricks(&prefix, &bricks, write)) {
        Some(bytes) => bytes,
        None => from_cells(&prefix, chunk, write)?,
    };
    Ok(Bytes::copy_from_slice(&bytes))
}

fn start(prefix: &Prefix, values: &[&[u8]]) -> Result<Writer, WriteError> {
    let mut writer = Writer::with_capacity(0, 4096);
    prefix.write(&mut writer);
    palette::write(&mut writer, values).map(|()| writer)
}

/// Encodes the chunk's own bricks. `None` if its palette will not do: it may hold a value that is in
/// no cell and cannot be written, or unequal values with equal bytes, such as NaN.
fn from_bricks<T>(prefix: &Prefix, bricks: &Bricks<'_, T>, write: WriteValue<T>) -> Option<Vec<u8>> {
    let mut encoded = Writer::with_capacity(0, bricks.palette().len() * 4);
    let mut ends = Vec::with_capacity(bricks.palette().len());
    for value in bricks.palette() {
        encoded.restart_addresses();
        value.iter().try_for_each(|value| write(value, &mut encoded)).ok()?;
        ends.push(encoded.as_slice().len());
    }
    let values = (1..ends.len()).map(|i| (&encoded.as_slice()[ends[i - 1]..ends[i]], i as u8));
    from_indexed(prefix, values.collect(), &bricks.iter().collect::<Vec<_>>())
}

fn from_indexed(prefix: &Prefix, mut values: Vec<(&[u8], u8)>, bricks: &[Brick<'_>]) -> Option<Vec<u8>> {
    values.sort_unstable();
    if values.windows(2).any(|pair| pair[0].0 == pair[1].0) {
        return None;
    }
    // Most palettes have no unused value, and encoding finds those for less than a scan would cost.
    loop {
        let mut renumber = [0; 256];
        (1..=255).zip(&values).for_each(|(new, (_, old))| renumber[usize::from(*old)] = new);
        let writer = start(prefix, &values.iter().map(|value| value.0).collect::<Vec<_>>()).ok()?;
        let planes = [PlaneView { size: prefix.size, bricks, renumber: &renumber, max: values.len() as u8 }];
        let (mut used, assumed) = ([false; 256], values.len());
        let bytes = stored::write_planes(writer, prefix.mode, &planes[..assumed.min(1)], &mut used);
        values.retain(|(_, old)| used[usize::from(*old)]);
        if values.len() == assumed {
            return Some(bytes);
        }
    }
}

/// The general way, for any number of values.
fn from_cells<T: Value>(
    prefix: &Prefix,
    chunk: &PackedChunk<T>,
    write: WriteValue<T>,
) -> Result<Vec<u8>, WriteError> {
    let size = prefix.size;
    let [along_x, _, along_z] = brick_counts(size);
    let mut ids: FxHashMap<Vec<u8>, u32> = FxHashMap::default();
    let mut bricks: BTreeMap<usize, Box<[u32; BRICK_CELLS]>> = BTreeMap::new();
    let (mut previous, mut outcome) = (None, Ok(()));
    chunk.for_each_span(size.local_box(), |span, value| {
        let id = previous.filter(|(last, _)| *last == value).map_or_else(
            || {
                let (mut writer, next) = (Writer::new(), ids.len() as u32 + 1);
                if outcome.is_ok() {
                    outcome = write(value, &mut writer);
                }
                *ids.entry(writer.into_vec()).or_insert(next)
            },
            |(_, id)| id,
        );
        previous = Some((value, id));
        for [x, y, z] in span.iter().map(|pos| pos.to_array().map(|v| v as usize)) {
            let number = (y / 8 * along_z + z / 8) * along_x + x / 8;
            bricks.entry(number).or_insert_with(|| Box::new([0; BRICK_CELLS]))
                [(y % 8 * 8 + z % 8) * 8 + x % 8] = id;
        }
    });
    outcome?;

    let mut values: Vec<(&[u8], u32)> = ids.iter().map(|(bytes, id)| (&bytes[..], *id)).collect();
    values.sort_unstable();
    let mut indices = vec![0u32; values.len() + 1];
    (1..).zip(&values).for_each(|(index, (_, id))| indices[*id as usize] = index);

    let maxima = stored::plane_maxima(values.len());
    let mut planes: Vec<_> = (0..maxima.len()).map(|_| Plane::new(size)).collect();
    for (byte, plane) in planes.iter_mut().enumerate() {
        for (number, ids) in &bricks {
            plane.set(*number, &ids.map(|id| (indices[id as usize] >> (8 * byte)) as u8));
        }
    }
    let planes: Vec<Vec<_>> = planes.iter().map(|plane| plane.bricks().collect()).collect();
    let renumber = &std::array::from_fn(|index| index as u8);
    let views: Vec<_> =
        planes.iter().zip(maxima).map(|(bricks, max)| PlaneView { size, bricks, renumber, max }).collect();
    let writer = start(prefix, &values.iter().map(|value| value.0).collect::<Vec<_>>())?;
    Ok(stored::write_planes(writer, prefix.mode, &views, &mut [false; 256]))
}
