//! Finds the object and the page that hold an address, and makes the access there.
//!
//! Selects work out a case and an offset, and one switch has an arm for each binding. An address that lies in none
//! reads as zero, and a store to it is dropped.
//!
//! Lanes that take different arms wait for their loads one after another. So a load that may come from a few buffers
//! reads them all, each past its end unless it holds the address, and selects the value. One from more buffers, or from
//! pages, indexes a binding array where it can, and so does a store to buffers that are not read.

use super::access::Accessor;
use super::index::Offset;
use super::layout::{Allocation, Extent};
use super::pointers::{Lowering, OUTSIDE, Request};
use super::report;
use crate::analysis::granule;
use crate::ir::*;

/// The case of an address in no object. The pages of buffers count from 0, and other objects have their tags.
const NOWHERE: u32 = FIRST_PRIVATE_TAG;

/// With more buffers than this, loading from all of them costs more than a switch.
const MAX_SPECULATED: usize = 12;
const MAX_FIELD_OFFSET: i64 = 4096;

/// Where an access begins. Both are longs.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub address: Value,
    /// The distance from the start of the one object that the pointer is known to point into.
    pub offset: Option<Value>,
}

struct Route {
    case: Value,
    /// The offset in the object or, if that is paged, in the page.
    word: Value,
    /// The access runs over the end of a page.
    straddles: Value,
}

pub(super) struct Router<'r, 'p, 'l, 'a> {
    pub lowering: &'r mut Lowering<'p, 'l, 'a>,
    pub candidates: &'r [&'p Allocation],
}

/// Whichever of two values has any bits set.
fn either(b: &mut Builder, one: Value, other: Value) -> Value {
    let ty = b.ty(one);
    let [one, other] = [one, other].map(|value| b.reinterpret(value, Ty::int(ty.bytes())));
    let bits = b.binary(Op::Or, one, other);
    b.reinterpret(bits, ty)
}

impl Router<'_, '_, '_, '_> {
    pub fn access(&mut self, b: &mut Builder, place: Place, request: &Request) -> Values {
        let (&[only], Some(offset)) = (self.candidates, place.offset) else { return self.anywhere(b, place, request) };
        self.checked(b, only, offset, request, |router, b| match only.is_paged() {
            true => router.by_switch(b, place, request),
            false => {
                let offset = Offset { word: b.cast(Op::Trunc, Ty::I32, offset), exact: Some(offset) };
                router.lowering.access(b, only, 0, offset, request)
            }
        })
    }

    /// In check mode, reports an access that leaves its object, and skips it.
    fn checked(
        &mut self,
        b: &mut Builder,
        allocation: &Allocation,
        offset: Value,
        request: &Request,
        access: impl FnOnce(&mut Self, &mut Builder) -> Values,
    ) -> Values {
        if !self.lowering.layout.variant.check {
            return access(self, b);
        }
        let label = report::open_bounds_check(b, self.lowering.layout, allocation, offset, request);
        let results = access(self, b);
        b.break_to(label, &results);
        b.close()
    }

    /// Whether loading from past a buffer's end touches nothing that another work-item may be writing.
    fn can_speculate(&self, allocation: &Allocation) -> bool {
        let layout = &self.lowering.layout;
        match allocation.extent {
            Extent::Whole(_) if layout.target.features.robust_buffers => true,
            Extent::Whole(_) | Extent::Window(_) => !layout.arrays[allocation.arrays[0] as usize].written,
            Extent::Fixed { .. } | Extent::Paged { .. } => false,
        }
    }

    /// Makes an access whose object is not known.
    fn anywhere(&mut self, b: &mut Builder, place: Place, request: &Request) -> Values {
        let (speculated, others): (Vec<_>, Vec<_>) = self.candidates.iter().partition(|it| self.can_speculate(it));
        let is_plain_load = matches!(request.action, Action::Load(access) if !access.volatile);
        if !is_plain_load || self.lowering.layout.variant.check || speculated.len() > MAX_SPECULATED {
            return self.by_switch(b, place, request);
        }
        let mut lanes = Router { lowering: self.lowering, candidates: &others }.by_switch(b, place, request);
        for buffer in speculated {
            let offset = Offset { word: self.offset_or_outside(b, buffer, place.address), exact: None };
            let size = buffer.size(b);
            let size = b.cast(Op::Trunc, Ty::I32, size);
            let inside = b.binary(Op::ULt, offset.word, size);
            // A driver may turn selects into loads that wait for one another.
            let is_zero_outside =
                self.lowering.layout.target.features.drops_outside_stores && matches!(buffer.extent, Extent::Whole(_));
            for (lane, loaded) in lanes.iter_mut().zip(self.lowering.access(b, buffer, 0, offset, request)) {
                *lane = if is_zero_outside { either(b, *lane, loaded) } else { b.select(inside, loaded, *lane) };
            }
        }
        lanes
    }

