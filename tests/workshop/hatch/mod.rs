//! `hatch`, fed with finished pets that were cut back into strips.

mod files;
mod flaws;
mod likeness;
mod pictures;
mod real_runs;
mod run_folders;
mod sizes;

use std::fs;
use std::path::Path;
use std::sync::LazyLock;

use deskimp_pets::pet::Pet;
use deskimp_pets::pet::catalog::{Catalog, Entry};
use image::{Rgba, RgbaImage, imageops};
use likeness::{Likeness, compare, silhouette};
use strips::{STRIPS, cell, cells, line_up};
use testkit::home::Home;
use testkit::strips;

static IMP: LazyLock<RgbaImage> = LazyLock::new(|| Pet::built_in().decode().unwrap().pixels);

/// The imp is drawn at one scale and holds still, so it must come back as it was.
const FAITHFUL: Likeness = Likeness {
    scale: 0.04,
    baseline: 2.1,
    jitter: 2.5,
    unsteadiness: 0.02,
    colour: 20.0,
    misplaced: 0,
    fringe: 2.0,
};

fn sheet_in(folder: &Path) -> RgbaImage {
    Entry::open(folder).pet.unwrap().decode().unwrap().pixels
}

fn save(home: &Home, name: &str, strip: &RgbaImage) {
    home.write(&format!("art/{name}.png"), deskimp_pets::workshop::sheet::encode_png(strip));
}

fn paint(image: &mut RgbaImage, [x, y, width, height]: [u32; 4], colour: [u8; 4]) {
    let patch = RgbaImage::from_pixel(width, height, Rgba(colour));
    imageops::replace(image, &patch, x.into(), y.into());
}

fn on(key: [u8; 3], strip: &RgbaImage) -> RgbaImage {
    RgbaImage::from_fn(strip.width(), strip.height(), |x, y| {
        image::Pixel::to_rgba(&strips::over(strip[(x, y)], key))
    })
}

/// How tall the art in a cell is.
fn height(cell: &RgbaImage) -> f64 {
    let shape = silhouette(cell);
    shape.feet - shape.top
}

/// The share of a picture's visible pixels that are tinted green, and the share tinted magenta.
fn tinted(image: &RgbaImage) -> [f64; 2] {
    let visible = || image.pixels().filter(|pixel| pixel[3] >= 32).map(|p| p.0.map(i32::from));
    let green = visible().filter(|[r, g, b, _]| g - r.max(b) > 12).count();
    let magenta = visible().filter(|[r, g, b, _]| r.min(b) - g > 30).count();
    [green, magenta].map(|count| count as f64 / visible().count() as f64)
}

/// These rows of the imp, on nothing.
fn save_rows(home: &Home, rows: &[usize]) {
    rows.iter().for_each(|&row| save(home, STRIPS[row].0, &line_up(&cells(&IMP, row), &[20, 45])));
}

/// Hatches `art` over the imp, which gives the other rows, the scale and the baseline.
#[track_caller]
fn hatch_over_imp(home: &Home) -> RgbaImage {
    home.run(&["hatch", "art", "--from", "imp", "-o", "out", "--force"]);
    sheet_in(&home.path("out"))
}

#[track_caller]
fn assert_like_imp(hatched: &RgbaImage, rows: &[usize]) {
    let likeness = compare(&IMP, hatched);
    for &row in rows {
        assert!(likeness[row].is_within(&FAITHFUL), "row {row}: {:.3?}", likeness[row]);
    }
}

/// Returns what `hatch` printed, and the sheet.
fn round_trip(original: &RgbaImage) -> (String, RgbaImage) {
    let home = Home::new();
    strips::cut(original, &home.path("pip"));
    let said = home.run(&["hatch", "pip"]);
    assert!(said.contains("Hatched pip (v2)"));
    home.run(&["check", "pip/pip", "--strict"]);
    assert!(!home.pet("pip").exists());
    (said, sheet_in(&home.path("pip/pip")))
}

#[test]
fn the_imp_comes_back_from_spoiled_strips() {
    let (said, hatched) = round_trip(&IMP);
    assert!(!said.contains("sliver") && !said.contains("cut off"), "{said}");
    assert_like_imp(&hatched, &Vec::from_iter(0..11));
    assert!(silhouette(&cell(&hatched, 0, 0)).side > 0.85 * silhouette(&cell(&IMP, 0, 0)).side);
}

