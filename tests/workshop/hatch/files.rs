//! What `hatch` refuses, and what it leaves alone.

use std::fs;

use image::RgbaImage;
use testkit::home::Home;
use testkit::strips::{GREENS, STRIPS, cells, line_up, spoil};

use super::{IMP, save, save_rows};
use crate::shelf::{backup_named_in, files, names, trashed};

#[test]
fn every_bad_strip_is_named_at_once_and_a_miscount_is_shown() {
    let home = Home::new();
    let strip = |count: usize| line_up(&cells(&IMP, 9)[..count], &[30]);
    save(&home, "idle", &strip(5));
    save(&home, "waving", &strip(5));
    save(&home, "running-left", &RgbaImage::new(1, 1));
    home.write("art/jumping.jpg", spoil(&strip(5), 1.0, [255; 3]));
    home.write("art/failed.jpg", &spoil(&strip(8), 1.0, GREENS[0])[..9000]);
    home.write("art/review.png", "<html>Please sign in</html>");
    home.write("art/found-in-idle.png", "mine");

    let complaint = home.fail(&["hatch", "art", "--from", "imp"], 1);
    for expected in [
        "idle.png: idle needs 6 poses, and it has 5",
        "waving.png: waving needs 4 poses, and it has 5",
        "running-left needs 8 poses, and it has 0",
        "\n  5: ",
        "found-in-idle-2.png",
        "jumping.jpg: its background is neither",
        "failed.jpg: the file is cut short",
        "review.png: it is not a PNG",
    ] {
        assert!(complaint.contains(expected), "{expected}: {complaint}");
    }
    assert_eq!(home.fail(&["hatch", "art", "--from", "imp"], 1), complaint);
    assert_eq!(fs::read(home.path("art/found-in-idle.png")).unwrap(), b"mine");
    let marked = image::open(home.path("art/found-in-waving.png")).unwrap().into_rgba8();
    assert!(marked.dimensions() == strip(5).dimensions() && marked != strip(5));
    assert!(!home.path("art/imp").exists());
}

#[test]
fn missing_and_doubled_strips_are_named() {
    let home = Home::new();
    assert!(home.fail(&["hatch", "art"], 1).contains("--init"));
    save_rows(&home, &[0, 2, 3, 4, 5, 6]);
    assert!(home.fail(&["hatch", "art"], 1).contains("no strip for running, review;"));
    fs::copy(home.path("art/idle.png"), home.path("art/Idle.webp")).unwrap();
    assert!(home.fail(&["hatch", "art"], 1).contains("are both the idle strip"));
}

#[test]
fn nothing_is_replaced_without_force() {
    let home = Home::new();
    save_rows(&home, &[3]);
    home.write("out/pet.json", "mine");
    home.write("out/notes.txt", "mine");
    let command = ["hatch", "art", "--from", "imp", "-o", "out", "--force"];
    assert!(home.fail(&command[..6], 1).contains("add --force"));
    assert_eq!(fs::read(home.path("out/pet.json")).unwrap(), b"mine");
    assert_eq!(backup_named_in(&home.run(&command))["pet.json"], b"mine");
    home.run(&["check", "out", "--strict"]);
    assert_eq!(fs::read(home.path("out/notes.txt")).unwrap(), b"mine");
}

#[test]
fn init_writes_a_prompt_for_each_strip_and_keeps_edits() {
    let home = Home::new();
    let read = |name: &str| fs::read_to_string(home.path("new/pip").join(name)).unwrap();
    home.run(&["hatch", "--init", "new/pip"]);
    home.run(&["hatch", "--init", "new/pip"]);
    for (name, count) in STRIPS {
        assert!(read(&format!("prompts/{name}.txt")).contains(&format!("exactly {count} times")));
        assert!(read("checklist.md").contains(&format!("{count} poses, as `{name}.png`")));
    }
    for gaze in ["prompts/look-row-9.txt", "prompts/look-row-10.txt"].map(read) {
        assert!(gaze.contains("pupils must move") && gaze.contains("no eyelids"), "{gaze}");
    }
    assert!(read("prompts/idle.txt").contains("from this conversation"));
    assert!(read("checklist.md").contains("the strips need no upload"));
    assert!(home.fail(&["hatch", "new/pip"], 1).contains("holds no strips"));
    home.write("new/pip/prompts/character.txt", "A newt");
    assert!(home.fail(&["hatch", "--init", "new/pip"], 1).contains("--force"));
    assert_eq!(read("prompts/character.txt"), "A newt");
    let said = home.run(&["hatch", "--init", "new/pip", "--force"]);
    let backup = said.lines().last().unwrap().split_once(" in ").expect(&said).1;
    assert_eq!(fs::read_to_string(format!("{backup}/prompts/character.txt")).unwrap(), "A newt");
    assert!(read("prompts/character.txt").contains("DESCRIBE"));
    home.fail(&["hatch", "--init", "new/pip", "--install"], 2);
}

