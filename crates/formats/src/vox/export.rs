//! From a world to a scene.

use super::MODEL_SIDE;
use super::graph::{MAX_REACH, MAX_VISITS};
use super::reduce::reduce;
use crate::voxels::Voxels;
use std::collections::{BTreeMap, HashMap};
use std::io::{self, Write};
use tilecraft::grid::MaterialId;
use tilecraft::{CellBox, CellPos, Tile, World, WorldError};

/// Index 0 is empty space.
const COLOURS: usize = 255;
/// Each takes two of the nodes that a scene may have.
const MAX_MODELS: usize = MAX_VISITS as usize / 2 - 1;
/// How far from the origin MagicaVoxel's own editor reaches, in x and z. It reaches as far up.
const EDITOR_REACH: i32 = 1000;

/// What was written.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Exported {
    /// How many voxels.
    pub voxels: u64,
    /// In how many models.
    pub models: usize,
    /// What was approximated or left out, in words for the user.
    pub notes: Vec<String>,
}

/// Why a world could not be written as a scene.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ExportError {
    /// It has more cells, or more scattered ones, than a file can hold.
    #[error(
        "{voxels} voxels in {models} models are more than a .vox file can hold (2 GiB, {MAX_MODELS} models); export a region"
    )]
    TooLarge {
        /// How many it would take.
        voxels: u64,
        /// How many it would take.
        models: usize,
    },
    /// A cell lies too near the ends of `i32`.
    #[error("cell {},{},{} is too far from the origin for a .vox file", .0.x, .0.y, .0.z)]
    OutOfRange(CellPos),
    /// The world could not be read.
    #[error(transparent)]
    World(#[from] WorldError),
    /// The file could not be written.
    #[error(transparent)]
    Io(#[from] io::Error),
}

/// The cells that become one model.
#[derive(Clone, Copy)]
struct Part {
    bounds: CellBox,
    voxels: u64,
}

impl Part {
    fn add_to(self, parts: &mut BTreeMap<[i32; 3], Self>, block: [i32; 3]) {
        let join = |part: &mut Self| {
            *part = Self { bounds: part.bounds.union(self.bounds), voxels: part.voxels + self.voxels }
        };
        parts.entry(block).and_modify(join).or_insert(self);
    }

    /// Its low corner from `origin` and its size, in the file's axes.
    fn in_file(self, origin: CellPos) -> ([i32; 3], [i32; 3]) {
        let (low, high, [x, y, z]) =
            (self.bounds.min(), self.bounds.max(), self.bounds.size().map(|side| side as i32));
        ([low.x - origin.x, -1 - (high.z - origin.z), low.y - origin.y], [x, z, y])
    }
}

/// What the file's header needs to know of the whole.
#[derive(Default)]
struct Survey {
    /// By their block of space, as z, y, x.
    parts: BTreeMap<[i32; 3], Part>,
    tiles: HashMap<Tile, u64>,
    left_out: u64,
    /// The first cell that would lie beyond what a file can hold.
    too_far: Option<CellPos>,
}

impl Survey {
    fn add(&mut self, span: CellBox, tile: Tile, origin: CellPos) {
        const SIDE: i32 = MODEL_SIDE as i32;
        let is_too_far = |cell: &CellPos| {
            (0..3).any(|a| cell.to_array()[a].abs_diff(origin.to_array()[a]) > MAX_REACH - 2)
        };
        self.too_far = self.too_far.or([span.min(), span.max()].into_iter().find(is_too_far));
        *self.tiles.entry(tile).or_default() += span.volume() as u64;
        let block_of = |cell: CellPos| cell.to_array().map(|v| v.div_euclid(SIDE));
        for block in CellBox::new(block_of(span.min()), block_of(span.max())).iter() {
            let low = block.to_array().map(|v| v * SIDE);
            if let Some(bounds) = CellBox::new(low, low.map(|v| v + (SIDE - 1))).intersection(span) {
                Part { bounds, voxels: bounds.volume() as u64 }
                    .add_to(&mut self.parts, [block.z, block.y, block.x]);
            }
        }
    }

    /// Along an axis on which the whole fits one model, it is not cut.
    fn joined_parts(&self) -> Vec<Part> {
        let whole = self.parts.values().map(|part| part.bounds).reduce(CellBox::union);
        let (size, mut joined) = (whole.map_or([0; 3], CellBox::size), BTreeMap::new());
        for (block, part) in &self.parts {
            part.add_to(
                &mut joined,
                [0, 1, 2].map(|i| if size[2 - i] > MODEL_SIDE.into() { block[i] } else { 0 }),
            );
        }
        joined.into_values().collect()
    }
}

/// The palette, and each tile's index in it.
fn palette(
    world: &World,
    voxels: &Voxels,
    survey: &Survey,
    notes: &mut Vec<String>,
) -> (Vec<[u8; 4]>, HashMap<Tile, u8>) {
    let (mut uses, mut colours) = (BTreeMap::new(), Vec::new());
    let (mut shaped, mut patterned, mut rounded) = (0, 0, 0);
    for (&tile, &count) in &survey.tiles {
        let cube = voxels.kinds[tile.kind()].cube();
        let stand_in = cube.filter(|_| world.kinds()[tile.kind()].cube().is_none());
        let colour = stand_in.map_or_else(
            || world.colour(tile),
            |cube| voxels.kinds.materials()[cube.materials[0].index()].colour,
        );
        *uses.entry(colour).or_default() += count;
        colours.push((tile, colour));
        let plain = |id: MaterialId| {
            world.kinds().material(id).is_some_and(|own| own.colour == colour && own.texture.is_none())
        };
        match cube {
            _ if stand_in.is_some() => rounded += count,
            Some(cube) if cube.corners.is_plain() => {
                patterned += count * u64::from(!cube.materials.into_iter().all(plain))
            }
            _ => shaped += count,
        }
    }
    let too_many = if uses.len() > COLOURS { uses.len() as u64 } else { 0 };
    let objects = world.objects().len() as u64;
    for (count, what) in [
        (shaped, "model(s) and cube(s) with moved corners became plain voxels"),
        (patterned, "cube(s) with textures or several colours took the colour of their top"),
        (rounded, "cell(s) of smooth ground and of curves became whole voxels"),
        (too_many, "colours were merged into the 255 that a .vox file can have"),
        (survey.left_out, "floor(s), ceiling(s), wall(s), prop(s) and loose instance(s) are left out"),
        (objects, "object(s) are left out; what brushes make is written as voxels"),
    ] {
        notes.extend((count > 0).then(|| format!("{count} {what}")));
    }
    let (palette, places) = reduce(uses.into_iter().collect(), COLOURS);
    (palette, colours.into_iter().map(|(tile, colour)| (tile, places[&colour] as u8 + 1)).collect())
}

fn ints(values: &[i32]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}

fn section(name: &[u8; 4], content: &[u8]) -> Vec<u8> {
    [name, &ints(&[content.len() as i32, 0])[..], content].concat()
}

fn dictionary(pairs: &[(&str, &str)]) -> Vec<u8> {
    let texts = pairs.iter().flat_map(|&(key, value)| [key, value]);
    let texts = texts.flat_map(|text| [ints(&[text.len() as i32]), text.into()]);
    std::iter::once(ints(&[pairs.len() as i32])).chain(texts).flatten().collect()
}

/// The sections that follow the models: a group of them all, each in its place, the palette, and its glass.
fn scene(parts: &[Part], origin: CellPos, palette: &[[u8; 4]]) -> Vec<u8> {
    let count = parts.len() as i32;
    let group = [vec![1, 0, count], (0..count).map(|model| 2 + 2 * model).collect()].concat();
    let mut bytes =
        [section(b"nTRN", &ints(&[0, 0, 1, -1, -1, 1, 0])), section(b"nGRP", &ints(&group))].concat();
    for (model, part) in (0..).zip(parts) {
        let ((low, size), node) = (part.in_file(origin), 2 + 2 * model);
        let [x, y, z] = [0, 1, 2].map(|a| low[a] + size[a] / 2);
        let frame = dictionary(&[("_t", &format!("{x} {y} {z}"))]);
        bytes.extend(section(b"nTRN", &[ints(&[node, 0, node + 1, -1, 0, 1]), frame].concat()));
        bytes.extend(section(b"nSHP", &ints(&[node + 1, 0, 1, model, 0])));
    }
    bytes.extend(section(b"LAYR", &ints(&[0, 0, -1])));
    let mut palette = palette.to_vec();
    palette.resize(COLOURS + 1, [0, 0, 0, u8::MAX]);
    bytes.extend(section(b"RGBA", palette.as_flattened()));
    for (index, colour) in (1..).zip(palette).filter(|(_, colour)| colour[3] < u8::MAX) {
        // Versions of MagicaVoxel differ in which key they read.
        let clear = format!("{:.4}", 1.0 - f32::from(colour[3]) / 255.0);
        let glass = [("_type", "_glass"), ("_weight", &clear), ("_alpha", &clear), ("_trans", &clear)];
        bytes.extend(section(b"MATL", &[ints(&[index]), dictionary(&glass)].concat()));
    }
    bytes
}

/// Writes the body slot within `area`, as brushes and pins leave it, in models of at most 256 voxels
/// each way. Importing the file gives the same cells at the same places, and the same colours if there
/// are no more than 255. `progress` hears how much is done, and of how much.
///
/// It goes through the world twice, with a slab of it in memory at a time.
///
/// # Errors
/// If the cells do not fit the format, which is found before anything is written, or if reading or
/// writing fails.
pub fn write_blocking(
    world: &mut World,
    area: CellBox,
    mut file: impl Write,
    mut progress: impl FnMut(u64, u64),
) -> Result<Exported, ExportError> {
    export(world, area, CellPos::new(0, 0, 0), &mut file, &mut progress)
}

/// [`write_blocking`], with the cell `origin` at the scene's origin.
///
/// # Errors
/// As for that.
pub fn write_from_blocking(
    world: &mut World,
    area: CellBox,
    origin: impl Into<CellPos>,
    mut file: impl Write,
    mut progress: impl FnMut(u64, u64),
) -> Result<Exported, ExportError> {
    export(world, area, origin.into(), &mut file, &mut progress)
}

/// What to tell the user if some of `whole` lies outside what MagicaVoxel's editor shows.
fn off_stage(whole: CellBox, origin: CellPos) -> Option<String> {
    let fits = |origin: CellPos| {
        let is_near = |cell: CellPos, a: usize| {
            let from = i64::from(cell.to_array()[a]) - i64::from(origin.to_array()[a]);
            (-i64::from(EDITOR_REACH)..EDITOR_REACH.into()).contains(&from)
        };
        (0..3).all(|a| is_near(whole.min(), a) && is_near(whole.max(), a))
    };
    let (low, high) = (whole.min(), whole.max());
    let [x, z] = [(low.x, high.x), (low.z, high.z)].map(|(low, high)| low.midpoint(high.saturating_add(1)));
    let cure = match fits(CellPos::new(x, low.y, z)) {
        true => format!("--origin {x},{},{z} brings them all in", low.y),
        false => "export a --region, with an --origin in it".to_owned(),
    };
    (!fits(origin)).then(|| {
        format!("some cells lie more than {EDITOR_REACH} from the origin, which MagicaVoxel's editor may not show; {cure}")
    })
}

fn export(
    world: &mut World,
    area: CellBox,
    origin: CellPos,
    file: &mut dyn Write,
    progress: &mut dyn FnMut(u64, u64),
) -> Result<Exported, ExportError> {
    let _span = tracing::debug_span!("export_vox").entered();
    // It says how many objects it leaves out.
    world.load_all_objects_blocking()?;
    let (source, mut survey) = (Voxels::new(world)?, Survey::default());
    source.scan(world, area, &mut |done, total| progress(done, 2 * total), &mut |slab| {
        slab.cells.for_each_span(area, |span, &tile| survey.add(span, tile, origin));
        survey.left_out += slab.left_out;
        Ok::<_, WorldError>(())
    })?;
    let (parts, mut notes) = (survey.joined_parts(), Vec::new());
    let (voxels, models) = (parts.iter().map(|part| part.voxels).sum(), parts.len());
    if let Some(cell) = survey.too_far {
        return Err(ExportError::OutOfRange(cell));
    }
    let (palette, indices) = palette(world, &source, &survey, &mut notes);
    notes.extend(
        parts
            .iter()
            .map(|part| part.bounds)
            .reduce(CellBox::union)
            .and_then(|whole| off_stage(whole, origin)),
    );
    let scene = scene(&parts, origin, &palette);
    let length = i32::try_from(40 * models as u64 + 4 * voxels + scene.len() as u64);
    let length =
        length.ok().filter(|_| models <= MAX_MODELS).ok_or(ExportError::TooLarge { voxels, models })?;

    file.write_all(&[b"VOX ", &ints(&[150])[..], b"MAIN", &ints(&[0, length])].concat())?;
    let mut listed = Vec::new();
    for (done, part) in (1..).zip(&parts) {
        let (size, count, low, high) =
            (part.in_file(origin).1, part.voxels as i32, part.bounds.min(), part.bounds.max());
        file.write_all(
            &[&section(b"SIZE", &ints(&size))[..], b"XYZI", &ints(&[4 + 4 * count, 0, count])].concat(),
        )?;
        source.scan(world, part.bounds, &mut |_, _| {}, &mut |slab| {
            listed.clear();
            slab.cells.for_each_span(part.bounds, |span, tile| {
                let colour = indices[tile];
                let voxel =
                    |CellPos { x, y, z }| [(x - low.x) as u8, (high.z - z) as u8, (y - low.y) as u8, colour];
                listed.extend(span.iter().map(voxel));
            });
            file.write_all(listed.as_flattened()).map_err(ExportError::Io)
        })?;
        progress(models as u64 + done, 2 * models as u64);
    }
    file.write_all(&scene)?;
    Ok(Exported { voxels, models, notes })
}
