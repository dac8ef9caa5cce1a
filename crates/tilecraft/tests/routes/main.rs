//! Routes and the graph of roads, through the public API.

mod changes;
mod ground;
mod random;
mod roads;

use tilecraft::nav::{Navigator, Route, Unit};
use tilecraft::{CellPos, World, script};

fn edit(world: &mut World, script: &str) {
    script::run_blocking(world, script).unwrap();
}

fn world_of(script: &str) -> World {
    let mut world = World::new();
    edit(&mut world, script);
    world
}

fn route(world: &World, unit: Unit, from: [i32; 3], to: [i32; 3]) -> Option<Route> {
    Navigator::of_view(world.view(), unit).unwrap().route(from, to).unwrap()
}

fn passes(route: &Route, cell: [i32; 3]) -> bool {
    route.cells().contains(&CellPos::from(cell))
}
