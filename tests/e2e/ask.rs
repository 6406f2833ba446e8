//! The quick prompt, with a real xterm and stand-ins for the agents.

use std::fs::{self, File};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use deskimp_core::model::geometry::{Point, Rect};
use serde_json::json;
use testkit::desktop::{CORNER, Desk, Process, WindowUnderTest, until, wait_for};
use testkit::screen::BOUNDS;

crate::run_on!(x11_cpu, x11, "cpu":
    any_prompt_arrives_intact_in_the_latest_project,
    the_project_and_agent_are_chosen_and_remembered,
    flags_and_the_current_folder_choose_the_agent_and_project,
    a_failed_launch_keeps_the_text,
    escape_calls_off_a_launch,
    a_logout_calls_off_a_launch,
    an_agent_that_fails_leaves_its_prompt_to_be_offered_again,
    a_prompt_that_waits_for_codex_is_offered_again_only_after_its_card,
    opencode_gets_the_prompt_privately_beside_the_users_inline_settings,
    a_terminal_that_gives_its_command_to_a_shell_never_sees_the_prompt,
    it_opens_beside_the_pet_and_clear_of_panels_and_cards,
    it_opens_beside_the_pet_though_its_scale_is_not_the_pets,
);
crate::run_on!(sway_cpu, sway, "cpu": a_terminal_that_gives_its_command_to_a_shell_never_sees_the_prompt);

const NASTY: &str =
    "--say \"hi\" it's $(echo > ~/ran) `echo > ~/ran`; %PATH% \\ $HOME\n玲 Zoë 🎉 '";
const ODD_FOLDER: &str = "work/it's \"my\" $(echo > ran) app; 玲";

/// It notes its name, folder, arguments and any prompt that came another way, and stays until `$HOME/hold` is closed, if that exists.
const STAND_IN: &str = r#"#!/bin/sh
[ "${0##*/}" = claude ] && set -- "$@" "input: $(/bin/cat)"
[ -n "$DESKIMP_PROMPT" ] && set -- "$@" "variable: $DESKIMP_PROMPT"
printf '%s\0' "${0##*/}" "$(pwd -P)" "$@" $DESKIMP_HIDDEN_ARGUMENT > "$HOME/asking"
/bin/mv "$HOME/asking" "$HOME/asked"
if [ -p "$HOME/hold" ]; then read -r _ < "$HOME/hold"; [ -t 0 ] && echo > "$HOME/outlived"; fi
"#;

/// Leaves nothing on `PATH` but xterm, what the tests use, and stand-ins with these names.
fn install(desk: &mut Desk, agents: &[&str]) {
    agents.iter().for_each(|agent| script(desk, agent, STAND_IN));
    for tool in ["xterm", "xdotool", "mkfifo"] {
        let path = std::env::var_os("PATH").unwrap();
        let real = std::env::split_paths(&path).map(|it| it.join(tool)).find(|it| it.exists());
        let real = real.unwrap_or_else(|| panic!("no {tool}; run scripts/install-packages"));
        symlink(real, desk.home.path("bin").join(tool)).unwrap();
    }
    desk.home.environment.push(("PATH", desk.home.path("bin").display().to_string()));
}

fn script(desk: &Desk, name: &str, text: &str) {
    let name = format!("bin/{name}");
    desk.home.write(&name, text);
    fs::set_permissions(desk.home.path(&name), fs::Permissions::from_mode(0o755)).unwrap();
}

/// Leaves the log of a session in this folder, some minutes old.
fn worked_in(desk: &Desk, agent: &str, folder: &str, minutes: u64) -> PathBuf {
    let folder = desk.home.path(folder);
    fs::create_dir_all(&folder).unwrap();
    let id = format!("00000000-0000-0000-0000-{minutes:012}");
    let (log, line) = match agent {
        "codex" => (
            format!(".codex/sessions/2026/01/02/rollout-2026-01-02T03-04-05-{id}.jsonl"),
            json!({"type": "session_meta", "payload": {"id": id, "cwd": folder}}),
        ),
        _ => (format!(".claude/projects/p{minutes}/{id}.jsonl"), json!({"cwd": folder})),
    };
    desk.home.write(&log, format!("garbage\n{line}\n"));
    let written = SystemTime::now() - Duration::from_secs(60 * minutes);
    File::open(desk.home.path(&log)).unwrap().set_modified(written).unwrap();
    folder
}

