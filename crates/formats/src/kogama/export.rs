//! From a world to a model.

use super::material_number;
use crate::voxels::Voxels;
use std::collections::{BTreeMap, HashMap, HashSet};
use tilecraft::cubegroup::kogama::{Cube, Model, mirror};
use tilecraft::grid::{KindTable, Map, MaterialId};
use tilecraft::{CellBox, Tile, World, WorldError};

/// A world as a model.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Exported {
    /// Its cubes, in canonical rows. Writing them checks that their positions fit the format.
    pub model: Model,
    /// What was approximated or left out, in words for the user.
    pub notes: Vec<String>,
}

/// Why a world could not be made into a model.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ExportError {
    /// Its cubes use this many materials.
    #[error("the world's cubes have {0} materials, and a KoGaMa model can have 256")]
    TooManyMaterials(usize),
    /// It could not be read.
    #[error(transparent)]
    World(#[from] WorldError),
}

/// The cubes in a world's body slot within `area`, as brushes and pins leave them and turned as they lie.
/// `progress` hears how many parts of the world are read, and of how many.
///
/// Materials that came from KoGaMa keep their numbers, and the others take the free ones in order of
/// name. Smooth ground and curves become cubes, and other tiles that are not cubes are left out.
///
/// # Errors
/// If a chunk cannot be loaded, or the cubes have more than 256 materials.
pub fn from_world_blocking(
    world: &mut World,
    area: CellBox,
    mut progress: impl FnMut(u64, u64),
) -> Result<Exported, ExportError> {
    export(world, area, &mut progress)
}

fn export(
    world: &mut World,
    area: CellBox,
    progress: &mut dyn FnMut(u64, u64),
) -> Result<Exported, ExportError> {
    let _span = tracing::debug_span!("export_kogama").entered();
    let (voxels, mut body, mut in_other_slots) =
        (Voxels::new(world)?, Map::<Tile>::new(world.chunk_size()), 0);
    voxels.scan(world, area, progress, &mut |slab| {
        in_other_slots += slab.left_out;
        slab.cells.chunks().try_for_each(|(key, chunk)| body.insert_chunk(key, chunk.clone()).map(drop))?;
        Ok::<_, WorldError>(())
    })?;

    let (kinds, mut notes, mut tiles) = (&voxels.kinds, Vec::new(), HashSet::new());
    body.for_each_span(CellBox::EVERYWHERE, |_, tile| _ = tiles.insert(*tile));
    let looks = tiles.iter().filter_map(|tile| {
        let kind = kinds.get(tile.kind())?;
        Some((*tile, kind.boxes().map(|boxes| &boxes.cube).or(kind.cube())?.turned(tile.orientation())))
    });
    let looks: Vec<_> = looks.collect();
    let numbers = number_materials(looks.iter().flat_map(|(_, cube)| cube.materials), kinds, &mut notes)?;
    let convert = |(tile, cube): &(Tile, _)| (*tile, Cube::from_grid(cube, |material| numbers[&material]));
    let cubes: HashMap<_, _> = looks.iter().map(convert).collect();

    let (mut mirrored, mut filled) = (Map::<Cube>::new(world.chunk_size()), Ok(()));
    body.for_each_span(CellBox::EVERYWHERE, |span, tile| {
        if let (Some(cube), Ok(())) = (cubes.get(tile), &filled) {
            filled = mirrored.fill(CellBox::new(mirror(span.min()), mirror(span.max())), *cube);
        }
    });
    filled.map_err(WorldError::from)?;

    let left_out = body.len() - mirrored.len() + in_other_slots;
    if left_out > 0 {
        notes.push(format!("tiles that are not cubes in the body slot are left out: {left_out}"));
    }
    if let [x, y, z] = world.cell_size()
        && [x, y, z] != [1.0; 3]
    {
        notes.push(format!("cells of {x} by {y} by {z} become cubes of size 1"));
    }
    Ok(Exported { model: Model::from_map(&mirrored), notes })
}

fn number_materials(
    used: impl Iterator<Item = MaterialId>,
    kinds: &KindTable,
    notes: &mut Vec<String>,
) -> Result<HashMap<MaterialId, u8>, ExportError> {
    const LISTED: usize = 12;
    let by_name: BTreeMap<_, _> = used.map(|id| (kinds.materials()[id.index()].name.as_str(), id)).collect();
    if by_name.len() > 256 {
        return Err(ExportError::TooManyMaterials(by_name.len()));
    }
    let mut numbers: HashMap<_, _> =
        by_name.iter().filter_map(|(name, id)| Some((*id, material_number(name)?))).collect();
    let taken: HashSet<_> = numbers.values().copied().collect();
    let foreign = by_name.iter().filter(|(name, _)| material_number(name).is_none());
    let mut given = Vec::new();
    for ((name, id), number) in foreign.zip((0..=u8::MAX).filter(|number| !taken.contains(number))) {
        numbers.insert(*id, number);
        given.push(format!("{name} is {number}"));
    }
    if given.len() > LISTED {
        given[LISTED] = format!("and {} more in order of name", given.len() - LISTED);
        given.truncate(LISTED + 1);
    }
    if !given.is_empty() {
        notes.push(format!(
            "colours are lost, as the game has its own look for each material number: {}",
            given.join(", ")
        ));
    }
    Ok(numbers)
}
