//! From text to the binary form, in memory.

use super::cells::{MOST_CROSSINGS, Maps};
use super::objects::Objects;
use super::words::{Problem, Words};
use super::{CONFLICT_MARKERS, FIRST_WORD, Fault, TextError, VERSION, kinds};
use crate::DocumentError;
use crate::extras::{Data, Extra, is_interpreted};
use crate::named;
use std::collections::{BTreeMap, BTreeSet};
use tilecraft_codec::file::{
    Batch, FIRST_EXTRA_SECTION, FileError, FileErrorKind, FileReader, MemoryStorage, Storage, WorldFile,
    new_header,
};
use tilecraft_codec::{FileHeader, LfsPointer, Version, to_bytes};
use tilecraft_grid::{ChunkSize, KindId};
use tilecraft_morsels::Snapshot;
use tilecraft_store::Settings;
use tilecraft_store::layout::{self, KINDS_BLOB, SETTINGS_BLOB, StoredKind};
use tilecraft_tileset::text::decode_text;

/// The longest name of a map or a blob in bytes, and the longest title in UTF-16 units.
const LONGEST_NAME: usize = 255;

/// Reads a text into a new world file. `size`, if given, replaces its chunk size.
pub(crate) fn read(
    name: &str,
    bytes: &[u8],
    size: Option<ChunkSize>,
) -> Result<MemoryStorage, DocumentError> {
    let _span = tracing::debug_span!("read text").entered();
    LfsPointer::refuse(bytes)
        .map_err(|pointer| FileError::from(FileErrorKind::LfsPointer(pointer)).in_file(name))?;
    let located = |fault| TextError::new(name, fault);
    let text = decode_text(bytes)
        .map_err(|error| located((error.line, "this is not UTF-8 text; save the file as UTF-8".into())))?;
    refuse_newer(name, &text)?;
    let parts = Reading::of(&text, size, 1).and_then(Reading::finish);
    let (objects, rest) = parts.map_err(|mut faults| located(faults.swap_remove(0)))?;
    rest.write(name, &objects.finish().map_err(located)?)
}

/// The lines of a text, which may end in any of the three ways.
pub(super) fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.split(if text.contains('\n') { '\n' } else { '\r' })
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
    bytes: &[u8],
    size: Option<ChunkSize>,
) -> Result<FileReader, DocumentError> {
    Ok(FileReader::open_shared(named(name, read(name, bytes, size)?.source()))?)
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

pub(super) struct Reading<'a> {
    part: Part,
    header: FileHeader,
    settings: Settings,
    forced_size: Option<ChunkSize>,
    kinds: BTreeMap<String, StoredKind>,
    objects: Objects,
    maps: Maps<'a>,
    batch: Batch,
    given_settings: BTreeSet<&'a str>,
    given_extras: BTreeSet<Extra>,
}

impl<'a> Reading<'a> {
    /// Fails with up to `most` faults. One in the head or in a heading is the last, as what follows depends on it.
    pub(super) fn of(text: &'a str, forced_size: Option<ChunkSize>, most: usize) -> Result<Self, Vec<Fault>> {
        let lines = || (1..).zip(lines(text));
        // A conflict makes other lines wrong too, some of them before it.
        let is_marker = |line: &str| CONFLICT_MARKERS.iter().any(|marker| line.starts_with(marker));
        if let Some((number, _)) = lines().find(|(_, line)| is_marker(line)) {
            let problem = "a merge left a conflict marker here; keep one side and delete the markers, \
                           or run `tilecraft git resolve` on the file";
            return Err(vec![(number, problem.into())]);
        }
        let mut reading = Self {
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
        };
        let (mut last, mut faults) = (1, Vec::new());
        for (number, words) in lines().map(|(number, line)| (number, Words::new(line))) {
            if !words.rest().is_empty() {
                let is_vital =
                    matches!(reading.part, Part::Start | Part::Head) || words.rest().starts_with('[');
                if let Err(problem) = reading.line(number, words) {
                    faults.push((number, problem));
                    if is_vital || faults.len() == most {
                        break;
                    }
                }
                last = number;
            }
        }
        match reading.part {
            _ if !faults.is_empty() => Err(faults),
            Part::End => Ok(reading),
            Part::Start => Err(vec![(1, "the file is empty".into())]),
            _ => {
                Err(vec![(last, "the file stops here without `[end]`, so it may have been cut short".into())])
            }
        }
    }

    /// Numbers the kinds and encodes the chunks.
    pub(super) fn finish(self) -> Result<(Objects, Rest), Vec<Fault>> {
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

    fn line(&mut self, number: usize, mut words: Words<'a>) -> Result<(), Problem> {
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

    fn setting(&mut self, mut words: Words<'a>) -> Result<(), Problem> {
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
        if !self.given_settings.insert(key) {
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
