//! A small kit whose files have only numbers for names, and ways to deliver it.

use std::fmt::Write as _;
use std::io::Write;
use std::path::Path;
use tilecraft::grid::Texture;

pub(crate) type Files = Vec<(String, Vec<u8>)>;

/// A box's two corners, and its material.
type Solid = ([f32; 3], [f32; 3], &'static str);

const MATERIALS: &str = "newmtl tar\nKd 0.07 0.07 0.09\nnewmtl kerb\nKd 0.6 0.58 0.52\nnewmtl wood\nKd 0.3 0.13 0.04\n\
                         newmtl leaf\nKd 0.04 0.3 0.06\nnewmtl plaster\nmap_Kd Textures/plaster.png\n";

fn obj(solids: &[Solid]) -> Vec<u8> {
    let mut text = "mtllib kit.mtl\nvt 0.5 0.5\n".to_owned();
    for (low, high, material) in solids {
        for bits in 0..8 {
            let [x, y, z] = [0, 1, 2].map(|axis| if bits >> axis & 1 == 0 { low[axis] } else { high[axis] });
            writeln!(text, "v {x} {y} {z}").unwrap();
        }
        writeln!(text, "usemtl {material}").unwrap();
        for face in [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]] {
            writeln!(text, "f {}", face.map(|corner: i32| format!("{}/1", corner - 8)).join(" ")).unwrap();
        }
    }
    text.into_bytes()
}

/// A road between kerbs. `open` has a bit each for +Z, +X, -Z and -X.
fn road(open: u8) -> Vec<u8> {
    let span = |i: i32| [[-0.5, -0.32], [-0.32, 0.32], [0.32, 0.5]][(i + 1) as usize];
    let solid = |[x, z]: [i32; 2]| {
        let arm = [[0, 1], [1, 0], [0, -1], [-1, 0]].iter().position(|side| *side == [x, z]);
        let is_way = [x, z] == [0, 0] || arm.is_some_and(|arm| open >> arm & 1 != 0);
        let (top, material) = if is_way { (0.03, "tar") } else { (0.08, "kerb") };
        ([span(x)[0], 0.0, span(z)[0]], [span(x)[1], top, span(z)[1]], material)
    };
    obj(&Vec::from_iter((0..9).map(|i| solid([i % 3 - 1, i / 3 - 1]))))
}

pub(crate) fn picture(colour: [u8; 4]) -> Vec<u8> {
    tilecraft_formats::image::encode_png(&Texture::new(8, 8, vec![colour; 64]).unwrap())
}

/// 1 to 5 are a straight, a corner, a tee, a cross and an end. 6 is a wall, 7 a doorway, 8 a floor, 9 a tree and 10 a fence.
pub(crate) fn kit() -> Files {
    let board = |[near, far]: [f32; 2], [low, high]: [f32; 2], material| {
        ([0.4, low, near], [0.5, high, far], material)
    };
    let bough = |reach: f32, low: f32| ([-reach, low, -reach], [reach, low + 0.4, reach], "leaf");
    let models = [
        road(0b1010),
        road(0b0110),
        road(0b0111),
        road(0b1111),
        road(0b0100),
        obj(&[board([-0.5, 0.5], [0.0, 1.0], "plaster")]),
        obj(&[
            board([-0.5, -0.25], [0.0, 1.0], "plaster"),
            board([0.25, 0.5], [0.0, 1.0], "plaster"),
            board([-0.25, 0.25], [0.75, 1.0], "plaster"),
        ]),
        obj(&[([-0.5, 0.0, -0.5], [0.5, 0.05, 0.5], "wood")]),
        obj(&[
            ([-0.06, 0.0, -0.06], [0.06, 0.4, 0.06], "wood"),
            bough(0.36, 0.4),
            bough(0.24, 0.8),
            bough(0.12, 1.2),
        ]),
        obj(&[
            board([-0.5, -0.42], [0.0, 0.4], "wood"),
            board([0.42, 0.5], [0.0, 0.4], "wood"),
            board([-0.42, 0.42], [0.26, 0.34], "wood"),
            board([-0.42, 0.42], [0.1, 0.18], "wood"),
        ]),
    ];
    let others = [
        ("kit.mtl", MATERIALS.into()),
        ("Textures/plaster.png", picture([236, 214, 170, 255])),
        ("License.txt", "CC0".into()),
    ];
    let models = (1..).zip(models).map(|(number, model)| (format!("{number}.obj"), model));
    models.chain(others.map(|(name, bytes)| (name.to_owned(), bytes))).collect()
}

pub(crate) fn under(folder: &str, files: Files) -> Files {
    files.into_iter().map(|(name, bytes)| (format!("{folder}/{name}"), bytes)).collect()
}

pub(crate) fn write(folder: &Path, files: &Files) {
    for (name, bytes) in files {
        std::fs::create_dir_all(folder.join(name).parent().unwrap()).unwrap();
        std::fs::write(folder.join(name), bytes).unwrap();
    }
}

pub(crate) fn zip(files: &Files) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut archive = rawzip::ZipArchiveWriter::new(&mut bytes);
    for (name, file) in files {
        let new = archive.new_file(rawzip::path::EntryPath::verbatim(name.as_bytes()));
        let (mut entry, config) = new.compression_method(rawzip::CompressionMethod::DEFLATE).start().unwrap();
        let mut writer =
            config.wrap(flate2::write::DeflateEncoder::new(&mut entry, flate2::Compression::fast()));
        writer.write_all(file).unwrap();
        let (encoder, descriptor) = writer.finish().unwrap();
        encoder.finish().unwrap();
        entry.finish(descriptor).unwrap();
    }
    archive.finish().unwrap();
    bytes
}
