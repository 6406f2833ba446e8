//! `hatch --describe`, with a stand-in for Codex.

use std::fs::{self, File};
use std::os::unix::fs::PermissionsExt;
use std::process::Output;

use deskimp_pets::pet::catalog::Entry;
use testkit::desktop::wait_for;
use testkit::fake_artist::{FakeArtist, Outcome, picture};
use testkit::home::Home;
use testkit::strips::STRIPS;

const OTTER: [&str; 4] = ["hatch", "otter", "--describe", "a sleepy otter"];

fn home_with_artist() -> (Home, FakeArtist) {
    let mut home = Home::new();
    let artist = FakeArtist::install(&mut home);
    (home, artist)
}

/// Gives the folder `otter` every strip but these.
fn all_but(home: &Home, missing: &[&str]) {
    for (name, _) in STRIPS.iter().filter(|(name, _)| !missing.contains(name)) {
        home.write(&format!("otter/{name}.png"), picture(name));
    }
}

/// Runs deskimp with these answers as its input, and returns its exit code and what it said.
fn answer(home: &Home, arguments: &[&[&str]], answers: &str) -> (i32, String) {
    home.write("answers", answers);
    let mut command = home.deskimp(&arguments.concat());
    let Output { status, stdout, stderr } =
        command.stdin(File::open(home.path("answers")).unwrap()).output().unwrap();
    (status.code().unwrap(), String::from_utf8([stderr, stdout].concat()).unwrap())
}

#[track_caller]
fn expect((code, said): (i32, String), expected: i32, parts: &[&str]) {
    assert!(code == expected && parts.iter().all(|part| said.contains(part)), "{code}: {said}");
}

fn version(home: &Home, folder: &str) -> i32 {
    Entry::open(&home.path(folder)).pet.unwrap().grid.version()
}

#[test]
fn it_asks_before_it_spends_and_draws_the_strips_from_the_approved_character() {
    let (home, artist) = home_with_artist();
    home.write("photo.png", picture("idle"));
    let command = [&OTTER[..], &["--like", "photo.png"]];
    expect(answer(&home, &command, "n\n"), 1, &["12 pictures", "up to 34", "nothing was drawn"]);
    expect(answer(&home, &command, ""), 1, &["add --yes"]);
    assert_eq!(artist.orders("").len(), 0);

    artist.plan("character", &[Outcome::Draw("waving")]);
    expect(answer(&home, &command, "y\nr\na red scarf\nq\n"), 1, &["stopped before the strips"]);
    let [first, second] = &artist.orders("")[..] else { panic!("{:?}", artist.orders("")) };
    assert!(first.prompt.contains("a sleepy otter") && second.prompt.contains("a red scarf"));
    assert_eq!(fs::read(&first.references[0]).unwrap(), picture("idle"));
    let character = home.path("otter/character.png");
    assert_eq!(second.references, [first.references[0].clone(), character.clone()]);
    assert_eq!(fs::read(home.path("otter/rejected/character-1.png")).unwrap(), picture("waving"));

    let resumed = answer(&home, &[&["hatch", "otter", "--describe"]], "y\nk\n");
    expect(resumed, 0, &["11 pictures", "[k]eep", "Hatched otter (v2)"]);
    let strips = &artist.orders("")[2..];
    assert!(strips.len() == 11 && strips.iter().all(|it| it.references == [character.clone()]));
    let manifest = fs::read_to_string(home.path("otter/otter/pet.json")).unwrap();
    assert!(manifest.contains("a sleepy otter") && !home.path(".codex/pets").exists());
    wait_for("Codex has ended", || !artist.is_running());

    assert_eq!(fs::metadata(&first.references[0]).unwrap().permissions().mode() & 0o077, 0);
    home.write("another.png", picture("review"));
    expect(answer(&home, &[&OTTER, &["--like", "another.png"]], ""), 1, &["is settled"]);
    let other = answer(&home, &[&["hatch", "otter", "--describe", "a cat", "--yes"]], "");
    expect(other, 1, &["were drawn for \"a sleepy otter\""]);
}

