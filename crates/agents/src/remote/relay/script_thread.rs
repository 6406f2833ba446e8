//! What scripts and hooks have said of one thread, under the rules that a pet has for them.

use std::time::SystemTime;

use deskimp_core::activity::{AgentEvent, Report, State, Subject, sanitize};
use deskimp_core::model::location::SessionLocation;
use deskimp_os::processes;
use serde::{Deserialize, Serialize};

use super::spool::SpoolEntry;

/// All the reports of one thread, merged so that a pet that missed them needs only this.
#[derive(Clone, Serialize, Deserialize)]
pub struct ScriptThread {
    pub report: Report,
    /// When its state was last reported.
    pub reported: SystemTime,
    /// When it entered this state.
    since: SystemTime,
    /// The pid and the start time of the process whose end ends unfinished work.
    pub owner: Option<(u32, Option<u64>)>,
    /// The [`processes::epoch`] of the report. No work outlasts a reboot.
    epoch: Option<String>,
    /// Last words and a whole answer that came before their review.
    early_words: Option<(String, Option<Subject>)>,
}

impl ScriptThread {
    /// The thread after a report.
    pub fn after(old: Option<&Self>, mut report: Report, pid: Option<u32>) -> Self {
        let now = SystemTime::now();
        let (mut since, mut owner) = (now, pid.map(|pid| (pid, processes::start_time(pid))));
        if let Some(old) = old.filter(|old| old.is_unfinished()).cloned() {
            if old.is_open() {
                owner = owner.or(old.owner);
                if old.report.state == report.state {
                    since = old.since;
                }
            }
            let (words, answer) = old.early_words.filter(|_| report.state == State::Review).unzip();
            report.message = report.message.or(words);
            report.details.subject = report.details.subject.or(answer.flatten());
            report.title = report.title.as_deref().and_then(sanitize).or(old.report.title);
            report.project = report.project.as_deref().and_then(sanitize).or(old.report.project);
            *report.details = report.details.or_lasting(*old.report.details);
            if report.location == SessionLocation::Unknown {
                report.location = old.report.location;
            }
        }
        *report.details = report.details.bounded();
        Self { report, reported: now, since, owner, epoch: processes::epoch(), early_words: None }
    }

    /// The thread with these last words, or `None` if they change nothing.
    pub fn with_last_words(&self, message: &str, subject: Option<Subject>) -> Option<Self> {
        let (mut thread, message) = (self.clone(), sanitize(message)?);
        match self.report.state {
            State::Working => thread.early_words = Some((message, subject)),
            State::Review => {
                thread.report.message = Some(message);
                thread.report.details.subject = subject;
            }
            _ => return None,
        }
        Some(thread)
    }

    pub fn is_unfinished(&self) -> bool {
        matches!(self.report.state, State::Working | State::Waiting)
    }

    /// What to tell a pet that knows the thread as `old`.
    pub fn news(self, old: Option<&Self>) -> Option<AgentEvent> {
        match old.filter(|old| old.reported == self.reported) {
            Some(old) if old.report == self.report => None,
            Some(_) => {
                let Report { id, message, details, .. } = self.report;
                Some(AgentEvent::Describe { id, message, details })
            }
            None => {
                let age = self.since.elapsed().unwrap_or_default();
                Some(AgentEvent::Report(Report { age, ..self.report }))
            }
        }
    }
}

impl SpoolEntry for ScriptThread {
    const KIND: &str = "scripts";

    fn is_open(&self) -> bool {
        self.is_unfinished()
            && self.epoch == processes::epoch()
            && self.owner.is_none_or(|(pid, started)| !processes::has_ended(pid, started))
    }
}
