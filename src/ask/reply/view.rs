//! What the reply window shows: the thread, the text, and whether the text has arrived.

use std::fs::File;
use std::io::BufReader;
use std::sync::mpsc::{self, Receiver, TryRecvError};

use deskimp_core::agents;
use deskimp_core::behavior::ReplyHeading;
use deskimp_os::process;
use egui::{
    Align, Color32, Context, Event, Frame, Key, Label, Layout, Margin, RichText, ScrollArea, Ui,
    Vec2, ViewportCommand, vec2,
};

use super::link::{self, Outcome};
use crate::ask::card::{self, Header};
use crate::ask::editor::Editor;
use crate::ask::{self, LONGEST_PROMPT};
use crate::desktop::app_window::View;
use crate::ui::theme::{Palette, bold};

const HEIGHT_WITHOUT_QUOTE: f32 = 206.0;
const QUOTE_LINE: f32 = 17.0;
const MAX_QUOTE_LINES: usize = 5;

/// The fonts are not loaded yet, so the quote's height is a guess. The editor takes what is left.
pub fn size(heading: &ReplyHeading) -> Vec2 {
    const LETTERS_A_LINE: usize = 62;
    let quote = heading.quote.as_ref().map_or(0.0, |quote| {
        let letters: usize = quote.chars().map(|it| if it.len_utf8() > 2 { 2 } else { 1 }).sum();
        letters.div_ceil(LETTERS_A_LINE).min(MAX_QUOTE_LINES) as f32 * QUOTE_LINE + 10.0
    });
    vec2(card::WIDTH, HEIGHT_WITHOUT_QUOTE + quote)
}

/// How far the text is from the agent.
#[derive(Debug, Clone, Copy, PartialEq)]
enum ReplyStage {
    Writing,
    Sending,
    Arrived,
    /// The pet has gone, so nothing more can be sent.
    Orphaned,
}

/// The reply window's state.
pub struct ReplyView {
    heading: ReplyHeading,
    to_pet: File,
    outcomes: Receiver<Outcome>,
    text: String,
    stage: ReplyStage,
    problem: Option<String>,
    /// The user has asked once to close the window with text in it.
    is_discarding: bool,
    should_focus: bool,
}

impl ReplyView {
    pub fn new(
        heading: ReplyHeading,
        mut from_pet: BufReader<File>,
        to_pet: File,
        context: &Context,
    ) -> Self {
        let (sender, outcomes) = mpsc::channel();
        let context = context.clone();
        process::spawn_named("reply", move || {
            while let Ok(Some(outcome)) = link::receive::<Outcome>(&mut from_pet) {
                let _ = sender.send(outcome);
                context.request_repaint();
            }
            drop(sender);
            context.request_repaint();
        });
        Self {
            heading,
            to_pet,
            outcomes,
            text: String::new(),
            stage: ReplyStage::Writing,
            problem: None,
            is_discarding: false,
            should_focus: true,
        }
    }

    fn hear_the_pet(&mut self) {
        while matches!(self.stage, ReplyStage::Writing | ReplyStage::Sending) {
            let (stage, problem) = match self.outcomes.try_recv() {
                Err(TryRecvError::Empty) => return,
                Ok(Ok(())) => (ReplyStage::Arrived, None),
                Ok(Err(cause)) => {
                    (ReplyStage::Writing, Some(format!("{}.", cause.trim_end_matches('.'))))
                }
                Err(TryRecvError::Disconnected) => {
                    let problem = match self.stage {
                        ReplyStage::Sending => {
                            "The pet has closed. See the terminal for whether this arrived."
                        }
                        _ => "The pet has closed, so this can’t be sent. You can still copy it.",
                    };
                    (ReplyStage::Orphaned, Some(problem.into()))
                }
            };
            (self.stage, self.problem, self.should_focus) = (stage, problem, true);
        }
    }

    fn can_send(&self) -> bool {
        self.stage == ReplyStage::Writing && !self.text.trim().is_empty()
    }

    fn send(&mut self) {
        (self.is_discarding, self.should_focus) = (false, true);
        let sent = ask::check(&self.text);
        match sent.and_then(|()| Ok(link::send(&mut self.to_pet, &self.text)?)) {
            Ok(()) => (self.stage, self.problem) = (ReplyStage::Sending, None),
            Err(error) => self.problem = Some(format!("Not sent: {error:#}.")),
        }
    }

