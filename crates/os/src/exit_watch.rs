//! Being told when a process ends. All watches share one thread.
//!
//! The system tells us of as many processes as it can spare handles for. The rest are polled.

use std::collections::BTreeMap;
use std::io;
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use super::mutex::lock;
use super::process;
use super::processes::{has_ended, start_time};
use super::sys_family::exit::{ExitQueue, ExitRegistration, capacity};

const POLL_INTERVAL: Duration = Duration::from_secs(2);

/// A pid, and a number that tells its watches apart.
type WatchKey = (u32, u64);
type Callback = Box<dyn FnOnce(Option<u32>) + Send>;

/// Waits for one process. Dropping it stops the wait.
pub struct ExitWatch {
    waiter: Arc<Waiter>,
    key: WatchKey,
}

impl ExitWatch {
    /// `ended` is called once, on another thread; straight away if the process is already gone.
    /// When very many processes are watched, it may come two seconds late.
    ///
    /// Callbacks run one at a time, so one that blocks delays the others. No lock is held
    /// meanwhile, so it may wait for a thread that makes or drops watches.
    pub fn new(pid: u32, ended: impl FnOnce() + Send + 'static) -> io::Result<Self> {
        Self::with_code(pid, |_| ended())
    }

    /// As [`Self::new`], and passes on the exit code where the system tells it. After signal n it
    /// is 128 + n. Linux before 6.15 tells it only until the process's parent has collected it.
    pub fn with_code(
        pid: u32,
        ended: impl FnOnce(Option<u32>) + Send + 'static,
    ) -> io::Result<Self> {
        Ok(Waiter::shared()?.watch(pid, Box::new(ended)))
    }

    /// As [`Self::with_code`], for a process whose end matters little. It never causes polling, and
    /// gives `None` once half of the handles for watches are in use.
    pub fn if_spare(pid: u32, ended: impl FnOnce(Option<u32>) + Send + 'static) -> Option<Self> {
        Waiter::shared().ok()?.watch_if_spare(pid, Box::new(ended))
    }
}

impl Drop for ExitWatch {
    fn drop(&mut self) {
        // The callback is dropped after the lock, since it may own another watch.
        let _callback = lock(&self.waiter.watches).remove(self.key);
    }
}

/// The state that the watches share with their thread.
struct Waiter {
    queue: ExitQueue,
    /// How many processes may be in the queue.
    capacity: usize,
    watches: Mutex<Watches>,
}

/// Every watch whose callback has not been called.
#[derive(Default)]
struct Watches {
    callbacks: BTreeMap<WatchKey, Callback>,
    queued: BTreeMap<WatchKey, ExitRegistration>,
    /// The watches that are not in the queue, each with its process's start time if that is known.
    polled: BTreeMap<WatchKey, Option<u64>>,
    /// The watches whose processes are known to have ended, each with the exit code.
    due: BTreeMap<WatchKey, Option<u32>>,
    last_serial: u64,
}

impl Watches {
    fn insert(&mut self, pid: u32, ended: Callback) -> WatchKey {
        self.last_serial += 1;
        self.callbacks.insert((pid, self.last_serial), ended);
        (pid, self.last_serial)
    }

    fn remove(&mut self, key: WatchKey) -> Option<Callback> {
        self.queued.remove(&key);
        self.polled.remove(&key);
        self.due.remove(&key);
        self.callbacks.remove(&key)
    }
}

impl Waiter {
    /// The one waiter of this process. The first call starts its thread.
    fn shared() -> io::Result<Arc<Self>> {
        static SHARED: Mutex<Option<Arc<Waiter>>> = Mutex::new(None);
        let mut shared = lock(&SHARED);
        let waiter = shared.take().map_or_else(|| Self::start(capacity()), Ok)?;
        Ok(Arc::clone(shared.insert(waiter)))
    }

    fn start(capacity: usize) -> io::Result<Arc<Self>> {
        let waiter =
            Arc::new(Self { queue: ExitQueue::new()?, capacity, watches: Mutex::default() });
        let shared = Arc::clone(&waiter);
        process::spawn_named("exit", move || shared.run());
        Ok(waiter)
    }

    fn watch(self: Arc<Self>, pid: u32, ended: Callback) -> ExitWatch {
        let mut watches = lock(&self.watches);
        let key = watches.insert(pid, ended);
        if !self.enqueue(&mut watches, key, self.capacity) {
            let started = start_time(pid);
            if started.is_none() && has_ended(pid, None) {
                watches.due.insert(key, None);
            } else {
                watches.polled.insert(key, started);
            }
            if watches.polled.len() == 1 || started.is_none() {
                self.queue.wake();
            }
        }
        drop(watches);
        ExitWatch { waiter: self, key }
    }

    fn watch_if_spare(self: Arc<Self>, pid: u32, ended: Callback) -> Option<ExitWatch> {
        let mut watches = lock(&self.watches);
        let key = watches.insert(pid, ended);
        let is_queued = self.enqueue(&mut watches, key, self.capacity / 2);
        drop(watches);
        Some(ExitWatch { waiter: self, key }).filter(|_| is_queued)
    }

