//! Worlds on a web server.

use crate::host::Fetch;
use js_sys::Function;
use tilecraft::codec::Bytes;
use tilecraft::codec::file::FileReader;
use tilecraft::stream::asset::AssetError;
use tilecraft::{Fetcher, World, WorldError};
use tilecraft_c::{Failure, TcSpace, TcStatus, guard};
use tilecraft_formats::asset_decoder;
use wasm_bindgen::prelude::*;

/// The requests of one world.
#[wasm_bindgen]
pub struct Remote {
    fetcher: Fetcher<Fetch>,
    file: Option<FileReader>,
    opened: Option<Result<(World, Vec<AssetError>), WorldError>>,
    world: usize,
}

#[wasm_bindgen]
impl Remote {
    /// Opens a world and loads its art. A game with no savegame is a new one. [`adopt`](Self::adopt) tells of a failure.
    pub async fn open(
        url: String,
        cache: f64,
        by_place: bool,
        is_game: bool,
        savegame: Option<Vec<u8>>,
    ) -> Remote {
        let (fetcher, mut file) =
            (Fetcher::new(Fetch, wasm_bindgen_futures::spawn_local).with_cache(cache as u64), None);
        let open = async {
            let savegame = savegame.map(|bytes| FileReader::open(Bytes::from(bytes))).transpose()?;
            let mut world =
                if by_place { fetcher.open_by_place(&url).await } else { fetcher.open(&url).await }?;
            file = world.reader().cloned();
            world = match savegame {
                // Resuming reads the level, and an attempt that fails has used up its world.
                Some(own) => {
                    fetcher.patiently(|| world.fork_blocking()?.resume_read_only(own.clone())).await?
                }
                None if is_game => world.new_game()?,
                None => world,
            };
            let failures = fetcher.load_assets(&mut world, asset_decoder()).await;
            Ok((world, failures))
        };
        let opened = Some(open.await);
        Self { fetcher, file, opened, world: 0 }
    }

    /// Hands the world to the C interface. The arguments are those of `TcOptions`.
    pub fn adopt(
        &mut self,
        memory_cap: usize,
        scale: f64,
        left_handed: bool,
        z_up: bool,
        clockwise: bool,
        matrix_rows: bool,
    ) -> TcStatus {
        guard(|| {
            if let Some((mut world, failures)) = self.opened.take().transpose().map_err(Failure::from)? {
                world.set_memory_cap((memory_cap > 0).then_some(memory_cap));
                let space = TcSpace { scale, left_handed, z_up, clockwise, matrix_rows };
                self.world = tilecraft_c::adopt(world, failures, &space)?.addr();
            }
            Ok(())
        })
    }

    /// The handle that adopting gave.
    pub fn world(&self) -> usize {
        self.world
    }

    /// Makes a call again until none of its reads has had to wait. One that reads all of the file would ask for it piece by
    /// piece, so with `whole` that is fetched first.
    pub fn patiently(&self, call: Function, whole: bool) -> js_sys::Promise {
        let (fetcher, file) = (self.fetcher.clone(), self.file.clone().filter(|_| whole));
        let is_coming = move || {
            let read = file.as_ref().map(|file| file.source().read(0..file.catalog().size()));
            matches!(read, Some(Err(error)) if error.kind() == std::io::ErrorKind::WouldBlock)
        };
        wasm_bindgen_futures::future_to_promise(async move {
            fetcher
                .patiently(|| if is_coming() { Ok(JsValue::NULL) } else { call.call0(&JsValue::NULL) })
                .await
        })
    }

    /// Waits for the requests that are under way.
    pub fn arrival(&self) -> js_sys::Promise {
        let fetcher = self.fetcher.clone();
        wasm_bindgen_futures::future_to_promise(async move {
            fetcher.arrival().await;
            Ok(JsValue::NULL)
        })
    }
}
