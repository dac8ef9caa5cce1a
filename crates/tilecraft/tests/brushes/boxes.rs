//! A box takes the brushes, strokes and pins that are seen in it.

use crate::{cells_of, column, lawn, reopened, run, shown, tiles};
use tilecraft::codec::{from_bytes, to_bytes};
use tilecraft::{CellBox, Clipboard, View, World};

const ALL: &str = "path main road -9,0 9,0\npath brook river 0,-9 0,9\narea wood forest --circle 0,0 9
                   area pond lake --circle 15,15 3\narea hut room --rect -15,-15 -12,-12\narea glade none --circle 4,4 2
                   mask wood outside glade\npath spare rail 3,3 9,3\ndisable spare\npin 3,1,0 empty";

fn names(world: &World) -> String {
    let mut names: Vec<_> = world.brushes().brushes().iter().map(|brush| brush.name()).collect();
    names.sort_unstable();
    names.join(" ")
}

/// The brushes that a cut of the whole lawn takes at these heights, going by a copy that has been in a file.
fn taken(text: &str, low: i32, high: i32) -> String {
    let mut world = reopened(&mut lawn(text));
    let copy = world.blocking(|world| world.copy(CellBox::new([-30, low, -30], [30, high, 30]))).unwrap();
    assert_eq!(from_bytes::<Clipboard>(to_bytes(&copy).unwrap()).unwrap(), copy);
    let mut other = World::new();
    other.set_clipboard(copy);
    run(&mut other, "paste 0,0,0");
    names(&other)
}

#[test]
fn a_box_takes_the_brushes_that_are_seen_at_its_heights() {
    assert_eq!(taken(ALL, 20, 30), "");
    assert_eq!(taken(ALL, -9, -4), "");
    assert_eq!(taken(ALL, 0, 0), "brook pond");
    assert_eq!(taken(ALL, 1, 1), "glade hut main spare wood");
    assert_eq!(taken(ALL, i32::MIN / 2, i32::MAX / 2), names(&lawn(ALL)));
    let hill = "fill 0,1,-30 30,1,30 grass\npath main road -9,0 9,0\npath mixed road -9,1,5 9,5";
    assert_eq!([taken(hill, 0, 1), taken(hill, 0, 2)], ["", "main mixed"]);
}

#[test]
fn moving_a_roof_leaves_all_that_lies_below_it() {
    let roof = "fill -30,30,-30 30,30,30 ceiling";
    for verb in [
        "move -30,30,-30 30,31,30 100,30,0",
        "cut -30,30,-30 30,31,30",
        "prefab roof -30,30,-30 30,31,30\nplace a roof 0,50,0",
    ] {
        let mut seen = shown(&format!("{ALL}\n{roof}\n{verb}"));
        seen.retain(|(cell, _), _| cell[1] < 30);
        assert!(seen == shown(ALL), "{verb}");
    }
}

#[test]
fn a_box_takes_a_layers_strokes_one_by_one() {
    let strokes = "paint top 0,1,0 sand\npaint top 5,1,0 snow\npaint top 900000,1,0 snow";
    let after = |verbs: &str| {
        let mut world = lawn(&format!("{strokes}\n{verbs}"));
        (cells_of(&mut world, "sand"), cells_of(&mut world, "snow").len(), names(&world))
    };
    assert_eq!(after("move 0,1,0 1,1,1 5,1,0"), (vec![[5, 1, 0]], 1, "top".into()));
    assert_eq!(after("cut 0,1,0 1,1,1"), (vec![], 2, "top".into()));
    assert_eq!(after("copy 0,1,0 1,1,1\npaste 0,4,0"), (vec![[0, 1, 0], [0, 4, 0]], 2, "top top.2".into()));
    assert_eq!(after("prefab heap 0,1,0 1,1,1\nplace a heap 0,4,0").0, [[0, 1, 0], [0, 4, 0]]);
    assert!(tiles(&mut lawn(&format!("{strokes}\ncut 0,1,0 5,1,1\nundo")), View::Composed) == shown(strokes));
}

#[test]
fn a_pinned_tile_goes_with_the_box_in_which_it_is_seen() {
    let start = "path main road -9,0 9,0\npin 0,1,0 snow\nfill -30,1,-30 30,3,30 grass";
    let mut world = lawn(&format!("{start}\nmove 0,1,0 0,1,0 0,1,9"));
    assert_eq!(cells_of(&mut world, "snow"), [[0, 4, 0]]);
    run(&mut world, "move 0,4,0 0,4,0 0,7,9");
    assert_eq!([[0, 4, 0], [0, 4, 9]].map(|from| column(&mut world, from)), ["4 road.straight", "7 snow"]);
}

#[test]
fn a_masked_placement_looks_the_same_inside_a_prefab() {
    let start = "fill 0,1,0 5,1,5 sand\ncut 0,1,0 5,1,5\nprefab slab --clipboard\nplace a slab 0,1,0
                 area hole none --circle 2,2 1\nmask a outside hole";
    let nested = format!("{start}\ncut 0,1,0 5,1,5\nprefab ring --clipboard\nplace b ring 0,1,0");
    assert!(shown(&nested) == shown(start) && shown(&format!("{nested}\nunpack b")) == shown(start));
}
