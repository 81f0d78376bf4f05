//! Packs the byte and short stores of a subgroup's lanes into stores of words.

use crate::ir::*;

/// Packs the bytes or shorts that neighbouring lanes store into one word. Gives whether this lane's word is complete,
/// and the word, which is right only in the lane that has its first byte.
pub(super) fn pack_word(b: &mut Builder, offset: Value, value: Value) -> (Value, Value) {
    let (bytes, lane) = (b.ty(value).bytes(), b.input(Input::SubgroupLocalId, 127));
    let size = b.input(Input::SubgroupSize, 128);
    let last_lane = b.binary_with(Op::Sub, size, 1);
    let ahead = |b: &mut Builder, word: Value, distance: u32| {
        let sum = b.binary_with(Op::Add, lane, distance.into());
        let source = b.binary(Op::UMin, sum, last_lane);
        b.act(Action::Subgroup(Subgroup::Shuffle), &[word, source], &[Ty::I32])[0]
    };
    let (pieces, mut word) = (4 / bytes, b.cast(Op::ZExt, Ty::I32, value));
    for distance in [1, 2].into_iter().filter(|&distance| distance < pieces) {
        let higher = ahead(b, word, distance);
        let placed = b.binary_with(Op::Shl, higher, (8 * bytes * distance).into());
        word = b.binary(Op::Or, word, placed);
    }
    // What an absent lane gives is garbage, so its absence is checked as well.
    let (next, expected) = (ahead(b, offset, 1), b.binary_with(Op::Add, offset, bytes.into()));
    let (adjoins, present) = (b.binary(Op::Eq, next, expected), b.bool(true));
    let (byte, bit) = (b.binary_with(Op::And, offset, 3), b.binary_with(Op::And, lane, 31));
    let position = b.binary_with(Op::UDiv, byte, bytes.into());
    let (first, mut complete) = (b.binary(Op::Sub, bit, position), b.binary(Op::ULe, position, bit));
    for (condition, count) in [(present, pieces), (adjoins, pieces - 1)] {
        let ballot = b.act(Action::Subgroup(Subgroup::Ballot), &[condition], &[Ty::I32; 4]);
        let ours = (1..4).fold(ballot[0], |earlier, part| {
            let before = b.binary_with(Op::ULt, lane, 32 * part as i64);
            b.select(before, earlier, ballot[part])
        });
        let from_first = b.binary(Op::LShr, ours, first);
        let absent = b.not(from_first);
        let missing = b.binary_with(Op::And, absent, (1 << count) - 1);
        let all = b.binary_with(Op::Eq, missing, 0);
        complete = b.binary(Op::And, complete, all);
    }
    (complete, word)
}
