//! The pieces that have no role yet, for cells of one width.

use super::pieces::Piece;
use super::pose::{Pose, Surface};
use glam::Vec3;

pub(super) struct Stock<'a> {
    /// The whole kit.
    pub(super) pieces: &'a [Piece<'a>],
    free: Vec<Pose<'a>>,
    /// The pieces of about one cell that have a level top.
    slabs: Vec<(Pose<'a>, Surface)>,
    /// Of a cell, in the files' units.
    pub(super) width: f32,
}

impl<'a> Stock<'a> {
    pub(super) fn new(pieces: &'a [Piece<'a>], width: f32) -> Self {
        let free = Vec::from_iter(pieces.iter().map(|piece| Pose::new(piece, 0, width)));
        let is_near_one =
            |pose: &&Pose<'_>| [pose.size().x, pose.size().z].iter().all(|side| (0.975..1.35).contains(side));
        let slabs =
            free.iter().filter(is_near_one).filter_map(|pose| Some((*pose, pose.surface()?))).collect();
        Self { pieces, free, slabs, width }
    }

    /// Unturned.
    pub(super) fn free(&self) -> impl Iterator<Item = Pose<'a>> + Clone + use<'_, 'a> {
        self.free.iter().copied()
    }

    /// At every turn at which their size suits.
    pub(super) fn sized<F: Fn(Vec3) -> bool>(
        &self,
        suits: F,
    ) -> impl Iterator<Item = Pose<'a>> + use<'_, 'a, F> {
        self.free().flat_map(Pose::turns).filter(move |pose| suits(pose.size()))
    }

    pub(super) fn slabs(&self) -> impl Iterator<Item = (Pose<'a>, Surface)> + use<'_, 'a> {
        self.slabs.iter().copied()
    }

    pub(super) fn has(&self, pose: &Pose<'_>) -> bool {
        self.free.iter().any(|own| own.piece.kind == pose.piece.kind)
    }

    pub(super) fn take(&mut self, pose: &Pose<'_>) {
        self.free.retain(|own| own.piece.kind != pose.piece.kind);
        self.slabs.retain(|(own, _)| own.piece.kind != pose.piece.kind);
    }
}

/// In steps, so that a name can decide between pieces that differ by less than one.
pub(super) fn grade(error: f32, step: f32) -> u32 {
    (error / step) as u32
}
