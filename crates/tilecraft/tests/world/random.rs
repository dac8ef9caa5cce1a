//! Seeded edits of every sort: tiles, a game's own map, brushes, and an object type of the game's.

use tilecraft::brush::{Point, Shape};
use tilecraft::codec::impl_value;
use tilecraft::grid::SparseChunk;
use tilecraft::morsels::{
    IdSource, NAME, Object, ObjectType, Property, Reference, SeededIds, Snapshot, SubObjectSet,
};
use tilecraft::{CellBox, CellPos, Fragment, MapId, Orientation, RawCells, Slot, Transaction, World};

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Zone {
    pub(crate) owner: String,
    pub(crate) danger: u8,
}
impl_value!(Zone { owner, danger });

pub(crate) const GOLD: Property<i64> = Property::new("gold");
pub(crate) const KEY: Property<Reference> = Property::new("key");
pub(crate) const INSIDE: Property<SubObjectSet> = Property::new("inside");

pub(crate) fn chest_type() -> ObjectType {
    ObjectType::new("game.chest").with(NAME, "").with(GOLD, 0).with_link(KEY).with_link(INSIDE)
}

pub(crate) fn zones(world: &mut World) -> MapId<SparseChunk<Zone>> {
    world.open_map("zones").unwrap()
}

/// All that a world holds, in a form that compares across worlds.
pub(crate) fn contents(world: &mut World) -> (Vec<(String, RawCells)>, Snapshot) {
    let names = world.map_names();
    let maps = names.into_iter().map(|map| {
        let cells = world.blocking(|world| world.read_raw(&map, CellBox::EVERYWHERE)).unwrap();
        (map, cells)
    });
    (maps.filter(|(_, cells)| !cells.is_empty()).collect(), world.objects().clone())
}

pub(crate) struct Random(SeededIds);

impl Random {
    pub(crate) fn new(seed: u64) -> Self {
        Self(SeededIds::new(seed))
    }

    pub(crate) fn below(&mut self, bound: usize) -> usize {
        (self.0.next_id().to_bits() % bound as u64) as usize
    }

    fn pick<T: Copy>(&mut self, items: &[T]) -> Option<T> {
        items.get(self.below(items.len().max(1))).copied()
    }

    fn cell(&mut self) -> CellPos {
        [24, 10, 24].map(|side| self.below(side) as i32 - side as i32 / 2).into()
    }

    fn area(&mut self) -> CellBox {
        let corner = self.cell();
        CellBox::new(corner, corner.offset([0; 3].map(|_| self.below(6) as i32)).unwrap())
    }

    fn point(&mut self) -> Point {
        [self.cell().x, self.cell().z].into()
    }

    /// An edit that fits `world` as it is, though it may lack chunks.
    pub(crate) fn edit(&mut self, world: &mut World) -> Transaction {
        match self.below(8) {
            0..4 => self.cells(world),
            4 => self.brushes(world),
            5 | 6 => self.chests(world),
            _ => self.cells(world).then(self.chests(world)).then(self.cells(world)),
        }
    }

    fn cells(&mut self, world: &mut World) -> Transaction {
        let kind = world.tile(self.pick(&["stone", "sand", "dirt", "floor"]).unwrap()).unwrap();
        let tile = kind.turned(Orientation::from_index(self.below(3) as u8).unwrap());
        let zone = Zone { owner: format!("clan {}", self.below(3)), danger: self.below(2) as u8 };
        let (slot, edit) = (world.kinds()[tile.kind()].slot, Transaction::new());
        match self.below(8) {
            0 | 1 => edit.fill(slot, self.area(), tile),
            2 => edit.erase_tiles(self.area()),
            3 => edit.put(slot, (0..self.below(9)).map(|i| (self.cell(), (i % 3 > 0).then_some(tile)))),
            4 => edit.fill(zones(world), self.area(), zone),
            5 => edit.erase(zones(world), self.area()).set(zones(world), self.cell(), zone),
            6 => edit.set(Slot::Body, self.cell(), tile),
            _ => {
                let mut fragment = Fragment::new(world.chunk_size());
                let colour = fragment.colour_tile([self.below(4) as u8, 0, 0]).unwrap();
                fragment.cells.fill(self.area(), colour).unwrap();
                edit.paste(fragment, [1, 0, -1])
            }
        }
    }

    fn brushes(&mut self, world: &mut World) -> Transaction {
        let nodes: Vec<_> = world.objects().of_type("brush.node").map(|node| node.id()).collect();
        let (road, wood) = (format!("road {}", self.below(3)), format!("wood {}", self.below(2)));
        let (stone, node) = (world.tile("stone").unwrap(), self.pick(&nodes));
        let mut edit = world.brush_edit();
        let described = match (self.below(8), node) {
            (0 | 1, Some(node)) => edit.move_node(node, self.point()),
            (2, Some(node)) => edit.delete_node(node),
            (3, _) => edit.set_area(&wood, "forest", &Shape::circle(self.point().column, 4)).map(drop),
            (4, _) => edit.remove(if self.below(2) == 0 { &road } else { &wood }),
            (5, _) => edit.pin([self.below(4) as i32, 0, 0], Slot::Body, Some(stone)),
            _ => edit
                .add_path(
                    &road,
                    if road == "road 2" { "road.curved" } else { "road" },
                    &[self.point(), self.point()],
                )
                .map(drop),
        };
        described.map_or_else(|_| Transaction::new(), |()| edit.finish().into())
    }

    fn chests(&mut self, world: &mut World) -> Transaction {
        world.register_type(chest_type());
        let chests: Vec<_> = world.objects().of_type("game.chest").map(|chest| chest.id()).collect();
        let (one, other, gold) = (self.pick(&chests), self.pick(&chests), self.below(1000) as i64);
        let (new, mut edit) = (Object::new("game.chest").with(GOLD, gold), world.object_edit());
        let described = match (self.below(6), one.zip(other)) {
            (0 | 1, Some((chest, _))) => edit.set(chest, GOLD, gold),
            (2, Some((chest, key))) => edit.set(chest, KEY, key),
            (3, Some((chest, _))) => edit.delete_and_unlink(chest),
            (4, Some((chest, _))) => edit.create_in(chest, INSIDE, new).map(drop),
            _ => edit.create_with(new).map(drop),
        };
        described.map(|()| edit.finish().into()).unwrap()
    }
}
