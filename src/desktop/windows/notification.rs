//! Notifications as toasts, and do-not-disturb.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use anyhow::ensure;
use deskimp_core::alerts::{Notification, escape_markup};
use deskimp_core::model::diagnostic::{Diagnostic, Topic};
use deskimp_os::wide;
use windows::Data::Xml::Dom::XmlDocument;
use windows::Foundation::TypedEventHandler;
use windows::UI::Notifications::{
    NotificationSetting, ToastNotification, ToastNotificationManager, ToastNotificationMode,
    ToastNotifier,
};
use windows::core::{HSTRING, IInspectable};
use windows_sys::Win32::Foundation::ERROR_SUCCESS;
use windows_sys::Win32::System::Registry::{HKEY_CURRENT_USER, REG_SZ, RegSetKeyValueW};
use windows_sys::Win32::UI::Shell::{QUNS_PRESENTATION_MODE, SHQueryUserNotificationState};

use crate::desktop::APP_ID;

/// How long Windows shows a toast, unless the user has changed that.
const POP_UP_LASTS: Duration = Duration::from_secs(5);

/// A toast that has been sent. Dropping it withdraws it.
pub struct ShownNotification {
    notifier: ToastNotifier,
    toast: Option<ToastNotification>,
    on_click: Arc<dyn Fn() + Send + Sync>,
    was_clicked: Arc<AtomicBool>,
    shown_at: Instant,
}

impl ShownNotification {
    /// Windows itself holds a toast back under do-not-disturb. `on_click` is called on another thread.
    pub fn show(
        notification: &Notification,
        on_click: impl Fn() + Send + Sync + 'static,
    ) -> anyhow::Result<Option<Self>> {
        register_app()?;
        let (on_click, was_clicked) = (Arc::new(on_click), Arc::default());
        let mut shown = Self {
            notifier: notifier()?,
            toast: None,
            on_click,
            was_clicked,
            shown_at: Instant::now(),
        };
        shown.send(notification, false)?;
        Ok(Some(shown))
    }

    /// Changes the text. It pops up again only if it would otherwise take the first pop-up away.
    pub fn revise(&mut self, notification: &Notification) -> anyhow::Result<()> {
        if self.was_clicked.load(Ordering::Relaxed) {
            Ok(())
        } else {
            self.send(notification, self.shown_at.elapsed() > POP_UP_LASTS)
        }
    }

    fn send(&mut self, notification: &Notification, is_unobtrusive: bool) -> anyhow::Result<()> {
        let [summary, body] =
            [&notification.summary, &notification.body].map(|text| escape_markup(text));
        let document = XmlDocument::new()?;
        document.LoadXml(&HSTRING::from(format!(
            "<toast><visual><binding template='ToastGeneric'><text>{summary}</text>\
             <text>{body}</text></binding></visual><audio silent='true'/></toast>"
        )))?;
        let toast = ToastNotification::CreateToastNotification(&document)?;
        toast.SetSuppressPopup(is_unobtrusive)?;
        let (on_click, was_clicked) = (Arc::clone(&self.on_click), Arc::clone(&self.was_clicked));
        toast.Activated(&TypedEventHandler::<ToastNotification, IInspectable>::new(
            move |_, _| {
                was_clicked.store(true, Ordering::Relaxed);
                on_click();
                Ok(())
            },
        ))?;
        self.withdraw();
        self.notifier.Show(&toast)?;
        self.toast = Some(toast);
        Ok(())
    }

    fn withdraw(&mut self) {
        if let Some(toast) = self.toast.take() {
            let _ = self.notifier.Hide(&toast);
        }
    }
}

impl Drop for ShownNotification {
    fn drop(&mut self) {
        self.withdraw();
    }
}

/// Whether presentation mode or, on Windows 11, do-not-disturb is on.
pub fn is_do_not_disturb() -> bool {
    let mut state = 0;
    // SAFETY: `state` can be written to.
    unsafe { SHQueryUserNotificationState(&raw mut state) };
    let mode = ToastNotificationManager::GetDefault().and_then(|user| user.NotificationMode());
    state == QUNS_PRESENTATION_MODE
        || mode.is_ok_and(|mode| mode != ToastNotificationMode::Unrestricted)
}

/// `doctor`'s line for notifications.
pub fn check_notifications() -> Diagnostic {
    let topic = Topic::Notifications;
    // The setting can't be read before our first toast.
    match notifier().map(|notifier| notifier.Setting()) {
        Err(_) => Diagnostic::limited(topic, "this Windows has no notification centre"),
        Ok(Ok(setting)) if setting != NotificationSetting::Enabled => {
            Diagnostic::limited(topic, "notifications are turned off in Windows' settings")
        }
        Ok(_) => Diagnostic::ok(topic, "in the notification centre"),
    }
}

fn notifier() -> windows::core::Result<ToastNotifier> {
    ToastNotificationManager::CreateToastNotifierWithId(&HSTRING::from(APP_ID))
}

/// Windows shows the toasts of an unpackaged program only if its id has a name in the registry.
fn register_app() -> anyhow::Result<()> {
    let key = wide(format!(r"Software\Classes\AppUserModelId\{APP_ID}"));
    let (name, value) = (wide("DisplayName"), wide("deskimp"));
    let (data, bytes) = (value.as_ptr().cast(), size_of_val(&value[..]) as u32);
    // SAFETY: The strings end in a zero, and `data` is `bytes` long.
    let code = unsafe {
        RegSetKeyValueW(HKEY_CURRENT_USER, key.as_ptr(), name.as_ptr(), REG_SZ, data, bytes)
    };
    ensure!(code == ERROR_SUCCESS, "cannot register for notifications (error {code})");
    Ok(())
}
