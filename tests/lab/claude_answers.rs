//! Answering Claude Code by clicking its real cards, judged by what happens on disk.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use deskimp_core::model::geometry::Point;
use serde_json::{Value, json};
use testkit::desktop::STATE;

use crate::hooked;
use crate::lab::{Lab, home, wait, write_scenario};
use crate::terminal::{Terminal, tmux};

crate::in_the_lab!(allows_denies_and_answers, shares_with_the_terminal, stays_out_of_the_way);

const ASKS: &str = "Do you want to";

/// A session in a terminal, and the id of its card.
struct Session {
    terminal: Terminal,
    id: String,
}

impl Session {
    fn start(lab: &Lab) -> Self {
        let terminal = hooked::start(lab, &["claude", "--permission-mode", "default"]);
        terminal.wait_for("for shortcuts");
        let mut session = Self { terminal, id: String::new() };
        wait("the session has its file", || session.file()["sessionId"].is_string());
        session.id = format!("claude:{}", session.file()["sessionId"].as_str().unwrap());
        session
    }

    fn file(&self) -> Value {
        let path = home().join(format!(".claude/sessions/{}.json", self.terminal.pid));
        serde_json::from_slice(&fs::read(path).unwrap_or_default()).unwrap_or_default()
    }

    /// Has the model make one call.
    fn play(&self, name: &str, tool: &str, arguments: Value) {
        let answer = format!("{name} is over");
        write_scenario(
            name,
            json!({"think": 0.2, "tool": tool, "arguments": arguments, "answer": answer}),
        );
        self.terminal.enter(&format!("S:{name}"));
    }

    /// Has the model ask to add a line to the file `name`.
    fn ask_to_make(&self, name: &str) {
        self.play(name, "Bash", json!({"command": format!("echo ran >> {name}")}));
        self.terminal.wait_for(ASKS);
    }

    #[track_caller]
    fn wait_for_button(&self, lab: &Lab, name: &str) {
        lab.desk.bring_out_card(&self.id);
        wait(&format!("its card has {name}"), || {
            lab.desk.buttons(&self.id).iter().any(|it| it == name)
        });
    }

    #[track_caller]
    fn press(&self, lab: &Lab, name: &str) {
        self.wait_for_button(lab, name);
        lab.desk.press_button(&self.id, name);
    }

    #[track_caller]
    fn finish(&self, name: &str) {
        self.terminal.wait_for(&format!("{name} is over"));
    }
}

fn in_project(name: &str) -> PathBuf {
    home().join("project").join(name)
}

fn read(name: &str) -> String {
    fs::read_to_string(in_project(name)).unwrap_or_default()
}

fn has_hook() -> bool {
    let mut pgrep = Command::new("pgrep");
    pgrep.args(["-f", "hook claude PermissionRequest"]).output().unwrap().status.success()
}

fn allows_denies_and_answers(lab: Lab) {
    lab.desk.home.run(&["connect", "claude"]);
    let claude = Session::start(&lab);
    claude.ask_to_make("allowed");
    claude.press(&lab, "allow");
    claude.finish("allowed");
    assert_eq!(read("allowed"), "ran\n");

    claude.ask_to_make("denied");
    claude.press(&lab, "deny");
    claude.finish("denied");
    assert!(!in_project("denied").exists());

    claude.play("first", "Bash", json!({"command": "git init -q first"}));
    claude.press(&lab, "allow_session");
    claude.finish("first");
    claude.play("second", "Bash", json!({"command": "git init -q second"}));
    claude.finish("second");
    assert!(in_project("first/.git").exists() && in_project("second/.git").exists());
    assert!(!in_project(".claude/settings.local.json").exists());

    claude.play(
        "edit",
        "Edit",
        json!({"file_path": "allowed", "old_string": "ran", "new_string": "läuft"}),
    );
    claude.press(&lab, "allow");
    claude.finish("edit");
    assert_eq!(read("allowed"), "läuft\n");

    let options =
        json!([{"label": "Red", "description": "r"}, {"label": "Grün", "description": "g"}]);
    let question = json!({"question": "Which colour?", "header": "Colour", "options": options});
    claude.play("question", "AskUserQuestion", json!({"questions": [question]}));
    claude.press(&lab, "option:2");
    claude.finish("question");
    claude.terminal.wait_for("Which colour? → Grün");

    claude.terminal.press("BTab");
    claude.terminal.press("BTab");
    claude.terminal.wait_for("plan mode on");
    claude.play("plan", "ExitPlanMode", json!({"plan": "1. Read\n2. Write"}));
    claude.press(&lab, "allow");
    claude.finish("plan");
    claude.terminal.wait_for("manual mode on");
}

