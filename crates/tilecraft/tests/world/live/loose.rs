//! Loose instances in a live world.

use super::Room;
use tilecraft::Loose;

#[test]
fn stored_and_pinned_instances_reach_the_others() {
    let mut room = Room::new("fill 0,0,0 9,0,0 grass", 2);
    let [rock, tree] =
        ["rock.small", "tree.oak"].map(|kind| Loose::new(room[0].world().tile(kind).unwrap()).with_turn(9));
    for (x, loose) in [(1, rock), (1, tree), (2, rock), (3, rock)] {
        let edit = room[0].world().adding_loose([x, 1, 0], loose).unwrap();
        room[0].apply("add", &edit).unwrap();
    }
    room.agreed();
    room.verb(1, "pin 1,1,0 empty --only rock.small");
    room.verb(0, "fill 2,1,0 2,1,0 stone");
    room.agreed();
    for member in 0..2 {
        let shown = [1, 2, 3].map(|x| room[member].world().loose([x, 1, 0]).unwrap());
        assert_eq!(shown, [vec![tree], vec![], vec![rock]]);
    }
}

#[test]
fn two_clients_drag_a_street_and_its_wall_at_once() {
    let mut room = Room::new(crate::town::TOWN, 2);
    room.verb(0, "move-edge wall 14,0 1,0");
    room.verb(1, "move-edge high -3,0 0,1");
    room.verb(1, "area keep keep --rect -2,-11 3,-7 --storeys 4");
    room.agreed();
    for member in 0..2 {
        let world = room[member].world();
        let name =
            |slot, cell| Some(world.kinds()[world.composed(slot, cell).unwrap()?.kind()].name.as_str());
        assert_eq!(name(tilecraft::Slot::Prop, [-6, 1, 1]), Some("rampart.gate"));
        assert_eq!(name(tilecraft::Slot::Body, [15, 1, 8]), Some("rampart.tower"));
    }
}
