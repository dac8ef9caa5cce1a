//! Looking straight down or from a side, with no perspective.

use crate::editor::Editor;
use glam::DVec3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Side {
    Top,
    /// From +Z.
    Front,
    /// From +X.
    Right,
    Back,
    Left,
}

impl Side {
    pub(crate) const ALL: [Self; 5] = [Self::Top, Self::Front, Self::Right, Self::Back, Self::Left];

    /// The camera's yaw and pitch.
    fn angles(self) -> (f64, f64) {
        [(0.0, 90.0), (0.0, 0.0), (90.0, 0.0), (180.0, 0.0), (270.0, 0.0)][self as usize]
    }
}

impl Editor {
    /// The side that the camera looks straight from, if it does.
    pub(crate) fn side(&self) -> Option<Side> {
        let camera = self.rig.camera;
        let is_own = |side: &Side| match side {
            Side::Top => camera.pitch == 90.0,
            _ => side.angles() == (camera.yaw, camera.pitch),
        };
        camera.orthographic.and(Side::ALL.into_iter().find(is_own))
    }

    /// Makes the camera turn about the ground in the middle of the view, and keeps the picture.
    pub(crate) fn pivot(&mut self) {
        let (lens, aim) = (self.lens(), self.aim_ahead());
        let point = aim.hits.surface.map(|hit| hit.point).or(aim.far());
        let Some(point) = point.filter(|_| self.play.is_none() && lens.slice().is_none()) else { return };
        if lens.camera.orthographic.is_some() {
            self.rig.camera.target = (point * lens.cell).into();
        } else {
            let distance = (point * lens.cell).distance(lens.camera.eye().into());
            self.rig.pivot_at(distance.clamp(lens.cell.x, lens.camera.distance.max(lens.cell.x) * 4.0));
        }
    }

    pub(crate) fn look_from(&mut self, side: Side) {
        self.pivot();
        if self.side().is_none() {
            self.rig.free = self.rig.camera;
        }
        let camera = &mut self.rig.camera;
        ((camera.yaw, camera.pitch), camera.orthographic) = (side.angles(), Some(0.0));
    }

    /// Leaves a straight view for the angles that the camera had before.
    pub(crate) fn look_freely(&mut self) {
        if self.side().is_some() {
            self.pivot();
            (self.rig.camera.yaw, self.rig.camera.pitch) = (self.rig.free.yaw, self.rig.free.pitch);
        }
        self.rig.camera.orthographic = None;
    }

    pub(crate) fn toggle_perspective(&mut self) {
        self.pivot();
        let camera = &mut self.rig.camera;
        camera.orthographic = camera.orthographic.xor(Some(0.0));
        self.rig.free = self.rig.camera;
    }

    pub(crate) fn look_from_behind(&mut self) {
        self.pivot();
        self.rig.camera.yaw = (self.rig.camera.yaw + 180.0).rem_euclid(360.0);
    }

    /// The working level, or in a side view the slice.
    pub(crate) fn working_layer(&self) -> i32 {
        self.lens().slice().map_or(self.level.y, |slice| slice.layer)
    }

    pub(crate) fn set_working_layer(&mut self, layer: i32) {
        let lens = self.lens();
        let Some(slice) = lens.slice() else { return self.level.y = layer };
        let middle = DVec3::splat(f64::from(layer) + 0.5) * lens.cell;
        self.rig.camera.target[slice.axis] = middle[slice.axis];
    }
}
