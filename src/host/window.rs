//! The ordinary window: winit's events in, paced frames out.

use std::sync::Arc;
use std::time::{Duration, Instant};

use winit::application::ApplicationHandler;
use winit::dpi::{LogicalSize, PhysicalSize, Size};
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::window::{Fullscreen, Window, WindowAttributes, WindowId};

use super::awake::Awake;
use super::screen::{Keeper, Screen, Setup};
use super::{desktop, monitors};
use crate::engine::{SceneCommand, State};
use crate::error::{Context, Error, Result};
use crate::render::View;
use crate::system::{files, interrupt};
use crate::timing::Pacer;
use crate::ui::overlay::Overlay;
use crate::ui::{self, Action, Keys, Panels};

/// A signal does not wake the event loop.
const LONGEST_SLEEP: Duration = Duration::from_millis(250);

pub struct WindowOptions {
    pub size: Option<[u32; 2]>,
    pub fullscreen: bool,
    pub monitor: Option<String>,
    /// Which panels start open.
    pub panels: Panels,
    pub duration: Option<Duration>,
    pub setup: Setup,
}

/// Returns when the window closes.
pub fn run(events: EventLoop<()>, state: &mut State, options: WindowOptions) -> Result<()> {
    let mut app = App { state, options, open: None, outcome: Ok(()) };
    desktop::naming_a_lost_display(|| events.run_app(&mut app).context(desktop::ENDED).and(app.outcome.clone()))
}

struct App<'a> {
    state: &'a mut State,
    options: WindowOptions,
    open: Option<(Keeper, OpenWindow)>,
    outcome: Result<()>,
}

struct OpenWindow {
    _awake: Option<Awake>,
    input: egui_winit::State,
    window: Arc<Window>,
    overlay: Overlay,
    panels: Panels,
    pacer: Pacer,
    end: Option<Instant>,
    /// A redraw has been requested and has not come. On Wayland a hidden window's never does.
    awaiting_redraw: bool,
    /// The screen shows something other than the picture alone, or nothing.
    damaged: bool,
}

impl App<'_> {
    fn fail(&mut self, events: &ActiveEventLoop, error: Error) {
        self.outcome = Err(error);
        events.exit();
    }
}

impl ApplicationHandler for App<'_> {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        if self.open.is_none() {
            match OpenWindow::new(events, self.state, &mut self.options) {
                Ok(open) => self.open = Some(open),
                Err(error) => self.fail(events, error),
            }
        }
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some((keeper, open)) = &mut self.open else { return };
        match event {
            WindowEvent::CloseRequested | WindowEvent::Destroyed => events.exit(),
            WindowEvent::RedrawRequested => {
                if let Err(error) = open.redraw(events, keeper, self.state) {
                    self.fail(events, error);
                }
            }
            WindowEvent::DroppedFile(path) => self.state.direct(Instant::now(), SceneCommand::for_dropped(path)),
            event => drop(open.input.on_window_event(&open.window, &event)),
        }
    }

    fn about_to_wait(&mut self, events: &ActiveEventLoop) {
        let Some((_, open)) = &mut self.open else { return };
        let now = Instant::now();
        if open.end.is_some_and(|end| now >= end) || interrupt::is_requested() {
            return events.exit();
        }
        if now >= open.pacer.deadline() && !open.awaiting_redraw {
            open.awaiting_redraw = true;
            open.window.request_redraw();
        }
        let next_frame = (!open.awaiting_redraw).then(|| open.pacer.deadline());
        let next = next_frame.into_iter().chain(open.end).fold(now + LONGEST_SLEEP, Instant::min);
        events.set_control_flow(ControlFlow::WaitUntil(next));
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        // Surfaces must go while the connection to the display is still there.
        self.open = None;
    }
}

fn attributes(events: &ActiveEventLoop, options: &WindowOptions) -> Result<WindowAttributes> {
    let monitor = options.monitor.as_deref().map(|wanted| monitors::choose(events, wanted)).transpose()?;
    let asked: Option<Size> = options.size.map(|size| PhysicalSize::<u32>::from(size).into());
    // Where no window manager makes a window full screen, as in a kiosk, its size has to.
    let filled = monitor.clone().or(events.primary_monitor()).or(events.available_monitors().next());
    let filling = filled.filter(|_| options.fullscreen).map(|monitor| monitor.size().into());
    let mut attributes = Window::default_attributes()
        .with_title("noisedrift")
        .with_inner_size(asked.or(filling).unwrap_or(LogicalSize::new(1280, 720).into()));
    attributes.position = monitor.as_ref().map(|monitor| monitor.position().into());
    Ok(attributes.with_fullscreen(options.fullscreen.then_some(Fullscreen::Borderless(monitor))))
}

fn save_chart(state: &State) -> Result<Option<String>> {
    let Some(talk) = &state.talk else { return Ok(None) };
    let folder = files::unused_among_pictures("chart", "");
    ui::talk::save_chart(&talk.findings.ladder, &talk.findings.machine, &folder)?;
    Ok(Some(format!("Saved the chart in {}", folder.display())))
}

