//! How our windows look: the cards' colours, applied to egui's own widgets too.

use deskimp_core::activity::State;
use deskimp_paint::theme as cards;
use egui::style::{HandleShape, ScrollAnimation, WidgetVisuals};
use egui::{
    Color32, Context, FontId, Id, Margin, Shadow, Stroke, Style, TextStyle, Theme, ThemePreference,
    vec2,
};

use super::fonts;
use crate::desktop::app_window;

pub const RADIUS: u8 = 10;
pub const CONTROL_RADIUS: u8 = 8;
pub const SMALL_CONTROL_HEIGHT: f32 = 28.0;
pub const CONTROL_HEIGHT: f32 = 32.0;

/// The windows' colours in the current theme.
#[derive(Debug, Clone, Copy)]
pub struct Palette {
    pub window: Color32,
    pub card: Color32,
    /// For controls on a card, and for what the pointer is over.
    pub raised: Color32,
    /// A sunken area on a card.
    pub well: Color32,
    /// A card's plain button.
    pub button: Color32,
    /// A card's outline.
    pub edge: Color32,
    pub border: Color32,
    pub text: Color32,
    pub faint: Color32,
    pub accent: Color32,
    pub on_accent: Color32,
    /// The accent, made readable as text.
    pub accent_text: Color32,
    /// Behind what is selected.
    pub accent_soft: Color32,
    /// The mark of a thread that needs the user.
    pub waiting: Color32,
    pub good: Color32,
    pub warn: Color32,
    pub bad: Color32,
}

impl Palette {
    pub fn of(context: &Context) -> Self {
        Self::new(context.theme())
    }

    fn new(theme: Theme) -> Self {
        let is_dark = theme == Theme::Dark;
        let cards = cards::Theme::new(is_dark);
        let colour = |[red, green, blue, _]: cards::Colour| Color32::from_rgb(red, green, blue);
        let either = |light, dark| colour(if is_dark { dark } else { light });
        let (card, accent) = (colour(cards.background), colour(cards.accent));
        Self {
            window: either([244, 242, 249, 255], [26, 24, 33, 255]),
            card,
            raised: either([235, 232, 243, 255], [53, 50, 66, 255]),
            well: colour(cards.well),
            button: colour(cards::mixed(cards.background, cards.border, 0.55)),
            edge: colour(cards.border),
            border: colour(cards.border).lerp_to_gamma(card, 0.25),
            text: colour(cards.text),
            faint: colour(cards.faint_text).lerp_to_gamma(colour(cards.text), 0.1),
            accent,
            on_accent: colour(cards.on_accent),
            accent_text: either(cards.accent, [182, 162, 255, 255]),
            accent_soft: card.lerp_to_gamma(accent, if is_dark { 0.24 } else { 0.13 }),
            waiting: colour(cards.state(State::Waiting)),
            good: colour(cards.state_text(State::Review)),
            warn: colour(cards.state_text(State::Waiting)),
            bad: colour(cards.state_text(State::Failed)),
        }
    }
}

pub fn bold(size: f32) -> FontId {
    FontId::new(size, fonts::bold_family())
}

/// Whether to hold animations still, according to the setting or else the system.
pub fn reduced_motion(context: &Context) -> bool {
    let setting = context.data(|data| data.get_temp::<Option<bool>>(motion_id())).flatten();
    setting.unwrap_or_else(|| app_window::system_reduces_motion(context))
}

/// Applies the settings for the theme and for motion. `None` follows the system.
pub fn prefer(context: &Context, dark: Option<bool>, reduced_motion: Option<bool>) {
    let theme = dark.map(Theme::from_dark_mode);
    context.set_theme(theme.map_or(ThemePreference::System, ThemePreference::from));
    context.data_mut(|data| data.insert_temp(motion_id(), reduced_motion));
    context.request_repaint();
}

