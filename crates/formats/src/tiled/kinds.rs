//! A kind for each tile that is used, and names under which they clash with no others.

use super::element::Parsed;
use super::files::Files;
use super::grid::Layout;
use super::images::{Images, keyed};
use super::layers::Reader;
use super::losses::Loss;
use super::properties::Draft;
use super::tilesets::{Gid, Tileset};
use super::{TILE, TiledError};
use crate::import::{Known, look_alike, plain_name, stand_in_colour};
use crate::{ImportError, image};
use std::collections::{HashMap, HashSet};
use tilecraft::grid::{
    Boxes, Cube, Cuboid, Face, Kind, KindError, KindId, KindTable, Look, Material, Texture,
};
use tilecraft::morsels::{Buffer, ObjectId};

/// Of different tiles in use.
const MAX_KINDS: usize = 1 << 16;
/// The material of a face that is not drawn.
const CLEAR: &str = "tiled.clear";
/// What the name of a kind that is not drawn ends in.
const HIDDEN: &str = ".hidden";

/// One tile of one tileset.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct TileId {
    pub(super) tileset: usize,
    pub(super) id: u32,
}

#[derive(Default)]
pub(super) struct Kinds {
    /// By tile, and whether it is hidden.
    defined: HashMap<(TileId, bool), KindId>,
    objects: HashMap<TileId, ObjectId>,
    images: Images,
    /// The world's own kinds that are named as tiles are, by their tileset's name.
    earlier: HashMap<String, Vec<(u32, KindId)>>,
    /// The names of this import's tilesets.
    taken: HashSet<String>,
    /// For each name that has been asked for, how many of it and its numbered forms in a row are taken.
    taken_forms: HashMap<String, u32>,
}

impl Kinds {
    pub(super) fn new(known: &Known) -> Self {
        let mut kinds = Self::default();
        for (kind, own) in known.stored() {
            let parts = own.name.strip_suffix(HIDDEN).unwrap_or(&own.name).rsplit_once('.');
            if let Some((tileset, Ok(id))) = parts.map(|(tileset, id)| (tileset, id.parse())) {
                kinds.earlier.entry(tileset.to_owned()).or_default().push((id, kind));
            }
        }
        kinds
    }

    /// Gives a tileset its own name, or that with a number after it. No other of this import has the name, and the
    /// tiles that the world has under it are this tileset's too. Returns whether it is the tileset's own.
    pub(super) fn name(
        &mut self,
        tileset: &mut Tileset,
        known: &Known,
        files: &mut Files<'_>,
    ) -> Result<bool, ImportError> {
        let given = tileset.name.clone();
        let form = |number: u32| if number == 0 { given.clone() } else { format!("{given}-{}", number + 1) };
        let first = self.taken_forms.entry(given.clone()).or_default();
        while self.taken.contains(&form(*first)) {
            *first += 1;
        }
        for number in *first.. {
            tileset.name = form(number);
            if !self.taken.contains(&tileset.name) && !self.clashes(tileset, known, files)? {
                break;
            }
        }
        self.taken.insert(tileset.name.clone());
        Ok(tileset.name == given)
    }

