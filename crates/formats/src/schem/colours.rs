//! The colours of blocks, from the words in their names. So a block of a later game version or of a mod
//! mostly gets the colour of its material.

type Colour = [u8; 4];
/// Colours as `0xRRGGBB`, each with the words that it is for.
type Table = [(u32, &'static str)];

const DYES: &Table = &[
    (0x3AAFD9, "light_blue"),
    (0x8E8E86, "light_gray"),
    (0xE9ECEC, "white"),
    (0xF07613, "orange"),
    (0xBD44B3, "magenta"),
    (0xF8C527, "yellow"),
    (0x70B919, "lime"),
    (0xED8DAC, "pink"),
    (0x3E4447, "gray"),
    (0x158991, "cyan"),
    (0x792AAC, "purple"),
    (0x35399D, "blue"),
    (0x724728, "brown"),
    (0x546D1B, "green"),
    (0xA12722, "red"),
    (0x1D1D21, "black"),
];

/// What takes the colour of a dye in its name.
const DYED: &str =
    "wool carpet concrete terracotta glass bed banner shulker_box candle tulip mushroom orchid";
const CLAY: u32 = 0x985E43;

/// The first match counts, so the more particular words come first.
const MATERIALS: &Table = &[
    (0xE5ADC2, "cherry_leaves petals peony lilac allium spore_blossom"),
    (0x3D6140, "spruce_leaves"),
    (0x6C9A4A, "birch_leaves"),
    (0x47802B, "leaves vine vines azalea lily_pad sapling bush dripleaf cactus kelp seagrass pickle"),
    (0x6A9C3F, "grass fern sugar_cane melon carrots potatoes beetroots pumpkin_stem slime leaf_litter"),
    (0x6B7A58, "mossy"),
    (0x5A6E2D, "moss lichen"),
    (0xB0180C, "redstone_block redstone_wire redstone_torch redstone_wall_torch tnt poppy rose"),
    (0x9FD0C4, "sea_lantern beacon conduit"),
    (0xFFD27A, "torch lantern glowstone shroomlight froglight lamp candle end_rod light"),
    (0xE2661A, "lava magma fire campfire"),
    (0xF4D83F, "dandelion sunflower gold bell sponge light_weighted"),
    (0xE8E8DE, "daisy bluet valley cobweb tripwire target bone skull head cake mushroom_stem"),
    (0x5670D6, "cornflower pitcher"),
    (0xE08A2B, "torchflower eyeblossom"),
    (0xB9886A, "command_block"),
    (0xD5D2B0, "turtle_egg sniffer_egg frogspawn"),
    (0x4A4E55, "crafter vault heavy_core creaking_heart"),
    (0xB5621F, "red_sand red_sandstone"),
    (0xDBCFA0, "sand sandstone end_stone scaffolding"),
    (0x4E3D30, "soul mud podzol"),
    (0x86603F, "dirt farmland rooted hanging_roots"),
    (0x6F6265, "mycelium"),
    (0x301A1E, "nether_brick nether_bricks netherite ancient_debris"),
    (0x6F2A2A, "netherrack nether_wart nylium"),
    (0x2C272D, "blackstone coal_block"),
    (0x4B4B4F, "deepslate basalt bedrock anvil cauldron hopper spawner chain furnace smoker observer"),
    (0x161022, "obsidian dragon_egg end_portal end_gateway ender_chest respawn_anchor"),
    (0x0D2A33, "sculk"),
    (0x956756, "granite dripstone"),
    (0xC6C6C4, "diorite calcite"),
    (0xEBE5DE, "quartz"),
    (0xF4FAFA, "snow"),
    (0x92B8FA, "ice"),
    (0x63A597, "prismarine"),
    (0x4FA285, "oxidized weathered"),
    (0xC06C50, "copper lightning_rod"),
    (0xA97DA9, "purpur chorus shulker_box"),
    (0x8662BF, "amethyst nether_portal"),
    (
        0x828282,
        "ore stone cobblestone andesite gravel tuff lodestone grindstone stonecutter dispenser dropper",
    ),
    (0x9A8F86, "piston repeater comparator lever rail detector brewing_stand"),
    (0xD8D8D8, "iron heavy_weighted"),
    (0x62DBD6, "diamond"),
    (0x2ACB57, "emerald"),
    (0x1F438C, "lapis"),
    (0xA0A6B3, "clay"),
    (0x966153, "brick bricks flower_pot pot resin"),
    (CLAY, "terracotta"),
    (0xC67619, "pumpkin honey honeycomb"),
    (0xB99A26, "hay wheat bee_nest"),
    (0xCF5B9F, "coral"),
    (0xD8D7D2, "birch_log birch_wood pale_oak"),
    (0x432B14, "dark_oak"),
    (0x3F2A14, "spruce_log spruce_wood"),
    (0x6D5533, "oak_log oak_wood jungle_log jungle_wood cocoa"),
    (0x735531, "spruce barrel composter jukebox note_block"),
    (0xC4B27B, "birch"),
    (0xA07351, "jungle"),
    (0xA85A32, "acacia"),
    (0x763631, "mangrove"),
    (0xE2B2AC, "cherry"),
    (0xB4A845, "bamboo"),
    (0x653147, "crimson weeping"),
    (0x2B6963, "warped twisting nether_sprouts"),
    (
        0xA2834F,
        "oak planks log wood wooden chest table bookshelf ladder lectern loom beehive sign fence door",
    ),
];

/// Whether `words` are whole words of `block`.
fn has(block: &str, words: &str) -> bool {
    let at_edge = |byte: Option<&u8>| byte.is_none_or(|&byte| byte == b'_');
    block.match_indices(words).any(|(at, _)| {
        at_edge(block.as_bytes()[..at].last()) && at_edge(block.as_bytes().get(at + words.len()))
    })
}

fn find(table: &Table, block: &str) -> Option<u32> {
    table.iter().find(|(_, words)| words.split(' ').any(|word| has(block, word))).map(|entry| entry.0)
}

pub(super) fn rgba(rgb: u32, alpha: u8) -> Colour {
    (rgb << 8 | u32::from(alpha)).to_be_bytes()
}

/// A block's colour, and that of its top if it differs. The name has no namespace.
pub(super) fn colours_of(block: &str) -> Option<(Colour, Option<Colour>)> {
    let opaque = |rgb| rgba(rgb, u8::MAX);
    let dye = find(DYES, block).filter(|_| DYED.split(' ').any(|word| has(block, word)));
    let colour = match (block, dye) {
        ("grass_block", _) => return Some((opaque(0x7A6A3E), Some(opaque(0x74A64A)))),
        ("dirt_path" | "grass_path", _) => return Some((opaque(0x86603F), Some(opaque(0x9A7F46)))),
        ("water", _) => rgba(0x3F76E4, 0xB4),
        (_, dye) if has(block, "glass") => rgba(dye.unwrap_or(0xC4E4EC), 0x70),
        // The clay shows through the dye.
        (_, Some(dye)) if has(block, "terracotta") => opaque((dye >> 1 & 0x7F7F7F) + (CLAY >> 1 & 0x7F7F7F)),
        (_, Some(dye)) => opaque(dye),
        _ => opaque(find(MATERIALS, block)?),
    };
    Some((colour, None))
}
