//! The settings page's worker thread. It makes each change, and reports the facts that the page
//! shows after every command or change to a file.

use std::time::Duration;

use deskimp_agents::hooks::{self, HookAgent, HookStatus};
use deskimp_core::alerts::Sound;
use deskimp_core::model::diagnostic::{Diagnostic, Topic};
use deskimp_core::protocol::Request;
use deskimp_core::settings::{Change, Settings};
use deskimp_os::paths::Paths;
use deskimp_os::process;
use deskimp_os::worker::{Inbox, Outbox, Task, Worker};

use super::hotkey_capture::HotkeyCapture;
use crate::control::client;
use crate::desktop::{self, autostart};
use crate::storage::settings_file;
use crate::ui;

/// How long a desktop's portal may take to bind a new hotkey. The facts are read again after it.
const PORTAL_DELAY: Duration = Duration::from_secs(1);

/// What the settings page asks its worker to do.
pub enum SettingsCommand {
    Save(Change),
    SetAutostart(bool),
    Connect(HookAgent, bool),
    OpenFile,
    Play(Sound),
    Release(HotkeyCapture),
    /// Only reads the facts again.
    Refresh,
}

/// What the worker's thread receives.
enum SettingsTask {
    Command(SettingsCommand),
    /// The size slider has moved. Unlike after a command, the facts are not read again.
    Slide(i32),
}

/// Everything that the settings page shows, as last read from the files and the running pet.
#[derive(Clone)]
pub struct SettingsFacts {
    pub settings: Settings,
    /// Why the file can't be read. The settings are then those last read.
    pub unreadable: Option<String>,
    /// A message for each value in the file that is ignored.
    pub problems: Vec<String>,
    pub is_pet_running: bool,
    pub checks: Vec<Diagnostic>,
    pub starts_at_login: bool,
    pub autostart: autostart::AutostartState,
    pub agents: Vec<(HookAgent, HookStatus)>,
    /// The terminal that the prompt would use, or why there is none.
    pub terminal: Result<String, String>,
}

impl SettingsFacts {
    pub fn check(&self, topic: Topic) -> Option<&Diagnostic> {
        self.checks.iter().find(|check| check.topic == topic)
    }
}

/// What the worker reports to the page.
enum SettingsEvent {
    /// The facts, and how many commands had been run when they were read.
    Facts(u64, Box<SettingsFacts>),
    Failure(String),
    Note(String),
}

/// A message for the user about the last command.
pub enum CommandMessage {
    Failure(String),
    /// Extra information, such as where a backup is.
    Note(String),
}

/// The page's end of the worker. Dropping it waits for the commands already sent.
pub struct SettingsWorker {
    worker: Worker<SettingsTask, SettingsEvent>,
    commands_sent: u64,
}

impl SettingsWorker {
    pub fn start(paths: &Paths, ctx: &egui::Context) -> Self {
        let paths = paths.clone();
        let worker = Worker::start("settings", ui::repainter(ctx), move |inbox, outbox| {
            SettingsThread {
                paths,
                outbox,
                settings: Settings::default(),
                forecast: None,
                commands_done: 0,
            }
            .serve(inbox);
        });
        Self { worker, commands_sent: 0 }
    }

    pub fn send(&mut self, command: SettingsCommand) {
        self.commands_sent += 1;
        self.worker.send(SettingsTask::Command(command));
    }

    /// Resizes the running pet while the slider is dragged, without saving the width.
    pub fn slide(&self, width: i32) {
        self.worker.send(SettingsTask::Slide(width));
    }

    /// Updates `facts` and `remark` from the thread's events. Facts from before the last command
    /// are skipped, or a switch would flick back for a moment.
    pub fn receive(&self, facts: &mut Option<SettingsFacts>, remark: &mut Option<CommandMessage>) {
        for event in self.worker.events().try_iter() {
            match event {
                SettingsEvent::Facts(commands_done, new) if commands_done == self.commands_sent => {
                    *facts = Some(*new)
                }
                SettingsEvent::Facts(..) => {}
                SettingsEvent::Failure(cause) => *remark = Some(CommandMessage::Failure(cause)),
                SettingsEvent::Note(note) => *remark = Some(CommandMessage::Note(note)),
            }
        }
    }
}

/// The state of the worker's thread.
struct SettingsThread {
    paths: Paths,
    outbox: Outbox<SettingsEvent>,
    settings: Settings,
    /// This desktop's limits, used when no pet is running to report them.
    forecast: Option<Vec<Diagnostic>>,
    commands_done: u64,
}

