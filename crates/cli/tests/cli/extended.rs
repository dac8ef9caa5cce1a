//! A studio's own command, and the stock one on that studio's worlds.

use crate::Folder;
use std::process::ExitCode;
use tilecraft::brush::{BrushType, CustomBrush, Shape, Spot, Tiles};
use tilecraft::script::Verb;
use tilecraft_cli::Studio;
use tilecraft_formats::Importer;

#[derive(Debug)]
struct Crop(Tiles);

impl CustomBrush for Crop {
    fn rank(&self) -> i32 {
        700
    }

    fn reach(&self) -> u32 {
        0
    }

    fn paint(&self, spot: &mut Spot<'_, '_>) {
        if let Some(ground) = spot.ground([0, 0]) {
            spot.place(&self.0, ground + 1, 0);
        }
    }
}

fn studio() -> Studio {
    let sow = Verb::new("sow", "NAME", |world, words| {
        let (name, mut edit) = (words.word("NAME")?, world.brush_edit());
        edit.set_area(name, "wheat", &Shape::rect([0, 0], [1, 0]))?;
        Ok(edit.finish().into())
    });
    let plot = Importer::new("a plot", |_, _, out| {
        let dirt = out.tile("dirt")?;
        out.set([0, 0, 0], dirt)
    });
    Studio::new()
        .with_brush_type(BrushType::new("crop", |keys| keys.tiles("plant").map(Crop)))
        .with_verb(sow)
        .with_importer(plot.with_extension("plot"))
}

#[test]
fn the_stock_command_warns_of_a_studios_brush_and_leaves_it_for_the_studios_command() {
    let folder = Folder::new();
    folder.write(
        "set.toml",
        "extends = 'starter'\n[styles.wheat]\ntype = 'custom'\nbrush = 'crop'\nplant = 'sand'",
    );
    folder.write("a.plot", "x");
    let own = |line: &str| {
        let place = |word: &str| if word.contains('.') { folder.path(word) } else { word.into() };
        assert_eq!(
            tilecraft_cli::run_with(&studio(), line.split(' ').map(place)),
            ExitCode::SUCCESS,
            "{line}"
        );
    };
    own("studio import a.plot w.tcw --tileset set.toml");
    own("studio edit w.tcw sow field");

    let lacking = "the style `wheat` needs the brush type `crop`, which this program lacks";
    let dump = folder.run("dump w.tcw", "");
    assert!(dump.err.contains(lacking) && dump.out.lines().count() == 1, "{}", dump.err);
    assert!(folder.ok("check w.tcw").contains(&format!("warning: brush `field`: {lacking}")));
    folder.fails("edit w.tcw bake field", 1, lacking);
    folder.fails("edit w.tcw sow field", 2, "there is no verb `sow`");
    folder.ok("edit w.tcw fill 1,0,0 1,0,0 dirt");
    folder.ok("pack w.tcw pack.tcw");

    own("studio edit pack.tcw bake field");
    let baked = folder.run("dump pack.tcw", "");
    assert_eq!((baked.out.matches("sand").count(), &*baked.err), (2, ""));
}
