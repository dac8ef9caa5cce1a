//! A model that is a cross-section, drawn out along one cell.

use crate::values::Colour;
use crate::{Model, ModelMaterial, Part};
use glam::Vec2;
use serde::Deserialize;

/// `[x, y]` or `[x, y, colour]`. A colour holds from its point on.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(untagged, expecting = "a point of a section: [x, y] or [x, y, \"#rrggbb\"]")]
pub(crate) enum SectionPoint {
    Plain(f32, f32),
    Coloured(f32, f32, Colour),
}

/// Points in cells, each with the colour of the strip that begins there. Those from -X to +X face up.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Section(pub(crate) Vec<(Vec2, [u8; 4])>);

impl Section {
    /// How far a point may lie from the centre line, in cells.
    const REACH: f32 = 16.0;

    pub(crate) fn new(points: &[SectionPoint]) -> Result<Self, String> {
        let mut colour = [u8::MAX; 4];
        let points = Vec::from_iter(points.iter().map(|point| match *point {
            SectionPoint::Plain(x, y) => (Vec2::new(x, y), colour),
            SectionPoint::Coloured(x, y, Colour(own)) => {
                colour = own;
                (Vec2::new(x, y), own)
            }
        }));
        match points.iter().find(|(point, _)| !point.abs().cmple(Vec2::splat(Self::REACH)).all()) {
            _ if !(2..=256).contains(&points.len()) => Err("a section has from 2 to 256 points".into()),
            Some((point, _)) => {
                Err(format!("the point {point} lies more than {} cells from the middle", Self::REACH))
            }
            None => Ok(Self(points)),
        }
    }

    /// A texture goes once across all the strips, and once along the cell.
    pub(crate) fn model(&self, material: &ModelMaterial) -> Model {
        let strips =
            || self.0.windows(2).map(|pair| (pair[0].0, pair[1].0, pair[0].1)).filter(|own| own.0 != own.1);
        let (whole, mut across, mut model) =
            (strips().map(|(a, b, _)| a.distance(b)).sum::<f32>(), 0.0, Model::default());
        for (a, b, colour) in strips() {
            let alpha = if colour[3] < u8::MAX { crate::Alpha::Blend } else { material.alpha };
            let part: &mut Part = model.part_mut(ModelMaterial { alpha, ..material.clone() });
            let (first, [from, to]) = (part.positions.len() as u32, [across, across + a.distance(b) / whole]);
            part.positions
                .extend([(a, -0.5), (a, 0.5), (b, 0.5), (b, -0.5)].map(|(own, z)| [own.x, own.y, z]));
            part.normals.extend([(b - a).perp().normalize().extend(0.0).to_array(); 4]);
            part.colours.extend([colour; 4]);
            let uvs = [[from, 0.0], [from, 1.0], [to, 1.0], [to, 0.0]];
            part.uvs.extend(uvs.into_iter().filter(|_| material.texture.is_some()));
            part.indices.extend([0, 1, 2, 0, 2, 3].map(|i| first + i));
            across = to;
        }
        model
    }
}
