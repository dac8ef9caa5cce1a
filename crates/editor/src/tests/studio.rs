//! Scripts, and an editor that a studio has built with its own brush, verb and importer.

use super::files::Running;
use super::live::Served;
use super::{Hand, errors, on, says};
use crate::session::{NewWorld, Source, Step};
use tempfile::TempDir;
use tilecraft::brush::{BrushType, CustomBrush, Shape, Spot, Tiles};
use tilecraft::script::Verb;
use tilecraft_formats::Importer;
use tilecraft_formats::heightmap::Encoding;
use tilecraft_studio::Studio;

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

fn farm() -> Studio {
    let sow = Verb::new("sow", "NAME", |world, words| {
        let (name, mut edit) = (words.word("NAME")?, world.brush_edit());
        edit.set_area(name, "wheat", &Shape::rect([0, 0], [3, 3]))?;
        Ok(edit.finish().into())
    });
    let drift = Importer::new("a drift", |_, _, out| {
        let snow = out.tile("snow")?;
        out.set([0, 0, 0], snow)
    });
    Studio::new()
        .with_brush_type(BrushType::new("crop", |keys| keys.tiles("plant").map(Crop)))
        .with_verb(sow)
        .with_importer(drift.with_extension("drift"))
}

#[test]
fn a_studios_brush_verb_and_importer_work_and_outlast_reopening_and_a_changed_style() {
    let folder = TempDir::new().unwrap();
    let [tileset, level, drift] = ["set.toml", "level.tcw", "a.drift"].map(|name| folder.path().join(name));
    let text = "extends = 'starter'\n[styles.wheat]\ntype = 'custom'\nbrush = 'crop'\nplant = 'sand'\n";
    std::fs::write(&tileset, text).unwrap();
    std::fs::write(&drift, "x").unwrap();
    let mut running = Running::start(folder.path(), Step::New(NewWorld { ground: 0, ..NewWorld::default() }));
    running.hand.studio = farm();
    let tileset = tileset.to_string_lossy().into_owned();
    running.ask(Step::New(NewWorld { ground: 32, is_smooth: false, tileset }));

    running.hand.run_script("sow field").unwrap();
    assert_eq!((running.hand.kind([1, 0, 1]), running.hand.steps()), ("sand".into(), vec!["Run sow"]));
    running.ask(Step::SaveAs(level.clone()));
    running.ask(Step::Open(Source::Path(level)));
    running.hand.pointer.shift = true;
    running.hand.stroke(&[on(0, 0), on(-4, 0), on(-8, 0)]);
    assert_eq!([[1, 0, 1], [-7, 0, 1]].map(|cell| running.hand.kind(cell)), ["", "sand"]);
    running.hand.document.set_tileset_text("Plant", &text.replace("sand", "stone")).unwrap();
    running.finish();
    assert_eq!(running.hand.kind([-7, 0, 1]), "stone");

    let source = Source::Path(drift);
    running
        .ask(Step::Discarding(Step::Import { source, encoding: Encoding::Grey, is_new_world: true }.into()));
    assert_eq!((running.hand.kind([0, 0, 0]), errors(&running.hand)), ("snow".into(), vec![]));
}

#[test]
fn a_script_is_one_step_or_changes_nothing() {
    let mut hand = Hand::on_field("");
    let failure = hand.run_script("fill 0,0,0 0,0,0 stone\nfill 1,0,0 1,0,0 ston").unwrap_err();
    assert!(format!("{failure:#}").contains("line 2"), "{failure:#}");
    assert_eq!((hand.kind([0, 0, 0]), hand.is_unsaved()), (String::new(), false));
    assert!(hand.run_script("# nothing\n").is_err());
    hand.run_script("copy 0,-1,0 1,-1,1").unwrap();
    assert!(says(&hand, "changed nothing"));

    hand.run_script("# A wall.\nfill 0,0,0 0,0,0 stone\npath lane road -9,4 9,4").unwrap();
    assert_eq!((hand.kind([0, 0, 4]), hand.steps()), ("road.straight".into(), vec!["Run fill"]));
    hand.step_back(1);
    assert_eq!([[0, 0, 0], [0, 0, 4]].map(|cell| hand.kind(cell)), ["", ""]);
}

#[test]
fn a_script_in_a_live_world_reaches_the_server() {
    let (folder, served) = (TempDir::new().unwrap(), Served::new(""));
    let join = || Running::start(folder.path(), Step::Open(Source::Url(served.url.clone())));
    let (mut writer, mut reader) = (join(), join());
    // Its chunks are out of sight, so the first tries only ask for them.
    writer.until(|own| own.hand.run_script("move 0,-1,0 0,-1,0 0,5,0\nfill 900,0,0 900,0,0 stone").is_ok());
    reader.until(|own| {
        writer.hand.settle();
        own.hand.kind([0, 5, 0]) == "grass"
    });
    assert_eq!(writer.hand.steps(), ["Run move"]);
}
