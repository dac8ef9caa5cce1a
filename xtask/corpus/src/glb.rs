//! The rows of kind `glb`: each model's size and triangles, and the way that `tileset init` turns it.

use crate::manifest::Row;
use anyhow::{Context, Result, ensure};
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use tilecraft::brush::Style;
use tilecraft::grid::Look;
use tilecraft::stream::asset::{AssetPath, Folder};
use tilecraft::{Model, Tileset};
use tilecraft_formats::{gltf, kit};

/// The manifest rounds to three places.
const TOLERANCE: f32 = 0.0011;

fn read(file: &Path, bytes: Vec<u8>) -> Result<(AssetPath, Model)> {
    let path = AssetPath::new(file.file_name().and_then(|name| name.to_str()).context("it has no name")?)?;
    let model = gltf::read(&path, bytes.into(), &Folder::new(file.with_file_name("")))?;
    Ok((path, model))
}

pub(crate) fn check(row: &Row<'_>, bytes: &[u8]) -> Result<()> {
    let (_, model) = read(&row.file(), bytes.to_vec())?;
    if !row.field("triangles").is_empty() {
        row.expect("triangles", &[model.triangles().count()], "")?;
    }
    let [min, max] = model.bounds().context("it has no vertices")?;
    for (column, separator, found) in [("min", ',', min), ("size", 'x', [0, 1, 2].map(|i| max[i] - min[i]))] {
        for (listed, own) in row.field(column).split_terminator(separator).zip(found) {
            ensure!(
                (listed.parse::<f32>()? - own).abs() < TOLERANCE,
                "{column} is {found:?}, not {}",
                row.field(column)
            );
        }
    }
    let has_texture = model.parts.iter().any(|part| part.material.texture.is_some());
    ensure!(has_texture || !row.field("exercises").contains("texture"), "its texture was not read");
    Ok(())
}

/// One result for each kit.
pub(crate) fn check_kits<'a>(rows: impl Iterator<Item = Row<'a>>) -> Vec<(String, Result<()>)> {
    let mut kits = BTreeMap::<_, Vec<_>>::new();
    for row in rows.filter(|row| row.field("kind") == "glb") {
        kits.entry(row.field("path").rsplit_once('/').unwrap_or_default().0).or_default().push(row);
    }
    kits.into_iter().map(|(folder, rows)| (format!("{folder} (guessed tileset)"), check_kit(&rows))).collect()
}

/// Each piece of each guessed path, once turned, must have the connectors that its role asks for.
fn check_kit(rows: &[Row<'_>]) -> Result<()> {
    let models =
        rows.iter().map(|row| read(&row.file(), std::fs::read(row.file())?)).collect::<Result<Vec<_>>>()?;
    let tileset = Tileset::from_toml(&kit::guess(&models).toml)?;
    let has_roads = rows.iter().any(|row| !row.field("connectors").is_empty());
    let needed = if has_roads { "road" } else { "room" };
    ensure!(tileset.styles().contains_key(needed), "it has no style `{needed}`");
    for (name, style) in tileset.styles() {
        let (Style::Path(style), "road" | "river") = (style, name.as_str()) else { continue };
        let roles = [
            (&style.straight, "+Z -Z", true),
            (&style.corner, "+X +Z", true),
            (&style.tee, "+X +Z -X", name == "road"),
            (&style.cross, "+X +Z -X -Z", name == "road"),
            (&style.end, "+Z", false),
            (&style.ramp, "+Z -Z", false),
            (&style.bridge, "+Z -Z", false),
        ];
        for (pieces, wanted, is_needed) in roles {
            ensure!(!is_needed || !pieces.0.is_empty(), "`{name}` has no piece that joins {wanted}");
            // The manifest has no connectors for pieces of several cells.
            let is_small = |kind: &str| {
                tileset.kinds().find(kind).is_none_or(|id| tileset.kinds()[id].footprint == [1; 3])
            };
            for piece in pieces.0.iter().filter(|piece| is_small(&piece.kind)) {
                let found = connectors(&tileset, &piece.kind, name, rows)
                    .context("a piece is not in the manifest")?;
                ensure!(found == wanted, "`{}` joins {found}, not {wanted}", piece.kind);
            }
        }
    }
    Ok(())
}

/// The sides that the manifest lists for a kind's model, turned as the tileset turns it.
fn connectors(tileset: &Tileset, kind: &str, style: &str, rows: &[Row<'_>]) -> Option<String> {
    let Look::Model(names) = &tileset.kinds()[tileset.kinds().find(kind)?].look else { return None };
    let model_file = tileset.model_file(&names[0])?;
    let row = rows.iter().find(|row| row.file().ends_with(model_file.file().as_str()))?;
    let sides =
        row.field("connectors").split(';').filter_map(|own| own.strip_prefix(style)?.strip_prefix(':'));
    let turned = sides.map(|side| {
        let (sign, column) =
            (if side.starts_with('+') { 1.0 } else { -1.0 }, if side.ends_with('X') { 0 } else { 2 });
        match model_file.matrix().map(|row| row[column] * sign) {
            [x, _, _] if x != 0.0 => {
                if x > 0.0 {
                    "+X"
                } else {
                    "-X"
                }
            }
            [_, _, z] => {
                if z > 0.0 {
                    "+Z"
                } else {
                    "-Z"
                }
            }
        }
    });
    Some(Vec::from_iter(turned.collect::<BTreeSet<_>>()).join(" "))
}
