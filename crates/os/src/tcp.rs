//! Which TCP connections other processes have. Linux tells in `/proc`; on macOS and Windows the
//! system's own `lsof` or `netstat` is asked.

use std::collections::HashMap;
use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use crate::background::ProcessTree;
use crate::{IS_LINUX, IS_MACOS};

/// A connected TCP socket of one process.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct TcpConnection {
    pub pid: u32,
    pub local_port: u16,
    /// The address and port at the other end, in the system's own notation.
    pub peer: String,
}

/// The connections of these processes, as far as we may see them.
pub fn connections(pids: &[u32]) -> Vec<TcpConnection> {
    let mut found = if pids.is_empty() {
        Vec::new()
    } else if IS_LINUX {
        from_proc(pids)
    } else if IS_MACOS {
        let list = pids.iter().map(u32::to_string).collect::<Vec<_>>().join(",");
        let arguments = ["-nPbw", "-a", "-iTCP", "-Fpn", "-p", &list];
        parse_lsof(&output_of(Path::new("/usr/sbin/lsof"), &arguments).unwrap_or_default())
    } else {
        let system = std::env::var_os("SystemRoot").unwrap_or_else(|| r"C:\Windows".into());
        let netstat = Path::new(&system).join(r"System32\netstat.exe");
        parse_netstat(&output_of(&netstat, &["-no"]).unwrap_or_default())
    };
    found.retain(|connection| pids.contains(&connection.pid));
    found
}

fn from_proc(pids: &[u32]) -> Vec<TcpConnection> {
    const ESTABLISHED: &str = "01";
    let mut owners = HashMap::new();
    for &pid in pids {
        let descriptors = fs::read_dir(format!("/proc/{pid}/fd")).into_iter().flatten().flatten();
        let targets = descriptors.filter_map(|it| fs::read_link(it.path()).ok());
        owners.extend(targets.map(|target| (target.into_os_string(), pid)));
    }
    let parse = |line: &str| match line.split_whitespace().collect::<Vec<_>>()[..] {
        [_, local, peer, ESTABLISHED, _, _, _, _, _, inode, ..] => Some(TcpConnection {
            pid: *owners.get(std::ffi::OsStr::new(&format!("socket:[{inode}]")))?,
            local_port: u16::from_str_radix(local.rsplit_once(':')?.1, 16).ok()?,
            peer: peer.into(),
        }),
        _ => None,
    };
    let tables = ["/proc/net/tcp", "/proc/net/tcp6"].map(fs::read_to_string);
    tables.iter().flatten().flat_map(|table| table.lines()).filter_map(parse).collect()
}

/// A line `pPID` comes before that process's lines `nLOCAL->PEER`.
fn parse_lsof(output: &str) -> Vec<TcpConnection> {
    let mut pid = "";
    let parse = |line| {
        pid = str::strip_prefix(line, 'p').unwrap_or(pid);
        let (local, peer) = str::strip_prefix(line, 'n')?.split_once("->")?;
        connection(pid, local, peer)
    };
    output.lines().filter_map(parse).collect()
}

/// The state between the addresses and the pid is in the user's language.
fn parse_netstat(output: &str) -> Vec<TcpConnection> {
    let parse = |line: &str| match line.split_whitespace().collect::<Vec<_>>()[..] {
        ["TCP", local, peer, .., pid] => connection(pid, local, peer),
        _ => None,
    };
    output.lines().filter_map(parse).collect()
}

fn connection(pid: &str, local: &str, peer: &str) -> Option<TcpConnection> {
    let local_port = local.rsplit_once(':')?.1.parse().ok()?;
    Some(TcpConnection { pid: pid.parse().ok()?, local_port, peer: peer.into() })
}

fn output_of(program: &Path, arguments: &[&str]) -> Option<String> {
    let mut command = Command::new(program);
    command.args(arguments).stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null());
    let (child, _tree) = ProcessTree::spawn(&mut command).ok()?;
    Some(String::from_utf8_lossy(&child.wait_with_output().ok()?.stdout).into_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_output_of_lsof_and_of_netstat_is_read() {
        let expected = [(7, 50001, "10.0.0.5:22"), (8, 50002, "[::1]:22")]
            .map(|(pid, local_port, peer)| TcpConnection { pid, local_port, peer: peer.into() });
        let lsof =
            "p7\nf3\nn10.0.0.2:50001->10.0.0.5:22\nf4\nn*:80\np8\nf3\nn[::1]:50002->[::1]:22\n";
        assert_eq!(parse_lsof(lsof), expected);
        let netstat = "Aktive Verbindungen\r\n\r\n  TCP  10.0.0.2:50001  10.0.0.5:22  HERGESTELLT  7\r\n\
                       TCP  [::1]:50002  [::1]:22  HERGESTELLT  8\r\n";
        assert_eq!(parse_netstat(netstat), expected);
    }

    #[cfg(target_os = "linux")]
    #[test]
    fn a_connection_is_found_under_its_process() {
        let server = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        let client = std::net::TcpStream::connect(server.local_addr().unwrap()).unwrap();
        let (pid, port) = (std::process::id(), client.local_addr().unwrap().port());
        assert!(connections(&[pid]).iter().any(|it| (it.pid, it.local_port) == (pid, port)));
    }
}
