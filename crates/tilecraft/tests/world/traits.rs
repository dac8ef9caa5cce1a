//! Traits that programs rely on, and that a new private field could take away unnoticed.

use tilecraft::*;

/// Fails to compile unless each type has the bounds.
macro_rules! each {
    ($($type:ty),+ => $($bounds:tt)+) => {{
        fn has<T: $($bounds)+>() {}
        $(has::<$type>();)+
    }};
}

const _: fn() = || {
    each!(
        World, WorldView, WorldCursor, Watcher, store::Store, store::Contents, Transaction, History, Tileset, Clipboard, Stream, ChunkContent, Needs, SaveJob, SaveOutcome,
        document::Document, walk::Walker,
        grid::Map<Tile>, grid::Grid, grid::KindTable,
        morsels::Store, morsels::Snapshot, morsels::Repo<u8>, morsels::Picker<u8>,
        codec::Reader, codec::Writer, codec::file::Batch, codec::file::FileReader, codec::file::WorldFile,
        cubegroup::Mesher, cubegroup::Quads, cubegroup::BoxMerger,
        stream::Streamer, stream::Viewer, stream::Workers, stream::Batches, stream::asset::Loader<Model>,
        brush::Evaluator, brush::Overlay, brush::Style
        => Send + Sync + std::fmt::Debug
    );
    each!(
        WorldError, CellError, OpenError, SaveError, document::DocumentError, TilesetError, NotText, document::TextError, script::ScriptError, script::VerbError,
        grid::ChunkSizeError, grid::EditError, grid::GridError, grid::KindError, grid::ParseCellError,
        morsels::BufferError, morsels::ParseIdError, morsels::PickError, morsels::RepoError, morsels::StoreError,
        codec::ReadError, codec::WriteError, codec::file::FileError,
        cubegroup::MeshError, cubegroup::kogama::ReadError, cubegroup::kogama::WriteError,
        stream::asset::AssetError, stream::asset::PathError,
        brush::BrushError, brush::ParseError, brush::StyleError
        => std::error::Error + Send + Sync + 'static
    );
    #[cfg(feature = "live")]
    each!(live::Hub, live::Replica, live::LiveError => Send + Sync);
    #[cfg(feature = "live-sockets")]
    each!(live::Server, live::Joining, live::Client => Send + Sync);
};
