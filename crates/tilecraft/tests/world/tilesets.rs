use crate::{Saved, fill};
use tilecraft::grid::{Face, Look};
use tilecraft::*;

fn cubes(names: &[&str]) -> String {
    names.iter().map(|name| format!("[kinds.{name}]\ncolour = \"#102030\"\n")).collect()
}

#[test]
fn a_kind_that_the_tileset_lacks_is_a_placeholder_and_comes_back() {
    let tileset = Tileset::from_toml(&cubes(&["moss", "lava"])).unwrap();
    let mut world = World::with_settings(Settings::default().with_tileset("set.toml"), tileset).unwrap();
    fill(&mut world, [0, 0, 0], [0, 0, 0], "moss");
    fill(&mut world, [1, 0, 0], [1, 0, 0], "lava");
    let saved = Saved::new(world);
    assert!(World::open(&saved.path).unwrap_err().to_string().contains("set.toml"));

    std::fs::write(saved.folder.path().join("set.toml"), cubes(&["ash", "moss"])).unwrap();
    let mut world = saved.open();
    assert_eq!(world.kinds()[world.tile("lava").unwrap().kind()].look, Look::Placeholder);
    fill(&mut world, [2, 0, 0], [2, 0, 0], "ash");
    world.save().unwrap();
    drop(world);

    std::fs::write(saved.folder.path().join("set.toml"), cubes(&["lava", "zinc", "ash", "moss"])).unwrap();
    assert_eq!(saved.tiles(), ["0,0,0 body moss 0 0", "1,0,0 body lava 0 0", "2,0,0 body ash 0 0"]);
    let world = saved.open();
    assert!(world.kinds()[world.tile("lava").unwrap().kind()].cube().is_some());
}

#[test]
fn a_world_keeps_the_kinds_that_an_import_made() {
    let mut world =
        World::with_settings(Settings::default().with_tileset("set.toml"), Tileset::default()).unwrap();
    let lawn = Terrain::from_fn(1, 1, |_, _| Some(0)).to_fragment(world.chunk_size(), |_, _| {}).unwrap();
    world.apply(&Transaction::new().paste(lawn, [0; 3])).unwrap();
    let saved = Saved::new(world);
    std::fs::write(saved.folder.path().join("set.toml"), "").unwrap();
    let look = |world: World| {
        let grass = &world.kinds()[world.tile("grass").unwrap().kind()];
        (
            grass.tags.clone(),
            Face::ALL.map(|face| world.kinds().material(grass.cube().unwrap().material(face)).cloned()),
        )
    };
    assert_eq!(look(saved.open()), look(World::new()));
}

#[test]
fn a_mistake_is_named_with_its_line() {
    let along = |keys: &str| {
        let style = "extends = 'starter'\n[styles.a]\ntype = 'path'\nstraight = 'road.straight'";
        format!("{style}\n[[styles.a.along]]\nkinds = 'bench'\n[[styles.a.along]]\n{keys}")
    };
    for (text, line, words) in [
        ("\n[kinds.a]\ncolour = \"red\"", 3, "not a colour"),
        ("[kinds.a]\ncolour = \"#000000\"\ntag = []", 3, "did you mean `tags`?"),
        ("\n\n[kinds.a]\ncolour = \"#000000\"\nslot = \"roof\"", 5, "no slot `roof`"),
        ("[kinds.a]\nmodel = 'a.glb'\n\nturn = 90", 4, "for 90 degrees write 1"),
        (
            "[kinds.a]\nmodels = [\n'a.glb',\n{ file = 'b.glb', ofset = [0, 0, 0] },\n]",
            4,
            "did you mean `offset`?",
        ),
        ("[kinds.a]\nmodel = '../a.glb'", 2, "leaves the folder"),
        ("[kinds.a]\nmodel = \"art\\wall.glb\"", 2, "write / between"),
        ("[kinds.a]\nmodel = 'a.glb'\nscale = 0", 3, "cannot be 0"),
        ("[kinds.a]\nmodel = 'a.glb'\noffset = [0, nan, 0]", 3, "three numbers"),
        ("[kinds.a]\nmodel = 'a.glb'\ncollision = 'rmap'", 3, "did you mean `ramp`?"),
        ("[kinds.a]\ncolour = '#000000'\nturn = 1", 3, "does nothing beside `colour`"),
        (
            "kinds.a.invisible = true\n[kinds.b]\ninvisible = true\naliases = ['a']",
            4,
            "already means the kind `a`",
        ),
        ("[kinds.a.block]\nsize = [2, 2, 2]\nfill = 'a'", 3, "do not nest"),
        ("[kinds.a.block]\nlayers = [['x']]", 2, "`key` lacks `x`"),
        ("[styles.a]\ntype = 'path'\nrun = 2\nstaight = 'a'", 4, "did you mean `straight`?"),
        ("[styles.a]\n\ntype = 'paths'", 3, "did you mean `path`?"),
        (&along("kinds = 'lamp'\nevry = 2"), 9, "did you mean `every`?"),
        (&along("every = 2\nkinds = 'lump'"), 9, "did you mean `lamp`?"),
        (&along("kinds = 'lamp'\nat = ['end', 'coner']"), 9, "did you mean `corner`?"),
        (&along("kinds = 'lamp'\nchance = 30"), 9, "30 is not from 0 to 1"),
        (&along("kinds = [\n'lamp',\n{ kind = 'bench', wieght = 2 },\n]"), 10, "did you mean `weight`?"),
        (&along("every = 2"), 7, "needs `kinds`"),
        (&along("kinds = 'lamp'\n[styles.a.joins]\nraod = 'crossing'"), 10, "did you mean `road`?"),
        ("[objects.a]\n\nproperties.x = 1", 3, "has a property `x` already"),
        ("[kinds.a]\ntags = []", 1, "give it a look"),
        (
            "extends = \"starter\"\n[styles.lane]\ntype = \"path\"\nstraight = \"road.strait\"",
            4,
            "did you mean `road.straight`?",
        ),
    ] {
        let error = Tileset::from_toml(text).unwrap_err();
        assert!(error.line == Some(line) && error.problem.contains(words), "{error}");
    }
}

