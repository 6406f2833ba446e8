//! Takes the reports of scripts and hooks, from the relay's socket and from the spool.

use std::collections::HashMap;
use std::io;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::SystemTime;

use anyhow::{Context, anyhow};
use deskimp_core::activity::{AgentEvent, Report, State};
use deskimp_core::agents::{CODEX, GEMINI};
use deskimp_core::protocol::Request;
use deskimp_os::paths::Paths;
use deskimp_os::processes::ExitWatch;
use serde::Deserialize;
use serde_json::Value;

use super::NEEDS_PET;
use super::gemini_turn::GeminiTurn;
use super::script_thread::ScriptThread;
use super::spool::{self, Change, Spool, SpoolEntry};
use crate::gemini::GeminiHook;

/// Puts a report in the spool, for the relays to find. Returns `None` if none has run here lately.
pub fn keep_for_later(paths: &Paths, request: &Request) -> Option<anyhow::Result<()>> {
    spool::is_in_use(paths).then(|| {
        let written = Reports::new(paths, None).record(request.clone());
        written.map_err(|refusal| anyhow!(refusal))?.context("cannot keep the report for the relay")
    })
}

/// What a report leads to.
#[allow(clippy::large_enum_variant, reason = "nearly all are events, and none is kept")]
pub enum Delivery {
    ToPet(AgentEvent),
    /// A hook's payload, for the adapters of the agent with this name.
    ToAdapter(&'static str, Value),
}

/// Is called on another thread, with the pid of a process that has ended.
pub type OnExit = Arc<dyn Fn(u32) + Send + Sync>;

/// The threads that scripts and hooks report.
pub struct Reports {
    scripts: Spool<ScriptThread>,
    gemini: Spool<GeminiTurn>,
    /// `None` in a script or a hook, which only writes the spool.
    on_exit: Option<OnExit>,
    /// The process of each unfinished thread that named one.
    owners: HashMap<String, (u32, ExitWatch)>,
    /// Each thread that the pet shows as waiting, and whether it has a dialog.
    waiting: HashMap<String, bool>,
    deliveries: Vec<Delivery>,
}

impl Reports {
    pub fn new(paths: &Paths, on_exit: Option<OnExit>) -> Self {
        Self {
            scripts: Spool::new(paths),
            gemini: Spool::new(paths),
            on_exit,
            owners: HashMap::new(),
            waiting: HashMap::new(),
            deliveries: Vec::new(),
        }
    }

    /// The folders whose changes call for [`Self::read_spool`].
    pub fn folders(&self) -> [PathBuf; 2] {
        [self.scripts.folder(), self.gemini.folder()]
    }

    /// What the calls since the last one have led to, in order.
    pub fn take_deliveries(&mut self) -> Vec<Delivery> {
        std::mem::take(&mut self.deliveries)
    }

    /// The first look at the spool. It delivers the work that goes on, or that ended after `since`.
    pub fn catch_up(&mut self, since: SystemTime) {
        let (mut scripts, mut turns) = (self.scripts.changes(), self.gemini.changes());
        scripts.retain(|(_, it)| it.is_open() || (!it.is_unfinished() && it.reported > since));
        turns.retain(|(_, turn)| turn.ended.is_none_or(|ended| ended > since));
        self.deliver_scripts(scripts);
        self.deliver_turns(turns);
    }

    /// Delivers what a pet on this machine, or another relay, was told.
    pub fn read_spool(&mut self) {
        let (scripts, turns) = (self.scripts.changes(), self.gemini.changes());
        self.deliver_scripts(scripts);
        self.deliver_turns(turns);
        self.owners.retain(|id, _| self.scripts.get(id).is_some());
    }

