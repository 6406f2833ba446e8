//! `doctor --self-test`: runs real pets in scratch homes, and reports what worked.
//!
//! Each trial has a home and a thread of its own. The main thread only waits for it, so whatever a
//! trial blocks in, it can be given up and cleared away.

mod agent;
mod pattern;
mod pet;
mod redaction;
mod renderers;
mod scratch_home;
mod trials;

use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use anyhow::{anyhow, ensure};
use deskimp_core::model::diagnostic::{Diagnostic, Topic};
use deskimp_os::process;
use redaction::Redaction;
use scratch_home::ScratchHome;
use trials::{TRIALS, Trial};

use crate::desktop::self_test::{self as system, NotTried};

/// How long one trial may take.
const TIME_LIMIT: Duration = Duration::from_secs(60);
/// How often a wait looks again.
const POLL_INTERVAL: Duration = Duration::from_millis(50);

/// Takes a trial's lines, so that those before a failure or a hang are kept.
struct Findings(Sender<Diagnostic>);

impl Findings {
    fn add(&self, line: Diagnostic) {
        let _ = self.0.send(line);
    }

    fn pass(&self, name: &str, detail: impl Into<String>) {
        self.add(Diagnostic::ok(name, detail));
    }
}

/// Runs every trial, and returns the report with nothing private in it. It fails only if it is
/// interrupted, or can't make a scratch home.
pub fn run() -> anyhow::Result<Vec<Diagnostic>> {
    system::catch_interruptions();
    let version = format!("deskimp {}, {}", env!("CARGO_PKG_VERSION"), std::env::consts::ARCH);
    let mut report = vec![Diagnostic::ok("version", version)];
    for trial in TRIALS {
        if trial.needs_pet && report.iter().any(|line| line.topic == Topic::Pet && !line.ok) {
            report.extend(trial.names.iter().map(|name| not_tried(name, "the pet does not run")));
        } else {
            report.extend(run_trial(trial)?);
        }
    }
    let redaction = Redaction::of_this_user();
    report.iter_mut().for_each(|line| line.detail = redaction.apply(&line.detail));
    Ok(report)
}

fn run_trial(trial: &'static Trial) -> anyhow::Result<Vec<Diagnostic>> {
    let home = Arc::new(ScratchHome::new()?);
    let ((sender, findings), (ended, end)) = (mpsc::channel(), mpsc::channel());
    let theirs = Arc::clone(&home);
    process::spawn_named("trial", move || {
        let _ = ended.send((trial.run)(&theirs, &Findings(sender)));
    });
    let start = Instant::now();
    let outcome = loop {
        match end.recv_timeout(POLL_INTERVAL) {
            Ok(outcome) => break outcome,
            Err(RecvTimeoutError::Disconnected) => break Err(anyhow!("the trial crashed")),
            Err(_) if system::is_interrupted() || start.elapsed() > TIME_LIMIT => {
                break Err(anyhow!("there was no result within {} s", TIME_LIMIT.as_secs()));
            }
            Err(_) => {}
        }
    };
    let mut lines: Vec<_> = findings.try_iter().collect();
    if let Err(error) = outcome {
        lines.extend(unfinished(trial, &lines, &error, home.complaints()));
    }
    if let Err(error) = home.clear_away() {
        lines.push(Diagnostic::missing("clearing up", format!("{error:#}")));
    }
    ensure!(!system::is_interrupted(), "the self-test was interrupted");
    Ok(lines)
}

/// The lines that a trial still owed when `error` stopped it. The first of them gets the error.
fn unfinished(
    trial: &Trial,
    done: &[Diagnostic],
    error: &anyhow::Error,
    complaints: Option<String>,
) -> Vec<Diagnostic> {
    let is_owed = |name: &&str| done.iter().all(|line| line.topic.name() != *name);
    let mut owed = trial.names.iter().copied().filter(is_owed);
    if let Some(NotTried(reason)) = error.downcast_ref() {
        return owed.map(|name| not_tried(name, reason)).collect();
    }
    let failed = owed.next().unwrap_or(trial.names[0]);
    let said = complaints.map_or(String::new(), |text| format!("; the pet said: {text}"));
    std::iter::once(Diagnostic::missing(failed, format!("{error:#}{said}")))
        .chain(owed.map(|name| not_tried(name, &format!("`{failed}` failed"))))
        .collect()
}

fn not_tried(name: &str, reason: &str) -> Diagnostic {
    Diagnostic::limited(name, format!("not tried: {reason}"))
}

/// Looks until something is found, or the time is up.
fn poll<T>(
    patience: Duration,
    mut look: impl FnMut() -> anyhow::Result<Option<T>>,
) -> anyhow::Result<Option<T>> {
    let start = Instant::now();
    loop {
        let found = look()?;
        if found.is_some() || start.elapsed() > patience {
            return Ok(found);
        }
        std::thread::sleep(POLL_INTERVAL);
    }
}
