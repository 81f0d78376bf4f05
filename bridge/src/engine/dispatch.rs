//! Recording dispatches, whole or in slices.

use std::sync::Arc;

use smallvec::{SmallVec, smallvec};

use super::batch::Completion;
use super::bind_groups::{GroupKey, View};
use super::error::{RecordError, RecordResult};
use super::residency::{Residency, Usage};
use super::schedule::Access;
use super::stream::Stream;
use crate::layout::{next_piece, volume};
use crate::pacing::Pacing;
use crate::{Dispatch, Observer, Pipeline, SlotKind, Split};

/// A dispatch of this many invocations costs as much as one small step.
const INVOCATIONS_PER_COST: u64 = 4096;
/// One slice runs while the next waits, so the GPU stays busy and each is sized by a recent measurement.
const MAX_SLICES_IN_FLIGHT: usize = 2;

/// Records the dispatches of one job, whose storages are resident.
pub(super) struct Dispatcher<'a> {
    pub stream: &'a mut Stream,
    pub residency: &'a mut Residency,
    pub pacing: &'a Pacing,
    pub observer: Option<&'a Arc<dyn Observer>>,
}

impl Dispatcher<'_> {
    pub fn record(&mut self, dispatch: &Dispatch) -> RecordResult {
        self.record_part(dispatch, &dispatch.parameters, dispatch.groups, &dispatch.pipeline)
    }

    /// Records what is left of a dispatch after its first `done` work-groups, a batch for each slice.
    pub fn record_split(&mut self, dispatch: &Dispatch, split: &Split, done: &mut u64) -> RecordResult {
        let (extent, measured_as) = (dispatch.groups.map(u64::from), &split.measured_as);
        if *done == 0 && self.pacing.is_short(measured_as, dispatch.groups) {
            return self.record_part(dispatch, &dispatch.parameters, dispatch.groups, measured_as);
        }
        while *done < volume(extent) {
            if *done > 0 {
                self.stream.submit()?;
                let allowed = if measured_as.speed.is_known() { MAX_SLICES_IN_FLIGHT } else { 1 };
                if self.stream.batches_in_flight() >= allowed {
                    return Err(RecordError::Stalled);
                }
            }
            let (corner, slice) = next_piece(extent, *done, self.pacing.slice_groups(measured_as, volume(extent)));
            let mut parameters = dispatch.parameters.clone();
            (split.set_origin)(corner, &mut parameters);
            self.record_part(dispatch, &parameters, slice.map(|groups| groups as u32), measured_as)?;
            *done += volume(slice);
        }
        Ok(())
    }

    fn record_part(
        &mut self,
        Dispatch { pipeline, storages, textures, .. }: &Dispatch,
        parameters: &[u32],
        groups: [u32; 3],
        measured_as: &Arc<Pipeline>,
    ) -> RecordResult {
        let (stream, interface) = (&mut *self.stream, &pipeline.interface);
        let (storages, sampled) = storages.split_at(storages.len() - textures.len());
        let (mut texture_keys, mut texture_views) = (Vec::new(), Vec::new());
        for (storage, &texels) in sampled.iter().zip(textures) {
            let (id, view) = self.residency.texture(stream, storage.id, texels)?;
            texture_keys.push((id, 0));
            texture_views.push(view);
        }
        let report = stream.reserve_report(interface.report_bytes.into())?;

        let mut key: GroupKey = smallvec![(interface.id, report.start)];
        let usages = interface.slots.iter().filter_map(|slot| match slot.kind {
            SlotKind::ReadOnly | SlotKind::Uniform(_) => Some(Usage::Read),
            SlotKind::ReadWrite => Some(Usage::KernelWrite),
            SlotKind::Parameters | SlotKind::Report(_) | SlotKind::Texture(_) | SlotKind::Sampler { .. } => None,
        });
        let mut accesses = SmallVec::<[Access; 16]>::new();
        for (storage, usage) in storages.iter().zip(usages) {
            let view @ (buffer, _) = self.residency.touch(stream, storage.id, usage);
            key.push(view);
            accesses.push((buffer, usage != Usage::Read));
        }
        key.extend_from_slice(&texture_keys);
        let group = stream.encoder.recorder.bind_groups.get(&key).unwrap_or_else(|| {
            let views: Vec<View> = storages.iter().map(|it| self.residency.view(stream, it.id, Usage::Read)).collect();
            let views: Vec<&View> = views.iter().collect();
            stream.encoder.recorder.bind(&key, pipeline, &views, &texture_views, stream.reports.buffer.as_ref())
        });
        let encoder = &mut stream.encoder;
        encoder.recorder.dispatch(pipeline, group, &accesses, parameters, groups);
        encoder.recorder.cost += pipeline.invocations_of(groups) / INVOCATIONS_PER_COST;
        self.pacing.add_dispatch(&mut encoder.batch.load, measured_as, groups);

        if let Some(observer) = self.observer.filter(|_| !report.is_empty()) {
            let bytes = report.start as usize..report.end as usize;
            encoder.batch.completions.push(Completion::Report(observer.clone(), bytes));
        }
        Ok(())
    }
}
