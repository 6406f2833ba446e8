//! The commands that run beside agents and need no display. `deskimp` and `deskimp-relay` both
//! have them.
#![deny(clippy::print_stdout, clippy::print_stderr)]

pub mod arguments;
pub mod claude_mod;
pub mod connect;
pub mod exec;
pub mod hook;
pub mod state;

use std::io;

use deskimp_agents::remote::relay;
use deskimp_os::paths::Paths;
use deskimp_os::terminal;

/// `relay`: serves a pet on the standard streams.
pub fn serve(paths: &Paths) -> anyhow::Result<()> {
    Ok(relay::run(paths, io::BufReader::new(io::stdin()), terminal::stdout())?)
}

/// A closed pipe is no failure: the reader, such as `head`, has all that it wants.
pub fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|it| it.kind() == io::ErrorKind::BrokenPipe)
}
