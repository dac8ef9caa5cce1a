//! Rescuing the objects of a world, and the changes to them in a savegame.

use super::Rescue;
use crate::DocumentError;
use crate::mend;
use std::collections::BTreeMap;
use tilecraft_codec::Bytes;
use tilecraft_codec::file::{FileError, Remains};
use tilecraft_codec::store::{decode_objects, encode_objects, rescue_objects};
use tilecraft_morsels::{Buffer, NAME, Object, ObjectId, Value};
use tilecraft_store::layout::objects;
use tilecraft_store::layout::{AFTER_BLOB, BEFORE_BLOB};

type Objects = Vec<(ObjectId, Object)>;

/// What the blobs of some objects gave.
#[derive(Default)]
struct Haul {
    objects: Objects,
    /// Whether they are not just what the file has.
    is_changed: bool,
    some_are_lost: bool,
    /// Whether a newer version wrote any of the blobs.
    is_unsupported: bool,
}

impl Rescue<'_> {
    pub(super) fn objects(&mut self) -> Result<(), DocumentError> {
        let names = self.blobs.iter().chain(self.remains.keys());
        let pages: Vec<_> = names.filter(|blob| objects::is_page(blob)).cloned().collect();
        let mut haul = Haul { some_are_lost: !self.report.accounted_for, ..Haul::default() };
        pages.iter().try_for_each(|page| self.take(page, &mut haul))?;
        if haul.is_unsupported {
            // Objects that cannot be read may be what the others refer to, so all stay as they are.
            return Ok(());
        }
        let mut known: BTreeMap<_, _> = self
            .report
            .nameless
            .iter()
            .flat_map(|bytes| self.decode(bytes.clone()).unwrap_or_default())
            .collect();
        haul.objects.iter().for_each(|(id, _)| drop(known.remove(id)));
        haul.is_changed |= !known.is_empty();
        haul.objects.extend(known);
        for (id, object) in &mut haul.objects {
            for (property, value) in object.clone().properties() {
                if matches!(value, Value::Buffer(buffer) if buffer.load().is_err()) {
                    self.losses.push(format!("the buffer in `{property}` of {} {id}", object.type_name()));
                    object.set_value(property, None);
                    haul.is_changed = true;
                }
            }
        }
        self.remains.retain(|blob, _| !objects::is_theirs(blob));
        let told = self.losses.len();
        let mended = mend::objects(haul.objects, haul.some_are_lost, self.losses)?;
        if haul.is_changed || self.losses.len() > told || objects::verify_regions(&self.file).is_err() {
            self.blobs
                .iter()
                .filter(|blob| objects::is_theirs(blob))
                .for_each(|blob| self.batch.delete_blob(blob));
            let ids: Vec<_> = mended.objects().map(|object| object.id()).collect();
            objects::write(&mended, &ids, None, &mut self.batch)?;
        }
        Ok(())
    }

    pub(super) fn changes(&mut self) -> Result<(), DocumentError> {
        let (mut before, mut after) = (Haul::default(), Haul::default());
        self.take(BEFORE_BLOB, &mut before)?;
        self.take(AFTER_BLOB, &mut after)?;
        let is_missing = !self.blobs.iter().any(|blob| blob == AFTER_BLOB) && !after.is_changed;
        // An object that is not in the second with the same type counts as deleted, which damage must not come to mean.
        let (count, types): (_, BTreeMap<_, _>) = (
            before.objects.len(),
            after.objects.iter().map(|(id, object)| (*id, object.type_name())).collect(),
        );
        let (knows_before, knows_after) = (!before.is_changed, !after.is_changed && !is_missing);
        before.objects.retain(|(id, object)| match types.get(id) {
            Some(type_name) => *type_name == object.type_name() || knows_before && knows_after,
            None => knows_after,
        });
        let undone = count - before.objects.len();
        self.losses
            .extend((undone > 0).then(|| format!("what the player did to {undone} object(s) of the level")));
        before.is_changed |= undone > 0;
        for (name, haul) in
            [(BEFORE_BLOB, before), (AFTER_BLOB, after)].into_iter().filter(|(_, haul)| haul.is_changed)
        {
            let objects = haul.objects.iter().map(|(id, object)| (*id, object));
            self.batch.put_blob(name, encode_objects(objects, &mut |_| Ok(None)).map_err(FileError::from)?);
        }
        Ok(())
    }

    fn buffers(&self) -> impl FnMut(&str, usize) -> Option<Buffer> {
        |name, len| Some(objects::deferred(&self.file, name, len))
    }

    fn decode(&self, bytes: Bytes) -> Result<Objects, tilecraft_codec::ReadError> {
        decode_objects(bytes, &mut self.buffers())
    }

    /// Adds the objects of a blob, or what can be made out of them.
    fn take(&mut self, blob: &str, haul: &mut Haul) -> Result<(), FileError> {
        let mut remains = self.remains.remove(blob);
        if let Some(bytes) = self.file.blob(blob)? {
            match self.decode(bytes.clone()) {
                Ok(objects) => haul.objects.extend(objects),
                Err(error) if error.is_unsupported() => haul.is_unsupported = true,
                Err(_) => remains.insert(Remains::default()).unverified = Some(bytes),
            }
        }
        let Some(remains) = remains else { return Ok(()) };
        let (mut found, count) =
            remains.unverified.map(|bytes| rescue_objects(bytes, &mut self.buffers())).unwrap_or_default();
        let lost = count.and_then(|count| count.checked_sub(found.len()));
        let mut says = vec![match lost {
            Some(0) => format!("the checksum of blob `{blob}`"),
            Some(lost) => format!("{lost} object(s) of blob `{blob}`"),
            None if found.is_empty() => format!("the objects of blob `{blob}`"),
            None => format!("some objects of blob `{blob}`"),
        }];
        says.extend((!found.is_empty()).then(|| format!("one of these may be wrong: {}", listed(&found))));
        if lost != Some(0) {
            let earlier = remains.earlier.and_then(|bytes| self.decode(bytes).ok()).unwrap_or_default();
            let mut earlier = BTreeMap::from_iter(earlier);
            found.iter().for_each(|(id, _)| drop(earlier.remove(id)));
            let earlier = Vec::from_iter(earlier);
            says.extend(
                (!earlier.is_empty())
                    .then(|| format!("these are as an earlier save left them: {}", listed(&earlier))),
            );
            found.extend(earlier);
        }
        self.losses.push(says.join("; "));
        haul.objects.extend(found);
        (haul.is_changed, haul.some_are_lost) = (true, haul.some_are_lost || lost != Some(0));
        Ok(())
    }
}

/// Those that have names, and how many others there are.
fn listed(objects: &Objects) -> String {
    let label = |(_, object): &(ObjectId, Object)| match object.value(NAME.name())? {
        Value::String(name) => Some(format!("{} `{name}`", object.type_name())),
        _ => None,
    };
    let mut labels: Vec<_> = objects.iter().filter_map(label).collect();
    let others = objects.len() - labels.len();
    labels.extend((others > 0).then(|| format!("{others} with no name")));
    labels.join(", ")
}
