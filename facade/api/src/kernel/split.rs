//! Launches that may run long enough to trip a watchdog. The device runs them a box of work-groups at a time.

use std::sync::Arc;

use wgcl_bridge::{Dispatch, Op, Pipeline, Split};
use wgcl_shaders::{Grid, Launch, Param, Shader};

use super::variants::Specialized;
use super::{Prepared, Variants};

/// The shader to split a launch with, if the launch should be split. Unlike `whole`, it takes its first work-group
/// as a parameter.
pub(super) fn shader_for(variants: &Variants, launch: &Launch, whole: &Prepared) -> Option<Arc<Prepared>> {
    let should_split = |groups| variants.device.opened().gpu.should_split(&whole.pipeline, groups);
    // The whole grid is asked about first, since that costs an ordinary launch less.
    if !should_split(launch.grid.groups.map(|groups| groups.try_into().unwrap_or(u32::MAX)))
        || !should_split(whole.shader.dispatches(&launch.grid).next()?.workgroups)
    {
        return None;
    }
    // A grid that is too large for one dispatch needs just such a shader, which suits any smaller grid too.
    let mut grid = launch.grid;
    grid.groups[2] = grid.groups[2].max(u64::from(variants.device.max_groups_per_dispatch()) + 1);
    match variants.get(&Launch { grid, ..*launch }) {
        Ok(Specialized::Ready(prepared)) => Some(prepared),
        _ => None,
    }
}

/// A dispatch of `shader` over a part of `grid`, which the device may cut into slices.
pub(super) fn op(dispatch: Dispatch, shader: &Shader, grid: &Grid, whole: &Arc<Pipeline>) -> Op {
    let word = |dimension, high| shader.params.iter().position(|it| *it == Param::FirstGroup { dimension, high });
    let words = [0, 1, 2].map(|dimension| (word(dimension, false), word(dimension, true)));
    // The carry into a high word needs the low one.
    if words.iter().any(|(low, high)| low.is_none() && high.is_some()) {
        return Op::Dispatch(dispatch);
    }
    let steps = [groups_per_workgroup(shader, grid), 1, 1];
    let set_origin = move |corner: [u64; 3], parameters: &mut [u32]| {
        for (axis, (low, high)) in words.into_iter().enumerate() {
            let Some(low) = low else { continue };
            let first = u64::from(parameters[low]) + corner[axis] * steps[axis];
            parameters[low] = first as u32;
            high.into_iter().for_each(|high| parameters[high] += (first >> 32) as u32);
        }
    };
    Op::SplitDispatch(dispatch, Box::new(Split { measured_as: whole.clone(), set_origin: Box::new(set_origin) }))
}

/// How many of OpenCL's work-groups along x each of the shader's runs, which is more than one if it is coarsened.
fn groups_per_workgroup(shader: &Shader, grid: &Grid) -> u64 {
    const GROUPS: u64 = 1 << 10;
    let parts = shader.dispatches(&Grid { groups: [GROUPS, 1, 1], ..*grid });
    GROUPS / parts.map(|part| u64::from(part.workgroups[0])).sum::<u64>()
}
