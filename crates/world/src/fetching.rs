//! Worlds on a web server, for a program that cannot wait for a request, such as one in a browser.

use crate::{Tileset, TilesetError, World, WorldError};
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;
use std::fmt;
use std::hash::Hash;
use std::io::{self, ErrorKind};
use std::ops::Range;
use std::pin::Pin;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::{Poll, Waker};
use tilecraft_codec::Bytes;
use tilecraft_codec::file::{FileError, FileErrorKind, FileReader, Source};
use tilecraft_store::{Opening, Store};
use tilecraft_stream::Url;
use tilecraft_stream::asset::{AssetError, AssetPath, AssetSource};
use tilecraft_stream::fetch::{self, Transport};
use tilecraft_tileset::DecodeAsset;

/// Bytes are fetched and kept in blocks of this size.
const BLOCK: u64 = 32 << 10;
/// The most blocks in one request.
const MOST_BLOCKS: usize = 256;

/// Opens worlds by URL, and never waits for the network. A read that lacks bytes asks for them and fails with
/// `WouldBlock`. A [`Stream`](crate::Stream) asks again by itself, and [`patiently`](Self::patiently) does for any
/// other call. Cloning is cheap.
#[derive(Clone)]
pub struct Fetcher<T> {
    transport: T,
    spawn: fn(Pin<Box<dyn Future<Output = ()>>>),
    cache: u64,
    traffic: Arc<Mutex<Traffic>>,
}

#[derive(Default)]
struct Traffic {
    /// Counts up, to put requests and reads in order.
    now: u64,
    /// When each of the requests under way began.
    running: BTreeSet<u64>,
    waiting: Vec<Waker>,
    /// How many reads have had to wait.
    misses: u64,
    /// When each of the patient calls under way began.
    patient: BTreeSet<u64>,
}

