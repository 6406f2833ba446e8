//! Pets as people really make them, and the reasons given for those that can't be played.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;

use deskimp_core::model::geometry::{Point, Size};
use deskimp_core::model::scene::Filter;
use deskimp_pets::pet::catalog::{Catalog, Entry};
use deskimp_pets::pet::row::Row;
use deskimp_pets::pet::{Animations, BUILT_IN, Pet, Problem};
use image::{Rgba, RgbaImage};
use testkit::test_pet;
use testkit::test_pet::{frames, small_sheet};

/// Writes a pet, lets `alter` at its folder, and loads it all the way.
fn load(manifest: &str, sheet: &RgbaImage, alter: impl FnOnce(&Path)) -> Result<Pet, Problem> {
    let root = tempfile::tempdir().unwrap();
    let folder = root.path().join("pip");
    test_pet::write(&folder, manifest, sheet);
    alter(&folder);
    let pet = Entry::open(&folder).pet?;
    pet.cut_frames(&pet.decode()?.pixels, 112)?;
    Ok(pet)
}

fn rename(folder: &Path, from: &str, to: &str) {
    fs::create_dir_all(folder.join(to).parent().unwrap()).unwrap();
    fs::rename(folder.join(from), folder.join(to)).unwrap();
}

fn cells(animations: &Animations, row: Row) -> Vec<usize> {
    animations[row].frames.iter().map(|frame| frame.cell).collect()
}

