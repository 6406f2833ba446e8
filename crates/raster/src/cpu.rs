//! The CPU renderer. `shaders/quad.wgsl` does the same arithmetic; change the two together.

use deskimp_core::model::geometry::{Point, Rect};
use deskimp_core::model::posed::Posed;
use deskimp_core::model::scene::{Quad, Scene};
use deskimp_core::model::sprite::{CLEAR, Pixel, over, straight};

use super::Edges;

/// The weight that stands for 1.
const WHOLE: u32 = 256;

/// The window's pixels, row by row.
pub fn render(scene: &Scene, edges: Edges) -> Vec<Pixel> {
    let window = Rect::at(Point::default(), scene.bounds.size());
    let mut pixels = vec![CLEAR; window.size().area()];
    for quad in &scene.quads {
        if !quad.transform.is_none() {
            draw_posed(quad, edges, window, &mut pixels);
        } else if quad.target.size() == quad.sprite.size() {
            copy(quad, edges, window, &mut pixels);
        } else {
            draw(quad, edges, window, &mut pixels);
        }
    }
    pixels
}

/// The two texels that one screen pixel lies between, along one axis.
#[derive(Clone, Copy)]
struct Tap {
    first: i32,
    second: i32,
    weight: u32,
}

impl Tap {
    fn new(pixel: i32, pixels: i32, texels: i32, sharpness: f32) -> Self {
        let centre = (pixel as f32 + 0.5) * texels as f32 / pixels as f32 - 0.5;
        let first = centre.floor();
        let weight = ((centre - first - 0.5) * sharpness + 0.5).clamp(0.0, 1.0);
        let inside = |texel: f32| (texel as i32).clamp(0, texels - 1);
        Self {
            first: inside(first),
            second: inside(first + 1.0),
            weight: (weight * WHOLE as f32).round() as u32,
        }
    }
}

fn draw(quad: &Quad, edges: Edges, window: Rect, pixels: &mut [Pixel]) {
    let Some(visible) = quad.target.intersection(window) else { return };
    let (target, size, sharpness) = (quad.target, quad.sprite.size(), quad.sharpness());
    let opaque_from = edges.opaque_from(quad);
    let columns: Vec<_> = (visible.x..visible.right())
        .map(|x| Tap::new(x - target.x, target.width, size.width, sharpness))
        .collect();
    for y in visible.y..visible.bottom() {
        let row = Tap::new(y - target.y, target.height, size.height, sharpness);
        let line = &mut pixels[(y * window.width + visible.x) as usize..];
        for (pixel, &column) in line.iter_mut().zip(&columns) {
            put(sample(quad, column, row), opaque_from, pixel);
        }
    }
}

fn draw_posed(quad: &Quad, edges: Edges, window: Rect, pixels: &mut [Pixel]) {
    let Some(visible) = quad.extent().intersection(window) else { return };
    let (posed, opaque_from) = (Posed::new(quad), edges.opaque_from(quad));
    for y in visible.y..visible.bottom() {
        let line = &mut pixels[(y * window.width + visible.x) as usize..];
        for (pixel, x) in line.iter_mut().zip(visible.x..visible.right()) {
            put(posed.pixel(Point::new(x, y)), opaque_from, pixel);
        }
    }
}

/// A fast path for [`draw`], for a sprite at its own size, as nearly every frame is.
fn copy(quad: &Quad, edges: Edges, window: Rect, pixels: &mut [Pixel]) {
    let (content, opaque_from) = (quad.sprite.content(), edges.opaque_from(quad));
    let placed = Rect::at(quad.target.origin() + content.origin(), content.size());
    let Some(visible) = placed.intersection(window) else { return };
    for y in visible.y..visible.bottom() {
        let line = &mut pixels[(y * window.width + visible.x) as usize..][..visible.width as usize];
        let row = &quad.sprite.content_row(y - quad.target.y)[(visible.x - placed.x) as usize..];
        line.iter_mut().zip(row).for_each(|(pixel, &colour)| put(colour, opaque_from, pixel));
    }
}

fn put(colour: Pixel, opaque_from: u8, pixel: &mut Pixel) {
    *pixel = match colour[3] {
        0 => return,
        255 => colour,
        alpha if alpha >= opaque_from => {
            let [red, green, blue, _] = straight(colour);
            [red, green, blue, 255]
        }
        _ if *pixel == CLEAR => colour,
        _ => over(colour, *pixel),
    };
}

fn sample(quad: &Quad, column: Tap, row: Tap) -> Pixel {
    let texel = |x, y| quad.sprite.pixel(Point::new(x, y));
    if column.weight == 0 && row.weight == 0 {
        return texel(column.first, row.first);
    }
    let mix = |a: u32, b: u32, weight: u32| a * (WHOLE - weight) + b * weight;
    let across = |y| -> [u32; 4] {
        let (left, right) = (texel(column.first, y), texel(column.second, y));
        std::array::from_fn(|i| mix(left[i].into(), right[i].into(), column.weight))
    };
    let (above, below) = (across(row.first), across(row.second));
    std::array::from_fn(|i| {
        ((mix(above[i], below[i], row.weight) + WHOLE * WHOLE / 2) / (WHOLE * WHOLE)) as u8
    })
}

#[cfg(test)]
mod posed_tests;

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use deskimp_core::model::geometry::Size;
    use deskimp_core::model::scene::Filter;
    use deskimp_core::model::sprite::Sprite;

    use super::*;

    const RED: Pixel = [200, 0, 0, 255];

    fn red_then_clear(width: i32, filter: Filter, edges: Edges) -> Vec<Pixel> {
        let sprite = Arc::new(Sprite::new(Size::new(2, 1), &[RED, CLEAR]).unwrap());
        render(&Scene::single(Rect::new(0, 0, width, 1), sprite, filter), edges)
    }

    #[test]
    fn enlarged_pixel_art_stays_square() {
        assert_eq!(
            red_then_clear(6, Filter::Crisp, Edges::Blended),
            [RED, RED, RED, CLEAR, CLEAR, CLEAR]
        );
    }

    #[test]
    fn a_smooth_edge_fades_without_changing_colour() {
        assert_eq!(
            red_then_clear(4, Filter::Smooth, Edges::Blended),
            [RED, [150, 0, 0, 191], [50, 0, 0, 64], CLEAR]
        );
    }

    #[test]
    fn copying_gives_what_sampling_would() {
        let texels = [CLEAR, CLEAR, CLEAR, CLEAR, RED, [9, 40, 0, 90]];
        let sprite = Arc::new(Sprite::new(Size::new(3, 2), &texels).unwrap());
        let shown = |way: fn(&Quad, Edges, Rect, &mut [Pixel]), x, y, edges| {
            let quad = Quad::new(Arc::clone(&sprite), Rect::new(x, y, 3, 2), Filter::Smooth);
            let mut pixels = [[0, 0, 50, 50]; 25];
            way(&quad, edges, Rect::new(0, 0, 5, 5), &mut pixels);
            pixels
        };
        for edges in [Edges::Blended, Edges::CutOut] {
            assert_eq!(shown(copy, 1, 2, edges)[17], RED);
            for (x, y) in (-4..7).flat_map(|x| (-3..7).map(move |y| (x, y))) {
                assert_eq!(shown(copy, x, y, edges), shown(draw, x, y, edges), "at {x}, {y}");
            }
        }
    }

    #[test]
    fn a_cut_out_has_no_dark_fringe() {
        assert_eq!(
            red_then_clear(4, Filter::Smooth, Edges::CutOut),
            [RED, RED, [199, 0, 0, 255], CLEAR]
        );
    }
}
