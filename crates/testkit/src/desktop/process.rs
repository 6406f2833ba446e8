//! Programs that end with the test that started them.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::thread::sleep;
use std::time::Duration;

use super::until;
use crate::home::Home;

pub struct Process(Child);

impl Process {
    pub fn spawn(command: &mut Command) -> Self {
        let child = command.stdin(Stdio::null()).spawn();
        Self(child.unwrap_or_else(|error| {
            panic!("cannot run {:?} ({error}); run scripts/install-packages", command.get_program())
        }))
    }

    pub fn id(&self) -> u32 {
        self.0.id()
    }

    /// After `STOP`, waits until it has stopped. On a busy machine some threads run on for a while.
    pub fn signal(&self, name: &str) {
        Command::new("kill").args(["-s", name, &self.id().to_string()]).status().unwrap();
        if name == "STOP" {
            let has_stopped = |status: String| status.contains("\nState:\tT");
            until("it has stopped", || self.thread_statuses().all(has_stopped).then_some(()));
        }
    }

    fn thread_statuses(&self) -> impl Iterator<Item = String> {
        let threads = fs::read_dir(format!("/proc/{}/task", self.id())).unwrap();
        threads.filter_map(|thread| fs::read_to_string(thread.ok()?.path().join("status")).ok())
    }

    pub fn exit_code(&mut self) -> Option<i32> {
        until("the process ends", || self.0.try_wait().unwrap()).code()
    }

    /// Counted over all of its threads.
    pub fn wake_ups_during(&self, what_happens: impl FnOnce()) -> u64 {
        let count = || -> u64 {
            let sleeps = |status: String| {
                status.lines().find_map(|line| {
                    line.strip_prefix("voluntary_ctxt_switches:")?.trim().parse::<u64>().ok()
                })
            };
            self.thread_statuses().map(|status| sleeps(status).unwrap()).sum()
        };
        let before = count();
        what_happens();
        count().saturating_sub(before)
    }

    /// The processor time that it has used. A thread that spins never wakes, but shows here.
    pub fn ticks(&self) -> u64 {
        let stat = fs::read_to_string(format!("/proc/{}/stat", self.id())).unwrap();
        let after_name = stat.rsplit_once(") ").unwrap().1.split(' ');
        after_name.skip(11).take(2).map(|ticks| ticks.parse::<u64>().unwrap()).sum()
    }

    /// Starts a server, and returns the address that it prints.
    pub fn serve(command: &mut Command) -> (Self, String) {
        let mut server = Self::spawn(command.stdout(Stdio::piped()).stderr(Stdio::null()));
        let address = BufReader::new(server.0.stdout.as_mut().unwrap()).lines().next();
        (server, address.unwrap_or_else(|| panic!("{command:?} ended without an address")).unwrap())
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        if self.0.try_wait().unwrap().is_none() {
            // Asking first lets it remove its sockets.
            self.signal("TERM");
            for _ in 0..20 {
                if self.0.try_wait().unwrap().is_some() {
                    return;
                }
                sleep(Duration::from_millis(5));
            }
            let _ = self.0.kill();
            let _ = self.0.wait();
        }
    }
}

impl Home {
    pub fn spawn(&self, program: &str, arguments: &[&str]) -> Process {
        Process::spawn(self.command(program, arguments).stdout(Stdio::null()).stderr(Stdio::null()))
    }

    #[track_caller]
    pub fn tool(&self, program: &str, arguments: &[&str]) {
        assert_eq!(self.spawn(program, arguments).exit_code(), Some(0), "{program} {arguments:?}");
    }

    #[track_caller]
    pub fn xdotool(&self, words: &str) {
        self.tool("xdotool", &words.split(' ').collect::<Vec<_>>());
    }
}
