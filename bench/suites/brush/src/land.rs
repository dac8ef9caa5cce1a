//! The starter styles, and hilly ground to put them on.

use std::collections::BTreeMap;
use std::sync::LazyLock;
use tilecraft_brush::{MemoryBase, Rect, Rules, Style};
use tilecraft_grid::{CellBox, ChunkSize, Kind, KindTable, Look, Slot};

const STARTER_STYLES: &str = include_str!("../../../../crates/tileset/src/starter/styles.toml");

/// The `road` and `forest` styles, and kinds for them. A house is there too, since any kind with a
/// footprint makes detail look farther.
pub(crate) fn rules() -> Rules {
    let mut kinds = KindTable::new();
    for (names, tags) in [
        ("grass dirt", "ground soil"),
        ("road.end road.straight road.corner road.tee road.cross road.ramp road.bridge crossing", "road"),
        ("tree.pine tree.oak tree.birch", "tree"),
        ("rock.large pier fallback house", "other"),
    ] {
        for name in names.split(' ') {
            let kind = Kind::new(name, Look::Model(vec![String::new(); 3])).with_tags(tags.split(' '));
            kinds
                .add(kind.with_footprint(if name == "house" { [2, 1, 3] } else { [1; 3] }))
                .expect("a new name");
        }
    }
    let file: BTreeMap<String, BTreeMap<String, Style>> =
        toml::from_str(STARTER_STYLES).expect("valid styles");
    Rules::new(kinds, ["road", "forest"].map(|name| (name, &file["styles"][name])))
        .expect("all kinds are there")
}

/// The surface of the *terrain* data set, mirrored at its borders to fill `columns`.
pub(crate) fn ground(kinds: &KindTable, columns: Rect) -> MemoryBase {
    static HEIGHTS: LazyLock<Vec<[i32; 512]>> = LazyLock::new(|| {
        let mut heights = vec![[0; 512]; 512];
        for ([x, y, z], _) in tilecraft_bench::data::terrain().filled() {
            let height = &mut heights[z as usize][x as usize];
            *height = y.max(*height);
        }
        heights
    });
    let mirror = |value: i32| value.rem_euclid(1024).min(1023 - value.rem_euclid(1024)) as usize;
    let [grass, dirt] = ["grass", "dirt"].map(|name| kinds.find(name).map(Into::into));
    let mut base = MemoryBase::new(ChunkSize::DEFAULT);
    for column in columns.columns() {
        let top = column.at(HEIGHTS[mirror(column.z)][mirror(column.x)]);
        base.fill(Slot::Body, CellBox::new(column.at(0), top), dirt).expect("a small fill");
        base.set(Slot::Body, top, grass);
    }
    base
}
