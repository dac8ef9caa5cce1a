//! Rescuing the settings, and the tileset that a file holds.

use super::{Found, Rescue};
use tilecraft_codec::file::{FileError, Remains};
use tilecraft_codec::{Bytes, Value, from_bytes, to_bytes};
use tilecraft_grid::ChunkSize;
use tilecraft_store::Settings;
use tilecraft_store::layout::{SAVEGAME_BLOB, SETTINGS_BLOB};
use tilecraft_tileset::Tileset;
use tilecraft_tileset::pack::TILESET_BLOB;

/// Where the cell size and the tileset's path begin in the settings' bytes.
const CELL_SIZE_AT: usize = 14;
const PATH_AT: usize = 26;

impl Rescue<'_> {
    /// Returns the chunk size, unless a newer version wrote the settings. `size` is the one that the chunks have.
    pub(super) fn settings(&mut self, size: Option<ChunkSize>) -> Result<Option<ChunkSize>, FileError> {
        let (mut settings, remains) = match self.find::<Settings>(SETTINGS_BLOB)? {
            Found::Unsupported => return Ok(None),
            Found::Whole(settings) if settings.check().is_ok() => (settings, None),
            Found::Whole(_) => (Settings::default(), Some(Remains::default())),
            Found::Lost(remains) => (Settings::default(), Some(remains)),
        };
        let whole = remains.is_none().then(|| settings.clone());
        if let Some(remains) = remains {
            settings = guess(remains, size);
            let [x, y, z] = settings.cell_size;
            let tileset =
                settings.tileset.as_ref().map_or("no path".into(), |path| format!("the path `{path}`"));
            self.losses.push(format!(
                "the settings, which are guessed: the cell size is {x},{y},{z}, and the tileset has {tileset}"
            ));
        }
        if !self.tileset() {
            // Otherwise the world would open only beside a file that a pack does without.
            let path = settings.tileset.take().map(|path| format!(", which came from `{path}`"));
            self.losses
                .push(format!("the tileset{}; its kinds show as placeholders", path.unwrap_or_default()));
        }
        if whole.as_ref() != Some(&settings) {
            self.batch.put_blob(SETTINGS_BLOB, to_bytes(&settings)?);
        }
        Ok(Some(settings.chunk_size))
    }

    /// The same for a savegame, whose only setting that is.
    pub(super) fn savegame(&mut self, size: Option<ChunkSize>) -> Result<Option<ChunkSize>, FileError> {
        let remains = match self.find(SAVEGAME_BLOB)? {
            Found::Whole(size) => return Ok(Some(size)),
            Found::Unsupported => return Ok(None),
            Found::Lost(remains) => remains,
        };
        let guess = size.or_else(|| from_bytes(remains.unverified?).ok()).unwrap_or_default();
        self.losses.extend(size.is_none().then(|| format!("the chunk size, which is guessed to be {guess}")));
        self.batch.put_blob(SAVEGAME_BLOB, to_bytes(&guess)?);
        Ok(Some(guess))
    }

    /// Puts back what it can of a tileset that the file held, and says whether that is not gone altogether.
    fn tileset(&mut self) -> bool {
        let reads = |text: &Bytes| {
            !text.is_empty() && str::from_utf8(text).is_ok_and(|text| Tileset::from_toml(text).is_ok())
        };
        let Some(remains) = self.remains.remove(TILESET_BLOB) else {
            let nameless = self.report.nameless.iter().rfind(|text| reads(text));
            let is_missing = !self.blobs.iter().any(|blob| blob == TILESET_BLOB);
            nameless
                .filter(|_| is_missing)
                .into_iter()
                .for_each(|text| self.batch.put_blob(TILESET_BLOB, text.clone()));
            return true;
        };
        let found = [
            (remains.unverified, "may have wrong values"),
            (remains.earlier, "is as an earlier save left it"),
        ];
        let Some((text, caveat)) =
            found.into_iter().find_map(|(text, caveat)| Some((text.filter(reads)?, caveat)))
        else {
            return false;
        };
        self.batch.put_blob(TILESET_BLOB, text);
        self.losses.push(format!("part of the tileset, which {caveat}"));
        true
    }
}

/// Takes each setting from the damaged bytes if it looks right there, and else from an earlier save.
fn guess(remains: Remains, size: Option<ChunkSize>) -> Settings {
    fn field<T: Value>(bytes: &Option<Bytes>, at: usize) -> Option<T> {
        let bytes = bytes.as_ref().filter(|bytes| bytes.len() > at)?;
        tilecraft_codec::Reader::new(bytes.slice(at..)).value().ok()
    }
    let earlier = remains.earlier.and_then(|bytes| from_bytes::<Settings>(bytes).ok());
    let mut settings = earlier.filter(|earlier| earlier.check().is_ok()).unwrap_or_default();
    settings.chunk_size = size.unwrap_or(settings.chunk_size);
    let fits = |cell_size: &[f32; 3]| Settings::default().with_cell_size(*cell_size).check().is_ok();
    settings.cell_size = field(&remains.unverified, CELL_SIZE_AT).filter(fits).unwrap_or(settings.cell_size);
    let is_plain = |path: &String| !path.is_empty() && path.chars().all(|letter| matches!(letter, ' '..='~'));
    let path = field::<Option<String>>(&remains.unverified, PATH_AT).flatten();
    path.filter(is_plain).into_iter().fold(settings, Settings::with_tileset)
}
