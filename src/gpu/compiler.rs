//! Compiling a scene's pipelines while frames go on.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::Gpu;
use crate::error::Result;
use crate::render::{Kernel, Pipelines};
use crate::scene::Scene;
use crate::system::quarantine::Marker;
use crate::system::threads::Task;

/// A compilation that takes longer than this may have hung, and no longer holds up other looks.
const LONGEST_TURN: Duration = Duration::from_secs(10);

struct Compilation {
    task: Task<()>,
    look: Arc<str>,
    started: Instant,
}

/// Compiles one scene at a time.
#[derive(Default)]
pub struct Compiler {
    running: Vec<Compilation>,
}

impl Compiler {
    /// Whether the scene's look, and its fields if there is a `kernel`, are compiled. If not, ask again.
    pub fn prepare(&mut self, gpu: &Gpu, scene: &Arc<Scene>, kernel: Option<Kernel>) -> Result<bool> {
        self.running.extract_if(.., |it| it.task.is_finished()).try_for_each(|finished| finished.task.wait())?;
        if gpu.pipelines.is_prepared(scene, kernel) {
            return Ok(true);
        }
        // OpenGL has one context. A frame would wait for it just as long, and wgpu gives up after 6 s.
        if gpu.adapter.get_info().backend == wgpu::Backend::Gl {
            compile(&gpu.pipelines, scene, kernel);
            return Ok(true);
        }
        if self.running.iter().all(|it| it.look != scene.look.source && it.started.elapsed() > LONGEST_TURN) {
            let (pipelines, look, scene) = (gpu.pipelines.clone(), scene.look.source.clone(), scene.clone());
            let work = move || {
                compile(&pipelines, &scene, kernel);
                Ok(())
            };
            self.running.push(Compilation { task: Task::start("compile", work)?, look, started: Instant::now() });
        }
        Ok(false)
    }
}

fn compile(pipelines: &Pipelines, scene: &Scene, kernel: Option<Kernel>) {
    // A driver's compiler can crash on a user's look.
    let _marker = (!scene.look.is_built_in).then(|| Marker::first_use(&scene.look.source));
    pipelines.prepare(scene, kernel);
}
