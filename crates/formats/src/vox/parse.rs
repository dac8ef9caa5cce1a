//! What the sections of a `.vox` file hold.
//!
//! The `dot_vox` crate is not used because it drops node and layer ids and passes over sections that
//! it cannot read, which turns a damaged file into a smaller scene with no error.

use super::VoxError;
use super::material::Material;
use super::model::Model;
use super::palette::default_palette;
use super::section::{Section, Sections, cut_short, read_up_to};
use crate::import::{Input, quoted};
use std::collections::{HashMap, HashSet};
use tilecraft::grid::Orientation;

/// Of all that is kept of a file besides its voxels. A section counts as its bytes and a little more.
const MAX_KEPT: u64 = 96 << 20;
const SECTION_OVERHEAD: u64 = 32;
/// Of one section that is not voxels, which takes up to four times as much once read.
const MAX_SECTION: u64 = 8 << 20;
/// Models are held in memory until they come to this many voxels. The rest are read again when placed.
const MOST_HELD: u64 = 1 << 21;

pub(super) struct File {
    pub(super) version: i32,
    pub(super) models: Vec<Model>,
    pub(super) nodes: HashMap<i32, Node>,
    pub(super) hidden_layers: HashSet<i32>,
    pub(super) palette: [[u8; 4]; 256],
    /// By colour index.
    pub(super) materials: [Material; 256],
    /// What was wrong with it, and no reason to stop.
    pub(super) notes: Vec<String>,
    has_palette: bool,
    pub(super) named_nodes: u64,
    /// In all its models.
    pub(super) voxels: u64,
    /// From the last `SIZE` section, and whether that still awaits its voxels.
    size: Option<([i32; 3], bool)>,
    kept: u64,
}

pub(super) struct Node {
    pub(super) hidden: bool,
    /// Whether it has keyframes besides the one kept.
    pub(super) animated: bool,
    pub(super) role: Role,
}

pub(super) enum Role {
    Transform { child: i32, layer: i32, turn: Orientation, shift: [i32; 3] },
    Group(Vec<i32>),
    Shape(Option<i32>),
}

struct Reader<'a>(&'a [u8]);

/// Keys and values stay bytes, since names in old files are in the author's own encoding.
pub(super) struct Dictionary<'a>(Vec<(&'a [u8], &'a [u8])>);

type Parsed<T> = Result<T, String>;

impl<'a> Reader<'a> {
    fn take(&mut self, count: usize) -> Parsed<&'a [u8]> {
        let left = self.0.len();
        self.0.split_off(..count).ok_or_else(|| cut_short(count as u64, left as u64))
    }

    fn int(&mut self) -> Parsed<i32> {
        Ok(i32::from_le_bytes(self.take(4)?.as_chunks().0[0]))
    }

    fn count(&mut self) -> Parsed<usize> {
        let count = self.int()?;
        usize::try_from(count).map_err(|_| format!("a count or length is negative ({count})"))
    }

    fn bytes(&mut self) -> Parsed<&'a [u8]> {
        let length = self.count()?;
        self.take(length)
    }

    /// Grows as items are read, so a false count runs out of bytes before it runs out of memory.
    fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        (0..self.count()?).map(|_| item(self)).collect()
    }

    fn dictionary(&mut self) -> Parsed<Dictionary<'a>> {
        self.list(|reader| Ok((reader.bytes()?, reader.bytes()?))).map(Dictionary)
    }
}

impl Dictionary<'_> {
    pub(super) fn get(&self, key: &str) -> Option<&[u8]> {
        self.0.iter().find(|entry| entry.0 == key.as_bytes()).map(|entry| entry.1)
    }

    fn numbers<const N: usize>(&self, key: &str) -> Parsed<Option<[i32; N]>> {
        let Some(value) = self.get(key) else { return Ok(None) };
        let text = String::from_utf8_lossy(value);
        // Some programs write `3.0`, or end the text as C does.
        let whole = |word: &str| {
            word.parse::<f64>().ok().filter(|own| own.abs() < 2f64.powi(31)).map(|own| own as i32)
        };
        let numbers: Option<Vec<i32>> = text.trim_end_matches('\0').split_whitespace().map(whole).collect();
        let numbers = numbers.and_then(|numbers| numbers.try_into().ok());
        numbers.map(Some).ok_or_else(|| format!("`{key}` is {}, not {N} whole number(s)", quoted(&text)))
    }

    fn hidden(&self) -> bool {
        matches!(self.get("_hidden"), Some([b'1'..=b'9' | b't' | b'T', ..]))
    }

    /// Two bits say where the first row's 1 is, two the second row's, and three give the rows' signs.
    fn turn(&self) -> Parsed<Orientation> {
        let Some([bits]) = self.numbers("_r")? else { return Ok(Orientation::IDENTITY) };
        let columns = [bits & 3, bits >> 2 & 3, 3 - (bits & 3) - (bits >> 2 & 3)];
        let entry =
            |row: usize, column: i32| i32::from(columns[row] == column) * (1 - 2 * (bits >> (4 + row) & 1));
        Orientation::from_matrix([0, 1, 2].map(|row| [0, 1, 2].map(|column| entry(row, column))))
            .ok_or_else(|| format!("`_r` is {bits}, which is not a rotation"))
    }
}

