//! The Claude Code adapter. Its thread reads only the files of the session that an event is about.

mod requests;

use std::collections::{HashMap, HashSet, VecDeque};
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use deskimp_core::activity::State;
use deskimp_core::activity::dialog::{AnsweringMode, Instruction, InstructionKind};
use deskimp_core::agents::{AgentInfo, CLAUDE};
use deskimp_core::model::diagnostic::Diagnostic;
use deskimp_os::text_file;
use deskimp_os::watch::Watch;

pub use self::requests::AnsweringCommand;
use super::followed::FollowedSession;
use super::inbox::{ClaudeInbox, News};
use super::process::{ProcessFinder, is_from_another_namespace};
use super::session_file::{MAX_SESSION_FILE_BYTES, SessionFile, pid_of};
use super::session_table::{SessionKey, SessionTable};
use super::steering::{self, ClaudeSteering};
use super::{missed, subagents};
use crate::absence::WatcherAbsence;
use crate::card_text::with_checkout;
use crate::clock::{Moment, TIME_GRAIN};
use crate::first_look::date_endings;
use crate::{Adapter, AdapterCommand, AgentEvent, CommandSender, Emit, FirstLook};

const SOURCE: &str = CLAUDE.name;
const BLIND_SPOTS: &str = "it sees other machines only as remotes";
/// How often to read everything while the system cannot notify us of changes.
const POLL_INTERVAL: Duration = Duration::from_secs(1);
/// How long after we find a session file gone its last events may still arrive.
const EVENT_LAG: Duration = Duration::from_secs(1);

/// The adapter for one Claude Code home, such as `~/.claude`.
pub struct ClaudeAdapter {
    home: PathBuf,
    emit: Emit,
    inbox: Arc<ClaudeInbox>,
}

impl Adapter for ClaudeAdapter {
    const AGENT: AgentInfo = CLAUDE;

    fn new(home: PathBuf, emit: Emit) -> (Self, CommandSender) {
        let inbox = Arc::<ClaudeInbox>::default();
        let shared = Arc::clone(&inbox);
        let commands = move |command| match command {
            AdapterCommand::Waiting(hook) => shared.note_answering(AnsweringCommand::Hook(hook)),
            AdapterCommand::Instruct(Instruction {
                id,
                thread,
                kind: InstructionKind::Answer(dialog, answer),
            }) => shared.note_answering(AnsweringCommand::Answer { id, thread, dialog, answer }),
            AdapterCommand::SetAnswering(mode) => {
                shared.note_answering(AnsweringCommand::SetMode(mode))
            }
            AdapterCommand::Hook(_) | AdapterCommand::Instruct(_) => {}
            AdapterCommand::Stop => shared.stop(),
        };
        let steered = Arc::clone(&inbox);
        let commands = move |it| steering::divert(it, &steered).into_iter().for_each(&commands);
        (Self { home, emit, inbox }, Box::new(commands))
    }

    fn run(self, first_look: FirstLook) {
        let mut watcher =
            ClaudeWatcher::new(&self.home, self.emit, Arc::clone(&self.inbox), first_look);
        loop {
            let news = self.inbox.take(watcher.deadline());
            if news.must_stop {
                return;
            }
            watcher.handle(news);
        }
    }
}

/// The state of the adapter's thread.
struct ClaudeWatcher {
    sessions_folder: PathBuf,
    projects: PathBuf,
    tasks: PathBuf,
    emit: Emit,
    inbox: Arc<ClaudeInbox>,
    watch: Watch,
    sessions: SessionTable,
    steering: ClaudeSteering,
    /// The session files that describe a followed session, by the pid in their names.
    followed_files: HashMap<u32, SessionKey>,
    /// The other session files. If we found no process for one, it has the time when we looked.
    ignored_files: HashMap<u32, Option<SystemTime>>,
    /// The session files that have just gone, oldest first.
    removed_files: VecDeque<(u32, Instant)>,
    /// The ids of recently ended sessions, oldest first. Their turns up to that time were reported.
    ended: VecDeque<(String, SystemTime)>,
    absence: WatcherAbsence,
    first_look: Option<FirstLook>,
    /// When to read everything again.
    next_scan: Option<Instant>,
    /// Why the sessions' folder cannot be read.
    unreadable: Option<String>,
    /// The diagnostic that was last reported.
    check: Option<Diagnostic>,
    answering_mode: AnsweringMode,
    /// Whether we have looked for our hook, to offer it if it is missing.
    has_looked_for_hook: bool,
}