#[test]
#[ignore = "needs DESKIMP_TEST_PETS"]
fn every_real_v2_pet_comes_back_from_spoiled_strips() {
    // Their makers fitted each row to its cells and centred each pose, and hatching undoes both.
    let limits =
        Likeness { scale: 0.2, baseline: 9.0, jitter: 20.0, unsteadiness: 0.05, ..FAITHFUL };
    let root =
        std::env::var_os("DESKIMP_TEST_PETS").expect("set DESKIMP_TEST_PETS to a folder of pets");
    let catalog = Catalog::scan(&[root.into()], &Catalog::default());
    let mut tried = 0;
    for entry in catalog.entries.iter().filter(|entry| entry.folder.is_some()) {
        let pet = entry.pet.as_ref().unwrap();
        if pet.grid == deskimp_pets::pet::grid::Grid::V2 {
            let original = pet.decode().unwrap().pixels;
            let (said, hatched) = round_trip(&original);
            assert!(!said.contains("so it was mirrored"), "{said}");
            let to_look_at = Path::new(env!("CARGO_TARGET_TMPDIR")).join(&entry.name);
            hatched.save(to_look_at.with_extension("hatched.png")).unwrap();
            for (row, likeness) in compare(&original, &hatched).iter().enumerate() {
                println!("{} row {row}: {likeness:.2?}", entry.name);
                // A pose that has lost a sliver no longer lies exactly on its original.
                let had_slivers = said.contains(&format!("note: {} had ", STRIPS[row].0));
                let colour = if had_slivers { 30.0 } else { limits.colour };
                assert!(likeness.is_within(&Likeness { colour, ..limits }));
            }
            tried += 1;
        }
    }
    assert!(tried > 0, "that folder has no v2 pets");
}

#[test]
fn the_likeness_measure_sees_each_kind_of_fault() {
    let mut sheet = IMP.clone();
    let mut redraw = |row: usize, column: u32, art: &RgbaImage, x: i64, y: i64| {
        let mut clear = RgbaImage::new(192, 208);
        imageops::replace(&mut clear, art, x, y);
        imageops::replace(&mut sheet, &clear, i64::from(column) * 192, row as i64 * 208);
    };
    redraw(1, 0, &cell(&IMP, 1, 4), 0, 0);
    for (column, art) in (0..).zip(cells(&IMP, 3)) {
        redraw(3, column, &imageops::thumbnail(&art, 180, 195), 6, 12);
    }
    redraw(6, 1, &cell(&IMP, 6, 1), 0, -4);
    redraw(7, 1, &cell(&IMP, 7, 1), 4, 0);
    let mut fringed = cell(&IMP, 8, 1);
    fringed.pixels_mut().filter(|pixel| pixel[3] < 200).for_each(|pixel| pixel[1] = 160);
    redraw(8, 1, &fringed, 0, 0);

    let rows = compare(&IMP, &sheet);
    assert!(rows[0].is_within(&FAITHFUL) && rows[1].misplaced > 0, "{rows:?}");
    assert!(rows[3].scale > FAITHFUL.scale && rows[6].baseline > FAITHFUL.baseline, "{rows:?}");
    assert!(rows[7].jitter > FAITHFUL.jitter && rows[8].fringe > FAITHFUL.fringe, "{rows:?}");
}

#[test]
fn a_v1_gets_a_mirrored_run_and_then_gaze_from_one_strip() {
    let home = Home::new();
    save_rows(&home, &[0, 1, 3, 4, 5, 6, 7, 8]);
    let printed = home.run(&["hatch", "art", "--install", "--name", "Zoë"]);
    assert!(
        printed.contains("(v1)") && printed.contains("running-left is the mirror"),
        "{printed}"
    );
    let v1 = sheet_in(&home.pet("Zoë"));
    assert_eq!(v1.dimensions(), (1536, 1872));
    let is_mirrored = |a: &RgbaImage, b: &RgbaImage| {
        let (a, b) = (silhouette(a), silhouette(&imageops::flip_horizontal(b)));
        (a.side - b.side).abs() < 1.0
            && (a.centre[0] - b.centre[0]).abs() < 6.0
            && (a.top - b.top).abs() <= 1.0
    };
    let flipped: Vec<_> = cells(&v1, 1).iter().map(imageops::flip_horizontal).collect();
    assert!(flipped == cells(&v1, 2));

    fs::remove_dir_all(home.path("art")).unwrap();
    home.write(
        "art/look-row-9.jpg",
        strips::spoil(&line_up(&cells(&IMP, 9), &[30]), 1.4, strips::GREENS[1]),
    );
    home.write(".codex/pets/Zoë/pet.json", r#"{"displayName": "Zo", "author": "me"}"#);
    let upgrade = ["hatch", "art", "--from", "Zoë", "--install", "--force"];
    assert!(home.fail(&upgrade[..5], 1).contains("--force"));
    home.run(&upgrade);
    home.run(&["check", "Zoë", "--strict"]);
    let v2 = sheet_in(&home.pet("Zoë"));
    assert!((0..9).all(|row| cells(&v1, row) == cells(&v2, row)));
    assert!((1..8).all(|column| is_mirrored(&cell(&v2, 9, column), &cell(&v2, 10, 8 - column))));
    let (idle, gaze) = (silhouette(&cell(&v2, 0, 0)), silhouette(&cell(&v2, 9, 4)));
    assert!((idle.feet - gaze.feet).abs() <= 1.0 && (idle.side / gaze.side - 1.0).abs() < 0.03);
    let manifest = fs::read_to_string(home.pet("Zoë").join("pet.json")).unwrap();
    assert!(manifest.contains(r#""Zo""#) && manifest.contains(r#""me""#), "{manifest}");
}
