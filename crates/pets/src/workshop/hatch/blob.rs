//! Groups of touching pixels, and parting those that are two poses.

use std::cmp::Reverse;

use deskimp_core::model::geometry::{Point, Rect};

use super::key::Cutout;

/// The most shapes that are kept. The smallest beyond this number are dropped.
const MAX_SHAPES: usize = 1000;

/// A group of touching pixels, stored as runs that are one pixel tall, in reading order.
pub struct Blob {
    pub runs: Vec<Rect>,
    pub bounds: Rect,
    pub area: f64,
    /// Along how many pixels it was cut from another pose.
    pub cut_length: usize,
}

/// Finds the groups of touching pixels, the largest first.
pub fn shapes(cutout: &Cutout, longest_run: usize) -> Vec<Blob> {
    let mut runs = Vec::new();
    for (y, row) in (0..).zip(cutout.pixels.chunks(cutout.width)) {
        let mut x = 0;
        for stretch in row.chunk_by(|a, b| (a[3] > 0) == (b[3] > 0)) {
            if stretch[0][3] > 0 && stretch.len() <= longest_run {
                runs.push(Rect::new(x, y, stretch.len() as i32, 1));
            }
            x += stretch.len() as i32;
        }
    }
    let mut shapes = grouped(runs);
    shapes.truncate(MAX_SHAPES);
    shapes
}

/// Groups runs, which are in reading order, into shapes. The largest comes first.
fn grouped(runs: Vec<Rect>) -> Vec<Blob> {
    fn root(parents: &mut [usize], mut run: usize) -> usize {
        while parents[run] != run {
            parents[run] = parents[parents[run]];
            run = parents[run];
        }
        run
    }
    let (mut parents, mut above) = (Vec::from_iter(0..runs.len()), 0);
    for (index, run) in runs.iter().enumerate() {
        while (runs[above].y, runs[above].right()) < (run.y - 1, run.x) {
            above += 1;
        }
        let touches = |&other: &usize| runs[other].y < run.y && runs[other].x <= run.right();
        for other in (above..index).take_while(touches) {
            let joined = root(&mut parents, other);
            parents[joined] = index;
        }
    }
    let mut groups = vec![Vec::new(); runs.len()];
    for (index, run) in runs.into_iter().enumerate() {
        groups[root(&mut parents, index)].push(run);
    }
    let mut shapes: Vec<Blob> = groups.into_iter().filter_map(Blob::new).collect();
    shapes.sort_by_key(|shape| Reverse(shape.area as u64));
    shapes
}

impl Blob {
    fn new(mut runs: Vec<Rect>) -> Option<Self> {
        runs.sort_by_key(|run| (run.y, run.x));
        let bounds = runs.iter().copied().reduce(Rect::union)?;
        let area = runs.iter().map(|run| f64::from(run.width)).sum();
        Some(Self { bounds, area, runs, cut_length: 0 })
    }

    /// How many pixels it has in each of its columns.
    pub fn columns(&self) -> Vec<i32> {
        let mut columns = vec![0; self.bounds.width as usize];
        for x in self.runs.iter().flat_map(|run| run.x..run.right()) {
            columns[(x - self.bounds.x) as usize] += 1;
        }
        columns
    }

    /// The thickness and place of the thinnest column with most of a pose on either side. `share`
    /// is the area of one pose.
    pub fn neck(&self, share: f64) -> Option<(i32, i32)> {
        let columns = self.columns();
        let thickest = *columns.iter().max()?;
        let mut before = 0.0;
        let is_neck = |&(thickness, _): &(i32, i32)| {
            before += f64::from(thickness);
            before.min(self.area - before) > 0.65 * share && thickness * 4 < thickest
        };
        columns.into_iter().zip(self.bounds.x..).filter(is_neck).min()
    }

    /// Parts the shape at a column. A paw or a tail that only reaches over the column stays with
    /// the side that it grows from.
    pub fn split_at(&self, x: i32) -> Vec<Self> {
        let mut sides = [Vec::new(), Vec::new()];
        let spans = [(self.bounds.x, x), (x, self.bounds.right())];
        for (side, (left, right)) in spans.into_iter().enumerate() {
            let area = Rect::from_edges(left, self.bounds.y, right, self.bounds.bottom());
            let parts =
                grouped(self.runs.iter().filter_map(|run| run.intersection(area)).collect());
            let largest = parts.first().map_or(0.0, |part| part.area);
            for part in parts {
                sides[if part.area < 0.3 * largest { 1 - side } else { side }].extend(part.runs);
            }
        }
        let mut halves: Vec<Self> = sides.into_iter().filter_map(Self::new).collect();
        if let [left, right] = &mut halves[..] {
            let ends = left.runs.iter().filter(|run| run.right() == x);
            let length = ends.filter(|run| right.contains(x, run.y)).count().max(self.cut_length);
            (left.cut_length, right.cut_length) = (length, length);
        }
        halves
    }

    fn contains(&self, x: i32, y: i32) -> bool {
        let at = self.runs.partition_point(|run| (run.y, run.right()) <= (y, x));
        self.runs.get(at).is_some_and(|run| run.contains(Point::new(x, y)))
    }

    /// The share of the larger shape that the two have in common, with their middles together.
    pub fn overlap(&self, other: &Self) -> f64 {
        let (own, theirs) = (self.bounds.center(), other.bounds.center());
        let pixels = self.runs.iter().flat_map(|run| (run.x..run.right()).map(|x| (x, run.y)));
        let shared =
            pixels.filter(|(x, y)| other.contains(x - own.x + theirs.x, y - own.y + theirs.y));
        shared.count() as f64 / self.area.max(other.area)
    }

    /// About how far `piece` is from this shape, in pixels.
    pub fn gap_to(&self, piece: &Self) -> f64 {
        let ends = piece.runs.iter().step_by(piece.runs.len().div_ceil(6));
        let ends = ends.flat_map(|run| [run.origin(), Point::new(run.right() - 1, run.y)]);
        let squared = |end: Point, run: &Rect| {
            (end.x.clamp(run.x, run.right()) - end.x).pow(2) + (run.y - end.y).pow(2)
        };
        let gaps = ends.flat_map(|end| self.runs.iter().map(move |run| squared(end, run)));
        f64::from(gaps.min().unwrap_or(i32::MAX)).sqrt()
    }
}
