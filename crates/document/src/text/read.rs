//! From text to the binary form, in memory.

use super::cells::{MOST_CROSSINGS, Maps};
use super::objects::Objects;
use super::words::{Problem, Words};
use super::{CONFLICT_MARKERS, FIRST_WORD, Fault, TextError, VERSION, kinds};
use crate::DocumentError;
use crate::extras::{Data, Extra, is_interpreted};
use crate::named;
use encoding_rs_io::DecodeReaderBytesBuilder;
use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, BufRead, BufReader, Read};
use std::ops::Range;
use tilecraft_codec::file::{
    Batch, FIRST_EXTRA_SECTION, FileError, FileErrorKind, FileReader, MemoryStorage, Source, Storage,
    WorldFile, new_header,
};
use tilecraft_codec::{FileHeader, LfsPointer, Version, to_bytes};
use tilecraft_grid::{ChunkSize, KindId};
use tilecraft_morsels::Snapshot;
use tilecraft_store::Settings;
use tilecraft_store::layout::{self, KINDS_BLOB, SETTINGS_BLOB, StoredKind};

/// The longest name of a map or a blob in bytes, and the longest title in UTF-16 units.
const LONGEST_NAME: usize = 255;

/// How many bytes of a text are read at a time. The first so many tell what sort of text it is.
const AT_A_TIME: usize = 1 << 16;

/// A source from its start to its end.
struct InOrder<'a>(&'a dyn Source, Range<u64>);

impl Read for InOrder<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let bytes = self.0.read(self.1.start..self.1.end.min(self.1.start + buffer.len() as u64))?;
        buffer[..bytes.len()].copy_from_slice(&bytes);
        self.1.start += bytes.len() as u64;
        Ok(bytes.len())
    }
}

/// Reads a text, a line at a time, into a new world file. `size`, if given, replaces its chunk size.
pub(crate) fn read(
    name: &str,
    source: &dyn Source,
    size: Option<ChunkSize>,
) -> Result<MemoryStorage, DocumentError> {
    let _span = tracing::debug_span!("read text").entered();
    let unread = |error| FileError::from(FileErrorKind::Io { action: "read", error }).in_file(name);
    let len = source.size().map_err(unread)?;
    let head = source.read(0..len.min(AT_A_TIME as u64)).map_err(unread)?;
    LfsPointer::refuse(&head)
        .map_err(|pointer| FileError::from(FileErrorKind::LfsPointer(pointer)).in_file(name))?;
    let (head, ..) = encoding_rs::UTF_8.decode(&head);
    refuse_newer(name, &head)?;

    let located = |fault| TextError::new(name, fault);
    let text =
        DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(InOrder(source, 0..len));
    let mut reading = Reading::new(size, 1);
    for (number, line) in (1..).zip(BufReader::with_capacity(AT_A_TIME, text).split(line_end(&head))) {
        let line = String::from_utf8(line.map_err(unread)?).ok().filter(|line| !line.contains('\0'));
        let not_text = || located((number, "this is not UTF-8 text; save the file as UTF-8".into()));
        reading.take(number, &line.ok_or_else(not_text)?).map_err(located)?;
    }
    let (objects, rest) = reading.finish().map_err(|mut faults| located(faults.swap_remove(0)))?;
    rest.write(name, &objects.finish().map_err(located)?)
}

fn line_end(text: &str) -> u8 {
    if text.contains('\r') && !text.contains('\n') { b'\r' } else { b'\n' }
}

/// The lines of a text, which may end in any of the three ways.
pub(super) fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.split(char::from(line_end(text)))
}

pub(super) fn refuse_newer(name: &str, text: &str) -> Result<(), TextError> {
    let mut lines = (1..).zip(lines(text).map(Words::new));
    let Some((line, mut words)) = lines.find(|(_, words)| !words.rest().is_empty()) else { return Ok(()) };
    match words.keyword(FIRST_WORD).then(|| words.number::<u32>("")) {
        Some(Ok(found)) if found > VERSION => {
            let problem =
                format!("the text has version {found}, which is newer than the supported {VERSION}");
            Err(TextError { is_unsupported: true, ..TextError::new(name, (line, problem)) })
        }
        _ => Ok(()),
    }
}

/// All that a text holds but its objects.
pub(super) struct Rest {
    header: FileHeader,
    settings: Settings,
    kinds: Vec<StoredKind>,
    batch: Batch,
}

