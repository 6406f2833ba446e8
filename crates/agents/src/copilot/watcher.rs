//! The Copilot adapter. Its thread reads only the sessions whose files have changed.
//!
//! Old sessions may number thousands, so only the open ones and a few recent ones are watched. Any
//! other is found when it is resumed: on Linux by its operation lock being closed, and everywhere by
//! its busy mark.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant, SystemTime};

use deskimp_core::agents::{AgentInfo, COPILOT};
use deskimp_core::model::diagnostic::Diagnostic;
use deskimp_os::IS_MACOS;
use deskimp_os::channel::receive_by;
use deskimp_os::file_version::FileIdentity;
use deskimp_os::processes::ExitWatch;
use deskimp_os::watch::Watch;

use super::holder;
use super::home::{CopilotHome, HomeEntry, HomeLayout};
use super::session::CopilotSession;
use super::session_reader::SessionReader;
use crate::absence::WatcherAbsence;
use crate::card_text::with_checkout;
use crate::clock::{Moment, TIME_GRAIN};
use crate::{Adapter, AdapterCommand, AgentEvent, CommandSender, Emit, FirstLook};

/// How many sessions stay watched though no process has them open.
const MAX_CLOSED: usize = 16;
/// More stay watched for this long, since a process may be about to open them or still be writing.
const CLOSED_GRACE: Duration = Duration::from_secs(10);
/// How often to look while the system cannot notify us of changes.
const POLL_INTERVAL: Duration = Duration::from_secs(1);

/// The adapter for one Copilot home, such as `~/.copilot`.
pub struct CopilotAdapter {
    home: CopilotHome,
    emit: Emit,
    sender: Sender<CopilotInput>,
    messages: Receiver<CopilotInput>,
}

/// What wakes the adapter's thread.
enum CopilotInput {
    Changed(PathBuf),
    /// Anything may have changed.
    Rescan,
    /// The holder of the session with this id has ended.
    Exited(String),
    Stop,
}

impl Adapter for CopilotAdapter {
    const AGENT: AgentInfo = COPILOT;

    fn new(path: PathBuf, emit: Emit) -> (Self, CommandSender) {
        let (sender, messages) = mpsc::channel();
        let stop = sender.clone();
        let commands = move |command| match command {
            AdapterCommand::Hook(_)
            | AdapterCommand::Waiting(_)
            | AdapterCommand::Instruct(_)
            | AdapterCommand::SetAnswering(_) => {}
            AdapterCommand::Stop => drop(stop.send(CopilotInput::Stop)),
        };
        (Self { home: CopilotHome { path }, emit, sender, messages }, Box::new(commands))
    }

    fn run(self, first_look: FirstLook) {
        let mut watcher = CopilotWatcher::new(self.home, self.emit, self.sender, first_look);
        loop {
            let first = receive_by(&self.messages, watcher.update()).ok();
            for message in first.into_iter().chain(self.messages.try_iter()) {
                match message {
                    CopilotInput::Changed(path) => watcher.note_change(&path),
                    CopilotInput::Rescan => watcher.pending.rescan = true,
                    CopilotInput::Exited(id) => watcher.pending.session(&id).holder = true,
                    CopilotInput::Stop => return,
                }
            }
        }
    }
}

/// The state of the adapter's thread.
struct CopilotWatcher {
    home: CopilotHome,
    emit: Emit,
    sender: Sender<CopilotInput>,
    watch: Watch,
    /// As it was at the last rescan.
    layout: HomeLayout,
    absence: WatcherAbsence,
    /// It lasts for the first update.
    first_look: FirstLook,
    /// The watched sessions, by id.
    sessions: HashMap<String, WatchedSession>,
    /// The ids that Copilot marks as busy.
    busy: HashSet<String>,
    /// When to look at a session again, for the few that need it.
    deadlines: HashMap<String, Instant>,
    pending: CopilotWork,
    /// Why the sessions could not be listed.
    unreadable: Option<String>,
    /// The diagnostic that was last reported.
    check: Option<Diagnostic>,
}

/// A session whose folder is watched.
struct WatchedSession {
    reader: SessionReader,
    identity: FileIdentity,
    /// The holder's pid and its watch. It is kept only during a turn.
    exit: Option<(u32, ExitWatch)>,
    last_change: Instant,
}

/// What the next update has to do.
#[derive(Default)]
struct CopilotWork {
    rescan: bool,
    check_layout: bool,
    read_busy_marks: bool,
    /// The sessions whose events are to be read, by id.
    sessions: HashMap<String, PendingReads>,
}

/// What is to be read of a session besides its events.
#[derive(Default)]
struct PendingReads {
    holder: bool,
    workspace: bool,
}

impl CopilotWork {
    fn session(&mut self, id: &str) -> &mut PendingReads {
        self.sessions.entry(id.into()).or_default()
    }

    fn whole_session(&mut self, id: &str) {
        *self.session(id) = PendingReads { holder: true, workspace: true };
    }
}

