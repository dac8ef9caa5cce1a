//! Tilesets, and a kind for each of their tiles that is used.

use super::element::{Element, Parsed};
use super::files::resolve;
use super::images::{Images, Region, keyed};
use super::layers::Reader;
use super::losses::Loss;
use super::properties::Draft;
use super::{TILE, TILESET, TiledError};
use crate::import::{plain_name, stand_in_colour};
use crate::{ImportError, image};
use std::collections::{BTreeMap, HashMap};
use std::ops::Index;
use std::rc::Rc;
use tilecraft::grid::{Cube, Face, Kind, KindId, Look, Material};
use tilecraft::morsels::{Buffer, ObjectId};

/// Of different tiles in use.
const MAX_KINDS: usize = 1 << 16;
/// In characters. It is part of every one of its kinds' names.
const MAX_NAME: usize = 128;
/// The material of a face that is not drawn.
const CLEAR: &str = "tiled.clear";

/// A tile's number among all of a map's tilesets, with its flips in the top four bits.
#[derive(Clone, Copy)]
pub(super) struct Gid(pub(super) u32);

impl Gid {
    pub(super) fn number(self) -> u32 {
        self.0 & 0x0FFF_FFFF
    }

    pub(super) fn horizontal(self) -> bool {
        self.0 & 1 << 31 != 0
    }

    pub(super) fn vertical(self) -> bool {
        self.0 & 1 << 30 != 0
    }

    pub(super) fn diagonal(self) -> bool {
        self.0 & 1 << 29 != 0
    }

    /// On a hexagonal map the two lower flags are turns of 60 and 120 degrees.
    pub(super) fn sixths(self) -> u8 {
        u8::from(self.diagonal()) + 2 * u8::from(self.0 & 1 << 28 != 0)
    }
}

/// The tileset that begins at each number.
#[derive(Default)]
pub(super) struct Numbering(BTreeMap<u32, usize>);

impl Numbering {
    /// A tileset, and the tile's id in it.
    pub(super) fn find(&self, gid: Gid, user: &Element) -> Parsed<(usize, u32)> {
        let found = self.0.range(..=gid.number()).next_back();
        let (first, tileset) =
            found.ok_or_else(|| user.error(format!("tile {} is in no tileset", gid.number())))?;
        Ok((*tileset, gid.number() - first))
    }
}

pub(super) struct Tileset {
    name: String,
    /// Of the file that it is in.
    path: String,
    root: Rc<Element>,
    /// Where among the root's children each tile is described.
    described: HashMap<u32, Vec<usize>>,
    image: Option<usize>,
    object: ObjectId,
}

impl Tileset {
    pub(super) fn path(&self) -> &str {
        &self.path
    }

    /// An old JSON file describes a tile in two places.
    fn descriptions(&self, id: u32) -> impl Iterator<Item = &Element> {
        self.described.get(&id).into_iter().flatten().take(2).map(|&index| &self.root.children[index])
    }

    /// The element that has a tile's properties.
    pub(super) fn tile(&self, id: u32) -> Option<&Element> {
        self.descriptions(id).find(|tile| tile.child("properties").is_some())
    }

    pub(super) fn class_of(&self, id: u32) -> Option<&str> {
        self.descriptions(id).find_map(Element::class)
    }

    pub(super) fn alignment(&self) -> Option<&str> {
        self.root.get("objectalignment")
    }

    /// In pixels.
    pub(super) fn size_of(&self, id: u32) -> Option<[u32; 2]> {
        let size = |element: &Element, names: [&str; 2]| {
            let [width, height] = names.map(|name| element.whole(name).ok().flatten());
            Some([width?, height?])
        };
        let own = |tile| {
            size(tile, ["width", "height"]).or_else(|| size(tile.child("image")?, ["width", "height"]))
        };
        self.descriptions(id).find_map(own).or_else(|| size(&self.root, ["tilewidth", "tileheight"]))
    }

