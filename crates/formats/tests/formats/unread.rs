//! Formats that are only named.

use tilecraft_formats::ImportOptions;

const LDTK: &[u8] = b"{\r\n\t\"__header__\": {\r\n\t\t\"fileType\": \"LDtk Project JSON\"},\"levels\": []}";

#[test]
fn a_format_that_is_not_read_is_named_with_a_way_to_convert_it() {
    for (start, extension, format, tool) in [
        (&b"\x76\x2F\x31\x01\x02"[..], "", "an OpenEXR image", "oiiotool"),
        (b"Kaydara FBX Binary  \0", "vox", "an FBX model", "Blender"),
        (LDTK, "json", "an LDtk project", "Tiled"),
        (b"{\"levels\": []}", "LDTK", "an LDtk project", "Tiled"),
        (b"\x0A\0\0\x03\x0E\0format_version", "", "a Minecraft Bedrock structure", "Amulet"),
        (b"\x0A\0\0\x09\x04\0size", "mcstructure", "a Minecraft Bedrock structure", "Amulet"),
        (b"\x01\x01\0\0\0\0\0\0", "qb", "a Qubicle model", "Goxel"),
        (b"GOX \x02\0\0\0", "", "a Goxel scene", "MagicaVoxel"),
        (b"[gd_scene load_steps=2 format=3]", "tscn", "a Godot scene", "glTF"),
    ] {
        let mut options = ImportOptions::default();
        options.extension = Some(extension.into());
        crate::assert_refused(start, &options, &format!("it is {format}"));
        crate::assert_refused(start, &options, tool);
    }
}

#[cfg(feature = "gltf")]
#[test]
fn a_tileset_that_names_one_is_told_the_same() {
    let files = crate::gltf::source([("tree.fbx", b"; FBX 7.4.0 project file".to_vec())]);
    let mut world = crate::gltf::world_with("[kinds.tree]\nmodel = \"tree.fbx\"", files);
    let error = world.load_assets_blocking(tilecraft_formats::asset_decoder())[0].to_string();
    assert!(error.contains("it is an FBX model, which is not read; open it in Blender"), "{error}");
}
