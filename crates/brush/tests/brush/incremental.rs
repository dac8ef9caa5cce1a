//! The two invariants: a cell depends only on what is near it, and patching equals rebuilding.

use crate::site::{Cells, Site, cells_of, loose_of, styles};
use std::collections::{BTreeMap, BTreeSet};
use tilecraft_brush::*;
use tilecraft_grid::{ChunkKey, ChunkSize, PackedChunk, Slot, StackKey, Tile};
use tilecraft_morsels::{ObjectId, Snapshot, Transaction};

/// Curves and hills.
pub(crate) const CURVED: &str = "
    [styles.hill]
    type = 'hill'
    [styles.hollow]
    type = 'hill'
    rise = -3
    [styles.lane]
    type = 'curve'
    straight = 'road.straight'
    bridge = 'road.bridge'
    tunnel = 'road.end'
    junction = 'paving'
    kerb = 'paving.edge'
    pier = 'pier'
    crossings = { rail = 'crossing' }
    along = [{ kinds = 'lamp', every = 5, side = 'staggered' }, { kinds = 'house', offset = 3 }]
    [styles.line]
    type = 'curve'
    rank = 300
    straight = 'rail.straight'
    radius = 7
    gradient = 0.08
    [styles.brook]
    type = 'curve'
    rank = 200
    straight = 'river.straight'
    width = 3
    depth = 1
    bed = 'sand'";

/// A base of which only the stacks that were asked for may be read.
pub(crate) struct Loaded<'a>(pub(crate) &'a MemoryBase, pub(crate) Vec<StackKey>);

impl Base for Loaded<'_> {
    fn stack(&self, stack: StackKey) -> Vec<i32> {
        assert!(self.1.binary_search(&stack).is_ok(), "{stack:?} was not among the needs");
        self.0.stack(stack)
    }

    fn chunk(&self, slot: Slot, key: ChunkKey) -> Option<&PackedChunk<Tile>> {
        assert!(self.1.binary_search(&key.into()).is_ok(), "{key} was not among the needs");
        self.0.chunk(slot, key)
    }
}

fn evaluate(site: &Site, columns: Rect) -> Overlay {
    site.brushes.overlay(columns, &Loaded(&site.base, site.brushes.needs(columns)))
}

/// Dice, and how far from the origin their columns lie.
pub(crate) struct Random(pub(crate) Roll, pub(crate) i32);

impl Random {
    pub(crate) fn within(&mut self, limit: i32) -> i32 {
        self.0.below(2 * limit as u32 + 1) as i32 - limit
    }

    pub(crate) fn pick<T: Clone>(&mut self, from: &[T]) -> T {
        from[self.0.below(from.len() as u32) as usize].clone()
    }

    pub(crate) fn column(&mut self) -> Column {
        Column::new(self.within(self.1), self.within(self.1))
    }

    pub(crate) fn point(&mut self) -> Point {
        Point { column: self.column(), height: Some(3 + self.within(5)).filter(|_| self.0.below(5) == 0) }
    }

    pub(crate) fn shape(&mut self) -> Shape {
        let near = self.column();
        let mut corner = || near.offset(self.within(14), self.within(14));
        let shapes = [
            Shape::rect(near, corner()),
            Shape::circle(near, corner().x.abs_diff(near.x)),
            Shape::Polygon(vec![corner(), corner(), corner(), corner()]),
            Shape::Cells((0..60).map(|_| corner()).collect()),
        ];
        self.pick(&shapes)
    }
}

pub(crate) fn edit_ground(site: &mut Site, random: &mut Random) -> Region {
    let (at, y) = (random.column(), random.within(5));
    let (to, kind) = (
        at.offset(random.within(12), random.within(12)),
        random.pick(&["grass", "grass", "imported", "empty", "water"]),
    );
    site.fill(at.at(y).to_array(), to.at(y + random.within(6)).to_array(), kind)
}

