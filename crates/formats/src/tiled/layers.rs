//! A map's layers, from the bottom up.

use super::data::Gids;
use super::element::{Element, Parsed};
use super::files::{Files, resolve};
use super::grid::Grid;
use super::kinds::{Kinds, appearance};
use super::losses::Loss;
use super::project::Classes;
use super::properties::{Draft, Drafts};
use super::tilesets::{Gid, Numbering, Tilesets};
use super::{LAYER, MAP};
use crate::ImportError;
use crate::import::{Output, quoted};
use std::collections::{BTreeSet, HashMap, HashSet};
use tilecraft::morsels::ObjectId;
use tilecraft::{CellPos, Tile};

/// Over all maps and layers, empty ones included.
const MAX_TILES: u64 = 1 << 27;
const MAX_SIDE: u32 = 1 << 16;

/// An import under way.
pub(super) struct Reader<'a, 'b> {
    pub(super) files: Files<'a>,
    pub(super) out: &'a mut Output<'b>,
    pub(super) drafts: Drafts,
    pub(super) tilesets: Tilesets,
    pub(super) kinds: Kinds,
    /// Those of the maps that are not orthogonal.
    orientations: BTreeSet<String>,
    tiles_in_all: u64,
    // The rest is of the map that is being read.
    pub(super) site: Site,
    pub(super) numbering: Numbering,
    pub(super) grid: Grid,
    /// By number, flags and all, and whether the layer is visible.
    tiles: HashMap<(u32, bool), Tile>,
    /// How many tile layers there have been, which is the y of the next.
    pub(super) height: i32,
    size: [Option<u32>; 2],
    /// How many of its tiles are done, and of how many.
    progress: [u64; 2],
}

/// Where a map is, among files and among cells.
#[derive(Default)]
pub(super) struct Site {
    /// From the imported file's folder, and empty for that file itself.
    pub(super) path: String,
    /// The x and z of its first cell.
    pub(super) origin: [i32; 2],
    pub(super) world: Option<ObjectId>,
    /// How many maps come before it, and how many there are.
    pub(super) share: [usize; 2],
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

/// `origin` is where the layer's own first cell goes.
fn patches<'a>(layer: &'a Element, map_size: [Option<u32>; 2], origin: [i32; 2]) -> Parsed<Vec<Patch<'a>>> {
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
            let start = start
                .and_then(|start| start.checked_add(origin[a]))
                .filter(|start| start.checked_add(size[a].saturating_sub(1) as i32).is_some());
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
                patches(layer, map_size, [0; 2])?.iter().map(tiles).sum()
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

impl<'a, 'b> Reader<'a, 'b> {
    pub(super) fn new(mut files: Files<'a>, out: &'a mut Output<'b>) -> Self {
        out.marks_air = true;
        let (mut drafts, kinds) = (Drafts::default(), Kinds::new(&out.known));
        drafts.classes = Classes::find(&mut files);
        let (tilesets, orientations, tiles_in_all, site, numbering, grid, tiles, height, size, progress) =
            Default::default();
        Self {
            files,
            out,
            drafts,
            tilesets,
            kinds,
            orientations,
            tiles_in_all,
            site,
            numbering,
            grid,
            tiles,
            height,
            size,
            progress,
        }
    }

    pub(super) fn map(&mut self, map: &Element, site: Site) -> Result<(), ImportError> {
        (self.size, self.grid) = ([map.whole("width")?, map.whole("height")?], Grid::of(map)?);
        (self.progress, self.height, self.drafts.map) = ([0, count_tiles(map, self.size)?], 0, site.share[0]);
        self.tiles.clear();
        self.tiles_in_all += self.progress[1];
        if self.tiles_in_all > MAX_TILES {
            return Err(map.error(format!("with it the world has more than {MAX_TILES} tiles")).into());
        }
        self.orientations.extend(map.get("orientation").filter(|own| *own != "orthogonal").map(quoted));

        let mut draft = Draft::new(MAP);
        draft.copy(
            map,
            &["class", "orientation", "renderorder", "staggeraxis", "staggerindex", "backgroundcolor"],
        );
        draft.copy_whole(map, &["width", "height", "tilewidth", "tileheight", "hexsidelength"])?;
        draft.set("infinite", map.flag("infinite")?.unwrap_or(false));
        if site.world.is_some() {
            draft.link("parent", site.world);
            draft.set("file", site.path.as_str());
            draft.set("origin.x", i64::from(site.origin[0]));
            draft.set("origin.z", i64::from(site.origin[1]));
        }
        let layer = self.drafts.add(draft, &[(map, &site.path)], &mut self.files.budget)?;
        self.numbering = self.number_tilesets(map, &site.path)?;
        self.site = site;
        self.layers(map, Inherited { layer, visible: true, offset: [0.0; 2] })
    }

