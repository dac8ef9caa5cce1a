//! A map's layers, from the bottom up.

use super::data::Gids;
use super::element::{Element, Parsed};
use super::files::{Files, resolve};
use super::losses::Loss;
use super::objects::Grid;
use super::properties::{Draft, Drafts};
use super::tilesets::{Gid, Numbering, Tilesets};
use super::{LAYER, MAP};
use crate::ImportError;
use crate::import::{Output, quoted};
use std::collections::{HashMap, HashSet};
use tilecraft::morsels::ObjectId;
use tilecraft::{CellPos, Orientation, Tile};

/// Over all layers, empty ones included.
const MAX_TILES: u64 = 1 << 27;
const MAX_SIDE: u32 = 1 << 16;

/// An import under way.
pub(super) struct Reader<'a, 'b> {
    pub(super) files: Files<'a>,
    pub(super) out: &'a mut Output<'b>,
    pub(super) drafts: Drafts,
    pub(super) tilesets: Tilesets,
    pub(super) numbering: Numbering,
    pub(super) grid: Grid,
    /// By number, flags and all.
    tiles: HashMap<u32, Tile>,
    /// How many tile layers there have been, which is the y of the next.
    pub(super) height: i32,
    size: [Option<u32>; 2],
    tiles_done: u64,
    tiles_in_all: u64,
}

/// What a layer takes from the groups around it.
#[derive(Clone, Copy)]
pub(super) struct Inherited {
    pub(super) layer: ObjectId,
    pub(super) visible: bool,
    /// In pixels.
    pub(super) offset: [f64; 2],
}

/// A rectangle of tiles: a whole layer, or a chunk of an infinite one.
struct Patch<'a> {
    data: &'a Element,
    holder: &'a Element,
    corner: [i32; 2],
    size: [u32; 2],
}

fn patches<'a>(layer: &'a Element, map_size: [Option<u32>; 2]) -> Parsed<Vec<Patch<'a>>> {
    let Some(data) = layer.child("data") else { return Ok(Vec::new()) };
    let patch = |holder: &'a Element, sized: &Element| {
        let (mut corner, mut size) = ([0; 2], [0; 2]);
        for (a, (place, side)) in [("x", "width"), ("y", "height")].into_iter().enumerate() {
            let own = sized.whole(side)?.or(map_size[a]);
            size[a] = own.ok_or_else(|| layer.error(format!("it has no `{side}`")))?;
            if size[a] > MAX_SIDE {
                return Err(
                    layer.error(format!("a {side} of {} is more than the limit of {MAX_SIDE}", size[a]))
                );
            }
            let start =
                layer.whole::<i32>(place)?.unwrap_or(0).checked_add(holder.whole(place)?.unwrap_or(0));
            let start = start.filter(|start| start.checked_add(size[a].saturating_sub(1) as i32).is_some());
            corner[a] = start.ok_or_else(|| layer.error("it reaches beyond the largest coordinate"))?;
        }
        Ok(Patch { data, holder, corner, size })
    };
    match data.child("chunk") {
        Some(_) => data.all("chunk").map(|chunk| patch(chunk, chunk)).collect(),
        // An infinite layer with nothing on it is saved so.
        None if data.text.trim().is_empty() && data.gids.is_empty() => Ok(Vec::new()),
        None => Ok(vec![patch(data, layer)?]),
    }
}

fn count_tiles(group: &Element, map_size: [Option<u32>; 2]) -> Parsed<u64> {
    let mut count = 0;
    for layer in &group.children {
        count += match layer.name.as_str() {
            "layer" => {
                let tiles = |patch: &Patch<'_>| u64::from(patch.size[0].max(1)) * u64::from(patch.size[1]);
                patches(layer, map_size)?.iter().map(tiles).sum()
            }
            "group" => count_tiles(layer, map_size)?,
            _ => 0,
        };
        if count > MAX_TILES {
            return Err(
                layer.error(format!("with it the map has {count} tiles, and the limit is {MAX_TILES}"))
            );
        }
    }
    Ok(count)
}

pub(super) fn import<'a>(
    map: &Element,
    files: Files<'a>,
    out: &'a mut Output<'_>,
) -> Result<(), ImportError> {
    let size = [map.whole("width")?, map.whole("height")?];
    let (tiles_in_all, grid) = (count_tiles(map, size)?, Grid::of(map)?);
    if let Some(orientation) = map.get("orientation").filter(|own| *own != "orthogonal") {
        out.notes.push(format!(
            "the map's orientation is {}; its tiles are imported by their cell coordinates, on a square grid",
            quoted(orientation)
        ));
    }
    let (drafts, tilesets, numbering, tiles, height, tiles_done) = Default::default();
    let mut reader = Reader {
        files,
        out,
        drafts,
        tilesets,
        numbering,
        grid,
        tiles,
        height,
        size,
        tiles_done,
        tiles_in_all,
    };

    let mut draft = Draft::new(MAP);
    draft.copy(
        map,
        &["class", "orientation", "renderorder", "staggeraxis", "staggerindex", "backgroundcolor"],
    );
    draft.copy_whole(map, &["width", "height", "tilewidth", "tileheight", "hexsidelength"])?;
    draft.set("infinite", map.flag("infinite")?.unwrap_or(false));
    let layer = reader.drafts.add(draft, &[(map, "")], &mut reader.files.budget)?;
    reader.numbering = reader.number_tilesets(map, "")?;
    reader.layers(map, Inherited { layer, visible: true, offset: [0.0; 2] })?;

    let Reader { files, out, drafts, .. } = reader;
    let (objects, losses) = drafts.finish()?;
    out.objects = objects;
    losses.note(files.missing, out);
    Ok(())
}

