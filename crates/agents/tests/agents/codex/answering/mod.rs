//! Answering and steering through the stand-in daemon.

mod dialogs;
mod races;
mod steering;
mod subscriptions;

use deskimp_agents::{AdapterCommand, AgentEvent};
use deskimp_core::activity::dialog::{
    Answer, AnsweringMode, Dialog, Instruction, InstructionId, InstructionKind, Steering,
};
use serde_json::{Value, json};
use testkit::fake_codex::{DAEMON, FakeCodex, Observer, Rig, Rollout, id};
use testkit::fake_codex_daemon::Daemon;

/// One idle thread in the daemon, shown in a terminal, with answering on.
struct Session {
    observer: Observer,
    daemon: Daemon,
    rollout: Rollout,
    terminals: Vec<FakeCodex>,
    _owner: FakeCodex,
    rig: Rig,
    instructions: u64,
}

fn start_daemon(rig: &Rig) -> Daemon {
    let thread = json!({"id": id(1), "cwd": rig.project, "status": {"type": "idle"}});
    Daemon::start(&rig.home, vec![thread]).interactive()
}

fn key(number: u32) -> String {
    format!("codex:{}", id(number))
}

impl Session {
    fn new() -> Self {
        Self::with_terminals(1)
    }

    fn with_terminals(count: usize) -> Self {
        let rig = Rig::new();
        let (_owner, rollout) = (rig.codex(DAEMON, &[&id(1)]), rig.rollout(&id(1), json!({})));
        let terminals = (0..count).map(|_| rig.codex(&[], &[])).collect();
        let (daemon, mut observer) = (start_daemon(&rig), rig.watch());
        observer.until_daemon_is_live();
        let mut session =
            Self { observer, daemon, rollout, terminals, _owner, rig, instructions: 0 };
        session.set_mode(AnsweringMode::On);
        session.expect_steering(1, true, false);
        session
    }

    fn set_mode(&self, mode: AnsweringMode) {
        self.observer.codex.send(AdapterCommand::SetAnswering(mode));
    }

    /// Waits for the next change of dialog.
    #[track_caller]
    fn next_dialog(&mut self) -> Option<Dialog> {
        let event = self.observer.take(|event| matches!(event, AgentEvent::Dialog { .. }));
        let AgentEvent::Dialog { id, dialog } = event else { unreachable!() };
        assert_eq!(id, key(1));
        dialog.map(|dialog| *dialog)
    }

    /// Opens a request, and returns its dialog.
    #[track_caller]
    fn ask(&mut self, request: &Value) -> Dialog {
        self.daemon.ask(request);
        loop {
            if let Some(dialog) = self.next_dialog() {
                return dialog;
            }
        }
    }

    fn instruct(&mut self, thread: u32, kind: InstructionKind) {
        self.instructions += 1;
        let id = InstructionId(self.instructions);
        let instruction = Instruction { id, thread: key(thread), kind };
        self.observer.codex.send(AdapterCommand::Instruct(instruction));
    }

    /// Answers a dialog, and returns what the daemon gets.
    #[track_caller]
    fn answer(&mut self, dialog: &Dialog, answer: Answer) -> Value {
        let number = self.daemon.answers().len();
        self.instruct(1, InstructionKind::Answer(dialog.id, answer));
        self.daemon.wait_for_answer(number).1
    }

    /// Waits for the outcome of the last instruction.
    #[track_caller]
    fn outcome(&mut self) -> Result<(), String> {
        let last = InstructionId(self.instructions);
        let event =
            self.observer.take(|it| matches!(it, AgentEvent::Outcome(id, _) if *id == last));
        let AgentEvent::Outcome(_, outcome) = event else { unreachable!() };
        outcome
    }

    #[track_caller]
    fn expect_steering(&mut self, thread: u32, can_reply: bool, can_stop: bool) {
        let steering = Steering { can_reply, can_stop };
        self.observer.take(|event| *event == AgentEvent::Steering { id: key(thread), steering });
    }

    /// Waits until each side has acted on all that the other has sent, by a call that makes the
    /// round trip. The thread must be in a turn.
    #[track_caller]
    fn settle(&mut self) {
        self.instruct(1, InstructionKind::Stop);
        assert_eq!(self.outcome(), Ok(()));
    }

    #[track_caller]
    fn assert_no_dialog(&mut self) {
        self.settle();
        let is_dialog = |it: &&AgentEvent| matches!(it, AgentEvent::Dialog { dialog: Some(_), .. });
        assert_eq!(self.observer.events.iter().find(is_dialog), None);
    }
}
