//! Files of each released format, which every later version must go on opening. They are never made again.

use crate::game::{decals, heat, id, put, run};
use crate::text_form::{ODD, with_everything};
use crate::tiles;
use std::path::{Path, PathBuf};
use tilecraft::codec::Bytes;
use tilecraft::codec::file::FileReader;
use tilecraft::document::{Document, diff};
use tilecraft::grid::Texture;
use tilecraft::morsels::{Object, Value};
use tilecraft::placed::Transform;
use tilecraft::stream::asset::{AssetPath, AssetSource, DecodeError, Embedded};
use tilecraft::{
    Asset, CellBox, CellPos, ChunkSize, GeneratorId, Loose, Model, ModelNode, Orientation, Settings, Slot,
    Tileset, Transaction, View, World,
};

const VERSIONS: [&str; 4] = ["1.0", "1.1", "1.2", "1.3"];

pub(crate) fn sample(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/samples").join(name)
}

fn text(name: &str) -> String {
    std::fs::read_to_string(sample(name)).unwrap()
}

/// The pack's texture is one pixel, as its four bytes, and its model is one empty node.
fn decode(path: &AssetPath, bytes: Bytes, _: &dyn AssetSource) -> Result<Asset, DecodeError> {
    Ok(match path.as_str() {
        "lamp.model" => {
            let mut model = Model::default();
            model.nodes.push(ModelNode::new("glass", None));
            Asset::Model(model)
        }
        _ => Asset::Texture(Texture::new(1, 1, vec![bytes[..].try_into()?]).ok_or("not a texture")?),
    })
}

/// The world that the samples were saved from, made anew from the tileset and the script. In 1.0 it has a path to
/// its tileset. Since 1.1 it has none, and `begin` generates some ground.
fn level(path: Option<&str>, begin: impl FnOnce(&mut World)) -> World {
    let assets = [("sign.rgba", vec![10, 20, 30, 255]), ("lamp.model", vec![])]
        .into_iter()
        .fold(Embedded::new(), |all, (path, bytes)| all.with(AssetPath::new(path).unwrap(), bytes));
    let tileset = Tileset::from_toml(&text("1.0.toml")).unwrap().with_assets(assets);
    let settings = Settings::default().with_chunk_size(ChunkSize::new(8, 8, 8).unwrap());
    let settings =
        path.into_iter().fold(settings.with_cell_size(tileset.cell_size()), Settings::with_tileset);
    let mut world = World::with_settings(settings, tileset).unwrap();
    begin(&mut world);
    let mut world = with_everything(world);
    run(&mut world, &text("1.0.script"));
    let (brick, _) = world.micro_tiles(Slot::WallZ, [-9, 1, -9]).unwrap()[0];
    let chipped = world.restyling([(brick, 1)]).unwrap();
    world.apply(&chipped).unwrap();
    put(&mut world, [(id(4), Some(Transform::at([1.5, 0.5, -2.25]).on(Object::new("spawn"))))]);
    world
}

/// Since 1.2, a cell has these loose instances: one is stored, one is stored and erased, and one is pinned.
fn loose(world: &World) -> (CellPos, [Loose; 3]) {
    let tile = world.tile("sign").unwrap().turned(Orientation::MIRROR_X).with_appearance(1);
    let pose = |x| Loose::new(tile).with_offset([x, 3, -127]).with_turn(200).with_scale(90);
    (CellPos::new(-20, 40, 7), [-100, 0, 100].map(pose))
}

/// Each tile that brushes, pins and prefabs put on the base or take from it, as a line.
fn painted(world: &mut World) -> String {
    let [base, composed] = [View::Base, View::Composed].map(|view| tiles(world, view));
    let only = |sign, own: &[String], other: &[String]| -> String {
        own.iter().filter(|line| !other.contains(line)).map(|line| format!("{sign} {line}\n")).collect()
    };
    only('-', &base, &composed) + &only('+', &composed, &base)
}

/// What a version painted, with the faults corrected that the changelog lists: a room's far walls face inward.
fn painted_by(version: &str) -> String {
    let far_x = (-8..=-5).map(|z| (format!("+ -4,1,{z} wall_x fence"), 1, 3));
    let far_z = (-8..=-5).map(|x| (format!("+ {x},1,-4 wall_z fence"), 0, 2));
    far_x.chain(far_z).fold(text(&format!("{version}.painted")), |text, (wall, old, new)| {
        text.replace(&format!("{wall} {old} "), &format!("{wall} {new} "))
    })
}

