//! Finding which agents are on this computer.

use std::os::unix::fs::symlink;

use deskimp_agents::hooks::{HookAgent, HookEdit};
use deskimp_agents::installed;
use testkit::home::Home;

/// Each agent's name, and whether it needs `connect`.
fn found(home: &Home) -> Vec<(&'static str, bool)> {
    let agents = installed::agents(&home.paths(), &[home.path("bin")]);
    agents.iter().map(|agent| (agent.info.name, agent.needs_connect)).collect()
}

#[test]
fn an_agent_is_found_by_its_folder_or_its_program_and_not_by_our_pets() {
    let home = Home::new();
    home.write(".codex/pets/pip/pet.json", "{}");
    home.write("bin/claude", "It can't be run.");
    assert_eq!(found(&home), []);

    home.write(".codex/config.toml", "");
    home.write(".claude/settings.json", "{}");
    symlink("/bin/sh", home.path("bin/copilot")).unwrap();
    assert_eq!(found(&home), [("codex", false), ("claude", false), ("copilot", false)]);
}

#[test]
fn an_agent_that_only_hooks_show_needs_connect_until_it_has_them() {
    let home = Home::new();
    home.write(".cursor/cli-config.json", "{}");
    assert_eq!(found(&home), [("cursor", true)]);
    let cursor = HookAgent::named("cursor").unwrap();
    HookEdit::connecting(cursor, &home.paths()).unwrap().apply().unwrap();
    assert_eq!(found(&home), [("cursor", false)]);
}
