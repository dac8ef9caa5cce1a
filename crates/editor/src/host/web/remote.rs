//! Files on a web server. A browser cannot wait for a request, so a read that lacks bytes asks for them and
//! fails with `WouldBlock`. A stream asks again by itself, and [`patiently`] does for everything else.

use super::js;
use crate::session::until;
use anyhow::{Result, anyhow};
use js_sys::Array;
use rustc_hash::FxHashMap;
use std::cell::Cell;
use std::io::{self, ErrorKind};
use std::ops::Range;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;
use tilecraft::codec::Bytes;
use tilecraft::codec::file::{FileReader, Source};
use tilecraft::stream::asset::{AssetPath, AssetSource};
use tilecraft::stream::fetch::{self, Answer, Failure, Request, Transport};
use tilecraft::{Tileset, TilesetError, Url, World};
use tilecraft_formats::asset_decoder;

/// Bytes are fetched and kept in blocks of this size.
const BLOCK: u64 = 32 << 10;
/// The most blocks in one request.
const MOST_BLOCKS: usize = 256;

thread_local! {
    /// How many requests are under way, and how many reads have had to wait.
    static RUNNING: Cell<usize> = const { Cell::new(0) };
    static MISSES: Cell<u64> = const { Cell::new(0) };
}

/// The browser's `fetch`, which follows redirects and undoes compression by itself.
struct Browser;

impl Transport for Browser {
    async fn get(&self, request: &Request) -> Result<Answer, Failure> {
        let answer = js::fetch_answer(request.url.expose(), request.range_header(), request.good_status());
        let answer =
            js::wait(answer).await.map_err(|error| Failure::Passing(io::Error::other(error.to_string())))?;
        let answer = Array::from(&answer);
        let text = |list: &Array, index: u32| list.get(index).as_string().unwrap_or_default();
        let headers = Array::from(&answer.get(3));
        let headers = headers.iter().map(|pair| Array::from(&pair));
        Ok(Answer {
            status: answer.get(0).as_f64().unwrap_or(0.0) as u16,
            reason: text(&answer, 1),
            url: Url::new(&text(&answer, 2)),
            headers: headers.map(|pair| (text(&pair, 0), text(&pair, 1))).collect(),
            body: js::bytes(&answer.get(4)),
        })
    }

    async fn pause(&self, time: Duration) {
        _ = js::wait(js::pause(time.as_secs_f64() * 1000.0)).await;
    }
}

#[derive(Debug)]
enum Piece {
    Coming,
    Here(Bytes),
    Failed(String),
}

/// What has been asked for.
#[derive(Debug)]
struct Pieces<K>(Arc<Mutex<FxHashMap<K, Piece>>>);

impl<K: Clone + Eq + std::hash::Hash + 'static> Pieces<K> {
    fn new() -> Self {
        Self(Arc::default())
    }

    fn lock(&self) -> MutexGuard<'_, FxHashMap<K, Piece>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Starts a request whose answer is the pieces with these keys.
    fn request(&self, keys: Vec<K>, answer: impl Future<Output = Result<Vec<Bytes>>> + 'static) {
        self.lock().extend(keys.iter().map(|key| (key.clone(), Piece::Coming)));
        RUNNING.set(RUNNING.get() + 1);
        let own = Self(self.0.clone());
        wasm_bindgen_futures::spawn_local(async move {
            match answer.await {
                Ok(pieces) => own.lock().extend(keys.into_iter().zip(pieces.into_iter().map(Piece::Here))),
                Err(error) => {
                    own.lock().extend(keys.into_iter().map(|key| (key, Piece::Failed(error.to_string()))))
                }
            }
            RUNNING.set(RUNNING.get() - 1);
        });
    }

    fn get(&self, key: &K) -> io::Result<Bytes> {
        match self.lock().get(key) {
            Some(Piece::Here(bytes)) => Ok(bytes.clone()),
            Some(Piece::Failed(cause)) => Err(io::Error::other(cause.clone())),
            Some(Piece::Coming) | None => {
                MISSES.set(MISSES.get() + 1);
                Err(ErrorKind::WouldBlock.into())
            }
        }
    }
}

#[derive(Debug)]
struct RemoteFile {
    file: Arc<fetch::File>,
    blocks: Pieces<u64>,
}

