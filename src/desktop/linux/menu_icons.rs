//! The pictures in the tray's menu, as PNG files.
//!
//! ksni asks for the whole menu again at any change, even of the tooltip, so they are encoded once.

use std::sync::Arc;

use deskimp_core::model::menu::{Kind, Menu};
use deskimp_core::model::sprite::Sprite;
use deskimp_pets::pet::codec;

type EncodedIcon = (Arc<Sprite>, Vec<u8>);

/// Each picture in the menu, with its PNG.
#[derive(Default)]
pub struct MenuIcons(Vec<EncodedIcon>);

impl MenuIcons {
    /// Encodes the menu's new pictures, and forgets those that it no longer has.
    pub fn update(&mut self, menu: &Menu) {
        let mut known = std::mem::take(&mut self.0);
        self.add(menu, &mut known);
    }

    pub fn png(&self, icon: &Arc<Sprite>) -> Option<&[u8]> {
        self.0.iter().find(|(sprite, _)| Arc::ptr_eq(sprite, icon)).map(|(_, png)| &png[..])
    }

    fn add(&mut self, menu: &Menu, known: &mut Vec<EncodedIcon>) {
        for item in menu.iter() {
            if let Kind::Submenu(items) = &item.kind {
                self.add(items, known);
            }
            if let Some(icon) = item.icon.as_ref().filter(|icon| self.png(icon).is_none()) {
                let kept = known.extract_if(.., |(sprite, _)| Arc::ptr_eq(sprite, icon)).next();
                self.0.push(kept.unwrap_or_else(|| (Arc::clone(icon), codec::encode_sprite(icon))));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use deskimp_core::model::geometry::Size;
    use deskimp_core::model::menu::Item;

    use super::*;

    fn menu_of(icons: &[&Arc<Sprite>]) -> Menu {
        let item = |kind, icon| Item { label: "Pet".into(), kind, icon, checked: false };
        let pets = icons.iter().map(|&icon| item(Kind::Separator, Some(Arc::clone(icon))));
        Menu::from_iter([item(Kind::Submenu(pets.collect()), None)])
    }

    #[test]
    fn a_picture_is_encoded_once_and_kept_only_while_the_menu_has_it() {
        let [red, blue] = [[255, 0, 0, 255], [0, 0, 255, 255]]
            .map(|colour| Arc::new(Sprite::new(Size::new(1, 1), &[colour]).unwrap()));
        let mut icons = MenuIcons::default();
        icons.update(&menu_of(&[&red, &blue]));
        let address = icons.png(&blue).unwrap().as_ptr();

        icons.update(&menu_of(&[&blue]));

        assert_eq!(icons.png(&red), None);
        let png = icons.png(&blue).unwrap();
        assert_eq!(png.as_ptr(), address);
        assert_eq!(codec::decode_png(png).unwrap().into_raw(), [0, 0, 255, 255]);
    }
}
