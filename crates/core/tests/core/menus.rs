//! The menu's contents, and moving about in the pop-up.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use deskimp_core::behavior::menu::Contents;
use deskimp_core::behavior::popup::{Measure, Outcome, Popup};
use deskimp_core::model::geometry::{Point, Rect};
use deskimp_core::model::hotkey::{Hotkey, Key};
use deskimp_core::model::input::{Button, Input};
use deskimp_core::model::menu::{Action, Item, Kind, Menu};
use deskimp_pets::pet::catalog::{Catalog, Entry};
use deskimp_pets::pet::roster::Roster;

use crate::stage::monitor;

struct FixedWidth;

impl Measure for FixedWidth {
    fn panel_width(&mut self, _: &[Item], _: f64) -> i32 {
        200
    }
}

fn menu_of(catalog: &Catalog, current: &str, recent: &[String]) -> Menu {
    menu_with_spare(catalog, current, recent, None)
}

fn menu_with_spare(
    catalog: &Catalog,
    current: &str,
    recent: &[String],
    spare_hotkey: Option<Hotkey>,
) -> Menu {
    Contents {
        index: &Roster::of(catalog).index(),
        current,
        recent,
        thumbnails: &HashMap::new(),
        width: 112,
        visible: true,
        mini: false,
        is_quiet: false,
        autostart: false,
        spare_hotkey,
    }
    .menu()
}

#[test]
fn the_menu_names_a_spare_hotkey() {
    let menu = menu_with_spare(&catalog_of(1), "pet0000", &[], "ctrl+alt+p".parse().ok());
    let toggle = menu.iter().find(|item| item.kind == Kind::Action(Action::Toggle)).unwrap();
    assert_eq!(toggle.label, "Hide (ctrl+alt+p)");
}

fn catalog_of(count: usize) -> Catalog {
    let entry = |index| {
        let mut entry = Entry::built_in();
        entry.name = format!("pet{index:04}");
        entry.pet.as_mut().unwrap().display_name = None;
        entry.into()
    };
    Catalog { entries: (0..count).map(entry).collect(), unreadable: Vec::new() }
}

/// Every pet that the menu offers, in order, with its depth.
fn pets_in(items: &[Item], depth: usize) -> Vec<(String, usize)> {
    assert!(items.len() <= 20);
    let pets = |item: &Item| match &item.kind {
        Kind::Action(Action::Use(name)) => vec![(name.clone(), depth)],
        Kind::Submenu(items) => pets_in(items, depth + 1),
        _ => Vec::new(),
    };
    items.iter().flat_map(pets).collect()
}

#[test]
fn every_pet_is_offered_once_in_short_lists_however_many_there_are() {
    for (count, deepest) in [(3, 0), (22, 1), (23, 2), (402, 2), (403, 3), (2000, 3)] {
        let menu = menu_of(
            &catalog_of(count),
            "pet0002",
            &["gone".into(), "pet0000".into(), "pet0002".into()],
        );
        let pets = pets_in(&menu, 0);
        assert_eq!(pets[..2], [("pet0002".into(), 0), ("pet0000".into(), 0)]);
        assert_eq!([menu[0].checked, menu[1].checked], [true, false]);
        assert!(pets.len() == count && pets[2..].windows(2).all(|pair| pair[0].0 < pair[1].0));
        assert_eq!(pets.iter().map(|pet| pet.1).max(), Some(deepest.max(1)), "{count}");
    }
}

#[test]
fn a_broken_pet_is_greyed_with_its_reason() {
    let root = tempfile::tempdir().unwrap();
    std::fs::create_dir(root.path().join("pip")).unwrap();
    std::fs::write(root.path().join("pip/pet.json"), "").unwrap();
    let menu = menu_of(&Catalog::scan(&[root.path().to_owned()], &Catalog::default()), "imp", &[]);
    let broken = Item::new("pip — pet.json: it is empty", Kind::Disabled);
    let more = menu.iter().find(|item| item.label == "More pets").unwrap();
    assert!(matches!(&more.kind, Kind::Submenu(items) if items.contains(&broken)), "{more:?}");
}

fn open_at(point: Point, screen: Rect) -> Popup {
    Popup::open(
        menu_of(&catalog_of(2000), "pet0000", &[]),
        point,
        monitor(screen, 1.0),
        &mut FixedWidth,
    )
}

fn middle_of(popup: &Popup, depth: usize, label: &str) -> Point {
    let panel = &popup.panels()[depth];
    let (_, row) =
        panel.rows.iter().find(|(index, _)| panel.items[*index].label.starts_with(label)).unwrap();
    panel.bounds.origin() + row.center()
}

#[test]
fn keys_reach_the_last_pet_and_panels_stay_on_a_small_screen_from_any_corner() {
    let screen = Rect::new(0, 0, 700, 240);
    for corner in [(0, 0), (699, 0), (0, 239), (699, 239)] {
        let mut popup = open_at(Point::new(corner.0, corner.1), screen);
        let mut press = |key| {
            let outcome = popup.handle(Instant::now(), &Input::Key(key), &mut FixedWidth);
            for panel in popup.panels() {
                assert_eq!(panel.bounds.intersection(screen), Some(panel.bounds));
                assert!(
                    panel
                        .highlighted
                        .is_none_or(|index| panel.rows.iter().any(|row| row.0 == index))
                );
            }
            outcome
        };
        for key in [
            Key::Character('m'),
            Key::Right,
            Key::Up,
            Key::Enter,
            Key::Up,
            Key::Right,
            Key::Up,
            Key::Right,
        ] {
            assert_eq!(press(key), Outcome::StillOpen);
        }
        assert_eq!(press(Key::Enter), Outcome::Chose(Action::Use("pet1999".into())));
    }
}

#[test]
fn a_submenu_opens_on_hover_and_survives_a_short_cut_across_other_rows() {
    let (mut popup, mut now) =
        (open_at(Point::new(10, 10), Rect::new(0, 0, 1000, 800)), Instant::now());
    let mut hover = |popup: &mut Popup, point, millis| {
        popup.handle(now, &Input::PointerMoved(point), &mut FixedWidth);
        now += Duration::from_millis(millis);
        popup.handle_timeout(now, &mut FixedWidth);
        popup.panels().len()
    };
    let (size, hide) = (middle_of(&popup, 0, "Size"), middle_of(&popup, 0, "Hide"));
    assert_eq!(hover(&mut popup, size, 200), 2);
    assert_eq!(hover(&mut popup, hide, 50), 2);
    let large = middle_of(&popup, 1, "Large");
    assert_eq!(hover(&mut popup, large, 500), 2);
    assert_eq!(hover(&mut popup, hide, 200), 1);

    let mut send = |input| popup.handle(Instant::now(), &input, &mut FixedWidth);
    assert_eq!(send(Input::Released(Button::Secondary, hide)), Outcome::StillOpen);
    send(Input::Pressed(Button::Primary, hide));
    assert_eq!(send(Input::Released(Button::Primary, hide)), Outcome::Chose(Action::Toggle));
    assert_eq!(send(Input::Pressed(Button::Primary, large)), Outcome::Closed);
}
