//! `deskimp go`: goes to a thread, as a click on its card does.

use std::io::Write;

use anyhow::Context;
use deskimp_core::protocol::{Destination, Request};
use deskimp_os::paths::Paths;

use crate::control::client;

pub fn run(out: &mut impl Write, paths: &Paths, id: Option<String>) -> anyhow::Result<()> {
    let answer = client::send(paths, &Request::Go { id })?;
    let Destination { id, has_window } = answer.went_to.context("the pet named no thread")?;
    match has_window {
        true => writeln!(out, "Went to {id}")?,
        false => writeln!(out, "{id} has no window to go to, and is now marked as seen")?,
    }
    Ok(())
}
