//! The brushes through their public API, with the starter styles on made-up kinds.

mod along;
mod areas;
mod bad_input;
mod custom;
mod detail;
mod edits;
mod heights;
mod incremental;
mod large;
mod marks;
mod paths;
mod rooms;
mod routes;
mod site;