#[test]
fn version_1_opens_whole_in_both_forms() {
    for name in
        VERSIONS.into_iter().flat_map(|version| ["tcw", "tct"].map(|form| format!("{version}.{form}")))
    {
        let name = name.as_str();
        let mut world = World::open_read_only_by_place(sample(name)).unwrap();
        assert!(painted(&mut world) == painted_by(&name[..3]), "{name} by place");
        let mut world = World::open_read_only(sample(name)).unwrap();
        assert_eq!(world.check_blocking().unwrap().errors, [""; 0], "{name}");
        assert!(painted(&mut world) == painted_by(&name[..3]), "{name}");
        let hills = (!name.starts_with("1.0")).then(|| GeneratorId::new("tilecraft.hills", 1));
        assert_eq!(world.generator_id_blocking(), hills.as_ref());

        assert_eq!((world.chunk_size().to_array(), world.cell_size()), ([8; 3], [1.0, 0.5, 1.0]));
        assert_eq!(world.load_assets_blocking(decode), []);
        assert_eq!(world.colour(world.tile("sign").unwrap()), [10, 20, 30, 255]);
        let (heat, decals) = (heat(&mut world), decals(&mut world));
        world.load_area_blocking(CellBox::EVERYWHERE).unwrap();
        assert_eq!(world.get(heat, [9, 1, 0]).unwrap(), Some(&513));
        assert_eq!(world.get(decals, [3, 3, 3]).unwrap(), Some(&world.tile("water").unwrap()));
        assert_eq!(world.get(Slot::Body, [0, 5, 0]).unwrap(), Some(&world.tile(ODD).unwrap()));
        assert_eq!(world.micro_tiles(Slot::WallZ, [-9, 1, -9]).unwrap()[0].1, 1);
        assert_eq!(world.placed_in(CellBox::EVERYWHERE)[0].transform.position, [1.5, 0.5, -2.25]);
        let (cell, [stored, _, pinned]) = loose(&world);
        assert_eq!(world.loose(cell).unwrap(), if name < "1.2" { vec![] } else { vec![stored, pinned] });
        let chest = world.objects().object(id(1)).unwrap();
        assert_eq!(chest.value("big"), Some(&Value::Buffer(vec![7; 20_000].into())));
        let file = world.reader().unwrap();
        assert_eq!(file.catalog().section_kinds().collect::<Vec<_>>(), [300]);
        assert!(["live/sessions", "weather/\n"].iter().all(|name| file.blob(name).unwrap().is_some()));
    }
}

/// The text says everything that the binary file holds, in a form that a person can check.
#[test]
fn the_forms_of_version_1_hold_the_same() {
    for version in VERSIONS {
        let [binary, written] =
            ["tcw", "tct"].map(|form| Document::open(sample(&format!("{version}.{form}"))).unwrap());
        assert_eq!(diff(&binary, &written).unwrap(), []);
        assert_eq!(binary.to_text().unwrap(), text(&format!("{version}.tct")));
    }
}

#[test]
fn a_tileset_and_a_script_of_version_1_make_the_same_tiles() {
    let mut saved = World::open_read_only(sample("1.0.tcw")).unwrap();
    run(&mut saved, "erase 50,0,0 50,599,0  # what was built live");
    // Version 1 left a wall's faces as they were when a mirror took it to the next cell.
    run(&mut saved, "fill -4,1,-2 -4,1,-2 doorway --side -x --mirror z");
    assert_eq!(
        tiles(&mut level(Some("set.toml"), |_| {}), View::Composed),
        tiles(&mut saved, View::Composed)
    );
}

#[test]
fn a_savegame_of_version_1_resumes() {
    for version in VERSIONS {
        let (level, savegame) = (
            World::open_read_only(sample(&format!("{version}.tcw"))),
            FileReader::open_path(sample(&format!("{version}.save"))),
        );
        let mut world = level.unwrap().resume_read_only(savegame.unwrap()).unwrap();
        world.load_area_blocking(CellBox::EVERYWHERE).unwrap();
        let row = [-9, -8, -7].map(|x| world.get(Slot::Body, [x, 0, 9]).unwrap().copied());
        assert_eq!(row, [world.tile("snow").ok(), None, world.tile("grass").ok()]);
        assert_eq!(world.objects().object(id(1)).unwrap().value("gold"), Some(&Value::Integer(5)));
    }
}

