//! A brush of your own in a world: a fence, whose gates follow the road.
//!
//! `cargo run -p tilecraft --example fence_world [WORLD.tcw]`

mod fence;

use std::path::Path;
use tilecraft::brush::{CustomStyle, Shape};
use tilecraft::{CellBox, IfExists, Settings, Slot, Transaction, World, WorldError};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let folder = tempfile::tempdir()?;
    let path = std::env::args_os().nth(1).map_or_else(|| folder.path().join("farm.tcw"), Into::into);
    let [before, after] = run(&path)?;
    println!("{before}\nOpened again, the road moves and the gates follow:\n{after}");
    Ok(())
}

fn run(path: &Path) -> Result<[String; 2], WorldError> {
    let style = CustomStyle::new("fence").with("post", "fence.post").with("rail", "fence.rail");
    let tileset = fence::with_pieces()
        .brush_type(fence::brush_type())
        .style("fence", style.clone())
        .style("fence.tall", style.with("height", 2))
        .build()?;
    let mut world = World::with_settings(Settings::default(), tileset)?;
    let grass = world.tile("grass")?;
    world.apply(&Transaction::new().fill(Slot::Body, CellBox::new([0, 0, 0], [23, 0, 11]), grass))?;
    world.edit_brushes(|edit| {
        edit.set_area("paddock", "fence", &Shape::rect([2, 2], [11, 8]))?;
        edit.add_path("boundary", "fence.tall", &[[17, 1], [17, 10], [22, 10]])?;
        edit.add_path("lane", "road", &[[0, 3], [23, 3]])
    })?;
    let before = draw(&mut world)?;
    world.save_as(path, IfExists::Refuse)?;
    drop(world);

    // The file has the styles and their keys. The game brings the code.
    let mut world = World::open(path)?;
    world.add_brush_type(fence::brush_type())?;
    world.edit_brushes(|edit| edit.offset("lane", [0, 0, 3]))?;
    world.save()?;
    Ok([before, draw(&mut world)?])
}

/// From above, with two letters for each column.
fn draw(world: &mut World) -> Result<String, WorldError> {
    let mut plan = String::new();
    for z in 0..12 {
        for x in 0..24 {
            for glyphs in [[(Slot::WallX, '|'), (Slot::Prop, '+')], [(Slot::WallZ, '-'), (Slot::Body, '=')]] {
                let mut shown = '.';
                for (slot, glyph) in glyphs.into_iter().rev() {
                    shown = world.blocking(|world| world.composed(slot, [x, 1, z]))?.map_or(shown, |_| glyph);
                }
                plan.push(shown);
            }
        }
        plan.push('\n');
    }
    Ok(plan)
}

#[test]
fn the_gates_follow_the_road() {
    let folder = tempfile::tempdir().unwrap();
    let [before, after] = run(&folder.path().join("farm.tcw")).unwrap();
    let rails = |plan: &str, z| plan.lines().nth(z).unwrap().matches('|').count();
    assert_eq!([rails(&before, 3), rails(&before, 6), rails(&after, 3), rails(&after, 6)], [0, 3, 3, 0]);
}
