//! Follows the scene graph to the place of each visible model.

use super::VoxError;
use super::model::Model;
use super::parse::{File, Role};
use tilecraft::grid::{CellBox, CellPos, Orientation};

const MAX_DEPTH: usize = 256;
/// Groups may share children, so a small file can describe an astronomical scene.
pub(super) const MAX_VISITS: u64 = 1_000_000;
/// A scene may place this many voxels, and [`MAX_REPEATS`] more for each that it stores.
const FREE_VOXELS: u64 = 1 << 28;
const MAX_REPEATS: u64 = 16;
/// A model's corner lies nearer to the origin than this, which keeps its voxels within `i32`.
pub(super) const MAX_REACH: u32 = (1 << 31) - 257;

pub(super) struct Instance<'a> {
    pub(super) model: &'a Model,
    turn: Orientation,
    /// Where the model's voxel (0, 0, 0) lands, in the file's axes.
    corner: [i32; 3],
}

pub(super) struct Placed<'a> {
    /// Each goes over those before it.
    pub(super) instances: Vec<Instance<'a>>,
    pub(super) notes: Vec<String>,
}

#[derive(Clone, Copy, Default)]
struct Transform {
    turn: Orientation,
    shift: [i64; 3],
}

impl<'a> Instance<'a> {
    /// `None` if a voxel could land past the ends of `i32`.
    fn new(model: &'a Model, Transform { turn, shift }: Transform) -> Option<Self> {
        // It is the centre of a voxel that turns about the pivot, so count in half cells. Turning
        // its corner would be one cell out on every negated axis.
        let centre = turn.apply(model.size.map(|side| 1 - 2 * i64::from(side / 2)));
        let axis = |a: usize| {
            i32::try_from(centre[a].div_euclid(2) + shift[a]).ok().filter(|v| v.unsigned_abs() < MAX_REACH)
        };
        Some(Self { model, turn, corner: [axis(0)?, axis(1)?, axis(2)?] })
    }

    /// The box that its voxels take, if it has any.
    pub(super) fn bounds(&self) -> Option<CellBox> {
        self.model.bounds.map(|[low, high]| CellBox::new(self.cell(low), self.cell(high)))
    }

    #[inline]
    pub(super) fn cell(&self, voxel: [u8; 3]) -> CellPos {
        let [x, y, z] = self.turn.apply(voxel.map(i32::from));
        CellPos::new(self.corner[0] + x, self.corner[2] + z, -1 - (self.corner[1] + y))
    }
}

pub(super) fn place(file: &File) -> Result<Placed<'_>, VoxError> {
    let mut walk = Walk {
        file,
        instances: Vec::new(),
        path: Vec::new(),
        visits: 0,
        voxels: 0,
        hidden: 0,
        animated: false,
    };
    if !file.nodes.is_empty() {
        walk.visit(0, Transform::default())?;
    } else if !file.models.is_empty() {
        // With no scene graph, the models are the frames of an animation.
        walk.animated = file.models.len() > 1;
        walk.add(0, Transform::default()).map_err(|problem| VoxError::Node { node: 0, problem })?;
    }
    let hidden = (walk.hidden > 0).then(|| format!("left out {} hidden object(s)", walk.hidden));
    let animated = walk.animated.then(|| "took the first frame of an animation".to_owned());
    // Where models overlap, version 150 shows the later one and version 200 the earlier.
    if file.version >= 200 {
        walk.instances.reverse();
    }
    Ok(Placed { instances: walk.instances, notes: hidden.into_iter().chain(animated).collect() })
}

struct Walk<'a> {
    file: &'a File,
    instances: Vec<Instance<'a>>,
    path: Vec<i32>,
    visits: u64,
    voxels: u64,
    hidden: u64,
    animated: bool,
}

impl Walk<'_> {
    fn visit(&mut self, id: i32, parent: Transform) -> Result<(), VoxError> {
        let error = |problem: String| VoxError::Node { node: id, problem };
        let node = self.file.nodes.get(&id).ok_or_else(|| error("the file has no such node".into()))?;
        self.visits += 1;
        if self.path.contains(&id) {
            return Err(error("it contains itself".into()));
        } else if self.path.len() == MAX_DEPTH {
            return Err(error(format!("the scene is more than {MAX_DEPTH} nodes deep")));
        } else if self.visits > MAX_VISITS {
            return Err(error(format!("the scene places more than {MAX_VISITS} nodes")));
        }
        if node.hidden
            || matches!(node.role, Role::Transform { layer, .. } if self.file.hidden_layers.contains(&layer))
        {
            self.hidden += 1;
            return Ok(());
        }
        self.animated |= node.animated;
        self.path.push(id);
        match &node.role {
            Role::Transform { child, turn, shift, .. } => {
                let turned = parent.turn.apply(shift.map(i64::from));
                let shift = std::array::from_fn(|a| parent.shift[a] + turned[a]);
                self.visit(*child, Transform { turn: turn.then(parent.turn), shift })?;
            }
            Role::Group(children) => children.iter().try_for_each(|&child| self.visit(child, parent))?,
            Role::Shape(Some(model)) => self.add(*model, parent).map_err(error)?,
            Role::Shape(None) => {}
        }
        self.path.pop();
        Ok(())
    }

    fn add(&mut self, id: i32, transform: Transform) -> Result<(), String> {
        let model = usize::try_from(id).ok().and_then(|id| self.file.models.get(id));
        let model = model
            .ok_or_else(|| format!("it shows model {id}, and the file has {}", self.file.models.len()))?;
        self.voxels += model.count;
        let limit = FREE_VOXELS + MAX_REPEATS * self.file.voxels;
        if self.voxels > limit {
            return Err(format!("the scene repeats its models to more than {limit} voxels"));
        }
        self.instances.push(Instance::new(model, transform).ok_or("it lies beyond the largest coordinate")?);
        Ok(())
    }
}
