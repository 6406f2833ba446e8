//! Notifications and do-not-disturb, through `org.freedesktop.Notifications`.
//!
//! A notification has its own connection to the bus, which ends with it.

use std::collections::HashMap;
use std::process::{Command, Stdio};
use std::time::Duration;

use deskimp_core::activity::State;
use deskimp_core::alerts::{Notification, escape_markup};
use deskimp_core::model::diagnostic::{Diagnostic, Topic};
use deskimp_os::process;
use zbus::blocking::{Connection, MessageIterator, Proxy, connection, proxy};
use zbus::proxy::CacheProperties;
use zbus::zvariant::Value;

use crate::desktop::APP_ID;
use crate::desktop::state_icon::state_icon;

/// The service's name on the bus, and its interface.
const SERVICE: &str = "org.freedesktop.Notifications";
const PATH: &str = "/org/freedesktop/Notifications";
const TIMEOUT: Duration = Duration::from_secs(5);

/// A notification that has been sent. Dropping it withdraws it.
pub struct ShownNotification {
    /// Addresses the server by its unique name, since a later server would use the same ids.
    server: Proxy<'static>,
    reads_markup: bool,
    id: u32,
}

impl ShownNotification {
    /// Returns `None` under do-not-disturb. `on_click` is called on another thread.
    pub fn show(
        notification: &Notification,
        on_click: impl Fn() + Send + 'static,
    ) -> anyhow::Result<Option<Self>> {
        let found = NotificationServer::find()?;
        if found.is_do_not_disturb() {
            return Ok(None);
        }
        let NotificationServer { bus, owner, .. } = found;
        let rule = format!("type='signal',sender='{owner}',interface='{SERVICE}'");
        let signals = MessageIterator::for_match_rule(rule.as_str(), &bus, None)?;
        let server = proxy(&bus, owner, SERVICE)?;
        let capabilities: Vec<String> = server.call("GetCapabilities", &())?;
        let reads_markup = capabilities.iter().any(|it| it == "body-markup");
        let mut shown = Self { server, reads_markup, id: 0 };
        shown.send(notification)?;
        let id = shown.id;
        process::spawn_named("notified", move || {
            listen(signals, id, on_click);
            let _ = bus.close();
        });
        Ok(Some(shown))
    }

    /// Changes the text, unless the notification has closed.
    pub fn revise(&mut self, notification: &Notification) -> anyhow::Result<()> {
        if self.server.connection().is_closed() { Ok(()) } else { self.send(notification) }
    }

    fn send(&mut self, notification: &Notification) -> anyhow::Result<()> {
        let Notification { state, summary, body, .. } = notification;
        // A summary is never markup.
        let body = if self.reads_markup { escape_markup(body) } else { body.clone() };
        let icon = state_icon(*state, false)?;
        let side = icon.width() as i32;
        let hints = HashMap::from([
            ("desktop-entry", Value::from(APP_ID)),
            ("suppress-sound", Value::from(true)),
            ("image-data", Value::from((side, side, side * 4, true, 8, 4, icon.into_raw()))),
        ]);
        // A wait stays until it is withdrawn. The server decides how long the others stay.
        let timeout: i32 = if *state == State::Waiting { 0 } else { -1 };
        let actions = vec!["default", "Go there"];
        let arguments = ("deskimp", self.id, "", summary, body, actions, hints, timeout);
        self.id = self.server.call("Notify", &arguments)?;
        Ok(())
    }
}

impl Drop for ShownNotification {
    fn drop(&mut self) {
        let _ = self.server.call_method("CloseNotification", &self.id);
        let _ = self.server.connection().clone().close();
    }
}

/// Reports clicks on one notification, until it or the connection closes.
fn listen(signals: MessageIterator, id: u32, on_click: impl Fn()) {
    for signal in signals.map_while(Result::ok) {
        let (header, body) = (signal.header(), signal.body());
        match header.member().map(|member| member.as_str()) {
            Some("ActionInvoked")
                if body.deserialize::<(u32, &str)>().is_ok_and(|it| it.0 == id) =>
            {
                on_click()
            }
            Some("NotificationClosed")
                if body.deserialize::<(u32, u32)>().is_ok_and(|it| it.0 == id) =>
            {
                return;
            }
            _ => {}
        }
    }
}

/// Whether the user has asked not to be disturbed, as far as that can be read.
pub fn is_do_not_disturb() -> bool {
    NotificationServer::find().is_ok_and(|server| server.is_do_not_disturb())
}

/// `doctor`'s line for notifications.
pub fn check_notifications() -> Diagnostic {
    let topic = Topic::Notifications;
    match NotificationServer::find() {
        Ok(server) if server.is_do_not_disturb() => Diagnostic::ok(
            topic,
            format!("{} is set to do not disturb, so there are no alerts now", server.name),
        ),
        Ok(server) => Diagnostic::ok(topic, format!("{} shows them", server.name)),
        Err(_) => Diagnostic::limited(topic, "no notification server, such as dunst, answers"),
    }
}

/// The program that shows notifications.
struct NotificationServer {
    bus: Connection,
    /// Its unique name on the bus.
    owner: String,
    /// What it calls itself.
    name: String,
}

impl NotificationServer {
    fn find() -> zbus::Result<Self> {
        let bus = connection::Builder::session()?.method_timeout(TIMEOUT).build()?;
        let reply =
            bus.call_method(Some(SERVICE), PATH, Some(SERVICE), "GetServerInformation", &())?;
        let (name, ..): (String, String, String, String) = reply.body().deserialize()?;
        let owner = reply.header().sender().map_or(SERVICE.into(), |name| name.to_string());
        Ok(Self { bus, owner, name })
    }

    /// The specification has no way to ask, so each server has its own.
    fn is_do_not_disturb(&self) -> bool {
        let property = |interface, name| {
            let server = proxy(&self.bus, self.owner.clone(), interface);
            server.and_then(|server| server.get_property(name)).unwrap_or(false)
        };
        match self.name.as_str() {
            "dunst" => property("org.dunstproject.cmd0", "paused"),
            "gnome-shell" => Command::new("gsettings")
                .args(["get", "org.gnome.desktop.notifications", "show-banners"])
                .stdin(Stdio::null())
                .output()
                .is_ok_and(|output| output.stdout.trim_ascii() == b"false"),
            // This is KDE Plasma's.
            _ => property(SERVICE, "Inhibited"),
        }
    }
}

fn proxy(bus: &Connection, owner: String, interface: &'static str) -> zbus::Result<Proxy<'static>> {
    proxy::Builder::new(bus)
        .destination(owner)?
        .path(PATH)?
        .interface(interface)?
        .cache_properties(CacheProperties::No)
        .build()
}
