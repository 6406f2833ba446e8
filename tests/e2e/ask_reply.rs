//! The reply window, with the test at the pet's end of its channel.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::process::Child;
use std::time::Duration;

use deskimp_core::model::geometry::{Point, Rect};
use serde_json::{Value, json};
use testkit::desktop::{Desk, WindowUnderTest, until, wait_for};
use testkit::screen::{BACKDROP, BOUNDS};

crate::on_both_desktops!(
    only_what_is_typed_is_sent_and_it_stays_until_it_has_arrived,
    it_has_round_corners_and_a_shadow,
);
crate::once!(
    the_text_outlasts_the_pet_and_one_press_of_escape,
    it_takes_the_keys_and_its_shape_on_a_plain_desktop,
);

const QUESTION: &str = "Should refunds round half to even too?";
/// The cards' background in the light theme.
const CARD: [u8; 3] = [253, 252, 255];

/// A reply window's process, and the pet's end of its channel.
struct StandInPet {
    window: Child,
    channel: BufReader<UnixStream>,
}

impl StandInPet {
    fn open_reply(desk: &Desk) -> Self {
        let (ours, theirs) = UnixStream::pair().unwrap();
        ours.set_read_timeout(Some(Duration::from_secs(30))).unwrap();
        let window = desk.home.deskimp(&["reply-window"]).stdin(OwnedFd::from(theirs)).spawn();
        let pet = Self { window: window.unwrap(), channel: BufReader::new(ours) };
        let heading = json!({"agent": "codex", "title": "Migrate the invoices",
            "origin": "Codex · billing", "quote": QUESTION, "is_question": false});
        pet.say(json!({"heading": heading, "beside": null, "within": null}));
        pet
    }

    fn say(&self, message: Value) {
        writeln!(self.channel.get_ref(), "{message}").unwrap();
    }

    /// The window's next text, or `None` once it has closed.
    fn hear(&mut self) -> Option<String> {
        let line = (&mut self.channel).lines().next()?;
        Some(serde_json::from_str(&line.unwrap()).unwrap())
    }

    fn exit_code(&mut self) -> Option<i32> {
        until("the window ends", || self.window.try_wait().unwrap()).code()
    }
}

impl Drop for StandInPet {
    fn drop(&mut self) {
        let _ = self.window.kill();
        let _ = self.window.wait();
    }
}

fn wait_for_keys(window: &WindowUnderTest) {
    wait_for("the text has the keys", || window.is_active() && window.wait_for("Prompt").focused);
}

fn only_what_is_typed_is_sent_and_it_stays_until_it_has_arrived(desk: Desk) {
    desk.home.write(".local/state/deskimp/ask/old.draft", "a draft");
    desk.home.write(".local/state/deskimp/ask/last.sent", "the last prompt");
    let mut pet = StandInPet::open_reply(&desk);
    let reply = desk.type_reply("");
    for text in ["Migrate the invoices", "Codex · billing", QUESTION] {
        reply.wait_for(text);
    }
    let buttons = reply.controls().into_iter().filter(|control| control.role == "button");
    let mut buttons: Vec<_> = buttons.map(|button| button.name).collect();
    buttons.sort();
    assert_eq!(buttons, ["Close", "Send"]);
    // A program that the window started would get its standard input.
    let input = fs::read_link(format!("/proc/{}/fd/0", pet.window.id()));
    assert_eq!(input.unwrap().to_str(), Some("/dev/null"));

    let mut prompt = desk.open(&["ask", "approve"]);
    desk.home.run(&["ask", "it all"]);
    wait_for("the prompt has both", || prompt.wait_for("Prompt").text == "approve\nit all");
    wait_for_keys(&prompt);
    desk.xdotool("key Escape");
    assert_eq!(prompt.exit_code(), Some(0), "{}", prompt.log());
    assert!(desk.home.fail(&["reply-window"], 1).contains("only the pet can open a reply"));

    wait_for_keys(&reply);
    desk.xdotool("key Up");
    desk.type_text("Yes, \"all\"");
    desk.xdotool("key shift+Return x Return");
    let text = "Yes, \"all\"\nx";
    assert_eq!(pet.hear().unwrap(), text);
    reply.wait_for("Sending to Codex…");
    pet.say(json!({"Err": "That thread has closed"}));
    reply.wait_for("That thread has closed.");
    wait_for_keys(&reply);
    desk.xdotool("key y Return");
    assert_eq!(pet.hear().unwrap(), format!("{text}y"));
    pet.say(json!({"Ok": null}));
    assert_eq!((pet.exit_code(), pet.hear()), (Some(0), None));
}

fn the_text_outlasts_the_pet_and_one_press_of_escape(desk: Desk) {
    let mut pet = StandInPet::open_reply(&desk);
    let reply = desk.type_reply("Go on");
    pet.channel.get_ref().shutdown(std::net::Shutdown::Both).unwrap();
    reply.wait_for_text("The pet has closed, so this can’t be sent");
    assert!(!reply.wait_for("Send").enabled);
    desk.xdotool("key Return Escape");
    reply.wait_for_text("Close again to discard it");
    assert_eq!(reply.wait_for("Prompt").text, "Go on");
    desk.xdotool("key Escape");
    assert_eq!(pet.exit_code(), Some(0));
}

/// Waits for the window's face, and returns where it is without its border.
fn face(desk: &Desk) -> Rect {
    let find = || desk.screen.extent(BOUNDS, |pixel| pixel == CARD);
    until("the window is drawn", || find().filter(|face| face.width == 458 && face.height > 200))
}

fn it_has_round_corners_and_a_shadow(desk: Desk) {
    let _pet = StandInPet::open_reply(&desk);
    wait_for("the shadow shows below the window, and around its corner", || {
        let face = face(&desk);
        let is_shadow = |x, y| {
            let pixel = desk.screen.pixel(Point::new(x, y));
            let is_dimmed = |(&it, backdrop): (&u8, u8)| it.abs_diff(backdrop) <= 52;
            pixel != BACKDROP && pixel.iter().zip(BACKDROP).all(is_dimmed)
        };
        is_shadow(face.center().x, face.bottom() + 2) && is_shadow(face.x, face.bottom() - 1)
    });
}

/// There is no compositor, and the window manager gives a new window no focus of its own accord.
fn it_takes_the_keys_and_its_shape_on_a_plain_desktop(mut desk: Desk) {
    let settings = "<focus><focusNew>no</focusNew></focus>";
    let settings =
        format!("<openbox_config xmlns='http://openbox.org/3.4/rc'>{settings}</openbox_config>");
    desk.home.write(".config/openbox/rc.xml", settings);
    desk.as_x11().manager.as_ref().unwrap().signal("USR2");
    desk.as_x11().compositor = None;
    wait_for("the compositor has gone", || !desk.screen.is_owned("_NET_WM_CM_S0"));

    let mut pet = StandInPet::open_reply(&desk);
    desk.type_reply("Go on");
    wait_for("nothing shows around the window, or in its corner", || {
        let face = face(&desk);
        let outside = [Point::new(face.center().x, face.bottom() + 2), face.origin()];
        outside.iter().all(|&point| desk.screen.pixel(point) == BACKDROP)
    });
    desk.xdotool("key Return");
    assert_eq!(pet.hear().unwrap(), "Go on");
}
