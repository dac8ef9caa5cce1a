//! Where the sections of a `.vox` file lie.
//!
//! MagicaVoxel and the common readers go from one section to the next until the file ends, and read voxels by their
//! count. So programs that write wrong lengths go unnoticed, and their files are read here too.

use super::VoxError;
use crate::import::Input;
use std::io::{Read, SeekFrom};

/// Those without which a scene is not whole.
const NEEDED: [&[u8; 4]; 7] = [b"SIZE", b"XYZI", b"RGBA", b"nTRN", b"nGRP", b"nSHP", b"LAYR"];
/// The bytes of a palette's 255 colours. A 256th is not used.
const COLOURS: u64 = 255 * 4;

pub(super) fn cut_short(needed: u64, left: u64) -> String {
    format!("cut short: {needed} bytes are needed and {left} are left")
}

pub(super) fn read_up_to(input: &mut dyn Input, bytes: u64) -> Result<Vec<u8>, String> {
    let mut read = Vec::new();
    input.take(bytes).read_to_end(&mut read).map_err(|error| error.to_string())?;
    Ok(read)
}

/// Four bytes that lie some way ahead, or fewer at the end of the file.
fn peek(input: &mut dyn Input, ahead: u64) -> Result<Vec<u8>, String> {
    input.seek_relative(ahead as i64).map_err(|error| error.to_string())?;
    let bytes = read_up_to(input, 4)?;
    input.seek_relative(-(ahead as i64) - bytes.len() as i64).map_err(|error| error.to_string())?;
    Ok(bytes)
}

fn number(bytes: &[u8]) -> u64 {
    bytes.iter().rev().fold(0, |value, &byte| value << 8 | u64::from(byte))
}

/// Where a section's parts lie in the file.
pub(super) struct Section {
    pub(super) name: [u8; 4],
    pub(super) offset: u64,
    pub(super) content: u64,
    children: u64,
}

impl Section {
    pub(super) const HEADER: u64 = 12;

    fn at(name: [u8; 4], offset: u64) -> Self {
        Self { name, offset, content: 0, children: 0 }
    }

    /// Reads its header, where `input` stands.
    fn read_header(&mut self, input: &mut dyn Input) -> Result<(), String> {
        let header = read_up_to(input, Self::HEADER)?;
        self.name = header.first_chunk().copied().unwrap_or(self.name);
        let [_, content, children] = header.as_chunks::<4>().0 else {
            return Err(cut_short(Self::HEADER, header.len() as u64));
        };
        (self.content, self.children) = (number(content), number(children));
        Ok(())
    }

    /// Mends its lengths, where `input` stands after its header with `left` bytes to go.
    fn measure(&mut self, input: &mut dyn Input, left: u64) -> Result<(), String> {
        let natural = match &self.name {
            b"SIZE" => 12,
            b"XYZI" => 4 + 4 * number(&peek(input, 0)?),
            b"RGBA" if self.content > left && left >= COLOURS => left,
            name if NEEDED.contains(&name) => self.content,
            _ => self.content + self.children,
        };
        if natural != self.content + self.children
            && natural <= left
            && peek(input, natural)?.iter().all(u8::is_ascii_alphabetic)
        {
            (self.content, self.children) = (natural, 0);
        }
        let needed = self.content + self.children;
        if needed > left { Err(cut_short(needed, left)) } else { Ok(()) }
    }

    fn end(&self) -> u64 {
        self.offset + Self::HEADER + self.content + self.children
    }

    /// Goes to its end, from `read` bytes into its content.
    pub(super) fn skip_rest(&self, input: &mut dyn Input, read: u64) -> Result<(), VoxError> {
        input.seek_relative((self.content - read + self.children) as i64).map_err(|error| self.error(error))
    }

    pub(super) fn error(&self, problem: impl ToString) -> VoxError {
        let section = self.name.escape_ascii().to_string();
        VoxError::Section { section, offset: self.offset, problem: problem.to_string() }
    }
}

/// The sections that follow `MAIN`.
pub(super) struct Sections {
    main: Section,
    next: u64,
    length: u64,
}

impl Sections {
    /// Also gives the file's version.
    pub(super) fn open(input: &mut dyn Input) -> Result<(Self, i32), VoxError> {
        let (start, mut main) = (Section::at(*b"VOX ", 0), Section::at(*b"MAIN", 8));
        let length = input.seek(SeekFrom::End(0)).and_then(|length| input.rewind().map(|()| length));
        let length = length.map_err(|error| start.error(error))?;
        let head = read_up_to(input, 8).map_err(|problem| start.error(problem))?;
        let version = number(head.strip_prefix(b"VOX ").ok_or(VoxError::NotVox)?) as i32;
        main.read_header(input).map_err(|problem| main.error(problem))?;
        if main.name != *b"MAIN" {
            return Err(main.error("the first section must be `MAIN`"));
        }
        Ok((Self { next: main.offset + Section::HEADER, main, length }, version))
    }

    /// The section at which `input` stands, which it then stands after the header of.
    pub(super) fn next(&mut self, input: &mut dyn Input) -> Result<Option<Section>, VoxError> {
        if self.next == self.length {
            return Ok(None);
        }
        let mut section = Section::at(self.main.name, self.next);
        let left = self.length.saturating_sub(self.next + Section::HEADER);
        match section.read_header(input).and_then(|()| section.measure(input, left)) {
            Ok(()) => self.next = section.end(),
            Err(_) if self.next >= self.main.end() && !NEEDED.contains(&&section.name) => return Ok(None),
            Err(problem) => return Err(section.error(problem)),
        }
        Ok(Some(section))
    }

    /// What the user should know of how the file ended. One that is shorter than `MAIN` says is taken for cut short,
    /// unless it `seems_whole`.
    pub(super) fn finish(self, seems_whole: bool) -> Result<Option<String>, VoxError> {
        let (start, end) = (self.main.offset + Section::HEADER, self.main.end());
        match self.length - self.next {
            _ if end > self.length && !seems_whole => {
                Err(self.main.error(cut_short(end - start, self.length - start)))
            }
            _ if end > self.length => Ok(Some(format!(
                "it has {} of the {end} bytes that its header claims; if something is missing, it was cut short",
                self.length
            ))),
            0 => Ok(None),
            rest => Ok(Some(format!("its last {rest} byte(s) are no part of the scene, and are left out"))),
        }
    }
}
