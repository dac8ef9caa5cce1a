//! From a model to tiles.

use super::material_name;
use crate::ImportError;
use crate::import::{Importer, Input, Output};
use std::collections::HashMap;
use std::io::SeekFrom;
use tilecraft::cubegroup::kogama::{Cube, KsCubes, Ktm, Loaded, Model, Official, Serializer, mirror};
use tilecraft::grid::{Kind, KindError, KindTable, Look, Material, MaterialId};
use tilecraft::{CellBox, ChunkSize, Fragment, Tile, WorldError};

/// A model is read whole, and takes several times its file in memory.
const MAX_FILE: u64 = 64 << 20;

/// The game's own format has no magic, so only its extension shows it.
pub(crate) fn importers() -> [Importer; 3] {
    let importer = |format: &'static (dyn Serializer + Sync)| {
        let read = move |input: &mut dyn Input, _: &_, out: &mut Output<'_>| import(format, input, out);
        Importer::new("a KoGaMa model (whose own format must be named .bin)", read)
            .with_extension(format.extension())
    };
    [
        importer(&Official),
        importer(&Ktm).with_signature(|head| head.starts_with(&Ktm::MAGIC)),
        importer(&KsCubes).with_signature(|head| head.starts_with(&KsCubes::MAGIC)),
    ]
}

fn import(
    format: &dyn Serializer,
    mut input: &mut dyn Input,
    out: &mut Output<'_>,
) -> Result<(), ImportError> {
    let _span = tracing::debug_span!("read_kogama").entered();
    if input.seek(SeekFrom::End(0))? > MAX_FILE {
        return Err(ImportError::FileTooLarge { limit: MAX_FILE });
    }
    input.rewind()?;
    let Loaded { model, warnings, .. } = format.read(&mut input)?;
    let notes = &mut out.notes;
    notes.extend(warnings.iter().map(ToString::to_string));
    if model.scale() != 1.0 {
        notes.push(format!("the model's scale of {} is left out: each cube is one cell", model.scale()));
    }
    if !model.rows().is_empty() {
        notes.push(
            "the file has only the numbers of the game's materials, so their colours are stand-ins".into(),
        );
    }
    let (mut tiles, total) = (HashMap::new(), model.rows().len() as u64);
    for (done, row) in (1..).zip(model.rows()) {
        let tile = tile_for(row.value(), &mut tiles, &mut out.piece.kinds)?;
        out.row(mirror(row.start()), row.count().into(), tile)?;
        if done % (1 << 14) == 0 {
            out.progress(done, total);
        }
    }
    Ok(())
}

fn tile_for(cube: &Cube, tiles: &mut HashMap<Cube, Tile>, kinds: &mut KindTable) -> Result<Tile, KindError> {
    match tiles.get(cube) {
        Some(tile) => Ok(*tile),
        None => Ok(*tiles.entry(*cube).or_insert(define(cube, kinds)?)),
    }
}

/// A model's cubes as tiles, with every material and corner. Where rows overlap, the later counts.
/// `progress` hears how many rows are done, and of how many.
///
/// A kind is named for its cube, so equal cubes of two models share one: `kogama.7` is a plain cube
/// of material 7, six materials are listed with dashes, and corners follow in hexadecimal.
///
/// # Errors
/// If there are more different cubes than a table has room for.
pub fn to_fragment(
    model: &Model,
    chunk_size: ChunkSize,
    mut progress: impl FnMut(u64, u64),
) -> Result<Fragment, WorldError> {
    let (mut fragment, mut tiles) = (Fragment::new(chunk_size), HashMap::new());
    let mut done = 0;
    for rows in model.rows().chunks(1 << 14) {
        for row in rows {
            let tile = tile_for(row.value(), &mut tiles, &mut fragment.kinds)?;
            fragment.cells.fill(CellBox::new(mirror(row.start()), mirror(row.end())), tile)?;
        }
        done += rows.len() as u64;
        progress(done, model.rows().len() as u64);
    }
    Ok(fragment)
}

fn define(cube: &Cube, kinds: &mut KindTable) -> Result<Tile, KindError> {
    let mut ids = [MaterialId(0); 256];
    for number in cube.materials() {
        ids[usize::from(number)] =
            kinds.set_material(Material::new(material_name(number), stand_in_colour(number)))?;
    }
    let look = Look::Cube(cube.to_grid(|number| ids[usize::from(number)]));
    kinds.add(Kind::new(kind_name(cube), look)).map(Tile::new)
}

fn kind_name(cube: &Cube) -> String {
    let materials = cube.materials();
    let mut name = material_name(materials[0]);
    if materials != [materials[0]; 6] {
        name.extend(materials[1..].iter().map(|number| format!("-{number}")));
    }
    if !cube.is_plain() {
        name += &format!(".{:016x}", u64::from_be_bytes(cube.corners()));
    }
    name
}

/// Muted colours, far apart in hue for neighbouring numbers. Whole numbers only, because the result
/// is saved and must be the same everywhere.
fn stand_in_colour(number: u8) -> [u8; 4] {
    let (hue, darkest) = (u32::from(number) * 137 % 360, 60 + u32::from(number) % 4 * 25);
    let channel = |peak: u32| {
        let distance = hue.abs_diff(peak).min(360 - hue.abs_diff(peak));
        (darkest + (120 - distance.clamp(60, 120)) * 3 / 2) as u8
    };
    [channel(0), channel(120), channel(240), u8::MAX]
}
