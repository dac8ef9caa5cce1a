use tilecraft_grid::{ChunkKey, KindId, Slot, Tile};
use tilecraft_stream::{Hooks, PlacedTile, Pools};

/// Objects are numbers, and every call is written down.
#[derive(Default)]
struct Log(Vec<String>, u32);

impl Hooks<u32> for Log {
    fn create(&mut self, _: KindId) -> u32 {
        self.1 += 1;
        self.0.push(format!("create {}", self.1));
        self.1
    }

    fn activate(&mut self, object: &mut u32, at: PlacedTile) {
        self.0.push(format!("activate {object} at {}", at.cell.x));
    }

    fn reset(&mut self, object: &mut u32) {
        self.0.push(format!("reset {object}"));
    }

    fn park(&mut self, object: &mut u32) {
        self.0.push(format!("park {object}"));
    }
}

#[test]
fn objects_go_round_by_kind_and_their_handles_go_stale() {
    let [door, lamp] = [0, 1].map(|index| Tile::new(KindId::from_index(index).unwrap()));
    let (mut pools, mut log) = (Pools::new(), Log::default());
    let mut show = |pools: &mut Pools<u32>, tiles: &[(i32, Tile)]| {
        let tiles =
            tiles.iter().map(|&(x, tile)| PlacedTile { cell: [x, 0, 0].into(), slot: Slot::Prop, tile });
        pools.set_chunk(ChunkKey::ZERO, tiles, &mut log);
        std::mem::take(&mut log.0).join(", ")
    };
    assert_eq!(
        show(&mut pools, &[(0, door), (1, lamp)]),
        "create 1, activate 1 at 0, create 2, activate 2 at 1"
    );
    let [first, second] = [0, 1].map(|x| pools.handle([x, 0, 0], Slot::Prop).unwrap());
    assert_eq!(show(&mut pools, &[(0, door), (1, lamp)]), "");
    assert_eq!(show(&mut pools, &[(1, lamp), (5, door)]), "reset 1, park 1, activate 1 at 5");
    assert_eq!((pools.get(first), pools.get(second).map(|(object, _)| *object)), (None, Some(2)));
    assert_eq!(show(&mut pools, &[(1, door), (5, door)]), "reset 2, park 2, create 3, activate 3 at 1");
    assert_eq!((pools.get_mut(second).is_none(), pools.iter().count()), (true, 2));

    pools.remove_chunk(ChunkKey::ZERO, &mut log);
    pools.warm(door.kind(), 3, &mut log);
    assert_eq!((pools.parked(door.kind()), pools.handle([5, 0, 0], Slot::Prop)), (3, None));
    assert_eq!(pools.shrink(1).len(), 2);
}
