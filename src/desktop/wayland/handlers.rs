//! The handlers that smithay-client-toolkit requires, and the input devices that come and go with
//! seats.
//!
//! Most handlers are empty because the state behind them is read once a turn.

use smithay_client_toolkit::compositor::CompositorHandler;
use smithay_client_toolkit::output::{OutputHandler, OutputState};
use smithay_client_toolkit::registry::{ProvidesRegistryState, RegistryState};
use smithay_client_toolkit::seat::pointer::{PointerData, ThemeSpec, ThemedPointer};
use smithay_client_toolkit::seat::{Capability, SeatHandler, SeatState};
use smithay_client_toolkit::shm::{Shm, ShmHandler};
use smithay_client_toolkit::{delegate_dispatch2, delegate_registry, registry_handlers};
use wayland_client::protocol::wl_keyboard::WlKeyboard;
use wayland_client::protocol::wl_output::{Transform, WlOutput};
use wayland_client::protocol::wl_seat::WlSeat;
use wayland_client::protocol::wl_surface::WlSurface;
use wayland_client::{Connection, Proxy, QueueHandle};

use super::display::WaylandDisplay;
use super::keyboard::KeyboardData;
use super::session::WaylandSession;

type SessionQueue = QueueHandle<WaylandSession>;

/// The pointers and keyboards of all seats.
pub struct SeatDevices {
    pub pointers: Vec<ThemedPointer>,
    keyboards: Vec<(WlSeat, WlKeyboard)>,
    state: SeatState,
}

impl SeatDevices {
    pub fn new(display: &WaylandDisplay) -> Self {
        let state = SeatState::new(&display.globals, &display.queue);
        Self { pointers: Vec::new(), keyboards: Vec::new(), state }
    }
}

impl SeatHandler for WaylandSession {
    fn seat_state(&mut self) -> &mut SeatState {
        &mut self.seats.state
    }

    fn new_seat(&mut self, _: &Connection, _: &SessionQueue, _: WlSeat) {}

    fn new_capability(
        &mut self,
        _: &Connection,
        queue: &SessionQueue,
        seat: WlSeat,
        device: Capability,
    ) {
        if device == Capability::Keyboard {
            self.seats
                .keyboards
                .push((seat.clone(), seat.get_keyboard(queue, KeyboardData::default())));
        } else if device == Capability::Pointer {
            let (shm, cursor) =
                (self.display.shm.wl_shm(), self.display.compositor.create_surface(queue));
            let pointer = self.seats.state.get_pointer_with_theme::<_, ()>(
                queue,
                &seat,
                shm,
                cursor,
                ThemeSpec::System,
            );
            self.seats.pointers.extend(pointer);
        }
    }

    fn remove_capability(
        &mut self,
        _: &Connection,
        _: &SessionQueue,
        seat: WlSeat,
        device: Capability,
    ) {
        if device == Capability::Keyboard {
            let gone = self.seats.keyboards.extract_if(.., |(owner, _)| *owner == seat);
            // Before version 3 a keyboard can't be given back.
            gone.filter(|(_, keyboard)| keyboard.version() >= 3)
                .for_each(|(_, keyboard)| keyboard.release());
        } else if device == Capability::Pointer {
            self.seats.pointers.retain(|themed| {
                themed.pointer().data::<PointerData<()>>().is_some_and(|data| *data.seat() != seat)
            });
            self.lose_pointer();
        }
    }

    fn remove_seat(&mut self, connection: &Connection, queue: &SessionQueue, seat: WlSeat) {
        for device in [Capability::Keyboard, Capability::Pointer] {
            self.remove_capability(connection, queue, seat.clone(), device);
        }
    }
}

impl OutputHandler for WaylandSession {
    fn output_state(&mut self) -> &mut OutputState {
        &mut self.outputs
    }

    fn new_output(&mut self, _: &Connection, _: &SessionQueue, _: WlOutput) {}

    fn update_output(&mut self, _: &Connection, _: &SessionQueue, _: WlOutput) {}

    fn output_destroyed(&mut self, _: &Connection, _: &SessionQueue, _: WlOutput) {}
}

/// Only the cursor's surface sends these events, and the toolkit handles it.
impl CompositorHandler for WaylandSession {
    fn scale_factor_changed(&mut self, _: &Connection, _: &SessionQueue, _: &WlSurface, _: i32) {}

    fn transform_changed(&mut self, _: &Connection, _: &SessionQueue, _: &WlSurface, _: Transform) {
    }

    fn frame(&mut self, _: &Connection, _: &SessionQueue, _: &WlSurface, _: u32) {}

    fn surface_enter(&mut self, _: &Connection, _: &SessionQueue, _: &WlSurface, _: &WlOutput) {}

    fn surface_leave(&mut self, _: &Connection, _: &SessionQueue, _: &WlSurface, _: &WlOutput) {}
}

impl ShmHandler for WaylandSession {
    fn shm_state(&mut self) -> &mut Shm {
        &mut self.display.shm
    }
}

impl ProvidesRegistryState for WaylandSession {
    fn registry(&mut self) -> &mut RegistryState {
        &mut self.registry
    }

    registry_handlers![OutputState, SeatState];
}

delegate_registry!(WaylandSession);
delegate_dispatch2!(WaylandSession);
