//! Finding the few pixels that differ between two Scenes, as when a card's clock ticks.

use super::geometry::Rect;
use super::scene::{Quad, Scene};
use super::sprite::{Pixel, Sprite};

/// The parts of the window whose colour has changed. It is `None` if anything else has, such as a
/// picture's place or a pixel's alpha. So with `Some`, the window's outline is as it was.
pub fn between(before: &Scene, after: &Scene) -> Option<Vec<Rect>> {
    if (before.bounds, before.room, before.quads.len())
        != (after.bounds, after.room, after.quads.len())
    {
        return None;
    }
    let (window, mut parts) = (Rect { x: 0, y: 0, ..after.bounds }, Vec::new());
    for (old, new) in before.quads.iter().zip(&after.quads).filter(|(old, new)| old != new) {
        if old.target != new.target || !is_copied(old) || !is_copied(new) {
            return None;
        }
        let in_window = |band: Rect| {
            Rect::at(new.target.origin() + band.origin(), band.size()).intersection(window)
        };
        parts.extend(bands(&old.sprite, &new.sprite)?.into_iter().filter_map(in_window));
    }
    Some(parts)
}

/// Whether each texel is one pixel of the window.
fn is_copied(quad: &Quad) -> bool {
    quad.transform.is_none() && quad.target.size() == quad.sprite.size()
}

/// A rectangle around each run of rows that differ, or `None` if an alpha differs.
fn bands(old: &Sprite, new: &Sprite) -> Option<Vec<Rect>> {
    let content = Some(new.content()).filter(|&content| content == old.content())?;
    let [old_rows, new_rows] =
        [old, new].map(|sprite| sprite.content_pixels().chunks_exact(content.width as usize));
    let mut bands = Vec::<Rect>::new();
    for ((old, new), y) in old_rows.zip(new_rows).zip(content.y..) {
        if old.as_flattened() == new.as_flattened() {
            continue;
        }
        let differs = |(old, new): (&Pixel, &Pixel)| old != new;
        let left = old.iter().zip(new).position(differs)?;
        let right = old.iter().zip(new).rposition(differs)? + 1;
        if old[left..right].iter().zip(&new[left..right]).any(|(old, new)| old[3] != new[3]) {
            return None;
        }
        let row = Rect::new(content.x + left as i32, y, (right - left) as i32, 1);
        match bands.last_mut() {
            Some(band) if band.bottom() == y => *band = band.union(row),
            _ => bands.push(row),
        }
    }
    Some(bands)
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::model::geometry::Size;
    use crate::model::scene::Filter;

    const RED: Pixel = [200, 0, 0, 255];

    /// A grey square of 6 pixels, 10 from its window's corner, with these pixels changed.
    fn scene(changes: &[(usize, usize, Pixel)]) -> Scene {
        let mut pixels = [[90, 90, 90, 255]; 36];
        changes.iter().for_each(|&(x, y, colour)| pixels[y * 6 + x] = colour);
        let sprite = Arc::new(Sprite::new(Size::new(6, 6), &pixels).unwrap());
        let quad = Quad::new(sprite, Rect::new(10, 10, 6, 6), Filter::Smooth);
        Scene::new(Rect::new(500, 300, 16, 16), vec![quad])
    }

    #[test]
    fn each_run_of_changed_rows_is_one_part() {
        let after = scene(&[(4, 0, RED), (2, 1, RED), (5, 5, RED)]);
        let parts = vec![Rect::new(12, 10, 3, 2), Rect::new(15, 15, 1, 1)];
        assert_eq!(between(&scene(&[]), &after), Some(parts));
        assert_eq!(between(&after, &after), Some(vec![]));
    }

    #[test]
    fn any_change_but_of_colour_is_no_recolouring() {
        let changes: [fn(&mut Scene); 6] = [
            |scene| *scene = self::scene(&[(3, 3, [9, 9, 9, 9])]),
            |scene| scene.bounds.x += 1,
            |scene| scene.quads[0].target.y -= 1,
            |scene| scene.quads[0].target.width += 1,
            |scene| scene.quads[0].transform.degrees = 3.0,
            |scene| scene.quads.clear(),
        ];
        for (index, change) in changes.iter().enumerate() {
            let mut after = scene(&[(1, 1, RED)]);
            change(&mut after);
            assert_eq!(between(&scene(&[]), &after), None, "change {index}");
        }
    }
}
