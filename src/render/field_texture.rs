//! The texture that back ends write and looks read: `R32Float`, one layer per field.

use wgpu::TextureUsages as Usage;

use super::Objects;
use crate::error::{Error, Result};
use crate::field::Shape;

pub struct FieldTexture {
    pub view: wgpu::TextureView,
    pub shape: Shape,
}

impl FieldTexture {
    pub fn new(device: &wgpu::Device, shape: Shape) -> Result<Self> {
        let texture = device.maker().create_texture(&Self::descriptor(device, shape)?);
        Ok(Self::wrap(&texture, shape))
    }

    /// The smallest, for a pass that must be given fields and reads none.
    pub fn blank(device: &wgpu::Device) -> Self {
        let shape = Shape { width: 2, height: 1, fields: 2 };
        Self::wrap(&device.maker().create_texture(&Self::describe(device, shape)), shape)
    }

    pub fn wrap(texture: &wgpu::Texture, shape: Shape) -> Self {
        let dimension = Some(wgpu::TextureViewDimension::D2Array);
        Self { view: texture.create_view(&wgpu::TextureViewDescriptor { dimension, ..Default::default() }), shape }
    }

    pub fn descriptor(device: &wgpu::Device, shape: Shape) -> Result<wgpu::TextureDescriptor<'static>> {
        let (width, height) = (shape.texture_width() as u32, shape.height as u32);
        let limit = device.limits().max_texture_dimension_2d;
        if width.max(height) > limit {
            return Err(Error::OutOfResources(format!(
                "{width}x{height} is beyond this adapter's limit of {limit} pixels a side"
            )));
        }
        Ok(Self::describe(device, shape))
    }

    fn describe(device: &wgpu::Device, shape: Shape) -> wgpu::TextureDescriptor<'static> {
        let (width, height) = (shape.texture_width() as u32, shape.height as u32);
        // On OpenGL, wgpu takes one layer for a plain texture and six for a cube.
        let spare = device.adapter_info().backend == wgpu::Backend::Gl && matches!(shape.fields, 1 | 6);
        wgpu::TextureDescriptor {
            label: Some("fields"),
            size: wgpu::Extent3d { width, height, depth_or_array_layers: shape.fields as u32 + u32::from(spare) },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: wgpu::TextureFormat::R32Float,
            usage: Usage::STORAGE_BINDING | Usage::TEXTURE_BINDING | Usage::COPY_SRC | Usage::COPY_DST,
            view_formats: &[],
        }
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
}
