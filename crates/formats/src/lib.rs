//! Other tools' files.

#[cfg(feature = "vox")]
pub mod vox;
