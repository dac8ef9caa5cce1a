//! Changing roles and turns.

use super::art::kit;
use super::zipped;
use crate::roles::{Change, Roles, Seat, add_style};
use crate::styles::templates::TEMPLATES;
use crate::tests::files::Running;
use crate::tests::{errors, kind_in};
use tempfile::TempDir;
use tilecraft::Slot;
use tilecraft::brush::Shape;

impl Running {
    fn roles(&self) -> Roles {
        let mut roles = Roles::default();
        roles.follow(self.hand.world().tileset());
        roles
    }

    fn seat(&self, style: &str, label: &str, place: usize) -> Seat {
        let part = self.roles().sheets[style].parts.iter().position(|part| part.duty.label == label).unwrap();
        Seat { style: style.into(), part, place }
    }

    fn change(&mut self, change: Change) {
        self.hand.attempt(|document| change.apply(document));
        assert_eq!(errors(&self.hand), [""; 0]);
    }

    fn put(&mut self, kind: &str, style: &str, label: &str) {
        self.change(Change::Put(kind.into(), self.seat(style, label, 0)));
    }

    fn kinds(&self, style: &str, label: &str) -> Vec<String> {
        self.roles()
            .part(&self.seat(style, label, 0))
            .unwrap()
            .pieces
            .iter()
            .map(|piece| piece.kind.clone())
            .collect()
    }

    fn new_style(&mut self, title: &str) -> String {
        let template = TEMPLATES.iter().find(|own| own.title == title).unwrap();
        self.hand.attempt(|document| add_style(document, template)).unwrap()
    }

    /// Whether the road in a cell is open toward +Z, +X, -Z and -X.
    fn open_sides(&mut self, [x, z]: [i32; 2]) -> [bool; 4] {
        self.has_textured("1");
        [[0.0, 0.45], [0.45, 0.0], [0.0, -0.45], [-0.45, 0.0]].map(|[dx, dz]| {
            let from = [f64::from(x) + 0.5 + dx, 1.0, f64::from(z) + 0.5 + dz];
            self.hand
                .document
                .ask(|world| world.raycast(from, [0.0, -1.0, 0.0], 2.0))
                .unwrap()
                .unwrap()
                .distance
                > 0.95
        })
    }
}

#[test]
fn a_road_is_made_from_nothing_and_its_corner_is_turned_and_undone() {
    let folder = TempDir::new().unwrap();
    let mut running = Running::with_kit(folder.path(), zipped(&kit()));
    let style = running.new_style("Road or street");
    running.put("1", &style, "straight");
    running.lay_road(&style);
    assert_eq!(
        (running.open_sides([1, 0]), running.kinds(&style, "tee").len()),
        ([false, true, false, true], 1)
    );
    running.put("2", &style, "corner");
    assert_eq!(running.open_sides([3, 0]), [true, false, false, true]);
    running.change(Change::Turn(running.seat(&style, "corner", 0), 1));
    assert_eq!(running.open_sides([3, 0]), [true, true, false, false]);
    running.hand.step_back(1);
    assert_eq!(running.open_sides([3, 0]), [true, false, false, true]);

    running.change(Change::Swap(running.seat("road", "tee", 0), running.seat("road", "cross", 0)));
    assert_eq!([running.kinds("road", "tee"), running.kinds("road", "cross")], [["4"], ["3"]]);
    running.change(Change::Put("3".into(), running.seat("road", "tee", 1)));
    running.change(Change::Remove(running.seat("road", "tee", 0)));
    assert_eq!(running.kinds("road", "tee").len(), 1);
}

#[test]
fn every_role_of_every_new_style_takes_a_piece_and_gives_it_up() {
    let folder = TempDir::new().unwrap();
    let mut running = Running::with_kit(folder.path(), zipped(&kit()));
    for template in TEMPLATES.iter().filter(|own| own.has_roles) {
        let style = running.new_style(template.title);
        for part in running.roles().sheets[&style].parts.clone() {
            let label = part.duty.label;
            running.put("8", &style, label);
            assert_eq!(running.kinds(&style, label).len(), 1, "{style} {label}");
            running.change(Change::Turn(running.seat(&style, label, 0), part.turns()[0]));
            running.change(Change::Remove(running.seat(&style, label, 0)));
            assert_eq!(running.kinds(&style, label).len(), 0, "{style} {label}");
        }
    }
}

#[test]
fn a_room_is_made_from_nothing_and_a_starter_style_takes_a_kit_s_piece() {
    let folder = TempDir::new().unwrap();
    let mut running = Running::empty(folder.path());
    running.take_kit(zipped(&kit()), false);
    let style = running.new_style("Room or corridor");
    [("10", "wall"), ("1", "floor")].into_iter().for_each(|(kind, label)| running.put(kind, &style, label));
    running
        .hand
        .document
        .edit_brushes("Area", |edit| edit.set_area("hut", &style, &Shape::rect([-3, -3], [-2, -2])))
        .unwrap();
    assert_eq!(
        [Slot::WallZ, Slot::Floor].map(|slot| kind_in(&mut running.hand, slot, [-3, 0, -3])),
        ["10.wall", "1.floor"]
    );

    assert_eq!(running.kinds("road.town", "corner"), ["2"]);
    running.put("2", "road", "corner");
    running.lay_road("road");
    assert_eq!(
        (running.hand.kind([1, 0, 0]), running.open_sides([3, 0])),
        ("road.straight".into(), [true, false, false, true])
    );
}

#[test]
fn a_roof_is_as_steep_as_its_slope_and_its_gable_as_tall() {
    let wedge = "v -.5 0 -.5\nv .5 0 -.5\nv .5 0 .5\nv -.5 0 .5\nv .5 .5 -.5\nv .5 .5 .5\nf 1 4 6 5\nf 1 2 3 4\nf 2 5 6 3\n";
    let folder = TempDir::new().unwrap();
    let mut running =
        Running::with_kit(folder.path(), zipped(&[kit(), vec![("11.obj".into(), wedge.into())]].concat()));
    // The second style takes the kind that was fitted for the first.
    for slope in ["11", "11.slope"] {
        let style = running.new_style("Room or corridor");
        running.put(slope, &style, "roof slope");
        running.put("6", &style, "gable");
        let (gable, world) = (running.kinds(&style, "gable").remove(0), running.hand.world());
        let tilecraft::brush::Style::Room(room) = &world.tileset().styles()[&style] else {
            panic!("it is no room")
        };
        assert_eq!((room.roof.as_ref().unwrap().rise, gable.as_str()), (0.5, "6.gable"));
    }
    running.has_textured("6");
    let world = running.hand.world();
    assert_eq!(world.model(world.tile("6.gable").unwrap()).bounds().unwrap()[1][1], 0.5);
}
