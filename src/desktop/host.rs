//! The host loop that every back end shares.
//!
//! A turn is one pass of the loop: the client gets the input that has arrived, updates the desktop
//! once, and then the loop sleeps until the earliest deadline. A back end supplies only the sleep.

use std::time::Instant;

use deskimp_core::model::input::Input;

use super::painter::Painter;
use super::{Desktop, DesktopClient, Next};

/// A window system, as the host loop drives it. An error from either method ends the loop.
pub trait Backend: Desktop {
    /// The input that has arrived since the last turn, oldest first.
    fn collect_input(&mut self, now: Instant) -> anyhow::Result<Vec<Input>>;

    /// Does the work that was left until after the client's update. Returns when the back end needs
    /// another turn for its own sake.
    fn finish_turn(&mut self, now: Instant) -> anyhow::Result<Option<Instant>>;

    /// The painter of the main pet's window, which alone may use the GPU.
    fn painter(&mut self) -> &mut Painter;
}

/// Takes one turn. A back end whose toolkit owns the loop calls this before each sleep.
pub fn take_turn(
    now: Instant,
    backend: &mut impl Backend,
    client: &mut dyn DesktopClient,
) -> anyhow::Result<Next> {
    backend.painter().tend(now);
    for input in backend.collect_input(now)? {
        client.handle(now, input);
    }
    let Next::Sleep(for_client) = client.update(now, backend) else { return Ok(Next::Quit) };
    let for_backend = backend.finish_turn(now)?;
    Ok(Next::Sleep(earliest([for_client, for_backend, backend.painter().next_turn(now)])))
}

/// Takes turns until the client quits. `sleep` returns on an event, or at the deadline if any.
#[cfg(any(not(target_os = "macos"), test))]
pub fn run<B: Backend>(
    backend: &mut B,
    client: &mut dyn DesktopClient,
    mut sleep: impl FnMut(&mut B, Option<Instant>) -> anyhow::Result<()>,
) -> anyhow::Result<()> {
    while let Next::Sleep(deadline) = take_turn(Instant::now(), backend, client)? {
        sleep(backend, deadline)?;
    }
    Ok(())
}

/// The first of these deadlines, where `None` means never.
pub fn earliest(deadlines: impl IntoIterator<Item = Option<Instant>>) -> Option<Instant> {
    deadlines.into_iter().flatten().min()
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use anyhow::ensure;
    use deskimp_core::alerts::TrayStatus;
    use deskimp_core::model::diagnostic::Diagnostic;
    use deskimp_core::model::hotkey::Hotkeys;
    use deskimp_core::model::menu::Menu;
    use deskimp_core::model::scene::{Scene, WindowId};

    use super::*;
    use crate::desktop::{OverlayOptions, Presence};

    #[derive(Default)]
    struct FakeBackend {
        inputs: Vec<Input>,
        deadline: Option<Instant>,
        is_broken: bool,
        calls: Vec<&'static str>,
        painter: Painter,
    }

    impl Backend for FakeBackend {
        fn collect_input(&mut self, _: Instant) -> anyhow::Result<Vec<Input>> {
            self.calls.push("collect");
            Ok(std::mem::take(&mut self.inputs))
        }

        fn finish_turn(&mut self, _: Instant) -> anyhow::Result<Option<Instant>> {
            self.calls.push("finish");
            ensure!(!self.is_broken, "broken");
            Ok(self.deadline)
        }

        fn painter(&mut self) -> &mut Painter {
            &mut self.painter
        }
    }

    impl Desktop for FakeBackend {
        fn present(&mut self, _: Vec<(WindowId, Scene)>) {
            self.calls.push("present");
        }
        fn follow_pointer(&mut self, _: bool) {}
        fn borrow_keyboard(&mut self, _: bool) {}
        fn set_hotkeys(&mut self, _: Hotkeys) {}
        fn set_tray_menu(&mut self, _: Menu) {}
        fn set_tray_status(&mut self, _: TrayStatus) {}
        fn set_options(&mut self, _: OverlayOptions) {}
        fn presence(&mut self, _: Instant) -> Presence {
            Presence::default()
        }
        fn renderer(&self) -> &'static str {
            "cpu"
        }
        fn checks(&self) -> Vec<Diagnostic> {
            Vec::new()
        }
    }

    /// Quits in the turn that brings it [`Input::Closed`].
    #[derive(Default)]
    struct FakeClient {
        inputs: Vec<Input>,
        deadline: Option<Instant>,
    }

    impl DesktopClient for FakeClient {
        fn handle(&mut self, _: Instant, input: Input) {
            self.inputs.push(input);
        }

        fn update(&mut self, _: Instant, desktop: &mut dyn Desktop) -> Next {
            if matches!(self.inputs.last(), Some(Input::Closed)) {
                return Next::Quit;
            }
            desktop.present(Vec::new());
            Next::Sleep(self.deadline)
        }

        fn finish(&mut self) {}
    }

    #[test]
    fn input_arrives_in_order_before_the_update_and_quitting_ends_the_loop() {
        let (mut backend, mut client) = (FakeBackend::default(), FakeClient::default());
        let sleep = |backend: &mut FakeBackend, _| {
            backend.calls.push("sleep");
            backend.inputs = vec![Input::PointerLeft, Input::Closed];
            Ok(())
        };
        run(&mut backend, &mut client, sleep).unwrap();
        assert_eq!(backend.calls, ["collect", "present", "finish", "sleep", "collect"]);
        assert!(matches!(client.inputs[..], [Input::PointerLeft, Input::Closed]));
    }

    #[test]
    fn the_loop_sleeps_until_the_earlier_deadline() {
        let now = Instant::now();
        let [soon, late] = [1, 2].map(|seconds| Some(now + Duration::from_secs(seconds)));
        for (for_client, for_backend, expected) in
            [(None, None, None), (late, None, late), (late, soon, soon), (soon, late, soon)]
        {
            let mut backend = FakeBackend { deadline: for_backend, ..FakeBackend::default() };
            let mut client = FakeClient { deadline: for_client, ..FakeClient::default() };
            let next = take_turn(now, &mut backend, &mut client).unwrap();
            assert!(matches!(next, Next::Sleep(deadline) if deadline == expected));
        }
    }

    #[test]
    fn a_back_ends_error_ends_the_loop() {
        let mut backend = FakeBackend { is_broken: true, ..FakeBackend::default() };
        let ended = run(&mut backend, &mut FakeClient::default(), |_, _| panic!("it slept"));
        assert_eq!(ended.unwrap_err().to_string(), "broken");
    }
}