/// Sets egui's light and dark styles.
pub fn install(context: &Context) {
    context.options_mut(|options| options.fallback_theme = Theme::Light);
    for theme in [Theme::Light, Theme::Dark] {
        context.style_mut_of(theme, |style| {
            set_sizes(style);
            set_colours(style, Palette::new(theme));
        });
    }
    context.on_begin_pass("motion", std::sync::Arc::new(|ui| set_animation_time(ui.ctx())));
}

fn motion_id() -> Id {
    Id::unique("reduced motion")
}

fn set_animation_time(context: &Context) {
    let (time, scrolling) = match reduced_motion(context) {
        true => (0.0, ScrollAnimation::none()),
        false => (0.12, ScrollAnimation::default()),
    };
    if context.global_style().animation_time != time {
        context.all_styles_mut(|style| {
            (style.animation_time, style.scroll_animation) = (time, scrolling)
        });
    }
}

fn set_sizes(style: &mut Style) {
    style.text_styles.extend([
        (TextStyle::Small, FontId::proportional(12.0)),
        (TextStyle::Body, FontId::proportional(14.0)),
        (TextStyle::Button, FontId::proportional(14.0)),
        (TextStyle::Heading, bold(20.0)),
    ]);
    style.interaction.selectable_labels = false;
    let spacing = &mut style.spacing;
    spacing.item_spacing = vec2(8.0, 8.0);
    spacing.button_padding = vec2(14.0, 6.0);
    spacing.interact_size = vec2(40.0, CONTROL_HEIGHT);
    spacing.menu_margin = Margin::same(6);
    spacing.window_margin = Margin::same(20);
    spacing.slider_width = 200.0;
    spacing.slider_rail_height = 6.0;
}

fn set_colours(style: &mut Style, palette: Palette) {
    let visuals = &mut style.visuals;
    let line = Stroke::new(1.0, palette.border);
    let widget = |fill, bg_stroke| WidgetVisuals {
        bg_fill: fill,
        weak_bg_fill: fill,
        bg_stroke,
        corner_radius: CONTROL_RADIUS.into(),
        fg_stroke: Stroke::new(1.5, palette.text),
        expansion: 0.0,
    };
    visuals.widgets.noninteractive = widget(palette.card, line);
    visuals.widgets.inactive =
        WidgetVisuals { bg_fill: palette.border, ..widget(palette.card, line) };
    visuals.widgets.hovered = widget(palette.raised, Stroke::new(1.0, palette.faint));
    // egui gives this look to the focused widget too.
    visuals.widgets.active = widget(palette.accent_soft, Stroke::new(2.0, palette.accent_text));
    visuals.widgets.open = widget(palette.raised, line);
    visuals.selection.bg_fill = palette.card.lerp_to_gamma(palette.accent, 0.3);
    visuals.selection.stroke = Stroke::new(2.0, palette.accent_text);
    visuals.weak_text_color = Some(palette.faint);
    visuals.hyperlink_color = palette.accent_text;
    (visuals.warn_fg_color, visuals.error_fg_color) = (palette.warn, palette.bad);
    (visuals.panel_fill, visuals.window_fill) = (palette.window, palette.card);
    (visuals.faint_bg_color, visuals.extreme_bg_color) = (palette.raised, palette.raised);
    visuals.text_edit_bg_color = Some(palette.card);
    visuals.window_stroke = line;
    (visuals.window_corner_radius, visuals.menu_corner_radius) = (RADIUS.into(), RADIUS.into());
    let shadow =
        Shadow { offset: [0, 4], blur: 16, spread: 0, color: Color32::from_black_alpha(40) };
    (visuals.window_shadow, visuals.popup_shadow) = (shadow, shadow);
    visuals.slider_trailing_fill = true;
    visuals.handle_shape = HandleShape::Circle;
    visuals.text_cursor.stroke = Stroke::new(2.0, palette.accent_text);
    // A blinking cursor would keep an untouched window drawing.
    visuals.text_cursor.blink = false;
}
