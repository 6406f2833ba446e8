//! What the reply window shows: the thread, the text, and whether the text has arrived.

use std::fs::File;
use std::io::BufReader;
use std::sync::mpsc::{self, Receiver, TryRecvError};

use deskimp_core::agents;
use deskimp_core::behavior::ReplyHeading;
use deskimp_os::process;
use egui::accesskit::Live;
use egui::{
    CentralPanel, Context, Key, Modifiers, Panel, RichText, Ui, Vec2, ViewportCommand, vec2,
};

use super::link::{self, Outcome};
use crate::ask;
use crate::ask::editor::Editor;
use crate::desktop::app_window::View;
use crate::ui::theme::Palette;
use crate::ui::widgets;

pub fn size(_heading: &ReplyHeading) -> Vec2 {
    vec2(460.0, 260.0)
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

    /// The line under the text: an error, progress, or the keys to use.
    fn note(&self, palette: Palette) -> RichText {
        let agent = agents::label(&self.heading.agent);
        let (text, colour) = match (&self.problem, self.stage) {
            (_, ReplyStage::Sending | ReplyStage::Arrived) => {
                (format!("Sending to {agent}…"), palette.accent_text)
            }
            _ if self.is_discarding && !self.text.trim().is_empty() => {
                ("Press Esc again to discard this text.".into(), palette.warn)
            }
            (Some(problem), _) => (problem.clone(), palette.bad),
            _ => ("Enter sends  ·  Shift+Enter adds a line  ·  Esc closes".into(), palette.faint),
        };
        RichText::new(text).size(11.5).color(colour)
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
        self.hear_the_pet();
        if self.stage == ReplyStage::Arrived {
            ui.ctx().send_viewport_cmd(ViewportCommand::Close);
        }
        if ui.input_mut(|input| input.consume_key(Modifiers::NONE, Key::Escape)) {
            self.ask_to_close(ui.ctx());
        }
        Panel::bottom("footer").resizable(false).show(ui, |ui| {
            let note = ui.label(self.note(Palette::of(ui.ctx())));
            ui.ctx().accesskit_node_builder(note.id, |node| node.set_live(Live::Polite));
            if ui
                .add_enabled_ui(self.can_send(), |ui| widgets::primary_button(ui, "Send"))
                .inner
                .clicked()
            {
                self.send();
            }
        });
        CentralPanel::default().show(ui, |ui| {
            ui.label(&self.heading.title);
            ui.label(&self.heading.origin);
            if let Some(quote) = &self.heading.quote {
                ui.label(quote);
            }
            self.editor(ui);
        });
    }
}
