//! `deskimp ask`: opens the quick prompt beside the pet.

use deskimp_core::protocol::Request;
use deskimp_os::paths::Paths;
use deskimp_os::process;

use crate::ask::{self, Prompt};
use crate::control::client;
use crate::desktop;
use crate::desktop::app_window::{Options, SingleInstance};
use crate::ui::window;

pub fn run(paths: &Paths, text: String) -> anyhow::Result<()> {
    ask::check(&text)?;
    let text = process::hide_argument("ask", text)?;
    let pet = client::try_send(paths, &Request::Status).ok().flatten().and_then(|it| it.status);
    let here = desktop::open_display().ok().flatten();
    let pet = pet.filter(|pet| pet.display.is_none() || pet.display == here);
    let options = Options {
        single: Some(SingleInstance { name: "ask", note: text.clone() }),
        title: "Ask - deskimp",
        size: ask::SIZE,
        least_size: ask::SIZE,
        floating: true,
        beside: pet.as_ref().map(ask::area_with_cards),
        within: pet.and_then(|pet| pet.work_area),
    };
    window::open(paths, options, |context| Prompt::new(paths, &text, context))
}