    /// An address's offset in a buffer of one binding, or else some offset past its end. The fields of a struct share
    /// all the work on longs.
    fn offset_or_outside(&self, b: &mut Builder, buffer: &Allocation, address: Value) -> Value {
        let (base, field) = match b.def(address) {
            Def::Op(Op::Add, [base, field, _]) if b.unsigned(field).high < MAX_FIELD_OFFSET.into() => (base, field),
            _ => (address, b.int(Ty::I64, 0)),
        };
        let (start, field) = (buffer.address(b, self.lowering.layout), b.cast(Op::Trunc, Ty::I32, field));
        // The base itself may lie before the buffer.
        let early = b.binary_with(Op::Sub, start, MAX_FIELD_OFFSET);
        let distance = b.binary(Op::Sub, base, early);
        let (words, outside) = (b.repack(&[distance], Ty::I32), b.word(OUTSIDE));
        let is_near = b.binary_with(Op::Eq, words[1], 0);
        let word = b.select(is_near, words[0], outside);
        let step = b.binary_with(Op::Sub, field, MAX_FIELD_OFFSET);
        b.binary(Op::Add, word, step)
    }

    fn by_switch(&mut self, b: &mut Builder, place: Place, request: &Request) -> Values {
        let route = self.route(b, place, request);
        b.if_else(route.straddles, &request.result_types(), |b, straddles| match straddles {
            true if b.reachable() => self.in_pieces(b, place, request),
            true => Values::new(),
            false => self.dispatch(b, place, &route, request),
        })
    }

    fn distance(&self, b: &mut Builder, place: Place, allocation: &Allocation) -> Value {
        place.offset.unwrap_or_else(|| {
            let start = allocation.address(b, self.lowering.layout);
            b.binary(Op::Sub, place.address, start)
        })
    }

    /// Each buffer, with the case of its first page.
    fn buffers(&self) -> impl Iterator<Item = (&Allocation, u32)> {
        let buffers = self.candidates.iter().filter(|allocation| allocation.buffer.is_some());
        buffers.scan(0, |next, &buffer| Some((buffer, std::mem::replace(next, *next + buffer.arrays.len() as u32))))
    }

    fn route(&self, b: &mut Builder, place: Place, request: &Request) -> Route {
        let (mut case, word) = (b.word(NOWHERE), b.cast(Op::Trunc, Ty::I32, place.address));
        if self.candidates.iter().any(|allocation| allocation.buffer.is_none()) {
            // Rounding counts a pointer just before an object as that object's.
            let rounded = b.binary_with(Op::Add, place.address, 1 << 31);
            let tag = b.repack(&[rounded], Ty::I32)[1];
            case = b.binary(Op::UMax, tag, case);
        }
        let mut route = Route { case, word, straddles: b.bool(false) };
        for (position, (buffer, first_case)) in self.buffers().enumerate() {
            let (inside, own) = self.route_in(b, buffer, place, request);
            let case = b.binary_with(Op::Add, own.case, first_case.into());
            // Outside all objects the offset does not matter.
            let is_sole = position == 0 && self.candidates.iter().all(|allocation| allocation.buffer.is_some());
            route = Route {
                case: b.select(inside, case, route.case),
                word: if is_sole { own.word } else { b.select(inside, own.word, route.word) },
                straddles: b.select(inside, own.straddles, route.straddles),
            };
        }
        if let (Some(gaps), None) = (&self.lowering.objects.gaps, place.offset) {
            let (is_unallocated, nowhere) = (self.lies_in_gap(b, gaps, place.address), b.word(NOWHERE));
            route.case = b.select(is_unallocated, nowhere, route.case);
        }
        route
    }

    /// Whether an access begins in a buffer, and its route if so.
    fn route_in(&self, b: &mut Builder, buffer: &Allocation, place: Place, request: &Request) -> (Value, Route) {
        let (distance, size) = (self.distance(b, place, buffer), buffer.size(b));
        let Extent::Paged { index, shift, whole } = buffer.extent else {
            let route = Route { case: b.word(0), word: b.cast(Op::Trunc, Ty::I32, distance), straddles: b.bool(false) };
            return (b.binary(Op::ULt, distance, size), route);
        };
        let lead = if whole { b.word(0) } else { b.param(Param::Offset(index)) };
        let lead = b.cast(Op::ZExt, Ty::I64, lead);
        let position = b.binary(Op::Add, distance, lead);
        let page = b.binary_with(Op::LShr, position, shift.into());
        let [case, low] = [page, position].map(|long| b.cast(Op::Trunc, Ty::I32, long));
        let word = b.binary_with(Op::And, low, (1 << shift) - 1);

        // The switch leaves out the pages past the last, and the back end the bytes past its end.
        let features = &self.lowering.layout.target.features;
        let is_robust = if request.writes() { features.drops_outside_stores } else { features.robust_buffers };
        let needs_size = !(whole && is_robust && place.offset.is_some());
        let inside = if needs_size { b.binary(Op::ULt, distance, size) } else { b.bool(true) };
        let (bytes, mut straddles) = (i64::from(request.bytes()), b.bool(false));
        if request.bytes() > request.align {
            let (end, page_bytes) = (b.binary_with(Op::Add, word, bytes), b.word(1 << shift));
            straddles = b.binary(Op::ULt, page_bytes, end);
            if needs_size {
                let end = b.binary_with(Op::Add, distance, bytes);
                let overruns = b.binary(Op::ULt, size, end);
                straddles = b.binary(Op::Or, straddles, overruns);
            }
        }
        (inside, Route { case, word, straddles })
    }

