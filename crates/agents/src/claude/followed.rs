//! One session that is being followed: its state machine, its transcript and its process.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use deskimp_core::activity::State;
use deskimp_core::model::location::SessionLocation;
use deskimp_os::processes::ExitWatch;

use super::answering::OpenRequests;
use super::inbox::ClaudeInbox;
use super::process::ClaudeProcess;
use super::session::ClaudeSession;
use super::session_file::SessionFile;
use super::session_table::SessionKey;
use super::subagents::{self, SubagentReader};
use super::todos;
use super::transcript_reader::TranscriptReader;
use crate::{AgentEvent, WaitingHook, ancestry, launch};

/// How often to check a process in a turn if it cannot be watched at all.
const POLL_INTERVAL: Duration = Duration::from_secs(1);
/// A turn whose process we can't see counts as killed after this long without a write. A command
/// may run for ten minutes.
const LONGEST_SILENCE: Duration = Duration::from_secs(15 * 60);
/// The same for a wait, which is always silent, and may last overnight.
const LONGEST_SILENT_WAIT: Duration = Duration::from_secs(24 * 3600);

/// A session, with the sources that feed it.
pub struct FollowedSession {
    pub session: ClaudeSession,
    pub transcript: TranscriptReader,
    pub requests: OpenRequests,
    subagents: SubagentReader,
    /// The folder of its sub-agents' transcripts, while that is followed.
    pub subagent_folder: Option<PathBuf>,
    /// The pid that its session file is named after, while that file describes it.
    pub file_pid: Option<u32>,
    /// `None` if we can't see it.
    process: Option<ClaudeProcess>,
    exit: Option<ExitWatch>,
    /// Whether `exit` may cause polling, so that it is kept only during a turn.
    is_exit_costly: bool,
    last_update: Instant,
}

impl FollowedSession {
    /// Follows a running session. Its turns that ended after `unwatched_since` are reported.
    pub fn running(
        now: Instant,
        file_pid: u32,
        file: SessionFile,
        process: Option<ClaudeProcess>,
        unwatched_since: SystemTime,
    ) -> Self {
        let age = file.status_since.and_then(|since| since.elapsed().ok()).unwrap_or_default();
        // A background session's ancestors lead to whichever terminal first needed the service.
        let location = match process.filter(|_| !file.is_in_background) {
            Some(process) => SessionLocation::Process(ancestry::of(process.pid)),
            None => SessionLocation::Unknown,
        };
        let headless = process.filter(|process| file.is_headless || process.is_print_run());
        let mut session =
            ClaudeSession::new(now, file, age, location).unwatched_since(unwatched_since);
        if let Some(process) = headless {
            session = session.launched_headless(launch::of(process.pid));
        }
        let transcript = TranscriptReader::default();
        Self { file_pid: Some(file_pid), process, ..Self::new(now, session, transcript) }
    }

    /// Follows a headless run that has already ended, to report its result.
    pub fn missed(
        now: Instant,
        file: SessionFile,
        transcript: PathBuf,
        unwatched_since: SystemTime,
    ) -> Self {
        let mut session = ClaudeSession::new(now, file, Duration::ZERO, SessionLocation::Unknown)
            .unwatched_since(unwatched_since);
        session.handle_leaving(now);
        Self::new(now, session, TranscriptReader::at(transcript))
    }

    fn new(now: Instant, session: ClaudeSession, transcript: TranscriptReader) -> Self {
        Self {
            session,
            transcript,
            requests: OpenRequests::default(),
            subagents: SubagentReader::default(),
            subagent_folder: None,
            file_pid: None,
            process: None,
            exit: None,
            is_exit_costly: false,
            last_update: now,
        }
    }

    pub fn session_id(&self) -> &str {
        &self.session.session_file().session_id
    }

    /// Whether it runs where we can't see its process.
    pub fn is_hidden(&self) -> bool {
        self.process.is_none()
    }

    /// Call this when the process has removed its session file, as it does just before it exits.
    pub fn handle_removal(&mut self, now: Instant) {
        self.session.handle_leaving(now);
        if self.exit.is_some() {
            self.session.expect_exit();
        } else {
            self.session.handle_exit(None);
        }
    }

    /// Holds a hook, if this session's process started it.
    pub fn handle_hook(&mut self, hook: &WaitingHook) {
        if let Some(process) = self.process.filter(|process| !process.has_ended()) {
            self.requests.admit(hook, process.pid);
        }
    }

