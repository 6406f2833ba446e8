//! Tells the pet through which logins threads are on show, and selects their panes.
//!
//! The rules are in the core's `activity::window`.

use std::cell::RefCell;
use std::sync::mpsc::{self, SyncSender};
use std::time::Instant;

use deskimp_core::activity::window::{
    FindWindowError, LoginProbe, Logins, Namesakes, PaneState, RemotePlace, SoughtThread, TabState,
    TerminalProbe,
};
use deskimp_core::activity::{ActivityList, AgentEvent, Report, ThreadId};
use deskimp_core::model::location::{AppWindow, Pane, ProcessAncestry, TerminalTab};
use deskimp_core::remote::MAX_THREADS;
use deskimp_core::remote::wire::RelayMessage;
use deskimp_os::processes::{self, Variables};
use deskimp_os::{process, terminal_session};

use crate::ancestry;
use crate::multiplexer::{self, MultiplexerAnswers};

/// How many queries may wait behind a multiplexer that is slow. The pet gives up on any others.
const MAX_WAITING: usize = 4;

/// Remembers where each thread runs, and answers the pet's queries on a thread of its own.
pub struct Locator {
    threads: ActivityList,
    namesakes: Namesakes,
    queries: SyncSender<Query>,
}

struct Query {
    number: u64,
    /// `None` for a thread whose process is unknown.
    threads: Vec<Option<SoughtThread>>,
    select: bool,
}

impl Locator {
    pub fn start(say: impl Fn(RelayMessage) + Send + 'static) -> Self {
        let (queries, waiting) = mpsc::sync_channel(MAX_WAITING);
        process::spawn_named("locator", move || waiting.into_iter().map(answer).for_each(say));
        Self { threads: ActivityList::default(), namesakes: Namesakes::default(), queries }
    }

    /// Takes each event that goes to the pet, while it still has its location.
    pub fn note(&mut self, event: &AgentEvent) {
        match event {
            AgentEvent::Report(Report { id, state, title, location, .. }) => {
                let (id, state, title, location) =
                    (id.clone(), *state, title.clone(), location.clone());
                let report = Report { id, state, title, location, ..Report::default() };
                self.threads.report(Instant::now(), report);
            }
            AgentEvent::Retitle { id, title } => self.threads.retitle(&ThreadId::local(id), title),
            _ => return,
        }
        // Only the pet knows which results have been seen, so the oldest go once it can't be listing them.
        let results = self.threads.ranked().iter().filter(|it| it.state.is_finished());
        if results.clone().count() > MAX_THREADS
            && let Some(oldest) = results.min_by_key(|it| it.serial).map(|it| it.id.to_string())
        {
            let _ = self.threads.dismiss(&oldest);
        }
        for id in self.threads.take_changed() {
            self.threads.get(&id).into_iter().for_each(|it| self.namesakes.note(it));
        }
    }

    /// Takes a `Locate` from the pet. Never blocks.
    pub fn locate(&self, number: u64, threads: &[String], select: bool) {
        let sought = |id: &String| {
            let activity =
                self.threads.get(&ThreadId::local(id)).filter(|it| it.can_be_looked_at())?;
            let has_namesake = self.namesakes.has_namesake(activity);
            Some(SoughtThread { activity: activity.clone(), has_namesake })
        };
        let threads = threads.iter().map(sought).collect();
        let _ = self.queries.try_send(Query { number, threads, select });
    }
}

fn answer(Query { number, threads, select }: Query) -> RelayMessage {
    for thread in threads.iter().flatten().filter(|_| select) {
        thread
            .locate(&MachineProbe::default())
            .panes_to_select
            .iter()
            .for_each(multiplexer::select);
    }
    let probe = MachineProbe::default();
    let logins = Logins::read(&probe);
    let place = |thread: &Option<SoughtThread>| {
        thread.as_ref().map_or_else(RemotePlace::unknown, |thread| logins.place_of(thread))
    };
    RelayMessage::Located { query: number, places: threads.iter().map(place).collect() }
}

/// This machine's processes and multiplexers. Any windows that it has are not the user's to see.
#[derive(Default)]
struct MachineProbe(RefCell<MultiplexerAnswers>);

impl TerminalProbe for MachineProbe {
    fn windows(&self) -> &[AppWindow] {
        &[]
    }

    fn is_running(&self, pid: u32, started: Option<u64>) -> bool {
        match processes::start_time(pid) {
            Some(time) => started.is_none_or(|latest| time <= latest),
            None => terminal_session::is_login(pid),
        }
    }

    fn is_open(&self, terminal: u32, started: Option<u64>) -> bool {
        self.is_running(terminal, started) && terminal_session::is_in_terminal(terminal)
    }

    fn ancestry(&self, pid: u32) -> ProcessAncestry {
        ancestry::of(pid)
    }

    fn terminals_held_by(&self, pid: u32) -> usize {
        terminal_session::held_by(pid).len()
    }

    fn panes(&self, ancestry: &ProcessAncestry) -> Vec<Pane> {
        multiplexer::panes(ancestry)
    }

    fn possible_panes(&self, named: &Pane, first_process: Option<u32>) -> Vec<Pane> {
        self.0.borrow_mut().possible_panes(named, first_process)
    }

    fn pane_state(&self, pane: &Pane) -> Result<PaneState, FindWindowError> {
        self.0.borrow_mut().state(pane)
    }

    fn pane_title(&self, pane: &Pane) -> Option<String> {
        self.0.borrow_mut().title(pane)
    }

    fn tab_state(&self, _: TerminalTab) -> Option<TabState> {
        None
    }
}

impl LoginProbe for MachineProbe {
    fn terminals(&self) -> Vec<u32> {
        let mut all = processes::named(|_| true);
        all.retain(|&pid| {
            self.is_first_in_terminal(pid) && !processes::environment(pid).is_empty()
        });
        all
    }

    fn is_first_in_terminal(&self, pid: u32) -> bool {
        terminal_session::leader(pid) == Some(pid)
    }

    fn variable(&self, pid: u32, name: &str) -> Option<String> {
        Variables::of(pid).get(name).map(Into::into)
    }

    fn program_name(&self, pid: u32) -> Option<String> {
        Some(processes::short_name(processes::arguments(pid).first()?))
    }
}
