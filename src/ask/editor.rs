//! The text that the user writes, in a prompt or a reply.

use egui::{
    Event, EventFilter, FontId, Frame, Id, Key, KeyboardShortcut, Margin, Modifiers, RichText,
    ScrollArea, Stroke, TextEdit, Ui,
};

use crate::ui::theme::{CONTROL_RADIUS, Palette};
use crate::ui::widgets;

const TEXT_SIZE: f32 = 14.0;

/// How to show the editor in one frame.
pub struct Editor<'a> {
    pub text: &'a mut String,
    pub hint: &'a str,
    pub is_enabled: bool,
    pub should_focus: bool,
}

/// What the user did in the editor in one frame.
pub struct Edit {
    pub has_changed: bool,
    /// Enter was pressed, without Shift.
    pub is_sent: bool,
}

impl Editor<'_> {
    pub fn id() -> Id {
        Id::unique("prompt")
    }

    /// Fills the room that is left in `ui`.
    pub fn show(self, ui: &mut Ui) -> Edit {
        let palette = Palette::of(ui.ctx());
        let has_keys = ui.input(|input| input.focused) && ui.memory(|it| it.has_focus(Self::id()));
        let edge = palette.well.lerp_to_gamma(palette.accent, if has_keys { 0.7 } else { 0.0 });
        let well = Frame::new()
            .fill(palette.well)
            .stroke(Stroke::new(1.0, edge))
            .corner_radius(CONTROL_RADIUS)
            .inner_margin(Margin { left: 10, right: 3, top: 8, bottom: 8 });
        well.show(ui, |ui| self.show_text(ui)).inner
    }

    fn show_text(self, ui: &mut Ui) -> Edit {
        let Self { text, hint, is_enabled, should_focus } = self;
        let id = Self::id();
        if should_focus {
            ui.memory_mut(|memory| memory.request_focus(id));
        }
        let is_sent = ui.memory(|memory| memory.has_focus(id)) && take_plain_enter(ui);
        let font = FontId::proportional(TEXT_SIZE);
        // Otherwise Esc would take the focus before the keys that came with it had been read.
        let keys = EventFilter {
            horizontal_arrows: true,
            vertical_arrows: true,
            escape: true,
            tab: false,
        };
        ui.spacing_mut().extra_text_line_spacing = 3.0;
        // A long text that the window starts with must show its cursor.
        let cursor = TextEdit::load_state(ui.ctx(), id).and_then(|it| it.cursor.char_range());
        let is_at_end = cursor.is_none_or(|it| it.primary.index.0 >= text.chars().count());
        let editor = TextEdit::multiline(text)
            .id(id)
            .font(font.clone())
            .hint_text(RichText::new(hint).font(font).color(Palette::of(ui.ctx()).faint))
            .event_filter(keys)
            .frame(Frame::NONE.inner_margin(Margin { right: 7, ..Margin::ZERO }))
            .desired_width(f32::INFINITY)
            .desired_rows(1)
            .min_size(ui.available_size())
            .return_key(KeyboardShortcut::new(Modifiers::SHIFT, Key::Enter));
        let scroll = ScrollArea::vertical()
            .min_scrolled_height(0.0)
            .auto_shrink(false)
            .stick_to_bottom(is_at_end);
        let response = scroll.show(ui, |ui| ui.add_enabled(is_enabled, editor)).inner;
        widgets::name(&response, "Prompt");
        // A click elsewhere takes the focus away, and the keys would then go nowhere.
        if is_enabled && (should_focus || ui.input(|input| input.pointer.any_released())) {
            response.request_focus();
        }
        Edit { has_changed: response.changed(), is_sent }
    }
}

/// Consumes Enter without Shift, and returns whether it was pressed. egui's own shortcuts would
/// match Shift+Enter too.
fn take_plain_enter(ui: &Ui) -> bool {
    let is_plain_enter = |event: &Event| {
        matches!(event, Event::Key { key: Key::Enter, pressed: true, repeat: false, modifiers, .. }
            if !modifiers.shift)
    };
    ui.input_mut(|input| input.events.extract_if(.., |event| is_plain_enter(event)).count() > 0)
}
