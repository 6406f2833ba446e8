use std::cell::RefCell;
use std::rc::Rc;

use super::*;

/// A stand-in for the system, with the rules that Apple's CarbonEvents.h gives.
#[derive(Clone, Default)]
struct FakeRegistry<const IS_MACOS: bool>(Rc<RefCell<Vec<FakeHotkey>>>);

type Mac = FakeRegistry<true>;
type FakeHotkey = (&'static str, Hotkey, HotkeyClaim);

struct FakeRegistration(Rc<RefCell<Vec<FakeHotkey>>>, FakeHotkey);

impl Drop for FakeRegistration {
    fn drop(&mut self) {
        self.0.borrow_mut().retain(|entry| *entry != self.1);
    }
}

impl<const IS_MACOS: bool> FakeRegistry<IS_MACOS> {
    fn add(
        &self,
        entry @ (_, hotkey, claim): FakeHotkey,
    ) -> Result<FakeRegistration, HotkeyRefusal> {
        if claim == HotkeyClaim::Exclusive && self.exclusive_owner(hotkey).is_some() {
            return Err(HotkeyRefusal::Taken);
        }
        self.0.borrow_mut().push(entry);
        Ok(FakeRegistration(Rc::clone(&self.0), entry))
    }

    fn exclusive_owner(&self, wanted: Hotkey) -> Option<&'static str> {
        let entries = self.0.borrow();
        entries
            .iter()
            .find(|entry| (entry.1, entry.2) == (wanted, HotkeyClaim::Exclusive))
            .map(|it| it.0)
    }

    fn launcher(&self, hotkey: &str, claim: HotkeyClaim) -> FakeRegistration {
        self.add(("launcher", hotkey.parse().unwrap(), claim)).unwrap()
    }

    /// Who receives a press of these keys.
    fn press(&self, hotkey: &str) -> Vec<&'static str> {
        let hotkey = hotkey.parse().unwrap();
        let all = self.0.borrow().iter().filter(|it| it.1 == hotkey).map(|it| it.0).collect();
        self.exclusive_owner(hotkey).map_or(all, |owner| vec![owner])
    }

    fn pet(&self, toggle: &str, ask: &str) -> SystemHotkey<Self> {
        let mut pet = SystemHotkey::new(self.clone());
        pet.set(hotkeys(toggle, ask));
        pet
    }
}

impl<const IS_MACOS: bool> HotkeyRegistry for FakeRegistry<IS_MACOS> {
    type Registration = FakeRegistration;
    const IS_MACOS: bool = IS_MACOS;

    fn register(
        &self,
        action: HotkeyAction,
        key: Hotkey,
        how: HotkeyClaim,
    ) -> Result<FakeRegistration, HotkeyRefusal> {
        match key.key {
            Key::Pause => Err(HotkeyRefusal::NoSuchKey),
            Key::Insert => Err(HotkeyRefusal::Other("error -50".into())),
            _ => self.add((action.words().command, key, how)),
        }
    }
}

fn hotkeys(toggle: &str, ask: &str) -> Hotkeys {
    let hotkeys = Hotkeys::default().with(HotkeyAction::Toggle, toggle.parse().ok());
    hotkeys.with(HotkeyAction::Ask, ask.parse().ok())
}

#[test]
fn a_launcher_that_shares_the_default_still_hears_it() {
    let mac = Mac::default();
    let _launcher = mac.launcher("alt+space", HotkeyClaim::Shared);
    let pet = mac.pet("alt+space", "off");
    assert_eq!(mac.press("alt+space"), ["launcher", "toggle"]);
    assert_eq!(
        (pet.spare(), pet.checks()),
        (None, vec![HotkeyAction::Toggle.registered(OPTION_SPACE)])
    );
}

#[test]
fn a_refused_default_gives_way_to_a_spare_that_doctor_names() {
    let mac = Mac::default();
    let _launcher = mac.launcher("alt+space", HotkeyClaim::Exclusive);
    let pet = mac.pet("alt+space", "off");
    assert_eq!([mac.press("alt+space"), mac.press("ctrl+alt+p")], [["launcher"], ["toggle"]]);
    assert_eq!(pet.spare(), "ctrl+alt+p".parse().ok());
    let detail = "ctrl+alt+p shows and hides the pet, since alt+space is taken by another program";
    let registered = HotkeyAction::Toggle.registered(CONTROL_OPTION_P);
    assert_eq!(pet.checks(), [Diagnostic { detail: detail.into(), ..registered }]);
}

#[test]
fn the_spare_is_neither_the_ask_hotkey_nor_a_key_in_use() {
    let mac = Mac::default();
    let _launcher = mac.launcher("alt+space", HotkeyClaim::Exclusive);
    let mut pet = mac.pet("alt+space", "ctrl+alt+p");
    assert_eq!([mac.press("ctrl+alt+p"), mac.press("super+ctrl+alt+p")], [["ask"], ["toggle"]]);

    let _another = mac.launcher("super+ctrl+alt+p", HotkeyClaim::Exclusive);
    pet.register_again();
    assert_eq!((pet.spare(), pet.checks()[0].ok, pet.checks()[1].ok), (None, false, true));
}

#[test]
fn a_launcher_that_starts_later_gets_the_default_until_it_quits() {
    let mac = Mac::default();
    let mut pet = mac.pet("alt+space", "off");
    let launcher = mac.launcher("alt+space", HotkeyClaim::Exclusive);
    pet.register_again();
    assert_eq!(mac.press("ctrl+alt+p"), ["toggle"]);

    drop(launcher);
    pet.register_again();
    assert_eq!((mac.press("alt+space"), mac.press("ctrl+alt+p")), (vec!["toggle"], vec![]));
}

#[test]
fn a_key_that_the_user_chose_is_reported_and_never_replaced() {
    let mac = Mac::default();
    let _launcher = mac.launcher("ctrl+k", HotkeyClaim::Exclusive);
    for (key, cause) in [("ctrl+k", "taken"), ("pause", "doesn't have"), ("alt+insert", "-50")] {
        let pet = mac.pet(key, "off");
        let check = &pet.checks()[0];
        assert!(pet.spare().is_none() && !check.ok && check.detail.contains(cause), "{check:?}");
    }

    let windows = FakeRegistry::<false>::default();
    let _launcher = windows.launcher("alt+space", HotkeyClaim::Exclusive);
    assert_eq!(windows.pet("alt+space", "off").spare(), None);
}

#[test]
fn the_two_keys_can_be_swapped_and_turned_off() {
    let windows = FakeRegistry::<false>::default();
    let mut pet = windows.pet("f1", "f2");
    pet.set(hotkeys("f2", "f1"));
    assert_eq!([windows.press("f1"), windows.press("f2")], [["ask"], ["toggle"]]);
    pet.set(Hotkeys::default());
    assert_eq!(*windows.0.borrow(), []);
}
