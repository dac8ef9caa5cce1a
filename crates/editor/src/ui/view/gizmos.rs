//! Painting marks over the picture.

use crate::gauges::KNOB;
use crate::preview::{Mark, Tone};
use crate::space::Lens;
use crate::ui::theme;
use eframe::egui::{Align2, Color32, FontId, Mesh, Painter, Pos2, Rect, Shape, Stroke, StrokeKind, vec2};
use glam::DVec3;
use lucide_icons::Icon;

/// Under every line, so that it shows on any ground.
const SHADE: Color32 = Color32::from_black_alpha(110);
/// A paler red would turn brown on grass.
const RED: Color32 = Color32::from_rgb(235, 20, 80);

pub(super) struct Canvas {
    pub(super) painter: Painter,
    pub(super) lens: Lens,
    pub(super) origin: Pos2,
}

impl Canvas {
    pub(super) fn project(&self, point: DVec3) -> Option<Pos2> {
        self.lens.project(point).map(|at| self.origin + vec2(at.x, at.y))
    }

    fn segment(&self, ends: [DVec3; 2]) -> Option<[Pos2; 2]> {
        Some(self.lens.project_segment(ends)?.map(|at| self.origin + vec2(at.x, at.y)))
    }

    fn lines(&self, segments: impl Iterator<Item = [Pos2; 2]> + Clone, stroke: Stroke) {
        for stroke in [Stroke::new(stroke.width + 1.6, SHADE), stroke] {
            self.painter.extend(segments.clone().map(|ends| Shape::line_segment(ends, stroke)));
        }
    }

    pub(super) fn label(&self, at: Pos2, text: &str, colour: Color32) {
        let text = self.painter.layout_no_wrap(text.into(), FontId::proportional(12.5), colour);
        let rect = Align2::CENTER_BOTTOM.anchor_size(at - vec2(0.0, 14.0), text.size());
        // Words for something in view stay whole.
        let view = self.painter.clip_rect();
        let left = rect.left().min(view.right() - 8.0 - rect.width()).max(view.left() + 8.0);
        let rect = if view.contains(at) { rect.translate(vec2(left - rect.left(), 0.0)) } else { rect };
        self.painter.rect_filled(rect.expand2(vec2(5.0, 2.0)), 4, theme::BAR.gamma_multiply(0.85));
        self.painter.galley(rect.min, text, colour);
    }

    pub(super) fn dot(&self, at: Pos2, radius: f32, colour: Color32) {
        self.painter.circle(at, radius, colour, Stroke::new(1.5, theme::BAR));
    }

    fn shade(&self, quads: &[[DVec3; 4]], colour: Color32) {
        let mut mesh = Mesh::default();
        for quad in quads {
            let [Some(a), Some(b), Some(c), Some(d)] = quad.map(|corner| self.project(corner)) else {
                continue;
            };
            if self.painter.clip_rect().intersects(Rect::from_points(&[a, b, c, d])) {
                let first = mesh.vertices.len() as u32;
                [a, b, c, d].into_iter().for_each(|corner| mesh.colored_vertex(corner, colour));
                mesh.indices.extend([0, 1, 2, 0, 2, 3].map(|corner| first + corner));
            }
        }
        self.painter.add(mesh);
    }

    fn knob(&self, at: Pos2, middle: Pos2, text: &str, colour: Color32) {
        let text = self.painter.layout_no_wrap(text.into(), FontId::proportional(12.5), theme::BAR);
        let rect = Rect::from_center_size(middle, vec2(KNOB.x + text.size().x, KNOB.y));
        self.lines([[at, middle]].into_iter(), Stroke::new(1.0, colour));
        self.painter.rect(rect, KNOB.y / 2.0, colour, Stroke::new(1.5, theme::BAR), StrokeKind::Outside);
        let (icon, font) = (Icon::ChevronsUpDown.unicode(), theme::icon_font(13.0));
        self.painter.text(
            rect.left_center() + vec2(11.0, 0.0),
            Align2::CENTER_CENTER,
            icon,
            font,
            theme::BAR,
        );
        self.painter.galley(rect.left_center() + vec2(19.0, -text.size().y / 2.0), text, theme::BAR);
    }