    pub(super) fn finish(self) -> Result<(), ImportError> {
        let Self { files, out, drafts, orientations, .. } = self;
        out.notes.extend(orientations.iter().take(4).map(|own| {
            format!("the map's orientation is {own}; its tiles are imported by their cell coordinates, on a square grid")
        }));
        out.notes.extend(drafts.classes.note());
        let (objects, losses) = drafts.finish()?;
        out.objects = objects;
        losses.note(files.missing, out);
        Ok(())
    }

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
                "tiles" => self.tile_layer(layer, own)?,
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
            draft.set("image", resolve(&self.site.path, image));
        }
        let mut effect =
            layer.get("tintcolor").is_some() || layer.get("mode").is_some_and(|mode| mode != "normal");
        for (name, plain) in
            [("opacity", 1.0), ("offsetx", 0.0), ("offsety", 0.0), ("parallaxx", 1.0), ("parallaxy", 1.0)]
        {
            if let Some(value) = layer.number(name)?.filter(|&value| value != plain) {
                draft.set(name, value);
                effect |= !name.starts_with("offset");
            }
        }
        self.drafts.losses.count(Loss::LayerEffect, effect && matches!(sort, "tiles" | "group"));
        self.drafts.losses.count(Loss::HiddenLayer, !visible && sort == "tiles");
        let [x, y] = [layer.number("offsetx")?, layer.number("offsety")?].map(Option::unwrap_or_default);
        let layer = self.drafts.add(draft, &[(layer, &self.site.path)], &mut self.files.budget)?;
        Ok(Inherited { layer, visible, offset: [around.offset[0] + x, around.offset[1] + y] })
    }

    fn tile_layer(&mut self, layer: &Element, own: Inherited) -> Result<(), ImportError> {
        let shift = self.grid.in_whole_cells(own.offset);
        self.drafts.losses.count(
            Loss::BetweenCells,
            shift.map(|by| by.map(f64::from)) != Some(self.grid.in_cells(own.offset)),
        );
        let [x, z] = self.site.origin;
        let origin = shift.and_then(|by| Some([x.checked_add(by[0])?, z.checked_add(by[1])?]));
        let origin = origin.ok_or_else(|| layer.error("its offset reaches beyond the largest coordinate"))?;
        let (mut row, mut corners) = (Vec::new(), HashSet::new());
        for Patch { data, holder, corner: [left, top], size: [width, rows] } in
            patches(layer, self.size, origin)?
        {
            if !corners.insert([left, top]) {
                return Err(layer
                    .error(format!(
                        "it has two chunks at {},{}",
                        left.wrapping_sub(origin[0]),
                        top.wrapping_sub(origin[1])
                    ))
                    .into());
            }
            let mut gids = Gids::new(data, holder).map_err(|problem| layer.error(problem))?;
            row.resize(width as usize, 0);
            for z in (0..rows as i32).map(|row| top + row) {
                gids.read(&mut row).map_err(|problem| {
                    layer.error(format!("in row {}, {problem}", z.wrapping_sub(origin[1])))
                })?;
                let mut column = 0;
                for run in row.chunk_by(|a, b| a == b) {
                    let start = CellPos::new(left + column, self.height, z);
                    column += run.len() as i32;
                    if Gid(run[0]).number() == 0 {
                        self.out.row_of_air(start, run.len() as u32)?;
                    } else {
                        let tile = self.tile(Gid(run[0]), layer, own.visible)?;
                        self.out.row(start, run.len() as u32, tile)?;
                        (0..if self.grid.is_hexagonal() && tile.appearance() > 0 { run.len() } else { 0 })
                            .for_each(|_| self.drafts.losses.count(Loss::HexTurn, true));
                    }
                }
                self.progress[0] += u64::from(width);
                let ([before, maps], [done, total]) =
                    (self.site.share.map(|count| count as u64), self.progress);
                self.out.progress(before * total + done, maps * total);
            }
            gids.finish().map_err(|problem| layer.error(problem))?;
        }
        self.height += 1;
        Ok(())
    }

    fn tile(&mut self, gid: Gid, layer: &Element, is_visible: bool) -> Result<Tile, ImportError> {
        if let Some(tile) = self.tiles.get(&(gid.0, is_visible)) {
            return Ok(*tile);
        }
        let id = self.numbering.find(gid, layer)?;
        let kind = self.kind(id, !is_visible)?;
        let mut tile = Tile::new(kind).turned(gid.orientation(self.grid.is_hexagonal()));
        let is_cube = self.out.piece.kinds[kind].cube().is_some();
        if self.grid.is_hexagonal() {
            tile = tile.with_appearance(gid.sixths());
        } else if is_visible && !is_cube {
            tile = tile.with_appearance(appearance(gid));
        }
        let tileset = &self.tilesets[id.tileset];
        let is_squeezed =
            self.picture_of(kind).is_some_and(|own| [own.width(), own.height()] != self.grid.tile);
        self.drafts.losses.count_once(
            Loss::TileSize,
            kind.index(),
            is_cube && is_squeezed && !tileset.is_fitted(),
        );
        self.drafts.losses.count_once(Loss::TileOffset, id.tileset, is_cube && tileset.offset() != [0.0; 2]);
        self.tiles.insert((gid.0, is_visible), tile);
        Ok(tile)
    }
}
