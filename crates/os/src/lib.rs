//! Files, locks, sockets and processes. Nothing here needs a display.
//!
//! The files in this folder are portable. `sys` is the module of the target system (`linux`,
//! `macos` or `windows`), and provides:
//!
//! - `processes`, where a process that has ended or is not ours to see gives `None` or nothing:
//!   - `start_time(pid)`, a number that tells it from a later process with its pid;
//!   - `started(pid)`, the same moment by the clock;
//!   - `parent(pid)`, unless that is the system's first process;
//!   - `arguments(pid)`, starting with the program;
//!   - `has_terminal(pid)`, and `is_graphical(pid)`, whether it is an app with windows;
//!   - `working_folder(pid)`; and `named(test)`, the processes whose short name passes the test;
//!   - `environment(pid)`, as `NAME=value`; and `program(pid)`, the file that it runs.
//! - on Unix, `exit::ExitEvents`, a descriptor that turns readable when one of its processes ends.
//! - on Unix, `peer::peer_pid(stream)`, the process at the other end of a socket.
//! - `locks::holders(files)`: who has each file locked, found without taking any lock.
//! - `locks::has_writer(file)`: whether any process has it open for writing, where that can be told.
//! - `memory::{release_freed, prefer_small_footprint}`.
//! - `trash::send(path, origin)`, which never deletes outright.
//! - `open_file_watch::OpenFileWatch`, where folder watches miss writes to a file that is kept open
//!   (not on Linux).
//!
//! `sys_family` is `unix` or `windows`, and provides `background`, `companion`, `exit`,
//! `file_version`, `job`, `opener`, `program`, `relay_socket` and `socket`.
#![deny(clippy::print_stdout, clippy::print_stderr)]

pub mod atomic;
pub mod background;
pub mod backup;
pub mod channel;
pub mod companion;
pub mod exchange;
mod exit_watch;
pub mod file_version;
pub mod job;
#[cfg(target_os = "linux")]
mod linux;
pub mod log_file;
#[cfg(target_os = "macos")]
mod macos;
pub mod mapped;
pub mod mutex;
pub mod name_watch;
pub mod own_program;
pub mod paths;
pub mod private;
pub mod process;
pub mod processes;
pub mod program;
pub mod proxy;
pub mod rewrite;
pub mod tcp;
pub mod terminal;
pub mod terminal_session;
pub mod text_file;
pub mod timed_reader;
#[cfg(feature = "tls")]
pub mod tls;
pub mod trash;
#[cfg(unix)]
mod unix;
pub mod watch;
#[cfg(windows)]
mod windows;
pub mod worker;
pub mod wsl;

#[cfg(target_os = "linux")]
use self::linux as sys;
#[cfg(target_os = "macos")]
use self::macos as sys;
pub use self::sys::{locks, memory};
pub use self::sys_family::{relay_socket, socket};
#[cfg(unix)]
use self::unix as sys_family;
#[cfg(windows)]
pub use self::windows::wide;
#[cfg(windows)]
use self::{windows as sys_family, windows as sys};

pub const IS_LINUX: bool = cfg!(target_os = "linux");
pub const IS_MACOS: bool = cfg!(target_os = "macos");
pub const IS_WINDOWS: bool = cfg!(windows);