#[track_caller]
fn assert_asked(desk: &Desk, agent: &str, folder: &Path, arguments: &[&str]) {
    let asked = until("the agent runs", || fs::read_to_string(desk.home.path("asked")).ok());
    fs::remove_file(desk.home.path("asked")).unwrap();
    let real = folder.canonicalize().unwrap();
    let expected = [&[agent, real.to_str().unwrap()], arguments].concat();
    assert_eq!(asked.split_terminator('\0').collect::<Vec<_>>(), expected);
    assert!(!desk.home.path("ran").exists() && !folder.join("ran").exists());
}

/// The content of each file in the prompt's folder that has this extension.
fn kept(desk: &Desk, extension: &str) -> Vec<String> {
    let files = fs::read_dir(desk.home.path(".local/state/deskimp/ask")).unwrap();
    let files = files.map(|entry| entry.unwrap().path());
    let of_kind = files.filter(|file| file.extension() == Some(extension.as_ref()));
    of_kind.filter_map(|file| fs::read_to_string(file).ok()).collect()
}

fn any_prompt_arrives_intact_in_the_latest_project(mut desk: Desk) {
    install(&mut desk, &["codex"]);
    desk.tool("mkfifo", &["hold"]);
    worked_in(&desk, "claude", "work/older", 9);
    let project = worked_in(&desk, "codex", ODD_FOLDER, 5);
    fs::remove_dir(worked_in(&desk, "codex", "work/gone", 1)).unwrap();

    let mut window = desk.open(&["ask", NASTY]);
    wait_for("the text has the focus", || window.wait_for("Prompt").focused);
    window.wait_for_text("Codex takes this on its command line, where other users");
    assert_eq!(window.command_line()[1..], ["ask"]);
    desk.xdotool("key shift+Return");
    desk.type_text("and \"$(more)\"");
    desk.xdotool("key Return");

    assert_asked(&desk, "codex", &project, &["--", &format!("{NASTY}\nand \"$(more)\"")]);
    assert_eq!(window.exit_code(), Some(0), "{}", window.log());
    assert!(["draft", "ticket", "taken"].iter().all(|kind| kept(&desk, kind).is_empty()));
    let mut hold = File::options();
    let hold = hold.read(true).write(true).open(desk.home.path("hold")).unwrap();
    std::io::Write::write_all(&mut &hold, b"\n").unwrap();
    wait_for("the agent has outlived the window", || desk.home.path("outlived").exists());
}

fn the_project_and_agent_are_chosen_and_remembered(mut desk: Desk) {
    install(&mut desk, &["codex", "claude", "gemini"]);
    worked_in(&desk, "codex", "work/api", 1);
    let other = worked_in(&desk, "claude", "play/api", 2);

    let mut window = desk.open(&["ask", "logout"]);
    // A hand holds the button down for several frames.
    desk.point_at(window.wait_for("Project: work/api").area.center());
    desk.xdotool("sleep 0.3 mousedown 1 sleep 0.2 mouseup 1");
    window.wait_for("Home");
    assert_eq!(window.unnamed().len(), 0);
    desk.click_on(&window, "play/api");
    desk.click_on(&window, "Agent: Codex");
    desk.click_on(&window, "Claude Code");
    window.wait_for("Agent: Claude Code");
    assert!(
        window.controls().iter().all(|control| !format!("{control:?}").contains("other users"))
    );
    desk.click_on(&window, "Send");
    assert_asked(&desk, "claude", &other, &["input: logout"]);
    assert_eq!(window.exit_code(), Some(0), "{}", window.log());

    fs::create_dir(desk.home.path("new one")).unwrap();
    let mut window = desk.open(&["ask", "--", "--help"]);
    let by_keys = |stops: &[&str], field, keys: &dyn Fn()| {
        for stop in stops {
            window.wait_for(stop);
            desk.xdotool("key Tab");
            wait_for(&format!("{stop} has the focus"), || window.wait_for(stop).focused);
        }
        desk.xdotool("key Return");
        wait_for("the search has the focus", || window.wait_for(field).focused);
        keys();
        desk.xdotool("key Return");
        wait_for("the text has the focus", || window.wait_for("Prompt").focused);
    };
    by_keys(&["Project: play/api"], "Search projects", &|| desk.type_text("~/work/ap"));
    by_keys(&["Project: work/api"], "Search projects", &|| desk.type_text("~/new one"));
    let stops = ["Project: new one", "Agent: Claude Code"];
    by_keys(&stops, "Search agents", &|| desk.xdotool("key Down Down"));
    desk.xdotool("key Return");
    assert_asked(&desk, "gemini", &desk.home.path("new one"), &["--prompt-interactive=--help"]);
    assert_eq!(window.exit_code(), Some(0), "{}", window.log());

    let window = desk.open(&["ask"]);
    window.wait_for("Project: new one");
    window.wait_for("Agent: Gemini CLI");
    assert_eq!(window.wait_for("Prompt").text, "");
    desk.click_on(&window, "Project: new one");
    window.wait_for("Search projects");
    desk.click_on(&window, "Project: new one");
    wait_for("the text has the focus", || window.wait_for("Prompt").focused);
    desk.xdotool("key Up");
    desk.type_text("one");
    wait_for("Up recalls, and typing is kept", || kept(&desk, "draft") == ["--helpone"]);
    desk.home.run(&["ask", "two"]);
    wait_for("a second start adds its text", || window.wait_for("Prompt").text == "--helpone\ntwo");
}

