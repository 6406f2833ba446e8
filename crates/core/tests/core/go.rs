//! Where `go` and its hotkey lead, and what the answer says.

use deskimp_core::activity::State::{Failed, Review, Waiting, Working};
use deskimp_core::activity::window::FindWindowError;
use deskimp_core::app::{Effect, Event};
use deskimp_core::model::hotkey::HotkeyAction;
use deskimp_core::model::input::Input;
use deskimp_core::protocol::{Request, Response};
use deskimp_core::settings::Settings;

use crate::rig::{Rig, in_terminal, windowless};

/// Ends each visit that was asked for with this result, and returns their threads.
fn end_visits(rig: &mut Rig, result: Result<(), FindWindowError>) -> Vec<String> {
    let visits = rig.take(|effect| match effect {
        Effect::Visit(thread) => Some(thread.activity.clone()),
        _ => None,
    });
    visits.iter().for_each(|it| rig.handle(Event::Visited(Box::new(it.clone()), result)));
    visits.into_iter().map(|activity| activity.id.key).collect()
}

fn answers(rig: &mut Rig) -> Vec<Response> {
    rig.take(|effect| match effect {
        Effect::Reply(_, response) => Some((**response).clone()),
        _ => None,
    })
}

/// Sends `go`, and returns the id that it reached or the refusal.
fn go(rig: &mut Rig, id: Option<&str>, result: Result<(), FindWindowError>) -> String {
    answers(rig);
    rig.request(Request::Go { id: id.map(Into::into) });
    end_visits(rig, result);
    let [answer] = answers(rig).try_into().unwrap();
    assert_eq!(answer.ok, answer.went_to.is_some());
    answer.error.unwrap_or_else(|| answer.went_to.unwrap().id)
}

fn press<const N: usize>(rig: &mut Rig) -> [String; N] {
    std::array::from_fn(|_| {
        rig.handle(Event::Input(Input::Hotkey(HotkeyAction::Go)));
        end_visits(rig, Ok(())).concat()
    })
}

#[test]
fn presses_take_each_needy_thread_in_turn_and_wrap_round_even_while_hidden() {
    let mut rig = Rig::new(Settings::default());
    rig.request(Request::Hide);
    let threads = [("a", Waiting), ("b", Waiting), ("done", Review), ("broke", Failed)];
    for (id, state) in threads.into_iter().chain([("busy", Working)]) {
        rig.report(in_terminal(id, state));
    }
    assert_eq!(press(&mut rig), ["b", "a", "broke", "done", "b", "a", "b"]);

    // A wait that begins during a round doesn't have to wait for the next.
    rig.report(in_terminal("busy", Waiting));
    assert_eq!(press(&mut rig), ["busy", "a", "busy"]);
    assert!(!rig.core.behavior().is_visible());
}

#[test]
fn after_a_pause_it_starts_from_the_top_and_leaves_the_thread_in_front_for_last() {
    let mut rig = Rig::new(Settings::default());
    ["c", "b", "a"].into_iter().for_each(|id| rig.report(in_terminal(id, Waiting)));
    rig.answer_focus("none");
    assert_eq!(press(&mut rig), ["a", "b"]);
    rig.wait(30);
    assert_eq!(press(&mut rig), ["a"]);

    rig.handle(Event::Input(Input::FocusChanged));
    rig.answer_focus("a");
    rig.wait(30);
    assert_eq!(press(&mut rig), ["b", "c", "a"]);
}

#[test]
fn the_answer_waits_for_the_visit_and_tells_the_truth() {
    let mut rig = Rig::new(Settings::default());
    rig.report(in_terminal("busy", Working));
    assert_eq!(go(&mut rig, None, Ok(())), "nothing needs you");
    assert_eq!(go(&mut rig, Some("busy"), Ok(())), "busy");
    assert!(go(&mut rig, Some("nobody"), Ok(())).starts_with("there is no activity \"nobody\""));

    rig.report(in_terminal("done", Review));
    let closed = Err(FindWindowError::Closed);
    assert_eq!(go(&mut rig, None, closed), "did not reach \"done\": its terminal has closed");
    assert_eq!(go(&mut rig, None, Ok(())), "done");
    assert_eq!(go(&mut rig, None, Ok(())), "nothing needs you");
}

#[test]
fn a_thread_with_no_window_blocks_no_other_and_is_never_cleared_unseen() {
    let mut rig = Rig::new(Settings::default());
    rig.report(windowless("asks", Waiting));
    rig.report(windowless("done", Review));
    rig.request(Request::Hide);
    for id in ["asks", "done", "asks"] {
        let refusal = format!("did not reach {id:?}: can’t tell where this is running");
        assert_eq!(go(&mut rig, None, Ok(())), refusal);
    }
    rig.request(Request::Show);
    assert_eq!(go(&mut rig, None, Ok(())), "done");
    assert_eq!(rig.core.behavior().activities().ranked().len(), 1);
}
