//! The Activity page: open threads and the last day's results on the left, and one of them in full
//! on the right.

mod details;
mod feed;
mod markdown;
mod row;

use std::time::{Duration, SystemTime};

use deskimp_core::protocol::{Overview, OverviewEntry, Request};
use deskimp_os::paths::Paths;
use deskimp_os::worker::Worker;
use egui::{
    Align, EventFilter, Frame, Key, Layout, Margin, Rect, RichText, ScrollArea, Ui, UiBuilder, vec2,
};
use feed::Feed;

use super::layout;
use crate::ui::theme::{self, Palette};
use crate::ui::widgets;

/// The list's share of the page's width, and its limits.
const LIST_WIDTH: (f32, f32, f32) = (0.4, 320.0, 440.0);

/// The Activity page's state.
pub struct ActivityPage {
    feed: Worker<(), Feed>,
    /// What the pet last said, or `None` until it has.
    latest: Option<Feed>,
    selection: Selection,
}

/// The entry that is shown in full, and the means to act on it.
struct Selection {
    /// Its key, and its thread's id.
    chosen: Option<(String, String)>,
    /// Its row is to take the keyboard's focus.
    wants_focus: bool,
    requests: Worker<Request, String>,
    /// Why the last request was refused.
    refusal: Option<String>,
}

impl ActivityPage {
    pub fn new(paths: &Paths, ctx: &egui::Context) -> Self {
        let requests = feed::requests(paths, ctx);
        let selection = Selection { chosen: None, wants_focus: true, requests, refusal: None };
        Self { feed: feed::follow(paths, ctx), latest: None, selection }
    }

    pub fn ui(&mut self, ui: &mut Ui) {
        self.latest = self.feed.events().try_iter().last().or(self.latest.take());
        let (headline, advice) = match &self.latest {
            None => return,
            Some(Feed::Overview(overview)) if !overview.entries.is_empty() => {
                return self.selection.page(ui, overview);
            }
            Some(Feed::Overview(_)) => {
                ("All quiet", "Your agents’ open threads and their results will show here.".into())
            }
            Some(Feed::NoPet) => {
                ("The pet isn’t running", "Start deskimp to see your activity.".into())
            }
            Some(Feed::Failed(cause)) => ("The pet doesn’t answer", layout::sentence(cause)),
        };
        layout::empty(ui, headline, &advice, |_| ());
    }
}

impl Selection {
    fn page(&mut self, ui: &mut Ui, overview: &Overview) {
        self.refusal = self.requests.events().try_iter().last().or(self.refusal.take());
        let now = SystemTime::UNIX_EPOCH.elapsed().map_or(0, |time| time.as_secs());
        // Ages are shown in minutes.
        ui.ctx().request_repaint_after(Duration::from_secs(30));

        let entries = &overview.entries;
        // A thread that finishes while it is chosen stays chosen.
        let position = self.chosen.as_ref().and_then(|(key, id)| {
            let same = entries.iter().position(|entry| entry.key == *key);
            same.or_else(|| entries.iter().position(|entry| entry.thread.id == *id))
        });
        let mut position = position.unwrap_or(0);

        let (whole, (share, least, most)) = (ui.available_rect_before_wrap(), LIST_WIDTH);
        let split = whole.left() + (whole.width() * share).clamp(least, most).round();
        let (left, right) = whole.split_left_right_at_x(split);
        let mut half =
            |name: &str, area: Rect| ui.new_child(UiBuilder::new().id_salt(name).max_rect(area));
        let (mut list, mut pane) =
            (half("list", left.with_max_x(split - 4.0)), half("pane", right));
        ScrollArea::vertical().auto_shrink(false).show(&mut list, |ui| {
            let margin = Margin { left: 4, right: 12, top: 0, bottom: 4 };
            Frame::new()
                .inner_margin(margin)
                .show(ui, |ui| self.list(ui, entries, &mut position, now));
        });

        let entry = &entries[position];
        if self.chosen.as_ref().is_none_or(|(key, _)| *key != entry.key) {
            self.chosen = Some((entry.key.clone(), entry.thread.id.clone()));
            self.refusal = None;
        }
        let refusal = self.refusal.as_deref();
        if let Some(request) = details::show(&mut pane, entry, now, overview.is_private, refusal) {
            self.send(request);
        }
    }

    fn list(&mut self, ui: &mut Ui, entries: &[OverviewEntry], position: &mut usize, now: u64) {
        ui.spacing_mut().item_spacing.y = 6.0;
        let first_result = entries.partition_point(|it| !it.thread.state.is_finished());
        let (shown, takes_focus) = (*position, std::mem::take(&mut self.wants_focus));
        for (index, entry) in entries.iter().enumerate() {
            if index == first_result {
                ui.add_space(if index > 0 { 8.0 } else { 0.0 });
                let has_unseen = entries[index..].iter().any(|it| !it.thread.is_cleared);
                if heading(ui, "Results", |ui| {
                    has_unseen && widgets::button(ui, "Dismiss all").clicked()
                }) {
                    self.send(Request::Dismiss { id: None });
                }
            } else if index == 0 {
                heading(ui, "Open now", |_| ());
            }
            let row = row::show(ui, entry, index == shown, now);
            if index == shown && takes_focus {
                row.request_focus();
                row.scroll_to_me(None);
            }
            if row.clicked() {
                row.request_focus();
                *position = index;
            }
            let pressed = |key| row.has_focus() && ui.input(|input| input.key_pressed(key));
            if entry.can_visit && (row.double_clicked() || pressed(Key::Enter)) {
                self.send(Request::Go { id: Some(entry.thread.id.clone()) });
            }
            let last = entries.len() - 1;
            let moves = [
                (Key::ArrowUp, index.saturating_sub(1)),
                (Key::ArrowDown, last.min(index + 1)),
                (Key::Home, 0),
                (Key::End, last),
            ];
            if let Some((_, target)) = moves.into_iter().find(|(key, _)| pressed(*key)) {
                (*position, self.wants_focus) = (target, true);
            }
            if row.has_focus() {
                let arrows = EventFilter { vertical_arrows: true, ..EventFilter::default() };
                ui.memory_mut(|memory| memory.set_focus_lock_filter(row.id, arrows));
            }
        }
        if *position != shown || self.wants_focus {
            ui.ctx().request_repaint();
        }
    }

    fn send(&mut self, request: Request) {
        self.refusal = None;
        self.requests.send(request);
    }
}

/// Draws the title of a part of the list, with any controls at its right.
fn heading<R>(ui: &mut Ui, title: &str, controls: impl FnOnce(&mut Ui) -> R) -> R {
    let size = vec2(ui.available_width(), theme::CONTROL_HEIGHT);
    let shown = ui.allocate_ui_with_layout(size, Layout::left_to_right(Align::Center), |ui| {
        ui.set_min_size(size);
        ui.label(RichText::new(title).font(theme::bold(15.0)).color(Palette::of(ui.ctx()).text));
        ui.with_layout(Layout::right_to_left(Align::Center), controls).inner
    });
    shown.inner
}