#[test]
fn a_tileset_keeps_its_own_meaning_of_a_name_that_the_starter_has_too() {
    let text = "extends = 'starter'
        kinds.lantern = { colour = '#ffcc00', aliases = ['lamp'] }
        kinds.fence = { colour = '#804000', slot = 'wall', footprint = [40, 1, 1] }
        styles.rampart = { type = 'detail', kinds = 'rock.large' }";
    let tileset = Tileset::from_toml(text).unwrap();
    assert_eq!(tileset.kinds().find("lamp"), tileset.kinds().find("lantern"));
    assert!(matches!(tileset.styles()["rampart"], brush::Style::Detail(_)));
    // No rule can place such a fence.
    assert!(tileset.styles().contains_key("street") && !tileset.styles().contains_key("paddock"));
}

#[test]
fn text_reads_as_windows_saves_it() {
    let utf16: Vec<u8> = "\u{FEFF}é\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(decode_text(&utf16).unwrap(), "é\r\n");
    assert_eq!(decode_text("\u{FEFF}é".as_bytes()).unwrap(), "é");
    assert_eq!(decode_text(b"a\n\xE9\n").unwrap_err().line, 2);
}

#[test]
fn every_starter_model_exists_and_faces_outwards() {
    let world = World::new();
    let fallback = world.model(world.tile("fallback").unwrap());
    for (id, kind) in world.kinds().iter().filter(|(_, kind)| kind.name != "fallback") {
        let Look::Model(names) = &kind.look else { continue };
        for model in (0..names.len() as u8).map(|look| world.model(Tile::new(id).with_appearance(look))) {
            assert_ne!(model, fallback, "{}", kind.name);
            // Summed like this, triangles that face outwards give the volume inside them.
            let cone = |[a, b, c]: [[f32; 3]; 3]| {
                (0..3)
                    .map(|i| a[i] * (b[(i + 1) % 3] * c[(i + 2) % 3] - b[(i + 2) % 3] * c[(i + 1) % 3]))
                    .sum::<f32>()
            };
            assert!(model.triangles().map(cone).sum::<f32>() > 0.0, "{}", kind.name);
        }
    }
}

#[test]
fn a_world_keeps_the_textures_that_a_fragment_brought() {
    use tilecraft::grid::{Cube, Kind, Material, Texture};
    let picture = |pixel: fn(u32) -> [u8; 4]| Texture::new(64, 32, (0..2048).map(pixel).collect()).unwrap();
    let few = picture(|i| if i % 3 == 0 { [0; 4] } else { [200, 9, 9, 255] });
    let many = picture(|i| [i as u8, (i / 8) as u8, 7, 200]);
    let mut world = World::new();
    let mut fragment = Fragment::new(world.chunk_size());
    let mut material =
        |name, texture| fragment.kinds.set_material(Material::textured(name, texture)).unwrap();
    let mut cube = Cube::solid(material("few", few.clone()));
    cube.materials[Face::PosY.index()] = material("many", many.clone());
    let kind = fragment.kinds.add(Kind::new("crate", Look::Cube(cube))).unwrap();
    fragment.cells.set([0, 0, 0], Tile::new(kind));
    world.apply(&Transaction::new().paste(fragment, [0; 3])).unwrap();

    let saved = Saved::new(world);
    assert!(std::fs::metadata(&saved.path).unwrap().len() < 2048, "the pixels alone are 16 KiB");
    let world = saved.open();
    let cube = world.kinds()[world.tile("crate").unwrap().kind()].cube().unwrap();
    let texture = |face| world.kinds().material(cube.material(face)).unwrap().texture.clone();
    assert_eq!([Face::NegX, Face::PosY, Face::PosZ].map(texture), [few.clone(), many, few].map(Some));
}

