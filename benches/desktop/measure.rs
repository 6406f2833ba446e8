//! Clocks and counters.

use std::thread::sleep;
use std::time::{Duration, Instant};
use std::{fmt, fs};

use testkit::desktop::{Desk, Process};

/// Long enough for a greeting to end and the workers to fall asleep.
pub const SETTLING: Duration = Duration::from_secs(4);
/// Two loops of a steady idle row. A resting pet varies, so `moods` watches one for longer.
pub const WINDOW: Duration = Duration::from_millis(13_200);

/// How long until it holds, to the millisecond.
pub fn time_until(mut holds: impl FnMut() -> bool) -> Duration {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < Duration::from_secs(20), "it never happened");
        sleep(Duration::from_millis(1));
    }
    start.elapsed()
}

/// In milliseconds.
pub fn percentile(times: &[Duration], percent: usize) -> f64 {
    let mut times = times.to_vec();
    times.sort();
    times[(times.len() * percent).div_ceil(100) - 1].as_secs_f64() * 1000.0
}

pub fn print_times(what: &str, times: Vec<Duration>) {
    let [median, high] = [50, 95].map(|percent| percentile(&times, percent));
    println!("{what}: median {median:.1} ms, 95th percentile {high:.1} ms, of {}", times.len());
}

pub fn megabytes(desk: &Desk, file: &str, field: &str) -> f64 {
    megabytes_of(desk.pet.as_ref().unwrap(), file, field)
}

/// A line of `/proc/<pid>/<file>`, in megabytes.
pub fn megabytes_of(process: &Process, file: &str, field: &str) -> f64 {
    let text = fs::read_to_string(format!("/proc/{}/{file}", process.id())).unwrap();
    let line = text.lines().find_map(|line| line.strip_prefix(field)).unwrap();
    line.trim_matches(|c: char| !c.is_ascii_digit()).parse::<f64>().unwrap() / 1024.0
}

#[derive(Clone, Copy)]
pub struct Cost {
    pub percent_of_a_core: f64,
    pub wake_ups: f64,
    pub megabytes: f64,
    /// The part that the kernel can't simply drop and read again. Shared memory counts.
    pub anonymous: f64,
}

impl Cost {
    pub fn during(desk: &Desk, what_happens: impl FnOnce()) -> Self {
        Self::of(desk.pet.as_ref().unwrap(), what_happens)
    }

    pub fn of(pet: &Process, what_happens: impl FnOnce()) -> Self {
        let (start, before) = (Instant::now(), processor_time(pet));
        let wake_ups = pet.wake_ups_during(what_happens);
        let (used, seconds) = (processor_time(pet) - before, start.elapsed().as_secs_f64());
        Self {
            percent_of_a_core: used.as_secs_f64() / seconds * 100.0,
            wake_ups: wake_ups as f64 / seconds,
            megabytes: megabytes_of(pet, "smaps_rollup", "Pss:"),
            anonymous: megabytes_of(pet, "smaps_rollup", "Pss_Anon:")
                + megabytes_of(pet, "smaps_rollup", "Pss_Shmem:"),
        }
    }

    pub fn once_settled(desk: &Desk) -> Self {
        sleep(SETTLING);
        Self::during(desk, || sleep(WINDOW))
    }
}

impl fmt::Display for Cost {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { percent_of_a_core, wake_ups, megabytes, anonymous } = self;
        write!(
            f,
            "{percent_of_a_core:.3}% of a core, {wake_ups:.2} wake-ups a second, \
             {megabytes:.1} MB (PSS), of which {anonymous:.1} MB is no file's"
        )
    }
}

/// To the nanosecond, and with the threads that have ended. `/proc` gives only one or the other.
#[allow(unsafe_code)]
fn processor_time(process: &Process) -> Duration {
    let (mut clock, mut time) = (0, libc::timespec::default());
    // SAFETY: each call writes only to the local that it is given.
    unsafe {
        assert_eq!(libc::clock_getcpuclockid(process.id() as i32, &raw mut clock), 0);
        assert_eq!(libc::clock_gettime(clock, &raw mut time), 0);
    }
    Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
}