impl RemoteFile {
    fn ask_for(&self, blocks: Range<u64>) {
        let missing: Vec<_> = blocks.filter(|block| !self.blocks.lock().contains_key(block)).collect();
        for run in missing.chunk_by(|a, b| a + 1 == *b).flat_map(|run| run.chunks(MOST_BLOCKS)) {
            let range = run[0] * BLOCK..((run[0] + run.len() as u64) * BLOCK).min(self.file.size());
            let file = self.file.clone();
            self.blocks.request(run.to_vec(), async move {
                let bytes = file.read(&Browser, range).await?;
                Ok(bytes.chunks(BLOCK as usize).map(|block| bytes.slice_ref(block)).collect())
            });
        }
    }
}

impl Source for RemoteFile {
    fn size(&self) -> io::Result<u64> {
        Ok(self.file.size())
    }

    fn read(&self, range: Range<u64>) -> io::Result<Bytes> {
        if range.end > self.file.size() {
            return Err(ErrorKind::UnexpectedEof.into());
        } else if let Some(bytes) = self.file.held(range.clone()) {
            return Ok(bytes);
        }
        let blocks = range.start / BLOCK..range.end.div_ceil(BLOCK);
        self.ask_for(blocks.clone());
        let pieces = blocks.clone().map(|block| self.blocks.get(&block)).collect::<io::Result<Vec<_>>>();
        // A failure is told once, so that trying again makes a new request.
        let pieces = pieces.inspect_err(|error| {
            if error.kind() != ErrorKind::WouldBlock {
                self.blocks
                    .lock()
                    .retain(|block, piece| !(blocks.contains(block) && matches!(piece, Piece::Failed(_))));
            }
        })?;
        let whole = if let [one] = &pieces[..] { one.clone() } else { pieces.concat().into() };
        Ok(whole.slice((range.start % BLOCK) as usize..).slice(..(range.end - range.start) as usize))
    }

    fn name(&self) -> String {
        crate::session::Source::Url(self.file.url().clone()).name()
    }
}

/// The files beside a tileset, by their URLs.
#[derive(Debug)]
struct RemoteFolder {
    folder: fetch::Folder,
    files: Pieces<Url>,
}

impl AssetSource for RemoteFolder {
    fn read(&self, path: &AssetPath) -> io::Result<Bytes> {
        let url = self.folder.url(path);
        if !self.files.lock().contains_key(&url) {
            let (folder, path) = (self.folder.clone(), path.clone());
            self.files
                .request(vec![url.clone()], async move { Ok(vec![folder.read(&Browser, &path).await?]) });
        }
        self.files.get(&url)
    }

    fn locate(&self, path: &AssetPath) -> String {
        self.folder.url(path).to_string()
    }
}

/// Makes a call again and again, until none of its reads has had to wait.
pub(crate) async fn patiently<T>(mut call: impl FnMut() -> Result<T>) -> Result<T> {
    loop {
        let before = MISSES.get();
        let result = call();
        if MISSES.get() == before {
            return result;
        }
        until(|| (RUNNING.get() == 0).then_some(())).await;
    }
}

pub(crate) async fn open_url(url: Url) -> Result<World> {
    let address = js::absolute_url(url.expose()).map_err(js::error)?;
    let file =
        fetch::File::open(&Browser, &address, BLOCK).await.map_err(|error| anyhow!("{url}: {error}"))?;
    let (home, files) = (file.folder(), Pieces::new());
    let file = Arc::new(RemoteFile { file: Arc::new(file), blocks: Pieces::new() });
    let reader = patiently(|| Ok(FileReader::open_shared(file.clone())?)).await?;
    let tileset = |path: &str| {
        let (folder, name) = home.beside(path).map_err(TilesetError::new)?;
        Tileset::open_in(RemoteFolder { folder, files: Pieces(files.0.clone()) }, &name)
    };
    let mut world = patiently(|| Ok(World::from_reader(reader.clone(), tileset)?)).await?;
    // This brings the files. Their faults are told when they are loaded for good.
    patiently(|| Ok(world.load_assets_blocking(asset_decoder()))).await?;
    Ok(world)
}

/// Asks for all of a world's file, and says whether it is here.
pub(crate) fn fetch_all(world: &World) -> Result<bool> {
    let Some(reader) = world.reader() else { return Ok(true) };
    match reader.source().read(0..reader.catalog().size()) {
        Err(error) if error.kind() == ErrorKind::WouldBlock => Ok(false),
        result => Ok(result.map(|_| true)?),
    }
}
