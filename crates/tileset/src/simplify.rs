//! Levels of detail for models, by meshoptimizer's edge collapses.

use crate::{Model, Part};
use glam::Vec3;
use optimesh::simplifier::{self, Attributes, SimplifyTarget, VertexData};
use rustc_hash::FxHashMap;

/// How far a surface may move at level 1, in cells. That is about a pixel at 128 cells.
const FIRST_ERROR: f32 = 0.12;
/// The most that it may move at any level, as a share of the model's longest side.
const MOST_ERROR: f32 = 0.2;
/// How much texture coordinates and colours count, against a move of the model's whole size.
const WEIGHTS: [f32; 5] = [0.3; 5];

impl Model {
    /// Every level of detail beyond this one has the same [simplified](Self::simplified) model.
    pub const COARSEST: u8 = 4;

    /// A copy with fewer triangles, for a chunk at this level of detail. Each level is for twice the distance of the
    /// last, and level 0 is the model itself. It keeps its materials and the box around it, and never vanishes.
    #[must_use]
    pub fn simplified(&self, level: u8) -> Self {
        let Some([low, high]) = self.bounds().filter(|_| level > 0).map(|ends| ends.map(Vec3::from)) else {
            return self.clone();
        };
        let size = high - low;
        let most = (FIRST_ERROR * f32::from(level.min(Self::COARSEST) - 1).exp2())
            .min(MOST_ERROR * size.max_element());
        // A shape that has lost much of its extent has lost a whole limb.
        for error in [most, most / 2.0, most / 4.0].into_iter().filter(|error| error.is_normal()) {
            let parts = self.parts.iter().map(|part| part.simplified(error));
            let parts = parts.filter(|part| !part.indices.is_empty()).collect();
            let mut model = Self { parts, nodes: self.nodes.clone() };
            let Some([min, max]) = model.bounds().map(|ends| ends.map(Vec3::from)) else { continue };
            if (max - min).cmpge(size * 0.6).all() {
                // Collapses only ever shrink a shape, and pieces that meet must go on meeting.
                let stretch = Vec3::select((max - min).cmpgt(Vec3::ZERO), size / (max - min), Vec3::ONE);
                for point in model.parts.iter_mut().flat_map(|part| &mut part.positions) {
                    *point = (low + (Vec3::from(*point) - min) * stretch).into();
                }
                return model;
            }
        }
        self.clone()
    }
}

impl Part {
    fn simplified(&self, error: f32) -> Self {
        // Vertices that differ only in their normals become one, or no hard edge could go.
        let (mut numbers, mut alike) = (FxHashMap::default(), Vec::<Vec<u32>>::new());
        let (mut positions, mut looks) = (Vec::new(), Vec::new());
        let welded = Vec::from_iter((0..self.positions.len()).map(|index| {
            let [u, v] = self.uvs.get(index).copied().unwrap_or_default();
            let [r, g, b, _] =
                self.colours.get(index).copied().unwrap_or_default().map(|v| f32::from(v) / 255.0);
            // Adding 0 makes one number of the two zeros.
            let (position, look) =
                (self.positions[index].map(|v| (v * 4096.0).round() / 4096.0 + 0.0), [u, v, r, g, b]);
            let number =
                *numbers.entry((position.map(f32::to_bits), look.map(f32::to_bits))).or_insert_with(|| {
                    positions.push(position);
                    looks.push(look);
                    alike.push(Vec::new());
                    alike.len() - 1
                });
            alike[number].push(index as u32);
            number as u32
        }));
        let indices =
            Vec::from_iter(self.indices.as_chunks::<3>().0.iter().flatten().map(|i| welded[*i as usize]));
        if indices.is_empty()
            || !positions.as_flattened().iter().chain(looks.as_flattened()).all(|v| v.is_finite())
        {
            return self.clone();
        }
        let vertices = VertexData { positions: positions.as_flattened(), count: positions.len(), stride: 12 };
        let attributes = Attributes { data: looks.as_flattened(), stride: 20, weights: &WEIGHTS, count: 5 };
        let options = simplifier::SIMPLIFY_ERROR_ABSOLUTE
            | simplifier::SIMPLIFY_PRUNE
            | simplifier::SIMPLIFY_PERMISSIVE;
        let (target, mut kept) =
            (SimplifyTarget { target_index_count: 0, target_error: error, options }, vec![0; indices.len()]);
        let (count, _) =
            simplifier::simplify_with_attributes(&mut kept, &indices, &vertices, &attributes, None, &target);

        // Each corner takes the normal, of those that it had, that suits its new triangle best.
        let with_normals = |corners: &[u32; 3]| {
            let [a, b, c] = corners.map(|number| Vec3::from(positions[number as usize]));
            let facing = |index: &u32| Vec3::from(self.normals[*index as usize]).dot((b - a).cross(c - a));
            let best =
                |number: u32| alike[number as usize].iter().max_by(|a, b| facing(a).total_cmp(&facing(b)));
            corners.map(|number| best(number).copied().unwrap_or_default())
        };
        let indices = kept[..count].as_chunks().0.iter().flat_map(with_normals).collect();
        let mut part = Self { material: self.material.clone(), node: self.node, ..Self::default() };
        part.append(
            &Self { indices, ..self.clone() },
            [1.0; 3],
            tilecraft_grid::Orientation::IDENTITY,
            [0.0; 3],
        );
        part
    }
}
