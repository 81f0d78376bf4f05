//! Moves stores to local memory below the loads from buffers that follow them, so that a tile's loads are all in flight
//! at once.

use super::layout::{Array, Home};
use crate::ir::*;

/// Each store that is put off holds its values in registers.
const MOST_PUT_OFF: usize = 16;

pub(super) fn overlap(region: &mut Region, arrays: &[Array]) {
    let mut put_off = Vec::new();
    for mut node in std::mem::take(&mut region.nodes) {
        let access = match &mut node {
            Node::Let(_) => Some((CellOp::Load, Home::Constants)),
            Node::Effect(effect) => match effect.action {
                Action::Cell(CellAccess { array, op }) if !arrays[array as usize].atomic => {
                    Some((op, arrays[array as usize].home))
                }
                _ => None,
            },
            Node::Control(control) => {
                control.arms.iter_mut().for_each(|arm| overlap(arm, arrays));
                None
            }
        };
        match access {
            Some((CellOp::Store, Home::Workgroup)) if put_off.len() < MOST_PUT_OFF => put_off.push(node),
            Some((CellOp::Load | CellOp::LoadLane, Home::Slot(_) | Home::Constants)) => region.nodes.push(node),
            _ => region.nodes.extend(put_off.drain(..).chain([node])),
        }
    }
    region.nodes.append(&mut put_off);
}
