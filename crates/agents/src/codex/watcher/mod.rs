//! The loop of the Codex adapter's thread.
//!
//! It sleeps until a file, the daemon, a hook, a click, the end of a process or a timer wakes it. Most
//! inputs only mark what needs reading in `PendingWork`. Then `step` does that reading, and reports
//! what changed. Work is marked thread by thread, so an event costs the same however many are open.

mod answering;
mod daemon;
mod files;
mod owners;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use deskimp_core::activity::dialog::{AnsweringMode, Steering};
use deskimp_core::model::diagnostic::Diagnostic;
use deskimp_os::processes::ExitWatch;
use deskimp_os::watch::Watch;
use serde_json::Value;

use self::owners::LockRechecks;
use super::answering::Answering;
use super::daemon::DaemonConnection;
use super::diagnostics::{self, DaemonState};
use super::ephemeral::EphemeralRuns;
use super::freshness::RolloutFreshness;
use super::home::{self, CodexHome};
use super::input::{InputQueue, InputSender, WatcherInput};
use super::key_index::KeyIndex;
use super::owner::OwnerRole;
use super::thread_table::ThreadTable;
use super::titles::TitleIndex;
use crate::clock::Moment;
use crate::{AgentEvent, Emit, FirstLook, hooks};

/// How often to scan while the system refuses us file watches.
const POLL_INTERVAL: Duration = Duration::from_secs(2);

/// The state of the Codex adapter's thread.
pub struct CodexWatcher {
    home: CodexHome,
    emit: Emit,
    sender: InputSender,
    freshness: RolloutFreshness,
    /// It lasts until no old turn is held back for the daemon.
    first_look: FirstLook,
    table: ThreadTable,
    titles: TitleIndex,
    ephemeral: EphemeralRuns,
    watch: Watch,
    /// The paths that `watch` follows.
    watched: BTreeSet<PathBuf>,
    /// The date folders that each open thread needs watched.
    folders: KeyIndex<PathBuf>,
    /// The files that each thread's owner keeps open, on systems where those need their own watch.
    open_files: KeyIndex<PathBuf>,
    watch_failure: Option<String>,
    /// The newest date folders at the last scan. `None` before the first.
    newest: Option<Vec<PathBuf>>,
    /// The processes whose end matters to each thread.
    awaited_exits: KeyIndex<u32>,
    /// A watch for each of those, by pid. `None` where it could not be set up.
    exits: HashMap<u32, Option<ExitWatch>>,
    connection: Option<DaemonConnection>,
    daemon_state: DaemonState,
    answering: Answering,
    answering_mode: AnsweringMode,
    /// What the pet was last told of each thread that can be steered.
    steered: HashMap<String, Steering>,
    /// When we last tried to join the daemon.
    last_join_attempt: Instant,
    lock_rechecks: LockRechecks,
    /// The later checks of locks whose holder we cannot see.
    hidden_rechecks: LockRechecks,
    /// The threads that have a lock file with no known holder.
    unheld_locks: BTreeSet<String>,
    /// When to scan everything again. It is set only while file watches fail.
    next_poll: Option<Instant>,
    /// The diagnostics that were last reported.
    checks: Vec<Diagnostic>,
    work: PendingWork,
}

/// What the next step must read or renew.
#[derive(Default)]
struct PendingWork {
    /// The threads whose rollouts must be read, each with the path if an event gave it.
    rollouts: BTreeMap<String, Option<PathBuf>>,
    /// The threads whose latest rollouts must be searched for.
    searches: BTreeSet<String>,
    /// The threads whose locks must be checked.
    locks: BTreeSet<String>,
    watches: bool,
    titles: bool,
    daemon: bool,
    checks: bool,
    /// Whether every thread's dialog and steering may have changed.
    offers: bool,
}

impl CodexWatcher {
    pub fn new(home: PathBuf, emit: Emit, sender: InputSender, launched: Instant) -> Self {
        let home = CodexHome { path: home };
        let theirs = sender.clone();
        let watch = Watch::with_closes(move |path| theirs.offer_change(path));
        Self {
            titles: TitleIndex::new(home.titles()),
            ephemeral: EphemeralRuns::new(emit.clone(), sender.clone()),
            home,
            emit,
            sender,
            freshness: RolloutFreshness::new(launched),
            first_look: FirstLook::default(),
            table: ThreadTable::default(),
            watch,
            watched: BTreeSet::new(),
            folders: KeyIndex::default(),
            open_files: KeyIndex::default(),
            watch_failure: None,
            newest: None,
            awaited_exits: KeyIndex::default(),
            exits: HashMap::new(),
            connection: None,
            daemon_state: DaemonState::Absent,
            answering: Answering::default(),
            answering_mode: AnsweringMode::Off,
            steered: HashMap::new(),
            last_join_attempt: Instant::now(),
            lock_rechecks: LockRechecks::default(),
            hidden_rechecks: LockRechecks::default(),
            unheld_locks: BTreeSet::new(),
            next_poll: None,
            checks: Vec::new(),
            work: PendingWork::default(),
        }
    }

