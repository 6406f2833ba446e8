//! Fidgeting, dozing, being stroked, cheering and nudging.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::{Duration, Instant};

use deskimp_core::activity::{Attention, State, ThreadId};
use deskimp_core::app::Event;
use deskimp_core::model::geometry::{Point, Rect};
use deskimp_core::model::menu::Resize;
use deskimp_core::model::preferences::{GazeMode, Preferences};
use deskimp_core::model::scene::Scene;
use deskimp_core::settings::Settings;
use deskimp_pets::pet::catalog::Entry;
use deskimp_pets::pet::frames::Frames;
use deskimp_raster::{Edges, cpu};

use crate::rig::Rig;
use crate::stage::{Stage, V2, frames, small_sheet};

const CELL: Rect = Rect::new(900, 400, 112, 121);
const MINUTE: u64 = 60_000;
const STATE_ROWS: [usize; 4] = [5, 6, 7, 8];

/// What showed after one wake-up.
struct Shot {
    at: Instant,
    row: usize,
    scene: Scene,
}

impl Shot {
    fn is_posed(&self) -> bool {
        !self.scene.quads[0].transform.is_none()
    }

    fn marks(&self) -> usize {
        self.scene.quads.len() - 1
    }
}

fn lively_with(frames: Arc<Frames>, preferences: Preferences) -> Stage {
    let mut stage = Stage::with(frames);
    stage.behavior.set_preferences(stage.now, Preferences { is_lively: true, ..preferences });
    stage
}

fn lively() -> Stage {
    lively_with(Arc::clone(&V2), Preferences::default())
}

fn shot(stage: &Stage) -> Shot {
    Shot { at: stage.now, row: stage.row(), scene: stage.behavior.scene().unwrap() }
}

/// Lets time pass, and returns a shot for each wake-up.
fn film(stage: &mut Stage, millis: u64) -> Vec<Shot> {
    let (end, mut shots) = (stage.now + Duration::from_millis(millis), Vec::new());
    while let Some(due) = stage.behavior.poll_timeout().filter(|&due| due <= end) {
        assert!(due > stage.now, "the core would spin");
        stage.now = due;
        stage.behavior.handle_timeout(due);
        shots.push(shot(stage));
    }
    stage.now = end;
    shots
}

fn rows(shots: &[Shot]) -> Vec<usize> {
    let mut rows: Vec<_> = shots.iter().map(|shot| shot.row).collect();
    rows.dedup();
    rows
}

fn is_plain(shots: &[Shot]) -> bool {
    shots.iter().all(|shot| !shot.is_posed() && shot.marks() == 0)
}

/// Whether no mark takes a click outside the pet's cell.
fn marks_stay_in_the_cell(shot: &Shot) -> bool {
    let marks = Scene { quads: shot.scene.quads[1..].to_vec(), ..shot.scene };
    let inside = Rect::at(CELL.origin() - marks.bounds.origin(), CELL.size()).grown(1);
    marks.runs(32).into_iter().all(|run| run.intersection(inside) == Some(run))
}

fn set_away(stage: &mut Stage, is_away: bool) {
    stage.behavior.set_away(stage.now, is_away);
}

fn asleep(mut stage: Stage) -> Stage {
    set_away(&mut stage, true);
    stage.wait(20_000);
    assert!(stage.behavior.is_dozing());
    stage
}

/// Moves the pointer this far to each side of the pet's middle, by turns.
fn stroke(stage: &mut Stage, reach: i32, pause: u64, moves: usize) -> Vec<Shot> {
    let sides = [reach, -reach].into_iter().cycle().take(moves);
    let one = |across| {
        stage.point(CELL.center() + Point::new(across, 0));
        film(stage, pause)
    };
    sides.flat_map(one).collect()
}

fn finish_after(stage: &mut Stage, millis: u64, end: State) {
    stage.report("job", State::Working);
    stage.wait(millis);
    stage.report("job", end);
}

fn built_in(name: &str, width: i32) -> Arc<Frames> {
    let folder = format!("{}/../../assets/pets/{name}", env!("CARGO_MANIFEST_DIR"));
    let pet = Entry::open(folder.as_ref()).pet.unwrap();
    Arc::new(pet.cut_frames(&pet.decode().unwrap(), width).unwrap())
}

