//! Levels of detail for models, by meshoptimizer's edge collapses.

use crate::{Model, Part};
use glam::Vec3;
use optimesh::simplifier::{self, Attributes, SimplifyTarget, VertexData};
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;
use tilecraft_grid::Orientation;

/// How far a surface may move at level 1, in cells. That is about a pixel at 128 cells.
const FIRST_ERROR: f32 = 0.12;
/// The most that it may move at any level, as a share of its piece's width.
const MOST_ERROR: f32 = 0.3;
/// The share of a part's surface that may go with pieces which are too small to see.
const MOST_LOST: f32 = 0.15;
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
        let error = FIRST_ERROR * f32::from(level.min(Self::COARSEST) - 1).exp2();
        let simplify = |part: &Part| {
            let pieces = part.pieces();
            let mut spare = MOST_LOST * pieces.iter().map(Part::area).sum::<f32>();
            let mut whole = Part { material: part.material.clone(), node: part.node, ..Part::default() };
            for piece in pieces {
                let [min, max] = piece.ends();
                let is_speck =
                    (max - min).max_element() < error && min.cmpgt(low).all() && max.cmplt(high).all();
                if is_speck && piece.area() < spare {
                    spare -= piece.area();
                } else {
                    whole.append(&piece.reduced(error), [1.0; 3], Orientation::IDENTITY, [0.0; 3]);
                }
            }
            whole
        };
        Self { parts: self.parts.iter().map(simplify).collect(), nodes: self.nodes.clone() }
    }
}

/// Adding 0 makes one number of the two zeros.
fn rounded(position: [f32; 3]) -> [f32; 3] {
    position.map(|v| (v * 4096.0).round() / 4096.0 + 0.0)
}

impl Part {
    fn ends(&self) -> [Vec3; 2] {
        let points = || self.indices.iter().map(|index| Vec3::from(self.positions[*index as usize]));
        [Vec3::min, Vec3::max].map(|pick| points().reduce(pick).unwrap_or_default())
    }

    fn area(&self) -> f32 {
        let corners = |own: &[u32; 3]| own.map(|index| Vec3::from(self.positions[index as usize]));
        self.indices
            .as_chunks()
            .0
            .iter()
            .map(corners)
            .map(|[a, b, c]| (b - a).cross(c - a).length() / 2.0)
            .sum()
    }

    /// Its sets of triangles that hang together, such as a trunk and a crown, with no material.
    fn pieces(&self) -> Vec<Self> {
        fn root(leaders: &mut [usize], mut own: usize) -> usize {
            while leaders[own] != own {
                leaders[own] = leaders[leaders[own]];
                own = leaders[own];
            }
            own
        }
        let mut firsts = FxHashMap::default();
        let first =
            |(index, at): (usize, &[f32; 3])| *firsts.entry(rounded(*at).map(f32::to_bits)).or_insert(index);
        let mut leaders = Vec::from_iter(self.positions.iter().enumerate().map(first));
        let triangles = self.indices.as_chunks::<3>().0;
        for corners in triangles {
            let [a, b, c] = corners.map(|index| root(&mut leaders, index as usize));
            (leaders[b], leaders[c]) = (a, a);
        }
        let (mut pieces, mut places) = (BTreeMap::<_, Self>::new(), vec![None; self.positions.len()]);
        for old in triangles.as_flattened().iter().map(|index| *index as usize) {
            let piece = pieces.entry(root(&mut leaders, old)).or_default();
            let new = *places[old].get_or_insert_with(|| {
                piece.positions.push(self.positions[old]);
                piece.normals.push(self.normals[old]);
                piece.uvs.extend(self.uvs.get(old));
                piece.colours.extend(self.colours.get(old));
                piece.positions.len() as u32 - 1
            });
            piece.indices.push(new);
        }
        pieces.into_values().collect()
    }

    /// One piece with fewer triangles, in the same box.
    fn reduced(self, error: f32) -> Self {
        let [low, high] = self.ends();
        let size = high - low;
        // By its middle side, so that neither a pole nor a sheet is lost.
        let most = error.min(MOST_ERROR * (size.element_sum() - size.min_element() - size.max_element()));
        let finer =
            (1..=Model::COARSEST).map(|step| error / f32::from(step).exp2()).filter(|own| *own < most);
        for error in [most].into_iter().chain(finer).filter(|error| error.is_normal()) {
            let mut piece = self.collapsed(error);
            let [min, max] = piece.ends();
            // A shape that has lost much of its extent has lost a whole limb.
            if !piece.indices.is_empty() && (max - min).cmpge(size * 0.6).all() {
                // Collapses only ever shrink a shape, and pieces that meet must go on meeting.
                let stretch = Vec3::select((max - min).cmpgt(Vec3::ZERO), size / (max - min), Vec3::ONE);
                for point in &mut piece.positions {
                    *point = (low + (Vec3::from(*point) - min) * stretch).into();
                }
                return piece;
            }
        }
        self
    }

    fn collapsed(&self, error: f32) -> Self {
        // Vertices that differ only in their normals become one, or no hard edge could go.
        let (mut numbers, mut alike) = (FxHashMap::default(), Vec::<Vec<u32>>::new());
        let (mut positions, mut looks) = (Vec::new(), Vec::new());
        let welded = Vec::from_iter((0..self.positions.len()).map(|index| {
            let [u, v] = self.uvs.get(index).copied().unwrap_or_default();
            let [r, g, b, _] =
                self.colours.get(index).copied().unwrap_or_default().map(|v| f32::from(v) / 255.0);
            let (position, look) = (rounded(self.positions[index]), [u, v, r, g, b]);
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
        let options = simplifier::SIMPLIFY_ERROR_ABSOLUTE | simplifier::SIMPLIFY_PERMISSIVE;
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
        Self { indices, ..self.clone() }
    }
}
