//! The settings page. A change applies at once, and the page shows what the files say, whoever
//! wrote them.

mod agents;
mod alerts;
mod hotkey_capture;
mod projects;
mod recorder;
mod remotes;
mod terminal;
mod worker;

use std::ops::RangeInclusive;

use deskimp_core::model::diagnostic::Topic;
use deskimp_core::model::hotkey::HotkeyAction;
use deskimp_core::model::preferences::{DEFAULT_WIDTH, GazeMode, Preferences, WIDTHS};
use deskimp_core::settings::{Change, PACES};
use deskimp_os::paths::Paths;
use egui::{Color32, Event, Frame, Panel, RichText, ScrollArea, Slider, SliderClamping, Ui};
use recorder::HotkeyRecording;
use remotes::RemotesSection;
use worker::{CommandMessage, SettingsCommand, SettingsFacts, SettingsWorker};

use super::layout::sentence;
use crate::desktop::autostart::AutostartState;
use crate::ui::theme::Palette;
use crate::ui::widgets;

/// The widest that the page gets. Any wider, and a control would be too far from its title.
const MAX_WIDTH: f32 = 720.0;
const MAX_PROBLEMS_SHOWN: usize = 3;

/// The Settings page's state.
pub struct SettingsPage {
    /// What the page shows, or `None` until the worker first reports it.
    facts: Option<SettingsFacts>,
    form: SettingsForm,
    remotes: RemotesSection,
}

/// The page's edits in progress, and the worker that saves them.
struct SettingsForm {
    paths: Paths,
    worker: SettingsWorker,
    /// The failure or note from the last change.
    remark: Option<CommandMessage>,
    /// Changes made in this frame, which are shown before they are written.
    made: Vec<Change>,
    /// A slider's value, which is saved when it is let go.
    sliding: Option<Change>,
    recording: Option<HotkeyRecording>,
    typed_terminal: Option<String>,
}

impl SettingsPage {
    pub fn new(paths: &Paths, ctx: &egui::Context) -> Self {
        let form = SettingsForm {
            paths: paths.clone(),
            worker: SettingsWorker::start(paths, ctx),
            remark: None,
            made: Vec::new(),
            sliding: None,
            recording: None,
            typed_terminal: None,
        };
        Self { facts: None, form, remotes: RemotesSection::new(paths, ctx) }
    }

    /// Whether a hotkey is being recorded. While it is, the page takes every key.
    pub fn is_recording(&self) -> bool {
        self.form.recording.is_some()
    }

    /// Ends any recording and saves unfinished edits. Call it when the page is hidden.
    pub fn leave(&mut self) {
        self.form.stop_recording();
        self.form.save_slide();
        self.form.save_terminal();
    }

    pub fn ui(&mut self, ui: &mut Ui) {
        let Self { facts, form, remotes } = self;
        form.worker.receive(facts, &mut form.remark);
        // Refresh on focus, since nothing notifies us when a pet starts or a portal's dialog is
        // answered.
        if ui.input(|input| input.events.contains(&Event::WindowFocused(true))) {
            form.worker.send(SettingsCommand::Refresh);
            remotes.look_for_distributions();
        }
        let Some(facts) = facts else { return };
        form.record(ui, facts.settings.hotkeys);
        for change in form.made.drain(..).chain(form.sliding.clone()) {
            change.apply(&mut facts.settings);
        }

        form.messages(ui, facts);
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            column(ui, |ui| {
                ui.add_enabled_ui(facts.unreadable.is_none(), |ui| {
                    widgets::section(ui, "The pet", |ui| form.pet_rows(ui, facts));
                    widgets::section(ui, "Hotkeys", |ui| {
                        HotkeyAction::ALL.into_iter().for_each(|purpose| {
                            in_own_scope(ui, |ui| form.hotkey_row(ui, facts, purpose))
                        });
                    });
                    widgets::section(ui, "Keeping out of the way", |ui| {
                        form.hiding_rows(ui, facts)
                    });
                    widgets::section(ui, "Alerts", |ui| form.alert_rows(ui, facts));
                    widgets::section(ui, "Projects", |ui| form.project_rows(ui, facts));
                });
                widgets::section(ui, "Agents", |ui| form.agent_rows(ui, facts));
                ui.add_enabled_ui(facts.unreadable.is_none(), |ui| {
                    widgets::section(ui, "Other machines", |ui| {
                        remotes.rows(ui, &facts.settings.remotes)
                    });
                });
                widgets::section(ui, "This computer", |ui| form.computer_rows(ui, facts));
            });
        });

        if ui.input(|input| !input.pointer.any_down() && input.keys_down.is_empty()) {
            form.save_slide();
        }
        if !form.made.is_empty() {
            ui.ctx().request_repaint();
        }
    }
}

