//! A mirror built from events alone, held against its source.

use std::collections::BTreeMap;
use tilecraft_grid::{CellBox, ChunkKey, ChunkSize, Map, PackedChunk, Revision, SharedChunk};
use tilecraft_stream::{Budget, ChunkSource, Event, Streamer, Viewer};

struct Host {
    map: Map<u8>,
    seen: Revision,
    streamer: Streamer,
    mirror: BTreeMap<ChunkKey, SharedChunk<PackedChunk<u8>>>,
}

impl Host {
    /// A strip of ground along x, in chunks 10 wide.
    fn new() -> Self {
        let mut map = Map::new(ChunkSize::new(10, 10, 10).unwrap());
        map.fill(CellBox::new([-1000, 0, 0], [1000, 0, 0]), 1).unwrap();
        Self { seen: map.revision(), streamer: Streamer::new(map.chunk_size()), map, mirror: BTreeMap::new() }
    }

    /// One update, as `+` entered, `~` changed and `-` left, each with the chunk's x.
    fn look(&mut self, xs: &[f64], budget: usize) -> String {
        self.streamer.invalidate(self.map.changed_since(self.seen));
        self.seen = self.map.revision();
        let viewers: Vec<_> = xs.iter().map(|&x| Viewer::cylinder([x, 500.0, 5.0], 12.0)).collect();
        let events = self.streamer.update(&mut self.map, &viewers, Budget::count(budget));
        let describe = |event| match event {
            Event::Entered { key, chunk }
                if self.mirror.insert(key, SharedChunk::clone(&chunk)).is_none() =>
            {
                format!("+{}", key.x)
            }
            Event::Changed { key, chunk }
                if self.mirror.insert(key, SharedChunk::clone(&chunk)).is_some() =>
            {
                format!("~{}", key.x)
            }
            Event::Left { key } if self.mirror.remove(&key).is_some() => format!("-{}", key.x),
            other => panic!("{other:?} does not fit the mirror"),
        };
        events.into_iter().map(describe).collect::<Vec<_>>().join(" ")
    }
}

#[test]
fn the_nearest_chunks_come_first_within_the_budget() {
    let mut host = Host::new();
    assert_eq!(host.look(&[6.0], 2), "+0 +1");
    assert_eq!(host.look(&[6.0], 2), "+-1");
    assert_eq!(host.look(&[6.0], 2), "");
}

#[test]
fn a_teleport_drops_stale_work() {
    let mut host = Host::new();
    assert_eq!(host.look(&[6.0], 1), "+0");
    assert_eq!(host.look(&[506.0], 9), "-0 +50 +51 +49");
}

#[test]
fn pacing_across_a_border_settles_and_viewers_share_chunks() {
    let mut host = Host::new();
    assert_eq!(host.look(&[6.0, 16.0], 9), "+0 +1 +2 +-1");
    for x in [7.0, 13.0, 7.0, 13.0] {
        assert_eq!(host.look(&[x], 9), "");
    }
}

#[test]
fn only_edits_in_view_become_events() {
    let mut host = Host::new();
    host.look(&[6.0], 9);
    host.map.extend([([1, 0, 0], 2), ([900, 0, 0], 2), ([15, 50, 0], 2)]);
    host.map.erase(CellBox::new([-10, 0, 0], [-1, 0, 0]));
    assert_eq!(host.look(&[6.0], 9), "+1 ~0 --1");
    assert!(host.mirror.iter().all(|(&key, chunk)| host.map.chunk(key) == Some(chunk)));
}

struct Broken;

impl ChunkSource for Broken {
    type Chunk = ();
    type Error = &'static str;

    fn keys_in(&mut self, _: CellBox, keys: &mut Vec<ChunkKey>) {
        keys.push(ChunkKey::ZERO);
    }

    fn load(&mut self, keys: &[ChunkKey]) -> Vec<Result<Option<()>, &'static str>> {
        vec![Err("damaged"); keys.len()]
    }
}

#[test]
fn a_chunk_that_fails_is_reported_once() {
    let (mut streamer, viewers) = (Streamer::new(ChunkSize::DEFAULT), [Viewer::region(CellBox::EVERYWHERE)]);
    let failed = Event::Failed { key: ChunkKey::ZERO, error: "damaged" };
    assert_eq!(streamer.update(&mut Broken, &viewers, Budget::UNLIMITED), [failed]);
    assert!(streamer.is_settled(&viewers));
}
