//! A studio's own build of the command line and the editor, in one program. In this example's folder:
//!
//! ```sh
//! cargo run --example studio -- import garden.maze /tmp/garden.tcw --tileset garden.toml
//! cargo run --example studio -- edit /tmp/garden.tcw tower 0,1,0 6 stone
//! cargo run --example studio -- editor /tmp/garden.tcw
//! ```
//!
//! The editor then has `privet` among its brushes, `tower` among its verbs, and imports mazes.

mod garden;

use std::process::ExitCode;

fn main() -> ExitCode {
    match std::env::args_os().nth(1) {
        Some(first) if first == "editor" => {
            tilecraft_editor::run_with(garden::studio(), std::env::args_os().skip(1))
        }
        _ => tilecraft_cli::run(&garden::studio()),
    }
}

#[test]
fn its_command_imports_a_maze_raises_a_tower_and_grows_a_hedge() {
    let (folder, here) = (tempfile::TempDir::new().unwrap(), env!("CARGO_MANIFEST_DIR"));
    let level = folder.path().join("garden.tcw");
    for line in [
        "import garden.maze LEVEL --tileset garden.toml",
        "edit LEVEL tower 0,1,0 6 snow",
        "edit LEVEL path row privet 1,5 7,5",
        "edit LEVEL bake row",
    ] {
        let words = line.split(' ').map(|word| match word {
            "LEVEL" => level.clone(),
            file if file.starts_with("garden.") => [here, "examples/studio", file].iter().collect(),
            word => word.into(),
        });
        let arguments = std::iter::once("studio".into()).chain(words);
        assert_eq!(tilecraft_cli::run_with(&garden::studio(), arguments), ExitCode::SUCCESS, "{line}");
    }
    let mut world = tilecraft::World::open(&level).unwrap();
    let kinds = [[4, 1, 0], [0, 6, 0], [3, 2, 5]].map(|cell| {
        let tile = world.blocking(|world| world.composed(tilecraft::Slot::Body, cell)).unwrap();
        world.kinds()[tile.unwrap().kind()].name.clone()
    });
    assert_eq!(kinds, ["stone", "snow", "grass"]);
}
