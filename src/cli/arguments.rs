//! Commands and flags. Scripts depend on these names.

use std::path::PathBuf;

use clap::builder::BoolishValueParser;
use clap::error::ErrorKind;
use clap::{CommandFactory, Parser, Subcommand};
use deskimp_core::model::preferences::WIDTHS;
use deskimp_core::protocol::Request;
use deskimp_relay::arguments::{
    ConnectArguments, ExecArguments, HookArguments, StateArguments, agent_parser,
};

use crate::desktop::RendererChoice;

/// A desktop pet that shows what your coding agents are doing.
///
/// With no command it runs the pet in the foreground, or shows the running one.
///
/// Drag the pet to move it, scroll to resize it, and right-click for the menu.
#[derive(Parser)]
#[command(name = "deskimp", version, args_conflicts_with_subcommands = true)]
#[command(after_help = "`deskimp help COMMAND` says more about each.
It exits 0 on success, 1 on failure and 2 on bad usage.
`deskimp doctor` names the settings file, the pets folder and the log.")]
pub struct Arguments {
    /// How to draw the pet
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    pub renderer: RendererChoice,
    /// What `start` runs the pet with
    #[arg(long, hide = true)]
    pub detached: bool,
    #[command(subcommand)]
    pub command: Option<Command>,
}

