//! Which renderer draws a window. The GPU is held only while it has frames to draw.
//!
//! The CPU draws the first frames, while a thread starts the driver. It also takes over from a pet
//! that has gone still, and from a device that is lost, as in sleep or on a driver's reset.

use std::sync::mpsc::{self, Receiver, TryRecvError};
use std::time::{Duration, Instant};

use anyhow::anyhow;
use deskimp_core::model::diagnostic::{Diagnostic, Topic};
use deskimp_core::model::geometry::Size;
use deskimp_core::model::scene::Scene;
use deskimp_os::process;

use super::gpu_surface::GpuSurface;
use crate::render::Edges;

/// The wait before each attempt to restart wgpu. After the last, the CPU draws for good.
const RESTART_DELAYS: [Duration; 4] =
    [Duration::ZERO, Duration::from_secs(2), Duration::from_secs(20), Duration::from_secs(200)];
/// If a device lasted this long before it was lost, the restart delays start again from the first.
const STABLE_AFTER: Duration = Duration::from_secs(60);
/// The device is given up after this long without a frame.
const RELEASED_AFTER: Duration = Duration::from_secs(30);
/// The run of frames that brings it back. A single change is not worth a driver's start.
const FRAMES_TO_RETURN: u32 = 3;
/// The shortest time between two looks at a driver that is starting.
const SHORTEST_LOOK: Duration = Duration::from_millis(10);
/// How long quitting waits for a driver that is starting.
const LONGEST_WAIT: Duration = Duration::from_secs(3);

/// A GPU surface that can show a Scene. Tests use a fake one.
pub trait DrawTarget: Send + 'static {
    /// Shows one frame, or fails. `window` is the window's real size, which can lag behind the
    /// scene's.
    fn draw(&mut self, scene: &Scene, edges: Edges, window: Size) -> anyhow::Result<()>;

    fn description(&self) -> &str;
}

/// The slow part of making a surface, which runs on a thread of its own.
type DriverStart<S> = Box<dyn FnOnce() -> anyhow::Result<S> + Send>;

enum Gpu<S> {
    /// It has had no frame to draw yet.
    Unused,
    Starting(Receiver<anyhow::Result<S>>),
    Ready(S),
    /// It had no frames to draw.
    Released,
    /// The CPU draws, for this reason.
    Unavailable(String),
}

/// Draws one window with the GPU while that works, and otherwise tells the caller to use the CPU.
pub struct Painter<S: DrawTarget = GpuSurface> {
    gpu: Gpu<S>,
    /// It is `None` if wgpu is not to be tried.
    prepare: Option<Box<dyn FnMut() -> DriverStart<S>>>,
    has_worked: bool,
    /// When `gpu` last changed.
    since: Instant,
    restarts: usize,
    last_frame: Instant,
    /// The frames since `gpu` changed, or since the last long pause.
    frames: u32,
    needs_redraw: bool,
    /// On Windows a picture goes with its surface, so a released one is kept until the CPU has drawn.
    retired: Option<S>,
}

impl<S: DrawTarget> Painter<S> {
    /// A painter that never uses the GPU, for a reason that `doctor` shows.
    pub fn cpu(reason: impl Into<String>) -> Self {
        let now = Instant::now();
        Self {
            gpu: Gpu::Unavailable(reason.into()),
            prepare: None,
            has_worked: false,
            since: now,
            restarts: 0,
            last_frame: now,
            frames: 0,
            needs_redraw: false,
            retired: None,
        }
    }

