//! The hotkeys where the system has a call to register one: Windows and macOS.
//!
//! On macOS an exclusive registration silences every other app that has the key, so we keep only a
//! shared one. A shared one is accepted even while another app's exclusive one silences it, so we
//! first register exclusively for an instant, to learn whether the key is free.

pub mod key_codes;

use deskimp_core::model::diagnostic::Diagnostic;
use deskimp_core::model::hotkey::{Hotkey, HotkeyAction, Hotkeys, Key};

/// The default hotkey on macOS, which launchers often use too.
const OPTION_SPACE: Hotkey =
    Hotkey { super_key: false, ctrl: false, alt: true, shift: false, key: Key::Space };
const CONTROL_OPTION_P: Hotkey = Hotkey { ctrl: true, key: Key::Character('p'), ..OPTION_SPACE };
/// The substitutes to try, in order, when macOS refuses the default.
const SPARES: [Hotkey; 2] = [CONTROL_OPTION_P, Hotkey { super_key: true, ..CONTROL_OPTION_P }];

/// A system's call to register a hotkey. Use it on the thread that runs the event loop.
pub trait HotkeyRegistry {
    /// A registered hotkey, which is released when dropped.
    type Registration;

    /// Whether this is macOS, the only system that lets apps share a key.
    const IS_MACOS: bool;

    fn register(
        &self,
        action: HotkeyAction,
        hotkey: Hotkey,
        claim: HotkeyClaim,
    ) -> Result<Self::Registration, HotkeyRefusal>;
}

/// Whether other apps still receive a key that we register.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum HotkeyClaim {
    Exclusive,
    Shared,
}

/// Why a hotkey was not registered. Its text follows the hotkey's name.
#[derive(Debug, thiserror::Error)]
pub enum HotkeyRefusal {
    #[error("is taken by another program")]
    Taken,
    #[error("names a key that this keyboard doesn't have")]
    NoSuchKey,
    #[error("was refused ({0})")]
    Other(String),
}

/// The hotkeys that the settings ask for, and what came of registering them.
pub struct SystemHotkey<R: HotkeyRegistry> {
    wanted: Hotkeys,
    outcomes: Vec<(HotkeyAction, Hotkey, Result<R::Registration, HotkeyRefusal>)>,
    spare: Option<(Hotkey, R::Registration)>,
    /// This field is last, so that it outlives the registrations.
    registry: R,
}

impl<R: HotkeyRegistry> SystemHotkey<R> {
    pub fn new(registry: R) -> Self {
        Self { wanted: Hotkeys::default(), outcomes: Vec::new(), spare: None, registry }
    }

    pub fn set(&mut self, hotkeys: Hotkeys) {
        if std::mem::replace(&mut self.wanted, hotkeys) != hotkeys {
            self.register_again();
        }
    }

    /// Registers the keys again. Call it when the keyboard layout has changed, or another app may
    /// have taken or freed a key.
    pub fn register_again(&mut self) {
        let before = self.checks();
        // All are given back first, since two may have been swapped.
        (self.outcomes, self.spare) = (Vec::new(), None);
        let register = |(action, hotkey)| (action, hotkey, self.register(action, hotkey));
        self.outcomes = self.wanted.iter().map(register).collect();
        self.spare = self.register_spare();
        for check in self.checks().iter().filter(|check| !check.ok && !before.contains(check)) {
            tracing::warn!("the hotkey {}", check.detail);
        }
    }

    /// The key that shows and hides the pet because the default was refused.
    pub fn spare(&self) -> Option<Hotkey> {
        self.spare.as_ref().map(|&(hotkey, _)| hotkey)
    }

    pub fn checks(&self) -> Vec<Diagnostic> {
        self.wanted.checks(self.outcomes.iter().map(|(action, hotkey, outcome)| {
            match (outcome, self.spare().filter(|_| *action == HotkeyAction::Toggle)) {
                (Ok(_), _) => action.registered(*hotkey),
                (Err(cause), None) => action.refused(*hotkey, &cause.to_string()),
                (Err(cause), Some(spare)) => {
                    let works = action.registered(spare);
                    Diagnostic {
                        detail: format!("{}, since {hotkey} {cause}", works.detail),
                        ..works
                    }
                }
            }
        }))
    }

    fn register(
        &self,
        action: HotkeyAction,
        hotkey: Hotkey,
    ) -> Result<R::Registration, HotkeyRefusal> {
        let exclusive = self.registry.register(action, hotkey, HotkeyClaim::Exclusive)?;
        if !R::IS_MACOS {
            return Ok(exclusive);
        }
        drop(exclusive);
        self.registry.register(action, hotkey, HotkeyClaim::Shared)
    }

    fn register_spare(&self) -> Option<(Hotkey, R::Registration)> {
        let lacks_default = (self.outcomes.iter())
            .any(|outcome| matches!(outcome, (HotkeyAction::Toggle, OPTION_SPACE, Err(_))));
        if !(R::IS_MACOS && lacks_default) {
            return None;
        }
        let mut spares = SPARES.into_iter().filter(|&spare| self.wanted.action_of(spare).is_none());
        spares.find_map(|spare| Some((spare, self.register(HotkeyAction::Toggle, spare).ok()?)))
    }
}

#[cfg(test)]
mod tests;
