//! The hotkeys on Wayland, where no program may grab a key. The GlobalShortcuts portal binds them
//! if there is one; otherwise the user is told how to bind their commands.

mod answers;
mod session;

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use answers::{BindReply, ShortcutAnswers};
use anyhow::{Context, ensure};
use deskimp_core::model::diagnostic::{Diagnostic, Topic};
use deskimp_core::model::hotkey::{Hotkey, HotkeyAction, Hotkeys};
use deskimp_os::{mutex, process};
use session::{PortalSession, Triggers};
use zbus::blocking::{Connection, connection};
use zbus::zvariant::{ObjectPath, OwnedValue};

use super::bindings::unbound;
use super::bus::{self, BusEvent};
use super::portal;

const INTERFACE: &str = "org.freedesktop.portal.GlobalShortcuts";
const NO_PORTAL: &str = "this desktop has no portal for shortcuts";
const NO_BUS: &str = "the session bus has gone";
const REFUSED: &str =
    "the desktop's portal refused the shortcut, and is asked again when you change the setting";

/// The hotkeys, bound through the desktop portal.
pub struct PortalShortcuts(Arc<Mutex<Binder>>);

/// Binds the wanted hotkeys again whenever they, the bus or the portal change.
struct Binder {
    pressed: Arc<dyn Fn(HotkeyAction) + Send + Sync>,
    /// The hotkeys from the settings. It is `None` until the settings have been read.
    wanted: Option<Hotkeys>,
    binding: SharedBinding,
}

/// A [`PortalBinding`], shared with the thread that makes it.
#[derive(Clone, Default)]
struct SharedBinding(Arc<Mutex<PortalBinding>>);

/// The state of one attempt to bind the hotkeys.
#[derive(Default)]
struct PortalBinding {
    /// The connection that holds the keys. The portal releases them when it closes.
    bus: Option<Connection>,
    is_cancelled: bool,
    /// The portal's unique name on the bus, once it has answered.
    portal: Option<String>,
    /// The keys that the desktop bound, or why it could not be asked.
    outcome: Option<Result<Triggers, String>>,
    answers: ShortcutAnswers,
}

/// Whether to ask again for shortcuts that the desktop has refused.
#[derive(Clone, Copy, PartialEq)]
enum Refusals {
    Stand,
    AskAgain,
}

impl SharedBinding {
    fn lock(&self) -> MutexGuard<'_, PortalBinding> {
        mutex::lock(&self.0)
    }
}

impl Binder {
    /// Binds the keys again when the portal restarts, since it has forgotten them. A portal that
    /// has gone is not started again, in case our request made it crash.
    fn handle_event(&mut self, event: &BusEvent) {
        let portal = self.binding.lock().portal.clone();
        match event {
            BusEvent::Lost => self.unbind(Some(NO_BUS)),
            BusEvent::Portal(None) => self.unbind(Some("the desktop's portal has gone")),
            BusEvent::Connected if portal.is_none() => self.bind(Refusals::Stand),
            BusEvent::Portal(new) if portal != *new => self.bind(Refusals::Stand),
            BusEvent::Connected | BusEvent::Portal(_) => {}
        }
    }

    fn unbind(&mut self, cause: Option<&str>) {
        let old = std::mem::take(&mut self.binding);
        old.lock().is_cancelled = true;
        let bus = old.lock().bus.take();
        drop(bus.map(Connection::close));
        self.binding.lock().outcome = cause.map(|cause| Err(cause.into()));
    }

    /// Binds the keys in a new session, since a session can bind only once.
    fn bind(&mut self, refusals: Refusals) {
        self.unbind(None);
        let (hotkeys, binding) = (self.wanted.unwrap_or_default(), self.binding.clone());
        if hotkeys == Hotkeys::default() {
            return;
        }
        let pressed = Arc::clone(&self.pressed);
        process::spawn_named("shortcut", move || {
            let cause = match listen(hotkeys, refusals, &binding, &*pressed) {
                Ok(()) => NO_BUS.into(),
                Err(error) => error.to_string(),
            };
            let mut binding = binding.lock();
            (binding.bus, binding.outcome) = (None, Some(Err(cause)));
        });
    }
}

impl PortalShortcuts {
    /// `pressed` is called on another thread.
    pub fn new(pressed: impl Fn(HotkeyAction) + Send + Sync + 'static) -> Self {
        let (pressed, wanted, binding) = (Arc::new(pressed), None, SharedBinding::default());
        let binder = Arc::new(Mutex::new(Binder { pressed, wanted, binding }));
        let theirs = Self(Arc::clone(&binder));
        bus::subscribe(move |event| theirs.binder().handle_event(event));
        Self(binder)
    }

    pub fn set(&mut self, hotkeys: Hotkeys) {
        let mut binder = self.binder();
        match binder.wanted.replace(hotkeys) {
            None => binder.bind(Refusals::Stand),
            Some(before) if before != hotkeys => binder.bind(Refusals::AskAgain),
            Some(_) => {}
        }
    }

