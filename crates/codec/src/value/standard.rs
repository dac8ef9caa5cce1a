//! [`Value`] for the standard library's types. A collection stores its items' data version once.

use crate::{FROZEN, ReadError, Reader, Value, Version, WriteError, Writer};
use bytes::Bytes;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::hash::{BuildHasher, Hash};
use std::sync::Arc;

/// Implements `Value` as frozen, from the two function bodies.
macro_rules! frozen {
    ([$($generics:tt)*] $type:ty, |$value:pat_param, $writer:pat_param| $write:expr, |$reader:pat_param| $read:expr) => {
        impl<$($generics)*> Value for $type {
            const VERSION: u16 = FROZEN;

            #[inline]
            fn write(&self, $writer: &mut Writer) -> Result<(), WriteError> {
                let $value = self;
                $write;
                Ok(())
            }

            #[inline]
            fn read($reader: &mut Reader, _: u16) -> Result<Self, ReadError> {
                $read
            }
        }
    };
}

macro_rules! scalars {
    ($($type:ident)*) => {$(frozen!([] $type, |value, writer| writer.$type(*value), |reader| reader.$type());)*};
}
scalars!(u8 u16 u32 u64 u128 i8 i16 i32 i64 i128 f32 f64 bool);

frozen!([] usize, |value, writer| writer.u64(*value as u64), |reader| {
    reader.u64()?.try_into().map_err(|_| reader.invalid("a number does not fit in `usize`"))
});
frozen!([] isize, |value, writer| writer.i64(*value as i64), |reader| {
    reader.i64()?.try_into().map_err(|_| reader.invalid("a number does not fit in `isize`"))
});
frozen!([] char, |value, writer| writer.u32((*value).into()), |reader| {
    char::from_u32(reader.u32()?).ok_or_else(|| reader.invalid("not a Unicode scalar value"))
});
frozen!([] String, |value, writer| writer.string(value)?, |reader| reader.string());
frozen!([] Bytes, |value, writer| writer.buffer(value), |reader| reader.buffer());
frozen!([] Version, |value, writer| writer.version(*value), |reader| reader.version());
frozen!([T: Value] Box<T>, |value, writer| writer.value(&**value)?, |reader| reader.value().map(Box::new));
frozen!([T: Value] Arc<T>, |value, writer| writer.value(&**value)?, |reader| reader.value().map(Arc::new));

frozen!(
    [T: Value] Option<T>,
    |option, writer| {
        writer.bool(option.is_some());
        option.iter().try_for_each(|value| writer.value(value))?;
    },
    |reader| reader.bool()?.then(|| reader.value()).transpose()
);

frozen!(
    [T: Value, const N: usize] [T; N],
    |items, writer| {
        writer.data_version::<T>();
        items.iter().try_for_each(|item| item.write(writer))?;
    },
    |reader| {
        let version = reader.data_version::<T>()?;
        let items: Vec<T> = (0..N).map(|_| T::read(reader, version)).collect::<Result<_, _>>()?;
        Ok(items.try_into().ok().expect("N items were read"))
    }
);

frozen!([](), |(), _| {}, |_| Ok(()));

macro_rules! tuples {
    ($(($($item:ident $index:tt),+))*) => {$(
        frozen!(
            [$($item: Value),+] ($($item,)+),
            |tuple, writer| { $(writer.value(&tuple.$index)?;)+ },
            |reader| Ok(($(reader.value::<$item>()?,)+))
        );
    )*};
}
tuples!((A 0) (A 0, B 1) (A 0, B 1, C 2) (A 0, B 1, C 2, D 3) (A 0, B 1, C 2, D 3, E 4) (A 0, B 1, C 2, D 3, E 4, F 5));

frozen!([T: Value] Vec<T>, |items, writer| write_items(writer, items)?, |reader| read_items(reader));
frozen!([T: Value] VecDeque<T>, |items, writer| write_items(writer, items)?, |reader| read_items(reader));
frozen!([T: Value + Ord] BTreeSet<T>, |set, writer| write_items(writer, set)?, |reader| read_items(reader));
frozen!([K: Value + Ord, V: Value] BTreeMap<K, V>, |map, writer| write_pairs(writer, map)?, |reader| {
    read_pairs(reader)
});

// Hash tables are sorted on the way out, so that equal tables give equal bytes.
frozen!(
    [T: Value + Ord + Hash, S: BuildHasher + Default] HashSet<T, S>,
    |set, writer| write_items(writer, set.iter().collect::<BTreeSet<_>>())?,
    |reader| read_items(reader)
);
frozen!(
    [K: Value + Ord + Hash, V: Value, S: BuildHasher + Default] HashMap<K, V, S>,
    |map, writer| write_pairs(writer, map.iter().collect::<BTreeMap<_, _>>())?,
    |reader| read_pairs(reader)
);

fn write_items<'a, T: Value + 'a>(
    writer: &mut Writer,
    items: impl IntoIterator<Item = &'a T>,
) -> Result<(), WriteError> {
    writer.data_version::<T>();
    writer.array(items, |writer, item| item.write(writer))
}

fn read_items<T: Value, C: FromIterator<T>>(reader: &mut Reader) -> Result<C, ReadError> {
    let version = reader.data_version::<T>()?;
    reader.array()?.collect(|reader| T::read(reader, version))
}

pub(super) fn write_pairs<'a, K: Value + 'a, V: Value + 'a>(
    writer: &mut Writer,
    pairs: impl IntoIterator<Item = (&'a K, &'a V)>,
) -> Result<(), WriteError> {
    writer.data_version::<K>();
    writer.data_version::<V>();
    writer.array(pairs, |writer, (key, value)| key.write(writer).and_then(|()| value.write(writer)))
}

pub(super) fn read_pairs<K: Value, V: Value, C: FromIterator<(K, V)>>(
    reader: &mut Reader,
) -> Result<C, ReadError> {
    let (key, value) = (reader.data_version::<K>()?, reader.data_version::<V>()?);
    reader.array()?.collect(|reader| Ok((K::read(reader, key)?, V::read(reader, value)?)))
}