impl Rest {
    pub(super) fn write(self, name: &str, objects: &Snapshot) -> Result<MemoryStorage, DocumentError> {
        let (Self { header, settings, kinds, mut batch }, storage) = (self, MemoryStorage::new());
        let ids: Vec<_> = objects.objects().map(|object| object.id()).collect();
        layout::objects::write(objects, &ids, None, &mut batch)?;
        let mut create = || {
            batch.put_blob(SETTINGS_BLOB, to_bytes(&settings)?);
            if !kinds.is_empty() {
                batch.put_blob(KINDS_BLOB, to_bytes(&kinds)?);
            }
            WorldFile::create(storage.clone(), &header, &batch)
        };
        create().map_err(|error: FileError| error.in_file(name))?;
        Ok(storage)
    }
}

/// [`read`], opened for reading.
pub(crate) fn to_reader(
    name: &str,
    source: &dyn Source,
    size: Option<ChunkSize>,
) -> Result<FileReader, DocumentError> {
    Ok(FileReader::open_shared(named(name, read(name, source, size)?.source()))?)
}

/// Which part of the text a line is in.
enum Part {
    Start,
    Head,
    Kinds,
    Objects,
    Map(String),
    Data,
    End,
}

pub(super) struct Reading {
    part: Part,
    header: FileHeader,
    settings: Settings,
    forced_size: Option<ChunkSize>,
    kinds: BTreeMap<String, StoredKind>,
    objects: Objects,
    maps: Maps,
    batch: Batch,
    given_settings: BTreeSet<String>,
    given_extras: BTreeSet<Extra>,
    /// The last line that was not empty.
    last: usize,
    faults: Vec<Fault>,
    /// With this many faults, it reads no further.
    most_faults: usize,
}

impl Reading {
    /// It finds up to `most_faults`. One in the head or in a heading is the last, as what follows depends on it.
    pub(super) fn new(forced_size: Option<ChunkSize>, most_faults: usize) -> Self {
        Self {
            part: Part::Start,
            header: new_header(),
            settings: Settings::default().with_chunk_size(forced_size.unwrap_or_default()),
            forced_size,
            kinds: BTreeMap::new(),
            objects: Objects::default(),
            maps: Maps::new(if forced_size.is_some() { u128::MAX } else { MOST_CROSSINGS }),
            batch: Batch::new(),
            given_settings: BTreeSet::new(),
            given_extras: BTreeSet::new(),
            last: 1,
            faults: Vec::new(),
            most_faults,
        }
    }

    /// Takes the next line. Only a conflict marker fails at once, since a conflict makes other lines wrong too, some of them
    /// before it.
    pub(super) fn take(&mut self, number: usize, line: &str) -> Result<(), Fault> {
        if CONFLICT_MARKERS.iter().any(|marker| line.starts_with(marker)) {
            let problem = "a merge left a conflict marker here; keep one side and delete the markers, \
                           or run `tilecraft git resolve` on the file";
            return Err((number, problem.into()));
        }
        let words = Words::new(line);
        if !words.rest().is_empty() && self.faults.len() < self.most_faults {
            let is_vital = matches!(self.part, Part::Start | Part::Head) || words.rest().starts_with('[');
            if let Err(problem) = self.line(number, words) {
                self.faults.push((number, problem));
                self.most_faults = if is_vital { 0 } else { self.most_faults };
            }
            self.last = number;
        }
        Ok(())
    }

    /// Numbers the kinds and encodes the chunks.
    pub(super) fn finish(self) -> Result<(Objects, Rest), Vec<Fault>> {
        match self.part {
            _ if !self.faults.is_empty() => return Err(self.faults),
            Part::End => {}
            Part::Start => return Err(vec![(1, "the file is empty".into())]),
            _ => {
                let problem = "the file stops here without `[end]`, so it may have been cut short";
                return Err(vec![(self.last, problem.into())]);
            }
        }
        let Self { header, settings, mut kinds, objects, maps, mut batch, .. } = self;
        for kind in maps.kinds() {
            kinds.entry(kind.to_owned()).or_insert_with_key(|name| StoredKind::Named(name.clone()));
        }
        if kinds.len() > KindId::COUNT {
            return Err(vec![(1, format!("it has more than {} kinds", KindId::COUNT))]);
        }
        let (names, kinds): (Vec<String>, Vec<StoredKind>) = kinds.into_iter().unzip();
        let number = |kind: &str| {
            KindId::from_index(names.partition_point(|name| name.as_str() < kind)).expect("they were counted")
        };
        let faults = maps.finish(settings.chunk_size, number, &mut batch);
        if faults.is_empty() { Ok((objects, Rest { header, settings, kinds, batch })) } else { Err(faults) }
    }

