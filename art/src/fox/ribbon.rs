//! A curved spine that carries paint. On it, x runs from 0 to 100 along it and y is pixels across.

use crate::pipeline::geometry::{Vector, pt};
use crate::pipeline::shape::Shape;

const STEPS: usize = 50;

pub struct Ribbon {
    /// Evenly spaced.
    points: Vec<Vector>,
    /// Scales everything across it.
    girth: f32,
}

impl Ribbon {
    /// Runs from the first point to the last, and rounds the corners between.
    pub fn through(points: &[Vector]) -> Self {
        let mut line = points.to_vec();
        // Cutting every corner over and over leaves a smooth curve.
        for _ in 0..5 {
            let cuts =
                line.windows(2).flat_map(|ends| [0.25, 0.75].map(|t| ends[0].lerp(ends[1], t)));
            let mut cut: Vec<_> = cuts.collect();
            let last = cut.len() - 1;
            (cut[0], cut[last]) = (points[0], points[points.len() - 1]);
            line = cut;
        }
        let mut distances = vec![0.0];
        for (i, ends) in line.windows(2).enumerate() {
            distances.push(distances[i] + (ends[1] - ends[0]).length());
        }
        let spaced = (0..=STEPS).map(|step| {
            let goal = distances[line.len() - 1] * step as f32 / STEPS as f32;
            let i = distances.partition_point(|&d| d < goal).clamp(1, line.len() - 1);
            line[i - 1].lerp(line[i], (goal - distances[i - 1]) / (distances[i] - distances[i - 1]))
        });
        Self { points: spaced.collect(), girth: 1.0 }
    }

    /// Narrows a ribbon that is shorter than `length`, so that its paint keeps its proportions.
    pub fn narrowed_below(self, length: f32) -> Self {
        let own = (self.points[1] - self.points[0]).length() * STEPS as f32;
        Self { girth: (own / length).min(1.0).sqrt(), ..self }
    }

    fn spine(&self, x: f32) -> Vector {
        let position = x / 100.0 * STEPS as f32;
        let i = (position as usize).min(STEPS - 1);
        self.points[i].lerp(self.points[i + 1], position - i as f32)
    }

    pub fn point(&self, p: Vector) -> Vector {
        let along = (self.spine(p.x + 11.0) - self.spine(p.x - 11.0)).unit();
        self.spine(p.x) + along.rotated(90.0) * (p.y * self.girth)
    }

    pub fn path(&self, data: &str) -> Shape {
        Shape::path(data).warped(|p| self.point(p))
    }

    /// A round-ended body whose radius eases through `radii`.
    pub fn tube(&self, radii: &[f32]) -> Shape {
        let profile = (0..).zip(radii).map(|(i, &radius)| pt(i as f32 * 100.0, radius));
        let profile = Self::through(&profile.collect::<Vec<_>>());
        let discs: Vec<_> =
            self.points.iter().zip(&profile.points).map(|(p, size)| disc(*p, size.y)).collect();
        let links = discs.windows(2).map(|ends| ends[0].clone().union(ends[1].clone()).hull());
        links.fold(Shape::default(), Shape::union)
    }

    /// The grain of the paper, where paint thins out from `edge` across to `fade`.
    pub fn grain(&self, along: [f32; 2], edge: f32, fade: f32, count: usize) -> Shape {
        let fleck = |i: usize| {
            let x = along[0] + (along[1] - along[0]) * i as f32 / count as f32;
            let out = scatter(i).powi(2);
            disc(self.point(pt(x, edge + (fade - edge) * out)), 1.05 - out * 0.55)
        };
        (0..count).map(fleck).fold(Shape::default(), Shape::union)
    }
}

pub fn disc(centre: Vector, radius: f32) -> Shape {
    Shape::ellipse(centre.x, centre.y, radius, radius)
}

/// An uneven number from 0 to 1. It is the same in every frame, so the brushwork holds still.
fn scatter(i: usize) -> f32 {
    let mixed = (i as u32 + 7).wrapping_mul(0x9e37_79b9);
    ((mixed ^ (mixed >> 15)).wrapping_mul(0x85eb_ca6b) >> 24) as f32 / 255.0
}
