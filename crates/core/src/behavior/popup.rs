//! The pop-up menu that we draw ourselves: where its panels go, and how pointer and keys move in it.

use std::time::{Duration, Instant};

use crate::model::geometry::{Point, Rect, Size, scaled};
use crate::model::hotkey::Key;
use crate::model::input::Input;
use crate::model::menu::{Action, Item, Kind, Menu, Panel};
use crate::model::monitor::Monitor;

// In logical pixels.
const ROW_HEIGHT: i32 = 28;
const ICON_ROW_HEIGHT: i32 = 34;
const SEPARATOR_HEIGHT: i32 = 9;
const PADDING: i32 = 6;
const OVERLAP: i32 = 3;

/// Lets the pointer cut across other rows on its way into an open submenu.
const SUBMENU_DELAY: Duration = Duration::from_millis(180);

/// Tells the core how wide a panel's text makes it.
pub trait Measure: Send {
    fn panel_width(&mut self, items: &[Item], scale: f64) -> i32;
}

/// What an input did to the pop-up.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Outcome {
    StillOpen,
    Closed,
    Chose(Action),
}

/// An open pop-up menu.
pub struct Popup {
    /// The root first. Never empty.
    panels: Vec<Panel>,
    monitor: Monitor,
    pointer: Point,
    /// When the submenus should follow the highlighted row of the panel at this depth.
    follow_up: Option<(Instant, usize)>,
    /// Without this, the release of a press from before the menu opened would choose a row.
    pressed: bool,
}

impl Popup {
    pub fn open(menu: Menu, at: Point, monitor: Monitor, measure: &mut dyn Measure) -> Self {
        let mut popup =
            Self { panels: Vec::new(), monitor, pointer: at, follow_up: None, pressed: false };
        let (size, area) = (popup.panel_size(&menu, measure), popup.monitor.work_area);
        let x = if at.x + size.width < area.right() { at.x + 1 } else { at.x - size.width };
        let y = if at.y + size.height < area.bottom() { at.y + 1 } else { at.y - size.height };
        popup.push_panel(menu, Rect::at(Point::new(x, y), size));
        popup
    }

    pub fn panels(&self) -> &[Panel] {
        &self.panels
    }

    pub fn poll_timeout(&self) -> Option<Instant> {
        self.follow_up.map(|(due, _)| due)
    }

    pub fn handle_timeout(&mut self, now: Instant, measure: &mut dyn Measure) {
        if let Some((_, depth)) = self.follow_up.filter(|&(due, _)| due <= now) {
            self.open_submenu(depth, measure);
        }
    }

    pub fn handle(&mut self, now: Instant, input: &Input, measure: &mut dyn Measure) -> Outcome {
        match *input {
            Input::PointerMoved(point) if point != self.pointer => self.point_at(now, point),
            Input::Pressed(_, point) if self.depth_at(point).is_none() => return Outcome::Closed,
            Input::Pressed(..) => self.pressed = true,
            Input::Released(_, point) if self.pressed => {
                self.point_at(now, point);
                if let Some(depth) = self.depth_at(point) {
                    return self.activate(depth, measure);
                }
            }
            Input::Wheel(notches) => self.scroll(now, notches),
            Input::Key(key) => return self.handle_key(key, measure),
            Input::BackTab => return self.handle_key(Key::Up, measure),
            Input::MenuRefused | Input::Monitors(_) | Input::Hotkey(_) => return Outcome::Closed,
            _ => {}
        }
        Outcome::StillOpen
    }

    fn handle_key(&mut self, key: Key, measure: &mut dyn Measure) -> Outcome {
        self.follow_up = None;
        let depth = self.panels.len() - 1;
        match key {
            Key::Escape if depth == 0 => return Outcome::Closed,
            Key::Escape | Key::Left => self.panels.truncate(depth.max(1)),
            Key::Down | Key::Tab => self.highlight_next(false, |_| true),
            Key::Up => self.highlight_next(true, |_| true),
            Key::Character(initial) => {
                self.highlight_next(false, |item| item.label.to_lowercase().starts_with(initial))
            }
            Key::Right | Key::Enter | Key::Space => {
                let outcome = self.activate(depth, measure);
                if self.panels.len() > depth + 1 {
                    self.highlight_next(false, |_| true);
                } else if key != Key::Right {
                    return outcome;
                }
            }
            _ => {}
        }
        Outcome::StillOpen
    }

    fn depth_at(&self, point: Point) -> Option<usize> {
        self.panels.iter().rposition(|panel| panel.bounds.contains(point))
    }

    fn point_at(&mut self, now: Instant, point: Point) {
        self.pointer = point;
        let Some(depth) = self.depth_at(point) else {
            self.follow_up = None;
            self.highlight_openers(self.panels.len() - 1);
            self.panels.last_mut().expect("never empty").highlighted = None;
            return;
        };
        self.highlight_openers(depth);
        self.follow_up.take_if(|&mut (_, pending)| pending != depth);
        let panel = &mut self.panels[depth];
        let row = panel.rows.iter().find(|(_, row)| row.contains(point - panel.bounds.origin()));
        let highlighted =
            row.map(|&(index, _)| index).filter(|&index| panel.items[index].is_selectable());
        if std::mem::replace(&mut panel.highlighted, highlighted) != highlighted {
            self.follow_up = Some((now + SUBMENU_DELAY, depth));
        }
    }

