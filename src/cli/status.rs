//! `deskimp status`: prints what the running pet shows.

use std::io::Write;

use anyhow::Context;
use deskimp_agents::hooks;
use deskimp_core::model::text::one_line;
use deskimp_core::protocol::{Request, Status};
use deskimp_os::paths::Paths;

use crate::control::client;

pub fn print(out: &mut impl Write, paths: &Paths, json: bool) -> anyhow::Result<()> {
    let mut status =
        client::send(paths, &Request::Status)?.status.context("the pet sent no status")?;
    status.sources.extend(hooks::checks(paths));
    if json {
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
        state.name()
    )?;
    super::alerts::print_quiet(out, status.quiet_until)?;
    for activity in activities {
        let details: Vec<_> =
            [activity.project, activity.title, activity.message].into_iter().flatten().collect();
        let line = format!(
            "  {:8} {} ({})  {}",
            activity.state.name(),
            activity.id,
            activity.agent,
            details.join(" · ")
        );
        writeln!(out, "{}", line.trim_end())?;
    }
    writeln!(out, "Sources:")?;
    super::doctor::print_checks(out, &sources)
}
