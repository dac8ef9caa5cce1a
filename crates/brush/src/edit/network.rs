//! Edits of path networks.

use super::BrushEdit;
use crate::eval::Parts;
use crate::scene::read_edge;
use crate::space::{Line, Plane};
use crate::{BrushError, Column, Course, Edge, Point, Rect, schema};
use tilecraft_morsels::{Object, ObjectId, Query, Value};

impl BrushEdit<'_> {
    /// Adds a path through `points` to the network `name`, which is made if there is none, and
    /// returns the node at each point.
    ///
    /// A point that shares a column and a level with a node becomes that node, and one that lies on
    /// an edge splits it.
    ///
    /// # Errors
    /// If the name is unusable, the style is not one of a network or not that of this one, or the points are
    /// too few, out of range or straight above one another.
    pub fn add_path(
        &mut self,
        name: &str,
        style: &str,
        points: &[impl Into<Point> + Copy],
    ) -> Result<Vec<ObjectId>, BrushError> {
        self.check_style(schema::NETWORK, style)?;
        if let Ok(existing) = self.brush_of_type(name, schema::NETWORK)
            && existing.get(schema::STYLE) != style
        {
            let has = existing.get(schema::STYLE).to_owned();
            return Err(BrushError::OtherStyle { name: name.to_owned(), has, given: style.to_owned() });
        }
        let network = self.find_or_create(name, schema::NETWORK)?;
        self.edit.set(network, schema::STYLE, style)?;
        self.extend(network, &points.iter().map(|&point| point.into()).collect::<Vec<_>>())
    }

    /// Pulls a new edge from the node or the edge at `from` to `to`, and returns the node there.
    ///
    /// # Errors
    /// If there is no such network, `from` is not on it, or `to` is out of range or straight above it.
    pub fn branch(
        &mut self,
        name: &str,
        from: impl Into<Point>,
        to: impl Into<Point>,
    ) -> Result<ObjectId, BrushError> {
        let from = from.into();
        let edge = self.edge_at(name, from)?;
        let from = match self.node_at(name, from) {
            Ok(node) => self.point(node)?,
            Err(_) if edge.line.contains(from.column) => point_on(&edge, from.column, from.height),
            Err(_) => {
                let height = edge
                    .line
                    .nearest(from.column, u16::MAX.into())
                    .and_then(|near| point_on(&edge, near, from.height).height);
                let from = Point { height, ..from };
                self.split_edge(edge.id, from).map(|_| from)?
            }
        };
        Ok(self.extend(edge.brush, &[from, to.into()])?[1])
    }

    /// The node of network `name` in the column of `at`; of several, the one nearest in height.
    ///
    /// # Errors
    /// If there is no such network, or it has no node there.
    pub fn node_at(&self, name: &str, at: impl Into<Point>) -> Result<ObjectId, BrushError> {
        let at = at.into();
        let network = self.brush_of_type(name, schema::NETWORK)?;
        let edges = self.edges_through(network.id(), at.column, Parts::Nodes);
        let nodes = edges.iter().flat_map(|edge| edge.ends).filter(|node| node.at.column == at.column);
        nodes.min_by_key(|node| node.at.mismatch(at)).map(|node| node.id).ok_or_else(|| {
            let all = network.get(schema::NODES).iter().filter_map(|node| self.point(node).ok());
            let nearest = all.min_by_key(|point| (point.column.distance_squared(at.column), *point));
            BrushError::NoNodeAt { name: name.to_owned(), at, nearest }
        })
    }

    /// The edge of network `name` through the column of `at`; of several, the one nearest in height. Any column that a
    /// curve covers will do.
    ///
    /// # Errors
    /// If there is no such network, or it has no edge there.
    pub fn edge_at(&self, name: &str, at: impl Into<Point>) -> Result<Edge, BrushError> {
        let at = at.into();
        let network = self.brush_of_type(name, schema::NETWORK)?.id();
        let edges = self.edges_through(network, at.column, Parts::Edges);
        let is_end = |edge: &Edge| edge.ends.iter().any(|end| end.at.column == at.column);
        let best = edges.into_iter().min_by_key(|edge| (edge.mismatch(at), is_end(edge)));
        let best = best.or_else(|| self.curve_over(network, at.column));
        best.ok_or_else(|| BrushError::NoEdgeAt { name: name.to_owned(), at })
    }

    /// The nearest edge of a curved network that covers a column, unless this edit has changed it.
    fn curve_over(&self, network: ObjectId, column: Column) -> Option<Edge> {
        let runs =
            self.scene.runs_near(Rect::single(column).grown(9)).filter(|run| run.edge.brush == network);
        let gaps = runs.filter_map(|run| {
            let (rules, track) = run.curve?;
            let gap = track.outline().nearest(Plane::between(track.origin, column)).1;
            (gap <= rules.width / 2.0 + 0.75).then_some((gap, run.edge))
        });
        let (_, edge) = gaps.min_by(|a, b| a.0.total_cmp(&b.0))?;
        self.read(edge.id).ok().filter(|own| own == edge)
    }

    /// Drags a node; its edges follow.
    ///
    /// # Errors
    /// If `node` is not a node, or `to` is out of range.
    pub fn move_node(&mut self, node: ObjectId, to: impl Into<Point>) -> Result<(), BrushError> {
        self.network_of(node, schema::NODE)?;
        self.moved_edges.extend(self.edit.referrers(node).map(|link| link.from));
        Ok(self.edit.set(node, schema::AT, checked(to.into())?.to_string())?)
    }

    /// Drags an edge by `[dx, dz]`; its neighbours stretch.
    ///
    /// # Errors
    /// If `edge` is not an edge, or it would go out of range.
    pub fn move_edge(&mut self, edge: ObjectId, [dx, dz]: [i32; 2]) -> Result<(), BrushError> {
        self.read(edge)?
            .ends
            .into_iter()
            .try_for_each(|end| self.move_node(end.id, moved(end.at, [dx, 0, dz])))
    }

    /// Puts a new node into an edge at `at`, which need not lie on it, and returns that node.
    ///
    /// # Errors
    /// If `edge` is not an edge, or `at` is out of range.
    pub fn split_edge(&mut self, edge: ObjectId, at: impl Into<Point>) -> Result<ObjectId, BrushError> {
        let old = self.read(edge)?;
        let (node, settings) = (self.new_node(old.brush, at.into())?, self.settings(edge));
        self.edit.set(edge, if old.is_reversed { schema::FROM } else { schema::TO }, node)?;
        self.moved_edges.insert(edge);
        self.connect_like(old.brush, old.drawn([node, old.ends[1].id]), settings)?;
        Ok(node)
    }

    /// Hands the edges of node `gone` to node `kept` of the same network, and deletes it. An edge
    /// between the two goes, and so does one that would double another.
    ///
    /// # Errors
    /// Unless both are nodes of one network.
    pub fn join_nodes(&mut self, kept: ObjectId, gone: ObjectId) -> Result<(), BrushError> {
        let network = self.network_of(kept, schema::NODE)?;
        if self.network_of(gone, schema::NODE)? != network {
            return Err(BrushError::WrongObject { id: gone, expected: "a node of the same network" });
        }
        if kept == gone {
            return Ok(());
        }
        for edge in self.edges_of(gone) {
            let (settings, old) = (self.settings(edge), self.read(edge)?);
            self.edit.delete_and_unlink(edge)?;
            let ends = old.ends.map(|end| if end.id == gone { kept } else { end.id });
            self.connect_like(network, old.drawn(ends), settings)?;
        }
        [gone, kept].into_iter().try_for_each(|node| self.drop_if_alone(node))
    }

    /// Deletes an edge, and those of its nodes that have no other.
    ///
    /// # Errors
    /// If `edge` is not an edge.
    pub fn delete_edge(&mut self, edge: ObjectId) -> Result<(), BrushError> {
        self.network_of(edge, schema::EDGE)?;
        self.depend_on(Query::Object(edge));
        let nodes: Vec<_> = self.edit.links(edge).map(|link| link.to).collect();
        self.edit.delete_and_unlink(edge)?;
        nodes.into_iter().try_for_each(|node| self.drop_if_alone(node))
    }

    /// Deletes a node. Between two edges it leaves one in their place; otherwise its edges go too.
    ///
    /// # Errors
    /// If `node` is not a node.
    pub fn delete_node(&mut self, node: ObjectId) -> Result<(), BrushError> {
        let (network, edges) = (self.network_of(node, schema::NODE)?, self.edges_of(node));
        let ends = edges.iter().flat_map(|edge| self.edit.links(*edge)).map(|link| link.to);
        if let [a, b] = ends.filter(|end| *end != node).collect::<Vec<_>>()[..] {
            // It goes the way of the edge that led here, and has its style.
            let leads_here = |edge: &ObjectId| {
                self.edit.object(*edge).is_some_and(|own| own.get(schema::TO) == Some(node))
            };
            let (first, ends) = if leads_here(&edges[0]) { (edges[0], [a, b]) } else { (edges[1], [b, a]) };
            let [_, style] = self.settings(first);
            self.connect_like(network, ends, [None, style])?;
        }
        edges.into_iter().try_for_each(|edge| self.delete_edge(edge))?;
        self.drop_if_alone(node)
    }

    /// Chooses how an edge gets round a corner, or with `None` leaves that to the style.
    ///
    /// # Errors
    /// If `edge` is not an edge.
    pub fn set_course(&mut self, edge: ObjectId, course: Option<Course>) -> Result<(), BrushError> {
        self.network_of(edge, schema::EDGE)?;
        self.moved_edges.insert(edge);
        Ok(self.edit.set_value(edge, schema::COURSE, course.map(|course| course.to_string().into()))?)
    }

    /// Gives an edge the pieces of another path style, or with `None` its network's again. Its course and heights
    /// stay those of the network's style.
    ///
    /// # Errors
    /// If `edge` is not an edge, or the style is not a path of the network's width and depth.
    pub fn set_edge_style(&mut self, edge: ObjectId, style: Option<&str>) -> Result<(), BrushError> {
        let (network, rules) = (self.network_of(edge, schema::EDGE)?, &self.scene.rules);
        let own = self.edit.object(network).map_or("", |network| network.get(schema::STYLE));
        if let Some(style) = style.filter(|style| rules.edge_style(own, style).is_none()) {
            let known = rules.edge_styles(own).map(str::to_owned).collect();
            return Err(BrushError::NoSuchStyle {
                style: style.to_owned(),
                form: "an edge of this network",
                known,
            });
        }
        let style = style.filter(|style| *style != own);
        Ok(self.edit.set_value(edge, schema::STYLE, style.map(Into::into))?)
    }

    /// Swaps the left and the right of an edge.
    ///
    /// # Errors
    /// If `edge` is not an edge.
    pub fn reverse_edge(&mut self, edge: ObjectId) -> Result<(), BrushError> {
        let old = self.read(edge)?;
        let [from, to] = old.drawn(old.ends.map(|end| end.id));
        self.edit.set(edge, schema::FROM, to)?;
        Ok(self.edit.set(edge, schema::TO, from)?)
    }

    /// Turns a whole network or a placement about the column `pivot`, by quarter turns that each take +Z to +X.
    ///
    /// # Errors
    /// If there is no such network or placement, or it would go out of range.
    pub fn turn(&mut self, name: &str, pivot: impl Into<Column>, quarters: i32) -> Result<(), BrushError> {
        let pivot = pivot.into();
        if let Ok(placement) = self.brush_of_type(name, schema::PLACEMENT) {
            let about = tilecraft_grid::CellBox::single(pivot.at(0));
            let pose = crate::Pose::of(about, about.min(), tilecraft_grid::Orientation::turn_y(quarters));
            return self.move_placement(placement.id(), pose);
        }
        let network = self.brush_of_type(name, schema::NETWORK)?;
        self.depend_on(Query::Subtree(network.id()));
        let turned = |column: Column| {
            let offset =
                [i64::from(column.x) - i64::from(pivot.x), 0, i64::from(column.z) - i64::from(pivot.z)];
            let [dx, _, dz] = tilecraft_grid::Orientation::turn_y(quarters).apply(offset);
            let fit = |value: i64| value.clamp(i32::MIN.into(), i32::MAX.into()) as i32;
            Column::new(fit(i64::from(pivot.x) + dx), fit(i64::from(pivot.z) + dz))
        };
        // A bend is named from its end with the lower X, which may now be the other one.
        let mut bends = Vec::new();
        for edge in network.get(schema::EDGES).iter().filter_map(|edge| self.read(edge).ok()) {
            if let Some(bend) = edge.line.bend() {
                let line = Line::new(turned(edge.line.start), turned(edge.line.end), Course::BendX, 1);
                bends.push((
                    edge.id,
                    if line.bend() == Some(turned(bend)) { Course::BendX } else { Course::BendZ },
                ));
            }
        }
        self.map_nodes(network.id(), |point| Point { column: turned(point.column), ..point })?;
        bends.into_iter().try_for_each(|(edge, course)| self.set_course(edge, Some(course)))
    }

    pub(super) fn offset_network(&mut self, network: ObjectId, by: [i32; 3]) -> Result<(), BrushError> {
        self.map_nodes(network, |point| moved(point, by))
    }

    fn map_nodes(&mut self, network: ObjectId, map: impl Fn(Point) -> Point) -> Result<(), BrushError> {
        let nodes: Vec<_> =
            self.edit.object(network).iter().flat_map(|network| network.get(schema::NODES).iter()).collect();
        nodes.into_iter().try_for_each(|node| self.move_node(node, map(self.point(node)?)))
    }

    fn extend(&mut self, network: ObjectId, points: &[Point]) -> Result<Vec<ObjectId>, BrushError> {
        points.iter().try_for_each(|point| checked(*point).map(drop))?;
        if let Some(pair) =
            points.windows(2).find(|pair| pair[0].column == pair[1].column && pair[0] != pair[1])
        {
            return Err(BrushError::Vertical(pair[1]));
        }
        if points.iter().all(|point| *point == points[0]) {
            return Err(BrushError::TooFewPoints);
        }
        // Every point is placed before any edge is drawn, so that only a repeated point joins the path to itself.
        let mut placed = rustc_hash::FxHashMap::default();
        let mut nodes = Vec::new();
        for point in points {
            let node = placed.get(point).copied().map_or_else(|| self.node_for(network, *point), Ok)?;
            placed.insert(*point, node);
            nodes.push(node);
        }
        for pair in nodes.windows(2) {
            if !self.runs_straight(pair[0], pair[1])? {
                self.connect(network, pair[0], pair[1])?;
            }
        }
        Ok(nodes)
    }

    /// Whether level edges along one axis lead from one node to the other, as after the edge between them was split.
    fn runs_straight(&self, mut from: ObjectId, to: ObjectId) -> Result<bool, BrushError> {
        let (mut at, end) = (self.point(from)?, self.point(to)?);
        let is_straight =
            at.height == end.height && (at.column.x == end.column.x || at.column.z == end.column.z);
        while is_straight && from != to {
            let (edges, ahead) = (self.edges_of(from), Rect::new(at.column, end.column));
            let is_ahead = |(_, next): &(_, Point)| {
                next.height == at.height && next.column != at.column && ahead.contains(next.column)
            };
            let ends = edges.iter().flat_map(|edge| self.edit.links(*edge));
            let ends = ends.filter_map(|link| Some((link.to, self.point(link.to).ok()?)));
            match ends
                .filter(is_ahead)
                .min_by_key(|(id, next)| (next.column.distance_squared(end.column), *id != to))
            {
                Some(next) => (from, at) = next,
                None => break,
            }
        }
        Ok(from == to)
    }

    /// The node at `point`: one that is there, or a new one, in an edge if one passes.
    fn node_for(&mut self, network: ObjectId, point: Point) -> Result<ObjectId, BrushError> {
        let edges = self.edges_through(network, point.column, Parts::Edges);
        if let Some(node) = edges.iter().flat_map(|edge| edge.ends).find(|node| node.at == point) {
            return Ok(node.id);
        }
        let is_inside = |edge: &&Edge| edge.ends.iter().all(|end| end.at.column != point.column);
        let mut crossed =
            edges.iter().filter(is_inside).filter(|edge| point_on(edge, point.column, point.height) == point);
        let Some(first) = crossed.next() else { return self.new_node(network, point) };
        let node = self.split_edge(first.id, point)?;
        for other in crossed {
            let twin = self.split_edge(other.id, point)?;
            self.join_nodes(node, twin)?;
        }
        Ok(node)
    }

    fn new_node(&mut self, network: ObjectId, at: Point) -> Result<ObjectId, BrushError> {
        let node = Object::new(schema::NODE).with(schema::AT, checked(at)?.to_string());
        Ok(self.edit.create_in(network, schema::NODES, node)?)
    }

    /// Makes an edge, unless the nodes are one or have an edge already.
    fn connect(
        &mut self,
        network: ObjectId,
        from: ObjectId,
        to: ObjectId,
    ) -> Result<Option<ObjectId>, BrushError> {
        if from == to
            || self.edges_of(from).into_iter().any(|edge| self.edit.links(edge).any(|link| link.to == to))
        {
            return Ok(None);
        }
        let edge = Object::new(schema::EDGE).with(schema::FROM, from).with(schema::TO, to);
        let edge = self.edit.create_in(network, schema::EDGES, edge)?;
        self.moved_edges.insert(edge);
        Ok(Some(edge))
    }

    /// Makes an edge that has the [settings](Self::settings) of another.
    fn connect_like(
        &mut self,
        network: ObjectId,
        [from, to]: [ObjectId; 2],
        settings: [Option<Value>; 2],
    ) -> Result<(), BrushError> {
        let Some(edge) = self.connect(network, from, to)? else { return Ok(()) };
        let mut settings = [schema::COURSE, schema::STYLE].into_iter().zip(settings);
        Ok(settings.try_for_each(|(property, value)| self.edit.set_value(edge, property, value))?)
    }

    fn drop_if_alone(&mut self, node: ObjectId) -> Result<(), BrushError> {
        if schema::typed(&self.edit, node, schema::NODE).is_some() && self.edges_of(node).is_empty() {
            self.edit.delete_and_unlink(node)?;
        }
        Ok(())
    }

    fn edges_of(&self, node: ObjectId) -> Vec<ObjectId> {
        let referrers = self.edit.referrers(node).map(|link| link.from);
        let mut edges: Vec<_> =
            referrers.filter(|id| schema::typed(&self.edit, *id, schema::EDGE).is_some()).collect();
        edges.dedup();
        self.depend_on(Query::Referrers(node));
        edges.iter().for_each(|edge| self.depend_on(Query::Object(*edge)));
        edges
    }

    /// The edges of a network through a column, in an order that does not depend on their ids. The caller
    /// goes by the `wanted` parts of them.
    fn edges_through(&self, network: ObjectId, column: Column, wanted: Parts) -> Vec<Edge> {
        self.edit.depend_on_answer(wanted.query(network, column), wanted.answer(self.scene, network, column));
        let indexed = self.scene.edges_in(Rect::single(column)).map(|edge| edge.id);
        let mut edges: Vec<_> = indexed
            .chain(self.moved_edges.near(column, |id| self.peek(id)))
            .filter_map(|id| self.peek(id))
            .collect();
        edges.retain(|edge| edge.brush == network && edge.line.contains(column));
        edges.sort_by_key(|edge| (edge.line, edge.ends.map(|end| end.at), edge.id));
        edges.dedup();
        edges
    }

    fn read(&self, id: ObjectId) -> Result<Edge, BrushError> {
        let expected = "a well-formed edge of a network";
        let edge = self.peek(id).ok_or(BrushError::WrongObject { id, expected })?;
        [id, edge.ends[0].id, edge.ends[1].id].into_iter().for_each(|id| self.depend_on(Query::Object(id)));
        Ok(edge)
    }

    /// Reads an edge without depending on it.
    fn peek(&self, edge: ObjectId) -> Option<Edge> {
        let object = schema::typed(&self.edit, edge, schema::EDGE)?;
        let network = schema::owner(&self.edit, edge, schema::NETWORK)?;
        read_edge(&self.edit, &self.scene.rules, object, network.id(), network.get(schema::STYLE)).ok()
    }

    /// The course and the style that an edge has of its own.
    fn settings(&self, edge: ObjectId) -> [Option<Value>; 2] {
        self.depend_on(Query::Object(edge));
        [schema::COURSE, schema::STYLE]
            .map(|property| self.edit.object(edge)?.data().value(property.name()).cloned())
    }

    fn point(&self, node: ObjectId) -> Result<Point, BrushError> {
        self.depend_on(Query::Object(node));
        schema::point(&self.edit, node)
            .map_err(|_| BrushError::WrongObject { id: node, expected: "a well-formed node" })
    }

    fn network_of(&self, part: ObjectId, type_name: &str) -> Result<ObjectId, BrushError> {
        let network =
            schema::typed(&self.edit, part, type_name).and(schema::owner(&self.edit, part, schema::NETWORK));
        let expected = if type_name == schema::NODE { "a node of a network" } else { "an edge of a network" };
        network.map(|network| network.id()).ok_or(BrushError::WrongObject { id: part, expected })
    }
}

fn checked(point: Point) -> Result<Point, BrushError> {
    if point.is_in_range() { Ok(point) } else { Err(BrushError::OutOfRange(point.to_string())) }
}

fn moved(point: Point, [dx, dy, dz]: [i32; 3]) -> Point {
    Point { column: point.column.offset(dx, dz), height: point.height.map(|y| y.saturating_add(dy)) }
}

/// The point of an edge in `column`. Only the ground knows the height of an edge with one fixed
/// end, so there the `height` that was asked for is taken on trust.
fn point_on(edge: &Edge, column: Column, height: Option<i32>) -> Point {
    Point { column, height: edge.height_at(column).or(height.filter(|_| !edge.is_free())) }
}
