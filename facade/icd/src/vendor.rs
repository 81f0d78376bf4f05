//! Device queries that belong to a vendor's extension. Programs try them on every device, often in a loop.

use opencl_sys::*;
use parking_lot::Mutex;
use wgcl::{Error, error};

macro_rules! names {
    ($($name:ident)*) => {
        fn name_of(query: cl_device_info) -> Option<&'static str> {
            match query {
                $($name => Some(stringify!($name)),)*
                _ => None,
            }
        }
    };
}

names! {
    CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV CL_DEVICE_REGISTERS_PER_BLOCK_NV
    CL_DEVICE_WARP_SIZE_NV CL_DEVICE_GPU_OVERLAP_NV CL_DEVICE_KERNEL_EXEC_TIMEOUT_NV CL_DEVICE_INTEGRATED_MEMORY_NV
    CL_DEVICE_PCI_BUS_ID_NV CL_DEVICE_PCI_SLOT_ID_NV
    CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_AMD CL_DEVICE_MAX_WORK_GROUP_SIZE_AMD CL_DEVICE_PCIE_ID_AMD
    CL_DEVICE_PROFILING_TIMER_OFFSET_AMD CL_DEVICE_TOPOLOGY_AMD CL_DEVICE_BOARD_NAME_AMD
    CL_DEVICE_GLOBAL_FREE_MEMORY_AMD CL_DEVICE_SIMD_PER_COMPUTE_UNIT_AMD CL_DEVICE_SIMD_WIDTH_AMD
    CL_DEVICE_SIMD_INSTRUCTION_WIDTH_AMD CL_DEVICE_WAVEFRONT_WIDTH_AMD CL_DEVICE_LOCAL_MEM_SIZE_PER_COMPUTE_UNIT_AMD
    CL_DEVICE_LOCAL_MEM_BANKS_AMD CL_DEVICE_GFXIP_MAJOR_AMD CL_DEVICE_GFXIP_MINOR_AMD
    CL_DEVICE_IP_VERSION_INTEL CL_DEVICE_ID_INTEL CL_DEVICE_NUM_SLICES_INTEL
    CL_DEVICE_NUM_SUB_SLICES_PER_SLICE_INTEL CL_DEVICE_NUM_EUS_PER_SUB_SLICE_INTEL CL_DEVICE_NUM_THREADS_PER_EU_INTEL
    CL_DEVICE_FEATURE_CAPABILITIES_INTEL
    CL_DEVICE_COMPUTE_UNITS_BITFIELD_ARM CL_DEVICE_PAGE_SIZE_QCOM CL_DEVICE_EXT_MEM_PADDING_IN_BYTES_QCOM
}

/// Khronos gives vendors their numbers from this range.
pub fn is_vendor_query(query: cl_device_info) -> bool {
    (0x4000..0x5000).contains(&query)
}

/// Whether this is the first time that the process has made the query.
pub fn is_first_use(query: cl_device_info) -> bool {
    static SEEN: Mutex<Vec<cl_device_info>> = Mutex::new(Vec::new());
    let mut seen = SEEN.lock();
    let is_first = !seen.contains(&query);
    seen.extend(is_first.then_some(query));
    is_first
}

pub fn refusal(query: cl_device_info) -> Error {
    let name = name_of(query).map_or(format!("{query:#x}"), |name| format!("{name} ({query:#x})"));
    error!(INVALID_VALUE, "{name} belongs to a vendor's extension that wgcl lacks; this is said only once")
}