impl Traffic {
    fn tick(&mut self) -> u64 {
        self.now += 1;
        self.now
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

enum Piece {
    Coming,
    Here { bytes: Bytes, used: u64 },
    Failed { kind: ErrorKind, cause: String, told: Option<u64> },
}

/// What has been asked for.
type Pieces<K> = Arc<Mutex<FxHashMap<K, Piece>>>;

impl<T: Transport + Clone + Send + Sync + 'static> Fetcher<T> {
    /// `spawn` must see that a future is run to its end, as `wasm_bindgen_futures::spawn_local` does.
    pub fn new(transport: T, spawn: fn(Pin<Box<dyn Future<Output = ()>>>)) -> Self {
        Self { transport, spawn, cache: u64::MAX, traffic: Arc::default() }
    }

    /// Keeps about this many bytes of each world's file, and at least a megabyte. By default it keeps all that it
    /// has fetched. Nothing is let go while a [patient](Self::patiently) call is under way.
    #[must_use]
    pub fn with_cache(self, bytes: u64) -> Self {
        Self { cache: bytes.max(1 << 20), ..self }
    }

    /// Opens the `.tcw` at an absolute URL, read-only, with the tileset that it holds or that lies beside it.
    ///
    /// # Errors
    /// If the server cannot be reached, or the file or its tileset cannot be read.
    pub async fn open(&self, url: &str) -> Result<World, WorldError> {
        self.open_as(url, Opening::Whole).await
    }

    /// [`open`](Self::open), [by place](World::from_reader_by_place).
    ///
    /// # Errors
    /// As for `open`.
    pub async fn open_by_place(&self, url: &str) -> Result<World, WorldError> {
        self.open_as(url, Opening::ByPlace).await
    }

    async fn open_as(&self, url: &str, opening: Opening) -> Result<World, WorldError> {
        let failed =
            |error| FileError::from(FileErrorKind::Io { action: "fetch", error }).in_file(Url::new(url));
        let file = fetch::File::open(&self.transport, url, BLOCK).await.map_err(failed)?;
        let (home, files) = (file.folder(), Pieces::default());
        let file =
            Arc::new(RemoteFile { fetcher: self.clone(), file: file.into(), blocks: Pieces::default() });
        let reader = self.patiently(|| FileReader::open_shared(file.clone())).await?;
        let tileset = |path: &str| {
            let (folder, name) = home.beside(path).map_err(TilesetError::new)?;
            Tileset::open_in(RemoteFolder { fetcher: self.clone(), folder, files: files.clone() }, &name)
        };
        self.patiently(|| Ok(Store::from_reader(reader.clone(), opening, tileset)?.into())).await
    }

    /// [`World::load_assets_blocking`], for a world that this opened.
    #[must_use = "a model that failed should be reported"]
    pub async fn load_assets(&self, world: &mut World, decode: impl DecodeAsset) -> Vec<AssetError> {
        let decode = Arc::new(decode);
        let load = || {
            let decode = decode.clone();
            world.load_assets_blocking(move |path: &_, bytes, source: &_| decode(path, bytes, source))
        };
        self.patiently(load).await
    }

    /// Makes a call again and again, until none of its reads has had to wait.
    pub async fn patiently<R>(&self, mut call: impl FnMut() -> R) -> R {
        struct Patience<'a>(&'a Mutex<Traffic>, u64);
        impl Drop for Patience<'_> {
            fn drop(&mut self) {
                lock(self.0).patient.remove(&self.1);
            }
        }
        let patience = Patience(&self.traffic, lock(&self.traffic).tick());
        lock(&self.traffic).patient.insert(patience.1);
        loop {
            let before = lock(&self.traffic).misses;
            let result = call();
            if lock(&self.traffic).misses == before {
                return result;
            }
            self.arrival().await;
        }
    }

    /// Waits for the requests that are now under way.
    pub async fn arrival(&self) {
        let now = lock(&self.traffic).now;
        std::future::poll_fn(|context| {
            let mut traffic = lock(&self.traffic);
            if traffic.running.first().is_none_or(|&began| began > now) {
                return Poll::Ready(());
            }
            if !traffic.waiting.iter().any(|waker| waker.will_wake(context.waker())) {
                traffic.waiting.push(context.waker().clone());
            }
            Poll::Pending
        })
        .await;
    }

    /// A failure is told once, so that trying again makes a new request. Within a patient call it stands, or
    /// that would never end.
    fn lacks(&self, piece: Option<&Piece>) -> bool {
        match piece {
            None => true,
            Some(Piece::Failed { told: Some(told), .. }) => {
                lock(&self.traffic).patient.first().is_none_or(|began| began > told)
            }
            Some(_) => false,
        }
    }

    /// Starts a request whose answer is the pieces with these keys.
    fn request<K: Clone + Eq + Hash + 'static>(
        &self,
        pieces: &Pieces<K>,
        keys: Vec<K>,
        answer: impl Future<Output = io::Result<Vec<Bytes>>> + 'static,
    ) {
        lock(pieces).extend(keys.iter().map(|key| (key.clone(), Piece::Coming)));
        let (pieces, traffic) = (pieces.clone(), self.traffic.clone());
        let began = lock(&traffic).tick();
        lock(&traffic).running.insert(began);
        (self.spawn)(Box::pin(async move {
            let answer = answer.await;
            let used = lock(&traffic).tick();
            let piece = |index: usize| match &answer {
                Ok(all) => Piece::Here { bytes: all[index].clone(), used },
                Err(error) => Piece::Failed { kind: error.kind(), cause: error.to_string(), told: None },
            };
            lock(&pieces).extend(keys.into_iter().enumerate().map(|(index, key)| (key, piece(index))));
            lock(&traffic).running.remove(&began);
            let waiting = std::mem::take(&mut lock(&traffic).waiting);
            waiting.into_iter().for_each(Waker::wake);
        }));
    }

    fn take(&self, piece: Option<&mut Piece>) -> io::Result<Bytes> {
        let mut traffic = lock(&self.traffic);
        match piece {
            Some(Piece::Here { bytes, used }) => {
                *used = traffic.tick();
                Ok(bytes.clone())
            }
            Some(Piece::Failed { kind, cause, told }) => {
                *told = Some(traffic.tick());
                Err(io::Error::new(*kind, cause.clone()))
            }
            Some(Piece::Coming) | None => {
                traffic.misses += 1;
                Err(ErrorKind::WouldBlock.into())
            }
        }
    }
}

impl<T> fmt::Debug for Fetcher<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Fetcher").field("cache", &self.cache).finish_non_exhaustive()
    }
}

