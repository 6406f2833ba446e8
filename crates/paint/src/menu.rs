//! Painting one panel of the pop-up menu. Lengths are logical pixels.

use deskimp_core::behavior::popup::Measure;
use deskimp_core::model::geometry::{Point, Rect, Size, scaled};
use deskimp_core::model::menu::{Item, Kind, Panel};
use deskimp_core::model::sprite::Sprite;

use super::canvas::{Canvas, Shapes};
use super::fonts::{Fonts, Style};
use super::theme::{Colour, Theme};

const TEXT_SIZE: f32 = 13.5;
const RADIUS: f32 = 10.0;
const INSET: i32 = 5;
const ICON: i32 = 28;
const MARGIN: i32 = 14;
/// The width of the column at the right, for a tick or a submenu's arrow.
const MARK: i32 = 34;
const WIDTHS: (i32, i32) = (170, 560);

const TICK: [(f32, f32); 3] = [(-4.5, 0.0), (-1.5, 3.2), (4.5, -3.8)];
const ARROW: [(f32, f32); 3] = [(0.0, -4.0), (4.0, 0.0), (0.0, 4.0)];
const MORE_ABOVE: [(f32, f32); 3] = [(-4.0, 1.0), (0.0, -1.0), (4.0, 1.0)];
const MORE_BELOW: [(f32, f32); 3] = [(-4.0, -1.0), (0.0, 1.0), (4.0, -1.0)];

/// The width that a panel needs for these items, in device pixels.
pub fn panel_width(fonts: &mut Fonts, items: &[Item], scale: f64) -> i32 {
    let widths = items.iter().map(|item| {
        label_start(item, scale) + fonts.width(&item.label, Style::plain(TEXT_SIZE, scale))
    });
    (widths.max().unwrap_or(0) + scaled(MARK, scale))
        .clamp(scaled(WIDTHS.0, scale), scaled(WIDTHS.1, scale))
}

pub fn paint(fonts: &mut Fonts, panel: &Panel, theme: Theme) -> Option<Sprite> {
    let (size, scale) = (panel.bounds.size(), panel.scale);
    let (radius, line) = (RADIUS * scale as f32, scale.max(1.0) as i32);
    let mut canvas = Canvas::new(size)?;
    canvas.panel(Rect::at(Point::default(), size), radius, scale, theme);

    for &(index, row) in &panel.rows {
        let item = &panel.items[index];
        let narrowed = |by: i32| Rect {
            x: scaled(by, scale),
            width: row.width - 2 * scaled(by, scale),
            ..row
        };
        let colour = match item.kind {
            Kind::Separator => {
                canvas.fill(
                    Rect { y: row.center().y, height: line, ..narrowed(MARGIN) },
                    0.0,
                    theme.border,
                );
                continue;
            }
            Kind::Disabled => theme.faint_text,
            _ if panel.highlighted == Some(index) => {
                canvas.fill(narrowed(INSET), radius * 0.6, theme.accent);
                theme.on_accent
            }
            _ => theme.text,
        };
        paint_item(&mut canvas, fonts, item, row, scale, colour);
    }

    let edge = scaled(4, scale);
    if panel.rows.first().is_some_and(|&(index, _)| index > 0) {
        canvas.stroke(Point::new(size.width / 2, edge), &MORE_ABOVE, scale, theme.faint_text);
    }
    if panel.rows.last().is_some_and(|&(index, _)| index + 1 < panel.items.len()) {
        canvas.stroke(
            Point::new(size.width / 2, size.height - edge),
            &MORE_BELOW,
            scale,
            theme.faint_text,
        );
    }
    canvas.into_sprite()
}

fn paint_item(
    canvas: &mut Canvas,
    fonts: &mut Fonts,
    item: &Item,
    row: Rect,
    scale: f64,
    colour: Colour,
) {
    if let Some(icon) = &item.icon {
        let side = scaled(ICON, scale);
        let corner = Point::new(scaled(MARGIN - 2, scale), row.center().y - side / 2);
        canvas.image(icon, Rect::at(corner, Size::new(side, side)));
    }
    let label = Rect::from_edges(
        label_start(item, scale),
        row.y,
        row.right() - scaled(MARK, scale) + 1,
        row.bottom(),
    );
    fonts.draw(canvas, &item.label, Style::plain(TEXT_SIZE, scale), colour, label);

    let mark = Point::new(row.right() - scaled(MARGIN + 5, scale), row.center().y);
    if matches!(item.kind, Kind::Submenu(_)) {
        canvas.stroke(mark, &ARROW, scale, colour);
    } else if item.checked {
        canvas.stroke(mark, &TICK, scale, colour);
    }
}

fn label_start(item: &Item, scale: f64) -> i32 {
    scaled(if item.icon.is_some() { MARGIN + ICON + 6 } else { MARGIN }, scale)
}

impl Measure for Fonts {
    fn panel_width(&mut self, items: &[Item], scale: f64) -> i32 {
        panel_width(self, items, scale)
    }
}
