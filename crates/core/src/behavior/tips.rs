//! The cards of our own.

use crate::activity::card::{CardContent, CardRow, Tone};
use crate::agents::FoundAgent;
use crate::model::hotkey::Hotkey;
use crate::settings::Doubt;

/// As many agents' names as fit in one row.
const NAMES_IN_A_ROW: usize = 3;

/// `hotkey` is the one that hides the pet, if it works here.
pub fn greeting(hotkey: Option<Hotkey>, agents: &[FoundAgent]) -> CardContent {
    let hide = match hotkey {
        Some(hotkey) => format!("Press {hotkey}"),
        None => "Run deskimp toggle".into(),
    };
    let mut rows = agent_rows(agents);
    rows.extend([
        CardRow::Rule,
        CardRow::hint("Move", "Drag me; scroll to resize"),
        CardRow::hint("Hide", hide),
        CardRow::hint("Switch", "Right-click me for other pets"),
    ]);
    CardContent {
        title: "Hello! I’m your new pet".into(),
        origin: "I show what your agents are doing".into(),
        rows,
        ..CardContent::default()
    }
}

/// Names the agents that were found, and the command for each that needs one.
fn agent_rows(agents: &[FoundAgent]) -> Vec<CardRow> {
    if agents.is_empty() {
        let help = CardRow::text("deskimp doctor lists the agents I know", Tone::Plain);
        return vec![CardRow::hint("Found", "No coding agent yet"), help];
    }
    let labels: Vec<_> = agents.iter().map(|agent| agent.info.label).collect();
    let names = labels.chunks(NAMES_IN_A_ROW).enumerate().map(|(index, labels)| {
        CardRow::hint(if index == 0 { "Found" } else { "" }, labels.join(", "))
    });
    let commands = agents.iter().filter(|agent| agent.needs_connect).map(|agent| {
        let (label, name) = (agent.info.label, agent.info.name);
        CardRow::text(format!("To see {label}, run deskimp connect {name}"), Tone::Plain)
    });
    names.chain(commands).collect()
}

pub fn connect_codex() -> CardContent {
    CardContent {
        title: "See this Codex’s approvals too".into(),
        origin: "They leave no trace without a hook".into(),
        rows: vec![CardRow::text("Run: deskimp connect codex", Tone::Plain)],
        ..CardContent::default()
    }
}

pub fn connect_claude() -> CardContent {
    CardContent {
        title: "Answer Claude Code from here".into(),
        origin: "Its terminal keeps working too".into(),
        rows: vec![CardRow::text("Run: deskimp connect claude", Tone::Plain)],
        ..CardContent::default()
    }
}

/// `cause` names what is wrong with the settings.
pub fn staying_private(cause: &Doubt) -> CardContent {
    let help = match cause {
        Doubt::Vanished => CardRow::hint("Reset", "Restart deskimp"),
        _ => CardRow::hint("More", "Run deskimp doctor"),
    };
    CardContent {
        title: "Your settings need mending".into(),
        origin: "Until then, I hide titles and messages".into(),
        rows: vec![CardRow::hint("Why", cause.to_string()), help],
        ..CardContent::default()
    }
}

pub fn autostart_entry_kept() -> CardContent {
    CardContent {
        title: "Your own login entry is kept".into(),
        origin: "The log says where".into(),
        rows: vec![CardRow::text("deskimp doctor names the log", Tone::Plain)],
        ..CardContent::default()
    }
}
