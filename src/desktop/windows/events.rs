//! The queue of events for the host loop, and the sleep that they interrupt.

use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle};
use std::ptr::{null, null_mut};
use std::sync::{LazyLock, Mutex};
use std::time::{Duration, Instant};

use deskimp_core::model::input::Input;
use deskimp_os::mutex;
use windows_sys::Win32::Foundation::WAIT_OBJECT_0;
use windows_sys::Win32::System::Threading::{
    CREATE_WAITABLE_TIMER_HIGH_RESOLUTION, CreateEventW, CreateWaitableTimerExW, INFINITE,
    SetEvent, SetWaitableTimer, TIMER_ALL_ACCESS, WaitForSingleObject,
};
use windows_sys::Win32::UI::WindowsAndMessaging::{
    DispatchMessageW, MSG, MWMO_INPUTAVAILABLE, MsgWaitForMultipleObjectsEx, PM_REMOVE,
    PeekMessageW, QS_ALLINPUT,
};

/// Something that a window procedure or a hook has seen.
pub enum Win32Event {
    Input(Input),
    PointerMoved,
    /// The primary button is up, or another window has taken the pointer.
    CaptureLost,
    /// Monitors or preferences may have changed, the machine has woken, or a picture was lost.
    DesktopChanged,
    FocusChanged,
    /// Another program's window has moved, come or gone.
    WindowsChanged,
}

/// A shorter wait may be for the next frame of a movement, so it must end on time.
const LONGEST_FRAME: Duration = Duration::from_millis(50);

static PENDING: Mutex<Vec<Win32Event>> = Mutex::new(Vec::new());
/// Wakes the host loop.
pub static WAKE_EVENT: LazyLock<WakeEvent> = LazyLock::new(WakeEvent::new);

/// Queues an event. It may be called from any thread, and from inside any window procedure.
pub fn post(event: Win32Event) {
    mutex::lock(&PENDING).push(event);
    WAKE_EVENT.wake();
}

pub fn take() -> Vec<Win32Event> {
    std::mem::take(&mut mutex::lock(&PENDING))
}

/// A Win32 event that wakes one thread. A wake-up is kept until that thread next waits.
pub struct WakeEvent(OwnedHandle);

impl WakeEvent {
    pub fn new() -> Self {
        // SAFETY: No name or attributes are passed, and the new handle is checked and has no other owner.
        unsafe {
            let event = CreateEventW(null(), 0, 0, null());
            assert!(!event.is_null(), "the system refused a new event");
            Self(OwnedHandle::from_raw_handle(event))
        }
    }

    pub fn wake(&self) {
        // SAFETY: The handle is ours, and open.
        unsafe { SetEvent(self.0.as_raw_handle()) };
    }

    /// Dispatches this thread's messages until it is woken or the deadline comes.
    pub fn wait(&self, deadline: Option<Instant>) {
        let event = self.0.as_raw_handle();
        loop {
            let left = deadline.map(|due| due.saturating_duration_since(Instant::now()));
            let timeout = left.map_or(INFINITE, |left| {
                left.as_nanos().div_ceil(1_000_000).min(u128::from(INFINITE - 1)) as u32
            });
            let timer = left.filter(|&left| left < LONGEST_FRAME).and_then(precise_timer);
            let handles = [event, timer.as_ref().map_or(null_mut(), AsRawHandle::as_raw_handle)];
            // SAFETY: The handles are open, and each message is dispatched just as it was received.
            let woken = unsafe {
                let first = MsgWaitForMultipleObjectsEx(
                    1 + u32::from(timer.is_some()),
                    handles.as_ptr(),
                    timeout,
                    QS_ALLINPUT,
                    MWMO_INPUTAVAILABLE,
                );
                let mut message = MSG::default();
                while PeekMessageW(&mut message, null_mut(), 0, 0, PM_REMOVE) != 0 {
                    DispatchMessageW(&message);
                }
                [first, WaitForSingleObject(event, 0)]
            };
            if woken.contains(&WAIT_OBJECT_0) || deadline.is_some_and(|due| due <= Instant::now()) {
                return;
            }
        }
    }
}

/// A timer that is signalled after `delay`. A wait's own timeout comes in steps of 15.6 ms, which
/// would halve a movement's frame rate. Windows has such timers from version 1803.
fn precise_timer(delay: Duration) -> Option<OwnedHandle> {
    // A negative time is counted from now, in steps of 100 ns.
    let due = -(delay.as_nanos().div_ceil(100) as i64);
    // SAFETY: The new handle is checked and has no other owner, and no callback is passed.
    unsafe {
        let flags = CREATE_WAITABLE_TIMER_HIGH_RESOLUTION;
        let raw = CreateWaitableTimerExW(null(), null(), flags, TIMER_ALL_ACCESS);
        let timer = (!raw.is_null()).then(|| OwnedHandle::from_raw_handle(raw))?;
        (SetWaitableTimer(raw, &due, 0, None, null(), 0) != 0).then_some(timer)
    }
}
