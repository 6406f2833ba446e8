use std::fs;
use std::os::unix::fs::PermissionsExt;

use deskimp_agents::hooks::is_codex_connected;
use serde_json::{Value, json};
use testkit::home::Home;

use super::pet::{MockPet, feed};

const CODEX: &str = ".codex/hooks.json";
const GEMINI: &str = ".gemini/settings.json";
const FILES: [(&str, &str); 5] = [
    ("codex", CODEX),
    ("copilot", ".copilot/hooks/deskimp.json"),
    ("cursor", ".cursor/hooks.json"),
    ("gemini", GEMINI),
    ("opencode", ".config/opencode/plugins/deskimp.js"),
];

/// Layouts that `disconnect` restores from the connected text alone.
const LAYOUTS: [&str; 7] = [
    "{}",
    r#"{"z":1,"a":[]}"#,
    "\u{feff}{\r\n\t\"z\": \"é\", // one, two\r\n\t\"a\": 2 // last\r\n}\r\n",
    "// Mine.\n{\n    /* nothing, yet */\n}\n",
    "{\n  \"z\": 1 /* a, */ // b,\n  // \"off\": 2,\n}",
    r#"{ "hooks": { "AfterAgent": [ {"hooks": [{"command": "deskimp hook gemini "}]} ] } }"#,
    "{\n    \"hooks\": {\n        \"AfterTool\": [\n            {\"hooks\": []} // mine\n        ]\n    },\n    \"a\": 1\n}\n",
];

/// The agents that `connect` writes hooks for.
fn connectable() -> impl Iterator<Item = (&'static str, &'static str)> {
    FILES.into_iter().filter(|(agent, _)| *agent != "copilot")
}

fn read(home: &Home, file: &str) -> String {
    fs::read_to_string(home.path(file)).unwrap()
}

fn read_json(home: &Home, file: &str) -> Value {
    serde_json::from_str(&read(home, file)).unwrap()
}

#[test]
fn every_agent_connects_twice_and_a_file_that_we_made_goes_again() {
    let home = Home::new();
    for (agent, file) in connectable() {
        assert!(home.run(&["connect", agent, "--dry-run"]).contains("--- /dev/null"));
        assert!(!home.path(file).exists());

        let shown = home.run(&["connect", agent]);
        let connected = read(&home, file);
        assert!(connected.lines().all(|line| shown.contains(&format!("+{line}\n"))), "{shown}");
        assert!(connected.contains(env!("CARGO_BIN_EXE_deskimp")));
        assert!(!connected.contains("preToolUse") && !connected.contains("BeforeTool"));
        assert_eq!(is_codex_connected(&home.path(".codex")), agent == "codex");

        assert!(home.run(&["connect", agent]).contains("already connected"));
        home.run(&["disconnect", agent, "--dry-run"]);
        assert_eq!(read(&home, file), connected);

        home.run(&["disconnect", agent]);
        assert_eq!(fs::read_dir(home.path(file).parent().unwrap()).unwrap().count(), 0, "{agent}");
        assert!(home.run(&["disconnect", agent]).contains("no hooks"));
    }
    assert!(home.fail(&["connect", "clippy"], 2).contains("opencode"));
}

#[test]
fn connecting_only_adds_and_disconnecting_restores_every_byte_even_without_the_backup() {
    for original in LAYOUTS {
        let home = Home::new();
        home.write(GEMINI, original);
        home.run(&["connect", "gemini"]);
        let connected = read(&home, GEMINI);
        let mut rest = connected.chars();
        assert!(original.chars().all(|kept| rest.any(|c| c == kept)), "{connected}");
        assert_eq!(connected.matches("|| true").count(), 5, "{connected}");
        if original.contains('\r') {
            assert_eq!(connected.matches('\n').count(), connected.matches("\r\n").count());
            assert!(connected.contains("\n\t\t\"AfterTool\"") && !connected.contains("  "));
        }

        let backup = format!("{GEMINI}.deskimp-backup");
        assert_eq!(read(&home, &backup), original);
        fs::remove_file(home.path(&backup)).unwrap();
        home.run(&["disconnect", "gemini"]);
        assert_eq!(read(&home, GEMINI), original);
    }
}

