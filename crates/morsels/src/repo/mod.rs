//! Collections of entities, by counted id or by the caller's key.

mod counted;
mod entity;
mod keyed;
mod places;

pub use counted::{Renumbering, Repo, RepoError};
pub use entity::{Entity, Id};
pub use keyed::{DuplicateKey, KeyedRepo};