pub(crate) fn edit_brushes(
    site: &mut Site,
    random: &mut Random,
) -> Result<(Transaction, Region), BrushError> {
    let rules = site.brushes.rules().clone();
    let mut names: Vec<_> = site.brushes.brushes().into_iter().map(|brush| brush.name().to_owned()).collect();
    names.push("missing".into());
    let (name, other, fresh) = (random.pick(&names), random.pick(&names), format!("b{}", random.within(40)));
    let edge = site.brushes.edge_near(random.column(), 200).map(|(edge, at)| (*edge, at));
    let tile = site.tile(random.pick(&["empty", "stone", "house", "water"]));
    let (cell, network_style) =
        (random.column().at(1 + random.within(1)), random.pick(&rules.network_styles().collect::<Vec<_>>()));
    site.try_edit(|edit| match (random.0.below(26), edge) {
        (0..=2, _) => {
            edit.add_path(&fresh, network_style, &[random.point(), random.point(), random.point()]).map(drop)
        }
        (3..=6, _) => edit
            .set_area(&fresh, random.pick(&rules.area_styles().collect::<Vec<_>>()), &random.shape())
            .map(drop),
        (7, _) => edit.reshape(&name, &random.shape()),
        (8, _) => edit.offset(&name, [random.within(3), random.within(1), random.within(3)]),
        (9, _) if random.0.below(2) == 0 => edit.set_storeys(&name, Some(1 + random.0.below(3))),
        (9, _) => edit.set_enabled(&name, random.0.below(3) > 0),
        (10, _) => {
            edit.set_rank(&name, random.pick(&[None, Some(100), Some(400), Some(400), Some(500), Some(700)]))
        }
        (11, _) => edit.set_mask(&name, &other, random.0.below(3) > 0),
        (12, _) => edit.duplicate(&name, &fresh).and_then(|_| edit.set_seed(&fresh, 5)),
        (13, _) => edit.remove(&name),
        (14, _) => edit.pin(cell, Slot::Body, tile),
        (15, _) => edit.paint("strokes", cell, Slot::Body, tile),
        (16, _) => {
            edit.set_style(&name, network_style).or_else(|_| edit.set_height(&name, Some(random.within(3))))
        }
        (17, _) => edit.turn(&name, Column::new(0, 0), 1).or_else(|_| edit.rename(&name, &fresh)),
        (18 | 19, Some((edge, _))) => edit.move_node(edge.ends()[0].id, random.point()),
        (20, Some((edge, _))) => edit.move_edge(edge.id(), [random.within(2), random.within(2)]),
        (21, Some((edge, _))) => edit.delete_node(edge.ends()[1].id),
        (22, Some((edge, _))) => edit.set_edge_style(edge.id(), Some(network_style)),
        (23, Some((edge, _))) => edit.reverse_edge(edge.id()),
        (_, Some((edge, at))) => {
            // The networks that placements show are not in the store.
            let network = edit.draft().object(edge.brush());
            let network = network.map_or(name, |own| own.get(tilecraft_morsels::NAME).to_owned());
            edit.branch(&network, at, random.point()).map(drop)
        }
        _ => Ok(()),
    })
}

/// The same objects under other ids.
fn renumbered(snapshot: &Snapshot) -> Snapshot {
    let flip = |id: ObjectId| ObjectId::from_bits(!id.to_bits());
    let objects = snapshot.objects().map(|object| {
        let values = object.data().properties().map(|(name, value)| (name.clone(), value.map_targets(flip)));
        (flip(object.id()), tilecraft_morsels::Object::from_properties(object.type_name(), values))
    });
    Snapshot::new().with_objects(objects).unwrap()
}

