//! Runs the `on_event` program once for each change of state, one run at a time.
//!
//! Its thread lives only while there are changes to give.

mod run;
#[cfg(all(test, target_os = "linux"))]
mod tests;

use std::collections::VecDeque;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use deskimp_core::model::diagnostic::{Diagnostic, Topic};
use deskimp_core::protocol::StateChange;
use deskimp_core::settings::Settings;
use deskimp_os::background::ProcessTree;
use deskimp_os::paths::Paths;
use deskimp_os::{mutex, process};

use self::run::{ProgramRun, find_program};

/// How long one run may take.
pub const TIME_LIMIT: Duration = Duration::from_secs(10);
/// How many changes may wait. After that the oldest is dropped.
const MAX_QUEUED: usize = 256;
/// How long a pet that is quitting lets the runs go on.
const QUIT_TIME: Duration = Duration::from_secs(2);

/// The event loop's end of the queue of changes.
pub struct EventRunner(Arc<Shared>);

/// What the event loop and the thread both use.
struct Shared {
    paths: Paths,
    time_limit: Duration,
    queue: Mutex<Queue>,
    emptied: Condvar,
}

/// The changes that wait, and how the program has fared since it was set.
#[derive(Default)]
struct Queue {
    /// The program and its arguments.
    words: Vec<String>,
    is_private: bool,
    changes: VecDeque<StateChange>,
    has_thread: bool,
    running: Option<Arc<ProcessTree>>,
    dropped: usize,
    /// Why the last run failed, if it did.
    failure: Option<String>,
}

impl EventRunner {
    pub fn new(paths: &Paths, time_limit: Duration) -> Self {
        let (queue, emptied) = Default::default();
        Self(Arc::new(Shared { paths: paths.clone(), time_limit, queue, emptied }))
    }

    /// Applies the settings, to the changes that wait too.
    pub fn configure(&self, settings: &Settings) {
        let (mut queue, is_private) = (self.0.queue(), settings.preferences.privacy);
        if queue.words != settings.on_event {
            queue.words.clone_from(&settings.on_event);
            (queue.changes, queue.dropped, queue.failure) = (VecDeque::new(), 0, None);
        }
        if !std::mem::replace(&mut queue.is_private, is_private) && is_private {
            queue.changes.iter_mut().for_each(StateChange::conceal);
        }
    }

    pub fn send(&self, change: StateChange) {
        let mut queue = self.0.queue();
        if queue.changes.len() >= MAX_QUEUED {
            queue.changes.pop_front();
            queue.dropped += 1;
        }
        queue.changes.push_back(change);
        if !std::mem::replace(&mut queue.has_thread, true) {
            let shared = Arc::clone(&self.0);
            process::spawn_named("on-event", move || while shared.run_next() {});
        }
    }

    /// `doctor`'s line, unless the setting is off.
    pub fn diagnostic(&self) -> Option<Diagnostic> {
        let queue = self.0.queue();
        let found = check(&self.0.paths, &queue.words)?;
        let program = &queue.words[0];
        let trouble = match (&queue.failure, queue.dropped) {
            _ if !found.ok => return Some(found),
            (None, 0) => return Some(found),
            (Some(failure), _) => failure.clone(),
            (None, dropped) => {
                format!("{program} fell behind, and missed {dropped} of the changes")
            }
        };
        Some(Diagnostic::missing(Topic::OnEvent, trouble))
    }

    /// Gives the last runs a moment, and then ends them, since nothing else would.
    pub fn finish(&self) {
        let waited =
            self.0.emptied.wait_timeout_while(self.0.queue(), QUIT_TIME, |it| it.has_thread);
        let (mut queue, _) = waited.unwrap_or_else(PoisonError::into_inner);
        queue.changes.clear();
        queue.words.clear();
        queue.running.iter().for_each(|tree| tree.kill());
    }
}

impl Shared {
    /// Runs the program for the oldest change. Returns false if there was none.
    fn run_next(&self) -> bool {
        let mut queue = self.queue();
        let Some(change) = queue.changes.pop_front() else {
            (queue.changes, queue.has_thread) = (VecDeque::new(), false);
            self.emptied.notify_all();
            return false;
        };
        let words = queue.words.clone();
        drop(queue);
        let result = ProgramRun::start(&self.paths, &words, &change).and_then(|run| {
            self.queue().running = Some(Arc::clone(&run.tree));
            run.wait(self.time_limit)
        });
        let failure = result.err().map(|error| format!("{error:#}"));
        let mut queue = self.queue();
        queue.running = None;
        if queue.words == words && queue.failure != failure {
            queue.failure.clone_from(&failure);
            drop(queue);
            failure.inspect(|failure| tracing::warn!("on_event: {failure}"));
        }
        true
    }

    fn queue(&self) -> MutexGuard<'_, Queue> {
        mutex::lock(&self.queue)
    }
}

/// `doctor`'s line on whether the program can be found, unless the setting is off.
pub fn check(paths: &Paths, words: &[String]) -> Option<Diagnostic> {
    Some(match find_program(paths, words.first()?) {
        Ok(file) => {
            Diagnostic::ok(Topic::OnEvent, format!("{} gets each change of state", file.display()))
        }
        Err(error) => Diagnostic::missing(Topic::OnEvent, error.to_string()),
    })
}