impl ClaudeWatcher {
    fn new(home: &Path, emit: Emit, inbox: Arc<ClaudeInbox>, first_look: FirstLook) -> Self {
        let (changes, now) = (Arc::clone(&inbox), Instant::now());
        Self {
            sessions_folder: home.join("sessions"),
            projects: home.join("projects"),
            tasks: home.join("tasks"),
            emit,
            inbox,
            watch: Watch::new(move |path| changes.note_change(path)),
            sessions: SessionTable::default(),
            steering: ClaudeSteering::new(home),
            followed_files: HashMap::new(),
            ignored_files: HashMap::new(),
            removed_files: VecDeque::new(),
            ended: VecDeque::new(),
            absence: WatcherAbsence::new(now),
            first_look: Some(first_look),
            next_scan: Some(now),
            unreadable: None,
            check: None,
            answering_mode: AnsweringMode::default(),
            has_looked_for_hook: false,
        }
    }

    /// When to call [`Self::handle`] if there is no news.
    fn deadline(&self) -> Option<Instant> {
        self.next_scan
            .into_iter()
            .chain(self.sessions.next_deadline())
            .chain(self.steering.deadline())
            .min()
    }

    /// Reads what has changed or is due, and reports the result.
    fn handle(&mut self, news: News) {
        let now = Instant::now();
        self.absence.note_scan(now);
        self.forget_old_endings(now);
        let is_folder_changed = self.renew_watches(&news.paths) || news.has_lost_events;
        let mut pids: HashSet<_> = news.paths.iter().filter_map(|path| pid_of(path)).collect();
        let mut may_have_missed_runs =
            is_folder_changed || pids.iter().any(|&pid| self.has_come_and_gone(pid));
        if self.next_scan.take_if(|due| *due <= now).is_some() || is_folder_changed {
            may_have_missed_runs |= self.has_process_left_before_start();
            pids.extend(self.start_scan(now));
        }
        // A process removes its file before it exits, but we may hear of the exit first.
        pids.extend(news.exits.iter().filter_map(|(key, _)| self.sessions.get_mut(*key)?.file_pid));
        let finder = ProcessFinder::default();
        for pid in pids {
            self.read_session_file(now, pid, &finder);
        }
        for (key, code) in news.exits {
            self.sessions.change(key).into_iter().for_each(|followed| followed.handle_exit(code));
        }
        if may_have_missed_runs {
            self.find_missed_runs(now);
        }
        self.update_sessions(now);
        news.answering.into_iter().for_each(|command| self.handle_answering(now, command));
        let steered = self.steering.update(now, news.steering, &self.sessions, &self.inbox);
        steered.into_iter().for_each(&*self.emit);
        if self.watch.failure().is_some() {
            self.next_scan.get_or_insert(now + POLL_INTERVAL);
        }
        self.report_source();
        self.first_look.take_if(|_| !self.sessions.all().any(|it| it.session.is_undecided()));
    }

    /// During a first look that goes back before our start, the time that it goes back to.
    fn looks_back_to(&self) -> Option<SystemTime> {
        self.first_look.as_ref()?.since()
    }

    /// The time after which something may have been written that we have not seen.
    fn unseen_since(&self) -> SystemTime {
        self.looks_back_to().unwrap_or_else(|| self.absence.began(Moment::now()))
    }

    /// Whether a session file may have gone in the time that the first look covers. If none has,
    /// no transcripts need be listed.
    fn has_process_left_before_start(&self) -> bool {
        let changed = || self.sessions_folder.metadata().and_then(|it| it.modified()).ok();
        self.looks_back_to()
            .is_some_and(|since| changed().is_some_and(|it| it + TIME_GRAIN >= since))
    }

    /// Renews the watch of each transcript that these changes affect, and notes that its sessions
    /// need an update. Returns whether the sessions' folder must be listed again.
    fn renew_watches(&mut self, changed: &HashSet<PathBuf>) -> bool {
        let mut affected: HashSet<_> =
            changed.iter().flat_map(|path| self.watch.affected_by(path)).collect();
        // Setting the folder's permissions again, as a starting process may, changes nothing.
        let folder = &self.sessions_folder;
        let is_folder_changed = affected.remove(folder)
            && (self.watch.add(folder)
                || self.unreadable.is_some()
                || fs::read_dir(folder).is_err());
        for id in changed.iter().chain(&affected).filter_map(|path| subagents::session_of(path)) {
            self.sessions.change_with_id(id);
        }
        for transcript in affected {
            self.watch.add(&transcript);
            let id = transcript.file_stem().unwrap_or_default();
            self.sessions.change_with_id(&id.to_string_lossy());
        }
        is_folder_changed
    }

