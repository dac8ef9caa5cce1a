//! A million cubes to the bytes of a KoGaMa model.

use std::time::Instant;
use tilecraft_bench::{Contender, Measured, Suite, data::Volume};
use tilecraft_cubegroup::kogama::{Cube, Model, Official, Serializer};
use tilecraft_grid::Map;

const CUBES: usize = 1_000_000;

fn checksum(bytes: &[u8]) -> u64 {
    bytes.iter().fold(0, |sum: u64, byte| sum.wrapping_mul(31).wrapping_add(u64::from(*byte)))
}

/// Sorts, then writes a row wherever the next cube differs.
fn baseline(cubes: &mut [([i16; 3], Cube)], out: &mut Vec<u8>) {
    cubes
        .sort_unstable_by_key(|([x, y, z], _)| (i64::from(*z) << 32) + (i64::from(*y) << 16) + i64::from(*x));
    out.extend([0; 4]);
    let mut count = 0i32;
    let runs = cubes.chunk_by(|([x, y, z], a), (next, b)| *next == [x + 1, *y, *z] && a == b);
    for row in runs.flat_map(|run| run.chunks(63)) {
        let (start, cube) = row[0];
        let (plain, one_material) = (cube.is_plain(), cube.materials() == [cube.materials()[0]; 6]);
        out.extend(start.map(i16::to_be_bytes).as_flattened());
        out.push((row.len() as u8) << 2 | u8::from(one_material) << 1 | u8::from(plain));
        out.extend(&cube.corners()[..if plain { 0 } else { 8 }]);
        out.extend(&cube.materials()[..if one_material { 1 } else { 6 }]);
        count += 1;
    }
    out[..4].copy_from_slice(&count.to_be_bytes());
}

/// The cubes are those of a corner of `volume`, listed in its order: x fastest, then z, then y.
pub(crate) fn encode(suite: &mut Suite, volume: &Volume) -> Measured {
    let strip = volume.filled().filter(|([x, ..], _)| *x < 192);
    let mut list: Vec<_> =
        strip.map(|(pos, material)| (pos.map(|v| v as i16), Cube::plain(material as u8))).collect();
    list.sort_by_key(|([_, _, z], _)| *z);
    list.truncate(CUBES);
    list.sort_by_key(|([_, y, _], _)| *y);
    assert_eq!(list.len(), CUBES);
    let map: Map<Cube> = list.iter().map(|(pos, cube)| (pos.map(i32::from), *cube)).collect();
    let (mut ours, mut theirs, mut unsorted) = (Vec::new(), Vec::new(), list.clone());
    let contenders = &mut [
        Contender::self_timed("ours", || {
            ours.clear();
            let start = Instant::now();
            Official.write(&Model::from_map(&map), &mut ours).expect("positions fit");
            let elapsed = start.elapsed();
            (checksum(&ours), elapsed)
        }),
        Contender::self_timed("sort and scan", || {
            theirs.clear();
            unsorted.copy_from_slice(&list);
            let start = Instant::now();
            baseline(&mut unsorted, &mut theirs);
            let elapsed = start.elapsed();
            (checksum(&theirs), elapsed)
        }),
    ];
    suite.time(&format!("rows.encode/{}", volume.name), contenders).per(1e6)
}
