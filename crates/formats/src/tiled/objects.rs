//! Tiled's objects, as placed objects.

use super::element::{Element, Parsed, finite};
use super::files::resolve;
use super::layers::{Inherited, Reader};
use super::losses::Loss;
use super::properties::Draft;
use super::tilesets::Gid;
use super::{OBJECT, TiledError};
use crate::ImportError;
use crate::import::{plain_name, quoted};

/// A class that begins so would be taken for one of Tilecraft's own types.
const OWN_TYPES: [&str; 4] = ["brush.", "tiled.", "tilecraft.", "class."];
const SHAPES: [&str; 6] = ["point", "ellipse", "capsule", "polygon", "polyline", "text"];

/// How a map's pixels relate to its cells.
pub(super) struct Grid {
    pub(super) tile: [u32; 2],
    /// From one column to the next and one row to the next, in pixels.
    pitch: [f64; 2],
    isometric: bool,
    pub(super) hexagonal: bool,
}

impl Grid {
    pub(super) fn of(map: &Element) -> Parsed<Self> {
        let tile =
            [map.whole("tilewidth")?, map.whole("tileheight")?].map(|side| side.unwrap_or(1u32).max(1));
        let (orientation, mut pitch) = (map.get("orientation").unwrap_or_default(), tile.map(f64::from));
        let (isometric, hexagonal) = (orientation == "isometric", orientation == "hexagonal");
        if isometric {
            pitch[0] = pitch[1];
        } else if hexagonal || orientation == "staggered" {
            let side = map.whole::<u32>("hexsidelength")?.filter(|_| hexagonal).unwrap_or(0);
            let staggered = &mut pitch[usize::from(map.get("staggeraxis") != Some("x"))];
            *staggered = (*staggered + f64::from(side)) / 2.0;
        }
        Ok(Self { tile, pitch, isometric, hexagonal })
    }

    /// The way from a tile object's position to its middle, as a part of its size.
    fn middle(&self, alignment: Option<&str>) -> [f64; 2] {
        let default = if self.isometric { "bottom" } else { "bottomleft" };
        let alignment = alignment.filter(|own| *own != "unspecified").unwrap_or(default);
        let towards = |[low, high]: [&str; 2]| {
            (f64::from(u8::from(alignment.contains(low))) - f64::from(u8::from(alignment.contains(high))))
                / 2.0
        };
        [["left", "right"], ["top", "bottom"]].map(towards)
    }

    /// A polygon's points as `x,z x,z`, in cells.
    fn points(&self, shape: &Element) -> Parsed<String> {
        let point = |text: &str| {
            let point = text.split_once(',').and_then(|(x, y)| finite(x).zip(finite(y)));
            let (x, y) = point.ok_or_else(|| shape.error(format!("{} is not a point", quoted(text))))?;
            Ok(format!("{:?},{:?}", x / self.pitch[0], y / self.pitch[1]))
        };
        let mut points = String::new();
        for text in shape.get("points").unwrap_or_default().split_whitespace() {
            points += if points.is_empty() { "" } else { " " };
            points += &point(text)?;
        }
        Ok(points)
    }
}

/// An object, and the one in its template that it falls back on.
struct Instance<'a> {
    own: &'a Element,
    template: Option<&'a Element>,
    template_path: &'a str,
}

