//! The `sparse.*` rows, on the scatter.

use crate::heap::with_heap_bytes;
use tilecraft_bench::data::{self, Random};
use tilecraft_bench::{Contender, Measured, Suite};
use tilecraft_grid::{Map, SparseChunk};

pub(crate) fn run(suite: &mut Suite) {
    if !suite.wants("sparse.memory") && !suite.wants("sparse.get") {
        return;
    }
    let points = data::scatter();
    let (ours, our_bytes) =
        with_heap_bytes(|| points.iter().copied().collect::<Map<u16, SparseChunk<u16>>>());
    let (peer, peer_bytes) = with_heap_bytes(|| points.iter().copied().collect::<hashbrown::HashMap<_, _>>());
    assert_eq!(ours.len(), peer.len() as u64);
    if suite.wants("sparse.memory") {
        let measured = Measured::new(our_bytes, &[("hashbrown", peer_bytes)]);
        suite.row("sparse.memory", 3.0, "B/cell", &[measured.per(peer.len() as f64)]);
    }
    if suite.wants("sparse.get") {
        let mut random = Random(3);
        let hits: Vec<_> = points.iter().map(|_| points[random.below(points.len())].0).collect();
        let mut sides = [
            Contender::new("tilecraft", || {
                hits.iter().map(|&pos| ours.get(pos).map_or(0, |&m| u64::from(m))).sum()
            }),
            Contender::new("hashbrown", || {
                hits.iter().map(|pos| peer.get(pos).map_or(0, |&m| u64::from(m))).sum()
            }),
        ];
        let measured = suite.time("sparse.get", &mut sides);
        suite.row("sparse.get", 1.0, "ns", &[measured.per(hits.len() as f64)]);
    }
}