    /// Handles inputs until [`WatcherInput::Stop`].
    pub fn run(mut self, queue: &InputQueue, first_look: FirstLook) {
        first_look.since().into_iter().for_each(|since| self.look_back_to(since));
        self.first_look = first_look;
        let mut inputs = vec![WatcherInput::Lost];
        loop {
            self.freshness.absence.note_scan(Instant::now());
            for input in inputs {
                match input {
                    WatcherInput::File(path) => self.note_file(path),
                    WatcherInput::Lost => self.note_lost_events(),
                    WatcherInput::Daemon(event) => self.handle_daemon(event),
                    WatcherInput::Approval(payload) => self.handle_hook(&payload),
                    WatcherInput::Exited(pid) => self.note_exit(pid),
                    WatcherInput::Instruct(instruction) => self.handle_instruction(instruction),
                    WatcherInput::SetAnswering(mode) => self.set_answering(mode),
                    WatcherInput::Stop => return,
                }
            }
            self.step(Instant::now());
            inputs = queue.wait(self.deadline());
        }
    }

    /// Does the pending work, and reports what has changed.
    fn step(&mut self, now: Instant) {
        if self.next_poll.take_if(|time| *time <= now).is_some() {
            self.note_everything();
        }
        self.read_rollouts();
        self.table.changed().iter().for_each(|id| self.confirm_owner(id));
        self.work.locks.extend(self.hidden_rechecks.take_due(now));
        let rechecked = self.lock_rechecks.take_due(now);
        self.check_locks(&rechecked);
        if std::mem::take(&mut self.work.titles) {
            self.titles.read_into(&mut self.table);
        }
        let mut needs_hook = false;
        for id in self.table.changed() {
            self.examine_launch(&id);
            let thread = self.table.thread(&id);
            if std::mem::take(&mut thread.has_begun) {
                (self.work.daemon, self.work.checks) = (true, true);
                // A terminal shows its approvals in its title, so only an app needs the hook.
                needs_hook |= thread.is_top_level() && thread.role() == OwnerRole::Server;
            }
        }
        self.table.advance(now);
        if std::mem::take(&mut self.work.daemon) {
            self.join_daemon();
        }
        let is_joining = self.joining_until().is_some_and(|time| now < time);
        let changed = self.table.publish(Moment::now(), &self.emit, is_joining);
        for id in &changed {
            self.update_exit_watches(id);
            self.update_folders(id);
        }
        self.update_offers(now, changed);
        self.ephemeral.advance(now);
        if needs_hook
            && self.daemon_state != DaemonState::Joining
            && !hooks::is_codex_connected(&self.home.path)
        {
            (self.emit)(AgentEvent::CodexNeedsHook);
        }
        if std::mem::take(&mut self.work.watches) {
            self.renew_watches();
        }
        if std::mem::take(&mut self.work.checks) {
            self.report_checks();
        }
        if !is_joining {
            (self.first_look, self.freshness.missed_since) = (FirstLook::default(), None);
        }
    }

    /// When to take the next step if no input comes.
    fn deadline(&self) -> Option<Instant> {
        let now = Instant::now();
        let deadlines = [
            (self.work.watches || !self.work.rollouts.is_empty()).then_some(now),
            self.table.deadline(),
            self.answering.deadline(),
            self.lock_rechecks.deadline(),
            self.hidden_rechecks.deadline(),
            self.ephemeral.deadline(),
            self.next_poll,
            self.joining_until().filter(|time| now < *time),
        ];
        deadlines.into_iter().flatten().min()
    }

    fn handle_hook(&mut self, payload: &Value) {
        // A sub-agent's hook carries its parent's session.
        let id = payload["agent_id"].as_str().or(payload["session_id"].as_str());
        let Some(id) = id.filter(|id| home::is_id(id)) else { return };
        self.read_rollout_now(id);
        self.table.thread(id).handle_hook(payload);
    }

    fn report_checks(&mut self) {
        let home = &self.home.path;
        let checks = vec![
            diagnostics::rollouts(
                home,
                self.watch_failure.as_deref(),
                hooks::is_codex_connected(home),
            ),
            diagnostics::daemon(&self.daemon_state),
        ];
        for check in checks.iter().filter(|check| !self.checks.contains(check)) {
            (self.emit)(AgentEvent::Source(check.clone()));
        }
        self.checks = checks;
    }
}
