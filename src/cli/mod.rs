//! The command line. It exits 0 on success, 1 on failure and 2 on bad usage.

mod alerts;
mod arguments;
mod ask;
mod autostart;
mod check;
mod claude_mod;
mod describe;
mod detach;
mod doctor;
mod go;
mod hatch;
mod help;
mod install;
mod logging;
mod pack;
mod pets;
mod preview;
mod reference;
mod remote;
mod search;
mod start;
mod status;

use std::process::ExitCode;

use arguments::{Arguments, Command};
use deskimp_core::protocol::Request;
use deskimp_os::log_file::LogFile;
use deskimp_os::paths::Paths;
use deskimp_os::{memory, terminal};
use deskimp_relay::arguments::ConnectArguments;
use deskimp_relay::{connect, exec, hook, state};
use logging::FILE_ONLY;

use crate::control::client;

pub fn main() -> ExitCode {
    memory::prefer_small_footprint();
    let arguments: Arguments = deskimp_relay::arguments::parse(help::grouped);
    let paths = Paths::from_environment();
    let has_window = matches!(
        arguments.command,
        None | Some(Command::Pets { .. } | Command::Ask { .. } | Command::ReplyWindow)
    );
    logging::start(paths.as_ref().ok().filter(|_| has_window).map(|it| LogFile(it.log_file())));
    // The commands matched here must work without a home folder, and some set their own exit codes.
    let result = match arguments.command {
        Some(Command::Exec(arguments)) => return exec::run(arguments),
        Some(Command::AskStart { ticket }) => match crate::ask::start::run(&ticket) {
            Ok(code) => return code,
            Err(error) => Err(error),
        },
        Some(Command::Hook(arguments)) => {
            hook::run(arguments);
            Ok(())
        }
        Some(Command::Completions { shell }) => {
            reference::print_completions(&mut terminal::stdout(), shell)
        }
        Some(Command::ManPages { folder }) => reference::write_man_pages(&folder),
        Some(Command::Doctor { self_test: true, json }) => {
            doctor::print_self_test(&mut terminal::stdout(), json)
        }
        _ => paths.and_then(|paths| run(arguments, paths)),
    };
    match result {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) if deskimp_relay::is_closed_pipe(&error) => ExitCode::SUCCESS,
        Err(error) => {
            tracing::error!(target: FILE_ONLY, "{error:#}");
            terminal::say(format_args!("deskimp: {error:#}"));
            ExitCode::FAILURE
        }
    }
}

fn run(arguments: Arguments, paths: Paths) -> anyhow::Result<()> {
    paths.create_private_folders();
    let out = &mut terminal::stdout();
    let request = match arguments.command {
        None => return start::run(paths, arguments.renderer, arguments.detached),
        Some(Command::Start { renderer }) => return detach::start(&paths, renderer),
        Some(Command::List { json }) => return pets::list(out, &paths, json),
        Some(Command::Use { name, project: Some(folder), .. }) => {
            return pets::switch_project(&paths, name.as_deref(), &folder);
        }
        Some(Command::Use { name, .. }) => return pets::switch(&paths, name.unwrap_or_default()),
        Some(Command::Check(arguments)) => return check::run(out, &paths, arguments),
        Some(Command::Search(arguments)) => return search::run(out, &paths, &arguments),
        Some(Command::Install(arguments)) => return install::install(out, &paths, arguments),
        Some(Command::Remove { name }) => return install::remove(out, &paths, &name),
        Some(Command::Pack(arguments)) => return pack::run(out, &paths, arguments),
        Some(Command::Hatch(arguments)) => return hatch::run(out, &paths, arguments),
        Some(Command::Preview(arguments)) => return preview::run(out, &paths, arguments),
        Some(Command::Status { json, watch: false }) => return status::print(out, &paths, json),
        Some(Command::Status { json, watch: true }) => return status::watch(out, &paths, json),
        Some(Command::Go { id }) => return go::run(out, &paths, id),
        Some(Command::Autostart { on }) => return autostart::run(out, &paths, on),
        Some(Command::Doctor { json, .. }) => return doctor::print(out, &paths, json),
        Some(Command::Connect(ConnectArguments { agent, dry_run })) => {
            return connect::connect(out, &paths, &agent, dry_run);
        }
        Some(Command::Disconnect(ConnectArguments { agent, dry_run })) => {
            return connect::disconnect(out, &paths, &agent, dry_run);
        }
        Some(Command::ClaudeMod(command)) => return claude_mod::run(out, &paths, command),
        Some(Command::Remote(command)) => return remote::run(out, &paths, command),
        Some(Command::Pets { page }) => return crate::picker::open(&paths, page),
        Some(Command::Ask { text, agent, project }) => {
            return ask::run(&paths, text.unwrap_or_default(), agent, project);
        }
        Some(Command::ReplyWindow) => return crate::ask::reply::run(&paths),
        Some(
            Command::Exec(_)
            | Command::Hook(_)
            | Command::AskStart { .. }
            | Command::Completions { .. }
            | Command::ManPages { .. },
        ) => {
            unreachable!("`main` runs these")
        }
        Some(Command::Relay) => return deskimp_relay::serve(&paths),
        Some(Command::Show) => Request::Show,
        Some(Command::Hide) => Request::Hide,
        Some(Command::Toggle) => Request::Toggle,
        Some(Command::Card) => Request::Card,
        Some(Command::Quit) => Request::Quit,
        Some(Command::Size { size }) => size,
        Some(Command::Move { x, y }) => arguments::move_request(&x, y),
        Some(Command::Quiet { length }) => length,
        Some(Command::Sound(arguments)) => return alerts::play(arguments),
        Some(Command::Mini { on }) => Request::Mini { on },
        Some(Command::Dismiss { id }) => Request::Dismiss { id },
        Some(Command::State(arguments)) => return state::run(&paths, arguments),
    };
    client::send(&paths, &request).map(drop)
}
