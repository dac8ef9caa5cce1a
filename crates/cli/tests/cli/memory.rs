//! Commands under `--memory`.

use crate::Folder;

/// The pixels of the one image in a GLB.
fn image_in(glb: &[u8]) -> Vec<u8> {
    let start = glb.windows(4).position(|bytes| bytes == b"\x89PNG").unwrap();
    let mut reader = png::Decoder::new(std::io::Cursor::new(&glb[start..])).read_info().unwrap();
    let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
    reader.next_frame(&mut pixels).map(|_| pixels).unwrap()
}

#[test]
fn a_texture_that_does_not_fit_is_drawn_smaller_and_exported_whole() {
    let (folder, side) = (Folder::new(), 1030);
    let pixels = Vec::from_iter((0..side * side).flat_map(|i| [(i % side) as u8, (i / side) as u8, 7, 255]));
    let mut encoder = png::Encoder::new(std::fs::File::create(folder.path("big.png")).unwrap(), side, side);
    encoder.set_color(png::ColorType::Rgba);
    encoder.write_header().unwrap().write_image_data(&pixels).unwrap();
    folder.write("kit.toml", "[kinds.big]\ntexture = \"big.png\"\n");
    folder.ok("new w.tcw --tileset kit.toml");
    folder.ok("edit w.tcw fill 0,0,0 0,0,0 big");

    let note =
        |memory: &str| folder.run(&format!("render w.tcw w.png --size 16x16 --memory {memory}"), "").err;
    assert!(note("16MB").contains("at most 1024 pixels a side") && !note("32MB").contains("textures"));
    folder.ok("export w.tcw w.glb --memory 16MB");
    assert!(image_in(&folder.read("w.glb")) == pixels);
    assert_eq!(folder.files(), ["big.png", "kit.toml", "w.glb", "w.png", "w.tcw"]);
}
