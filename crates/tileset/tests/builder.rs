//! Tilesets from code.

use std::io;
use std::sync::Arc;
use tilecraft_brush::{BrushType, CustomBrush, CustomStyle, DetailStyle, Keys, Piece, Pieces, Spot, Style};
use tilecraft_codec::Bytes;
use tilecraft_grid::{Collision, Corners, Face, Slot};
use tilecraft_stream::asset::{AssetPath, AssetSource};
use tilecraft_tileset::*;

const BY_HAND: &str = r##"
    extends = "starter"
    cell_size = [4, 2.5, 4]
    [kinds.moss]
    colour = "#5b4a33"
    top = { file = "sheet", rect = [16, 0, 16, 16] }
    left = "#01020304"
    corners = [[0,0,0], [4,0,0], [0,2,0], [4,2,0], [0,0,4], [4,0,4], [0,4,4], [4,4,4]]
    tags = ["ground", "soil"]
    aliases = ["lichen"]
    properties = { sound = "soft", speed = 0.8, cost = 2, burns = true }
    [kinds."lamp, \"old\""]
    models = ["lamp.glb", { file = "lamp.glb", turn = 3, scale = [0.1, 1, -1], offset = [0, 0.3, 0], hide = ["bulb"] }]
    slot = "prop"
    collision = "none"
    footprint = [1, 2, 1]
    moves = true
    [kinds.arch]
    block = { layers = [["s.b"], ["sss"]], key = { s = "stone", b = { kind = "brick", turn = 1, appearance = 2 } } }
    offset = [0, 0, 0.5]
    [kinds.pile]
    block = { size = [2, 1, 2], fill = "sand" }
    [kinds.grass]
    invisible = true
    [styles.lamps]
    type = "detail"
    kinds = ["moss", { kind = "tree.oak", weight = 3, appearance = 1 }]
    near = { road = 1 }
    min_height = -3
    [styles.dots]
    type = "custom"
    brush = "dots"
    rank = 5
    dot = "moss"
    [objects.spawn]
    properties = { team = 1 }
    links = { target = "reference" }
    [objects.quest]
    placed = false
"##;

fn by_code() -> TilesetBuilder {
    let corners = [[0, 0, 0], [4, 0, 0], [0, 2, 0], [4, 2, 0], [0, 0, 4], [4, 0, 4], [0, 4, 4], [4, 4, 4]];
    let moss = CubeDef::new(MaterialDef::colour([0x5b, 0x4a, 0x33]))
        .face(Face::PosY, MaterialDef::texture_part("sheet", [16, 0, 16, 16]))
        .face(Face::NegX, MaterialDef::translucent([1, 2, 3, 4]))
        .corners(Corners::new(corners).unwrap());
    let moss = KindDef::cube(moss).tags(["ground", "soil"]).aliases(["lichen"]).property("sound", "soft");
    let bent = ModelDef::new("lamp.glb").turn(-1).scale([0.1, 1.0, -1.0]).offset([0.0, 0.3, 0.0]);
    let lamp = KindDef::models([ModelDef::new("lamp.glb"), bent.hide(["bulb"])]).slot(Slot::Prop);
    let arch = BlockDef::drawn([["s.b"], ["sss"]]).key('s', "stone").key_turned('b', "brick", 1, 2);
    let (mut lamps, mut oak) = (DetailStyle::default(), Piece::new("tree.oak"));
    (oak.weight, oak.appearance) = (3, Some(1));
    (lamps.kinds, lamps.min_height) = (Pieces(vec![Piece::new("moss"), oak]), Some(-3));
    lamps.near.insert("road".into(), 1);
    let mut dots = CustomStyle::new("dots").with("dot", "moss");
    dots.rank = Some(5);
    Tileset::starter()
        .to_builder()
        .cell_size([4.0, 2.5, 4.0])
        .kind("moss", moss.property("speed", 0.8).property("cost", 2).property("burns", true))
        .kind("lamp, \"old\"", lamp.collision(Collision::None).footprint([1, 2, 1]).moves())
        .kind("arch", KindDef::block(arch.offset([0.0, 0.0, 0.5])))
        .kind("pile", KindDef::block(BlockDef::filled([2, 1, 2], "sand")))
        .kind("grass", KindDef::invisible())
        .style("lamps", lamps)
        .style("dots", dots)
        .object_type("spawn", ObjectDef::placed().property("team", 1).link("target", Link::Reference))
        .object_type("quest", ObjectDef::unplaced())
        .file("sheet", "an image")
        .file("lamp.glb", "a model")
}

fn contents(tileset: &Tileset) -> String {
    let kinds: Vec<_> = tileset.kinds().iter().collect();
    let models = ["lamp, \"old\"/0", "lamp, \"old\"/1"].map(|model| tileset.model_file(model));
    let colours = kinds.iter().filter_map(|(_, kind)| kind.cube()).flat_map(|cube| cube.materials);
    let colours: Vec<_> = colours.map(|material| tileset.kinds().material(material)).collect();
    let rest =
        (tileset.styles(), tileset.object_types(), tileset.cell_size(), tileset.kinds().find("lichen"));
    format!("{kinds:#?} {models:#?} {colours:?} {rest:#?} {:?}", tileset.asset_paths())
}

#[derive(Debug)]
struct Dots;

impl CustomBrush for Dots {
    fn rank(&self) -> i32 {
        0
    }

    fn reach(&self) -> u32 {
        0
    }

    fn paint(&self, _: &mut Spot<'_, '_>) {}
}

fn dots() -> BrushType {
    BrushType::new("dots", |keys: &mut Keys<'_>| {
        keys.tiles("dot")?;
        keys.number("every", 1..=9).map(|_| Dots)
    })
}

