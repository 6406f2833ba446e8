//! The prompt window: a header, the text, and under it the project, the agent and the Send button.

use std::path::PathBuf;

use deskimp_os::paths::Paths;
use deskimp_os::worker::Worker;
use egui::{Align, Color32, Id, Key, Layout, Modifiers, TextEdit, Ui, Vec2, ViewportCommand};

use super::agent::Agent;
use super::card::{self, Header};
use super::editor::Editor;
use super::project::{self, Project};
use super::route::Route;
use super::worker::{self, PromptCommand, PromptEvent};
use super::{AskRequest, LONGEST_PROMPT, draft};
use crate::desktop::app_window::View;
use crate::ui::chooser::{Chooser, ChooserItem, chip};
use crate::ui::theme::Palette;

pub const SIZE: Vec2 = Vec2::new(card::WIDTH, 272.0);
const SEEN_BY_OTHERS: &str = "where other users of this computer can see it";

/// How far the prompt is from being sent.
#[derive(Debug, Clone, Copy, PartialEq)]
enum PromptStage {
    Writing,
    /// Enter has been pressed, perhaps before the agents and projects are known.
    Asked,
    Starting,
}

/// Which list is open in place of the text.
#[derive(Debug, Clone, Copy, PartialEq)]
enum OpenList {
    Projects,
    Agents,
}

/// The prompt window's state.
pub struct Prompt {
    home: PathBuf,
    drafts: PathBuf,
    worker: Worker<PromptCommand, PromptEvent>,
    text: String,
    is_from_last_time: bool,
    /// The installed agents, or `None` until they are known. The first is the chosen one, and the
    /// same goes for `projects`.
    agents: Option<Vec<Agent>>,
    projects: Vec<Project>,
    /// The agent that `--agent` named, until the agents are known.
    named_agent: Option<String>,
    list: Option<(OpenList, Chooser)>,
    stage: PromptStage,
    problem: Option<String>,
    should_focus: bool,
}

impl Prompt {
    /// Makes the prompt. If the request has no text, it starts with the newest draft.
    pub fn new(paths: &Paths, request: AskRequest, context: &egui::Context) -> Self {
        let AskRequest { text, agent, project, current_folder } = request;
        let folder = super::folder(paths);
        let unsent = text.is_empty().then(|| draft::take_latest(&folder)).flatten();
        let is_from_last_time = unsent.is_some();
        let (file, text) = unsent.unwrap_or_else(|| (draft::fresh(&folder), text));
        let worker = worker::start(paths, file, context);
        let prompt = Self {
            home: paths.home.clone(),
            drafts: folder,
            worker,
            text,
            is_from_last_time,
            agents: None,
            projects: project::named(project.or(current_folder).as_slice(), &paths.home),
            named_agent: agent,
            list: None,
            stage: PromptStage::Writing,
            problem: None,
            should_focus: true,
        };
        prompt.keep_text();
        prompt
    }

    fn agent(&self) -> Option<&Agent> {
        self.agents.as_ref()?.first()
    }

    /// Has the worker save the text as a draft.
    fn keep_text(&self) {
        self.worker.send(PromptCommand::Keep(self.text.clone()));
    }

    fn handle_edit(&mut self) {
        (self.problem, self.is_from_last_time) = (None, false);
        self.keep_text();
    }

    /// Puts the last prompt that was sent back into the editor.
    fn recall(&mut self, ui: &Ui, editor: Id) {
        self.text = draft::last_sent(&self.drafts).unwrap_or_default();
        self.handle_edit();
        // With no cursor stored, the editor puts it at the end.
        TextEdit::store_state(ui.ctx(), editor, Default::default());
        ui.memory_mut(|memory| memory.move_focus(egui::FocusDirection::None));
    }

    fn handle_events(&mut self, context: &egui::Context) {
        while let Ok(event) = self.worker.events().try_recv() {
            match event {
                PromptEvent::Agents(agents) => {
                    self.agents = Some(agents);
                    self.choose_named_agent();
                }
                PromptEvent::Projects(found) => {
                    self.set_projects(self.folders().chain(found).collect())
                }
                PromptEvent::Sent => context.send_viewport_cmd(ViewportCommand::Close),
                PromptEvent::NotKept(cause) => self.problem = Some(cause),
                PromptEvent::NotSent(cause) => self.fail(format!("Not sent: {cause}.")),
                PromptEvent::NotDelivered(cause) => {
                    self.agents
                        .iter_mut()
                        .flatten()
                        .take(1)
                        .for_each(|it| it.route = Route::CommandLine);
                    self.fail(format!(
                        "Not sent: {cause}. Enter sends it on the command line, {SEEN_BY_OTHERS}."
                    ));
                }
            }
        }
    }

