//! Roles that are chosen by hand.

use crate::gltf::{source, world_with};
use crate::models::{GREEN, RED, Sketch, kit};
use tilecraft::stream::asset::AssetPath;
use tilecraft::{Slot, World};
use tilecraft_formats::kit::{Casting, Role, fit, keep_best_format};
use tilecraft_formats::{art_of, asset_decoder};

type Files = Vec<(&'static str, Vec<u8>)>;

/// A world whose tileset is `text` with a kind fitted to a role, and the name of the new kind.
fn fitted(text: &str, files: &Files, kind: &str, casting: &Casting) -> (World, String) {
    let before = world_with(text, source(files.clone()));
    let made = fit(text, before.tileset(), kind, casting).unwrap().unwrap();
    assert!(made.toml.starts_with(text));
    let mut world = world_with(&made.toml, source(files.clone()));
    assert_eq!(world.load_assets_blocking(asset_decoder()), []);
    assert_eq!(fit(&made.toml, world.tileset(), kind, casting).unwrap().unwrap(), made, "it is made once");
    (world, made.kind)
}

/// In hundredths of a cell.
fn bounds((world, kind): &(World, String)) -> [[i32; 3]; 2] {
    world
        .model(world.tile(kind).unwrap())
        .bounds()
        .unwrap()
        .map(|corner| corner.map(|v| (v * 100.0).round() as i32))
}

#[test]
fn a_junction_is_turned_to_its_role_whichever_way_it_was_made() {
    const SIDES: [[f32; 3]; 4] = [[0.0, 0.0, 1.0], [1.0, 0.0, 0.0], [0.0, 0.0, -1.0], [-1.0, 0.0, 0.0]];
    let roles = [
        ("Road End.GLB", [true, false, false, false]),
        ("road_straight.gltf.glb", [true, false, true, false]),
        ("roadBend.glb", [true, true, false, false]),
        ("road_intersection.glb", [true, true, false, true]),
    ];
    for (turn, (file, open)) in (0..4).flat_map(|turn| roles.map(|role| (turn, role))) {
        let text = format!("cell_size = 2 # Mine.\n\n[kinds.7]\nmodel = \"{file}\"\n");
        let (world, kind) = fitted(&text, &kit(turn), "7", &Casting::new(Role::Junction(open), "road"));
        let model = world.model(world.tile(&kind).unwrap());
        assert_eq!(SIDES.map(|side| super::is_red_at(&model, side)), open, "{file} turned {turn}");
    }
}

#[test]
fn a_board_becomes_a_wall_a_fence_or_a_corner_of_one() {
    let files = vec![
        ("board.glb", Sketch::new(&[([3.0, 1.0, 5.0], [3.1, 1.4, 6.0], RED)]).glb()),
        ("thick.glb", Sketch::new(&[([0.0; 3], [1.0, 1.0, 0.2], GREEN)]).glb()),
    ];
    let text = "[kinds.thick]\nmodel = \"thick.glb\"\noffset = [-0.5, 0, -0.6]\n\n[kinds.board]\nmodel = \"board.glb\"\n";
    let cast = |role| Casting::new(role, "own");
    let wall = fitted(text, &files, "board", &cast(Role::Wall));
    assert_eq!(bounds(&wall), [[-50, 0, -50], [50, 100, -40]]);
    assert_eq!(
        (wall.1.as_str(), wall.0.kinds()[wall.0.tile("board.own").unwrap().kind()].slot),
        ("board.own", Slot::WallZ)
    );
    assert_eq!(bounds(&fitted(text, &files, "board", &cast(Role::Fence))), [[-50, 0, -55], [50, 40, -45]]);
    let corner = cast(Role::Junction([true, true, false, false]));
    assert_eq!(bounds(&fitted(text, &files, "board", &corner)), [[-5, 0, -5], [50, 40, 50]]);

    let mut beside = cast(Role::Wall);
    beside.like = Some("thick".into());
    assert_eq!(bounds(&fitted(text, &files, "board", &beside)), [[-50, 0, -55], [50, 100, -45]]);
}

#[test]
fn the_art_of_a_tileset_is_what_it_and_its_models_name() {
    let mut files = kit(0);
    files.extend([("secret.txt", b"hush".to_vec()), ("broken.glb", b"glTF".to_vec())]);
    let text = "[kinds.a]\nmodel = \"river-straight.glb\"\n[kinds.b]\nmodel = \"broken.glb\"\n";
    let (art, failures) = art_of(world_with(text, source(files)).tileset(), asset_decoder());
    assert_eq!(
        Vec::from_iter(art.keys().map(AssetPath::as_str)),
        ["art/blue sheet.png", "river-straight.glb"]
    );
    assert_eq!(Vec::from_iter(failures.iter().map(|(path, _)| path.as_str())), ["broken.glb"]);
}

#[test]
fn a_model_is_taken_in_its_best_format() {
    let mut models = vec!["obj/a.obj", "gltf/a.gltf", "glb/a.GLB", "obj/b.obj", "red/c.glb", "blue/c.glb"];
    let note = keep_best_format(&mut models, |name| (*name).to_owned());
    assert_eq!(models, ["glb/a.GLB", "obj/b.obj", "red/c.glb", "blue/c.glb"]);
    assert!(note.unwrap().starts_with("left out 1 .gltf and 1 .obj files"));
}
