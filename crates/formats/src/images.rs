//! The decoded images of a tileset's files: each once, and if need be within a cap on their memory.

use crate::image::{self, ImageError};
use std::collections::HashMap;
use std::fs::File;
use std::hash::{BuildHasher, RandomState};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use tilecraft::DecodeAsset;
use tilecraft::grid::{Original, Texture};

/// No image is reduced further, however many there are.
const LEAST_SIDE: u32 = 16;

type Decoded = Arc<OnceLock<Result<Texture, ImageError>>>;

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Decoded images by a hash of their bytes. A kit's models mostly share one, whether they name it or embed it.
#[derive(Default)]
pub(crate) struct Images {
    hasher: RandomState,
    known: Mutex<HashMap<(usize, u64), Decoded>>,
    rule: Rule,
}

#[derive(Default)]
enum Rule {
    #[default]
    Whole,
    /// Whole while they fit in so many bytes. The rest are only measured.
    Counted(usize, Mutex<Tally>),
    /// To this longest side.
    Reduced(u32, Arc<Shelf>),
}

#[derive(Default)]
struct Tally {
    sizes: Vec<[u32; 2]>,
    bytes: usize,
}

impl Images {
    pub(crate) fn decode(&self, bytes: &[u8]) -> Result<Texture, ImageError> {
        let slot = locked(&self.known).entry((bytes.len(), self.hasher.hash_one(bytes))).or_default().clone();
        slot.get_or_init(|| self.rule.decode(bytes)).clone()
    }
}

impl Rule {
    fn decode(&self, bytes: &[u8]) -> Result<Texture, ImageError> {
        match self {
            Self::Whole => {}
            Self::Counted(cap, tally) => {
                let (size, mut tally) = (image::size(bytes)?, locked(tally));
                tally.sizes.push(size);
                tally.bytes = tally.bytes.saturating_add(bytes_of(size, u32::MAX));
                if tally.bytes > *cap {
                    return Ok(Texture::new(1, 1, vec![[u8::MAX; 4]]).expect("the pixel fills it"));
                }
            }
            Self::Reduced(side, shelf) => {
                let size = image::size(bytes)?;
                if size[0].max(size[1]) > *side {
                    let shelved = Shelved::new(shelf, size);
                    image::for_each_row(bytes, &mut |y, row| {
                        shelved.write_row(y, row).map_err(scratch_error)
                    })?;
                    return Texture::reduced(Arc::new(shelved), size, *side).map_err(scratch_error);
                }
            }
        }
        image::decode(bytes)
    }
}

fn scratch_error(error: io::Error) -> ImageError {
    ImageError::Scratch(error.to_string())
}

/// What an image takes with at most `side` pixels a side.
fn bytes_of(size: [u32; 2], side: u32) -> usize {
    let factor = size[0].max(size[1]).div_ceil(side).max(1);
    size.iter().map(|own| own.div_ceil(factor) as usize).product::<usize>() * 4
}

/// A scratch file of pixels, and how much of it is given out.
struct Shelf(Mutex<(File, u64)>);

/// One image on a shelf.
struct Shelved {
    shelf: Arc<Shelf>,
    start: u64,
    width: u32,
}

impl Shelved {
    fn new(shelf: &Arc<Shelf>, size: [u32; 2]) -> Self {
        let used = &mut locked(&shelf.0).1;
        let start = std::mem::replace(used, *used + bytes_of(size, u32::MAX) as u64);
        Self { shelf: shelf.clone(), start, width: size[0] }
    }

    fn at(&self, [x, y]: [u32; 2], work: impl FnOnce(&mut File) -> io::Result<()>) -> io::Result<()> {
        let file = &mut locked(&self.shelf.0).0;
        file.seek(SeekFrom::Start(self.start + 4 * (u64::from(y) * u64::from(self.width) + u64::from(x))))?;
        work(file)
    }

    fn write_row(&self, y: u32, pixels: &[[u8; 4]]) -> io::Result<()> {
        self.at([0, y], |file| file.write_all(pixels.as_flattened()))
    }
}

impl Original for Shelved {
    fn read_row(&self, start: [u32; 2], pixels: &mut [[u8; 4]]) -> io::Result<()> {
        self.at(start, |file| file.read_exact(pixels.as_flattened_mut()))
    }
}

/// An [`asset_decoder`](crate::asset_decoder) that keeps no image in memory with more than `longest_side` pixels a side. Larger ones go to
/// `scratch`, an empty file, and come as [reduced](Texture::reduced) textures. An export still writes those whole.
pub fn reducing_asset_decoder(longest_side: u32, scratch: File) -> impl DecodeAsset {
    let rule = Rule::Reduced(longest_side.max(1), Arc::new(Shelf(Mutex::new((scratch, 0)))));
    crate::models::decoder_of(Arc::new(Images { rule, ..Images::default() }))
}

/// Has `load` read some files with a decoder, so that their images take at most `bytes`. If they do not fit whole, it is
/// called a second time with a [`reducing_asset_decoder`]. Returns what it last returned, and the longest side if any were reduced.
///
/// ```no_run
/// let mut world = tilecraft::World::open_read_only("level.tcw")?;
/// let scratch = || std::fs::File::create_new("textures.tmp");
/// let (failures, side) = tilecraft_formats::with_images_within(64 << 20, scratch, |decoder| world.load_assets_blocking(decoder))?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
/// If `scratch` fails.
pub fn with_images_within<T>(
    bytes: usize,
    scratch: impl FnOnce() -> io::Result<File>,
    mut load: impl FnMut(Box<dyn DecodeAsset>) -> T,
) -> io::Result<(T, Option<u32>)> {
    let images = Arc::new(Images { rule: Rule::Counted(bytes, Mutex::default()), ..Images::default() });
    let loaded = load(Box::new(crate::models::decoder_of(images.clone())));
    let Some(side) = images.side_that_fits() else { return Ok((loaded, None)) };
    drop((loaded, images));
    Ok((load(Box::new(reducing_asset_decoder(side, scratch()?))), Some(side)))
}

impl Images {
    /// `None` if all that were counted fit whole.
    fn side_that_fits(&self) -> Option<u32> {
        let Rule::Counted(cap, tally) = &self.rule else { return None };
        let tally = Some(locked(tally)).filter(|tally| tally.bytes > *cap)?;
        let fits = |side: &u32| {
            tally.sizes.iter().map(|size| bytes_of(*size, *side)).fold(0, usize::saturating_add) <= *cap
        };
        let mut sides = (LEAST_SIDE.ilog2()..Texture::MAX_SIDE.ilog2()).rev().map(|power| 1 << power);
        Some(sides.find(fits).unwrap_or(LEAST_SIDE))
    }
}