    /// Chooses the agent that `--agent` named, once the agents are known.
    fn choose_named_agent(&mut self) {
        let Some(agents) = &mut self.agents else { return };
        let Some(name) = self.named_agent.take() else { return };
        match agents.iter().position(|agent| agent.name == name) {
            Some(index) => agents[..=index].rotate_right(1),
            None => self.fail(format!("{}.", super::agent::not_found(&name))),
        }
    }

    fn fail(&mut self, problem: String) {
        (self.problem, self.stage, self.should_focus) = (Some(problem), PromptStage::Writing, true);
    }

    fn folders(&self) -> impl Iterator<Item = PathBuf> {
        self.projects.iter().map(|project| project.folder.clone())
    }

    fn set_projects(&mut self, folders: Vec<PathBuf>) {
        self.projects = project::named(&folders, &self.home);
    }

    fn choose_project(&mut self, folder: PathBuf) {
        self.set_projects([folder].into_iter().chain(self.folders()).collect());
    }

    /// Marks the prompt to be sent, unless it is blank.
    fn ask(&mut self) {
        self.close_list();
        if !self.text.trim().is_empty() {
            (self.stage, self.problem) = (PromptStage::Asked, None);
        }
    }

    /// Sends a prompt that was marked, once the agents and projects are known.
    fn send_when_ready(&mut self) {
        if let (PromptStage::Asked, Some(agents), Some(project)) =
            (self.stage, &self.agents, self.projects.first())
        {
            let Some(agent) = agents.first().cloned() else {
                return self.stage = PromptStage::Writing;
            };
            let (prompt, project) = (self.text.clone(), project.folder.clone());
            self.worker.send(PromptCommand::Send { prompt, agent, project });
            self.stage = PromptStage::Starting;
        }
    }

    fn close_list(&mut self) {
        (self.list, self.should_focus) = (None, true);
    }

    fn editor(&mut self, ui: &mut Ui) {
        let is_enabled = self.stage == PromptStage::Writing;
        let should_focus = is_enabled && std::mem::take(&mut self.should_focus);
        if (should_focus || ui.memory(|memory| memory.has_focus(Editor::id())))
            && self.text.is_empty()
            && ui.input_mut(|input| input.consume_key(Modifiers::NONE, Key::ArrowUp))
        {
            self.recall(ui, Editor::id());
        }
        let hint = "What should it do?";
        let edit = Editor { text: &mut self.text, hint, is_enabled, should_focus }.show(ui);
        if edit.has_changed {
            self.handle_edit();
        }
        if edit.is_sent {
            self.ask();
        }
    }

    /// Draws the open list, and applies the user's choice.
    fn choose(&mut self, ui: &mut Ui) {
        let home = &self.home;
        match &mut self.list {
            Some((OpenList::Projects, chooser)) => {
                let item = |name: &str, folder: PathBuf| ChooserItem {
                    name: name.into(),
                    detail: project::shown(&folder, home),
                    value: folder,
                };
                let items = self.projects.iter().map(|it| item(&it.name, it.folder.clone()));
                let typed = |text: &str, is_alone| {
                    let folder = project::typed(text, home).filter(|it| is_alone || it.is_dir())?;
                    Some(item("Use this folder", folder))
                };
                let field = ("Search projects", "Search, or type a folder’s path");
                let Some(folder) = chooser.ui(ui, field, items.collect(), typed) else { return };
                self.choose_project(folder);
            }
            Some((OpenList::Agents, chooser)) => {
                let agents = self.agents.as_deref_mut().unwrap_or_default();
                let items = agents.iter().enumerate().map(|(index, agent)| ChooserItem {
                    name: agent.label.into(),
                    detail: project::shown(&agent.program, home),
                    value: index,
                });
                let field = ("Search agents", "Search");
                let Some(index) = chooser.ui(ui, field, items.collect(), |_, _| None) else {
                    return;
                };
                agents[..=index].rotate_right(1);
            }
            None => return,
        }
        self.problem = None;
        self.close_list();
    }

