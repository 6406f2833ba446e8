//! The card that the first start shows.

use deskimp_core::activity::card::CardRow;
use deskimp_core::agents::{AGENTS, FoundAgent, GEMINI};
use deskimp_core::app::{Effect, Event};
use deskimp_core::behavior::tips;
use deskimp_core::settings::Settings;

use crate::rig::Rig;

/// The rows that are about agents.
fn said_of(agents: &[FoundAgent]) -> Vec<String> {
    let rows = tips::greeting(None, agents).rows;
    rows.iter().take_while(|row| **row != CardRow::Rule).map(CardRow::words).collect()
}

#[test]
fn it_names_the_agents_and_what_each_needs() {
    let agents = AGENTS.iter().map(|info| FoundAgent { info, needs_connect: *info == GEMINI });
    let expected = [
        "Found Codex, Claude Code, Gemini CLI",
        " Copilot CLI, Cursor, OpenCode",
        "To see Gemini CLI, run deskimp connect gemini",
    ];
    assert_eq!(said_of(&agents.collect::<Vec<_>>()), expected);
    assert_eq!(said_of(&[])[0], "Found No coding agent yet");
}

#[test]
fn it_is_prepared_once_and_only_after_the_pet_is_drawn() {
    let mut rig = Rig::new(Settings::default());
    let counts = [Event::Tick, Event::TurnEnded, Event::TurnEnded].map(|event| {
        rig.handle(event);
        rig.take(|effect| matches!(effect, Effect::PrepareGreeting).then_some(())).len()
    });
    assert_eq!(counts, [0, 1, 0]);
}