impl<'a> Instance<'a> {
    fn get<T>(&self, read: impl Fn(&'a Element) -> Parsed<Option<T>>) -> Parsed<Option<T>> {
        match (read(self.own)?, self.template) {
            (None, Some(template)) => read(template).map_err(|error| error.in_file(self.template_path)),
            (own, _) => Ok(own),
        }
    }

    fn number(&self, attribute: &str) -> Parsed<f64> {
        self.get(|object| object.number(attribute)).map(Option::unwrap_or_default)
    }
}

impl Reader<'_, '_> {
    pub(super) fn object(&mut self, own: &Element, layer: Inherited) -> Result<(), ImportError> {
        let path = own.get("template").map(|path| resolve("", path)).unwrap_or_default();
        let document = if path.is_empty() { None } else { self.files.document(&path, "template")? };
        let template = document.as_deref().map(|root| match root.child("object") {
            Some(object) if object.get("template").is_none() => Ok(object),
            Some(object) => Err(object.error("a template cannot have a template of its own")),
            None => Err(TiledError::new("the template has no object")),
        });
        let template = template.transpose().map_err(|error| error.in_file(&path))?;
        let object = Instance { own, template, template_path: &path };

        // A template numbers tiles by its own tileset.
        let tile = match (own.whole("gid")?.map(Gid), document.as_deref().zip(template)) {
            (Some(gid), _) if gid.number() > 0 => Some((gid, self.numbering.find(gid, own)?)),
            (_, Some((root, template))) => {
                self.template_tile(root, template, &path).map_err(|error| error.in_file(&path))?
            }
            _ => None,
        };
        let tile_class = tile.and_then(|(_, (tileset, id))| self.tilesets[tileset].class_of(id));
        let mut class = plain_name(object.get(|object| Ok(object.class()))?.or(tile_class).unwrap_or(OBJECT));
        if class != OBJECT && OWN_TYPES.iter().any(|own| class.starts_with(own)) {
            class.insert_str(0, "class.");
            self.drafts.losses.count(Loss::RenamedClass, true);
        }
        let mut draft = Draft::new(&class);
        let name = object.get(|object| {
            Ok(object.get_or_empty("name").filter(|name| !name.is_empty() || template.is_some()))
        })?;
        name.into_iter().for_each(|name| draft.set("name", plain_name(name)));
        draft.link("tiled.layer", Some(layer.layer));
        draft.set(
            "tiled.visible",
            layer.visible & object.get(|object| object.flag("visible"))?.unwrap_or(true),
        );

        let (mut size, mut middle) = ([object.number("width")?, object.number("height")?], [0.5; 2]);
        let shape = object.get(|object| {
            Ok(object.children.iter().take(16).find(|child| SHAPES.contains(&child.name.as_str())))
        })?;
        draft.set(
            "tiled.shape",
            if tile.is_some() { "tile" } else { shape.map_or("rectangle", |shape| &shape.name) },
        );
        if let Some((gid, (tileset, id))) = tile {
            let kind = self.kind(tileset, id)?;
            draft.set("kind", self.out.piece.kinds[kind].name.as_str());
            draft.link("tiled.tile", Some(self.pictured_tile_object(tileset, id, kind)?));
            self.drafts.losses.count(Loss::TileObject, true);
            let natural = self.tilesets[tileset].size_of(id).unwrap_or(self.grid.tile);
            size = [0, 1].map(|a| if size[a] == 0.0 { natural[a].into() } else { size[a] });
            middle = self.grid.middle(self.tilesets[tileset].alignment());
            for (a, (name, flipped)) in
                [("scale.x", gid.horizontal()), ("scale.z", gid.vertical())].into_iter().enumerate()
            {
                draft.set(name, if flipped { -size[a] } else { size[a] } / self.grid.pitch[a]);
            }
        } else if let Some(text) = shape.filter(|shape| shape.name == "text") {
            draft.set("tiled.text", text.text.as_str());
            self.drafts.losses.count(Loss::TextStyle, true);
        } else if let Some(shape) = shape.filter(|shape| shape.name.starts_with("poly")) {
            draft.set(
                "tiled.points",
                object
                    .get(|from| from.child(&shape.name).map(|shape| self.grid.points(shape)).transpose())?
                    .unwrap_or_default(),
            );
            size = [0.0; 2];
        }
        self.place(&object, size, middle, layer, &mut draft)?;

        let map_id = own.whole::<u32>("id")?;
        map_id.into_iter().for_each(|id| draft.set("tiled.id", i64::from(id)));
        let tileset = tile.map(|(_, (tileset, id))| (&self.tilesets[tileset], id));
        let inherited = tileset.and_then(|(tileset, id)| Some((tileset.tile(id)?, tileset.path())));
        let owners: Vec<_> = inherited
            .into_iter()
            .chain(template.map(|own| (own, path.as_str())))
            .chain([(own, "")])
            .collect();
        let id = self.drafts.add(draft, &owners, &mut self.files.budget)?;
        map_id.into_iter().for_each(|map_id| self.drafts.identify(map_id, id));
        Ok(())
    }

    fn template_tile(
        &mut self,
        root: &Element,
        object: &Element,
        path: &str,
    ) -> Parsed<Option<(Gid, (usize, u32))>> {
        let Some(gid) = object.whole("gid")?.map(Gid).filter(|gid| gid.number() > 0) else { return Ok(None) };
        if !self.tilesets.of_templates.contains_key(path) {
            let numbering = self.number_tilesets(root, path)?;
            self.tilesets.of_templates.insert(path.to_owned(), numbering);
        }
        Ok(Some((gid, self.tilesets.of_templates[path].find(gid, object)?)))
    }

    /// Puts an object's middle on top of the tile layers under it. Tiled turns an object clockwise about
    /// its position, which is a corner.
    fn place(
        &self,
        object: &Instance<'_>,
        size: [f64; 2],
        middle: [f64; 2],
        layer: Inherited,
        draft: &mut Draft,
    ) -> Parsed<()> {
        let (turn, pitch) = (object.number("rotation")?.to_radians(), self.grid.pitch);
        let ([right, down], (sin, cos)) = ([0, 1].map(|a| size[a] * middle[a]), turn.sin_cos());
        // Sines differ in their last bits between platforms, and a quarter turn should be exact.
        let tidy = |value: f64| (value * 1e9).round() / 1e9 + 0.0;
        let offset = if self.grid.isometric { [0.0; 2] } else { layer.offset };
        draft.set("x", tidy((object.number("x")? + offset[0] + right * cos - down * sin) / pitch[0]));
        draft.set("y", f64::from(self.height));
        draft.set("z", tidy((object.number("y")? + offset[1] + right * sin + down * cos) / pitch[1]));
        if turn != 0.0 {
            let (sin, cos) = (-turn / 2.0).sin_cos();
            for (name, part) in
                [("rotation.x", 0.0), ("rotation.y", sin), ("rotation.z", 0.0), ("rotation.w", cos)]
            {
                draft.set(name, tidy(part));
            }
        }
        if size != [0.0; 2] {
            draft.set("tiled.width", size[0] / pitch[0]);
            draft.set("tiled.depth", size[1] / pitch[1]);
        }
        Ok(())
    }
}
