//! `state`: reports what a script is doing.

use deskimp_agents::control::client;
use deskimp_core::activity::sanitize;
use deskimp_core::protocol::{Request, StateReport};
use deskimp_os::paths::Paths;

use crate::arguments::StateArguments;

pub fn run(paths: &Paths, arguments: StateArguments) -> anyhow::Result<()> {
    let StateArguments { state, id, title, message, project } = arguments;
    // The pet would cut these too, but a request has a limit on its size.
    let [title, message, project] = [title, message, project].map(|text| sanitize(&text?));
    let report = StateReport { state, id, title, message, project, ..StateReport::default() };
    client::report(paths, &Request::State(report))
}