    /// Highlights the rows that lead to the panel at `depth`.
    fn highlight_openers(&mut self, depth: usize) {
        for parent in 0..depth {
            let child = Kind::Submenu(Menu::clone(&self.panels[parent + 1].items));
            self.panels[parent].highlighted =
                self.panels[parent].items.iter().position(|item| item.kind == child);
        }
    }

    fn highlight_next(&mut self, backwards: bool, wanted: impl Fn(&Item) -> bool) {
        let panel = self.panels.last_mut().expect("never empty");
        let count = panel.items.len();
        let from = panel.highlighted.unwrap_or(if backwards { 0 } else { count.saturating_sub(1) });
        let mut ahead =
            (1..=count).map(|step| (from + if backwards { count - step } else { step }) % count);
        if let Some(index) =
            ahead.find(|&index| panel.items[index].is_selectable() && wanted(&panel.items[index]))
        {
            panel.highlighted = Some(index);
            let mut first = first_in_view(panel).min(index);
            lay_out_rows(panel, first);
            while first < index && panel.rows.iter().all(|&(shown, _)| shown != index) {
                first += 1;
                lay_out_rows(panel, first);
            }
        }
    }

    fn scroll(&mut self, now: Instant, notches: f32) {
        let Some(depth) = self.depth_at(self.pointer) else { return };
        let panel = &mut self.panels[depth];
        let is_at_end = panel.rows.last().is_none_or(|&(index, _)| index + 1 == panel.items.len());
        let first = first_in_view(panel);
        lay_out_rows(
            panel,
            if notches > 0.0 { first.saturating_sub(1) } else { first + usize::from(!is_at_end) },
        );
        self.point_at(now, self.pointer);
    }

    fn activate(&mut self, depth: usize, measure: &mut dyn Measure) -> Outcome {
        let panel = &self.panels[depth];
        if let Some(Kind::Action(action)) = panel.highlighted.map(|index| &panel.items[index].kind)
        {
            return Outcome::Chose(action.clone());
        }
        self.open_submenu(depth, measure);
        Outcome::StillOpen
    }

    /// Closes everything deeper, then opens the highlighted row's submenu if it has one.
    fn open_submenu(&mut self, depth: usize, measure: &mut dyn Measure) {
        self.follow_up = None;
        self.panels.truncate(depth + 1);
        let parent = &self.panels[depth];
        let Some(&(index, row)) =
            parent.rows.iter().find(|&&(index, _)| Some(index) == parent.highlighted)
        else {
            return;
        };
        let Kind::Submenu(menu) = &parent.items[index].kind else { return };
        let (size, area) = (self.panel_size(menu, measure), self.monitor.work_area);
        let overlap = scaled(OVERLAP, parent.scale);
        let (right, left) =
            (parent.bounds.right() - overlap, parent.bounds.x + overlap - size.width);
        // A cascade keeps its direction, so that it doesn't fold back over its own parents.
        let heading_left = depth > 0 && parent.bounds.x < self.panels[depth - 1].bounds.x;
        let goes_left = right + size.width > area.right() || (heading_left && left >= area.x);
        let y = parent.bounds.y + row.y - scaled(PADDING, parent.scale);
        self.push_panel(
            Menu::clone(menu),
            Rect::at(Point::new(if goes_left { left } else { right }, y), size),
        );
    }

    fn panel_size(&self, items: &[Item], measure: &mut dyn Measure) -> Size {
        let Monitor { scale, work_area, .. } = self.monitor;
        let height = items.iter().map(|item| row_height(item, scale)).sum::<i32>()
            + 2 * scaled(PADDING, scale);
        Size::new(
            measure.panel_width(items, scale).min(work_area.width),
            height.min(work_area.height),
        )
    }

    fn push_panel(&mut self, items: Menu, wanted: Rect) {
        let bounds = wanted.slid_into(self.monitor.work_area);
        let mut panel =
            Panel { items, bounds, rows: Vec::new(), highlighted: None, scale: self.monitor.scale };
        lay_out_rows(&mut panel, 0);
        self.panels.push(panel);
    }
}

fn row_height(item: &Item, scale: f64) -> i32 {
    let logical = match (&item.kind, &item.icon) {
        (Kind::Separator, _) => SEPARATOR_HEIGHT,
        (_, Some(_)) => ICON_ROW_HEIGHT,
        (_, None) => ROW_HEIGHT,
    };
    scaled(logical, scale)
}

fn first_in_view(panel: &Panel) -> usize {
    panel.rows.first().map_or(0, |&(index, _)| index)
}

fn lay_out_rows(panel: &mut Panel, first: usize) {
    let padding = scaled(PADDING, panel.scale);
    let mut y = padding;
    panel.rows.clear();
    for (index, item) in panel.items.iter().enumerate().skip(first) {
        let row = Rect::new(0, y, panel.bounds.width, row_height(item, panel.scale));
        if row.bottom() > panel.bounds.height - padding {
            break;
        }
        panel.rows.push((index, row));
        y = row.bottom();
    }
}
