//! The brushes through their public API, with the starter styles on made-up kinds.

mod along;
mod areas;
mod bad_input;
mod buildings;
mod corners;
mod custom;
mod detail;
mod edits;
mod heights;
mod incremental;
mod land;
mod large;
mod marks;
mod natural;
mod paths;
mod patterns;
mod roofs;
mod rooms;
mod routes;
mod site;