    /// The image that a tile is cut from, and the part of it.
    fn source(&self, id: u32) -> Parsed<Option<(&Element, Region)>> {
        if let Some((tile, image)) = self.descriptions(id).find_map(|tile| Some((tile, tile.child("image")?)))
        {
            let corner = [tile.whole("x")?, tile.whole("y")?].map(Option::unwrap_or_default);
            return Ok(Some((
                image,
                Region::Part { corner, size: [tile.whole("width")?, tile.whole("height")?] },
            )));
        }
        let (root, Some(image)) = (&self.root, self.image) else { return Ok(None) };
        let size = [root.required("tilewidth")?, root.required("tileheight")?];
        let [margin, spacing] =
            [root.whole("margin")?, root.whole("spacing")?].map(Option::unwrap_or_default);
        Ok(Some((&root.children[image], Region::Sheet { id, size, margin, spacing })))
    }
}

/// Those of the map, and those of its templates.
#[derive(Default)]
pub(super) struct Tilesets {
    all: Vec<Tileset>,
    by_path: HashMap<String, usize>,
    /// How many have had each name.
    names: HashMap<String, u32>,
    kinds: HashMap<(usize, u32), KindId>,
    objects: HashMap<KindId, ObjectId>,
    images: Images,
    pub(super) of_templates: HashMap<String, Numbering>,
}

impl Index<usize> for Tilesets {
    type Output = Tileset;

    fn index(&self, index: usize) -> &Tileset {
        &self.all[index]
    }
}

impl Reader<'_, '_> {
    /// Reads the tilesets that a map or a template lists. `file` is its path.
    pub(super) fn number_tilesets(&mut self, owner: &Element, file: &str) -> Parsed<Numbering> {
        let mut numbering = Numbering::default();
        for listed in owner.all("tileset") {
            let index = match listed.get("source").map(|source| resolve(file, source)) {
                Some(path) if let Some(index) = self.tilesets.by_path.get(&path) => *index,
                Some(path) => {
                    let root = self.files.document(&path, "tileset")?.unwrap_or_default();
                    let index = self
                        .add_tileset(root, &path, file.is_empty())
                        .map_err(|error| error.in_file(&path))?;
                    *self.tilesets.by_path.entry(path).or_insert(index)
                }
                None => self.add_tileset(Rc::new(listed.clone()), file, file.is_empty())?,
            };
            numbering.0.insert(listed.whole("firstgid")?.unwrap_or(1), index);
        }
        Ok(numbering)
    }

    /// `listed` is whether the map lists it, rather than only a template.
    fn add_tileset(&mut self, root: Rc<Element>, path: &str, listed: bool) -> Parsed<usize> {
        if root.get("source").is_some() {
            return Err(root.error("a tileset file cannot name another as its source"));
        }
        let stem =
            path.rsplit('/').next().and_then(|file| file.split('.').next()).filter(|stem| !stem.is_empty());
        let given: String = root.get("name").or(stem).unwrap_or("tiles").chars().take(MAX_NAME).collect();
        let mut name = plain_name(&given);
        self.drafts.losses.count(Loss::RenamedTileset, self.tilesets.names.contains_key(&name));
        while let count @ 2.. =
            *self.tilesets.names.entry(name.clone()).and_modify(|count| *count += 1).or_insert(1)
        {
            name += &format!("-{count}");
        }
        let mut described = HashMap::<_, Vec<_>>::new();
        for (index, tile) in root.children.iter().enumerate().filter(|(_, child)| child.name == "tile") {
            described.entry(tile.required("id")?).or_default().push(index);
        }
        let terrains = ["wangsets", "terraintypes", "terrains"].iter().any(|name| root.child(name).is_some());
        self.drafts.losses.count(Loss::Terrain, terrains);
        self.drafts.losses.count(Loss::TileOffset, root.child("tileoffset").is_some());

        let mut draft = Draft::new(TILESET);
        draft.set("name", name.as_str());
        draft.set("listed", listed);
        draft.copy(&root, &["class"]);
        draft.copy_whole(&root, &["tilewidth", "tileheight", "tilecount"])?;
        let object = self.drafts.add(draft, &[(&root, path)], &mut self.files.budget)?;
        let image = root.children.iter().position(|child| child.name == "image");
        self.tilesets.all.push(Tileset { name, path: path.to_owned(), root, described, image, object });
        Ok(self.tilesets.all.len() - 1)
    }

