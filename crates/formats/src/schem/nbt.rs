//! Minecraft's named binary tags, as a stream.
//!
//! A file's blocks are one array of up to several gigabytes, which is read here a number at a time, and
//! nothing is kept that is not asked for. No NBT crate can do that. `fastnbt` 2.6, even as a stream, and
//! `quartz_nbt` 0.2 allocate each array whole by the length in the file, and their trees have no limit on
//! depth. `valence_nbt` 0.8 needs all of the unpacked file in memory, and `simdnbt` 0.10 a nightly compiler.

use super::SchemError;
use crate::import::Input;
use std::io::{BufRead, BufReader, ErrorKind, Read};

pub(super) const GZIP: &[u8] = b"\x1F\x8B\x08";
/// Minecraft's own limit.
const MAX_DEPTH: usize = 512;
/// Of values that are passed over one by one.
const MAX_TAGS: u64 = 1 << 23;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Tag {
    End,
    Byte,
    Short,
    Int,
    Long,
    Float,
    Double,
    ByteArray,
    String,
    List,
    Compound,
    IntArray,
    LongArray,
}

type Parsed<T> = Result<T, SchemError>;

pub(super) struct Nbt<'a> {
    input: BufReader<Box<dyn Read + 'a>>,
    offset: u64,
    /// The offset past which nothing is read.
    limit: u64,
    tags: u64,
}

impl<'a> Nbt<'a> {
    /// Reads nothing until it is [allowed](Self::allow) to.
    pub(super) fn open(input: &'a mut dyn Input) -> Parsed<Self> {
        let failed = |error: std::io::Error| SchemError::At { offset: 0, problem: error.to_string() };
        input.rewind().map_err(failed)?;
        let packed = input.fill_buf().map_err(failed)?.first() == GZIP.first();
        let input: Box<dyn Read> =
            if packed { Box::new(flate2::bufread::GzDecoder::new(input)) } else { Box::new(input) };
        Ok(Self { input: BufReader::with_capacity(1 << 16, input), offset: 0, limit: 0, tags: 0 })
    }

    pub(super) fn allow(&mut self, bytes: u64) {
        self.limit += bytes;
    }

    pub(super) fn offset(&self) -> u64 {
        self.offset
    }

    pub(super) fn error(&self, problem: impl ToString) -> SchemError {
        SchemError::At { offset: self.offset, problem: problem.to_string() }
    }

    fn failed(&self, error: &std::io::Error) -> SchemError {
        if error.kind() == ErrorKind::UnexpectedEof {
            self.error("the file is cut short")
        } else {
            self.error(error)
        }
    }

    fn check(&self, bytes: u64) -> Parsed<()> {
        if bytes > self.limit - self.offset {
            return Err(self.error(format!("it unpacks to more than the limit of {} bytes", self.limit)));
        }
        Ok(())
    }

    fn read(&mut self, bytes: &mut [u8]) -> Parsed<()> {
        self.check(bytes.len() as u64)?;
        self.input.read_exact(bytes).map_err(|error| self.failed(&error))?;
        self.offset += bytes.len() as u64;
        Ok(())
    }

    fn bytes<const N: usize>(&mut self) -> Parsed<[u8; N]> {
        let mut bytes = [0; N];
        self.read(&mut bytes).map(|()| bytes)
    }

    pub(super) fn skip(&mut self, bytes: u64) -> Parsed<()> {
        self.check(bytes)?;
        let end = self.offset + bytes;
        while self.offset < end {
            let ready = self.input.fill_buf().map(<[u8]>::len).map_err(|error| self.failed(&error))?;
            let step = (ready as u64).min(end - self.offset);
            if step == 0 {
                return Err(self.failed(&ErrorKind::UnexpectedEof.into()));
            }
            self.input.consume(step as usize);
            self.offset += step;
        }
        Ok(())
    }

    /// Reads on past the last tag, which makes gzip check its sum.
    pub(super) fn finish(mut self) -> Parsed<()> {
        let rest = self.input.by_ref().take(self.limit - self.offset);
        std::io::copy(&mut { rest }, &mut std::io::sink()).map(drop).map_err(|error| self.failed(&error))
    }

    #[inline]
    pub(super) fn varint(&mut self) -> Parsed<u32> {
        match self.input.buffer().first() {
            Some(&byte) if byte < 0x80 && self.offset < self.limit => {
                self.input.consume(1);
                self.offset += 1;
                Ok(byte.into())
            }
            _ => self.long_varint(),
        }
    }

