//! From a decoded palette and planes to a chunk in memory.

use super::plane::{Plane, brick_counts, brick_total};
use tilecraft_grid::{BRICK_CELLS, Brick, Chunk, ChunkSize, LocalPos, PackedChunk, Value};

pub(super) fn build<T: Value>(
    size: ChunkSize,
    values: Vec<T>,
    planes: &[Plane],
) -> Result<PackedChunk<T>, &'static str> {
    // Migration can make two values equal, which a palette in memory does not allow.
    let distinct = || (1..values.len()).all(|i| !values[..i].contains(&values[i]));
    match planes {
        [plane] if distinct() => PackedChunk::from_bricks(size, values, plane.bricks()).ok_or(BAD_CELL),
        _ => cell_by_cell(size, &values, planes),
    }
}

const BAD_CELL: &str = "a cell has no value in the palette, or lies outside the chunk";

fn cell_by_cell<T: Value>(
    size: ChunkSize,
    values: &[T],
    planes: &[Plane],
) -> Result<PackedChunk<T>, &'static str> {
    let [along_x, _, along_z] = brick_counts(size);
    let mut chunk = PackedChunk::new(size);
    let bricks = if planes.is_empty() { 0 } else { brick_total(size) };
    for number in
        (0..bricks).filter(|number| planes.iter().any(|plane| plane.get(*number) != Brick::Uniform(0)))
    {
        let corner =
            [number % along_x, number / along_x / along_z, number / along_x % along_z].map(|v| v * 8);
        for cell in 0..BRICK_CELLS {
            let index = planes.iter().rev().fold(0, |index, plane| match plane.get(number) {
                Brick::Uniform(byte) => index << 8 | usize::from(byte),
                Brick::Mixed(cells) => index << 8 | usize::from(cells[cell]),
            });
            if index != 0 {
                let [x, y, z] = [corner[0] + cell % 8, corner[1] + cell / 64, corner[2] + cell / 8 % 8];
                let pos = LocalPos::new(x as u32, y as u32, z as u32);
                let value =
                    values.get(index - 1).filter(|_| size.local_box().contains(pos)).ok_or(BAD_CELL)?;
                chunk.set(pos, Some(value.clone()));
            }
        }
    }
    Ok(chunk)
}