fn flags_and_the_current_folder_choose_the_agent_and_project(mut desk: Desk) {
    install(&mut desk, &["codex", "claude", "gemini"]);
    let shop = worked_in(&desk, "codex", "work/shop", 9);
    let odd = worked_in(&desk, "codex", ODD_FOLDER, 5);
    worked_in(&desk, "codex", "work/latest", 1);
    for (arguments, code, cause) in [
        (["--agent", "clod"], 2, "claude, codex"),
        (["--agent", "cursor"], 1, "Cursor was not found; install it, and put `cursor-agent` on"),
        (["--project", "work/gone"], 1, "cannot use the project work/gone: No such file"),
        (["--project", "bin/codex"], 1, "the project bin/codex is not a folder"),
    ] {
        let error = desk.home.fail(&[&["ask", "mend it"][..], &arguments].concat(), code);
        assert!(error.contains(cause), "{error}");
    }

    // The pet's own folder says nothing about the project.
    desk.home.configure("ask_hotkey = 'ctrl+alt+a'\n");
    desk.pet = Some(Process::spawn(desk.home.deskimp(&["--renderer", "cpu"]).current_dir(&shop)));
    wait_for("the pet has its hotkey", || {
        desk.home.deskimp(&["status"]).output().unwrap().status.success()
            && desk.home.check("ask hotkey") == "ctrl+alt+a opens the prompt"
    });
    desk.xdotool("key ctrl+alt+a");
    let window = desk.attach();
    window.wait_for("Project: latest");
    desk.click_on(&window, "Close");
    wait_for("the window closes", || window.controls().is_empty());

    let ask_in_shop = |arguments: &[&str]| {
        Process::spawn(desk.home.deskimp(&[&["ask"], arguments].concat()).current_dir(&shop))
    };
    let mut process = ask_in_shop(&["mend it", "--agent", "Gemini"]);
    let window = desk.attach();
    window.wait_for("Project: shop");
    window.wait_for("Agent: Gemini CLI");
    let project = format!("--project=~/{ODD_FOLDER}");
    assert_eq!(ask_in_shop(&["--agent=claude", &project, "now"]).exit_code(), Some(0));
    window.wait_for("Agent: Claude Code");
    desk.click_on(&window, "Send");
    assert_asked(&desk, "claude", &odd, &["input: mend it\nnow"]);
    assert_eq!(process.exit_code(), Some(0));

    let _process = ask_in_shop(&["--project", "../latest", "again"]);
    desk.attach().wait_for("New thread in ~/work/latest");
}

fn a_failed_launch_keeps_the_text(mut desk: Desk) {
    install(&mut desk, &["codex"]);
    script(&desk, "broken", "#!/bin/sh\necho 'no such profile' >&2\nexit 3\n");
    let project = worked_in(&desk, "codex", "work/api", 1);
    let mut window = desk.open(&["ask", NASTY]);
    let fails_with = |cause| {
        wait_for("the text has the focus", || window.wait_for("Prompt").focused);
        desk.xdotool("key Return");
        window.wait_for_text(cause);
        assert_eq!(window.wait_for("Prompt").text, NASTY);
    };
    desk.home.configure("terminal = 'absent'");
    fails_with("the terminal \"absent\" was not found");
    desk.home.configure("terminal = 'broken'");
    fails_with("broken failed (exit status: 3): no such profile");
    desk.home.configure("");
    fs::remove_file(desk.home.path("bin/codex")).unwrap();
    fails_with("cannot run");
    fs::remove_dir(project).unwrap();
    fails_with("~/work/api is not a folder");
    wait_for("the text has the focus", || window.wait_for("Prompt").focused);
    desk.xdotool("key Escape");
    assert_eq!(window.exit_code(), Some(0), "{}", window.log());

    let folder = desk.home.path(".local/state/deskimp/ask").metadata().unwrap();
    assert_eq!(folder.permissions().mode() & 0o777, 0o700);
    let window = desk.open(&["ask"]);
    window.wait_for_text("No agent was found");
    window.wait_for("Project: Home");
    assert_eq!(window.wait_for("Prompt").text, NASTY);
    assert!(desk.home.fail(&["ask", &"玲".repeat(15_001)], 1).contains("the limit is 15000"));
}

