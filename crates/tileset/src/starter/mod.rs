//! The starter tileset, built by code so that it is always at hand.

mod bricks;
mod buildings;
mod curves;
mod dungeon;
mod furniture;
mod highway;
mod land;
mod masonry;
mod nature;
mod paths;
mod ramparts;
mod roofs;
mod sculpt;
mod streets;

use crate::Model;
use tilecraft_grid::{Collision, Cube, Face, Kind, KindError, KindTable, Look, Material, Slot};

mod colours {
    use super::sculpt::{Colour, rgb};

    pub(super) const GRASS: Colour = rgb(0x7CA648);
    pub(super) const GRASS_SIDE: Colour = rgb(0x668A42);
    pub(super) const DIRT: Colour = rgb(0x8E6E4A);
    pub(super) const STONE: Colour = rgb(0x8F8E8C);
    pub(super) const SAND: Colour = rgb(0xD2BF8E);
    pub(super) const SNOW: Colour = rgb(0xF2F5F9);
    pub(super) const WATER: Colour = [0x24, 0x8E, 0xB8, 0xB4];
}

/// The starter styles, as TOML.
pub(crate) const STYLES: &str = concat!(
    include_str!("styles.toml"),
    include_str!("streets.toml"),
    include_str!("buildings.toml"),
    include_str!("land.toml"),
    include_str!("curves.toml"),
);

/// Names a starter model as `starter:KIND/APPEARANCE`.
const PREFIX: &str = "starter:";

/// The name of the magenta box.
pub(crate) const FALLBACK: &str = "starter:fallback/0";

/// The starter kinds, apart from the models that are `left_out`.
pub(crate) fn kinds(left_out: &dyn Fn(&str) -> bool) -> Result<KindTable, KindError> {
    let mut table = KindTable::new();
    let soil = ["ground", "soil"].as_slice();
    for (name, colour, tags) in [
        ("dirt", colours::DIRT, soil),
        ("grass", colours::GRASS, soil),
        ("stone", colours::STONE, &["ground"]),
        ("sand", colours::SAND, &["ground"]),
        ("snow", colours::SNOW, &["ground"]),
        ("water", colours::WATER, &["water"]),
    ] {
        let mut cube = Cube::solid(table.set_material(Material::new(name, colour))?);
        if name == "grass" {
            let top = cube.material(Face::PosY);
            cube = Cube::solid(table.set_material(Material::new("grass.side", colours::GRASS_SIDE))?);
            cube.materials[Face::PosY.index()] = top;
        }
        let collision = if name == "water" { Collision::None } else { Collision::Box };
        table.add(
            Kind::new(name, Look::Cube(cube)).with_tags(tags.iter().copied()).with_collision(collision),
        )?;
    }
    for kind in model_kinds()
        .into_iter()
        .chain(dungeon::kinds())
        .chain(streets::kinds())
        .chain(land::kinds())
        .chain(buildings::kinds())
        .chain(curves::kinds())
    {
        if !left_out(&kind.name) {
            table.add(kind)?;
        }
    }
    bricks::add_kinds(&mut table)?;
    for cube in ["dirt", "grass", "stone", "sand", "snow"] {
        let (name, cube) = (format!("{cube}.smooth"), &table[table.find(cube).expect("it was added above")]);
        let top = cube.cube().expect("it is a cube").material(Face::PosY);
        if !left_out(&name) {
            table.add(Kind::new(name, Look::Smooth(top)).with_tags(cube.tags.clone()))?;
        }
    }
    Ok(table)
}

/// A kind whose models are built here.
fn model_kind(name: &str, appearances: usize) -> Kind {
    Kind::new(name, Look::Model((0..appearances).map(|look| format!("{PREFIX}{name}/{look}")).collect()))
}

fn model_kinds() -> Vec<Kind> {
    use Collision::{Box, Mesh, Ramp};
    let mut kinds = Vec::new();
    let mut add = |names: &str, tags: &str, collision, appearances: usize| {
        for name in names.split(' ') {
            let kind =
                model_kind(name, appearances).with_tags(tags.split_whitespace()).with_collision(collision);
            kinds.push(match name {
                "floor" => kind.with_slot(Slot::Floor),
                "ceiling" => kind.with_slot(Slot::Ceiling),
                "wall" | "doorway" => kind.with_slot(Slot::WallZ),
                "house" => kind.with_footprint([2, 1, 3]),
                _ => kind,
            });
        }
    };
    for way in ["road", "rail"] {
        add(&format!("{way}.end {way}.straight {way}.corner {way}.tee {way}.cross"), way, Mesh, 1);
        add(&format!("{way}.ramp"), way, Ramp, 1);
        add(&format!("{way}.bridge"), &format!("{way} bridge"), Mesh, 1);
    }
    add("crossing", "road rail", Mesh, 1);
    add("pier", "bridge", Box, 1);
    add("river.end river.straight river.corner river.tee river.cross river.fall", "river water", Mesh, 1);
    add("paving paving.edge paving.corner paving.inner", "road", Mesh, 1);
    add("paving.ramp", "road", Ramp, 1);
    add("slope", "slope", Ramp, 1);
    add("slope.outer slope.inner", "slope", Mesh, 1);
    add("floor ceiling wall", "building", Mesh, 1);
    add("doorway", "building", Collision::None, 1);
    add("stairs", "building", Ramp, 1);
    add("house", "building", Box, 3);
    add("tree.pine tree.oak tree.birch", "tree", Box, 3);
    add("rock.large", "rock", Box, 3);
    add("rock.small", "rock", Collision::None, 3);
    add("flower.red flower.yellow flower.white", "flower", Collision::None, 3);
    add("fallback", "", Box, 1);
    kinds
}

/// Builds the starter model with this name, if there is one.
pub(crate) fn model(name: &str) -> Option<Model> {
    let (kind, look) = name.strip_prefix(PREFIX)?.split_once('/')?;
    let look = look.parse().ok().filter(|&look| look < 3 || kind == "brick")?;
    let sculpt = match kind.split_once('.').unwrap_or((kind, "")) {
        ("road", piece) => paths::road_piece(piece),
        ("rail", piece) => paths::rail_piece(piece),
        ("river", piece) => paths::river_piece(piece),
        ("paving", piece) => paths::paving(piece),
        ("crossing", "") => Some(paths::crossing()),
        ("brick", "") => bricks::brick(look),
        ("pier", "") => Some(paths::pier()),
        ("tree", species) => nature::tree(species, look),
        ("rock", size) => nature::rock(size, look),
        ("flower", colour) => nature::flower(colour, look),
        ("plateau", piece) => land::plateau(piece, look),
        ("curve", piece) => curves::piece(piece),
        ("slope", piece) => nature::slope(piece),
        ("fallback", "") => Some(buildings::fallback()),
        _ => buildings::building(kind, look)
            .or_else(|| dungeon::model(kind))
            .or_else(|| streets::model(kind, look)),
    };
    sculpt.map(sculpt::Sculpt::finish)
}

/// What is drawn for a placeholder, or for a model that could not be loaded.
pub(crate) fn fallback_model() -> Model {
    buildings::fallback().finish()
}
