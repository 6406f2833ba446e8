//! Our icon and menu in the form that a StatusNotifier tray takes.
//!
//! This is tray-icon's own back end without its menu objects, which take a kilobyte for each pet.

use std::sync::Arc;

use deskimp_core::alerts::{TrayStatus, escape_markup};
use deskimp_core::model::menu::{Action, Kind, Menu};
use ksni::MenuItem;
use ksni::blocking::{Handle, TrayMethods};
use ksni::menu::{CheckmarkItem, StandardItem, SubMenu};

use super::menu_icons::MenuIcons;
use crate::desktop::state_icon::state_icon;

/// Something that happened to the tray icon.
pub enum SniEvent {
    Chose(Action),
    /// The icon is being offered to a tray, if there is one.
    Offered,
    /// A tray has asked about the icon.
    Read,
}

type SniEventSink = Arc<dyn Fn(SniEvent) + Send + Sync>;

/// Our StatusNotifierItem, which can be removed and offered again.
pub struct SniTray {
    on_event: SniEventSink,
    icon: Option<Handle<SniIcon>>,
    status: TrayStatus,
    has_warned: bool,
}

impl SniTray {
    /// The icon appears with the first menu. `on_event` is called on any thread.
    pub fn new(on_event: impl Fn(SniEvent) + Send + Sync + 'static) -> Self {
        Self {
            on_event: Arc::new(on_event),
            icon: None,
            status: TrayStatus::default(),
            has_warned: false,
        }
    }

    pub fn set_menu(&mut self, menu: &Menu) {
        if let Some(icon) = &self.icon {
            icon.update(|icon| {
                icon.menu_icons.update(menu);
                icon.menu = Menu::clone(menu);
            });
        } else {
            (self.on_event)(SniEvent::Offered);
            self.replace(menu);
        }
    }

    /// Returns whether the picture changed.
    pub fn set_status(&mut self, status: TrayStatus) -> bool {
        let is_same = (status.state, status.is_quiet) == (self.status.state, self.status.is_quiet);
        if let Some(icon) = &self.icon {
            let picture = if is_same { None } else { picture(&status).ok() };
            icon.update(|icon| {
                icon.status = status.clone();
                if let Some(picture) = picture {
                    icon.picture = picture;
                }
            });
        }
        self.status = status;
        !is_same
    }

    /// Makes trays read the picture again.
    pub fn announce_picture(&self) {
        if let Some(icon) = &self.icon {
            // ksni announces only a change, so this alters the red of a transparent corner.
            icon.update(|icon| icon.picture.data[1] ^= 1);
        }
    }

    /// Offers an icon under a new name, without an [`SniEvent::Offered`].
    pub fn replace(&mut self, menu: &Menu) {
        self.remove();
        if let Err(error) = self.show(Menu::clone(menu))
            && !std::mem::replace(&mut self.has_warned, true)
        {
            tracing::warn!("no tray icon ({error}); a right click on the pet opens the same menu");
        }
    }

    /// Removes the icon. The next call to `set_menu` makes a new one.
    pub fn remove(&mut self) {
        if let Some(icon) = self.icon.take() {
            icon.shutdown().wait();
        }
    }

    fn show(&mut self, menu: Menu) -> anyhow::Result<()> {
        let (picture, status) = (picture(&self.status)?, self.status.clone());
        let mut menu_icons = MenuIcons::default();
        menu_icons.update(&menu);
        let icon =
            SniIcon { picture, status, menu, menu_icons, on_event: Arc::clone(&self.on_event) };
        // A tray may come later.
        self.icon = Some(icon.assume_sni_available(true).spawn()?);
        Ok(())
    }
}

fn picture(status: &TrayStatus) -> anyhow::Result<ksni::Icon> {
    let image = state_icon(status.state, status.is_quiet)?;
    Ok(ksni::Icon {
        width: image.width() as i32,
        height: image.height() as i32,
        data: image.pixels().flat_map(|pixel| [3, 0, 1, 2].map(|index| pixel[index])).collect(),
    })
}

/// The icon and menu that ksni serves on the bus.
struct SniIcon {
    picture: ksni::Icon,
    status: TrayStatus,
    menu: Menu,
    menu_icons: MenuIcons,
    on_event: SniEventSink,
}

impl ksni::Tray for SniIcon {
    fn id(&self) -> String {
        (self.on_event)(SniEvent::Read);
        "deskimp".into()
    }

    fn title(&self) -> String {
        "deskimp".into()
    }

    fn tool_tip(&self) -> ksni::ToolTip {
        // Trays read the description as markup.
        let description = escape_markup(self.status.detail.as_deref().unwrap_or_default());
        ksni::ToolTip { title: self.status.summary(), description, ..Default::default() }
    }

    fn icon_pixmap(&self) -> Vec<ksni::Icon> {
        vec![self.picture.clone()]
    }

    fn activate(&mut self, _x: i32, _y: i32) {
        (self.on_event)(SniEvent::Chose(Action::Toggle));
    }

    fn watcher_online(&self) {
        (self.on_event)(SniEvent::Offered);
    }

    fn menu(&self) -> Vec<MenuItem<Self>> {
        convert(&self.menu, &self.menu_icons)
    }
}

fn convert(menu: &Menu, icons: &MenuIcons) -> Vec<MenuItem<SniIcon>> {
    (0..menu.len()).map(|index| convert_item(menu, index, icons)).collect()
}

fn convert_item(menu: &Menu, index: usize, icons: &MenuIcons) -> MenuItem<SniIcon> {
    let item = &menu[index];
    // A single underscore would mark a keyboard shortcut.
    let (label, enabled) = (item.label.replace('_', "__"), item.is_selectable());
    let siblings = Menu::clone(menu);
    let activate = Box::new(move |icon: &mut SniIcon| {
        if let Kind::Action(action) = &siblings[index].kind {
            (icon.on_event)(SniEvent::Chose(action.clone()));
        }
    });
    match &item.kind {
        Kind::Separator => MenuItem::Separator,
        Kind::Submenu(items) => {
            SubMenu { label, submenu: convert(items, icons), ..Default::default() }.into()
        }
        // A tray shows a tick or an icon, never both.
        _ if item.checked => {
            CheckmarkItem { label, enabled, checked: true, activate, ..Default::default() }.into()
        }
        _ => {
            let icon_data =
                item.icon.as_ref().and_then(|it| icons.png(it)).unwrap_or_default().to_vec();
            StandardItem { label, enabled, icon_data, activate, ..Default::default() }.into()
        }
    }
}
