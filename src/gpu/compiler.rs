//! Compiling a scene's pipelines while frames go on.

use std::sync::Arc;

use super::Gpu;
use crate::error::Result;
use crate::render::{Kernel, Pipelines};
use crate::scene::Scene;
use crate::system::quarantine::Marker;
use crate::system::threads::Task;

/// One scene at a time.
#[derive(Default)]
pub struct Compiler {
    running: Option<Task<()>>,
}

impl Compiler {
    /// Whether the scene's look, and its fields if there is a `kernel`, are compiled. If not, ask again.
    pub fn prepare(&mut self, gpu: &Gpu, scene: &Arc<Scene>, kernel: Option<Kernel>) -> Result<bool> {
        if let Some(finished) = self.running.take_if(|task| task.is_finished()) {
            finished.wait()?;
        }
        if gpu.pipelines.is_prepared(scene, kernel) {
            return Ok(true);
        }
        // OpenGL has one context. A frame would wait for it just as long, and wgpu gives up after 6 s.
        if gpu.adapter.get_info().backend == wgpu::Backend::Gl {
            compile(&gpu.pipelines, scene, kernel);
            return Ok(true);
        }
        if self.running.is_none() {
            let (pipelines, scene) = (gpu.pipelines.clone(), scene.clone());
            let work = move || {
                compile(&pipelines, &scene, kernel);
                Ok(())
            };
            self.running = Some(Task::start("compile", work)?);
        }
        Ok(false)
    }
}

fn compile(pipelines: &Pipelines, scene: &Scene, kernel: Option<Kernel>) {
    // A driver's compiler can crash on a user's look.
    let _marker = (!scene.look.is_built_in).then(|| Marker::first_use(&scene.look.source));
    pipelines.prepare(scene, kernel);
}
