//! Which window shows which Scene, and what happens when one can't be drawn. All back ends use this.
//!
//! A window is opened when it first gets a Scene. Without a Scene, a menu's window is closed, and any
//! other is only hidden, so that it shows again at once.
//!
//! Drawing can fail for a while, as when displays change. So a failed draw does not end the pet: it is
//! logged once, the other windows are still drawn, and the next turn tries again. (A failure of the
//! GPU alone never gets here, since the painter then draws with the CPU.)

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::time::{Duration, Instant};

use deskimp_core::model::scene::{Layer, PetId, Scene, WindowId};

use super::RendererChoice;

/// The main pet's own window. It exists from the start, so that a renderer can be reported.
pub const MAIN_WINDOW: WindowId = WindowId { pet: PetId::MAIN, layer: Layer::Pet };

/// The longest wait before a failed draw is tried again. A still pet has no next frame of its own.
const RETRY_INTERVAL: Duration = Duration::from_secs(2);

/// What a [`WindowSet`] needs from a back end. Dropping a window closes it.
pub trait WindowSystem {
    type Window;

    /// Makes a hidden window.
    fn open(&mut self, id: WindowId, renderer: RendererChoice) -> anyhow::Result<Self::Window>;

    /// Places, draws and shows the window. It is called in every turn, so it must skip what has not
    /// changed. After an error, the next call must draw again.
    fn show(
        &mut self,
        id: WindowId,
        window: &mut Self::Window,
        scene: &Scene,
    ) -> anyhow::Result<()>;

    /// Hides the window, which may be hidden already.
    fn hide(&mut self, window: &mut Self::Window);

    /// Whether the display is still there. It is asked only after a draw has failed.
    fn is_connected(&self) -> bool {
        true
    }
}

/// A back end's open windows, by pet and layer.
pub struct WindowSet<W> {
    /// Always contains [`MAIN_WINDOW`].
    windows: BTreeMap<WindowId, W>,
    /// The renderer for the main pet's window.
    renderer: RendererChoice,
    /// Whether a draw failed in the last call to [`Self::present`].
    is_failing: bool,
}

impl<W> WindowSet<W> {
    /// `main` is the window for [`MAIN_WINDOW`], opened with `renderer`.
    pub fn new(main: W, renderer: RendererChoice) -> Self {
        Self { windows: BTreeMap::from([(MAIN_WINDOW, main)]), renderer, is_failing: false }
    }

    /// Shows exactly these Scenes. It fails only if the display has gone.
    pub fn present(
        &mut self,
        system: &mut impl WindowSystem<Window = W>,
        scenes: &[(WindowId, Scene)],
    ) -> anyhow::Result<()> {
        let is_wanted = |id: WindowId| scenes.iter().any(|&(wanted, _)| wanted == id);
        self.windows.retain(|&id, _| is_wanted(id) || !is_menu(id));
        for (_, window) in self.iter_mut().filter(|&(id, _)| !is_wanted(id)) {
            system.hide(window);
        }
        let mut failure = None;
        for (id, scene) in scenes {
            failure = failure.or(self.show(system, *id, scene).err());
        }
        let was_failing = std::mem::replace(&mut self.is_failing, failure.is_some());
        match failure {
            Some(error) if !system.is_connected() => return Err(error),
            Some(error) if !was_failing => tracing::warn!("cannot draw a window: {error:#}"),
            _ => {}
        }
        Ok(())
    }

    /// When the next turn is needed, if a draw has failed.
    pub fn next_retry(&self, now: Instant) -> Option<Instant> {
        self.is_failing.then(|| now + RETRY_INTERVAL)
    }

    /// The window for [`MAIN_WINDOW`].
    pub fn main(&self) -> &W {
        &self.windows[&MAIN_WINDOW]
    }

    /// The window for [`MAIN_WINDOW`].
    pub fn main_mut(&mut self) -> &mut W {
        self.windows.get_mut(&MAIN_WINDOW).expect("the main window is never closed")
    }

    /// Every open window, hidden or not. Each pet's come lowest first.
    #[cfg(any(unix, test))]
    pub fn iter(&self) -> impl Iterator<Item = (WindowId, &W)> {
        self.windows.iter().map(|(&id, window)| (id, window))
    }

    /// Every open window, hidden or not. Each pet's come lowest first.
    pub fn iter_mut(&mut self) -> impl Iterator<Item = (WindowId, &mut W)> {
        self.windows.iter_mut().map(|(&id, window)| (id, window))
    }

    fn show(
        &mut self,
        system: &mut impl WindowSystem<Window = W>,
        id: WindowId,
        scene: &Scene,
    ) -> anyhow::Result<()> {
        // The CPU draws a still picture sooner than a swapchain is made, and a further pet in far
        // less memory than a swapchain takes.
        let renderer = if id == MAIN_WINDOW { self.renderer } else { RendererChoice::Cpu };
        let window = match self.windows.entry(id) {
            Entry::Occupied(open) => open.into_mut(),
            Entry::Vacant(slot) => slot.insert(system.open(id, renderer)?),
        };
        system.show(id, window, scene)
    }
}

