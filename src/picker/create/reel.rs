//! The frames of one picture, ready to be drawn and played.

use std::time::Duration;

use deskimp_pets::workshop::draw::Subject;
use deskimp_pets::workshop::hatch::Strip;
use egui::{Color32, ColorImage, Context, Pos2, Rect, TextureHandle, TextureOptions, Ui, pos2};
use image::RgbaImage;

/// How long each gaze pose shows, in milliseconds.
const GAZE_TIMINGS: [u64; 8] = [180; 8];

/// An animation, or a still picture, whose frames have the shape of a cell.
pub struct Reel {
    frames: Vec<TextureHandle>,
    /// How long each frame shows, in milliseconds.
    timings: &'static [u64],
}

impl Reel {
    /// Returns `None` if there are no frames.
    pub fn new(ctx: &Context, subject: Subject, frames: &[RgbaImage]) -> Option<Self> {
        let upload = |frame: &RgbaImage| {
            let size = [frame.width() as usize, frame.height() as usize];
            let image = ColorImage::from_rgba_unmultiplied(size, frame);
            ctx.load_texture("strip", image, TextureOptions::LINEAR)
        };
        let timings = match subject {
            Subject::Strip(Strip::Row(row)) => row.timings(),
            _ => &GAZE_TIMINGS,
        };
        (!frames.is_empty()).then(|| Self { frames: frames.iter().map(upload).collect(), timings })
    }

    /// Paints the frame that shows after playing for this long, or with `None` the first.
    pub fn paint(&self, ui: &Ui, area: Rect, played: Option<Duration>) {
        let mut frame = 0;
        if let Some(played) = played.filter(|_| self.frames.len() > 1) {
            let remaining;
            (frame, remaining) = frame_at(self.timings, played);
            ui.ctx().request_repaint_after(remaining);
        }
        let whole = Rect::from_min_max(Pos2::ZERO, pos2(1.0, 1.0));
        ui.painter().image(
            self.frames[frame % self.frames.len()].id(),
            area,
            whole,
            Color32::WHITE,
        );
    }
}

/// The frame of a loop that shows after `played`, and how long it still has to show.
fn frame_at(timings: &[u64], played: Duration) -> (usize, Duration) {
    let mut into = played.as_millis() as u64 % timings.iter().sum::<u64>();
    let mut frame = 0;
    while into >= timings[frame] {
        into -= timings[frame];
        frame += 1;
    }
    (frame, Duration::from_millis(timings[frame] - into))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_frames_loop() {
        let ms = Duration::from_millis;
        let at = |time| frame_at(&[100, 200], ms(time));
        assert_eq!([at(0), at(100), at(340)], [(0, ms(100)), (1, ms(200)), (0, ms(60))]);
    }
}
