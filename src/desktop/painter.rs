//! Which renderer draws a window, and getting the GPU back after it is lost.
//!
//! A device is lost in sleep, on a driver's reset or update, and when an external GPU is unplugged.
//! We make a new one at once. If that fails the CPU draws, and later frames try again at growing
//! intervals.

use std::time::{Duration, Instant};

use deskimp_core::model::diagnostic::{Diagnostic, Topic};
use deskimp_core::model::geometry::Size;
use deskimp_core::model::scene::Scene;

use super::gpu_surface::GpuSurface;
use crate::render::Edges;

/// The wait before each attempt to restart wgpu. After the last, the CPU draws for good.
const RESTART_DELAYS: [Duration; 4] =
    [Duration::ZERO, Duration::from_secs(2), Duration::from_secs(20), Duration::from_secs(200)];
/// If a device lasted this long before it was lost, the restart delays start again from the first.
const STABLE_AFTER: Duration = Duration::from_secs(60);

/// A GPU surface that can show a Scene. Tests use a fake one.
pub trait DrawTarget {
    /// Shows one frame, or fails. `window` is the window's real size, which can lag behind the
    /// scene's.
    fn draw(&mut self, scene: &Scene, edges: Edges, window: Size) -> anyhow::Result<()>;

    fn description(&self) -> &str;
}

/// Draws one window with the GPU while that works, and otherwise tells the caller to use the CPU.
pub struct Painter<S = GpuSurface> {
    /// The GPU surface, or the reason we fell back to the CPU.
    surface: Result<S, String>,
    /// Makes a new GPU surface. It is `None` if wgpu has never worked.
    start: Option<Box<dyn FnMut() -> anyhow::Result<S>>>,
    /// When the surface was last made or lost.
    since: Instant,
    restarts: usize,
}

impl<S: DrawTarget> Painter<S> {
    /// A painter that never uses the GPU, for a reason that `doctor` shows.
    pub fn cpu(reason: impl Into<String>) -> Self {
        Self { surface: Err(reason.into()), start: None, since: Instant::now(), restarts: 0 }
    }

    /// A painter that tries the GPU. `start` is called now, and again after each loss, once the old
    /// surface has been dropped.
    pub fn gpu(mut start: impl FnMut() -> anyhow::Result<S> + 'static) -> Self {
        match start() {
            Ok(surface) => {
                Self { surface: Ok(surface), start: Some(Box::new(start)), ..Self::cpu("") }
            }
            Err(error) => {
                tracing::warn!("wgpu failed ({error:#}), so the CPU draws the pet");
                Self::cpu(format!("wgpu failed ({error:#})"))
            }
        }
    }

    /// Draws a frame with the GPU. Returns false if the caller must draw it with the CPU instead.
    #[must_use]
    pub fn draw(&mut self, now: Instant, scene: &Scene, edges: Edges, window: Size) -> bool {
        loop {
            if let Ok(surface) = &mut self.surface {
                let Err(error) = surface.draw(scene, edges, window) else { return true };
                if now >= self.since + STABLE_AFTER {
                    self.restarts = 0;
                }
                tracing::warn!("wgpu failed ({error:#}); the CPU draws the pet until it is back");
                (self.surface, self.since) = (Err(format!("wgpu failed ({error:#})")), now);
            }
            let is_due =
                RESTART_DELAYS.get(self.restarts).is_some_and(|&pause| now >= self.since + pause);
            let Some(start) = self.start.as_mut().filter(|_| is_due) else { return false };
            (self.restarts, self.since) = (self.restarts + 1, now);
            self.surface = start().map_err(|error| format!("wgpu failed ({error:#})"));
        }
    }

    /// Hands drawing to the CPU for good, because the connection to the display has ended. The GPU
    /// surface is leaked, since a driver may crash in freeing what it holds on a dead connection.
    #[cfg(target_os = "linux")]
    pub fn abandon_gpu(&mut self, reason: &str) {
        if self.start.is_some() {
            std::mem::forget(std::mem::replace(self, Self::cpu(reason)));
        }
    }

    pub fn is_gpu(&self) -> bool {
        self.surface.is_ok()
    }

    pub fn name(&self) -> &'static str {
        if self.is_gpu() { "gpu" } else { "cpu" }
    }

    pub fn check(&self) -> Diagnostic {
        let detail = self.surface.as_ref().map_or_else(String::as_str, S::description);
        Diagnostic::ok(Topic::Renderer, format!("{}: {detail}", self.name()))
    }
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;
    use std::rc::Rc;

    use anyhow::ensure;

    use super::*;

    /// A surface is lost when the driver's generation moves on. At zero there is no driver.
    struct FakeSurface(u32, Rc<Cell<u32>>);

    impl DrawTarget for FakeSurface {
        fn draw(&mut self, _: &Scene, _: Edges, _: Size) -> anyhow::Result<()> {
            ensure!(self.0 == self.1.get(), "lost");
            Ok(())
        }

        fn description(&self) -> &str {
            "fake"
        }
    }

    #[test]
    fn a_lost_device_comes_back_at_once_or_later_and_a_dead_one_is_left_alone() {
        let (driver, starts) = (Rc::new(Cell::new(1)), Rc::new(Cell::new(0)));
        let (generation, counted) = (Rc::clone(&driver), Rc::clone(&starts));
        let mut painter = Painter::gpu(move || {
            counted.set(counted.get() + 1);
            ensure!(generation.get() != 0, "no driver");
            Ok(FakeSurface(generation.get(), Rc::clone(&generation)))
        });
        let (start, scene) = (Instant::now(), Scene::new(Default::default(), vec![]));
        let mut draws_at = |seconds| {
            let now = start + Duration::from_secs(seconds);
            painter.draw(now, &scene, Edges::Blended, Size::default())
        };

        driver.set(2);
        assert!(draws_at(0));
        driver.set(0);
        assert!(!draws_at(100));
        driver.set(3);
        assert!(!draws_at(101));
        assert!(draws_at(102));

        driver.set(0);
        starts.set(0);
        assert!(!(1000..5000).any(&mut draws_at));
        assert_eq!(starts.get(), RESTART_DELAYS.len());
        assert_eq!(painter.check().detail, "cpu: wgpu failed (no driver)");
    }
}
