//! Finding sessions and their processes, through real files and locks.

use std::fs;
use std::time::Duration;

use deskimp_agents::AgentEvent;
use deskimp_core::activity::State::{Idle, Review, Waiting, Working};
use serde_json::json;

use super::rig::{CopilotRig, answer, approval, event, prompt};

#[test]
fn a_session_is_followed_from_before_the_home_exists_until_it_is_quit() {
    let rig = CopilotRig::new();
    let mut pet = rig.watch();
    let session = rig.session("a");
    let copilot = session.open(&[]);
    session.add(&[prompt()]);
    let report = pet.expect("a", Working);
    assert_eq!([report.title.unwrap(), report.project.unwrap()], ["Fix the till", "shop"]);
    assert_eq!(report.location.ancestry().unwrap().pids[..2], [copilot.pid(), std::process::id()]);

    session.add(&answer("It builds. Shall I push?"));
    assert_eq!(pet.expect("a", Review).message.unwrap(), "Shall I push?");
    session.rename("Till");
    assert_eq!(pet.next(), AgentEvent::Retitle { id: "copilot:a".into(), title: "Till".into() });
    session.close(&copilot);
    pet.expect("a", Idle);
}

#[test]
fn at_start_only_a_living_turn_is_shown() {
    let rig = CopilotRig::new();
    let [finished, killed, reopened, waiting] = ["a", "b", "c", "d"].map(|id| rig.session(id));
    let _open = [finished.open(&[]), waiting.open(&[])];
    drop(killed.open(&[]));
    finished.add_old(&answer("Done."));
    [&killed, &reopened, &waiting].iter().for_each(|it| it.add_old(&[prompt(), approval()]));
    let _reopener = reopened.open(&[]);
    (0..40).for_each(|n| rig.session(&format!("newer{n}")).add_old(&answer("Done.")));

    let mut pet = rig.watch();
    let report = pet.expect("d", Waiting);
    assert_eq!(report.details.subject.unwrap().summary().unwrap(), "Run: make && git push");
    assert!(report.age >= Duration::from_secs(3600));
    rig.expect_no_more(&mut pet);
}

#[test]
fn a_copy_of_a_home_does_not_show_the_originals_turn() {
    let (original, copy) = (CopilotRig::new(), CopilotRig::new());
    let (session, copied) = (original.session("a"), copy.session("a"));
    let copilot = session.open_unlocked(&original.home());
    session.add(&[prompt()]);
    for name in [format!("inuse.{}.lock", copilot.pid()), "events.jsonl".into()] {
        fs::copy(session.folder.join(&name), copied.folder.join(&name)).unwrap();
    }
    original.watch().expect("a", Working);
    copy.expect_no_more(&mut copy.watch());
}

#[test]
fn a_kill_ends_the_turn_and_so_does_removing_the_home() {
    let rig = CopilotRig::new();
    let mut pet = rig.watch();
    let session = rig.session("a");
    let copilot = session.open(&[]);
    session.add(&[prompt(), approval()]);
    pet.expect("a", Waiting);
    drop(copilot);
    pet.expect("a", Idle);

    let session = rig.session("b");
    let _copilot = session.open(&[]);
    session.add(&[prompt()]);
    pet.expect("b", Working);
    fs::remove_dir_all(rig.home()).unwrap();
    pet.expect("b", Idle);
    rig.expect_no_more(&mut pet);
}

#[test]
fn a_turn_that_is_taken_back_does_not_bring_back_the_one_before() {
    let rig = CopilotRig::new();
    let mut pet = rig.watch();
    let session = rig.session("a");
    let _copilot = session.open(&[]);
    session.add(&[prompt()]);
    pet.expect("a", Working);
    session.add(&answer("Done."));
    pet.expect("a", Review);

    let before = fs::read(session.folder.join("events.jsonl")).unwrap();
    session.add(&[prompt()]);
    pet.expect("a", Working);
    session.replace("events.jsonl", &before);
    pet.expect("a", Idle);
    rig.session("fork").replace("events.jsonl", &before);
    session.add(&[prompt()]);
    pet.expect("a", Working);

    // A rewind takes the result with it.
    session.add(&answer("Done again."));
    pet.expect("a", Review);
    session.replace("events.jsonl", &before);
    pet.expect("a", Idle);
    rig.expect_no_more(&mut pet);
}

#[test]
fn an_old_session_is_found_when_resumed_by_its_lock_or_its_busy_mark() {
    let rig = CopilotRig::new();
    let old: Vec<_> = (0..100).map(|n| rig.session(&n.to_string())).collect();
    old.iter().for_each(|session| session.add_old(&answer("Done.")));
    let mut pet = rig.watch();

    let mut processes = vec![old[0].open(&[])];
    old[0].add(&[event("session.resume"), prompt()]);
    old[0].touch_operation_lock();
    pet.expect("0", Working);

    // Copilot replaces its list at each change.
    for (session, id) in old[1..].iter().zip(["1", "2", "3"]) {
        processes.push(session.open(&[]));
        session.add(&[event("session.resume"), prompt()]);
        let list = json!({id: {"working": true}, "../..": {"working": true}});
        fs::write(rig.home().join("new"), list.to_string()).unwrap();
        fs::rename(rig.home().join("new"), rig.home().join("open-sessions-state.json")).unwrap();
        pet.expect(id, Working);
    }
}

#[test]
fn a_headless_result_stays_even_if_its_process_was_never_seen() {
    let rig = CopilotRig::new();
    let [seen, missed] = ["seen", "missed"].map(|id| rig.session(id));
    let mut pet = rig.watch();
    let copilot = seen.open(&["-p", "Fix it"]);
    seen.add(&[prompt()]);
    pet.expect("seen", Working);
    seen.add(&answer("Done."));
    pet.expect("seen", Review);
    seen.close(&copilot);

    let [message, end] = answer("Done.");
    missed.add(&[prompt(), message, end, event("session.shutdown")]);
    pet.expect("missed", Review);
    rig.expect_no_more(&mut pet);
}

#[test]
fn a_process_in_a_container_is_known_by_its_lock_and_not_by_its_name() {
    let rig = CopilotRig::new();
    let session = rig.session("a");
    let copilot = session.open(&[]);
    for extension in ["hold", "lock"] {
        let [ours, theirs] =
            [copilot.pid(), 1].map(|pid| session.folder.join(format!("inuse.{pid}.{extension}")));
        fs::rename(ours, theirs).unwrap();
    }
    session.add(&[prompt()]);
    let mut pet = rig.watch();
    assert_eq!(pet.expect("a", Working).location.ancestry().unwrap().pids[0], copilot.pid());
    drop(copilot);
    pet.expect("a", Idle);
}

#[test]
fn a_conversation_is_not_headless_because_its_session_once_was() {
    let rig = CopilotRig::new();
    let session = rig.session("a");
    session.add_old(&[prompt()]);
    session.add_old(&answer("Done."));
    session.add_old(&[event("session.shutdown")]);
    let copilot = session.open(&[]);
    session.add(&[event("session.resume"), prompt()]);
    let mut pet = rig.watch();
    pet.expect("a", Working);
    session.add(&answer("Done again."));
    pet.expect("a", Review);
    session.close(&copilot);
    pet.expect("a", Idle);
}