#[test]
fn at_rest_it_varies_never_looks_busy_and_draws_at_most_once_a_second_in_any_minute() {
    let pets = [Arc::clone(&V2), frames("{}", &small_sheet(9), 48), built_in("imp", 112)];
    for (seed, pet) in (0..12).zip(pets.iter().cycle()) {
        let mut stage = lively_with(Arc::clone(pet), Preferences::default());
        stage.behavior.set_seed(seed);
        let shots = film(&mut stage, 120 * MINUTE);
        let minute = Duration::from_secs(60);
        assert!(shots.windows(61).all(|run| run[60].at - run[0].at > minute), "seed {seed}");
        assert!(shots.len() > 120 * 30, "seed {seed}");

        let seen: HashSet<_> = shots.iter().map(|shot| shot.row).collect();
        let expected: &[usize] = if pet.can_gaze() { &[0, 4, 9, 10] } else { &[0, 4] };
        assert_eq!(seen, expected.iter().copied().collect());
        assert!(shots.iter().any(Shot::is_posed) && shots.iter().all(|shot| shot.marks() == 0));
        let pauses: HashSet<_> = shots.windows(2).map(|two| two[1].at - two[0].at).collect();
        assert!(pauses.len() > 1000);
    }
}

#[test]
fn the_same_seed_gives_the_same_rest() {
    let rest = |seed| {
        let mut stage = Stage::new();
        stage.behavior.set_seed(seed);
        let preferences = Preferences { is_lively: true, ..Preferences::default() };
        stage.behavior.set_preferences(stage.now, preferences);
        stage.record(200)
    };
    assert_eq!(rest(1), rest(1));
    assert_ne!(rest(1), rest(2));
}

#[test]
fn the_pace_the_gaze_setting_and_a_manifests_timing_still_apply() {
    let rest = |preferences| film(&mut lively_with(Arc::clone(&V2), preferences), 60 * MINUTE);
    let usual = Preferences::default();
    assert!(rest(Preferences { gaze: GazeMode::Off, ..usual }).iter().all(|shot| shot.row < 9));
    let [slow, normal, fast] =
        [0.2, 1.0, 6.0].map(|pace| rest(Preferences { pace, ..usual }).len());
    assert!(slow * 3 < normal && normal * 3 < fast, "{slow}, {normal}, {fast}");

    let manifest = r#"{"animations": {"idle": {"frames": [3, 1], "fps": 2}}}"#;
    let mut stage = lively_with(frames(manifest, &small_sheet(9), 48), usual);
    assert_eq!(stage.record(8), [(0, 3, 500), (0, 1, 500)].repeat(4));
}

#[test]
fn it_does_not_fidget_under_the_pointer_or_while_an_agent_works() {
    let mut stage = lively();
    stage.point(CELL.center());
    stage.wait(1000);
    let shots = film(&mut stage, 10 * MINUTE);
    assert!(is_plain(&shots) && rows(&shots) == [0]);

    let mut stage = lively();
    stage.report("a", State::Working);
    let shots = film(&mut stage, 10 * MINUTE);
    assert!(is_plain(&shots) && rows(&shots) == [7]);
}

#[test]
fn a_wait_or_a_failure_ends_any_play_at_once() {
    let plays: [fn(&mut Stage); 5] = [
        |stage| {
            while !shot(stage).is_posed() {
                stage.wait(50);
            }
        },
        |stage| *stage = asleep(lively()),
        |stage| {
            *stage = asleep(lively());
            set_away(stage, false);
        },
        |stage| drop(stroke(stage, 20, 200, 8)),
        |stage| finish_after(stage, 3 * MINUTE, State::Review),
    ];
    for (index, play) in plays.into_iter().enumerate() {
        for (state, row) in [(State::Waiting, 6), (State::Failed, 5)] {
            let mut stage = lively();
            play(&mut stage);
            assert!(!is_plain(&[shot(&stage)]), "play {index}");
            stage.report("needy", state);
            let shots: Vec<_> = [shot(&stage)].into_iter().chain(film(&mut stage, 9000)).collect();
            assert!(is_plain(&shots) && rows(&shots) == [row], "play {index}");
        }
    }
}

#[test]
fn left_alone_it_dozes_then_needs_no_timer_and_greets_the_user() {
    let mut stage = lively();
    // Even a pointer that was left on the pet is not followed.
    stage.point(CELL.center());
    set_away(&mut stage, true);
    stage.wait(4000);
    assert!(!stage.behavior.is_dozing());
    let nodding = film(&mut stage, 16_000);
    assert!(rows(&nodding) == [0] && nodding.len() < 20);
    assert!(stage.behavior.is_dozing() && !stage.behavior.wants_pointer(stage.now));
    assert_eq!(stage.behavior.poll_timeout(), None);
    assert!(shot(&stage).marks() == 3 && !shot(&stage).is_posed());

    set_away(&mut stage, false);
    assert!(!stage.behavior.is_dozing() && shot(&stage).marks() == 0);
    stage.point(Point::new(0, 0));
    assert_eq!(rows(&film(&mut stage, 3000)), [0, 3, 0], "its gaze must not hide the greeting");
}

