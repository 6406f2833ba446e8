//! The Gemini adapter. Between turns its thread only waits for a hook, and it watches nothing.

use std::collections::{HashMap, HashSet, VecDeque};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};

use deskimp_core::activity::{MAX_ACTIVITIES, Report, State};
use deskimp_core::agents::{AgentInfo, GEMINI};
use deskimp_os::channel::receive_by;
use deskimp_os::processes::ExitWatch;
use deskimp_os::watch::Watch;

use super::hook::{GeminiHook, HookEvent};
use super::session::GeminiSession;
use super::shell::{self, ProcessTree, ShellSearch};
use super::transcript_files::TranscriptFiles;
use crate::{Adapter, AdapterCommand, AgentEvent, CommandSender, Emit, FirstLook};

/// How many sessions between turns are remembered.
const MAX_RESTING: usize = 64;
/// Beyond this many turns, the oldest that asks nothing is dropped. The core's limit comes first,
/// so `status` says so.
const MAX_ACTIVE: usize = MAX_ACTIVITIES + 1;
/// How often to read the transcripts while the system cannot notify us of changes.
const POLL_INTERVAL: Duration = Duration::from_secs(1);

/// Something that wakes the adapter.
enum GeminiInput {
    Command(AdapterCommand),
    /// This file has changed. With `None`, any may have.
    File(Option<PathBuf>),
    /// Some Gemini is about to start a shell.
    ShellFolder,
    /// The process of the thread with this id has ended.
    Exited(String, u32),
}

/// The adapter for every Gemini CLI that runs our hooks. They name its files, so it needs no home.
pub struct GeminiAdapter {
    emit: Emit,
    sender: Sender<GeminiInput>,
    inputs: Receiver<GeminiInput>,
}

impl Adapter for GeminiAdapter {
    const AGENT: AgentInfo = GEMINI;

    fn new(_: PathBuf, emit: Emit) -> (Self, CommandSender) {
        let (sender, inputs) = mpsc::channel();
        let commands = sender.clone();
        let send = move |command| drop(commands.send(GeminiInput::Command(command)));
        (Self { emit, sender, inputs }, Box::new(send))
    }

    fn run(self, _: FirstLook) {
        let mut watcher = GeminiWatcher::new(self.emit, self.sender);
        loop {
            match receive_by(&self.inputs, watcher.deadline()) {
                Ok(GeminiInput::Command(AdapterCommand::Stop)) => return,
                Ok(GeminiInput::Command(AdapterCommand::Hook(payload))) => {
                    match serde_json::from_value(payload) {
                        Ok(hook) => watcher.handle_hook(hook),
                        Err(error) => tracing::warn!("a Gemini hook made no sense: {error}"),
                    }
                }
                Ok(GeminiInput::File(path)) => watcher.handle_change(path),
                Ok(GeminiInput::ShellFolder) => {
                    watcher.search = Some(ShellSearch::starting(Instant::now()))
                }
                Ok(GeminiInput::Exited(id, pid)) => watcher.handle_exit(&id, pid),
                Ok(GeminiInput::Command(_)) | Err(_) => {}
            }
            watcher.advance(Instant::now());
        }
    }
}

/// The state of the adapter's thread.
struct GeminiWatcher {
    emit: Emit,
    sender: Sender<GeminiInput>,
    /// The sessions that are in a turn, by thread id.
    active: HashMap<String, FollowedGemini>,
    /// The sessions that were in a turn most recently, oldest first.
    resting: VecDeque<(String, FollowedGemini)>,
    watch: Option<Watch>,
    /// The ids of the sessions that need each watched path.
    watchers: HashMap<PathBuf, HashSet<String>>,
    /// The sessions that may have changed before their watch began.
    unread: HashSet<String>,
    next_poll: Option<Instant>,
    search: Option<ShellSearch>,
}

/// A session, and what feeds it.
#[derive(Default)]
struct FollowedGemini {
    session: GeminiSession,
    files: TranscriptFiles,
    /// The paths that are watched for it.
    watched: HashSet<PathBuf>,
    exit: Option<(u32, ExitWatch)>,
    last_hook_at: Option<Instant>,
}