struct RemoteFile<T> {
    fetcher: Fetcher<T>,
    file: Arc<fetch::File>,
    blocks: Pieces<u64>,
}

impl<T: Transport + Clone + Send + Sync + 'static> RemoteFile<T> {
    fn ask_for(&self, blocks: Range<u64>) {
        let lacks = |block: &u64| self.fetcher.lacks(lock(&self.blocks).get(block));
        let missing: Vec<_> = blocks.clone().filter(lacks).collect();
        if !missing.is_empty() && lock(&self.fetcher.traffic).patient.is_empty() {
            self.make_room(blocks);
        }
        for run in missing.chunk_by(|a, b| a + 1 == *b).flat_map(|run| run.chunks(MOST_BLOCKS)) {
            let range = run[0] * BLOCK..((run[0] + run.len() as u64) * BLOCK).min(self.file.size());
            let (file, transport) = (self.file.clone(), self.fetcher.transport.clone());
            self.fetcher.request(&self.blocks, run.to_vec(), async move {
                // Copies, so that one block keeps no others in memory.
                Ok(file
                    .read(&transport, range)
                    .await?
                    .chunks(BLOCK as usize)
                    .map(Bytes::copy_from_slice)
                    .collect())
            });
        }
    }

    /// Lets go of the blocks that were read longest ago, apart from those that are `wanted`.
    fn make_room(&self, wanted: Range<u64>) {
        let (mut blocks, most) = (lock(&self.blocks), self.fetcher.cache / BLOCK);
        if blocks.len() as u64 <= most {
            return;
        }
        let mut spare = Vec::new();
        for (block, piece) in blocks.iter().filter(|(block, _)| !wanted.contains(block)) {
            if let Piece::Here { used, .. } = piece {
                spare.push((*used, *block));
            }
        }
        spare.sort_unstable();
        for (_, block) in &spare[..spare.len().saturating_sub((most - most / 8) as usize)] {
            blocks.remove(block);
        }
    }
}

impl<T: Transport + Clone + Send + Sync + 'static> Source for RemoteFile<T> {
    fn size(&self) -> io::Result<u64> {
        Ok(self.file.size())
    }

    fn read(&self, range: Range<u64>) -> io::Result<Bytes> {
        if range.start > range.end || range.end > self.file.size() {
            return Err(ErrorKind::UnexpectedEof.into());
        } else if let Some(bytes) = self.file.held(range.clone()) {
            return Ok(bytes);
        }
        let blocks = range.start / BLOCK..range.end.div_ceil(BLOCK);
        self.ask_for(blocks.clone());
        // Each is taken, so that all the failures of one request are told together.
        let pieces =
            Vec::from_iter(blocks.map(|block| self.fetcher.take(lock(&self.blocks).get_mut(&block))));
        let pieces = pieces.into_iter().collect::<io::Result<Vec<_>>>()?;
        let whole = if let [one] = &pieces[..] { one.clone() } else { pieces.concat().into() };
        Ok(whole.slice((range.start % BLOCK) as usize..).slice(..(range.end - range.start) as usize))
    }

    fn name(&self) -> String {
        self.file.url().to_string()
    }
}

impl<T> fmt::Debug for RemoteFile<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("RemoteFile").field(self.file.url()).finish()
    }
}

/// The files beside a tileset, by their URLs.
struct RemoteFolder<T> {
    fetcher: Fetcher<T>,
    folder: fetch::Folder,
    files: Pieces<Url>,
}

impl<T: Transport + Clone + Send + Sync + 'static> AssetSource for RemoteFolder<T> {
    fn read(&self, path: &AssetPath) -> io::Result<Bytes> {
        let url = self.folder.url(path);
        if self.fetcher.lacks(lock(&self.files).get(&url)) {
            let (folder, path, transport) =
                (self.folder.clone(), path.clone(), self.fetcher.transport.clone());
            let answer = async move { Ok(vec![folder.read(&transport, &path).await?]) };
            self.fetcher.request(&self.files, vec![url.clone()], answer);
        }
        self.fetcher.take(lock(&self.files).get_mut(&url))
    }

    fn locate(&self, path: &AssetPath) -> String {
        self.folder.url(path).to_string()
    }
}

impl<T> fmt::Debug for RemoteFolder<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("RemoteFolder").field(&self.folder).finish()
    }
}
