//! The whole glTF scenes of pooled kinds.
//!
//! A tileset's files may lie in a pack, where Bevy's glTF loader cannot reach them. So those that the
//! tileset's own loader reads are handed on through Bevy's `embedded://` source.

use crate::WorldChange;
use bevy::asset::io::embedded::EmbeddedAssetRegistry;
use bevy::asset::{LoadState, RecursiveDependencyLoadState};
use bevy::ecs::system::SystemParam;
use bevy::gltf::GltfLoaderSettings;
use bevy::mesh::{Indices, PrimitiveTopology};
use bevy::platform::collections::{HashMap, HashSet};
use bevy::prelude::*;
use bevy::world_serialization::WorldInstanceReady;
use std::io;
use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use tilecraft::codec::Bytes;
use tilecraft::grid::{KindId, Look};
use tilecraft::stream::asset::{AssetPath, AssetSource};
use tilecraft::{DecodeAsset, ModelFile, Tile};

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The file behind a tile, if its whole scene is the tile's model.
pub(crate) fn model_file(world: &tilecraft::World, tile: Tile) -> Option<&ModelFile> {
    let Look::Model(names) = &world.kinds().get(tile.kind())?.look else { return None };
    world
        .tileset()
        .model_file(names.get(usize::from(tile.appearance())).or(names.first())?)
        .filter(|file| file.is_whole_scene())
}

/// The scenes that are wanted, and the bytes of those that decoded and of the files that they name.
#[derive(Debug)]
pub(crate) struct SceneFiles {
    wanted: HashSet<AssetPath>,
    bytes: Mutex<HashMap<AssetPath, Bytes>>,
    /// Bevy's names for the nodes that each file hides, which its loader would show.
    hidden: Mutex<HashMap<AssetPath, Vec<String>>>,
}

impl SceneFiles {
    pub(crate) fn of(world: &tilecraft::World, kinds: &[KindId]) -> Self {
        let tiles = kinds
            .iter()
            .flat_map(|&kind| (0..Tile::APPEARANCES).map(move |look| Tile::new(kind).with_appearance(look)));
        let files = tiles.filter_map(|tile| Some(model_file(world, tile)?.file().clone()));
        // An OBJ has no scene, so its plain model is shown.
        let wanted = files.filter(|file| !tilecraft_formats::obj::is_obj(file)).collect();
        Self { wanted, bytes: Mutex::default(), hidden: Mutex::default() }
    }
}

/// Keeps the files that a scene names.
#[derive(Debug)]
struct Keeping<'a>(&'a dyn AssetSource, &'a SceneFiles);

impl AssetSource for Keeping<'_> {
    fn read(&self, path: &AssetPath) -> io::Result<Bytes> {
        self.0.read(path)
    }

    fn locate(&self, path: &AssetPath) -> String {
        self.0.locate(path)
    }

    fn mention(&self, path: &AssetPath) {
        // Bevy's loader reports one that is missing.
        if let Ok(bytes) = self.0.read(path) {
            lock(&self.1.bytes).insert(path.clone(), bytes);
        }
    }
}

#[derive(SystemParam)]
pub(crate) struct SceneStores<'w> {
    server: Res<'w, AssetServer>,
    registry: Option<Res<'w, EmbeddedAssetRegistry>>,
    files: Option<Res<'w, Assets<Gltf>>>,
}

/// A mesh's copy that is wound the other way.
type Inverted = Arc<Mutex<HashMap<AssetId<Mesh>, Handle<Mesh>>>>;

struct Loaded {
    _file: Handle<Gltf>,
    scene: Handle<WorldAsset>,
    /// About how many it spawns.
    entities: usize,
}

pub(crate) struct Scenes {
    files: Arc<SceneFiles>,
    has_begun: bool,
    /// Tells this world's files from another's.
    serial: u64,
    registered: Vec<PathBuf>,
    loading: Vec<(AssetPath, Handle<Gltf>)>,
    loaded: HashMap<AssetPath, Loaded>,
    inverted: Inverted,
}

impl Scenes {
    pub(crate) fn new(files: SceneFiles) -> Self {
        static SERIAL: AtomicU64 = AtomicU64::new(0);
        let (registered, loading, loaded, inverted) = Default::default();
        let serial = SERIAL.fetch_add(1, Ordering::Relaxed);
        Self { files: Arc::new(files), has_begun: false, serial, registered, loading, loaded, inverted }
    }

    /// The decoder for the tileset's files, the first time that it is asked for.
    pub(crate) fn take_decoder(&mut self) -> Option<impl DecodeAsset + use<>> {
        if std::mem::replace(&mut self.has_begun, true) {
            return None;
        }
        let (files, decode) = (self.files.clone(), tilecraft_formats::asset_decoder());
        Some(move |path: &AssetPath, bytes: Bytes, source: &dyn AssetSource| {
            if !files.wanted.contains(path) {
                return decode(path, bytes, source);
            }
            let asset = decode(path, bytes.clone(), &Keeping(source, &files))?;
            let hidden =
                tilecraft_formats::gltf::hidden_nodes(path, bytes.clone(), source).unwrap_or_default();
            let name = |(index, name): (usize, String)| {
                if name.is_empty() { format!("GltfNode{index}") } else { name }
            };
            lock(&files.hidden).insert(path.clone(), hidden.into_iter().map(name).collect());
            lock(&files.bytes).insert(path.clone(), bytes);
            Ok(asset)
        })
    }

