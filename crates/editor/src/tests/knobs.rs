//! Knobs, corners, bends and locks: changing a brush in the view.

use super::{Hand, errors, kind_in, on, says};
use crate::lock::Lock;
use crate::preview::Mark;
use crate::selection::Selection;
use crate::tools::{AreaShape, Sculpting, ToolKind};
use glam::{DVec3, Vec2};
use tilecraft::Slot;
use tilecraft::brush::{Brush, Column, Shape};

impl Hand {
    fn brush_named(&self, name: &str) -> &Brush {
        self.world().brushes().brush(name).unwrap()
    }

    fn select_named(&mut self, name: &str) {
        self.selection = Selection::Brush(self.brush_named(name).id());
    }

    /// Drags the knob of this name up by some steps.
    fn lift(&mut self, name: &str, steps: i32) {
        let (gauge, lens) = (self.gauges().into_iter().find(|own| own.name() == name).unwrap(), self.lens());
        self.pointer.pixel = gauge.knob(&lens).unwrap();
        let aim = self.editor.aim(self.pointer);
        self.press(&aim);
        self.pointer.pixel -= Vec2::Y * gauge.points_a_step(&lens) * steps as f32;
        self.up();
    }

    /// The words that show while the pointer is at a point.
    pub(super) fn words_at(&mut self, point: DVec3) -> Vec<String> {
        let aim = self.aim_at(point);
        self.preview(Some(&aim));
        while self.is_busy() {
            self.settle();
            self.preview(Some(&aim));
        }
        let marks = self.preview(Some(&aim)).marks.into_iter();
        marks
            .filter_map(|(_, mark)| if let Mark::Label(_, words) = mark { Some(words) } else { None })
            .collect()
    }
}

fn polygon(corners: &[[i32; 2]]) -> Shape {
    Shape::Polygon(corners.iter().map(|corner| Column::from(*corner)).collect())
}

#[test]
fn a_building_is_drawn_whole_and_its_knobs_give_it_storeys_and_a_height() {
    let mut hand = Hand::on_field("");
    hand.kit.area_style = "building".into();
    hand.set_tool(ToolKind::Area);
    hand.stroke(&[on(-4, -3), on(3, 2)]);
    assert_eq!((hand.level.cut(), hand.brush_named("building").height()), (None, None));
    hand.lift("Storeys", 2);
    assert_eq!(kind_in(&mut hand, Slot::Floor, [0, 2, 0]), "floor");
    hand.lift("Height", 1);
    assert_eq!((hand.brush_named("building").height(), hand.tool()), (Some(1), ToolKind::Area));
    hand.pointer.ctrl = true;
    hand.lift("Height", 0);
    assert_eq!(hand.brush_named("building").height(), None);
    assert_eq!(hand.steps(), ["Change height", "Change height", "Change storeys", "Draw area"]);
}

#[test]
fn a_hill_sinks_and_a_plateau_grows_and_carries_what_is_drawn_on_it() {
    let mut hand =
        Hand::on_field("area knoll hill --circle -9,-9 5 --rise 2\narea table plateau --rect 0,0 12,12");
    hand.select_named("knoll");
    hand.lift("Rise", -3);
    assert_eq!(hand.brush_named("knoll").rise(), Some(-1));
    hand.select_named("table");
    hand.lift("Levels", -5);
    hand.lift("Levels", -1);
    assert!(says(&hand, "Levels cannot be less than 1"));
    hand.lift("Levels", 3);
    hand.rig.camera.pitch = 40.0;
    hand.set_tool(ToolKind::Path);
    hand.stroke(&[on(2, 10).with_y(4.0), on(10, 10).with_y(4.0)]);
    assert_eq!(hand.kind([2, 4, 10]), "road.end");
    assert!(hand.handles().nodes().all(|(_, at)| at.y > 4.0));
}

#[test]
fn a_node_and_an_edge_are_lifted() {
    let mut hand = Hand::on_field("path main road -12,0 -4,0 4,0 12,0");
    hand.stroke(&[on(1, 0)]);
    hand.lift("Height", 3);
    assert_eq!(hand.kind([0, 3, 0]), "road.bridge");
    hand.stroke(&[on(12, 0)]);
    hand.lift("Height", 0);
    assert!(says(&hand, "Drag the knob") && hand.steps().len() == 1);
    hand.lift("Height", 3);
    assert_eq!(hand.kind([8, 3, 0]), "road.bridge");
}

