//! Kits and maps that come as folders, zips and loose files, and the roles of their pieces.

pub(super) mod art;
mod roles;

use super::files::Running;
use super::live::Served;
use super::{errors, says};
use crate::document::TilesetHome;
use crate::session::{Dialog, NewWorld, Offer, Source, Step};
use art::{Files, kit, under, zip};
use std::path::Path;
use tempfile::TempDir;
use tilecraft::grid::Look;
use tilecraft::stream::asset::{AssetPath, AssetSource};
use tilecraft::{Slot, World};

fn zipped(files: &Files) -> Source {
    Source::Bytes("town.zip".into(), zip(files).into())
}

/// As a browser is given them.
fn loose(files: Files) -> Source {
    Source::Several(files.into_iter().map(|(name, bytes)| Source::Bytes(name, bytes.into())).collect())
}

impl Running {
    fn empty(folder: &Path) -> Self {
        Self::start(folder, Step::New(NewWorld { ground: 8, ..NewWorld::default() }))
    }

    fn drop_in(&mut self, source: Source) -> Option<Dialog> {
        self.session.take_file(source);
        self.finish();
        self.session.dialog.take()
    }

    fn offered(&mut self, source: Source) -> Offer {
        let Some(Dialog::Offer(offer)) = self.drop_in(source) else { panic!("{:?}", errors(&self.hand)) };
        offer
    }

    fn take_kit(&mut self, source: Source, is_new_world: bool) {
        let offer = self.offered(source);
        self.ask(Step::Kit { offer, is_new_world });
    }

    fn with_kit(folder: &Path, source: Source) -> Self {
        let mut running = Self::empty(folder);
        running.take_kit(source, true);
        running
    }

    fn lay_road(&mut self, style: &str) {
        self.hand
            .document
            .edit_brushes("Path", |edit| edit.add_path("main", style, &[[0, 0], [3, 0], [3, 3]]))
            .unwrap();
    }

    /// Fails unless all the art loads. Says whether a kind has a texture.
    fn has_textured(&mut self, kind: &str) -> bool {
        self.until(|own| own.hand.world().asset_progress().is_done());
        assert_eq!(errors(&self.hand), [""; 0]);
        let model = self.hand.world().model(self.hand.world().tile(kind).unwrap());
        model.parts.iter().any(|part| part.material.texture.is_some())
    }

    fn recovered(folder: &Path) -> Self {
        let mut running = Self::empty(folder);
        let Some(Dialog::Recover(records)) = running.session.dialog.take() else {
            panic!("nothing was offered")
        };
        running.ask(Step::Recover(records[0].key.clone(), None));
        running
    }
}

#[test]
fn a_zip_is_drawn_with_at_once_and_its_world_is_recovered_and_saved_with_it() {
    let mut files = under("Town Kit/Models/OBJ format", kit());
    files.extend(
        [
            "__MACOSX/Town Kit/._1.obj",
            "Town Kit/.DS_Store",
            "Town Kit/Icon\r",
            "Town Kit/Models/FBX format/1.fbx",
        ]
        .map(|name| (name.into(), vec![0; 9])),
    );
    let folder = TempDir::new().unwrap();
    let mut running = Running::with_kit(folder.path(), zipped(&files));
    assert!(running.session.shows_kit && running.hand.document.name == "town");
    running.lay_road("road");
    assert_eq!([[1, 0, 0], [3, 0, 0], [0, 0, 0]].map(|cell| running.hand.kind(cell)), ["1", "2", "5"]);
    running.autosave(folder.path());
    drop(running);

    let mut running = Running::recovered(folder.path());
    for name in ["level.tcw", "level.tct"] {
        assert!(running.has_textured("6"));
        running.ask(Step::SaveAs(folder.path().join(name)));
        drop(running);
        running = Running::open(&folder.path().join(name));
        assert_eq!(running.hand.kind([3, 0, 0]), "2");
    }
    assert!(running.has_textured("6"));
    assert_eq!(running.hand.world().tileset().asset_source().list().len(), 12, "it holds only the art");
}

