//! Runs an adapter on its own thread, and restarts it if it panics.
//!
//! After a panic, the adapter's sources are reported as not ok and its unfinished threads as idle.
//! The new adapter starts from nothing, and reports again the threads that are still at work.

use std::collections::BTreeSet;
use std::panic::{self, AssertUnwindSafe};
use std::path::PathBuf;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use deskimp_core::activity::dialog::{AnsweringMode, Steering};
use deskimp_core::activity::{AgentEvent, Report, State};
use deskimp_core::model::diagnostic::Diagnostic;
use deskimp_os::mutex::lock;
use deskimp_os::process;

use crate::{Adapter, AdapterCommand, CommandSender, Emit, FirstLook};

const FIRST_PAUSE: Duration = Duration::from_secs(1);
const MAX_PAUSE: Duration = Duration::from_secs(60);

/// The handle of an adapter that runs on its own thread. Dropping it stops the adapter.
pub struct RunningAdapter {
    agent: &'static str,
    /// Leads to the current adapter, and is replaced at each restart. `None` once stopped.
    commands: Arc<Mutex<Option<CommandSender>>>,
    /// As last sent, for the adapter that a restart makes.
    answering: Arc<Mutex<AnsweringMode>>,
    /// Nothing is sent on this. Dropping it ends the pause before a restart.
    _keep_restarting: Sender<()>,
}

impl RunningAdapter {
    /// Starts an adapter of type `A` for `home`, and returns at once.
    pub fn start<A: Adapter>(home: PathBuf, emit: Emit) -> Self {
        Self::start_with::<A>(home, emit, FirstLook::default())
    }

    /// As [`Self::start`]. An adapter that a restart makes gets no `first_look`.
    pub fn start_with<A: Adapter>(home: PathBuf, emit: Emit, mut first_look: FirstLook) -> Self {
        let reported = Arc::<Mutex<Reported>>::default();
        let recording: Emit = Arc::new({
            let (reported, emit) = (Arc::clone(&reported), Arc::clone(&emit));
            move |event| {
                lock(&reported).record(&event);
                emit(event);
            }
        });
        let (mut adapter, sender) = A::new(home.clone(), Arc::clone(&recording));
        let commands = Arc::new(Mutex::new(Some(sender)));
        let (keep_restarting, stopped) = mpsc::channel();
        let (agent, current) = (A::AGENT.name, Arc::clone(&commands));
        let answering = Arc::<Mutex<AnsweringMode>>::default();
        let mode = Arc::clone(&answering);
        process::spawn_named(agent, move || {
            let mut pause = Duration::ZERO;
            loop {
                let started = Instant::now();
                let first_look = std::mem::take(&mut first_look);
                if panic::catch_unwind(AssertUnwindSafe(|| adapter.run(first_look))).is_ok() {
                    break;
                }
                pause = next_pause(pause, started.elapsed());
                tracing::error!("the {agent} adapter panicked, and restarts in {pause:?}");
                // The new adapter is made before the pause, so that it queues commands meanwhile.
                let (next, sender) = A::new(home.clone(), Arc::clone(&recording));
                adapter = next;
                match &mut *lock(&current) {
                    Some(old) => {
                        sender(AdapterCommand::SetAnswering(*lock(&mode)));
                        *old = sender;
                    }
                    None => break,
                }
                let withdrawn = lock(&reported).after_panic(agent, pause);
                withdrawn.into_iter().for_each(&*emit);
                if stopped.recv_timeout(pause) != Err(RecvTimeoutError::Timeout) {
                    break;
                }
            }
            let withdrawn = lock(&reported).after_stop(agent);
            withdrawn.into_iter().for_each(&*emit);
        });
        Self { agent, commands, answering, _keep_restarting: keep_restarting }
    }

    /// The name of the agent that it follows.
    pub fn agent(&self) -> &'static str {
        self.agent
    }

    pub fn send(&self, command: AdapterCommand) {
        if let AdapterCommand::SetAnswering(mode) = command {
            *lock(&self.answering) = mode;
        }
        if let Some(send) = &*lock(&self.commands) {
            send(command);
        }
    }
}

impl Drop for RunningAdapter {
    fn drop(&mut self) {
        let sender = lock(&self.commands).take();
        if let Some(send) = sender {
            send(AdapterCommand::Stop);
        }
    }
}

/// What an adapter has reported that would be left stale if it died.
#[derive(Default)]
struct Reported {
    unfinished_ids: BTreeSet<String>,
    steered_ids: BTreeSet<String>,
    source_names: BTreeSet<String>,
}

impl Reported {
    fn record(&mut self, event: &AgentEvent) {
        match event {
            AgentEvent::Report(Report { id, state: State::Working | State::Waiting, .. }) => {
                self.unfinished_ids.insert(id.clone());
            }
            AgentEvent::Report(report) => _ = self.unfinished_ids.remove(&report.id),
            AgentEvent::Steering { id, steering } if *steering == Steering::default() => {
                self.steered_ids.remove(id);
            }
            AgentEvent::Steering { id, .. } => _ = self.steered_ids.insert(id.clone()),
            AgentEvent::Source(source) => _ = self.source_names.insert(source.topic.name().into()),
            _ => {}
        }
    }

    /// The events that take back what a dead adapter said. Finished threads stay as they are.
    fn after_panic(&mut self, agent: &str, pause: Duration) -> Vec<AgentEvent> {
        self.source_names.insert(agent.into());
        let detail = format!(
            "stopped by a bug in deskimp, which is in the log; restarting after {} s",
            pause.as_secs()
        );
        let failed = |name: &String| AgentEvent::Source(Diagnostic::missing(&**name, &detail));
        let failed: Vec<_> = self.source_names.iter().map(failed).collect();
        failed.into_iter().chain(self.withdraw_threads(agent)).collect()
    }

    /// The same for an adapter that is no longer wanted.
    fn after_stop(&mut self, agent: &str) -> Vec<AgentEvent> {
        let gone = std::mem::take(&mut self.source_names).into_iter().map(AgentEvent::SourceGone);
        gone.chain(self.withdraw_threads(agent)).collect()
    }

    /// Reports each unfinished thread as idle, and none as one that can be steered.
    fn withdraw_threads(&mut self, agent: &str) -> impl Iterator<Item = AgentEvent> {
        let idle = |id| Report { id, agent: agent.into(), state: State::Idle, ..Report::default() };
        let unsteered = |id| AgentEvent::Steering { id, steering: Steering::default() };
        let idle =
            std::mem::take(&mut self.unfinished_ids).into_iter().map(idle).map(AgentEvent::Report);
        idle.chain(std::mem::take(&mut self.steered_ids).into_iter().map(unsteered))
    }
}

/// The pause before a restart. It doubles each time, unless the adapter ran for a good while.
fn next_pause(last_pause: Duration, ran_for: Duration) -> Duration {
    if ran_for > MAX_PAUSE { FIRST_PAUSE } else { (last_pause * 2).clamp(FIRST_PAUSE, MAX_PAUSE) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pauses_double_up_to_a_limit_and_start_over_after_a_long_run() {
        let pauses = std::iter::successors(Some(Duration::ZERO), |&last| {
            Some(next_pause(last, Duration::ZERO))
        });
        let seconds: Vec<_> = pauses.skip(1).take(8).map(|pause| pause.as_secs()).collect();
        assert_eq!(seconds, [1, 2, 4, 8, 16, 32, 60, 60]);
        assert_eq!(next_pause(MAX_PAUSE, 2 * MAX_PAUSE), FIRST_PAUSE);
    }
}
