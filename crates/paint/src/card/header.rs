//! The top of a card: its state, title, clock and origin.

use deskimp_core::activity::card::{CLOSE_SIDE, CardContent, PADDING};
use deskimp_core::activity::{State, StateWords};
use deskimp_core::model::geometry::{Point, Rect};

use super::{CardBrush, agent_mark, without_left, without_right};
use crate::badge::paint_mark;
use crate::canvas::Shapes;
use crate::fonts::Style;

const MARK: i32 = 28;
const TEXT_START: i32 = PADDING + MARK + 10;
const ROW: i32 = 19;

impl CardBrush<'_> {
    pub(super) fn header(&mut self, content: &CardContent) {
        let (body, scale, theme) = (self.body, self.scale, self.theme);
        let centre = body.origin() + Point::new(self.px(PADDING + MARK / 2), self.px(28));
        let has_ended = content.id.is_some() && content.state == State::Idle;
        if has_ended {
            self.drawing.disc(centre, self.px(MARK), theme.border);
            self.drawing.stroke(centre, &[(-4.0, 0.0), (4.0, 0.0)], scale * 1.4, theme.faint_text);
        } else {
            paint_mark(&mut self.drawing, content.state, centre, MARK, scale, theme);
        }
        let [mut title, origin] = [0, 1].map(|index| {
            let (x, y) = (body.x + self.px(TEXT_START), body.y + self.px(9 + index * ROW));
            Rect::new(x, y, body.width - self.px(TEXT_START + PADDING), self.px(ROW))
        });
        if content.is_hovered {
            let centre = Point::new(body.right() - self.px(CLOSE_SIDE / 2 + 3), title.center().y);
            for slope in [-3.5, 3.5] {
                self.drawing.stroke(
                    centre,
                    &[(-3.5, -slope), (3.5, slope)],
                    scale,
                    theme.faint_text,
                );
            }
            title.width -= self.px(19);
        }
        let title = self.text_at_right(&content.elapsed, self.small(), theme.faint_text, title);
        let colour = if has_ended { theme.faint_text } else { theme.text };
        self.text(
            &content.title,
            Style::bold(13.0, scale),
            colour,
            without_right(title, self.px(8)),
        );
        let icons = content.buttons.iter().filter(|button| button.is_in_header());
        let right = icons.map(|button| button.bounds(body, scale).x - self.px(4)).min();
        self.origin(content, Rect { width: right.unwrap_or(origin.right()) - origin.x, ..origin });
    }

    fn origin(&mut self, content: &CardContent, mut row: Rect) {
        let (small, faint) = (self.small(), self.theme.faint_text);
        if content.id.is_some() {
            row = self.state_label(content, row);
            let mark = Point::new(row.x + self.px(8 + agent_mark::SIDE / 2), row.center().y);
            agent_mark::paint(&mut self.drawing, &content.agent, mark, self.scale);
            row = without_left(row, self.px(8 + agent_mark::SIDE + 5));
        }
        let Some(checkout) = &content.checkout else {
            self.text(&content.origin, small, faint, row);
            return;
        };
        // The origin gives up half of the row at most.
        let wanted = (self.fonts.width(checkout, small) + self.px(21)).min(row.width / 2);
        let rest = self.text(&content.origin, small, faint, without_right(row, wanted));
        let fork = Point::new(rest.x + self.px(12), row.center().y);
        for line in [&[(-3.0, -5.5), (-3.0, 5.5)][..], &[(3.5, -4.5), (3.5, -1.5), (-3.0, 2.5)]] {
            self.drawing.stroke(fork, line, self.scale * 0.75, faint);
        }
        let left = rest.x + self.px(20);
        self.text(checkout, small, faint, Rect { x: left, width: row.right() - left, ..row });
    }

    /// A wait's label is a filled pill. Returns the rest of the row.
    fn state_label(&mut self, content: &CardContent, row: Rect) -> Rect {
        let (theme, style) = (self.theme, Style::bold(11.5, self.scale));
        let name = if content.asks { StateWords::ASKS } else { content.state.words() }.label;
        let colour = match content.state {
            State::Idle | State::Unreachable => theme.faint_text,
            State::Working | State::Review | State::Failed => theme.state_text(content.state),
            State::Waiting => {
                let style = Style::bold(10.5, self.scale);
                let width = self.fonts.width(name, style) + self.px(14);
                let pill = Rect { width, ..row };
                let pill =
                    Rect { y: pill.y + self.px(1), height: pill.height - 2 * self.px(1), ..pill };
                self.drawing.fill(pill, pill.height as f32, theme.state(State::Waiting));
                self.text(
                    name,
                    style,
                    theme.on_state(State::Waiting),
                    without_left(row, self.px(7)),
                );
                return without_left(row, width);
            }
        };
        self.text(name, style, colour, row)
    }

    pub(super) fn small(&self) -> Style {
        Style::plain(11.5, self.scale)
    }
}