#[test]
fn a_folder_gets_a_tileset_once_and_its_new_models_later() {
    let folder = TempDir::new().unwrap();
    let (home, file) = (folder.path().join("town"), folder.path().join("town/tileset.toml"));
    art::write(&home, &kit());
    let mut running = Running::with_kit(folder.path(), Source::Path(home.clone()));
    assert_eq!(running.hand.document.tileset_home(), TilesetHome::File(file.canonicalize().unwrap()));
    running.lay_road("road");
    running.ask(Step::SaveAs(home.join("level.tcw")));
    drop(running);

    let edited = format!("# Mine.\n{}", std::fs::read_to_string(&file).unwrap());
    std::fs::write(&file, &edited).unwrap();
    std::fs::copy(home.join("9.obj"), home.join("11.obj")).unwrap();
    let mut running = Running::with_kit(folder.path(), Source::Path(home.clone()));
    assert_eq!(std::fs::read_to_string(&file).unwrap(), edited);
    let offer = running.offered(Source::Path(home.clone()));
    running.drop_in(offer.source(&offer.levels[0]));
    assert_eq!(running.hand.kind([3, 0, 0]), "2");
    running.take_kit(Source::Path(home.clone()), false);
    assert!(says(&running.hand, "Added one model") && !running.has_textured("11"));

    // Another kit's files are copied, and replace none.
    running.take_kit(zipped(&kit().split_off(5)), false);
    assert!(running.has_textured("6.2") && home.join("town/Textures/plaster.png").exists());
    assert!(std::fs::read_to_string(&file).unwrap().starts_with("# Mine.\n"));
}

#[test]
fn loose_models_join_a_world_that_holds_its_tileset_and_are_recovered() {
    let folder = TempDir::new().unwrap();
    let mut running = Running::empty(folder.path());
    let mut files = kit();
    files.iter_mut().for_each(|(name, _)| *name = name.replace("Textures/plaster", "Plaster"));
    running.take_kit(loose(files), false);
    assert!(running.has_textured("6") && running.hand.world().tile("grass").is_ok());
    running.autosave(folder.path());
    drop(running);
    assert!(Running::recovered(folder.path()).has_textured("6"));
}

#[test]
fn a_world_that_comes_with_its_tileset_s_folder_holds_it() {
    let folder = TempDir::new().unwrap();
    let text = "[kinds.wall]\nmodel = \"6.obj\"\n";
    let mut files = under("art", [kit(), vec![("set.toml".into(), text.into())]].concat());
    art::write(folder.path(), &files);
    let new = NewWorld {
        tileset: folder.path().join("art/set.toml").to_str().unwrap().into(),
        ..NewWorld::default()
    };
    Running::start(folder.path(), Step::New(new)).ask(Step::SaveAs(folder.path().join("one.tcw")));
    files.push(("one.tcw".into(), std::fs::read(folder.path().join("one.tcw")).unwrap()));

    let elsewhere = TempDir::new().unwrap();
    let mut running = Running::empty(elsewhere.path());
    let offer = running.offered(loose(under("game", files)));
    running.drop_in(offer.source(&offer.levels[0]));
    assert!(
        running.has_textured("wall") && running.hand.world().holds_tileset() && !running.hand.is_unsaved()
    );
}

#[test]
fn a_tiled_map_comes_with_its_tileset_and_image_in_folders_or_without() {
    let map = r#"<map orientation="orthogonal" width="1" height="1" tilewidth="8" tileheight="8">
        <tileset firstgid="1" source="../sets/town.tsx"/>
        <layer name="ground" width="1" height="1"><data encoding="csv">1</data></layer></map>"#;
    let set = r#"<tileset name="town" tilewidth="8" tileheight="8" tilecount="1" columns="1">
        <image source="../art/sheet.png" width="8" height="8"/></tileset>"#;
    let files: Files = vec![
        ("maps/one.tmx".into(), map.into()),
        ("sets/town.tsx".into(), set.into()),
        ("art/sheet.png".into(), art::picture([200, 30, 30, 255])),
        ("old/sheet.png".into(), art::picture([0, 0, 0, 255])),
    ];
    let flat = files[..3]
        .iter()
        .map(|(name, bytes)| (name.split_once('/').unwrap().1.into(), bytes.clone()))
        .collect();
    let folder = TempDir::new().unwrap();
    art::write(&folder.path().join("game"), &files);
    for source in
        [zipped(&files), loose(under("game", files)), loose(flat), Source::Path(folder.path().join("game"))]
    {
        let mut running = Running::empty(TempDir::new().unwrap().path());
        let Some(Dialog::Import(source, encoding)) = running.drop_in(source) else {
            panic!("it is not imported")
        };
        running.ask(Step::Import { source, encoding, is_new_world: true });
        let world = running.hand.world();
        let tile = world.tile("town.0").unwrap();
        assert!(matches!(world.kinds()[tile.kind()].look, Look::Cube(_)));
        assert_eq!((world.colour(tile), errors(&running.hand)), ([200, 30, 30, 255], vec![]));
    }
}

