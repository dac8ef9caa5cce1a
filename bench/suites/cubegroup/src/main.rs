//! The mesher beside other meshers, and rows beside sorting.

mod mesh;
mod rows;
mod smooth;
mod world;

use tilecraft_bench::{Suite, data};

fn main() -> std::io::Result<()> {
    let mut suite = Suite::from_args();
    if mesh::ROWS.iter().any(|row| suite.wants(row.0)) || suite.wants("mesh.world") {
        let mut volumes = vec![data::terrain(), data::caves()];
        volumes.extend(suite.models_dir().map(data::models).unwrap_or_default());
        mesh::run(&mut suite, &volumes);
        if suite.wants("mesh.world") {
            let measured = Vec::from_iter(volumes.iter().map(|volume| world::vertices(&mut suite, volume)));
            suite.row("mesh.world", 1.0, "µs", &measured);
        }
    }
    if suite.wants("mesh.smooth") {
        let measured = [data::terrain(), data::caves()].map(|volume| smooth::measure(&mut suite, &volume));
        suite.row("mesh.smooth", 2.0, "µs", &measured);
    }
    if suite.wants("rows.encode") {
        let measured = [data::terrain(), data::caves()].map(|volume| rows::encode(&mut suite, &volume));
        suite.row("rows.encode", 3.0, "ms", &measured);
    }
    suite.finish()
}
