//! What a studio adds to Tilecraft's two programs. Make one [`Studio`], and hand it to `tilecraft_cli::run` and to
//! `tilecraft_editor::run`. Both crates re-export the type, so you need not depend on this one.
//!
//! ```
//! use tilecraft::script::Verb;
//! use tilecraft::{CellBox, Transaction, World};
//! use tilecraft_studio::Studio;
//!
//! let clear = Verb::new("clear", "", |_, _| Ok(Transaction::new().erase_tiles(CellBox::EVERYWHERE)));
//! let studio = Studio::new().with_verb(clear);
//! studio.verbs().run_blocking(&mut World::new(), "fill 0,0,0 9,0,9 grass\nclear")?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! It registers nothing for the process, and opens no file.

use tilecraft::brush::BrushType;
use tilecraft::script::{Verb, Verbs};
use tilecraft::{World, WorldError};
use tilecraft_formats::Importer;

/// Brush types, verbs and importers of your own.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Studio {
    brush_types: Vec<BrushType>,
    verbs: Verbs,
    importers: Vec<Importer>,
}

impl Studio {
    /// One that adds nothing.
    pub fn new() -> Self {
        Self::default()
    }

    /// With a brush type, for every world that the program opens.
    pub fn with_brush_type(mut self, brush_type: BrushType) -> Self {
        self.brush_types.push(brush_type);
        self
    }

    /// With a verb, for the command's `edit` and the editor's Verbs window.
    pub fn with_verb(self, verb: Verb) -> Self {
        Self { verbs: self.verbs.with(verb), ..self }
    }

    /// With a format to import.
    pub fn with_importer(mut self, importer: Importer) -> Self {
        self.importers.push(importer);
        self
    }

    /// The built-in verbs and its own.
    pub fn verbs(&self) -> &Verbs {
        &self.verbs
    }

    /// Only its own importers.
    pub fn importers(&self) -> &[Importer] {
        &self.importers
    }

    /// Adds its brush types to a world.
    ///
    /// # Errors
    /// If a style of the world's tileset has keys that its type refuses.
    pub fn equip(&self, world: &mut World) -> Result<(), WorldError> {
        self.brush_types.iter().try_for_each(|brush_type| world.add_brush_type(brush_type.clone()))
    }
}
