//! [`Value`](crate::Value) for glam's types: their components in order, matrices by column.

use super::frozen_as;
use glam::*;

macro_rules! vectors {
    ($($number:ty: $two:ty, $three:ty, $four:ty;)*) => {$(
        vectors!($two, [$number; 2]);
        vectors!($three, [$number; 3]);
        vectors!($four, [$number; 4]);
    )*};
    ($type:ty, $array:ty) => {
        frozen_as!($type, $array, |value| value.to_array(), |array| Some(Self::from_array(array)));
    };
}

vectors! {
    f32: Vec2, Vec3, Vec4;
    f64: DVec2, DVec3, DVec4;
    i8: I8Vec2, I8Vec3, I8Vec4;
    u8: U8Vec2, U8Vec3, U8Vec4;
    i16: I16Vec2, I16Vec3, I16Vec4;
    u16: U16Vec2, U16Vec3, U16Vec4;
    i32: IVec2, IVec3, IVec4;
    u32: UVec2, UVec3, UVec4;
    i64: I64Vec2, I64Vec3, I64Vec4;
    u64: U64Vec2, U64Vec3, U64Vec4;
}
vectors!(Vec3A, [f32; 3]);
vectors!(Quat, [f32; 4]);
vectors!(DQuat, [f64; 4]);

macro_rules! matrices {
    ($($type:ty, $array:ty;)*) => {$(
        frozen_as!($type, $array, |value| value.to_cols_array(), |array| Some(Self::from_cols_array(&array)));
    )*};
}

matrices! {
    Mat2, [f32; 4];
    Mat3, [f32; 9];
    Mat3A, [f32; 9];
    Mat4, [f32; 16];
    Affine2, [f32; 6];
    Affine3A, [f32; 12];
    DMat2, [f64; 4];
    DMat3, [f64; 9];
    DMat4, [f64; 16];
    DAffine2, [f64; 6];
    DAffine3, [f64; 12];
}
