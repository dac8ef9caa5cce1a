//! From pixels to rays, and from points to pixels.

use tilecraft::CellBox;
use tilecraft_render::Camera;

const SIZE: [f32; 2] = [800.0, 450.0];

#[test]
fn a_point_on_a_pixels_ray_shows_at_that_pixel_unless_it_is_behind() {
    let camera = Camera::between([2e9 + 3.0, 9.0, -4.0], [2e9, 1.0, 7.0], 50.0);
    for pixel in [[0.0, 0.0], [400.0, 225.0], [790.5, 31.25], [-50.0, 600.0]] {
        let along = |by: f64| std::array::from_fn(|i| camera.eye()[i] + by * camera.ray(pixel, SIZE)[i]);
        let [x, y] = camera.project(along(20.0), SIZE).unwrap();
        assert!((x - pixel[0]).hypot(y - pixel[1]) < 0.01, "{pixel:?} came back as {x}, {y}");
        assert_eq!(camera.project(along(-20.0), SIZE), None);
    }
}

#[test]
fn the_top_left_is_up_and_to_the_left() {
    let camera = Camera::between([0.0, 0.0, 5.0], [0.0; 3], 90.0);
    let rounded = |axis: [f64; 3]| axis.map(|v| (v * 1000.0).round() as i32);
    assert_eq!(camera.axes().map(rounded), [[1000, 0, 0], [0, 1000, 0], [0, 0, 1000]]);
    assert_eq!(rounded(camera.ray([0.0; 2], [64.0; 2])), [-577, 577, -577]);
}

#[test]
fn a_framed_box_just_fits() {
    let camera = Camera::default().framing(CellBox::new([0, 0, 0], [9, 1, 4]), [2.0, 1.0, 1.0], 16.0 / 9.0);
    let corners =
        CellBox::new([0; 3], [1; 3]).iter().map(|own| [own.x * 20, own.y * 2, own.z * 5].map(f64::from));
    let pixels = corners.map(|corner| camera.project(corner, SIZE).unwrap());
    let reach = pixels.map(|[x, y]| (x / 400.0 - 1.0).abs().max((y / 225.0 - 1.0).abs())).fold(0.0, f32::max);
    assert!((0.9..1.0).contains(&reach), "{reach}");
}

#[test]
fn orthographic_rays_are_parallel_and_begin_in_front_of_the_target() {
    let mut camera = Camera::between([0.0, 0.0, 5.0], [0.0; 3], 90.0);
    camera.orthographic = Some(2.0);
    let rounded = |axis: [f64; 3]| axis.map(|v| (v * 1000.0).round() as i32);
    assert_eq!(rounded(camera.ray([0.0; 2], [64.0; 2])), [0, 0, -1000]);
    assert_eq!(rounded(camera.ray_origin([0.0; 2], [64.0; 2])), [-5000, 5000, 2000]);
    let shown =
        [1.9, -70.0, 2.1].map(|z| camera.project([2.5, 0.0, z], [64.0; 2]).map(|at| at.map(f32::round)));
    assert_eq!(shown, [Some([48.0, 32.0]), Some([48.0, 32.0]), None]);
}
