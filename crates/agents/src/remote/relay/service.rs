//! What a relay runs once its pet has greeted it: the adapters, the socket and the spool.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::Sender;
use std::time::{Duration, Instant, SystemTime};

use deskimp_core::activity::AgentEvent;
use deskimp_core::protocol::Request;
use deskimp_core::settings;
use deskimp_os::paths::Paths;
use deskimp_os::relay_socket::RelayListener;
use deskimp_os::worker::Worker;
use deskimp_os::{socket, text_file};

use super::reports::{Delivery, Reports};
use super::{RelayInput, spool};
use crate::control::{client, server};
use crate::waiting_hook::WeakHook;
use crate::{AdapterCommand, Adapters, FirstLook, WaitingHook};

const MAX_SETTINGS_BYTES: u64 = 1 << 20;
/// How often a running relay notes that it runs.
const MARK_EVERY: Duration = Duration::from_secs(3600);

/// Everything that follows this machine's agents and scripts for one pet.
pub struct RelayService {
    pub adapters: Adapters,
    pub reports: Reports,
    paths: Paths,
    listed_homes: Vec<PathBuf>,
    /// The hooks that the adapters may be holding.
    hooks: Vec<WeakHook>,
    remove_socket: Option<Box<dyn FnOnce()>>,
    marked_at: Instant,
    _file_watch: Worker<()>,
}

impl RelayService {
    /// Work that ended after `since`, in milliseconds since the Unix epoch, is reported too.
    pub fn start(paths: &Paths, since: Option<u64>, sender: &Sender<RelayInput>) -> Self {
        let since =
            since.and_then(|it| SystemTime::UNIX_EPOCH.checked_add(Duration::from_millis(it)));
        let end = sender.clone();
        let first_look = FirstLook::new(since, move || _ = end.send(RelayInput::CaughtUp));
        let since = since.unwrap_or_else(SystemTime::now);
        let (exits, exit_paths) = (sender.clone(), paths.clone());
        let on_exit = move |pid| {
            // Its last reports may still be queued at the socket. This is answered only after them.
            if let Ok(Some(stream)) = client::connect_receiver(&exit_paths) {
                let _ = client::exchange(&stream, &Request::Status);
            }
            let _ = exits.send(RelayInput::ProcessEnded(pid));
        };
        let mut reports = Reports::new(paths, Some(Arc::new(on_exit)));
        spool::mark_in_use(paths);
        reports.catch_up(since);
        let watched = [reports.folders(), [paths.state.clone(), paths.config_file()]].concat();
        let listed_homes = read_listed_homes(paths).unwrap_or_default();
        let events = sender.clone();
        let emit = Arc::new(move |event| _ = events.send(RelayInput::Agent(event)));
        Self {
            adapters: Adapters::start_with(paths, listed_homes.clone(), emit, first_look),
            reports,
            paths: paths.clone(),
            listed_homes,
            hooks: Vec::new(),
            remove_socket: listen(paths, sender),
            marked_at: Instant::now(),
            _file_watch: watch_files(watched, sender.clone()),
        }
    }

    /// Gives the adapters the hooks that are for them, and returns the events for the pet.
    pub fn take_events(&mut self) -> Vec<AgentEvent> {
        if self.marked_at.elapsed() > MARK_EVERY {
            spool::mark_in_use(&self.paths);
            self.marked_at = Instant::now();
        }
        let mut events = Vec::new();
        for delivery in self.reports.take_deliveries() {
            match delivery {
                Delivery::ToPet(event) => events.push(event),
                Delivery::ToAdapter(agent, payload) => {
                    self.adapters.send(agent, AdapterCommand::Hook(payload))
                }
            }
        }
        events
    }

    pub fn hold(&mut self, agent: &str, hook: WaitingHook) {
        self.hooks.retain(|hook| hook.upgrade().is_some());
        self.hooks.push(hook.downgrade());
        self.adapters.send(agent, AdapterCommand::Waiting(hook));
    }

    pub fn handle_changed_files(&mut self) {
        self.reports.read_spool();
        if let Some(homes) = read_listed_homes(&self.paths).filter(|it| *it != self.listed_homes) {
            self.adapters.set_listed_homes(homes.clone());
            self.listed_homes = homes;
        }
        if !self.hooks.is_empty() && self.is_superseded() {
            self.redirect_hooks();
        }
    }

    /// Removes the socket, and sends the waiting hooks on to any other relay.
    pub fn stop_listening(&mut self) {
        self.remove_socket.take().into_iter().for_each(|remove| remove());
        self.redirect_hooks();
    }

    /// Whether a pet or a newer relay now gets this machine's hooks.
    fn is_superseded(&self) -> bool {
        let receiver = client::connect_receiver(&self.paths).ok().flatten();
        receiver.is_some_and(|stream| socket::peer_pid(&stream) != Some(std::process::id()))
    }

    fn redirect_hooks(&mut self) {
        self.hooks.drain(..).filter_map(|hook| hook.upgrade()).for_each(|hook| hook.redirect());
    }
}

/// Returns the function that removes the socket. Without one, reports still come through the spool.
fn listen(paths: &Paths, sender: &Sender<RelayInput>) -> Option<Box<dyn FnOnce()>> {
    let warn = |error: &anyhow::Error| tracing::warn!("hooks cannot be answered: {error:#}");
    let mut listener = RelayListener::bind(paths).inspect_err(warn).ok()?;
    let (remover, requests, hooks) = (listener.remover(), sender.clone(), sender.clone());
    server::start_accepting(
        move || listener.accept(),
        None,
        move |request, reply| _ = requests.send(RelayInput::Request(request, reply)),
        move |agent, hook| _ = hooks.send(RelayInput::WaitingHook(agent, hook)),
    );
    Some(Box::new(remover))
}

fn watch_files(watched: Vec<PathBuf>, sender: Sender<RelayInput>) -> Worker<()> {
    Worker::start(
        "relay files",
        || {},
        move |mut inbox, _| loop {
            inbox.follow(watched.clone());
            if sender.send(RelayInput::FilesChanged).is_err() || inbox.next_task().is_none() {
                return;
            }
        },
    )
}

/// This machine's own `agent_homes`, or `None` if its settings cannot be read.
fn read_listed_homes(paths: &Paths) -> Option<Vec<PathBuf>> {
    let text = text_file::read(&paths.config_file(), MAX_SETTINGS_BYTES).ok()?.content;
    Some(settings::parse(&text).ok()?.settings.agent_homes)
}
