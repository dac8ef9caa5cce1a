//! A brush of your own: a fence around any area, which leaves a gate wherever a road passes.
//!
//! `cargo run -p tilecraft-brush --example fence`

use std::sync::Arc;
use tilecraft_brush::{
    CustomBrush, Evaluator, MemoryBase, PathStyle, Rect, Rules, Shape, Spot, Style, object_types,
};
use tilecraft_grid::{CellBox, ChunkSize, Kind, KindTable, Look, Slot, Tile};
use tilecraft_morsels::{SeededIds, Store};

#[derive(Debug)]
struct Fence {
    post: Tile,
}

impl CustomBrush for Fence {
    /// After the roads, so that it sees them.
    fn rank(&self) -> i32 {
        650
    }

    fn reach(&self) -> u32 {
        1
    }

    fn paint(&self, spot: &mut Spot<'_, '_>) {
        let around = [[0, 0], [1, 0], [-1, 0], [0, 1], [0, -1]];
        let is_on_rim = !around.iter().all(|offset| spot.is_inside(*offset));
        let Some(y) = spot.ground([0, 0]).filter(|_| is_on_rim).map(|ground| ground + 1) else { return };
        let is_road = |offset| {
            spot.tile(Slot::Body, offset, y).is_some_and(|tile| spot.kinds()[tile.kind()].has_tag("road"))
        };
        if !around.into_iter().any(is_road) {
            spot.set(Slot::Body, y, Some(self.post));
        }
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut kinds = KindTable::new();
    let mut add =
        |name: &str| kinds.add(Kind::new(name, Look::Model(vec![format!("{name}.glb")])).with_tags([name]));
    let (ground, post) = (add("ground")?.into(), add("post")?.into());
    add("road")?;
    add("fallback")?;
    let mut road = PathStyle::default();
    road.straight = "road".into();
    let rules = Rules::new(
        kinds,
        [("road", &Style::Path(road)), ("fence", &Style::Custom(Arc::new(Fence { post })))],
    )?;

    let mut base = MemoryBase::new(ChunkSize::DEFAULT);
    base.fill(Slot::Body, CellBox::new([-20, 0, -20], [20, 0, 20]), Some(ground))?;
    let (store, mut ids) = (Store::new(), SeededIds::new(1));
    object_types().for_each(|object_type| store.register(object_type));
    let mut brushes = Evaluator::new(rules, ChunkSize::DEFAULT, &store.snapshot());

    let mut edit = brushes.edit(&mut ids);
    edit.set_area("paddock", "fence", &Shape::rect([-8, -4], [8, 4]))?;
    edit.add_path("lane", "road", &[[-12, -2], [12, -2]])?;
    let changes = edit.finish();
    store.apply(&changes)?;
    brushes.update(&store.snapshot(), changes.changes());
    draw(&brushes, &base, post);

    println!("The road moves, and the gates follow:");
    let mut edit = brushes.edit(&mut ids);
    edit.offset("lane", [0, 0, 3])?;
    let changes = edit.finish();
    store.apply(&changes)?;
    brushes.update(&store.snapshot(), changes.changes());
    draw(&brushes, &base, post);
    Ok(())
}

fn draw(brushes: &Evaluator, base: &MemoryBase, post: Tile) {
    let overlay = brushes.overlay(Rect::new([-12, -5], [12, 5]), base);
    let mut rows = [['.'; 25]; 11];
    for change in overlay.chunks().flat_map(|key| overlay.changes(key)) {
        let glyph = if change.tile == Some(post) { '#' } else { '=' };
        rows[(change.cell.z + 5) as usize][(change.cell.x + 12) as usize] = glyph;
    }
    rows.iter().for_each(|row| println!("{}", String::from_iter(row)));
}
