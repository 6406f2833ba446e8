//! A window that floats on every Space and never takes the focus, and the view that receives the
//! mouse.

use deskimp_core::model::input::{Button, Input};
use objc2::rc::Retained;
use objc2::{AnyThread, MainThreadMarker, MainThreadOnly, available, define_class, msg_send};
use objc2_app_kit::{
    NSBackingStoreType, NSColor, NSEvent, NSEventModifierFlags, NSEventPhase, NSPanel, NSScreen,
    NSStatusWindowLevel, NSTrackingArea, NSTrackingAreaOptions, NSView, NSWindowAnimationBehavior,
    NSWindowCollectionBehavior, NSWindowStyleMask,
};
use objc2_foundation::{NSPoint, NSRect, NSSize};

use super::run_loop::{MacEvent, post};

const POINTS_PER_NOTCH: f64 = 40.0;
pub const FIRST_FRAME: NSRect = NSRect::new(NSPoint::ZERO, NSSize::new(1.0, 1.0));

define_class!(
    // SAFETY: NSPanel asks nothing of a subclass, and each method has the signature it overrides.
    #[unsafe(super(NSPanel))]
    #[name = "DeskimpPanel"]
    struct OverlayPanel;

    impl OverlayPanel {
        #[unsafe(method(canBecomeKeyWindow))]
        fn can_become_key(&self) -> bool {
            false
        }

        /// The core places our windows, and AppKit must not move them.
        #[unsafe(method(constrainFrameRect:toScreen:))]
        fn constrain(&self, frame: NSRect, _: Option<&NSScreen>) -> NSRect {
            frame
        }
    }
);

define_class!(
    // SAFETY: NSView asks nothing of a subclass, and each method has the signature it overrides.
    #[unsafe(super(NSView))]
    #[name = "DeskimpView"]
    struct OverlayView;

    impl OverlayView {
        /// We fill the layer ourselves, so AppKit need not draw into it.
        #[unsafe(method(wantsUpdateLayer))]
        fn wants_update_layer(&self) -> bool {
            true
        }

        #[unsafe(method(acceptsFirstMouse:))]
        fn accepts_first_mouse(&self, _: Option<&NSEvent>) -> bool {
            true
        }

        #[unsafe(method(mouseDown:))]
        fn left_down(&self, event: &NSEvent) {
            let has_control = event.modifierFlags().contains(NSEventModifierFlags::Control);
            self.press(if has_control { Button::Secondary } else { Button::Primary }, event);
        }

        #[unsafe(method(rightMouseDown:))]
        fn right_down(&self, event: &NSEvent) {
            self.press(Button::Secondary, event);
        }

        #[unsafe(method(mouseUp:))]
        fn left_up(&self, _: &NSEvent) {
            post(MacEvent::Released);
        }

        #[unsafe(method(rightMouseUp:))]
        fn right_up(&self, _: &NSEvent) {
            // It must not end a drag with the left button.
            if NSEvent::pressedMouseButtons() & 1 == 0 {
                post(MacEvent::Released);
            }
        }

        #[unsafe(method(mouseMoved:))]
        fn moved(&self, _: &NSEvent) {
            post(MacEvent::PointerMoved);
        }

        #[unsafe(method(mouseDragged:))]
        fn dragged(&self, _: &NSEvent) {
            post(MacEvent::PointerMoved);
        }

        #[unsafe(method(mouseExited:))]
        fn exited(&self, _: &NSEvent) {
            post(MacEvent::PointerMoved);
        }

        #[unsafe(method(scrollWheel:))]
        fn scrolled(&self, event: &NSEvent) {
            // Momentum after the fingers have lifted would keep resizing the pet.
            if event.momentumPhase() == NSEventPhase::None && event.scrollingDeltaY() != 0.0 {
                post(MacEvent::Input(Input::Wheel(notches(event) as f32)));
            }
        }
    }
);

impl OverlayView {
    /// Reports a press at the place where it happened, since the pointer may have moved on.
    fn press(&self, button: Button, event: &NSEvent) {
        if let Some(window) = self.window() {
            post(MacEvent::Pressed(button, window.convertPointToScreen(event.locationInWindow())));
        }
    }
}

fn notches(event: &NSEvent) -> f64 {
    let delta = event.scrollingDeltaY();
    let away = if event.isDirectionInvertedFromDevice() { -delta } else { delta };
    // A wheel's steps come accelerated, one event for each notch.
    if event.hasPreciseScrollingDeltas() { away / POINTS_PER_NOTCH } else { away.signum() }
}

/// A hidden panel, and the layer-backed view that fills it.
pub fn new(main: MainThreadMarker) -> (Retained<NSPanel>, Retained<NSView>) {
    // SAFETY: these are the two superclasses' designated initialisers.
    let (panel, view): (Retained<OverlayPanel>, Retained<OverlayView>) = unsafe {
        let panel = msg_send![
            OverlayPanel::alloc(main),
            initWithContentRect: FIRST_FRAME,
            styleMask: NSWindowStyleMask::Borderless | NSWindowStyleMask::NonactivatingPanel,
            backing: NSBackingStoreType::Buffered,
            defer: false,
        ];
        (panel, msg_send![OverlayView::alloc(main), initWithFrame: FIRST_FRAME])
    };
    make_overlay(&panel);

    let options = NSTrackingAreaOptions::MouseMoved
        | NSTrackingAreaOptions::MouseEnteredAndExited
        | NSTrackingAreaOptions::ActiveAlways
        | NSTrackingAreaOptions::InVisibleRect;
    // SAFETY: the area does not retain its owner, which keeps the area and so outlives it.
    let area = unsafe {
        NSTrackingArea::initWithRect_options_owner_userInfo(
            NSTrackingArea::alloc(),
            NSRect::ZERO,
            options,
            Some(&view),
            None,
        )
    };
    view.addTrackingArea(&area);
    view.setWantsLayer(true);
    panel.setContentView(Some(&view));
    (panel.into_super(), view.into_super())
}

/// Makes a panel clear, on top on every Space, and deaf to the mouse.
pub fn make_overlay(panel: &NSPanel) {
    // SAFETY: we own the panel, so closing it must not release it too.
    unsafe { panel.setReleasedWhenClosed(false) };
    panel.setOpaque(false);
    panel.setBackgroundColor(Some(&NSColor::clearColor()));
    panel.setHasShadow(false);
    panel.setLevel(NSStatusWindowLevel);
    let mut behavior = NSWindowCollectionBehavior::CanJoinAllSpaces
        | NSWindowCollectionBehavior::FullScreenAuxiliary
        | NSWindowCollectionBehavior::Stationary
        | NSWindowCollectionBehavior::IgnoresCycle;
    // This keeps it out of Stage Manager's layout.
    behavior.set(NSWindowCollectionBehavior::CanJoinAllApplications, available!(macos = 13.0));
    panel.setCollectionBehavior(behavior);
    panel.setAnimationBehavior(NSWindowAnimationBehavior::None);
    panel.setHidesOnDeactivate(false);
    panel.setCanHide(false);
    panel.setMovable(false);
    panel.setIgnoresMouseEvents(true);
}
