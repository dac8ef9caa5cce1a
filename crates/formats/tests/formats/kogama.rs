//! KoGaMa models into worlds and out again.
#![cfg(feature = "kogama")]

use tilecraft::cubegroup::kogama::{Cube, Ktm, Model, Official, Serializer};
use tilecraft::grid::Face;
use tilecraft::{CellBox, ChunkSize, Fragment, Orientation, Slot, Transaction, World};
use tilecraft_formats::kogama::{self, ExportError, Exported};
use tilecraft_formats::{ImportError, ImportOptions, Imported, import};

fn bytes(format: &dyn Serializer, model: &Model) -> Vec<u8> {
    let mut bytes = Vec::new();
    format.write(model, &mut bytes).unwrap();
    bytes
}

fn import_as(extension: Option<&str>, bytes: &[u8]) -> Result<Imported, ImportError> {
    let mut options = ImportOptions::default();
    options.extension = extension.map(String::from);
    import(bytes, &options, |_, _| {})
}

fn world_of(fragment: Fragment) -> World {
    let mut world = World::new();
    world.apply(&Transaction::new().paste(fragment, [0; 3])).unwrap();
    world
}

fn export(world: &mut World) -> Result<Exported, ExportError> {
    kogama::from_world_blocking(world, CellBox::EVERYWHERE, |_, _| {})
}

/// Every material, many shapes, a long row and the ends of 16 bits.
fn varied() -> Model {
    let shaped = (0..600).map(|i: i32| {
        let materials = [0, 1, 2, 3, 4, 5].map(|face| (i + face * (i % 3)) as u8);
        let corners = [1, 3, 5, 7, 11, 13, 17, 19].map(|step| (i * step % 125) as u8);
        ([i % 9 - 4, i / 9 % 9, -i / 81].into(), Cube::new(materials, corners).unwrap())
    });
    let plain = (-70..70).map(|x| [x, -1, 0]).chain([[-32_768; 3], [32_767; 3]]);
    Model::from_cubes(shaped.chain(plain.map(|pos| (pos.into(), Cube::plain(0)))))
}

#[test]
fn every_material_and_corner_comes_back() {
    for &format in kogama::FORMATS {
        let imported = import_as(Some(format.extension()), &bytes(format, &varied())).unwrap();
        let exported = export(&mut world_of(imported.fragment)).unwrap();
        assert_eq!((exported.model, exported.notes), (varied(), vec![]));
    }
}

#[test]
fn a_cube_is_mirrored_in_z_with_its_faces() {
    let model =
        Model::from_cubes([([1, 2, 3].into(), Cube::new([0, 1, 2, 3, 4, 5], Cube::PLAIN_CORNERS).unwrap())]);
    let Fragment { kinds, cells, .. } = kogama::to_fragment(&model, ChunkSize::DEFAULT, |_, _| {}).unwrap();
    let kind = &kinds[cells.get([1, 2, -4]).unwrap().kind()];
    assert_eq!(kind.name, "kogama.0-1-2-3-4-5");
    let on = |face| kinds.material(kind.cube().unwrap().material(face)).unwrap().name.as_str();
    assert_eq!(
        [Face::PosY, Face::PosZ, Face::NegZ, Face::PosX].map(on),
        ["kogama.0", "kogama.2", "kogama.3", "kogama.5"]
    );
}

#[test]
fn only_the_official_format_needs_its_extension() {
    let model = Model::from_cubes([([0; 3].into(), Cube::plain(1))]).with_scale(0.25);
    assert!(matches!(import_as(None, &bytes(&Official, &model)), Err(ImportError::Unrecognised { .. })));
    assert!(import_as(Some("BIN"), &bytes(&Official, &model)).is_ok());
    assert!(import_as(Some("bin"), &bytes(&Ktm, &model)).unwrap().notes[0].contains("scale of 0.25"));
    assert!(import_as(Some("bin"), &[0]).unwrap_err().to_string().contains("the file ends"));
}

#[test]
fn the_later_of_two_cubes_wins_with_a_note() {
    let imported =
        import_as(Some("bin"), &[0, 0, 0, 2, 0, 0, 0, 0, 0, 0, 7, 1, 0, 0, 0, 0, 0, 0, 7, 2]).unwrap();
    assert!(imported.notes[0].contains("give way"));
    let model = export(&mut world_of(imported.fragment)).unwrap().model;
    assert_eq!(model, Model::from_cubes([([0; 3].into(), Cube::plain(2))]));
}

#[test]
fn another_world_exports_turned_and_says_what_it_lost() {
    let die = Cube::new([0, 1, 2, 3, 4, 5], Cube::PLAIN_CORNERS).unwrap();
    let mut fragment =
        kogama::to_fragment(&Model::from_cubes([([0; 3].into(), die)]), ChunkSize::DEFAULT, |_, _| {})
            .unwrap();
    let upside_down = fragment.cells.get([0, 0, -1]).unwrap().turned(Orientation::MIRROR_Y);
    fragment.cells.set([0, 0, -1], upside_down);
    let red = fragment.colour_tile([255, 0, 0]).unwrap();
    fragment.cells.set([1, 0, -1], red);
    let mut world = world_of(fragment);
    let road = world.tile("road.end").unwrap();
    world.apply(&Transaction::new().fill(Slot::Body, CellBox::new([5; 3], [6, 5, 5]), road)).unwrap();

    let Exported { model, notes, .. } = export(&mut world).unwrap();
    assert_eq!(
        model.cubes().map(|(_, cube)| cube.materials()).collect::<Vec<_>>(),
        [[1, 0, 2, 3, 4, 5], [6; 6]]
    );
    assert!(notes[0].ends_with("rgb.ff0000 is 6") && notes[1].ends_with("left out: 2"), "{notes:?}");
}

#[test]
fn more_than_256_materials_are_refused() {
    let of_colours = |count: u16| {
        let mut fragment = Fragment::new(ChunkSize::DEFAULT);
        for i in 0..count {
            let tile = fragment.colour_tile([i as u8, (i >> 8) as u8, 0]).unwrap();
            fragment.cells.set([i.into(), 0, 0], tile);
        }
        export(&mut world_of(fragment))
    };
    assert_eq!(of_colours(256).unwrap().model.rows().len(), 256);
    assert!(matches!(of_colours(257), Err(ExportError::TooManyMaterials(257))));
}

#[test]
fn an_export_keeps_to_its_box() {
    let row = |xs: std::ops::Range<i32>| Model::from_cubes(xs.map(|x| ([x, 0, 0].into(), Cube::plain(7))));
    let mut world = world_of(kogama::to_fragment(&row(-50..50), Default::default(), |_, _| {}).unwrap());
    let area = CellBox::new([-3, -9, -9], [40, 9, 9]);
    let exported = kogama::from_world_blocking(&mut world, area, |_, _| {}).unwrap();
    assert_eq!((exported.model, exported.notes), (row(-3..41), vec![]));
}
