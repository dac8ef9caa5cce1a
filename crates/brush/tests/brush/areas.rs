//! Shapes, fills, strokes and masks.

use crate::site::Site;
use tilecraft_brush::{Column, Shape};
use tilecraft_grid::Slot;

const FIELD: &str = "[styles.field]\ntype = 'fill'\nsurface = 'paving'";

#[test]
fn each_shape_covers_its_columns_and_can_be_moved() {
    let painted = Shape::Cells([[-2, -1], [-1, -1], [2, -1], [0, 1]].into_iter().map(Column::from).collect());
    for (shape, expected) in [
        ("rect 1,0 -2,-1".to_owned(), "..... oooo. oooo. ..... ....."),
        ("circle 0,0 2".to_owned(), "..o.. .ooo. ooooo .ooo. ..o.."),
        ("polygon -2,-2 2,-2 0,0 2,2 -2,2".to_owned(), "ooooo oooo. ooo.. oooo. ooooo"),
        (painted.to_string(), "..... oo..o ..... ..o.. ....."),
    ] {
        let mut site = Site::flat(FIELD);
        site.area("field", "field", &shape).check_plan(1, [-2, -2], expected);
        site.edit(|edit| edit.offset("field", [17, 0, -3]));
        site.check_plan(1, [15, -5], expected);
        assert_eq!(site.cells().len(), expected.matches('o').count());
    }
}

#[test]
fn a_fill_has_edges_and_corners() {
    Site::flat("").area("square", "plaza", "polygon -3,-2 2,-2 2,0 -1,0 -1,2 -3,2").check_plan(
        1,
        [-3, -2],
        "
        ▛▔▔▔▔▜
        ▏oooo▕
        ▏o▗▁▁▟
        ▏o▕...
        ▙▁▟...",
    );
}

#[test]
fn a_plaza_covers_a_road_but_not_a_railway() {
    let mut site = Site::flat("");
    site.area("square", "plaza", "rect -3,-3 3,3").path("road", "-1,-9 -1,9").path("rail", "1,-9 1,9");
    site.check_plan(1, [-3, 0], "▏ooo┃o▕");
}

#[test]
fn a_lake_is_level_and_deepens_from_its_shore() {
    let mut site = Site::flat("");
    site.fill([2, 1, -20], [20, 3, 20], "grass");
    site.area("lake", "lake", "rect -3,-9 3,9").check_side(
        0,
        [-5, 3],
        "
        ............g
        ...........gg
        ..........ggg
        gs~~~~~~~sggg
        ##s~~~~~s####
        ###s~~~s#####
        ####sss######",
    );
    site.edit(|edit| edit.set_height("lake", Some(-2)));
    site.check_side(0, [0, -1], ". ~ ~ ~ s");
}

#[test]
fn steps_are_dressed_in_slopes_and_cliffs() {
    let mut site = Site::flat("");
    site.fill([-1, 1, -1], [1, 1, 0], "grass");
    site.fill([-1, 1, 1], [-1, 1, 2], "grass");
    site.fill([8, 1, -3], [12, 3, 3], "dirt");
    site.area("dress", "cliffs", "rect -20,-20 20,20").check_plan(
        1,
        [-2, -2],
        r"
        ◢vvv◣
        /ggg\
        /ggg\
        /g◸^◤
        /g\..
        ◥^◤..",
    );
    site.check_side(0, [7, 3], ".## .S# .S# ggg");
}

#[test]
fn a_layer_of_strokes_paints_and_erases_and_is_switched_off_as_a_whole() {
    let mut site = Site::flat("");
    let stone = site.tile("stone");
    site.edit(|edit| {
        edit.paint("touch-up", [-1, 0, 0], Slot::Body, stone)?;
        edit.paint("touch-up", [0, 0, 0], Slot::Body, stone)?;
        edit.paint("touch-up", [0, 0, 0], Slot::Body, None)
    });
    site.check_plan(0, [-2, 0], "gS.gg");
    site.edit(|edit| edit.offset("touch-up", [1, 0, 0]));
    site.check_plan(0, [-2, 0], "ggS.g");
    site.edit(|edit| edit.unpaint("touch-up", [1, 0, 0]));
    site.check_plan(0, [-2, 0], "ggSgg");
    site.edit(|edit| edit.set_enabled("touch-up", false));
    assert!(site.overlay().is_empty());
}

#[test]
fn a_mask_confines_a_brush_or_keeps_it_out_and_follows_its_area() {
    let mut site = Site::flat("");
    site.path("road", "-4,0 4,0")
        .area("zone", "", "rect -1,-1 1,1")
        .edit(|edit| edit.set_mask("road", "zone", false));
    site.check_plan(1, [-4, 0], "...───...");
    site.edit(|edit| edit.set_mask("road", "zone", true));
    site.area("zone", "", "circle 2,0 1").check_plan(1, [-4, 0], "╶────...╴");
    site.edit(|edit| edit.remove("zone"));
    site.check_plan(1, [-4, 0], "╶───────╴");
}

#[test]
fn brushes_of_one_rank_apply_in_name_order_until_they_are_reordered() {
    let mut site = Site::flat(
        "[styles.sand]\ntype='fill'\ndepth=1\nsurface='sand'\n[styles.stone]\ntype='fill'\ndepth=1\nsurface='stone'",
    );
    site.area("b", "sand", "rect 0,0 2,0").area("a", "stone", "rect -2,0 0,0").check_plan(
        0,
        [-2, 0],
        "SSsss",
    );
    site.edit(|edit| edit.rename("a", "c"));
    site.check_plan(0, [-2, 0], "SSSss");
    site.edit(|edit| edit.set_rank("c", Some(99)));
    site.check_plan(0, [-2, 0], "SSsss");
}

#[test]
fn baking_a_road_changes_no_cell() {
    let mut site = Site::flat("");
    site.fill([10, 1, -20], [30, 3, 20], "grass");
    site.path("river", "0,-9 0,9").path("road", "-9,0 25,0 25,9").area("wood", "forest", "circle 5,0 20");
    site.path("rail", "-4,-9 -4,9").path("river.wide", "-20,-20 -20,20").path("road", "-30,0 -9,0");
    let all = |site: &Site| -> Vec<_> {
        let mut cells: crate::site::Cells =
            site.base.map(Slot::Body).iter().map(|(c, t)| ((c.to_array(), Slot::Body), Some(*t))).collect();
        cells.extend(site.cells());
        cells.into_iter().filter(|(_, tile)| tile.is_some()).collect()
    };
    let (before, road) = (all(&site), site.brushes.brush("road").unwrap().id());
    let covered = site.brushes.covered_by(road);
    let output: Vec<_> =
        covered.rects().iter().flat_map(|rect| site.brushes.output_of(road, *rect, &site.base)).collect();
    output.into_iter().for_each(|placement| site.base.set(placement.slot, placement.cell, placement.tile));
    site.edit(|edit| edit.remove("road"));
    assert!(site.all("road").is_empty());
    assert!(all(&site) == before);
}
