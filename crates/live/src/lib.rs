//! Editing one world from many programs at once. `docs/live.md` describes the rules and the wire format.
//!
//! A [`Hub`] puts edits in order and saves them. Each [`Replica`] applies its own edits at once, and makes
//! them again on top of what the hub has ordered first. The two only trade messages: they use no socket,
//! thread or clock, so a browser can carry a replica's messages itself. With the feature `sockets`,
//! `Server` and `Client` carry them over WebSocket.
//!
//! ```
//! use tilecraft::codec::file::MemoryStorage;
//! use tilecraft::live::{Hub, Limits, Outgoing, Replica, Token};
//! use tilecraft::{Slot, Transaction, World};
//!
//! let (mut world, token) = (World::new(), Token::new("open-sesame")?);
//! world.save_to(MemoryStorage::new())?;
//! let mut hub = Hub::open(world, token.clone(), Limits::default(), 0x5EED)?;
//!
//! let peer = hub.connect();
//! hub.receive_blocking(peer, Replica::hello(&token));
//! let Some(Outgoing::Send(_, welcome)) = hub.save()?.pop() else { panic!() };
//! let mut replica = Replica::join(token, welcome, None)?;
//!
//! let grass = replica.world().tile("grass")?;
//! replica.apply("Paint", &Transaction::new().set(Slot::Body, [1, 2, 3], grass))?;
//! while let Some(message) = replica.next_message() {
//!     hub.receive_blocking(peer, message);
//! }
//! assert_eq!(hub.world().get(Slot::Body, [1, 2, 3])?, Some(&grass));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![cfg_attr(docsrs, feature(doc_cfg))]
#![warn(clippy::missing_errors_doc)]

mod error;
mod facts;
mod files;
mod hub;
mod limits;
#[cfg(feature = "sockets")]
mod net;
mod presence;
mod proposal;
mod replica;
mod token;
mod wire;

pub use error::LiveError;
pub use hub::{Hub, Outgoing};
pub use limits::Limits;
#[cfg(feature = "sockets")]
pub use net::{Client, Joining, Server};
pub use presence::{PeerId, Presence};
pub use replica::{EditId, Event, Replica};
pub use token::Token;
