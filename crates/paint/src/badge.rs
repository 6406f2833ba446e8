//! Painting the count badge and each state's mark. Digits are drawn as strokes, so no font is
//! needed.

use std::f32::consts::TAU;

use deskimp_core::activity::State;
use deskimp_core::activity::card::{Badge, COUNT_WIDTH};
use deskimp_core::model::geometry::{Point, Rect, scaled};
use deskimp_core::model::sprite::Sprite;

use super::canvas::{Canvas, Shapes};
use super::theme::{Colour, Theme};

/// The points of one stroke.
type Polyline = Vec<(f32, f32)>;

/// Paints the badge: a mark and a count for each state, or a dot if there are no activities.
pub fn paint(badge: &Badge, scale: f64, theme: Theme) -> Option<Sprite> {
    let size = badge.bounds.size();
    let mut canvas = Canvas::new(size)?;
    canvas.panel(Rect::at(Point::default(), size), size.height as f32, scale, theme);
    let middle = Point::new(size.width / 2, size.height / 2);
    if badge.counts.is_empty() {
        canvas.disc(middle, scaled(10, scale), theme.state(State::Idle));
    }
    for (index, &(state, count)) in (0..).zip(&badge.counts) {
        let offset = (2 * index + 1 - badge.counts.len() as i32) * COUNT_WIDTH / 2;
        let at = |x: i32| middle + Point::new(scaled(offset + x, scale), 0);
        paint_mark(&mut canvas, state, at(-9), 16, scale, theme);
        if count > 9 {
            stroke_all(&mut canvas, at(5), digit(9), scale * 0.9, theme.text);
            stroke_all(
                &mut canvas,
                at(12),
                vec![vec![(-2.5, 0.0), (2.5, 0.0)], vec![(0.0, -2.5), (0.0, 2.5)]],
                scale * 0.8,
                theme.text,
            );
        } else {
            stroke_all(&mut canvas, at(8), digit(count), scale, theme.text);
        }
    }
    canvas.into_sprite()
}

/// Paints a state's mark: a coloured disc with a sign, so that colour is never the only difference.
pub(super) fn paint_mark(
    canvas: &mut impl Shapes,
    state: State,
    centre: Point,
    side: i32,
    scale: f64,
    theme: Theme,
) {
    canvas.disc(centre, scaled(side, scale), theme.state(state));
    let dot = |x: f32, y: f32| arc((x, y), (0.2, 0.2), 0.0, 1.0);
    let sign = match state {
        State::Idle => vec![dot(0.0, -4.0), vec![(0.0, -0.8), (0.0, 4.2)]],
        State::Unreachable => vec![
            vec![(-4.4, 0.0), (-2.0, 0.0)],
            vec![(2.0, 0.0), (4.4, 0.0)],
            vec![(1.2, -4.2), (-1.2, 4.2)],
        ],
        State::Working => vec![dot(-4.0, 0.0), dot(0.0, 0.0), dot(4.0, 0.0)],
        State::Waiting => vec![
            [arc((0.0, -2.2), (2.7, 2.4), -0.22, 0.38), vec![(0.0, 0.6), (0.0, 1.3)]].concat(),
            dot(0.0, 4.4),
        ],
        State::Review => vec![vec![(-3.8, 0.2), (-1.2, 2.9), (3.8, -2.9)]],
        State::Failed => vec![vec![(-3.0, -3.0), (3.0, 3.0)], vec![(3.0, -3.0), (-3.0, 3.0)]],
    };
    stroke_all(canvas, centre, sign, scale * f64::from(side) / 19.0, theme.on_state(state));
}

fn stroke_all(
    canvas: &mut impl Shapes,
    centre: Point,
    lines: Vec<Polyline>,
    scale: f64,
    colour: Colour,
) {
    lines.iter().for_each(|line| canvas.stroke(centre, line, scale, colour));
}

/// The strokes of a digit from 1 to 9, about 6 by 9 pixels.
fn digit(value: usize) -> Vec<Polyline> {
    let six = [arc((0.6, 0.4), (3.3, 4.9), 0.07, -0.28), arc((0.0, 1.8), (2.7, 2.7), -0.25, 0.75)]
        .concat();
    match value {
        1 => vec![vec![(-2.0, -2.8), (0.6, -4.5), (0.6, 4.5)]],
        2 => {
            vec![[arc((0.0, -2.0), (2.6, 2.5), -0.2, 0.36), vec![(-2.7, 4.5), (2.9, 4.5)]].concat()]
        }
        3 => {
            vec![arc((-0.1, -2.4), (2.4, 2.1), -0.18, 0.5), arc((-0.1, 2.1), (2.8, 2.4), 0.0, 0.68)]
        }
        4 => vec![vec![(1.6, 4.5), (1.6, -4.5), (-3.2, 2.2), (3.2, 2.2)]],
        5 => vec![
            [vec![(2.4, -4.5), (-1.9, -4.5)], arc((-0.2, 1.6), (3.0, 2.9), -0.13, 0.66)].concat(),
        ],
        6 => vec![six],
        7 => vec![vec![(-2.8, -4.5), (2.8, -4.5), (-0.9, 4.5)]],
        8 => vec![arc((0.0, -2.4), (2.3, 2.1), 0.0, 1.0), arc((0.0, 2.1), (2.8, 2.4), 0.0, 1.0)],
        _ => vec![six.into_iter().map(|(x, y)| (-x, -y)).collect()],
    }
}

/// The points of an elliptical arc. Angles are in turns, clockwise from straight up.
fn arc(centre: (f32, f32), radii: (f32, f32), from: f32, to: f32) -> Polyline {
    const STEPS: u8 = 20;
    let point = |step| {
        let (sin, cos) =
            ((from + (to - from) * f32::from(step) / f32::from(STEPS)) * TAU).sin_cos();
        (centre.0 + radii.0 * sin, centre.1 - radii.1 * cos)
    };
    (0..=STEPS).map(point).collect()
}
