//! What a window needs of macOS.
//!
//! Since macOS 14 an app can only ask to become active, and while that is refused an ordinary window
//! gets no keys. A non-activating panel gets them anyway, so the floating prompt is made one.
#![allow(unsafe_code)]

use std::num::NonZeroU32;
use std::rc::Rc;

use anyhow::Context as _;
use deskimp_core::model::monitor::Monitor;
pub use deskimp_os::process::on_termination;
use egui::Context;
use objc2::encode::Encode;
use objc2::rc::Retained;
use objc2::runtime::{AnyClass, AnyObject, Bool, Imp, NSObjectProtocol, Sel};
use objc2::{ffi, msg_send, sel};
use objc2_app_kit::{NSView, NSWindow, NSWindowCollectionBehavior, NSWorkspace};
use winit::dpi::PhysicalSize;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::platform::macos::{ActivationPolicy, EventLoopBuilderExtMacOS};
use winit::raw_window_handle::{HasWindowHandle, RawWindowHandle};
use winit::window::Window;

use super::presenter::{PlainPresenter, Presenter};
use super::{Outline, PlatformInfo};

/// macOS cuts the corners, and draws a shadow around what is left.
pub const OUTLINE: Outline = Outline { margin: 0.0, radius: Outline::CARD_RADIUS };

pub fn event_loop<T>(context: &Context) -> anyhow::Result<EventLoop<T>> {
    crate::desktop::open_display()?;
    PlatformInfo::change(context, |info| info.takes_drops = true);
    let mut builder = EventLoop::with_user_event();
    // The app is otherwise an accessory, whose windows the Dock and the app switcher leave out.
    builder.with_activation_policy(ActivationPolicy::Regular);
    builder.build().context("cannot open a window")
}

/// Always empty, since macOS places windows in the logical pixels that the pet reports.
pub fn pixel_monitors(_: &ActiveEventLoop) -> Vec<Monitor> {
    Vec::new()
}

pub fn reduces_motion() -> Option<bool> {
    Some(NSWorkspace::sharedWorkspace().accessibilityDisplayShouldReduceMotion())
}

pub fn floating_presenter(window: &Rc<Window>) -> anyhow::Result<Box<dyn Presenter>> {
    // This gives the view its layer.
    let plain = PlainPresenter::new(window)?;
    let native = native(window).context("the window has no view")?;
    let layer = native.contentView().and_then(|view| view.layer());
    let layer = layer.context("the window has no layer")?;
    layer.setCornerRadius(OUTLINE.radius.into());
    layer.setMasksToBounds(true);
    Ok(Box::new(ShadowedPresenter { plain, native }))
}

/// Shows frames, and has macOS work the window's shadow out from them.
struct ShadowedPresenter {
    plain: PlainPresenter,
    native: Retained<NSWindow>,
}

impl Presenter for ShadowedPresenter {
    fn present(
        &mut self,
        size: PhysicalSize<NonZeroU32>,
        draw: &mut dyn FnMut(&mut [u32]),
    ) -> anyhow::Result<()> {
        self.plain.present(size, draw)?;
        self.native.invalidateShadow();
        Ok(())
    }
}

pub fn show(window: &Window, is_floating: bool) {
    if is_floating && let Some(native) = native(window) {
        // It must be in sight wherever it takes the keys, even over a full-screen terminal.
        native.setCollectionBehavior(
            NSWindowCollectionBehavior::CanJoinAllSpaces
                | NSWindowCollectionBehavior::FullScreenAuxiliary,
        );
        if let Err(error) = make_non_activating(&native) {
            tracing::warn!("the window may need a click before it takes keys: {error}");
        }
    }
    window.set_visible(true);
    bring_forward(window);
}

pub fn bring_forward(window: &Window) {
    window.set_minimized(false);
    // An app that isn't active otherwise opens its window behind the active app's.
    if let Some(native) = native(window) {
        native.orderFrontRegardless();
    }
    window.focus_window();
}

fn native(window: &Window) -> Option<Retained<NSWindow>> {
    let RawWindowHandle::AppKit(handle) = window.window_handle().ok()?.as_raw() else {
        return None;
    };
    // SAFETY: it is an NSView that `window` keeps alive, and winit gives it only on the main thread.
    unsafe { handle.ns_view.cast::<NSView>().as_ref() }.window()
}

/// winit 0.30 makes no panels, so this uses the two private methods that make an NSPanel
/// non-activating: AppKit asks the first, and the second tells the window server.
fn make_non_activating(window: &NSWindow) -> anyhow::Result<()> {
    type Predicate = extern "C-unwind" fn(*mut AnyObject, Sel) -> Bool;
    extern "C-unwind" fn yes(_: *mut AnyObject, _: Sel) -> Bool {
        Bool::YES
    }
    let predicate = sel!(_isNonactivatingPanel);
    let is_known = [predicate, sel!(_setPreventsActivation:)]
        .into_iter()
        .all(|selector| window.respondsToSelector(selector));
    anyhow::ensure!(is_known, "this macOS has changed how panels work");
    // The process has no other window of this class.
    let class = AnyClass::get(c"WinitWindow").context("winit has renamed its window class")?;
    let types = std::ffi::CString::new(format!("{}@:", Bool::ENCODING))?;
    // SAFETY: `yes` and `types` have the signature of the method that is overridden, and the runtime
    // copies `types`. The window has the setter, which takes a BOOL.
    unsafe {
        let method = std::mem::transmute::<Predicate, Imp>(yes);
        ffi::class_addMethod(
            std::ptr::from_ref(class).cast_mut(),
            predicate,
            method,
            types.as_ptr(),
        );
        let () = msg_send![window, _setPreventsActivation: true];
    }
    Ok(())
}