    /// Renews every watch, and notes that every session needs an update. Returns the pids of all
    /// the session files that exist or did.
    fn start_scan(&mut self, now: Instant) -> Vec<u32> {
        let transcripts = self.sessions.all().map(|followed| followed.transcript.path().to_owned());
        let subagents = self.sessions.all().filter_map(|followed| followed.subagent_folder.clone());
        if self.watch.follow(transcripts.chain(subagents).chain([self.sessions_folder.clone()])) {
            self.next_scan = Some(now);
        }
        self.sessions.change_all();
        let files = fs::read_dir(&self.sessions_folder);
        self.unreadable = (files.as_ref().err())
            .filter(|error| error.kind() != ErrorKind::NotFound)
            .map(|error| format!("cannot read {}: {error}", self.sessions_folder.display()));
        let listed = files.into_iter().flatten().flatten().filter_map(|file| pid_of(&file.path()));
        listed.chain(self.followed_files.keys().chain(self.ignored_files.keys()).copied()).collect()
    }

    fn session_file_path(&self, pid: u32) -> PathBuf {
        self.sessions_folder.join(format!("{pid}.json"))
    }

    /// Whether a session file that has changed is gone, and no session was followed through it.
    fn has_come_and_gone(&self, pid: u32) -> bool {
        !self.followed_files.contains_key(&pid)
            && !self.session_file_path(pid).exists()
            && !self.removed_files.iter().any(|(removed, _)| *removed == pid)
    }

    /// Reads one process's session file. A stale or half-written file changes nothing.
    fn read_session_file(&mut self, now: Instant, pid: u32, finder: &ProcessFinder) {
        let path = self.session_file_path(pid);
        let file = match text_file::read_bytes(&path, MAX_SESSION_FILE_BYTES) {
            Ok(bytes) => SessionFile::parse(&bytes),
            Err(_) if !path.exists() => return self.handle_removal(now, pid),
            Err(_) => None,
        };
        let Some(file) = file else { return };
        // A status that is newer than our search for its process proves that the process runs where
        // we can't see it, as in a virtual machine.
        let looked_at = self.ignored_files.get(&pid).copied();
        let mut is_hidden = is_from_another_namespace(&file)
            && looked_at.flatten().zip(file.status_since).is_some_and(|(then, time)| then < time);
        let key = self.followed_files.get(&pid).copied();
        if let Some(former) = key.and_then(|key| self.sessions.change(key)) {
            let has_same_writer = file.has_writer_of(former.session.session_file());
            if has_same_writer && former.session_id() == file.session_id {
                return former.session.handle_session_file(now, file);
            }
            former.file_pid = None;
            self.followed_files.remove(&pid);
            is_hidden = has_same_writer && former.is_hidden();
            if has_same_writer || former.is_hidden() {
                former.session.handle_leaving(now);
            } else {
                former.session.handle_displacement(now);
            }
        }
        if let Some(key) = self.sessions.displaced(&file)
            && let Some(returning) = self.sessions.change(key)
        {
            returning.file_pid = Some(pid);
            self.followed_files.insert(pid, key);
            return returning.session.handle_session_file(now, file);
        }
        let process = finder.find(pid, &file, &path);
        if process.is_none() && !is_hidden {
            self.ignored_files.entry(pid).or_insert(Some(SystemTime::now()));
            return;
        }
        let since = self.unwatched_since(&file);
        let key = self.sessions.insert(FollowedSession::running(now, pid, file, process, since));
        self.ignored_files.remove(&pid);
        self.followed_files.insert(pid, key);
    }

    fn handle_removal(&mut self, now: Instant, pid: u32) {
        self.ignored_files.remove(&pid);
        let key = self.followed_files.remove(&pid);
        if let Some(followed) = key.and_then(|key| self.sessions.change(key)) {
            followed.file_pid = None;
            followed.handle_removal(now);
            self.removed_files.push_back((pid, now));
        }
    }

    /// The time from which we may have missed turns of this session.
    fn unwatched_since(&self, session_file: &SessionFile) -> SystemTime {
        let ended = self.ended.iter().rfind(|(id, _)| *id == session_file.session_id);
        let away = self.unseen_since();
        ended.map_or(away, |(_, time)| away.max(*time))
    }

    fn forget_old_endings(&mut self, now: Instant) {
        let away = self.unseen_since();
        while self.ended.pop_front_if(|(_, time)| *time < away).is_some() {}
        while self.removed_files.pop_front_if(|(_, time)| *time + EVENT_LAG < now).is_some() {}
    }

