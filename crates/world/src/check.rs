//! Finding what is wrong with a world, and what it holds and never shows.

use crate::placed::Transform;
use crate::{View, World, WorldError};
use std::collections::BTreeSet;
use tilecraft_brush::BrushError;
use tilecraft_grid::Look;
use tilecraft_morsels::{NAME, ObjectRef};
use tilecraft_store::Findings;

/// How many names a finding lists.
const MOST_NAMES: usize = 12;

fn listed(names: &[&str]) -> String {
    let more = (names.len() > MOST_NAMES).then(|| format!("and {} more", names.len() - MOST_NAMES));
    names.iter().take(MOST_NAMES).map(|name| format!("`{name}`")).chain(more).collect::<Vec<_>>().join(", ")
}

/// Such as "chest `vault`", or with no name "chest 3a9f5e1b7c64d280".
fn label(object: ObjectRef<'_>) -> String {
    match object.get(NAME) {
        "" => format!("{} {}", object.type_name(), object.id()),
        name => format!("{} `{name}`", object.type_name()),
    }
}

impl World {
    /// Verifies every checksum and decodes every chunk of the last save, and checks the references, orphans,
    /// kinds, prefabs and brushes of the world as it is now.
    ///
    /// # Errors
    /// Only if the file cannot be read. Damage is a finding.
    pub fn check_blocking(&mut self) -> Result<Findings, WorldError> {
        self.load_all_blocking()?;
        let mut findings = self.store().check_file_blocking()?;
        let is_whole = findings.errors.is_empty() && findings.unsupported.is_empty();
        for link in self.objects().broken_links() {
            let holder = self.objects().object(link.from).map(label).unwrap_or_default();
            findings.errors.push(format!(
                "property `{}` of {holder} refers to {}, which is missing",
                link.property, link.to
            ));
        }
        findings.errors.extend(tilecraft_document::namesakes(self.objects()));
        self.find_orphans(&mut findings);
        let placeholders = self.kinds().iter().filter(|(_, kind)| kind.look == Look::Placeholder);
        let mut of_loose = if is_whole { self.store().kinds_of_loose_blocking()? } else { BTreeSet::new() };
        of_loose.retain(|name| self.kinds().find(name).is_none());
        let lacking = placeholders.map(|(_, kind)| &kind.name).chain(&of_loose);
        findings.warnings.extend(lacking.map(|name| format!("the tileset lacks the kind `{name}`")));
        match self.brush_diagnostics_blocking() {
            Ok(diagnostics) => findings.warnings.extend(diagnostics.iter().map(ToString::to_string)),
            Err(error) if error.is_unsupported() => findings
                .warnings
                .push("the brushes lie on ground that cannot be read, and were not checked".into()),
            Err(_) if !findings.errors.is_empty() => {
                findings.warnings.push("the brushes lie on damaged ground, and were not checked".into())
            }
            Err(error) => return Err(error),
        }
        if is_whole {
            self.find_unused_kinds(&mut findings)?;
        }
        Ok(findings)
    }

    /// An object is an orphan if nothing can find it: it has no name and no place, and no object that has
    /// one leads to it.
    fn find_orphans(&self, findings: &mut Findings) {
        let (objects, parts) = (self.objects(), self.brushes().orphans());
        let can_be_found =
            |object: &ObjectRef<'_>| !object.get(NAME).is_empty() || Transform::of(object.data()).is_some();
        let roots = objects.objects().filter(can_be_found).map(|object| objects.root_of(object.id()));
        let lost = objects.orphans(roots.chain(parts.iter().map(|(id, _)| *id)));
        let lost =
            lost.into_iter().filter(|id| objects.owner(*id).is_none()).filter_map(|id| objects.object(id));
        let lost = lost.map(|object| {
            format!("{} has no name or place, and nothing that has refers to it", label(object))
        });
        let orphans = parts.into_iter().map(|(_, what)| what).chain(lost);
        findings.warnings.extend(orphans.map(|what| format!("orphan: {what}")));
        for prefab in self.brushes().prefabs() {
            findings
                .errors
                .extend(prefab.fault.map(|fault| format!("prefab `{}` shows nothing: {fault}", prefab.name)));
            let is_used =
                prefab.placements > 0 || self.brushes().rules().prefabs().any(|own| own == prefab.name);
            findings.notes.extend((!is_used).then(|| format!("prefab `{}` is placed nowhere", prefab.name)));
        }
    }

    /// A kind is in use if a cell has it, in the base or as seen, or a pin, stroke, prefab or used block does.
    fn find_unused_kinds(&mut self, findings: &mut Findings) -> Result<(), WorldError> {
        let mut seen = BTreeSet::new();
        if !self.brushes().extent().is_empty() {
            match self.summary_blocking(View::Composed, |_, _| {}) {
                // The brushes' diagnostics say so, and any kind may be in use.
                Err(WorldError::Brush(BrushError::TooLarge(_))) => return Ok(()),
                summary => seen = summary?.kinds,
            }
        }
        let used = self.kinds_held_blocking(seen)?;
        let lacking =
            used.iter().map(|id| &self.kinds()[*id]).filter(|kind| self.tileset().has_left_out(kind));
        findings
            .errors
            .extend(lacking.map(|kind| format!("the model of `{}` was left out of this pack", kind.name)));

        let unused =
            self.kinds().iter().filter(|(id, kind)| !used.contains(id) && kind.look != Look::Placeholder);
        let (own, shared): (Vec<_>, Vec<_>) =
            unused.partition(|(id, _)| id.index() >= self.tileset().kinds().len());
        for (kinds, whose, list) in
            [(own, "the world's own", &mut findings.warnings), (shared, "the tileset's", &mut findings.notes)]
        {
            let names: Vec<_> = kinds.iter().map(|(_, kind)| kind.name.as_str()).collect();
            list.extend(
                (!names.is_empty())
                    .then(|| format!("{} of {whose} kinds unused: {}", names.len(), listed(&names))),
            );
        }
        Ok(())
    }
}
