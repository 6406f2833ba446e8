//! Finding the process that wrote a session file.
//!
//! The file is named after the pid that the process has in its own PID namespace. In a container
//! that is not the pid that we know it by.

use std::cell::OnceCell;
use std::path::Path;
use std::time::{Duration, SystemTime};

use deskimp_os::IS_LINUX;
use deskimp_os::processes::{self, ContainedProcess};

use super::session_file::SessionFile;
use crate::clock::TIME_GRAIN;
use crate::home_copy;

/// A Claude Code process, as we see it.
#[derive(Debug, Clone, Copy)]
pub struct ClaudeProcess {
    pub pid: u32,
    /// Its start time, which tells it from a later process with the same pid.
    started: u64,
}

impl ClaudeProcess {
    pub fn has_ended(self) -> bool {
        processes::has_ended(self.pid, Some(self.started))
    }

    /// Whether it runs `claude -p` for one prompt. Its session file may not say so, because a run
    /// inherits its `entrypoint` from an IDE or app above it. Those send their prompts as a stream.
    pub fn is_print_run(self) -> bool {
        let arguments = processes::arguments(self.pid);
        arguments.iter().any(|word| word == "-p" || word == "--print")
            && !arguments.iter().any(|word| word.starts_with("--input-format"))
    }
}

/// Finds the writers of one batch of session files. It lists the system's processes at most once.
#[derive(Default)]
pub struct ProcessFinder {
    contained: OnceCell<Vec<ContainedProcess>>,
}

impl ProcessFinder {
    /// The running process that wrote the file at `path`, which is named after `pid`.
    pub fn find(&self, pid: u32, file: &SessionFile, path: &Path) -> Option<ClaudeProcess> {
        if !is_from_another_namespace(file) {
            let process = processes::start_time(pid).map(|started| ClaudeProcess { pid, started });
            let process = process.filter(|&process| is_written_by(process, file, path));
            if process.is_some() && is_copy(pid, path) {
                return None;
            }
            // Older versions don't name their namespace.
            if process.is_some() || file.pid_namespace.is_some() {
                return process;
            }
        }
        let is_writer = |process: &&ContainedProcess| {
            let has_start = file.process_start == Some(process.started);
            match file.pid_namespace.zip(process.namespace) {
                // With no `/proc` of its own, Claude Code records another process's start time.
                Some((named, actual)) => {
                    named == actual && (has_start || is_older(process.pid, path, Duration::ZERO))
                }
                None => has_start,
            }
        };
        let contained = self.contained.get_or_init(processes::contained);
        let found = contained.iter().filter(|process| process.inner_pid == pid).find(is_writer)?;
        Some(ClaudeProcess { pid: found.pid, started: found.started })
    }
}

pub fn is_from_another_namespace(file: &SessionFile) -> bool {
    file.pid_namespace
        .is_some_and(|namespace| processes::pid_namespace(std::process::id()) != Some(namespace))
}

/// Whether this process wrote the session file, and not an earlier one with the same pid.
fn is_written_by(process: ClaudeProcess, file: &SessionFile, path: &Path) -> bool {
    if IS_LINUX {
        return file.process_start.is_none_or(|start| start == process.started);
    }
    // Elsewhere `procStart` has other formats, such as a date in words.
    is_older(process.pid, path, TIME_GRAIN)
}

/// Whether the process keeps its session file in another home, of which this one is a copy.
fn is_copy(pid: u32, path: &Path) -> bool {
    home_copy::home_of(pid, "CLAUDE_CONFIG_DIR", ".claude")
        .is_some_and(|home| home_copy::is_copy(path, &home.join(format!("sessions/{pid}.json"))))
}

/// Whether the process started before the file was last written, give or take `margin`.
fn is_older(pid: u32, path: &Path, margin: Duration) -> bool {
    let written: Option<SystemTime> = path.metadata().and_then(|metadata| metadata.modified()).ok();
    processes::started(pid).zip(written).is_some_and(|(start, time)| start <= time + margin)
}