#[test]
fn a_file_of_the_users_comes_back_as_it_was_however_empty() {
    for (agent, file) in connectable().filter(|(_, file)| file.ends_with(".json")) {
        for original in ["", "{}\n", "{\n}\n", r#"{"hooks": {"stop": [ ], "AfterTool": []}}"#] {
            let home = Home::new();
            home.write(file, original);
            home.run(&["connect", agent]);
            assert!(read_json(&home, file)["hooks"].is_object());
            home.run(&["disconnect", agent]);
            assert_eq!(read(&home, file), original, "{agent}");
        }
    }
}

#[test]
fn later_edits_survive_and_no_backup_is_overwritten() {
    let home = Home::new();
    home.run(&["connect", "gemini"]);
    let edited = read(&home, GEMINI).replace("\n}\n", " /* a, */,\n  \"theme\": \"dark\"\n}\n");
    home.write(GEMINI, edited);
    home.run(&["disconnect", "gemini"]);
    let first = "{\n   /* a, */\n  \"theme\": \"dark\"\n}\n";
    assert_eq!(read(&home, GEMINI), first);

    fs::set_permissions(home.path(GEMINI), fs::Permissions::from_mode(0o600)).unwrap();
    home.run(&["connect", "gemini"]);
    home.write(GEMINI, "{\"theme\": \"light\"}");
    home.run(&["connect", "gemini"]);
    let backups = ["", "-2"].map(|number| format!("{GEMINI}.deskimp-backup{number}"));
    assert_eq!(backups.each_ref().map(|file| read(&home, file)), [first, "{\"theme\": \"light\"}"]);
    assert_eq!(home.path(&backups[0]).metadata().unwrap().permissions().mode() & 0o777, 0o600);
}

#[test]
fn the_users_codex_hooks_keep_their_positions_and_so_their_trust() {
    let home = Home::new();
    let group = |command| json!({"hooks": [{"type": "command", "command": command}]});
    home.write(CODEX, json!({"hooks": {"PermissionRequest": [group("before")]}}).to_string());
    home.run(&["connect", "codex"]);

    let mut file = read_json(&home, CODEX);
    let groups = file["hooks"]["PermissionRequest"].as_array_mut().unwrap();
    assert_eq!((&groups[0], &groups[1]["hooks"][0]["async"]), (&group("before"), &json!(true)));
    groups.push(group("after"));
    home.write(CODEX, format!("{file:#}"));
    home.run(&["disconnect", "codex"]);

    let expected = json!([group("before"), {"hooks": []}, group("after")]);
    assert_eq!(read_json(&home, CODEX), json!({"hooks": {"PermissionRequest": expected}}));
}

#[test]
fn a_file_that_we_cannot_understand_is_left_alone() {
    let broken: [&[u8]; 6] = [
        b"{\"a\": ",
        b"{\"a\": 1,}",
        b"[]",
        b"{\"hooks\": []}",
        b"{\"hooks\": {\"AfterAgent\": 1}}",
        b"{\"a\": \"\xE9\"}",
    ];
    let cases = broken.map(|content| (FILES[3], content));
    for ((agent, file), content) in cases.into_iter().chain([(FILES[4], &b"// Mine."[..])]) {
        let home = Home::new();
        home.write(file, content);
        assert!(home.fail(&["connect", agent], 1).contains(file));
        home.deskimp(&["disconnect", agent]).output().unwrap();
        assert_eq!(fs::read(home.path(file)).unwrap(), content);
        assert_eq!(fs::read_dir(home.path(file).parent().unwrap()).unwrap().count(), 1);
    }
}

