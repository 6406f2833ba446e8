//! `install` from folders and sheets, and `remove`.

use std::fs;
use std::os::unix::fs::symlink;
use std::process::Stdio;

use serde_json::json;
use testkit::home::Home;

use crate::shelf::{TRASH, files, manifest, names, pet, place, png, trashed};

#[test]
fn a_clean_pet_arrives_byte_for_byte_and_alone() {
    for source in ["玲玲", "玲玲/", "./玲玲/pet.json", "玲玲/qa/.."] {
        let home = Home::new();
        place(&home, "玲玲", &pet(1));
        home.write("玲玲/qa/setup.exe", "MZ");
        home.run(&["install", source, "--use"]);
        assert!(files(&home.pet("玲玲")) == pet(1), "{source}");
        assert_eq!(names(&home.pet("")), ["玲玲"]);
        assert!(home.settings().contains("pet = \"玲玲\""));
    }
}

#[test]
fn a_bad_setting_is_warned_of_once() {
    let home = Home::new();
    home.configure("size = 'huge'\n");
    place(&home, "pip", &pet(1));
    let output = home.command(&home.program, &["install", "pip", "--use"]).output().unwrap();
    assert!(output.status.success());
    assert_eq!(String::from_utf8_lossy(&output.stderr).matches("WARN").count(), 1);
}

