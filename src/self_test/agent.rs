//! The trial of following an agent, with a stand-in that leaves a session file as Claude Code does.

use std::fs;

use deskimp_core::activity::State;
use deskimp_core::protocol::{Request, StateReport, Status};
use serde_json::json;

use super::Findings;
use super::pet::TestPet;
use super::scratch_home::{ScratchHome, sessions_folder};

pub fn follow(home: &ScratchHome, findings: &Findings) -> anyhow::Result<()> {
    let pet = TestPet::start(home, "cpu")?;
    // Any process will do that runs until it is ended.
    let agent = home.spawn(&["status", "--watch"])?;
    let file = sessions_folder(&home.paths).join(format!("{agent}.json"));
    for (word, state) in [("busy", State::Working), ("waiting", State::Waiting)] {
        let session = json!({"sessionId": "self-test", "name": "Self-test", "status": word});
        fs::write(&file, session.to_string())?;
        let what = format!("see that an agent was {}", state.name());
        pet.wait_until(&what, |status| has(status, state))?;
    }
    home.kill(agent);
    pet.wait_until("see that an agent had died", |status| !has(status, State::Waiting))?;
    findings.pass("agent", "a stand-in for Claude Code was seen to work, wait and die");

    // The stand-in gets no card while our terminal is in front, so this thread has no terminal.
    pet.send(&Request::State(StateReport { state: State::Waiting, ..StateReport::default() }))?;
    pet.wait_until("open a card", |status| !status.cards.is_empty())?;
    findings.pass("card", "one opened for a script that waits");
    Ok(())
}

fn has(status: &Status, state: State) -> bool {
    status.activities.iter().any(|activity| activity.state == state)
}