impl FollowedGemini {
    fn paths_to_watch(&self) -> impl Iterator<Item = &PathBuf> {
        let shells = self.session.asks().iter().filter_map(|ask| ask.shell.as_ref());
        self.files.paths().chain(shells.map(|shell| &shell.temporary_folder))
    }
}

impl GeminiWatcher {
    fn new(emit: Emit, sender: Sender<GeminiInput>) -> Self {
        Self {
            emit,
            sender,
            active: HashMap::new(),
            resting: VecDeque::new(),
            watch: None,
            watchers: HashMap::new(),
            unread: HashSet::new(),
            next_poll: None,
            search: None,
        }
    }

    fn handle_hook(&mut self, hook: GeminiHook) {
        let (id, pid) = (hook.id.clone(), hook.caller.pid);
        if hook.event == HookEvent::SessionEnded && pid.is_some() {
            self.clear_others(&id, pid);
        }
        if !self.active.contains_key(&id) {
            self.make_room();
            let position = self.resting.iter().position(|(resting, _)| *resting == id);
            let known = position.and_then(|position| self.resting.remove(position));
            self.active.insert(id.clone(), known.unwrap_or_default().1);
        }
        let sender = self.sender.clone();
        self.update(&id, |followed| {
            followed.files.read_up_to(&hook, &mut followed.session);
            followed.session.handle_hook(hook);
            followed.last_hook_at = Some(Instant::now());
            followed.exit.take_if(|(watched, _)| Some(*watched) != pid);
            if let Some(pid) = pid.filter(|_| followed.exit.is_none()) {
                let id = id.clone();
                match ExitWatch::new(pid, move || drop(sender.send(GeminiInput::Exited(id, pid)))) {
                    Ok(watch) => followed.exit = Some((pid, watch)),
                    Err(error) => tracing::warn!("cannot watch process {pid}: {error}"),
                }
            }
        });
        self.read(&id);
    }

    /// Clears the sessions that this process left for another. `/resume` runs no hook.
    fn clear_others(&mut self, id: &str, pid: Option<u32>) {
        for (_, followed) in self.resting.iter_mut().filter(|(other, _)| other != id) {
            if followed.session.pid() == pid {
                followed.session.clear();
                if let Some(event) = followed.session.poll(Instant::now()) {
                    (self.emit)(event);
                }
            }
        }
    }

    fn make_room(&mut self) {
        if self.active.len() < MAX_ACTIVE {
            return;
        }
        let rank = |it: &FollowedGemini| (!it.session.asks().is_empty(), it.last_hook_at);
        let least = self.active.iter().min_by_key(|(_, followed)| rank(followed));
        if let Some(id) = least.map(|(id, _)| id.clone()) {
            let dropped = self.active.remove(&id).unwrap_or_default();
            self.update_watch(&id, &dropped.watched, &HashSet::new());
            let (agent, state) = (GEMINI.name.into(), State::Idle);
            (self.emit)(AgentEvent::Report(Report { id, agent, state, ..Report::default() }));
        }
    }

    fn handle_change(&mut self, changed: Option<PathBuf>) {
        let Some(watch) = &mut self.watch else { return };
        let Some(changed) = changed else {
            watch.follow(self.watchers.keys().cloned());
            return self.unread.extend(self.active.keys().cloned());
        };
        for path in watch.affected_by(&changed) {
            watch.add(&path);
            self.unread.extend(self.watchers.get(&path).into_iter().flatten().cloned());
        }
    }

    fn handle_exit(&mut self, id: &str, pid: u32) {
        self.read(id);
        self.update(id, |followed| {
            if followed.session.pid() == Some(pid) {
                followed.session.handle_process_end();
            }
        });
    }

