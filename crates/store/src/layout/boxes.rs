//! A kind's boxes, as tags of its stored cube. A version that does not know them keeps them, and draws the cube.

use tilecraft_grid::{Boxes, Cube, Cuboid, KindError, KindTable, Material, MaterialId, Tile};

/// It stands alone, after the kind's own tags and before the others here.
const BOXES: &str = "tilecraft.boxes";
const BOX: &str = "tilecraft.box ";
const LIQUID: &str = "tilecraft.liquid ";

pub(super) fn to_tags(boxes: &Boxes, table: &KindTable) -> Vec<String> {
    let material = |id: MaterialId| {
        let Material { name, colour, .. } = &table.materials()[id.index()];
        format!("{:08x} {name}", u32::from_be_bytes(*colour))
    };
    let cuboid = |own: &Cuboid| {
        let [min, max] = [own.min, own.max].map(|[x, y, z]| format!("{x},{y},{z}"));
        let material = own.material.map(|id| format!(" {}", material(id))).unwrap_or_default();
        format!("{BOX}{} {min} {max}{material}", own.appearance)
    };
    let liquid = boxes.liquid.map(|cube| format!("{LIQUID}{}", material(cube.materials[0])));
    [BOXES.to_owned()].into_iter().chain(boxes.boxes.iter().map(cuboid)).chain(liquid).collect()
}

/// What tags say of boxes, before their materials are in a table.
pub(super) struct Tagged {
    boxes: Vec<(Cuboid, Option<Material>)>,
    liquid: Option<Material>,
}

fn material(text: &str) -> Option<Material> {
    let (colour, name) = text.split_once(' ')?;
    Some(Material::new(name, u32::from_str_radix(colour, 16).ok()?.to_be_bytes()))
}

fn corner(text: &str) -> Option<[f32; 3]> {
    let number = |text: &str| text.parse().ok().filter(|at: &f32| at.abs() <= Boxes::REACH);
    text.splitn(3, ',').map(number).collect::<Option<Vec<_>>>()?.try_into().ok()
}

fn cuboid(text: &str) -> Option<(Cuboid, Option<Material>)> {
    let mut words = text.splitn(4, ' ');
    let appearance = words.next()?.parse().ok().filter(|own| *own < Tile::APPEARANCES)?;
    let (min, max) = (corner(words.next()?)?, corner(words.next()?)?);
    let material = words.next().map_or(Some(None), |text| material(text).map(Some))?;
    let has_volume = (0..3).all(|axis| min[axis] < max[axis]);
    has_volume.then_some((Cuboid { min, max, material: None, appearance }, material))
}

impl Tagged {
    /// A kind's own tags, and its boxes. `None` unless it has boxes that all make sense, so that it stays a cube
    /// with every tag.
    pub(super) fn split(tags: &[String]) -> Option<(&[String], Self)> {
        let (own, rest) = tags.split_at(tags.iter().rposition(|tag| tag == BOXES)?);
        let mut tagged = Self { boxes: Vec::new(), liquid: None };
        for tag in &rest[1..] {
            match tag.strip_prefix(LIQUID) {
                Some(text) => tagged.liquid = Some(material(text)?),
                None if tagged.boxes.len() == Boxes::MAX => return None,
                None => tagged.boxes.push(cuboid(tag.strip_prefix(BOX)?)?),
            }
        }
        Some((own, tagged))
    }

    pub(super) fn into_boxes(
        self,
        cube: Cube,
        mut id_of: impl FnMut(&Material) -> Result<MaterialId, KindError>,
    ) -> Result<Boxes, KindError> {
        let liquid = self.liquid.as_ref().map(&mut id_of).transpose()?.map(Cube::solid);
        let boxes = self.boxes.into_iter().map(|(cuboid, material)| {
            Ok(Cuboid { material: material.as_ref().map(&mut id_of).transpose()?, ..cuboid })
        });
        Ok(Boxes { cube, boxes: boxes.collect::<Result<_, KindError>>()?, liquid })
    }
}
