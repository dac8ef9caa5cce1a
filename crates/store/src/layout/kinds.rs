//! Kinds in a file: numbered by the file, known by name.

use super::boxes::{self, Tagged};
use crate::TileChunk;
use rustc_hash::FxHashMap;
use tilecraft_codec::{ReadError, Reader, Value, WriteError, Writer};
use tilecraft_grid::{
    Chunk, Collision, Corners, Cube, Kind, KindError, KindId, KindTable, Look, Material, MaterialId, Tile,
};

/// What a file says of a kind.
#[derive(Clone, Debug, PartialEq)]
pub enum StoredKind {
    /// One that the tileset defines, or did.
    Named(String),
    /// A plain cube of one opaque colour, whose name follows from it.
    Colour([u8; 3]),
    /// Any other cube of the world's own, or a kind that is made of boxes.
    Cube {
        /// The kind's name.
        name: String,
        /// Its tags, and then those that hold its boxes.
        tags: Vec<String>,
        /// The material of each face.
        materials: Box<[Material; 6]>,
        /// Where its corners lie.
        corners: Corners,
    },
}

/// A face's material begins with one of these, or is the number of an earlier face that has the same.
const PLAIN: u8 = 6;
const TEXTURED: u8 = 7;

fn colour_name([r, g, b]: [u8; 3]) -> String {
    format!("rgb.{r:02x}{g:02x}{b:02x}")
}

impl StoredKind {
    /// A kind with as much of its look as a file can hold.
    pub fn with_look(table: &KindTable, id: KindId) -> Self {
        let Kind { name, tags, look, .. } = &table[id];
        let (Cube { materials, corners }, tags) = match look {
            Look::Cube(cube) => (cube, tags.clone()),
            Look::Boxes(own) => (&own.cube, [tags.clone(), boxes::to_tags(own, table)].concat()),
            _ => return Self::Named(name.clone()),
        };
        let materials = Box::new(materials.map(|id| table.materials()[id.index()].clone()));
        let [r, g, b, _] = materials[0].colour;
        let plain = Material::new(colour_name([r, g, b]), [r, g, b, u8::MAX]);
        if *name == plain.name
            && tags.is_empty()
            && corners.is_plain()
            && materials.iter().all(|own| *own == plain)
        {
            return Self::Colour([r, g, b]);
        }
        Self::Cube { name: name.clone(), tags, materials, corners: *corners }
    }

    /// The kind's name.
    pub fn name(&self) -> String {
        match self {
            Self::Named(name) | Self::Cube { name, .. } => name.clone(),
            Self::Colour(colour) => colour_name(*colour),
        }
    }

    /// The id of the kind with this name, which is added if the table lacks it. So a tileset's own
    /// definition of a name always wins, for materials as for kinds.
    ///
    /// # Errors
    /// If the table is full.
    pub fn define(&self, table: &mut KindTable) -> Result<KindId, KindError> {
        let name = self.name();
        if let Some(id) = table.find(&name) {
            return Ok(id);
        }
        let mut material = |material: &Material| {
            table.find_material(&material.name).map_or_else(|| table.set_material(material.clone()), Ok)
        };
        let kind = match self {
            Self::Named(_) => Kind::new(name, Look::Placeholder),
            &Self::Colour([r, g, b]) => {
                let cube = Cube::solid(material(&Material::new(&name, [r, g, b, u8::MAX]))?);
                Kind::new(name, Look::Cube(cube))
            }
            Self::Cube { tags, materials, corners, .. } => {
                let mut cube = Cube { materials: [MaterialId(0); 6], corners: *corners };
                for (id, stored) in cube.materials.iter_mut().zip(materials.iter()) {
                    *id = material(stored)?;
                }
                let kind = match Tagged::split(tags) {
                    Some((tags, boxes)) => Kind::new(name, Look::Boxes(boxes.into_boxes(cube, material)?))
                        .with_tags(tags)
                        .with_collision(Collision::Mesh),
                    None => Kind::new(name, Look::Cube(cube)).with_tags(tags),
                };
                if kind.has_tag("passable") || kind.is_unseen() {
                    kind.with_collision(Collision::None)
                } else {
                    kind
                }
            }
        };
        table.add(kind)
    }
}

impl Value for StoredKind {
    fn write(&self, writer: &mut Writer) -> Result<(), WriteError> {
        match self {
            Self::Named(name) => {
                writer.u8(0);
                writer.text(name);
            }
            Self::Colour(colour) => {
                writer.u8(1);
                writer.bytes(colour);
            }
            Self::Cube { name, tags, materials, corners } => {
                writer.u8(2);
                writer.text(name);
                writer.varint(tags.len() as u64);
                tags.iter().for_each(|tag| writer.text(tag));
                for (face, material) in materials.iter().enumerate() {
                    if let Some(earlier) = materials[..face].iter().position(|other| other == material) {
                        writer.u8(earlier as u8);
                        continue;
                    }
                    writer.u8(if material.texture.is_some() { TEXTURED } else { PLAIN });
                    writer.text(&material.name);
                    writer.bytes(&material.colour);
                    material.texture.iter().try_for_each(|texture| writer.value(texture))?;
                }
                writer.bytes(corners.to_array().as_flattened());
            }
        }
        Ok(())
    }

