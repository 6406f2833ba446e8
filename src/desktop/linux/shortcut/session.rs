//! One session with the GlobalShortcuts portal. Its back ends differ in how keys become active:
//!
//! | Back end | `BindShortcuts` | Keys that it already knows |
//! |---|---|---|
//! | KDE 5.27 | Opens System Settings and binds nothing | Come from `CreateSession`'s options, if the portal passes those on, as 1.16 does |
//! | KDE 6.0 to 6.3 | Binds, and opens System Settings every time | Are active once the session exists |
//! | Later KDE, and GNOME | Opens a dialog only for new keys | Must be bound again, on KDE from 6.7.4 |

use std::collections::HashMap;

use anyhow::{Context, bail};
use deskimp_core::model::hotkey::{Hotkey, HotkeyAction};
use serde::Serialize;
use zbus::blocking::{Connection, MessageIterator, Proxy};
use zbus::proxy::MethodFlags;
use zbus::zvariant::{DynamicType, OwnedObjectPath, OwnedValue, Value};
use zbus::{MatchRule, message};

use super::answers::BindReply;
use super::{INTERFACE, NO_BUS, id};
use crate::desktop::linux::bindings::spell;
use crate::desktop::linux::portal;

const KDE: &str = "org.freedesktop.impl.portal.desktop.kde";
const SUCCESS: u32 = 0;
const CANCELLED: u32 = 1;

type PortalResults = HashMap<String, OwnedValue>;
/// A shortcut that we ask for: its id, and its description and preferred key.
type ShortcutRequest = (String, HashMap<&'static str, Value<'static>>);

/// The desktop's own words for each shortcut's key, by id. They are empty if it has no key.
pub type Triggers = HashMap<String, String>;

/// An open session. The portal ends it when the connection closes.
pub struct PortalSession {
    portal: Proxy<'static>,
    handle: OwnedObjectPath,
    requests: Vec<ShortcutRequest>,
    /// The version of KDE's back end, if that is running.
    kde_version: Option<u32>,
}

impl PortalSession {
    /// Creates the session. This opens no dialog.
    pub fn create(bus: &Connection, keys: &[(HotkeyAction, Hotkey)]) -> anyhow::Result<Self> {
        let portal = portal::proxy(bus, INTERFACE)?;
        let requests: Vec<_> =
            keys.iter().map(|&(action, hotkey)| shortcut_request(action, hotkey)).collect();
        let mut options = token("create");
        // KDE keeps the keys under this token if it knows no other name for us.
        options.insert("session_handle_token", "deskimp".into());
        options.insert("shortcuts", requests.clone().into());
        let (_, created) = request(&portal, "CreateSession", &(options,))?;
        let handle = match created.get("session_handle").map(|handle| &**handle) {
            Some(Value::Str(path)) => path.as_str().try_into()?,
            Some(Value::ObjectPath(path)) => path.clone().into(),
            _ => bail!("the desktop's portal opened no session"),
        };
        Ok(Self { portal, handle, requests, kde_version: kde_version(bus) })
    }

    /// The keys, if all of them are active without [`Self::bind`].
    pub fn restored(&self) -> Option<Triggers> {
        if self.kde_version != Some(1) {
            return None;
        }
        self.list().filter(|listed| self.requests.iter().all(|(id, _)| listed.contains_key(id)))
    }

    /// Asks the desktop to bind the keys. This may open a dialog and wait for the user.
    pub fn bind(&self) -> anyhow::Result<(BindReply, Triggers)> {
        let arguments = (&self.handle, &self.requests, "", token("bind"));
        let (code, results) = request(&self.portal, "BindShortcuts", &arguments)?;
        // GNOME can give any code but `CANCELLED` on success, so the results decide.
        let triggers = match (code, triggers(results)) {
            (CANCELLED, _) => return Ok((BindReply::Only(Vec::new()), Triggers::new())),
            (_, Some(triggers)) => triggers,
            // Some versions of KDE's dialog send no results.
            (SUCCESS, None) => self.list().unwrap_or_default(),
            (_, None) => return Ok((BindReply::FailedOrCancelled, Triggers::new())),
        };
        // KDE leaves out the shortcuts that it didn't take. GNOME leaves out those that it took and
        // that have no key.
        let reply = match self.kde_version {
            Some(_) => BindReply::Only(triggers.keys().cloned().collect()),
            None => BindReply::All,
        };
        Ok((reply, triggers))
    }

    fn list(&self) -> Option<Triggers> {
        triggers(request(&self.portal, "ListShortcuts", &(&self.handle, token("list"))).ok()?.1)
    }
}

fn shortcut_request(action: HotkeyAction, hotkey: Hotkey) -> ShortcutRequest {
    let description = action.words().title;
    let trigger = spell(hotkey, ["LOGO", "CTRL", "ALT", "SHIFT"]);
    let details = [("description", description.into()), ("preferred_trigger", trigger.into())];
    (id(action, hotkey), details.into())
}

/// The version of KDE's portal back end, if it is running. The back end is asked directly, since
/// the portal reports only its own version.
fn kde_version(bus: &Connection) -> Option<u32> {
    let properties = Proxy::new(bus, KDE, portal::PATH, "org.freedesktop.DBus.Properties").ok()?;
    let property = ("org.freedesktop.impl.portal.GlobalShortcuts", "version");
    let version: OwnedValue =
        properties.call_with_flags("Get", MethodFlags::NoAutoStart.into(), &property).ok()??;
    version.try_into().ok()
}

fn token(name: &'static str) -> HashMap<&'static str, Value<'static>> {
    [("handle_token", name.into())].into()
}

/// Calls a method, and waits for the signal that carries its response code and results.
fn request(
    portal: &Proxy,
    method: &str,
    arguments: &(impl Serialize + DynamicType),
) -> anyhow::Result<(u32, PortalResults)> {
    let rule = MatchRule::builder()
        .msg_type(message::Type::Signal)
        .interface("org.freedesktop.portal.Request")?
        .member("Response")?
        .build();
    let responses = MessageIterator::for_match_rule(rule, portal.connection(), None)?;
    let handle: OwnedObjectPath = portal.call(method, arguments)?;
    let response = responses
        .map_while(Result::ok)
        .find(|response| response.header().path() == Some(&handle))
        .context(NO_BUS)?;
    Ok(response.body().deserialize()?)
}

fn triggers(mut results: PortalResults) -> Option<Triggers> {
    let shortcuts: Vec<(String, PortalResults)> = results.remove("shortcuts")?.try_into().ok()?;
    let trigger = |(id, mut details): (String, PortalResults)| {
        let words = details.remove("trigger_description").and_then(|words| words.try_into().ok());
        (id, words.unwrap_or_default())
    };
    Some(shortcuts.into_iter().map(trigger).collect())
}
