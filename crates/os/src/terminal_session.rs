//! Which processes share a terminal. On Windows a terminal is a console.
#![allow(unsafe_code)]

use crate::{IS_MACOS, IS_WINDOWS, processes};

/// The first process of the terminal that `pid` runs in, usually a shell. Windows can only tell
/// whether that is `pid` itself, so ask about each ancestor in turn.
pub fn leader(pid: u32) -> Option<u32> {
    #[cfg(unix)]
    {
        let signed = i32::try_from(pid).ok().filter(|&pid| pid > 0)?;
        // SAFETY: it takes and returns plain numbers. It gives 0 for another pid namespace's leader.
        let leader = unsafe { libc::getsid(signed) };
        u32::try_from(leader).ok().filter(|&leader| leader > 0 && is_in_terminal(pid))
    }
    #[cfg(windows)]
    crate::windows::terminal_session::is_leader(pid).then_some(pid)
}

/// Whether `child` has left the session of `parent`, as by `setsid`. No process can go back.
/// Windows has no such sessions.
#[cfg_attr(windows, expect(unused_variables))]
pub fn is_detached(child: u32, parent: u32) -> bool {
    #[cfg(unix)]
    {
        // SAFETY: it takes and returns plain numbers.
        let [own, parents] = [child, parent].map(|pid| unsafe { libc::getsid(pid as libc::pid_t) });
        own < 0 || own != parents
    }
    #[cfg(windows)]
    false
}

/// Whether the process runs, and its terminal has not hung up.
pub fn is_in_terminal(pid: u32) -> bool {
    // Windows ends a console's processes when it closes.
    if IS_WINDOWS {
        return processes::start_time(pid).is_some();
    }
    processes::has_terminal(pid).unwrap_or_else(|| is_login(pid))
}

/// Whether this is a running process of another user on macOS, which tells only its parent. Root's
/// `login` is the first process of most terminals there.
pub fn is_login(pid: u32) -> bool {
    IS_MACOS && processes::start_time(pid).is_none() && processes::parent(pid).is_some()
}

/// The first process of each terminal that this process has started, and still has open.
#[cfg(unix)]
pub fn held_by(pid: u32) -> Vec<u32> {
    children(pid).into_iter().filter(|&child| leader(child) == Some(child)).collect()
}

#[cfg(target_os = "linux")]
fn children(pid: u32) -> Vec<u32> {
    let threads = std::fs::read_dir(format!("/proc/{pid}/task")).into_iter().flatten().flatten();
    let lists = threads.filter_map(|it| std::fs::read_to_string(it.path().join("children")).ok());
    lists.collect::<String>().split_whitespace().filter_map(|child| child.parse().ok()).collect()
}

#[cfg(target_os = "macos")]
fn children(pid: u32) -> Vec<u32> {
    let all = crate::macos::libproc::pids().into_iter();
    all.filter(|&child| processes::parent(child) == Some(pid)).collect()
}

/// The console host of each terminal that this process has open.
#[cfg(windows)]
pub fn held_by(pid: u32) -> Vec<u32> {
    let hosts = processes::named(|name| matches!(name, "conhost" | "openconsole"));
    hosts.into_iter().filter(|&host| processes::parent(host) == Some(pid)).collect()
}
