//! Mistakes in edits, styles and stored objects, and the far ends of space.

use crate::site::{Site, cells_of, kinds, points, styles};
use tilecraft_brush::{BrushEdit, BrushError, Column, MAX_COORDINATE, Rect, Rules, Shape, Style};
use tilecraft_grid::{CellBox, Slot};
use tilecraft_morsels::Value;

#[test]
fn a_refused_edit_says_why() {
    let mut site = Site::flat("");
    site.path("road", "0,0 9,0").area("wood", "forest", "circle 0,0 5");
    let mut check = |steps: &dyn Fn(&mut BrushEdit<'_>) -> Result<(), BrushError>, expected: &str| {
        let message = site.try_edit(steps).unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    };
    for (name, style, through, expected) in [
        (
            "a",
            "forest",
            "0,0 1,0",
            "no style `forest` for a network; the tileset has: avenue, corridor, rail",
        ),
        ("road", "rail", "0,0 1,0", "has the style `road`, not `rail`"),
        ("wood", "road", "0,0 1,0", "`wood` is not a network"),
        ("", "road", "0,0 1,0", "needs a name"),
        ("a", "road", "", "two points"),
        ("a", "road", "3,3 3,3", "two points"),
        ("a", "road", "3,3 3,9,3", "3,9,3 and the point before it"),
        ("a", "road", "0,0 2147483647,0", "2147483647,0 lies more than"),
        ("a", "road", "0,0 5,-2147483648,0", "5,-2147483648,0 lies more than"),
    ] {
        check(&|edit| edit.add_path(name, style, &points(through)).map(drop), expected);
    }
    check(&|edit| edit.node_at("road", [8, 1]).map(drop), "no node at 8,1; the nearest is at 9,0");
    check(&|edit| edit.offset("road", [i32::MAX, 0, 0]), "lies more than");
    check(&|edit| edit.offset("wood", [0, 0, i32::MIN]), "lies more than");
    check(&|edit| edit.turn("road", Column::new(i32::MIN, i32::MAX), 1), "lies more than");
    check(&|edit| edit.reshape("wood", &Shape::circle([0, 0], u32::MAX)), "lies more than");
    check(&|edit| edit.reshape("wood", &Shape::Polygon(Vec::new())), "at least one column");
    check(&|edit| edit.set_mask("wood", "road", false), "`road` is not an area");
    check(&|edit| edit.rename("wood", "road"), "exists already");
    check(&|edit| edit.unpin([1, 2, 3]), "nothing is pinned");
}

