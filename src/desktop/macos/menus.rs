//! The menu-bar item and the pop-up. An open menu runs a loop of its own until it closes, so neither
//! is opened or replaced inside a turn.

use std::cell::RefCell;
use std::rc::Rc;

use deskimp_core::alerts::TrayStatus;
use deskimp_core::model::input::Input;
use deskimp_core::model::menu::Menu;
use objc2::MainThreadMarker;
use objc2::rc::Retained;
use objc2_app_kit::NSMenu;
use objc2_foundation::NSPoint;
use tray_icon::menu::ContextMenu;

use super::run_loop::{MacEvent, post, when_no_menu_is_open};
use crate::desktop::tray::{NativeTray, native_menu};

/// The menu-bar item and the pop-up menu.
pub struct MacMenus {
    main: MainThreadMarker,
    tray: Rc<RefCell<NativeTray>>,
    /// The pop-up, from when it is asked for until it closes.
    popup: Rc<RefCell<Option<Retained<NSMenu>>>>,
}

impl MacMenus {
    pub fn new(main: MainThreadMarker) -> Self {
        let tray = NativeTray::new(|action| post(MacEvent::Input(Input::Chose(action))));
        Self { main, tray: Rc::new(RefCell::new(tray)), popup: Rc::default() }
    }

    /// Replaces the menu-bar item's menu once no menu is open, since replacing a menu closes it.
    pub fn set_tray_menu(&self, menu: Menu) {
        let tray = Rc::clone(&self.tray);
        when_no_menu_is_open(self.main, move || tray.borrow_mut().set_menu(&menu));
    }

    pub fn set_tray_status(&self, status: TrayStatus) {
        let tray = Rc::clone(&self.tray);
        when_no_menu_is_open(self.main, move || tray.borrow_mut().set_status(status.clone()));
    }

    pub fn pop_up(&self, menu: &Menu, at: NSPoint) -> anyhow::Result<()> {
        let owner = native_menu(menu)?;
        // SAFETY: the pointer is to an NSMenu that `owner` keeps alive.
        self.popup.replace(unsafe { Retained::retain(owner.ns_menu().cast()) });
        let popup = Rc::clone(&self.popup);
        when_no_menu_is_open(self.main, move || {
            // The items report a choice only while their owner lives.
            let _owner = &owner;
            let Some(menu) = popup.borrow().clone() else { return };
            menu.popUpMenuPositioningItem_atLocation_inView(None, at, None);
            popup.take();
            // We got no motion events while the menu was open.
            post(MacEvent::PointerMoved);
        });
        Ok(())
    }

    /// Closes any open menu, before the pet quits.
    pub fn close(&self) {
        if let Some(popup) = self.popup.take() {
            popup.cancelTrackingWithoutAnimation();
        }
        if let Ok(mut tray) = self.tray.try_borrow_mut() {
            tray.set_menu(&[]);
        }
    }
}
