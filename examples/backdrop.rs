//! A scene behind a wgpu window of one's own: `cargo run --release --example backdrop [SCENE]`.
//! Of noisedrift it needs only the `wgpu` feature.

use std::error::Error;
use std::sync::Arc;
use std::time::Instant;

use noisedrift::{Renderer, Scene, View, wgpu};
use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::window::{Window, WindowId};

struct Graphics {
    surface: wgpu::Surface<'static>,
    config: wgpu::SurfaceConfiguration,
    device: wgpu::Device,
    queue: wgpu::Queue,
    renderer: Renderer,
    window: Arc<Window>,
}

impl Graphics {
    fn open(events: &ActiveEventLoop) -> Result<Self, Box<dyn Error>> {
        let window = Arc::new(events.create_window(Window::default_attributes().with_title("backdrop"))?);
        let instance =
            wgpu::Instance::new(wgpu::InstanceDescriptor::new_with_display_handle_from_env(Box::new(window.clone())));
        let surface = instance.create_surface(window.clone())?;
        let options = wgpu::RequestAdapterOptions { compatible_surface: Some(&surface), ..Default::default() };
        let adapter = pollster::block_on(instance.request_adapter(&options))?;
        let (device, queue) = pollster::block_on(adapter.request_device(&Default::default()))?;
        let mut config = surface.get_default_config(&adapter, 0, 0).ok_or("the adapter cannot present here")?;
        config.present_mode = wgpu::PresentMode::Fifo;
        Ok(Self { renderer: Renderer::new(&device)?, surface, config, device, queue, window })
    }

    fn draw(&mut self, scene: &Scene, seconds: f64) -> Result<(), Box<dyn Error>> {
        let (width, height) = self.window.inner_size().into();
        // A minimised window may have no size.
        let Ok(view) = View::new(width, height) else { return Ok(()) };
        if (self.config.width, self.config.height) != (width, height) {
            (self.config.width, self.config.height) = (width, height);
            self.surface.configure(&self.device, &self.config);
        }
        self.window.request_redraw();
        let wgpu::CurrentSurfaceTexture::Success(frame) = self.surface.get_current_texture() else {
            // So that the next frame configures it again.
            self.config.width = 0;
            return Ok(());
        };
        let mut encoder = self.device.create_command_encoder(&Default::default());
        self.renderer.draw(&mut encoder, scene, seconds, view, &frame.texture)?;
        // Your own passes go here, and load the texture instead of clearing it.
        self.queue.submit([encoder.finish()]);
        self.queue.present(frame);
        Ok(())
    }
}

struct App {
    scene: Scene,
    started: Instant,
    graphics: Option<Graphics>,
    outcome: Result<(), Box<dyn Error>>,
}

impl ApplicationHandler for App {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        self.outcome = Graphics::open(events).map(|graphics| self.graphics = Some(graphics));
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        match (event, &mut self.graphics) {
            (WindowEvent::CloseRequested, _) => events.exit(),
            (WindowEvent::RedrawRequested, Some(graphics)) => {
                self.outcome = graphics.draw(&self.scene, self.started.elapsed().as_secs_f64());
            }
            _ => {}
        }
    }

    fn about_to_wait(&mut self, events: &ActiveEventLoop) {
        if self.outcome.is_err() {
            events.exit();
        }
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.graphics = None;
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let scene = Scene::built_in(&std::env::args().nth(1).unwrap_or("silk".into()))?;
    let mut app = App { scene, started: Instant::now(), graphics: None, outcome: Ok(()) };
    EventLoop::new()?.run_app(&mut app)?;
    app.outcome
}
