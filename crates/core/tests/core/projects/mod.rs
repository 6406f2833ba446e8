//! Which pet has which threads, and how projects' pets come and go.

mod handling;
mod moving;
mod property;
mod rig;

use std::collections::HashSet;
use std::time::Duration;

use deskimp_core::activity::{AgentEvent, Host, MAX_ACTIVITIES, Report, State};
use deskimp_core::alerts::Alert;
use deskimp_core::app::{Effect, Event};
use deskimp_core::model::geometry::Rect;
use deskimp_core::model::hotkey::HotkeyAction;
use deskimp_core::model::input::Input;
use serde_json::json;

use self::rig::{Office, SCREEN, report};
use crate::stage::monitor;

const TWO: &str = "project_pets = { '/code/shop' = 'fox', '/code/blog' = 'owl' }";
const EACH: &str = "pet_for_each_project = true";

#[test]
fn a_thread_belongs_to_the_nearest_folder_and_worktrees_count() {
    let mut office = Office::new(
        "[project_pets]\n'/code' = 'cat'\n'/code/shop' = 'fox'\n'/code/shop/api' = 'owl'\n\
         '/code/shop/docs' = ''\n'/trees' = 'dog'",
    );
    for (folder, pet) in [
        ("/code/shop", "fox"),
        ("/code/shop/src/till", "fox"),
        ("/code/shop/api/v2", "owl"),
        ("/code/shop/docs", "imp"),
        ("/code/shopping", "cat"),
        ("/trees/shop/src", "fox"),
        ("/trees/shop/api", "owl"),
        ("/elsewhere", "imp"),
    ] {
        office.work(folder, folder, State::Working);
        office.work("wanderer", folder, State::Working);
        assert_eq!([office.holder(folder), office.holder("wanderer")], [pet; 2], "{folder}");
    }
    let far = AgentEvent::Report(report("far", "/code/shop", State::Working));
    office.handle(Event::Agent(Host::Remote("box".into()), far));
    office.request(json!({"command": "state", "state": "working", "id": "job", "project": "api"}));
    assert_eq!([office.holder("far"), office.holder("job")], ["imp", "owl"]);
}

#[test]
fn each_pet_acts_out_its_own_threads_and_status_has_them_all() {
    let mut office = Office::new(TWO);
    office.work("a", "/code/shop", State::Failed);
    office.work("b", "/code/blog", State::Waiting);
    office.work("c", "/code/other", State::Working);
    office.wait(2000);
    let rows: Vec<_> = office.core.pets().iter().map(|(_, it)| it.cell().unwrap() / 8).collect();
    assert_eq!(rows, [7, 5, 6]);
    let status = office.core.status(office.now);
    assert_eq!(Vec::from_iter(status.activities.iter().map(|it| &*it.id)), ["b", "a", "c"]);
    assert_eq!((status.state, status.cards.len()), (State::Waiting, 2));
    let tags = office.core.pets().iter().map(|(_, it)| Some(&*it.layout().tag.as_ref()?.text));
    assert_eq!(Vec::from_iter(tags), [None, Some("shop"), Some("blog")]);

    let tells = |wanted: fn(&Effect) -> bool| office.effects.iter().any(wanted);
    assert!(tells(
        |it| matches!(it, Effect::Keep(changes) if format!("{changes:?}").contains("Failed"))
    ));
    assert!(tells(|it| matches!(it, Effect::Alert(Alert::Play(_)))));
    office.request(json!({"command": "go"}));
    assert!(
        office
            .effects
            .iter()
            .any(|it| matches!(it, Effect::Visit(to) if to.activity.id.key == "b"))
    );
    office.request(json!({"command": "dismiss", "id": "a"}));
    assert_eq!(
        (office.holder("a"), office.core.pets().activities().ranked().len()),
        ("".into(), 2)
    );
}

#[test]
fn a_pet_fades_in_outstays_a_short_pause_and_then_fades_out() {
    let mut office = Office::new(TWO);
    let opacity = |office: &Office| office.core.pets().project_pets().next().map(|it| it.opacity());
    office.work("a", "/code/shop", State::Working);
    assert!(opacity(&office).is_some_and(|it| it < 64));
    for pause in [3000, 5800] {
        office.wait(1000);
        assert_eq!(opacity(&office), Some(255));
        office.work("a", "/code/shop", State::Idle);
        office.wait(pause);
        assert_eq!(opacity(&office).map(|it| it == 255), Some(pause == 3000));
        office.work("a", "/code/shop", State::Working);
    }
    office.work("a", "/code/shop", State::Idle);
    office.wait(6000);
    assert_eq!(opacity(&office), None);
    assert!(office.effects.contains(&Effect::LoadProjectPets(Vec::new())));

    office.configure(&format!("{TWO}\nreduced_motion = true"));
    office.work("a", "/code/shop", State::Working);
    assert_eq!(opacity(&office), Some(255));
}

