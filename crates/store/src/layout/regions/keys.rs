//! The tables that say which regions may have an id, a name or a type.

use rustc_hash::FxHashSet;
use std::collections::BTreeSet;
use tilecraft_codec::{Bytes, ReadError, Reader, Writer};
use tilecraft_morsels::{Digest, Object, ObjectId, Value};

/// With some 2,000 keys in a shard, fewer than one look-up in a hundred leads to a region for nothing.
const MARK_BITS: u32 = 18;

/// Something to look for among the regions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Key<'a> {
    Object(ObjectId),
    /// Links to an object from outside its own region.
    LinksTo(ObjectId),
    Named(&'a str),
    OfType(&'a str),
}

impl Key<'_> {
    /// Its shard, of so many, and what stands for it there. Both keys of an id share a shard.
    pub(crate) fn address(self, shards: usize) -> (u32, u32) {
        let start = Digest::default();
        let (hash, sort) = match self {
            Self::Object(id) => (start.number(id.to_bits()), 0),
            Self::LinksTo(id) => (start.number(id.to_bits()), 1),
            Self::Named(name) => (start.bytes(name), 2),
            Self::OfType(name) => (start.bytes(name), 3),
        };
        ((hash.to_bits() % shards as u64) as u32, (hash.to_bits() >> (64 - MARK_BITS)) as u32 ^ sort)
    }
}

/// The addresses of all that a region has.
pub(super) fn addresses<'a>(
    objects: impl Iterator<Item = &'a (ObjectId, Object)> + Clone,
    shards: usize,
) -> BTreeSet<(u32, u32)> {
    let own = FxHashSet::from_iter(objects.clone().map(|(id, _)| *id));
    let keys = objects.flat_map(|(id, object)| {
        let targets = object.properties().map(|(_, value)| value).flat_map(Value::targets);
        let outside = targets.filter(|target| !own.contains(target)).map(Key::LinksTo);
        outside
            .chain([Key::Object(*id), Key::OfType(object.type_name())])
            .chain(object.name().map(|name| Key::Named(name)))
    });
    keys.map(|key| key.address(shards)).collect()
}

/// One part of the table of keys: sorted pairs of a mark and a region.
#[derive(Clone, Debug, Default)]
pub(crate) struct Shard(pub(super) Vec<(u32, u32)>);

impl Shard {
    /// The regions that may have the key with this mark. No other has it.
    pub(crate) fn find(&self, mark: u32) -> impl Iterator<Item = u32> {
        let from = self.0[self.0.partition_point(|own| own.0 < mark)..].iter();
        from.take_while(move |own| own.0 == mark).map(|own| own.1)
    }

    pub(super) fn encode(&self) -> Bytes {
        let (mut writer, mut last) = (Writer::new(), 0);
        writer.varint(self.0.len() as u64);
        for &(mark, region) in &self.0 {
            writer.varint((mark - std::mem::replace(&mut last, mark)).into());
            writer.varint(region.into());
        }
        writer.into_vec().into()
    }

    /// `regions` is how many the file has, which is at least one.
    pub(super) fn decode(bytes: Bytes, regions: usize) -> Result<Self, ReadError> {
        let (mut reader, mut mark) = (Reader::new(bytes), 0);
        let entries = (0..reader.count()?).map(|_| {
            mark += reader.varint_up_to((1 << MARK_BITS) - 1 - mark)?;
            Ok((mark as u32, reader.varint_up_to(regions - 1)? as u32))
        });
        let entries = entries.collect::<Result<_, ReadError>>()?;
        reader.finish().map(|()| Self(entries))
    }
}
