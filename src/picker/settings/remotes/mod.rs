//! The settings page's rows for other machines: each link's state, and a form that adds one.

mod workers;

use deskimp_agents::remote::setup::{LinkFault, RelayCopy};
use deskimp_agents::remote::wsl;
use deskimp_core::model::diagnostic::Diagnostic;
use deskimp_core::model::text::one_line;
use deskimp_core::remote::Remote;
use deskimp_os::paths::Paths;
use deskimp_os::worker::Worker;
use egui::{Key, RichText, Ui, UiBuilder};
use workers::{RemoteJob, RemoteNews};

use super::terminal::split_words;
use crate::ui::theme::Palette;
use crate::ui::widgets;

/// The state of the "Other machines" section.
pub struct RemotesSection {
    jobs: Worker<RemoteJob, RemoteNews>,
    source_feed: Worker<(), Option<Vec<Diagnostic>>>,
    /// The running pet's sources, which include its links. `None` if no pet is running.
    sources: Option<Vec<Diagnostic>>,
    /// The WSL distributions that are running.
    distributions: Vec<Remote>,
    typed_name: String,
    typed_command: String,
    progress: Progress,
    /// Whether `progress` has yet to be scrolled into view.
    is_progress_new: bool,
}

/// How the last thing that the user asked for stands.
enum Progress {
    None,
    Busy(String),
    Done(String),
    Failed(String),
    /// The link needs a relay, for this reason, and one can be copied.
    Offer(Remote, String, RelayCopy),
}

impl RemotesSection {
    pub fn new(paths: &Paths, ctx: &egui::Context) -> Self {
        let section = Self {
            jobs: workers::run_jobs(paths, ctx),
            source_feed: workers::follow_sources(paths, ctx),
            sources: None,
            distributions: Vec::new(),
            typed_name: String::new(),
            typed_command: String::new(),
            progress: Progress::None,
            is_progress_new: false,
        };
        section.look_for_distributions();
        section
    }

    pub fn look_for_distributions(&self) {
        self.jobs.send(RemoteJob::ListDistributions);
    }

    pub fn rows(&mut self, ui: &mut Ui, remotes: &[Remote]) {
        self.receive();
        // Rows come and go in a scope of their own, so that the form keeps its ids and the focus.
        ui.scope(|ui| {
            for remote in remotes {
                ui.scope_builder(UiBuilder::new().id_salt(&remote.name), |ui| {
                    self.remote_row(ui, remote)
                });
            }
            for remote in wsl::not_among(&self.distributions.clone(), remotes) {
                self.distribution_row(ui, remote);
            }
            widgets::faint(
                ui,
                "To follow the agents on another machine, give its SSH name. For a container or \
                 WSL, also give the words that run a program there, such as docker exec -i web.",
            );
        });
        ui.horizontal(|ui| self.form(ui));
        self.show_progress(ui);
    }

    fn receive(&mut self) {
        if let Some(sources) = self.source_feed.events().try_iter().last() {
            self.sources = sources;
        }
        while let Ok(news) = self.jobs.events().try_recv() {
            self.progress = match news {
                RemoteNews::Distributions(running) => {
                    self.distributions = running;
                    continue;
                }
                RemoteNews::Added(remote, Ok(note)) => {
                    if self.typed_name.trim() == remote.name {
                        (self.typed_name, self.typed_command) = Default::default();
                    }
                    Progress::Done(note)
                }
                RemoteNews::Added(remote, Err(LinkFault { message, offer: Some(relay) })) => {
                    Progress::Offer(remote, message, relay)
                }
                RemoteNews::Added(_, Err(fault)) => {
                    Progress::Failed(format!("Not added: {}", fault.message))
                }
                RemoteNews::Removed(Ok(())) => Progress::None,
                RemoteNews::Removed(Err(cause)) => {
                    Progress::Failed(format!("Not removed: {cause}"))
                }
            };
            self.is_progress_new = true;
        }
    }

    fn is_idle(&self) -> bool {
        !matches!(self.progress, Progress::Busy(_))
    }

    fn start(&mut self, job: RemoteJob, doing: String) {
        (self.progress, self.is_progress_new) = (Progress::Busy(doing), true);
        self.jobs.send(job);
    }

    fn add(&mut self, remote: Remote) {
        let doing = format!("Testing the link to {}…", one_line(&remote.name, 64));
        self.start(RemoteJob::Add(remote, None), doing);
    }

