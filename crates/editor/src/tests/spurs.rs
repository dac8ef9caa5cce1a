//! No drag leaves a dead end where the road should go on.

use super::{Hand, on};
use crate::tools::ToolKind;
use tilecraft::{CellBox, Slot};

fn ends(hand: &mut Hand) -> usize {
    hand.count(Slot::Body, CellBox::new([-16, 0, -16], [15, 0, 15]), "road.end")
}

#[test]
fn a_corner_that_is_dragged_to_a_sharp_angle_stays_a_corner() {
    let mut hand = Hand::on_field("path main road -8,0 4,0 4,8");
    hand.down(on(4, 0));
    hand.go(on(13, 3));
    assert_eq!((ends(&mut hand), &*hand.kind([13, 0, 3])), (2, "road.corner"));
    hand.go(on(5, 0));
    hand.go(on(4, 0));
    hand.up();
    assert!(hand.steps().is_empty(), "the course that it was given is taken back too");
}

#[test]
fn a_node_that_is_dragged_past_the_next_takes_it_along() {
    let mut hand = Hand::on_field("path main road -12,0 -6,0 0,0 0,9");
    hand.stroke(&[on(-6, 0), on(3, 0), on(6, 0)]);
    assert_eq!((ends(&mut hand), &*hand.kind([6, 0, 0])), (2, "road.corner"));
    assert_eq!(hand.steps(), ["Move node"]);
    hand.step_back(1);
    assert_eq!((hand.handles().nodes().count(), &*hand.kind([0, 0, 0])), (4, "road.corner"));
}

#[test]
fn a_road_that_ends_on_another_layer_follows_it() {
    let mut hand = Hand::on_field("path main road -12,0 12,0\npath side road 5,10 5,0");
    for [from, to] in [[0, 4], [4, -5]] {
        hand.stroke(&[on(-4, from), on(-4, to)]);
        assert_eq!((ends(&mut hand), &*hand.kind([5, 0, to])), (3, "road.tee"));
    }
    hand.stroke(&[on(5, -5), on(5, 2)]);
    assert_eq!(ends(&mut hand), 4, "its own end is dragged off");
}

#[test]
fn a_locked_road_stays_and_a_curve_is_not_mended() {
    let mut hand = Hand::on_field(
        "path main road -12,0 12,0\npath side road 5,10 5,0\npath bow road.curved -12,-9 0,-9 12,-9",
    );
    let side = hand.world().brushes().brush("side").unwrap().id();
    hand.toggle_padlock(Some(side));
    hand.stroke(&[on(-4, 0), on(-4, -4)]);
    assert_eq!(hand.kind([5, 0, 0]), "road.end");
    hand.stroke(&[on(0, -9), on(14, -9)]);
    assert_eq!(hand.handles().nodes().count(), 7);
}

#[test]
fn a_path_that_is_clicked_out_turns_back_without_a_spur() {
    let mut hand = Hand::on_field("");
    hand.set_tool(ToolKind::Path);
    [on(-10, 0), on(10, 0), on(-6, 4)].into_iter().for_each(|point| hand.stroke(&[point]));
    assert_eq!((ends(&mut hand), &*hand.kind([10, 0, 0])), (2, "road.corner"));
}

#[test]
fn wherever_a_node_or_an_edge_goes_a_road_has_only_its_own_two_ends() {
    for (script, from) in [
        ("path main road -12,-6 -4,-6 -4,2 6,2 6,9 12,9", on(-4, 2)),
        ("path main road -12,-6 -4,-6 -4,2 6,2 6,9 12,9", on(1, 2)),
        ("path main road -10,-10 -3,-8 0,0 8,3 9,12", on(0, 0)),
    ] {
        let mut hand = Hand::on_field(script);
        hand.down(from);
        for (x, z) in (-10..=10).step_by(2).flat_map(|x| (-13..=13).step_by(3).map(move |z| (x, z + x % 3))) {
            hand.go(on(x, z.clamp(-14, 14)));
            let nodes: Vec<_> = hand.handles().nodes().map(|(node, _)| node).collect();
            for node in nodes {
                let (edges, at) = (crate::gauges::edges_of(hand.world(), node.id).count(), node.at.column);
                let is_end = hand.kind([at.x, 0, at.z]) == "road.end";
                let is_doubled = hand.handles().nodes().filter(|(own, _)| own.at == node.at).count() > 1;
                assert!(
                    edges == 1 || !is_end || is_doubled,
                    "{script}: {from} to {x},{z} leaves a spur at {at}"
                );
            }
        }
        assert_eq!(super::errors(&hand), [""; 0]);
    }
}
