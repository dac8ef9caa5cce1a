//! Walks the sample dungeon, and draws the pictures of `docs/walking.md` on the way.
//!
//! `cargo run --release -p tilecraft-render --example dungeon_pictures`

use std::{error::Error, fs, io::BufWriter, path::Path, time::Duration};
use tilecraft::morsels::Value;
use tilecraft::samples::Dungeon;
use tilecraft::{CellBox, CellPos, Slot, World};
use tilecraft_render::{Camera, Picture, Scene};

/// After how many actions of the walkthrough each picture is taken.
const VIEWS: [(usize, &str); 4] = [(7, "hall"), (33, "door"), (48, "stairs"), (58, "gate")];

fn main() -> Result<(), Box<dyn Error>> {
    let (mut world, mut walker) = (World::new(), Dungeon::walker());
    Dungeon::build_blocking(&mut world)?;
    let (picture, mut camera) = (Picture::new(900, 560)?.with_sun(-30.0, 65.0), Camera::default());
    (camera.yaw, camera.pitch, camera.field_of_view) = (-8.0, 66.0, 18.0);
    let camera = camera.framing(CellBox::new([0, -1, 0], [22, 1, 16]), world.cell_size(), picture.aspect());
    draw(&mut world, &camera, &picture, "above")?;

    for (done, action) in (1..).zip(Dungeon::walkthrough()) {
        walker.press(action);
        walker.update(&mut world, Duration::from_secs(1))?.for_each(|event| println!("{event:?}"));
        if let Some((_, name)) = VIEWS.iter().find(|view| view.0 == done) {
            // From the back of the cell, as these games do, so that its own walls and floor show.
            let pose = walker.pose();
            let along =
                |cells: f64| std::array::from_fn(|axis| pose.eye[axis] + cells * pose.forward()[axis]);
            let picture = Picture::new(440, 280)?.with_sun(pose.yaw.to_degrees() - 25.0, 55.0);
            draw(&mut world, &Camera::between(along(-0.4), along(1.0), 68.0), &picture, name)?;
        }
    }
    Ok(())
}

/// The renderer draws only tiles and has only the sun, so items stand in as props, and ceilings are left off.
fn draw(world: &mut World, camera: &Camera, picture: &Picture, name: &str) -> Result<(), Box<dyn Error>> {
    let mut props = Vec::new();
    for item in world.placed_in(CellBox::EVERYWHERE) {
        if let (Some(Value::String(kind)), Some(cell)) =
            (item.object.value("kind"), CellPos::containing(item.transform.position))
        {
            props.push((cell, world.tile(kind)?));
        }
    }
    let undo = world
        .edit_brushes(|edit| {
            props.iter().try_for_each(|&(cell, tile)| edit.pin(cell, Slot::Prop, Some(tile)))
        })?
        .undo;
    let mut scene = Scene::of_area_blocking(world, CellBox::EVERYWHERE, |_, _| {})?.without_ceilings();
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs/walking");
    fs::create_dir_all(&folder)?;
    let file = BufWriter::new(fs::File::create(folder.join(name).with_extension("png"))?);
    scene.draw(world, camera, picture, |_, _| {}).write_png(file)?;
    Ok(world.apply(&undo).map(drop)?)
}