#[test]
fn installing_never_replaces_the_strips() {
    let home = Home::new();
    home.write(".codex/pets/pip/art/waving.png", "mine");
    let command = ["hatch", ".codex/pets/pip/art", "--name", "pip", "--install", "--force"];
    assert!(home.fail(&command, 1).contains("strips and all"));
    fs::rename(home.pet("pip"), home.pet("PIP")).unwrap();
    let command = ["hatch", ".codex/pets/PIP/art", "--name", "pip", "--install", "--force"];
    assert!(home.fail(&command, 1).contains("strips and all"));
}

#[test]
fn hatching_over_an_installed_pet_keeps_the_old_one_where_it_says() {
    let home = Home::new();
    save_rows(&home, &[3]);
    home.run(&["pack", "imp", "-o", "pip.zip"]);
    home.run(&["install", "pip.zip"]);
    let old = files(&home.pet("pip"));
    let hatch = |output, flags: &[&'static str]| {
        [&["hatch", "art", "--from", "pip", "--name", "pip", "-o", output], flags].concat()
    };
    let complaint = home.fail(&hatch(".codex/pets/pip/out", &["--install", "--force"]), 1);
    assert!(complaint.contains("output and all") && files(&home.pet("pip")) == old, "{complaint}");

    let said = home.run(&hatch(".codex/pets/pip", &["--install", "--force"]));
    assert!(said.contains("is in the trash") && trashed(&home) == [old], "{said}");

    // The second time the files are hatch's own, but they are also its input.
    for row in [4, 5] {
        save_rows(&home, &[row]);
        let old = files(&home.pet("pip"));
        assert!(home.fail(&hatch(".codex/pets/pip", &[]), 1).contains("--force"));
        let kept = backup_named_in(&home.run(&hatch(".codex/pets/pip", &["--force"])));
        assert!(kept["spritesheet.webp"] == old["spritesheet.webp"]);
    }
}

#[test]
fn its_own_unchanged_files_are_replaced_without_force() {
    let home = Home::new();
    let command = ["hatch", "art", "--from", "imp"];
    let sheets = [3, 4].map(|row| {
        save_rows(&home, &[row]);
        assert!(!home.run(&command).contains("kept"));
        fs::read(home.path("art/imp/spritesheet.webp")).unwrap()
    });
    assert!(sheets[0] != sheets[1]);
    home.write("art/imp/spritesheet.webp", "retouched");
    assert!(home.fail(&command, 1).contains("spritesheet.webp exists"));

    for count in [3, 5] {
        save(&home, "waving", &line_up(&cells(&IMP, 9)[..count], &[30]));
        home.fail(&command, 1);
    }
    assert_eq!(
        names(&home.path("art")),
        ["found-in-waving.png", "imp", "jumping.png", "waving.png"]
    );
}

#[test]
fn a_redrawn_pet_keeps_its_display_name_unless_it_is_named() {
    let home = Home::new();
    save_rows(&home, &[3]);
    home.write("art/waving.gif", "GIF89a, as a preview leaves it");
    home.write("art/idle.gif", "GIF89a, as a preview leaves it");
    for (flags, expected) in [(&[][..], "Imp"), (&["--name", "pip", "--force"], "pip")] {
        home.run(&[&["hatch", "art", "--from", "imp", "-o", "out"], flags].concat());
        assert_eq!(crate::shelf::manifest(&home.path("out"))["displayName"], expected);
    }
}
