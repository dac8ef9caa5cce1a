//! Opening, saving, importing, exporting and recovering.

use super::{FIELD, Hand, errors, on, world_of};
use crate::document::Origin;
use crate::host::Shelf;
use crate::selection::Selection;
use crate::session::{Dialog, Export, NewWorld, Purpose, Session, Source, Step};
use crate::tools::ToolKind;
use std::path::{Path, PathBuf};
use std::time::Duration;
use tempfile::TempDir;
use tilecraft::codec::file::IfExists;
use tilecraft::document::Side;
use tilecraft::placed::Transform;
use tilecraft::{CellBox, Slot, World, script};

pub(super) struct Running {
    pub(super) hand: Hand,
    pub(super) session: Session,
}

impl Running {
    pub(super) fn start(folder: &Path, first: Step) -> Self {
        let mut session = Session::new(Shelf::new(folder.join("autosaves")), first);
        session.has_dialogs = false;
        let mut running = Self { hand: Hand::new(""), session };
        running.finish();
        running
    }

    pub(super) fn open(path: &Path) -> Self {
        Self::start(path.parent().unwrap(), Step::opening(Source::Path(path.into())))
    }

    /// Runs frames until something holds. The limit is only there to end a test that would hang.
    pub(super) fn until(&mut self, mut holds: impl FnMut(&mut Self) -> bool) {
        for _ in 0..30_000 {
            self.session.update(&mut self.hand);
            self.hand.settle();
            if holds(self) {
                return;
            }
            std::thread::sleep(Duration::from_millis(4));
        }
        panic!("it never came to that: {:?}", errors(&self.hand));
    }

    pub(super) fn finish(&mut self) {
        self.until(|own| own.session.is_idle());
        let camera = &mut self.hand.rig.camera;
        (camera.target, camera.distance, camera.pitch, camera.yaw) = ([0.0; 3], 40.0, 80.0, 0.0);
    }

    pub(super) fn ask(&mut self, step: Step) -> Option<Dialog> {
        self.session.request(step);
        self.finish();
        self.session.dialog.take()
    }

    pub(super) fn draw(&mut self, kind: &str, [x, z]: [i32; 2]) {
        self.hand.take(ToolKind::Draw, kind);
        self.hand.stroke(&[on(x, z)]);
    }

    pub(super) fn autosave(&mut self, folder: &Path) {
        self.until(|own| autosaves(folder) > 0 && own.session.is_idle());
    }
}

pub(super) fn autosaves(folder: &Path) -> usize {
    let files = std::fs::read_dir(folder.join("autosaves")).into_iter().flatten().flatten();
    files.filter(|file| file.path().extension().is_some_and(|extension| extension == "autosave")).count()
}

pub(super) fn level(name: &str) -> (TempDir, PathBuf) {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join(name);
    world_of(FIELD).save_as(&path, IfExists::Refuse).unwrap();
    (folder, path)
}

pub(super) fn saved_kind(path: &Path, cell: [i32; 3]) -> String {
    let mut world = World::open_read_only(path).unwrap();
    let tile = world.blocking(|world| world.composed(Slot::Body, cell)).unwrap();
    tile.map_or(String::new(), |tile| world.kinds()[tile.kind()].name.clone())
}

#[test]
fn either_form_is_edited_and_saved() {
    for name in ["level.tcw", "level.tct"] {
        let (_folder, path) = level(name);
        let mut running = Running::open(&path);
        running.draw("stone", [1, 2]);
        assert_eq!(saved_kind(&path, [1, 0, 2]), "");
        running.ask(Step::Save);
        assert_eq!(saved_kind(&path, [1, 0, 2]), "stone");
        assert!(!running.hand.is_unsaved());
    }
}

#[test]
fn unsaved_work_is_asked_about_and_a_new_world_is_saved_before_it_is_left() {
    let folder = TempDir::new().unwrap();
    let mut running =
        Running::start(folder.path(), Step::New(NewWorld { ground: 16, ..NewWorld::default() }));
    running.draw("stone", [1, 2]);
    let Some(Dialog::Unsaved(step)) = running.ask(Step::Quit) else { panic!("it did not ask") };
    assert!(!running.session.has_quit());

    running.session.after_save = Some(step);
    assert!(
        matches!(running.ask(Step::Save), Some(Dialog::Path(Purpose::SaveAs, name)) if name == "untitled.tcw")
    );
    running.session.take_path(Purpose::SaveAs, folder.path().join("my level"), false);
    running.until(|own| own.session.has_quit());
    assert_eq!(saved_kind(&folder.path().join("my level.tcw"), [1, 0, 2]), "stone");
    assert_eq!(autosaves(folder.path()), 0);
}

