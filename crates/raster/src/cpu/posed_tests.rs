//! Quads that have a transform.

use std::sync::Arc;

use deskimp_core::model::geometry::Size;
use deskimp_core::model::scene::{CLICKABLE_ALPHA, Filter};
use deskimp_core::model::sprite::Sprite;
use deskimp_core::model::transform::Transform;
use proptest::prelude::*;

use super::*;

const RED: Pixel = [200, 0, 0, 255];
const BLUE: Pixel = [0, 0, 200, 255];
const WINDOW: Rect = Rect::new(0, 0, 60, 60);

/// Red on the left and blue on the right, over 20 pixels each way in the middle of the window.
fn flag(texels: i32, filter: Filter, transform: Transform) -> Quad {
    let colour = |index| if index % texels < texels / 2 { RED } else { BLUE };
    let pixels: Vec<_> = (0..texels * texels).map(colour).collect();
    let sprite = Arc::new(Sprite::new(Size::new(texels, texels), &pixels).unwrap());
    Quad { sprite, target: Rect::new(20, 20, 20, 20), filter, transform }
}

fn turned(degrees: f32) -> Transform {
    Transform { pivot: (0.5, 0.5), degrees, ..Transform::NONE }
}

fn drawn(quads: &[Quad], edges: Edges) -> Vec<Pixel> {
    render(&Scene::new(WINDOW, quads.to_vec()), edges)
}

fn points() -> impl Iterator<Item = Point> {
    (0..WINDOW.height).flat_map(|y| (0..WINDOW.width).map(move |x| Point::new(x, y)))
}

fn painted(parts: [(Rect, Pixel); 2]) -> Vec<Pixel> {
    let colour = |point| parts.iter().find(|it| it.0.contains(point)).map_or(CLEAR, |it| it.1);
    points().map(colour).collect()
}

#[test]
fn a_quarter_turn_is_clockwise_and_blurs_nothing() {
    let expected = painted([(Rect::new(20, 20, 20, 10), RED), (Rect::new(20, 30, 20, 10), BLUE)]);
    assert!(drawn(&[flag(20, Filter::Smooth, turned(90.0))], Edges::Blended) == expected);
}

#[test]
fn squashed_pixel_art_keeps_its_feet_and_its_hard_edges() {
    let squash = Transform { stretch: (1.5, 0.5), shift: (0.1, 0.0), ..Transform::NONE };
    let expected = painted([(Rect::new(17, 30, 15, 10), RED), (Rect::new(32, 30, 15, 10), BLUE)]);
    assert!(drawn(&[flag(2, Filter::Crisp, squash)], Edges::Blended) == expected);
}

#[test]
fn a_turned_edge_is_soft_and_keeps_its_colour_and_the_pictures_area() {
    for (texels, filter) in [(20, Filter::Smooth), (2, Filter::Crisp)] {
        let pixels = drawn(&[flag(texels, filter, turned(20.0))], Edges::Blended);
        let soft = pixels.iter().filter(|pixel| (1..255).contains(&pixel[3]));
        assert!((60..100).contains(&soft.count()));
        for &[red, _, blue, alpha] in &pixels {
            let colour = f32::from(red) + f32::from(blue);
            assert!((colour - f32::from(alpha) * 200.0 / 255.0).abs() <= 2.0);
        }
        let area: f32 = pixels.iter().map(|pixel| f32::from(pixel[3]) / 255.0).sum();
        assert!((area - 400.0).abs() < 2.0, "{area}");
    }
}

#[test]
fn a_turned_cut_out_has_no_dark_fringe_and_no_specks_on_what_is_under_it() {
    let under = Quad { target: Rect::new(0, 0, 60, 30), ..flag(2, Filter::Crisp, Transform::NONE) };
    let scene = Scene::new(WINDOW, vec![under, flag(20, Filter::Smooth, turned(20.0))]);
    let pixels = render(&scene, Edges::CutOut);
    for run in scene.runs(128) {
        let shown = &pixels[(run.y * WINDOW.width + run.x) as usize..][..run.width as usize];
        for &[red, _, blue, alpha] in shown {
            assert!(alpha == 255 && (u32::from(red) + u32::from(blue)).abs_diff(200) <= 5);
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(48))]

    #[test]
    fn what_is_drawn_takes_clicks_and_nothing_is_cropped_away(
        degrees in 0.1f32..359.0,
        pivot in (0f32..1.0, 0f32..1.0),
        stretch in (0.01f32..3.0, 0.01f32..3.0),
        shift in (-1f32..1.0, -1f32..1.0),
        texels in 1..40,
        filter in prop_oneof![Just(Filter::Smooth), Just(Filter::Crisp)],
    ) {
        let quad = flag(texels, filter, Transform { pivot, stretch, degrees, shift });
        let scene = Scene::new(WINDOW, vec![quad]);
        let (pixels, runs) = (render(&scene, Edges::Blended), scene.runs(CLICKABLE_ALPHA));
        for (point, pixel) in points().zip(pixels) {
            let is_drawn = pixel[3] >= CLICKABLE_ALPHA;
            prop_assert_eq!(scene.takes_click_at(point), is_drawn);
            prop_assert_eq!(runs.iter().any(|run| run.contains(point)), is_drawn);
            prop_assert!(!is_drawn || scene.cropped().bounds.contains(point));
        }
    }
}
