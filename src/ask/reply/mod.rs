//! The reply window: the prompt for one thread, which the pet opens at a click on a card's Reply.
//!
//! It talks only to the pet that started it, over a channel that it inherits. It has no socket for a
//! second start and no draft, so no command or file can put text in it.

pub mod link;
mod view;

use std::io::BufReader;

use anyhow::Context;
use deskimp_os::companion::{self, Channel};
use deskimp_os::paths::Paths;

use self::link::Opening;
use self::view::ReplyView;
use crate::desktop::app_window::Options;
use crate::ui::window;

/// The hidden command that runs the window.
pub const COMMAND: &str = "reply-window";
const ONLY_BY_THE_PET: &str = "only the pet can open a reply; click Reply on a card";

/// Shows the window until its text has arrived or the user closes it.
pub fn run(paths: &Paths) -> anyhow::Result<()> {
    let Channel { reader, writer } = companion::take_channel().context(ONLY_BY_THE_PET)?;
    let mut reader = BufReader::new(reader);
    let opening = link::receive(&mut reader).context(ONLY_BY_THE_PET)?;
    let Opening { heading, beside, within } = opening.context(ONLY_BY_THE_PET)?;
    let size = view::size(&heading);
    let options = Options {
        single: None,
        title: "Reply - deskimp",
        size,
        least_size: size,
        floating: true,
        beside,
        within,
    };
    window::open(paths, options, |context| ReplyView::new(heading, reader, writer, context))
}
