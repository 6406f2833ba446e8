//! Monitors and their work areas.
//!
//! `_NET_WORKAREA` is one rectangle for the whole screen, which is wrong for all but one monitor. So
//! with several we take each monitor less the panels' own struts, or mutter's list of work areas.

use deskimp_core::model::geometry::Rect;
use deskimp_core::model::monitor::{self, Monitor, Output};
use x11rb::protocol::randr::{ConnectionExt as _, ModeFlag, ModeInfo, MonitorInfo};
use x11rb::protocol::xproto::{ConnectionExt as _, Window};

use super::display::X11Display;

pub fn read(display: &X11Display, scale: f64) -> anyhow::Result<Vec<Monitor>> {
    let screen = display.bounds_of(display.root)?;
    let listed = display.connection.randr_get_monitors(display.root, true)?.reply();
    let mut areas: Vec<(Rect, bool, Option<f64>)> = listed
        .iter()
        .flat_map(|reply| &reply.monitors)
        .filter_map(|monitor| {
            let bounds = Rect::new(
                monitor.x.into(),
                monitor.y.into(),
                monitor.width.into(),
                monitor.height.into(),
            );
            Some((bounds.intersection(screen)?, monitor.primary, refresh_rate(display, monitor)))
        })
        .collect();
    if areas.is_empty() {
        areas.push((screen, true, None));
    }

    let desktop = display
        .numbers(display.root, display.atoms._NET_CURRENT_DESKTOP)
        .first()
        .copied()
        .unwrap_or(0);
    let shared =
        rects(&display.numbers(display.root, display.atoms._NET_WORKAREA)).nth(desktop as usize);
    let mut free = mutter_work_areas(display, desktop)?;
    let struts = if free.is_empty() && (areas.len() > 1 || shared.is_none()) {
        struts(display, screen)
    } else {
        Vec::new()
    };
    if free.is_empty() && struts.is_empty() {
        free.extend(shared);
    }
    let output = |(bounds, primary, refresh_rate): (Rect, bool, _)| {
        let largest = free
            .iter()
            .filter_map(|area| area.intersection(bounds))
            .max_by_key(|area| area.size().area());
        let work_area =
            struts.iter().fold(largest.unwrap_or(bounds), |area, &strut| without(area, strut));
        Output { bounds, work_area, scale, primary, refresh_rate }
    };
    Ok(monitor::from_physical(&areas.into_iter().map(output).collect::<Vec<_>>()))
}

fn refresh_rate(display: &X11Display, monitor: &MonitorInfo) -> Option<f64> {
    let connection = &display.connection;
    let screen = connection.randr_get_screen_resources_current(display.root).ok()?.reply().ok()?;
    let (output, time) = (*monitor.outputs.first()?, screen.config_timestamp);
    let crtc = connection.randr_get_output_info(output, time).ok()?.reply().ok()?.crtc;
    let mode = connection.randr_get_crtc_info(crtc, time).ok()?.reply().ok()?.mode;
    screen.modes.iter().find(|known| known.id == mode).and_then(rate_of)
}

fn rate_of(mode: &ModeInfo) -> Option<f64> {
    let factor = |flag| if mode.mode_flags.contains(flag) { 2.0 } else { 1.0 };
    let lines =
        f64::from(mode.vtotal) * factor(ModeFlag::DOUBLE_SCAN) / factor(ModeFlag::INTERLACE);
    let dots = f64::from(mode.htotal) * lines;
    (dots > 0.0).then(|| f64::from(mode.dot_clock) / dots)
}

/// Clamps a number from another program's property to the 16 bits of an X11 coordinate.
fn coordinate(number: u32) -> i32 {
    (number as i32).clamp(i16::MIN.into(), i16::MAX.into())
}

fn rects(numbers: &[u32]) -> impl Iterator<Item = Rect> {
    numbers
        .as_chunks()
        .0
        .iter()
        .map(|four| four.map(coordinate))
        .map(|[x, y, width, height]| Rect::new(x, y, width, height))
}