#[test]
fn a_renamed_kind_keeps_its_tiles_and_is_saved_under_its_new_name() {
    let tileset = Tileset::from_toml(&cubes(&["moss", "lichen"])).unwrap();
    let mut world = World::with_settings(Settings::default().with_tileset("set.toml"), tileset).unwrap();
    fill(&mut world, [0, 0, 0], [0, 0, 0], "moss");
    fill(&mut world, [1, 0, 0], [1, 0, 0], "lichen");
    let saved = Saved::new(world);
    let set = saved.folder.path().join("set.toml");
    std::fs::write(&set, cubes(&["green"]) + "aliases = ['moss', 'lichen']").unwrap();
    let mut world = saved.open();
    fill(&mut world, [2, 0, 0], [2, 0, 0], "moss");
    world.save().unwrap();
    std::fs::write(&set, cubes(&["green"])).unwrap();
    assert_eq!(saved.tiles(), [0, 1, 2].map(|x| format!("{x},0,0 body green 0 0")));
}

#[test]
fn a_tileset_defines_blocks_and_object_types() {
    let text = r#"
        extends = "starter"
        objects.spawn = { properties = { team = 2 }, links = { target = "reference" } }
        [kinds.arch]
        offset = [0, 0, -0.5]
        block = { layers = [["s.s"], ["sts"]], key = { s = "stone", t = { kind = "tree.oak", turn = 1, appearance = 2 } } }
    "#;
    let world = World::with_settings(Settings::default(), Tileset::from_toml(text).unwrap()).unwrap();
    let Look::Block(block) = &world.kinds()[world.tile("arch").unwrap().kind()].look else { panic!() };
    assert_eq!((block.size(), block.offset(), block.tiles().len()), ([3, 2, 1], [0.0, 0.0, -0.5], 5));
    let tree = world.tile("tree.oak").unwrap().with_appearance(2).with_orientation(Orientation::turn_y(1));
    assert_eq!((block.tiles()[3].0.to_array(), block.tiles()[3].1), ([1, 1, 0], tree));
    let spawn = world.objects().object_type("spawn").unwrap();
    assert_eq!(spawn.property("team").unwrap().default_value(), Some(&morsels::Value::Integer(2)));
    assert!(spawn.property("x").is_some() && spawn.property("target").is_some());
}

#[test]
fn a_world_finds_its_tileset_from_wherever_it_is_saved() {
    let folder = tempfile::tempdir().unwrap();
    let at = |path: &str| folder.path().join(path);
    std::fs::create_dir_all(at("a/b")).unwrap();
    std::fs::write(at("set.toml"), cubes(&["ours"])).unwrap();
    std::fs::write(at("a/set.toml"), cubes(&["another"])).unwrap();
    let mut world =
        World::with_settings(Settings::default(), Tileset::open(at("set.toml")).unwrap()).unwrap();
    let ways = [("w.tcw", "set.toml"), ("a/w.tct", "../set.toml"), ("a/b/w.tcw", "../../set.toml")];
    for (file, way) in ways {
        world.save_as(at(file), IfExists::Refuse).unwrap();
        let opened = World::open_read_only(at(file)).unwrap();
        assert_eq!(opened.settings().tileset.as_deref(), Some(way));
        assert!(opened.tileset().kinds().find("ours").is_some());
    }

    // A save that fails leaves the way right for the file that the world still has.
    fill(&mut world, [0, 0, 0], [0, 0, 0], "ours");
    let job = world.begin_save().unwrap();
    assert!(matches!(
        world.save_as(at("busy.tcw"), IfExists::Refuse),
        Err(WorldError::Save(SaveError::UnderWay))
    ));
    assert_eq!(world.settings().tileset.as_deref(), Some("../../set.toml"));
    world.finish_save(job.run()).unwrap();

    world.set_tileset_path("../set.toml").unwrap();
    world.save_as(at("a/b/chosen.tcw"), IfExists::Refuse).unwrap();
    let chosen = World::open_read_only(at("a/b/chosen.tcw")).unwrap();
    assert!(chosen.tileset().kinds().find("another").is_some());

    // As a build does, whose tileset is copied beside the world afterwards.
    let settings = Settings::default().with_tileset("shipped.toml");
    let mut built = World::with_settings(settings, world.tileset().clone()).unwrap().fork_blocking().unwrap();
    built.save_as(at("a/built.tcw"), IfExists::Refuse).unwrap();
    assert_eq!(built.settings().tileset.as_deref(), Some("shipped.toml"));
}

#[test]
fn only_a_kind_that_is_said_to_be_invisible_is() {
    let tileset = Tileset::from_toml("extends = \"starter\"\n[kinds.trigger]\ninvisible = true").unwrap();
    let invisible = tileset.kinds().iter().filter(|(_, kind)| tileset.is_invisible(&kind.look));
    assert_eq!(Vec::from_iter(invisible.map(|(_, kind)| kind.name.as_str())), ["trigger"]);
}
