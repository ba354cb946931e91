//! Colouring fields with a scene's look.

use std::ops::Range;

use bytemuck::Zeroable;
use wgpu::{CommandEncoder, TextureFormat, TextureView};

use super::atmosphere::Atmosphere;
use super::between::{Between, Key, WarpLayout, locate_in_keys, warp_tiles};
use super::depth::{DepthInputs, draft_size, drawn_draft_size};
use super::effects::{Bloom, Streamlines, threads_per_segment};
use super::objects::Uniform;
use super::palette_texture::PaletteTexture;
use super::pass::{HITS, LIGHT, PICTURE, Pass, USAGE, slot};
use super::passes::{Binding, Passes, Resource, buffer, texture};
use super::uniforms::Uniforms;
use super::{FieldTexture, Objects, PassStamps, Pipelines};
use crate::frame::{Frame, Framing};
use crate::scene::Look;

/// How far a picture is taken.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Form {
    /// Linear light, for the finishing step to fade, enlarge and dither.
    Light,
    /// Dithered sRGB bytes. Where nothing would come between look and finish, they are one pass.
    Finished,
}

impl Form {
    pub fn of(picture: &TextureView) -> Self {
        if picture.texture().format() == LIGHT { Self::Light } else { Self::Finished }
    }

    pub fn format(self) -> TextureFormat {
        if self == Self::Light { LIGHT } else { PICTURE }
    }
}

/// A picture on the device, in either form.
#[derive(Clone, Copy)]
pub struct Painted<'a> {
    pub texture: &'a TextureView,
    pub framing: Framing,
}

