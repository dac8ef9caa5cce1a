//! A GLB under construction, kept in scratch files.
//!
//! The JSON comes before the buffer in a GLB, and neither's length is known until the end. The JSON's
//! lists grow with the world too, so each has a file of its own.

use super::ExportError;
use std::fmt::Display;
use std::io::{self, BufWriter, Read, Seek, Write};

/// What a GLB's header can count, less room for the short part of the JSON.
const MAX_BYTES: u64 = u32::MAX as u64 - (1 << 16);

#[derive(Clone, Copy)]
pub(super) enum List {
    Nodes,
    Meshes,
    Accessors,
    Views,
}

const LIST_NAMES: [&str; 4] = ["nodes", "meshes", "accessors", "bufferViews"];

pub(super) trait Scratch: Read + Write + Seek {}

impl<T: Read + Write + Seek> Scratch for T {}

struct Spool<'a> {
    file: BufWriter<Box<dyn Scratch + 'a>>,
    bytes: u64,
    items: usize,
}

impl Write for Spool<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes).inspect(|count| self.bytes += *count as u64)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}

impl Spool<'_> {
    fn copy_to(self, out: &mut dyn Write) -> io::Result<()> {
        let mut file = self.file.into_inner().map_err(io::IntoInnerError::into_error)?;
        file.rewind()?;
        let copied = io::copy(&mut file.take(self.bytes), out)?;
        if copied == self.bytes { Ok(()) } else { Err(io::ErrorKind::UnexpectedEof.into()) }
    }
}

pub(super) struct Glb<'a> {
    lists: [Spool<'a>; 4],
    buffer: Spool<'a>,
    text: Vec<u8>,
}

impl<'a> Glb<'a> {
    pub(super) fn new(scratch: &mut dyn FnMut() -> io::Result<Box<dyn Scratch + 'a>>) -> io::Result<Self> {
        let mut spool = || {
            scratch().map(|file| Spool { file: BufWriter::with_capacity(1 << 16, file), bytes: 0, items: 0 })
        };
        Ok(Self { lists: [spool()?, spool()?, spool()?, spool()?], buffer: spool()?, text: Vec::new() })
    }

    /// Adds an item, given as JSON, and returns its index.
    pub(super) fn push(&mut self, list: List, json: impl Display) -> Result<usize, ExportError> {
        let list = &mut self.lists[list as usize];
        self.text.clear();
        write!(self.text, "{}{json}", if list.items == 0 { "" } else { "," })?;
        list.write_all(&self.text)?;
        list.items += 1;
        let index = list.items - 1;
        let bytes = self.buffer.bytes + self.lists.iter().map(|list| list.bytes).sum::<u64>();
        if bytes > MAX_BYTES { Err(ExportError::TooLarge) } else { Ok(index) }
    }

    /// Adds bytes to the buffer, and returns the index of a view of them.
    pub(super) fn view(&mut self, bytes: &[u8], target: Option<u32>) -> Result<usize, ExportError> {
        self.written_view(&mut |out| out.write_all(bytes), target)
    }

    /// The same for what `write` writes.
    pub(super) fn written_view(
        &mut self,
        write: &mut dyn FnMut(&mut dyn Write) -> io::Result<()>,
        target: Option<u32>,
    ) -> Result<usize, ExportError> {
        let offset = self.buffer.bytes;
        write(&mut self.buffer)?;
        let length = (self.buffer.bytes - offset) as usize;
        self.buffer.write_all(&[0; 3][..length.next_multiple_of(4) - length])?;
        let target = target.map_or(String::new(), |target| format!(r#","target":{target}"#));
        self.push(
            List::Views,
            format_args!(r#"{{"buffer":0,"byteOffset":{offset},"byteLength":{length}{target}}}"#),
        )
    }

    /// Writes the file, and returns its length. `root` has every key but the lists and the buffer.
    pub(super) fn finish(self, mut root: serde_json::Value, out: &mut dyn Write) -> Result<u64, ExportError> {
        let binary = self.buffer.bytes;
        if binary > 0 {
            root["buffers"] = serde_json::json!([{ "byteLength": binary }]);
        }
        let mut head = root.to_string();
        head.pop();
        // glTF allows no empty list.
        let lists = self.lists.into_iter().zip(LIST_NAMES).filter(|(list, _)| list.items > 0);
        let lists: Vec<_> = lists.map(|(list, name)| (format!(r#","{name}":["#), list)).collect();
        let text = head.len() as u64
            + lists.iter().map(|(key, list)| key.len() as u64 + list.bytes + 1).sum::<u64>()
            + 1;
        let json = text.next_multiple_of(4);
        let total = 20 + json + if binary > 0 { 8 + binary } else { 0 };
        let word =
            |number: u64| u32::try_from(number).map(u32::to_le_bytes).map_err(|_| ExportError::TooLarge);

        out.write_all([*b"glTF", word(2)?, word(total)?, word(json)?, *b"JSON"].as_flattened())?;
        out.write_all(head.as_bytes())?;
        for (key, list) in lists {
            out.write_all(key.as_bytes())?;
            list.copy_to(out)?;
            out.write_all(b"]")?;
        }
        out.write_all(&b"}   "[..(1 + json - text) as usize])?;
        if binary > 0 {
            out.write_all([word(binary)?, *b"BIN\0"].as_flattened())?;
            self.buffer.copy_to(out)?;
        }
        Ok(total)
    }
}