impl Drop for SettingsPage {
    fn drop(&mut self) {
        self.leave();
    }
}

impl SettingsForm {
    fn send(&mut self, command: SettingsCommand) {
        self.remark = None;
        self.worker.send(command);
    }

    /// Shows a change at once, and has the worker write it.
    fn save(&mut self, change: Change) {
        self.made.push(change.clone());
        self.send(SettingsCommand::Save(change));
    }

    fn save_slide(&mut self) {
        if let Some(change) = self.sliding.take() {
            self.save(change);
        }
    }

    /// Draws errors and notes at the bottom, where they are always visible and move no control.
    fn messages(&self, ui: &mut Ui, facts: &SettingsFacts) {
        let palette = Palette::of(ui.ctx());
        let unreadable = facts.unreadable.iter().map(|cause| {
            (
                palette.bad,
                format!("Settings can't be changed here, and the file is left as it is. {cause}"),
            )
        });
        let remark = self.remark.iter().map(|remark| match remark {
            CommandMessage::Failure(cause) => (palette.bad, format!("That didn't work: {cause}")),
            CommandMessage::Note(note) => (palette.faint, note.clone()),
        });
        let problems = facts.problems.iter().take(MAX_PROBLEMS_SHOWN);
        let problems = problems.map(|problem| (palette.warn, problem.clone()));
        let messages: Vec<_> = unreadable.chain(remark).chain(problems).collect();
        let panel = Panel::bottom("troubles").frame(Frame::NONE).show_separator_line(false);
        // Add the panel even when empty, so that the controls after it keep their ids and the
        // focus.
        panel.resizable(false).min_size(0.0).show(ui, |ui| {
            column(ui, |ui| {
                for (colour, text) in messages {
                    ui.add_space(6.0);
                    widgets::notice(ui, colour, &self.shortened(&text));
                    ui.add_space(6.0);
                }
            });
        });
    }

    fn pet_rows(&mut self, ui: &mut Ui, facts: &SettingsFacts) {
        let (settings, preferences) = (&facts.settings, facts.settings.preferences);
        let mut width = f64::from(settings.size);
        widgets::row(ui, "Size", &format!("{width} pixels wide"), |ui| {
            let reset = widgets::button(ui, "Reset");
            widgets::name(&reset, "Reset the size");
            if reset.clicked() {
                self.save(Change::Size(DEFAULT_WIDTH));
            }
            let widths = f64::from(*WIDTHS.start())..=f64::from(*WIDTHS.end());
            if slider(ui, "Size of the pet", &mut width, widths, 4.0) {
                self.worker.slide(width as i32);
                self.sliding = Some(Change::Size(width as i32));
                ui.ctx().request_repaint();
            }
        });
        let mut pace = preferences.pace;
        widgets::row(ui, "Pace", &format!("{pace}× the usual speed at rest"), |ui| {
            let reset = widgets::button(ui, "Reset");
            widgets::name(&reset, "Reset the pace");
            if reset.clicked() {
                self.save(Change::Pace(Preferences::default().pace));
            }
            if slider(ui, "Pace at rest", &mut pace, PACES, 0.1) {
                self.sliding = Some(Change::Pace((pace * 10.0).round() / 10.0));
                ui.ctx().request_repaint();
            }
        });
        let gazes =
            [(GazeMode::Idle, "When idle"), (GazeMode::Always, "Always"), (GazeMode::Off, "Never")];
        let about = ["Gaze", "When it watches the pointer, if it has the poses for that."];
        self.choice_row(ui, about, preferences.gaze, &gazes, Change::Gaze);
        limit(ui, facts, Topic::Gaze, false);
        let motions = [(None, "As the system"), (Some(true), "Reduced"), (Some(false), "Full")];
        let about = ["Motion", "Reduced motion holds each state still."];
        self.choice_row(ui, about, settings.reduced_motion, &motions, Change::ReducedMotion);
        let about = ["Roaming", "It strolls, and walks to the window of an agent that waits."];
        self.switch_row(ui, about, preferences.roam, Change::Roam);
        let themes = [(None, "Automatic"), (Some(false), "Light"), (Some(true), "Dark")];
        let about = ["Theme", "Of cards, menus and this window."];
        self.choice_row(ui, about, settings.dark, &themes, Change::Dark);
    }

