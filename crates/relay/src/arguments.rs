//! The arguments of the commands that both programs have. Their comments are the text of `--help`.

use std::ffi::OsString;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use clap::{Args, Command, Parser};
use deskimp_agents::hooks::HookAgent;
use deskimp_core::activity::State;
use deskimp_core::agents::{self, AGENTS};
use deskimp_os::terminal;

/// Tell the running pet what a script or agent is doing
///
/// Working and waiting last until the next report with the same id. Done and failed also end
/// once they are seen. Idle ends the activity.
#[derive(Args)]
#[command(after_help = "Example:
  deskimp state working --id deploy --title \"Deploy the shop\"
  deskimp state failed --id deploy --message \"The disk is full\"")]
pub struct StateArguments {
    /// "review", as JSON calls it, is the same as "done"
    #[arg(value_parser = state_parser(), ignore_case = true)]
    pub state: State,
    /// Tells this activity from others [default: default]
    #[arg(long, allow_hyphen_values = true)]
    pub id: Option<String>,
    /// What the work is
    #[arg(long, allow_hyphen_values = true)]
    pub title: Option<String>,
    /// What it needs, or why it failed
    #[arg(long, allow_hyphen_values = true)]
    pub message: Option<String>,
    /// The project it belongs to
    #[arg(long, allow_hyphen_values = true)]
    pub project: Option<String>,
}

/// Run a command, and show it as working, then as done or failed
///
/// Its input, output and exit code are passed on, whether or not the pet is running.
#[derive(Args)]
#[command(after_help = "Example:
  deskimp exec --title Tests -- make test")]
pub struct ExecArguments {
    /// Tells this activity from others [default: a new one]
    #[arg(long, allow_hyphen_values = true)]
    pub id: Option<String>,
    /// What the work is [default: the command, up to the first word that may be secret]
    #[arg(long, allow_hyphen_values = true)]
    pub title: Option<String>,
    /// The program and its arguments. No shell is involved
    #[arg(required = true, trailing_var_arg = true)]
    pub command: Vec<OsString>,
}

/// Pass on an agent's event from standard input
///
/// The hooks run this. It always exits 0.
#[derive(Args)]
pub struct HookArguments {
    #[arg(help = agents::one_of(HookAgent::ALL.map(HookAgent::name)))]
    pub agent: String,
    /// The event's name, if the input doesn't give it
    pub event: Option<String>,
}

/// The arguments of `deskimp connect` and `deskimp disconnect`.
#[derive(Args)]
pub struct ConnectArguments {
    /// Whose settings to change
    #[arg(value_parser = agent_parser(), ignore_case = true)]
    pub agent: String,
    /// Show the change without making it
    #[arg(long)]
    pub dry_run: bool,
}

/// Parses the command line, and exits on bad usage. A hook exits 0 even then, since an agent takes
/// exit code 2 to mean "block this".
/// `adjust` may change the definition first.
pub fn parse<T: Parser>(adjust: fn(Command) -> Command) -> T {
    let matches = adjust(T::command()).try_get_matches();
    matches.and_then(|matches| T::from_arg_matches(&matches)).unwrap_or_else(|error| {
        if !error.use_stderr() {
            error.exit();
        }
        // `say` escapes control characters, which matters because the message quotes the arguments.
        terminal::say(error.render().to_string().trim_end());
        let is_hook = std::env::args_os().nth(1).is_some_and(|word| word == "hook");
        std::process::exit(if is_hook { 0 } else { error.exit_code() })
    })
}

pub fn agent_parser() -> PossibleValuesParser {
    let mut names: Vec<_> = AGENTS.iter().map(|agent| agent.name).collect();
    names.sort_unstable();
    PossibleValuesParser::new(names)
}

/// A state as an argument. Help shows its word, and its name in JSON is taken too.
pub fn state_value(state: State) -> PossibleValue {
    PossibleValue::new(state.words().word).alias(state.name())
}

fn state_parser() -> impl TypedValueParser<Value = State> {
    PossibleValuesParser::new(State::ALL.map(state_value)).try_map(|name| {
        State::ALL.into_iter().find(|state| state.is_called(&name)).ok_or("no such state")
    })
}