fn escape_calls_off_a_launch(desk: Desk) {
    calls_off_a_launch(desk, |desk, _| desk.xdotool("key Escape"));
}

fn a_logout_calls_off_a_launch(desk: Desk) {
    calls_off_a_launch(desk, |_, window| window.process.as_ref().unwrap().signal("TERM"));
}

fn calls_off_a_launch(mut desk: Desk, close: fn(&Desk, &WindowUnderTest)) {
    install(&mut desk, &["codex"]);
    script(&desk, "idle", "#!/bin/sh\n");
    desk.home.configure("terminal = 'idle'");
    let mut window = desk.open(&["ask", "mend it"]);
    wait_for("the text has the focus", || window.wait_for("Prompt").focused);
    desk.xdotool("key Return");
    wait_for("a ticket waits", || kept(&desk, "ticket").len() == 1);
    close(&desk, &window);
    assert_eq!(window.exit_code(), Some(0), "{}", window.log());
    assert!(window.log().contains("closed before it was sent"), "{}", window.log());
    assert_eq!((kept(&desk, "ticket").len(), kept(&desk, "draft")), (0, vec!["mend it".into()]));
}

fn an_agent_that_fails_leaves_its_prompt_to_be_offered_again(mut desk: Desk) {
    install(&mut desk, &["codex"]);
    script(&desk, "plain", "#!/bin/sh\nshift\n\"$@\" 2> \"$HOME/said\"\n");
    desk.home.configure("terminal = 'plain'");
    let until_sent = "while [ -e ~/.local/state/deskimp/ask/*.draft ]; do /bin/sleep 0.05; done";
    for (first, code, arguments) in [(until_sent, 7, &["ask", "mend it"][..]), ("", 8, &["ask"])] {
        script(&desk, "codex", &format!("#!/bin/sh\n{first}\nexit {code}\n"));
        let mut window = desk.open(arguments);
        wait_for("the text has the focus", || window.wait_for("Prompt").focused);
        desk.xdotool("key Return");
        wait_for("the terminal says why", || {
            let said = fs::read_to_string(desk.home.path("said")).unwrap_or_default();
            said.contains(&format!("Codex ended with code {code}"))
        });
        assert_eq!(kept(&desk, "draft"), ["mend it"]);
        if first == until_sent {
            assert_eq!(window.exit_code(), Some(0), "{}", window.log());
        }
    }
}

/// Codex as it waits at its question until `$HOME/trusted` exists, and then runs without its daemon.
const ASKING_CODEX: &str = r#"#!/usr/bin/perl
select undef, undef, undef, 0.05 until -e "$ENV{HOME}/trusted";
my ($locks, $now) = ("$ENV{HOME}/.codex/thread-writer-locks", time * 1000);
mkdir $locks;
my $id = sprintf "%08x-%04x-7000-8000-000000000001", $now >> 16, $now & 0xFFFF;
open my $lock, ">", "$locks/$id.lock" or die;
flock $lock, 2;
<STDIN>;
"#;

fn a_prompt_that_waits_for_codex_is_offered_again_only_after_its_card(mut desk: Desk) {
    desk.start();
    install(&mut desk, &["codex"]);
    script(&desk, "codex", ASKING_CODEX);
    fs::create_dir_all(desk.home.path(".codex/packages/app-server-daemon")).unwrap();
    worked_in(&desk, "claude", "work/shop", 1);
    let press = |arguments: &[&str], key| {
        let mut window = desk.open(arguments);
        wait_for("the text has the focus", || window.wait_for("Prompt").focused);
        let text = window.wait_for("Prompt").text;
        desk.xdotool(key);
        assert_eq!(window.exit_code(), Some(0), "{}", window.log());
        text
    };
    press(&["ask", "mend it"], "key Return");
    assert_eq!(press(&["ask"], "key Escape"), "");
    assert_eq!(kept(&desk, "draft"), ["mend it"]);

    desk.home.write("trusted", "");
    let card = until("a card says that it was not sent", || {
        let activities = desk.home.json("status")["activities"].take();
        activities
            .as_array()?
            .iter()
            .find(|it| it["title"] == "Prompt not sent, but saved")
            .cloned()
    });
    let fields = ["state", "agent", "project", "message"].map(|name| &card[name]);
    assert_eq!(fields, ["failed", "codex", "shop", "Codex runs without its daemon"]);
    assert_eq!(press(&["ask"], "key Escape"), "mend it");
}

