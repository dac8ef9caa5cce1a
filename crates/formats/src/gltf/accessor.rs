//! Arrays of numbers, with every range checked before anything is allocated.

use super::container::Document;
use super::schema::{BYTE, FLOAT, SHORT, UNSIGNED_BYTE, UNSIGNED_INT, UNSIGNED_SHORT};
use super::{GltfError, MAX_ELEMENTS, invalid, item};
use tilecraft::codec::Bytes;

/// Elements that lie wholly inside their bytes.
struct Strided {
    bytes: Bytes,
    stride: usize,
    component: u32,
    size: usize,
}

impl Strided {
    /// Every whole number of 32 bits fits an `f64`.
    fn number(&self, element: usize, part: usize, normalised: bool) -> f64 {
        let bytes = &self.bytes[element * self.stride + part * self.size..][..self.size];
        let bits = bytes.iter().rev().fold(0u32, |bits, &byte| bits << 8 | u32::from(byte));
        let (value, most) = match self.component {
            BYTE => (f64::from(bits as i8), 127.0),
            UNSIGNED_BYTE => (f64::from(bits), 255.0),
            SHORT => (f64::from(bits as i16), 32_767.0),
            UNSIGNED_SHORT => (f64::from(bits), 65_535.0),
            UNSIGNED_INT => return f64::from(bits),
            _ => return f64::from(f32::from_bits(bits)),
        };
        if normalised { (value / most).max(-1.0) } else { value }
    }
}

impl Document<'_> {
    pub(super) fn count(&self, index: usize) -> Result<usize, GltfError> {
        Ok(item(&self.root.accessors, "accessor", index)?.count)
    }

    /// An accessor's elements. Where it has fewer than `N` numbers in each, `blank` gives the rest.
    /// `least` is the fewest that will do.
    pub(super) fn elements<const N: usize, T: Clone>(
        &self,
        index: usize,
        least: usize,
        blank: [f64; N],
        convert: impl Fn([f64; N]) -> T,
    ) -> Result<Vec<T>, GltfError> {
        let accessor = item(&self.root.accessors, "accessor", index)?;
        let wrong = |problem: &str| invalid(format_args!("accessor {index}"), problem);
        let shapes = [("SCALAR", 1), ("VEC2", 2), ("VEC3", 3), ("VEC4", 4), ("MAT4", 16)];
        let width = shapes.iter().find(|shape| shape.0 == accessor.shape).map(|shape| shape.1);
        let width = width.filter(|width| (least..=N).contains(width));
        let width = width.ok_or_else(|| wrong("is of the wrong type for its use"))?;
        if accessor.count > 3 * MAX_ELEMENTS {
            return Err(GltfError::TooLarge { what: "elements in an accessor", limit: 3 * MAX_ELEMENTS });
        }
        let strided = |view: usize, offset: usize, component: u32, width: usize, count: usize| {
            let size = match component {
                BYTE | UNSIGNED_BYTE => 1,
                SHORT | UNSIGNED_SHORT => 2,
                UNSIGNED_INT | FLOAT => 4,
                _ => return Err(wrong("has an unknown component type")),
            };
            let (bytes, stride) = self.view(view)?;
            let stride = stride.filter(|stride| *stride != 0).unwrap_or(size * width);
            let end = offset as u128
                + count.saturating_sub(1) as u128 * stride as u128
                + (size * width * count.min(1)) as u128;
            if end > bytes.len() as u128 {
                return Err(wrong("reaches past the end of its buffer view"));
            }
            Ok(Strided { bytes: bytes.slice(offset..), stride, component, size })
        };
        let element = |from: &Strided, i: usize| {
            let number =
                |part| if part < width { from.number(i, part, accessor.normalized) } else { blank[part] };
            let numbers: [f64; N] = std::array::from_fn(number);
            let is_finite = numbers.iter().all(|number| number.is_finite());
            is_finite.then(|| convert(numbers)).ok_or_else(|| wrong("holds a number that is not finite"))
        };

        let mut elements = match accessor.buffer_view {
            Some(view) => {
                let from =
                    strided(view, accessor.byte_offset, accessor.component_type, width, accessor.count)?;
                (0..accessor.count).map(|i| element(&from, i)).collect::<Result<_, _>>()?
            }
            None => vec![
                convert(std::array::from_fn(|part| if part < width { 0.0 } else { blank[part] }));
                accessor.count
            ],
        };
        if let Some(sparse) = &accessor.sparse {
            if sparse.count > accessor.count {
                return Err(wrong("replaces more elements than it has"));
            }
            let (places, values) = (&sparse.indices, &sparse.values);
            let places =
                strided(places.buffer_view, places.byte_offset, places.component_type, 1, sparse.count)?;
            let values = strided(
                values.buffer_view,
                values.byte_offset,
                accessor.component_type,
                width,
                sparse.count,
            )?;
            for i in 0..sparse.count {
                let place = elements.get_mut(places.number(i, 0, false) as usize);
                *place.ok_or_else(|| wrong("replaces an element that it does not have"))? =
                    element(&values, i)?;
            }
        }
        Ok(elements)
    }
}