impl SettingsThread {
    /// Reports the facts, waits for a command or a change to a file, and repeats.
    fn serve(mut self, mut inbox: Inbox<SettingsTask>) {
        let mut files = Vec::from_iter(autostart::watch(&self.paths, inbox.alarm()));
        files.push(self.paths.config_file());
        files.extend(HookAgent::ALL.iter().flat_map(|agent| agent.files(&self.paths)));
        loop {
            let before = self.settings.hotkeys;
            let facts = Box::new(self.read_facts());
            self.outbox.send(SettingsEvent::Facts(self.commands_done, facts));
            if self.settings.hotkeys != before {
                let alarm = inbox.alarm();
                process::spawn_named("portal delay", move || {
                    std::thread::sleep(PORTAL_DELAY);
                    alarm();
                });
            }
            inbox.follow(files.clone());
            loop {
                let Some(task) = inbox.next_task() else { return };
                match task {
                    // Ignore a failure. Saving the width when the slider is released reports it.
                    Task::Command(SettingsTask::Slide(width)) => {
                        drop(client::try_send(&self.paths, &Request::SlideSize { width }));
                    }
                    Task::Command(SettingsTask::Command(command)) => {
                        if let Err(error) = self.execute(command) {
                            self.outbox.send(SettingsEvent::Failure(format!("{error:#}")));
                        }
                        self.commands_done += 1;
                        break;
                    }
                    Task::FilesChanged => break,
                }
            }
        }
    }

    fn send_notes(&self, notes: impl IntoIterator<Item = String>) {
        let notes: Vec<_> = notes.into_iter().collect();
        if !notes.is_empty() {
            self.outbox.send(SettingsEvent::Note(notes.join(" ")));
        }
    }

    fn execute(&self, command: SettingsCommand) -> anyhow::Result<()> {
        let paths = &self.paths;
        match command {
            SettingsCommand::Save(change) => {
                // Send the width to a running pet, which may be showing one that the file never
                // had.
                if let Change::Size(width) = change
                    && client::try_send(paths, &Request::SetSize { width })?.is_some()
                {
                    return Ok(());
                }
                settings_file::write(&paths.config_file(), &change)?;
            }
            SettingsCommand::SetAutostart(on) => self.send_notes(autostart::set(paths, on)?),
            SettingsCommand::Connect(agent, on) => {
                let plan =
                    if on { hooks::HookEdit::connecting } else { hooks::HookEdit::disconnecting };
                let change = plan(agent, paths)?;
                if !change.is_empty() {
                    self.send_notes(change.apply()?);
                }
            }
            SettingsCommand::OpenFile => self.open_file()?,
            SettingsCommand::Play(sound) => self.play(sound),
            SettingsCommand::Release(capture) => capture.release(paths),
            SettingsCommand::Refresh => {}
        }
        Ok(())
    }

    fn play(&self, sound: Sound) {
        let outbox = self.outbox.clone();
        process::spawn_named("sound", move || {
            if let Err(error) = desktop::play_sound(sound) {
                outbox.send(SettingsEvent::Failure(format!("{error:#}")));
            }
        });
    }

    fn open_file(&self) -> anyhow::Result<()> {
        let file = self.paths.config_file();
        if !file.exists() {
            // Any write starts the file from its commented template.
            settings_file::write(&file, &Change::Size(self.settings.size))?;
        }
        let outbox = self.outbox.clone();
        // Opening may block until the editor exits, so it gets its own thread.
        process::spawn_named("open", move || {
            if let Err(error) = process::open(file.as_os_str()) {
                outbox.send(SettingsEvent::Failure(format!("{error:#}")));
            }
        });
        Ok(())
    }

    fn read_facts(&mut self) -> SettingsFacts {
        let paths = &self.paths;
        let parsed = settings_file::read(&paths.config_file(), &self.settings);
        self.settings = parsed.settings;
        let mut problems = parsed.problems;
        let unreadable = problems.pop_if(|_| parsed.is_unreadable);
        // Have the pet reload the file first, so that its checks are about the hotkeys on the page.
        let answer = client::send(paths, &Request::Reload)
            .and_then(|_| client::send(paths, &Request::Doctor));
        let from_pet = answer.ok().and_then(|answer| answer.checks);
        SettingsFacts {
            settings: self.settings.clone(),
            unreadable,
            problems,
            is_pet_running: from_pet.is_some(),
            checks: from_pet
                .unwrap_or_else(|| self.forecast.get_or_insert_with(desktop::probe_static).clone()),
            starts_at_login: autostart::is_on(paths),
            autostart: autostart::state(paths),
            agents: HookAgent::ALL.map(|agent| (agent, hooks::status(agent, paths))).into(),
            terminal: ui::terminal::describe(&self.settings.terminal, paths),
        }
    }
}
