//! Changing the open tileset: in its file, in the world, and in the history.

use super::files::{Running, level, saved_kind};
use super::live::Served;
use super::{FIELD, Hand, errors, says};
use crate::document::TilesetHome;
use crate::session::{Dialog, Export, NewWorld, Source, Step};
use crate::toml_text::{own_style, set};
use std::path::{Path, PathBuf};
use tempfile::TempDir;
use tilecraft::codec::file::IfExists;
use tilecraft::{Settings, Tileset, Url, World, script};

const ROAD: &str = "path lane road 0,-4 0,4\n";
const TEXT: &str = "\u{FEFF}# Ours\r\nextends = 'starter'\r\n\r\n[kinds.slab]\r\nmodel = 'slab.obj'\r\n\r\n\
    [styles.road]\r\ntype = 'path'\r\nstraight = 'slab' # plain\r\n";

/// A level with a road, and its tileset's file.
pub(super) fn with_file() -> (TempDir, PathBuf, PathBuf) {
    let folder = TempDir::new().unwrap();
    let (path, file) = (folder.path().join("level.tcw"), folder.path().join("set.toml"));
    std::fs::write(&file, TEXT).unwrap();
    std::fs::write(folder.path().join("slab.obj"), "v 0 0 0\nv 0 0 1\nv 1 0 0\nf 1 2 3\n").unwrap();
    let mut world = World::with_settings(Settings::default(), Tileset::open(&file).unwrap()).unwrap();
    script::run_blocking(&mut world, &format!("{FIELD}{ROAD}")).unwrap();
    world.save_as(&path, IfExists::Refuse).unwrap();
    (folder, path, file)
}

fn pave(hand: &mut Hand, kind: &str) {
    hand.attempt(|document| {
        document.edit_tileset("Pave", |toml| {
            own_style(toml, "road")?;
            set(toml, &["styles", "road", "straight"], kind)
        })
    });
}

fn read(file: &Path) -> String {
    std::fs::read_to_string(file).unwrap()
}

#[test]
fn a_change_is_written_back_and_undone_among_other_steps_while_the_view_stays() {
    let (_folder, path, file) = with_file();
    let mut running = Running::open(&path);
    running.until(|own| own.hand.world().asset_progress().is_done());
    let epoch = running.hand.epoch;
    pave(&mut running.hand, "paving");
    assert_eq!(read(&file), TEXT.replace("'slab' #", "\"paving\" #"));
    assert!(!running.hand.is_unsaved() && running.hand.kind([0, 0, 0]) == "paving");
    let world = running.hand.world();
    assert_eq!(world.model(world.tile("slab").unwrap()).triangles().count(), 1);
    running.hand.step_back(1);
    assert!(!running.hand.is_unsaved() && read(&file) == TEXT);
    running.hand.step_back(-1);

    running.draw("stone", [5, 5]);
    assert_eq!(running.hand.steps(), ["Draw", "Pave"]);
    running.hand.step_back(2);
    assert_eq!([running.hand.kind([0, 0, 0]), read(&file)], ["slab", TEXT]);
    running.hand.step_back(-2);
    assert_eq!([running.hand.kind([0, 0, 0]), running.hand.kind([5, 0, 5])], ["paving", "stone"]);
    assert_eq!((errors(&running.hand).len(), running.hand.epoch), (0, epoch));
}

#[test]
fn a_drag_is_one_step_and_a_mistake_changes_nothing() {
    let (_folder, path, file) = with_file();
    let mut hand = Running::open(&path).hand;
    hand.document.begin_gesture();
    ["paving", "nonsense", "crossing"].into_iter().for_each(|kind| pave(&mut hand, kind));
    assert!(errors(&hand)[0].contains("nonsense") && read(&file) == TEXT);
    hand.document.end_gesture().unwrap();
    assert!(hand.steps() == ["Pave"] && read(&file).contains("crossing"));
}

#[test]
fn what_someone_else_writes_to_the_file_is_never_replaced() {
    let (_folder, path, file) = with_file();
    let mut running = Running::open(&path);
    running.hand.document.begin_gesture();
    pave(&mut running.hand, "paving");
    let theirs = TEXT.replace("Ours", "All of theirs");
    std::fs::write(&file, &theirs).unwrap();
    assert!(running.hand.document.end_gesture().is_err());
    pave(&mut running.hand, "paving");
    assert!(says(&running.hand, "has changed on disk") && running.hand.steps().is_empty());
    assert_eq!([running.hand.kind([0, 0, 0]), read(&file)], ["slab", &theirs]);

    running.until(|own| says(&own.hand, "Reloaded"));
    pave(&mut running.hand, "paving");
    std::fs::write(&file, read(&file).replace("All of theirs", "Ours")).unwrap();
    running.until(|own| own.hand.world().tileset().text().contains("Ours"));
    running.hand.step_back(1);
    assert_eq!(read(&file), TEXT);
}

#[test]
fn a_tileset_with_no_file_is_kept_by_saves_and_autosaves() {
    let pack = |folder: &Path, path: &Path| {
        Running::open(path).ask(Step::Export(Export::Pack, folder.join("pack.tcw")));
        folder.join("pack.tcw")
    };
    let starters = ["level.tcw", "level.tct"].map(|name| {
        let (folder, path) = level(name);
        let mut world = World::open(&path).unwrap();
        script::run_blocking(&mut world, ROAD).unwrap();
        world.save().unwrap();
        (folder, path)
    });
    let (folder, path, _) = with_file();
    let packed = pack(folder.path(), &path);
    for (folder, path) in starters.into_iter().chain([(folder, packed)]) {
        let mut running = Running::open(&path);
        assert_eq!(running.hand.document.tileset_home(), TilesetHome::World);
        pave(&mut running.hand, "paving");
        running.autosave(folder.path());
        drop(running);

        let mut running = Running::start(folder.path(), Step::New(NewWorld::default()));
        let Some(Dialog::Recover(records)) = running.session.dialog.take() else {
            panic!("nothing is offered")
        };
        running.ask(Step::Recover(records[0].key.clone(), None));
        assert!(running.hand.is_unsaved() && saved_kind(&path, [0, 0, 0]) != "paving");
        running.ask(Step::Save);
        assert_eq!((errors(&running.hand), saved_kind(&path, [0, 0, 0])), (vec![], "paving".into()));
    }
}

#[test]
fn a_world_from_a_web_server_takes_its_changed_tileset_along_with_the_models() {
    let ((served, ..), folder) = (with_file(), TempDir::new().unwrap());
    let url = Url::new(&format!("{}/level.tcw?sig=secret", super::recovery::serve(served.path())));
    let (mut running, copy) =
        (Running::start(folder.path(), Step::Open(Source::Url(url))), folder.path().join("copy.tcw"));
    pave(&mut running.hand, "paving");
    running.ask(Step::SaveAs(copy.clone()));
    assert_eq!((errors(&running.hand), saved_kind(&copy, [0, 0, 0])), (vec![], "paving".into()));
    assert_eq!(
        World::open_read_only(&copy).unwrap().load_assets_blocking(tilecraft_formats::asset_decoder()),
        []
    );
}

#[test]
fn a_live_world_says_why_its_tileset_stays() {
    let (folder, served) = (TempDir::new().unwrap(), Served::new(""));
    let mut running = Running::start(folder.path(), Step::Open(Source::Url(served.url.clone())));
    pave(&mut running.hand, "paving");
    assert!(says(&running.hand, "its server's tileset"));
}