#[test]
fn a_save_that_fails_keeps_the_work_and_does_not_go_on_to_quit() {
    let (folder, path) = level("level.tcw");
    let mut running = Running::open(&path);
    running.draw("stone", [1, 2]);
    running.session.after_save = Some(Step::Quit);
    running.ask(Step::SaveAs(folder.path().join("missing/level.tcw")));
    assert!(errors(&running.hand)[0].starts_with("Nothing was saved"));
    assert!(running.hand.is_unsaved() && running.session.after_save.is_none() && !running.session.has_quit());
}

#[test]
fn another_file_is_not_replaced_unasked() {
    let (folder, path) = level("level.tcw");
    let mut running = Running::start(folder.path(), Step::New(NewWorld { ground: 0, ..NewWorld::default() }));
    running.session.take_path(Purpose::SaveAs, folder.path().join("level"), true);
    running.finish();
    assert!(matches!(running.session.dialog, Some(Dialog::Replace(..))));
    assert_eq!(saved_kind(&path, [0, -1, 0]), "grass");
}

#[test]
fn a_file_that_cannot_be_opened_leaves_the_open_world() {
    let (folder, path) = level("level.tcw");
    std::fs::write(folder.path().join("bad.tcw"), "not a world").unwrap();
    let mut running = Running::open(&path);
    running.ask(Step::Open(Source::Path(folder.path().join("bad.tcw"))));
    assert!(errors(&running.hand)[0].contains("bad.tcw"));
    assert_eq!((running.hand.kind([0, -1, 0]), &*running.hand.document.name), ("grass".into(), "level.tcw"));
}

#[test]
fn work_is_recovered_after_a_crash_whether_or_not_it_had_a_file() {
    for has_file in [true, false] {
        let (folder, path) = level("level.tcw");
        let new = || Step::New(NewWorld { ground: 16, ..NewWorld::default() });
        let mut crashing = if has_file { Running::open(&path) } else { Running::start(folder.path(), new()) };
        crashing.draw("stone", [1, 2]);
        crashing.hand.set_tool(ToolKind::Path);
        [on(-5, -5), on(5, -5)].into_iter().for_each(|point| crashing.hand.stroke(&[point]));
        crashing.autosave(folder.path());
        assert!(Running::start(folder.path(), new()).session.dialog.is_none(), "its editor is still running");
        drop(crashing);

        let mut running = Running::start(folder.path(), new());
        let Some(Dialog::Recover(records)) = running.session.dialog.take() else {
            panic!("nothing was offered")
        };
        running.ask(Step::Recover(records[0].key.clone(), None));
        let cells = [[1, 0, 2], [0, 0, -5], [7, -1, 7]].map(|cell| running.hand.kind(cell));
        assert_eq!(cells, ["stone", "road.straight", "grass"]);
        assert_eq!(matches!(running.hand.document.origin, Origin::File(_)), has_file);
        assert_eq!(saved_kind(&path, [1, 0, 2]), "");

        running.ask(Step::SaveAs(folder.path().join("kept.tcw")));
        running.until(|_| autosaves(folder.path()) == 0);
    }
}

#[test]
fn a_text_file_that_changed_on_disk_is_merged_and_conflicts_are_asked_about() {
    let (_folder, path) = level("level.tct");
    // As git replaces a file.
    let elsewhere = |edit: &str| {
        let (mut world, other) = (World::open_read_only(&path).unwrap(), path.with_file_name("other.tct"));
        script::run_blocking(&mut world, edit).unwrap();
        world.save_as(&other, IfExists::Refuse).unwrap();
        std::fs::rename(other, &path).unwrap();
    };
    let mut running = Running::open(&path);
    running.draw("stone", [1, 2]);
    elsewhere("fill 5,0,5 5,0,5 sand");
    assert!(running.ask(Step::Save).is_none());
    assert_eq!([saved_kind(&path, [1, 0, 2]), running.hand.kind([5, 0, 5])], ["stone", "sand"]);

    running.draw("stone", [-4, -4]);
    elsewhere("fill -4,0,-4 -4,0,-4 snow");
    assert!(matches!(running.ask(Step::Save), Some(Dialog::Conflicts(list)) if list.len() == 1));
    assert_eq!(saved_kind(&path, [-4, 0, -4]), "snow");
    // However the question is put off, the file is not simply written over.
    assert!(matches!(running.ask(Step::Save), Some(Dialog::Conflicts(_))));
    assert!(matches!(running.ask(Step::SaveAs(path.clone())), Some(Dialog::Conflicts(_))));
    running.ask(Step::Merge(Some(Side::Ours)));
    assert_eq!(saved_kind(&path, [-4, 0, -4]), "stone");
}

