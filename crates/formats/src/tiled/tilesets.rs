//! Tilesets, and how a map numbers their tiles.

use super::TILESET;
use super::element::{Element, Parsed};
use super::files::resolve;
use super::grid::Grid;
use super::images::Region;
use super::kinds::TileId;
use super::layers::Reader;
use super::losses::Loss;
use super::properties::Draft;
use crate::ImportError;
use crate::import::plain_name;
use std::collections::{BTreeMap, HashMap};
use std::ops::Index;
use std::rc::Rc;
use tilecraft::Orientation;
use tilecraft::morsels::ObjectId;

/// In characters. It is part of every one of its kinds' names.
const MAX_NAME: usize = 128;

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

    /// Tiled swaps the axes first, and then flips left to right and top to bottom.
    pub(super) fn orientation(self, is_hexagon: bool) -> Orientation {
        let flips = [
            (self.diagonal() && !is_hexagon, Orientation::turn_y(-1).then(Orientation::MIRROR_X)),
            (self.horizontal(), Orientation::MIRROR_X),
            (self.vertical(), Orientation::MIRROR_Z),
        ];
        flips.into_iter().filter(|flip| flip.0).fold(Orientation::IDENTITY, |all, flip| all.then(flip.1))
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
    pub(super) fn find(&self, gid: Gid, user: &Element) -> Parsed<TileId> {
        let found = self.0.range(..=gid.number()).next_back();
        let (first, tileset) =
            found.ok_or_else(|| user.error(format!("tile {} is in no tileset", gid.number())))?;
        Ok(TileId { tileset: *tileset, id: gid.number() - first })
    }
}

pub(super) struct Tileset {
    pub(super) name: String,
    /// Of the maps that use it. On another grid its tiles have another size, so there it is another tileset.
    pub(super) grid: Grid,
    /// Of the file that it is in.
    path: String,
    root: Rc<Element>,
    /// Where among the root's children each tile is described.
    described: HashMap<u32, Vec<usize>>,
    image: Option<usize>,
    offset: [f64; 2],
    pub(super) object: Option<ObjectId>,
}

impl Tileset {
    pub(super) fn path(&self) -> &str {
        &self.path
    }