    fn long_varint(&mut self) -> Parsed<u32> {
        let mut value = 0u64;
        for shift in (0..35).step_by(7) {
            if self.offset == self.limit {
                return Err(self.error("there are fewer blocks than the size calls for"));
            }
            let [byte] = self.bytes()?;
            value |= u64::from(byte & 0x7F) << shift;
            if let (0, Ok(value)) = (byte & 0x80, u32::try_from(value)) {
                return Ok(value);
            }
        }
        Err(self.error("a block's number has more than 32 bits"))
    }

    fn count_tag(&mut self) -> Parsed<()> {
        self.tags += 1;
        if self.tags > MAX_TAGS {
            Err(self.error(format!("it has more than {MAX_TAGS} tags")))
        } else {
            Ok(())
        }
    }

    pub(super) fn tag(&mut self) -> Parsed<Tag> {
        use Tag::*;
        let [number] = self.bytes()?;
        let tags = [
            End, Byte, Short, Int, Long, Float, Double, ByteArray, String, List, Compound, IntArray,
            LongArray,
        ];
        tags.get(usize::from(number))
            .copied()
            .ok_or_else(|| self.error(format!("{number} is no type of tag")))
    }

    /// The type and name of a compound's next entry; `None` at its end.
    pub(super) fn entry(&mut self) -> Parsed<Option<(Tag, String)>> {
        let tag = self.tag()?;
        if tag == Tag::End {
            return Ok(None);
        }
        self.count_tag()?;
        Ok(Some((tag, self.text()?)))
    }

    fn text(&mut self) -> Parsed<String> {
        let mut text = vec![0; u16::from_be_bytes(self.bytes()?).into()];
        self.read(&mut text)?;
        Ok(String::from_utf8_lossy(&text).into_owned())
    }

    pub(super) fn string(&mut self, tag: Tag, name: &str) -> Parsed<String> {
        match tag {
            Tag::String => self.text(),
            _ => Err(self.error(format!("{} is not text", crate::import::quoted(name)))),
        }
    }

    /// The next item of an array of longs.
    pub(super) fn long(&mut self) -> Parsed<u64> {
        self.bytes().map(u64::from_be_bytes)
    }

    /// A whole number of any width up to 32 bits.
    pub(super) fn integer(&mut self, tag: Tag, name: &str) -> Parsed<i32> {
        match tag {
            Tag::Byte => Ok(i8::from_be_bytes(self.bytes()?).into()),
            Tag::Short => Ok(i16::from_be_bytes(self.bytes()?).into()),
            Tag::Int => Ok(i32::from_be_bytes(self.bytes()?)),
            _ => Err(self.error(format!("{} is not a whole number", crate::import::quoted(name)))),
        }
    }

    /// The length of an array or a list.
    pub(super) fn length(&mut self) -> Parsed<u64> {
        let length = i32::from_be_bytes(self.bytes()?);
        u64::try_from(length).map_err(|_| self.error(format!("a length is negative ({length})")))
    }

    /// Passes over a value, and returns how many items it had.
    pub(super) fn skip_value(&mut self, tag: Tag, depth: usize) -> Parsed<u64> {
        if depth > MAX_DEPTH {
            return Err(self.error(format!("tags are nested more than {MAX_DEPTH} deep")));
        }
        self.count_tag()?;
        let width = |tag| match tag {
            Tag::End => Some(0),
            Tag::Byte => Some(1),
            Tag::Short => Some(2),
            Tag::Int | Tag::Float => Some(4),
            Tag::Long | Tag::Double => Some(8),
            _ => None,
        };
        let (item, count) = match tag {
            Tag::ByteArray => (Tag::Byte, self.length()?),
            Tag::IntArray => (Tag::Int, self.length()?),
            Tag::LongArray => (Tag::Long, self.length()?),
            Tag::String => (Tag::Byte, u16::from_be_bytes(self.bytes()?).into()),
            Tag::List => (self.tag()?, self.length()?),
            Tag::Compound => {
                let mut count = 0;
                while let tag = self.tag()?
                    && tag != Tag::End
                {
                    let name = u16::from_be_bytes(self.bytes()?);
                    self.skip(name.into())?;
                    self.skip_value(tag, depth + 1)?;
                    count += 1;
                }
                return Ok(count);
            }
            _ => (tag, 1),
        };
        match width(item) {
            Some(width) => self.skip(width * count)?,
            None => {
                self.check(count)?;
                (0..count).try_for_each(|_| self.skip_value(item, depth + 1).map(drop))?;
            }
        }
        Ok(count)
    }
}
