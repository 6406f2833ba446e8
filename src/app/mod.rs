//! The resident pet's wiring. It feeds the core events, carries out its effects and draws what it
//! describes. It has no rules of its own.

mod activity_writer;
mod alerter;
mod card_painter;
mod effects;
mod folder_finder;
mod fonts;
mod menu_painter;
mod message;
mod on_event;
mod pet_loader;
mod pet_painter;
mod project_loader;
mod reply_windows;
mod settings_writer;
#[cfg(all(test, target_os = "linux"))]
mod tests;
mod update;
mod window_finder;

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::mpsc::Receiver;
use std::time::{Instant, SystemTime};

use activity_writer::ActivityWriter;
use alerter::Alerter;
use deskimp_agents::Adapters;
use deskimp_agents::remote::Links;
use deskimp_core::app::{Core, DesktopStatus, Event, RequestId};
use deskimp_core::protocol::HandedOver;
use deskimp_os::paths::Paths;
use deskimp_os::process;
use deskimp_os::processes::ExitWatch;
use deskimp_os::socket::Listener;
use fonts::LazyFonts;
use menu_painter::MenuPainter;
use message::{Message, MessageSender};
use on_event::EventRunner;
pub use on_event::check as check_on_event;
use pet_loader::{PetLoader, ThumbnailLoader};
use pet_painter::PetPainter;
use reply_windows::ReplyWindows;
use settings_writer::SettingsWriter;
use window_finder::RelayQueries;

use crate::control::server::{self, Reply};
use crate::control::status_feed::StatusFeed;
use crate::desktop::{self, DesktopClient, RendererChoice, Waker};
use crate::storage::state_file;

/// Runs until told to quit. `inherited` are the activities of a pet that has made way for this one.
pub fn run(
    paths: Paths,
    listener: Listener,
    renderer: RendererChoice,
    display: Option<String>,
    inherited: Vec<HandedOver>,
) -> anyhow::Result<()> {
    let waker = Waker::default();
    // The pet is decoded while the display is being opened.
    let mut app = App::new(Instant::now(), paths, display, waker.clone());
    app.core.handle(Instant::now(), Event::Seed(std::process::id().into()));
    if std::env::var_os("DESKIMP_STEADY").is_none() {
        app.core.handle(Instant::now(), Event::Enliven);
    }
    app.remove_socket = Some(Box::new(listener.remover()));
    app.alerter = Some(Alerter::new(app.sender.clone()));
    let (signals, requests) = (app.sender.clone(), app.sender.clone());
    app.sender.event(Event::Inherited(inherited));
    process::on_termination(move || signals.event(Event::Quit));
    let deliver = move |mut request, reply| {
        window_finder::complete_lineage(&mut request);
        requests.send(Message::Request(request, reply))
    };
    let hooks = app.sender.clone();
    let hand_over = move |agent, hook| hooks.send(Message::WaitingHook(agent, hook));
    server::start(listener, Arc::clone(&app.status_feed), deliver, hand_over);
    let result = desktop::run(renderer, &waker, &mut app);
    app.finish();
    result
}

/// The core, and the workers and painters that serve it.
struct App {
    core: Core,
    paths: Paths,
    sender: MessageSender,
    inbox: Receiver<Message>,
    /// The clients that wait for an answer.
    replies: HashMap<RequestId, Reply>,
    request_count: u64,
    status_feed: Arc<StatusFeed>,
    on_event: EventRunner,
    /// As the core was last told.
    desktop_status: DesktopStatus,
    settings_writer: SettingsWriter,
    activity_writer: ActivityWriter,
    pet_loader: PetLoader,
    thumbnails: ThumbnailLoader,
    adapters: Option<Adapters>,
    links: Links,
    relay_queries: RelayQueries,
    exit_watches: HashMap<u32, ExitWatch>,
    reply_windows: ReplyWindows,
    /// `None` on the headless desktop, whose tests must reach no sound server or bus.
    alerter: Option<Alerter>,
    fonts: LazyFonts,
    pets: PetPainter,
    menu: MenuPainter,
    is_quitting: bool,
    remove_socket: Option<Box<dyn FnOnce()>>,
}

impl App {
    fn new(now: Instant, paths: Paths, display: Option<String>, waker: Waker) -> Self {
        let (sender, inbox) = MessageSender::new(waker);
        let (settings_writer, settings) = SettingsWriter::start(&paths, sender.clone());
        let state = state_file::read(&paths.state_file());
        let wanted = settings.pet.clone().or_else(|| state.recent_pets.first().cloned());
        let (activity_writer, kept) = ActivityWriter::start(&paths);
        let relay_queries = RelayQueries::default();
        let mut app = Self {
            pet_loader: PetLoader::start(&paths, &settings, wanted, sender.clone()),
            thumbnails: ThumbnailLoader::start(&paths, sender.clone()),
            fonts: LazyFonts::new(sender.clone()),
            on_event: EventRunner::new(&paths, on_event::TIME_LIMIT),
            links: Links::new(Arc::new({
                let (sender, queries) = (sender.clone(), relay_queries.clone());
                move |name, event| {
                    if let Some(event) = queries.intercept(&name, event) {
                        sender.event(Event::Link(name, event));
                    }
                }
            })),
            relay_queries,
            core: Core::new(now, settings, state, display),
            paths,
            sender,
            inbox,
            replies: HashMap::new(),
            request_count: 0,
            status_feed: Arc::default(),
            desktop_status: DesktopStatus::default(),
            settings_writer,
            activity_writer,
            adapters: None,
            exit_watches: HashMap::new(),
            reply_windows: ReplyWindows::default(),
            alerter: None,
            pets: PetPainter::default(),
            menu: MenuPainter::default(),
            is_quitting: false,
            remove_socket: None,
        };
        app.core.handle(now, Event::Clock(SystemTime::now()));
        app.core.handle(now, Event::Restored(kept));
        app
    }
}
