//! Feeds one session's files to its state machine.

use std::path::PathBuf;
use std::time::Instant;

use deskimp_os::text_file;

use super::holder::Holder;
use super::home::{EVENTS, WORKSPACE};
use super::session::CopilotSession;
use super::workspace::Workspace;
use crate::clock::TIME_GRAIN;
use crate::jsonl::{JsonlTail, RECENT_BYTES, TailProgress};

const MAX_WORKSPACE_BYTES: u64 = 1 << 20;

/// One session, and how far its folder has been read. It keeps no file open.
pub struct SessionReader {
    pub session: CopilotSession,
    pub folder: PathBuf,
    holder: Option<Holder>,
    tail: Option<JsonlTail>,
}

impl SessionReader {
    pub fn new(session: CopilotSession, folder: PathBuf) -> Self {
        Self { session, folder, holder: None, tail: None }
    }

    pub fn holder(&self) -> Option<Holder> {
        self.holder
    }

    pub fn read_workspace(&mut self) {
        if let Ok(bytes) = text_file::read_bytes(&self.folder.join(WORKSPACE), MAX_WORKSPACE_BYTES)
        {
            self.session.handle_workspace(Workspace::parse(&String::from_utf8_lossy(&bytes)));
        }
    }

    /// Reads the new events. Find `holder` first, so that a process's last events are never missed.
    pub fn read(&mut self, now: Instant, holder: Option<Holder>) {
        let former = std::mem::replace(&mut self.holder, holder);
        let is_changed = holder.map(|it| it.pid) != former.map(|it| it.pid);
        let newcomer = holder.filter(|_| is_changed);
        match newcomer {
            Some(holder) => self.session.handle_opening(holder.process()),
            None if is_changed => self.session.handle_closing(),
            None => {}
        }
        self.read_events(now);
        // A killed process never ends its turn, and the next one opens the session before it writes.
        let inherits_turn = newcomer.is_some_and(|new| {
            let written = self.folder.join(EVENTS).metadata().and_then(|file| file.modified());
            written.is_ok_and(|written| written + TIME_GRAIN < new.since)
                || former.is_some_and(|former| former.since > new.since)
        });
        if inherits_turn {
            self.session.abandon_turn();
        }
    }

    fn read_events(&mut self, now: Instant) {
        let path = self.folder.join(EVENTS);
        let Ok(metadata) = path.metadata() else { return };
        let recent = || JsonlTail::at(&path, metadata.len().saturating_sub(RECENT_BYTES));
        let (tail, session) = (self.tail.get_or_insert_with(recent), &mut self.session);
        let mut progress = tail.read(|event| session.handle_event(now, &event));
        // A rewind, or Esc before any output, replaces the file with one that lacks those turns.
        if matches!(progress, Ok(TailProgress::Lost)) {
            session.abandon_turn();
            *tail = recent();
            progress = tail.read(|event| session.handle_event(now, &event));
        }
        if let Err(error) = progress {
            tracing::debug!("cannot read {}: {error}", path.display());
        }
    }
}
