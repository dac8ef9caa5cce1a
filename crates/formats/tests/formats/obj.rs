use crate::gltf::{source, volume, world_with};
use crate::models::blue_sheet;
use tilecraft::stream::asset::AssetPath;
use tilecraft::{Alpha, Model, Wrap};
use tilecraft_formats::{asset_decoder, obj};

const SQUARE: &str = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\n";
const BRICK: &str = "v 0 0 0\nv 1 0 0\nv 1 2 0\nv 0 2 0\nv 0 0 3\nv 1 0 3\nv 1 2 3\nv 0 2 3\n\
                     f 4 3 2 1\nf 5 6 7 8\nf 1 2 6 5\nf 2 3 7 6\nf 3 4 8 7\nf -5 -8 \\\n -4 -1 # the last\n";

fn read(text: &str, library: &str) -> Result<Model, String> {
    let files = source([
        ("kit/my kit.mtl", library.into()),
        ("kit/art/blue sheet.png", blue_sheet()),
        ("kit/beside.png", blue_sheet()),
    ]);
    obj::read(&AssetPath::new("kit/m.obj").unwrap(), text.as_bytes(), &files)
        .map_err(|error| error.to_string())
}

/// A square of the material `m`.
fn square(material: &str) -> Result<tilecraft::Part, String> {
    let text = format!("mtllib my kit.mtl\n{SQUARE}vt 0 0\nvt 1 0.25\nusemtl m #2\nf 1/1 2/2 3/2 4/1");
    Ok(read(&text, &format!("newmtl m #2\n{material}"))?.parts.remove(0))
}

#[test]
fn faces_without_normals_are_flat_or_smooth_and_face_outwards() {
    for ending in ["\n", "\r\n", "\r"] {
        let model = read(&BRICK.replace('\n', ending), "").unwrap();
        assert_eq!((model.bounds(), volume(&model)), (Some([[0.0; 3], [1.0, 2.0, 3.0]]), 6.0));
        assert_eq!((model.parts[0].positions.len(), model.parts[0].normals[0]), (24, [0.0, 0.0, -1.0]));
    }
    let smooth = read(&format!("s 1\n{BRICK}"), "").unwrap().parts.remove(0);
    assert_eq!(smooth.positions.len(), 8);
    assert!(smooth.normals.as_flattened().iter().all(|part| part.abs() > 0.1));
    let given = read(&format!("{SQUARE}vn 0 2 0\nf 1//1 2//1 3//-1"), "").unwrap();
    assert_eq!(given.parts[0].normals, [[0.0, 1.0, 0.0]; 3]);
}

#[test]
fn a_concave_face_is_covered_exactly() {
    let points = "v 3 0 0\nv 3 3 0\nv 2 3 0\nv 2 1 0\nv 1 1 0\nv 1 3 0\nv 0 3 0\nv 0 0 0\n";
    for (face, sign) in [("f 1 2 3 4 5 6 7 8", 1.0), ("f 8 7 6 5 4 3 2 1", -1.0)] {
        let model = read(&format!("{points}{face}"), "").unwrap();
        let area =
            |[a, b, c]: [[f32; 3]; 3]| ((b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])) / 2.0;
        assert!(model.triangles().all(|triangle| area(triangle) * sign >= 0.0));
        assert_eq!(model.triangles().map(area).sum::<f32>(), 7.0 * sign);
    }
}

#[test]
fn colours_and_opacity_are_kept() {
    let look = |text| square(text).map(|part| (part.material.colour, part.material.alpha)).unwrap();
    assert_eq!(look("Kd 1 0.5 0"), ([255, 128, 0, 255], Alpha::Opaque));
    assert_eq!(look("Kd 0.2\nd 0.5\nTr 0.9"), ([51, 51, 51, 128], Alpha::Blend));
    assert_eq!(look("Tr 0.25"), ([255, 255, 255, 191], Alpha::Blend));
    assert_eq!(look("Tr 1"), ([255; 4], Alpha::Opaque));
    let text = format!("mtllib my kit.mtl\n{SQUARE}usemtl m\nf 1 2 3");
    let linear = read(&text, "# Blender 4.2 MTL File\nnewmtl m\nKd 0.5 0 1").unwrap();
    assert_eq!(linear.parts[0].material.colour, [188, 0, 255, 255]);
    let painted = read("v 0 0 0\nv 1 0 0 1 0 0\nv 1 1 0\nf 1 2 3", "").unwrap();
    assert_eq!(painted.parts[0].colours, [[255; 4], [255, 0, 0, 255], [255; 4]]);
}

