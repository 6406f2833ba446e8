//! The worker that writes our files, and notices when someone else edits the settings or the
//! autostart entry.
//!
//! What can't be written is kept, and tried again: with the next write, when the settings file
//! changes, on quitting, and by itself ever more seldom.

use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use deskimp_core::app::{Event, RequestId};
use deskimp_core::model::diagnostic::{Diagnostic, Topic};
use deskimp_core::protocol::Response;
use deskimp_core::settings::state::PersistentState;
use deskimp_core::settings::{Change, Doubt, Parsed, PendingChanges, Settings};
use deskimp_os::mutex::lock;
use deskimp_os::paths::Paths;
use deskimp_os::process;
use deskimp_os::worker::{self, Inbox, Task, WorkerHandle};

use super::message::MessageSender;
use crate::desktop::autostart;
use crate::storage::settings_file;

const FIRST_RETRY: Duration = Duration::from_secs(1);

enum WriterCommand {
    Save(Change, Option<RequestId>),
    Reload(RequestId),
    SaveState,
    SetAutostart(bool),
    Finish,
}

/// The event loop's end of the worker.
pub struct SettingsWriter {
    commands: WorkerHandle<WriterCommand>,
    thread: Option<JoinHandle<()>>,
    failures: Arc<Mutex<Vec<String>>>,
    latest_state: LatestState,
}

/// Only the newest state waits, since a script can move the pet faster than a disk can write.
type LatestState = Arc<Mutex<Option<PersistentState>>>;

impl SettingsWriter {
    /// Also returns the settings as they are now.
    pub fn start(paths: &Paths, sender: MessageSender) -> (Self, Settings) {
        let mut files = WriterThread {
            paths: paths.clone(),
            autostart: false,
            settings: Settings::default(),
            problems: Vec::new(),
            doubt: None,
            unsaved: PendingChanges::default(),
            unsaved_state: None,
            last_change: Instant::now(),
            failures: Arc::default(),
            sender,
        };
        files.settings = files.read();
        let (settings, failures) = (files.settings.clone(), Arc::clone(&files.failures));
        let (commands, inbox) = worker::channel();
        let latest_state = LatestState::default();
        let latest = Arc::clone(&latest_state);
        let thread = Some(process::spawn_named("settings", move || files.serve(inbox, &latest)));
        (Self { commands, thread, failures, latest_state }, settings)
    }

    /// One for each file that could not be written. A pet started at login has no terminal to say so in.
    pub fn diagnostics(&self) -> Vec<Diagnostic> {
        lock(&self.failures).iter().map(|cause| Diagnostic::missing(Topic::Saving, cause)).collect()
    }

    /// The reply is sent once the change is on disk.
    pub fn save(&self, change: Change, request: Option<RequestId>) {
        self.commands.send(WriterCommand::Save(change, request));
    }

    /// Any edit of the settings file reaches the core before the reply is sent.
    pub fn reload(&self, request: RequestId) {
        self.commands.send(WriterCommand::Reload(request));
    }

    pub fn save_state(&self, state: PersistentState) {
        if lock(&self.latest_state).replace(state).is_none() {
            self.commands.send(WriterCommand::SaveState);
        }
    }

    pub fn set_autostart(&self, on: bool) {
        self.commands.send(WriterCommand::SetAutostart(on));
    }

    /// Waits until everything is written.
    pub fn finish(&mut self) {
        self.commands.send(WriterCommand::Finish);
        let _ = self.thread.take().map(JoinHandle::join);
    }
}

/// The worker's own state.
struct WriterThread {
    paths: Paths,
    autostart: bool,
    /// As last read or written, so that our own writes are not taken for edits.
    settings: Settings,
    problems: Vec<String>,
    doubt: Option<Doubt>,
    unsaved: PendingChanges,
    unsaved_state: Option<PersistentState>,
    last_change: Instant,
    /// Why the last try left something unwritten.
    failures: Arc<Mutex<Vec<String>>>,
    sender: MessageSender,
}