    /// Takes a request, or says why it is refused. The inner result is that of writing the spool.
    pub fn record(&mut self, request: Request) -> Result<io::Result<()>, String> {
        let (changes, written) = match request {
            Request::State(report) => {
                let (report, pid) = report.checked()?;
                if self.would_reword_request(&report) {
                    return Ok(Ok(()));
                }
                let id = report.id.clone();
                self.scripts.update(&id, |old| Some(ScriptThread::after(old, report, pid)))
            }
            Request::LastWords { id, message, subject } => {
                self.scripts.update(&id, |old| old?.with_last_words(&message, subject))
            }
            Request::GeminiHook { payload } => {
                let Ok(hook) = GeminiHook::deserialize(&payload) else { return Ok(Ok(())) };
                let after = |old: Option<&_>| Some(GeminiTurn::after(old, &hook, payload));
                let (turns, written) = self.gemini.update(hook.thread(), after);
                self.deliver_turns(turns);
                return Ok(written);
            }
            // It means something only beside the rollout as it is now, so it is not kept.
            Request::CodexHook { payload } => {
                self.deliveries.push(Delivery::ToAdapter(CODEX.name, payload));
                return Ok(Ok(()));
            }
            _ => return Err(NEEDS_PET.into()),
        };
        self.deliver_scripts(changes);
        Ok(written)
    }

    /// Ends the unfinished threads of a process that has ended.
    pub fn note_exit(&mut self, pid: u32) {
        self.read_spool();
        let ended: Vec<_> = self.owners.extract_if(|_, (owner, _)| *owner == pid).collect();
        for (id, _) in ended {
            self.deliver(AgentEvent::Report(Report { id, ..Report::default() }));
        }
    }

    /// Passes on an adapter's event. A Gemini turn's end gets its age from the spool.
    pub fn note_adapter_event(&mut self, mut event: AgentEvent) {
        if let AgentEvent::Report(report) = &mut event
            && report.agent == GEMINI.name
        {
            if matches!(report.state, State::Working | State::Waiting) {
                // The replayed start of a turn that is over would make its finish news again.
                if self.gemini.get(&report.id).is_none_or(|turn| turn.ended.is_none()) {
                    self.deliver(event);
                }
                return;
            }
            let (turns, _) = self.gemini.update(&report.id, |old| old?.ended_now());
            self.deliver_turns(turns);
            let ended = self.gemini.get(&report.id).and_then(|turn| turn.ended?.elapsed().ok());
            report.age = report.age.max(ended.unwrap_or_default());
        }
        self.deliver(event);
    }

    /// A script must not put its own words around an agent's request.
    fn would_reword_request(&self, report: &Report) -> bool {
        report.state == State::Waiting && self.waiting.get(&report.id) == Some(&true)
    }

    fn deliver_scripts(&mut self, changes: Vec<Change<ScriptThread>>) {
        for (old, thread) in changes {
            if self.would_reword_request(&thread.report) {
                continue;
            }
            let pid = thread.owner.filter(|_| thread.is_unfinished()).map(|(pid, _)| pid);
            self.watch_owner(&thread.report.id, pid);
            thread.news(old.as_ref()).into_iter().for_each(|event| self.deliver(event));
        }
    }

    fn deliver_turns(&mut self, changes: Vec<Change<GeminiTurn>>) {
        for (old, turn) in changes {
            let payloads = turn.news(old.as_ref());
            self.deliveries.extend(payloads.map(|it| Delivery::ToAdapter(GEMINI.name, it)));
        }
    }

    fn watch_owner(&mut self, id: &str, pid: Option<u32>) {
        if self.owners.get(id).map(|(known, _)| *known) == pid {
            return;
        }
        self.owners.remove(id);
        let Some((pid, on_exit)) = pid.zip(self.on_exit.clone()) else { return };
        match ExitWatch::new(pid, move || on_exit(pid)) {
            Ok(watch) => _ = self.owners.insert(id.into(), (pid, watch)),
            Err(error) => tracing::warn!("cannot watch process {pid}: {error}"),
        }
    }

    fn deliver(&mut self, event: AgentEvent) {
        match &event {
            AgentEvent::Report(report) if report.state == State::Waiting => {
                self.waiting.entry(report.id.clone()).or_default();
            }
            AgentEvent::Report(report) => _ = self.waiting.remove(&report.id),
            AgentEvent::Dialog { id, dialog } => {
                self.waiting.entry(id.clone()).and_modify(|has_one| *has_one = dialog.is_some());
            }
            _ => {}
        }
        self.deliveries.push(Delivery::ToPet(event));
    }
}
