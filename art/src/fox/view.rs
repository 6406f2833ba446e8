//! Turns the head. Each part is drawn from the front and from the side, and the two are blended.

use svgtypes::NumberListParser;

use super::pose::Head;
use crate::pipeline::geometry::{Vector, pt};
use crate::pipeline::rig::{Bone, dome};
use crate::pipeline::shape::Shape;

/// Path data from the front, then turned to the right. The two have the same commands.
pub type Views = [&'static str; 2];

pub const NOSE: [Vector; 2] = [pt(0.0, 17.0), pt(47.0, 8.0)];

pub struct View {
    /// Its origin is the middle of the skull. It is mirrored when the head faces left.
    pub bone: Bone,
    /// From 0, the front, to 1, the side.
    pub turn: f32,
    pitch: f32,
}

impl View {
    pub fn of(head: &Head) -> Self {
        let bone =
            Bone::at(head.at).rotated(head.tilt).sized(head.size).scaled(head.yaw.signum(), 1.0);
        Self { bone, turn: head.yaw.abs(), pitch: head.pitch }
    }

    pub fn between(&self, [front, side]: [f32; 2]) -> f32 {
        front + (side - front) * self.turn
    }

    /// A bone for a feature that rides on the face without bending.
    pub fn anchor(&self, [front, side]: [Vector; 2]) -> Bone {
        self.bone.moved(self.nod(front.lerp(side, self.turn)))
    }

    pub fn path(&self, views: Views) -> Shape {
        self.place(&self.blend(views))
    }

    pub fn place(&self, shape: &Shape) -> Shape {
        shape.warped(|p| self.bone.point(self.nod(p)))
    }

    /// The path at this turn, in the head's own coordinates.
    pub fn blend(&self, [front, side]: Views) -> Shape {
        let numbers = |data| NumberListParser::from(data).map(|n| n.expect("a number") as f32);
        let arguments = |data: &'static str| data.split(char::is_alphabetic).skip(1);
        let commands = front.matches(char::is_alphabetic);
        let mut data = String::new();
        for (command, (front, side)) in commands.zip(arguments(front).zip(arguments(side))) {
            data += command;
            for pair in numbers(front.trim()).zip(numbers(side.trim())) {
                data += &format!("{} ", self.between(pair.into()));
            }
        }
        Shape::path(&data)
    }

    /// The face slides over the skull, and the nose moves furthest.
    fn nod(&self, p: Vector) -> Vector {
        let nose = NOSE[0].lerp(NOSE[1], self.turn);
        let face = dome(p - pt(self.turn * 20.0, 4.0), pt(52.0, 38.0));
        let muzzle = dome(p - nose, pt(34.0, 30.0)).powi(2);
        p + pt(0.0, self.pitch * (face * 7.0 + muzzle * 4.5))
    }
}