    fn paint_one(&self, tone: Tone, mark: &Mark) -> Option<()> {
        let (colour, width, radius) = match tone {
            Tone::Quiet => (Color32::from_white_alpha(225), 1.0, 4.5),
            Tone::Hovered => (Color32::WHITE, 2.0, 7.0),
            Tone::Selected => (theme::ACCENT, 1.4, 5.5),
            Tone::Danger => (theme::DANGER, 2.0, 6.0),
            Tone::Link => (theme::LINK, 1.6, 5.0),
        };
        let stroke = Stroke::new(width, colour);
        match mark {
            Mark::Shade(quads) if tone == Tone::Danger => self.shade(quads, RED.gamma_multiply(0.6)),
            Mark::Shade(quads) => self.shade(quads, colour.gamma_multiply(0.5)),
            Mark::Line(points) | Mark::Trail(points) => {
                let stroke = if let Mark::Trail(_) = mark { Stroke::new(3.0, colour) } else { stroke };
                self.lines(points.windows(2).filter_map(|ends| self.segment([ends[0], ends[1]])), stroke)
            }
            Mark::Arrow(ends) => {
                let [from, to] = self.segment(*ends)?;
                let way = (to - from).normalized();
                let (tip, back) = (to - way * 7.0, way * 10.0);
                let barbs = [0.5, -0.5].map(|side| [tip, tip - back + back.rot90() * side]);
                self.lines([[from, tip]].into_iter().chain(barbs), stroke);
            }
            Mark::Box([low, high]) => {
                let corner = |bits: usize| {
                    DVec3::from_array([0, 1, 2].map(|axis| [low, high][bits >> axis & 1][axis]))
                };
                let edges =
                    (0..8).flat_map(|bits| [1, 2, 4].map(|axis| (bits, bits | axis))).filter(|(a, b)| a != b);
                self.lines(
                    edges.filter_map(|(a, b)| self.segment([corner(a), corner(b)])),
                    Stroke::new(width.min(1.5), colour),
                );
            }
            Mark::Dot(at) => self.dot(self.project(*at)?, radius, colour),
            Mark::Square(at) => {
                let square = Rect::from_center_size(self.project(*at)?, vec2(radius, radius) * 1.8);
                self.painter.rect(square, 1, colour, Stroke::new(1.5, theme::BAR), StrokeKind::Outside);
            }
            Mark::Plus(at) => {
                let at = self.project(*at)?;
                self.painter.circle(at, radius + 1.0, theme::BAR, Stroke::new(1.2, colour));
                for arm in [vec2(radius - 2.0, 0.0), vec2(0.0, radius - 2.0)] {
                    self.painter.line_segment([at - arm, at + arm], Stroke::new(1.4, colour));
                }
            }
            Mark::Knob { at, aside, text } => {
                let at = self.project(*at)?;
                self.knob(at, at + vec2(aside.x, aside.y), text, colour);
            }
            Mark::Label(at, text) => self.label(self.project(*at)?, text, colour),
        }
        Some(())
    }

    /// Lines first, then knobs and dots, then words.
    pub(super) fn paint(&self, marks: &[(Tone, Mark)]) {
        let height = |mark: &Mark| match mark {
            Mark::Shade(_) | Mark::Line(_) | Mark::Trail(_) | Mark::Arrow(_) | Mark::Box(_) => 0,
            Mark::Dot(_) | Mark::Square(_) | Mark::Plus(_) => 2,
            Mark::Knob { .. } => 1,
            Mark::Label(..) => 3,
        };
        // The name of what is hovered would cover its knob.
        let has_knob = |place| {
            marks.iter().any(|own| matches!(own.1, Mark::Knob { at, .. } if at.distance(place) < 0.5))
        };
        for pass in 0..4 {
            marks
                .iter()
                .filter(|(_, mark)| height(mark) == pass)
                .filter(|own| !matches!(own, (Tone::Hovered, Mark::Label(at, _)) if has_knob(*at)))
                .for_each(|(tone, mark)| _ = self.paint_one(*tone, mark));
        }
    }
}
