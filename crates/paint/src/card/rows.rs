//! The rows below a card's title, and its scroll bar.

use deskimp_core::activity::State;
use deskimp_core::activity::card::{
    BOTTOM_PADDING, CardContent, CardRow, HEADER_HEIGHT, PADDING, Scroll, Tone, Typeface,
    height_of, in_order,
};
use deskimp_core::model::geometry::{Point, Rect};

use super::{CardBrush, without_left, without_right};
use crate::canvas::Shapes;
use crate::fonts::Style;
use crate::theme::{Colour, mixed};

/// How far a command's box reaches above and below its rows.
const BOX_OVERHANG: i32 = 3;
const METER_LABEL: i32 = 88;
const METER_BAR: i32 = 110;
const PROGRESS_BAR: i32 = 44;

impl CardBrush<'_> {
    pub(super) fn rows(&mut self, content: &CardContent) {
        let top = self.body.y + self.px(HEADER_HEIGHT);
        let footer = self.body.bottom()
            - self.px(height_of(&content.footer) + content.button_room() + BOTTOM_PADDING);
        self.column(&content.rows, top);
        self.column(&content.footer, footer);
        if let Some(scroll) = content.scroll {
            self.scroll_bar(scroll, content.rows.len(), top, footer);
        }
    }

    fn column(&mut self, rows: &[CardRow], top: i32) {
        let (left, right) = (self.body.x + self.px(PADDING), self.body.right() - self.px(PADDING));
        let placed: Vec<_> = (0..rows.len())
            .map(|index| {
                let [above, below] = [index, index + 1].map(|end| self.px(height_of(&rows[..end])));
                (Rect::from_edges(left, top + above, right, top + below), &rows[index])
            })
            .collect();
        let is_code = |(_, row): &(Rect, &CardRow)| matches!(row, CardRow::Code { .. });
        for run in placed.chunk_by(|a, b| is_code(a) && is_code(b)).filter(|run| is_code(&run[0])) {
            let (area, overhang) = (run[0].0.union(run[run.len() - 1].0), self.px(BOX_OVERHANG));
            let area = Rect { y: area.y - overhang, height: area.height + 2 * overhang, ..area };
            self.drawing.fill(area, 6.0 * self.scale as f32, self.theme.well);
        }
        let bold = Style::of(Typeface::Bold, self.scale);
        let topics = rows.iter().filter_map(|row| match row {
            CardRow::Hint(hint) => Some(self.fonts.width(hint.topic, bold)),
            _ => None,
        });
        let topic_width = topics.max().unwrap_or(0) + self.px(10);
        placed.into_iter().for_each(|(area, row)| self.row(row, area, topic_width));
    }

    fn row(&mut self, row: &CardRow, area: Rect, topic_width: i32) {
        let theme = self.theme;
        let [plain, bold] = [Typeface::Plain, Typeface::Bold].map(|it| Style::of(it, self.scale));
        match row {
            CardRow::Text { text, tone, depth, mark } => {
                let indent = CardRow::INDENT * i32::from(*depth);
                let gutter = without_left(area, self.px(indent - CardRow::INDENT + 3));
                mark.iter().for_each(|mark| _ = self.text(mark, plain, theme.faint_text, gutter));
                let style = if *tone == Tone::Strong { bold } else { plain };
                // Shaping may widen a row a little beyond the sum of its characters.
                let area = without_right(without_left(area, self.px(indent)), -self.px(3));
                self.text(text, style, self.colour(*tone), area);
            }
            CardRow::Code { text, tone, continues } => self.code(text, *tone, *continues, area),
            CardRow::Action { verb, target, tone, is_path, added, removed } => {
                let area = self.line_counts(*added, *removed, area);
                let verb_area =
                    if target.is_empty() { area } else { without_right(area, area.width / 3) };
                let left = self.text(verb, bold, self.colour(*tone), verb_area).x + self.px(7);
                let style = if *is_path { plain.keeping_end() } else { plain };
                let target = if *is_path { &in_order(target) } else { target };
                self.text(target, style, self.colour(*tone), without_left(area, left - area.x));
            }
            CardRow::Meter { label, percent, note } => self.meter(label, *percent, note, area),
            CardRow::Progress { done, total, text } => {
                let share = *done as f32 / *total as f32;
                let area = self.bar(share, PROGRESS_BAR, theme.state(State::Working), area);
                let area =
                    self.text(&format!("{done}/{total}"), self.small(), theme.faint_text, area);
                self.text(text, plain, theme.text, without_left(area, self.px(8)));
            }
            CardRow::Hint(hint) => {
                self.text(hint.topic, bold, theme.state_text(State::Idle), area);
                self.text(&hint.how, plain, theme.text, without_left(area, topic_width));
            }
            CardRow::Rule => {
                let line = Rect { y: area.center().y, height: self.scale.max(1.0) as i32, ..area };
                self.drawing.fill(line, 0.0, mixed(theme.background, theme.border, 0.7));
            }
            CardRow::Gap => {}
        }
    }

    /// A hook marks a row that continues a line, and a dot marks a space at which one was wrapped.
    fn code(&mut self, text: &str, tone: Tone, continues: bool, area: Rect) {
        let faint = mixed(self.theme.well, self.theme.faint_text, 0.7);
        let mut area = without_left(area, self.px(CardRow::CODE_PADDING));
        if continues {
            let hook = Point::new(area.x + self.px(6), area.center().y);
            for line in [
                &[(-4.0, -5.0), (-4.0, 1.5), (5.0, 1.5)][..],
                &[(2.0, -1.5), (5.0, 1.5), (2.0, 4.5)],
            ] {
                self.drawing.stroke(hook, line, self.scale * 0.7, faint);
            }
            area = without_left(area, self.px(CardRow::INDENT));
        }
        let shown = in_order(text.strip_suffix(' ').unwrap_or(text));
        let style = Style::of(Typeface::Monospace, self.scale);
        let rest = self.text(&shown, style, self.colour(tone), without_right(area, self.px(4)));
        if text.ends_with(' ') {
            let dot = Point::new(rest.x + self.px(4), area.center().y);
            self.drawing.disc(dot, self.px(2), faint);
        }
    }

    fn line_counts(&mut self, added: u32, removed: u32, mut area: Rect) -> Rect {
        for (sign, count, state) in [('−', removed, State::Failed), ('+', added, State::Review)] {
            if count > 0 {
                let colour = self.theme.state_text(state);
                area = self.text_at_right(&format!("{sign}{count}"), self.small(), colour, area);
                area.width -= self.px(6);
            }
        }
        area
    }

    fn meter(&mut self, label: &str, percent: Option<u8>, note: &str, area: Rect) {
        let (small, theme) = (self.small(), self.theme);
        self.text(label, small, theme.faint_text, area);
        let area = without_left(area, self.px(METER_LABEL));
        let Some(percent) = percent else {
            self.text(note, small, theme.text, area);
            return;
        };
        let state = match percent {
            ..75 => State::Idle,
            75..90 => State::Waiting,
            _ => State::Failed,
        };
        let area = self.bar(f32::from(percent) / 100.0, METER_BAR, theme.state(state), area);
        let area = self.text(&format!("{percent}%"), small, theme.text, area);
        self.text_at_right(note, small, theme.faint_text, without_left(area, self.px(8)));
    }

    /// Draws a bar at the left of `area`, and returns the part of it that is left.
    fn bar(&mut self, share: f32, width: i32, colour: Colour, area: Rect) -> Rect {
        let track = Rect::new(area.x, area.center().y - self.px(2), self.px(width), self.px(5));
        self.drawing.fill(track, track.height as f32, self.theme.border);
        if share > 0.0 {
            let width = ((track.width as f32 * share) as i32).max(track.height);
            self.drawing.fill(Rect { width, ..track }, track.height as f32, colour);
        }
        without_left(area, self.px(width + 8))
    }

    fn scroll_bar(&mut self, Scroll { first, total }: Scroll, shown: usize, top: i32, bottom: i32) {
        let track = Rect::new(self.body.right() - self.px(9), top, self.px(4), bottom - top);
        let length = (track.height * shown as i32 / total as i32).max(self.px(16));
        let y = top + (track.height - length) * first as i32 / (total - shown) as i32;
        self.drawing.fill(track, track.width as f32, self.theme.well);
        let thumb = Rect { y, height: length, ..track };
        self.drawing.fill(thumb, track.width as f32, self.theme.faint_text);
    }

    fn colour(&self, tone: Tone) -> Colour {
        match tone {
            Tone::Plain | Tone::Strong => self.theme.text,
            Tone::Faint => self.theme.faint_text,
            Tone::Added => self.theme.state_text(State::Review),
            Tone::Removed => self.theme.state_text(State::Failed),
            Tone::Notice => self.theme.state_text(State::Idle),
        }
    }
}
