//! A companion's channel on Unix. It is a socket pair, because on Linux any process of the same user
//! can reopen a pipe through `/proc`.
#![allow(unsafe_code)]

use std::fs::File;
use std::io;
use std::os::fd::{AsFd, AsRawFd, OwnedFd};
use std::os::unix::fs::FileTypeExt;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};

use crate::companion::Channel;

/// It takes the command by value, since the command holds the companion's end open.
pub fn spawn(mut command: Command) -> io::Result<(Child, Channel)> {
    // Both ends close when a program is run, except for the copy that becomes standard input.
    let (ours, theirs) = UnixStream::pair()?;
    let channel = channel_over(OwnedFd::from(ours).into())?;
    command.arg0("deskimp").stdin(OwnedFd::from(theirs)).stdout(Stdio::null()).process_group(0);
    Ok((command.spawn()?, channel))
}

pub fn take_channel() -> io::Result<Channel> {
    let socket = File::from(io::stdin().as_fd().try_clone_to_owned()?);
    if !socket.metadata()?.file_type().is_socket() {
        return Err(io::Error::other("its standard input is not a socket"));
    }
    let nothing = File::open("/dev/null")?;
    // SAFETY: both descriptors are open, and standard input stays open.
    if unsafe { libc::dup2(nothing.as_raw_fd(), libc::STDIN_FILENO) } < 0 {
        return Err(io::Error::last_os_error());
    }
    // Linux has named the process "exe", after the path that it was run by.
    #[cfg(target_os = "linux")]
    // SAFETY: the name ends in a zero, and is copied.
    unsafe {
        libc::prctl(libc::PR_SET_NAME, c"deskimp".as_ptr());
    }
    channel_over(socket)
}

fn channel_over(socket: File) -> io::Result<Channel> {
    Ok(Channel { reader: socket.try_clone()?, writer: socket })
}
