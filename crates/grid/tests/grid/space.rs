use crate::size;
use std::collections::HashSet;
use tilecraft_grid::{CellBox, CellPos, ChunkKey, ChunkSize, ChunkSizeError, Face, LocalPos, Orientation};

#[test]
fn cells_split_by_floor_division() {
    for (x, chunk, local) in [(-17, -2, 15), (-16, -1, 0), (-1, -1, 15), (0, 0, 0), (16, 1, 0)] {
        assert_eq!(size(16, 16, 16).split([x, 0, 0].into()), ([chunk, 0, 0].into(), [local, 0, 0].into()));
    }
    assert_eq!(size(3, 1, 3).key_of([4, 0, 7].into()), ChunkKey::new(1, 0, 2));
    assert_eq!(size(3, 1, 3).split([-1, -1, -4].into()), ([-1, -1, -2].into(), [2, 0, 2].into()));
}

#[test]
fn a_point_is_in_the_cell_below_it() {
    assert_eq!(CellPos::containing([-0.25, 0.0, 1.99]), Some(CellPos::new(-1, 0, 1)));
    assert_eq!(
        CellPos::containing([f64::from(i32::MAX) + 0.5, 0.0, 0.0]),
        Some(CellPos::new(i32::MAX, 0, 0))
    );
    assert_eq!(CellPos::containing([f64::from(i32::MIN) - 0.5, 0.0, 0.0]), None);
    assert_eq!(CellPos::containing([0.0, f64::NAN, 0.0]), None);
}

#[test]
fn the_ends_of_space_split_and_join() {
    for size in [ChunkSize::DEFAULT, size(16, 1, 4), size(3, 7, 1000)] {
        for v in [i32::MIN, i32::MIN + 1, -1, i32::MAX - 1, i32::MAX] {
            let pos = CellPos::new(v, v, v);
            let (key, local) = size.split(pos);
            assert_eq!(size.join(key, local), Some(pos));
            assert!(size.chunk_box(key).unwrap().contains(pos));
        }
        assert_eq!(size.chunk_box(ChunkKey::new(i32::MAX, 0, 0)), None);
        assert_eq!(size.join(ChunkKey::new(i32::MIN, 0, 0), LocalPos::ZERO), None);
    }
}

#[test]
fn neighbours_past_the_ends_are_missing() {
    let corner = CellPos::new(i32::MAX, i32::MIN, 0);
    assert_eq!(corner.neighbour(Face::PosX), None);
    assert_eq!(corner.neighbour(Face::NegY), None);
    assert_eq!(corner.neighbours().count(), 4);
    assert_eq!(CellBox::single(corner).grown([1; 3]).size(), [2, 2, 3]);
    assert_eq!(CellBox::EVERYWHERE.volume(), 1 << 96);
}

#[test]
fn chunk_sizes_have_limits() {
    assert_eq!(ChunkSize::new(1, 5, 5), Err(ChunkSizeError::TooSmall([1, 5, 5])));
    assert_eq!(ChunkSize::new(5, 0, 5), Err(ChunkSizeError::TooSmall([5, 0, 5])));
    assert_eq!(ChunkSize::try_from([u32::MAX; 3]), Err(ChunkSizeError::TooLarge([u32::MAX; 3])));
    assert_eq!(size(16, 1_000_000, 16).volume(), 256_000_000);
}

fn product(a: [[i32; 3]; 3], b: [[i32; 3]; 3]) -> [[i32; 3]; 3] {
    std::array::from_fn(|row| std::array::from_fn(|column| (0..3).map(|k| a[row][k] * b[k][column]).sum()))
}

#[test]
fn orientations_agree_with_their_matrices() {
    assert_eq!(Orientation::all().map(Orientation::matrix).collect::<HashSet<_>>().len(), 48);
    for a in Orientation::all() {
        let m = a.matrix();
        let minor = |i: usize, j: usize| m[1][i] * m[2][j] - m[1][j] * m[2][i];
        let determinant = m[0][0] * minor(1, 2) - m[0][1] * minor(0, 2) + m[0][2] * minor(0, 1);
        assert_eq!(determinant, if a.is_mirrored() { -1 } else { 1 });
        assert_eq!(Orientation::from_matrix(m), Some(a));
        assert_eq!(a.then(a.inverse()), Orientation::IDENTITY);
        assert_eq!(a.apply([2, 3, 5]), m.map(|row| 2 * row[0] + 3 * row[1] + 5 * row[2]));
        assert_eq!(a.apply_size([2, 3, 5]), a.apply([2i32, 3, 5]).map(i32::abs));
        assert_eq!(Face::ALL.map(|f| a.apply_face(f).normal()), Face::ALL.map(|f| a.apply(f.normal())));
        for b in Orientation::all() {
            assert_eq!(a.then(b).matrix(), product(b.matrix(), m));
        }
    }
    assert_eq!(Orientation::from_matrix([[1, 0, 0], [1, 0, 0], [0, 0, 1]]), None);
    assert_eq!(Orientation::from_matrix([[2, 0, 0], [0, 1, 0], [0, 0, 1]]), None);
}

#[test]
fn orientation_indices_are_as_documented() {
    use Orientation as O;
    let tips = [O::IDENTITY, O::turn_z(2), O::turn_z(-1), O::turn_z(1), O::turn_x(1), O::turn_x(-1)];
    assert_eq!(tips.map(|tip| tip.apply_face(Face::PosY).index()), [3, 2, 1, 0, 5, 4]);
    assert_eq!(O::turn_y(1).apply([1, 2, 3]), [3, 2, -1]);
    for i in 0..48 {
        let mirror = [O::IDENTITY, O::MIRROR_X][i / 24];
        assert_eq!(usize::from(mirror.then(O::turn_y(i as i32)).then(tips[i / 4 % 6]).index()), i);
    }
}

#[cfg(feature = "glam032")]
#[test]
fn glam_sees_the_same_positions_and_turns() {
    assert_eq!(CellPos::from(glam::IVec3::new(1, -2, 3)), CellPos::new(1, -2, 3));
    for turn in Orientation::all() {
        assert_eq!(
            (glam::Mat3::from(turn) * glam::vec3(2.0, 3.0, 5.0)).to_array(),
            turn.apply([2.0, 3.0, 5.0])
        );
    }
}

#[test]
fn a_cell_reads_as_it_is_written() {
    let cell = CellPos::new(i32::MIN, 0, i32::MAX);
    assert_eq!(cell.to_string().parse(), Ok(cell));
    for text in ["", "1,2", "1,2,3,", "1,2,3,4", "1,2.5,3", "1,2,2147483648"] {
        let error = text.parse::<CellPos>().unwrap_err().to_string();
        assert!(error.starts_with(&format!("`{text}` is not a cell")), "{error}");
    }
}
