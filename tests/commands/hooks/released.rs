//! The hooks that the first release installed still work, upgrade and disconnect.

use std::fs;

use serde_json::{Value, json};
use testkit::home::Home;

use super::pet::{MockPet, feed};

const SETTINGS: &str = ".gemini/settings.json";
const PLUGIN: &str = ".config/opencode/plugins/deskimp.js";

/// A home as that release's `connect` left it, with this build in its place.
fn connected_home() -> Home {
    let home = Home::new();
    for (file, stored) in [
        (SETTINGS, include_str!("../stored/gemini-settings-v1.json")),
        (PLUGIN, include_str!("../stored/opencode-plugin-v1.js")),
    ] {
        home.write(file, stored.replace("/opt/old/deskimp", &home.program));
    }
    home
}

#[test]
fn geminis_hooks_need_no_upgrade_and_keep_their_thread() {
    let home = connected_home();
    let pet = MockPet::start(&home);
    let settings: Value = serde_json::from_slice(&fs::read(home.path(SETTINGS)).unwrap()).unwrap();
    let payload = json!({"session_id": "s1", "notification_type": "ToolPermission"}).to_string();
    for entries in settings["hooks"].as_object().unwrap().values() {
        let line = entries[0]["hooks"][0]["command"].as_str().unwrap();
        assert_eq!(feed(home.command("/bin/sh", &["-c", line]), &payload).stdout, b"{}\n");
        let request = pet.next();
        assert_eq!([&request["command"], &request["payload"]["id"]], ["gemini_hook", "gemini:s1"]);
    }
    assert!(home.check("gemini").starts_with("connected"));
    assert!(home.run(&["connect", "gemini"]).contains("already connected"));
}

#[test]
fn opencodes_plugin_is_out_of_date_until_it_is_connected_again() {
    let home = connected_home();
    assert!(home.check("opencode").contains("out of date"));
    let said = home.run(&["connect", "opencode"]);
    assert!(!said.contains("kept as") && !said.contains('…'), "{said}");
    assert!(home.check("opencode").starts_with("connected"));
    assert_eq!(fs::read_dir(home.path(PLUGIN).parent().unwrap()).unwrap().count(), 1);
}

#[test]
fn opencodes_second_plugin_is_replaced_without_a_backup() {
    let home = connected_home();
    let second = include_str!("../stored/opencode-plugin-v2.js");
    home.write(PLUGIN, second.replacen(r#""deskimp""#, r#""/opt/old/deskimp""#, 1));
    home.run(&["connect", "opencode"]);
    assert!(home.check("opencode").starts_with("connected"));
    assert_eq!(fs::read_dir(home.path(PLUGIN).parent().unwrap()).unwrap().count(), 1);
}

#[test]
fn an_edited_plugin_is_backed_up_before_its_upgrade() {
    let home = connected_home();
    let edited = fs::read_to_string(home.path(PLUGIN)).unwrap() + "// Mine.\n";
    home.write(PLUGIN, &edited);
    home.run(&["connect", "opencode"]);
    assert_eq!(fs::read_to_string(home.path(&format!("{PLUGIN}.deskimp-backup"))).unwrap(), edited);
}

#[test]
fn both_disconnect_without_being_taken_for_the_users_edits() {
    let home = connected_home();
    for agent in ["gemini", "opencode"] {
        assert!(!home.run(&["disconnect", agent]).contains("kept as"));
    }
    assert!(!fs::read_to_string(home.path(SETTINGS)).unwrap().contains("hook"));
    assert!(!home.path(PLUGIN).exists());
}
