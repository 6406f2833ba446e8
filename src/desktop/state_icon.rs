//! The picture that the tray and notifications show.

use anyhow::Context;
use deskimp_core::activity::State;
use deskimp_pets::pet::codec;
use image::RgbaImage;

use super::ICON;

/// Our icon with this state's mark.
pub fn state_icon(state: State, is_quiet: bool) -> anyhow::Result<RgbaImage> {
    let picture = codec::decode_png(ICON)?;
    let side = picture.width();
    let icon = deskimp_paint::tray_icon::paint(&picture, side as i32, state, is_quiet);
    icon.and_then(|icon| RgbaImage::from_raw(side, side, icon.to_straight_rgba()))
        .context("the icon is not square")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_state_has_its_own_icon_and_idle_has_the_plain_one() {
        let icons = [false, true].map(|quiet| State::ALL.map(|it| state_icon(it, quiet).unwrap()));
        let icons = icons.as_flattened();
        for (index, icon) in icons.iter().enumerate() {
            assert!(!icons[..index].contains(icon), "icon {index}");
        }
        let plain = codec::decode_png(ICON).unwrap();
        let mut solid = plain.pixels().zip(icons[0].pixels()).filter(|(it, _)| it[3] == u8::MAX);
        assert!(solid.all(|(plain, idle)| plain == idle));
    }
}