#[test]
fn a_texture_is_found_however_its_path_is_written() {
    for path in
        ["art/blue sheet.png", r"art\\blue sheet.png", "\"./art/blue sheet.png\"", r"C:\me\beside.png"]
    {
        let part = square(&format!("Kd 0 0 0\nmap_Kd {path}")).unwrap();
        assert!(part.material.texture.is_some(), "{path}");
        assert_eq!((part.material.colour, &part.uvs[..2]), ([255; 4], &[[0.0, 1.0], [1.0, 0.75]][..]));
    }
    let part = square("map_Kd -s 2 2 1 -bm 1 -o 0.5 -clamp on art/blue sheet.png").unwrap();
    assert_eq!((part.material.wrap, &part.uvs[..2]), ([Wrap::Clamp; 2], &[[0.5, 1.0], [2.5, 0.5]][..]));
}

#[test]
fn a_mistake_is_named_with_its_file_and_line() {
    for (text, expected) in [
        ("f 1 2 5", "line 5: the face uses vertex 5"),
        ("f 0 1 2", "line 5: the face uses vertex 0"),
        ("f 1 2 -5", "line 5: the face uses vertex -5"),
        ("f 1/1 2/1 3/1", "line 5: the face uses texture coordinate 1"),
        ("f 1 2 x", "line 5: `x` is not a face's corner"),
        ("\nf 1 2", "line 6: a face needs 3 corners"),
        ("v 1,5 0 0", "line 5: `1,5` is not a number; write a point"),
        ("v nan 0 0", "line 5: `nan` is not a usable number"),
        ("v 1 2", "line 5: `v` needs 3 numbers, and has 2"),
        ("l 1 2", "it has no faces"),
        (&format!("f{}", " 1".repeat(5000)), "line 5: there are more than 4096 corners"),
        ("mtllib lost.mtl\nusemtl m\nf 1 2 3", "line 5: cannot read kit/lost.mtl"),
        ("mtllib my kit.mtl\nusemtl m\nf 1 2 3", "line 6: kit/my kit.mtl has no material `m`"),
    ] {
        let error = read(&format!("{SQUARE}{text}"), "").unwrap_err();
        assert!(error.starts_with(expected), "{error}");
    }
    for (text, expected) in [
        ("Kd red", "`red` is not a number"),
        ("map_Kd lost.png", "cannot read kit/lost.png"),
        ("map_Kd ../../up.png", "the path \"../../up.png\" leaves the folder"),
        ("map_Kd my kit.mtl", "cannot use kit/my kit.mtl"),
    ] {
        let error = square(text).unwrap_err();
        assert!(error.starts_with(&format!("in kit/my kit.mtl, line 2: {expected}")), "{error}");
    }
}

#[test]
fn files_that_no_face_needs_may_be_missing() {
    for text in ["mtllib lost.mtl", "usemtl m", "mtllib my kit.mtl\nusemtl None"] {
        let model = read(&format!("{SQUARE}{text}\nf 1 2 3"), "newmtl unused\nmap_Kd lost.png").unwrap();
        assert_eq!(model.parts[0].material.colour, [255; 4]);
    }
}

#[test]
fn a_tileset_hides_objects_and_groups_by_name() {
    let text =
        format!("{SQUARE}o gate\nf 1 2 3\ng left door\nf 1 2 3 4\no wall\ng top\nf 1 2 3 4\nf 1 2 3 4");
    for (hide, triangles) in [("", 7), ("'gate'", 4), ("'door'", 5), ("'left door'", 5), ("'top'", 3)] {
        let toml = format!("[kinds.a]\nmodel = 'a.OBJ'\nhide = [{hide}]");
        let mut world = world_with(&toml, source([("a.OBJ", text.clone().into())]));
        assert!(world.load_assets_blocking(asset_decoder()).is_empty());
        let tile = tilecraft::Tile::new(world.kinds().find("a").unwrap());
        assert_eq!(world.model(tile).triangles().count(), triangles, "{hide}");
    }
}
