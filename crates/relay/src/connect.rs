//! `connect` and `disconnect`.

use std::io::Write;

use deskimp_agents::hooks::{HookAgent, HookEdit};
use deskimp_core::agents;
use deskimp_os::paths::Paths;

const DRY_RUN: &str = "Nothing was changed, since this is a dry run.";

pub fn connect(
    out: &mut impl Write,
    paths: &Paths,
    name: &str,
    dry_run: bool,
) -> anyhow::Result<()> {
    let Some(agent) = HookAgent::named(name) else { return say_no_set_up(out, name) };
    if agent.is_retired() {
        say_no_set_up(out, name)?;
        if HookEdit::disconnecting(agent, paths).is_ok_and(|edit| !edit.is_empty()) {
            let name = agent.name();
            writeln!(
                out,
                "Its old hooks do nothing. To remove them, run `deskimp disconnect {name}`."
            )?;
        }
        return Ok(());
    }
    let (edit, label) = (HookEdit::connecting(agent, paths)?, agent.label());
    if edit.is_empty() {
        return Ok(writeln!(out, "{label} is already connected, in {}.", edit.file().display())?);
    }
    show(out, &edit);
    if dry_run {
        return Ok(writeln!(out, "{DRY_RUN}")?);
    }
    edit.apply()?.iter().try_for_each(|note| writeln!(out, "{note}"))?;
    writeln!(out, "{label} is connected from its next start.")?;
    writeln!(out, "Note: {}.", agent.blind_spots())?;
    agent.plugin_needs().into_iter().try_for_each(|needs| writeln!(out, "Note: {needs}."))?;
    Ok(writeln!(out, "To undo this, run `deskimp disconnect {}`.", agent.name())?)
}

pub fn disconnect(
    out: &mut impl Write,
    paths: &Paths,
    name: &str,
    dry_run: bool,
) -> anyhow::Result<()> {
    let Some(agent) = HookAgent::named(name) else { return say_no_set_up(out, name) };
    let (edit, label) = (HookEdit::disconnecting(agent, paths)?, agent.label());
    if edit.is_empty() {
        return Ok(writeln!(out, "{} has no hooks of deskimp's.", edit.file().display())?);
    }
    show(out, &edit);
    if dry_run {
        return Ok(writeln!(out, "{DRY_RUN}")?);
    }
    edit.apply()?.iter().try_for_each(|note| writeln!(out, "{note}"))?;
    if agent.is_retired() {
        return Ok(writeln!(
            out,
            "The old hooks are gone. {label} is still followed without them."
        )?);
    }
    Ok(writeln!(out, "{label} is disconnected.")?)
}

/// Prints the diff. Errors are ignored, so that a reader that leaves early, such as `head`, does
/// not stop the edit.
fn show(out: &mut impl Write, edit: &HookEdit) {
    let _ = writeln!(out, "{}", edit.diff());
}

/// Answers for an agent that has no hooks of ours.
fn say_no_set_up(out: &mut impl Write, name: &str) -> anyhow::Result<()> {
    let name = name.to_lowercase();
    let label = agents::label(&name);
    Ok(writeln!(out, "{label} needs no set-up: deskimp follows it without hooks.")?)
}