#[test]
fn the_sheet_is_found_whatever_it_is_called_or_claims_to_be() {
    for (manifest, file) in [
        ("{}", "spritesheet.webp"),
        ("{}", "SpriteSheet.PNG"),
        (r#"{"spritesheetPath": "gone.webp"}"#, "spritesheet.png"),
        (r#"{"spritesheetPath": null, "spritesheet": "pip.webp"}"#, "pip.png"),
        (r#"{"Spritesheet_Path": ".\\art\\..\\art\\Pip.png"}"#, "art/pip.png"),
        (r#"{"spritesheetPath": 7}"#, "spritesheet.png"),
    ] {
        let pet = load(manifest, &small_sheet(9), |folder| rename(folder, "spritesheet.png", file));
        assert!(pet.unwrap().sheet_path.unwrap().ends_with(file), "{manifest}");
    }
}

#[test]
fn the_manifest_is_read_however_it_was_saved_and_wherever_it_was_unzipped() {
    let text = "\u{feff}{\r\n\"name\": \"玲 玲\"\r\n}";
    let utf16: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let alterations: [&dyn Fn(&Path); 5] = [
        &|_| {},
        &|folder| fs::write(folder.join("pet.json"), &utf16).unwrap(),
        &|folder| rename(folder, "pet.json", "avatar.json"),
        &|folder| {
            fs::create_dir(folder.join("__MACOSX")).unwrap();
            ["pet.json", "spritesheet.png"]
                .iter()
                .for_each(|file| rename(folder, file, &format!("pip/{file}")));
        },
        &|folder| {
            for file in ["pet.json", "spritesheet.png"] {
                rename(folder, file, &format!("../dotfiles/{file}"));
                symlink(format!("../dotfiles/{file}"), folder.join(file)).unwrap();
            }
        },
    ];
    for alter in alterations {
        assert_eq!(
            load(text, &small_sheet(9), alter).unwrap().display_name.as_deref(),
            Some("玲 玲")
        );
    }
}

#[test]
fn proportions_outrank_the_declared_version() {
    for (declared, cell, rows, version, notes) in [
        ("null", (96, 104), 11, 2, 0),
        ("\"2\"", (24, 26), 11, 2, 0),
        ("1", (24, 26), 11, 2, 1),
        ("2", (32, 32), 9, 1, 1),
    ] {
        let pet = load(
            &format!("{{\"spriteVersionNumber\": {declared}}}"),
            &test_pet::sheet(cell, 8, rows, 0),
            |_| {},
        )
        .unwrap();
        assert_eq!((pet.grid.version(), pet.notes.len()), (version, notes), "{declared}");
        assert_eq!(pet.grid.cell, Size::new(cell.0 as i32, cell.1 as i32));
    }
}

#[test]
fn the_per_row_shape_is_honoured_as_a_map_or_a_list() {
    for animations in [
        r#"{"idle": {"row": 1, "frames": 4, "fps": 5}, "jumping": {"row": 0, "frames": 9}}"#,
        r#"[{"name": "idle", "row": 1, "frames": 4, "fps": 5}, {"name": "jump", "row": 0, "frames": 6}, 3]"#,
    ] {
        let manifest =
            format!(r#"{{"frameWidth": 64, "frameHeight": 64, "animations": {animations}}}"#);
        let pet = load(&manifest, &test_pet::sheet((64, 64), 6, 3, 0), |_| {}).unwrap();
        assert_eq!(cells(&pet.animations, Row::Idle), [6, 7, 8, 9]);
        assert_eq!(pet.animations[Row::Idle].frames[0].duration.as_millis(), 200);
        assert_eq!(cells(&pet.animations, Row::Jumping), [0, 1, 2, 3, 4, 5]);
        assert_eq!(cells(&pet.animations, Row::RunningLeft), [12, 13, 14, 15, 16, 17]);
        assert_eq!(cells(&pet.animations, Row::Review), [6, 7, 8, 9]);
    }
}

#[test]
fn a_standard_sheet_is_never_refused_over_its_timing() {
    for manifest in [
        r#"{"animations": "idle"}"#,
        r#"{"animations": ["idle"]}"#,
        r#"{"animations": {"idle": {"frames": [{"sprite_index": 0}]}}}"#,
        r#"{"animations": {"idle": {"frames": [72]}}}"#,
        r#"{"animations": {"idle": {"frames": [0], "fps": 0}}}"#,
        r#"{"frame": {"width": 50, "height": 0, "columns": 8, "rows": 9}}"#,
    ] {
        let pet = load(manifest, &small_sheet(9), |_| {}).unwrap();
        assert_eq!((pet.animations, pet.notes.len()), (Animations::standard(), 1), "{manifest}");
    }
}

#[test]
fn what_cannot_be_played_names_its_file_and_cause() {
    type Alter = fn(&Path);
    fn grow(path: &Path, length: u64) {
        fs::File::options().write(true).open(path).unwrap().set_len(length).unwrap();
    }
    let standard = small_sheet(9);
    let cases: [(&str, &RgbaImage, Alter, &str); 16] = [
        (
            r#"{"spritesheetPath": "/tmp/x.png"}"#,
            &standard,
            |_| {},
            "pet.json: the sheet \"/tmp/x.png\" is outside",
        ),
        (
            r#"{"spritesheetPath": "a/../../x.png"}"#,
            &standard,
            |_| {},
            "is outside the pet's folder",
        ),
        (r#"{"spritesheetPath": "C:\\x.png"}"#, &standard, |_| {}, "is outside the pet's folder"),
        (
            "{}",
            &standard,
            |folder| {
                rename(folder, "spritesheet.png", "../private.png");
                symlink("../private.png", folder.join("spritesheet.png")).unwrap();
            },
            "is outside the pet's folder",
        ),
        (
            "{\n\"id\": }",
            &standard,
            |_| {},
            "pet.json: it is not valid JSON (expected value at line 2",
        ),
        ("[]", &standard, |_| {}, "pet.json: it is not a JSON object"),
        (
            "{}",
            &standard,
            |folder| grow(&folder.join("pet.json"), (1 << 20) + 1),
            "pet.json: it is larger than the limit of 1 MB",
        ),
        (
            "{}",
            &standard,
            |folder| grow(&folder.join("spritesheet.png"), 1 << 40),
            "png: it is larger than the limit of 32 MB",
        ),
        (
            "{}",
            &standard,
            |folder| grow(&folder.join("spritesheet.png"), 100),
            "png: the file is cut short",
        ),
        (
            "{}",
            &standard,
            |folder| fs::write(folder.join("spritesheet.png"), "<html>Not found").unwrap(),
            "neither a PNG nor a WebP",
        ),
        (
            "{}",
            &standard,
            |folder| rename(folder, "spritesheet.png", "x"),
            "spritesheet.webp: the sheet is missing",
        ),
        ("{}", &RgbaImage::new(8200, 9), |_| {}, "the limit is 8192 px a side"),
        ("{}", &RgbaImage::new(500, 500), |_| {}, "500×500 is not 8 columns by 9 or 11 rows"),
        (
            r#"{"frameWidth": 10, "frameHeight": 10}"#,
            &RgbaImage::new(500, 500),
            |_| {},
            "more than 256 cells",
        ),
        (
            r#"{"frameWidth": 2049, "frameHeight": 600}"#,
            &RgbaImage::new(2049, 600),
            |_| {},
            "over the limit of 2048 px a side",
        ),
        ("{}", &RgbaImage::new(96, 117), |_| {}, "every frame is blank"),
    ];
    for (manifest, sheet, alter, expected) in cases {
        let problem = load(manifest, sheet, alter).unwrap_err().to_string();
        assert!(problem.contains(expected), "{problem}");
    }
}

#[test]
fn shrinking_neither_bleeds_from_the_next_cell_nor_shows_hidden_colour() {
    let sheet = RgbaImage::from_fn(1536, 1872, |x, y| match (x / 192, y / 208, x % 192) {
        (1, 1, 90..100) => Rgba([0, 255, 0, 0]),
        (1, 1, _) => Rgba([255, 0, 0, 255]),
        _ => Rgba([0, 0, 255, 255]),
    });
    let frames = frames("{}", &sheet, 101);
    let sprite = frames.cell(9).unwrap();
    assert_eq!(sprite.size(), Size::new(101, 109));
    assert_eq!(sprite.pixel(Point::new(0, 0)), [255, 0, 0, 255]);
    assert!(
        sprite
            .content_pixels()
            .iter()
            .all(|&[red, green, blue, alpha]| (red, green, blue) == (alpha, 0, 0))
    );
    assert!(frames.cell(7).is_none(), "an unused cell was kept");
}

#[test]
fn blank_frames_are_skipped_so_that_the_pet_never_vanishes() {
    let mut sheet = small_sheet(11);
    let is_blank = |x: u32, y: u32| matches!((x / 48, y / 52), (4.., 0) | (_, 8) | (2, 9));
    sheet
        .enumerate_pixels_mut()
        .filter(|(x, y, _)| is_blank(*x, *y))
        .for_each(|(_, _, pixel)| pixel[3] = 0);
    let frames = frames("{}", &sheet, 48);
    assert_eq!(cells(&frames.animations, Row::Idle), [0, 1, 2, 3]);
    assert_eq!(cells(&frames.animations, Row::Review), [0, 1, 2, 3]);
    assert_eq!((frames.gaze_cell(1), frames.gaze_cell(2)), (Some(73), None));
}

#[test]
fn pixel_art_is_enlarged_crisply_and_the_imp_smoothly() {
    assert_eq!(frames("{}", &small_sheet(9), 300).filter, Filter::Crisp);
    let imp = Pet::built_in();
    let frames = imp.cut_frames(&imp.decode().unwrap(), 300).unwrap();
    assert_eq!(frames.filter, Filter::Smooth);
    assert!((0..16).all(|direction| frames.gaze_cell(direction).is_some()));
}

#[test]
fn a_pet_is_found_by_folder_or_display_name_in_any_case() {
    let root = tempfile::tempdir().unwrap();
    for (folder, name) in [("pip-1", "Pip"), ("pip-2", "Pip"), ("x", "Bandit")] {
        test_pet::write(
            &root.path().join(folder),
            &format!("{{\"displayName\": \"{name}\"}}"),
            &small_sheet(9),
        );
    }
    let catalog = Catalog::scan(&[root.path().to_owned()], &Catalog::default());
    assert_eq!(catalog.find("PIP-2").unwrap().name, "pip-2");
    assert_eq!(catalog.find("bandit").unwrap().name, "x");
    assert!(catalog.find("pip").unwrap_err().contains("one of pip-1, pip-2"));
    assert!(Entry::open_named(&[root.path().join("x")], "../pip-1").is_none());
}

#[test]
fn the_built_in_pixel_pets_and_no_others_are_enlarged_crisply() {
    for name in BUILT_IN.iter().map(|files| files.name) {
        let pet = Entry::open_named(&[], name).unwrap().pet.unwrap();
        let frames = pet.cut_frames(&pet.decode().unwrap(), 300).unwrap();
        assert_eq!(frames.filter == Filter::Crisp, ["shroom", "crab"].contains(&name), "{name}");
    }
}
