//! Screen readers, by AccessKit. egui describes its panels only while one is listening.

use std::sync::mpsc::{Receiver, Sender, channel};

use egui::accesskit::{ActionHandler, ActionRequest, ActivationHandler, DeactivationHandler, TreeUpdate};
use egui_winit::accesskit_winit::Adapter;
use winit::event_loop::ActiveEventLoop;
use winit::window::Window;

enum Request {
    Begin,
    Act(ActionRequest),
    End,
}

/// It is called on the platform's own thread.
#[derive(Clone)]
struct Relay(Sender<Request>);

impl ActivationHandler for Relay {
    fn request_initial_tree(&mut self) -> Option<TreeUpdate> {
        // The tree is sent with the next frame.
        self.0.send(Request::Begin).ok().and(None)
    }
}

impl ActionHandler for Relay {
    fn do_action(&mut self, request: ActionRequest) {
        let _ = self.0.send(Request::Act(request));
    }
}

impl DeactivationHandler for Relay {
    fn deactivate_accessibility(&mut self) {
        let _ = self.0.send(Request::End);
    }
}

pub struct Accessibility(Receiver<Request>);

impl Accessibility {
    /// `window` must not have been shown yet. Where a desktop has shown it all the same, there is none.
    pub fn attach(events: &ActiveEventLoop, window: &Window, input: &mut egui_winit::State) -> Self {
        let (sender, requests) = channel();
        let relay = Relay(sender);
        input.accesskit = (window.is_visible() != Some(true))
            .then(|| Adapter::with_direct_handlers(events, window, relay.clone(), relay.clone(), relay));
        Self(requests)
    }

    pub fn pass_on(&self, input: &mut egui_winit::State) {
        for request in self.0.try_iter() {
            match request {
                Request::Begin => input.egui_ctx().enable_accesskit(),
                Request::Act(request) => input.on_accesskit_action_request(request),
                Request::End => input.egui_ctx().disable_accesskit(),
            }
        }
    }
}