#[test]
fn a_transaction_of_version_1_applies() {
    for version in VERSIONS {
        let mut world = World::open_read_only(sample(&format!("{version}.tcw"))).unwrap();
        let (heat, bytes) = (heat(&mut world), std::fs::read(sample(&format!("{version}.edit"))).unwrap());
        world.load_area_blocking(CellBox::EVERYWHERE).unwrap();
        world.apply(&Transaction::from_bytes(bytes).unwrap()).unwrap();
        let row = [-9, -8, -7, -6].map(|x| world.get(Slot::Body, [x, 0, 9]).unwrap().copied());
        assert_eq!(row, ["snow", "", "rgb.040506", "grass"].map(|kind| world.tile(kind).ok()));
        assert_eq!(world.get(heat, [9, 1, 0]).unwrap(), Some(&7));
        assert_eq!(world.objects().object(id(1)).unwrap().value("gold"), Some(&Value::Integer(5)));
        assert!(world.objects().contains(id(5)) && !world.objects().contains(id(4)));
    }
}

#[cfg(feature = "live")]
mod writing {
    use super::*;
    use crate::game::set;
    use crate::text_form::from_later;
    use tilecraft::codec::chunk::Mode;
    use tilecraft::codec::file::{FORMAT, FileStorage, WorldFile};
    use tilecraft::live::{Hub, Limits, Outgoing, Replica, Token};
    use tilecraft::morsels::Change;
    use tilecraft::{Fragment, IfExists};

    /// Saves one edit of a client that never says goodbye.
    fn edit_live(world: World) {
        let token = Token::new("sesame").unwrap();
        let mut hub = Hub::open(world, token.clone(), Limits::default(), 1).unwrap();
        let peer = hub.connect();
        hub.receive_blocking(peer, Replica::hello(&token));
        let Outgoing::Send(_, welcome) = hub.save().unwrap().remove(0) else { panic!("no welcome") };
        let mut replica = Replica::join(token, welcome, None).unwrap();
        let tower = CellBox::new([50, 0, 0], [50, 599, 0]);
        let edit = Transaction::new().fill(Slot::Body, tower, replica.world().tile("stone").unwrap());
        replica.apply("Build", &edit).unwrap();
        while let Some(message) = replica.next_message() {
            hub.receive_blocking(peer, message);
        }
        hub.save().unwrap();
    }

    /// Every sort of cell edit and of object change.
    fn transaction(world: &mut World) -> Transaction {
        let mut fragment = Fragment::new(world.chunk_size());
        let colour = fragment.colour_tile([4, 5, 6]).unwrap();
        fragment.cells.set([0, 0, 0], colour);
        let (old, new) = (Some(i64::MIN.into()), Some(5.into()));
        let changes = vec![
            Change::Set { object: id(1), property: "gold".into(), old, new },
            Change::Delete { object: id(4), data: world.objects().object(id(4)).unwrap().data().clone() },
            Change::Create { object: id(5), data: Object::new("rules") },
        ];
        Transaction::new()
            .fill(Slot::Body, CellBox::new([-9, 0, 9], [-7, 0, 9]), world.tile("snow").unwrap())
            .erase(Slot::Body, CellBox::single([-8, 0, 9]))
            .paste(fragment, [-7, 0, 9])
            .set(heat(world), [9, 1, 0], 7)
            .change_objects(changes.into())
    }

    #[test]
    #[ignore = "writes the samples of a new format version"]
    fn write_the_current_version() {
        let path = |extension| sample(&format!("{}.{}.{extension}", FORMAT.major, FORMAT.minor));
        let mut world = level(None, |world| {
            world.generate_blocking(&tilecraft::samples::Hills::new(world, 1).unwrap(), |_, _| {}).unwrap();
        });
        let (cell, [stored, erased, pinned]) = loose(&world);
        for own in [stored, erased] {
            world.apply(&world.adding_loose(cell, own).unwrap()).unwrap();
        }
        world
            .edit_brushes(|edit| edit.erase_loose(cell, erased).and_then(|()| edit.pin_loose(cell, pinned)))
            .unwrap();
        world.set_save_mode(Mode::Small);
        world.save_pack_to(FileStorage::create(path("tcw"), IfExists::Refuse).unwrap(), decode).unwrap();
        drop(world);
        edit_live(World::open(path("tcw")).unwrap());
        WorldFile::open_path(path("tcw")).unwrap().commit(&from_later()).unwrap();
        Document::open(path("tcw")).unwrap().save_as(path("tct"), IfExists::Refuse, None).unwrap();

        let mut world = World::open_read_only(path("tcw")).unwrap();
        std::fs::write(path("painted"), painted(&mut world)).unwrap();
        std::fs::write(path("edit"), transaction(&mut world).to_bytes(&world).unwrap()).unwrap();
        let mut game = world.new_game().unwrap();
        run(&mut game, "fill -9,0,9 -9,0,9 snow\nerase -8,0,9 -8,0,9");
        set(&mut game, id(1), "gold", 5);
        game.save_as(path("save"), IfExists::Refuse).unwrap();
    }
}
