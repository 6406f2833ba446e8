//! What the session bus says of the user: whether the screen is locked, and whether GNOME finds them
//! idle. Both come as signals, on the `portal` thread.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

use zbus::Message;
use zbus::blocking::{Connection, Proxy, fdo, proxy};
use zbus::proxy::{CacheProperties, MethodFlags};

use crate::desktop::Waker;
use crate::desktop::presence::away_after;

/// Each desktop has its own name for one interface. KDE uses the first.
const SCREEN_SAVERS: [&str; 5] = [
    "org.freedesktop.ScreenSaver",
    "org.gnome.ScreenSaver",
    "org.cinnamon.ScreenSaver",
    "org.mate.ScreenSaver",
    "org.xfce.ScreenSaver",
];
const IDLE_MONITOR: &str = "org.gnome.Mutter.IdleMonitor";

static IS_LOCKED: AtomicBool = AtomicBool::new(false);
static IS_IDLE_ON_GNOME: AtomicBool = AtomicBool::new(false);
static WAKER: OnceLock<Waker> = OnceLock::new();

pub fn is_locked() -> bool {
    IS_LOCKED.load(Ordering::SeqCst)
}

pub fn is_idle_on_gnome() -> bool {
    IS_IDLE_ON_GNOME.load(Ordering::SeqCst)
}

pub fn wake_at_changes(waker: &Waker) {
    let _ = WAKER.set(waker.clone());
}

fn set(flag: &AtomicBool, value: bool) {
    if flag.swap(value, Ordering::SeqCst) != value {
        WAKER.get().into_iter().for_each(Waker::wake);
    }
}

/// Follows those signals on one connection. Dropping it forgets what they said.
pub struct AwaySignals {
    idle_monitor: Proxy<'static>,
    /// The id of GNOME's watch for idleness.
    idle_watch: Option<u32>,
}

impl AwaySignals {
    pub fn subscribe(bus: &Connection) -> zbus::Result<Self> {
        let daemon = fdo::DBusProxy::new(bus)?;
        for name in SCREEN_SAVERS.into_iter().chain([IDLE_MONITOR]) {
            for rule in [
                format!("sender='{name}',interface='{name}'"),
                format!("sender='org.freedesktop.DBus',member='NameOwnerChanged',arg0='{name}'"),
            ] {
                daemon.add_match_rule(format!("type='signal',{rule}").as_str().try_into()?)?;
            }
        }
        let idle_monitor = proxy::Builder::new(bus)
            .destination(IDLE_MONITOR)?
            .path("/org/gnome/Mutter/IdleMonitor/Core")?
            .interface(IDLE_MONITOR)?
            .cache_properties(CacheProperties::No)
            .build()?;
        let mut signals = Self { idle_monitor, idle_watch: None };
        signals.watch_idleness();
        Ok(signals)
    }

    /// Takes any message from the bus.
    pub fn handle(&mut self, message: &Message) {
        let (header, body) = (message.header(), message.body());
        match header.member().map(|member| member.as_str()) {
            Some("ActiveChanged") => set(&IS_LOCKED, body.deserialize().unwrap_or(false)),
            Some("WatchFired") => {
                let has_left =
                    self.idle_watch.is_some_and(|id| body.deserialize().ok() == Some(id));
                // The user counts as idle only if their return will be reported.
                set(&IS_IDLE_ON_GNOME, has_left && self.watch_for_return().is_some());
            }
            Some("NameOwnerChanged") => match body.deserialize::<(&str, &str, &str)>() {
                Ok((IDLE_MONITOR, ..)) => self.watch_idleness(),
                Ok((name, ..)) if SCREEN_SAVERS.contains(&name) => set(&IS_LOCKED, false),
                _ => {}
            },
            _ => {}
        }
    }

    fn watch_idleness(&mut self) {
        set(&IS_IDLE_ON_GNOME, false);
        let (flags, millis) = (MethodFlags::NoAutoStart.into(), away_after().as_millis() as u64);
        let added = self.idle_monitor.call_with_flags("AddIdleWatch", flags, &millis);
        self.idle_watch = added.ok().flatten();
    }

    fn watch_for_return(&self) -> Option<u32> {
        self.idle_monitor.call("AddUserActiveWatch", &()).ok()
    }
}

impl Drop for AwaySignals {
    fn drop(&mut self) {
        set(&IS_LOCKED, false);
        set(&IS_IDLE_ON_GNOME, false);
    }
}
