//! How to read files from static web hosts, with any [`Transport`]: ranges, versions, retries, and where assets lie.
//!
//! Nothing here opens a connection. The module `http` has a transport that blocks, and a program in a browser makes one
//! of `fetch`.

mod address;
mod file;
mod folder;
mod request;

pub use file::File;
pub use folder::Folder;
pub use request::{Answer, Failure, Request, Retries, Transport};