#[test]
fn every_export_is_written_and_an_import_is_one_step() {
    let (folder, path) = level("level.tcw");
    let mut running = Running::open(&path);
    running.draw("stone", [1, 2]);
    let file = |export: Export| folder.path().join(format!("out.{}", export.extension()));
    Export::ALL.into_iter().for_each(|export| _ = running.ask(Step::Export(export, file(export))));
    assert_eq!(errors(&running.hand), [""; 0]);
    assert!(std::fs::read(file(Export::Glb)).unwrap().starts_with(b"glTF"));
    assert_eq!(saved_kind(&file(Export::Pack), [1, 0, 2]), "stone");
    assert!(running.hand.is_unsaved());

    for export in [Export::Vox, Export::Kogama] {
        let source = Source::Path(file(export));
        running.ask(Step::Import { source, encoding: Default::default(), is_new_world: false });
        assert!(matches!(running.hand.selection, Selection::Box(area) if area.size() == [32, 4, 32]));
        assert_eq!(running.hand.steps(), ["Import", "Draw"]);
        running.hand.step_back(1);
    }
}

#[test]
fn a_tileset_reloads_when_it_changes_and_a_broken_one_is_told_and_left_out() {
    let folder = TempDir::new().unwrap();
    let file = folder.path().join("set.toml");
    let write = |text: &str| std::fs::write(&file, format!("extends = \"starter\"\n{text}")).unwrap();
    let colour = |own: &mut Running| own.hand.world().colour(own.hand.world().tile("moss").unwrap());
    write("[kinds.moss]\ncolour = \"#102030\"");
    let new = NewWorld { tileset: file.to_str().unwrap().into(), ground: 16, is_smooth: false };
    let mut running = Running::start(folder.path(), Step::New(new));
    running.draw("moss", [1, 2]);

    write("[kinds.moss]\ncolour = ");
    running.until(|own| !errors(&own.hand).is_empty());
    assert!(errors(&running.hand)[0].contains("set.toml"));
    assert_eq!(colour(&mut running)[..3], [0x10, 0x20, 0x30]);

    write("[kinds.fern]\ncolour = \"#00ff00\"\n[kinds.moss]\ncolour = \"#405060\"");
    running.until(|own| colour(own)[..3] == [0x40, 0x50, 0x60]);
    assert_eq!((running.hand.kind([1, 0, 2]), errors(&running.hand).len()), ("moss".into(), 0));

    std::fs::create_dir(folder.path().join("levels")).unwrap();
    let path = folder.path().join("levels/one.tcw");
    running.ask(Step::SaveAs(path.clone()));
    assert_eq!(World::open_read_only(&path).unwrap().settings().tileset.as_deref(), Some("../set.toml"));
    running.hand.step_back(1);
    assert_eq!(running.hand.kind([1, 0, 2]), "");
}

#[test]
fn a_second_editor_of_one_file_cannot_write_over_the_first_one_s_work() {
    let (_folder, path) = level("level.tcw");
    let (mut first, mut second) = (Running::open(&path), Running::open(&path));
    assert!(errors(&second.hand)[0].contains("open to read"));
    second.hand.notices.0.clear();
    first.draw("stone", [1, 2]);
    first.ask(Step::Save);
    drop(first);

    second.draw("sand", [5, 5]);
    assert!(
        matches!(second.ask(Step::Save), Some(Dialog::Path(_, name)) if name.ends_with("level-copy.tcw"))
    );
    second.ask(Step::SaveAs(path.clone()));
    assert!(errors(&second.hand)[0].contains("another name"));
    assert_eq!(saved_kind(&path, [1, 0, 2]), "stone");
}

#[test]
fn a_world_whose_tileset_is_gone_opens_and_keeps_its_tiles() {
    let folder = TempDir::new().unwrap();
    let (set, path) = (folder.path().join("set.toml"), folder.path().join("level.tcw"));
    std::fs::write(
        &set,
        "[kinds.grass.block]\nlayers = [[\"m\"]]\nkey = { m = \"moss\" }\n[kinds.moss]\ncolour = \"#102030\"",
    )
    .unwrap();
    let new = NewWorld { tileset: set.to_str().unwrap().into(), ground: 8, is_smooth: false };
    Running::start(folder.path(), Step::New(new)).ask(Step::SaveAs(path.clone()));
    std::fs::remove_file(set).unwrap();
    let mut running = Running::open(&path);
    assert!(errors(&running.hand)[0].contains("set.toml"));
    assert_eq!(running.hand.kind([0, -1, 0]), "moss");
}