/// Whether this window shows a level of the pop-up menu.
pub fn is_menu(id: WindowId) -> bool {
    matches!(id.layer, Layer::Menu(_))
}

#[cfg(test)]
mod tests {
    use anyhow::ensure;
    use deskimp_core::model::geometry::Rect;

    use super::*;

    const CARDS: WindowId = WindowId { layer: Layer::Cards, ..MAIN_WINDOW };
    const MENU: WindowId = WindowId { layer: Layer::Menu(0), ..MAIN_WINDOW };
    const SECOND_PET: WindowId = WindowId { pet: PetId(1), ..MAIN_WINDOW };

    /// Its windows are the `x` of the Scene that they show.
    #[derive(Default)]
    struct FakeWindowSystem {
        opened: Vec<(WindowId, RendererChoice)>,
        cannot_open: Option<WindowId>,
        cannot_draw: Option<WindowId>,
        is_gone: bool,
    }

    impl WindowSystem for FakeWindowSystem {
        type Window = Option<i32>;

        fn open(&mut self, id: WindowId, renderer: RendererChoice) -> anyhow::Result<Option<i32>> {
            ensure!(self.cannot_open != Some(id), "cannot open");
            self.opened.push((id, renderer));
            Ok(None)
        }

        fn show(
            &mut self,
            id: WindowId,
            window: &mut Option<i32>,
            scene: &Scene,
        ) -> anyhow::Result<()> {
            ensure!(self.cannot_draw != Some(id), "cannot draw");
            *window = Some(scene.bounds.x);
            Ok(())
        }

        fn hide(&mut self, window: &mut Option<i32>) {
            *window = None;
        }

        fn is_connected(&self) -> bool {
            !self.is_gone
        }
    }

    /// Gives each window a Scene whose `x` is its index here.
    fn scenes(ids: &[WindowId]) -> Vec<(WindowId, Scene)> {
        let scene = |x| Scene::new(Rect::new(x, 0, 1, 1), Vec::new());
        ids.iter().copied().zip((0..).map(scene)).collect()
    }

    fn contents(set: &WindowSet<Option<i32>>) -> Vec<(WindowId, Option<i32>)> {
        set.iter().map(|(id, window)| (id, *window)).collect()
    }

    #[test]
    fn each_pet_has_its_own_windows_and_only_the_main_one_uses_the_gpu() {
        let (mut set, mut system) =
            (WindowSet::new(None, RendererChoice::Gpu), FakeWindowSystem::default());
        set.present(&mut system, &scenes(&[MAIN_WINDOW, SECOND_PET, CARDS])).unwrap();
        assert_eq!(
            contents(&set),
            [(MAIN_WINDOW, Some(0)), (CARDS, Some(2)), (SECOND_PET, Some(1))]
        );
        assert_eq!(
            system.opened,
            [(SECOND_PET, RendererChoice::Cpu), (CARDS, RendererChoice::Cpu)]
        );
    }

    #[test]
    fn without_a_scene_a_menu_is_closed_and_other_windows_are_kept_hidden() {
        let (mut set, mut system) =
            (WindowSet::new(None, RendererChoice::Cpu), FakeWindowSystem::default());
        let all = scenes(&[MAIN_WINDOW, CARDS, MENU]);
        set.present(&mut system, &all).unwrap();
        set.present(&mut system, &[]).unwrap();
        assert_eq!(contents(&set), [(MAIN_WINDOW, None), (CARDS, None)]);
        set.present(&mut system, &all).unwrap();
        assert_eq!(
            system.opened.iter().map(|&(id, _)| id).collect::<Vec<_>>(),
            [CARDS, MENU, MENU]
        );
    }

    #[test]
    fn a_failure_spares_the_other_windows_and_is_tried_again() {
        let (now, all) = (Instant::now(), scenes(&[MAIN_WINDOW, CARDS, MENU]));
        let mut set = WindowSet::new(None, RendererChoice::Cpu);
        let (cannot_draw, cannot_open) = (Some(MAIN_WINDOW), Some(CARDS));
        let mut system = FakeWindowSystem { cannot_draw, cannot_open, ..Default::default() };
        set.present(&mut system, &all).unwrap();
        assert_eq!(contents(&set), [(MAIN_WINDOW, None), (MENU, Some(2))]);
        assert_eq!(set.next_retry(now), Some(now + RETRY_INTERVAL));

        set.present(&mut FakeWindowSystem::default(), &all).unwrap();
        assert_eq!(contents(&set), [(MAIN_WINDOW, Some(0)), (CARDS, Some(1)), (MENU, Some(2))]);
        assert_eq!(set.next_retry(now), None);
    }

    #[test]
    fn a_failure_is_an_error_once_the_display_has_gone() {
        let cannot_draw = Some(MAIN_WINDOW);
        let mut system = FakeWindowSystem { cannot_draw, is_gone: true, ..Default::default() };
        let mut set = WindowSet::new(None, RendererChoice::Cpu);
        let error = set.present(&mut system, &scenes(&[MAIN_WINDOW])).unwrap_err();
        assert_eq!(error.to_string(), "cannot draw");
    }
}