    fn hiding_rows(&mut self, ui: &mut Ui, facts: &SettingsFacts) {
        let (settings, preferences) = (&facts.settings, facts.settings.preferences);
        let about = ["Privacy", "Cards leave out threads' titles and messages."];
        self.switch_row(ui, about, preferences.privacy, Change::Privacy);
        let about = ["Results of unattended runs", "Such as cron's. Their failures always show."];
        let shows_results = preferences.show_unattended_results;
        self.switch_row(ui, about, shows_results, Change::ShowUnattendedResults);
        let about = ["Step aside for full screen", "While an app fills the pet's monitor."];
        self.switch_row(ui, about, preferences.hide_for_full_screen, Change::HideForFullScreen);
        limit(ui, facts, Topic::FullScreen, false);
        let about = ["Hide from screen shares", "And from screenshots. You still see the pet."];
        self.switch_row(ui, about, settings.hide_from_screen_share, Change::HideFromScreenShare);
        limit(ui, facts, Topic::ScreenShare, settings.hide_from_screen_share);
    }

    fn computer_rows(&mut self, ui: &mut Ui, facts: &mut SettingsFacts) {
        const LOGIN: &str = "Start at login";
        let explanation = match &facts.autostart {
            AutostartState::On(entry) => self.shortened(entry),
            _ => "The pet is there when you log in.".into(),
        };
        let is_on = &mut facts.starts_at_login;
        if widgets::row(ui, LOGIN, &explanation, |ui| widgets::switch(ui, LOGIN, is_on)).changed() {
            self.send(SettingsCommand::SetAutostart(*is_on));
        }
        if let AutostartState::Broken(cause) | AutostartState::Unreadable(cause) = &facts.autostart
        {
            remark(ui, Palette::of(ui.ctx()).warn, cause);
        }
        ui.add_enabled_ui(facts.unreadable.is_none(), |ui| self.terminal_row(ui, facts));
        let file = self.shortened(&self.paths.config_file().display().to_string());
        let explanation = format!("These and a few more are in {file}.");
        if widgets::row(ui, "All settings", &explanation, |ui| widgets::button(ui, "Open the file"))
            .clicked()
        {
            self.send(SettingsCommand::OpenFile);
        }
    }

    fn switch_row(
        &mut self,
        ui: &mut Ui,
        [title, explanation]: [&str; 2],
        mut is_on: bool,
        change: fn(bool) -> Change,
    ) {
        if widgets::row(ui, title, explanation, |ui| widgets::switch(ui, title, &mut is_on))
            .changed()
        {
            self.save(change(is_on));
        }
    }

    fn choice_row<T: PartialEq + Copy>(
        &mut self,
        ui: &mut Ui,
        [title, explanation]: [&str; 2],
        mut chosen: T,
        choices: &[(T, &str)],
        change: fn(T) -> Change,
    ) {
        if widgets::row(ui, title, explanation, |ui| {
            widgets::choice(ui, title, &mut chosen, choices)
        })
        .changed()
        {
            self.save(change(chosen));
        }
    }

    /// Returns the text with `~` for the home folder.
    fn shortened(&self, text: &str) -> String {
        match self.paths.home.parent() {
            Some(_) => text.replace(&format!("{}/", self.paths.home.display()), "~/"),
            None => text.into(),
        }
    }
}

/// Draws the contents in a column, centred if the window is wide.
fn column(ui: &mut Ui, contents: impl FnOnce(&mut Ui)) {
    let mut area = ui.available_rect_before_wrap();
    area = area.shrink2(egui::vec2(((area.width() - MAX_WIDTH) / 2.0).max(14.0), 0.0));
    ui.scope_builder(egui::UiBuilder::new().max_rect(area), contents);
}

/// Draws the contents in their own scope. egui numbers controls in order, so otherwise a remark
/// that comes or goes would take the focus from the controls after it.
fn in_own_scope(ui: &mut Ui, contents: impl FnOnce(&mut Ui)) {
    ui.scope(contents);
}

/// Draws a slider, and returns whether it was moved.
fn slider(ui: &mut Ui, name: &str, value: &mut f64, range: RangeInclusive<f64>, step: f64) -> bool {
    ui.spacing_mut().slider_width = 240.0;
    // A value from the file may lie between two steps, and must be left there.
    let slider = Slider::new(value, range).clamping(SliderClamping::Edits);
    widgets::slider(ui, name, slider.step_by(step).smart_aim(false)).changed()
}

/// Draws a remark if this desktop limits the setting in the row above, in `doctor`'s words.
fn limit(ui: &mut Ui, facts: &SettingsFacts, topic: Topic, is_relied_on: bool) {
    if let Some(check) = facts.check(topic).filter(|check| check.limited || !check.ok) {
        let palette = Palette::of(ui.ctx());
        let colour = if is_relied_on { palette.bad } else { palette.warn };
        remark(ui, colour, &format!("On this desktop, {}", check.detail));
    }
}

/// Draws a sentence under a row.
fn remark(ui: &mut Ui, colour: Color32, text: &str) {
    ui.add_space(-8.0);
    ui.label(RichText::new(sentence(text)).size(12.5).color(colour));
}