    /// The line under the text: an error, progress, or the keys to use.
    fn note(&self, palette: Palette) -> (String, Color32) {
        let length = self.text.chars().count();
        match (&self.problem, self.agent()) {
            (Some(problem), _) => (problem.clone(), palette.bad),
            (_, None) if self.agents.is_some() => (super::agent::none_found(), palette.bad),
            (_, Some(agent)) if self.stage != PromptStage::Writing => {
                (format!("Starting {}…", agent.label), palette.accent_text)
            }
            _ if length > LONGEST_PROMPT => {
                (format!("{length} characters; the limit is {LONGEST_PROMPT}."), palette.bad)
            }
            _ if self.is_from_last_time => ("This was not sent last time.".into(), palette.faint),
            _ => (card::KEYS.into(), palette.faint),
        }
    }

    fn controls(&mut self, ui: &mut Ui) {
        let open = self.list.as_ref().map(|(list, _)| *list);
        let project = self.projects.first().map_or("…", |project| &project.name);
        let mut clicked = (chip(ui, "Project", project, open == Some(OpenList::Projects), 210.0))
            .clicked()
            .then_some(OpenList::Projects);
        if let Some(agent) = self.agent()
            && chip(ui, "Agent", agent.label, open == Some(OpenList::Agents), 130.0).clicked()
        {
            clicked = Some(OpenList::Agents);
        }
        match clicked {
            Some(_) if clicked == open => self.close_list(),
            Some(list) => self.list = Some((list, Chooser::default())),
            None => {}
        }
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            let can_send = !self.text.trim().is_empty() && self.agent().is_some();
            if card::send_button(ui, can_send).clicked() {
                self.ask();
            }
        });
    }
}

impl View for Prompt {
    fn ui(&mut self, ui: &mut Ui) {
        let palette = Palette::of(ui.ctx());
        self.handle_events(ui.ctx());
        if ui.input_mut(|input| input.consume_key(Modifiers::NONE, Key::Escape)) {
            match self.list {
                Some(_) => self.close_list(),
                None => ui.ctx().send_viewport_cmd(ViewportCommand::Close),
            }
        }
        let title = &format!("Ask {}", self.agent().map_or("an agent", |agent| agent.label));
        let folder = self.projects.first().map(|it| project::shown(&it.folder, &self.home));
        let detail =
            &folder.map_or("New thread".into(), |folder| format!("New thread in {folder}"));
        let agent = self.agent().map_or("", |agent| agent.name);
        let (mut ui, is_closed) = card::begin(ui, &Header { agent, title, detail });
        if is_closed {
            ui.ctx().send_viewport_cmd(ViewportCommand::Close);
        }
        card::footer(&mut ui, |ui| {
            if self.list.is_none() {
                if let Some(agent) =
                    self.agent().filter(|it| it.route.is_public() && self.problem.is_none())
                {
                    let warning = format!(
                        "{} takes this on its command line, {SEEN_BY_OTHERS}.",
                        agent.label
                    );
                    card::note(ui, &warning, palette.warn);
                }
                let (text, colour) = self.note(palette);
                card::note(ui, &text, colour);
            }
            let is_writing = self.stage == PromptStage::Writing;
            ui.add_enabled_ui(is_writing, |ui| ui.horizontal(|ui| self.controls(ui)));
        });
        card::middle(&mut ui, |ui| match self.list {
            Some(_) => self.choose(ui),
            None => self.editor(ui),
        });
        self.send_when_ready();
        if self.should_focus && self.list.is_none() && self.stage == PromptStage::Writing {
            ui.ctx().request_repaint();
        }
    }

    fn raised(&mut self, note: &str) {
        let AskRequest { text: more, agent, project, current_folder } = AskRequest::from_note(note);
        if self.stage != PromptStage::Writing {
            // The current prompt is being sent, so save the new text as a draft for the next
            // window.
            if let Err(error) = draft::keep(&draft::fresh(&self.drafts), &more) {
                self.problem = Some(format!("{error:#}"));
            }
            return;
        }
        // Text that is already here is for the project that shows, unless another is named.
        if let Some(folder) = project.or(current_folder.filter(|_| self.text.trim().is_empty())) {
            self.choose_project(folder);
        }
        if !more.is_empty() {
            self.text += if self.text.is_empty() { "" } else { "\n" };
            self.text += &more;
            self.handle_edit();
        }
        if agent.is_some() {
            self.named_agent = agent;
            self.choose_named_agent();
        }
    }
}
