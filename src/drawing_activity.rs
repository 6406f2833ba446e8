//! Shows a pet that is being drawn as one activity, for the command and for the picker.

use std::path::Path;
use std::time::Duration;

use deskimp_agents::ancestry;
use deskimp_core::activity::{Details, Progress, State, sanitize};
use deskimp_core::protocol::{Request, StateReport};
use deskimp_os::paths::{self, Paths};
use deskimp_os::process;
use deskimp_pets::workshop::draw::{Drawing, Status, Subject};

use crate::control::client;

/// Waiting for each answer keeps the reports in order, but a hung pet must not hold the drawing up.
const TIMEOUT: Duration = Duration::from_millis(500);

/// The activity that stands for all of Codex's work on one drawing.
pub struct DrawingActivity {
    paths: Paths,
    about: StateReport,
    last: Option<StateReport>,
}

impl DrawingActivity {
    pub fn new(paths: &Paths, folder: &Path, name: &str) -> Self {
        let id = paths::fingerprint(folder.as_os_str().as_encoded_bytes());
        let pid = std::process::id();
        let about = StateReport {
            id: Some(format!("hatch:{id:x}")),
            agent: Some("Hatch".into()),
            title: sanitize(&format!("Hatching {name}")),
            pid: Some(pid),
            lineage: Some(ancestry::of(pid)),
            ..StateReport::default()
        };
        Self { paths: paths.clone(), about, last: None }
    }

    /// Shows what is being drawn, and that `done` of `total` pictures are.
    pub fn show_progress(&mut self, drawing: &Drawing, done: usize, total: usize) {
        let progress = Progress { done: done as u32, total: total as u32, current: None };
        let details = Details { progress: Some(progress), ..Details::default() };
        let message = format!("Drawing {}", being_drawn(drawing));
        self.report(State::Working, &message, Some(Box::new(details)));
    }

    pub fn ask_for_approval(&mut self) {
        self.report(State::Waiting, "Do you like the character?", None);
    }

    /// Shows how the work or the wait has ended, if there was any.
    pub fn end(&mut self, state: State, message: &str) {
        if self.last.as_ref().is_some_and(|it| matches!(it.state, State::Working | State::Waiting))
        {
            self.report(state, message, None);
        }
    }

    fn report(&mut self, state: State, message: &str, details: Option<Box<Details>>) {
        let report =
            StateReport { state, message: sanitize(message), details, ..self.about.clone() };
        if self.last.replace(report.clone()).as_ref() == Some(&report) {
            return;
        }
        let paths = self.paths.clone();
        process::run_with_timeout(TIMEOUT, move || {
            if let Err(error) = client::report(&paths, &Request::State(report)) {
                tracing::debug!("the pet was not told: {error:#}");
            }
        });
    }
}

/// The names of the pictures that are being drawn now.
pub fn being_drawn(drawing: &Drawing) -> String {
    let is_being_drawn =
        |&it: &Subject| matches!(drawing.status(it), Status::Drawing | Status::Redrawing);
    let name = |subject: Subject| {
        if subject == Subject::Character { "the character" } else { subject.name() }
    };
    Subject::all().filter(is_being_drawn).map(name).collect::<Vec<_>>().join(", ")
}
