//! The command line. It exits 0 on success, 1 on failure and 2 on bad usage.

mod alerts;
mod arguments;
mod ask;
mod autostart;
mod check;
mod claude_mod;
mod connect;
mod detach;
mod doctor;
mod exec;
mod go;
mod hatch;
mod hook;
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

use std::io;
use std::process::ExitCode;

use arguments::{Arguments, Command, ConnectArguments};
use deskimp_agents::opencode;
use deskimp_core::activity::sanitize;
use deskimp_core::protocol::{Request, StateReport};
use deskimp_os::log_file::LogFile;
use deskimp_os::paths::Paths;
use deskimp_os::{memory, terminal};
use logging::FILE_ONLY;

use crate::control::client;

pub fn main() -> ExitCode {
    memory::prefer_small_footprint();
    let arguments = arguments::parse();
    let paths = Paths::from_environment();
    let has_window = matches!(
        arguments.command,
        None | Some(Command::Pets { .. } | Command::Ask { .. } | Command::ReplyWindow)
    );
    logging::start(paths.as_ref().ok().filter(|_| has_window).map(|it| LogFile(it.log_file())));
    // The commands matched here must work without a home folder, and some set their own exit codes.
    let result = match arguments.command {
        Some(Command::Exec { id, title, command }) => return exec::run(id, title, &command),
        Some(Command::AskStart { ticket }) => match crate::ask::start::run(&ticket) {
            Ok(code) => return code,
            Err(error) => Err(error),
        },
        Some(Command::Hook { agent, event }) if opencode::is_wait(&agent, event.as_deref()) => {
            opencode::wait_for_pet();
            Ok(())
        }
        Some(Command::Hook { agent, event }) => {
            hook::run(&agent, event);
            Ok(())
        }
        Some(Command::Completions { shell }) => {
            reference::print_completions(&mut terminal::stdout(), shell)
        }
        Some(Command::ManPages { folder }) => reference::write_man_pages(&folder),
        _ => paths.and_then(|paths| run(arguments, paths)),
    };
    match result {
        Ok(()) => ExitCode::SUCCESS,
        // A closed pipe is no failure: the reader, such as `head`, has all that it wants.
        Err(error)
            if error
                .downcast_ref::<io::Error>()
                .is_some_and(|e| e.kind() == io::ErrorKind::BrokenPipe) =>
        {
            ExitCode::SUCCESS
        }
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
        Some(Command::Use { name }) => return pets::switch(&paths, name),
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
        Some(Command::Doctor { json }) => return doctor::print(out, &paths, json),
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
            Command::Exec { .. }
            | Command::Hook { .. }
            | Command::AskStart { .. }
            | Command::Completions { .. }
            | Command::ManPages { .. },
        ) => {
            unreachable!("`main` runs these")
        }
        Some(Command::Relay) => {
            return Ok(deskimp_agents::remote::relay::run(
                &paths,
                io::BufReader::new(io::stdin()),
                terminal::stdout(),
            )?);
        }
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
        Some(Command::State { state, id, title, message, project }) => {
            // The pet would cut these too, but a request has a limit on its size.
            let [title, message, project] = [title, message, project].map(|text| sanitize(&text?));
            Request::State(StateReport {
                state,
                id,
                title,
                message,
                project,
                ..StateReport::default()
            })
        }
    };
    client::send(&paths, &request).map(drop)
}
