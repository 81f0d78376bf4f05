//! `wgcl devices`

use std::io::Write;
use std::process::ExitCode;

use anyhow::Result;
use serde_json::{Value, json};
use wgcl::{Device, DeviceKind, Platform, Support};

/// Why a machine with a GPU may show only a software device.
const ONLY_SOFTWARE: &str = "No GPU was found, only a software device, which is correct but slow. If this machine has a \
    GPU, install its Vulkan driver (mesa-vulkan-drivers for AMD and Intel, the vendor's for NVIDIA), give this user or \
    container access to /dev/dri or /dev/nvidia*, and check that VK_DRIVER_FILES and WGCL_DEVICE do not hide it.";

#[derive(clap::Args)]
pub struct Devices {
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl Devices {
    pub fn run(self, out: &mut impl Write) -> Result<ExitCode> {
        let platform = Platform::new();
        if self.json {
            let (devices, missing) = match &platform {
                Ok(platform) => (platform.devices(), missing(platform)),
                Err(error) => (&[][..], Some(error.message())),
            };
            let devices: Vec<Value> = devices.iter().map(to_json).collect();
            writeln!(out, "{:#}", json!({ "devices": devices, "missing": missing }))?;
            return Ok(if platform.is_ok() { ExitCode::SUCCESS } else { ExitCode::FAILURE });
        }
        let platform = platform?;
        for device in platform.devices() {
            describe(device, out)?;
        }
        if let Some(why) = missing(&platform) {
            writeln!(out, "{why}")?;
        }
        Ok(ExitCode::SUCCESS)
    }
}

fn missing(platform: &Platform) -> Option<&'static str> {
    platform.devices().iter().all(|device| device.info().kind == DeviceKind::Cpu).then_some(ONLY_SOFTWARE)
}

fn kind(device: &Device) -> &'static str {
    if device.info().kind == DeviceKind::Cpu { "cpu" } else { "gpu" }
}

fn support(support: Support) -> &'static str {
    if support == Support::Native { "native" } else { "emulated" }
}

fn describe(device: &Device, out: &mut impl Write) -> Result<()> {
    let info = device.info();
    let ([x, y, z], mebibytes) = (info.max_work_item_sizes, |bytes: u64| bytes as f64 / f64::from(1 << 20));
    writeln!(out, "{}: {}", device.index(), info.name)?;
    writeln!(out, "   type         {} by {}, {} compute units", kind(device), info.vendor, info.compute_units)?;
    writeln!(out, "   back end     {}, {}", info.backend, info.driver)?;
    writeln!(
        out,
        "   memory       {:.0} MiB, {:.0} MiB a buffer",
        mebibytes(info.memory_bytes),
        mebibytes(info.max_buffer_bytes)
    )?;
    writeln!(
        out,
        "   work-groups  {} items, {x}x{y}x{z}, {} bytes of local memory",
        info.max_work_group_size, info.local_memory_bytes
    )?;
    writeln!(
        out,
        "   types        long {}, double {}, half {}",
        support(info.long),
        support(info.double),
        support(info.half)
    )?;
    writeln!(out, "   profiling    by the {}'s clock\n", if info.gpu_timestamps { "device" } else { "host" })?;
    Ok(())
}

pub fn to_json(device: &Device) -> Value {
    let info = device.info();
    json!({
        "index": device.index(),
        "name": info.name,
        "vendor": info.vendor,
        "type": kind(device),
        "backend": info.backend,
        "driver": info.driver,
        "compute_units": info.compute_units,
        "memory_bytes": info.memory_bytes,
        "max_buffer_bytes": info.max_buffer_bytes,
        "local_memory_bytes": info.local_memory_bytes,
        "max_work_group_size": info.max_work_group_size,
        "max_work_item_sizes": info.max_work_item_sizes,
        "types": { "long": support(info.long), "double": support(info.double), "half": support(info.half) },
        "gpu_timestamps": info.gpu_timestamps,
        "extensions": info.extensions,
    })
}
