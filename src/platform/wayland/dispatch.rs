//! Wayland's event handlers, without their long signatures.

/// Implements `Dispatch` with a body that names the receiver, the object, the event and the data.
macro_rules! on_event {
    ($state:ty: $object:ty, $data:ty, |$receiver:pat_param, $proxy:pat_param, $event:pat_param, $value:pat_param| $body:expr) => {
        const _: () = {
            use smithay_client_toolkit::reexports::client::{Connection, Dispatch, Proxy, QueueHandle};
            impl Dispatch<$object, $data> for $state {
                fn event(
                    $receiver: &mut Self,
                    $proxy: &$object,
                    $event: <$object as Proxy>::Event,
                    $value: &$data,
                    _: &Connection,
                    _: &QueueHandle<Self>,
                ) {
                    $body
                }
            }
        };
    };
}
pub(super) use on_event;

/// Keeps the fields `registry` and `outputs` up to date, and passes new globals to any other handlers. Nothing is told
/// of a change, so the outputs must be read afresh after every batch of events.
macro_rules! track_outputs {
    ($state:ty $(, $handler:ty)*) => {
        const _: () = {
            use smithay_client_toolkit::output::{OutputHandler, OutputState};
            use smithay_client_toolkit::reexports::client::protocol::wl_output::WlOutput;
            use smithay_client_toolkit::reexports::client::{Connection, QueueHandle};
            use smithay_client_toolkit::registry::{ProvidesRegistryState, RegistryState};

            impl OutputHandler for $state {
                fn output_state(&mut self) -> &mut OutputState {
                    &mut self.outputs
                }

                fn new_output(&mut self, _: &Connection, _: &QueueHandle<Self>, _: WlOutput) {}
                fn update_output(&mut self, _: &Connection, _: &QueueHandle<Self>, _: WlOutput) {}
                fn output_destroyed(&mut self, _: &Connection, _: &QueueHandle<Self>, _: WlOutput) {}
            }

            impl ProvidesRegistryState for $state {
                fn registry(&mut self) -> &mut RegistryState {
                    &mut self.registry
                }

                smithay_client_toolkit::registry_handlers![OutputState $(, $handler)*];
            }

            smithay_client_toolkit::delegate_output!($state);
            smithay_client_toolkit::delegate_registry!($state);
        };
    };
}
pub(super) use track_outputs;
