//! Noticing that an approved command has started.
//!
//! Gemini makes a temporary folder just before it starts a shell. That is the cue to look for the
//! shell among its children, so nothing polls while a request waits.

use std::time::{Duration, Instant};

use deskimp_core::model::text::one_line;
use deskimp_os::processes;

use super::hook::Ask;

/// How the name of that temporary folder begins.
pub const FOLDER_PREFIX: &str = "gemini-shell-";
const FIRST_PAUSE: Duration = Duration::from_millis(50);
const LONGEST_PAUSE: Duration = Duration::from_secs(8);
/// How much of a shell's command line is searched.
const LONGEST_LINE: usize = 8192;

/// When to look for a shell. The pauses double, and the search ends when they grow long.
#[derive(Debug, Clone, Copy)]
pub struct ShellSearch {
    pub due: Instant,
    pause: Duration,
}

impl ShellSearch {
    pub fn starting(now: Instant) -> Self {
        Self { due: now + FIRST_PAUSE, pause: FIRST_PAUSE }
    }

    /// A search that looks only once.
    pub fn once(now: Instant) -> Self {
        Self { due: now, pause: LONGEST_PAUSE }
    }

    pub fn next(self, now: Instant) -> Option<Self> {
        let pause = self.pause * 2;
        (pause <= LONGEST_PAUSE).then(|| Self { due: now + pause, pause })
    }
}

/// The running processes, each with its parent.
pub struct ProcessTree(Vec<(u32, Option<u32>)>);

impl ProcessTree {
    pub fn read() -> Self {
        Self(processes::named(|_| true).into_iter().map(|it| (it, processes::parent(it))).collect())
    }

    /// Whether the Gemini with this pid has started the command since it asked about it.
    pub fn has_started(&self, gemini: u32, ask: &Ask) -> bool {
        let (Some(command), Some(shell)) = (&ask.key, &ask.shell) else { return false };
        let children = self.0.iter().filter(|(_, parent)| *parent == Some(gemini));
        children.filter(|(pid, _)| processes::start_time(*pid) >= Some(shell.asked_at)).any(
            |(pid, _)| {
                let line = one_line(&processes::arguments(*pid).join(" "), LONGEST_LINE);
                line.contains(command.trim_end_matches('…'))
            },
        )
    }
}
