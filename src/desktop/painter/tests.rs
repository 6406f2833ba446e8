use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};

use anyhow::ensure;

use super::*;

#[derive(Default)]
struct FakeDriver {
    /// A surface is lost when this moves on. At zero there is no driver.
    generation: AtomicU32,
    starts: AtomicU32,
    surfaces: AtomicU32,
    /// A start waits while a test holds this.
    gate: Mutex<()>,
}

struct FakeSurface(u32, Arc<FakeDriver>);

impl DrawTarget for FakeSurface {
    fn draw(&mut self, _: &Scene, _: Edges, _: Size) -> anyhow::Result<()> {
        ensure!(self.0 == self.1.generation.load(Relaxed), "lost");
        Ok(())
    }

    fn description(&self) -> &str {
        "fake"
    }
}

impl Drop for FakeSurface {
    fn drop(&mut self) {
        self.1.surfaces.fetch_sub(1, Relaxed);
    }
}

struct Rig {
    painter: Painter<FakeSurface>,
    start: Instant,
}

impl Rig {
    fn new(generation: u32) -> (Self, Arc<FakeDriver>) {
        let driver = Arc::new(FakeDriver { generation: generation.into(), ..Default::default() });
        let shared = Arc::clone(&driver);
        let painter = Painter::gpu(move || {
            let driver = Arc::clone(&shared);
            move || {
                drop(driver.gate.lock());
                driver.starts.fetch_add(1, Relaxed);
                let generation = driver.generation.load(Relaxed);
                ensure!(generation != 0, "no driver");
                driver.surfaces.fetch_add(1, Relaxed);
                Ok(FakeSurface(generation, driver))
            }
        });
        (Self { painter, start: Instant::now() }, driver)
    }

    fn at(&self, seconds: u64) -> Instant {
        self.start + Duration::from_secs(seconds)
    }

    /// Takes a turn with a frame. Returns whether the GPU drew it.
    fn draw(&mut self, seconds: u64) -> bool {
        let (now, scene) = (self.at(seconds), Scene::new(Default::default(), vec![]));
        self.painter.tend(now);
        self.painter.draw(now, &scene, Edges::Blended, Size::default())
    }

    /// Takes turns without frames until no driver is starting.
    fn settle(&mut self, seconds: u64) {
        self.painter.tend(self.at(seconds));
        while self.painter.is_starting() {
            std::thread::yield_now();
            self.painter.tend(self.at(seconds));
        }
    }

    fn draw_and_settle(&mut self, seconds: u64) -> bool {
        let by_gpu = self.draw(seconds);
        self.settle(seconds);
        by_gpu
    }
}

#[test]
fn the_cpu_draws_until_the_driver_has_started() {
    let (mut rig, driver) = Rig::new(1);
    let gate = driver.gate.lock();
    rig.settle(0);
    assert_eq!(rig.painter.next_turn(rig.at(0)), None, "a pet that starts hidden needs no driver");

    assert!(!rig.draw(0));
    assert_eq!(rig.painter.next_turn(rig.at(0)), Some(rig.at(0)));
    assert!(!rig.draw(0) && !rig.draw(4));
    assert_eq!(rig.painter.check().detail, "cpu: wgpu is starting");
    assert_eq!(rig.painter.next_turn(rig.at(4)), Some(rig.at(5)));

    drop(gate);
    rig.settle(5);
    assert!(rig.painter.needs_redraw());
    assert!(rig.draw(5) && !rig.painter.needs_redraw());
}

#[test]
fn a_still_pet_holds_no_device_and_has_no_timer_until_it_moves_again() {
    let (mut rig, driver) = Rig::new(1);
    rig.draw_and_settle(0);
    assert!(rig.draw(10));
    assert_eq!(rig.painter.next_turn(rig.at(10)), Some(rig.at(40)));

    rig.settle(40);
    assert!(rig.painter.needs_redraw());
    for seconds in [40, 41, 42, 100, 200, 300] {
        assert!(!rig.draw_and_settle(seconds));
        assert_eq!(driver.surfaces.load(Relaxed), 0);
        assert_eq!(rig.painter.next_turn(rig.at(seconds)), None);
    }
    assert_eq!([301, 302, 303].map(|seconds| rig.draw_and_settle(seconds)), [false, false, true]);
}

#[test]
fn a_lost_device_comes_back_at_once_or_later_and_a_dead_one_is_left_alone() {
    let (mut rig, driver) = Rig::new(1);
    rig.draw_and_settle(0);
    driver.generation.store(2, Relaxed);
    assert!(!rig.draw_and_settle(1));
    assert!((1..100).all(|seconds| rig.draw_and_settle(seconds)));

    driver.generation.store(0, Relaxed);
    assert!(!rig.draw_and_settle(100));
    driver.generation.store(3, Relaxed);
    assert_eq!([101, 102, 103].map(|seconds| rig.draw_and_settle(seconds)), [false, false, true]);
    assert!((104..200).all(|seconds| rig.draw_and_settle(seconds)));

    driver.generation.store(0, Relaxed);
    driver.starts.store(0, Relaxed);
    assert!(!(200..5000).any(|seconds| rig.draw_and_settle(seconds)));
    assert_eq!(driver.starts.load(Relaxed) as usize, RESTART_DELAYS.len());
    assert_eq!(rig.painter.check().detail, "cpu: wgpu failed (no driver)");
}

#[test]
fn a_driver_that_never_worked_is_tried_once() {
    let (mut rig, driver) = Rig::new(0);
    assert!(!(0..500).any(|seconds| rig.draw_and_settle(seconds)));
    assert_eq!(driver.starts.load(Relaxed), 1);
}

#[test]
fn dropping_the_painter_waits_for_a_driver_that_is_starting() {
    let (mut rig, driver) = Rig::new(1);
    rig.draw(0);
    rig.painter.tend(rig.at(0));
    drop(rig);
    assert_eq!([&driver.starts, &driver.surfaces].map(|count| count.load(Relaxed)), [1, 0]);
}