impl CopilotWatcher {
    fn new(
        home: CopilotHome,
        emit: Emit,
        sender: Sender<CopilotInput>,
        first_look: FirstLook,
    ) -> Self {
        let changes = sender.clone();
        let watch = Watch::with_closes(move |path| {
            drop(changes.send(
                path.map_or(CopilotInput::Rescan, |path| CopilotInput::Changed(path.into())),
            ));
        });
        Self {
            home,
            emit,
            sender,
            watch,
            layout: HomeLayout::default(),
            absence: WatcherAbsence::new(Instant::now()),
            first_look,
            sessions: HashMap::new(),
            busy: HashSet::new(),
            deadlines: HashMap::new(),
            pending: CopilotWork { rescan: true, ..CopilotWork::default() },
            unreadable: None,
            check: None,
        }
    }

    fn note_change(&mut self, path: &Path) {
        match HomeEntry::at(path) {
            HomeEntry::Events(id) => _ = self.pending.session(id),
            HomeEntry::Workspace(id) => self.pending.session(id).workspace = true,
            HomeEntry::Lock(id) => self.pending.session(id).holder = true,
            HomeEntry::OpenSessions => {
                (self.pending.read_busy_marks, self.pending.check_layout) = (true, true)
            }
            HomeEntry::Other(name) => {
                self.pending.check_layout = true;
                self.pending.session(name).holder = true;
            }
        }
    }

    /// Does the pending work and reports what changed. Returns when to be called again if nothing
    /// wakes us.
    fn update(&mut self) -> Option<Instant> {
        let now = Moment::now();
        self.absence.note_scan(now.instant);
        for (id, _) in self.deadlines.extract_if(|_, due| *due <= now.instant) {
            self.pending.session(&id);
        }
        let is_rescan = self.pending.rescan
            || self.watch.failure().is_some()
            || (self.pending.check_layout && self.has_layout_changed());
        if is_rescan {
            self.rescan(now);
        }
        let marks = (is_rescan || self.pending.read_busy_marks).then(|| self.changed_busy_marks());
        if self.match_sessions_to_folders(now) || is_rescan {
            self.renew_watches(now.instant, is_rescan);
        }
        for (id, is_busy) in marks.into_iter().flatten() {
            if let Some(watched) = self.sessions.get_mut(&id) {
                watched.reader.session.handle_busy_mark(is_busy);
            }
        }
        let pending = std::mem::take(&mut self.pending);
        self.read_sessions(now, pending.sessions);
        if is_rescan || self.watch.failure().is_some() {
            self.report_source();
        }
        self.first_look = FirstLook::default();
        let poll = self.watch.failure().map(|_| Instant::now() + POLL_INTERVAL);
        self.deadlines.values().copied().chain(poll).min()
    }

    /// The time after which something may have been written that we have not seen.
    fn unseen_since(&self, now: Moment) -> SystemTime {
        self.first_look.since().unwrap_or_else(|| self.absence.began(now))
    }

    /// While there are no sessions, a change may be to a folder on the way to them, so that counts.
    fn has_layout_changed(&self) -> bool {
        let found = self.home.layout();
        found != self.layout || found.sessions.is_none()
    }

    /// Queues every session that is watched, open or recent.
    fn rescan(&mut self, now: Moment) {
        self.layout = self.home.layout();
        let listed = self.home.list_sessions();
        self.unreadable = listed.as_ref().err().map(ToString::to_string);
        let mut listed = listed.unwrap_or_default();
        let unseen_since = self.unseen_since(now) - TIME_GRAIN;
        let recent = listed.partition_point(|(changed, _)| *changed >= unseen_since);
        let mut old = listed.split_off(recent.max(MAX_CLOSED).min(listed.len()));
        old.retain(|(_, id)| !self.sessions.contains_key(id));
        let holders = holder::find_all(old.iter().map(|(_, id)| self.home.session(id)));
        let open = old.iter().zip(holders).filter_map(|(session, holder)| holder.map(|_| session));
        for id in listed.iter().chain(open).map(|(_, id)| id).chain(self.sessions.keys()) {
            self.pending.whole_session(id);
        }
    }

    /// Queues the sessions whose busy marks have changed, and returns their new marks.
    fn changed_busy_marks(&mut self) -> Vec<(String, bool)> {
        let Some(busy) = self.home.busy_sessions() else { return Vec::new() };
        let changed = busy.symmetric_difference(&self.busy);
        let marks: Vec<_> = changed.map(|id| (id.clone(), busy.contains(id))).collect();
        marks.iter().for_each(|(id, _)| _ = self.pending.session(id));
        self.busy = busy;
        marks
    }