#[test]
fn work_is_autosaved_at_once_before_play_even_where_nothing_could_be_opened() {
    let folder = TempDir::new().unwrap();
    let mut crashing = Running::open(&folder.path().join("typo.tcw"));
    crashing.hand.notices.0.clear();
    crashing.draw("stone", [0, 0]);
    crashing.hand.rig.camera.target = on(0, 0).with_y(1.0).into();
    crashing.hand.toggle_play();
    crashing.finish();
    assert!(crashing.hand.play.is_some());
    drop(crashing);

    let mut running = Running::open(&folder.path().join("typo.tcw"));
    let Some(Dialog::Recover(records)) = running.session.dialog.take() else { panic!("nothing was offered") };
    running.ask(Step::Recover(records[0].key.clone(), None));
    assert_eq!(running.hand.kind([0, 0, 0]), "stone");
}

#[test]
fn edits_that_cannot_reach_their_server_are_autosaved_and_saved_as_a_copy() {
    let (folder, served) = (TempDir::new().unwrap(), super::live::Served::new(""));
    let mut running = Running::start(folder.path(), Step::Open(Source::Url(served.url.clone())));
    drop(served);
    running.until(|own| !own.hand.document.replica().unwrap().has_joined());
    running.draw("stone", [1, 2]);
    running.autosave(folder.path());
    assert!(matches!(running.ask(Step::Save), Some(Dialog::Path(..))));
    running.ask(Step::SaveAs(folder.path().join("copy.tcw")));
    assert_eq!(
        [[1, 0, 2], [9, -1, 9]].map(|cell| saved_kind(&folder.path().join("copy.tcw"), cell)),
        ["stone", "grass"]
    );
}

#[test]
fn an_import_is_dragged_and_turned_without_what_it_landed_among() {
    let (folder, path) = level("level.tcw");
    let map = r#"{"type":"map","orientation":"orthogonal","width":7,"height":7,"tilewidth":8,"tileheight":8,
        "tilesets":[{"firstgid":1,"name":"set","tilewidth":8,"tileheight":8,"tilecount":1,"columns":1}],
        "layers":[{"type":"tilelayer","name":"walls","width":7,"height":7,"data":[TILES]},
        {"type":"objectgroup","name":"things","objects":[{"id":1,"name":"chest","x":4,"y":4,"point":true}]}]}"#;
    std::fs::write(folder.path().join("map.tmj"), map.replace("TILES", &["1"; 49].join(","))).unwrap();
    let mut running = Running::open(&path);
    let before = "fill 1,0,1 1,0,1 floor\nfill 2,0,0 2,0,0 tree.oak\narea hall room --rect -2,-2 0,0";
    script::run_blocking(running.hand.document.world_mut(), before).unwrap();
    let start =
        crate::objects::place(&mut running.hand.document, "marker", Transform::at([1.5, 0.0, 1.5])).unwrap();
    let seen = |own: &mut Running| {
        let mut cells = CellBox::new([-4, -1, -4], [4, 1, 4]).iter();
        let slots = std::iter::from_fn(|| cells.next()).flat_map(|cell| Slot::ALL.map(|slot| (slot, cell)));
        Vec::from_iter(slots.map(|(slot, cell)| super::kind_in(&mut own.hand, slot, cell.to_array())))
    };
    let (before, objects) = (seen(&mut running), running.hand.world().objects().len());

    let source = Source::Path(folder.path().join("map.tmj"));
    running.ask(Step::Import { source, encoding: Default::default(), is_new_world: false });
    running.hand.notices.0.clear();
    let imported = running.hand.world().objects().len();
    assert!(seen(&mut running) != before && imported > objects + 1);
    running.hand.stroke(&[on(0, 0).with_y(1.0), on(2, 0).with_y(1.0)]);
    running.hand.tweak(crate::selection::Tweak::Turn);
    running.hand.stroke(&[on(2, 0).with_y(1.0), on(11, 0).with_y(1.0)]);

    assert_eq!(seen(&mut running), before);
    assert_eq!(crate::objects::transform(running.hand.world(), start).unwrap().position, [1.5, 0.0, 1.5]);
    assert_eq!(running.hand.count(Slot::Body, CellBox::new([5, 0, -5], [16, 0, 5]), ""), 49);
    let chest = running.hand.world().objects().named("chest").next().unwrap();
    assert!(Transform::of(chest.data()).unwrap().position[0] > 7.0);
    assert_eq!(running.hand.world().objects().len(), imported);
    assert_eq!(running.hand.steps()[..4], ["Move", "Turn", "Move", "Import"]);
}
