//! Brushes of a type that this program was built without.

use crate::output::{message, plain};
use std::collections::BTreeSet;
use tilecraft::brush::Fault;
use tilecraft::{World, WorldError};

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
