//! A cache that loads values in the background, for a window that asks for them in every frame.
//!
//! Jobs run in the order that the latest frame asked for them. A job that the latest frame did not
//! ask for is never started. Results are kept up to a limit.

use std::collections::{HashMap, HashSet, VecDeque};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::{Arc, Mutex};

use deskimp_os::mutex::lock;
use deskimp_os::worker::{Inbox, Outbox, Worker};

use crate::ui;

/// The hash that identifies a value in a [`Loader`].
pub type LoadKey = u64;
/// A function that tells a job whether its result is still wanted.
pub type IsWanted<'a> = &'a dyn Fn() -> bool;
/// The work that loads one value. It may give up and return `None` once it is not wanted.
type LoadJob<T> = Box<dyn FnOnce(IsWanted) -> Option<T> + Send>;
/// What a job returned.
type LoadOutcome<T> = (LoadKey, Option<T>);

pub fn key(of: impl Hash) -> LoadKey {
    let mut hasher = DefaultHasher::new();
    of.hash(&mut hasher);
    hasher.finish()
}

/// A cache whose missing values are loaded on background threads.
pub struct Loader<T> {
    /// The loaded values, each with the number of the frame that last asked for it.
    results: HashMap<LoadKey, (T, u64)>,
    asked: Vec<(LoadKey, LoadJob<T>)>,
    frame: u64,
    max_threads: usize,
    max_kept: usize,
    work: Arc<Mutex<LoadQueue<T>>>,
    /// A command tells a worker to run the waiting jobs.
    workers: Vec<Worker<(), LoadOutcome<T>>>,
}

/// The state that a [`Loader`] shares with its threads.
struct LoadQueue<T> {
    wanted: HashSet<LoadKey>,
    waiting: VecDeque<(LoadKey, LoadJob<T>)>,
    /// The jobs that have started, and whose outcomes the loader has not collected.
    running: HashSet<LoadKey>,
}

impl<T: Send + 'static> Loader<T> {
    pub fn new(max_threads: usize, max_kept: usize) -> Self {
        let work = Arc::new(Mutex::new(LoadQueue {
            wanted: HashSet::new(),
            waiting: VecDeque::new(),
            running: HashSet::new(),
        }));
        let (results, asked, workers) = Default::default();
        Self { results, asked, frame: 0, max_threads, max_kept, work, workers }
    }

    /// Returns the value for `key` if it is loaded. Otherwise it queues `job` and returns `None`.
    pub fn get(
        &mut self,
        key: LoadKey,
        job: impl FnOnce(IsWanted) -> Option<T> + Send + 'static,
    ) -> Option<&mut T> {
        self.collect();
        let Some((result, last_asked)) = self.results.get_mut(&key) else {
            self.asked.push((key, Box::new(job)));
            return None;
        };
        *last_asked = self.frame;
        Some(result)
    }

    pub fn results(&self) -> impl Iterator<Item = &T> {
        self.results.values().map(|(result, _)| result)
    }

    /// Drops the values that are stale, so that they are loaded again.
    pub fn forget(&mut self, is_stale: impl Fn(&T) -> bool) {
        self.results.retain(|_, (result, _)| !is_stale(result));
    }

    /// Starts the jobs that this frame asked for, and drops the oldest values. Call it after every
    /// frame.
    pub fn end_frame(&mut self, ctx: &egui::Context) {
        self.collect();
        let mut work = lock(&self.work);
        work.wanted.clear();
        work.waiting.clear();
        for (key, job) in self.asked.drain(..) {
            let is_new = work.wanted.insert(key);
            if is_new && !work.running.contains(&key) && !self.results.contains_key(&key) {
                work.waiting.push_back((key, job));
            }
        }
        while self.workers.len() < self.max_threads.min(work.waiting.len() + work.running.len()) {
            let work = Arc::clone(&self.work);
            let serve = move |inbox, outbox| serve(&work, inbox, &outbox);
            self.workers.push(Worker::start("loader", ui::repainter(ctx), serve).detached());
        }
        if !work.waiting.is_empty() {
            self.workers.iter().for_each(|worker| worker.send(()));
        }
        drop(work);

        if self.results.len() > self.max_kept {
            let mut frames: Vec<_> = self.results.values().map(|(_, frame)| *frame).collect();
            frames.sort_unstable();
            let last_to_go = frames[frames.len() - self.max_kept - 1];
            self.results.retain(|_, (_, frame)| *frame > last_to_go || *frame == self.frame);
        }
        self.frame += 1;
    }

    /// Takes the outcomes that the workers have reported.
    fn collect(&mut self) {
        for (key, result) in self.workers.iter().flat_map(|worker| worker.events().try_iter()) {
            lock(&self.work).running.remove(&key);
            self.results.extend(result.map(|result| (key, (result, self.frame))));
        }
    }
}

/// At each command, runs waiting jobs until there are none.
fn serve<T>(shared: &Mutex<LoadQueue<T>>, mut inbox: Inbox<()>, outbox: &Outbox<LoadOutcome<T>>) {
    let start_next = || {
        let mut work = lock(shared);
        work.waiting.pop_front().inspect(|(key, _)| _ = work.running.insert(*key))
    };
    while inbox.next_command().is_some() {
        while let Some((key, job)) = start_next() {
            outbox.send((key, job(&|| lock(shared).wanted.contains(&key))));
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;

    use super::*;

    #[test]
    fn work_follows_the_latest_frame_and_skips_what_has_scrolled_away() {
        let (ctx, mut loader) = (egui::Context::default(), Loader::new(1, 10));
        let ((began, beginnings), (release, gate)) = (mpsc::channel(), mpsc::channel::<()>());
        let job = |key: LoadKey| {
            let began = began.clone();
            move |_: IsWanted| began.send(key).ok()
        };
        let first = job(1);
        loader.get(1, move |is_wanted| first(is_wanted).and(gate.recv().ok()));
        loader.get(2, job(2));
        loader.end_frame(&ctx);
        assert_eq!(beginnings.recv(), Ok(1));

        for key in [4, 1, 4, 3] {
            loader.get(key, job(key));
        }
        loader.end_frame(&ctx);
        release.send(()).unwrap();
        drop(began);
        assert_eq!(beginnings.iter().collect::<Vec<_>>(), [4, 3]);
    }

    #[test]
    fn the_oldest_answers_go_but_never_those_on_screen() {
        let (ctx, mut loader) = (egui::Context::default(), Loader::new(1, 2));
        let mut show = |keys: &[LoadKey]| {
            for &key in keys {
                loader.results.insert(key, ((), 0));
                assert!(loader.get(key, |_| None).is_some());
            }
            loader.end_frame(&ctx);
            let mut kept: Vec<_> = loader.results.keys().copied().collect();
            kept.sort_unstable();
            kept
        };
        assert_eq!([show(&[1]), show(&[2]), show(&[3])], [&[1][..], &[1, 2], &[2, 3]]);
        assert_eq!(show(&[4, 5, 6]), [4, 5, 6]);
    }
}
