//! Who else is editing, and where.

use tilecraft_codec::{ReadError, Reader, Writer};

/// One connection to a hub. A client that returns has a new one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PeerId(pub(crate) u64);

/// What a client shows the others of itself. It is never saved.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Presence {
    name: String,
    cursor: Option<[f64; 3]>,
}

impl Presence {
    /// The most characters in a name.
    pub const MAX_NAME: usize = 64;

    /// The name loses its control characters, and is cut to length. A cursor is a point, in cells; one
    /// that is not finite counts as none.
    pub fn new(name: &str, cursor: Option<[f64; 3]>) -> Self {
        Self {
            name: name.chars().filter(|char| !char.is_control()).take(Self::MAX_NAME).collect(),
            cursor: cursor.filter(|point| point.iter().all(|part| part.is_finite())),
        }
    }

    /// The name that its user chose. Nothing vouches for it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Where its user is pointing.
    pub fn cursor(&self) -> Option<[f64; 3]> {
        self.cursor
    }

    pub(crate) fn write(&self, writer: &mut Writer) {
        writer.text(&self.name);
        writer.bool(self.cursor.is_some());
        self.cursor.into_iter().flatten().for_each(|part| writer.f64(part));
    }

    pub(crate) fn read(reader: &mut Reader) -> Result<Self, ReadError> {
        let name = reader.text()?.to_owned();
        let cursor = if reader.bool()? { Some([reader.f64()?, reader.f64()?, reader.f64()?]) } else { None };
        Ok(Self::new(&name, cursor))
    }
}
