//! The mesher, by case and against a naive one.

mod cases;
mod levels;
mod naive;
mod scene;
mod shapes;
mod smooth;
mod triangles;