    fn remote_row(&mut self, ui: &mut Ui, remote: &Remote) {
        let (name, palette) = (&remote.name, Palette::of(ui.ctx()));
        let command = one_line(&remote.prefix().join(" "), 200);
        if row_button(ui, [name, &command], "Remove", self.is_idle()) {
            self.start(RemoteJob::Remove(name.clone()), format!("Removing {name}…"));
        }
        let link = self.sources.iter().flatten().find(|source| source.topic.name() == name);
        let (colour, state) = match link {
            Some(link) if link.ok => (palette.accent_text, &*link.detail),
            Some(link) => (palette.warn, &*link.detail),
            None if self.sources.is_some() => (palette.faint, "connecting"),
            None => (palette.faint, "it connects once the pet is running"),
        };
        ui.add_space(-8.0);
        let state = crate::picker::layout::capitalised(&one_line(state, 500));
        ui.label(RichText::new(state).size(12.5).color(colour));
    }

    fn distribution_row(&mut self, ui: &mut Ui, remote: &Remote) {
        if row_button(ui, [&remote.name, "It is running in WSL."], "Add", self.is_idle()) {
            self.add(remote.clone());
        }
    }

    fn form(&mut self, ui: &mut Ui) {
        const NAME_WIDTH: f32 = 160.0;
        const BUTTON_ROOM: f32 = 70.0;
        let name = &mut self.typed_name;
        let name = widgets::text_field(ui, "Name of the machine", "Name", name, NAME_WIDTH);
        let hint = match self.typed_name.trim() {
            "" => "Command (optional)".into(),
            name => format!("ssh {name}"),
        };
        let (command, width) = (&mut self.typed_command, ui.available_width() - BUTTON_ROOM);
        let command = widgets::text_field(ui, "Command that reaches it", &hint, command, width);
        let can_add = self.is_idle() && !self.typed_name.trim().is_empty();
        let button = ui.add_enabled_ui(can_add, |ui| widgets::button(ui, "Add")).inner;
        widgets::name(&button, "Add the machine");
        let is_entered = (name.lost_focus() || command.lost_focus())
            && ui.input(|input| input.key_pressed(Key::Enter));
        if can_add && (button.clicked() || is_entered) {
            let name = self.typed_name.trim().into();
            self.add(Remote { name, command: split_words(&self.typed_command) });
        } else if (name.changed() || command.changed()) && self.is_idle() {
            // An offer is for the machine that was tested.
            self.progress = Progress::None;
        }
    }

    fn show_progress(&mut self, ui: &mut Ui) {
        let palette = Palette::of(ui.ctx());
        let (colour, text) = match &self.progress {
            Progress::None => return,
            Progress::Busy(text) => (palette.faint, text.clone()),
            Progress::Done(text) => (palette.text, text.clone()),
            Progress::Failed(text) => (palette.bad, text.clone()),
            Progress::Offer(_, cause, relay) => {
                (palette.warn, format!("Not added yet: {cause}. Copy {}?", relay.describe()))
            }
        };
        let mut area = widgets::notice(ui, colour, &text).rect;
        if let Progress::Offer(remote, _, relay) = &self.progress {
            let buttons = ui.horizontal(|ui| {
                (widgets::primary_button(ui, "Copy the relay"), widgets::button(ui, "Cancel"))
            });
            area = area.union(buttons.response.rect);
            if buttons.inner.0.clicked() {
                let doing = format!("Copying the relay to {}…", remote.name);
                self.start(RemoteJob::Add(remote.clone(), Some(relay.clone())), doing);
            } else if buttons.inner.1.clicked() {
                self.progress = Progress::None;
            }
        }
        if std::mem::take(&mut self.is_progress_new) {
            ui.scroll_to_rect(area.expand(24.0), None);
        }
    }
}

/// Draws a row with one button, and returns whether that was clicked.
fn row_button(ui: &mut Ui, [title, explanation]: [&str; 2], verb: &str, is_enabled: bool) -> bool {
    let button = widgets::row(ui, title, explanation, |ui| {
        ui.add_enabled_ui(is_enabled, |ui| widgets::button(ui, verb)).inner
    });
    widgets::name(&button, &format!("{verb} {title}"));
    button.clicked()
}
