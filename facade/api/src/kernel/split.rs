//! Launches that may run long enough to trip a watchdog. The device runs them a box of work-groups at a time.

use std::sync::Arc;

use wgcl_bridge::{Dispatch, Op, Pipeline, Split};
use wgcl_shaders::{Launch, Param, Shader};

use super::variants::Specialized;
use super::{Prepared, Variants};

/// The shader to split a launch with, if the launch should be split. Unlike `whole`, it takes its first work-group
/// as a parameter.
pub(super) fn shader_for(variants: &Variants, launch: &Launch, whole: &Prepared) -> Option<Arc<Prepared>> {
    let should_split = |groups| variants.device.opened().gpu.should_split(&whole.pipeline, groups);
    // The whole grid is asked about first, since that costs an ordinary launch less.
    if !should_split(whole.shader.workgroups(&launch.grid).map(|groups| groups.try_into().unwrap_or(u32::MAX)))
        || !should_split(whole.shader.dispatches(&launch.grid).next()?.workgroups)
    {
        return None;
    }
    match variants.get(&Launch { in_slices: true, ..*launch }) {
        Ok(Specialized::Ready(prepared)) => Some(prepared),
        _ => None,
    }
}

/// A dispatch of `shader` that the device may cut into slices.
pub(super) fn op(dispatch: Dispatch, shader: &Shader, whole: &Arc<Pipeline>) -> Op {
    let word = |dimension, high| shader.params.iter().position(|it| *it == Param::FirstGroup { dimension, high });
    let words = [0, 1, 2].map(|dimension| (word(dimension, false), word(dimension, true)));
    // The carry into a high word needs the low one.
    if words.iter().any(|(low, high)| low.is_none() && high.is_some()) {
        return Op::Dispatch(dispatch);
    }
    let steps = [shader.groups_per_workgroup().into(), 1, 1];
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
