//! Tiled's objects, as placed objects.

use super::element::{Element, Parsed, finite};
use super::files::resolve;
use super::grid::{Grid, Layout};
use super::kinds::TileId;
use super::layers::{Inherited, Reader};
use super::losses::Loss;
use super::properties::Draft;
use super::tilesets::{Gid, Tileset};
use super::{OBJECT, TiledError};
use crate::ImportError;
use crate::import::{plain_name, quoted};

/// A class that begins so would be taken for one of Tilecraft's own types.
const OWN_TYPES: [&str; 4] = ["brush.", "tiled.", "tilecraft.", "class."];
const SHAPES: [&str; 6] = ["point", "ellipse", "capsule", "polygon", "polyline", "text"];

/// Tiled turns an object clockwise on the screen, about its position.
fn turned([right, down]: [f64; 2], degrees: f64) -> [f64; 2] {
    let (sin, cos) = degrees.to_radians().sin_cos();
    [right * cos - down * sin, right * sin + down * cos]
}

/// Sines differ in their last bits between platforms, and a quarter turn should be exact.
fn tidy(value: f64) -> f64 {
    (value * 1e9).round() / 1e9 + 0.0
}

/// The way on the screen from a tile object's position to its middle. Among diamonds a picture stands upright, and
/// its middle is that of the diamond at its foot.
fn middle_of_picture(grid: Grid, tileset: &Tileset, size: [f64; 2], natural: [u32; 2]) -> [f64; 2] {
    let default = if grid.layout == Layout::Isometric { "bottom" } else { "bottomleft" };
    let alignment = tileset.alignment().filter(|own| *own != "unspecified").unwrap_or(default);
    let towards = |[low, high]: [&str; 2]| {
        (f64::from(u8::from(alignment.contains(low))) - f64::from(u8::from(alignment.contains(high)))) / 2.0
    };
    let share = [["left", "right"], ["top", "bottom"]].map(towards);
    let [x, y] = [0, 1].map(|a| size[a] * (share[a] + tileset.offset()[a] / f64::from(natural[a].max(1))));
    let foot = size[0] * f64::from(grid.tile[1]) / f64::from(grid.tile[0]);
    [x, if grid.has_diamonds() { y + (size[1] - foot).max(0.0) / 2.0 } else { y }]
}

