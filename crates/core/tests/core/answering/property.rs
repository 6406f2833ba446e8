//! In any order of events, nothing is granted but the request that was shown and clicked.

use std::collections::{HashMap, HashSet};
use std::time::{Duration, Instant};

use deskimp_core::activity::card::{CardContent, CardRow};
use deskimp_core::activity::dialog::{Answer, DialogId, InstructionKind};
use deskimp_core::activity::{AgentEvent, State};
use deskimp_core::model::geometry::{Point, Rect};
use deskimp_core::model::hotkey::{HotkeyAction, Key};
use deskimp_core::model::input::{Button, Input};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed, TestRunner};
use serde_json::json;

use super::rig::{Rig, command};

const THREADS: [&str; 3] = ["a", "b", "c"];

#[derive(Debug, Clone)]
enum Step {
    Ask(&'static str, usize),
    Withdraw(&'static str),
    Report(&'static str, State),
    Script(&'static str, State),
    Toggle,
    Move(i32),
    PointAt(Index),
    Press,
    Release,
    Click,
    Wheel(f32),
    Hotkey,
    Keys(Vec<Key>),
    Wait(u64),
}

fn step() -> impl Strategy<Value = Step> {
    let (thread, state) = (|| select(&THREADS[..]), || select(&State::ALL[..]));
    let key = select(vec![
        Key::Right,
        Key::Enter,
        Key::Enter,
        Key::Tab,
        Key::Left,
        Key::PageDown,
        Key::Escape,
    ]);
    prop_oneof![
        6 => (thread(), select(vec![1, 1, 1, 3, 12, 45])).prop_map(|(id, lines)| Step::Ask(id, lines)),
        1 => thread().prop_map(Step::Withdraw),
        1 => (thread(), state()).prop_map(|(id, state)| Step::Report(id, state)),
        1 => (thread(), state()).prop_map(|(id, state)| Step::Script(id, state)),
        1 => prop_oneof![Just(Step::Toggle), (0..900).prop_map(Step::Move)],
        8 => any::<Index>().prop_map(Step::PointAt),
        2 => Just(Step::Press),
        2 => Just(Step::Release),
        8 => Just(Step::Click),
        3 => (-12f32..3.0).prop_map(Step::Wheel),
        2 => Just(Step::Hotkey),
        3 => vec(key, 1..5).prop_map(Step::Keys),
        10 => select(vec![50, 300, 599, 600, 900]).prop_map(Step::Wait),
    ]
}

/// What the user has seen and done, kept from the screen alone.
#[derive(Default)]
struct Witness {
    /// Each thread's open request, and its lines. No two requests share a line.
    open: HashMap<String, (DialogId, Vec<String>)>,
    asked: usize,
    seen_lines: HashSet<String>,
    /// Each card's place and rows, and since when.
    still: HashMap<String, ((Rect, Vec<CardRow>), Instant)>,
    pointer: Point,
    /// The rows of the card whose Allow the button went down on.
    pressed: Option<Vec<CardRow>>,
    grants: usize,
}

fn name(card: &CardContent) -> String {
    card.id.as_ref().map(ToString::to_string).unwrap_or_default()
}

impl Witness {
    fn look(&mut self, rig: &Rig) {
        let before = std::mem::take(&mut self.still);
        for (bounds, card) in rig.cards() {
            self.seen_lines.extend(card.rows.iter().map(CardRow::words));
            let look = (bounds, card.rows.clone());
            let since =
                before.get(&name(&card)).filter(|old| old.0 == look).map_or(rig.now, |old| old.1);
            self.still.insert(name(&card), (look, since));
        }
    }

    /// The card on whose Allow this input falls.
    fn aimed_at(&self, rig: &Rig, input: &Input) -> Option<CardContent> {
        let is_aimed_at = |(bounds, card): &(Rect, CardContent)| {
            card.buttons.iter().filter(|button| button.action.grants()).any(|button| match input {
                Input::Key(Key::Enter) => button.is_focused,
                Input::Pressed(..) | Input::Released(..) => {
                    button.bounds(*bounds, 1.0).contains(self.pointer)
                }
                _ => false,
            })
        };
        rig.cards().into_iter().find(is_aimed_at).map(|(_, card)| card)
    }

    fn send(&mut self, rig: &mut Rig, input: Input) {
        let mut aimed_at = self.aimed_at(rig, &input);
        match input {
            Input::Pressed(..) => self.pressed = aimed_at.take().map(|card| card.rows),
            Input::Released(..) => {
                let pressed = self
                    .pressed
                    .take()
                    .and_then(|rows| rows.iter().map(CardRow::words).find(|it| !it.is_empty()));
                let lines =
                    |card: &CardContent| self.open.get(&name(card)).map(|open| open.1.clone());
                aimed_at = aimed_at.filter(|card| {
                    lines(card).zip(pressed).is_some_and(|(all, line)| all.contains(&line))
                });
            }
            _ => {}
        }
        rig.input(input);
        for (thread, kind) in rig.told() {
            let (id, lines) = self.open.remove(&thread).expect("an answer to no open request");
            let InstructionKind::Answer(answered, answer) = kind else { panic!("{kind:?}") };
            assert_eq!(answered, id, "an answer to another request");
            assert!(
                rig.now - self.still[&thread].1 >= Duration::from_millis(600),
                "the card had just changed"
            );
            if answer != Answer::Deny {
                assert_eq!(
                    aimed_at.take().as_ref().map(name),
                    Some(thread),
                    "Allow was not pressed"
                );
                assert!(
                    lines.iter().all(|line| self.seen_lines.contains(line)),
                    "part was never on show"
                );
                self.grants += 1;
            }
        }
        self.look(rig);
    }

    fn take(&mut self, rig: &mut Rig, step: Step) {
        let (press, release) = (
            Input::Pressed(Button::Primary, self.pointer),
            Input::Released(Button::Primary, self.pointer),
        );
        match step {
            Step::Ask(id, count) => {
                self.asked += 1;
                let lines: Vec<_> =
                    (0..count).map(|line| format!("run {} {line}", self.asked)).collect();
                self.open.insert(id.into(), (rig.ask(id, command(&lines.join("\n"))), lines));
            }
            Step::Withdraw(id) => {
                self.open.remove(id);
                rig.agent(AgentEvent::Dialog { id: id.into(), dialog: None });
            }
            Step::Report(id, state) => {
                self.open.retain(|open, _| open != id || state == State::Waiting);
                rig.report(id, state);
            }
            Step::Script(id, state) => {
                rig.request(json!({"command": "state", "id": id, "state": state, "message": "ls"}))
            }
            Step::Toggle => rig.request(json!({"command": "toggle"})),
            Step::Move(y) => rig.request(json!({"command": "move", "x": 1500, "y": y})),
            Step::PointAt(index) => {
                let mut places = vec![Point::new(0, 0)];
                for (bounds, card) in rig.cards() {
                    places.push(bounds.origin() + Point::new(100, 15));
                    places.extend(card.buttons.iter().map(|it| it.bounds(bounds, 1.0).center()));
                }
                self.pointer = *index.get(&places);
                self.send(rig, Input::PointerMoved(self.pointer));
            }
            Step::Press => self.send(rig, press),
            Step::Release => self.send(rig, release),
            Step::Click => [press, release].into_iter().for_each(|input| self.send(rig, input)),
            Step::Wheel(notches) => self.send(rig, Input::Wheel(notches)),
            Step::Hotkey => self.send(rig, Input::Hotkey(HotkeyAction::Card)),
            Step::Keys(keys) => keys.into_iter().for_each(|key| self.send(rig, Input::Key(key))),
            Step::Wait(millis) => (0..millis.div_ceil(50)).for_each(|slice| {
                rig.wait((millis - slice * 50).min(50));
                self.look(rig);
            }),
        }
        assert_eq!(rig.told(), [], "an answer without a click or a key");
        self.look(rig);
    }
}

#[test]
fn nothing_is_granted_but_the_request_that_was_shown_and_clicked() {
    let config = Config {
        cases: 600,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    };
    let grants = std::cell::Cell::new(0);
    let result = TestRunner::new(config).run(&vec(step(), 20..80), |steps| {
        let (mut rig, mut witness) = (Rig::new(), Witness::default());
        steps.into_iter().for_each(|step| witness.take(&mut rig, step));
        grants.set(grants.get() + witness.grants);
        Ok(())
    });
    result.unwrap();
    assert!(grants.get() > 50, "only {} runs reached a grant", grants.get());
}
