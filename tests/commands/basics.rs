//! The command line with no display and no pet running.

use serde_json::json;
use testkit::home::Home;
use testkit::test_pet;
use testkit::test_pet::small_sheet;

#[test]
fn list_shows_every_folder_once_and_broken_pets_do_not_stop_the_others() {
    let home = Home::new();
    home.configure("pet_folders = ['~/mine']");
    test_pet::write_v2(&home.pet("pip"), 0);
    for folder in [
        ".petdex/pets/pip",
        ".petdex/pets/dex",
        ".codex/avatars/old",
        "mine/listed",
        ".codex/pets/garbled",
        ".codex/pets/.git",
    ] {
        test_pet::write(&home.path(folder), "{}", &small_sheet(9));
    }
    let mut sheet = std::fs::read(home.pet("garbled/spritesheet.png")).unwrap();
    sheet[100..200].fill(7);
    home.write(".codex/pets/garbled/spritesheet.png", sheet);
    home.write(".codex/pets/new.zip", "PK");
    home.write(".codex/pets/notes.txt", "");

    let list = home.json("list");
    let summary: Vec<_> = list
        .as_array()
        .unwrap()
        .iter()
        .map(|pet| (pet["name"].as_str().unwrap(), pet["ok"] == true))
        .collect();
    let expected = [
        ("axolotl", true),
        ("crab", true),
        ("dex", true),
        ("fox", true),
        ("garbled", false),
        ("imp", true),
        ("jelly", true),
        ("listed", true),
        ("new.zip", false),
        ("old", true),
        ("pip", true),
        ("puffin", true),
        ("shroom", true),
        ("sprig", true),
        ("tinbot", true),
    ];
    assert_eq!(summary, expected);
    let pip = json!({"name": "pip", "display_name": "pip", "path": home.pet("pip"), "version": 2, "ok": true, "problem": null, "notes": []});
    assert_eq!(list[10], pip);
    assert!(list[4]["problem"].as_str().unwrap().contains("spritesheet.png: the image is damaged"));
    assert!(home.run(&["list"]).contains("it is still zipped; unzip it"));
}

#[test]
fn list_and_doctor_do_not_vouch_for_sheets_that_they_did_not_decode() {
    let (home, sheet) = (Home::new(), small_sheet(9));
    (0..51).for_each(|n| test_pet::write(&home.pet(&format!("a{n}")), "{}", &sheet));
    assert!(home.json("list")[0]["notes"].to_string().contains("was not decoded"));
    assert!(home.check("pets").contains("only the sheets' headers were read"));
}

#[test]
fn use_works_with_no_pet_running_and_honours_codex_home() {
    let mut home = Home::new();
    home.environment.push(("CODEX_HOME", home.path("codex").display().to_string()));
    test_pet::write(&home.path("codex/pets/pip"), r#"{"displayName": "Pippin"}"#, &small_sheet(9));
    home.write("codex/pets/empty/pet.json", "{}");
    home.configure("# Mine.\npet = 'imp' # for now\n");

    assert!(home.fail(&["use", "nobody"], 1).contains("no pet named \"nobody\""));
    assert!(home.fail(&["use", "empty"], 1).contains("the sheet is missing"));
    home.run(&["use", "pippin"]);
    assert_eq!(home.settings(), "# Mine.\npet = \"pip\" # for now\n");
}

#[test]
fn with_no_display_or_no_pet_a_command_says_so() {
    let home = Home::new();
    assert!(home.fail(&[], 1).contains("there is no display"));
    for command in [
        "show",
        "hide",
        "toggle",
        "quit",
        "status",
        "dismiss",
        "size +8",
        "move -1 2",
        "state working",
    ] {
        assert!(
            home.fail(&command.split(' ').collect::<Vec<_>>(), 1).contains("no pet is running"),
            "{command}"
        );
    }
    home.write(".gemini/settings.json", "{}");
    let checks = home.json("doctor");
    let missing: Vec<_> = checks
        .as_array()
        .unwrap()
        .iter()
        .filter(|check| check["ok"] == false)
        .map(|check| &check["name"])
        .collect();
    assert_eq!(missing, ["pet", "display", "gemini", "tray"]);
}

#[test]
fn bad_usage_exits_with_two() {
    let home = Home::new();
    for command in [
        "size 47",
        "size big",
        "move 1",
        "move reset 1",
        "state asleep",
        "--renderer metal",
        "dance",
    ] {
        assert!(
            home.fail(&command.split(' ').collect::<Vec<_>>(), 2).starts_with("error:"),
            "{command}"
        );
    }
}

#[test]
fn a_start_that_fails_is_logged_and_a_command_that_fails_is_not() {
    let home = Home::new();
    let log = home.path(".local/state/deskimp/deskimp.log");
    home.fail(&["show"], 1);
    assert!(home.check("log").contains("not there until") && !log.exists());

    let complaint = home.fail(&[], 1);
    let logged = std::fs::read_to_string(&log).unwrap();
    assert!(logged.ends_with(&complaint.replace("deskimp: ", "ERROR ")), "{logged}");

    std::fs::remove_file(&log).unwrap();
    std::fs::create_dir(&log).unwrap();
    assert_eq!(home.fail(&[], 1), complaint);
    assert!(home.check("log").starts_with("cannot write"));
}

#[test]
fn help_starts_with_the_common_commands() {
    let home = Home::new();
    for word in ["-h", "--help", "help"] {
        let page = home.run(&[word]);
        assert!(page.contains("\n\nCommon commands:\n  start        Start the pet"), "{page}");
        assert!(page.contains("--renderer") && !page.contains("ask-start"), "{page}");
    }
    assert!(!home.run(&["help", "remote"]).contains("Common commands"));
}

#[test]
fn completions_and_man_pages_have_the_public_commands_alone() {
    let home = Home::new();
    for shell in ["bash", "zsh", "fish", "elvish", "PowerShell"] {
        let script = home.run(&["completions", shell]);
        assert!(script.contains("hatch") && script.contains("renderer"), "{shell}");
        assert!(!script.contains("ask-start") && !script.contains("man-pages"), "{shell}");
    }
    home.run(&["man-pages", "man"]);
    let page = |name: &str| std::fs::read_to_string(home.path("man").join(name));
    assert!(page("deskimp.1").unwrap().contains("deskimp\\-hatch(1)"));
    assert!(page("deskimp-check.1").unwrap().contains("strict"));
    assert!(page("deskimp-ask-start.1").is_err());
}
