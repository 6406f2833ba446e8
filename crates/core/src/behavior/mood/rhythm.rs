//! The uneven timing of the idle row.

use fastrand::Rng;

/// Varies how long each idle frame shows. Asked again about the same frame, it gives the same answer.
#[derive(Debug, Clone, Copy)]
pub struct Rhythm {
    pub seed: u64,
    /// The cell in which the pet's eyes are closed.
    pub blink: Option<usize>,
}

impl Rhythm {
    /// What to multiply a frame's time by. `pass` differs for each time through the row.
    pub fn stretch(self, pass: u32, frame: usize, cell: usize) -> f64 {
        let chance = Rng::with_seed(self.seed ^ (u64::from(pass) << 16 | frame as u64)).f64();
        match frame {
            0 => 2.0 + 3.0 * chance,
            _ if self.blink == Some(cell) => 0.3 + 0.3 * chance,
            _ => 0.7 + 0.8 * chance,
        }
    }
}
