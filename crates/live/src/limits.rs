//! What a server takes from one client.

use std::time::Duration;

/// A server's limits. A [`Hub`](super::Hub) keeps to the first two, and its sockets to the others.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limits {
    /// The longest message from a client, and so the largest edit as encoded. 16 MiB by default.
    pub message_bytes: usize,
    /// The most cells in the chunks that one edit touches. 2²⁷ by default: 4,096 chunks of 32³.
    pub edit_cells: u64,
    /// How many messages of one client are taken in a second. One counts once more for every four chunks
    /// that it touches. A faster client is made to wait. 2,000 by default.
    pub messages_per_second: u32,
    /// The same for bytes. 16 MiB by default.
    pub bytes_per_second: u32,
    /// A client that falls this far behind in reading is dropped, and may return. 32 MiB by default.
    pub backlog_bytes: usize,
    /// The most clients at once. 256 by default.
    pub clients: usize,
    /// How long a connection may stay without showing the token. 10 seconds by default.
    pub join_time: Duration,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            message_bytes: 16 << 20,
            edit_cells: 1 << 27,
            messages_per_second: 2000,
            bytes_per_second: 16 << 20,
            backlog_bytes: 32 << 20,
            clients: 256,
            join_time: Duration::from_secs(10),
        }
    }
}
