//! `exec`: shows a command as working while it runs, and then as done or failed. The command runs
//! even if the pet is missing or hung.

use std::ffi::OsString;
use std::io::ErrorKind;
use std::path::Path;
use std::process::ExitCode;
use std::time::{Duration, SystemTime};

use deskimp_agents::control::client;
use deskimp_agents::project_name;
use deskimp_core::activity::{Details, State, sanitize};
use deskimp_core::model::secrets::command_summary;
use deskimp_core::model::text::shortened;
use deskimp_core::protocol::{LONGEST_ID, Request, StateReport};
use deskimp_os::job::{ForegroundJob, JobExit};
use deskimp_os::paths::Paths;
use deskimp_os::{process, terminal};

use crate::arguments::ExecArguments;

/// Waiting for each answer keeps the reports in order, but a hung pet must not hold the job up.
const TIMEOUT: Duration = Duration::from_millis(500);

pub fn run(ExecArguments { id, title, command }: ExecArguments) -> ExitCode {
    let (program, arguments) = command.split_first().expect("the parser requires a command");
    let about = describe(id, title, &command);
    let ending = ForegroundJob::start(program, arguments).and_then(|job| {
        report(&about, State::Working, None);
        job.wait()
    });
    match ending {
        Ok(ending) => {
            let (state, message) = outcome(ending);
            report(&about, state, message);
            ending.imitate()
        }
        Err(error) => {
            terminal::say(format_args!("deskimp: cannot run {}: {error}", program.display()));
            report(&about, State::Failed, Some(format!("Could not start: {error}")));
            if error.kind() == ErrorKind::NotFound { 127 } else { 126 }.into()
        }
    }
}

/// The state and message for a command that has ended.
fn outcome(ending: JobExit) -> (State, Option<String>) {
    match ending {
        JobExit { code: 0, .. } => (State::Review, None),
        JobExit { was_interrupted: true, .. } => (State::Idle, None),
        JobExit { signal: Some(signal), .. } => {
            (State::Failed, Some(format!("Ended by signal {signal}")))
        }
        // Windows reports a crash with a code that is known only in hex.
        JobExit { code: code @ ..0, .. } => {
            (State::Failed, Some(format!("Exited with status {code:#X}")))
        }
        JobExit { code, .. } => (State::Failed, Some(format!("Exited with status {code}"))),
    }
}

/// The fields that every report about this command shares.
fn describe(id: Option<String>, title: Option<String>, command: &[OsString]) -> StateReport {
    let pid = std::process::id();
    // The id includes the time, because a finished job stays listed and its pid may be reused.
    let moment = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().subsec_micros();
    let id = id.unwrap_or_else(|| format!("exec:{pid}-{moment:x}"));
    let mut words: Vec<_> = command.iter().map(|word| word.display().to_string()).collect();
    let program = Path::new(&command[0]);
    if let Some(name) = program.file_name().filter(|_| program.is_file()) {
        words[0] = name.display().to_string();
    }
    let title = title.unwrap_or_else(|| command_summary(&words[0], &words[1..]));
    let folder = std::env::current_dir().ok();
    StateReport {
        id: Some(shortened(&id, LONGEST_ID)),
        agent: Some("exec".into()),
        title: sanitize(&title),
        project: folder.as_deref().and_then(project_name),
        details: folder.map(|it| {
            Box::new(Details { folder: it.to_str().map(Into::into), ..Details::default() })
        }),
        pid: Some(pid),
        lineage: Some(deskimp_agents::ancestry::of(pid)),
        ..StateReport::default()
    }
}

fn report(about: &StateReport, state: State, message: Option<String>) {
    let request = Request::State(StateReport { state, message, ..about.clone() });
    process::run_with_timeout(TIMEOUT, move || {
        let sent = Paths::from_environment().and_then(|paths| client::report(&paths, &request));
        if let Err(error) = sent {
            tracing::debug!("the pet was not told: {error:#}");
        }
    });
}
