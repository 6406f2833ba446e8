//! `check --fix`: it mends once, changes nothing else, and keeps every original.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;

use serde_json::json;
use testkit::home::Home;
use testkit::test_pet;

use crate::figure::{V1, codes, paint, report, sheet};
use crate::shelf::{files, names};

#[test]
fn it_mends_everything_mechanical_at_once_and_nothing_the_second_time() {
    let (home, mut stained) = (Home::new(), sheet(11));
    paint(&mut stained, (0, 7), [0, 0, 9, 9], [0, 255, 0, 0]);
    let manifest = "\u{feff}{\r\n\t\"zeta\": [1.50, {}],\r\n\t\"displayName\": \"玲玲\"\r\n}\r\n";
    test_pet::write(&home.pet("pip/inner"), manifest, &stained);
    let before = files(&home.pet("pip/inner"));

    let first = report(&home, "pip", &["--fix"]);
    assert_eq!(first["fixed"].as_array().unwrap().len(), 5, "{first:#}");
    assert_eq!(codes(&first), [""; 0]);
    assert_eq!(files(Path::new(first["original"].as_str().unwrap())), before);
    #[cfg(unix)]
    {
        use std::os::unix::fs::PermissionsExt;
        let state = home.path(".local/state/deskimp").metadata().unwrap();
        assert_eq!(state.permissions().mode() & 0o077, 0);
    }
    assert_eq!(names(&home.pet("pip")), ["pet.json", "spritesheet.png"]);
    assert_eq!(
        fs::read_to_string(home.pet("pip/pet.json")).unwrap(),
        "{\r\n\t\"zeta\": [1.50, {}],\r\n\t\"displayName\": \"玲玲\",\r\n\t\"spriteVersionNumber\": 2,\
         \r\n\t\"spritesheetPath\": \"spritesheet.png\"\r\n}\r\n"
    );
    assert!(image::open(home.pet("pip/spritesheet.png")).unwrap().into_rgba8() == sheet(11));
    assert_eq!(home.json("list").as_array().unwrap().len(), 1 + deskimp_pets::pet::BUILT_IN.len());

    let mended = files(&home.pet("pip"));
    let second = report(&home, "pip", &["--fix"]);
    assert_eq!((&second["fixed"], &second["original"]), (&json!([]), &json!(null)));
    assert_eq!(files(&home.pet("pip")), mended);
}

#[test]
fn a_later_original_goes_beside_the_earlier() {
    let home = Home::new();
    test_pet::write(&home.pet("pip"), V1, &sheet(9));
    let kept = ["{}", "{ }"].map(|manifest| {
        home.write(".codex/pets/pip/pet.json", manifest);
        Path::new(report(&home, "pip", &["--fix"])["original"].as_str().unwrap()).join("pet.json")
    });
    assert_eq!(kept.map(|path| fs::read_to_string(path).unwrap()), ["{}", "{ }"]);
}

#[test]
fn a_lone_png_called_webp_becomes_a_pet_that_all_take() {
    let home = Home::new();
    test_pet::write(&home.path("made"), V1, &sheet(9));
    home.write(
        ".codex/pets/pip/spritesheet.webp",
        fs::read(home.path("made/spritesheet.png")).unwrap(),
    );
    let report = report(&home, "pip", &["--fix"]);
    assert_eq!(report["fixed"], json!(["manifest-name", "sheet-type"]));
    assert_eq!(report["faults"], json!([]));
    assert!(image::open(home.pet("pip/spritesheet.webp")).unwrap().into_rgba8() == sheet(9));
}

#[test]
fn text_in_an_unknown_code_page_is_left_alone() {
    let home = Home::new();
    test_pet::write(&home.pet("pip"), V1, &sheet(9));
    home.write(".codex/pets/pip/pet.json", b"{\"displayName\": \"\xC1\xE1\xC1\xE1\"}");
    let before = files(&home.pet("pip"));
    assert_eq!(codes(&report(&home, "pip", &["--fix"])), ["encoding", "sheet-path"]);
    assert_eq!(files(&home.pet("pip")), before);
}

#[test]
fn nothing_changes_if_the_original_cannot_be_kept() {
    let home = Home::new();
    test_pet::write(&home.pet("pip"), "{}", &sheet(9));
    home.write(".local/state/deskimp/originals", "a file in the way");
    let before = files(&home.pet("pip"));
    assert!(home.fail(&["check", "pip", "--fix"], 1).contains("nothing was changed"));
    assert_eq!(files(&home.pet("pip")), before);
}

#[test]
fn a_pets_folder_with_one_pet_is_not_taken_for_a_pet_too_deep() {
    let home = Home::new();
    test_pet::write(&home.pet("pip"), V1, &sheet(9));
    let all = report(&home, ".codex/pets", &["--fix"]);
    assert_eq!((&all[0]["name"], &all[0]["fixed"]), (&json!("pip"), &json!([])));
    assert_eq!(names(&home.path(".codex/pets")), ["pip"]);
}

#[test]
fn a_project_that_holds_a_sheet_is_not_taken_for_a_pet() {
    let png = deskimp_pets::workshop::sheet::encode_png(&sheet(9));
    for (holder, has_manifest, other) in [
        ("assets", false, ".DS_Store"),
        ("assets", false, "README.md"),
        ("assets", true, "README.md"),
        ("assets", true, ".git/HEAD"),
        ("", false, "main.py"),
    ] {
        let home = Home::new();
        home.write(&format!("game/{other}"), "mine");
        home.write(&format!("game/{holder}/spritesheet.webp"), &png);
        if has_manifest {
            home.write("game/assets/pet.json", "{}");
        }
        fs::create_dir_all(home.pet("")).unwrap();
        symlink(home.path("game"), home.pet("linked")).unwrap();
        let holder = home.path("game").join(holder);
        let look = || (names(&home.path("game")), files(&holder));
        let before = look();
        for typed in ["./game", "linked"] {
            let complaint = home.fail(&["check", typed, "--fix"], 1);
            assert!(complaint.contains("not a pet's own folder"), "{other}: {complaint}");
            assert!(!home.run(&["check", typed]).contains("--fix"), "{other}");
            assert!(look() == before, "{other}");
        }
    }
}

#[test]
fn a_pet_unzipped_too_deep_moves_up_beside_its_readme() {
    let home = Home::new();
    home.write(".codex/pets/pip/LICENSE", "theirs");
    home.write("Downloads/pip/__MACOSX/._pip", "");
    for (folder, other) in [(".codex/pets/pip", "LICENSE"), ("Downloads/pip", "__MACOSX")] {
        test_pet::write(&home.path(folder).join("pip"), V1, &sheet(9));
        assert_eq!(report(&home, folder, &["--fix"])["fixed"], json!(["too-deep"]));
        assert_eq!(names(&home.path(folder)), [other, "pet.json", "spritesheet.png"]);
    }
}