    /// A tile whose image cannot be had shows no difference.
    fn clashes(
        &mut self,
        tileset: &Tileset,
        known: &Known,
        files: &mut Files<'_>,
    ) -> Result<bool, ImportError> {
        for &(id, theirs) in self.earlier.get(&tileset.name).into_iter().flatten() {
            let Some(picture) = picture(tileset, id, &mut self.images, files)? else { continue };
            let (mut table, is_hidden) = (KindTable::new(), known.kinds[theirs].name.ends_with(HIDDEN));
            let own = define(tileset, id, Some(picture), is_hidden, &mut table)?;
            if table[own].tags != known.kinds[theirs].tags
                || !look_alike((&table, own), (&known.kinds, theirs))
            {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

fn sheet(tileset: &Tileset, id: u32, images: &mut Images, files: &mut Files<'_>) -> Parsed<Option<Texture>> {
    Ok(tileset.source(id)?.and_then(|(image, _)| images.load(image, tileset.path(), files)))
}

fn picture(
    tileset: &Tileset,
    id: u32,
    images: &mut Images,
    files: &mut Files<'_>,
) -> Parsed<Option<Texture>> {
    let parts = tileset.source(id)?.zip(sheet(tileset, id, images, files)?);
    Ok(parts.and_then(|((image, region), sheet)| Some(keyed(region.cut(&sheet)?, image))))
}

/// The appearance that shows an oversized tile with these flips. The first is fitted to the cell, for tile objects,
/// which have a scale of their own.
pub(super) fn appearance(gid: Gid) -> u8 {
    1 + (gid.0 >> 29) as u8
}

/// The boxes of a tile that is larger than its cell. Tiled draws it from the cell's bottom left corner however it is
/// flipped, whereas a tile turns about the middle of its cell. So each way of flipping it has a box of its own.
fn overhang(tileset: &Tileset, size: [u32; 2]) -> Option<Vec<Cuboid>> {
    let grid = tileset.grid;
    if grid.layout != Layout::Square
        || tileset.is_fitted()
        || size[0] <= grid.tile[0] && size[1] <= grid.tile[1]
    {
        return None;
    }
    let [left, down] = grid.in_cells(tileset.offset());
    let flipped = (0..8).map(|flips| Gid(flips << 29)).map(|gid| {
        let [width, depth] =
            grid.in_cells(if gid.diagonal() { [size[1], size[0]] } else { size }.map(f64::from));
        let back = gid.orientation(false).inverse();
        let [a, b] = [[left, 0.0, 1.0 + down - depth], [left + width, 1.0, 1.0 + down]]
            .map(|corner| back.apply(corner.map(|v| v - 0.5)).map(|v| (v + 0.5) as f32));
        Cuboid { appearance: appearance(gid), ..Cuboid::new(a, b) }
    });
    let boxes: Vec<_> = [Cuboid::new([0.0; 3], [1.0; 3])].into_iter().chain(flipped).collect();
    let fits = |own: &Cuboid| {
        (0..3).all(|a| -Boxes::REACH <= own.min[a] && own.min[a] < own.max[a] && own.max[a] <= Boxes::REACH)
    };
    boxes.iter().all(fits).then_some(boxes)
}

fn define(
    tileset: &Tileset,
    id: u32,
    picture: Option<Texture>,
    is_hidden: bool,
    table: &mut KindTable,
) -> Result<KindId, KindError> {
    let name = format!("{}.{id}", tileset.name);
    let size = picture.as_ref().map(|own| [own.width(), own.height()]).or_else(|| tileset.size_of(id));
    let material = picture
        .map_or_else(|| Material::new(&name, stand_in_colour(&name)), |own| Material::textured(&name, own));
    let has_holes = material.is_transparent();
    let top = table.set_material(material)?;
    // A tree on an upper layer would show five more times through its own holes.
    let mut cube =
        Cube::solid(if has_holes { table.set_material(Material::new(CLEAR, [0; 4]))? } else { top });
    cube.materials[Face::PosY.index()] = top;
    let boxes = if is_hidden { Some(Vec::new()) } else { size.and_then(|size| overhang(tileset, size)) };
    let look = boxes.map_or(Look::Cube(cube), |boxes| Look::Boxes(Boxes { cube, boxes, liquid: None }));
    // A world reads tags that begin so as a part of the look.
    let class = tileset.class_of(id).map(|own| {
        plain_name(&format!("{}{own}", if own.starts_with("tilecraft.") { "class." } else { "" }))
    });
    table.add(Kind::new(if is_hidden { name + HIDDEN } else { name }, look).with_tags(class))
}

impl Reader<'_, '_> {
    /// The kind of a tile, which is defined when it is first used. A hidden one is not drawn and does not collide.
    pub(super) fn kind(&mut self, tile: TileId, is_hidden: bool) -> Result<KindId, ImportError> {
        let Kinds { defined, images, .. } = &mut self.kinds;
        if let Some(kind) = defined.get(&(tile, is_hidden)) {
            return Ok(*kind);
        } else if defined.len() == MAX_KINDS {
            return Err(TiledError::new(format!("the map uses more than {MAX_KINDS} different tiles")).into());
        }
        let (tileset, id, losses) = (&self.tilesets[tile.tileset], tile.id, &mut self.drafts.losses);
        let picture = picture(tileset, id, images, &mut self.files)?;
        match (tileset.source(id)?, sheet(tileset, id, images, &mut self.files)?) {
            (Some((image, region)), Some(sheet)) => {
                losses.count(Loss::NoSuchTile, picture.is_none());
                losses.count_once(Loss::ResizedSheet, tile.tileset, region.is_outdated(image, &sheet));
            }
            (Some(_), None) => {}
            (None, _) => losses.count(Loss::NoSuchTile, tileset.describes_tiles()),
        }
        for (child, loss) in [("animation", Loss::Animation), ("objectgroup", Loss::CollisionShape)] {
            losses.count(loss, tileset.descriptions(id).any(|own| own.child(child).is_some()));
        }
        self.files.budget.spend(picture.as_ref().map_or(0, |own| size_of_val(own.pixels())))?;
        let kind = define(tileset, id, picture, is_hidden, &mut self.out.piece.kinds)?;
        defined.insert((tile, is_hidden), kind);
        if tileset.class_of(id).is_some() || tileset.tile(id).is_some() {
            self.tile_object(tile)?;
        }
        Ok(kind)
    }

    /// The picture on a kind's top.
    pub(super) fn picture_of(&self, kind: KindId) -> Option<&Texture> {
        let table = &self.out.piece.kinds;
        let cube = table[kind].boxes().map(|boxes| &boxes.cube).or(table[kind].cube())?;
        table.material(cube.material(Face::PosY))?.texture.as_ref()
    }

    /// The object that stands for a tile, which is made when it is first asked for.
    fn tile_object(&mut self, tile: TileId) -> Parsed<ObjectId> {
        if let Some(object) = self.kinds.objects.get(&tile) {
            return Ok(*object);
        }
        let (tileset, mut draft) = (&self.tilesets[tile.tileset], Draft::new(TILE));
        draft.set("name", format!("{}.{}", tileset.name, tile.id));
        draft.link("tileset", tileset.object);
        if let Some(class) = tileset.class_of(tile.id) {
            draft.set("class", plain_name(class));
            draft.class = Some(class.to_owned());
        }
        let owner = tileset.tile(tile.id).map(|own| (own, tileset.path()));
        let object = self.drafts.add(draft, owner.as_slice(), &mut self.files.budget)?;
        Ok(*self.kinds.objects.entry(tile).or_insert(object))
    }

    /// [`tile_object`](Self::tile_object) with the tile's image on it. A world keeps only the kinds that
    /// its cells use, and this tile may be in none.
    pub(super) fn pictured_tile_object(&mut self, tile: TileId, kind: KindId) -> Parsed<ObjectId> {
        let object = self.tile_object(tile)?;
        if let Some(picture) = self.picture_of(kind).cloned() {
            self.drafts.set_once(object, "tiled.png", || Buffer::from(image::encode_png(&picture)).into());
        }
        Ok(object)
    }
}