fn opencode_gets_the_prompt_privately_beside_the_users_inline_settings(mut desk: Desk) {
    install(&mut desk, &["opencode"]);
    let note_settings = "printf %s \"$OPENCODE_CONFIG_CONTENT\" > \"$HOME/settings\"";
    script(&desk, "opencode", &STAND_IN.replacen('\n', &format!("\n{note_settings}\n"), 1));
    let theirs = json!({"model": "a/b", "command": {"lint": {"template": "Lint it"}}});
    desk.home.environment.push(("OPENCODE_CONFIG_CONTENT", theirs.to_string()));
    let project = worked_in(&desk, "claude", "work/shop", 1);

    let window = desk.open(&["ask", "mend it"]);
    wait_for("the text has the focus", || window.wait_for("Prompt").focused);
    desk.xdotool("key Return");
    assert_asked(&desk, "opencode", &project, &["--prompt=/deskimp ", "variable: mend it"]);
    let settings = fs::read(desk.home.path("settings")).unwrap();
    let mut settings: serde_json::Value = serde_json::from_slice(&settings).unwrap();
    assert!(settings["command"].as_object_mut().unwrap().remove("deskimp").is_some());
    assert_eq!(settings, theirs);
}

fn a_terminal_that_gives_its_command_to_a_shell_never_sees_the_prompt(mut desk: Desk) {
    install(&mut desk, &["opencode"]);
    script(&desk, "tilix", "#!/bin/sh\necho \"$@\" > \"$HOME/seen\"\n/bin/sh -c \"$2\" &\n");
    let state = desk.home.path("it's a $state; `folder`").display().to_string();
    desk.home.environment.extend([("TERMINAL", "tilix".into()), ("XDG_STATE_HOME", state)]);
    let project = worked_in(&desk, "claude", ODD_FOLDER, 1);

    let mut window = desk.open(&["ask", NASTY]);
    wait_for("the text has the focus", || window.wait_for("Prompt").focused);
    desk.xdotool("key Return");
    assert_asked(
        &desk,
        "opencode",
        &project,
        &["--prompt=/deskimp ", &format!("variable: {NASTY}")],
    );
    assert_eq!(window.exit_code(), Some(0), "{}", window.log());
    let seen = fs::read_to_string(desk.home.path("seen")).unwrap();
    assert!(!seen.contains('玲') && !seen.contains("echo"), "{seen}");
}

fn it_opens_beside_the_pet_and_clear_of_panels_and_cards(mut desk: Desk) {
    desk.open_panel(BOUNDS, 60);
    desk.launch();
    install(&mut desk, &["codex"]);
    wait_for("the pet knows the panel", || desk.home.json("status")["work_area"]["height"] == 740);
    let places = [(Point::new(1160, 600), 930), (Point::new(0, 0), 6), (Point::new(500, 60), 384)];
    for (corner, cards_left) in places {
        desk.home.run(&["move", &corner.x.to_string(), &corner.y.to_string()]);
        let pet = Rect::new(corner.x, corner.y, 112, 121);
        let cards = Rect::new(cards_left, 0, 344, 740);
        let mut window = desk.open(&["ask"]);
        wait_for("the prompt is by the pet", || {
            let area = window.wait_for("Prompt").area.union(window.wait_for("Send").area);
            area.slid_into(Rect::new(0, 0, 1280, 740)) == area
                && area.intersection(cards).is_none()
                && area.intersection(pet.grown(292)).is_some()
        });
        wait_for("the text has the focus", || window.wait_for("Prompt").focused);
        desk.xdotool("key Escape");
        assert_eq!(window.exit_code(), Some(0), "{}", window.log());
    }
}

/// winit works a scale out from a monitor's size where none is set, and the pet doesn't.
fn it_opens_beside_the_pet_though_its_scale_is_not_the_pets(mut desk: Desk) {
    desk.start();
    install(&mut desk, &["codex"]);
    desk.home.environment.push(("WINIT_X11_SCALE_FACTOR", "1.5".into()));
    let window = desk.open(&["ask"]);
    wait_for("the prompt is on the screen, and left of the cards", || {
        let area = window.wait_for("Prompt").area.union(window.wait_for("Send").area);
        area.width > 600
            && area.slid_into(Rect { width: 962, ..BOUNDS }) == area
            && area.intersection(CORNER.grown(260)).is_some()
    });
}
