//! Writing in the window that a card's Reply opens.

use super::{Desk, WindowUnderTest, wait_for};

impl Desk {
    /// After a click on Reply, types this text, sends it and waits for the window to close, which it
    /// does once the text has arrived.
    #[track_caller]
    pub fn send_reply(&self, text: &str) {
        let window = self.type_reply(text);
        self.xdotool("key Return");
        wait_for("the reply window closes", || window.controls().is_empty());
    }

    /// After a click on Reply, waits for the window and types this text, without sending it.
    #[track_caller]
    pub fn type_reply(&self, text: &str) -> WindowUnderTest {
        let window = self.attach();
        wait_for("the text has the focus", || window.wait_for("Prompt").focused);
        self.type_text(text);
        wait_for("the text is in the window", || window.wait_for("Prompt").text == text);
        window
    }
}