    /// A painter that tries the GPU once it has had a frame. For each start, `prepare` is called on
    /// this thread, and what it returns on another. Any earlier surface has been dropped by then.
    pub fn gpu<F>(mut prepare: impl FnMut() -> F + 'static) -> Self
    where
        F: FnOnce() -> anyhow::Result<S> + Send + 'static,
    {
        let mut painter = Self::cpu("");
        painter.gpu = Gpu::Unused;
        painter.prepare = Some(Box::new(move || Box::new(prepare())));
        painter
    }

    /// Draws a frame with the GPU. Returns false if the caller must draw it with the CPU instead.
    #[must_use]
    pub fn draw(&mut self, now: Instant, scene: &Scene, edges: Edges, window: Size) -> bool {
        if let Gpu::Ready(surface) = &mut self.gpu
            && let Err(error) = surface.draw(scene, edges, window)
        {
            if now >= self.since + STABLE_AFTER {
                self.restarts = 0;
            }
            self.fail(now, &error);
        }
        let run = if now < self.last_frame + RELEASED_AFTER { self.frames } else { 0 };
        let is_hand_over = self.needs_redraw && matches!(self.gpu, Gpu::Released);
        self.frames = run.saturating_add(u32::from(!is_hand_over));
        (self.last_frame, self.needs_redraw) = (now, false);
        self.is_gpu()
    }

    /// Starts, takes up or releases the GPU, as is due. Call it at the start of each turn.
    pub fn tend(&mut self, now: Instant) {
        self.retired = None;
        match &self.gpu {
            Gpu::Starting(outcome) => match outcome.try_recv() {
                Ok(Ok(surface)) => {
                    self.has_worked = true;
                    self.change(now, Gpu::Ready(surface));
                }
                Ok(Err(error)) => self.fail(now, &error),
                Err(TryRecvError::Disconnected) => self.fail(now, &anyhow!("the driver failed")),
                Err(TryRecvError::Empty) => {}
            },
            Gpu::Ready(_) if now >= self.last_frame + RELEASED_AFTER => {
                self.restarts = 0;
                if let Gpu::Ready(surface) = self.change(now, Gpu::Released) {
                    self.retired = deskimp_os::IS_WINDOWS.then_some(surface);
                }
                deskimp_os::memory::release_freed();
            }
            _ if self.is_due_to_start() => self.start(now),
            _ => {}
        }
    }

    /// When [`Self::tend`] next has something to do.
    pub fn next_turn(&self, now: Instant) -> Option<Instant> {
        match self.gpu {
            // The looks grow further apart, so a driver that hangs causes few wake-ups.
            Gpu::Starting(_) => Some(now + ((now - self.since) / 4).max(SHORTEST_LOOK)),
            Gpu::Ready(_) => Some(self.last_frame + RELEASED_AFTER),
            _ => (self.is_due_to_start() || self.retired.is_some()).then_some(now),
        }
    }

    /// Whether the renderer has changed since the last frame, which must then be drawn again.
    pub fn needs_redraw(&self) -> bool {
        self.needs_redraw
    }

    fn is_due_to_start(&self) -> bool {
        let has_waited = |&pause: &Duration| self.last_frame >= self.since + pause;
        self.prepare.is_some()
            && match self.gpu {
                Gpu::Unused => self.frames > 0,
                Gpu::Released => self.frames >= FRAMES_TO_RETURN,
                Gpu::Unavailable(_) => {
                    self.frames > 0 && RESTART_DELAYS.get(self.restarts).is_some_and(has_waited)
                }
                Gpu::Starting(_) | Gpu::Ready(_) => false,
            }
    }

    fn start(&mut self, now: Instant) {
        let Some(prepare) = &mut self.prepare else { return };
        let (start, (done, outcome)) = (prepare(), mpsc::channel());
        process::spawn_named("gpu", move || drop(done.send(start())));
        self.restarts += usize::from(matches!(self.gpu, Gpu::Unavailable(_)));
        self.change(now, Gpu::Starting(outcome));
    }

    fn fail(&mut self, now: Instant, error: &anyhow::Error) {
        tracing::warn!("wgpu failed ({error:#}), so the CPU draws the pet");
        self.change(now, Gpu::Unavailable(format!("wgpu failed ({error:#})")));
        self.prepare.take_if(|_| !self.has_worked);
    }

    /// Returns the state before.
    fn change(&mut self, now: Instant, gpu: Gpu<S>) -> Gpu<S> {
        self.needs_redraw |= self.is_gpu() != matches!(gpu, Gpu::Ready(_));
        (self.since, self.frames) = (now, 0);
        std::mem::replace(&mut self.gpu, gpu)
    }

    /// Hands drawing to the CPU for good, because the connection to the display is ending. The GPU
    /// surface is leaked, since a driver may crash in freeing what it holds on a dead connection.
    #[cfg(target_os = "linux")]
    pub fn abandon_gpu(&mut self, reason: &str) {
        if self.prepare.is_some() {
            std::mem::forget(self.wait_for_driver());
            std::mem::forget(std::mem::replace(self, Self::cpu(reason)));
        }
    }

    /// A driver crashes if its window closes, or the process ends, while it starts.
    fn wait_for_driver(&self) -> Option<S> {
        let Gpu::Starting(outcome) = &self.gpu else { return None };
        outcome.recv_timeout(LONGEST_WAIT).ok()?.ok()
    }

    #[cfg(any(target_os = "macos", test))]
    pub fn is_starting(&self) -> bool {
        matches!(self.gpu, Gpu::Starting(_))
    }

    pub fn is_gpu(&self) -> bool {
        matches!(self.gpu, Gpu::Ready(_))
    }

    pub fn name(&self) -> &'static str {
        if self.is_gpu() { "gpu" } else { "cpu" }
    }

    pub fn check(&self) -> Diagnostic {
        let detail = match &self.gpu {
            Gpu::Unused | Gpu::Starting(_) => "wgpu is starting",
            Gpu::Ready(surface) => surface.description(),
            Gpu::Released => "wgpu takes over when the pet moves",
            Gpu::Unavailable(reason) => reason,
        };
        Diagnostic::ok(Topic::Renderer, format!("{}: {detail}", self.name()))
    }
}

#[cfg(test)]
impl Default for Painter {
    fn default() -> Self {
        Self::cpu("as asked")
    }
}

impl<S: DrawTarget> Drop for Painter<S> {
    fn drop(&mut self) {
        self.wait_for_driver();
    }
}

#[cfg(test)]
mod tests;
