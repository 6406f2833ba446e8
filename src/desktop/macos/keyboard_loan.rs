//! Borrowing the keyboard for a card.
//!
//! A clear panel becomes the key window. It does not activate us, so the front app stays in front, and
//! has the keyboard again when the panel goes.

use std::cell::Cell;

use deskimp_core::model::hotkey::Key;
use objc2::rc::Retained;
use objc2::{MainThreadMarker, MainThreadOnly, define_class, msg_send};
use objc2_app_kit::{
    NSBackingStoreType, NSEvent, NSEventModifierFlags, NSEventType, NSPanel, NSWindowStyleMask,
};

use super::panel::{self, FIRST_FRAME};
use super::run_loop::{MacEvent, post};
use crate::desktop::keystroke::{Keystroke, must_not_spill};

const NAMED_KEYS: [(u16, Key); 10] = [
    (0x24, Key::Enter),
    (0x4C, Key::Enter),
    (0x30, Key::Tab),
    (0x35, Key::Escape),
    (0x74, Key::PageUp),
    (0x79, Key::PageDown),
    (0x7B, Key::Left),
    (0x7C, Key::Right),
    (0x7D, Key::Down),
    (0x7E, Key::Up),
];
/// The top row's keys from 1 to 9.
const DIGIT_KEYS: [u16; 9] = [0x12, 0x13, 0x14, 0x15, 0x17, 0x16, 0x1A, 0x1C, 0x19];

thread_local! {
    static WOULD_SPILL: Cell<bool> = const { Cell::new(false) };
}

define_class!(
    // SAFETY: NSPanel asks nothing of a subclass, and each method has the signature it overrides.
    #[unsafe(super(NSPanel))]
    #[name = "DeskimpKeyPanel"]
    struct KeyPanel;

    impl KeyPanel {
        #[unsafe(method(canBecomeKeyWindow))]
        fn can_become_key(&self) -> bool {
            true
        }

        #[unsafe(method(resignKeyWindow))]
        fn resign_key(&self) {
            // SAFETY: this is the method that we override.
            let () = unsafe { msg_send![super(self), resignKeyWindow] };
            post(MacEvent::Wake);
        }

        /// Keys stop here, before AppKit uses Tab and Esc itself, or beeps.
        #[unsafe(method(sendEvent:))]
        fn send_event(&self, event: &NSEvent) {
            let kind = event.r#type();
            if kind == NSEventType::KeyDown {
                let pressed = keystroke(event);
                WOULD_SPILL.set(!pressed.is_chord && pressed.key.is_some_and(must_not_spill));
                post(pressed.input().map_or(MacEvent::Wake, MacEvent::Input));
            } else if kind == NSEventType::KeyUp {
                WOULD_SPILL.set(false);
                post(MacEvent::Wake);
            } else {
                // SAFETY: the event is passed on just as it came.
                let () = unsafe { msg_send![super(self), sendEvent: event] };
            }
        }
    }
);

/// The keyboard. Dropping this gives it back.
pub struct KeyboardLoan(Retained<NSPanel>);

impl KeyboardLoan {
    pub fn take(main: MainThreadMarker) -> Self {
        // SAFETY: this is the superclass's designated initialiser.
        let panel: Retained<KeyPanel> = unsafe {
            msg_send![
                KeyPanel::alloc(main),
                initWithContentRect: FIRST_FRAME,
                styleMask: NSWindowStyleMask::Borderless | NSWindowStyleMask::NonactivatingPanel,
                backing: NSBackingStoreType::Buffered,
                defer: false,
            ]
        };
        panel::make_overlay(&panel);
        panel.makeKeyAndOrderFront(None);
        WOULD_SPILL.set(false);
        // The next turn finds out whether it was refused.
        post(MacEvent::Wake);
        Self(panel.into_super())
    }

    pub fn is_lost(&self) -> bool {
        !self.0.isKeyWindow()
    }

    /// Whether a key is down that must not repeat in the window that gets the keyboard next.
    pub fn would_spill() -> bool {
        WOULD_SPILL.get()
    }
}

impl Drop for KeyboardLoan {
    fn drop(&mut self) {
        self.0.close();
    }
}

fn keystroke(event: &NSEvent) -> Keystroke {
    let (code, held) = (event.keyCode(), event.modifierFlags());
    let has_shift = held.contains(NSEventModifierFlags::Shift);
    // Shift is the one modifier that this does not ignore.
    let typed = event.charactersIgnoringModifiers().and_then(|it| it.to_string().chars().next());
    let top_row = ('1'..='9').zip(DIGIT_KEYS).find(|&(_, known)| known == code).map(|it| it.0);
    let character = top_row.or(typed.filter(char::is_ascii_graphic));
    let named = NAMED_KEYS.into_iter().find(|&(known, _)| known == code).map(|(_, key)| key);
    let chord = NSEventModifierFlags::Control
        | NSEventModifierFlags::Option
        | NSEventModifierFlags::Command;
    Keystroke {
        key: named.or(character.map(|it| Key::Character(it.to_ascii_lowercase()))),
        shifted_digit: typed.filter(|it| has_shift && it.is_ascii_digit()),
        has_shift,
        is_chord: held.intersects(chord),
        is_repeat: event.isARepeat(),
    }
}
