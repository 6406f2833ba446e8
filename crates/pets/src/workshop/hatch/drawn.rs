//! Reading one strip's file into poses, and mending what can be mended.

use std::path::Path;

use deskimp_core::model::geometry::Size;

use super::cuts::{self, Cut};
use super::facing::{self, WrongWay};
use super::flaw::Flaw;
use super::pose::StripPose;
use super::poses::{self, FoundPoses};
use super::strip::Strip;
use super::{BadStrip, Miscount, folder, key, shrink, slots};
use crate::pet::Problem;

/// A strip with one pose for each frame of its row.
pub struct DrawnStrip {
    pub strip: Strip,
    pub poses: Vec<StripPose>,
    pub is_pixel_art: bool,
    pub flaws: Vec<Flaw>,
}

impl DrawnStrip {
    /// Decodes one strip, removes its background, finds its poses and mends them.
    pub fn read(strip: Strip, file: &Path) -> Result<Self, BadStrip> {
        let needed = strip.pose_count();
        let mut image = folder::decode(file)?;
        let shrunk_by = shrink::to_working_size(&mut image.pixels) as i32;
        let cutout = key::cut_out(&image).ok_or_else(|| {
            let cause = "its background is neither transparent nor one bright colour";
            Problem::new(file, cause, "ask for it again on flat green, magenta or blue")
        })?;
        let rejoined = slots::are_mirrored(&cutout, needed)
            .then(|| key::cut_out(&slots::reversed(&image, needed)))
            .flatten()
            .map(|cutout| poses::find(&cutout, strip))
            .filter(|found| found.poses.len() == needed);
        let mut flaws = Vec::from_iter(rejoined.is_some().then_some(Flaw::MirroredSlots));
        let FoundPoses { poses, slivers } = match rejoined {
            Some(mut found) => {
                found.poses.reverse();
                found
            }
            None => poses::find(&cutout, strip),
        };
        if poses.len() != needed && !is_short_cycle(strip, &poses) {
            let miscount = Miscount::new(file, strip, image.pixels, shrunk_by, &poses);
            return Err(BadStrip::Miscounted(miscount));
        }
        flaws.extend((slivers > 0).then_some(Flaw::Slivers(slivers)));
        let mut drawn = Self { strip, poses, is_pixel_art: cutout.is_pixel_art, flaws };
        drawn.replace_cut_poses(Size::new(image.width() as i32, image.height() as i32));
        drawn.repeat_cycle();
        drawn.turn_the_right_way();
        Ok(drawn)
    }

    /// Notes the poses that are cut flat. Those that lost a part to the picture's edge give way to
    /// a whole neighbour, if they are few.
    fn replace_cut_poses(&mut self, picture: Size) {
        let cuts = cuts::find(&self.poses, picture, self.is_pixel_art);
        let with = |cut| (0..cuts.len()).filter(|&at| cuts[at] == cut).collect::<Vec<_>>();
        let whole = with(None);
        for by in [Cut::Edge, Cut::Overlap, Cut::Drawn] {
            let cut = with(Some(by));
            if cut.is_empty() {
                continue;
            }
            let replaced = by == Cut::Edge && whole.len() * 4 >= cuts.len() * 3;
            for &at in cut.iter().filter(|_| replaced) {
                let nearest = whole.iter().min_by_key(|other| other.abs_diff(at));
                let neighbour = self.poses[*nearest.expect("most are whole")].clone();
                self.poses[at] = StripPose { lift: self.poses[at].lift, ..neighbour };
            }
            let poses = cut.iter().map(|at| at + 1).collect();
            self.flaws.push(Flaw::CutFlat { poses, by, replaced });
        }
    }

    /// Fills the row from a shorter cycle. It plays twice if that fits, or else holds some poses.
    fn repeat_cycle(&mut self) {
        let (count, needed) = (self.poses.len(), self.strip.pose_count());
        if count < needed {
            let source = |at| if needed == 2 * count { at % count } else { at * count / needed };
            self.poses = (0..needed).map(|at| self.poses[source(at)].clone()).collect();
            self.flaws.push(Flaw::ShortCycle(count));
        }
    }

    fn turn_the_right_way(&mut self) {
        if !self.strip.is_gaze() {
            return;
        }
        let Some(wrong_way) = facing::wrong_way(self.strip, &self.poses) else { return };
        // The first pose looks straight up or down, so it has no side.
        self.poses[1..].iter_mut().for_each(StripPose::mirror);
        if wrong_way == WrongWay::OtherHalf {
            self.poses[1..].reverse();
            self.poses[0] = self.poses[1].clone();
        }
        self.flaws.push(Flaw::WrongWay);
    }
}

/// Whether too few poses are a shorter cycle. If their sizes differ much, some are two that merged.
fn is_short_cycle(strip: Strip, poses: &[StripPose]) -> bool {
    strip.can_repeat(poses.len())
        && poses.iter().all(|one| poses.iter().all(|other| one.area < 1.5 * other.area))
}
