//! Who made a device, and whom the C driver names instead.

use wgcl_bridge::Capabilities;

use crate::{DeviceInfo, Result};

/// "wgcl" in ASCII, which is neither a PCI id nor one of Khronos's.
const NEUTRAL_ID: u32 = 0x7767_636c;

/// The vendor that the C driver reports.
#[derive(Clone, Debug, Default)]
pub(crate) enum Vendor {
    /// Programs that see a GPU's maker send it that maker's assembly and built-in functions.
    #[default]
    Neutral,
    Native,
    Given(String, u32),
}

impl Vendor {
    pub fn parse(text: &str) -> Result<Self> {
        let given = || {
            let (name, id) = text.rsplit_once(',')?;
            let id = id.trim().to_ascii_lowercase();
            let id = id.strip_prefix("0x").map_or_else(|| id.parse(), |digits| u32::from_str_radix(digits, 16));
            Some(Self::Given(name.trim().into(), id.ok()?))
        };
        match text.to_ascii_lowercase().as_str() {
            "wgcl" => Ok(Self::Neutral),
            "native" => Ok(Self::Native),
            _ => given().ok_or_else(|| {
                error!(INVALID_VALUE, "WGCL_VENDOR is {text:?}, but must be wgcl, native, or as in Intel,0x8086")
            }),
        }
    }

    pub fn name_and_id<'a>(&'a self, device: &'a DeviceInfo) -> (&'a str, u32) {
        // Programs compare these with what the makers' own drivers say.
        let native_name = match device.vendor.as_str() {
            "AMD" => "Advanced Micro Devices, Inc.",
            "Intel" => "Intel(R) Corporation",
            "NVIDIA" => "NVIDIA Corporation",
            other => other,
        };
        match self {
            Self::Neutral => ("wgcl", NEUTRAL_ID),
            Self::Native => (native_name, device.vendor_id),
            Self::Given(name, id) => (name, *id),
        }
    }
}

/// The maker of an adapter.
pub(crate) fn name(capabilities: &Capabilities) -> &'static str {
    match capabilities.vendor_id {
        0x1002 => "AMD",
        0x1010 => "Imagination",
        0x106b => "Apple",
        0x10de => "NVIDIA",
        0x13b5 => "Arm",
        0x1414 => "Microsoft",
        0x14e4 => "Broadcom",
        0x1ae0 => "Google",
        0x5143 => "Qualcomm",
        0x8086 => "Intel",
        0x10005 => "Mesa",
        _ if capabilities.backend == "metal" => "Apple",
        _ => "unknown",
    }
}