    fn dispatch(&mut self, b: &mut Builder, place: Place, route: &Route, request: &Request) -> Values {
        if let Some(array) = self.lowering.binding_array(self.candidates, request) {
            return self.lowering.access_element(b, array, self.candidates[0], [route.case, route.word], request);
        }
        let (buffers, others): (Vec<&Allocation>, Vec<_>) = self.candidates.iter().partition(|it| it.buffer.is_some());
        let pages = buffers.into_iter().flat_map(|buffer| (0..buffer.arrays.len()).map(move |page| (buffer, page)));
        let arms: Vec<_> = (0..).zip(pages).chain(others.into_iter().map(|other| (other.tag, (other, 0)))).collect();
        let label =
            b.open_switch(route.case, arms.iter().map(|&(case, _)| vec![case]).collect(), &request.result_types());
        let offset = Offset { word: route.word, exact: None };
        for (_, (allocation, page)) in arms {
            let access =
                |router: &mut Self, b: &mut Builder| router.lowering.access(b, allocation, page, offset, request);
            let results = if place.offset.is_some() {
                access(self, b)
            } else {
                let distance = self.distance(b, place, allocation);
                self.checked(b, allocation, distance, request, access)
            };
            b.break_to(label, &results);
            b.next_arm();
        }
        if self.lowering.layout.variant.check {
            report::stray_pointer(b, self.lowering.layout, place.address, request);
        }
        b.close()
    }

    /// Makes a load or a store in aligned pieces, none of which can straddle. A loop keeps this rare case short: its
    /// parameters are all the pieces, which move up by one in each iteration.
    fn in_pieces(&mut self, b: &mut Builder, place: Place, request: &Request) -> Values {
        let align = granule(request.align, request.bytes());
        let ty = Ty::int(align.min(4));
        let (lanes, count) = ((align / ty.bytes()) as usize, (request.bytes() / ty.bytes()) as usize);
        let mut inits = one(b.word(0));
        inits.extend(if request.writes() {
            b.repack(request.operands, ty)
        } else {
            Values::from_elem(b.int(ty, 0), count)
        });
        let results = if request.writes() { 0 } else { count };
        let (label, params) = b.open_loop(&inits, &Types::from_elem(ty, results), Unroll::Never);

        let (skip, (head, rest)) = (b.cast(Op::ZExt, Ty::I64, params[0]), params[1..].split_at(lanes));
        let mut advance = |long: Value| b.binary(Op::Add, long, skip);
        let place = Place { address: advance(place.address), offset: place.offset.map(advance) };
        let piece = Request { align, ty, lanes, operands: if request.writes() { head } else { &[] }, ..*request };
        let route = self.route(b, place, &piece);
        let loaded = self.dispatch(b, place, &route, &piece);

        let mut next = one(b.binary_with(Op::Add, params[0], align.into()));
        next.extend(rest.iter().chain(if request.writes() { head } else { &loaded }).copied());
        let is_last = b.binary_with(Op::Eq, next[0], request.bytes().into());
        b.break_if(is_last, label, &next[1..][..results]);
        b.continue_to(label, &next);
        let pieces = b.close();
        if request.writes() { pieces } else { b.repack(&pieces, request.ty) }
    }

    /// Searches the list of [`crate::Arg::Gaps`]. An address in a gap has an odd number of entries at or below it.
    fn lies_in_gap(&self, b: &mut Builder, gaps: &Allocation, address: Value) -> Value {
        let size = gaps.size(b);
        let entries = b.binary_with(Op::LShr, size, 3);
        let inits = [b.word(0), b.cast(Op::Trunc, Ty::I32, entries)];
        let (label, params) = b.open_loop(&inits, &[Ty::I32], Unroll::Never);
        let [low, high] = [params[0], params[1]];
        let is_found = b.binary(Op::ULe, high, low);
        b.break_if(is_found, label, &[low]);
        let sum = b.binary(Op::Add, low, high);
        let middle = b.binary_with(Op::LShr, sum, 1);
        let offset = Offset { word: b.binary_with(Op::Mul, middle, 8), exact: None };
        let entry = Accessor::new(self.lowering.layout, gaps, 0).load(b, offset, 8, Ty::I64, 1)[0];
        let (is_above, after) = (b.binary(Op::ULe, entry, address), b.binary_with(Op::Add, middle, 1));
        let next = [b.select(is_above, after, low), b.select(is_above, high, middle)];
        b.continue_to(label, &next);
        let below = b.close()[0];
        let parity = b.binary_with(Op::And, below, 1);
        b.binary_with(Op::Ne, parity, 0)
    }
}