/// A subcommand. The comments on the variants are the text of `--help`, and `help.rs` groups them.
#[derive(Subcommand)]
pub enum Command {
    /// Start the pet in the background, and return once it shows
    ///
    /// It goes on when this terminal closes. If a pet is running already, that one is shown.
    Start {
        /// How to draw the pet
        #[arg(long, value_enum, default_value_t, ignore_case = true)]
        renderer: RendererChoice,
    },
    /// Show the running pet
    Show,
    /// Hide the running pet, until `deskimp show` or the hotkey
    Hide,
    /// Show the running pet if it is hidden, and hide it if not
    Toggle,
    /// End the running pet
    Quit,
    /// List every pet found, and why any can't be played
    List {
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Switch to another pet, whether or not deskimp is running
    #[command(after_help = "Examples:
  deskimp use fox
  deskimp use puffin --project ~/code/shop
  deskimp use --main --project .")]
    Use {
        /// A folder name or display name from `deskimp list`
        #[arg(required_unless_present = "main")]
        name: Option<String>,
        /// Use it only for the threads in this folder, its subfolders and its worktrees
        #[arg(long, value_name = "DIR")]
        project: Option<PathBuf>,
        /// Leave that project to the main pet
        #[arg(long, requires = "project", conflicts_with = "name")]
        main: bool,
    },
    /// Look for pets in the galleries
    ///
    /// They are petdex, codex-pets.net and codexpet.top. Each line starts with the name that `deskimp install` takes.
    #[command(after_help = "Examples:
  deskimp search orange cat
  deskimp search petdex:cat --limit 5")]
    Search(super::search::SearchArguments),
    /// Add pets from a folder, a zip, a sheet, a URL or a gallery
    ///
    /// Only a pet's pet.json and sheet are taken. They go where Codex finds them too.
    #[command(after_help = "Examples:
  deskimp install petdex:boba --use
  deskimp install https://petdex.dev/pets/boba
  deskimp install ~/Downloads/boba.zip ~/Downloads/pip.zip
  deskimp install ~/Downloads/pets-main.zip --pick boba,pip")]
    Install(super::install::InstallArguments),
    /// Move a pet to the trash
    Remove {
        /// A folder name or display name from `deskimp list`
        name: String,
    },
    /// Say whether deskimp and Codex can play a pet, and if not, why
    ///
    /// It judges for deskimp, the Codex app and the Codex CLI. It exits 0 if deskimp can play the
    /// pet, wherever it lies. Given several pets, it must play them all.
    Check(super::check::CheckArguments),
    /// Write a contact sheet of a pet, and a looping GIF of each row
    Preview(super::preview::PreviewArguments),
    /// Write a pet as a flat zip of its two files, as galleries take it
    Pack(super::pack::PackArguments),
    /// Make a pet, drawn by your Codex or by any image chat
    ///
    /// With --describe, Codex draws it. With --init, you get prompts for a chat.
    /// It ends with `check --strict`, and exits 1 if the pet that it wrote fails that.
    #[command(after_help = "Examples:
  deskimp hatch otter --describe 'a sleepy otter in a scarf' --install

  deskimp hatch --init my-pet      Then draw the strips from the prompts in my-pet
  deskimp hatch my-pet --install")]
    Hatch(super::hatch::HatchArguments),
    /// Set the running pet's width in logical pixels
    Size {
        /// 48 to 576; +N or -N to change it; or "reset"
        #[arg(value_name = "PX|+N|-N|reset", allow_negative_numbers = true, value_parser = size_request)]
        size: Request,
    },
    /// Move the running pet
    ///
    /// X and Y are the top left of its cell, in logical pixels. It stays on screen.
    #[command(allow_negative_numbers = true)]
    Move {
        /// From the left of the desktop; or "reset" for the bottom right corner
        #[arg(value_name = "X|reset")]
        x: String,
        /// From the top of the desktop
        y: Option<i32>,
    },
    /// Show only the badge and the cards, without the character
    Mini {
        /// "off" brings the character back
        #[arg(value_name = "on|off", action = clap::ArgAction::Set, value_parser = BoolishValueParser::new(), hide_possible_values = true)]
        on: bool,
    },
    /// Silence the running pet's sounds and notifications for a while
    ///
    /// The time runs on while the computer sleeps, and if the pet is restarted.
    Quiet {
        /// Such as 45m, 1h30m or 2d; or "off" to end it
        #[arg(value_name = "DURATION|off", value_parser = super::alerts::quiet_request)]
        length: Request,
    },
    /// Play one of the pet's sounds, to hear what it is like
    Sound(super::alerts::SoundArguments),
    State(StateArguments),
    /// Say what the pet is showing, and list the activities
    Status {
        /// Print JSON
        #[arg(long)]
        json: bool,
        /// Print one line now and one at each change, for a status bar. It outlasts the pet
        #[arg(long)]
        watch: bool,
    },
    /// Go to the thread that needs you most; run it again for the next
    ///
    /// It exits 1 if nothing needs you, or if the thread's window was not reached.
    Go {
        /// An id from `deskimp status`, to go to that thread
        #[arg(allow_hyphen_values = true)]
        id: Option<String>,
    },
    /// Open the leading card for keys; run it again for the next
    ///
    /// It exits 1 if there is no card, while a card's button has the focus, and for 30 seconds after
    /// a card has interrupted your typing.
    Card,
    /// Clear the activities that are done or failed
    Dismiss {
        /// Its id from `deskimp status`; all of them if left out
        id: Option<String>,
    },
    Exec(ExecArguments),
    /// Add deskimp's hooks to an agent's settings
    ///
    /// It shows the change, keeps a backup and leaves your own entries alone. Copilot CLI needs no
    /// hooks, and Codex needs them only to show approvals outside its daemon. Claude Code needs them
    /// only to be answered from the pet, and also gets a mod, for /pet, Reply and Stop.
    Connect(ConnectArguments),
    /// Take deskimp's hooks out of an agent's settings
    Disconnect(ConnectArguments),
    Hook(HookArguments),
    /// What the mod runs that `connect claude` installs
    #[command(hide = true, subcommand)]
    ClaudeMod(deskimp_relay::claude_mod::ModCommand),
    /// Follow agents over SSH, in WSL or in a container
    #[command(subcommand)]
    Remote(super::remote::RemoteCommand),
    /// Open a window to see, choose, get and set up pets
    Pets {
        /// The page to open on
        #[arg(long, value_enum, default_value = "pets")]
        page: crate::picker::PageName,
    },
    /// Type a prompt by the pet, and start an agent on it
    ///
    /// Enter starts the agent in a terminal, in your project.
    Ask {
        /// What the prompt starts with, at most 15,000 characters
        #[arg(allow_hyphen_values = true)]
        text: Option<String>,
        /// The agent to start, instead of the one that you last asked
        #[arg(long, value_parser = agent_parser(), ignore_case = true)]
        agent: Option<String>,
        /// The folder to start it in, instead of the current one
        #[arg(long, value_name = "FOLDER", value_hint = clap::ValueHint::DirPath)]
        project: Option<PathBuf>,
    },
    /// What `ask` has the terminal run
    #[command(hide = true)]
    AskStart {
        ticket: PathBuf,
    },
    /// What the pet runs at a click on Reply
    #[command(hide = true, name = crate::ask::reply::COMMAND)]
    ReplyWindow,
    /// Start the pet at login, or stop doing so
    ///
    /// With no argument, it says which is set.
    Autostart {
        /// Whether to start at login
        #[arg(value_name = "on|off", value_parser = BoolishValueParser::new(), hide_possible_values = true)]
        on: Option<bool>,
    },
    /// Say what works here, what doesn't, and what to do about it
    Doctor {
        /// Try real windows, both renderers, the tray, a hotkey, a sound and a stand-in agent in a
        /// scratch home, and print a report with nothing private in it
        #[arg(long)]
        self_test: bool,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Serve a pet that is on another machine
    ///
    /// It talks on the standard streams. A pet runs this on each of its remotes.
    Relay,
    /// Print the script that completes deskimp's commands in a shell
    #[command(after_help = "Add one of these to the shell's start-up file:
  source <(deskimp completions bash)
  source <(deskimp completions zsh)     After compinit
  deskimp completions fish | source")]
    Completions {
        /// The shell that will load it
        #[arg(value_enum, ignore_case = true)]
        shell: clap_complete::Shell,
    },
    /// What the packages are built with
    #[command(hide = true)]
    ManPages {
        folder: PathBuf,
    },
}

/// Turns the arguments of `move` into a request, or exits with a usage error.
pub fn move_request(x: &str, y: Option<i32>) -> Request {
    match (x.parse(), y) {
        (Ok(x), Some(y)) => Request::Move { x, y },
        (_, None) if x.eq_ignore_ascii_case("reset") => Request::ResetPlace,
        _ => Arguments::command()
            .error(ErrorKind::InvalidValue, "write `move X Y` in whole pixels, or `move reset`")
            .exit(),
    }
}

fn size_request(text: &str) -> Result<Request, String> {
    let text = text.to_lowercase();
    match text.trim_end_matches("px").parse() {
        Ok(by) if text.starts_with(['+', '-']) => Ok(Request::ChangeSize { by }),
        Ok(width) if WIDTHS.contains(&width) => Ok(Request::SetSize { width }),
        _ if text == "reset" => Ok(Request::ResetSize),
        _ => Err(format!(
            "write a width from {} to {}, +N, -N or reset",
            WIDTHS.start(),
            WIDTHS.end()
        )),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_command_and_argument_has_help() {
        let all = Arguments::command();
        for command in all.get_subcommands().filter(|it| !it.is_hide_set()).chain([&all]) {
            assert!(command.get_about().is_some(), "{command}");
            for argument in command.get_arguments() {
                assert!(argument.get_help().is_some(), "{command} {}", argument.get_id());
            }
        }
    }
}
