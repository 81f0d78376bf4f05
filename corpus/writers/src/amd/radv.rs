//! RADV, Mesa's driver for AMD, as a compiler. With `RADV_FORCE_FAMILY` set it needs no GPU, and can run nothing.

use std::ffi::{CStr, CString};

use anyhow::{Context, Result};
use ash::khr::pipeline_executable_properties as executables;
use ash::vk;
use naga::back::spv;
use wgcl_shaders::Binding;
use wgcl_writers::{Kernel, LIMITS};

const AMD: u32 = 0x1002;

/// An open device. It and its objects last as long as the process.
pub struct Radv {
    /// The GPU that it compiles for.
    pub name: String,
    device: ash::Device,
    executables: executables::Device,
    /// Keeps the loader in memory.
    _entry: ash::Entry,
}

impl Radv {
    pub fn open() -> Result<Radv> {
        // SAFETY: each call gets live handles, and structures that outlive it.
        unsafe {
            let entry = ash::Entry::load()?;
            let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_2);
            let instance =
                entry.create_instance(&vk::InstanceCreateInfo::default().application_info(&application), None)?;
            let mut adapters = instance.enumerate_physical_devices()?.into_iter();
            let adapter = adapters
                .find(|&adapter| instance.get_physical_device_properties(adapter).vendor_id == AMD)
                .context("RADV offers no device; it needs RADV_FORCE_FAMILY, such as navi21")?;
            let name = instance.get_physical_device_properties(adapter).device_name_as_c_str()?.to_str()?.to_owned();

            // All that the device has, which includes robust buffer access, as wgpu asks for.
            let mut core = vk::PhysicalDeviceVulkan12Features::default();
            let mut storage = vk::PhysicalDeviceVulkan11Features::default();
            let mut listings = vk::PhysicalDevicePipelineExecutablePropertiesFeaturesKHR::default();
            let mut features = vk::PhysicalDeviceFeatures2::default()
                .push_next(&mut core)
                .push_next(&mut storage)
                .push_next(&mut listings);
            instance.get_physical_device_features2(adapter, &mut features);
            let (queues, extensions) =
                ([vk::DeviceQueueCreateInfo::default().queue_priorities(&[1.0])], [executables::NAME.as_ptr()]);
            let info = vk::DeviceCreateInfo::default().queue_create_infos(&queues).enabled_extension_names(&extensions);
            let device = instance.create_device(adapter, &info.push_next(&mut features), None)?;
            Ok(Radv { name, executables: executables::Device::new(&instance, &device), device, _entry: entry })
        }
    }

    /// Compiles a kernel, and gives the listing of its machine instructions.
    pub fn compile(&self, kernel: &Kernel) -> Result<String> {
        let options = spv::Options {
            lang_version: (1, 5),
            force_loop_bounding: false,
            zero_initialize_workgroup_memory: spv::ZeroInitializeWorkgroupMemoryMode::None,
            ..Default::default()
        };
        let code = spv::write_vec(&kernel.module, &kernel.info, &options, None)?;
        let entry_point = CString::new(kernel.module.entry_points[0].name.as_str())?;
        let stage = vk::ShaderStageFlags::COMPUTE;
        let describe = |(number, binding): (u32, &Binding)| {
            let is_uniform = *binding == Binding::Params;
            let kind = if is_uniform { vk::DescriptorType::UNIFORM_BUFFER } else { vk::DescriptorType::STORAGE_BUFFER };
            vk::DescriptorSetLayoutBinding::default()
                .binding(number)
                .descriptor_type(kind)
                .descriptor_count(1)
                .stage_flags(stage)
        };
        let bindings: Vec<_> = (0..).zip(&kernel.bindings).map(describe).collect();
        let immediates = [vk::PushConstantRange { stage_flags: stage, offset: 0, size: LIMITS.immediate_bytes }];
        // SAFETY: naga has validated the module, and the layout has each of its bindings.
        let pipeline = unsafe {
            let set = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
            let sets = [self.device.create_descriptor_set_layout(&set, None)?];
            let layout = vk::PipelineLayoutCreateInfo::default().set_layouts(&sets).push_constant_ranges(&immediates);
            let module = self.device.create_shader_module(&vk::ShaderModuleCreateInfo::default().code(&code), None)?;
            let info = vk::ComputePipelineCreateInfo::default()
                .flags(vk::PipelineCreateFlags::CAPTURE_INTERNAL_REPRESENTATIONS_KHR)
                .stage(vk::PipelineShaderStageCreateInfo::default().stage(stage).module(module).name(&entry_point))
                .layout(self.device.create_pipeline_layout(&layout, None)?);
            self.device
                .create_compute_pipelines(vk::PipelineCache::null(), &[info], None)
                .map_err(|failure| failure.1)?[0]
        };
        self.listing(pipeline)
    }

    /// The back end's own listing. Unlike the disassembly, it needs no LLVM.
    fn listing(&self, pipeline: vk::Pipeline) -> Result<String> {
        let executable = vk::PipelineExecutableInfoKHR::default().pipeline(pipeline);
        // SAFETY: the pipeline was made to keep its listings. Without room for them, this gives only their sizes.
        let mut forms = unsafe { self.executables.get_pipeline_executable_internal_representations(&executable) }?;
        let index =
            forms.iter().position(|form| form.name_as_c_str() == Ok(c"ACO IR")).context("RADV gave no listing")?;
        let mut text = vec![0u8; forms[index].data_size];
        forms[index].p_data = text.as_mut_ptr().cast();
        let (fill, mut count) =
            (self.executables.fp().get_pipeline_executable_internal_representations_khr, forms.len() as u32);
        // SAFETY: the one form that has a pointer has room there for the size that the driver gave.
        unsafe { fill(self.device.handle(), &executable, &mut count, forms.as_mut_ptr()) }.result()?;
        Ok(CStr::from_bytes_until_nul(&text)?.to_string_lossy().into_owned())
    }
}
