use tilecraft_grid::*;

#[test]
fn a_tile_keeps_its_three_parts_in_32_bits() {
    assert_eq!(size_of::<Option<Tile>>(), 4);
    let last = KindId::from_index(KindId::COUNT - 1).unwrap();
    for turn in Orientation::all() {
        let tile = Tile::new(last).with_appearance(15).with_orientation(turn);
        assert_eq!((tile.kind(), tile.orientation(), tile.appearance()), (last, turn, 15));
        assert_eq!(Tile::from_bits(tile.to_bits()), Some(tile));
    }
    assert_eq!([0, 49, 1 << 10].map(Tile::from_bits), [None; 3]);
}

#[test]
fn a_table_keeps_ids_and_refuses_bad_kinds() {
    let mut kinds = KindTable::new();
    let rock = kinds.add(Kind::new("rock", Look::Placeholder)).unwrap();
    assert_eq!(kinds.add(Kind::new("rock", Look::Placeholder)), Err(KindError::Duplicate("rock".into())));
    let cube = Kind::new("rock", Look::Cube(Cube::solid(MaterialId(0))));
    assert_eq!(kinds.set(cube.clone()), Err(KindError::UnknownMaterial("rock".into())));
    kinds.set_material(Material::new("grey", [9, 9, 9, 255])).unwrap();
    assert_eq!(kinds.set(cube.clone()), Ok(rock));
    assert_eq!(kinds[rock], cube);
}

#[test]
fn a_turned_cube_carries_its_materials_and_corners() {
    let mut corners = Corners::PLAIN.to_array();
    corners[7] = [4, 1, 3];
    let cube =
        Cube { materials: [0, 1, 2, 3, 4, 5].map(MaterialId), corners: Corners::new(corners).unwrap() };
    let turned = cube.turned(Orientation::turn_y(1));
    assert_eq!(turned.material(Face::PosX), cube.material(Face::PosZ));
    assert_eq!(turned.corners.to_array()[3], [3, 1, 0]);
    for turn in Orientation::all() {
        assert_eq!(cube.turned(turn).turned(turn.inverse()), cube);
        assert!(Corners::PLAIN.turned(turn).is_plain());
    }
}

#[test]
fn a_footprint_turns_about_its_anchor() {
    let house = Kind::new("house", Look::Placeholder).with_footprint([2, 1, 3]);
    assert_eq!(
        house.cells_at(CellPos::ZERO, Orientation::turn_y(1)),
        Some(CellBox::new([0, 0, -1], [2, 0, 0]))
    );
    assert_eq!(house.cells_at([i32::MAX, 0, 0].into(), Orientation::IDENTITY), None);
}

#[test]
fn a_wall_between_two_cells_has_one_owner() {
    assert_eq!(Slot::on_face([0, 0, 0].into(), Face::PosX), Slot::on_face([1, 0, 0].into(), Face::NegX));
    assert_eq!(Slot::on_face([0, 0, 0].into(), Face::NegZ), Slot::on_face([0, 0, -1].into(), Face::PosZ));
    assert_eq!(Slot::ALL.map(|slot| Slot::from_name(slot.name())), Slot::ALL.map(Some));
}
