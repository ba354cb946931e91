//! The texture that back ends write and looks read: `R32Float`, one layer per field.

use wgpu::TextureUsages as Usage;

use super::{Gpu, Readback};
use crate::error::{Error, Result};
use crate::field::{Fields, Shape};

pub struct FieldTexture {
    pub view: wgpu::TextureView,
    pub shape: Shape,
}

impl FieldTexture {
    pub fn new(gpu: &Gpu, shape: Shape) -> Result<Self> {
        let texture = gpu.maker().create_texture(&Self::descriptor(gpu, shape)?);
        gpu.check()?;
        Ok(Self::wrap(&texture, shape))
    }

    pub(super) fn wrap(texture: &wgpu::Texture, shape: Shape) -> Self {
        let dimension = Some(wgpu::TextureViewDimension::D2Array);
        Self { view: texture.create_view(&wgpu::TextureViewDescriptor { dimension, ..Default::default() }), shape }
    }

    pub(super) fn descriptor(gpu: &Gpu, shape: Shape) -> Result<wgpu::TextureDescriptor<'static>> {
        let (width, height, limit) = (shape.texture_width() as u32, shape.height as u32, gpu.max_side());
        if width.max(height) > limit {
            return Err(Error::Failure(format!(
                "{width}x{height} is beyond this adapter's limit of {limit} pixels a side"
            )));
        }
        // On OpenGL, wgpu takes one layer for a plain texture and six for a cube.
        let spare = gpu.adapter.get_info().backend == wgpu::Backend::Gl && matches!(shape.fields, 1 | 6);
        Ok(wgpu::TextureDescriptor {
            label: Some("fields"),
            size: wgpu::Extent3d { width, height, depth_or_array_layers: shape.fields as u32 + u32::from(spare) },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: wgpu::TextureFormat::R32Float,
            usage: Usage::STORAGE_BINDING | Usage::TEXTURE_BINDING | Usage::COPY_SRC | Usage::COPY_DST,
            view_formats: &[],
        })
    }

    /// One layer, for copies.
    pub fn layer(&self, layer: usize) -> (wgpu::TexelCopyTextureInfo<'_>, wgpu::Extent3d) {
        let texture = self.view.texture();
        let origin = wgpu::Origin3d { x: 0, y: 0, z: layer as u32 };
        (
            wgpu::TexelCopyTextureInfo { origin, ..texture.as_image_copy() },
            wgpu::Extent3d {
                width: self.shape.width as u32,
                height: self.shape.height as u32,
                depth_or_array_layers: 1,
            },
        )
    }

    /// Where one layer lies among fields in host memory.
    pub fn layout_in_memory(&self, layer: usize) -> wgpu::TexelCopyBufferLayout {
        let offset = (self.shape.row(layer, 0).start * 4) as u64;
        wgpu::TexelCopyBufferLayout {
            offset,
            bytes_per_row: Some(self.shape.stride() as u32 * 4),
            rows_per_image: None,
        }
    }

    pub fn download(&self, gpu: &Gpu) -> Result<Fields> {
        let mut fields = Fields::new(self.shape)?;
        let mut readback = Readback::default();
        for layer in 0..self.shape.fields {
            let (source, size) = self.layer(layer);
            readback.rows(gpu, source, size, |row, bytes| {
                bytemuck::cast_slice_mut(&mut fields.values_mut()[self.shape.row(layer, row)]).copy_from_slice(bytes);
            })?;
        }
        Ok(fields)
    }
}
