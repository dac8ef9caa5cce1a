//! The ground, and what stands on it.

use super::{Kit, Piece, kind_header, list, names, quoted};
use std::collections::BTreeSet;

/// A style's name, the words that mark its kinds, their tag, and its density.
const SCATTERS: [(&str, &str, &str, &str); 2] = [
    ("forest", "tree trees pine", "tree", "0.45"),
    ("meadow", "flower flowers grass bush plant mushroom", "plant", "0.3"),
];

/// The kit's piece of bare ground.
pub(super) fn plain_tile(pieces: &[Piece<'_>]) -> Option<usize> {
    pieces.iter().position(|piece| {
        let is_solid = piece.shape.middle.is_some() && piece.shape.sides.iter().all(Option::is_some);
        piece.name.has_only("ground grass tile") && is_solid && piece.shape.fills(piece.shape.width())
    })
}

/// Adds a cube to build ground from, which meshes far better than a model in every cell.
pub(super) fn ground(kit: &mut Kit<'_>, taken: &mut BTreeSet<String>) {
    let (name, mut colour, mut note) = (names::unique("ground", taken), [124, 124, 120], String::new());
    if let Some(index) = plain_tile(&kit.pieces)
        && let Some(top) = kit.pieces[index].shape.middle
    {
        colour = top.colour.to_array().map(|v| (v * 255.0).round() as u8);
        let piece = kit.place(index, 0, top.height, 1.0);
        piece.tags.push("ground");
        note = format!(" in the colour of `{}`, which is ground too", piece.kind);
    }
    let [r, g, b] = colour;
    kit.tables
        .push(format!("{}\ncolour = \"#{r:02x}{g:02x}{b:02x}\"\ntags = [\"ground\"]\n", kind_header(&name)));
    kit.notes.push(format!("ground: `{name}` is a cube{note}"));
}

/// Gives a footprint to whatever has no role yet, stands it on its cell's bottom, and scatters the plants.
pub(super) fn lay_out(kit: &mut Kit<'_>) {
    let cell = kit.cell;
    let loose: Vec<_> = (0..kit.pieces.len()).filter(|&index| !kit.pieces[index].is_placed).collect();
    for piece in kit.pieces.iter_mut().filter(|piece| !piece.is_placed) {
        let (size, bottom) = (piece.shape.size(), piece.shape.bounds[0][1]);
        let [across, along] = [0, 2].map(|axis| size[axis] / cell[axis]);
        let is_whole = |cells: f32| (cells - cells.round()).abs() < 0.05 && (0.9..255.0).contains(&cells);
        if bottom.abs() < cell[0] / 8.0 {
            piece.offset[1] = -bottom / cell[1];
        }
        if is_whole(across) && is_whole(along) {
            for (axis, cells) in [(0, across), (2, along)] {
                let offset = (cells.round() - 1.0) / 2.0 - piece.shape.centre()[axis] / cell[axis];
                piece.offset[axis] = if offset.abs() < 0.2 { 0.0 } else { offset };
            }
            piece.keys.extend(
                (across.max(along) > 1.5).then(|| ("footprint", list([across.round(), 1.0, along.round()]))),
            );
        }
    }
    for (style, words, tag, density) in SCATTERS {
        let named = loose.iter().copied().filter(|&index| {
            let piece = &kit.pieces[index];
            piece.name.has(words) && piece.tags.is_empty() && !piece.name.has("stump log trunk")
        });
        // Trees that bring a tile of ground along will do where there are no others.
        let (tiles, alone): (Vec<_>, Vec<_>) = named.partition(|&index| {
            kit.pieces[index].shape.sides.iter().all(Option::is_some)
                && kit.pieces[index].shape.fills(cell[0])
        });
        let chosen = if alone.is_empty() && style == "forest" { tiles } else { alone };
        let mut kinds = Vec::new();
        for index in chosen {
            let piece = &mut kit.pieces[index];
            piece.tags.push(tag);
            piece.keys.extend((style == "meadow").then(|| ("collision", quoted("none"))));
            kinds.push(piece.kind.clone());
        }
        if !kinds.is_empty() {
            kit.notes.push(format!("{style}: `{}`", kinds.join("`, `")));
            let avoid = "{ road = 0, rail = 0, water = 0, building = 0 }".to_owned();
            let rank = if style == "forest" { "700" } else { "710" };
            let kinds = list(kinds.iter().map(|kind| quoted(kind)));
            kit.add_style(
                style,
                "detail",
                &[("rank", rank.into()), ("kinds", kinds), ("density", density.into()), ("avoid", avoid)],
            );
        }
    }
}
