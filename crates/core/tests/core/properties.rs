//! What must hold after any sequence of events, and for any pet folder. The seed is fixed.

use std::io::Cursor;
use std::sync::{Arc, LazyLock};

use deskimp_core::activity::State;
use deskimp_core::model::geometry::{Point, Rect};
use deskimp_core::model::menu::Resize;
use deskimp_core::model::monitor::{Monitor, Output, from_physical};
use deskimp_pets::pet::catalog::Entry;
use deskimp_pets::pet::frames::Frames;
use deskimp_pets::pet::row::Row;
use image::ImageFormat;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};
use testkit::test_pet;

use crate::stage::{Stage, V2, frames};

#[derive(Debug, Clone)]
enum Step {
    Grab,
    Point(Point),
    Drop(Point),
    Wheel(f32),
    Resize(Resize),
    Move(Option<Point>),
    Monitors(Vec<Monitor>),
    Toggle,
    FullScreen(Option<Index>),
    Switch(bool),
    Report(State),
    Wait(u64),
}

static WIDE: LazyLock<Arc<Frames>> = LazyLock::new(|| {
    frames(r#"{"frameWidth": 64, "frameHeight": 24}"#, &test_pet::sheet((64, 24), 6, 4, 0), 64)
});

pub fn point() -> impl Strategy<Value = Point> {
    (-5000..9000, -3000..5000).prop_map(|(x, y)| Point::new(x, y))
}

/// Side by side, overlapping or far apart, each with panels on any side.
pub fn monitors() -> impl Strategy<Value = Vec<Monitor>> {
    let scale = select(&[1.0, 1.25, 1.5, 1.75, 2.0, 3.0][..]);
    let one = (
        prop::option::of(point()),
        320..4000,
        240..2200,
        [0..80, 0..80, 0..80, 0..80],
        scale,
        any::<bool>(),
    );
    vec(one, 1..4).prop_map(|list| {
        let mut next = Point::default();
        let monitor = |(origin, width, height, [left, top, right, bottom], scale, primary): (
            Option<Point>,
            _,
            _,
            [i32; 4],
            _,
            _,
        )| {
            let Point { x, y } = origin.unwrap_or(next);
            let bounds = Rect::new(x, y, width, height);
            next = Point::new(bounds.right(), y);
            let work_area = Rect::from_edges(
                x + left,
                y + top,
                bounds.right() - right,
                bounds.bottom() - bottom,
            );
            Output { bounds, work_area, scale, primary, refresh_rate: None }
        };
        from_physical(&list.into_iter().map(monitor).collect::<Vec<_>>())
    })
}

fn step() -> impl Strategy<Value = Step> {
    let anywhere = any::<(i32, i32)>().prop_map(|(x, y)| Point::new(x, y));
    prop_oneof![
        3 => Just(Step::Grab),
        4 => point().prop_map(Step::Point),
        2 => point().prop_map(Step::Drop),
        1 => (-50f32..50.0).prop_map(Step::Wheel),
        2 => prop_oneof![(0..700).prop_map(Resize::To), any::<i32>().prop_map(Resize::By), Just(Resize::Reset)].prop_map(Step::Resize),
        2 => prop::option::of(prop_oneof![point(), anywhere]).prop_map(Step::Move),
        2 => monitors().prop_map(Step::Monitors),
        1 => Just(Step::Toggle),
        1 => any::<Option<Index>>().prop_map(Step::FullScreen),
        1 => any::<bool>().prop_map(Step::Switch),
        1 => select(&State::ALL[..]).prop_map(Step::Report),
        2 => (0..3000u64).prop_map(Step::Wait),
    ]
}

fn is_inside(rect: Rect, monitor: &Monitor) -> bool {
    rect.intersection(monitor.work_area) == Some(rect)
}

fn manifest() -> impl Strategy<Value = Value> {
    const KEYS: &[&str] = &[
        "frame",
        "width",
        "height",
        "columns",
        "rows",
        "frameWidth",
        "frameHeight",
        "animations",
        "idle",
        "running",
        "failed",
        "frames",
        "row",
        "fps",
        "loop",
        "fallback",
        "name",
        "spritesheetPath",
        "spriteVersionNumber",
    ];
    let number = prop_oneof![
        4 => select(&[0, 1, 2, 6, 8, 9, 11, 12, 13, 96, 143, 32767][..]).prop_map(Value::from),
        1 => any::<i64>().prop_map(Value::from),
        1 => any::<f64>().prop_map(Value::from),
    ];
    let text = prop_oneof![
        select(KEYS).prop_map(Value::from),
        "[./\\\\a-c\0é]{0,6}".prop_map(Value::from)
    ];
    let object =
        |values: BoxedStrategy<Value>| vec((select(KEYS), values), 0..6).prop_map(Value::from_iter);
    let leaf =
        prop_oneof![number.clone(), text, any::<bool>().prop_map(Value::from), Just(Value::Null)];
    let anything = leaf.prop_recursive(4, 40, 5, move |inner| {
        prop_oneof![vec(inner.clone(), 0..5).prop_map(Value::from), object(inner)]
    });
    // Random keys would seldom line up into a grid or an animation.
    let well_shaped = (vec(number, 7), select(KEYS)).prop_map(|(n, name)| {
        let by_cell = json!({"frames": [n[2], n[3]], "fps": n[4], "loop": false, "fallback": name});
        json!({"frameWidth": n[0], "frameHeight": n[1], "animations": {"idle": by_cell, name: {"row": n[5], "frames": n[6]}}})
    });
    prop_oneof![object(anything.boxed()), well_shaped]
}

fn sheet_file() -> impl Strategy<Value = Vec<u8>> {
    let grid =
        prop_oneof![3 => Just(((12, 13), 8, 11)), 1 => ((1..14u32, 1..14u32), 1..10u32, 1..13u32)];
    let damage = prop_oneof![
        Just(Vec::new()),
        vec((any::<Index>(), any::<u8>()), 1..4),
        vec((any::<Index>(), any::<u8>()), 20)
    ];
    (
        grid,
        select(&[ImageFormat::Png, ImageFormat::WebP][..]),
        damage,
        prop::option::weighted(0.1, any::<Index>()),
    )
        .prop_map(|((cell, columns, rows), format, damage, cut)| {
            let mut file = Cursor::new(Vec::new());
            test_pet::sheet(cell, columns, rows, 0).write_to(&mut file, format).unwrap();
            let mut bytes = file.into_inner();
            for (index, byte) in damage {
                *index.get_mut(&mut bytes) = byte;
            }
            bytes.truncate(cut.map_or(usize::MAX, |cut| cut.index(bytes.len())));
            bytes
        })
}

proptest! {
    #![proptest_config(Config { cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn the_pet_is_always_on_screen_and_can_be_grabbed(first in monitors(), steps in vec(step(), 0..40)) {
        let (mut stage, mut monitors, mut is_held) = (Stage::new(), first, false);
        stage.behavior.set_monitors(stage.now, monitors.clone());
        for step in steps {
            let now = stage.now;
            match step {
                Step::Grab => if let Some(scene) = stage.behavior.scene() {
                    stage.press(scene.bounds.center());
                    is_held = true;
                },
                Step::Point(point) => stage.point(point),
                Step::Drop(point) => {
                    stage.release(point);
                    is_held = false;
                }
                Step::Wheel(notches) => stage.behavior.handle_wheel(now, notches),
                Step::Resize(resize) => stage.behavior.resize(now, resize),
                Step::Move(corner) => stage.behavior.move_to(now, corner),
                Step::Monitors(new) => {
                    monitors = new;
                    stage.behavior.set_monitors(now, monitors.clone());
                }
                Step::Toggle => stage.behavior.set_visible(now, !stage.behavior.is_visible()),
                Step::FullScreen(on) => stage.behavior.set_full_screens(now, Vec::from_iter(on.map(|on| on.get(&monitors).bounds))),
                Step::Switch(wide) => stage.behavior.set_frames(now, Arc::clone(if wide { &WIDE } else { &V2 }), true),
                Step::Report(state) => stage.report("a", state),
                Step::Wait(millis) => stage.wait(millis),
            }
            let Some(scene) = stage.behavior.scene() else {
                prop_assert!(!stage.behavior.is_visible() && stage.behavior.poll_timeout().is_none());
                continue;
            };
            let rect = stage.rect();
            let corners = [(0, 0), (1, 0), (0, 1), (1, 1)].map(|(x, y)| rect.origin() + Point::new(x * (rect.width - 1), y * (rect.height - 1)));
            let straddles = corners.iter().all(|&corner| monitors.iter().any(|monitor| monitor.work_area.contains(corner)));
            prop_assert!(monitors.iter().any(|monitor| is_inside(rect, monitor)) || (is_held && straddles), "{rect:?}");
            prop_assert!(rect.width >= 48 && scene.takes_click_at(rect.center()), "{rect:?}");
        }

        stage.release(Point::default());
        stage.behavior.set_visible(stage.now, true);
        stage.press(stage.rect().center());
        stage.point(stage.rect().center() - Point::new(20, 0));
        let frames = [&V2, &WIDE].map(|frames| frames.animations[Row::RunningLeft].frames[0].cell);
        prop_assert!(frames.contains(&stage.behavior.cell().unwrap()), "a pull did not make it run");
    }

    #[test]
    fn no_manifest_or_sheet_makes_the_loader_panic(
        manifest in prop_oneof![9 => manifest().prop_map(|json| json.to_string().into_bytes()), 1 => vec(any::<u8>(), 0..40)],
        sheet in sheet_file(),
        width in 1..600,
    ) {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("pet.json"), manifest).unwrap();
        std::fs::write(folder.path().join("spritesheet.webp"), sheet).unwrap();
        match Entry::open(folder.path()).pet.and_then(|pet| pet.cut_frames(&pet.decode()?.pixels, width)) {
            Err(problem) => prop_assert!(problem.file.starts_with(folder.path()) && !problem.cause.is_empty()),
            Ok(frames) => {
                let mut stage = Stage::with(Arc::new(frames));
                for state in State::ALL {
                    stage.report("a", state);
                    stage.wait(1500);
                    prop_assert!(stage.behavior.scene().is_some());
                }
            }
        }
    }
}
