//! Takes waiting hooks and the user's answers to the sessions that they are for.

use std::time::Instant;

use deskimp_core::activity::dialog::{Answer, AnsweringMode, DialogId, InstructionId};

use super::ClaudeWatcher;
use crate::claude::process::ProcessFinder;
use crate::claude::session_table::SessionKey;
use crate::{AgentEvent, WaitingHook, hooks};

/// A command for the adapter's thread that is about answering.
#[derive(Debug)]
pub enum AnsweringCommand {
    Hook(WaitingHook),
    Answer { id: InstructionId, thread: String, dialog: DialogId, answer: Answer },
    SetMode(AnsweringMode),
}

impl ClaudeWatcher {
    pub(super) fn handle_answering(&mut self, now: Instant, command: AnsweringCommand) {
        match command {
            AnsweringCommand::Hook(_) if self.answering_mode == AnsweringMode::Off => {}
            // A hidden pet holds it too. That delays nothing, and the pet may be shown again.
            AnsweringCommand::Hook(hook) => {
                for key in
                    self.refresh(now, hook.payload()["session_id"].as_str().unwrap_or_default())
                {
                    self.sessions.change(key).into_iter().for_each(|it| it.handle_hook(&hook));
                }
            }
            AnsweringCommand::Answer { id, thread, dialog, answer } => {
                let keys = self.refresh(now, thread.strip_prefix("claude:").unwrap_or_default());
                let is_sent = keys.iter().any(|&key| {
                    self.sessions
                        .change(key)
                        .is_some_and(|it| it.requests.answer(now, id, dialog, &answer))
                });
                if !is_sent && !keys.is_empty() {
                    let cause = "That request can no longer be answered from here";
                    (self.emit)(AgentEvent::Outcome(id, Err(cause.into())));
                }
            }
            AnsweringCommand::SetMode(mode) => {
                self.answering_mode = mode;
                if mode == AnsweringMode::Off {
                    self.sessions.all_mut().for_each(|it| it.requests.release_all());
                    self.sessions.change_all();
                }
            }
        }
        self.update_sessions(now);
    }

    /// Has the pet offer `deskimp connect claude`, at the first wait that it could have answered.
    pub(super) fn offer_hook(&mut self) {
        if self.answering_mode == AnsweringMode::On
            && !std::mem::replace(&mut self.has_looked_for_hook, true)
            && !self.sessions_folder.parent().is_some_and(hooks::is_claude_connected)
        {
            (self.emit)(AgentEvent::ClaudeNeedsHook);
        }
    }

    /// Reads the files of the sessions with this id, whose changes we may not have heard of yet.
    /// Returns the keys of those sessions.
    fn refresh(&mut self, now: Instant, id: &str) -> Vec<SessionKey> {
        let mut pids: Vec<_> = self.sessions.with_id(id).filter_map(|it| it.file_pid).collect();
        if pids.is_empty() {
            pids = self.start_scan(now);
        }
        let finder = ProcessFinder::default();
        pids.into_iter().for_each(|pid| self.read_session_file(now, pid, &finder));
        self.sessions.change_with_id(id);
        let keys = self.sessions.keys_with_id(id);
        self.update_sessions(now);
        keys
    }
}
