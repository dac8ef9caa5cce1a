//! A world as one `.glb`, written slab by slab.

mod colliders;
mod cubes;
mod meshes;
mod nodes;
mod spool;
mod tiles;

use meshes::Meshes;
use nodes::Node;
use serde_json::{Map, Value, json};
use spool::Glb;
use std::collections::{BTreeMap, HashMap};
use std::io::{self, Read, Seek, Write};
use tilecraft::grid::{KindId, KindTable, Look, MaterialId};
use tilecraft::morsels;
use tilecraft::{CellBox, CellPos, ChunkKey, ComposedChunk, View, World, WorldError};

/// Beyond this many cells from the origin, single precision is coarser than a five-hundredth of a cell.
const FAR: i64 = 1 << 14;

/// How tiles that are models become nodes. Cubes are one mesh for each chunk in every layout.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Layout {
    /// A plain node for each tile, and one mesh for all that look alike. Every reader takes this.
    #[default]
    Nodes,
    /// A node for each mesh of each chunk, with `EXT_mesh_gpu_instancing`.
    Instanced,
    /// One mesh for each chunk, with a copy of each tile's triangles.
    Merged,
}

/// What to export, and how.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ExportOptions {
    /// The cells to take. By default, all.
    pub area: CellBox,
    /// How models are placed.
    pub layout: Layout,
    /// Whether to add an invisible node for each collider.
    pub collision: bool,
    /// The cell whose low corner becomes the file's origin. By default, cell 0,0,0.
    pub origin: CellPos,
}

impl Default for ExportOptions {
    fn default() -> Self {
        Self { area: CellBox::EVERYWHERE, layout: Layout::Nodes, collision: false, origin: [0; 3].into() }
    }
}

/// What an export wrote.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Exported {
    /// The file's length.
    pub bytes: u64,
    /// Chunks that show something.
    pub chunks: u64,
    /// Models placed, micro-tiles included.
    pub instances: u64,
    /// What the user should know, in words.
    pub notes: Vec<String>,
}

/// Why a world was not exported.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ExportError {
    /// A chunk could not be loaded.
    #[error(transparent)]
    World(#[from] WorldError),
    /// The output or a scratch file failed.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// The format counts its bytes in 32 bits.
    #[error("a .glb holds 4 GiB at most; export the world one region at a time")]
    TooLarge,
}

/// The chunks of up to three slabs.
type Window = BTreeMap<ChunkKey, ComposedChunk>;

struct Exporter<'a> {
    options: ExportOptions,
    meshes: Meshes<'a>,
    /// In the decimals that were typed, so that a cell of 0.2 times 5 is 1.
    cell_size: [f64; 3],
    /// The cell at which the top node stands. The first chunk decides.
    base: Option<[i64; 3]>,
    shared: HashMap<tiles::Shape, Option<usize>>,
    /// By the bits of their sizes.
    solids: HashMap<(colliders::Unit, [u32; 3]), Option<usize>>,
    /// What the collider of the terrain is meshed with.
    plain_kinds: KindTable,
    cube_materials: HashMap<MaterialId, cubes::Coat>,
    tools: cubes::Tools,
    /// Each kind's name as JSON, for those that have been placed.
    names: BTreeMap<KindId, String>,
    /// The top node's children.
    groups: Vec<usize>,
    has_instancing: bool,
    report: Exported,
}

/// Writes the composed world as a `.glb`, in the game's units. [Load](World::load_assets_blocking) its
/// assets first, or their models come out as the fallback.
///
/// It holds three slabs of chunks at a time, and keeps what it has made in five empty files that it gets
/// from `scratch`, such as `tempfile::tempfile`. Nothing reaches `out` until all is made. `progress` hears
/// how many slabs are done, and of how many.
///
/// # Errors
/// If a chunk cannot be loaded, writing fails, or the result would pass 4 GiB.
pub fn write_blocking<S: Read + Write + Seek>(
    world: &mut World,
    options: &ExportOptions,
    mut scratch: impl FnMut() -> io::Result<S>,
    out: &mut dyn Write,
    mut progress: impl FnMut(u64, u64),
) -> Result<Exported, ExportError> {
    export(world, options, Glb::new(&mut || Ok(Box::new(scratch()?)))?, out, &mut progress)
}