    /// The kind of a tileset's tile, which is defined when it is first used.
    pub(super) fn kind(&mut self, index: usize, id: u32) -> Result<KindId, ImportError> {
        let Tilesets { all, kinds, images, .. } = &mut self.tilesets;
        if let Some(kind) = kinds.get(&(index, id)) {
            return Ok(*kind);
        } else if kinds.len() == MAX_KINDS {
            return Err(TiledError::new(format!("the map uses more than {MAX_KINDS} different tiles")).into());
        }
        let (tileset, losses) = (&all[index], &mut self.drafts.losses);
        let name = format!("{}.{id}", tileset.name);
        let mut material = Material::new(&name, stand_in_colour(&name));
        match tileset.source(id).map_err(|error| error.in_file(&tileset.path))? {
            Some((image, region)) => {
                if let Some(sheet) = images.load(image, &tileset.path, &mut self.files) {
                    let picture = region.cut(&sheet).map(|picture| keyed(picture, image));
                    losses.count(Loss::NoSuchTile, picture.is_none());
                    if let Some(picture) = picture {
                        self.files.budget.spend(size_of_val(picture.pixels()))?;
                        losses.count(Loss::TileSize, [picture.width(), picture.height()] != self.grid.tile);
                        material = Material::textured(&name, picture);
                    }
                }
            }
            None => losses.count(Loss::NoSuchTile, !tileset.described.is_empty()),
        }
        for (child, loss) in [("animation", Loss::Animation), ("objectgroup", Loss::CollisionShape)] {
            losses.count(loss, tileset.descriptions(id).any(|tile| tile.child(child).is_some()));
        }

        let (class, table) = (tileset.class_of(id).map(plain_name), &mut self.out.piece.kinds);
        let has_holes = material.is_transparent();
        let top = table.set_material(material)?;
        // A tree on an upper layer would show five more times through its own holes.
        let mut cube =
            Cube::solid(if has_holes { table.set_material(Material::new(CLEAR, [0; 4]))? } else { top });
        cube.materials[Face::PosY.index()] = top;
        let kind = table.add(Kind::new(&name, Look::Cube(cube)).with_tags(class.clone()))?;
        kinds.insert((index, id), kind);
        if class.is_some() || tileset.tile(id).is_some() {
            self.tile_object(index, id, kind)?;
        }
        Ok(kind)
    }

    /// The object that stands for a tileset's tile, which is made when it is first asked for.
    fn tile_object(&mut self, index: usize, id: u32, kind: KindId) -> Parsed<ObjectId> {
        if let Some(object) = self.tilesets.objects.get(&kind) {
            return Ok(*object);
        }
        let (tileset, mut draft) = (&self.tilesets[index], Draft::new(TILE));
        draft.set("name", self.out.piece.kinds[kind].name.as_str());
        draft.link("tileset", Some(tileset.object));
        tileset.class_of(id).into_iter().for_each(|class| draft.set("class", plain_name(class)));
        let owner = tileset.tile(id).map(|tile| (tile, tileset.path()));
        let object = self.drafts.add(draft, owner.as_slice(), &mut self.files.budget)?;
        Ok(*self.tilesets.objects.entry(kind).or_insert(object))
    }

    /// [`tile_object`](Self::tile_object) with the tile's image on it. A world keeps only the kinds that
    /// its cells use, and this tile may be in none.
    pub(super) fn pictured_tile_object(&mut self, index: usize, id: u32, kind: KindId) -> Parsed<ObjectId> {
        let (object, table) = (self.tile_object(index, id, kind)?, &self.out.piece.kinds);
        let top = table[kind].cube().and_then(|cube| table.material(cube.material(Face::PosY)));
        if let Some(texture) = top.and_then(|top| top.texture.as_ref()) {
            self.drafts.set_once(object, "tiled.png", || Buffer::from(image::encode_png(texture)).into());
        }
        Ok(object)
    }
}
