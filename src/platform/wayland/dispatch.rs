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
