//! Reply and Stop at the adapter. This process plays the mod's listener, so its parent plays
//! Claude Code.

use std::io::{BufRead, BufReader};
use std::os::unix::net::UnixStream;
use std::os::unix::process::parent_id;
use std::sync::{Arc, mpsc};
use std::time::Duration;

use deskimp_agents::claude::{ClaudeAdapter, listener_payload};
use deskimp_agents::{AdapterCommand, AgentEvent, RunningAdapter, WaitingHook};
use deskimp_core::activity::dialog::{AnsweringMode, Instruction, InstructionId, InstructionKind};
use serde_json::{Value, json};
use testkit::fake_claude::{Claude, Config, append, prompt};

/// Only a failing test waits this long.
const TIMEOUT: Duration = Duration::from_secs(60);
const MANIFEST: &str = "skills/deskimp-mod/.claude-plugin/plugin.json";

struct Rig {
    adapter: RunningAdapter,
    events: mpsc::Receiver<AgentEvent>,
    claude: Claude,
    config: Config,
}

impl Rig {
    /// Follows the session `a`, after `change` has had its say.
    fn new(change: impl FnOnce(&mut Claude)) -> Self {
        let config = Config::new();
        append(&config.path(MANIFEST), "{}");
        let mut claude = config.start("a");
        claude.entry_file.set_file_name(format!("{}.json", parent_id()));
        claude.entry["procStart"] = Value::Null;
        change(&mut claude);
        claude.say(prompt("Fix the till"));
        claude.set_status("busy");
        let (sender, events) = mpsc::channel();
        let emit = Arc::new(move |event| _ = sender.send(event));
        let adapter = RunningAdapter::start::<ClaudeAdapter>(config.path(""), emit);
        adapter.send(AdapterCommand::SetAnswering(AnsweringMode::On));
        Self { adapter, events, claude, config }
    }

    fn listen(&self, outcome: Value) -> UnixStream {
        let (ours, theirs) = UnixStream::pair().unwrap();
        let hook = WaitingHook::new(theirs, listener_payload(outcome)).unwrap();
        self.adapter.send(AdapterCommand::Waiting(hook));
        ours.set_read_timeout(Some(TIMEOUT)).unwrap();
        ours
    }

    fn instruct(&self, id: u64, session: &str, kind: InstructionKind) {
        let (id, thread) = (InstructionId(id), format!("claude:{session}"));
        self.adapter.send(AdapterCommand::Instruct(Instruction { id, thread, kind }));
    }

    /// The next change of steering or the next outcome, in a few words.
    fn next(&self) -> String {
        loop {
            match self.events.recv_timeout(TIMEOUT).unwrap() {
                AgentEvent::Steering { id, steering } => {
                    return format!("{id} {}", steering.can_reply && steering.can_stop);
                }
                AgentEvent::Outcome(id, Ok(())) => return format!("{} done", id.0),
                AgentEvent::Outcome(id, Err(cause)) => return format!("{} {cause}", id.0),
                _ => {}
            }
        }
    }
}

/// The listener's order, or `None` if it is released without one.
fn order(listener: UnixStream) -> Option<Value> {
    let line = BufReader::new(listener).lines().next()?.unwrap();
    Some(serde_json::from_str::<Value>(&line).unwrap()["answer"].take())
}

fn reply(text: &str) -> InstructionKind {
    InstructionKind::Reply(text.into())
}

#[test]
fn each_order_gets_its_true_outcome() {
    let rig = Rig::new(|_| {});
    let listener = rig.listen(Value::Null);
    assert_eq!(rig.next(), "claude:a true");
    rig.instruct(1, "elsewhere", InstructionKind::Stop);
    rig.instruct(2, "a", reply(" /clear"));
    assert_eq!(rig.next(), "2 Claude Code takes no reply that starts with a slash");

    rig.instruct(3, "a", reply("--go\n\"on\""));
    assert_eq!(order(listener), Some(json!({"id": 3, "session": "a", "reply": "--go\n\"on\""})));
    rig.instruct(4, "a", InstructionKind::Stop);
    assert_eq!(rig.next(), "4 Claude Code is busy with your last click; try again");
    let listener = rig.listen(json!({"id": 3}));
    rig.claude.say(json!({"type": "queue-operation", "operation": "enqueue"}));
    assert_eq!(rig.next(), "3 done");

    rig.instruct(5, "a", InstructionKind::Stop);
    assert_eq!(order(listener), Some(json!({"id": 5, "session": "a", "stop": true})));
    let _listener = rig.listen(json!({"id": 5, "error": "no turn is running"}));
    assert_eq!(rig.next(), "5 Claude Code refused: no turn is running");
}

#[test]
fn a_reply_that_never_shows_in_the_transcript_is_not_called_sent() {
    let rig = Rig::new(|it| it.say(json!({"type": "queue-operation", "operation": "enqueue"})));
    let listener = rig.listen(Value::Null);
    assert_eq!(rig.next(), "claude:a true");
    rig.instruct(1, "a", reply("Go on"));
    assert!(order(listener).is_some());
    let _listener = rig.listen(json!({"id": 1}));
    rig.claude.say(json!({"type": "queue-operation", "operation": "enqueue", "content": "Other"}));
    assert_eq!(rig.next(), "1 Claude Code has not confirmed it; see its terminal");
}

#[test]
fn steering_follows_the_setting_and_the_process_into_its_next_session() {
    let mut rig = Rig::new(|_| {});
    let listener = rig.listen(Value::Null);
    assert_eq!(rig.next(), "claude:a true");
    rig.adapter.send(AdapterCommand::SetAnswering(AnsweringMode::Off));
    assert_eq!(rig.next(), "claude:a false");
    rig.instruct(1, "a", reply("Go on"));
    assert_eq!(rig.next(), "1 Claude Code can't be reached from here; use its terminal");
    rig.adapter.send(AdapterCommand::SetAnswering(AnsweringMode::On));
    assert_eq!(rig.next(), "claude:a true");

    rig.claude.entry["sessionId"] = "b".into();
    rig.claude.write_entry();
    assert_eq!([rig.next(), rig.next()], ["claude:a false", "claude:b true"]);
    rig.instruct(2, "b", InstructionKind::Stop);
    assert_eq!(order(listener).unwrap()["session"], "b");

    std::fs::remove_file(rig.config.path(MANIFEST)).unwrap();
    rig.claude.finish();
    assert_eq!(rig.next(), "claude:b false");
}

#[test]
fn a_listener_is_released_unless_it_is_the_child_of_a_session_with_a_user() {
    let headless = Rig::new(|claude| claude.entry["entrypoint"] = "sdk-cli".into());
    assert_eq!(order(headless.listen(Value::Null)), None);
    let unrelated = Rig::new(|it| it.entry_file.set_file_name(format!("{}.json", it.process.id())));
    assert_eq!(order(unrelated.listen(Value::Null)), None);
}