#[test]
fn it_never_dozes_while_it_has_a_state_to_show() {
    for (state, row) in
        [State::Failed, State::Waiting, State::Working, State::Review].into_iter().zip(STATE_ROWS)
    {
        let mut stage = asleep(lively());
        stage.report("a", state);
        let shots = film(&mut stage, 10 * MINUTE);
        assert!(is_plain(&shots) && rows(&shots) == [row] && !stage.behavior.is_dozing());
        stage.report("a", State::Idle);
        asleep(stage);
    }
}

#[test]
fn it_sleeps_through_a_change_of_size_or_frames_and_not_while_hidden() {
    let mut stage = asleep(lively());
    let z_width = |stage: &Stage| shot(stage).scene.quads[3].sprite.size().width;
    let before = z_width(&stage);
    stage.behavior.resize(stage.now, Resize::To(448));
    stage.behavior.set_frames(stage.now, frames("{}", &small_sheet(9), 48), false);
    assert!(z_width(&stage) > 3 * before && stage.behavior.poll_timeout().is_none());
    stage.behavior.set_visible(stage.now, false);
    assert!(!stage.behavior.is_dozing());
}

#[test]
fn the_z_stays_on_screen_and_reads_on_dark_and_light_at_any_size() {
    for (width, corner) in
        [(48, Point::new(0, 0)), (112, Point::new(5000, 0)), (576, Point::new(0, 5000))]
    {
        let mut stage = lively();
        stage.behavior.resize(stage.now, Resize::To(width));
        stage.behavior.move_to(stage.now, Some(corner));
        let scene = shot(&asleep(stage)).scene;
        for z in &scene.quads[1..] {
            let place = Rect::at(scene.bounds.origin() + z.target.origin(), z.target.size());
            assert_eq!(place.intersection(Rect::new(0, 0, 2000, 1000)), Some(place));
            let pixels = cpu::render(&Scene { quads: vec![z.clone()], ..scene }, Edges::Blended);
            let solid = || pixels.iter().filter(|pixel| pixel[3] > 200).map(|pixel| pixel[1]);
            assert!(solid().min().unwrap() < 70 && solid().max().unwrap() > 200, "{width}");
        }
    }
}

#[test]
fn it_sleeps_with_its_eyes_closed() {
    for (name, column) in [("imp", 2), ("axolotl", 1), ("tinbot", 2)] {
        let stage = asleep(Stage::with(built_in(name, 112)));
        assert_eq!(stage.cell(), (0, column), "{name}");
    }
}

#[test]
fn strokes_please_it_but_a_crossing_a_tremble_or_a_drag_does_not() {
    for (state, row) in [(State::Idle, 0), (State::Working, 7), (State::Review, 8)] {
        let mut stage = lively();
        stage.report("a", state);
        let shots = stroke(&mut stage, 20, 250, 20);
        assert_eq!(rows(&shots), [4, row]);
        assert!(shots.last().unwrap().is_posed() && shots.iter().any(|shot| shot.marks() == 3));
        assert!(shots.iter().all(marks_stay_in_the_cell));
        stage.wait(3000);
        assert!(is_plain(&film(&mut stage, MINUTE)));
    }
    for (reach, pause, moves) in [(20, 250, 3), (5, 100, 40), (20, 1500, 10)] {
        assert!(is_plain(&stroke(&mut lively(), reach, pause, moves)), "{reach} px, {pause} ms");
    }
    let mut stage = lively();
    stage.press(CELL.center());
    assert!(stroke(&mut stage, 20, 250, 20).iter().all(|shot| shot.marks() == 0));
    stage.release(CELL.center() - Point::new(20, 0));
    assert!(film(&mut stage, 2000).iter().all(|shot| shot.marks() == 0));
}

#[test]
fn short_strokes_around_where_the_pointer_first_rested_please_it() {
    let mut stage = lively();
    stage.point(CELL.center());
    assert!(!is_plain(&stroke(&mut stage, CELL.width / 8, 250, 20)));
}

#[test]
fn it_cheers_once_for_a_long_job_that_succeeds() {
    let mut stage = lively();
    finish_after(&mut stage, 2 * MINUTE, State::Review);
    let shots = film(&mut stage, 2500);
    assert_eq!(rows(&shots), [4, 8]);
    assert!(shots.iter().any(|shot| shot.marks() > 10) && shots.iter().all(marks_stay_in_the_cell));
    assert!(is_plain(&film(&mut stage, MINUTE)));

    for (millis, end) in [(2 * MINUTE - 1, State::Review), (9 * MINUTE, State::Failed)] {
        finish_after(&mut stage, millis, end);
        assert!(is_plain(&film(&mut stage, MINUTE)), "{end:?}");
    }
}

