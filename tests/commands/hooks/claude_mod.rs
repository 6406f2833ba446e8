//! Installing and removing Claude Code's mod, and the commands that it runs.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use testkit::home::Home;

const SETTINGS: &str = ".claude/settings.json";
const FOLDER: &str = ".claude/skills/deskimp-mod";
const SCRIPT: &str = ".claude/skills/deskimp-mod/hooks/register.js";
const MODULES: &str = ".claude/skills/deskimp-mod/hooks/hooks.json";
const MANIFEST: &str = ".claude/skills/deskimp-mod/.claude-plugin/plugin.json";

fn read(home: &Home, file: &str) -> String {
    fs::read_to_string(home.path(file)).unwrap()
}

fn names_in(home: &Home, folder: &str) -> Vec<String> {
    let entries = fs::read_dir(home.path(folder)).unwrap();
    let mut names: Vec<_> =
        entries.map(|it| it.unwrap().file_name().display().to_string()).collect();
    names.sort();
    names
}

fn connected() -> Home {
    let home = Home::new();
    home.run(&["connect", "claude"]);
    home
}

#[test]
fn the_mod_comes_and_goes_with_the_hook_and_leaves_no_folder() {
    let home = Home::new();
    let planned = home.run(&["connect", "claude", "--dry-run"]);
    assert!(!home.path(".claude").exists());
    assert!(home.run(&["connect", "claude"]).contains("needs Claude Code 2.1."));
    for file in [SETTINGS, SCRIPT, MODULES, MANIFEST] {
        assert!(planned.contains(&format!("+++ {}\n", home.path(file).display())), "{planned}");
        assert!(read(&home, file).lines().all(|line| planned.contains(&format!("+{line}\n"))));
    }
    assert!(read(&home, SCRIPT).contains(&format!("const program = {:?};", home.program)));
    assert!(home.run(&["connect", "claude"]).contains("already connected"));
    assert!(home.check("claude hook").starts_with("connected"));

    assert_eq!(
        home.run(&["disconnect", "claude", "--dry-run"]).matches("+++ /dev/null").count(),
        4
    );
    assert!(home.path(MANIFEST).exists());
    home.run(&["disconnect", "claude"]);
    assert_eq!(names_in(&home, ".claude"), [""; 0]);

    // This time the skills folder is the user's.
    fs::create_dir(home.path(".claude/skills")).unwrap();
    home.run(&["connect", "claude"]);
    home.run(&["disconnect", "claude"]);
    assert_eq!(names_in(&home, ".claude/skills"), [""; 0]);
}

#[test]
fn a_missing_or_outdated_part_is_noticed_and_mended_with_no_backup() {
    for lost in [SETTINGS, SCRIPT, MANIFEST, ""] {
        let home = connected();
        let script = read(&home, SCRIPT);
        match lost {
            "" => home.write(SCRIPT, script.replace(&home.program, "/old/deskimp")),
            _ => fs::remove_file(home.path(lost)).unwrap(),
        }
        assert!(home.check("claude hook").contains("out of date"), "{lost}");
        home.run(&["connect", "claude"]);
        assert!(home.check("claude hook").starts_with("connected"), "{lost}");
        assert_eq!(read(&home, SCRIPT), script);
        assert_eq!(names_in(&home, ".claude"), ["settings.json", "skills"]);
    }
}

#[test]
fn an_edited_file_is_kept_in_a_named_backup_and_never_printed() {
    for command in ["connect", "disconnect"] {
        for (file, name) in [(SCRIPT, "register.js"), (MODULES, "hooks.json")] {
            let home = connected();
            let edited = read(&home, file) + "// hunter2\n";
            home.write(file, &edited);
            let said = home.run(&[command, "claude"]);
            let backup = format!(".claude/deskimp-mod-{name}.deskimp-backup");
            assert!(said.contains(&backup) && !said.contains("hunter2"), "{said}");
            assert_eq!(read(&home, &backup), edited);
            assert_eq!(home.path(FOLDER).exists(), command == "connect");
        }
    }
}

#[test]
fn the_users_own_files_stay() {
    let home = Home::new();
    home.write(".claude/skills/pet/SKILL.md", "Mine");
    home.write(MANIFEST, r#"{"name": "mine"}"#);
    let complaint = home.fail(&["connect", "claude"], 1);
    assert!(complaint.contains(MANIFEST) && complaint.contains("did not write"), "{complaint}");
    assert!(home.run(&["disconnect", "claude"]).contains("no hooks"));
    assert_eq!(read(&home, MANIFEST), r#"{"name": "mine"}"#);
    assert!(!home.path(SETTINGS).exists() && !home.path(SCRIPT).exists());

    fs::remove_file(home.path(MANIFEST)).unwrap();
    home.run(&["connect", "claude"]);
    home.write(&format!("{FOLDER}/notes.txt"), "Mine");
    assert!(home.run(&["disconnect", "claude"]).contains("deskimp-mod stays"));
    assert_eq!(names_in(&home, FOLDER), ["notes.txt"]);
    assert_eq!(read(&home, ".claude/skills/pet/SKILL.md"), "Mine");
}

#[test]
fn a_read_only_file_stops_the_whole_edit() {
    let home = connected();
    fs::set_permissions(home.path(SCRIPT), fs::Permissions::from_mode(0o444)).unwrap();
    assert!(home.fail(&["disconnect", "claude"], 1).contains("register.js is read-only"));
    assert!(home.check("claude hook").starts_with("connected"));
}

#[test]
fn links_are_written_through_and_what_they_lead_to_stays() {
    let home = Home::new();
    fs::create_dir_all(home.path("dotfiles/skills")).unwrap();
    fs::create_dir(home.path(".claude")).unwrap();
    symlink(home.path("dotfiles/skills"), home.path(".claude/skills")).unwrap();
    home.run(&["connect", "claude"]);
    let script = read(&home, SCRIPT);
    home.write("dotfiles/pet.js", script.replace(&home.program, "/old/deskimp"));
    fs::remove_file(home.path(SCRIPT)).unwrap();
    symlink(home.path("dotfiles/pet.js"), home.path(SCRIPT)).unwrap();

    home.run(&["connect", "claude"]);
    assert!(home.path(SCRIPT).is_symlink());
    assert!(home.run(&["disconnect", "claude"]).contains("dotfiles/pet.js, which stays"));
    assert_eq!(read(&home, "dotfiles/pet.js"), script);
    assert_eq!(names_in(&home, ".claude/skills"), [""; 0]);
}

#[test]
fn with_no_pet_the_mods_commands_end_and_say_why() {
    let home = Home::new();
    assert_eq!(home.run(&["claude-mod", "pet", "--", "hide"]), "No pet is running.\n");
    assert!(home.fail(&["claude-mod", "pet", "--", "--help"], 1).contains("--help"));
    assert!(home.fail(&["claude-mod", "pet", "--", ""], 1).contains("display"));
    // Its input is closed, as when Claude Code has been killed.
    assert_eq!(home.run(&["claude-mod", "listen"]), "");
}
