//! Fences and hedges: along a path, and round an area.

use super::panel::Panel;
use super::plan::{Plan, Traits, choice, inline, list};
use super::pose::Pose;
use super::rampart::join_halves;
use super::stock::{Stock, grade};
use glam::Vec3;

const FENCE: &str = "fence fences hedge barrier railing rail palisade";
const MAX_FAMILIES: usize = 4;

pub(super) struct Fence<'a> {
    pub(super) plain: Panel<'a>,
    gate: Option<Panel<'a>>,
}

impl Fence<'_> {
    pub(super) fn is_named(&self) -> bool {
        self.plain.pose.piece.name.has(FENCE)
    }
}

pub(super) fn find<'a>(stock: &mut Stock<'a>, panels: &[Panel<'a>]) -> Vec<Fence<'a>> {
    let is_low = |panel: &&Panel<'_>| {
        let is_named = panel.pose.piece.name.has(FENCE);
        stock.has(&panel.pose)
            && (panel.height < 0.62 || is_named)
            && panel.thickness < 0.3
            && (panel.ends() > 0.6 || is_named || panel.cover() < 0.8 && panel.spans(5))
    };
    let mut low = Vec::from_iter(panels.iter().filter(is_low));
    low.sort_by_key(|panel| {
        let name = &panel.pose.piece.name;
        let named = (name.has("gate broken"), !name.has("fence"), !name.has(FENCE));
        let bulge = panel.lean() + (panel.pose.size().z - panel.thickness) / 8.0;
        (named, panel.cover() > 0.9, grade(bulge, 0.02), panel.pose.piece.fuss())
    });
    let mut fences = Vec::new();
    while let Some(&plain) = low.iter().find(|panel| panel.spans(usize::MAX) && panel.lopsidedness() < 0.06) {
        let is_kin = |other: &&Panel<'_>| {
            (other.height / plain.height - 1.0).abs() < 0.1
                && (other.thickness - plain.thickness).abs() < 0.03
                && other.colour().distance(plain.colour()) < 0.25
        };
        let (kin, others): (Vec<_>, Vec<_>) =
            low.into_iter().partition(|other| is_kin(other) || std::ptr::eq(*other, plain));
        let gates =
            kin.into_iter().filter(|other| other.lopsidedness() < 0.06 && other.likeness(plain) < 0.95);
        let gate = gates.min_by_key(|other| (!other.pose.piece.name.has("gate"), !other.is_open()));
        let fence = Fence { plain: plain.clone(), gate: gate.cloned() };
        // Half of a wall, or a bench, is a fence only if there is no better.
        if fences.len() < MAX_FAMILIES && (fences.is_empty() || fence.is_named() || fence.gate.is_some()) {
            fence.gate.iter().chain([plain]).for_each(|panel| stock.take(&panel.pose));
            fences.push(fence);
        }
        low = others;
    }
    fences
}

/// On the -Z side of its cell.
pub(super) fn on_border<'a>(panel: &Panel<'a>) -> Pose<'a> {
    panel.pose.moved(Vec3::Z * -0.5)
}

pub(super) fn side_traits() -> Traits {
    Traits::new("side", &["fence"]).slot("wall_z")
}

pub(super) fn lay_out(plan: &mut Plan, fences: &[Fence<'_>]) {
    for Fence { plain, gate } in fences {
        let [line, area] = ["fence", "paddock"]
            .map(|wish| plan.style_name(wish, plain.pose.piece, fences[0].plain.pose.piece));
        let passable =
            |traits: &Traits| Traits { tags: vec!["fence", "passable"], ..traits.clone() }.collision("mesh");
        let (straight, traits) = (plain.pose.turns()[1], Traits::new("fence", &["fence"]));
        let mut keys = Vec::from_iter(plan.role(&line, "straight", [straight], &traits));
        join_halves(plan, &line, straight, &traits, &mut keys);
        keys.push(("rank", "470".into()));
        let gates = Vec::from_iter(gate.iter().map(|gate| gate.pose.turns()[1]));
        let gates = plan.cast(&line, "gate", &gates, &passable(&traits));
        keys.push(("gates", plan.gates(gates.first())));
        plan.style(&line, "path", &keys);

        let mut rule =
            vec![("kinds", choice(&plan.cast(&area, "fence", &[on_border(plain)], &side_traits())))];
        let gates =
            plan.cast(&area, "gate", &Vec::from_iter(gate.iter().map(on_border)), &passable(&side_traits()));
        rule.extend(gate.iter().map(|_| ("gates", inline(&[("road", choice(&gates))]))));
        plan.style(&area, "fill", &[("along", list([inline(&rule)]))]);
    }
}