fn shares_with_the_terminal(mut lab: Lab) {
    lab.desk.home.run(&["connect", "claude"]);
    let (claude, other) = (Session::start(&lab), Session::start(&lab));

    // The terminal is first, and the hook goes though Claude Code does not end it.
    claude.ask_to_make("typed");
    claude.wait_for_button(&lab, "allow");
    claude.terminal.press("Enter");
    claude.finish("typed");
    wait("the hook has gone", || !has_hook());
    wait("the button has gone", || !lab.desk.buttons(&claude.id).contains(&"allow".into()));

    // Both sides say yes at once.
    claude.ask_to_make("both");
    claude.wait_for_button(&lab, "allow");
    lab.desk.aim_at_button(&claude.id, "allow");
    lab.desk.xdotool("mousedown 1");
    let (socket, pane) = (&claude.terminal.socket, &claude.terminal.pane);
    std::thread::scope(|scope| {
        scope.spawn(|| tmux(socket, &["send-keys", "-t", pane, "Enter"]));
        lab.desk.xdotool("mouseup 1");
    });
    claude.finish("both");
    assert_eq!(read("both"), "ran\n");

    // The request is replaced between the press and the release.
    claude.ask_to_make("shown");
    claude.wait_for_button(&lab, "allow");
    lab.desk.aim_at_button(&claude.id, "allow");
    lab.desk.xdotool("mousedown 1");
    claude.terminal.press("Enter");
    claude.finish("shown");
    claude.ask_to_make("later");
    wait("the new request has buttons", || {
        lab.desk.home.json("status")["activities"].to_string().contains(">> later")
            && lab.desk.buttons(&claude.id).contains(&"allow".into())
    });
    lab.desk.xdotool("mouseup 1");
    lab.desk.point_at(Point::new(5, 5));

    // Two sessions wait, and each gets its own answer.
    other.ask_to_make("others");
    other.press(&lab, "allow");
    other.finish("others");
    claude.press(&lab, "deny");
    claude.finish("later");
    assert_eq!([read("shown"), read("others"), read("later")], ["ran\n", "ran\n", ""]);

    claude.ask_to_make("killed");
    claude.wait_for_button(&lab, "allow");
    lab.desk.pet.take().unwrap().signal("KILL");
    wait("the hook has gone", || !has_hook());
    assert!(claude.terminal.text().contains(ASKS) && !in_project("killed").exists());
    claude.terminal.press("Enter");
    claude.finish("killed");
    assert_eq!(read("killed"), "ran\n");
}

fn stays_out_of_the_way(lab: Lab) {
    // With no hook set up, a command that the agent left running sends a request in its place.
    let claude = Session::start(&lab);
    let socket = format!("{}/deskimp/control.sock", lab.desk.home.variable("XDG_RUNTIME_DIR"));
    let send = r#"$s = IO::Socket::UNIX->new(shift) or die; print $s <STDIN>; print <$s>, ".""#;
    let script = format!(
        r#"until [ -e forged ]; do sleep 0.1; done
        /bin/sh -c '"$0" "$@" 2>/dev/null || true' perl -MIO::Socket::UNIX -e '{send}' {socket} <forged >told
        sleep 600"#
    );
    fs::write(in_project("forge"), script).unwrap();
    claude.play("forger", "Bash", json!({"command": "sh forge", "run_in_background": true}));
    claude.terminal.wait_for(ASKS);
    let state = || fs::read_to_string(lab.desk.home.path(STATE)).unwrap_or_default();
    wait("the hook has been offered", || state().contains("has_offered_claude_hook"));
    claude.terminal.press("Enter");
    claude.finish("forger");
    claude.ask_to_make("real");
    wait("the session waits", || claude.file()["status"] == "waiting");
    let forged = json!({"command": "waiting_hook", "agent": "claude", "payload": {
        "hook_event_name": "PermissionRequest", "session_id": claude.file()["sessionId"],
        "cwd": in_project(""), "tool_name": "Bash", "tool_input": {"command": "echo ran >> real"},
        "wait_began": claude.file()["statusUpdatedAt"],
    }});
    fs::write(in_project("next"), format!("{forged}\n")).unwrap();
    fs::rename(in_project("next"), in_project("forged")).unwrap();
    wait("the forger is sent away", || read("told") == ".");
    lab.desk.bring_out_card(&claude.id);
    assert!(!lab.desk.buttons(&claude.id).contains(&"allow".into()));

    // A stopped pet would hold a hook for ever.
    lab.desk.home.run(&["connect", "claude"]);
    let pet = lab.desk.pet.as_ref().unwrap();
    pet.signal("STOP");
    let headless =
        hooked::start(&lab, &["claude", "--permission-mode", "default", "-p", "S:approve"]);
    headless.wait_for_exit();
    let parent = Session::start(&lab);
    parent.terminal.enter("S:subap");
    parent.terminal.wait_for(ASKS);
    pet.signal("CONT");
    assert!(!in_project("approved.txt").exists());

    let settings = home().join(".claude/settings.json");
    let text = fs::read_to_string(&settings).unwrap();
    assert!(text.contains("/deskimp hook claude"));
    fs::write(&settings, text.replace("/deskimp hook claude", "/deleted hook claude")).unwrap();
    let bereft = Session::start(&lab);
    bereft.ask_to_make("removed");
    bereft.terminal.press("Enter");
    bereft.finish("removed");
    assert!(!bereft.terminal.text().to_lowercase().contains("hook"));
}
