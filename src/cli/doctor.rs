//! `doctor`: what works here, what doesn't, and what to do. Finding faults is not a failure.

use std::io::Write;

use deskimp_agents::hooks;
use deskimp_core::model::diagnostic::{Diagnostic, Topic};
use deskimp_core::model::text::one_line;
use deskimp_core::protocol::Request;
use deskimp_core::settings::{Parsed, Settings};
use deskimp_os::paths::Paths;
use deskimp_os::{socket, terminal};
use deskimp_paint::fonts::Fonts;

use super::pets::{decoding_caveat, verified_catalog};
use crate::control::client;
use crate::desktop::{self, autostart};
use crate::storage::settings_file;

const MAX_BROKEN_SHOWN: usize = 10;

pub fn print(out: &mut impl Write, paths: &Paths, json: bool) -> anyhow::Result<()> {
    let (settings, settings_checks) = settings_checks(paths);
    let mut checks = desktop_checks(paths, &settings);
    if settings.hide_from_screen_share {
        for check in
            checks.iter_mut().filter(|check| check.limited && check.topic == Topic::ScreenShare)
        {
            check.ok = false;
            check.detail += ". Don't rely on `hide_from_screen_share` here";
        }
    }
    // A running pet says more: how the program's last run went.
    if !checks.iter().any(|check| check.topic == Topic::OnEvent) {
        checks.extend(crate::app::check_on_event(paths, &settings.on_event));
    }
    checks.extend(hooks::checks(paths));
    checks.push(desktop::check_tray());
    checks.extend([desktop::check_sound(), desktop::check_notifications()]);
    checks.push(autostart::check(paths));
    checks.push(Fonts::load().map_or_else(
        |cause| Diagnostic::missing(Topic::Fonts, cause),
        |_| Diagnostic::ok(Topic::Fonts, "found"),
    ));
    checks.push(super::logging::check(paths));
    checks.extend(settings_checks);
    checks.extend(pet_checks(paths, &settings));
    print_report(out, &checks, json)
}

pub fn print_self_test(out: &mut impl Write, json: bool) -> anyhow::Result<()> {
    terminal::say(
        "Testing. Leave the mouse and keyboard alone while a test pattern comes and goes.",
    );
    print_report(out, &crate::self_test::run()?, json)
}

fn print_report(out: &mut impl Write, checks: &[Diagnostic], json: bool) -> anyhow::Result<()> {
    if json {
        return Ok(writeln!(out, "{}", serde_json::to_string_pretty(checks)?)?);
    }
    print_checks(out, checks)
}

pub fn print_checks(out: &mut impl Write, checks: &[Diagnostic]) -> anyhow::Result<()> {
    for Diagnostic { topic, ok, limited, detail, .. } in checks {
        let mark = match (ok, limited) {
            (false, _) => "!!",
            (_, true) => "--",
            _ => "ok",
        };
        writeln!(out, "{mark} {:12} {}", topic.name(), one_line(detail, 2000))?;
    }
    Ok(())
}

/// Asks the running pet for its checks. If none is running, it probes the desktop directly.
fn desktop_checks(paths: &Paths, settings: &Settings) -> Vec<Diagnostic> {
    let (pet, checks) = match client::try_send(paths, &Request::Doctor) {
        Ok(Some(response)) => (
            Diagnostic::ok(Topic::Pet, format!("running, at {}", socket::address(paths).display())),
            response.checks,
        ),
        Ok(None) => (
            Diagnostic::missing(Topic::Pet, "no pet is running; start one with `deskimp start`"),
            None,
        ),
        Err(error) => (Diagnostic::missing(Topic::Pet, format!("{error:#}")), None),
    };
    std::iter::once(pet).chain(checks.unwrap_or_else(|| desktop::probe(settings.hotkeys))).collect()
}

fn settings_checks(paths: &Paths) -> (Settings, Vec<Diagnostic>) {
    let path = paths.config_file();
    let Parsed { settings, problems, .. } = settings_file::read(&path, &Settings::default());
    if problems.is_empty() {
        let absent = if path.exists() { "" } else { " (not there yet, so the defaults apply)" };
        return (
            settings,
            vec![Diagnostic::ok(Topic::Settings, format!("{}{absent}", path.display()))],
        );
    }
    (
        settings,
        problems.iter().map(|problem| Diagnostic::missing(Topic::Settings, problem)).collect(),
    )
}

fn pet_checks(paths: &Paths, settings: &Settings) -> Vec<Diagnostic> {
    let catalog = verified_catalog(paths, settings);
    let summary = format!(
        "{} of yours {}; new ones go in {}",
        catalog.newest_first().len(),
        decoding_caveat(&catalog).map_or("can be played".into(), |it| format!("look sound; {it}")),
        paths.pets_folder().display()
    );
    let mut faults: Vec<_> = catalog.unreadable.iter().map(ToString::to_string).collect();
    faults.extend(settings.pet.as_deref().and_then(|name| catalog.find(name).err()));
    let broken: Vec<_> =
        catalog.entries.iter().filter_map(|entry| entry.pet.as_ref().err()).collect();
    faults.extend(broken.iter().take(MAX_BROKEN_SHOWN).map(ToString::to_string));
    if broken.len() > MAX_BROKEN_SHOWN {
        faults.push(format!(
            "{} more are broken; `deskimp list` shows them",
            broken.len() - MAX_BROKEN_SHOWN
        ));
    }
    std::iter::once(Diagnostic::ok(Topic::Pets, summary))
        .chain(faults.iter().map(|fault| Diagnostic::missing(Topic::Pets, fault)))
        .collect()
}
