//! Tells a real difference from rounding, and from a kernel that does not agree with itself.

use anyhow::Result;
use wgcl_capture::{Case, Memory};

use super::findings::{Output, Verdict};
use crate::replay::difference::{Difference, Tolerance};
use crate::replay::race::Race;
use crate::replay::server::{ChangeFile, Replay};

/// How many times further than native runs are from one another wgcl's floats may be. A handful of runs on one device
/// try far fewer orders than there are.
const VARIATION_FACTOR: f64 = 256.0;
/// The same for the change that strict rounding makes, in the size of the errors and in their number.
const ROUNDING_FACTOR: f64 = 16.0;

fn change(replay: &Replay, argument: usize) -> Option<&ChangeFile> {
    replay.changes.iter().find(|change| change.argument == argument)
}

fn after(case: &Case, memory: &Memory, change: Option<&ChangeFile>) -> Result<Vec<u8>> {
    match change {
        Some(change) => case.data(&change.file, memory.size),
        None => Ok(case.contents(memory.buffer)?[memory.range()].to_vec()),
    }
}

/// The outputs that are not simply the same in two replays of a case.
pub fn outputs(case: &Case, ours: &Replay, native: &Replay, tolerance: Tolerance) -> Result<Vec<Output>> {
    let mut outputs = Vec::new();
    for (argument, memory, layout) in case.outputs() {
        let (ours, native) = (change(ours, argument), change(native, argument));
        if ours.is_none() && native.is_none() {
            continue;
        }
        let name = case.arguments[argument].name.clone();
        let difference =
            Difference::between(&after(case, memory, ours)?, &after(case, memory, native)?, layout, tolerance);
        let [wgcl_variation, native_variation] = [ours, native].map(|change| change?.own_difference.clone());
        let place = difference.as_ref().map(|difference| difference.place(&name, memory));
        let verdict =
            verdict(difference.as_ref(), native_variation.as_ref(), wgcl_variation.as_ref(), case.counts_atomically);
        if verdict != Verdict::Same {
            outputs.push(Output {
                argument,
                name,
                verdict,
                place,
                difference,
                native_variation,
                wgcl_variation,
                rounding_variation: None,
                against_strict_build: false,
            });
        }
    }
    Ok(outputs)
}

/// OpenCL lets a compiler fuse `a * b + c` or not. Where that choice moves a result as far as wgcl's is off, the kernel
/// is sensitive to rounding, as after a cancellation or a conversion to an integer, and neither driver is wrong.
pub fn excuse_rounding(case: &Case, outputs: &mut [Output], replays: [&Replay; 3], tolerance: Tolerance) -> Result<()> {
    for (argument, memory, layout) in case.outputs() {
        let is_open = |output: &&mut Output| output.argument == argument && output.verdict == Verdict::Differs;
        let Some(output) = outputs.iter_mut().find(is_open) else { continue };
        let Some(difference) = output.difference.as_ref().filter(|difference| difference.wrong > 0) else { continue };
        let [ours, native, strict] = replays.map(|replay| after(case, memory, change(replay, argument)));
        let (ours, native, strict) = (ours?, native?, strict?);
        let Some(variation) = Difference::between(&strict, &native, layout, tolerance) else { continue };
        match Difference::between(&ours, &strict, layout, tolerance).filter(|rest| rest.wrong > 0) {
            None => output.verdict = Verdict::Rounding,
            Some(_) if is_alike(difference, &variation) => output.verdict = Verdict::Rounding,
            // The nearer build shows the real difference, without the noise around it.
            Some(rest) if rest.wrong < difference.wrong => {
                (output.place, output.against_strict_build) = (Some(rest.place(&output.name, memory)), true);
                output.difference = Some(rest);
            }
            Some(_) => {}
        }
        output.rounding_variation = Some(variation);
    }
    Ok(())
}

/// A buffer that work-items race on has no right result. A race elsewhere may be harmless, so it excuses nothing.
pub fn excuse_race(case: &Case, outputs: &mut [Output], race: &Race) {
    for (argument, _) in case.memories().filter(|(_, memory)| Some(memory.buffer) == race.buffer) {
        // Where native runs vary, it is already known how far the race can move the result.
        let is_open = |it: &&mut Output| it.verdict == Verdict::Differs && it.native_variation.is_none();
        if let Some(output) = outputs.iter_mut().filter(is_open).find(|output| output.argument == argument) {
            output.verdict = Verdict::Races;
        }
    }
}

fn is_alike(difference: &Difference, variation: &Difference) -> bool {
    let measures = |it: &Difference| [it.wrong as f64, it.not_finite as f64, it.largest_difference];
    measures(difference).into_iter().zip(measures(variation)).all(|(ours, own)| ours <= ROUNDING_FACTOR * own)
}

fn verdict(
    difference: Option<&Difference>,
    native_variation: Option<&Difference>,
    wgcl_variation: Option<&Difference>,
    counts_atomically: bool,
) -> Verdict {
    let wrong = difference.filter(|difference| difference.wrong > 0);
    if let Some(variation) = native_variation {
        // Sums that only round differently from run to run do not excuse a result that is far from all of them.
        let is_far = |wrong: &Difference| {
            wrong.wrong_integers + wrong.not_finite > 0
                || wrong.worst_ulp > VARIATION_FACTOR * variation.worst_ulp.max(1.0)
        };
        return if variation.wrong == 0 && wrong.is_some_and(is_far) { Verdict::Differs } else { Verdict::Varies };
    }
    let wgcl_varies = wgcl_variation.is_some_and(|variation| variation.wrong > 0);
    match (wrong, difference.or(wgcl_variation)) {
        (Some(wrong), _) if counts_atomically && wrong.reordered => Verdict::Reordered,
        (None, _) if counts_atomically && wgcl_variation.is_some_and(|variation| variation.reordered) => {
            Verdict::Reordered
        }
        (Some(_), _) => Verdict::Differs,
        // The first run was right, and another was not.
        (None, _) if wgcl_varies => Verdict::Differs,
        (None, Some(_)) => Verdict::Close,
        (None, None) => Verdict::Same,
    }
}

#[cfg(test)]
mod tests {
    use wgcl_capture::{Field, Number};

    use super::*;

    /// The difference between two floats near 1 that are so many ulp apart.
    fn apart(ulps: u32) -> Option<Difference> {
        let fields = vec![Field { path: String::new(), offset: 0, number: Number::Float, count: 1 }];
        let layout = wgcl_capture::Output { stride: 4, fields, normalized: false, expected: None };
        let one = 1f32.to_bits();
        Difference::between(&(one + ulps).to_le_bytes(), &one.to_le_bytes(), &layout, Tolerance::default())
    }

    #[test]
    fn variation_excuses_only_what_it_can_explain() {
        for (between, native, wgcl, wanted) in [
            (0, 0, 0, Verdict::Same),
            (3, 0, 0, Verdict::Close),
            (300, 0, 0, Verdict::Differs),
            (0, 0, 300, Verdict::Differs),
            (300, 5, 0, Verdict::Varies),
            (100_000, 5, 0, Verdict::Differs),
            (1_000_000, 1000, 0, Verdict::Varies),
        ] {
            let found = verdict(apart(between).as_ref(), apart(native).as_ref(), apart(wgcl).as_ref(), false);
            assert!(found == wanted, "{between} {native} {wgcl}");
        }
    }
}
