//! The traced cells of a network, found by place and with the style of each.

use super::Traced;
use crate::rules::{PathRules, StyleId, Variants};
use crate::space::Dir;
use crate::{Column, Rules};
use rustc_hash::FxHashMap;
use std::cell::OnceCell;

pub(super) struct Cells<'a> {
    pub(super) all: &'a [Traced],
    /// Those of the network's own style.
    pub(super) rules: &'a PathRules,
    style: StyleId,
    styles: &'a Rules,
    has_other_styles: bool,
    /// Most styles never ask.
    by_place: OnceCell<FxHashMap<(Column, i32), &'a Traced>>,
}

impl<'a> Cells<'a> {
    pub(super) fn new(all: &'a [Traced], rules: &'a PathRules, style: StyleId, styles: &'a Rules) -> Self {
        let has_other_styles = all.iter().any(|cell| cell.style.is_some());
        Self { all, rules, style, styles, has_other_styles, by_place: OnceCell::new() }
    }

    /// The cell whose lowest side is at this height.
    pub(super) fn at(&self, column: Column, y: i32) -> Option<&'a Traced> {
        let by_place =
            self.by_place.get_or_init(|| self.all.iter().map(|cell| ((cell.column, cell.y), cell)).collect());
        by_place.get(&(column, y)).copied()
    }

    /// The level cells that a level one leads to.
    pub(super) fn neighbours(&self, cell: &Traced) -> impl Iterator<Item = (Dir, &'a Traced)> {
        let linked = cell.links.dirs().filter(|_| cell.uphill.is_none());
        linked.filter_map(|dir| Some((dir, self.at(dir.step(cell.column, 1), cell.y)?)))
    }

    pub(super) fn style_of(&self, cell: &Traced) -> StyleId {
        cell.style.unwrap_or(self.style)
    }

    pub(super) fn rules_of(&self, cell: &Traced) -> &'a PathRules {
        cell.style.and_then(|style| self.styles.by_id(style).rules.path()).unwrap_or(self.rules)
    }

    /// The piece that a straight has between its own style and that of the node next to it, and where its +Z points.
    pub(super) fn joint(&self, cell: &Traced) -> Option<(&'a Variants, Dir)> {
        if !self.has_other_styles || cell.links.straight().is_none() {
            return None;
        }
        self.neighbours(cell).filter(|(_, node)| node.style < cell.style).find_map(|(dir, node)| {
            let between = |from: &Traced, to: &Traced| {
                self.rules_of(from).joins.get(&self.styles.by_id(self.style_of(to)).name)
            };
            between(cell, node)
                .map(|pieces| (pieces, dir))
                .or_else(|| Some((between(node, cell)?, dir.opposite())))
        })
    }
}