    /// A reply has no draft, so closing it with unsent text takes a second press.
    fn ask_to_close(&mut self, context: &Context) {
        if self.is_discarding || self.text.trim().is_empty() || self.stage == ReplyStage::Sending {
            context.send_viewport_cmd(ViewportCommand::Close);
        }
        (self.is_discarding, self.should_focus) = (true, true);
    }

    /// The line beside Send: an error, progress, or the keys to use.
    fn note(&self, palette: Palette) -> (String, Color32) {
        let length = self.text.chars().count();
        match (&self.problem, self.stage) {
            (_, ReplyStage::Sending | ReplyStage::Arrived) => {
                (format!("Sending to {}…", agents::label(&self.heading.agent)), palette.accent_text)
            }
            _ if self.is_discarding && !self.text.trim().is_empty() => {
                ("This was not sent. Close again to discard it.".into(), palette.warn)
            }
            (Some(problem), _) => (problem.clone(), palette.bad),
            _ if length > LONGEST_PROMPT => {
                (format!("{length} characters; the limit is {LONGEST_PROMPT}."), palette.bad)
            }
            _ => (card::KEYS.into(), palette.faint),
        }
    }

    fn controls(&mut self, ui: &mut Ui) {
        let row = vec2(ui.available_width(), crate::ui::theme::SMALL_CONTROL_HEIGHT);
        ui.allocate_ui_with_layout(row, Layout::right_to_left(Align::Center), |ui| {
            if card::send_button(ui, self.can_send()).clicked() {
                self.send();
            }
            let (text, colour) = self.note(Palette::of(ui.ctx()));
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                card::note(ui, &text, colour)
            });
        });
    }

    /// Draws the question or the agent's last words, with a bar at their left.
    fn quote(&self, ui: &mut Ui) {
        let Some(quote) = &self.heading.quote else { return };
        let palette = Palette::of(ui.ctx());
        let text = RichText::new(quote).line_height(Some(QUOTE_LINE));
        let (text, bar) = match self.heading.is_question {
            true => (text.font(bold(12.0)), palette.waiting),
            false => (text.size(12.0), palette.edge),
        };
        let indented = Frame::NONE.inner_margin(Margin { left: 11, ..Margin::ZERO });
        let shown = indented.show(ui, |ui| {
            (ScrollArea::vertical().id_salt("quote").min_scrolled_height(0.0))
                .max_height(QUOTE_LINE * MAX_QUOTE_LINES as f32 + 1.0)
                .show(ui, |ui| ui.add(Label::new(text).wrap()));
        });
        let area = shown.response.rect;
        ui.painter().rect_filled(area.with_max_x(area.left() + 3.0), 1.5, bar);
        ui.add_space(2.0);
    }

    fn editor(&mut self, ui: &mut Ui) {
        let is_enabled = matches!(self.stage, ReplyStage::Writing | ReplyStage::Orphaned);
        let should_focus = is_enabled && std::mem::take(&mut self.should_focus);
        let hint = &match self.heading.is_question {
            true => "Answer in your own words…".into(),
            false => format!("Reply to {}…", agents::label(&self.heading.agent)),
        };
        let edit = Editor { text: &mut self.text, hint, is_enabled, should_focus }.show(ui);
        if edit.has_changed {
            self.is_discarding = false;
            self.problem.take_if(|_| self.stage == ReplyStage::Writing);
        }
        if edit.is_sent && self.can_send() {
            self.send();
        }
    }
}

impl View for ReplyView {
    fn ui(&mut self, ui: &mut Ui) {
        let before = (self.stage, self.is_discarding);
        self.hear_the_pet();
        if self.stage == ReplyStage::Arrived {
            ui.ctx().send_viewport_cmd(ViewportCommand::Close);
        }
        let ReplyHeading { agent, title, origin, .. } = &self.heading;
        let (mut ui, is_closed) = card::begin(ui, &Header { agent, title, detail: origin });
        // A held Esc repeats, and must not count as the second press.
        let is_new_escape = |event: &Event| {
            matches!(event, Event::Key { key: Key::Escape, pressed: true, repeat: false, .. })
        };
        let escapes = ui.input(|input| input.events.iter().filter(|it| is_new_escape(it)).count());
        card::footer(&mut ui, |ui| self.controls(ui));
        card::middle(&mut ui, |ui| {
            self.quote(ui);
            self.editor(ui);
        });
        // This comes last, so that it sees text that was typed in the same frame.
        for _ in 0..escapes + usize::from(is_closed) {
            self.ask_to_close(ui.ctx());
        }
        if (self.stage, self.is_discarding) != before {
            ui.ctx().request_repaint();
        }
    }
}
