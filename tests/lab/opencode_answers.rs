//! Answering and steering the real OpenCode, by clicks on the real cards.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use deskimp_core::activity::State::{Idle, Waiting};
use serde_json::{Value, json};
use testkit::desktop::CORNER;

use crate::hooked::{self, begin_slow_turn, expect_field};
use crate::lab::{Lab, home, wait, write_scenario};
use crate::opencode::{APPROVAL, start};
use crate::terminal::{Terminal, kill};

crate::in_the_lab!(answers_requests, steers_and_leaves_the_terminal_working);

const CARD: &str = "opencode:";

fn project(name: &str) -> PathBuf {
    home().join("project").join(name)
}

/// Starts a turn in which the model makes this one call, and then answers "Done NAME".
fn call(opencode: &Terminal, name: &str, tool: &str, arguments: Value) {
    let answer = format!("Done {name}");
    write_scenario(
        name,
        json!({"think": 0, "tool": tool, "arguments": arguments, "answer": answer}),
    );
    opencode.enter(&format!("S:{name}"));
}

fn ask_to_touch(opencode: &Terminal, name: &str) {
    call(opencode, name, "bash", json!({"command": format!("touch {name}")}));
    opencode.wait_for(APPROVAL);
}

#[track_caller]
fn wait_for_button(lab: &Lab, name: &str) {
    lab.desk.bring_out_card(CARD);
    wait(&format!("there is a button {name}"), || {
        let buttons = lab.desk.buttons(CARD);
        let has = |name: &str| buttons.iter().any(|button| button == name);
        // A long request has Allow only once its card is open.
        if let Some(card) = lab.desk.cards().first().filter(|_| has("deny") && !has(name)) {
            lab.desk.point_at(card.bounds.center());
        }
        has(name)
    });
}

#[track_caller]
fn press(lab: &Lab, name: &str) {
    wait_for_button(lab, name);
    lab.desk.press_button(CARD, name);
}

#[track_caller]
fn expect_done(lab: &Lab, opencode: &Terminal, name: &str) {
    expect_field(lab, "message", &format!("Done {name}"));
    opencode.wait_for(&format!("Done {name}"));
    assert!(!opencode.text().contains(APPROVAL));
}

fn waiting_hooks() -> usize {
    let found = Command::new("pgrep").args(["-f", "deskimp hook opencode wait$"]).output().unwrap();
    String::from_utf8_lossy(&found.stdout).lines().count()
}

fn model_was_sent(words: &str) -> bool {
    fs::read_to_string(home().join("requests.jsonl")).unwrap().contains(words)
}