    /// An old JSON file describes a tile in two places.
    pub(super) fn descriptions(&self, id: u32) -> impl Iterator<Item = &Element> {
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

    pub(super) fn describes_tiles(&self) -> bool {
        !self.described.is_empty()
    }

    /// Whether Tiled draws its tiles at the size of the grid.
    pub(super) fn is_fitted(&self) -> bool {
        self.root.get("tilerendersize") == Some("grid")
    }

    /// How far its tiles are moved when they are drawn, in pixels.
    pub(super) fn offset(&self) -> [f64; 2] {
        self.offset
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
    pub(super) fn source(&self, id: u32) -> Parsed<Option<(&Element, Region)>> {
        self.find_source(id).map_err(|error| error.in_file(&self.path))
    }

    fn find_source(&self, id: u32) -> Parsed<Option<(&Element, Region)>> {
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
        let image = &root.children[image];
        let stated =
            |element: &Element, name| element.whole::<u32>(name).ok().flatten().filter(|own| *own > 0);
        let (width, columns) = (stated(image, "width"), stated(root, "columns"));
        Ok(Some((image, Region::Sheet { id, size, margin, spacing, width, columns })))
    }
}

/// What makes two mentions one tileset.
#[derive(PartialEq, Eq, Hash)]
enum Identity {
    File(String),
    /// Its folder, and all that it says. A world's maps may each hold a copy.
    Embedded(String, Element),
}

/// Those of the maps, and those of their templates.
#[derive(Default)]
pub(super) struct Tilesets {
    all: Vec<Tileset>,
    known: HashMap<(Grid, Identity), usize>,
    pub(super) of_templates: HashMap<(Grid, String), Numbering>,
}

impl Index<usize> for Tilesets {
    type Output = Tileset;

    fn index(&self, index: usize) -> &Tileset {
        &self.all[index]
    }
}

impl Tileset {
    fn new(root: Rc<Element>, path: &str, grid: Grid) -> Parsed<Self> {
        if root.get("source").is_some() {
            return Err(root.error("a tileset file cannot name another as its source"));
        }
        let stem =
            path.rsplit('/').next().and_then(|file| file.split('.').next()).filter(|stem| !stem.is_empty());
        let name: String = root.get("name").or(stem).unwrap_or("tiles").chars().take(MAX_NAME).collect();
        let mut described = HashMap::<_, Vec<_>>::new();
        for (index, tile) in root.children.iter().enumerate().filter(|(_, child)| child.name == "tile") {
            described.entry(tile.required("id")?).or_default().push(index);
        }
        let offset = match root.child("tileoffset") {
            Some(offset) => [offset.number("x")?, offset.number("y")?].map(Option::unwrap_or_default),
            None => [0.0; 2],
        };
        let image = root.children.iter().position(|child| child.name == "image");
        Ok(Self {
            name: plain_name(&name),
            grid,
            path: path.to_owned(),
            root,
            described,
            image,
            offset,
            object: None,
        })
    }
}

impl Reader<'_, '_> {
    /// Reads the tilesets that a map or a template lists. `file` is its path.
    pub(super) fn number_tilesets(&mut self, owner: &Element, file: &str) -> Result<Numbering, ImportError> {
        let mut numbering = Numbering::default();
        for listed in owner.all("tileset") {
            let identity = match listed.get("source") {
                Some(source) => Identity::File(resolve(file, source)),
                None => {
                    let mut content = listed.without_lines();
                    content.attributes.retain(|(name, _)| *name != "firstgid");
                    Identity::Embedded(resolve(file, "."), content)
                }
            };
            let key = (self.grid, identity);
            let index = match (self.tilesets.known.get(&key), &key.1) {
                (Some(index), _) => *index,
                (None, Identity::File(path)) => {
                    let root = self.files.document(path, "tileset")?.unwrap_or_default();
                    self.add_tileset(root, path, owner.name == "map")?
                }
                (None, Identity::Embedded(..)) => {
                    self.files.budget.spend(2 * listed.bytes())?;
                    self.add_tileset(Rc::new(listed.clone()), file, owner.name == "map")?
                }
            };
            self.tilesets.known.insert(key, index);
            numbering
                .0
                .insert(listed.whole("firstgid").map_err(|error| error.in_file(file))?.unwrap_or(1), index);
        }
        Ok(numbering)
    }

    /// `listed` is whether a map lists it, rather than only a template.
    fn add_tileset(&mut self, root: Rc<Element>, path: &str, listed: bool) -> Result<usize, ImportError> {
        self.files.budget.spend(size_of::<Element>() * root.children.len())?;
        let mut tileset = Tileset::new(root.clone(), path, self.grid).map_err(|error| error.in_file(path))?;
        let has_own_name = self.kinds.name(&mut tileset, &self.out.known, &mut self.files)?;
        self.drafts.losses.count(Loss::RenamedTileset, !has_own_name);
        let terrains = ["wangsets", "terraintypes", "terrains"].iter().any(|name| root.child(name).is_some());
        self.drafts.losses.count(Loss::Terrain, terrains);

        let mut draft = Draft::new(TILESET);
        draft.set("name", tileset.name.as_str());
        draft.set("listed", listed);
        draft.copy(&root, &["class"]);
        draft
            .copy_whole(&root, &["tilewidth", "tileheight", "tilecount"])
            .map_err(|error| error.in_file(path))?;
        tileset.object = Some(self.drafts.add(draft, &[(&root, path)], &mut self.files.budget)?);
        self.tilesets.all.push(tileset);
        Ok(self.tilesets.all.len() - 1)
    }
}