impl Reader<'_, '_> {
    fn layers(&mut self, group: &Element, around: Inherited) -> Result<(), ImportError> {
        for layer in &group.children {
            let sort = match layer.name.as_str() {
                "layer" => "tiles",
                "objectgroup" => "objects",
                "imagelayer" => "image",
                "group" => "group",
                other => {
                    let known = matches!(other, "tileset" | "properties" | "editorsettings");
                    self.drafts.losses.count(Loss::UnknownLayer, !known);
                    continue;
                }
            };
            let own = self.describe(layer, sort, around)?;
            match sort {
                "tiles" => self.tile_layer(layer)?,
                "objects" => layer.all("object").try_for_each(|object| self.object(object, own))?,
                "group" => self.layers(layer, own)?,
                _ => self.drafts.losses.count(Loss::ImageLayer, true),
            }
        }
        Ok(())
    }

    /// Makes the object that stands for a layer.
    fn describe(&mut self, layer: &Element, sort: &str, around: Inherited) -> Parsed<Inherited> {
        let (mut draft, visible) =
            (Draft::new(LAYER), around.visible & layer.flag("visible")?.unwrap_or(true));
        draft.copy(layer, &["name", "class", "tintcolor", "mode"]);
        draft.set("holds", sort);
        draft.set("level", i64::from(self.height));
        draft.set("visible", visible);
        draft.link("parent", Some(around.layer));
        if let Some(image) = layer.child("image").and_then(|image| image.get("source")) {
            draft.set("image", resolve("", image));
        }
        let mut effect =
            layer.get("tintcolor").is_some() || layer.get("mode").is_some_and(|mode| mode != "normal");
        for (name, plain) in
            [("opacity", 1.0), ("offsetx", 0.0), ("offsety", 0.0), ("parallaxx", 1.0), ("parallaxy", 1.0)]
        {
            if let Some(value) = layer.number(name)?.filter(|&value| value != plain) {
                draft.set(name, value);
                effect = true;
            }
        }
        self.drafts.losses.count(Loss::LayerEffect, effect && matches!(sort, "tiles" | "group"));
        self.drafts.losses.count(Loss::HiddenLayer, !visible && sort == "tiles");
        let [x, y] = [layer.number("offsetx")?, layer.number("offsety")?].map(Option::unwrap_or_default);
        let layer = self.drafts.add(draft, &[(layer, "")], &mut self.files.budget)?;
        Ok(Inherited { layer, visible, offset: [around.offset[0] + x, around.offset[1] + y] })
    }

    fn tile_layer(&mut self, layer: &Element) -> Result<(), ImportError> {
        let (mut row, mut corners) = (Vec::new(), HashSet::new());
        for Patch { data, holder, corner: [left, top], size: [width, rows] } in patches(layer, self.size)? {
            if !corners.insert([left, top]) {
                return Err(layer.error(format!("it has two chunks at {left},{top}")).into());
            }
            let mut gids = Gids::new(data, holder).map_err(|problem| layer.error(problem))?;
            row.resize(width as usize, 0);
            for z in (0..rows as i32).map(|row| top + row) {
                gids.read(&mut row).map_err(|problem| layer.error(format!("in row {z}, {problem}")))?;
                let mut column = 0;
                for run in row.chunk_by(|a, b| a == b) {
                    let start = CellPos::new(left + column, self.height, z);
                    column += run.len() as i32;
                    if Gid(run[0]).number() != 0 {
                        let tile = self.tile(Gid(run[0]), layer)?;
                        self.out.row(start, run.len() as u32, tile)?;
                        (0..if tile.appearance() > 0 { run.len() } else { 0 })
                            .for_each(|_| self.drafts.losses.count(Loss::HexTurn, true));
                    }
                }
                self.tiles_done += u64::from(width);
                self.out.progress(self.tiles_done, self.tiles_in_all);
            }
            gids.finish().map_err(|problem| layer.error(problem))?;
        }
        self.height += 1;
        Ok(())
    }

    fn tile(&mut self, gid: Gid, layer: &Element) -> Result<Tile, ImportError> {
        if let Some(tile) = self.tiles.get(&gid.0) {
            return Ok(*tile);
        }
        let (tileset, id) = self.numbering.find(gid, layer)?;
        let mut tile = Tile::new(self.kind(tileset, id)?);
        // Tiled swaps the axes first, and then flips left to right and top to bottom.
        let swap_axes = Orientation::turn_y(-1).then(Orientation::MIRROR_X);
        let flips = [
            (gid.diagonal() && !self.grid.hexagonal, swap_axes),
            (gid.horizontal(), Orientation::MIRROR_X),
            (gid.vertical(), Orientation::MIRROR_Z),
        ];
        tile = flips.into_iter().filter(|flip| flip.0).fold(tile, |tile, flip| tile.turned(flip.1));
        if self.grid.hexagonal {
            tile = tile.with_appearance(gid.sixths());
        }
        self.tiles.insert(gid.0, tile);
        Ok(tile)
    }
}
