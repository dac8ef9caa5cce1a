//! Opening a world by place, and finding objects that may not be in memory.

use super::World;
use crate::{WorldError, WorldView};
use tilecraft_brush::Rect;
use tilecraft_codec::file::{FileReader, WorldFile};
use tilecraft_morsels::{ObjectId, ObjectRef, Query};
use tilecraft_store::{Contents, Opening, Store};
use tilecraft_tileset::{Tileset, TilesetError};
#[cfg(feature = "fs")]
use {std::path::Path, tilecraft_document as document};

impl World {
    /// Like [`open`](Self::open), at about the same cost however large the world is. The index of chunks, the brushes,
    /// the pins and the placed objects are loaded where they are needed, as cells are, and freed again.
    ///
    /// [`objects`](Self::objects), [`brushes`](Self::brushes) and [`placed_in`](Self::placed_in) have only what is in
    /// memory. Any read that can fail, and any edit, fails with [`WorldError::NotLoaded`] where it would otherwise take
    /// something for absent, so make them inside [`blocking`](Self::blocking).
    ///
    /// # Errors
    /// As for `open`.
    #[cfg(feature = "fs")]
    pub fn open_by_place(path: impl AsRef<Path>) -> Result<Self, WorldError> {
        Ok(document::open_store(path.as_ref(), Opening::ByPlace)?.into())
    }

    /// [`open_read_only`](Self::open_read_only), [by place](Self::open_by_place).
    ///
    /// # Errors
    /// As for `open_read_only`.
    #[cfg(feature = "fs")]
    pub fn open_read_only_by_place(path: impl AsRef<Path>) -> Result<Self, WorldError> {
        Ok(document::open_store_read_only(path.as_ref(), Opening::ByPlace)?.into())
    }

    /// [`from_file`](Self::from_file), [by place](Self::open_by_place).
    ///
    /// # Errors
    /// As for `from_file`.
    pub fn from_file_by_place(
        file: WorldFile,
        tileset: impl FnOnce(&str) -> Result<Tileset, TilesetError>,
    ) -> Result<Self, WorldError> {
        Ok(Store::from_file(file, Opening::ByPlace, tileset)?.into())
    }

    /// [`from_reader`](Self::from_reader), [by place](Self::open_by_place).
    ///
    /// ```
    /// use tilecraft::codec::file::MemoryStorage;
    /// use tilecraft::{Tileset, World, WorldError, script};
    ///
    /// let mut world = World::new();
    /// let chests: String = (0..2000).map(|n| format!("object chest{n} chest {},1,0\n", n * 10)).collect();
    /// script::run_blocking(&mut world, &chests)?;
    /// world.save_to(MemoryStorage::new())?;
    ///
    /// let mut world = World::from_reader_by_place(world.reader().unwrap().clone(), |_| Ok(Tileset::starter()))?;
    /// assert!(matches!(world.objects_named("chest7"), Err(WorldError::NotLoaded(_))));
    /// assert_eq!(world.blocking(|world| Ok(world.objects_named("chest7")?.len()))?, 1);
    /// assert!(world.objects().len() < 1000);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// As for `from_reader`.
    pub fn from_reader_by_place(
        reader: FileReader,
        tileset: impl FnOnce(&str) -> Result<Tileset, TilesetError>,
    ) -> Result<Self, WorldError> {
        Ok(Store::from_reader(reader, Opening::ByPlace, tileset)?.into())
    }

    /// Makes a world that was opened [by place](Self::open_by_place) what it would be had it been opened whole. It does
    /// nothing to any other.
    ///
    /// # Errors
    /// If the file cannot be read or is damaged.
    pub fn load_all_blocking(&mut self) -> Result<(), WorldError> {
        Ok(self.with_store(Store::load_all_blocking)?)
    }

    /// [`load_all_blocking`](Self::load_all_blocking), for the objects alone. The index of chunks is still read by place.
    ///
    /// # Errors
    /// As for that.
    pub fn load_all_objects_blocking(&mut self) -> Result<(), WorldError> {
        Ok(self.with_store(Store::load_all_objects_blocking)?)
    }

    /// Loads the brushes, pins and placed objects that can matter to some columns, and no cells.
    ///
    /// # Errors
    /// If they cannot be read or made, or a generator would lay more than can be gone through.
    pub fn load_objects_blocking(&mut self, columns: Rect) -> Result<(), WorldError> {
        columns.cells().map_or(Ok(()), |area| self.contents().check_bounded(area))?;
        self.load_blocking(&self.contents().lacking(self.contents().brushes_in(columns)))
    }

    /// Loads the index of some columns.
    pub(crate) fn load_index_blocking(&mut self, columns: Rect) -> Result<(), WorldError> {
        self.load_blocking(&self.contents().lacking(self.contents().unlisted(columns)))
    }

    /// Loads the index and the stored objects of some columns, for a job that goes through all that is there.
    pub(crate) fn load_outline_blocking(&mut self, columns: Rect) -> Result<(), WorldError> {
        self.load_blocking(&self.contents().lacking(self.contents().outline(columns)))
    }

    /// Runs a call. If it lacks something and has edited nothing, the next call gets the same new ids.
    pub(super) fn attempt<T>(
        &mut self,
        call: impl FnOnce(&mut Self) -> Result<T, WorldError>,
    ) -> Result<T, WorldError> {
        let (start, edits) = (self.ids.begin(), self.store.edits());
        let result = call(self);
        let is_in_vain = matches!(result, Err(WorldError::NotLoaded(_))) && self.store.edits() == edits;
        self.ids.end(start, is_in_vain && self.store.is_by_place());
        result
    }
}

macro_rules! lookups {
    ($world:ty) => {
        impl $world {
            /// The stored object with this id, if there is one.
            ///
            /// # Errors
            /// If it may be in a region that is not loaded, or is damaged.
            pub fn object(&self, id: ObjectId) -> Result<Option<ObjectRef<'_>>, WorldError> {
                Ok(answering(self.contents(), &Query::Object(id))?.object(id))
            }

            /// The stored objects that have this name, brushes included, in order of id.
            ///
            /// # Errors
            /// If any may be in a region that is not loaded, or is damaged.
            pub fn objects_named(&self, name: &str) -> Result<Vec<ObjectRef<'_>>, WorldError> {
                Ok(answering(self.contents(), &Query::Named(name.into()))?.named(name).collect())
            }

            /// The stored objects of one type, in order of id. Of generated brushes it has those in memory.
            ///
            /// # Errors
            /// As for [`objects_named`](Self::objects_named).
            pub fn objects_of_type(&self, type_name: &str) -> Result<Vec<ObjectRef<'_>>, WorldError> {
                Ok(answering(self.contents(), &Query::OfType(type_name.into()))?.of_type(type_name).collect())
            }
        }
    };
}

lookups!(World);
lookups!(WorldView);

fn answering<'a>(
    contents: &'a Contents,
    query: &Query,
) -> Result<&'a tilecraft_morsels::Snapshot, WorldError> {
    Ok(contents.require_answer(query).map(|()| contents.objects())?)
}
