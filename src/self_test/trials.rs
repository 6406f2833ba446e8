//! The table of trials, and the short ones.

use anyhow::{Context, ensure};
use deskimp_core::alerts::Sound;
use deskimp_core::model::diagnostic::Topic;
use deskimp_core::model::hotkey::HotkeyAction;

use super::pet::{PATIENCE, TestPet};
use super::scratch_home::ScratchHome;
use super::{Findings, agent, poll, renderers};
use crate::desktop;
use crate::desktop::self_test::{self as system, HOTKEY, NotTried};

/// One part of the self-test.
pub struct Trial {
    /// The lines that it owes the report, in the order in which it finds them.
    pub names: &'static [&'static str],
    /// Whether to skip it if the first pet did not run.
    pub needs_pet: bool,
    pub run: fn(&ScratchHome, &Findings) -> anyhow::Result<()>,
}

pub const TRIALS: &[Trial] = &[
    Trial { names: &["system"], needs_pet: false, run: describe_system },
    Trial { names: &["pet", "display"], needs_pet: false, run: start_and_quit },
    Trial {
        names: &["cpu renderer", "cpu pixels"],
        needs_pet: true,
        run: |home, findings| renderers::draw(home, findings, "cpu"),
    },
    Trial {
        names: &["gpu renderer", "gpu pixels"],
        needs_pet: true,
        run: |home, findings| renderers::draw(home, findings, "gpu"),
    },
    Trial { names: &["tray", "tray click"], needs_pet: true, run: use_tray },
    Trial { names: &["hotkey", "hotkey press"], needs_pet: true, run: use_hotkey },
    Trial { names: &["agent", "card"], needs_pet: true, run: agent::follow },
    Trial { names: &["sound"], needs_pet: false, run: play_sound },
];

fn describe_system(_: &ScratchHome, findings: &Findings) -> anyhow::Result<()> {
    findings.pass("system", system::description());
    Ok(())
}

fn start_and_quit(home: &ScratchHome, findings: &Findings) -> anyhow::Result<()> {
    let pet = TestPet::start(home, "cpu")?;
    let facts = [pet.check(&Topic::Display)?, pet.check(&Topic::Compositor)?];
    pet.quit()?;
    findings.pass("pet", "it started, answered and quit");
    facts.into_iter().flatten().for_each(|fact| findings.add(fact));
    Ok(())
}

fn use_tray(home: &ScratchHome, findings: &Findings) -> anyhow::Result<()> {
    let tray = desktop::check_tray();
    ensure!(tray.ok, NotTried(tray.detail));
    let pet = TestPet::start(home, "cpu")?;
    poll(PATIENCE, || Ok(system::has_tray_icon(pet.pid)?.then_some(())))?
        .context("the tray did not take the pet's icon")?;
    findings.pass("tray", "it has the pet's icon");
    system::click_tray_icon(pet.pid)?;
    pet.wait_until("hide", |status| !status.visible)?;
    findings.pass("tray click", "the message that a click sends hid the pet");
    Ok(())
}

fn use_hotkey(home: &ScratchHome, findings: &Findings) -> anyhow::Result<()> {
    system::ensure_hotkey_leaves_no_trace()?;
    let pet = TestPet::start_with_hotkey(home, "cpu", HOTKEY)?;
    let check = pet.check(&Topic::Hotkey(HotkeyAction::Toggle))?;
    let check = check.context("the pet says nothing of its hotkey")?;
    // Keys that the pet does not hold would go to the user's window.
    ensure!(check.ok, "the system did not give the pet {HOTKEY}");
    findings.pass("hotkey", format!("the system gave the pet {HOTKEY}"));
    system::press_hotkey()?;
    pet.wait_until("hide", |status| !status.visible)?;
    findings.pass("hotkey press", format!("{HOTKEY} hid the pet"));
    Ok(())
}

fn play_sound(_: &ScratchHome, findings: &Findings) -> anyhow::Result<()> {
    if let Err(error) = desktop::play_sound(Sound::Review) {
        ensure!(!desktop::check_sound().limited, NotTried(format!("{error:#}")));
        return Err(error);
    }
    findings.pass("sound", "the system played one alert; only you can tell if it was heard");
    Ok(())
}