    fn read(reader: &mut Reader, _: u16) -> Result<Self, ReadError> {
        fn bytes<const N: usize>(reader: &mut Reader) -> Result<[u8; N], ReadError> {
            Ok(reader.slice(N)?.as_chunks().0[0])
        }
        match reader.u8()? {
            0 => Ok(Self::Named(reader.text()?.to_owned())),
            1 => Ok(Self::Colour(bytes(reader)?)),
            2 => {
                let name = reader.text()?.to_owned();
                let tags = (0..reader.count()?)
                    .map(|_| reader.text().map(str::to_owned))
                    .collect::<Result<_, _>>()?;
                let mut materials = Box::new(std::array::from_fn(|_| Material::new("", [0; 4])));
                for face in 0..materials.len() {
                    materials[face] = match reader.u8()? {
                        form @ (PLAIN | TEXTURED) => {
                            let mut material = Material::new(reader.text()?.to_owned(), bytes(reader)?);
                            material.texture = (form == TEXTURED).then(|| reader.value()).transpose()?;
                            material
                        }
                        earlier if usize::from(earlier) < face => materials[usize::from(earlier)].clone(),
                        ..PLAIN => return Err(reader.invalid("a face repeats one that is not before it")),
                        form => return Err(reader.unknown_variant("a material", form)),
                    };
                }
                let points = bytes::<24>(reader)?;
                let corners = Corners::new(std::array::from_fn(|i| points.as_chunks().0[i]));
                let corners = corners.ok_or_else(|| reader.invalid("a corner lies outside its cell"))?;
                Ok(Self::Cube { name, tags, materials, corners })
            }
            form => Err(reader.unknown_variant("a kind", form)),
        }
    }
}

/// Translates between a file's kind numbers and a world's ids. A file lists only the kinds that its
/// chunks have used, and only ever adds to the list, so a saved chunk never needs renumbering.
#[derive(Clone, Debug, Default)]
pub struct Numbering {
    pub(crate) stored: Vec<StoredKind>,
    ids: Vec<KindId>,
    numbers: FxHashMap<KindId, KindId>,
}

impl Numbering {
    /// Takes a file's list, and adds to `table` the kinds that it lacks.
    ///
    /// # Errors
    /// If the table is full.
    pub fn read(stored: Vec<StoredKind>, table: &mut KindTable) -> Result<Self, KindError> {
        let mut numbering = Self::default();
        for kind in stored {
            let id = kind.define(table)?;
            let is_alias = table[id].name != kind.name();
            let earlier = numbering.numbers.get(&id).copied();
            numbering.push(id, kind)?;
            // What is saved from now on goes under the kind's present name.
            match earlier {
                Some(number) if is_alias => drop(numbering.numbers.insert(id, number)),
                None if is_alias => drop(numbering.numbers.remove(&id)),
                _ => {}
            }
        }
        Ok(numbering)
    }

    pub(crate) fn lists(&self, id: KindId) -> bool {
        self.numbers.contains_key(&id)
    }

    fn push(&mut self, id: KindId, kind: StoredKind) -> Result<(), KindError> {
        let number =
            KindId::from_index(self.ids.len()).ok_or_else(|| KindError::Full(format!("{kind:?}")))?;
        self.numbers.insert(id, number);
        self.ids.push(id);
        self.stored.push(kind);
        Ok(())
    }

    /// This with the new ones among `used` added, by name; `None` if there are none. The first
    /// `from_tileset` kinds of `table` are stored without their looks.
    pub(crate) fn extended(
        &self,
        mut used: Vec<KindId>,
        table: &KindTable,
        from_tileset: usize,
    ) -> Result<Option<Self>, KindError> {
        used.retain(|id| !self.numbers.contains_key(id));
        used.sort_unstable();
        used.dedup();
        used.sort_unstable_by_key(|&id| &table[id].name);
        let mut extended = None;
        for id in used {
            let kind = if id.index() < from_tileset {
                StoredKind::Named(table[id].name.clone())
            } else {
                StoredKind::with_look(table, id)
            };
            extended.get_or_insert_with(|| self.clone()).push(id, kind)?;
        }
        Ok(extended)
    }

    pub(crate) fn to_memory(&self, chunk: &mut TileChunk) -> Result<(), ReadError> {
        let mut unlisted = None;
        translate(chunk, |number| {
            self.ids.get(number.index()).copied().unwrap_or_else(|| *unlisted.insert(number))
        });
        unlisted.map_or(Ok(()), |number| {
            Err(ReadError::invalid(0, format!("the file lists no kind number {}", number.index())))
        })
    }

    /// A palette entry that is in no cell may have no number. It is not written, so any will do.
    pub(crate) fn to_file(&self, chunk: &mut TileChunk) {
        let spare = |id: KindId| KindId::from_index(KindId::COUNT - 1 - id.index()).unwrap_or(id);
        translate(chunk, |id| self.numbers.get(&id).copied().unwrap_or_else(|| spare(id)));
    }
}

fn translate(chunk: &mut TileChunk, mut kind: impl FnMut(KindId) -> KindId) {
    let old = std::mem::replace(chunk, TileChunk::new(chunk.size()));
    *chunk = old.map_values(|tile: &Tile| tile.with_kind(kind(tile.kind())));
}