/// The keyframe in force at the start, and whether there are others.
fn first_frame<'a, T>(frames: Vec<(T, Dictionary<'a>)>) -> Parsed<(Option<(T, Dictionary<'a>)>, bool)> {
    let animated = frames.len() > 1;
    let numbered: Parsed<Vec<_>> =
        frames.into_iter().map(|frame| Ok((frame.1.numbers("_f")?.unwrap_or([0]), frame))).collect();
    Ok((numbered?.into_iter().min_by_key(|(number, _)| *number).map(|(_, frame)| frame), animated))
}

pub(super) fn parse(input: &mut dyn Input) -> Result<File, VoxError> {
    let (mut sections, version) = Sections::open(input)?;
    let (models, nodes, hidden_layers, notes, has_palette, named_nodes, voxels, size, kept) =
        Default::default();
    let (palette, materials) = (default_palette(), [Material::PLAIN; 256]);
    let mut file = File {
        version,
        models,
        nodes,
        hidden_layers,
        palette,
        materials,
        notes,
        has_palette,
        named_nodes,
        voxels,
        size,
        kept,
    };
    while let Some(section) = sections.next(input)? {
        let read = file.add(&section, input).map_err(|problem| section.error(problem))?;
        section.skip_rest(input, read)?;
    }
    // The palette follows the models and the scene graph.
    let seems_whole = file.size.is_some_and(|(_, awaits)| !awaits)
        && (file.has_palette || file.models.len() == 1 && file.nodes.is_empty());
    file.notes.extend(sections.finish(seems_whole)?);
    Ok(file)
}

impl File {
    /// Returns how many bytes of the section's content it read.
    fn add(&mut self, section: &Section, input: &mut dyn Input) -> Parsed<u64> {
        let wanted = match &section.name {
            b"XYZI" => section.content.min(4),
            b"SIZE" | b"RGBA" | b"LAYR" | b"MATL" | b"MATT" | b"nTRN" | b"nGRP" | b"nSHP" => section.content,
            b"TDCZ" => {
                return Err("these are Teardown's compressed voxels, which only that game reads".into());
            }
            _ => 0,
        };
        self.kept += wanted + SECTION_OVERHEAD;
        if wanted > MAX_SECTION || self.kept > MAX_KEPT {
            let (one, all) = (MAX_SECTION >> 20, MAX_KEPT >> 20);
            return Err(format!("besides voxels, a section may have {one} MiB and all of them {all} MiB"));
        }
        let content = read_up_to(input, wanted)?;
        let mut reader = Reader(&content);
        match &section.name {
            b"SIZE" => self.size = Some(([reader.int()?, reader.int()?, reader.int()?], true)),
            b"XYZI" => {
                let (size, _) = self.size.ok_or("no `SIZE` section comes before it")?;
                self.size = Some((size, false));
                let count = reader.count()? as u64;
                if 4 * count > section.content - wanted {
                    return Err(cut_short(4 * count, section.content - wanted));
                }
                self.voxels += count;
                let start = section.offset + Section::HEADER + wanted;
                let model = Model::read(input, size, start, count, self.voxels <= MOST_HELD);
                self.models.push(model.map_err(|error| error.to_string())?);
                return Ok(wanted + 4 * count);
            }
            // Entry i is colour index i + 1, and a short palette leaves the rest as they are.
            // `IMAP` orders the editor's display only, so it is skipped.
            b"RGBA" => {
                self.palette[1..]
                    .iter_mut()
                    .zip(content.as_chunks().0)
                    .for_each(|(own, colour)| *own = *colour);
                self.has_palette = true;
            }
            b"LAYR" => {
                let id = reader.int()?;
                self.hidden_layers.extend(reader.dictionary()?.hidden().then_some(id));
            }
            // A bad material leaves its colour plain, which is no reason to stop.
            name @ (b"MATL" | b"MATT") => {
                let id = reader.int().ok().and_then(|id| usize::try_from(id).ok());
                let material = match name {
                    b"MATL" => reader.dictionary().map(|settings| Material::of(&settings)),
                    _ => reader.int().and_then(|sort| {
                        Ok(Material::of_old(sort, f32::from_bits(reader.int()?.cast_unsigned())))
                    }),
                };
                if let Some((own, material)) = id.and_then(|id| self.materials.get_mut(id)).zip(material.ok())
                {
                    *own = material;
                }
            }
            name @ (b"nTRN" | b"nGRP" | b"nSHP") => {
                let (id, attributes) = (reader.int()?, reader.dictionary()?);
                let (role, animated) = role(name, &mut reader)?;
                self.named_nodes += u64::from(attributes.get("_name").is_some_and(|name| !name.is_empty()));
                if self.nodes.insert(id, Node { hidden: attributes.hidden(), animated, role }).is_some() {
                    return Err(format!("there is already a node with id {id}"));
                }
            }
            _ => {}
        }
        Ok(wanted)
    }
}

fn role(name: &[u8], reader: &mut Reader<'_>) -> Parsed<(Role, bool)> {
    match name {
        b"nTRN" => {
            let (child, _reserved, layer) = (reader.int()?, reader.int()?, reader.int()?);
            let (frame, animated) = first_frame(reader.list(|reader| Ok(((), reader.dictionary()?)))?)?;
            let frame = frame.map_or(Dictionary(Vec::new()), |frame| frame.1);
            let shift = frame.numbers("_t")?.unwrap_or_default();
            Ok((Role::Transform { child, layer, turn: frame.turn()?, shift }, animated))
        }
        b"nGRP" => Ok((Role::Group(reader.list(Reader::int)?), false)),
        _ => {
            let (frame, animated) =
                first_frame(reader.list(|reader| Ok((reader.int()?, reader.dictionary()?)))?)?;
            Ok((Role::Shape(frame.map(|frame| frame.0)), animated))
        }
    }
}