    fn line(&mut self, number: usize, mut words: Words<'_>) -> Result<(), Problem> {
        match &self.part {
            Part::Start => self.part = first_line(words)?,
            Part::End => return Err("nothing may follow `[end]`".into()),
            _ if words.eat('[') => self.part = heading(words)?,
            Part::Head => self.setting(words)?,
            Part::Kinds => {
                let kind = kinds::read(words)?;
                if self.kinds.insert(kind.name(), kind).is_some() {
                    return Err("an earlier line defines this kind too".into());
                }
            }
            Part::Objects => self.objects.line(number, words)?,
            Part::Map(map) => self.maps.line(map, self.settings.chunk_size, number, words)?,
            Part::Data => self.extra(words)?,
        }
        Ok(())
    }

    fn setting(&mut self, mut words: Words<'_>) -> Result<(), Problem> {
        let line = words;
        let key = words.bare();
        match key {
            "chunk" => {
                let size = ChunkSize::try_from(words.triple::<u32>("a chunk size, such as 32,32,32", ',')?);
                self.settings.chunk_size =
                    self.forced_size.unwrap_or(size.map_err(|error| error.to_string())?);
            }
            "cell" => self.settings.cell_size = words.triple("a cell size, such as 1,0.5,1", ',')?,
            "tileset" => self.settings.tileset = Some(words.name("the tileset's path")?.into_owned()),
            "title" => {
                self.header.name = words.name("a title")?.into_owned();
                check_length(self.header.name.encode_utf16().count())?;
            }
            "program" => self.header.program = version(&mut words)?,
            "created" => self.header.created = words.number("seconds since 1970")?,
            _ => return Err(line.expected("`chunk`, `cell`, `tileset` or a heading such as `[map body]`")),
        }
        if !self.given_settings.insert(key.to_owned()) {
            return Err(format!("an earlier line gives `{key}` too"));
        }
        self.settings.check().map_err(|error| error.to_string())?;
        words.finish()
    }

    fn extra(&mut self, mut words: Words<'_>) -> Result<(), Problem> {
        let mut data = Data::default();
        let extra = if words.keyword("blob") {
            let name = words.name("the blob's name")?;
            check_length(name.len())?;
            if is_interpreted(&name) {
                return Err(format!("the name `{name}` belongs to the format"));
            }
            Extra::Blob(name.into_owned())
        } else if words.keyword("section") {
            let kind = |word: &str| word.parse().ok().filter(|kind| *kind >= FIRST_EXTRA_SECTION);
            let kind = words.word("a section's type, from 256 to 65535", kind)?;
            (data.version, data.origin) = (version(&mut words)?, words.number("the section's origin")?);
            Extra::Section(kind)
        } else {
            return Err(words.expected("`blob` or `section`"));
        };
        data.bytes = words.bytes()?.into();
        extra.write(Some(data), &mut self.batch);
        if self.given_extras.insert(extra) {
            words.finish()
        } else {
            Err("an earlier line gives this too".into())
        }
    }
}

fn first_line(mut words: Words<'_>) -> Result<Part, Problem> {
    if !words.keyword(FIRST_WORD) {
        return Err(format!("this is not a Tilecraft world, which begins with `{FIRST_WORD} {VERSION}`"));
    }
    words.word("the format's version", |word| word.parse().ok().filter(|found: &u32| *found == VERSION))?;
    words.finish().map(|()| Part::Head)
}

fn heading(mut words: Words<'_>) -> Result<Part, Problem> {
    let line = words;
    let part = match words.bare() {
        "kinds" => Part::Kinds,
        "objects" => Part::Objects,
        "data" => Part::Data,
        "end" => Part::End,
        "map" => match words.name("the map's name")? {
            name if name.is_empty() => return Err("a map needs a name".into()),
            name => check_length(name.len()).map(|()| Part::Map(name.into_owned()))?,
        },
        _ => return Err(line.expected("`kinds`, `objects`, `map`, `data` or `end`")),
    };
    words.expect(']')?;
    words.finish().map(|()| part)
}

fn check_length(length: usize) -> Result<(), Problem> {
    if length > LONGEST_NAME { Err(format!("the name is longer than {LONGEST_NAME}")) } else { Ok(()) }
}

fn version(words: &mut Words<'_>) -> Result<Version, Problem> {
    let line = *words;
    let [major, minor, build] = words.triple::<u32>("a version, such as 1.0.0", '.')?;
    let parts = major.try_into().ok().zip(minor.try_into().ok());
    parts
        .map(|(major, minor)| Version::new(major, minor, build))
        .ok_or_else(|| line.expected("a lower version"))
}