#[test]
fn a_jobs_length_adds_up_across_its_waits_and_leaves_them_out() {
    for (each_part, is_cheered) in [(MINUTE, true), (MINUTE / 2, false)] {
        let mut stage = lively();
        finish_after(&mut stage, each_part, State::Waiting);
        stage.wait(5 * MINUTE);
        finish_after(&mut stage, each_part, State::Review);
        assert_eq!(is_plain(&film(&mut stage, 3000)), !is_cheered);
    }
}

#[test]
fn a_cheer_is_repeated_for_a_user_who_was_away_and_dropped_behind_a_wait() {
    let mut stage = lively();
    set_away(&mut stage, true);
    finish_after(&mut stage, 3 * MINUTE, State::Review);
    stage.wait(10 * MINUTE);
    set_away(&mut stage, false);
    assert_eq!(rows(&film(&mut stage, 3000)), [4, 8]);

    let mut stage = lively();
    stage.report("asks", State::Waiting);
    finish_after(&mut stage, 3 * MINUTE, State::Review);
    assert_eq!(rows(&film(&mut stage, 10_000)), [6]);
    stage.report("asks", State::Idle);
    assert!(is_plain(&film(&mut stage, 3000)));
}

#[test]
fn an_ageing_wait_grows_more_insistent_in_its_own_row_and_then_eases_off() {
    let mut stage = lively();
    stage.report("a", State::Waiting);
    assert!(is_plain(&film(&mut stage, 29_000)));
    let mut posed_a_minute = Vec::new();
    for (minutes, marks) in [(1, 0), (3, 1), (6, 2), (60, 2)] {
        let shots = film(&mut stage, minutes * MINUTE);
        assert_eq!((rows(&shots), shots.iter().map(Shot::marks).max()), (vec![6], Some(marks)));
        assert!(shots.iter().all(marks_stay_in_the_cell));
        assert!(shots.len() as u64 <= minutes * 60 * 9, "{} wake-ups", shots.len());
        posed_a_minute.push(shots.iter().filter(|shot| shot.is_posed()).count() as u64 / minutes);
    }
    let [first, second, third, last] = posed_a_minute[..] else { unreachable!() };
    assert!(0 < first && first < second && second < third && last <= first, "{posed_a_minute:?}");
}

#[test]
fn it_does_not_nudge_a_user_who_is_away_or_has_seen_to_the_wait() {
    let attends: [fn(&mut Stage); 4] = [
        |stage| set_away(stage, true),
        |stage| stage.point(CELL.center()),
        |stage| {
            let (id, serial) =
                (ThreadId::local("a"), stage.behavior.activities().ranked()[0].serial);
            stage
                .behavior
                .set_attention(stage.now, [(&id, serial, Attention::InFront)].into_iter());
        },
        |stage| {
            let card = stage.behavior.layout().cards[0].0;
            let close = Point::new(card.right() - 15, card.y + 15);
            stage.press(close);
            stage.release(close);
            stage.point(Point::new(0, 0));
            assert!(stage.behavior.layout().cards.is_empty());
        },
    ];
    for (index, attend) in attends.into_iter().enumerate() {
        let mut stage = lively();
        stage.report("a", State::Waiting);
        attend(&mut stage);
        assert!(is_plain(&film(&mut stage, 10 * MINUTE)), "case {index}");
    }
}

#[test]
fn reduced_motion_turns_every_mood_off() {
    let still = Preferences { reduced_motion: true, is_lively: true, ..Preferences::default() };
    let mut stage = asleep(lively());
    stage.behavior.set_preferences(stage.now, still);
    assert!(!stage.behavior.is_dozing() && stage.behavior.poll_timeout().is_none());
    let mut shots = vec![shot(&stage)];
    set_away(&mut stage, false);
    stroke(&mut stage, 20, 250, 20);
    shots.push(shot(&stage));
    stage.point(Point::new(0, 0));
    finish_after(&mut stage, 3 * MINUTE, State::Review);
    shots.push(shot(&stage));
    stage.report("job", State::Waiting);
    shots.extend(film(&mut stage, 10 * MINUTE));
    assert!(is_plain(&shots) && rows(&shots) == [0, 8, 6]);
}

#[test]
fn the_whole_core_is_lively_once_told_and_has_no_timer_while_it_dozes() {
    let mut rig = Rig::new(Settings::default());
    rig.handle(Event::Enliven);
    assert!(rig.core.behavior().preferences().is_lively);
    rig.handle(Event::Away(true));
    rig.wait(30);
    assert!(rig.core.behavior().is_dozing() && rig.core.poll_timeout().is_none());
}