    /// Does whatever has become due, and brings the watch up to date.
    fn advance(&mut self, now: Instant) {
        if self.next_poll.take_if(|due| *due <= now).is_some() {
            self.handle_change(None);
        }
        for id in self.ids(|followed| followed.session.deadline().is_some_and(|due| due <= now)) {
            self.read(&id);
        }
        if let Some(search) = self.search.take_if(|search| search.due <= now) {
            self.search = self.look_for_shells().then(|| search.next(now)).flatten();
        }
        while !self.unread.is_empty() {
            std::mem::take(&mut self.unread).iter().for_each(|id| self.read(id));
        }
        if self.watchers.is_empty() {
            (self.watch, self.next_poll, self.search) = (None, None, None);
        } else if self.watch.as_ref().is_some_and(|watch| watch.failure().is_some()) {
            self.next_poll.get_or_insert(now + POLL_INTERVAL);
        }
    }

    fn deadline(&self) -> Option<Instant> {
        let endings = self.active.values().filter_map(|followed| followed.session.deadline());
        endings.chain(self.next_poll).chain(self.search.map(|search| search.due)).min()
    }

    /// Tells the sessions of approved commands. Returns whether any was waiting on a command.
    fn look_for_shells(&mut self) -> bool {
        let ids = self.ids(|followed| followed.session.asks().iter().any(|it| it.shell.is_some()));
        if ids.is_empty() {
            return false;
        }
        let tree = ProcessTree::read();
        for id in ids {
            self.update(&id, |FollowedGemini { session, .. }| {
                for ask in session.asks().to_vec() {
                    if session.pid().is_some_and(|pid| tree.has_started(pid, &ask)) {
                        session.handle_tool_run(ask.key.as_deref());
                    }
                }
            });
        }
        true
    }

    /// Changes the paths that are watched for one session.
    fn update_watch(&mut self, id: &str, watched: &HashSet<PathBuf>, wanted: &HashSet<PathBuf>) {
        for path in wanted.difference(watched) {
            let sender = self.sender.clone();
            let changed =
                move |path: Option<&Path>| drop(input_for(path).map(|it| sender.send(it)));
            self.watch.get_or_insert_with(|| Watch::new(changed)).add(path);
            self.watchers.entry(path.clone()).or_default().insert(id.into());
            // Lines may have been written, or a command approved, before the watch began.
            self.unread.insert(id.into());
            self.search.get_or_insert(ShellSearch::once(Instant::now()));
        }
        for path in watched.difference(wanted) {
            let Some(ids) = self.watchers.get_mut(path) else { continue };
            ids.remove(id);
            if ids.is_empty() {
                self.watchers.remove(path);
                self.watch.iter_mut().for_each(|watch| watch.remove(path));
            }
        }
    }

    fn read(&mut self, id: &str) {
        self.update(id, |followed| followed.files.read(id, &mut followed.session));
    }

    /// Changes an active session, reports its new state, and lets it rest if its turn is over.
    fn update(&mut self, id: &str, change: impl FnOnce(&mut FollowedGemini)) {
        let Some(followed) = self.active.get_mut(id) else { return };
        change(followed);
        if let Some(event) = followed.session.poll(Instant::now()) {
            (self.emit)(event);
        }
        let is_in_turn = followed.session.is_in_turn();
        let wanted: HashSet<_> =
            followed.paths_to_watch().filter(|_| is_in_turn).cloned().collect();
        let watched = std::mem::replace(&mut followed.watched, wanted.clone());
        if !is_in_turn {
            followed.exit = None;
            self.resting.extend(self.active.remove_entry(id));
            self.resting.drain(..self.resting.len().saturating_sub(MAX_RESTING));
        }
        self.update_watch(id, &watched, &wanted);
    }

    fn ids(&self, test: impl Fn(&FollowedGemini) -> bool) -> Vec<String> {
        self.active.iter().filter(|(_, it)| test(it)).map(|(id, _)| id.clone()).collect()
    }
}

/// What a change to this path means. Most changes in a folder of temporary files mean nothing.
fn input_for(path: Option<&Path>) -> Option<GeminiInput> {
    let Some(path) = path else { return Some(GeminiInput::File(None)) };
    let name = path.file_name()?;
    if name.as_encoded_bytes().starts_with(shell::FOLDER_PREFIX.as_bytes()) {
        return Some(GeminiInput::ShellFolder);
    }
    (path.extension()? == "jsonl").then(|| GeminiInput::File(Some(path.into())))
}