impl OpenWindow {
    fn new(events: &ActiveEventLoop, state: &mut State, options: &mut WindowOptions) -> Result<(Keeper, Self)> {
        let window = Arc::new(events.create_window(attributes(events, options)?).context("cannot open a window")?);
        let is_talk = state.talk.is_some();
        if is_talk {
            options.panels.keys = Keys::Talk;
        }
        let mut keeper = Keeper::new(window.clone(), options.setup);
        keeper.with_screen(state, Instant::now(), |screen, state| {
            screen.renderer.warm_up(state);
            Ok(())
        })?;
        if options.panels.settings {
            state.gallery.refresh(&state.director.library);
        }
        let input = egui_winit::State::new(
            ui::new_context(),
            egui::ViewportId::ROOT,
            &window,
            Some(window.scale_factor() as f32),
            None,
            None,
        );
        let now = Instant::now();
        let open = Self {
            _awake: is_talk.then(|| Awake::keep(&window)),
            input,
            window,
            overlay: Overlay::default(),
            panels: std::mem::take(&mut options.panels),
            pacer: Pacer::new(now),
            end: options.duration.map(|duration| now + duration),
            awaiting_redraw: false,
            damaged: true,
        };
        Ok((keeper, open))
    }

    fn redraw(&mut self, events: &ActiveEventLoop, keeper: &mut Keeper, state: &mut State) -> Result<()> {
        // A redraw that we did not ask for means that the desktop has lost the window's contents.
        self.damaged |= !std::mem::take(&mut self.awaiting_redraw);
        let now = Instant::now();
        let Some(due) = self.pacer.begin_frame(now, state.quality().fps) else { return Ok(()) };
        let size: [u32; 2] = self.window.inner_size().into();
        if size.contains(&0) {
            return Ok(());
        }
        keeper.with_screen(state, now, |screen, state| {
            self.frame(events, state, screen, due, size)?;
            state.statistics.count_frame(now, state.quality().fps, screen.renderer.pane.kind);
            Ok(())
        })
    }

    fn frame(
        &mut self,
        events: &ActiveEventLoop,
        state: &mut State,
        screen: &mut Screen,
        due: Instant,
        size: [u32; 2],
    ) -> Result<()> {
        for action in self.run_panels(state, screen, due) {
            let is_fullscreen = self.window.fullscreen().is_some();
            match action {
                Action::Engine(command) => screen.renderer.apply(state, due, command),
                Action::ToggleTimings => self.panels.timings ^= true,
                Action::ToggleSettings => {
                    self.panels.settings ^= true;
                    state.gallery.refresh(&state.director.library);
                }
                Action::ToggleHelp => self.panels.help ^= true,
                Action::ToggleFullscreen => {
                    self.window.set_fullscreen((!is_fullscreen).then_some(Fullscreen::Borderless(None)))
                }
                Action::EnterFullscreen if is_fullscreen => {}
                Action::EnterFullscreen => self.window.set_fullscreen(Some(Fullscreen::Borderless(None))),
                Action::SaveChart => state.announce_outcome(due, save_chart(state)),
                Action::Escape if self.panels.help => self.panels.help = false,
                Action::Escape if self.panels.settings => self.panels.settings = false,
                Action::Escape if is_fullscreen => self.window.set_fullscreen(None),
                Action::Escape | Action::Quit => events.exit(),
            }
        }
        let has_overlay = !self.overlay.primitives.is_empty();
        let is_blank = state.talk.as_ref().is_some_and(|talk| talk.is_blank);
        let is_fresh = screen.advance(state, due, View::whole(size))?;
        if is_blank {
            screen.present_black(size)?;
        } else if is_fresh || has_overlay || self.damaged {
            screen.present(size, &self.overlay)?;
        }
        self.damaged = has_overlay || is_blank;
        Ok(())
    }

    /// Lays out the overlay, and returns what keys and clicks have asked for since the last frame.
    fn run_panels(&mut self, state: &State, screen: &Screen, now: Instant) -> Vec<Action> {
        let context = self.input.egui_ctx().clone();
        let mut input = self.input.take_egui_input(&self.window);
        let mut actions = Vec::new();
        if !context.text_edit_focused() {
            input.events.retain(|event| match *event {
                egui::Event::Key { key, pressed, repeat, modifiers, .. } if !(modifiers.command || modifiers.alt) => {
                    let Some(action) = self.panels.keys.action_for(key) else { return true };
                    actions.extend((pressed && !repeat).then_some(action));
                    false
                }
                _ => true,
            });
        }
        let status = screen.renderer.status(state);
        let mut output = context.run_ui(input, |ui| {
            if self.panels.keys == Keys::Talk {
                ui.ctx().set_cursor_icon(egui::CursorIcon::None);
            }
            let (talk, notice) = (state.talk.as_ref(), state.notice(now));
            actions.extend(self.panels.show(ui.ctx(), &status, || state.scene_status(), talk, notice))
        });
        self.overlay.update(&context, &mut output);
        self.input.handle_platform_output(&self.window, output.platform_output);
        actions
    }
}