    /// Adds the headless runs that began and ended unseen, so that their results are reported.
    fn find_missed_runs(&mut self, now: Instant) {
        // A file's time may lag. The times of its lines decide what is reported.
        let since = self.unseen_since() - TIME_GRAIN;
        for (file, transcript) in missed::runs_since(&self.projects, since) {
            if self.sessions.with_id(&file.session_id).next().is_none() {
                let since = self.unwatched_since(&file);
                self.sessions.insert(FollowedSession::missed(now, file, transcript, since));
            }
        }
    }

    /// Updates the sessions that have changed or are due, and reports their changes.
    fn update_sessions(&mut self, now: Instant) {
        for key in self.sessions.due(now) {
            self.sessions.change(key).into_iter().for_each(|it| it.check_silence(now));
        }
        for key in self.sessions.take_changed() {
            self.update_session(now, key);
        }
    }

    fn update_session(&mut self, now: Instant, key: SessionKey) -> Option<()> {
        let is_looking_back = self.looks_back_to().is_some();
        let followed = self.sessions.get_mut(key)?;
        let former_path = followed.transcript.path().to_owned();
        followed.transcript.locate(now, &self.projects, &followed.session);
        let has_moved = followed.transcript.path() != former_path;
        if has_moved {
            self.watch.add(followed.transcript.path());
        }
        let wanted = followed.wanted_subagent_folder();
        if wanted != followed.subagent_folder {
            followed.subagent_folder.iter().for_each(|folder| self.watch.remove(folder));
            wanted.iter().for_each(|folder| _ = self.watch.add(folder));
            followed.subagent_folder = wanted;
        }
        // The process is watched as early as possible, and again as its new state requires.
        followed.watch_process(key, &self.inbox);
        let mut events = followed.update(now, &self.tasks);
        if let Some(ended) = followed.session.ended_at().filter(|_| is_looking_back) {
            date_endings(&mut events, ended.elapsed().unwrap_or_default());
        }
        followed.watch_process(key, &self.inbox);
        let is_asking = followed.session.wait_began().is_some();
        let (id, deadline) = (followed.session_id().to_owned(), followed.deadline());
        if followed.is_over() {
            self.forget(key);
        } else {
            self.sessions.set_deadline(key, deadline);
        }
        if has_moved {
            self.unwatch_if_unused(&id, &former_path);
        }
        for event in events {
            (self.emit)(with_checkout(self.unless_shared(&id, event)));
        }
        if is_asking {
            self.offer_hook();
        }
        Some(())
    }

    fn forget(&mut self, key: SessionKey) {
        let Some(followed) = self.sessions.remove(key) else { return };
        if let Some(pid) = followed.file_pid {
            self.followed_files.remove(&pid);
            // A process that we could not see may only have been silent.
            self.ignored_files.insert(pid, followed.is_hidden().then(SystemTime::now));
        }
        followed.subagent_folder.iter().for_each(|folder| self.watch.remove(folder));
        self.ended.push_back((followed.session_id().into(), SystemTime::now()));
        self.unwatch_if_unused(followed.session_id(), followed.transcript.path());
    }

    fn unwatch_if_unused(&mut self, id: &str, transcript: &Path) {
        if !self.sessions.with_id(id).any(|other| other.transcript.path() == transcript) {
            self.watch.remove(transcript);
        }
    }

    /// Replaces an idle report if another process has the same session open and is in a turn.
    fn unless_shared(&self, id: &str, event: AgentEvent) -> AgentEvent {
        let is_idle = matches!(&event, AgentEvent::Report(report) if report.state == State::Idle);
        let mut sessions = self.sessions.with_id(id).map(|followed| &followed.session);
        let other =
            sessions.find(|session| is_idle && session.is_in_turn() && !session.has_ended());
        other.map_or(event, |session| AgentEvent::Report(session.report()))
    }

    /// Reports this source's line for `status` and `doctor`, if it has changed.
    fn report_source(&mut self) {
        let folder = self.sessions_folder.display();
        let check = match (&self.unreadable, self.watch.failure(), self.followed_files.len()) {
            (Some(cause), _, _) => Diagnostic::missing(SOURCE, cause),
            (_, Some(cause), _) => {
                Diagnostic::missing(SOURCE, format!("changes show up to a second late: {cause}"))
            }
            (_, _, 0) => {
                Diagnostic::ok(SOURCE, format!("not running; watching {folder}; {BLIND_SPOTS}"))
            }
            (_, _, open) => {
                Diagnostic::ok(SOURCE, format!("live, {open} open in {folder}; {BLIND_SPOTS}"))
            }
        };
        if self.check.as_ref() != Some(&check) {
            (self.emit)(AgentEvent::Source(self.check.insert(check).clone()));
        }
    }
}