#[test]
fn a_bad_zip_is_told_and_changes_nothing() {
    let named = |name: &str| zip(&vec![(name.into(), b"text".to_vec())]);
    let (whole, small) = (zip(&kit()), zip(&vec![("1.obj".into(), vec![b'\n'; 100_000])]));
    // Changes a field of the last file in the list at a zip's end.
    let changed = |field: usize, value: &[u8]| {
        let (mut bytes, at) =
            (small.clone(), small.windows(4).rposition(|own| own == b"PK\x01\x02").unwrap() + field);
        bytes[at..at + value.len()].copy_from_slice(value);
        bytes
    };
    let cases = [
        (whole[..whole.len() / 2].to_vec(), "town.zip: it is not a zip, or its end is missing"),
        (named("../../1.obj"), "leads out of it"),
        (named("readme.txt"), "has no models"),
        (named("1.fbx"), "export them from Blender"),
        (changed(8, &[1]), "it has a password"),
        (changed(10, &[14]), "the zip packs it by"),
        (changed(16, &[0; 4]), "1.obj: it is damaged in the zip"),
        (changed(24, &[9, 0, 0, 0]), "1.obj: it is damaged in the zip"),
        (changed(24, &[0, 0, 0, 0xF0]), "unpacks to more than 2 GiB"),
    ];
    let folder = TempDir::new().unwrap();
    let mut running = Running::empty(folder.path());
    for (bytes, words) in cases {
        if let Some(Dialog::Offer(offer)) = running.drop_in(Source::Bytes("town.zip".into(), bytes.into())) {
            running.ask(Step::Kit { offer, is_new_world: true });
        }
        assert!(says(&running.hand, words), "{words}: {:?}", errors(&running.hand));
        assert_eq!(running.hand.document.name, "untitled");
        running.hand.notices.0.clear();
    }
    for place in 0..small.len() {
        let mut bytes = small.clone();
        bytes[place] ^= 0xFF;
        let bundle = crate::bundle::Bundle::open(Source::Bytes("a.zip".into(), bytes.into()));
        let read = bundle.ok().and_then(|bundle| bundle.read(&AssetPath::new("1.obj").unwrap()).ok());
        assert!(read.is_none_or(|bytes| bytes == vec![b'\n'; 100_000]), "byte {place}");
    }
}

#[test]
fn a_live_world_is_joined_with_its_art_by_the_url_alone() {
    let folder = TempDir::new().unwrap();
    art::write(&folder.path().join("town"), &kit());
    Running::with_kit(folder.path(), Source::Path(folder.path().join("town")))
        .ask(Step::SaveAs(folder.path().join("w.tcw")));
    let served = Served::start(World::open(folder.path().join("w.tcw")).unwrap(), 0, "a-secret");
    std::fs::remove_dir_all(folder.path().join("town")).unwrap();

    let mut running = Running::start(folder.path(), Step::opening(Source::Url(served.url.clone())));
    assert!(running.has_textured("6"));
    running.ask(Step::SaveAs(folder.path().join("copy.tcw")));
    let mut copy = Running::open(&folder.path().join("copy.tcw"));
    assert!(copy.has_textured("6"));
    assert_eq!(super::kind_in(&mut copy.hand, Slot::Body, [0, -1, 0]), "ground");
}