#[test]
fn code_gives_what_a_file_gives_and_its_text_says_it_all() {
    let (built, by_hand) = (by_code().build().unwrap(), Tileset::from_toml(BY_HAND).unwrap());
    assert_eq!(contents(&built), contents(&by_hand));
    assert_eq!(contents(&Tileset::from_toml(built.text()).unwrap()), contents(&by_hand));
}

#[test]
fn every_starter_style_can_be_given_to_a_builder_as_it_is() {
    let starter = Tileset::starter();
    let styles = starter.styles().clone().into_iter();
    let copy = styles.fold(starter.to_builder(), |copy, (name, style)| copy.style(&name, style));
    assert_eq!(contents(&copy.build().unwrap()), contents(&starter));
}

#[test]
fn a_builder_starts_with_the_files_and_brush_types_of_its_tileset() {
    let first = by_code().brush_type(dots()).build().unwrap();
    let second =
        first.to_builder().kind("pile", KindDef::invisible()).file("sheet", "newer").build().unwrap();
    let read = |path| second.asset_source().read(&AssetPath::new(path).unwrap()).unwrap();
    assert_eq!([read("sheet"), read("lamp.glb")], ["newer", "a model"]);
    assert!(second.is_invisible(&second.kinds()[second.kinds().find("pile").unwrap()].look));
    assert_eq!(second.rules(second.kinds()).unwrap().lacking_type("dots"), None);
    assert!(Tileset::builder().build().unwrap().kinds().is_empty());
}

#[test]
fn a_mistake_in_code_is_named_by_its_key() {
    let plain = KindDef::invisible;
    let dotted = |key: &str, value: &str| CustomStyle::new("dots").with("dot", "moss").with(key, value);
    for (builder, expected) in [
        (by_code().kind("a", plain().footprint([0, 1, 1])), "kinds.a.footprint: write three whole numbers"),
        (by_code().kind("", plain()), "a name cannot be empty"),
        (by_code().kind("a", KindDef::models([])), "kinds.a.models: kind `a`: give from 1 to 16 models"),
        (by_code().kind("a", KindDef::block(BlockDef::filled([1; 3], "stoen"))), "did you mean `stone`?"),
        (by_code().kind("a", KindDef::models([ModelDef::new("../a.glb")])), "../a.glb"),
        (by_code().kind("a", KindDef::models([ModelDef::new("a.glb")])), "a world could not hold `a.glb`"),
        (by_code().cell_size([f32::NAN; 3]), "cell_size: write three numbers"),
        (by_code().file("/etc", ""), "/etc"),
        (by_code().style("a", DetailStyle::default()), "styles.a: style `a` needs `kinds`"),
        (by_code().style("a", Style::Custom(Arc::new(Dots))), "style `a` is code, which a world cannot save"),
        (by_code().brush_type(dots()).style("a", dotted("evrey", "")), "did you mean `every`?"),
        (by_code().object_type("a", ObjectDef::placed().property("x", 1)), "has a property `x` already"),
    ] {
        let error = builder.build().unwrap_err();
        assert!(error.to_string().contains(expected) && error.line.is_none(), "{error}");
    }
}

/// Like a folder, it does not list its files.
#[derive(Debug)]
struct Unlisted;

impl AssetSource for Unlisted {
    fn read(&self, path: &AssetPath) -> io::Result<Bytes> {
        Ok(path.to_string().into())
    }
}

#[test]
fn files_in_a_folder_are_refused_or_read_in_with_those_that_they_name() {
    let kit = Tileset::from_toml("[kinds.lamp]\nmodel = 'lamp.gltf'").unwrap().with_assets(Unlisted);
    assert!(kit.to_builder().build().unwrap_err().problem.contains("`build_blocking`"));
    let whole = kit.to_builder().build_blocking(|path: &AssetPath, _, files: &dyn AssetSource| {
        files.read(&path.sibling("lamp.bin")?)?;
        Ok(Asset::Model(Model::default()))
    });
    let mut held = whole.unwrap().asset_source().list();
    held.sort();
    assert_eq!(Vec::from_iter(held.iter().map(AssetPath::as_str)), ["lamp.bin", "lamp.gltf"]);
    let broken = kit.to_builder().build_blocking(|_: &_, _, _: &_| Err("it is no model".into()));
    assert!(broken.unwrap_err().problem.contains("lamp.gltf"));
}

#[test]
fn a_mistake_in_a_custom_style_has_its_line() {
    for (keys, line, expected) in [
        ("dot = 'stone'", 3, "missing key `brush`"),
        ("brush = 3", 4, "expected a string"),
        ("brush = 'dots'\nrank = 'high'", 5, "expected a whole number"),
        ("brush = 'dots'", 2, "style `a` needs `dot`"),
        ("brush = 'dots'\ndot = 'stoen'", 5, "did you mean `stone`?"),
        ("brush = 'dots'\ndot = 'stone'\nevery = -1", 6, "expected a whole number from 0 up"),
        ("brush = 'dots'\ndot = 'stone'\nevery = 10", 6, "`every` is 10, but must be from 1 to 9"),
        ("brush = 'dots'\nevrey = 2\ndot = 'stone'", 5, "there is no key `evrey`; did you mean `every`?"),
    ] {
        let tileset =
            Tileset::from_toml(&format!("extends = 'starter'\n[styles.a]\ntype = 'custom'\n{keys}"));
        let error = tileset.and_then(|tileset| tileset.with_brush_type(dots())).unwrap_err();
        assert!(error.problem.contains(expected) && error.line == Some(line), "{error}");
    }
}
