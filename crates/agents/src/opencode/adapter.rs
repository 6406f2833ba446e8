//! The OpenCode adapter. Its thread wakes only for a hook, an instruction or the end of a process.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver, Sender};

use deskimp_core::activity::dialog::AnsweringMode;
use deskimp_core::agents::{AgentInfo, OPENCODE};
use deskimp_os::processes::ExitWatch;

use super::offers::Offers;
use super::origin::opencode_of;
use crate::{Adapter, AdapterCommand, CommandSender, Emit, FirstLook, WaitingHook};

/// Something that wakes the adapter.
enum OpenCodeInput {
    Command(AdapterCommand),
    /// A hook or an OpenCode has ended.
    Exited(u32),
}

/// The adapter for every OpenCode that runs our plugin. It reads no files, so it needs no home.
pub struct OpenCodeAdapter {
    emit: Emit,
    sender: Sender<OpenCodeInput>,
    inputs: Receiver<OpenCodeInput>,
    is_answering: bool,
    offers: Offers,
    hooks: HashMap<u32, (WaitingHook, ExitWatch)>,
    opencodes: HashMap<u32, ExitWatch>,
}

impl Adapter for OpenCodeAdapter {
    const AGENT: AgentInfo = OPENCODE;

    fn new(_: PathBuf, emit: Emit) -> (Self, CommandSender) {
        let (sender, inputs) = mpsc::channel();
        let commands = sender.clone();
        let send = move |command| drop(commands.send(OpenCodeInput::Command(command)));
        let (is_answering, offers, hooks, opencodes) = Default::default();
        (Self { emit, sender, inputs, is_answering, offers, hooks, opencodes }, Box::new(send))
    }

    fn run(mut self, _: FirstLook) {
        while let Ok(input) = self.inputs.recv() {
            match input {
                OpenCodeInput::Command(AdapterCommand::Stop) => return,
                OpenCodeInput::Command(command) => self.handle_command(command),
                OpenCodeInput::Exited(pid) => {
                    self.opencodes.remove(&pid);
                    self.offers.forget_process(pid);
                }
            }
            self.hooks.retain(|&pid, _| self.offers.holds(pid));
            self.offers.take_events().into_iter().for_each(&*self.emit);
        }
    }
}

impl OpenCodeAdapter {
    fn handle_command(&mut self, command: AdapterCommand) {
        match command {
            AdapterCommand::Waiting(hook) if self.is_answering => _ = self.hold(hook),
            AdapterCommand::Instruct(instruction) => {
                self.offers.instruct(instruction, |pid, message| {
                    self.hooks.get(&pid).is_some_and(|(hook, _)| hook.answer(message))
                })
            }
            // OpenCode never waits for a hook, so they may stay while the pet is hidden.
            AdapterCommand::SetAnswering(mode) => {
                self.is_answering = mode != AnsweringMode::Off;
                if !self.is_answering {
                    self.offers.release_hooks();
                }
            }
            _ => {}
        }
    }

    /// Returns `None`, and releases the hook, if it is not the plugin's or can't be watched.
    fn hold(&mut self, hook: WaitingHook) -> Option<()> {
        let pid = Some(hook.pid()).filter(|pid| !self.hooks.contains_key(pid))?;
        let opencode = opencode_of(&hook)?;
        if !self.opencodes.contains_key(&opencode) {
            let exit = self.watch(opencode)?;
            self.opencodes.insert(opencode, exit);
        }
        let exit = self.watch(pid)?;
        self.offers.add(pid, opencode, hook.payload());
        self.hooks.insert(pid, (hook, exit));
        Some(())
    }

    fn watch(&self, pid: u32) -> Option<ExitWatch> {
        let sender = self.sender.clone();
        ExitWatch::new(pid, move || drop(sender.send(OpenCodeInput::Exited(pid)))).ok()
    }
}