impl WriterThread {
    fn serve(mut self, mut inbox: Inbox<WriterCommand>, latest: &LatestState) {
        let entry = autostart::watch(&self.paths, inbox.alarm());
        self.read_autostart();
        loop {
            inbox.follow(entry.iter().cloned().chain([self.paths.config_file()]));
            if !self.unsaved.is_empty() || self.unsaved_state.is_some() {
                inbox.look_again_in(self.last_change.elapsed().max(FIRST_RETRY));
            }
            match inbox.wait() {
                Task::FilesChanged => {
                    self.reload();
                    self.write();
                    self.read_autostart();
                }
                Task::Command(WriterCommand::SetAutostart(on)) => {
                    match autostart::set(&self.paths, on) {
                        Ok(None) => {}
                        Ok(Some(note)) => {
                            tracing::warn!("{note}");
                            self.sender.event(Event::AutostartEntryKept);
                        }
                        Err(error) => tracing::warn!("{error:#}"),
                    }
                    self.read_autostart();
                }
                Task::Command(WriterCommand::Save(change, request)) => {
                    let response = self.save(change);
                    if let Some(request) = request {
                        self.sender.reply(request, response);
                    }
                }
                Task::Command(WriterCommand::Reload(request)) => {
                    self.reload();
                    self.sender.reply(request, Response::done());
                }
                Task::Command(WriterCommand::SaveState) => {
                    (self.unsaved_state, self.last_change) = (lock(latest).take(), Instant::now());
                    self.reload_if_behind();
                    self.write();
                }
                Task::Command(WriterCommand::Finish) => {
                    self.reload_if_behind();
                    self.write();
                    return;
                }
            }
        }
    }

    fn save(&mut self, change: Change) -> Response {
        self.reload_if_behind();
        self.unsaved.add(change);
        self.last_change = Instant::now();
        match self.write() {
            Some(cause) => Response::refused(format!("done for now, but not saved: {cause}")),
            None => Response::done(),
        }
    }

    /// Writes all that is waiting. Returns why the settings could not be.
    fn write(&mut self) -> Option<String> {
        let cause = |result: anyhow::Result<()>| result.err().map(|error| format!("{error:#}"));
        let settings = cause(self.unsaved.write(&mut self.settings, |change| {
            settings_file::write(&self.paths.config_file(), change)
        }));
        let state_file = self.paths.state_file();
        let state = self
            .unsaved_state
            .as_ref()
            .and_then(|state| cause(crate::storage::state_file::write(&state_file, state)));
        self.unsaved_state.take_if(|_| state.is_none());

        let causes: Vec<_> = settings.iter().cloned().chain(state).collect();
        let known = std::mem::replace(&mut *lock(&self.failures), causes.clone());
        for cause in causes.iter().filter(|cause| !known.contains(cause)) {
            tracing::warn!("{cause}");
        }
        settings
    }

    /// Reads the file again first, so that a waiting change does not undo a later edit by hand.
    fn reload_if_behind(&mut self) {
        if !self.unsaved.is_empty() {
            self.reload();
        }
    }

    fn read_autostart(&mut self) {
        let is_on = autostart::is_on(&self.paths);
        if std::mem::replace(&mut self.autostart, is_on) != is_on {
            self.sender.event(Event::Autostart(is_on));
        }
    }

    fn reload(&mut self) {
        let after = self.read();
        if after != self.settings {
            let before = std::mem::replace(&mut self.settings, after.clone());
            self.unsaved.yield_to_edit(&before, &after);
            let [before, after] = [before, after].map(|it| Box::new(self.unsaved.laid_over(it)));
            self.sender.event(Event::SettingsEdited { before, after });
        }
    }

    fn read(&mut self) -> Settings {
        let Parsed { settings, problems, doubt, .. } =
            settings_file::read(&self.paths.config_file(), &self.settings);
        if std::mem::replace(&mut self.doubt, doubt.clone()) != doubt {
            self.sender.event(Event::SettingsDoubt(doubt));
        }
        for problem in problems.iter().filter(|problem| !self.problems.contains(problem)) {
            tracing::warn!("{problem}");
        }
        self.problems = problems;
        settings
    }
}
