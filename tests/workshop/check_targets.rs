//! `check` on a zip, a bare sheet, and a folder of pets.

use std::fs;
use std::io::{Cursor, Write};
use std::os::unix::fs::symlink;
use std::path::Path;

use deskimp_pets::workshop::sheet::encode_png;
use serde_json::{Value, json};
use testkit::home::Home;
use testkit::test_pet::{self, small_sheet};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use crate::figure::{V1, codes, paint, report, sheet};
use crate::shelf::{files, names, png};

fn zip(entries: &[(&str, &[u8])]) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    let options = SimpleFileOptions::DEFAULT.compression_method(CompressionMethod::Stored);
    for (name, content) in entries {
        zip.start_file(name, options).unwrap();
        zip.write_all(content).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

/// One field of each pet's report.
fn each(all: &Value, field: &str) -> Value {
    all.as_array().unwrap_or_else(|| panic!("{all:#}")).iter().map(|it| it[field].clone()).collect()
}

#[test]
fn a_zip_gets_the_same_report_as_its_folder() {
    let (home, png) = (Home::new(), png(11, 1));
    for manifest in [V1, "\u{feff}{}", "{", r#"{"spritesheetPath": "../spritesheet.png"}"#] {
        let entries = [("pip/pet.json", manifest.as_bytes()), ("pip/spritesheet.png", &png)];
        entries.iter().for_each(|(name, content)| home.write(name, content));
        home.write("pip.zip", zip(&entries));
        let (zipped, unzipped) = (report(&home, "pip.zip", &[]), report(&home, "./pip", &[]));
        let own =
            |report| Vec::from_iter(codes(report).into_iter().filter(|&it| it != "not-installed"));
        assert_eq!(own(&zipped), own(&unzipped), "{manifest}");
        for field in ["name", "version", "ok", "strict", "verdicts"] {
            assert_eq!(zipped[field], unzipped[field], "{manifest}: {field}");
        }
    }
}

#[test]
fn what_pack_writes_passes_and_a_zip_is_never_changed() {
    let home = Home::new();
    home.run(&["pack", "fox"]);
    home.run(&["check", "fox.zip", "--strict", "--fix"]);

    let faulty = zip(&[("pet.json", b"{}"), ("spritesheet.png", &png(9, 1))]);
    home.write("pip.zip", &faulty);
    assert!(!home.run(&["check", "pip.zip"]).contains("--fix"));
    assert!(home.fail(&["check", "pip.zip", "--fix"], 1).contains("install or unzip"));
    assert_eq!(fs::read(home.path("pip.zip")).unwrap(), faulty);
}

#[test]
fn a_file_that_is_no_pet_says_why() {
    let (home, good) = (Home::new(), png(9, 1));
    let whole = zip(&[("spritesheet.png", &good)]);
    for (name, content, code, cause) in [
        ("cut.zip", &whole[..whole.len() / 2], "not-a-pet", "cut short"),
        ("other.zip", &zip(&[("notes.txt", b"")]), "not-a-pet", "no pet.json"),
        ("notes.txt", b"hello", "not-a-pet", "neither a zip nor an image"),
        ("cut.png", &good[..good.len() / 2], "bad-sheet", "cut.png"),
    ] {
        home.write(name, content);
        assert_eq!(codes(&report(&home, name, &["--fix"])), [code], "{name}");
        let complaint = home.fail(&["check", name], 1);
        assert!(complaint.contains(cause), "{complaint}");
    }
}

#[test]
fn a_bare_sheet_needs_no_manifest_and_is_fixed_where_it_lies() {
    let (home, mut rimmed) = (Home::new(), sheet(11));
    paint(&mut rimmed, (0, 0), [55, 120, 1, 60], [255, 0, 255, 255]);
    let before = encode_png(&rimmed);
    home.write("Downloads/setup.exe", "");
    for name in ["pip.png", "spritesheet.png"] {
        let typed = format!("Downloads/{name}");
        home.write(&typed, &before);
        assert_eq!(codes(&report(&home, &typed, &[])), ["key-fringe", "not-installed"]);
        let fixed = report(&home, &typed, &["--fix"]);
        assert_eq!((&fixed["version"], &fixed["strict"]), (&json!(2), &json!(true)));
        assert_eq!(files(Path::new(fixed["original"].as_str().unwrap()))[name], before);
        assert!(image::open(home.path(&typed)).unwrap().into_rgba8() == sheet(11));
    }
    assert_eq!(names(&home.path("Downloads")), ["pip.png", "setup.exe", "spritesheet.png"]);
}

#[test]
fn every_pet_in_a_folder_is_checked_and_the_worst_decides_the_exit_code() {
    let (home, small) = (Home::new(), small_sheet(9));
    for folder in ["all/a", "all/copy", "elsewhere"] {
        test_pet::write(&home.path(folder), V1, &small);
    }
    test_pet::write(&home.path("all/more/deep"), r#"{"id": "deep"}"#, &small_sheet(11));
    symlink(home.path("elsewhere"), home.path("all/linked")).unwrap();
    home.write("all/z.zip", zip(&[("pet.json", V1.as_bytes()), ("spritesheet.png", &png(9, 1))]));
    home.write("all/docs/readme.md", "");
    assert_eq!(
        each(&report(&home, "all", &[]), "name"),
        json!(["a", "copy", "linked", "deep", "z"])
    );
    assert!(home.run(&["check", "all"]).contains("Pets: 5. Playable: 5."));
    assert!(home.fail(&["check", "all", "--strict"], 1).contains("5 of 5"));

    home.write("all/b/pet.json", "{");
    assert!(home.fail(&["check", "all", "--fix"], 1).contains("1 of 6 can't be played"));
    assert!(!codes(&report(&home, "all/more/deep", &[])).contains(&"version"));
}

#[test]
fn a_zip_of_several_pets_lists_the_broken_ones_too() {
    let home = Home::new();
    let (a, b) = (png(9, 1), png(9, 2));
    let entries: [(_, &[u8]); 5] = [
        ("pets/a/pet.json", V1.as_bytes()),
        ("pets/a/spritesheet.png", &a),
        ("pets/b/pet.json", b"{"),
        ("pets/b/spritesheet.png", &b),
        ("pets/c/pet.json", V1.as_bytes()),
    ];
    home.write("all.zip", zip(&entries));
    let all = report(&home, "all.zip", &[]);
    assert_eq!(each(&all, "name"), json!(["a", "b", "c"]));
    assert_eq!(each(&all, "ok"), json!([true, false, false]));
}

#[test]
fn fixing_a_folder_leaves_a_projects_own_sheet_alone() {
    let home = Home::new();
    home.write("game/assets/spritesheet.png", png(9, 1));
    home.write("game/src/main.py", "");
    assert_eq!(report(&home, "game", &["--fix"])["fixed"], json!([]));
    assert_eq!(names(&home.path("game/assets")), ["spritesheet.png"]);
}

#[test]
fn a_pets_file_means_that_pet_even_if_it_is_a_spare_manifest_or_the_pet_is_broken() {
    let (home, mut rimmed) = (Home::new(), sheet(9));
    paint(&mut rimmed, (0, 0), [55, 120, 1, 60], [255, 0, 255, 255]);
    test_pet::write(&home.path("pip"), V1, &rimmed);
    home.write("pip/avatar.json", V1);
    home.run(&["check", "pip/avatar.json", "--fix"]);
    assert_eq!(fs::read_to_string(home.path("pip/avatar.json")).unwrap(), V1);

    home.write("pip/pet.json", "{");
    fs::remove_file(home.path("pip/avatar.json")).unwrap();
    assert!(home.fail(&["check", "pip/spritesheet.png"], 1).contains("can't be played"));
}

#[test]
fn no_pet_in_a_folder_is_passed_over_in_silence() {
    let home = Home::new();
    test_pet::write(&home.path("all/a"), V1, &small_sheet(9));
    home.write("all/z.zip", zip(&[("pet.json", V1.as_bytes()), ("spritesheet.png", &png(9, 1))]));
    assert_eq!(each(&report(&home, "all", &[]), "name"), json!(["a", "z"]));

    home.write("all/pets/x/pet.json", V1);
    symlink("gone.png", home.path("all/pets/x/spritesheet.png")).unwrap();
    assert!(home.fail(&["check", "all"], 1).contains("1 of 3 can't be played"));
}

#[test]
fn a_zip_with_too_many_bytes_of_manifests_is_refused() {
    let (home, manifest) = (Home::new(), format!("{{}}{}", " ".repeat(1_000_000)));
    let names: Vec<_> = (0..40).map(|number| format!("p{number}/pet.json")).collect();
    let entries: Vec<_> = names.iter().map(|name| (name.as_str(), manifest.as_bytes())).collect();
    home.write("all.zip", zip(&entries));
    assert!(home.fail(&["check", "all.zip"], 1).contains("manifests take over 32 MB"));
}
