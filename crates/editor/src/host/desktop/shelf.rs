//! A folder of autosaves, and one of settings. A running editor holds a lock beside its own, which the system drops if it crashes.

use super::{background, write_file};
use anyhow::{Context, Result};
use std::fs::File;
use std::io::ErrorKind;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};
use tilecraft::codec::Bytes;
use tilecraft::morsels::ObjectId;

const EXTENSION: &str = "autosave";

#[derive(Clone)]
pub(crate) struct Shelf {
    folder: PathBuf,
    settings: PathBuf,
    key: String,
    lock: Arc<OnceLock<Lock>>,
}

struct Lock(PathBuf, #[expect(dead_code, reason = "the lock lasts while the file is open")] File);

impl Drop for Lock {
    fn drop(&mut self) {
        _ = std::fs::remove_file(&self.0);
    }
}

impl Shelf {
    pub(crate) fn new(folder: PathBuf) -> Self {
        let random = std::hash::BuildHasher::hash_one(&std::hash::RandomState::new(), std::process::id());
        Self {
            settings: folder.clone(),
            folder,
            key: ObjectId::from_bits(random).to_string(),
            lock: Arc::default(),
        }
    }

    pub(super) fn with_settings_in(self, settings: PathBuf) -> Self {
        Self { settings, ..self }
    }

    /// The text that was last kept under a name.
    pub(crate) fn setting(&self, name: &str) -> Result<Option<String>> {
        match std::fs::read(self.settings.join(name)) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            bytes => Ok(Some(tilecraft::decode_text(&bytes?)?)),
        }
    }

    pub(crate) fn keep_setting(&self, name: &str, text: &str) -> Result<()> {
        std::fs::create_dir_all(&self.settings)
            .with_context(|| format!("cannot make {}", self.settings.display()))?;
        write_file(&self.settings.join(name), |out| Ok(out.write_all(text.as_bytes())?))
    }

    /// Where a setting is, for a message.
    pub(crate) fn locate_setting(&self, name: &str) -> String {
        self.settings.join(name).display().to_string()
    }

    pub(crate) fn own_key(&self) -> &str {
        &self.key
    }

    fn path(&self, key: &str, extension: &str) -> PathBuf {
        self.folder.join(format!("{key}.{extension}"))
    }

    /// Makes or replaces an autosave.
    pub(crate) async fn put(&self, key: &str, bytes: Vec<u8>) -> Result<()> {
        if key == self.key && self.lock.get().is_none() {
            std::fs::create_dir_all(&self.folder)
                .with_context(|| format!("cannot make {}", self.folder.display()))?;
            let path = self.path(&self.key, "lock");
            let file = File::create(&path)?;
            file.lock()?;
            _ = self.lock.set(Lock(path, file));
        }
        let path = self.path(key, EXTENSION);
        background(move || write_file(&path, |out| Ok(out.write_all(&bytes)?))).await?
    }

    pub(crate) async fn get(&self, key: &str) -> Result<Bytes> {
        let path = self.path(key, EXTENSION);
        Ok(std::fs::read(&path).with_context(|| format!("cannot read {}", path.display()))?.into())
    }

    pub(crate) async fn remove(&self, key: &str) -> Result<()> {
        if key != self.key {
            _ = std::fs::remove_file(self.path(key, "lock"));
        }
        match std::fs::remove_file(self.path(key, EXTENSION)) {
            Err(error) if error.kind() != ErrorKind::NotFound => Err(error.into()),
            _ => Ok(()),
        }
    }

    /// The keys of the autosaves whose editors are no longer running.
    pub(crate) async fn abandoned(&self) -> Result<Vec<String>> {
        let paths = std::fs::read_dir(&self.folder).into_iter().flatten().flatten().map(|entry| entry.path());
        let saves = paths.filter(|path| path.extension().is_some_and(|extension| extension == EXTENSION));
        let keys = saves.filter_map(|path| Some(path.file_stem()?.to_str()?.to_owned()));
        let is_held =
            |key: &str| File::open(self.path(key, "lock")).is_ok_and(|lock| lock.try_lock().is_err());
        Ok(keys.filter(|key| !is_held(key)).collect())
    }
}