    /// Adds the pending sessions that are new, and ends those whose folders have gone. Returns
    /// whether there were any.
    fn match_sessions_to_folders(&mut self, now: Moment) -> bool {
        let (mut has_changed, unseen_since) = (false, self.unseen_since(now));
        for (id, reads) in &mut self.pending.sessions {
            let known = self.sessions.get(id).map(|watched| watched.identity);
            let found =
                if known.is_none() || reads.holder { self.home.identity_of(id) } else { known };
            if found == known {
                continue;
            }
            has_changed = true;
            if let Some(mut gone) = self.sessions.remove(id) {
                self.watch.remove(&gone.reader.folder);
                gone.reader.session.handle_closing();
                gone.reader.session.poll(now).into_iter().for_each(&*self.emit);
            }
            if let Some(identity) = found {
                self.watch.add(&self.home.session(id));
                let session = CopilotSession::new(now.instant, id, unseen_since);
                let reader = SessionReader::new(session, self.home.session(id));
                let watched =
                    WatchedSession { reader, identity, exit: None, last_change: now.instant };
                self.sessions.insert(id.clone(), watched);
                *reads = PendingReads { holder: true, workspace: true };
            }
        }
        has_changed
    }

    /// Forgets the closed sessions that are too many, and watches the rest.
    fn renew_watches(&mut self, now: Instant, is_rescan: bool) {
        let mut closed: Vec<_> = (self.sessions.iter())
            .filter(|(id, it)| {
                it.reader.holder().is_none() && !self.pending.sessions.contains_key(*id)
            })
            .map(|(id, watched)| (now - watched.last_change, id.clone()))
            .collect();
        closed.sort_unstable();
        for (_, id) in closed.iter().skip(MAX_CLOSED).filter(|(age, _)| *age > CLOSED_GRACE) {
            self.sessions.remove(id);
            self.watch.remove(&self.home.session(id));
        }
        let folders = self.sessions.values().map(|watched| watched.reader.folder.clone());
        // A rescan lists the sessions before their folder is watched. On macOS, a new watch
        // interrupts all the others.
        let paths = folders.chain(self.home.shared_paths());
        let may_have_missed = if is_rescan { self.watch.follow(paths) } else { IS_MACOS };
        if may_have_missed {
            let _ = self.sender.send(CopilotInput::Rescan);
        }
    }

    fn read_sessions(&mut self, now: Moment, mut pending: HashMap<String, PendingReads>) {
        pending.retain(|id, reads| {
            let Some(WatchedSession { reader, exit, .. }) = self.sessions.get(id) else {
                return false;
            };
            // A holder takes its lock a moment after making the file, and that causes no event.
            reads.holder |=
                reader.holder().is_none() || (reader.session.is_in_turn() && exit.is_none());
            true
        });
        let unsure = || pending.iter().filter(|(_, reads)| reads.holder).map(|(id, _)| id);
        let holders = holder::find_all(unsure().map(|id| self.home.session(id)));
        let holders: HashMap<_, _> = unsure().zip(holders).collect();
        for (id, reads) in &pending {
            let Some(watched) = self.sessions.get_mut(id) else { continue };
            let reader = &mut watched.reader;
            if reads.workspace {
                reader.read_workspace();
            }
            reader.read(now.instant, holders.get(id).copied().unwrap_or(reader.holder()));
            let events = match self.first_look.since() {
                Some(_) => reader.session.poll_past(now),
                None => reader.session.poll(now),
            };
            events.into_iter().map(with_checkout).for_each(&*self.emit);
            watched.last_change = now.instant;
            match watched.schedule(now.instant, id, &self.sender) {
                Some(due) => self.deadlines.insert(id.clone(), due),
                None => self.deadlines.remove(id),
            };
        }
    }

    /// Reports this source's line for `status` and `doctor`, if it has changed.
    fn report_source(&mut self) {
        let (source, home) = (COPILOT.name, self.home.path.display());
        let check = match (&self.unreadable, self.watch.failure()) {
            (Some(cause), _) => {
                let folder = self.home.sessions();
                Diagnostic::missing(source, format!("cannot read {}: {cause}", folder.display()))
            }
            (_, Some(cause)) => {
                Diagnostic::missing(source, format!("changes show up to a second late: {cause}"))
            }
            _ if !self.home.path.is_dir() => {
                Diagnostic::ok(source, format!("not in use; waiting for {home} to appear"))
            }
            _ => Diagnostic::ok(source, format!("live, following {home}")),
        };
        if self.check.as_ref() != Some(&check) {
            (self.emit)(AgentEvent::Source(self.check.insert(check).clone()));
        }
    }
}

impl WatchedSession {
    /// Watches the holder if a turn is under way. Returns when to look at the session again.
    fn schedule(
        &mut self,
        now: Instant,
        id: &str,
        sender: &Sender<CopilotInput>,
    ) -> Option<Instant> {
        let session = &self.reader.session;
        let pid = self.reader.holder().filter(|_| session.is_in_turn()).map(|holder| holder.pid);
        if pid != self.exit.as_ref().map(|(pid, _)| *pid) {
            let (sender, message) = (sender.clone(), CopilotInput::Exited(id.into()));
            let watch =
                |pid| Some((pid, ExitWatch::new(pid, move || drop(sender.send(message))).ok()?));
            self.exit = pid.and_then(watch);
        }
        let must_poll = pid.is_some() && self.exit.is_none();
        session.deadline().into_iter().chain(must_poll.then(|| now + POLL_INTERVAL)).min()
    }
}