#[test]
fn what_codex_would_trip_on_is_mended() {
    let home = Home::new();
    let wanted = json!({"a": "é", "spriteVersionNumber": 2, "spritesheetPath": "spritesheet.png"});
    let utf16 = format!("\u{feff}{wanted}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let with = |key: &str, value: &str| {
        let mut manifest = wanted.clone();
        manifest[key] = value.into();
        manifest.to_string().into_bytes()
    };
    let cases: [(Vec<u8>, &str); 7] = [
        (format!("\u{feff}{wanted}").into(), "spritesheet.png"),
        (utf16, "SpriteSheet.PNG"),
        (r#"{"a": "é", "spritesheetPath": "spritesheet.png"}"#.into(), "spritesheet.png"),
        (with("spriteVersionNumber", "2"), "spritesheet.png"),
        (with("spritesheetPath", "spritesheet.webp"), "spritesheet.webp"),
        (with("spritesheetPath", "art\\big.png"), "art/big.png"),
        (with("spritesheetPath", "run.exe"), "run.exe"),
    ];
    for (index, (text, sheet)) in cases.into_iter().enumerate() {
        let name = format!("p{index}");
        home.write(&format!("outer/{name}/Pet.JSON"), text);
        home.write(&format!("outer/{name}/{sheet}"), png(11, 1));
        assert!(home.run(&["install", "outer"]).contains("for Codex"));
        fs::remove_dir_all(home.path("outer")).unwrap();
        assert_eq!(manifest(&home.pet(&name)), wanted, "{name}");
        assert_eq!(names(&home.pet(&name)), ["pet.json", "spritesheet.png"]);
        assert!(files(&home.pet(&name))["spritesheet.png"] == png(11, 1));
    }
}

#[test]
fn a_bare_sheet_gets_a_manifest_and_a_safe_name() {
    let home = Home::new();
    home.write("nul (1).webp", png(11, 1));
    home.run(&["install", "nul (1).webp"]);
    let wanted = json!({"spriteVersionNumber": 2, "spritesheetPath": "spritesheet.png"});
    assert_eq!(manifest(&home.pet("pet-nul")), wanted);
    for name in ["../up", "a/b", "con", ".hidden", ""] {
        assert!(home.fail(&["install", "nul (1).webp", "--name", name], 2).contains("that name"));
    }
    assert!(home.run(&["install", "nul (1).webp", "--name", "imp"]).contains("hides the built-in"));
}

#[test]
fn a_bad_source_is_explained_and_nothing_is_written() {
    let home = Home::new();
    let mut rotten = png(9, 1);
    let middle = rotten.len() / 2;
    rotten[middle..middle + 40].fill(0xAA);
    home.write("rotten.png", rotten);
    home.write("odd.png", png(5, 1));
    home.write("page.zip", "<html>");
    image::RgbaImage::new(192, 234).save(home.path("blank.png")).unwrap();
    home.write("noisy/pet.json", r#"{"spritesheetPath": "a\u001b[2J"}"#);
    home.write("secret.json", "{}");
    home.write("linked/spritesheet.png", png(9, 1));
    symlink("../secret.json", home.path("linked/pet.json")).unwrap();
    for (source, cause) in [
        ("rotten.png", "damaged"),
        ("odd.png", "is not 8 columns"),
        ("blank.png", "blank"),
        ("page.zip", "neither a zip nor an image"),
        ("noisy", "its sheet \"a [2J\" is missing"),
        ("linked", "is a link"),
        ("./boba", "No such file"),
        ("boba.zip", "No such file"),
        ("Downloads/boba", "No such file"),
        ("boba.tar.gz", "No such file"),
        ("bobba", "cannot look for"),
        ("linked", "petdex:linked"),
        ("boba/", "No such file"),
    ] {
        let complaint = home.fail(&["install", source], 1);
        assert!(complaint.contains(source) && complaint.contains(cause), "{complaint}");
    }
    assert!(!home.path(".codex").exists() && !home.path(".cache/deskimp/galleries").exists());
}

#[test]
fn only_force_replaces_and_the_old_folder_goes_to_the_trash() {
    let home = Home::new();
    let mut old = pet(1);
    old.insert("drawing.kra".into(), "hours of work".into());
    place(&home, ".codex/pets/My Pip", &old);
    place(&home, "my pip", &pet(2));

    assert!(home.fail(&["install", "my pip"], 1).contains("--force"));
    assert!(files(&home.pet("My Pip")) == old);

    home.run(&["install", "my pip", "--force"]);
    assert_eq!(names(&home.pet("")), ["My Pip"]);
    assert!(files(&home.pet("My Pip")) == pet(2) && trashed(&home) == [old]);
    let record = fs::read_to_string(home.path(TRASH).join("info/My Pip.trashinfo")).unwrap();
    let origin = format!("[Trash Info]\nPath={}\nDeletionDate=2", home.pet("My%20Pip").display());
    assert!(record.starts_with(&origin), "{record}");
}

#[test]
fn without_a_trash_nothing_is_deleted() {
    let home = Home::new();
    home.write(TRASH, "a file in the way");
    place(&home, ".codex/pets/pip", &pet(1));
    place(&home, "pip", &pet(2));
    assert!(home.run(&["install", "pip", "--force"]).contains(".deskimp-replaced/1"));
    assert!(files(&home.pet(".deskimp-replaced/1/pip")) == pet(1));
    assert!(home.fail(&["remove", "pip"], 1).contains("so it stays"));
    assert!(files(&home.pet("pip")) == pet(2));
}

#[test]
fn a_linked_pets_folder_is_followed_and_a_linked_pet_is_only_unlinked() {
    let home = Home::new();
    place(&home, "project", &pet(1));
    place(&home, "pip", &pet(2));
    fs::create_dir(home.path("synced")).unwrap();
    fs::create_dir(home.path(".codex")).unwrap();
    symlink("../synced", home.path(".codex/pets")).unwrap();
    for (name, target) in [("pip", "project"), ("twin", "project"), ("dead", "nothing")] {
        symlink(home.path(target), home.pet(name)).unwrap();
    }

    assert!(home.run(&["install", "pip", "--force"]).contains("untouched"));
    assert!(home.run(&["remove", "twin"]).contains("untouched"));
    home.run(&["remove", "dead"]);

    assert_eq!(names(&home.path("synced")), ["pip"]);
    assert!(files(&home.path("synced/pip")) == pet(2) && files(&home.path("project")) == pet(1));
    assert!(home.path(".codex/pets").is_symlink());
    assert!(home.path(TRASH).join("files/twin").is_symlink());
}

#[test]
fn remove_keeps_every_pet_in_the_trash_and_takes_only_names() {
    let home = Home::new();
    for tint in [1, 2] {
        place(&home, ".codex/pets/pip", &pet(tint));
        home.run(&["remove", "PIP"]);
    }
    assert!(trashed(&home) == [pet(1), pet(2)]);
    place(&home, ".codex/pets/pip", &pet(3));
    assert!(home.fail(&["remove", "imp"], 1).contains("built in"));
    for name in ["pi", "", ".", "..", "../pets"] {
        assert!(home.fail(&["remove", name], 1).contains("no pet named"));
    }
    assert_eq!(names(&home.pet("")), ["pip"]);
    home.run(&["use", "pip"]);
    assert!(home.run(&["remove", "pip"]).contains("settings still choose it"));
}

#[test]
fn what_is_no_pet_is_neither_removed_nor_replaced() {
    let home = Home::new();
    home.configure("pet_folders = ['~/Documents']");
    place(&home, "pip", &pet(1));
    let mine = [
        "Documents/taxes/return.pdf",
        "Documents/game/assets/spritesheet.png",
        "Documents/photos.zip",
        ".codex/pets/sketches/idle.kra",
        ".codex/pets/todo",
    ];
    mine.iter().for_each(|file| home.write(file, png(9, 1)));
    for name in ["taxes", "game", "photos.zip", "sketches"] {
        assert!(home.fail(&["remove", name], 1).contains("is no pet"), "{name}");
    }
    for name in ["sketches", "todo"] {
        let complaint = home.fail(&["install", "pip", "--force", "--name", name], 1);
        assert!(complaint.contains("is no pet"), "{complaint}");
    }
    assert!(mine.iter().all(|file| home.path(file).is_file()));

    home.write(".codex/pets/broken/pet.json", "{");
    place(&home, ".codex/pets/cloned/pet", &pet(1));
    home.write(".codex/pets/cloned/.git/HEAD", "");
    home.run(&["pack", "pip", "-o", ".codex/pets/zipped.zip"]);
    fs::create_dir(home.pet("empty")).unwrap();
    for name in ["broken", "cloned", "zipped.zip", "empty"] {
        home.run(&["remove", name]);
    }
    assert_eq!(names(&home.pet("")), ["sketches", "todo"]);
}

#[test]
fn installs_at_the_same_time_take_turns() {
    for (flags, winners) in [(&["--name", "pip"][..], 1), (&["--name", "pip", "--force"], 8)] {
        let home = Home::new();
        let pets: Vec<_> = (0..8).map(pet).collect();
        pets.iter().enumerate().for_each(|(index, pet)| place(&home, &index.to_string(), pet));
        let start = |index: usize| {
            let mut command = home.deskimp(&["install", &index.to_string()]);
            command.args(flags).stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap()
        };
        let running: Vec<_> = (0..8).map(start).collect();
        for ended in running.into_iter().map(|child| child.wait_with_output().unwrap()) {
            let complaint = String::from_utf8(ended.stderr).unwrap();
            assert!(complaint.is_empty() || complaint.contains("already there"), "{complaint}");
        }
        let mut found = trashed(&home);
        found.push(files(&home.pet("pip")));
        assert_eq!(found.len(), winners);
        assert_eq!(pets.iter().filter(|pet| found.contains(pet)).count(), winners);
        assert_eq!(names(&home.pet("")), ["pip"]);
    }
}

#[test]
fn a_bare_sheet_keeps_an_ending_that_a_repository_would_lose() {
    let home = Home::new();
    for name in ["boba-1.2", "dungeon-master"] {
        home.write(&format!("{name}.png"), crate::shelf::png(9, 1));
        home.run(&["install", &format!("{name}.png")]);
        assert!(home.pet(name).join("pet.json").is_file(), "{name}");
    }
}