    /// Once the tileset's files are in, has Bevy load the scenes, and says whether it is done. Where a scene
    /// fails, or the app has no glTF loader, the tile's plain model is shown.
    pub(crate) fn load(&mut self, stores: &SceneStores, mut report: impl FnMut(WorldChange)) -> bool {
        let (bytes, server) = (std::mem::take(&mut *lock(&self.files.bytes)), &stores.server);
        let (Some(registry), Some(files)) = (&stores.registry, &stores.files) else { return true };
        let embedded = |path: &AssetPath| PathBuf::from(format!("tilecraft/{}/{path}", self.serial));
        for (path, bytes) in &bytes {
            registry.insert_asset(PathBuf::new(), &embedded(path), bytes.to_vec());
            self.registered.push(embedded(path));
        }
        for path in bytes.into_keys().filter(|path| self.files.wanted.contains(path)) {
            let loader = server.load_builder().with_settings(|settings: &mut GltfLoaderSettings| {
                // A camera left in a model would take over the window.
                settings.load_cameras = false;
                settings.convert_coordinates = Some(default());
            });
            let handle = loader.load(bevy::asset::AssetPath::from(embedded(&path)).with_source("embedded"));
            self.loading.push((path, handle));
        }
        self.loading.retain(|(path, handle)| {
            match (
                server.load_state(handle),
                server.recursive_dependency_load_state(handle),
                files.get(handle),
            ) {
                (LoadState::Failed(error), ..) | (_, RecursiveDependencyLoadState::Failed(error), _) => {
                    report(WorldChange::AssetFailed(error));
                }
                (_, RecursiveDependencyLoadState::Loaded, Some(file)) => {
                    let scene = file.default_scene.as_ref().or(file.scenes.first());
                    let entities = 1 + file.nodes.len() + file.meshes.len();
                    let loaded =
                        scene.cloned().map(|scene| Loaded { _file: handle.clone(), scene, entities });
                    self.loaded.extend(loaded.map(|loaded| (path.clone(), loaded)));
                }
                _ => return true,
            }
            false
        });
        self.loading.is_empty()
    }

    pub(crate) fn unregister(&self, registry: &EmbeddedAssetRegistry) {
        self.registered.iter().for_each(|path| drop(registry.remove_asset(path)));
    }

    pub(crate) fn has(&self, model_file: &ModelFile) -> bool {
        self.loaded.contains_key(model_file.file())
    }

    /// What spawns the scene under an entity, whose transform may mirror it, and about how many entities that makes.
    pub(crate) fn root(&self, model_file: &ModelFile, is_mirrored: bool) -> Option<(impl Bundle, usize)> {
        let Loaded { scene, entities, .. } = self.loaded.get(model_file.file())?;
        let inverted = is_mirrored.then(|| self.inverted.clone());
        let hidden = lock(&self.files.hidden).get(model_file.file()).cloned().unwrap_or_default();
        Some((
            (WorldAssetRoot(scene.clone()), Dressing { file: model_file.clone(), hidden, inverted }),
            *entities,
        ))
    }
}

/// What to do to a scene when it has spawned.
#[derive(Component)]
pub(crate) struct Dressing {
    file: ModelFile,
    hidden: Vec<String>,
    inverted: Option<Inverted>,
}

/// How a scene's nodes were when it spawned.
#[derive(Component, Clone)]
pub(crate) struct RestPose(pub(crate) Arc<[(Entity, Transform, Visibility)]>);

/// A copy of a mesh whose triangles are wound the other way. Bevy's own call leaves a mesh that has no indices as it
/// is, and so a strip of an even length.
fn wound_back(mesh: &Mesh) -> Option<Mesh> {
    let mut indices: Vec<u32> = match mesh.try_indices_option().ok()? {
        Some(indices) => indices.iter().map(|index| index as u32).collect(),
        None => (0..mesh.count_vertices() as u32).collect(),
    };
    match mesh.primitive_topology() {
        PrimitiveTopology::TriangleList => {
            indices.as_chunks_mut::<3>().0.iter_mut().for_each(|own| own.swap(1, 2))
        }
        // A strip's triangles are wound each way in turn, so one more with no area turns all the rest.
        PrimitiveTopology::TriangleStrip => {
            let first = *indices.first()?;
            indices.insert(0, first);
        }
        _ => return None,
    }
    Some(mesh.clone().with_inserted_indices(Indices::U32(indices)))
}

pub(crate) fn dress(
    ready: On<WorldInstanceReady>,
    (scenes, children): (Query<&Dressing>, Query<&Children>),
    mut nodes: Query<(&Transform, &mut Visibility, Option<&Name>, Option<&mut Mesh3d>)>,
    mut meshes: Option<ResMut<Assets<Mesh>>>,
    mut commands: Commands,
) {
    let Ok(Dressing { file, hidden, inverted }) = scenes.get(ready.entity) else { return };
    let hides = |name: &str| file.hides(name) || hidden.iter().any(|own| own == name);
    let pose = children.iter_descendants(ready.entity).filter_map(|node| {
        let (transform, mut visibility, name, mesh) = nodes.get_mut(node).ok()?;
        if mesh.is_none() && name.is_some_and(|name| hides(name.as_str())) {
            *visibility = Visibility::Hidden;
        }
        // Bevy culls by winding alone, whatever the transform.
        if let (Some(mut mesh), Some(inverted), Some(meshes)) = (mesh, inverted, &mut meshes) {
            let mut inverted = lock(inverted);
            if !inverted.contains_key(&mesh.id()) {
                let copy = meshes.get(&mesh.0).and_then(wound_back);
                inverted.insert(mesh.id(), copy.map_or_else(|| mesh.0.clone(), |copy| meshes.add(copy)));
            }
            mesh.0 = inverted[&mesh.id()].clone();
        }
        Some((node, *transform, *visibility))
    });
    commands.entity(ready.entity).try_insert(RestPose(pose.collect()));
}
