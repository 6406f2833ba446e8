//! Pressing a card's buttons with real keys, against a stand-in for Codex's daemon.

use serde_json::{Value, json};
use testkit::desktop::{Desk, stays, wait_for};
use testkit::fake_codex::{self, Rig};
use testkit::fake_codex_daemon::{Daemon, command_request, request};
use x11rb::protocol::xproto::{ConnectionExt, GrabMode, GrabStatus};

use crate::keys::{is_x11, press_hotkey, start_with_hotkey, wait_until_back};

crate::on_both_desktops!(keys_allow_deny_and_choose);

fn is_keyboard_grabbed(desk: &Desk) -> bool {
    let (x, mode, now) = (&desk.screen.x, GrabMode::ASYNC, x11rb::CURRENT_TIME);
    let grab = x.grab_keyboard(false, desk.screen.root, now, mode, mode).unwrap().reply().unwrap();
    x.ungrab_keyboard(now).unwrap().check().unwrap();
    grab.status == GrabStatus::ALREADY_GRABBED
}

fn keys_allow_deny_and_choose(mut desk: Desk) {
    let (rig, thread) = (Rig::new(), fake_codex::id(1));
    rig.rollout(&thread, json!({}));
    let _processes = (rig.codex(fake_codex::DAEMON, &[&thread]), rig.codex(&[], &[]));
    let loaded = json!({"id": thread, "cwd": rig.project, "status": {"type": "active"}});
    let daemon = Daemon::start(&rig.home, vec![loaded]).interactive();
    desk.home.environment.push(("CODEX_HOME", rig.home.display().to_string()));
    start_with_hotkey(&mut desk);
    wait_for("the pet joins the daemon", || !daemon.calls("thread/read").is_empty());

    let answer = |request: Value, keys: &str| {
        let count = daemon.answers().len();
        daemon.ask(&request);
        daemon.wait_for_subscriptions(&[&thread]);
        wait_for("the thread waits", || desk.home.json("status")["state"] == "waiting");
        press_hotkey(&desk, "codex:");
        wait_for("its buttons are ready", || {
            desk.cards()[0].buttons.iter().filter(|button| button.ready).count() > 1
        });
        desk.xdotool(keys);
        let (_, answer) = daemon.wait_for_answer(count);
        let is_denied = answer["result"]["decision"] == "decline";
        daemon.resolve(&request, Some(if is_denied { "declined" } else { "completed" }));
        daemon.wait_for_subscriptions(&[]);
        wait_until_back(&desk, desk.app);
        wait_for("the thread works", || desk.home.json("status")["state"] == "working");
        answer["result"].clone()
    };
    let command = |number| command_request(&thread, number, "make");
    assert_eq!(answer(command(0), "key Tab Return")["decision"], "decline");

    let options = json!([{"label": "Red"}, {"label": "Blue"}]);
    let question = json!({"id": "c", "question": "Which?", "isOther": true, "options": options});
    let ask = request("item/tool/requestUserInput", &thread, 1, json!({"questions": [question]}));
    assert_eq!(answer(ask, "key 2")["answers"]["c"]["answers"], json!(["Blue"]));

    // X11 would repeat a held Enter in the next window, so the keyboard goes back once it is up.
    assert_eq!(answer(command(2), "key Tab Left keydown Return")["decision"], "accept");
    if is_x11(&desk) {
        stays("the card has the keyboard", || is_keyboard_grabbed(&desk));
        desk.xdotool("keyup Return");
        wait_for("it is free", || !is_keyboard_grabbed(&desk));
    }
}