#[test]
fn a_mistake_in_a_style_is_named() {
    for (keys, expected) in [
        ("type = 'path'\nstraight = 'raod'", "style `x`: `straight` names the kind `raod`"),
        ("type = 'path'", "style `x` needs `straight`"),
        ("type = 'path'\nstraight = 'pier'\nwidth = 3", "style `x` needs `surface`"),
        (
            "type = 'path'\nstraight = 'pier'\nreach = 4000000000",
            "`reach` is 4000000000, but must be from 1 to 64",
        ),
        ("type = 'detail'\nkinds = 'house'\ndensity = nan", "`density` is NaN"),
        ("type = 'detail'\nkinds = { kind = 'house', weight = 0 }", "needs `kinds`"),
        (
            "type = 'detail'\nkinds = { kind = 'tree.oak', appearance = 3 }",
            "`appearance` is 3, but must be from 0 to 2",
        ),
    ] {
        let message = Rules::new(kinds(), &styles(&format!("[styles.x]\n{keys}"))).unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
    let misspelt =
        toml::from_str::<Style>("type = 'detail'\nkinds = [{ kind = 'house', wieght = 2 }]").unwrap_err();
    assert!(misspelt.to_string().contains("unknown field `wieght`"), "{misspelt}");
}

#[test]
fn a_malformed_object_is_reported_and_comes_back_when_it_is_mended() {
    for (type_name, property, value, expected) in [
        ("brush.node", "at", Some(Value::from("1;2")), "`1;2` is not a point"),
        ("brush.node", "at", Some("2147483647,0".into()), "more than 1000000000 cells"),
        ("brush.edge", "from", None, "no `from` node"),
        ("brush.edge", "course", Some("spiral".into()), "`spiral` is not a course"),
        ("brush.network", "style", Some("forest".into()), "no style `forest`"),
        ("brush.network", "rank", Some(i64::MAX.into()), "`rank` is 9223372036854775807"),
        ("brush.area", "shape", Some("circle 0,0 4294967295".into()), "more than 1000000000 cells"),
        ("brush.area", "shape", Some("cells 5..1,0".into()), "`5..1,0` is not a run"),
        ("brush.area", "name", Some("road".into()), "same name"),
        ("brush.pin", "kind", Some("unicorn".into()), "pin at 3,5,3: the tileset has no kind `unicorn`"),
        ("brush.pin", "appearance", Some(16.into()), "`appearance` is 16"),
        ("brush.pin", "slot", Some("attic".into()), "no slot `attic`"),
    ] {
        let mut site = Site::flat("");
        let stone = site.tile("stone");
        site.path("road", "0,0 9,0")
            .area("wood", "forest", "circle 0,0 9")
            .edit(|edit| edit.pin([3, 5, 3], Slot::Body, stone));
        let (before, snapshot) = (site.cells(), site.store.snapshot());
        let mut edit = snapshot.edit(&mut site.ids);
        edit.set_value(snapshot.of_type(type_name).next().unwrap().id(), property, value).unwrap();
        let damage = edit.finish();
        let (undo, _) = site.apply(&damage);
        assert!(site.faults().len() == 1 && site.faults()[0].contains(expected), "{:?}", site.faults());
        site.apply(&undo);
        assert!(site.faults().is_empty() && site.cells() == before, "{type_name} {property}");
    }
}

#[test]
fn brushes_as_large_as_space_cost_only_where_someone_looks() {
    const FAR: i32 = MAX_COORDINATE;
    let mut site = Site::flat("");
    site.path("road", &format!("-{FAR},-{FAR} {FAR},{FAR}"))
        .path("rail", &format!("-{FAR},-{FAR},{FAR} {FAR},{FAR},-{FAR}"));
    site.area("wood", "forest", &format!("circle 0,0 {FAR}")).area(
        "sea",
        "lake",
        &format!("rect {FAR},{FAR} 40,40"),
    );
    assert!(site.all("road").len() > 100 && site.all("tree").len() > 100);
    for [x, z] in [[FAR, FAR], [-FAR, FAR], [FAR, -FAR], [-FAR, -FAR]] {
        site.fill([x - 2, x - 2, z - 2], [x + 2, x, z + 2], "grass");
        assert!(
            !site.brushes.overlay(Rect::single(Column::new(x, z)).grown(9), &site.base).is_empty() || x == z
        );
    }
    assert!(site.brushes.needs(Rect::new([0, 0], [15, 15])).len() < 100);
    assert!(site.edit(|edit| edit.remove("road")).rects().len() <= 1024);
    assert!(!site.brushes.base_changed(CellBox::EVERYWHERE).is_empty());
}

#[test]
fn pins_and_cells_at_the_ends_of_i32_neither_wrap_nor_panic() {
    let mut site = Site::flat("");
    let house = site.tile("house");
    site.fill([0, i32::MAX, 0], [0, i32::MAX, 0], "stone");
    site.fill([1, i32::MIN, 0], [1, i32::MIN, 0], "stone");
    site.path("road", "-2,0 2,0").check_plan(1, [-2, 0], "╶───╴");
    for end in [i32::MIN, i32::MAX] {
        site.edit(|edit| edit.pin([end; 3], Slot::Body, house));
        let size = site.base.map(Slot::Body).chunk_size();
        let stack = Column::new(end, end).stack(size);
        let overlay = site.brushes.overlay(Rect::of_stack(stack, size), &site.base);
        assert_eq!(cells_of(&overlay), [(([end; 3], Slot::Body), house)].into());
        assert_eq!(site.brushes.explain([end; 3].into(), &site.base).reasons.len(), 1);
    }
}
