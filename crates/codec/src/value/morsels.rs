//! [`Value`] for the repos of `tilecraft-morsels`.

use crate::{FROZEN, ReadError, Reader, Value, WriteError, Writer};
use std::hash::Hash;
use tilecraft_morsels::{Id, KeyedRepo, Repo};

impl<T> Value for Id<T> {
    const VERSION: u16 = FROZEN;

    fn write(&self, writer: &mut Writer) -> Result<(), WriteError> {
        writer.value(&self.to_raw())
    }

    fn read(reader: &mut Reader, _: u16) -> Result<Self, ReadError> {
        reader.u32().map(Self::from_raw)
    }
}

/// The next id is saved too, so that the id of a deleted entity is not handed out again.
impl<T: Value> Value for Repo<T> {
    const VERSION: u16 = FROZEN;

    fn write(&self, writer: &mut Writer) -> Result<(), WriteError> {
        writer.u64(self.next_id());
        writer.data_version::<T>();
        writer.array(self.iter(), |writer, entity| {
            writer.u32(entity.id().to_raw());
            entity.value().write(writer)
        })
    }

    fn read(reader: &mut Reader, _: u16) -> Result<Self, ReadError> {
        let (mut repo, version) = (Self::with_next_id(reader.u64()?), reader.data_version::<T>()?);
        reader.array()?.collect::<(), ()>(|reader| {
            let (id, value) = (reader.value()?, T::read(reader, version)?);
            repo.add(id, value).map_err(|error| reader.invalid(error.to_string()))
        })?;
        Ok(repo)
    }
}

/// Entities load in the order in which they were saved.
impl<K: Value + Hash + Eq, T: Value> Value for KeyedRepo<K, T> {
    const VERSION: u16 = FROZEN;

    fn write(&self, writer: &mut Writer) -> Result<(), WriteError> {
        super::standard::write_pairs(writer, self.iter().map(|entity| (entity.id(), entity.value())))
    }

    fn read(reader: &mut Reader, _: u16) -> Result<Self, ReadError> {
        let (address, mut repo) = (reader.address(), Self::new());
        let pairs: Vec<(K, T)> = super::standard::read_pairs(reader)?;
        repo.add_many(pairs).map_err(|_| ReadError::invalid(address, "a repo has a key twice"))?;
        Ok(repo)
    }
}