    pub fn checks(&self) -> Vec<Diagnostic> {
        let binder = self.binder();
        let (wanted, binding) = (binder.wanted.unwrap_or_default(), binder.binding.lock());
        wanted.checks(wanted.iter().map(|(action, hotkey)| match &binding.outcome {
            Some(Ok(triggers)) => match triggers.get(&id(action, hotkey)) {
                Some(trigger) if !trigger.is_empty() => action.works(trigger),
                _ if binding.answers.is_refused(&id(action, hotkey)) => {
                    unbound(action, hotkey, REFUSED)
                }
                _ => unbound(action, hotkey, "the desktop's portal bound no key"),
            },
            Some(Err(cause)) => unbound(action, hotkey, cause),
            None => unbound(action, hotkey, "the desktop's portal has yet to answer"),
        }))
    }

    /// What a pet would find, without asking the user anything.
    pub fn probe(hotkeys: Hotkeys) -> Vec<Diagnostic> {
        let has_portal = hotkeys != Hotkeys::default() && find_portal(2).is_ok();
        let answers = ShortcutAnswers::load();
        hotkeys.checks(hotkeys.iter().map(|(action, hotkey)| match has_portal {
            true if answers.is_refused(&id(action, hotkey)) => unbound(action, hotkey, REFUSED),
            true => Diagnostic::ok(
                Topic::Hotkey(action),
                format!("the portal will be asked for {hotkey}"),
            ),
            false => unbound(action, hotkey, NO_PORTAL),
        }))
    }

    fn binder(&self) -> MutexGuard<'_, Binder> {
        mutex::lock(&self.0)
    }
}

/// The portal's id for a shortcut. It includes the key, because a desktop remembers the key for
/// each id.
fn id(action: HotkeyAction, hotkey: Hotkey) -> String {
    format!("{}-{hotkey}", action.words().command)
        .replace(|c: char| !c.is_ascii_alphanumeric(), "-")
}

/// Checks that the portal offers shortcuts, and returns its unique name on the bus.
fn find_portal(seconds: u64) -> zbus::Result<Option<String>> {
    let timeout = Duration::from_secs(seconds);
    let bus = connection::Builder::session()?.method_timeout(timeout).build()?;
    let properties = portal::proxy(&bus, "org.freedesktop.DBus.Properties")?;
    let answer = properties.call_method("Get", &(INTERFACE, "version"))?;
    Ok(answer.header().sender().map(ToString::to_string))
}

/// Binds the keys, and reports their presses until the connection closes.
fn listen(
    hotkeys: Hotkeys,
    refusals: Refusals,
    binding: &SharedBinding,
    pressed: &dyn Fn(HotkeyAction),
) -> anyhow::Result<()> {
    // At login the portal may take a while to start.
    let name = find_portal(60).context(NO_PORTAL)?;
    binding.lock().portal = name;
    let mut answers = ShortcutAnswers::load();
    if refusals == Refusals::AskAgain {
        answers.forget_refusals();
    }
    let (presses, triggers) = loop {
        let bus = connect(binding)?;
        let presses = portal::proxy(&bus, INTERFACE)?.receive_signal("Activated")?;
        match activate(&bus, hotkeys, &mut answers)? {
            Some(triggers) => break (presses, triggers),
            None => bus.close()?,
        }
    };
    let mut state = binding.lock();
    (state.outcome, state.answers) = (Some(Ok(triggers)), answers);
    drop(state);

    for press in presses {
        let body = press.body();
        let Ok((_, which, _, _)) =
            body.deserialize::<(ObjectPath, &str, u64, HashMap<String, OwnedValue>)>()
        else {
            continue;
        };
        if let Some((action, _)) = hotkeys.iter().find(|&(action, key)| id(action, key) == which) {
            pressed(action);
        }
    }
    Ok(())
}

/// A connection that the portal knows as ours, and that [`Binder::unbind`] can close.
fn connect(binding: &SharedBinding) -> anyhow::Result<Connection> {
    let bus = Connection::session()?;
    binding.lock().bus = Some(bus.clone());
    ensure!(!binding.lock().is_cancelled, "cancelled");
    portal::register_app(&bus)
        .context("the desktop entry that the portal wants could not be written")?;
    Ok(bus)
}

/// Activates the keys that the desktop has not refused. Returns `None` if refusing a new key also
/// lost the others, so that they need a new session.
fn activate(
    bus: &Connection,
    hotkeys: Hotkeys,
    answers: &mut ShortcutAnswers,
) -> anyhow::Result<Option<Triggers>> {
    let not_refused = |answers: &ShortcutAnswers| -> Vec<_> {
        hotkeys.iter().filter(|&(action, key)| !answers.is_refused(&id(action, key))).collect()
    };
    let keys = not_refused(answers);
    if keys.is_empty() {
        return Ok(Some(Triggers::new()));
    }
    let session = PortalSession::create(bus, &keys)?;
    let (reply, triggers) = match session.restored() {
        Some(triggers) => (BindReply::All, triggers),
        None => session.bind()?,
    };
    answers.record(keys.iter().map(|&(action, key)| id(action, key)), &reply);
    answers.save();
    let lost_others = triggers.is_empty() && (1..keys.len()).contains(&not_refused(answers).len());
    Ok((!lost_others).then_some(triggers))
}
