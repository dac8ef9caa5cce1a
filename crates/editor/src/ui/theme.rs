//! Colours, fonts and spacing.

use eframe::egui::epaint::text::{FontInsert, FontPriority, InsertFontFamily};
use eframe::egui::{
    Color32, Context, CornerRadius, FontData, FontFamily, FontId, Frame, Margin, RichText, Stroke, TextStyle,
    Theme, vec2,
};
use lucide_icons::{Icon, LUCIDE_FONT_BYTES};

pub(super) const BAR: Color32 = Color32::from_rgb(24, 27, 33);
pub(super) const PANEL: Color32 = Color32::from_rgb(33, 37, 45);
pub(super) const RAISED: Color32 = Color32::from_rgb(47, 53, 64);
pub(super) const HOVERED: Color32 = Color32::from_rgb(62, 70, 84);
pub(super) const TEXT: Color32 = Color32::from_rgb(222, 226, 234);
pub(super) const FAINT: Color32 = Color32::from_rgb(150, 159, 175);
pub(super) const ACCENT: Color32 = Color32::from_rgb(255, 190, 74);
pub(super) const CHOSEN: Color32 = Color32::from_rgb(88, 69, 36);
pub(super) const DANGER: Color32 = Color32::from_rgb(255, 112, 102);
pub(super) const LINK: Color32 = Color32::from_rgb(110, 204, 255);
pub(super) const GOOD: Color32 = Color32::from_rgb(130, 214, 130);

const ICONS: &str = "icons";

pub(super) fn install(context: &Context) {
    // A family of their own, as the default fonts use some of the same code points.
    let family = InsertFontFamily { family: FontFamily::Name(ICONS.into()), priority: FontPriority::Highest };
    context.add_font(FontInsert::new(ICONS, FontData::from_static(LUCIDE_FONT_BYTES), vec![family]));
    context.set_theme(Theme::Dark);
    context.style_mut_of(Theme::Dark, |style| {
        let sizes = [
            (TextStyle::Body, 13.5),
            (TextStyle::Button, 13.5),
            (TextStyle::Small, 11.5),
            (TextStyle::Heading, 17.0),
        ];
        style.text_styles.extend(sizes.map(|(style, size)| (style, FontId::proportional(size))));
        let spacing = &mut style.spacing;
        (spacing.item_spacing, spacing.button_padding) = (vec2(6.0, 6.0), vec2(8.0, 4.0));
        (spacing.interact_size.y, spacing.combo_height) = (24.0, 360.0);
        style.interaction.selectable_labels = false;

        let visuals = &mut style.visuals;
        (visuals.panel_fill, visuals.window_fill, visuals.extreme_bg_color) = (PANEL, PANEL, BAR);
        (visuals.weak_text_color, visuals.warn_fg_color, visuals.error_fg_color) =
            (Some(FAINT), ACCENT, DANGER);
        (visuals.selection.bg_fill, visuals.selection.stroke) = (CHOSEN, Stroke::new(1.0, ACCENT));
        (visuals.window_stroke, visuals.hyperlink_color) = (Stroke::new(1.0, HOVERED), LINK);
        let widgets = &mut visuals.widgets;
        for (widget, fill, text) in [
            (&mut widgets.noninteractive, PANEL, TEXT),
            (&mut widgets.inactive, RAISED, TEXT),
            (&mut widgets.hovered, HOVERED, Color32::WHITE),
            (&mut widgets.active, HOVERED, Color32::WHITE),
            (&mut widgets.open, HOVERED, Color32::WHITE),
        ] {
            (widget.bg_fill, widget.weak_bg_fill, widget.fg_stroke.color) = (fill, fill, text);
            (widget.corner_radius, widget.expansion, widget.bg_stroke) =
                (CornerRadius::same(4), 0.0, Stroke::NONE);
        }
        widgets.noninteractive.bg_stroke = Stroke::new(1.0, RAISED);
    });
}

pub(super) fn icon_font(size: f32) -> FontId {
    FontId::new(size, FontFamily::Name(ICONS.into()))
}

pub(super) fn icon(icon: Icon) -> RichText {
    RichText::new(icon.unicode()).font(icon_font(15.0))
}

pub(super) fn bar() -> Frame {
    Frame::new().fill(BAR).inner_margin(Margin::symmetric(8, 4))
}

pub(super) fn strip() -> Frame {
    Frame::new().fill(BAR).inner_margin(5)
}

pub(super) fn panel() -> Frame {
    Frame::new().fill(PANEL).inner_margin(8)
}

/// For what floats over the view.
pub(super) fn card() -> Frame {
    Frame::new().fill(BAR.gamma_multiply(0.93)).corner_radius(6).inner_margin(Margin::symmetric(10, 7))
}

/// A bright colour that is always the same for the same text, and never that of grass.
pub(crate) fn colour_of(text: &str) -> Color32 {
    let hash = text.bytes().fold(7u32, |hash, byte| hash.wrapping_mul(31).wrapping_add(byte.into()));
    let hue = (0.5 + 0.55 * hash.wrapping_mul(0x9e37_79b9) as f32 / u32::MAX as f32).fract();
    eframe::egui::ecolor::Hsva::new(hue, 0.8, 1.0, 1.0).into()
}