    pub fn handle_exit(&mut self, code: Option<u32>) {
        self.exit = None;
        self.session.handle_exit(code);
    }

    /// Ends a turn that has been silent for too long, if we can't see its process.
    pub fn check_silence(&mut self, now: Instant) {
        if self.is_hidden() && now >= self.end_of_patience() {
            self.handle_exit(None);
        }
    }

    fn end_of_patience(&self) -> Instant {
        let is_waiting = self.session.state() == State::Waiting;
        self.last_update + if is_waiting { LONGEST_SILENT_WAIT } else { LONGEST_SILENCE }
    }

    /// The folder of its sub-agents' transcripts, if one of those may be what it waits for.
    pub fn wanted_subagent_folder(&self) -> Option<PathBuf> {
        let folder = self.session.is_asking().then(|| subagents::folder_of(self.transcript.path()));
        folder.filter(|folder| folder.is_dir())
    }

    /// Reads what is new, and returns what to report. `tasks` holds every session's to-do list.
    pub fn update(&mut self, now: Instant, tasks: &Path) -> Vec<AgentEvent> {
        self.last_update = now;
        let is_unwatched = self.exit.is_none() && !self.session.has_ended();
        if is_unwatched && self.process.is_some_and(ClaudeProcess::has_ended) {
            self.handle_exit(None);
        }
        self.transcript.feed(&mut self.session, |line| self.requests.handle_line(line));
        if self.session.needs_tasks() {
            self.session.handle_tasks(todos::read_tasks(&tasks.join(self.session_id())));
        }
        let started_at = self.session.session_file().started_at;
        let folder = self.subagent_folder.as_deref();
        let calls = folder.map(|folder| self.subagents.contenders(folder, started_at));
        self.session.handle_subagent_calls(now, calls.unwrap_or_default());
        let mut events = self.session.poll(now);
        self.requests.update(now, &self.session, &mut events);
        events
    }

    /// Makes sure that the process's end is heard during a turn. Between turns it is heard only if
    /// that costs nothing.
    pub fn watch_process(&mut self, key: SessionKey, inbox: &Arc<ClaudeInbox>) {
        let Some(process) = self.process.filter(|_| !self.session.has_ended()) else { return };
        let is_in_turn = self.session.is_in_turn();
        if self.exit.is_some() && (is_in_turn || !self.is_exit_costly) {
            return;
        }
        let inbox = Arc::clone(inbox);
        let ended = move |code| inbox.note_exit(key, code);
        (self.exit, self.is_exit_costly) = (None, is_in_turn);
        self.exit = match is_in_turn {
            true => ExitWatch::with_code(process.pid, ended).ok(),
            false => ExitWatch::if_spare(process.pid, ended),
        };
    }

    /// When to update it again if nothing changes.
    pub fn deadline(&self) -> Option<Instant> {
        let check = match self.process {
            _ if self.exit.is_some() || !self.session.is_in_turn() => None,
            Some(_) => Some(self.last_update + POLL_INTERVAL),
            None => Some(self.end_of_patience()),
        };
        let others =
            [self.session.deadline(), self.transcript.deadline(), self.requests.deadline()];
        others.into_iter().chain([check]).flatten().min()
    }

    /// Whether nothing more will be reported of it.
    pub fn is_over(&self) -> bool {
        self.session.has_ended() && self.session.deadline().is_none()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_hidden_sessions_wait_outlasts_the_silence_that_ends_its_work() {
        for (status, later) in [("busy", Some(State::Idle)), ("waiting", None)] {
            let text = format!(r#"{{"sessionId": "a", "status": "{status}"}}"#);
            let (file, start) = (SessionFile::parse(text.as_bytes()).unwrap(), Instant::now());
            let mut followed = FollowedSession::running(start, 1, file, None, SystemTime::now());
            let tasks = tempfile::tempdir().unwrap();
            assert_eq!(followed.update(start, tasks.path()).len(), 1);
            followed.check_silence(start + LONGEST_SILENCE);
            let mut events = followed.update(start + LONGEST_SILENCE, tasks.path());
            let state = events.pop().map(|event| match event {
                AgentEvent::Report(report) => report.state,
                other => panic!("{other:?}"),
            });
            assert_eq!(state, later, "{status}");
        }
    }
}