#[test]
fn the_main_pet_shows_a_thread_whose_pet_is_slow_or_missing() {
    let mut office =
        Office::new("project_pets = { '/code/shop' = 'fox', '/code/blog' = 'nobody' }");
    office.agent(AgentEvent::Report(report("a", "/code/shop", State::Waiting)));
    assert_eq!(
        (office.holder("a"), office.core.status(office.now).state),
        ("".into(), State::Waiting)
    );
    office.wait(1000);
    assert_eq!(office.holder("a"), "imp");
    office.serve();
    office.work("b", "/code/blog", State::Waiting);
    office.list_pets();
    office.serve();
    assert_eq!([office.holder("a"), office.holder("b")], ["fox", "imp"]);
    assert!(office.core.pets().diagnostics().next().unwrap().detail.contains("nobody"));
}

#[test]
fn eight_pets_differ_stand_apart_and_are_the_same_after_a_restart() {
    let mut office = Office::new(EACH);
    let start = |office: &mut Office, n: usize| {
        office.work(&n.to_string(), &format!("/code/p{n}/src"), State::Working)
    };
    (0..9).for_each(|n| start(&mut office, n));
    let pets = office.project_pets();
    let names: HashSet<_> = pets.iter().map(|it| &*it.pet).chain(["imp"]).collect();
    assert_eq!(
        (names.len(), office.holder("7"), office.holder("8")),
        (8, "imp".into(), "imp".into())
    );
    let cells: Vec<_> =
        office.core.pets().iter().map(|it| it.1.placement().rect().unwrap()).collect();
    for (index, cell) in cells.iter().enumerate() {
        assert!(cells[..index].iter().all(|it| it.intersection(*cell).is_none()), "{cells:?}");
    }

    let mut again = office.restart(EACH);
    (0..7).rev().for_each(|n| start(&mut again, n));
    assert!(pets.iter().all(|pet| again.pet(&pet.project) == *pet));

    office.work("0", "/code/p0", State::Idle);
    office.wait(7000);
    office.serve();
    assert_eq!(Vec::from_iter(["7", "8"].map(|id| office.holder(id) == "imp")), [true, false]);
}

#[test]
fn edits_to_the_settings_move_threads_with_their_requests() {
    let mut office = Office::new("");
    office.ask("a", crate::answering::rig::command("ls"));
    for (settings, pet) in [("'/shop' = 'fox'", "fox"), ("'/shop' = 'owl'", "owl"), ("", "imp")] {
        office.configure(&format!("project_pets = {{ {settings} }}"));
        office.wait(1000);
        assert_eq!(
            (office.holder("a"), office.buttons("a")),
            (pet.into(), vec!["allow".into(), "deny".into()])
        );
        assert_eq!(office.project_pets().len(), usize::from(pet != "imp"));
    }
}

#[test]
fn the_hotkey_hides_them_all_and_full_screen_only_those_on_its_monitor() {
    let mut office = Office::new(TWO);
    let second = Rect::new(2000, 0, 1000, 1000);
    office.input(Input::Monitors(vec![monitor(SCREEN, 1.0), monitor(second, 1.0)]));
    office.work("a", "/code/shop", State::Working);
    let shown = |office: &Office| {
        Vec::from_iter(office.core.pets().iter().map(|it| it.1.scene().is_some()))
    };
    office.input(Input::Hotkey(HotkeyAction::Toggle));
    office.work("b", "/code/blog", State::Working);
    assert_eq!((shown(&office), office.core.pets().poll_timeout()), (vec![false; 3], None));
    office.input(Input::Hotkey(HotkeyAction::Toggle));
    assert_eq!(shown(&office), [true; 3]);

    let shop = office.core.pets().project_pets().next().unwrap().id;
    office.input(Input::MovedTo(shop, second.center()));
    office.input(Input::FullScreen(vec![second]));
    assert_eq!(shown(&office), [true, false, true]);
    office.work("a", "/code/shop", State::Waiting);
    office.wait(5000);
    assert!(office.effects.iter().any(|it| matches!(it, Effect::Alert(Alert::Notify(_)))));
}

#[test]
fn activities_and_saved_projects_are_bounded_across_pets() {
    let mut office = Office::new(EACH);
    for n in 0..70 {
        office.work("a", &format!("/code/p{n}"), State::Working);
        office.wait(1000);
    }
    assert_eq!(office.core.pets().projects().saved().len(), 64);
    for n in 0..MAX_ACTIVITIES + 9 {
        let report = report(&n.to_string(), &format!("/code/p{}", n % 2), State::Working);
        office.agent(AgentEvent::Report(Report { title: None, ..report }));
        office.serve();
    }
    let held: usize = office.core.pets().iter().map(|it| it.1.activities().ranked().len()).sum();
    assert_eq!(held, MAX_ACTIVITIES);
    assert!(office.core.pets().activities().overflow().unwrap().detail.ends_with("10 working"));
}

#[test]
fn pets_share_their_wake_ups() {
    let wake_ups = |pets: usize| {
        let mut office = Office::new(EACH);
        for n in 0..pets {
            office.work(&n.to_string(), &format!("/code/p{n}"), State::Review);
            office.wait(131);
        }
        office.wait(10_000);
        let (end, mut count) = (office.now + Duration::from_secs(15), 0);
        while let Some(due) = office.core.poll_timeout().filter(|&due| due < end) {
            office.now = office.now.max(due);
            office.handle(Event::Tick);
            office.handle(Event::TurnEnded);
            count += 1;
        }
        count
    };
    let (one, seven) = (wake_ups(1), wake_ups(7));
    assert!(seven < one * 3, "{one} became {seven}");
}
