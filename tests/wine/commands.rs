//! The control pipe, `exec`, hooks and the agents' processes, as they are on Windows.

use std::io::Write;
use std::path::PathBuf;
use std::process::{Child, Stdio};
use std::time::SystemTime;
use std::{fs, thread};

use serde_json::{Value, json};
use testkit::desktop::{stays, until, wait_for};

use crate::bottle::Bottle;

crate::under_wine!(
    the_pipe_serves_many_at_once_and_marks_the_one_pet,
    exec_finds_batch_files_and_passes_on_how_they_end,
    killing_exec_ends_its_command,
    a_hook_reaches_the_pet_and_its_agents_death_is_heard,
    claude_code_and_codex_are_followed,
    a_copy_of_a_home_shows_no_turn,
    connect_writes_powershell_and_disconnect_undoes_it,
);

fn profile(desk: &Bottle, inside: &str) -> PathBuf {
    let prefix = PathBuf::from(desk.home.variable("WINEPREFIX"));
    prefix.join("drive_c/users").join(desk.home.variable("USER")).join(inside)
}

pub fn deskimp(desk: &Bottle) -> String {
    format!("Z:{}", desk.home.variable("DESKIMP_TEST_EXE").replace('/', r"\"))
}

pub fn build_agent(desk: &Bottle, name: &str) {
    let source = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/wine/agent.c");
    desk.tool("x86_64-w64-mingw32-gcc", &["-o", name, source]);
}

/// It lives until [`end`].
fn start_agent(desk: &Bottle, command: &[&str]) -> Child {
    build_agent(desk, command[0]);
    desk.home.command("wine", command).stdin(Stdio::piped()).stdout(Stdio::null()).spawn().unwrap()
}

fn end(mut agent: Child) {
    assert!(agent.wait().unwrap().success());
}

fn activities(desk: &Bottle) -> Vec<Value> {
    desk.home.json("status")["activities"].as_array().unwrap().clone()
}

fn wait_for_one(desk: &Bottle, state: &str) -> Value {
    until(state, || activities(desk).pop().filter(|activity| activity["state"] == state))
}

fn the_pipe_serves_many_at_once_and_marks_the_one_pet(mut desk: Bottle) {
    assert!(desk.home.fail(&["status"], 1).contains("no pet is running"));
    desk.start();
    assert!(desk.home.check("pet").contains(r"\\.\pipe\deskimp-"));
    assert!(desk.home.fail(&[], 0).contains("already running"));
    thread::scope(|scope| {
        for id in 0..12 {
            let home = &desk.home;
            scope.spawn(move || home.run(&["state", "working", "--id", &id.to_string()]));
        }
    });
    assert_eq!(activities(&desk).len(), 12);

    let elsewhere =
        format!("set LOCALAPPDATA=C:\\other\r\n{} status 2>&1\r\nexit 0", deskimp(&desk));
    desk.home.write("elsewhere.cmd", elsewhere);
    assert!(desk.windows(&["cmd", "/c", "elsewhere.cmd"]).contains("no pet is running"));

    desk.quit();
    desk.start();
    assert_eq!(activities(&desk), [] as [Value; 0]);
}

fn exec_finds_batch_files_and_passes_on_how_they_end(mut desk: Bottle) {
    desk.start();
    desk.home.write("tools/build.cmd", "@echo built %1\r\n@exit 3\r\n");
    let tools = format!("Z:{}", desk.home.path("tools").display());
    desk.home.environment.push(("WINEPATH", tools));
    let built = desk.home.deskimp(&["exec", "--id", "job", "--", "build", "all"]).output().unwrap();
    assert_eq!((built.status.code(), &built.stdout[..]), (Some(3), &b"built all\r\n"[..]));
    assert_eq!(wait_for_one(&desk, "failed")["message"], "Exited with status 3");

    build_agent(&desk, "agent.exe");
    let exit_code_after = |job: &str| {
        let line = format!(r"{} exec --id job -- .\agent {job}", deskimp(&desk));
        desk.windows(&["agent.exe", "console", &line])
    };
    assert_eq!(exit_code_after("crash"), "C0000005");
    assert_eq!(wait_for_one(&desk, "failed")["message"], "Exited with status 0xC0000005");
    assert_eq!(exit_code_after("interrupt"), "C000013A");
    assert_eq!(activities(&desk), [] as [Value; 0]);
    desk.home.fail(&["exec", "--", "no-such-program"], 127);
}

fn killing_exec_ends_its_command(mut desk: Bottle) {
    desk.start();
    desk.home.write("wait.cmd", "@echo on its way>started\r\n@set /p line=\r\n");
    let mut exec = desk.home.deskimp(&["exec", "--", r".\wait.cmd"]);
    let mut exec = exec.stdin(Stdio::piped()).stdout(Stdio::null()).spawn().unwrap();
    let (_input, folder) = (exec.stdin.take(), desk.home.path("").canonicalize().unwrap());
    let is_running = || {
        fs::read_dir("/proc").unwrap().flatten().map(|it| it.path()).any(|process| {
            let line = fs::read_to_string(process.join("cmdline")).unwrap_or_default();
            fs::read_link(process.join("cwd")).is_ok_and(|it| it == folder)
                && line.contains("cmd.exe")
        })
    };
    wait_for("the command runs", || desk.home.path("started").exists() && is_running());
    exec.kill().unwrap();
    exec.wait().unwrap();
    wait_for("the command has ended", || !is_running());
}

fn a_hook_reaches_the_pet_and_its_agents_death_is_heard(mut desk: Bottle) {
    desk.start();
    let payload = json!({"session_id": "one", "cwd": r"C:\code\shop", "prompt": "Mend the till"});
    desk.home.write("payload.json", format!("\u{feff}{payload}"));
    let line = format!("{} hook gemini BeforeAgent < payload.json", deskimp(&desk));
    let agent = start_agent(&desk, &["Gemini.exe", "hook", &line]);
    assert_eq!(wait_for_one(&desk, "working")["project"], "shop");
    end(agent);
    wait_for("it drops out", || activities(&desk).is_empty());
}

fn claude_code_and_codex_are_followed(mut desk: Bottle) {
    desk.start();
    fs::create_dir_all(profile(&desk, ".claude/sessions")).unwrap();
    let agent = start_agent(&desk, &["claude.exe", "claude"]);
    assert_eq!(wait_for_one(&desk, "working")["project"], "shop");
    end(agent);
    wait_for("it drops out", || activities(&desk).is_empty());

    let (id, day) =
        ("01a00000-0000-7000-8000-000000000000", profile(&desk, ".codex/sessions/2030/01/02"));
    fs::create_dir_all(&day).unwrap();
    let mut rollout = fs::File::create(day.join(format!("rollout-x-{id}.jsonl"))).unwrap();
    let mut append = |kind: &str, payload: Value| {
        let timestamp = testkit::fake_codex::timestamp(SystemTime::now());
        writeln!(rollout, "{}", json!({"timestamp": timestamp, "type": kind, "payload": payload}))
            .unwrap();
    };
    append("session_meta", json!({"id": id, "cwd": r"C:\code\till", "originator": "codex_exec"}));
    append("event_msg", json!({"type": "task_started", "turn_id": "t"}));
    assert_eq!(wait_for_one(&desk, "working")["project"], "till");
    append("event_msg", json!({"type": "task_complete", "turn_id": "t"}));
    wait_for_one(&desk, "review");
}

/// One process stands in for both agents. Only the copies have a second session and a Copilot turn.
fn a_copy_of_a_home_shows_no_turn(mut desk: Bottle) {
    let write = |inside: &str, text: &str| {
        let path = profile(&desk, inside);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    };
    let sessions = profile(&desk, ".claude/sessions");
    fs::create_dir_all(&sessions).unwrap();
    let agent = start_agent(&desk, &["claude.exe", "claude"]);
    let (pid, entry) = until("it has registered", || {
        let path = fs::read_dir(&sessions).ok()?.next()?.ok()?.path();
        let entry = fs::read_to_string(&path).ok().filter(|text| text.ends_with('}'))?;
        Some((path.file_stem()?.to_str()?.to_owned(), entry))
    });
    write(&format!(".claude-copy/sessions/{pid}.json"), &entry.replace(r#""one""#, r#""two""#));
    for home in [".copilot", ".copilot-copy"] {
        write(&format!("{home}/session-state/a/inuse.{pid}.lock"), &pid);
    }
    let timestamp = testkit::fake_codex::timestamp(SystemTime::now());
    let prompt = json!({"type": "user.message", "data": {}, "timestamp": timestamp});
    write(".copilot-copy/session-state/a/events.jsonl", &format!("{prompt}\n"));

    desk.launch();
    wait_for("the copies are followed", || {
        let status = desk.home.run(&["status"]);
        status.contains(".claude-copy") && status.contains(".copilot-copy")
    });
    wait_for_one(&desk, "working");
    stays("only the original shows", || activities(&desk).len() == 1);
    end(agent);
}

fn connect_writes_powershell_and_disconnect_undoes_it(desk: Bottle) {
    let (file, original) = (profile(&desk, ".codex/hooks.json"), "{\r\n  \"hooks\": {}\r\n}\r\n");
    fs::write(&file, original).unwrap();
    desk.home.run(&["connect", "codex"]);
    let hooks: Value = serde_json::from_slice(&fs::read(&file).unwrap()).unwrap();
    assert_eq!(
        hooks["hooks"]["PermissionRequest"][0]["hooks"][0]["command"],
        format!("try {{ & '{}' hook codex PermissionRequest }} catch {{}}; exit 0", deskimp(&desk))
    );
    assert!(desk.home.run(&["connect", "codex"]).contains("already connected"));
    desk.home.run(&["disconnect", "codex"]);
    assert_eq!(fs::read_to_string(&file).unwrap(), original);

    // Cursor's line from an earlier release is replaced by one that cmd can run too.
    let file = profile(&desk, ".cursor/hooks.json");
    let stop_hooks = || {
        serde_json::from_slice::<Value>(&fs::read(&file).unwrap()).unwrap()["hooks"]["stop"].take()
    };
    desk.home.run(&["connect", "cursor"]);
    let current = stop_hooks();
    assert!(current[0]["command"].as_str().unwrap().starts_with("powershell -NoProfile -Command"));
    let earlier = json!(r"& 'C:\a b\deskimp.exe' hook cursor stop").to_string();
    let text = fs::read_to_string(&file).unwrap();
    fs::write(&file, text.replace(&current[0]["command"].to_string(), &earlier)).unwrap();
    assert_ne!(stop_hooks(), current);
    desk.home.run(&["connect", "cursor"]);
    assert_eq!(stop_hooks(), current);
    desk.home.run(&["disconnect", "cursor"]);
    assert!(!file.exists());
}
