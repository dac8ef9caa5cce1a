//! Arguments that several commands share.

use crate::Studio;
use crate::output::{message, progress};
use crate::{files, replace};
use anyhow::{Context, Result};
use std::path::{Path, PathBuf};
use std::str::FromStr;
use tilecraft::{CellBox, CellPos, ChunkSize, Settings, Tileset, World};
use tilecraft_formats::heightmap::{ByteOrder, Encoding};
use tilecraft_formats::{ImportOptions, Linked, Report, import_into_blocking};

/// Exactly `N` numbers with one of `separators` between them.
pub(crate) fn numbers<T: FromStr, const N: usize>(
    text: &str,
    separators: &[char],
    form: &str,
) -> Result<[T; N], String> {
    let numbers: Option<Vec<T>> = text.split(separators).map(|number| number.trim().parse().ok()).collect();
    numbers.and_then(|numbers| numbers.try_into().ok()).ok_or_else(|| format!("write it as {form}"))
}

pub(crate) fn finite(text: &str) -> Result<f64, String> {
    text.parse()
        .ok()
        .filter(|number: &f64| number.is_finite())
        .ok_or_else(|| "write a number, such as 0.5".to_owned())
}

pub(crate) fn positive(text: &str) -> Result<f64, String> {
    finite(text)
        .and_then(|number| if number > 0.0 { Ok(number) } else { Err("it must be above 0".to_owned()) })
}

fn chunk_size(text: &str) -> Result<ChunkSize, String> {
    ChunkSize::try_from(numbers::<u32, 3>(text, &[','], "three whole numbers, such as 32,32,32")?)
        .map_err(|error| error.to_string())
}

fn cell_size(text: &str) -> Result<[f32; 3], String> {
    numbers(text, &[','], "three numbers, such as 1,0.5,1")
}

/// What is fixed when a world is made.
#[derive(Debug, clap::Args)]
pub(crate) struct NewWorld {
    /// Cells in a chunk [default: 32,32,32]
    #[arg(long, value_name = "X,Y,Z", value_parser = chunk_size, allow_hyphen_values = true)]
    chunk: Option<ChunkSize>,
    /// A cell's sides, in the game's units [default: the tileset's, or 1,1,1]
    #[arg(long, value_name = "X,Y,Z", value_parser = cell_size, allow_hyphen_values = true)]
    cell_size: Option<[f32; 3]>,
    /// A TOML tileset, in place of the starter tileset
    #[arg(long, value_name = "FILE")]
    tileset: Option<PathBuf>,
    /// Replace the world if it exists
    #[arg(long)]
    force: bool,
}

impl NewWorld {
    /// An empty world that will be saved at `path`.
    pub(crate) fn make(&self, path: &Path, studio: &Studio) -> Result<World> {
        replace::spare(path, &self.tileset)?;
        replace::work(path, self.force)?;
        let mut settings = Settings::default();
        settings.chunk_size = self.chunk.unwrap_or(settings.chunk_size);
        let tileset = self.tileset.as_ref().map_or_else(|| Ok(Tileset::starter()), Tileset::open)?;
        settings.cell_size = self.cell_size.unwrap_or(tileset.cell_size());
        settings.tileset =
            self.tileset.as_ref().map(|tileset| Tileset::path_from_world(path, tileset)).transpose()?;
        let mut world = World::with_settings(settings, tileset)?;
        studio.equip(&mut world)?;
        Ok(crate::open::spilling(world, path))
    }

    pub(crate) fn save(&self, world: &mut World, path: &Path) -> Result<()> {
        files::save_new_world(world, path, replace::work(path, self.force)?).map(drop)
    }
}

