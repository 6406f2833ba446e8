//! `deskimp status`: prints what the running pet shows, once or at each change.

use std::io::Write;

use anyhow::Context;
use deskimp_agents::hooks;
use deskimp_core::activity::{State, StateWords, list_counts};
use deskimp_core::model::text::one_line;
use deskimp_core::protocol::{Request, Status};
use deskimp_os::background;
use deskimp_os::paths::Paths;
use serde::Serialize;

use crate::control::{self, client};

/// The line of JSON for when no pet runs. It has the fields that a status bar is likely to read.
const NOT_RUNNING: &str = r#"{"running":false,"state":"idle","visible":false,"activities":[]}"#;

/// What `--json` prints of a running pet.
#[derive(Serialize)]
struct RunningStatus {
    running: bool,
    #[serde(flatten)]
    status: Status,
}

/// Prints a line now and at each change, until nobody reads them.
pub fn watch(out: &mut impl Write, paths: &Paths, json: bool) -> anyhow::Result<()> {
    background::on_stdout_closed(|| std::process::exit(0));
    let mut last = String::new();
    control::watch::follow(paths, |status| {
        let line = match status {
            Some(mut status) if json => {
                status.sources.extend(hooks::checks(paths));
                serde_json::to_string(&RunningStatus { running: true, status })?
            }
            Some(status) => summary(&status),
            None if json => NOT_RUNNING.into(),
            None => "not running".into(),
        } + "\n";
        if line != last {
            out.write_all(line.as_bytes())?;
            last = line;
        }
        Ok(out.flush()?)
    })
}

/// Counts the activities in each state, as in "1 waiting, 2 working".
fn summary(status: &Status) -> String {
    let groups = status.activities.chunk_by(|a, b| a.state == b.state);
    match list_counts(groups.map(|group| (group[0].state, group.len()))) {
        counts if counts.is_empty() => State::Idle.words().word.into(),
        counts => counts,
    }
}

pub fn print(out: &mut impl Write, paths: &Paths, json: bool) -> anyhow::Result<()> {
    let mut status =
        client::send(paths, &Request::Status)?.status.context("the pet sent no status")?;
    status.sources.extend(hooks::checks(paths));
    if json {
        let status = RunningStatus { running: true, status };
        return Ok(writeln!(out, "{}", serde_json::to_string_pretty(&status)?)?);
    }
    let shown = match (status.visible, status.stepped_aside) {
        (true, _) => "shown",
        (_, true) => "stepped aside for a full-screen app",
        _ => "hidden",
    };
    let Status { state, pet, renderer, size, x, y, activities, sources, .. } = status;
    writeln!(
        out,
        "{}: {}, {shown}, {size} px at {x},{y}, drawn by the {renderer}",
        one_line(&pet, 255),
        state.words().word
    )?;
    super::alerts::print_quiet(out, status.quiet_until)?;
    for activity in activities {
        let word = StateWords::of(activity.state, activity.message.as_deref()).word;
        let details: Vec<_> =
            [activity.project, activity.title, activity.message].into_iter().flatten().collect();
        let line =
            format!("  {word:8} {} ({})  {}", activity.id, activity.agent, details.join(" · "));
        writeln!(out, "{}", line.trim_end())?;
    }
    writeln!(out, "Sources:")?;
    super::doctor::print_checks(out, &sources)
}
