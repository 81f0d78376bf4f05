//! The work-items of a launch, and how they are grouped.

use wgcl_shaders::{Grid, KernelInfo, Uneven};

use crate::{DeviceInfo, Result};

/// The work-group size to aim for when the caller gives none.
const GOOD_GROUP: u64 = 256;

/// The work-items of a launch, in one to three dimensions. A number or an array of them converts into one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct NdRange {
    global: Sizes,
    local: Option<Sizes>,
    offset: Option<Sizes>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Sizes {
    dimensions: usize,
    sizes: [u64; 3],
}

impl Sizes {
    fn new(given: &[usize], unused: u64) -> Self {
        Self {
            dimensions: given.len(),
            sizes: std::array::from_fn(|d| given.get(d).map_or(unused, |&size| size as u64)),
        }
    }
}

impl NdRange {
    /// A range with this many work-items in each dimension.
    pub fn new(global: impl AsRef<[usize]>) -> Self {
        Self { global: Sizes::new(global.as_ref(), 1), local: None, offset: None }
    }

    /// Sets the size of a work-group. Without one, a good one is chosen. It must divide the range, unless the kernel is
    /// SPIR-V, or OpenCL C 2.0 or later; then the groups at the far edges are smaller.
    pub fn local(self, local: impl AsRef<[usize]>) -> Self {
        Self { local: Some(Sizes::new(local.as_ref(), 1)), ..self }
    }

    /// Sets the first global id.
    pub fn offset(self, offset: impl AsRef<[usize]>) -> Self {
        Self { offset: Some(Sizes::new(offset.as_ref(), 0)), ..self }
    }

    /// The global size, and whether the caller chose the local one.
    pub(super) fn as_given(&self) -> ([u64; 3], bool) {
        (self.global.sizes, self.local.is_some())
    }

    /// The range itself, if `grid` has rounded it up to whole work-groups.
    pub(super) fn uneven(&self, grid: &Grid) -> Option<Uneven> {
        let (global_size, enqueued_size) = (self.global.sizes, grid.local_size);
        let divides = (0..3).all(|d| grid.groups[d].checked_mul(enqueued_size[d].into()) == Some(global_size[d]));
        (!divides).then_some(Uneven { global_size, enqueued_size })
    }

    pub(super) fn grid(&self, kernel: &KernelInfo, device: &DeviceInfo) -> Result<Grid> {
        let Sizes { dimensions, sizes: global } = self.global;
        ensure!(
            (1..=3).contains(&dimensions),
            INVALID_WORK_DIMENSION,
            "a range has 1 to 3 dimensions, not {dimensions}"
        );
        for Sizes { dimensions: other, .. } in self.local.iter().chain(&self.offset) {
            ensure!(
                *other == dimensions,
                INVALID_WORK_DIMENSION,
                "{other} sizes were given for {dimensions} dimensions"
            );
        }
        let offset = self.offset.map_or([0; 3], |offset| offset.sizes);
        let fits = (0..3).all(|d| offset[d].checked_add(global[d]).is_some());
        ensure!(fits, INVALID_GLOBAL_OFFSET, "the offset {offset:?} plus the size {global:?} overflows");

        let (name, required) = (&kernel.name, kernel.required_local_size.map(|size| size.map(u64::from)));
        let local = self.local.map(|local| local.sizes).or(required).unwrap_or_else(|| choose(global, device));
        if let Some(required) = required {
            ensure!(
                local == required,
                INVALID_WORK_GROUP_SIZE,
                "kernel {name} requires groups of {required:?}, not {local:?}"
            );
        }
        let (items, max) = (local.into_iter().fold(1, u64::saturating_mul), device.max_work_group_size);
        for (d, max) in device.max_work_item_sizes.into_iter().enumerate() {
            let size = local[d];
            // Where both limits are passed, drivers name the work-group's.
            let within = size <= max.into() || items > device.max_work_group_size.into();
            ensure!(within, INVALID_WORK_ITEM_SIZE, "the local size in dimension {d} is {size}, but at most {max} fit");
        }
        ensure!(
            (1..=max.into()).contains(&items),
            INVALID_WORK_GROUP_SIZE,
            "a work-group of {:?} has {items} items, but must have from 1 to {max}",
            &local[..dimensions]
        );
        for d in 0..3 {
            ensure!(
                global[d].is_multiple_of(local[d]) || (kernel.uneven_groups && !kernel.is_stepped),
                INVALID_WORK_GROUP_SIZE,
                "kernel {name}: the local size {} does not divide the global size {} in dimension {d}",
                local[d],
                global[d]
            );
        }
        let groups = std::array::from_fn(|d| global[d].div_ceil(local[d]));
        Ok(Grid { dimensions: dimensions as u32, offset, groups, local_size: local.map(|size| size as u32) })
    }
}

/// A work-group that divides `global`: wide along x, where neighbours are adjacent in memory, and otherwise a tile.
fn choose(global: [u64; 3], device: &DeviceInfo) -> [u64; 3] {
    let max = u64::from(device.max_work_group_size);
    let fit = |d: usize, room: u64| divisor(global[d], room.min(device.max_work_item_sizes[d].into()));
    let shape = |width: u64, room: u64| {
        let x = fit(0, width);
        let y = fit(1, room / x);
        let z = fit(2, room / (x * y));
        [fit(0, room / (y * z)), y, z]
    };
    let goal = GOOD_GROUP.min(max);
    // Sizes with only large factors are better served by a long or large group than by a tiny one.
    let shapes = [shape(64, goal), shape(goal, goal), shape(max, max)];
    shapes.into_iter().find(|shape| shape.iter().product::<u64>() >= 32).unwrap_or(shapes[2])
}

/// A large divisor up to `room`. Each local size compiles a shader, so one of a few powers of two is preferred.
fn divisor(size: u64, room: u64) -> u64 {
    let power_of_two = 1 << size.trailing_zeros().min(room.max(1).ilog2());
    if power_of_two >= 64 || power_of_two == room {
        return power_of_two;
    }
    (1..=room.min(size)).rev().find(|&candidate| size.is_multiple_of(candidate)).unwrap_or(1)
}

impl From<usize> for NdRange {
    fn from(global: usize) -> Self {
        Self::new([global])
    }
}

impl<const N: usize> From<[usize; N]> for NdRange {
    fn from(global: [usize; N]) -> Self {
        Self::new(global)
    }
}
