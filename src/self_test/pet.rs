//! A real pet in a scratch home, driven through the control protocol.

use std::fs;
use std::time::Duration;

use anyhow::{Context, bail, ensure};
use deskimp_core::model::diagnostic::{Diagnostic, Topic};
use deskimp_core::protocol::{Request, Response, Status};

use super::scratch_home::{ScratchHome, pet_folder};
use super::{pattern, poll};
use crate::control::client;

/// How long the pet may take over anything.
pub const PATIENCE: Duration = Duration::from_secs(20);

/// It shows over a full-screen terminal too, and makes no alerts.
const SETTINGS: &str = r#"pet = "pattern"
size = 128
gaze = "off"
sounds = "off"
notifications = false
hide_for_full_screen = false
"#;
/// No tip may cover the pet, or take the place of a thread's card.
const STATE: &str =
    r#"{"greeted": true, "has_offered_claude_hook": true, "has_offered_codex_hook": true}"#;

/// A running pet that shows the [`pattern`]. Its home ends it.
pub struct TestPet<'a> {
    home: &'a ScratchHome,
    pub pid: u32,
}

impl<'a> TestPet<'a> {
    /// Starts a pet with this renderer and no hotkey, and waits until it shows.
    pub fn start(home: &'a ScratchHome, renderer: &str) -> anyhow::Result<Self> {
        Self::start_with_hotkey(home, renderer, "off")
    }

    pub fn start_with_hotkey(
        home: &'a ScratchHome,
        renderer: &str,
        hotkey: &str,
    ) -> anyhow::Result<Self> {
        let (paths, folder) = (&home.paths, pet_folder(&home.paths));
        let fill = || -> anyhow::Result<()> {
            fs::write(paths.config_file(), format!("{SETTINGS}hotkey = \"{hotkey}\"\n"))?;
            fs::write(paths.state_file(), STATE)?;
            fs::write(folder.join("pet.json"), "{}")?;
            Ok(pattern::sheet().save(folder.join("spritesheet.png"))?)
        };
        fill().context("cannot fill the scratch home")?;
        let pet = Self { home, pid: home.spawn(&["--renderer", renderer])? };
        pet.wait_until("show", |status| status.visible && status.work_area.is_some())?;
        Ok(pet)
    }

    pub fn send(&self, request: &Request) -> anyhow::Result<Response> {
        let answer = client::send(&self.home.paths, request);
        answer.or_else(|error| self.ensure_running().and(Err(error)))
    }

    pub fn status(&self) -> anyhow::Result<Status> {
        self.send(&Request::Status)?.status.context("the pet gave no status")
    }

    /// The pet's own line of `doctor` on a topic, if it has one.
    pub fn check(&self, topic: &Topic) -> anyhow::Result<Option<Diagnostic>> {
        let checks = self.send(&Request::Doctor)?.checks;
        Ok(checks.into_iter().flatten().find(|check| check.topic == *topic))
    }

    /// Waits for a status that passes the test. `what` ends "the pet did not …".
    pub fn wait_until(&self, what: &str, test: impl Fn(&Status) -> bool) -> anyhow::Result<()> {
        let look = || self.ensure_running().map(|()| self.status().ok().filter(&test));
        let seconds = PATIENCE.as_secs();
        let found = poll(PATIENCE, look)?;
        found.map(drop).with_context(|| format!("the pet did not {what} within {seconds} s"))
    }

    pub fn quit(self) -> anyhow::Result<()> {
        self.send(&Request::Quit)?;
        let ended = poll(PATIENCE, || Ok(self.home.exit_status(self.pid)))?;
        let status = ended.context("the pet did not quit when it was told to")?;
        ensure!(status.success(), "the pet failed as it quit ({status})");
        Ok(())
    }

    fn ensure_running(&self) -> anyhow::Result<()> {
        match self.home.exit_status(self.pid) {
            Some(status) => bail!("the pet ended ({status})"),
            None => Ok(()),
        }
    }
}
