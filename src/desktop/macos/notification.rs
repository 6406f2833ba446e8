//! Notifications, and Focus.
//!
//! This uses Foundation's older interface, which needs no further framework and no signature.
#![allow(deprecated)]

use std::sync::{Mutex, MutexGuard, OnceLock};

use anyhow::Context;
use deskimp_core::alerts::Notification;
use deskimp_core::model::diagnostic::{Diagnostic, Topic};
use deskimp_os::mutex;
use objc2::rc::{Retained, autoreleasepool};
use objc2::runtime::{NSObject, NSObjectProtocol, ProtocolObject};
use objc2::{AnyThread, define_class, msg_send};
use objc2_foundation::{
    NSBundle, NSString, NSUserNotification, NSUserNotificationCenter,
    NSUserNotificationCenterDelegate,
};

const NO_BUNDLE: &str = "macOS shows notifications only for deskimp.app, not for the bare program";

type ClickHandler = Option<Box<dyn Fn() + Send>>;

/// What a click does. There is only one notification at a time.
fn click_handler() -> MutexGuard<'static, ClickHandler> {
    static HANDLER: Mutex<ClickHandler> = Mutex::new(None);
    mutex::lock(&HANDLER)
}

define_class!(
    // SAFETY: NSObject asks nothing of a subclass.
    #[unsafe(super(NSObject))]
    #[name = "DeskimpNotificationDelegate"]
    struct CentreDelegate;

    // SAFETY: The protocol asks nothing more of an NSObject.
    unsafe impl NSObjectProtocol for CentreDelegate {}

    // SAFETY: Each method has the signature that the protocol gives it.
    unsafe impl NSUserNotificationCenterDelegate for CentreDelegate {
        #[unsafe(method(userNotificationCenter:didActivateNotification:))]
        fn clicked(&self, _: &NSUserNotificationCenter, _: &NSUserNotification) {
            if let Some(handler) = &*click_handler() {
                handler();
            }
        }

        /// Otherwise there is no banner while deskimp is the active app.
        #[unsafe(method(userNotificationCenter:shouldPresentNotification:))]
        fn should_present(&self, _: &NSUserNotificationCenter, _: &NSUserNotification) -> bool {
            true
        }
    }
);

/// A notification that has been sent. Dropping it withdraws it.
pub struct ShownNotification {
    centre: Retained<NSUserNotificationCenter>,
    delivered: Retained<NSUserNotification>,
    summary: String,
}

impl ShownNotification {
    /// macOS itself holds a notification back during a Focus. `on_click` is called on another thread.
    pub fn show(
        notification: &Notification,
        on_click: impl Fn() + Send + 'static,
    ) -> anyhow::Result<Option<Self>> {
        static DELEGATE: OnceLock<Retained<CentreDelegate>> = OnceLock::new();
        NSBundle::mainBundle().bundleIdentifier().context(NO_BUNDLE)?;
        *click_handler() = Some(Box::new(on_click));
        let delegate = DELEGATE.get_or_init(|| {
            // SAFETY: That is the signature of NSObject's `init`.
            unsafe { msg_send![super(CentreDelegate::alloc().set_ivars(())), init] }
        });
        let centre = NSUserNotificationCenter::defaultUserNotificationCenter();
        // SAFETY: The delegate is never dropped.
        unsafe { centre.setDelegate(Some(ProtocolObject::from_ref(&**delegate))) };
        let delivered = deliver(&centre, notification);
        Ok(Some(Self { centre, delivered, summary: notification.summary.clone() }))
    }

    /// Replaces the notification, unless the user has cleared it. That always makes a new banner, so
    /// it is done only for a new headline.
    pub fn revise(&mut self, notification: &Notification) -> anyhow::Result<()> {
        let old = std::mem::replace(&mut self.summary, notification.summary.clone());
        if old != self.summary && !self.centre.deliveredNotifications().is_empty() {
            self.centre.removeDeliveredNotification(&self.delivered);
            self.delivered = deliver(&self.centre, notification);
        }
        Ok(())
    }
}

impl Drop for ShownNotification {
    fn drop(&mut self) {
        self.centre.removeDeliveredNotification(&self.delivered);
    }
}

fn deliver(centre: &NSUserNotificationCenter, text: &Notification) -> Retained<NSUserNotification> {
    autoreleasepool(|_| {
        let notification = NSUserNotification::new();
        notification.setTitle(Some(&NSString::from_str(&text.summary)));
        notification.setInformativeText(Some(&NSString::from_str(&text.body)));
        centre.deliverNotification(&notification);
        notification
    })
}

/// Whether the user has turned on a Focus, as far as that can be read.
pub fn is_do_not_disturb() -> bool {
    read_focus().unwrap_or(false)
}

/// Whether a Focus was turned on by hand, or `None` if macOS won't say.
pub(super) fn read_focus() -> Option<bool> {
    let file = dirs::home_dir()?.join("Library/DoNotDisturb/DB/Assertions.json");
    let json: serde_json::Value = serde_json::from_slice(&std::fs::read(file).ok()?).ok()?;
    Some(json.pointer("/data/0/storeAssertionRecords/0").is_some())
}

/// `doctor`'s line for notifications.
pub fn check_notifications() -> Diagnostic {
    match NSBundle::mainBundle().bundleIdentifier() {
        Some(_) => Diagnostic::ok(Topic::Notifications, "in Notification Centre"),
        None => Diagnostic::limited(Topic::Notifications, NO_BUNDLE),
    }
}
