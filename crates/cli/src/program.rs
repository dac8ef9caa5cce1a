//! What a studio adds to the command.

use crate::output::{message, plain};
use std::collections::BTreeSet;
use tilecraft::brush::{BrushType, Fault};
use tilecraft::script::{Verb, Verbs};
use tilecraft::{World, WorldError};
use tilecraft_formats::Importer;

/// The `tilecraft` command, with any brush types, verbs and importers of your own.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Program {
    brush_types: Vec<BrushType>,
    pub(crate) verbs: Verbs,
    pub(crate) importers: Vec<Importer>,
}

impl Program {
    /// The command as it comes.
    pub fn new() -> Self {
        Self::default()
    }

    /// With a brush type, for every world that it opens.
    pub fn with_brush_type(mut self, brush_type: BrushType) -> Self {
        self.brush_types.push(brush_type);
        self
    }

    /// With a verb for `edit`.
    pub fn with_verb(self, verb: Verb) -> Self {
        Self { verbs: self.verbs.with(verb), ..self }
    }

    /// With a format for `import`.
    pub fn with_importer(mut self, importer: Importer) -> Self {
        self.importers.push(importer);
        self
    }

    pub(crate) fn equip(&self, world: &mut World) -> Result<(), WorldError> {
        self.brush_types.iter().try_for_each(|brush_type| world.add_brush_type(brush_type.clone()))
    }
}

/// For a command whose output has what the brushes paint.
pub(crate) fn warn_of_lacking_types(world: &mut World) -> Result<(), WorldError> {
    let rules = world.brushes().rules();
    if rules.area_styles().all(|style| rules.lacking_type(style).is_none()) {
        return Ok(());
    }
    world.load_all_objects_blocking()?;
    let faults = world.brushes().diagnostics().into_iter().map(|diagnostic| diagnostic.fault);
    let lacking = faults.filter(|fault| matches!(fault, Fault::NoBrushType { .. }));
    for fault in BTreeSet::from_iter(lacking.map(|fault| fault.to_string())) {
        message(format_args!("warning: {}; its brushes show nothing", plain(&fault)));
    }
    Ok(())
}