fn mutter_work_areas(display: &X11Display, desktop: u32) -> anyhow::Result<Vec<Rect>> {
    let name = display
        .connection
        .intern_atom(true, format!("_GTK_WORKAREAS_D{desktop}").as_bytes())?
        .reply()?
        .atom;
    Ok(if name == x11rb::NONE {
        Vec::new()
    } else {
        rects(&display.numbers(display.root, name)).collect()
    })
}

/// The areas that panels have reserved.
fn struts(display: &X11Display, screen: Rect) -> Vec<Rect> {
    let reserved_by = |window: Window| {
        let mut numbers = display.numbers(window, display.atoms._NET_WM_STRUT_PARTIAL);
        if numbers.is_empty() {
            numbers = display.numbers(window, display.atoms._NET_WM_STRUT);
        }
        strut_rects(&numbers, screen)
    };
    display
        .numbers(display.root, display.atoms._NET_CLIENT_LIST)
        .into_iter()
        .flat_map(reserved_by)
        .collect()
}

/// Decodes a strut property. Its numbers are the depths from the left, right, top and bottom, and
/// then where each side starts and ends.
fn strut_rects(numbers: &[u32], screen: Rect) -> Vec<Rect> {
    let number = |index: usize| numbers.get(index).copied().map(coordinate);
    let side = |side: usize| {
        let depth = number(side).filter(|&depth| depth > 0)?;
        let (start, end) = (
            number(4 + 2 * side).unwrap_or(0),
            number(5 + 2 * side).unwrap_or(i16::MAX.into()) + 1,
        );
        Some(match side {
            0 => Rect::from_edges(0, start, depth, end),
            1 => Rect::from_edges(screen.width - depth, start, screen.width, end),
            2 => Rect::from_edges(start, 0, end, depth),
            _ => Rect::from_edges(start, screen.height - depth, end, screen.height),
        })
    };
    (0..4).filter_map(side).collect()
}

/// The largest part of `area` beside the strut. A strut that covers all of it belongs to a
/// neighbouring monitor, and is ignored.
fn without(area: Rect, strut: Rect) -> Rect {
    let Some(taken) = area.intersection(strut) else { return area };
    let beside = [
        Rect::from_edges(area.x, area.y, taken.x, area.bottom()),
        Rect::from_edges(taken.right(), area.y, area.right(), area.bottom()),
        Rect::from_edges(area.x, area.y, area.right(), taken.y),
        Rect::from_edges(area.x, taken.bottom(), area.right(), area.bottom()),
    ];
    beside
        .into_iter()
        .filter(|part| part.size().area() > 0)
        .max_by_key(|part| part.size().area())
        .unwrap_or(area)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_modes_rate_follows_from_its_timings() {
        let full_hd =
            ModeInfo { dot_clock: 148_500_000, htotal: 2200, vtotal: 1125, ..Default::default() };
        assert_eq!(rate_of(&full_hd), Some(60.0));
        let interlaced =
            ModeInfo { dot_clock: 74_250_000, mode_flags: ModeFlag::INTERLACE, ..full_hd };
        assert_eq!(rate_of(&interlaced), Some(60.0));
        assert_eq!(rate_of(&ModeInfo::default()), None);
    }

    #[test]
    fn a_panel_on_the_shorter_monitor_leaves_the_taller_one_whole() {
        let (short, tall) = (Rect::new(0, 0, 1000, 600), Rect::new(1000, 0, 1000, 900));
        let struts =
            strut_rects(&[0, 0, 0, 340, 0, 0, 0, 0, 0, 0, 0, 999], Rect::new(0, 0, 2000, 900));
        assert_eq!(struts.len(), 1);
        assert_eq!(without(short, struts[0]), Rect::new(0, 0, 1000, 560));
        assert_eq!(without(tall, struts[0]), tall);
    }
}
