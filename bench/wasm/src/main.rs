//! The suites' own rows whose peers build for WebAssembly, on the terrain and the caves.

#[path = "../../suites/grid/src/dense.rs"]
mod dense;
#[path = "../../suites/grid/src/heap.rs"]
mod heap;
#[path = "../../suites/codec/src/lz4.rs"]
mod lz4;
#[path = "../../suites/cubegroup/src/mesh.rs"]
mod mesh;
#[path = "../../suites/codec/src/sets.rs"]
mod sets;
#[path = "../../suites/grid/src/sides.rs"]
mod sides;
#[path = "../../suites/grid/src/sparse.rs"]
mod sparse;

use sets::Chunks;
use tilecraft_bench::{Suite, data};

fn data_sets(_: &Suite) -> Vec<Chunks> {
    [data::terrain(), data::caves()].map(Chunks::of).into()
}

fn main() -> std::io::Result<()> {
    let mut suite = Suite::from_args();
    if mesh::ROWS.iter().any(|row| suite.wants(row.0)) {
        mesh::run(&mut suite, &[data::terrain(), data::caves()]);
    }
    lz4::run(&mut suite);
    dense::run(&mut suite);
    sparse::run(&mut suite);
    suite.finish()
}
