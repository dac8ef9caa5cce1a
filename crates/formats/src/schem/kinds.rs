//! A kind for each block state.

use super::colours::{colours_of, rgba};
use super::meaning;
use super::shapes::{self, Shape};
use super::state::State;
use crate::ImportError;
use crate::import::{Output, plain_name, quoted, stand_in_colour};
use std::collections::{BTreeSet, HashMap};
use tilecraft::grid::{Boxes, Corners, Cube, Cuboid, Face, Kind, KindError, KindTable, Look, Material};
use tilecraft::{CellPos, Tile};

const WATER: &str = "minecraft:water[level=0]";

/// What a block comes to in a world.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Block {
    Air,
    /// It leaves the world's cell as it is, even when air carves.
    Technical,
    Tile(Tile),
}

/// Turns the states of one file into tiles.
pub(super) struct Blocks {
    /// What the world calls a state, where that is not the state's one name.
    spellings: HashMap<String, String>,
    unknown: BTreeSet<String>,
    technical: BTreeSet<String>,
    left_out: u64,
}

impl Blocks {
    pub(super) fn new(out: &mut Output<'_>) -> Self {
        out.marks_air = true;
        let names =
            out.known.kinds.iter().map(|(_, kind)| &kind.name).filter(|name| name.contains([':', '[']));
        let spellings = names.map(|name| (State::parse(name).to_string(), name.clone()));
        let spellings = spellings.filter(|(name, _)| out.known.kinds.find(name).is_none()).collect();
        let (unknown, technical, left_out) = Default::default();
        Self { spellings, unknown, technical, left_out }
    }

    pub(super) fn define(&mut self, state: &str, table: &mut KindTable) -> Result<Block, KindError> {
        let state = State::parse(state);
        if meaning::is_air(&state) {
            return Ok(Block::Air);
        } else if meaning::is_technical(&state) {
            self.technical.insert(state.id());
            return if state.has("waterlogged") { self.define(WATER, table) } else { Ok(Block::Technical) };
        }
        let name = plain_name(&state.to_string());
        let name = self.spellings.get(&name).cloned().unwrap_or(name);
        if let Some(kind) = table.find(&name) {
            return Ok(Block::Tile(kind.into()));
        }
        let mut cube = self.cube(&state, table)?;
        let shape = shapes::of(&state);
        let is_passable = meaning::is_liquid(&state) || shape.as_ref().is_some_and(|own| own.is_passable);
        let tags = meaning::tags(&state, shape.is_none(), is_passable);
        let look = match shape {
            Some(shape) => Look::Boxes(self.boxes(&state, &shape, cube, table)?),
            None if meaning::is_liquid(&state) => {
                // Levels 1 to 7 run ever lower, and those above them fall.
                let height =
                    [4, 3, 3, 2, 2, 2, 1, 1].get(usize::from(state.count("level", 0, 15))).unwrap_or(&4);
                let corners = Corners::PLAIN.to_array().map(|[x, y, z]| [x, y.min(*height), z]);
                cube.corners = Corners::new(corners).unwrap_or_default();
                Look::Cube(cube)
            }
            None => Look::Cube(cube),
        };
        table.add(Kind::new(name, look).with_tags(tags)).map(|kind| Block::Tile(kind.into()))
    }

    /// All the states of a block share its materials, and all water has one, so that it has no faces inside it.
    fn cube(&mut self, state: &State<'_>, table: &mut KindTable) -> Result<Cube, KindError> {
        let state = if meaning::is_water(state) { &State::parse(WATER) } else { state };
        let (id, block) = match state.get("color") {
            _ if state.is("grass") && meaning::is_grass_block(state) => {
                (state.id() + "_block", "grass_block".into())
            }
            // Before 1.13 a dye was a property.
            dye if !dye.is_empty() => (format!("{}.{dye}", state.id()), format!("{dye}_{}", state.block)),
            _ => (state.id(), state.block.to_owned()),
        };
        let (side, top) = colours_of(&block).unwrap_or_else(|| {
            self.unknown.insert(state.id());
            (stand_in_colour(&id), None)
        });
        let mut cube = Cube::solid(table.set_material(Material::new(plain_name(&id), side))?);
        if let Some(top) = top {
            cube.materials[Face::PosY.index()] =
                table.set_material(Material::new(plain_name(&id) + ".top", top))?;
        }
        Ok(cube)
    }

    fn boxes(
        &mut self,
        state: &State<'_>,
        shape: &Shape,
        cube: Cube,
        table: &mut KindTable,
    ) -> Result<Boxes, KindError> {
        let liquid =
            meaning::stands_in_water(state).then(|| self.cube(&State::parse(WATER), table)).transpose()?;
        let boxes = shape.boxes.iter().map(|&(cuboid, stuff)| {
            let material =
                stuff.map(|(name, colour)| Material::new(format!("minecraft.{name}"), rgba(colour, u8::MAX)));
            Ok(Cuboid { material: material.map(|own| table.set_material(own)).transpose()?, ..cuboid })
        });
        let boxes = boxes.collect::<Result<_, KindError>>()?;
        Ok(Boxes { cube: Cube { corners: shape.corners(), ..cube }, boxes, liquid })
    }

    /// Writes a run of one block along +x.
    pub(super) fn write(
        &mut self,
        block: Block,
        start: CellPos,
        length: u32,
        out: &mut Output<'_>,
    ) -> Result<(), ImportError> {
        match block {
            Block::Air => out.row_of_air(start, length),
            Block::Tile(tile) => out.row(start, length, tile),
            Block::Technical => {
                self.left_out += u64::from(length);
                Ok(())
            }
        }
    }

    pub(super) fn notes(&self, out: &mut Output<'_>) {
        let example = |ids: &BTreeSet<String>| quoted(ids.first().map_or("", String::as_str));
        out.note_count(self.left_out, |count| {
            format!("left out {count} technical block(s), such as {}", example(&self.technical))
        });
        out.note_count(self.unknown.len() as u64, |count| {
            format!(
                "{count} block(s) that are not known, such as {}, have stand-in colours",
                example(&self.unknown)
            )
        });
    }
}