#[test]
fn an_awkward_path_is_quoted_a_removed_binary_is_harmless_and_a_moved_one_is_followed() {
    let mut home = Home::new();
    let pet = MockPet::start(&home);
    let folder = home.path("it's \"a\" $HOME `id` \\ 玲");
    fs::create_dir(&folder).unwrap();
    std::os::unix::fs::symlink(env!("CARGO_BIN_EXE_deskimp"), folder.join("deskimp")).unwrap();
    home.environment.push(("PATH", folder.display().to_string()));
    home.run(&["connect", "cursor"]);

    let stop_hooks = || read_json(&home, FILES[2].1)["hooks"]["stop"].clone();
    let run_stop_hook = || {
        let shell = home.command("/bin/sh", &["-c", stop_hooks()[0]["command"].as_str().unwrap()]);
        let output = feed(shell, r#"{"status": "completed"}"#);
        assert_eq!((output.status.code(), output.stdout, output.stderr), (Some(0), vec![], vec![]));
    };
    assert!(stop_hooks().to_string().contains('玲'));
    run_stop_hook();
    assert_eq!(pet.next()["state"], "review");

    fs::remove_dir_all(folder).unwrap();
    run_stop_hook();

    home.run(&["connect", "cursor"]);
    assert_eq!(stop_hooks().as_array().unwrap().len(), 1);
    run_stop_hook();
    assert_eq!(pet.next()["state"], "review");
    home.run(&["disconnect", "cursor"]);
    assert!(!home.path(FILES[2].1).exists());
}

#[test]
fn disconnecting_keeps_a_backup_of_whatever_the_user_edited_in_our_hooks() {
    for ((agent, file), ours, theirs) in [
        (FILES[4], "timeout: 3000", "timeout: 5000"),
        (FILES[3], "hook gemini AfterAgent", "hook gemini AfterAgent; notify-send done"),
        (FILES[3], "3000", "9000"),
        (FILES[3], "\"name\"", "/* mine */ \"name\""),
        (FILES[0], "\"async\": true", "\"async\": true, \"statusMessage\": \"Mine\""),
        (FILES[2], " hook cursor stop", " --mine hook cursor stop"),
        (FILES[2], "hook cursor stop", "hook cursor stop >> ~/log"),
    ] {
        let home = Home::new();
        home.run(&["connect", agent]);
        let edited = read(&home, file).replacen(ours, theirs, 1);
        assert!(edited.contains(theirs));
        home.write(file, &edited);

        let backup = format!("{file}.deskimp-backup");
        let said = home.run(&["disconnect", agent]);
        assert!(said.contains(&format!("kept as {}.", home.path(&backup).display())), "{said}");
        assert_eq!(read(&home, &backup), edited);
    }
}

#[test]
fn connecting_again_leaves_what_the_user_added_to_a_line() {
    let home = Home::new();
    home.run(&["connect", "cursor"]);
    let edited = read(&home, FILES[2].1).replace("cursor stop", "cursor stop; notify-send done");
    home.write(FILES[2].1, &edited);
    assert!(home.run(&["connect", "cursor"]).contains("already connected"));
    assert_eq!(read(&home, FILES[2].1), edited);
}

#[test]
fn a_file_that_has_become_a_link_stays_one_and_loses_the_hooks() {
    for (agent, file) in connectable() {
        let home = Home::new();
        home.run(&["connect", agent]);
        fs::rename(home.path(file), home.path("dotfile")).unwrap();
        std::os::unix::fs::symlink(home.path("dotfile"), home.path(file)).unwrap();
        home.run(&["disconnect", agent]);
        assert!(home.path(file).is_symlink(), "{agent}");
        assert!(!read(&home, "dotfile").contains("deskimp"), "{agent}");
    }
}

#[test]
fn the_change_is_shown_without_any_of_the_users_own_text() {
    for original in [
        "{\n  \"env\": {\n    \"TOKEN\": \"hunter2\"\n  }\n}\n",
        "{\n  \"a\": 1,\n  \"token\": \"hun\\\"ter2\" // hunter2\n}\n",
        "{\n  \"pin\": 7654321 /* \"hunter2\n hunter2 */ }",
        r#"{"mcp":{"key":"hunter2"},"hooks":{"AfterTool":[{"hooks":[{"command":"x hunter2"}]}]}}"#,
    ] {
        let home = Home::new();
        home.write(GEMINI, original);
        for command in ["connect", "disconnect"] {
            let shown = home.run(&[command, "gemini"]);
            assert!(shown.contains("hook gemini AfterAgent"), "{shown}");
            assert!(!shown.contains("ter2") && !shown.contains("7654321"), "{shown}");
        }
    }
}
