//! The trial of one renderer: whether it starts, and what it puts on the screen.

use std::thread;
use std::time::Duration;

use anyhow::{Context, bail, ensure};
use deskimp_core::model::diagnostic::Topic;
use deskimp_core::model::geometry::{Point, Rect};
use deskimp_core::protocol::Request;
use image::RgbImage;

use super::pet::{PATIENCE, TestPet};
use super::scratch_home::ScratchHome;
use super::{Findings, pattern, poll};
use crate::desktop::self_test::{self as system, NotTried};
use crate::render::Edges;

/// Where the pet is tried, in quarters of the work area. The pointer, the user's own pet or a moving
/// picture may spoil one place.
const PLACES: [(i32, i32); 3] = [(1, 1), (3, 1), (2, 3)];
/// How far around the pet's cell the screen is read. Some compositors don't say where panels are.
const MARGIN: i32 = 64;
/// Time for a compositor to fade a window out.
const TIME_TO_LEAVE: Duration = Duration::from_millis(300);
const TIME_TO_APPEAR: Duration = Duration::from_secs(4);

pub fn draw(home: &ScratchHome, findings: &Findings, renderer: &str) -> anyhow::Result<()> {
    let pet = TestPet::start(home, renderer)?;
    findings.pass(&format!("{renderer} renderer"), wait_for_renderer(&pet, renderer)?);
    let pixels = compare_pixels(home, &pet)?;
    // The CPU takes over if a frame fails, and its pixels must not count for the GPU.
    wait_for_renderer(&pet, renderer)?;
    findings.pass(&format!("{renderer} pixels"), pixels);
    pet.quit()
}

/// Returns the renderer's description. The CPU draws while a GPU's driver is starting.
fn wait_for_renderer(pet: &TestPet, renderer: &str) -> anyhow::Result<String> {
    let mut detail = String::new();
    let started = poll(PATIENCE, || {
        detail = pet.check(&Topic::Renderer)?.context("the pet names no renderer")?.detail;
        ensure!(!detail.contains("wgpu failed"), "the pet fell back to the {detail}");
        Ok(detail.strip_prefix(&format!("{renderer}: ")).map(str::to_owned))
    })?;
    started.with_context(|| format!("it did not start within {} s ({detail})", PATIENCE.as_secs()))
}

fn compare_pixels(home: &ScratchHome, pet: &TestPet) -> anyhow::Result<String> {
    let unreadable =
        |error: anyhow::Error| NotTried(format!("the screen can't be read: {error:#}"));
    let mut reader = system::screen_reader(&home.paths.home).map_err(unreadable)?;
    let mut read = |area| anyhow::Ok(reader(area).map_err(unreadable)?);
    let has_compositor = pet.check(&Topic::Compositor)?.is_none_or(|check| check.ok);
    let edges = if has_compositor { Edges::Blended } else { Edges::CutOut };
    let mut faults = Vec::new();
    for place in PLACES {
        match compare_at(pet, place, edges, &mut read)? {
            Ok(likeness) => return Ok(likeness),
            Err(fault) => faults.push(fault),
        }
    }
    faults.dedup();
    bail!("in {} places, {}", PLACES.len(), faults.join("; "))
}

/// Reads one place without the pet and with it. The inner result is that of the comparison.
fn compare_at(
    pet: &TestPet,
    (across, down): (i32, i32),
    edges: Edges,
    read: &mut dyn FnMut(Rect) -> anyhow::Result<RgbImage>,
) -> anyhow::Result<Result<String, String>> {
    pet.send(&Request::Hide)?;
    thread::sleep(TIME_TO_LEAVE);
    let status = pet.status()?;
    let within = status.work_area.context("the monitor has gone")?;
    let x = within.x + within.width * across / 4 - status.size / 2;
    let y = within.y + within.height * down / 4 - status.height / 2;
    let cell = Rect::new(x, y, status.size, status.height).slid_into(within);
    let area = cell.grown(MARGIN).intersection(within).context("the monitor is too small")?;
    let behind = read(area)?;
    let Point { x, y } = cell.origin();
    pet.send(&Request::Move { x, y })?;
    pet.send(&Request::Show)?;
    let mut outcome = Err(String::new());
    poll(TIME_TO_APPEAR, || {
        outcome = pattern::compare(&behind, &read(area)?, area, cell, edges);
        Ok(outcome.is_ok().then_some(()))
    })?;
    Ok(outcome)
}