    /// Asks the system to report this process's end, unless the queue already holds `limit`.
    /// Returns whether the watch needs no polling.
    fn enqueue(&self, watches: &mut Watches, key: WatchKey, limit: usize) -> bool {
        if watches.queued.len() >= limit {
            return false;
        }
        match self.queue.add(key.0) {
            Ok(Some(registration)) => _ = watches.queued.insert(key, registration),
            Ok(None) => {
                watches.due.insert(key, None);
                self.queue.wake();
            }
            Err(_) => return false,
        }
        true
    }

    fn run(&self) {
        let mut next_poll: Option<Instant> = None;
        loop {
            let ended =
                self.queue.wait(next_poll.map(|due| due.saturating_duration_since(Instant::now())));
            let mut watches = lock(&self.watches);
            let Watches { queued, due, .. } = &mut *watches;
            for pid in ended {
                for (key, registration) in queued.range((pid, 0)..=(pid, u64::MAX)) {
                    due.insert(*key, self.queue.exit_code(pid, registration));
                }
            }
            drop(watches);
            if next_poll.take_if(|due| *due <= Instant::now()).is_some() {
                self.poll();
            }
            while let Some((callback, code)) = self.take_due() {
                // The panic is logged, and must not end the other watches.
                let _ = panic::catch_unwind(AssertUnwindSafe(|| callback(code)));
            }
            let must_poll = !lock(&self.watches).polled.is_empty();
            next_poll =
                must_poll.then(|| next_poll.unwrap_or_else(|| Instant::now() + POLL_INTERVAL));
        }
    }

    /// Checks each polled process, and moves it to the queue if there is room by now.
    fn poll(&self) {
        let polled = lock(&self.watches).polled.clone();
        for (key, started) in polled {
            let has_ended = has_ended(key.0, started);
            let mut watches = lock(&self.watches);
            if !watches.polled.contains_key(&key) {
                continue;
            }
            if has_ended {
                watches.due.insert(key, None);
            } else if self.enqueue(&mut watches, key, self.capacity) {
                watches.polled.remove(&key);
            }
        }
    }

    fn take_due(&self) -> Option<(Callback, Option<u32>)> {
        let mut watches = lock(&self.watches);
        let (key, code) = watches.due.pop_first()?;
        Some((watches.remove(key)?, code))
    }
}

#[cfg(all(test, unix))]
mod tests {
    use std::collections::BTreeSet;
    use std::process::{Child, Command, Stdio};
    use std::sync::mpsc::{self, Sender};

    use super::*;

    fn child() -> Child {
        Command::new("cat").stdin(Stdio::piped()).spawn().unwrap()
    }

    fn tell(sender: &Sender<usize>, number: usize) -> Callback {
        let sender = sender.clone();
        Box::new(move |_| sender.send(number).unwrap())
    }

    #[test]
    fn every_end_is_heard_though_the_queue_has_room_for_only_some() {
        let (waiter, (sender, ended)) = (Waiter::start(2).unwrap(), mpsc::channel());
        let mut children: Vec<_> = (0..5).map(|_| child()).collect();
        let watch = |(number, child): (usize, &Child)| {
            Arc::clone(&waiter).watch(child.id(), tell(&sender, number))
        };
        let mut watches: Vec<_> = children.iter().enumerate().map(watch).collect();
        assert_eq!(lock(&waiter.watches).queued.len(), 2);
        drop((watches.pop(), sender));

        children.iter_mut().for_each(|child| child.kill().unwrap());
        assert_eq!(ended.iter().collect::<BTreeSet<_>>(), [0, 1, 2, 3].into());
        children.iter_mut().for_each(|child| _ = child.wait());
    }

    #[test]
    fn the_exit_code_or_the_signal_is_told() {
        for (ending, code) in [("exit 0", 0), ("exit 3", 3), ("kill -TERM $$", 143)] {
            let script = format!("read line; {ending}");
            let mut child =
                Command::new("sh").args(["-c", &script]).stdin(Stdio::piped()).spawn().unwrap();
            let (sender, told) = mpsc::channel();
            let _watch = ExitWatch::with_code(child.id(), move |code| sender.send(code).unwrap());
            drop(child.stdin.take());
            assert_eq!(told.recv(), Ok(Some(code)));
            child.wait().unwrap();
        }
    }

    #[test]
    fn spare_watches_leave_room_for_others_and_are_never_polled() {
        let (waiter, pid) = (Waiter::start(4).unwrap(), std::process::id());
        let spare = || Arc::clone(&waiter).watch_if_spare(pid, Box::new(drop));
        let watches = [spare(), spare(), spare()];
        assert_eq!(watches.each_ref().map(Option::is_some), [true, true, false]);
        let _needed = Arc::clone(&waiter).watch(pid, Box::new(drop));
        assert!(lock(&waiter.watches).polled.is_empty());
    }

    #[test]
    fn a_callback_may_wait_for_a_thread_that_makes_watches() {
        let mut gone = child();
        gone.kill().unwrap();
        gone.wait().unwrap();
        let ((sender, calls), (release, gate)) = (mpsc::channel(), mpsc::channel());
        let entered = tell(&sender, 1);
        let _first = ExitWatch::new(gone.id(), move || {
            entered(None);
            gate.recv().unwrap()
        });
        assert_eq!(calls.recv(), Ok(1));
        drop(ExitWatch::with_code(gone.id(), tell(&sender, 2)));
        let _last = ExitWatch::with_code(gone.id(), tell(&sender, 3));
        release.send(()).unwrap();
        assert_eq!(calls.recv(), Ok(3));
    }
}
