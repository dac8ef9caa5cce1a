//! Where a Tiled map's tiles are drawn, and under which names.
#![cfg(feature = "tiled")]

use crate::tiled::{beside, csv, map};
use crate::{listing, tiles, world_of};
use std::io::Cursor;
use tilecraft::grid::{Collision, Face, Texture};
use tilecraft::script::run_blocking;
use tilecraft::{ChunkKey, Solid, World};
use tilecraft_formats::{ImportOptions, image, import, import_into_blocking};

/// With `a.png` beside the map. Each pixel's red is its number, from `first` up.
fn with_image([width, height]: [u32; 2], first: u8) -> ImportOptions {
    let pixels = (0..width * height).map(|number| [first.wrapping_add(number as u8), 0, 0, 255]).collect();
    beside(&[("a.png", &image::encode_png(&Texture::new(width, height, pixels).unwrap()))])
}

/// A map whose tileset has these attributes and children.
fn with_tileset(attributes: &str, children: &str, layers: &str) -> String {
    map(layers).replace(r#"name="t"/>"#, &format!(r#"name="t" {attributes}>{children}</tileset>"#))
}

fn red_of(world: &World, kind: &str) -> u8 {
    let top = world.kinds()[world.tile(kind).unwrap().kind()].cube().unwrap().material(Face::PosY);
    world.kinds().material(top).unwrap().texture.as_ref().unwrap().pixels()[0][0]
}

#[test]
fn a_hidden_layer_keeps_its_tiles_which_are_neither_drawn_nor_solid() {
    let hidden = format!(
        r#"<group visible="0">{}<objectgroup><object name="o" gid="1"/></objectgroup></group>"#,
        csv("1,2,0,0")
    );
    let (mut world, _) = world_of(map(&(csv("1,0,0,0") + &hidden)), &beside(&[]));
    assert_eq!(listing(&mut world), ["0,0,0 t.0", "0,1,0 t.0.hidden", "1,1,0 t.1.hidden"]);
    let kind = &world.kinds()[world.tile("t.0.hidden").unwrap().kind()];
    assert!(kind.is_unseen() && kind.collision == Collision::None);
    assert_eq!(world.objects().named("o").next().unwrap().value("kind"), Some(&"t.0.hidden".into()));
    let chunk = world.compose_blocking(ChunkKey::new(0, 0, 0)).unwrap();
    assert_eq!((chunk.batches(world.kinds()).len(), chunk.colliders(world.kinds()).len()), (0, 1));
}

#[test]
fn an_oversized_tile_grows_from_its_cells_bottom_left_corner_however_it_is_flipped() {
    let covered = |attributes: &str, children: &str, gid: u32| {
        let (attributes, children) = (
            format!(r#"tilewidth="32" tileheight="48" {attributes}"#),
            format!(r#"{children}<image source="a.png"/>"#),
        );
        let text = with_tileset(&attributes, &children, &csv(&format!("0,0,0,{gid}")));
        let (mut world, _) = world_of(text, &with_image([32, 48], 0));
        assert_eq!(listing(&mut world), ["1,0,1 t.0"]);
        // A tile object shows the first appearance, at a scale of its own.
        assert_eq!(
            world.model(world.tile("t.0").unwrap()).bounds(),
            Some([[-0.5, 0.0, -0.5], [0.5, 1.0, 0.5]])
        );
        let chunk = world.compose_blocking(ChunkKey::new(0, 0, 0)).unwrap();
        let Solid::Box { min, max } = chunk.colliders(world.kinds())[0].solid else { panic!("it is no box") };
        [min[0], min[2], max[0], max[2]]
    };
    for flips in 0..8 {
        let expected = if flips & 1 == 0 { [1.0, -1.0, 3.0, 2.0] } else { [1.0, 0.0, 4.0, 2.0] };
        assert_eq!(covered("", "", flips << 29 | 1), expected, "{flips}");
    }
    assert_eq!(covered("", r#"<tileoffset x="-8" y="4"/>"#, 1), [0.5, -0.75, 2.5, 2.25]);
    assert_eq!(covered(r#"tilerendersize="grid""#, "", 1), [1.0, 1.0, 2.0, 2.0]);
}

#[test]
fn a_layers_offset_moves_its_tiles_by_whole_cells() {
    for (orientation, offset, cell, is_noted) in [
        ("orthogonal", [32, -16], [2, 0, -1], false),
        ("orthogonal", [8, -9], [0, 0, -1], true),
        ("isometric", [8, 8], [1, 0, 0], false),
        ("staggered", [16, 16], [1, 0, 2], false),
    ] {
        let group =
            format!(r#"<group offsetx="{}" offsety="{}">{}</group>"#, offset[0], offset[1], csv("1,0,0,0"));
        let (mut world, notes) = world_of(map(&group).replace("orthogonal", orientation), &beside(&[]));
        assert_eq!(
            (tiles(&mut world)[0].0, notes.contains("between cells")),
            (cell, is_noted),
            "{orientation}"
        );
    }
}

#[test]
fn a_sheet_that_has_grown_is_cut_as_it_was() {
    for (columns, width, red, is_noted) in
        [(r#"columns="2""#, 2, 3, true), ("", 2, 3, true), (r#"columns="7""#, 3, 2, false)]
    {
        let image = format!(r#"<image source="a.png" width="{width}" height="2"/>"#);
        let text =
            with_tileset(&format!(r#"tilewidth="1" tileheight="1" {columns}"#), &image, &csv("3,0,0,0"));
        let (world, notes) = world_of(text, &with_image([3, 2], 0));
        assert_eq!((red_of(&world, "t.2"), notes.contains("has changed size")), (red, is_noted));
    }
}

#[test]
fn a_tileset_takes_another_name_only_if_the_world_has_other_tiles_under_its_own() {
    let text = |gid| {
        with_tileset(
            r#"tilewidth="1" tileheight="1""#,
            r#"<image source="a.png"/>"#,
            &csv(&format!("{gid},0,0,0")),
        )
    };
    for is_whole in [false, true] {
        let mut world = World::new();
        for (x, (first, gid)) in (0..).zip([(10, 1), (20, 2), (10, 2), (20, 1), (30, 1)]) {
            let (mut options, text) = (with_image([2, 1], first), text(gid));
            if is_whole {
                options.suit(&world);
                let imported = import(text.as_bytes(), &options, |_, _| {}).unwrap();
                let edit = imported.into_transaction(&mut world, [x, 0, 0]).unwrap();
                world.apply(&edit).unwrap();
            } else {
                import_into_blocking(&mut world, Cursor::new(text), [x, 0, 0], &options, |_, _| {}).unwrap();
            }
        }
        assert_eq!(
            listing(&mut world),
            ["0,0,0 t.0", "1,0,0 t-2.1", "2,0,0 t.1", "3,0,0 t-2.0", "4,0,0 t-3.0"]
        );
        assert_eq!(
            ["t.0", "t.1", "t-2.0", "t-2.1", "t-3.0"].map(|kind| red_of(&world, kind)),
            [10, 11, 20, 21, 30]
        );
    }
}

#[test]
fn carving_empties_a_layers_empty_cells() {
    let (mut world, mut options) = (World::new(), beside(&[]));
    run_blocking(&mut world, "fill 0,0,0 2,0,1 stone").unwrap();
    options.carve = true;
    import_into_blocking(&mut world, Cursor::new(map(&csv("1,0,0,0"))), [0; 3], &options, |_, _| {}).unwrap();
    assert_eq!(listing(&mut world), ["0,0,0 t.0", "2,0,0 stone", "2,0,1 stone"]);
}