#[test]
fn a_bad_strip_is_redrawn_twice_at_most_and_a_redraw_keeps_the_old_one() {
    let (home, artist) = home_with_artist();
    all_but(&home, &["waving", "review"]);
    artist.plan("waving", &[Outcome::Draw("failed"); 3]);
    artist.plan("review", &[Outcome::Refuse]);
    let parts =
        ["2 pictures", "against the rules", "no good picture came for", "hatch --init otter"];
    expect(answer(&home, &[&OTTER, &["--yes"]], ""), 1, &parts);
    let prompts: Vec<_> = artist.orders("waving").into_iter().map(|order| order.prompt).collect();
    assert_eq!(
        prompts.iter().map(|it| it.contains("It has 8")).collect::<Vec<_>>(),
        [false, true, true]
    );
    assert_eq!(fs::read_dir(home.path("otter/rejected")).unwrap().count(), 3);
    assert_eq!(artist.orders("").len(), 4, "the character is taken from a strip");

    all_but(&home, &[]);
    let old = testkit::strips::spoil(
        &image::load_from_memory(&picture("waving")).unwrap().into(),
        1.0,
        [0, 255, 0],
    );
    fs::remove_file(home.path("otter/waving.png")).unwrap();
    home.write("otter/wave.jpg", &old);
    let redraw = ["hatch", "otter", "--redraw", "waving", "--yes"];
    artist.plan("waving", &[Outcome::Draw("failed"); 3]);
    expect(answer(&home, &[&redraw], ""), 1, &["1 picture", "no good picture came for waving"]);
    assert_eq!(fs::read(home.path("otter/wave.jpg")).unwrap(), old);
    expect(answer(&home, &[&redraw], ""), 0, &["waving: drawn", "Hatched otter (v2)"]);
    assert_eq!(fs::read(home.path("otter/rejected/waving-1.jpg")).unwrap(), old);
    assert_eq!(artist.orders("").len(), 8);
}

#[test]
fn a_picture_that_codex_finished_for_a_killed_run_is_not_drawn_again() {
    let (home, artist) = home_with_artist();
    all_but(&home, &["waving", "review"]);
    artist.plan("waving", &[Outcome::DrawSilently]);
    artist.plan("review", &[Outcome::Hold, Outcome::Limit]);
    let mut run = home.spawn(&home.program, &[&OTTER[..], &["--yes"]].concat());
    let record = || fs::read_to_string(home.path("otter/drawing.json")).unwrap_or_default();
    wait_for("both are ordered", || artist.orders("").len() == 2 && record().contains("review"));
    let command_line = fs::read_to_string(format!("/proc/{}/cmdline", run.id())).unwrap();
    assert!(command_line.contains("--describe") && !command_line.contains("sleepy"));
    expect(answer(&home, &[&OTTER, &["--yes"]], ""), 1, &["another deskimp is drawing"]);
    run.signal("KILL");
    assert_eq!(run.exit_code(), None);
    wait_for("Codex has ended", || !artist.is_running());

    let parts = ["waving: drawn", "1 picture", "usage limit", "resets in", "same command"];
    expect(answer(&home, &[&OTTER, &["--yes"]], ""), 1, &parts);
    assert_eq!(fs::read(home.path("otter/waving.png")).unwrap(), picture("waving"));
    assert_eq!(artist.orders("waving").len(), 1);
}

