//! One module for each command.

mod check;
mod compact;
mod completions;
mod demo;
mod diff;
mod dump;
mod edit;
mod edit_live;
mod explain;
mod export;
mod export_glb;
mod export_vox;
mod fly;
mod git;
mod import;
mod info;
mod merge;
mod new;
mod pack;
mod render;
mod route;
mod serve;
mod tileset;
mod trace;

pub(crate) use edit::verb_help;

#[derive(Debug, clap::Subcommand)]
pub(crate) enum Command {
    /// Lay roads, a river and a forest on a landscape, save it, move a road, and draw both
    Demo(demo::Args),
    /// Make an empty world
    New(new::Args),
    /// Make a world from a MagicaVoxel, Tiled, Minecraft, heightmap or KoGaMa file, or add one to a world
    Import(import::Args),
    /// Write a world as a glTF scene, as another tool's file, or in its other form
    Export(export::Args),
    /// Change a world, by one verb or by a script of them
    Edit(edit::Args),
    /// Let many programs edit a world at once, over WebSocket
    Serve(serve::Args),
    /// List tiles, sorted by z, y, x: x y z slot kind orientation appearance, with tabs between
    Dump(dump::Args),
    /// Say what a world holds
    Info(info::Args),
    /// Say why a cell holds what it does: base, brush, edge, rule or pin
    Explain(explain::Args),
    /// List a network's centre lines: x y z in cells, with an empty line between chains
    Trace(trace::Args),
    /// List the cells that a unit stands in on its way: x y z. With no way, exit with 1
    Route(route::Args),
    /// Draw a world as a PNG, with no GPU
    Render(render::Args),
    /// Stream a world along a flight, and report update times, loads and peak memory
    Fly(fly::Args),
    /// Verify every checksum, reference and brush, find what cannot be reached, and rescue what is whole
    Check(check::Args),
    /// Rewrite a world without dead space
    Compact(compact::Args),
    /// Make one file to ship: the world, its tileset and every model and texture
    Pack(pack::Args),
    /// Write a tileset for a folder of models, or draw one
    Tileset(tileset::Args),
    /// Say what changed between two worlds, by cell and by property
    Diff(diff::Args),
    /// Bring into OURS what THEIRS changed since BASE
    Merge(merge::Args),
    /// Set up git's merge and diff drivers, or settle a conflict that git left
    Git(git::Args),
    /// Print a script that makes a shell complete commands and options
    Completions(completions::Args),
}

impl Command {
    pub(crate) fn run(self, studio: &crate::Studio) -> anyhow::Result<()> {
        match self {
            Self::Demo(args) => demo::run(&args, studio),
            Self::New(args) => new::run(&args, studio),
            Self::Import(args) => import::run(&args, studio),
            Self::Export(args) => export::run(&args, studio),
            Self::Edit(args) => edit::run(&args, studio),
            Self::Serve(args) => serve::run(&args, studio),
            Self::Dump(args) => dump::run(&args, studio),
            Self::Info(args) => info::run(&args, studio),
            Self::Trace(args) => trace::run(&args, studio),
            Self::Route(args) => route::run(&args, studio),
            Self::Explain(args) => explain::run(&args, studio),
            Self::Render(args) => render::run(&args, studio),
            Self::Fly(args) => fly::run(&args, studio),
            Self::Check(args) => check::run(&args, studio),
            Self::Compact(args) => compact::run(&args, studio),
            Self::Pack(args) => pack::run(&args, studio),
            Self::Tileset(args) => tileset::run(&args, studio),
            Self::Diff(args) => diff::run(&args),
            Self::Merge(args) => merge::run(&args),
            Self::Git(args) => git::run(&args),
            Self::Completions(args) => completions::run(&args),
        }
    }
}