fn export(
    world: &mut World,
    options: &ExportOptions,
    glb: Glb<'_>,
    out: &mut dyn Write,
    progress: &mut dyn FnMut(u64, u64),
) -> Result<Exported, ExportError> {
    let _span = tracing::debug_span!("export glTF").entered();
    let mut exporter = Exporter {
        options: *options,
        meshes: Meshes::new(glb),
        cell_size: world.cell_size().map(|side| side.to_string().parse().unwrap_or(side.into())),
        base: None,
        shared: HashMap::new(),
        solids: HashMap::new(),
        plain_kinds: KindTable::new(),
        cube_materials: HashMap::new(),
        tools: cubes::Tools::default(),
        names: BTreeMap::new(),
        groups: Vec::new(),
        has_instancing: false,
        report: Exported::default(),
    };
    // A slab waits for the next, whose cubes may hide some of its faces.
    let (size, mut window, mut waiting) = (world.chunk_size(), Window::new(), Vec::<ChunkKey>::new());
    world.scan_chunks_blocking(options.area, View::Composed, progress, |world, chunks| {
        let cut = |(key, chunk): &(ChunkKey, ComposedChunk)| {
            Some((*key, chunk.cut_to(size.clip(*key, options.area)?)))
        };
        let slab: Vec<_> = chunks.iter().filter_map(cut).collect();
        let keys = slab.iter().map(|(key, _)| *key).collect();
        window.extend(slab);
        exporter.slab(world, &window, &waiting)?;
        if let Some(newest) = waiting.iter().map(|key| key.z).max() {
            window.retain(|key, _| key.z >= newest);
        }
        waiting = keys;
        Ok::<_, ExportError>(())
    })?;
    exporter.slab(world, &window, &waiting)?;
    world.load_objects_blocking(options.area.into())?;
    exporter.objects(world)?;
    exporter.finish(world, out)
}