#[derive(Clone, Copy, Debug, Default, clap::ValueEnum)]
enum EncodingName {
    /// Brightness is height
    #[default]
    #[value(alias = "gray")]
    Grey,
    /// Mapbox's packing of metres into colour
    TerrainRgb,
    /// Mapzen's packing of metres into colour
    Terrarium,
    /// A sample is the height in metres
    #[value(alias = "meters")]
    Metres,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum ByteOrderName {
    Little,
    Big,
}

/// How to read another tool's file.
#[derive(Clone, Copy, Debug, clap::Args)]
#[command(next_help_heading = "Heightmaps")]
pub(crate) struct Reading {
    /// What the pixels mean
    #[arg(long, value_enum, default_value_t)]
    encoding: EncodingName,
    /// Cells of height for each grey level (0 to 255) or metre [default: 0.5 or 0.04, or to suit the file]
    #[arg(long, value_name = "CELLS", value_parser = positive)]
    vertical_scale: Option<f64>,
    /// Make a heightmap smooth ground, which keeps the heights between cells
    #[arg(long)]
    smooth: bool,
    /// The height from which there is snow. Give tiles of one map the same, and the same --vertical-scale [default: by the file's range]
    #[arg(long, value_name = "Y", allow_hyphen_values = true)]
    snow_line: Option<i32>,
    /// A stored value that is a hole, besides those that the file marks
    #[arg(long, value_name = "VALUE", value_parser = finite, allow_hyphen_values = true)]
    no_data: Option<f64>,
    /// The samples in a row of a raw file [default: it is square]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    width: Option<u32>,
    /// That of a raw file [default: told from the samples]
    #[arg(long, value_enum)]
    byte_order: Option<ByteOrderName>,
}

impl Reading {
    pub(crate) fn smoothed(self, smooth: bool) -> Self {
        Self { smooth, ..self }
    }

    fn options(&self, file: &Path, studio: &Studio) -> ImportOptions {
        let mut options = ImportOptions::default();
        options.heightmap.vertical_scale = self.vertical_scale;
        options.heightmap.smooth = self.smooth;
        options.heightmap.snow_line = self.snow_line;
        options.heightmap.no_data = self.no_data;
        options.heightmap.width = self.width;
        options.heightmap.byte_order = self.byte_order.map(|order| match order {
            ByteOrderName::Little => ByteOrder::Little,
            ByteOrderName::Big => ByteOrder::Big,
        });
        options.heightmap.encoding = match self.encoding {
            EncodingName::Grey => Encoding::Grey,
            EncodingName::TerrainRgb => Encoding::TerrainRgb,
            EncodingName::Terrarium => Encoding::Terrarium,
            EncodingName::Metres => Encoding::Metres,
        };
        options.extension = file.extension().map(|extension| extension.to_string_lossy().into_owned());
        options.linked = Linked::beside(file);
        options.importers = studio.importers().to_vec();
        options
    }

    /// Reads a file's cells whole, and tells the user what was left out or assumed.
    pub(crate) fn import(
        &self,
        file: &Path,
        chunk_size: ChunkSize,
        studio: &Studio,
    ) -> Result<tilecraft::Fragment> {
        let mut options = self.options(file, studio);
        options.chunk_size = chunk_size;
        let imported = tilecraft_formats::import(&files::read(file)?, &options, progress("importing"));
        let imported = imported.with_context(|| format!("cannot import {}", file.display()))?;
        imported.notes.iter().for_each(|note| message(format_args!("note: {note}")));
        Ok(imported.fragment)
    }

    /// Adds a file to a world piece by piece, and tells the user what was left out or assumed.
    pub(crate) fn import_into(
        &self,
        world: &mut World,
        file: &Path,
        at: CellPos,
        carve: bool,
        studio: &Studio,
    ) -> Result<Report> {
        let mut options = self.options(file, studio);
        options.carve = carve;
        let input =
            files::open_rewindable(file).with_context(|| format!("cannot read {}", file.display()))?;
        let report = import_into_blocking(world, input, at.to_array(), &options, progress("importing"));
        let report = report.with_context(|| format!("cannot import {}", file.display()))?;
        report.notes.iter().for_each(|note| message(format_args!("note: {note}")));
        Ok(report)
    }
}

/// A box to keep to.
#[derive(Debug, clap::Args)]
pub(crate) struct Region {
    /// Only the box with these two corners, each X,Y,Z and both included
    #[arg(long, num_args = 2, value_names = ["A", "B"], allow_hyphen_values = true, action = clap::ArgAction::Set)]
    region: Option<Vec<CellPos>>,
}

impl Region {
    pub(crate) fn area(&self) -> CellBox {
        match self.region.as_deref() {
            Some(&[a, b]) => CellBox::new(a, b),
            _ => CellBox::EVERYWHERE,
        }
    }
}
