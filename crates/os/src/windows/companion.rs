//! A companion's channel on Windows: a pipe each way.

use std::fs::File;
use std::io::{self, IsTerminal};
use std::os::windows::io::OwnedHandle;
use std::os::windows::process::CommandExt;
use std::process::{Child, Command};
use std::ptr;

use windows_sys::Win32::System::Console::{
    GetStdHandle, STD_HANDLE, STD_INPUT_HANDLE, STD_OUTPUT_HANDLE, SetStdHandle,
};
use windows_sys::Win32::System::Threading::DETACHED_PROCESS;

use super::{check, own};
use crate::companion::Channel;

/// It takes the command by value, since the command holds the companion's ends open.
pub fn spawn(mut command: Command) -> io::Result<(Child, Channel)> {
    // std lets a child inherit these only while it starts this one, under a lock.
    let ((their_reader, writer), (reader, their_writer)) = (io::pipe()?, io::pipe()?);
    command.stdin(their_reader).stdout(their_writer).creation_flags(DETACHED_PROCESS);
    let (reader, writer) = (OwnedHandle::from(reader).into(), OwnedHandle::from(writer).into());
    Ok((command.spawn()?, Channel { reader, writer }))
}

pub fn take_channel() -> io::Result<Channel> {
    if io::stdin().is_terminal() {
        return Err(io::Error::other("its standard input is not a pipe"));
    }
    Ok(Channel { reader: take(STD_INPUT_HANDLE)?, writer: take(STD_OUTPUT_HANDLE)? })
}

/// Closes a standard stream, and returns a copy of it that no child inherits.
fn take(stream: STD_HANDLE) -> io::Result<File> {
    // SAFETY: only the table of standard streams names the handle, and it is taken out of that. std
    // takes a null handle for a stream that is empty.
    let inherited = unsafe {
        let handle = GetStdHandle(stream);
        check(SetStdHandle(stream, ptr::null_mut()))?;
        own(handle)?
    };
    Ok(inherited.try_clone()?.into())
}