impl Exporter<'_> {
    /// From the top node to a point that is given in cells, in the game's units.
    fn locate(&mut self, cell: [i64; 3], within: [f64; 3]) -> [f64; 3] {
        let origin = self.options.origin.to_array().map(i64::from);
        let is_far = (0..3).any(|axis| (cell[axis] - origin[axis]).abs() > FAR);
        let base = *self.base.get_or_insert(if is_far { cell } else { origin });
        [0, 1, 2].map(|axis| ((cell[axis] - base[axis]) as f64 + within[axis]) * self.cell_size[axis])
    }

    fn slab(&mut self, world: &World, window: &Window, keys: &[ChunkKey]) -> Result<(), ExportError> {
        let mut chunks = Vec::new();
        for &key in keys {
            let cubes = self.cubes(world, window, key)?;
            let mut children = self.tiles(world, &window[&key], cubes)?;
            if self.options.collision {
                children.extend(self.colliders(world, window, key)?);
            }
            if !children.is_empty() {
                let at = self.locate(world.chunk_size().origin(key), [0.0; 3]);
                let name = format!(r#""chunk {},{},{}""#, key.x, key.y, key.z);
                chunks.push(self.add(&Node {
                    translation: at,
                    children: &children,
                    ..Node::named(&name)
                })?);
            }
        }
        self.report.chunks += chunks.len() as u64;
        if let (Some(first), false) = (keys.first(), chunks.is_empty()) {
            let slab =
                self.add(&Node { children: &chunks, ..Node::named(&format!(r#""slab {}""#, first.z)) })?;
            self.groups.push(slab);
        }
        Ok(())
    }

    /// A node with no mesh for each placed object.
    fn objects(&mut self, world: &World) -> Result<(), ExportError> {
        let mut children = Vec::new();
        for placed in world.placed_in(self.options.area) {
            let (transform, object) = (placed.transform, &placed.object);
            let defaults =
                world.objects().object_type(object.type_name()).into_iter().flat_map(|own| own.properties());
            let defaults = defaults.filter_map(|property| Some((property.name(), property.default_value()?)));
            let is_transform = |name: &str| {
                matches!(name, "x" | "y" | "z") || name.starts_with("rotation.") || name.starts_with("scale.")
            };
            let values = defaults.chain(object.properties()).filter(|(name, _)| !is_transform(name));
            let properties: Map<_, _> =
                values.filter_map(|(name, value)| Some((name.to_string(), plain(value)?))).collect();
            let kind = Value::from(object.type_name().to_string());
            let name = properties
                .get("name")
                .filter(|name| name.as_str().is_some_and(|name| !name.is_empty()))
                .unwrap_or(&kind)
                .to_string();
            let node = Node {
                translation: self.locate(
                    transform.position.map(|v| v.floor() as i64),
                    transform.position.map(|v| v - v.floor()),
                ),
                rotation: glam::DVec4::from(transform.rotation)
                    .normalize_or(glam::DVec4::W)
                    .as_vec4()
                    .to_array(),
                scale: transform.scale.map(|v| v as f32).map(|v| if v.is_finite() { v } else { 1.0 }),
                more: &format!(r#","extras":{}"#, json!({ "type": kind, "properties": properties })),
                ..Node::named(&name)
            };
            children.push(self.add(&node)?);
        }
        if !children.is_empty() {
            let group = self.add(&Node { children: &children, ..Node::named(r#""objects""#) })?;
            self.groups.push(group);
        }
        Ok(())
    }

    fn finish(mut self, world: &World, out: &mut dyn Write) -> Result<Exported, ExportError> {
        let origin = self.options.origin.to_array().map(i64::from);
        let (base, groups) = (self.base.unwrap_or(origin), std::mem::take(&mut self.groups));
        let top = self.add(&Node {
            translation: [0, 1, 2].map(|axis| (base[axis] - origin[axis]) as f64 * self.cell_size[axis]),
            children: &groups,
            more: &format!(r#","extras":{}"#, json!({ "cell": base, "cell_size": self.cell_size })),
            ..Node::named(r#""world""#)
        })?;
        let notes = &mut self.report.notes;
        notes.extend(
            groups.is_empty().then(|| "there is nothing to export, so the scene is empty".to_owned()),
        );
        if base != origin {
            let [x, y, z] = base;
            notes.push(format!(
                "this lies far from the origin, where single precision shakes; the top node stands at cell {x},{y},{z}, and all else is exact from there"
            ));
        }
        let lacking =
            self.names.keys().map(|&id| &world.kinds()[id]).filter(|kind| kind.look == Look::Placeholder);
        notes.extend(
            lacking.map(|kind| format!("the tileset lacks the kind `{}`, which is a magenta box", kind.name)),
        );

        let generator = concat!("Tilecraft ", env!("CARGO_PKG_VERSION"));
        let mut root = json!({ "asset": { "version": "2.0", "generator": generator }, "scene": 0, "scenes": [{ "nodes": [top] }] });
        // A reader that passed over instancing would draw each mesh once, in the wrong place.
        let required = Vec::from_iter(self.has_instancing.then_some("EXT_mesh_gpu_instancing"));
        let used =
            required.iter().copied().chain(self.meshes.has_unlit.then_some("KHR_materials_unlit")).collect();
        for (key, names) in [("extensionsUsed", used), ("extensionsRequired", required)] {
            if !names.is_empty() {
                root[key] = names.into();
            }
        }
        Ok(Exported { bytes: self.meshes.finish(root, out)?, ..self.report })
    }
}

/// Links and buffers have no form in JSON.
fn plain(value: &morsels::Value) -> Option<Value> {
    match value {
        morsels::Value::Bool(value) => Some((*value).into()),
        morsels::Value::Integer(value) => Some((*value).into()),
        morsels::Value::Float(value) => Some((*value).into()),
        morsels::Value::String(value) => Some(value.to_string().into()),
        _ => None,
    }
}
