//! Reading facts about other processes, and being told when one ends. This module never signals
//! them.

use std::path::Path;

use super::IS_WINDOWS;
pub use super::exit_watch::ExitWatch;
pub use super::sys::processes::{
    arguments, environment, has_terminal, is_graphical, named, parent, program, start_time,
    started, working_folder,
};

/// Whether the process that had this pid and [`start_time`] has ended. With no start time, any
/// process with the pid counts as it. A process that can't be checked just now has not ended.
pub fn has_ended(pid: u32, started: Option<u64>) -> bool {
    #[cfg(target_os = "linux")]
    let Ok(found) = super::sys::processes::try_start_time(pid) else { return false };
    #[cfg(not(target_os = "linux"))]
    let found = start_time(pid);
    found.is_none() || started.is_some_and(|started| found != Some(started))
}

/// A program's name without its folder. On Windows it is in lower case, and without `.exe`.
pub fn short_name(program: &str) -> String {
    let name = Path::new(program).file_name().unwrap_or_default().to_string_lossy();
    if IS_WINDOWS { name.to_lowercase().trim_end_matches(".exe").into() } else { name.into() }
}

/// The variables that a process was started with.
pub struct Variables(Vec<String>);

impl Variables {
    pub fn of(pid: u32) -> Self {
        Self(environment(pid))
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        let is_wanted =
            |found: &str| found == name || IS_WINDOWS && found.eq_ignore_ascii_case(name);
        let mut entries = self.0.iter().filter_map(|entry| entry.split_once('='));
        entries.find(|(found, _)| is_wanted(found)).map(|(_, value)| value)
    }
}

/// A process in a PID namespace below ours, as in a container.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct ContainedProcess {
    /// Its pid as we see it.
    pub pid: u32,
    /// Its pid as it sees it.
    pub inner_pid: u32,
    /// Its [`pid_namespace`], if we may see that.
    pub namespace: Option<u64>,
    /// Its [`start_time`].
    pub started: u64,
}

/// Every process in a PID namespace below ours. Only Linux has any.
pub fn contained() -> Vec<ContainedProcess> {
    #[cfg(target_os = "linux")]
    return super::sys::processes::contained();
    #[cfg(not(target_os = "linux"))]
    Vec::new()
}

/// The number of a process's PID namespace, on Linux. It is reused once the namespace has ended.
#[cfg_attr(not(target_os = "linux"), expect(unused_variables))]
pub fn pid_namespace(pid: u32) -> Option<u64> {
    #[cfg(target_os = "linux")]
    return super::sys::processes::pid_namespace(pid);
    #[cfg(not(target_os = "linux"))]
    None
}

/// Names the span of time in which a pid and a [`start_time`] mean one process. On Linux that is this
/// boot. Elsewhere start times are dates, so there is only one span.
pub fn epoch() -> Option<String> {
    let boot = super::IS_LINUX.then(|| std::fs::read_to_string("/proc/sys/kernel/random/boot_id"));
    Some(boot?.ok()?.trim().to_owned())
}
