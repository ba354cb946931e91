//! The raw Vulkan objects that launching a kernel needs. Their owner calls [`Handles::finish`]
//! before it drops them.

use std::collections::HashMap;
use std::ffi::CString;
use std::ptr::null;

use ash::nvx::{binary_import, image_view_handle};
use ash::vk;
use wgpu::hal::Device as _;
use wgpu::hal::api::Vulkan;

use crate::backend::cuda::ptx::{self, PTX};
use crate::error::{Context, Error, Result};
use crate::field::Shape;
use crate::gpu::driver;
use crate::gpu::vulkan::Handles;
use crate::render::{Entry, FieldTexture};

/// Our kernels, as the Vulkan driver has compiled them.
pub struct Module {
    pub handles: Handles,
    pub calls: binary_import::DeviceFn,
    module: vk::CuModuleNVX,
    functions: HashMap<&'static str, vk::CuFunctionNVX>,
}

impl Module {
    /// It takes seconds, until the driver has the result in its cache.
    pub fn compile(handles: Handles) -> Result<Self> {
        const REFUSED: &str = "Vulkan refuses our kernels";
        let (calls, device) =
            (binary_import::Device::new(&handles.instance, &handles.device).fp().clone(), handles.device.handle());
        let mut module = vk::CuModuleNVX::null();
        // SAFETY: the device has the extension, the PTX ends in a NUL, and `drop` destroys what was made.
        unsafe {
            let request = vk::CuModuleCreateInfoNVX::default().data(PTX.as_bytes());
            driver::with_lock(|| (calls.create_cu_module_nvx)(device, &request, null(), &mut module))
                .result()
                .context(REFUSED)?;
            let mut compiled = Self { handles, calls, module, functions: HashMap::new() };
            for symbol in ptx::symbols() {
                let (name, mut function) = (CString::new(symbol).context(REFUSED)?, vk::CuFunctionNVX::null());
                let request = vk::CuFunctionCreateInfoNVX::default().module(module).name(&name);
                driver::with_lock(|| (compiled.calls.create_cu_function_nvx)(device, &request, null(), &mut function))
                    .result()
                    .context(REFUSED)?;
                compiled.functions.insert(symbol, function);
            }
            Ok(compiled)
        }
    }

    pub fn function(&self, entry: Entry) -> Result<vk::CuFunctionNVX> {
        let symbol = ptx::symbol(entry);
        self.functions
            .get(symbol.as_str())
            .copied()
            .ok_or_else(|| Error::Failure(format!("there is no kernel {symbol}")))
    }
}

impl Drop for Module {
    fn drop(&mut self) {
        let device = self.handles.device.handle();
        // SAFETY: each route holds the module until its commands have run.
        driver::with_lock(|| unsafe {
            for &function in self.functions.values() {
                (self.calls.destroy_cu_function_nvx)(device, function, null());
            }
            (self.calls.destroy_cu_module_nvx)(device, self.module, null());
        });
    }
}

/// A field texture, and the number by which a kernel knows it as a surface.
pub struct Target {
    pub texture: FieldTexture,
    pub surface: u64,
}

impl Target {
    pub fn new(handles: &Handles, shape: Shape) -> Result<Self> {
        const FAILED: &str = "cannot make a texture for CUDA";
        let calls = image_view_handle::Device::new(&handles.instance, &handles.device);
        // SAFETY: wgpu's own lower layer makes the texture. The device has the extension, and the
        // view is of a storage image.
        unsafe {
            let texture =
                handles.field_texture(shape, |device, descriptor| device.create_texture(descriptor).context(FAILED))?;
            let view =
                texture.view.as_hal::<Vulkan>().map(|raw| raw.raw_handle()).ok_or_else(|| Error::failure(FAILED))?;
            let request = vk::ImageViewHandleInfoNVX::default()
                .image_view(view)
                .descriptor_type(vk::DescriptorType::STORAGE_IMAGE);
            let surface = (calls.fp().get_image_view_handle_nvx)(calls.device(), &request);
            Ok(Self { texture, surface: surface.into() })
        }
    }
}
