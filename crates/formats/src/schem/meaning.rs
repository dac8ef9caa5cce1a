//! What a block is to brushes, walkers and games.

use super::state::State;

/// What only tells the game something, and is not seen in play.
const TECHNICAL: &str =
    "structure_void barrier light structure_block jigsaw moving_piston test_block test_instance_block";
/// What plants grow on.
const SOIL: &str = "grass_block dirt podzol mycelium moss_block mud nylium";
/// The rest of what the land is made of.
const TERRAIN: &str = "stone granite diorite andesite deepslate tuff calcite bedrock dripstone_block infested_stone \
    infested_deepslate sandstone red_sandstone terracotta clay snow_block powder_snow packed_ice blue_ice dirt_path \
    grass_path farmland netherrack soul_soil basalt smooth_basalt blackstone magma_block end_stone sculk \
    ancient_debris muddy_mangrove_roots limestone";
/// What holds water without saying so.
const SUBMERGED: &str = "kelp kelp_plant seagrass tall_seagrass";
/// The endings of whole blocks that grow.
const GROWN: &str = "leaves log wood stem hyphae wart_block mushroom_block coral_block shroomlight pumpkin melon \
    mangrove_roots";

pub(super) fn is_air(state: &State<'_>) -> bool {
    state.is_vanilla("air cave_air void_air")
}

pub(super) fn is_technical(state: &State<'_>) -> bool {
    state.is_vanilla(TECHNICAL)
}

pub(super) fn is_water(state: &State<'_>) -> bool {
    state.is_vanilla("water flowing_water bubble_column")
}

pub(super) fn is_liquid(state: &State<'_>) -> bool {
    is_water(state) || state.is_vanilla("lava flowing_lava")
}

/// Living coral, sea pickles and conduits are waterlogged unless they say otherwise.
pub(super) fn stands_in_water(state: &State<'_>) -> bool {
    let is_so_by_default = state.ends_in("coral coral_fan coral_wall_fan sea_pickle conduit");
    state.has("waterlogged")
        || state.is_vanilla(SUBMERGED)
        || is_so_by_default && state.get("waterlogged").is_empty()
}

/// Before 1.13 a grass block had the name that the plant had after it.
pub(super) fn is_grass_block(state: &State<'_>) -> bool {
    state.ends_in("grass_block") || state.is("grass") && !state.get("snowy").is_empty()
}

/// Its tags. `is_whole` is whether it fills its cell.
pub(super) fn tags(state: &State<'_>, is_whole: bool, is_passable: bool) -> Vec<&'static str> {
    let is_grown = state.ends_in(GROWN) && !state.block.starts_with("stripped_");
    let mut tags = match state {
        _ if is_water(state) => vec!["water"],
        // Roads bridge it, and walkers keep out of it.
        _ if is_liquid(state) => vec!["water", "lava"],
        _ if is_passable && stands_in_water(state) => vec!["water"],
        _ if is_passable => Vec::new(),
        _ if state.is("packed_mud") || state.block.starts_with("potted_") => vec!["not-ground", "building"],
        _ if is_whole && (state.ends_in(SOIL) || is_grass_block(state)) => vec!["ground", "soil"],
        _ if is_whole && (state.is(TERRAIN) || state.ends_in("ore sand gravel")) => vec!["ground"],
        _ if is_grown
            || state.ends_in("cactus bamboo azalea dripleaf chorus_plant chorus_flower lily_pad cocoa") =>
        {
            vec!["not-ground", "plant"]
        }
        _ if state.ends_in("ice snow dripstone amethyst_bud amethyst_cluster") => vec!["not-ground"],
        _ => vec!["not-ground", "building"],
    };
    tags.extend(is_passable.then_some("passable"));
    tags.extend(stands_in_water(state).then_some("waterlogged"));
    // Its leaf leaves the middle of the cell free.
    tags.extend((state.ends_in("door") && !state.has("open")).then_some("blocking"));
    tags
}
