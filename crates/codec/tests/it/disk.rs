//! A pretend disk that drops, tears and reorders whatever was not synced, and fails on request.

use crate::support::Random;
use std::io;
use std::ops::Range;
use std::sync::{Arc, Mutex, MutexGuard};
use tilecraft_codec::Bytes;
use tilecraft_codec::file::{Source, Storage};

#[derive(Clone, Debug)]
enum Change {
    Write(usize, Vec<u8>),
    Truncate(usize),
}

impl Change {
    fn apply(&self, file: &mut Vec<u8>) {
        match self {
            Self::Truncate(len) => file.truncate(*len),
            Self::Write(address, bytes) => {
                file.resize(file.len().max(address + bytes.len()), 0);
                file[*address..][..bytes.len()].copy_from_slice(bytes);
            }
        }
    }

    /// Lets some pieces through, drops others, and leaves rubbish in place of a few.
    fn apply_torn(&self, file: &mut Vec<u8>, random: &mut Random) {
        let Self::Write(address, bytes) = self else { return self.apply(file) };
        let step = [5, 64, 512][random.below(3)];
        for (i, piece) in bytes.chunks(step).enumerate() {
            match random.below(8) {
                0 => {}
                1 => Self::Write(address + i * step, random.bytes(piece.len())).apply(file),
                _ => Self::Write(address + i * step, piece.to_vec()).apply(file),
            }
        }
    }
}

#[derive(Clone, Debug, Default)]
struct File {
    /// What reads see.
    cached: Vec<u8>,
    durable: Vec<u8>,
    unsynced: Vec<Change>,
}

impl File {
    fn after_crash(&self, random: &mut Random) -> Vec<u8> {
        let (mut file, mut changes) = (self.durable.clone(), self.unsynced.clone());
        random.shuffle(&mut changes);
        for change in changes {
            match random.below(4) {
                0 => {}
                1 => change.apply_torn(&mut file, random),
                _ => change.apply(&mut file),
            }
        }
        file
    }
}

/// The files, and which of them has the world's name.
#[derive(Clone, Debug, Default)]
pub(crate) struct State {
    files: Vec<File>,
    named: Option<usize>,
    durably_named: Option<usize>,
}

impl State {
    pub(crate) fn holding(bytes: Vec<u8>) -> Self {
        let file = File { cached: bytes.clone(), durable: bytes, unsynced: Vec::new() };
        Self { files: vec![file], named: Some(0), durably_named: Some(0) }
    }

    /// One of the files that losing power now could leave, if there is a file.
    pub(crate) fn after_crash(&self, random: &mut Random) -> Option<Vec<u8>> {
        let named = if random.one_in(2) { self.named } else { self.durably_named };
        Some(self.files[named?].after_crash(random))
    }

    pub(crate) fn has_file(&self) -> bool {
        self.named.is_some()
    }
}

#[derive(Debug, Default)]
struct Shared {
    state: State,
    /// The state after each step since it was last taken.
    steps: Vec<State>,
    /// Which of the coming steps fail, from the low bit up.
    failures: u64,
    seed: u64,
}

/// One file on the disk.
#[derive(Clone, Debug)]
pub(crate) struct Disk {
    shared: Arc<Mutex<Shared>>,
    file: usize,
}

impl Disk {
    /// The named file of `state`, or else a new draft.
    pub(crate) fn new(mut state: State) -> Self {
        let file = state.named.unwrap_or_else(|| {
            state.files.push(File::default());
            state.files.len() - 1
        });
        Self { shared: Arc::new(Mutex::new(Shared { state, ..Shared::default() })), file }
    }

    fn lock(&self) -> MutexGuard<'_, Shared> {
        self.shared.lock().unwrap()
    }

    pub(crate) fn state(&self) -> State {
        self.lock().state.clone()
    }

    pub(crate) fn take_steps(&self) -> Vec<State> {
        std::mem::take(&mut self.lock().steps)
    }

    pub(crate) fn fail(&self, failures: u64, seed: u64) {
        let mut shared = self.lock();
        (shared.failures, shared.seed) = (failures, seed);
    }

    /// `work` is given a generator if this step is to fail.
    fn step(&self, work: impl FnOnce(&mut State, Option<&mut Random>)) -> io::Result<()> {
        let shared = &mut *self.lock();
        let fails = shared.failures & 1 == 1;
        shared.failures >>= 1;
        work(&mut shared.state, fails.then_some(&mut Random(shared.seed ^ shared.failures)));
        shared.steps.push(shared.state.clone());
        if fails { Err(io::ErrorKind::StorageFull.into()) } else { Ok(()) }
    }

    fn change(&self, state: &mut State, change: Change) {
        change.apply(&mut state.files[self.file].cached);
        state.files[self.file].unsynced.push(change);
    }
}

impl Source for Disk {
    fn size(&self) -> io::Result<u64> {
        Ok(self.lock().state.files[self.file].cached.len() as u64)
    }

    fn read(&self, range: Range<u64>) -> io::Result<Bytes> {
        let shared = self.lock();
        let bytes = shared.state.files[self.file].cached.get(range.start as usize..range.end as usize);
        bytes.map(Bytes::copy_from_slice).ok_or(io::ErrorKind::UnexpectedEof.into())
    }

    fn name(&self) -> String {
        "pretend disk".into()
    }
}

impl Storage for Disk {
    fn source(&self) -> Arc<dyn Source> {
        Arc::new(self.clone())
    }

    fn write(&mut self, address: u64, bytes: &[u8]) -> io::Result<()> {
        self.step(|state, failure| {
            let len = failure.map_or(bytes.len(), |random| random.below(bytes.len() + 1));
            self.change(state, Change::Write(address as usize, bytes[..len].to_vec()));
        })
    }

    fn truncate(&mut self, len: u64) -> io::Result<()> {
        self.step(|state, failure| {
            if failure.is_none() {
                self.change(state, Change::Truncate(len as usize));
            }
        })
    }

    /// As on Linux, a failed sync forgets its writes: they stay readable, and no later sync saves them.
    fn sync(&mut self) -> io::Result<()> {
        self.step(|state, failure| {
            let file = &mut state.files[self.file];
            match failure {
                Some(random) => file.durable = file.after_crash(random),
                None => {
                    file.unsynced.iter().for_each(|change| change.apply(&mut file.durable));
                    if state.named == Some(self.file) {
                        state.durably_named = state.named;
                    }
                }
            }
            file.unsynced.clear();
        })
    }

    fn draft(&self) -> io::Result<Box<dyn Storage>> {
        self.step(|state, _| state.files.push(File::default()))?;
        Ok(Box::new(Self { shared: self.shared.clone(), file: self.lock().state.files.len() - 1 }))
    }

    fn publish(&mut self) -> io::Result<()> {
        self.step(|state, failure| state.named = failure.map_or(Some(self.file), |_| state.named))
    }

    fn is_current(&self) -> io::Result<bool> {
        Ok(self.lock().state.named == Some(self.file))
    }
}
