//! The brushes through their public API, with the starter styles on made-up kinds.

mod paths;
mod site;
