//! The numbers of the selection that are heights, such as storeys. Each is a knob in the view that is dragged up
//! and down, and a row in the inspector.

use crate::aim::Aim;
use crate::document::Document;
use crate::ground::Ground;
use crate::handles::Handles;
use crate::preview::{Mark, Preview, Tone};
use crate::selection::{self, Selection, brush_name, middle};
use crate::space::in_column;
use anyhow::{Result, bail};
use glam::{DVec3, Vec2};
use std::ops::RangeInclusive;
use tilecraft::World;
use tilecraft::brush::{Brush, Column, HillStyle, MAX_COORDINATE, Node, Point, RoomStyle, Style};
use tilecraft::morsels::ObjectId;

/// In points: from the place that a knob measures to its middle, so that it hides no other handle.
const ASIDE: f32 = 27.0;
/// In points. A knob is wider by its text.
pub(crate) const KNOB: Vec2 = Vec2::new(26.0, 20.0);
const LETTER: f32 = 6.2;
const DOT: f32 = 7.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Measure {
    Storeys,
    /// The storeys of a plateau.
    Levels,
    Rise,
    /// Of an area's floor or surface.
    Height,
    /// The height of an edge's two nodes, or of one that is given twice. Each comes with the height that it has now.
    Nodes([(Node, i32); 2]),
    /// The height of a placed prefab.
    Placed,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Gauge {
    brush: ObjectId,
    pub(crate) measure: Measure,
    pub(crate) value: i32,
    /// Whether the value is stored. If not, it comes from the ground or the style.
    pub(crate) is_set: bool,
    /// The place that it measures, and how far that is above what it is measured from.
    at: DVec3,
    above: f64,
    /// How many cells each step of the value is.
    step: f64,
}

/// The edges that end at a node.
pub(crate) fn edges_of(world: &World, node: ObjectId) -> impl Iterator<Item = &tilecraft::brush::Edge> {
    world.objects().referrers(node).filter_map(|link| world.brushes().edge(link.from))
}

pub(crate) fn find_node(world: &World, id: ObjectId) -> Option<Node> {
    edges_of(world, id).flat_map(|edge| edge.ends()).find(|node| node.id == id)
}

fn ground_at(world: &World, column: Column) -> f64 {
    Ground::new(world, None).height(column).unwrap_or(0.0)
}

fn of_nodes(world: &World, brush: ObjectId, nodes: [Node; 2]) -> Gauge {
    let ground = nodes.map(|node| ground_at(world, node.at.column));
    let ends = [0, 1].map(|end| (nodes[end], nodes[end].at.height.unwrap_or(ground[end].round() as i32)));
    let [from, to] = ends.map(|(node, y)| in_column(node.at.column, y.into()));
    Gauge {
        brush,
        measure: Measure::Nodes(ends),
        value: ends[0].1.max(ends[1].1),
        is_set: nodes.iter().any(|node| node.at.height.is_some()),
        at: from.midpoint(to),
        above: from.midpoint(to).y - ground[0].midpoint(ground[1]),
        step: 1.0,
    }
}

fn of_area(world: &World, area: &Brush, column: Column) -> Vec<Gauge> {
    let (brush, ground) = (area.id(), ground_at(world, column));
    let level = world.brushes().level_of(area, world.contents());
    let floor = level.map_or(ground, f64::from);
    let height = Gauge {
        brush,
        measure: Measure::Height,
        value: floor.round() as i32,
        is_set: area.height().is_some(),
        at: in_column(column, floor),
        above: floor - ground,
        step: 1.0,
    };
    let stacked = |measure, own: Option<i32>, styled: i32, step: f64, floor: f64| {
        let (value, is_set) = (own.unwrap_or(styled), own.is_some());
        let above = f64::from(value) * step;
        Gauge { brush, measure, value, is_set, at: in_column(column, floor + above), above, step }
    };
    let storeys = area.storeys().map(|count| count as i32);
    match world.tileset().styles().get(area.style()) {
        Some(Style::Room(room)) => {
            vec![stacked(Measure::Storeys, storeys, room.storeys as i32, room.height.into(), floor), height]
        }
        Some(Style::Corners(style)) => {
            // The ground that is seen there is its own top.
            vec![
                stacked(Measure::Levels, storeys, style.storeys as i32, 1.0, floor),
                Gauge { above: 0.0, ..height },
            ]
        }
        Some(Style::Hill(hill)) => {
            let foot = ground - world.brushes().rise_at(column, true);
            vec![stacked(Measure::Rise, area.rise(), hill.rise, 1.0, foot)]
        }
        // These follow the ground, whatever height they are given.
        Some(Style::Fill(fill)) if fill.surface.0.is_empty() => Vec::new(),
        Some(Style::Detail(_) | Style::Patterns(_)) | None => Vec::new(),
        Some(_) => vec![height],
    }
}

impl Gauge {
    pub(crate) fn all(world: &World, selection: Selection) -> Vec<Self> {
        let Some(brush) = selection.brush().and_then(|id| selection::brush(world, id)) else {
            return Vec::new();
        };
        let nodes = match selection {
            Selection::Node { node, .. } => find_node(world, node).map(|node| [node; 2]),
            Selection::Edge { edge, .. } => world.brushes().edge(edge).map(|edge| edge.ends()),
            _ => None,
        };
        match (nodes, brush.shape(), brush.placed()) {
            (Some(nodes), ..) => vec![of_nodes(world, brush.id(), nodes)],
            (_, Some(shape), _) => of_area(world, brush, middle(shape.bounds())),
            (.., Some((area, _))) => {
                let (column, value) = (middle(area.into()), area.min().y);
                let (at, above) =
                    (in_column(column, value.into()), f64::from(value) - ground_at(world, column));
                vec![Self {
                    brush: brush.id(),
                    measure: Measure::Placed,
                    value,
                    is_set: true,
                    at,
                    above,
                    step: 1.0,
                }]
            }
            _ => Vec::new(),
        }
    }

    pub(crate) fn name(&self) -> &'static str {
        match self.measure {
            Measure::Storeys => "Storeys",
            Measure::Levels => "Levels",
            Measure::Rise => "Rise",
            Measure::Height | Measure::Nodes(_) | Measure::Placed => "Height",
        }
    }

    /// Whether it counts upwards from a floor. The others say where a floor is.
    pub(crate) fn is_count(&self) -> bool {
        matches!(self.measure, Measure::Storeys | Measure::Levels | Measure::Rise)
    }

    pub(crate) fn range(&self) -> RangeInclusive<i32> {
        match self.measure {
            Measure::Storeys | Measure::Levels => 1..=RoomStyle::MOST_STOREYS as i32,
            Measure::Rise => -HillStyle::MOST_RISE..=HillStyle::MOST_RISE,
            _ => -MAX_COORDINATE..=MAX_COORDINATE,
        }
    }

    fn text(&self) -> String {
        let (value, plural) = (self.value, if self.value == 1 { "" } else { "s" });
        match self.measure {
            Measure::Storeys => format!("{value} storey{plural}"),
            Measure::Levels => format!("{value} level{plural}"),
            Measure::Rise => format!("rise {value}"),
            _ if self.is_set => format!("height {value}"),
            _ => "on the ground".into(),
        }
    }

    /// Stores a value, or with `None` leaves it to the ground or the style.
    pub(crate) fn set(&self, document: &mut Document, value: Option<i32>) -> Result<()> {
        let name = &brush_name(document.world(), self.brush)?;
        let value = value.map(|value| value.clamp(*self.range().start(), *self.range().end()));
        let (label, by) =
            (&format!("Change {}", self.name().to_lowercase()), value.map(|to| to - self.value));
        if self.measure == Measure::Placed && value.is_none() {
            bail!("a placed prefab keeps its own height; drag the knob to change that");
        }
        document.edit_brushes(label, |edit| match self.measure {
            Measure::Storeys | Measure::Levels => edit.set_storeys(name, value.map(|count| count as u32)),
            Measure::Rise => edit.set_rise(name, value),
            Measure::Height => edit.set_height(name, value),
            Measure::Nodes(ends) => ends.into_iter().try_for_each(|(node, y)| {
                edit.move_node(node.id, Point { height: by.map(|by| y.saturating_add(by)), ..node.at })
            }),
            Measure::Placed => edit.offset(name, [0, by.unwrap_or(0), 0]),
        })
    }

    /// From the place that it measures to the middle of its knob, in points. An area's two knobs stay apart when seen
    /// from straight above.
    fn aside(&self) -> Vec2 {
        Vec2::new(0.0, if self.measure == Measure::Height { ASIDE } else { -ASIDE })
    }

    pub(crate) fn knob(&self, lens: &crate::space::Lens) -> Option<Vec2> {
        Some(lens.project(self.at)? + self.aside())
    }

    /// A node or a corner that lies on the knob comes first.
    pub(crate) fn is_under(&self, aim: &Aim, handles: &Handles) -> bool {
        let is_on =
            |dot: &DVec3| aim.lens.project(*dot).is_some_and(|own| own.distance(aim.pointer.pixel) < DOT);
        let mut own = handles.0.iter().filter(|handle| handle.grip.brush() == Some(self.brush));
        if own.any(|handle| matches!(&handle.points[..], [dot] if is_on(dot))) {
            return false;
        }
        let half = (KNOB + Vec2::X * LETTER * self.text().len() as f32) / 2.0;
        self.knob(&aim.lens).is_some_and(|knob| (aim.pointer.pixel - knob).abs().cmple(half).all())
    }

    /// How far the pointer goes up for each step: as far as the knob does, unless that is too little to aim.
    pub(crate) fn points_a_step(&self, lens: &crate::space::Lens) -> f32 {
        let ends = lens.project(self.at).zip(lens.project(self.at + DVec3::Y * self.step));
        ends.map_or(0.0, |(low, high)| low.y - high.y).clamp(8.0, 60.0)
    }

    pub(crate) fn show(&self, tone: Tone, preview: &mut Preview) {
        if self.above.abs() >= 0.75 {
            preview.mark(tone, Mark::Line(vec![self.at, self.at - DVec3::Y * self.above]));
        }
        preview.mark(tone, Mark::Knob { at: self.at, aside: self.aside(), text: self.text() });
    }

    pub(crate) fn hint(&self) -> &'static str {
        match self.measure {
            Measure::Placed => "Drag up or down.",
            _ if self.is_count() => "Drag up or down. Ctrl+click goes back to the style's own number.",
            _ => "Drag up or down to fix the height. Ctrl+click sets it on the ground again.",
        }
    }
}
