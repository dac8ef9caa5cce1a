//! Models, textures and other files, from a folder, embedded bytes or the web alike.
//!
//! ```
//! use tilecraft_stream::asset::{AssetEvent, AssetPath, Embedded, Loader};
//! use tilecraft_stream::{Budget, Workers};
//!
//! let (tree, rock) = (AssetPath::new("models/tree.txt")?, AssetPath::new("models/rock.txt")?);
//! let source = Embedded::new().with(tree.clone(), "a tree");
//! let mut loader = Loader::new(source, Workers::blocking(), "?".to_owned(), |_, bytes, _| {
//!     Ok(String::from_utf8(bytes.to_vec())?)
//! });
//!
//! loader.preload([tree.clone(), rock.clone()]);
//! while !loader.progress().is_done() {
//!     // Once a frame:
//!     for event in loader.update(Budget::count(1)) {
//!         if let AssetEvent::Failed(error) = event {
//!             assert_eq!(error.path, rock);
//!         }
//!     }
//! }
//! assert_eq!(**loader.get(&tree).unwrap(), "a tree");
//! assert_eq!(**loader.get(&rock).unwrap(), "?");
//! # Ok::<(), tilecraft_stream::asset::PathError>(())
//! ```

mod loader;
mod path;
mod source;

pub use loader::{AssetError, AssetEvent, DecodeError, Loader, Progress};
pub use path::{AssetPath, PathError};
#[cfg(feature = "fs")]
pub use source::Folder;
pub use source::{AssetSource, Cached, Embedded, MAX_ASSET_BYTES};