#[test]
fn a_curve_is_bent_by_the_middle_of_an_edge() {
    let mut hand = Hand::on_field("path main road.curved -14,0 14,0");
    hand.stroke(&[on(-7, 0)]);
    hand.stroke(&[on(0, 0), on(0, 3), on(1, 6)]);
    let mut nodes: Vec<_> = hand.handles().nodes().map(|(node, _)| node.at.column).collect();
    nodes.sort();
    assert_eq!(nodes, [[-14, 0], [1, 6], [14, 0]].map(Column::from));
    assert_eq!(hand.steps(), ["Bend edge"]);
}

#[test]
fn a_polygon_is_clicked_out_and_its_corners_are_added_and_deleted() {
    let mut hand = Hand::on_field("");
    hand.kit.area_shape = AreaShape::Polygon;
    hand.set_tool(ToolKind::Area);
    [on(-8, -8), on(8, -8), on(8, 8), on(3, 3)].into_iter().for_each(|point| hand.stroke(&[point]));
    hand.step_back(1);
    [on(-8, 8), on(-8, -8)].into_iter().for_each(|point| hand.stroke(&[point]));
    assert_eq!(hand.brush_named("forest").shape(), Some(&polygon(&[[-8, -8], [8, -8], [8, 8], [-8, 8]])));

    hand.set_tool(ToolKind::Move);
    (0..2).for_each(|_| hand.stroke(&[on(2, -8)]));
    hand.stroke(&[on(8, -8), on(8, 0), on(8, 8)]);
    hand.stroke(&[on(-8, 8)]);
    let selection = hand.selection;
    hand.attempt(|document| selection.delete(document));
    assert_eq!(hand.brush_named("forest").shape(), Some(&polygon(&[[-8, -8], [2, -8], [8, 8]])));
    hand.stroke(&[on(8, 8)]);
    let selection = hand.selection;
    hand.attempt(|document| selection.delete(document));
    assert!(errors(&hand)[0].contains("three corners"));
}

#[test]
fn a_key_or_a_late_shift_keeps_a_drag_to_an_axis() {
    let mut hand = Hand::on_field("path main road -8,0 4,0");
    hand.down(on(4, 0));
    assert!(hand.toggle_lock(Lock::Z));
    hand.go(on(10, 3));
    assert_eq!(hand.kind([4, 0, 3]), "road.end");
    hand.toggle_lock(Lock::Z);
    hand.pointer.shift = true;
    hand.up();
    assert_eq!(hand.kind([10, 0, 0]), "road.end");

    // From the press on, Shift means the whole network.
    hand.stroke(&[on(10, 0), on(12, 5)]);
    assert_eq!(hand.kind([-6, 0, 5]), "road.end");
    hand.take(ToolKind::Line, "stone");
    hand.stroke(&[on(-5, -5), on(3, -8)]);
    assert_eq!(hand.kind([3, 0, -5]), "stone");
}

#[test]
fn a_street_shows_its_houses_before_the_click() {
    let mut hand = Hand::on_field("");
    hand.kit.path_style = "street".into();
    hand.set_tool(ToolKind::Path);
    hand.stroke(&[on(-12, 0)]);
    let aim = hand.aim_at(on(12, 0));
    let ghosts = hand.preview(Some(&aim)).ghosts;
    assert!(ghosts.iter().any(|(.., tile)| hand.world().kinds()[tile.kind()].name.starts_with("house")));
    assert!(!hand.document.is_unsaved());
    hand.stroke(&[on(12, 0)]);
    for (cell, slot, tile) in ghosts {
        assert_eq!(hand.world().composed(slot, cell).unwrap(), Some(tile));
    }
}

#[test]
fn a_tool_that_changes_nothing_says_why() {
    let mut hand = Hand::on_field("");
    hand.set_tool(ToolKind::Area);
    hand.stroke(&[on(0, 0)]);
    assert!(says(&hand, "drag out the area"));
    hand.kit.area_style = "cliffs".into();
    hand.stroke(&[on(0, 0), on(5, 5)]);
    assert!(says(&hand, "`cliffs` finds nowhere to paint"));
    hand.kit.sculpting = Sculpting::Flatten;
    hand.set_tool(ToolKind::Sculpt);
    hand.stroke(&[on(0, 0)]);
    assert!(says(&hand, "flat here already"));
    hand.set_tool(ToolKind::Path);
    hand.stroke(&[on(0, 0)]);
    hand.finish();
    hand.settle();
    assert!(says(&hand, "needs two points"));
    assert_eq!(hand.steps(), ["Draw area"]);
}