fn answers_requests(lab: Lab) {
    hooked::connect(&lab, "opencode", "bash");
    fs::write(project("opencode.json"), r#"{"permission": {"edit": "ask"}}"#).unwrap();
    let opencode = start(&lab);

    fs::create_dir(project("sub")).unwrap();
    call(&opencode, "allowed", "bash", json!({"command": "touch allowed", "workdir": "sub"}));
    opencode.wait_for(APPROVAL);
    press(&lab, "allow");
    expect_done(&lab, &opencode, "allowed");
    assert!(project("sub/allowed").exists());

    ask_to_touch(&opencode, "denied");
    press(&lab, "deny");
    lab.wait_for(Idle);
    wait("the terminal's dialog closes", || !opencode.text().contains(APPROVAL));
    assert!(!project("denied").exists());

    fs::write(project("note"), "old\n").unwrap();
    let edit = json!({"filePath": project("note"), "oldString": "old", "newString": "new"});
    call(&opencode, "edit", "edit", edit);
    opencode.wait_for(APPROVAL);
    press(&lab, "allow");
    expect_done(&lab, &opencode, "edit");
    assert_eq!(fs::read_to_string(project("note")).unwrap(), "new\n");

    // One call asks twice: to leave the project, and then to run the command.
    call(&opencode, "outside", "bash", json!({"command": "touch ../far out"}));
    opencode.wait_for("Access external directory");
    press(&lab, "allow");
    opencode.wait_for("Shell command");
    assert!(!project("out").exists());
    press(&lab, "allow");
    expect_done(&lab, &opencode, "outside");
    assert!(project("out").exists());

    opencode.enter("S:ask");
    press(&lab, "option:2");
    expect_field(&lab, "message", "Mock answer.");
    assert!(model_was_sent(r#"\"Which colour?\"=\"Blue\""#));

    // A sub-agent's request, and then one that its "For session" has covered.
    let touch = json!({"command": "touch child"});
    write_scenario("kid", json!({"think": 0, "tool": "bash", "arguments": touch}));
    let task = json!({"description": "kid", "prompt": "S:kid", "subagent_type": "general"});
    call(&opencode, "parent", "task", task);
    opencode.wait_for(APPROVAL);
    press(&lab, "allow_session");
    expect_done(&lab, &opencode, "parent");
    call(&opencode, "covered", "bash", json!({"command": "touch covered"}));
    expect_done(&lab, &opencode, "covered");
    assert!(project("child").exists() && project("covered").exists());

    kill(&opencode.pid);
    wait("no hook outlives OpenCode", || waiting_hooks() == 0);
}

fn steers_and_leaves_the_terminal_working(mut lab: Lab) {
    hooked::connect(&lab, "opencode", "bash");
    let opencode = start(&lab);

    // A reply must not take the session out of Plan, where it can't edit.
    opencode.press("Tab");
    opencode.enter("S:plain");
    expect_field(&lab, "message", "Mock answer.");
    write_scenario("reply", json!({"think": 0, "answer": "Done reply"}));
    press(&lab, "reply");
    lab.desk.send_reply("/exit S:reply");
    expect_done(&lab, &opencode, "reply");
    assert!(opencode.text().contains("/exit S:reply") && !opencode.text().contains("Build ·"));
    opencode.press("Tab");

    ask_to_touch(&opencode, "terminal");
    wait_for_button(&lab, "allow");
    opencode.press("Enter");
    expect_done(&lab, &opencode, "terminal");
    assert!(project("terminal").exists());
    wait_for_button(&lab, "reply");
    assert_eq!(lab.desk.buttons(CARD), ["reply"]);

    releases_the_agents_own_hooks(&lab, &opencode);

    begin_slow_turn(&lab, &opencode);
    press(&lab, "stop");
    opencode.wait_for("interrupted");
    lab.wait_for(Idle);

    ask_to_touch(&opencode, "orphaned");
    wait_for_button(&lab, "allow");
    let mut pet = lab.desk.pet.take().unwrap();
    pet.signal("KILL");
    pet.exit_code();
    wait("the hooks end with the pet", || waiting_hooks() == 0);
    assert!(opencode.text().contains(APPROVAL) && !project("orphaned").exists());
    opencode.press("Enter");
    opencode.wait_for("Done orphaned");
    assert!(project("orphaned").exists());

    lab.desk.launch();
    wait("the new pet shows", || lab.desk.cell_in(CORNER).is_some());
    ask_to_touch(&opencode, "unwatched");
    wait_for_button(&lab, "allow");
    lab.desk.home.configure("answering = false\n");
    wait("the hooks are released", || waiting_hooks() == 0);
    lab.wait_for(Waiting);
    opencode.press("Enter");
    expect_done(&lab, &opencode, "unwatched");
}

/// A hook that the pet held would keep its command running, since its input never closes.
fn releases_the_agents_own_hooks(lab: &Lab, opencode: &Terminal) {
    let hook = format!("{} hook opencode wait", lab.desk.home.program);
    let input = r#"<(echo '{"steering": {"sessions": ["mine"]}}'; exec sleep 600 2>&-)"#;
    for (name, script) in [
        ("child", format!("exec {hook} < {input}")),
        ("namesake", format!("exec -a opencode bash < {input} 3<<<'{hook} <&4; true' 4<&0 0<&3")),
    ] {
        fs::write(project("hook.sh"), script).unwrap();
        call(opencode, name, "bash", json!({"command": "exec bash hook.sh"}));
        expect_done(lab, opencode, name);
    }
    assert!(!model_was_sent("hook.sh: line") && !model_was_sent("opencode: line"));
}
