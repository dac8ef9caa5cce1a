//! `codec.small.file`: the whole small-mode file of a real model beside xz of its bare volume.

use std::io::Write;
use tilecraft_bench::data::{self, Random, Volume};
use tilecraft_bench::{Measured, Suite};
use tilecraft_codec::chunk::{self, Mode};
use tilecraft_codec::file::{Batch, MemoryStorage, WorldFile, new_header};
use tilecraft_grid::{KindId, Map, Tile};

const ID: &str = "codec.small.file";
const FEWEST_CELLS: usize = 25_000;
/// What a world stores about a colour, taken to be incompressible.
const BYTES_PER_COLOUR: usize = 5;
/// The same for its settings.
const SETTINGS_BYTES: usize = 48;

pub(crate) fn run(suite: &mut Suite) {
    let Some(dir) = suite.models_dir().filter(|_| suite.wants(ID)) else { return };
    let mut paths: Vec<_> =
        std::fs::read_dir(dir).expect("the models").flatten().map(|entry| entry.path()).collect();
    paths.sort();
    let models = paths.iter().filter_map(|path| data::model(path).ok());
    let measured: Vec<_> = models
        .filter(|model| model.filled().count() >= FEWEST_CELLS)
        .map(|model| {
            let (ours, peer) = (world_file(&model).len(), xz(&model).len());
            eprintln!("{ID}/{}: {ours} B against {peer} B", model.name);
            Measured::new(ours as f64, &[("xz -9e", peer as f64)]).per(1e3)
        })
        .collect();
    if !measured.is_empty() {
        suite.row(ID, 1.1, "kB", &measured);
    }
}

/// The model as tiles, centred on the origin as an import leaves it, so across chunk borders.
fn world_file(model: &Volume) -> Vec<u8> {
    let mut colours: Vec<_> = model.filled().map(|(_, colour)| colour).collect();
    colours.sort_unstable();
    colours.dedup();
    let tile =
        |colour| Tile::new(KindId::from_index(colours.partition_point(|c| *c < colour)).expect("few kinds"));
    let centred = |pos: [i32; 3]| [0, 1, 2].map(|axis| pos[axis] - model.size[axis] as i32 / 2);
    let map: Map<Tile> = model.filled().map(|(pos, colour)| (centred(pos), tile(colour))).collect();

    let (mut batch, mut random) = (Batch::new(), Random(1));
    for (key, bytes) in chunk::encode_map(&map, Mode::Fast).expect("tiles encode") {
        batch.put_chunk("body", key, bytes);
    }
    for (name, len) in [("kinds", colours.len() * BYTES_PER_COLOUR), ("settings", SETTINGS_BYTES)] {
        batch.put_blob(name, Vec::from_iter((0..len).map(|_| random.bits() as u8)));
    }
    let storage = MemoryStorage::new();
    let mut file = WorldFile::create(storage.clone(), &new_header(), &batch).expect("memory takes the file");
    let small =
        |bytes| chunk::recode(bytes, map.chunk_size(), Mode::Small).expect("what was encoded decodes");
    file.compact_with(|_, _, bytes| Ok(small(bytes))).expect("memory takes the file");
    storage.to_vec()
}

/// A byte a cell, in the tight box, with no colours.
fn xz(model: &Volume) -> Vec<u8> {
    const EXTREME: u32 = 1 << 31;
    let mut encoder = liblzma::write::XzEncoder::new(Vec::new(), 9 | EXTREME);
    encoder
        .write_all(&Vec::from_iter(model.cells.iter().map(|colour| *colour as u8)))
        .expect("memory takes it");
    encoder.finish().expect("memory takes it")
}
