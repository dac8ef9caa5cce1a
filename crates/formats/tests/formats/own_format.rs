//! Importers of the user's own.

use crate::{assert_refused, listing, world_of};
use std::io::{BufRead, Cursor};
use tilecraft::morsels::Object;
use tilecraft::placed::Transform;
use tilecraft::{CellBox, History, World};
use tilecraft_formats::{ImportError, ImportOptions, Importer, Input, Output, import, import_into_blocking};

/// A first line that is passed over, and then a drawing.
fn read_maze(input: &mut dyn Input, _: &ImportOptions, out: &mut Output<'_>) -> Result<(), ImportError> {
    for (z, line) in (0..).zip(input.lines().skip(1)) {
        for (x, letter) in (0..).zip(line?.chars()) {
            let tile = match letter {
                '#' => out.tile("stone")?,
                '?' => out.tile("mystery")?,
                'r' => out.colour_tile([255, 0, 0])?,
                '@' => {
                    out.add_object(Transform::at([x.into(), 0.0, z.into()]).on(Object::new("spawn")))?;
                    continue;
                }
                _ => return Err(ImportError::other(format!("line {}: `{letter}` means nothing", z + 2))),
            };
            out.set([x, 0, z], tile)?;
        }
    }
    Ok(())
}

fn options(importer: Importer, extension: &str) -> ImportOptions {
    let mut options = ImportOptions::default();
    (options.importers, options.extension) = (vec![importer], Some(extension.into()));
    options
}

fn maze() -> Importer {
    Importer::new("a maze", read_maze).with_extension("maze")
}

#[test]
fn tiles_and_objects_arrive_piece_by_piece_or_as_one_step_of_undo() {
    let (file, options) = ("maze\n#r\n@@", options(maze(), "MAZE"));
    let (mut streamed, mut whole, mut history) = (World::new(), World::new(), History::new());
    let report =
        import_into_blocking(&mut streamed, Cursor::new(file), [9, 0, 0], &options, |_, _| {}).unwrap();
    assert_eq!((report.cells, report.objects, report.notes), (2, 2, vec![]));
    let imported = import(file.as_bytes(), &options, |_, _| {}).unwrap();
    let transaction = imported.into_transaction(&mut whole, [9, 0, 0]).unwrap();
    history.apply(&mut whole, "import", &transaction).unwrap();
    for world in [&mut streamed, &mut whole] {
        assert_eq!(listing(world), ["9,0,0 stone", "10,0,0 rgb.ff0000"]);
        assert_eq!(world.placed_in(CellBox::single([10, 0, 1])).len(), 1);
    }
    history.undo(&mut whole).unwrap();
    assert!(listing(&mut whole).is_empty() && whole.objects().is_empty());
}

#[test]
fn a_kind_that_the_world_lacks_is_noted() {
    let (mut world, notes) = world_of("maze\n?#", &options(maze(), "maze"));
    assert_eq!(listing(&mut world), ["0,0,0 mystery", "1,0,0 stone"]);
    assert_eq!(
        notes,
        "1 kind(s), such as `mystery`, are not in the world's tileset, and show as placeholders"
    );
}

#[test]
#[cfg(feature = "tiled")]
fn it_takes_its_own_json_and_leaves_tiled_the_rest() {
    assert_eq!(listing(&mut world_of("{\"a\": 1}\n#", &options(maze(), "maze")).0), ["0,0,0 stone"]);
    let signed =
        options(maze().with_extension("json").with_signature(|head| head.starts_with(b"{\"maze")), "json");
    assert_eq!(listing(&mut world_of("{\"maze\": 1}\n#", &signed).0), ["0,0,0 stone"]);
    assert!(matches!(import(b"{\"a\": 1}\n#", &signed, |_, _| {}), Err(ImportError::Tiled(_))));
}

#[test]
fn its_errors_and_its_name_reach_the_user() {
    assert_refused("maze\n#\n#x", &options(maze(), "maze"), "line 3: `x` means nothing");
    assert_refused("maze\n#", &options(maze(), "txt"), "it is not a maze");
    let endless = Importer::new("all", |_, _, out| {
        let stone = out.tile("stone")?;
        out.fill(CellBox::EVERYWHERE, stone)
    });
    let refused = import(b"x", &options(endless.with_extension("all"), "all"), |_, _| {});
    assert!(matches!(refused, Err(ImportError::World(_))), "{refused:?}");
}
