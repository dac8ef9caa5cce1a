//! The sections of a `.vox` file.
//!
//! The `dot_vox` crate is not used because it drops node and layer ids and passes over sections that
//! it cannot read, which turns a damaged file into a smaller scene with no error.

use super::VoxError;
use super::palette::default_palette;
use std::collections::{HashMap, HashSet};
use tilecraft::grid::Orientation;

pub(super) struct File<'a> {
    pub(super) version: i32,
    pub(super) models: Vec<Model<'a>>,
    pub(super) nodes: HashMap<i32, Node>,
    pub(super) hidden_layers: HashSet<i32>,
    pub(super) palette: [[u8; 4]; 256],
}

pub(super) struct Model<'a> {
    pub(super) size: [i32; 3],
    /// x, y, z and colour index.
    pub(super) voxels: &'a [[u8; 4]],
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
struct Dictionary<'a>(Vec<(&'a [u8], &'a [u8])>);

type Parsed<T> = Result<T, String>;

impl<'a> Reader<'a> {
    fn take(&mut self, count: usize) -> Parsed<&'a [u8]> {
        let left = self.0.len();
        self.0
            .split_off(..count)
            .ok_or_else(|| format!("cut short: {count} bytes are needed and {left} are left"))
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
    fn numbers<const N: usize>(&self, key: &str) -> Parsed<Option<[i32; N]>> {
        let Some((_, value)) = self.0.iter().find(|entry| entry.0 == key.as_bytes()) else { return Ok(None) };
        let text = String::from_utf8_lossy(value);
        let numbers: Option<Vec<i32>> = text.split_whitespace().map(|word| word.parse().ok()).collect();
        let numbers = numbers.and_then(|numbers| numbers.try_into().ok());
        numbers.map(Some).ok_or_else(|| format!("`{key}` is {text:?}, not {N} whole number(s)"))
    }

    fn hidden(&self) -> Parsed<bool> {
        Ok(self.numbers("_hidden")?.is_some_and(|[flag]| flag != 0))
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

pub(super) fn parse(bytes: &[u8]) -> Result<File<'_>, VoxError> {
    let mut reader = Reader(bytes.strip_prefix(b"VOX ").ok_or(VoxError::NotVox)?);
    let at = |name: &[u8], offset| {
        let section = name.escape_ascii().to_string();
        move |problem| VoxError::Section { section, offset, problem }
    };
    let version = reader.int().map_err(at(b"VOX ", 0))?;
    let (name, main, children) = section(&mut reader).map_err(at(b"MAIN", 8))?;
    if name != b"MAIN" {
        return Err(at(name, 8)("the first section must be `MAIN`".into()));
    }
    let (nodes, hidden_layers) = Default::default();
    let mut file = File { version, models: Vec::new(), nodes, hidden_layers, palette: default_palette() };
    let (mut reader, end) = (Reader(children), 20 + main.len() + children.len());
    let mut size = None;
    while !reader.0.is_empty() {
        let error = at(&reader.0[..reader.0.len().min(4)], end - reader.0.len());
        section(&mut reader)
            .and_then(|(name, content, _)| file.add(name, Reader(content), &mut size))
            .map_err(error)?;
    }
    Ok(file)
}

/// A section's name, content and children.
fn section<'a>(reader: &mut Reader<'a>) -> Parsed<(&'a [u8], &'a [u8], &'a [u8])> {
    let (name, content, children) = (reader.take(4)?, reader.count()?, reader.count()?);
    Ok((name, reader.take(content)?, reader.take(children)?))
}

impl<'a> File<'a> {
    fn add(&mut self, name: &[u8], mut reader: Reader<'a>, size: &mut Option<[i32; 3]>) -> Parsed<()> {
        match name {
            b"SIZE" => *size = Some([reader.int()?, reader.int()?, reader.int()?]),
            b"XYZI" => {
                let size = size.take().ok_or("no `SIZE` section comes before it")?;
                let count = reader.count()?;
                self.models.push(Model { size, voxels: reader.take(count.saturating_mul(4))?.as_chunks().0 });
            }
            b"TDCZ" => {
                return Err("these are Teardown's compressed voxels, which only that game reads".into());
            }
            // Entry i is colour index i + 1. `IMAP` orders the editor's display only, so it is skipped.
            b"RGBA" => self.palette[1..].copy_from_slice(reader.take(255 * 4)?.as_chunks().0),
            b"LAYR" => {
                let id = reader.int()?;
                self.hidden_layers.extend(reader.dictionary()?.hidden()?.then_some(id));
            }
            b"nTRN" | b"nGRP" | b"nSHP" => {
                let (id, hidden) = (reader.int()?, reader.dictionary()?.hidden()?);
                let (role, animated) = role(name, &mut reader)?;
                if self.nodes.insert(id, Node { hidden, animated, role }).is_some() {
                    return Err(format!("there is already a node with id {id}"));
                }
            }
            _ => {}
        }
        Ok(())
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
