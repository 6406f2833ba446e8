//! The tray icon on Windows and macOS, and our menu in the form that they take.

use std::sync::Arc;

use deskimp_core::alerts::TrayStatus;
use deskimp_core::model::menu::{Action, Item, Kind};
use tray_icon::menu::{
    self, CheckMenuItem, IconMenuItem, IsMenuItem, MenuEvent, MenuItem, PredefinedMenuItem, Submenu,
};
use tray_icon::{MouseButton, MouseButtonState, TrayIcon, TrayIconBuilder, TrayIconEvent};

use super::state_icon::state_icon;

/// In a menu bar any click opens the menu. Elsewhere a left click shows or hides the pet.
const LEFT_CLICK_OPENS_MENU: bool = deskimp_os::IS_MACOS;
/// What Windows has room for, in UTF-16 units.
const LONGEST_TOOLTIP: usize = 127;

/// The tray icon and its menu. It must stay on the thread that made it, which must run an event
/// loop.
pub struct NativeTray {
    icon: Option<TrayIcon>,
    status: TrayStatus,
    has_warned: bool,
}

impl NativeTray {
    /// The icon appears with the first menu. `on_choice` is called, on any thread, for a choice in
    /// any [`native_menu`].
    pub fn new(on_choice: impl Fn(Action) + Clone + Send + Sync + 'static) -> Self {
        let clicked = on_choice.clone();
        MenuEvent::set_event_handler(Some(Arc::new(move |event: MenuEvent| {
            serde_json::from_str(&event.id.0).into_iter().for_each(&on_choice);
        })));
        TrayIconEvent::set_event_handler(Some(move |event| {
            if let TrayIconEvent::Click { button, button_state, .. } = event
                && (button, button_state) == (MouseButton::Left, MouseButtonState::Up)
                && !LEFT_CLICK_OPENS_MENU
            {
                clicked(Action::Toggle);
            }
        }));
        Self { icon: None, status: TrayStatus::default(), has_warned: false }
    }

    pub fn set_menu(&mut self, items: &[Item]) {
        if let Err(error) = self.show(items)
            && !std::mem::replace(&mut self.has_warned, true)
        {
            tracing::warn!("no tray icon ({error}); a right click on the pet opens the same menu");
        }
    }

    pub fn set_status(&mut self, status: TrayStatus) {
        let old = std::mem::replace(&mut self.status, status);
        let (Some(icon), new) = (&self.icon, &self.status) else { return };
        let update = || -> anyhow::Result<()> {
            if (old.state, old.is_quiet) != (new.state, new.is_quiet) {
                icon.set_icon(Some(picture(new)?))?;
            }
            Ok(icon.set_tooltip(Some(tooltip(new)))?)
        };
        if let Err(error) = update() {
            tracing::debug!("cannot update the tray icon: {error:#}");
        }
    }

    fn show(&mut self, items: &[Item]) -> anyhow::Result<()> {
        let menu = Box::new(native_menu(items)?);
        if let Some(icon) = &self.icon {
            icon.set_menu(Some(menu));
            return Ok(());
        }
        let builder = TrayIconBuilder::new()
            .with_id("deskimp")
            .with_tooltip(tooltip(&self.status))
            .with_icon(picture(&self.status)?)
            .with_menu_on_left_click(LEFT_CLICK_OPENS_MENU)
            .with_menu(menu);
        self.icon = Some(builder.build()?);
        Ok(())
    }
}

fn picture(status: &TrayStatus) -> anyhow::Result<tray_icon::Icon> {
    let image = state_icon(status.state, status.is_quiet)?;
    let (width, height) = image.dimensions();
    Ok(tray_icon::Icon::from_rgba(image.into_raw(), width, height)?)
}

fn tooltip(status: &TrayStatus) -> String {
    let lines: Vec<_> = std::iter::once(status.summary()).chain(status.detail.clone()).collect();
    let mut length = 0;
    let fits = |character: &char| {
        length += character.len_utf16();
        length <= LONGEST_TOOLTIP
    };
    lines.join("\n").chars().take_while(fits).collect()
}

/// Converts our menu for the tray or a pop-up.
pub fn native_menu(items: &[Item]) -> anyhow::Result<menu::Menu> {
    Ok(menu::Menu::with_items(&borrowed(&convert(items)?))?)
}

fn borrowed(items: &[Box<dyn IsMenuItem>]) -> Vec<&dyn IsMenuItem> {
    items.iter().map(AsRef::as_ref).collect()
}

fn convert(items: &[Item]) -> anyhow::Result<Vec<Box<dyn IsMenuItem>>> {
    items.iter().map(convert_item).collect()
}

fn convert_item(item: &Item) -> anyhow::Result<Box<dyn IsMenuItem>> {
    // A single ampersand would mark a keyboard shortcut.
    let label = item.label.replace('&', "&&");
    let action = match &item.kind {
        Kind::Separator => return Ok(Box::new(PredefinedMenuItem::separator())),
        Kind::Submenu(items) => {
            return Ok(Box::new(Submenu::with_items(label, true, &borrowed(&convert(items)?))?));
        }
        Kind::Disabled if item.checked => {
            return Ok(Box::new(CheckMenuItem::new(label, false, true, None)));
        }
        Kind::Disabled => return Ok(Box::new(MenuItem::new(label, false, None))),
        Kind::Action(action) => action,
    };
    // The id is the action itself, so it stays valid if the menu is rebuilt while it is open.
    let id = serde_json::to_string(action)?;
    // A tray shows a tick or an icon, never both.
    Ok(match &item.icon {
        _ if item.checked => Box::new(CheckMenuItem::with_id(id, label, true, true, None)),
        Some(sprite) => {
            let size = sprite.size();
            let icon = menu::Icon::from_rgba(
                sprite.to_straight_rgba(),
                size.width as u32,
                size.height as u32,
            )?;
            Box::new(IconMenuItem::with_id(id, label, true, Some(icon), None))
        }
        None => Box::new(MenuItem::with_id(id, label, true, None)),
    })
}
