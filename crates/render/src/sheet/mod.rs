//! One picture of a whole tileset: every junction of every style, then every piece.

mod canvas;
mod panels;

use crate::{Camera, Image, Picture, Scene};
use canvas::{Canvas, LINE};
use glam::{DVec2, DVec3};
use panels::Panel;
use tilecraft::{CellBox, World, WorldError};

/// The side of a piece's picture, in pixels. A style's is twice that.
const SIDE: u32 = 160;
const COLUMNS: u32 = 12;
/// Under each picture: two lines of text and a gap.
const CAPTION: u32 = 2 * LINE + 10;

/// Draws every junction of every style as its brush builds it, and every appearance of every kind with
/// the edges of its cells, each with its name.
///
/// It builds them in `world`, which should be empty and have its assets loaded. `progress` hears how many
/// pictures are done, and of how many.
///
/// # Errors
/// If the world refuses an edit.
pub fn draw_sheet(world: World, progress: impl Fn(u64, u64)) -> Result<Image, WorldError> {
    draw(world, &progress)
}

fn draw(mut world: World, progress: &dyn Fn(u64, u64)) -> Result<Image, WorldError> {
    let (junctions, pieces) = (panels::junctions(&mut world)?, panels::pieces(&mut world)?);
    let (mut canvas, mut top, mut done) = (Canvas::new(COLUMNS * SIDE), 0, 0);
    let sections = [
        (
            "STYLES, as their brushes build them. +X is to the right, and +Z towards you.",
            &junctions,
            2 * SIDE,
        ),
        (
            "KINDS, unturned. The lines are the bottom edges of their cells: red on the +X side and blue on the +Z side.",
            &pieces,
            SIDE,
        ),
    ];
    for (title, panels, side) in sections.into_iter().filter(|(_, panels, _)| !panels.is_empty()) {
        canvas.text([4, top + LINE], COLUMNS * SIDE, title);
        top += 3 * LINE;
        for row in panels.chunks((COLUMNS * SIDE / side) as usize) {
            let height = side * 13 / 16;
            for (left, panel) in (0..).step_by(side as usize).zip(row) {
                canvas.paste([left + 2, top], &draw_panel(&mut world, panel, [side - 4, height])?);
                canvas.text([left + 4, top + height + 3], side - 6, &panel.label);
                done += 1;
                progress(done, (junctions.len() + pieces.len()) as u64);
            }
            top += height + CAPTION;
        }
    }
    Ok(canvas.finish(top))
}

fn draw_panel(world: &mut World, panel: &Panel, [width, height]: [u32; 2]) -> Result<Image, WorldError> {
    let picture = Picture::new(width, height).expect("a panel has a fixed size");
    let scene = Scene::of_area_blocking(world, panel.area, |_, _| {})?;
    let mut scene = if panel.outline.is_some() { scene } else { scene.without_ceilings() };
    // Steep enough to see the face of a ramp that rises towards the eye.
    let camera = Camera { yaw: 20.0, pitch: 55.0, ..Camera::default() };
    let bounds = scene.bounds(world).into_iter().chain(panel.outline).reduce(CellBox::union);
    let camera = camera.framing(bounds.unwrap_or(panel.area), world.cell_size(), picture.aspect());
    let mut image = scene.draw(world, &camera, &picture, |_, _| {});
    if let Some(cells) = panel.outline {
        let scale = DVec3::from(world.cell_size().map(f64::from));
        let (low, high) = (DVec3::from(cells.min().centre()) - 0.5, DVec3::from(cells.max().centre()) + 0.5);
        let corners = [(high.x, low.z), (high.x, high.z), (low.x, high.z)].map(|(x, z)| {
            camera.pixel(DVec3::new(x, low.y, z) * scale, DVec2::new(width.into(), height.into()))
        });
        let colours = [[220, 40, 40], [30, 70, 230]];
        corners
            .windows(2)
            .zip(colours)
            .for_each(|(ends, colour)| canvas::line(&mut image, ends[0], ends[1], colour));
    }
    Ok(image)
}
