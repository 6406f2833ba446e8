//! A core with a generated pet, and a clock that moves only when told to.

use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

use deskimp_core::activity::card::{Card, CardRow};
use deskimp_core::activity::{Report, State};
use deskimp_core::behavior::{Behavior, BehaviorEffect};
use deskimp_core::model::geometry::{Point, Rect};
use deskimp_core::model::input::Button;
use deskimp_core::model::monitor::Monitor;
use deskimp_pets::pet::frames::Frames;
pub use testkit::test_pet::{frames, small_sheet};

pub static V2: LazyLock<Arc<Frames>> = LazyLock::new(|| frames("{}", &small_sheet(11), 48));

pub fn monitor(bounds: Rect, scale: f64) -> Monitor {
    let logical_origin = (f64::from(bounds.x) / scale, f64::from(bounds.y) / scale);
    Monitor { bounds, work_area: bounds, scale, primary: false, logical_origin, refresh_rate: None }
}

pub struct Stage {
    pub behavior: Behavior,
    pub now: Instant,
}

impl Stage {
    pub fn new() -> Self {
        Self::with(Arc::clone(&V2))
    }

    pub fn with(frames: Arc<Frames>) -> Self {
        let now = Instant::now();
        let mut behavior = Behavior::new(now, 112, Vec::new());
        behavior.set_monitors(now, vec![monitor(Rect::new(0, 0, 2000, 1000), 1.0)]);
        behavior.set_frames(now, frames, false);
        behavior.move_to(now, Some(Point::new(900, 400)));
        let mut stage = Self { behavior, now };
        stage.effects();
        stage
    }

    /// The row and column showing.
    pub fn cell(&self) -> (usize, usize) {
        let cell = self.behavior.cell().unwrap();
        (cell / 8, cell % 8)
    }

    pub fn row(&self) -> usize {
        self.cell().0
    }

    /// The pet's cell. Its window is larger while it is posed.
    pub fn rect(&self) -> Rect {
        self.behavior.placement().rect().unwrap()
    }

    /// Lets time pass, waking the core only when it asked to be woken.
    pub fn wait(&mut self, millis: u64) {
        let end = self.now + Duration::from_millis(millis);
        while let Some(due) = self.behavior.poll_timeout().filter(|&due| due <= end) {
            assert!(due > self.now, "the core would spin");
            self.now = due;
            self.behavior.handle_timeout(due);
        }
        self.now = end;
    }

    /// The next `count` frames, each as the row, the column and its milliseconds.
    pub fn record(&mut self, count: usize) -> Vec<(usize, usize, u64)> {
        let step = |_| {
            let ((row, column), start) = (self.cell(), self.now);
            while self.cell() == (row, column) {
                self.now = self.behavior.poll_timeout().unwrap();
                self.behavior.handle_timeout(self.now);
            }
            (row, column, ((self.now - start).as_secs_f64() * 1000.0).round() as u64)
        };
        (0..count).map(step).collect()
    }

    pub fn report(&mut self, id: &str, state: State) {
        let (now, report) = (self.now, Report { id: id.into(), state, ..Report::default() });
        self.behavior.report(now, deskimp_core::activity::Host::Local, report);
    }

    /// The words of a card's rows, and then of its footer.
    pub fn card_rows(&self, index: usize) -> Vec<String> {
        let Card::Thread(card) = &self.behavior.layout().cards[index].1 else { return Vec::new() };
        let rows = card.rows.iter().chain(&card.footer);
        rows.map(CardRow::words).filter(|words| !words.is_empty()).collect()
    }

    pub fn point(&mut self, point: Point) {
        self.behavior.handle_pointer(self.now, point);
    }

    pub fn press(&mut self, point: Point) {
        self.behavior.handle_press(self.now, Button::Primary, point);
    }

    pub fn release(&mut self, point: Point) {
        self.behavior.handle_release(self.now, Button::Primary, point);
    }

    pub fn effects(&mut self) -> Vec<BehaviorEffect> {
        std::iter::from_fn(|| self.behavior.poll_effect()).collect()
    }
}
