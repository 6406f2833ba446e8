//! `deskimp ask`: opens the quick prompt beside the pet.

use std::ffi::OsStr;
use std::path::PathBuf;

use deskimp_core::protocol::Request;
use deskimp_os::paths::Paths;
use deskimp_os::process;

use crate::ask::{self, AskRequest, Prompt};
use crate::control::client;
use crate::desktop;
use crate::desktop::app_window::{Options, SingleInstance};
use crate::ui::window;

pub fn run(
    paths: &Paths,
    text: String,
    agent: Option<String>,
    project: Option<PathBuf>,
) -> anyhow::Result<()> {
    let mut request = AskRequest::new(paths, text, agent.as_deref(), project.as_deref())?;
    let mut kept = vec![OsStr::new("ask")];
    kept.extend(agent.iter().flat_map(|name| [OsStr::new("--agent"), name.as_ref()]));
    kept.extend(request.project.iter().flat_map(|it| [OsStr::new("--project"), it.as_ref()]));
    request.text = process::hide_argument(&kept, request.text)?;
    let pet = client::try_send(paths, &Request::Status).ok().flatten().and_then(|it| it.status);
    let here = desktop::open_display().ok().flatten();
    let pet = pet.filter(|pet| pet.display.is_none() || pet.display == here);
    let options = Options {
        single: Some(SingleInstance { name: "ask", note: request.to_note()? }),
        title: "Ask - deskimp",
        size: ask::SIZE,
        least_size: ask::SIZE,
        floating: true,
        beside: pet.as_ref().map(ask::area_with_cards),
        within: pet.and_then(|pet| pet.work_area),
    };
    window::open(paths, options, |context| Prompt::new(paths, request, context))
}
