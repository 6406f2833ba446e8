//! A cache of what the display server holds for a window's last few pictures. An animation repeats
//! a handful of frames, so after one pass no frame has to be computed and sent again.

use std::collections::VecDeque;
use std::sync::{Arc, Weak};

use deskimp_core::model::geometry::{Rect, Size};
use deskimp_core::model::scene::{Filter, Quad, Scene};
use deskimp_core::model::sprite::Sprite;

/// The most entries kept. The longest cycle of frames is the gaze's.
const MAX_KEPT: usize = 16;
const MAX_PIXELS: usize = 1 << 20;

/// Identifies a plain Scene's picture. It leaves out the position, and doesn't keep the sprite alive.
struct SceneKey(Size, Weak<Sprite>, Rect, Filter);

impl SceneKey {
    fn of(size: Size, quad: &Quad) -> Self {
        Self(size, Arc::downgrade(&quad.sprite), quad.target, quad.filter)
    }

    fn is_of(&self, size: Size, quad: &Quad) -> bool {
        (self.0, self.1.as_ptr(), self.2, self.3)
            == (size, Arc::as_ptr(&quad.sprite), quad.target, quad.filter)
    }

    /// Whether its sprite still exists, so that the picture can be shown again.
    fn is_reachable(&self) -> bool {
        self.1.strong_count() > 0
    }
}

/// One value for each recent picture.
pub struct SceneCache<T> {
    /// For plain Scenes, the most recently used first.
    frames: VecDeque<(SceneKey, T)>,
    /// For any other Scene, while it shows. A pose seldom comes twice, so it displaces no frame.
    passing: Option<(Scene, T)>,
}

impl<T> Default for SceneCache<T> {
    fn default() -> Self {
        Self { frames: VecDeque::new(), passing: None }
    }
}

impl<T> SceneCache<T> {
    /// The value for this Scene's picture, made now if it isn't cached.
    pub fn get(&mut self, scene: &Scene, make: impl FnOnce() -> T) -> &mut T {
        self.passing.take_if(|(old, _)| !old.looks_like(scene));
        if !scene.is_plain() {
            return &mut self.passing.get_or_insert_with(|| (scene.clone(), make())).1;
        }
        let (size, quad, frames) = (scene.bounds.size(), &scene.quads[0], &mut self.frames);
        let found = frames.iter().position(|(key, _)| key.is_of(size, quad));
        let latest = found.and_then(|index| frames.remove(index)).unwrap_or_else(|| {
            frames.retain(|(key, _)| key.0 == size && key.is_reachable());
            frames.truncate((MAX_PIXELS / size.area().max(1)).clamp(1, MAX_KEPT) - 1);
            (SceneKey::of(size, quad), make())
        });
        frames.push_front(latest);
        &mut frames[0].1
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn scenes(count: usize, side: i32) -> Vec<Scene> {
        let sprite = || Arc::new(Sprite::new(Size::new(1, 1), &[[9; 4]]).unwrap());
        let scene = |_| Scene::single(Rect::new(0, 0, side, side), sprite(), Filter::Smooth);
        (0..count).map(scene).collect()
    }

    #[test]
    fn a_loop_is_made_once_and_only_so_much_is_kept() {
        let (mut cache, mut made) = (SceneCache::default(), 0..);
        let mut show = |scenes: &[Scene]| {
            let each = scenes.iter().map(|scene| *cache.get(scene, || made.next().unwrap()));
            (each.collect::<Vec<_>>(), cache.frames.len())
        };
        let row = scenes(3, 100);
        assert_eq!(show(&[&row[..], &row[..]].concat()), (vec![0, 1, 2, 0, 1, 2], 3));
        drop(row);
        assert_eq!(show(&scenes(1, 100)), (vec![3], 1));
        assert_eq!(show(&scenes(40, 100)).1, MAX_KEPT);
        assert_eq!(show(&scenes(40, 600)).1, 2);
    }

    #[test]
    fn each_pose_is_made_once_and_neither_displaces_a_frame_nor_is_kept() {
        let (mut cache, mut made) = (SceneCache::default(), 0..);
        let mut show = |scene: &Scene| *cache.get(scene, || made.next().unwrap());
        let row = scenes(3, 100);
        assert_eq!(row.iter().map(&mut show).collect::<Vec<_>>(), [0, 1, 2]);
        let mut posed = row[0].reframed(row[0].bounds.grown(50));
        for step in 1..100 {
            posed.quads[0].transform.degrees = step as f32;
            assert_eq!([show(&posed), show(&posed)], [2 + step; 2]);
        }
        assert_eq!(row.iter().map(&mut show).collect::<Vec<_>>(), [0, 1, 2]);
        assert!(cache.frames.len() == 3 && cache.passing.is_none());
    }
}
