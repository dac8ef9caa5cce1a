//! Reading brushes, and dragging their nodes. Verbs make every other change to them.

use crate::foreign::given;
use crate::memory::Keep;
use crate::status::TcStatus;
use crate::view::on_view;
use crate::world::on_world;
use crate::{TcCell, TcMemory, TcPoint, TcString, TcText, TcView, TcWorld};
use std::mem::MaybeUninit;
use tilecraft::brush::{BrushError, Column, Edge, Form, Node, Point, Rect};
use tilecraft::morsels::ObjectId;

/// What a brush is drawn as.
pub type TcForm = u32;
/// Nodes and the edges between them, such as a road.
pub const TC_FORM_NETWORK: TcForm = 0;
/// A shape, such as a forest or a room.
pub const TC_FORM_AREA: TcForm = 1;
/// Single cells.
pub const TC_FORM_STROKES: TcForm = 2;
/// A prefab where it stands.
pub const TC_FORM_PLACEMENT: TcForm = 3;

/// One brush.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct TcBrush {
    /// That of its object.
    pub id: u64,
    /// What verbs call it.
    pub name: TcText,
    /// How it paints.
    pub style: TcText,
    /// What it is drawn as.
    pub form: TcForm,
    /// Higher ranks paint later.
    pub rank: i32,
    /// Whether it paints.
    pub is_enabled: bool,
}

/// Some brushes.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct TcBrushes {
    /// Each.
    pub items: *const TcBrush,
    /// How many.
    pub count: usize,
    /// Yours to free.
    pub memory: *mut TcMemory,
}

/// All brushes. A world that was opened `by_place` must load them for this.
#[unsafe(no_mangle)]
pub extern "C" fn tc_view_brushes(
    view: *const TcView,
    brushes: Option<&mut MaybeUninit<TcBrushes>>,
) -> TcStatus {
    on_view(view, (brushes, "brushes"), |view| {
        view.read(|view| {
            for type_name in ["brush.network", "brush.area", "brush.layer", "brush.placement"] {
                view.objects_of_type(type_name)?;
            }
            let mut keep = Keep::default();
            let (items, count) = keep.list(view.brushes().brushes(), |keep, brush| TcBrush {
                id: brush.id().to_bits(),
                name: keep.text(brush.name()),
                style: keep.text(brush.style()),
                form: match brush.form() {
                    Form::Network => TC_FORM_NETWORK,
                    Form::Strokes => TC_FORM_STROKES,
                    Form::Placement => TC_FORM_PLACEMENT,
                    _ => TC_FORM_AREA,
                },
                rank: brush.rank(),
                is_enabled: brush.is_enabled(),
            });
            Ok(TcBrushes { items, count, memory: keep.into_handle() })
        })
    })
}

/// A node of a network.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct TcNode {
    /// That of its object.
    pub id: u64,
    /// That of its network.
    pub brush: u64,
    /// Where it is. Its `y` counts only if `has_height`.
    pub cell: TcCell,
    /// Whether it keeps to its height, and does not follow the ground.
    pub has_height: bool,
}

impl TcNode {
    fn new(Node { id, at, .. }: Node, brush: ObjectId) -> Self {
        let cell = at.column.at(at.height.unwrap_or(0)).into();
        Self { id: id.to_bits(), brush: brush.to_bits(), cell, has_height: at.height.is_some() }
    }
}

/// An edge of a network.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct TcEdge {
    /// That of its object.
    pub id: u64,
    /// Where it starts.
    pub from: TcNode,
    /// Where it ends.
    pub to: TcNode,
}

/// Some edges.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct TcEdges {
    /// Each.
    pub items: *const TcEdge,
    /// How many.
    pub count: usize,
    /// Yours to free.
    pub memory: *mut TcMemory,
}

/// The edges of the brush with this name, which have all its nodes.
#[unsafe(no_mangle)]
pub extern "C" fn tc_view_edges(
    view: *const TcView,
    name: TcString<'_>,
    edges: Option<&mut MaybeUninit<TcEdges>>,
) -> TcStatus {
    on_view(view, (edges, "edges"), |view| {
        let name = name.get("name")?;
        view.read(|view| {
            view.contents().require_named(name)?;
            let brush =
                view.brushes().brush(name).ok_or_else(|| BrushError::NoSuchBrush(name.to_owned()))?.id();
            let all = view.objects().links(brush).filter_map(|link| view.brushes().edge(link.to));
            let mut keep = Keep::default();
            let (items, count) = keep.list(all, |_, edge: &Edge| {
                let [from, to] = edge.ends().map(|node| TcNode::new(node, brush));
                TcEdge { id: edge.id().to_bits(), from, to }
            });
            Ok(TcEdges { items, count, memory: keep.into_handle() })
        })
    })
}

/// The nearest node within `radius` cells of a cell's column, such as that of a click. With none, `node` is all zeros.
#[unsafe(no_mangle)]
pub extern "C" fn tc_view_node_near(
    view: *const TcView,
    cell: Option<&TcCell>,
    radius: u32,
    node: Option<&mut MaybeUninit<TcNode>>,
) -> TcStatus {
    on_view(view, (node, "node"), |view| {
        let column = given(cell, "cell").map(|cell| Column::new(cell.x, cell.z))?;
        view.read(|view| {
            view.contents().require(view.contents().brushes_in(Rect::single(column).grown(radius)))?;
            let found = view.brushes().node_near(column, radius);
            Ok(found.map_or_else(TcNode::default, |(node, brush)| TcNode::new(node, brush)))
        })
    })
}

/// Moves the node with this one's `id` to where this one is. The tiles follow.
#[unsafe(no_mangle)]
pub extern "C" fn tc_world_move_node_blocking(world: *mut TcWorld, node: Option<&TcNode>) -> TcStatus {
    on_world(world, |open| {
        let &TcNode { id, cell: TcCell { x, y, z }, has_height, .. } = given(node, "node")?;
        let to = if has_height { Point::from([x, y, z]) } else { Point::from([x, z]) };
        open.edit("move-node", |world| {
            world.object(ObjectId::from_bits(id))?;
            Ok(world.describing(|edit| edit.move_node(ObjectId::from_bits(id), to))?.0)
        })
    })
}

/// A line through some points.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct TcLine {
    /// In order.
    pub points: *const TcPoint,
    /// How many.
    pub point_count: usize,
}

/// Some lines.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct TcLines {
    /// Each.
    pub items: *const TcLine,
    /// How many.
    pub count: usize,
    /// Yours to free.
    pub memory: *mut TcMemory,
}

/// The centre lines of the network with this name, on its running surface. Their points are at most half a cell apart.
#[unsafe(no_mangle)]
pub extern "C" fn tc_view_trace(
    view: *const TcView,
    name: TcString<'_>,
    lines: Option<&mut MaybeUninit<TcLines>>,
) -> TcStatus {
    on_view(view, (lines, "lines"), |view| {
        let (name, mut keep) = (name.get("name")?, Keep::default());
        let (items, count) = keep.list(
            view.read(|view| view.objects_named(name).and_then(|_| view.trace(name)))?,
            |keep, line| {
                let (points, point_count) = keep.list(line, |_, point| view.space.from_cells(point).into());
                TcLine { points, point_count }
            },
        );
        Ok(TcLines { items, count, memory: keep.into_handle() })
    })
}
