//! Any number of readers follow one world's changes.

use crate::host::Host;
use crate::{Saved, fill, small_world};
use tilecraft::grid::{Material, Texture};
use tilecraft::stream::{Viewer, Workers};
use tilecraft::*;

fn written(changes: Vec<Change>) -> Vec<CellBox> {
    changes
        .into_iter()
        .filter_map(|change| if let Change::Cells(_, cells) = change { Some(cells) } else { None })
        .collect()
}

#[test]
fn each_watcher_hears_of_each_change_once() {
    let mut world = small_world();
    let (mut early, cell) = (world.watch(), |x| CellBox::single([x, 0, 0]));
    fill(&mut world, [1, 0, 0], [1, 0, 0], "sand");
    let mut late = world.watch();
    fill(&mut world, [2, 0, 0], [2, 0, 0], "sand");
    assert_eq!(written(world.changes(&mut late)), [cell(2)]);
    fill(&mut world, [3, 0, 0], [3, 0, 0], "sand");
    assert_eq!(written(world.changes(&mut early)), [cell(1), cell(2), cell(3)]);
    assert!(world.has_changes(&late) && !world.has_changes(&early));
    assert_eq!(written(world.changes(&mut late)), [cell(3)]);
}

#[test]
fn a_watcher_that_has_lost_its_place_hears_that_everything_changed() {
    let (mut world, mut other) = (small_world(), small_world());
    let [mut idle, mut busy, mut moved] = [(); 3].map(|()| world.watch());
    assert_eq!(other.changes(&mut moved), [Change::Everything]);
    assert_eq!(other.changes(&mut moved), []);

    // Each chunk is two changes: its cells, and the ground there.
    for z in 0..5 {
        fill(&mut world, [0, 0, z * 800], [8 * 300 - 1, 7, z * 800 + 799], "sand");
        assert_eq!(written(world.changes(&mut busy)).len(), 30_000);
    }
    assert_eq!(world.changes(&mut idle), [Change::Everything]);

    world = small_world();
    let mut watcher = world.watch();
    world
        .set_tileset_blocking(
            Tileset::from_toml("extends = 'starter'\n[kinds.lava]\ncolour = '#ff5a1f'").unwrap(),
        )
        .unwrap();
    assert_eq!(world.changes(&mut watcher), [Change::Everything]);
}

#[test]
fn no_stream_frees_what_another_has_in_view_and_each_hears_of_an_edit() {
    let mut world = small_world();
    fill(&mut world, [0, 0, 0], [999, 0, 7], "grass");
    let saved = Saved::new(world);
    let mut world = saved.open();
    let (mut left, mut right, eye) =
        (Host::of_tiles(&mut world), Host::of_tiles(&mut world), |x| Viewer::sphere([x, 0.0, 4.0], 6.0));
    left.look(&mut world, eye(4.0));
    [900.0, 500.0, 4.0, 900.0].into_iter().for_each(|x| drop(right.look(&mut world, eye(x))));
    let is_loaded = |world: &World, x| world.get(Slot::Body, [x, 0, 4]).is_ok();
    assert_eq!([4, 500, 900].map(|x| is_loaded(&world, x)), [true, false, true]);

    script::run_blocking(&mut world, "path main road 2,4 902,4").unwrap();
    for (host, x) in [(&mut left, 4), (&mut right, 900)] {
        let key = world.chunk_size().key_of([x, 1, 4].into());
        assert!(host.look(&mut world, eye(x.into())).contains(&key));
        assert_eq!(host.tiles()[&key], world.compose_blocking(key).unwrap());
    }

    drop(left);
    right.look(&mut world, eye(500.0));
    assert!(!is_loaded(&world, 4));
}

#[test]
fn a_texture_sends_again_only_the_chunks_that_use_it() {
    let mut world = small_world();
    fill(&mut world, [0, 0, 0], [39, 0, 7], "stone");
    fill(&mut world, [16, 0, 0], [23, 0, 7], "sand");
    let (mut host, eye) = (
        Host::new(&mut world, Workers::blocking(), StreamOptions::default()),
        Viewer::sphere([20.0, 0.0, 4.0], 40.0),
    );
    assert_eq!(host.look(&mut world, eye.clone()).len(), 5);

    let sand = world.kinds()[world.tile("sand").unwrap().kind()].cube().unwrap().materials[0];
    let name = world.kinds().material(sand).unwrap().name.clone();
    let mut arrive = |pixel| {
        world.with_store(|store| {
            store.set_material(Material::textured(&name, Texture::new(1, 1, vec![pixel]).unwrap()))
        });
        Vec::from_iter(host.look(&mut world, eye.clone()).into_iter().map(|key| key.x))
    };
    assert_eq!(arrive([200, 180, 90, 255]), [2]);
    // Through holes, the faces of its neighbours come into sight.
    assert_eq!(arrive([0; 4]), [1, 2, 3]);
    assert_eq!(host.mirror[&[2, 0, 0].into()].kinds.material(sand), world.kinds().material(sand));
}

#[test]
fn a_drag_hands_back_what_it_made_and_changes_few_chunks() {
    let mut world = small_world();
    fill(&mut world, [0, 0, 0], [99, 0, 20], "grass");
    let nodes =
        world.edit_brushes(|edit| edit.add_path("main", "road", &[[2, 4], [90, 4], [92, 4]])).unwrap().value;

    let (mut host, eye) = (Host::of_tiles(&mut world), Viewer::sphere([50.0, 0.0, 4.0], 80.0));
    host.look(&mut world, eye.clone());
    world.edit_brushes(|edit| edit.move_node(nodes[2], [93, 4])).unwrap();
    assert_eq!(host.look(&mut world, eye), [[11, 0, 0].into()]);
    assert_eq!(world.changed_chunks().unwrap(), [[11, 0, 0].into()]);
}
