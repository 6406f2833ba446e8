//! The small program for a machine that has agents but no pet. It is installed there as `deskimp`.

use std::ffi::OsString;
use std::process::ExitCode;

use anyhow::bail;
use clap::{Parser, Subcommand};
use deskimp_agents::remote::relay::NEEDS_PET;
use deskimp_os::paths::Paths;
use deskimp_os::{memory, terminal};
use deskimp_relay::arguments::{
    self, ConnectArguments, ExecArguments, HookArguments, StateArguments,
};
use deskimp_relay::claude_mod::{self, ModCommand};
use deskimp_relay::{connect, exec, hook, state};
use tracing::Level;

/// deskimp's relay, which shows this machine's agents and scripts on a pet that runs on another.
#[derive(Parser)]
#[command(name = "deskimp", version)]
#[command(after_help = "It exits 0 on success, 1 on failure and 2 on bad usage.")]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    State(StateArguments),
    Exec(ExecArguments),
    /// Add deskimp's hooks to an agent's settings
    Connect(ConnectArguments),
    /// Take deskimp's hooks out of an agent's settings
    Disconnect(ConnectArguments),
    Hook(HookArguments),
    /// What the mod runs that `connect claude` installs
    #[command(hide = true, subcommand)]
    ClaudeMod(ModCommand),
    /// Serve a pet on another machine, on the standard streams; `remote add` there runs this
    Relay,
    #[command(external_subcommand)]
    Other(Vec<OsString>),
}

fn main() -> ExitCode {
    memory::prefer_small_footprint();
    let Arguments { command } = arguments::parse(std::convert::identity);
    let level = std::env::var_os("DESKIMP_DEBUG").map_or(Level::WARN, |_| Level::DEBUG);
    let log = tracing_subscriber::fmt().with_writer(terminal::stderr).with_max_level(level);
    log.with_target(false).without_time().log_internal_errors(false).init();
    run(command).unwrap_or_else(|error| {
        if deskimp_relay::is_closed_pipe(&error) {
            return ExitCode::SUCCESS;
        }
        terminal::say(format_args!("deskimp: {error:#}"));
        ExitCode::FAILURE
    })
}

fn run(command: Command) -> anyhow::Result<ExitCode> {
    // `exec` and `hook` must work without a home folder.
    let paths = || Paths::from_environment().inspect(Paths::create_private_folders);
    let out = &mut terminal::stdout();
    match command {
        Command::Exec(arguments) => return Ok(exec::run(arguments)),
        Command::Hook(arguments) => hook::run(arguments),
        Command::State(arguments) => state::run(&paths()?, arguments)?,
        Command::Connect(it) => connect::connect(out, &paths()?, &it.agent, it.dry_run)?,
        Command::Disconnect(it) => connect::disconnect(out, &paths()?, &it.agent, it.dry_run)?,
        Command::ClaudeMod(ModCommand::Listen) => claude_mod::listen(out, &paths()?)?,
        Command::ClaudeMod(ModCommand::Pet { .. }) => bail!(NEEDS_PET),
        Command::Relay => deskimp_relay::serve(&paths()?)?,
        Command::Other(words) => bail!(
            "this is only deskimp's relay, which has no `{}`; the pet's own commands work on the machine that shows it",
            words[0].display()
        ),
    }
    Ok(ExitCode::SUCCESS)
}