pub(crate) fn check_random_edits(more_styles: &str, seed: u64, size: ChunkSize, block: ChunkSize) {
    let (mut site, mut random) =
        (Site::with(&styles(more_styles), size), Random(Dice::new(seed, "test").roll(0, 0), 40));
    site.fill([-50, -3, -50], [50, 0, 50], "grass");
    if more_styles == CURVED {
        site.fill([-50, -3, -50], [10, 0, 50], "grass.smooth");
        for style in ["lane", "line", "brook", "lane"] {
            site.edit(|edit| edit.add_path(style, style, &[random.point(), random.point(), random.point()]));
        }
        site.edit(|edit| edit.set_area("knoll", "hill", &Shape::circle(random.column(), 14)));
    }
    (0..20).for_each(|_| drop(edit_ground(&mut site, &mut random)));
    let blocks = Rect::new([-56, -56], [56, 56]).stacks(block).map(|stack| Rect::of_stack(stack, block));
    let mut held: Vec<_> = blocks.map(|columns| evaluate(&site, columns)).collect();
    let (whole, mut undo) = (held.iter().map(Overlay::columns).collect::<Rect>(), Vec::new());
    let mut before: Cells = held.iter().flat_map(cells_of).collect();
    let mut loose_before: BTreeSet<_> = held.iter().flat_map(loose_of).collect();
    for step in 0..70 {
        let dirty = match random.0.below(10) {
            0 | 1 => edit_ground(&mut site, &mut random),
            2 if !undo.is_empty() => site.apply(&undo.pop().unwrap()).1,
            _ => {
                let Ok((inverse, dirty)) = edit_brushes(&mut site, &mut random) else { continue };
                undo.push(inverse);
                dirty
            }
        };
        let mut reported = BTreeSet::new();
        for overlay in &mut held {
            let newer = evaluate(&site, dirty.bounds_in(overlay.columns()));
            assert!(newer.is_empty() || site.brushes.touches(newer.columns()));
            reported.extend(overlay.splice(&newer).into_iter().map(ChunkKey::to_array));
        }
        let rebuilt = Evaluator::new(site.brushes.rules().clone(), size, &renumbered(&site.store.snapshot()));
        let expected = rebuilt.overlay(whole, &site.base);
        let (cells, wanted): (Cells, _) = (held.iter().flat_map(cells_of).collect(), cells_of(&expected));
        let differing = |a: &Cells, b: &Cells| -> Vec<_> {
            a.keys().chain(b.keys()).filter(|k| a.get(k) != b.get(k)).copied().collect()
        };
        if let Some((cell, _)) = differing(&cells, &wanted).first() {
            panic!(
                "seed {seed}, step {step}: {cell:?} differs; {:#?}",
                site.brushes.explain((*cell).into(), &site.base)
            );
        }
        let changed =
            differing(&cells, &before).into_iter().map(|(cell, _)| size.key_of(cell.into()).to_array());
        let loose: BTreeSet<_> = held.iter().flat_map(loose_of).collect();
        assert_eq!(loose, loose_of(&expected).collect(), "seed {seed}, step {step}");
        let moved =
            loose.symmetric_difference(&loose_before).map(|(cell, _)| size.key_of((*cell).into()).to_array());
        assert_eq!(reported, changed.chain(moved).collect(), "seed {seed}, step {step}");
        let by_place = |all: &mut dyn Iterator<Item = &Diagnostic>| -> BTreeMap<_, _> {
            all.map(|d| (d.at.map(|at| at.to_array()), d.to_string())).collect()
        };
        assert_eq!(
            by_place(&mut held.iter().flat_map(Overlay::diagnostics)),
            by_place(&mut expected.diagnostics().iter())
        );
        (before, loose_before) = (cells, loose);
    }
    let names: Vec<_> = site.brushes.brushes().into_iter().map(|brush| brush.name().to_owned()).collect();
    let pins = site.store.snapshot().of_type("brush.pin").count();
    site.edit(|edit| names.iter().try_for_each(|name| edit.set_enabled(name, false)));
    assert!(site.cells().len() <= pins);
}

/// `BRUSH_SEEDS=1000` searches for longer.
#[test]
fn patching_after_random_edits_equals_rebuilding_from_nothing() {
    let sizes = [([32, 32, 32], 32), ([16, 4, 16], 16), ([5, 3, 7], 35), ([8, 100, 8], 24)];
    let seeds = std::env::var("BRUSH_SEEDS").map_or(4, |seeds| seeds.parse().unwrap());
    for (seed, (size, block)) in (0..seeds).zip(sizes.into_iter().cycle()) {
        for more_styles in ["", crate::custom::MANY, crate::along::DRESSED, crate::buildings::BUILT, CURVED] {
            check_random_edits(
                more_styles,
                seed,
                size.try_into().unwrap(),
                ChunkSize::new(block, 1, block).unwrap(),
            );
        }
    }
}

#[test]
fn a_pinned_house_that_no_brush_reads_needs_no_chunk() {
    let mut site = Site::flat("");
    let house = site.tile("house");
    site.path("road", "0,0 1,0").edit(|edit| edit.pin([50, 1, -20], Slot::Body, house));
    assert_eq!(cells_of(&evaluate(&site, Rect::new([0, 0], [60, 0]))).len(), 2);
}

#[test]
fn an_edit_dirties_what_it_touches_and_an_untouched_chunk_is_shared() {
    let mut site = Site::flat("");
    site.path("road", "-1000000,0 0,0 9,0 9,9 1000000,9").area(
        "wood",
        "forest",
        "rect -900000,-20 900000,20",
    );
    let dirty = site.edit(|edit| edit.branch("road", [9, 4], [20, 4]));
    assert!(dirty.rects().iter().all(|rect| rect.size().iter().all(|side| *side < 100)), "{dirty:?}");
    let dirty = site.edit(|edit| edit.reshape("wood", &Shape::rect([-900000, -20], [900001, 20])));
    assert!(dirty.rects().iter().all(|rect| rect.min().x > 899900), "{dirty:?}");

    let (key, bare) = (ChunkKey::new(0, -1, 0), Rect::new([0, 32], [15, 47]));
    let base = site.base.map(Slot::Body).chunk(key);
    assert!(site.overlay().compose(key, Slot::Body, base).unwrap().ptr_eq(base.unwrap()));
    assert!(
        site.brushes.needs(bare).is_empty()
            && !site.brushes.touches(bare)
            && site.brushes.covered(bare).is_empty()
    );
    assert_eq!(site.brushes.extent(), Rect::new([-1000002, -20], [1000002, 20]));
}