/// A polygon's points as `x,z x,z`, in cells, after a turn on the screen.
fn points(grid: Grid, shape: &Element, degrees: f64) -> Parsed<String> {
    let point = |text: &str| {
        let point = text.split_once(',').and_then(|(x, y)| finite(x).zip(finite(y)));
        let (x, y) = point.ok_or_else(|| shape.error(format!("{} is not a point", quoted(text))))?;
        let [x, z] = grid.in_cells(turned(grid.on_screen([x, y]), degrees)).map(tidy);
        Ok(format!("{x:?},{z:?}"))
    };
    let mut points = String::new();
    for text in shape.get("points").unwrap_or_default().split_whitespace() {
        points += if points.is_empty() { "" } else { " " };
        points += &point(text)?;
    }
    Ok(points)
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
        let path = own.get("template").map(|path| resolve(&self.site.path, path)).unwrap_or_default();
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
            (_, Some((root, template))) => self.template_tile(root, template, &path)?,
            _ => None,
        };
        let tile_class = tile.and_then(|(_, tile)| self.tilesets[tile.tileset].class_of(tile.id));
        let given = object.get(|object| Ok(object.class()))?.or(tile_class);
        let mut class = plain_name(given.unwrap_or(OBJECT));
        if class != OBJECT && OWN_TYPES.iter().any(|own| class.starts_with(own)) {
            class.insert_str(0, "class.");
            self.drafts.losses.count(Loss::RenamedClass, true);
        }
        let mut draft = Draft::new(&class);
        draft.class = given.map(str::to_owned);
        let name = object.get(|object| {
            Ok(object.get_or_empty("name").filter(|name| !name.is_empty() || template.is_some()))
        })?;
        name.into_iter().for_each(|name| draft.set("name", plain_name(name)));
        draft.link("tiled.layer", Some(layer.layer));
        let is_visible = layer.visible & object.get(|object| object.flag("visible"))?.unwrap_or(true);
        draft.set("tiled.visible", is_visible);

        let (grid, mut size) = (self.grid, [object.number("width")?, object.number("height")?]);
        let (mut middle, mut unit) = (grid.on_screen(size.map(|side| side / 2.0)), grid.pitch());
        let mut degrees = object.number("rotation")?;
        let shape = object.get(|object| {
            Ok(object.children.iter().take(16).find(|child| SHAPES.contains(&child.name.as_str())))
        })?;
        draft.set(
            "tiled.shape",
            if tile.is_some() { "tile" } else { shape.map_or("rectangle", |shape| &shape.name) },
        );
        if let Some((gid, tile)) = tile {
            let kind = self.kind(tile, !is_visible)?;
            draft.set("kind", self.out.piece.kinds[kind].name.as_str());
            draft.link("tiled.tile", Some(self.pictured_tile_object(tile, kind)?));
            self.drafts.losses.count(Loss::TileObject, true);
            let natural = self.tilesets[tile.tileset].size_of(tile.id).unwrap_or(grid.tile);
            size = [0, 1].map(|a| if size[a] == 0.0 { natural[a].into() } else { size[a] });
            (middle, unit) = (
                middle_of_picture(grid, &self.tilesets[tile.tileset], size, natural),
                grid.tile.map(f64::from),
            );
            for (a, (name, flipped)) in
                [("scale.x", gid.horizontal()), ("scale.z", gid.vertical())].into_iter().enumerate()
            {
                draft.set(name, if flipped { -size[a] } else { size[a] } / unit[a]);
            }
        } else if let Some(text) = shape.filter(|shape| shape.name == "text") {
            draft.set("tiled.text", text.text.as_str());
            self.drafts.losses.count(Loss::TextStyle, true);
            middle = size.map(|side| side / 2.0);
        } else if let Some(shape) = shape.filter(|shape| shape.name.starts_with("poly")) {
            // What turns on an isometric screen is also sheared among the cells, which no rotation can say.
            let baked = if grid.layout == Layout::Isometric { std::mem::take(&mut degrees) } else { 0.0 };
            let points = object
                .get(|from| from.child(&shape.name).map(|shape| points(grid, shape, baked)).transpose())?;
            draft.set("tiled.points", points.unwrap_or_default());
            (size, middle) = ([0.0; 2], [0.0; 2]);
        }
        self.place(&object, middle, degrees, layer, &mut draft)?;
        if size != [0.0; 2] {
            draft.set("tiled.width", size[0] / unit[0]);
            draft.set("tiled.depth", size[1] / unit[1]);
        }

        let map_id = own.whole::<u32>("id")?;
        map_id.into_iter().for_each(|id| draft.set("tiled.id", i64::from(id)));
        let tileset = tile.map(|(_, tile)| (&self.tilesets[tile.tileset], tile.id));
        let inherited = tileset.and_then(|(tileset, id)| Some((tileset.tile(id)?, tileset.path())));
        let owners: Vec<_> = inherited
            .into_iter()
            .chain(template.map(|own| (own, path.as_str())))
            .chain([(own, self.site.path.as_str())])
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
    ) -> Result<Option<(Gid, TileId)>, ImportError> {
        let gid = object.whole("gid").map_err(|error| error.in_file(path))?;
        let Some(gid) = gid.map(Gid).filter(|gid| gid.number() > 0) else { return Ok(None) };
        let key = (self.grid, path.to_owned());
        if !self.tilesets.of_templates.contains_key(&key) {
            let numbering = self.number_tilesets(root, path)?;
            self.tilesets.of_templates.insert(key.clone(), numbering);
        }
        Ok(Some((
            gid,
            self.tilesets.of_templates[&key].find(gid, object).map_err(|error| error.in_file(path))?,
        )))
    }

    /// Puts an object's middle on top of the tile layers under it. `middle` is the way there on the screen from its
    /// position, before it is turned.
    fn place(
        &self,
        object: &Instance<'_>,
        middle: [f64; 2],
        degrees: f64,
        layer: Inherited,
        draft: &mut Draft,
    ) -> Parsed<()> {
        let (at, middle) =
            (self.grid.on_screen([object.number("x")?, object.number("y")?]), turned(middle, degrees));
        let [x, z] = self.grid.place([0, 1].map(|a| at[a] + layer.offset[a] + middle[a]));
        draft.set("x", tidy(x) + f64::from(self.site.origin[0]));
        draft.set("y", f64::from(self.height));
        draft.set("z", tidy(z) + f64::from(self.site.origin[1]));
        if degrees != 0.0 {
            let (sin, cos) = (-degrees.to_radians() / 2.0).sin_cos();
            for (name, part) in
                [("rotation.x", 0.0), ("rotation.y", sin), ("rotation.z", 0.0), ("rotation.w", cos)]
            {
                draft.set(name, tidy(part));
            }
        }
        Ok(())
    }
}