/// What a picture is made from.
#[derive(Clone, Copy)]
pub enum Source<'a> {
    Fields(&'a FieldTexture),
    /// The key frames before and after it.
    Keys([&'a Key; 2]),
}

pub struct Painter {
    pipelines: Pipelines,
    is_software: bool,
    uniforms: Uniform,
    /// For a device that takes no immediate data.
    between: Option<Uniform>,
    palette: Option<PaletteTexture>,
    nearest: wgpu::Sampler,
    bilinear: wgpu::Sampler,
    passes: Passes,
    streamlines: Streamlines,
    bloom: Bloom,
    depth: Option<DepthInputs>,
    atmosphere: Option<Atmosphere>,
    draft: Option<TextureView>,
    hits: Option<TextureView>,
    /// For a look that is run over its draft's keys, and reads no fields.
    no_fields: Option<FieldTexture>,
    /// Light on its way to being a finished picture of more pixels.
    coarse: Option<TextureView>,
    picture: Option<TextureView>,
    framing: Framing,
}

impl Painter {
    pub fn new(pipelines: &Pipelines) -> Self {
        Self {
            pipelines: pipelines.clone(),
            is_software: pipelines.device.adapter_info().device_type == wgpu::DeviceType::Cpu,
            uniforms: Uniform::new(&pipelines.device, "frame", size_of::<Uniforms>()),
            between: (!pipelines.has_immediates)
                .then(|| Uniform::new(&pipelines.device, "between", size_of::<Between>())),
            palette: None,
            nearest: pipelines
                .device
                .maker()
                .create_sampler(&wgpu::SamplerDescriptor { label: Some("nearest"), ..Default::default() }),
            bilinear: pipelines.device.bilinear_sampler(),
            passes: Passes::new(pipelines, Look::plain()),
            streamlines: Streamlines::default(),
            bloom: Bloom::default(),
            depth: None,
            atmosphere: None,
            draft: None,
            hits: None,
            no_fields: None,
            coarse: None,
            picture: None,
            framing: Framing::whole([0; 2]),
        }
    }

    /// The last picture recorded.
    pub fn picture(&self) -> Option<Painted<'_>> {
        self.picture.as_ref().map(|texture| Painted { texture, framing: self.framing })
    }

    pub fn record(
        &mut self,
        encoder: &mut CommandEncoder,
        frame: &Frame,
        source: Source,
        form: Form,
        stamps: PassStamps,
    ) -> Painted<'_> {
        let device = self.pipelines.device.clone();
        let size = if form == Form::Light { frame.drawn.size } else { frame.view.size };
        self.framing = if form == Form::Light { frame.framing() } else { Framing::whole(size) };
        let picture = device.sized_texture(&mut self.picture, "picture", size, form.format(), USAGE).clone();
        let is_enlarged = self.framing != frame.framing();
        self.coarse.take_if(|_| !is_enlarged);
        let drawn = match is_enlarged {
            true => device.sized_texture(&mut self.coarse, "coarse picture", frame.drawn.size, LIGHT, USAGE).clone(),
            false => picture.clone(),
        };
        self.add_passes(encoder, frame, source, &drawn);
        if is_enlarged {
            let bindings = [self.uniforms(), texture(slot::LIGHT_IN, &drawn), texture(slot::PICTURE, &picture)];
            self.passes.add(Pass::Enlarge, &bindings, size);
        }
        self.passes.record(encoder, stamps);
        Painted { texture: self.picture.insert(picture), framing: self.framing }
    }

    /// Prepares to draw a key frame into `target`, and returns the number of steps that this takes.
    pub(super) fn plan_key(
        &mut self,
        encoder: &mut CommandEncoder,
        frame: &Frame,
        fields: &FieldTexture,
        target: &TextureView,
        bands: u32,
    ) -> usize {
        self.passes.fewest_bands = bands;
        self.add_passes(encoder, frame, Source::Fields(fields), target);
        self.passes.close()
    }

    pub(super) fn record_steps(&self, encoder: &mut CommandEncoder, steps: Range<usize>, stamps: PassStamps) {
        self.passes.record_steps(encoder, steps, stamps);
    }

    fn uniforms(&self) -> Binding {
        buffer(slot::UNIFORMS, &self.uniforms.buffer)
    }

    fn write_uniforms(
        &mut self,
        encoder: &mut CommandEncoder,
        frame: &Frame,
        source: Source,
        threads_per_segment: u32,
    ) {
        let Source::Keys(keys) = source else {
            let uniforms = Uniforms::new(frame, threads_per_segment, WarpLayout::zeroed());
            return self.uniforms.write(encoder, bytemuck::bytes_of(&uniforms));
        };
        let (between, warp) = locate_in_keys(frame, keys);
        match &mut self.between {
            Some(uniform) => uniform.write(encoder, bytemuck::bytes_of(&between)),
            None => self.passes.between = Some(between),
        }
        let uniforms = match frame.keys_hold_draft() {
            true => Uniforms::new(frame, threads_per_segment, warp),
            false => Uniforms::without_look(frame, warp),
        };
        self.uniforms.write_if_changed(encoder, bytemuck::bytes_of(&uniforms));
    }

    /// All that it takes to fill `target` with the frame's samples.
    fn add_passes(&mut self, encoder: &mut CommandEncoder, frame: &Frame, source: Source, target: &TextureView) {
        let (device, scene, threads_per_segment) =
            (self.pipelines.device.clone(), &frame.scene, threads_per_segment(frame, self.is_software));
        self.passes.use_look(&scene.look, scene.active_sky().is_some());
        self.write_uniforms(encoder, frame, source, threads_per_segment);
        let (output, [straight, bloomed, blended, warped]) = match Form::of(target) {
            Form::Light => (
                texture(slot::LIGHT_OUT, target),
                [Pass::DrawLight, Pass::BloomIntoLight, Pass::BlendIntoLight, Pass::WarpIntoLight],
            ),
            Form::Finished => (
                texture(slot::PICTURE, target),
                [Pass::DrawPicture, Pass::BloomIntoPicture, Pass::BlendIntoPicture, Pass::WarpIntoPicture],
            ),
        };
        let fields = match source {
            Source::Fields(fields) => fields,
            Source::Keys(_) if frame.keys_hold_draft() => {
                self.no_fields.get_or_insert_with(|| FieldTexture::blank(&device))
            }
            Source::Keys(keys) if scene.camera.is_some() => {
                (self.hits, self.atmosphere) = (None, None);
                return self.add_from_keys(warped, keys, output, warp_tiles(frame).1);
            }
            Source::Keys(keys) => return self.add_from_keys(blended, keys, output, frame.drawn.size),
        };
        self.palette.take_if(|palette| !palette.suits(scene));
        let palette = self.palette.get_or_insert_with(|| PaletteTexture::new(&device, encoder, scene));
        let mut inputs = vec![
            buffer(slot::UNIFORMS, &self.uniforms.buffer),
            texture(slot::FIELDS, &fields.view),
            texture(slot::PALETTE, &palette.texture),
            (slot::NEAREST, Resource::Sampler(self.nearest.clone())),
        ];
        if scene.look.has_streamlines {
            self.streamlines.draw(&mut self.passes, encoder, frame, threads_per_segment, &mut inputs);
        }
        self.hits.take_if(|_| !scene.look.marches_apart());
        if scene.look.depth.is_some() {
            let depth = self.depth.get_or_insert_with(|| DepthInputs::new(&device));
            depth.add_noise(&mut self.passes, encoder, frame, &mut inputs);
            let (no_draft, no_clouds) = (depth.no_draft(), depth.no_clouds(frame));
            if scene.active_sky().is_some() {
                let atmosphere =
                    self.atmosphere.get_or_insert_with(|| Atmosphere::new(&mut self.passes, encoder, &inputs[0]));
                atmosphere.add_tables(&mut self.passes, &mut inputs);
            }
            if scene.look.has_terrain() {
                inputs.extend(self.add_draft(frame, source, &[&inputs[..], &no_clouds, &[no_draft]].concat()));
                let hits = self.add_march(frame, &[&inputs[..], &no_clouds].concat());
                // No barrier separates the clouds from the march, so they keep the GPU busy while its longest rays end.
                inputs.extend(self.add_clouds(frame, &inputs).into_iter().chain(hits));
            } else {
                inputs.extend(self.add_clouds(frame, &inputs));
                let before_draft = [&inputs[..], std::slice::from_ref(&no_draft)].concat();
                if frame.is_key && frame.keys_hold_draft() {
                    return self.passes.add(
                        Pass::DrawDraft,
                        &[before_draft, vec![output]].concat(),
                        drawn_draft_size(frame),
                    );
                }
                inputs.push(self.add_draft(frame, source, &before_draft).unwrap_or(no_draft));
            }
        }
        if scene.look.bloom().is_some() {
            self.bloom.draw(&mut self.passes, frame, &inputs, (bloomed, output));
        } else {
            inputs.push(output);
            self.passes.add(straight, &inputs, frame.drawn.size);
        }
    }

    fn add_clouds(&mut self, frame: &Frame, inputs: &[Binding]) -> Vec<Binding> {
        self.atmosphere.as_mut().map_or(Vec::new(), |atmosphere| atmosphere.add_clouds(&mut self.passes, frame, inputs))
    }

    /// Returns the binding by which the look reads the hits.
    fn add_march(&mut self, frame: &Frame, inputs: &[Binding]) -> Option<Binding> {
        let size = frame.scene.look.marches_apart().then(|| frame.lit().size)?;
        let hits = self.pipelines.device.sized_texture(&mut self.hits, "hits", size, HITS, USAGE);
        self.passes.add(Pass::MarchTerrain, &[inputs, &[texture(slot::HITS_OUT, hits)]].concat(), size);
        Some(texture(slot::HITS_IN, hits))
    }

    /// Returns the binding by which the look reads it.
    fn add_draft(&mut self, frame: &Frame, source: Source, inputs: &[Binding]) -> Option<Binding> {
        let draft = self.pipelines.device.sized_texture(&mut self.draft, "draft", draft_size(frame)?, LIGHT, USAGE);
        let (output, input) = (texture(slot::LIGHT_OUT, draft), texture(slot::DRAFT, draft));
        match source {
            Source::Fields(_) => {
                self.passes.add(Pass::DrawDraft, &[inputs, &[output]].concat(), drawn_draft_size(frame))
            }
            Source::Keys(keys) => self.add_from_keys(Pass::WarpIntoDraft, keys, output, warp_tiles(frame).1),
        }
        Some(input)
    }

    fn add_from_keys(&mut self, pass: Pass, [earlier, later]: [&Key; 2], output: Binding, size: [u32; 2]) {
        let mut bindings = vec![
            self.uniforms(),
            texture(slot::EARLIER_KEY, &earlier.texture),
            texture(slot::LATER_KEY, &later.texture),
            (slot::REPEATING, Resource::Sampler(self.bilinear.clone())),
            output,
        ];
        bindings.extend(self.between.as_ref().map(|uniform| buffer(slot::BETWEEN, &uniform.buffer)));
        self.passes.add(pass, &bindings, size);
    }
}

/// Whether the device can draw the frame in one piece, and its key frames too.
pub fn fits(frame: &Frame, device: &wgpu::Device) -> bool {
    let key = frame.largest_key();
    let frame = key.as_ref().unwrap_or(frame);
    let (limits, [width, height]) = (device.limits(), frame.lit().size.map(u64::from));
    let ink_bytes = if frame.scene.look.has_streamlines { 4 * width * height } else { 0 };
    let sizes =
        [frame.grid().size, draft_size(frame).unwrap_or_default(), frame.clouds().map_or([0; 2], |clouds| clouds.size)];
    sizes.as_flattened().iter().all(|&side| side <= limits.max_texture_dimension_2d)
        && ink_bytes <= limits.max_storage_buffer_binding_size.min(limits.max_buffer_size)
}