#[test]
fn a_stalled_run_of_the_skill_is_finished_and_not_changed() {
    let (home, artist) = home_with_artist();
    for (name, _) in &STRIPS[..10] {
        home.write(&format!("work/run/decoded/{name}.png"), picture(name));
    }
    home.write("work/run/decoded/base.png", picture("character"));
    home.write("work/run/pet_request.json", r#"{"pet_id": "vix"}"#);
    let finish = |folder| answer(&home, &[&["hatch", folder, "--describe", "--yes"]], "");
    expect(finish("work"), 1, &["work/run holds strips"]);
    expect(finish("work/run"), 0, &["1 picture", "Hatched vix (v2)"]);
    assert_eq!(
        artist.orders("look-row-10")[0].references,
        [home.path("work/run/decoded/base.png")]
    );
    assert_eq!(fs::read_dir(home.path("work/run/decoded")).unwrap().count(), 11);
}

#[test]
fn from_draws_only_the_gaze_of_a_v1() {
    let (home, artist) = home_with_artist();
    home.run(&["pack", "fox", "--v1"]);
    home.run(&["install", "fox-v1.zip", "--name", "old"]);
    let gaze = |pet| answer(&home, &[&["hatch", pet, "--describe", "--yes", "--from", pet]], "");
    expect(gaze("imp"), 1, &["has gaze already"]);
    // Rewording keeps the pet's own character.
    for words in ["a fox", "a red fox"] {
        let declined =
            answer(&home, &[&["hatch", "old", "--describe", words, "--from", "old"]], "n\n");
        expect(declined, 1, &["2 pictures"]);
    }
    expect(gaze("old"), 0, &["2 pictures", "Hatched old (v2)"]);
    let orders = artist.orders("");
    assert_eq!(
        orders.iter().map(|it| it.subject).collect::<Vec<_>>(),
        ["look-row-9", "look-row-10"]
    );
    assert_eq!(orders[0].references, [home.path("old/character.png")]);
    assert_eq!([version(&home, "old/old"), version(&home, ".codex/pets/old")], [2, 1]);

    home.run(&["install", "fox-v1.zip", "--name", "other"]);
    let reused = answer(&home, &[&["hatch", "old", "--describe", "--yes", "--from", "other"]], "");
    expect(reused, 1, &["are for \"old\""]);
}

#[test]
fn a_faulty_redraw_never_replaces_the_row_of_a_pet() {
    let (home, artist) = home_with_artist();
    // The stand-in draws the fox, whose colours are not the tin robot's.
    let redraw = ["hatch", "bot", "--from", "tinbot", "--redraw", "waving", "--yes"];
    expect(answer(&home, &[&redraw], ""), 1, &["Its colours", "no good picture came for waving"]);
    assert_eq!(artist.orders("").len(), 3);
}

#[test]
fn what_keeps_codex_from_drawing_is_named_with_the_manual_way() {
    let (mut home, artist) = home_with_artist();
    for (outcome, cause) in [
        (Outcome::Talk, "did not use its image tool"),
        (Outcome::Refuse, "refused to draw it"),
        (Outcome::Crash, "the stand-in has left"),
    ] {
        artist.plan("character", &[outcome]);
        expect(answer(&home, &[&OTTER, &["--yes"]], ""), 1, &[cause, "hatch --init otter"]);
    }
    assert_eq!(artist.orders("").len(), 3);
    home.environment.push(("PATH", home.path("nothing").display().to_string()));
    expect(answer(&home, &[&OTTER], ""), 1, &["Codex was not found", "hatch --init otter"]);
    home.run(&["hatch", "--init", "otter"]);
}

#[test]
fn bad_input_is_refused_before_anything_is_spent() {
    let (home, artist) = home_with_artist();
    home.write("notes.png", "not a picture");
    home.write("a.png", picture("character"));
    home.write("damaged/drawing.json", "{");
    home.write("sketches/drawing.json", r#"{"shapes": []}"#);
    fs::create_dir_all(home.pet("taken")).unwrap();
    let long = "o".repeat(2001);
    let cases: [(&[&str], _, _); 9] = [
        (&["a", "--describe"], 1, "describe the pet"),
        (&["a", "--describe", &long], 1, "over 2000 characters"),
        (&["a", "--describe", "x", "--like", "notes.png"], 1, "notes.png"),
        (&["a", "--describe", "x", "--like", "a.png", "a.png", "a.png", "a.png", "a.png"], 1, "4"),
        (&["damaged", "--describe", "x"], 1, "drawing.json"),
        (&["sketches", "--describe", "x"], 1, "move it away"),
        (&[".codex/pets/new", "--describe", "x", "--install"], 1, "strips and all"),
        (&["taken", "--describe", "x", "--install"], 1, "--force"),
        (&["a", "--redraw", "tail"], 2, "the rows are idle"),
    ];
    for (arguments, code, cause) in cases {
        expect(answer(&home, &[&["hatch", "--yes"], arguments], ""), code, &[cause]);
    }
    assert_eq!(artist.orders("").len(), 0);
}
