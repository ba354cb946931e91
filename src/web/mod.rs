//! The WebAssembly part of the web page. The controls, the frame loop and the worker are scripts in `web/`.

mod processor;
mod screen;

use std::sync::Arc;

use wasm_bindgen::prelude::*;
use web_time::Instant;

use crate::error::Error;
use crate::frame::{Frame, View, key_interval};
use crate::render;
use crate::scene::colour::linear_levels;
use crate::scene::{DEFAULT_SCENE, NO_FILES, Palette, Scene};
use crate::timing::flashes::{Flashes, grid_of};
use crate::timing::{Governor, KeyUse, Work};

impl From<Error> for JsValue {
    fn from(error: Error) -> Self {
        JsError::new(&error.to_string()).into()
    }
}

/// A scene whose look compiles.
#[wasm_bindgen]
pub struct PageScene(Arc<Scene>);

#[wasm_bindgen]
impl PageScene {
    /// An empty fragment is the default scene.
    #[wasm_bindgen(constructor)]
    pub fn new(fragment: &str) -> Result<Self, Error> {
        let scene = Scene::from_fragment(if fragment.is_empty() { DEFAULT_SCENE } else { fragment })?;
        if !scene.look.is_built_in {
            render::check(&scene.look)?;
        }
        Ok(Self(scene.into()))
    }

    pub fn names() -> Vec<String> {
        Scene::gallery_names().map(String::from).collect()
    }

    /// Where to get the program, if the build was told.
    pub fn home() -> Option<String> {
        option_env!("NOISEDRIFT_HOME").map(String::from)
    }

    pub fn palettes() -> Vec<String> {
        Palette::built_in_names().map(String::from).collect()
    }

    pub fn name(&self) -> String {
        self.0.name.clone()
    }

    pub fn description(&self) -> String {
        self.0.description.chars().take(200).collect()
    }

    pub fn has_own_look(&self) -> bool {
        !self.0.look.is_built_in
    }

    /// The fields of a flight are maps, which make no picture without its look.
    pub fn is_flight(&self) -> bool {
        self.0.camera.is_some()
    }

    /// `None` if no sky lights it.
    pub fn hour(&self) -> Option<f64> {
        self.0.active_sky().and(self.0.sky_at(self.0.start)).map(|sky| sky.hour)
    }

    pub fn with_hour(&self, hour: f64) -> Self {
        Self(Scene::clone(&self.0).with_hour(hour).into())
    }

    pub fn copy(&self) -> Self {
        Self(self.0.clone())
    }

    pub fn with_palette(&self, name: &str) -> Result<Self, Error> {
        Ok(Self(Scene::clone(&self.0).with_palette(Palette::find(name, NO_FILES)?).into()))
    }

    /// The link fragment of a scene that starts where this one is after `seconds`.
    pub fn fragment(&self, seconds: f64) -> String {
        self.0.starting_at(seconds).to_fragment()
    }
}

impl PageScene {
    fn frame(&self, seconds: f64, width: u32, height: u32) -> Frame {
        Frame::new(self.0.clone(), seconds, View::whole([width.max(1), height.max(1)]))
    }
}

/// Counts the flashes in pictures that the CPU has coloured. A `Screen` counts its own.
#[wasm_bindgen]
#[derive(Default)]
pub struct FlashCounter(Flashes);

#[wasm_bindgen]
impl FlashCounter {
    #[wasm_bindgen(constructor)]
    pub fn new() -> Self {
        Self::default()
    }

    /// Whether these RGBA pixels may be shown now.
    pub fn admits(&mut self, pixels: &[u8], width: u32, height: u32) -> bool {
        let decoded = linear_levels().map(|light| light as f32);
        let light_at = |x: usize, y: usize| {
            std::array::from_fn(|channel| decoded[usize::from(pixels[4 * (y * width as usize + x) + channel])])
        };
        self.0.admit(Instant::now(), &grid_of([width, height], light_at))
    }
}

/// The governor, as the page's scripts call it.
#[wasm_bindgen]
pub struct PageGovernor(Governor);

#[wasm_bindgen]
impl PageGovernor {
    #[wasm_bindgen(constructor)]
    pub fn new(fps: f64) -> Self {
        let mut governor = Governor::new(fps, 1.0);
        governor.key_use = KeyUse::WhenOverloaded;
        Self(governor)
    }

    /// Whether WebGPU should make this scene's frames from key frames, at this size.
    pub fn uses_keys(&mut self, scene: &PageScene, width: u32, height: u32) -> bool {
        let interval = key_interval(&scene.0, &scene.0.look, View::whole([width, height]), Default::default());
        self.0.needs.keys_a_second = interval.map(|interval| scene.0.speed / interval);
        self.0.uses_keys()
    }

    pub fn observe(&mut self, draw_ms: f64) {
        self.0.observe(Instant::now(), Work { draw_ms, key_ms: 0.0, present_ms: 0.0 });
    }

    pub fn scale(&self) -> f64 {
        self.0.quality().scale
    }

    pub fn fps(&self) -> f64 {
        self.0.quality().fps
    }
}
