//! A viewer that sees 32 chunks far, in a world that is solid everywhere, crosses one border.

use rustc_hash::FxHashSet;
use std::convert::Infallible;
use std::task::Poll;
use tilecraft::stream::{Budget, ChunkSource, Event, Listing, Streamer, Viewer};
use tilecraft::{CellBox, ChunkKey, ChunkSize, StackKey};
use tilecraft_bench::{Contender, Measured, Suite};

const SIZE: ChunkSize = ChunkSize::DEFAULT;
const SIDE: f64 = 32.0;
const RADIUS: f64 = 32.0 * SIDE;
/// The streamer loads an eighth of a chunk beyond the radius, so the baseline does too.
const REACH: f64 = RADIUS + SIDE / 8.0;
/// Steps taken before the clock starts, after which chunks leave as fast as they enter.
const RUN_UP: u32 = 3;

struct Solid;

impl ChunkSource for Solid {
    type Chunk = ();
    type Error = Infallible;

    fn list(&mut self, area: CellBox, listing: &mut Listing) {
        let (min, max) = (SIZE.key_of(area.min()), SIZE.key_of(area.max()));
        for stack in (min.z..=max.z).flat_map(|z| (min.x..=max.x).map(move |x| StackKey::new(x, z))) {
            listing.add_range(stack, min.y..=max.y);
        }
    }

    fn load(&mut self, _: ChunkKey, _: u8) -> Poll<Result<Option<()>, Infallible>> {
        Poll::Ready(Ok(Some(())))
    }
}

fn eye(step: u32) -> [f64; 3] {
    [f64::from(step) * SIDE + 13.3, 17.1, 9.7]
}

fn digest(key: ChunkKey) -> u64 {
    (key.x * 73_856 + key.y * 1_931 + key.z * 83).cast_unsigned().into()
}

fn list_visible(eye: [f64; 3], visible: &mut FxHashSet<ChunkKey>) {
    let keys = |axis: usize| {
        let keys = ((eye[axis] - REACH) / SIDE).floor() as i32..=((eye[axis] + REACH) / SIDE).floor() as i32;
        keys.map(move |key| {
            (key, (((f64::from(key) + 0.5) * SIDE - eye[axis]).abs() - SIDE / 2.0).max(0.0).powi(2))
        })
    };
    visible.clear();
    for ((x, dx), (y, dy)) in keys(0).flat_map(|x| keys(1).map(move |y| (x, y))) {
        visible.extend(
            keys(2).filter(|(_, dz)| dx + dy + dz <= REACH * REACH).map(|(z, _)| ChunkKey::new(x, y, z)),
        );
    }
}

/// The checksum is of the chunks that enter. As many leave on both sides, but the streamer's do so later.
pub(crate) fn measure(suite: &mut Suite) -> Measured {
    let (mut streamer, mut step) = (Streamer::new(SIZE), 0);
    let mut ours = move || {
        step += 1;
        let events = streamer.update(&mut Solid, &[Viewer::sphere(eye(step), RADIUS)], Budget::UNLIMITED);
        let entered = events.iter().filter(|event| matches!(event, Event::Entered { .. }));
        entered.map(|event| digest(event.key())).sum()
    };
    let (mut old, mut new, mut left, mut step) = (FxHashSet::default(), FxHashSet::default(), Vec::new(), 0);
    let mut baseline = move || {
        step += 1;
        std::mem::swap(&mut old, &mut new);
        list_visible(eye(step), &mut new);
        left.clear();
        left.extend(old.difference(&new).copied());
        std::hint::black_box(&left);
        new.difference(&old).map(|key| digest(*key)).sum()
    };
    (0..RUN_UP).for_each(|_| assert_eq!(ours(), baseline()));
    suite.time("stream.step", &mut [Contender::new("ours", ours), Contender::new("two hash sets", baseline)])
}
