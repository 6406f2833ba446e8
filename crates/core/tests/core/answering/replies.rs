//! Replies, answers in the user's own words, and Stop.

use deskimp_core::activity::dialog::{
    Answer, Dialog, DialogBody, InstructionKind, QuestionAnswer, Steering,
};
use deskimp_core::activity::{AgentEvent, State};
use deskimp_core::app::{Effect, Event, PromptId};
use deskimp_core::behavior::ReplyHeading;

use super::question;
use super::rig::Rig;

fn open_prompt(rig: &mut Rig) -> (PromptId, ReplyHeading) {
    rig.wait(600);
    rig.press("a", "reply");
    match rig.effects.iter().rfind(|effect| matches!(effect, Effect::OpenReply(..))) {
        Some(Effect::OpenReply(prompt, heading)) => (*prompt, heading.clone()),
        _ => panic!("no prompt opened"),
    }
}

fn outcomes(rig: &Rig) -> Vec<bool> {
    let outcome = |effect: &Effect| match effect {
        Effect::ReplyOutcome(_, outcome) => Some(outcome.is_ok()),
        _ => None,
    };
    rig.effects.iter().filter_map(outcome).collect()
}

#[test]
fn a_reply_goes_only_from_its_own_prompt_which_hears_what_became_of_it() {
    let mut rig = Rig::new();
    rig.steer("a", State::Review);
    assert_eq!(rig.buttons("a"), ["reply"]);
    let (prompt, heading) = open_prompt(&mut rig);
    assert_eq!((heading.title.as_str(), heading.quote.as_deref()), ("a", Some("A guess")));
    rig.handle(Event::Typed(PromptId(999), "Push it".into()));
    assert_eq!(rig.told(), []);

    rig.handle(Event::Typed(prompt, "Go on".into()));
    assert_eq!(rig.told(), [("a".into(), InstructionKind::Reply("Go on".into()))]);
    rig.wait(15_000);
    assert_eq!(outcomes(&rig), [false], "silence counted as success");

    rig.handle(Event::Typed(prompt, "Go on".into()));
    let Some(Effect::Instruct { instruction, .. }) = rig.effects.last().cloned() else { panic!() };
    rig.agent(AgentEvent::Outcome(instruction.id, Ok(())));
    rig.told();
    rig.agent(AgentEvent::Steering { id: "a".into(), steering: Steering::default() });
    rig.handle(Event::Typed(prompt, "More".into()));
    assert_eq!((outcomes(&rig), rig.told()), (vec![false, true, false], vec![]));
}

#[test]
fn words_answer_the_question_that_they_were_for_and_never_a_later_one() {
    let mut rig = Rig::new();
    let dialog = || Dialog::new(DialogBody::Questions(vec![question(&["Red"], false)]));
    rig.ask("a", dialog());
    let (stale, _) = open_prompt(&mut rig);
    let second = rig.ask("a", dialog());
    let (prompt, heading) = open_prompt(&mut rig);
    rig.handle(Event::Typed(stale, "Green".into()));
    rig.handle(Event::Typed(prompt, "Teal".into()));
    let answer = Answer::Questions(vec![QuestionAnswer::Text("Teal".into())]);
    assert_eq!(rig.told(), [("a".into(), InstructionKind::Answer(second, answer))]);
    assert_eq!((outcomes(&rig), heading.quote.as_deref()), (vec![false], Some("Which?")));
}

#[test]
fn stop_is_for_working_threads_and_its_failure_shows_on_the_card() {
    let mut rig = Rig::new();
    rig.steer("a", State::Working);
    let pet = rig.core.behavior().scene().unwrap().bounds.center();
    rig.input(deskimp_core::model::input::Input::PointerMoved(pet));
    rig.wait(600);
    rig.press("a", "stop");
    let Some(Effect::Instruct { instruction, .. }) = rig.effects.last().cloned() else { panic!() };
    assert_eq!(instruction.kind, InstructionKind::Stop);
    rig.agent(AgentEvent::Outcome(instruction.id, Err("The turn is over".into())));
    assert_eq!(rig.words("a")[0], "The turn is over");
}
