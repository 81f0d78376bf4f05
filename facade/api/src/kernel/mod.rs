//! Kernels and their arguments.

mod argument;
mod bindings;
mod dump;
mod history;
mod indirect;
mod launch;
mod pack;
mod peers;
mod range;
mod split;
mod textures;
mod variants;
mod watched;

use std::fmt;
use std::sync::Arc;

use parking_lot::Mutex;
use smallvec::SmallVec;
use wgcl_shaders::ir::Space;
use wgcl_shaders::{ArgInfo, ArgKind, ImageLayout, KernelInfo};

pub use self::argument::{Argument, Arguments, ByValue, Local, Null, Value};
use self::indirect::Indirect;
pub(crate) use self::launch::Launched;
pub(crate) use self::launch::autorun_slice;
pub(crate) use self::peers::Uncompiled;
pub use self::range::NdRange;
pub(crate) use self::variants::{Prepared, Variants};
pub use self::watched::{Span, WatchedArg, WatchedLaunch};
use crate::diagnosis::RaceDetector;
use crate::memory::Bound;
use crate::{Context, Device, Program, Result};

/// A kernel function with its arguments. Clones share the arguments; threads that set their own should each
/// [`duplicate`](Self::duplicate) it.
///
/// Arguments do not keep buffers alive, though launches do.
#[derive(Clone)]
pub struct Kernel(Arc<Inner>);

struct Inner {
    program: Program,
    info: Arc<KernelInfo>,
    /// For each device that the program was built for.
    variants: Vec<Arc<Variants>>,
    state: Mutex<State>,
}

#[derive(Clone)]
struct State {
    args: Vec<Option<Stored>>,
    indirect: Indirect,
    races: RaceDetector,
}

/// An argument's value, once it is checked.
#[derive(Clone)]
enum Stored {
    Bytes(SmallVec<[u8; 32]>),
    Null,
    Local(u64),
    Memory(Bound, Option<ImageLayout>),
    /// What it points into is looked up at each launch.
    Pointer(u64),
    Sampler(u32),
}

/// One parameter of a kernel.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Parameter<'a> {
    /// Its name.
    pub name: &'a str,
    /// Its type, without qualifiers: `float4*`, `uint`.
    pub type_name: &'a str,
}

impl Kernel {
    pub(crate) fn new(program: Program, variants: Vec<Arc<Variants>>) -> Result<Self> {
        let info = variants[0].kernel.clone();
        let same = |other: &Arc<Variants>| {
            other.kernel.args.iter().map(|arg| &arg.kind).eq(info.args.iter().map(|arg| &arg.kind))
        };
        ensure!(variants.iter().all(same), INVALID_KERNEL_DEFINITION, "kernel {} differs between devices", info.name);
        variants.iter().for_each(Variants::expect_launch);
        let state = Mutex::new(State {
            args: vec![None; info.args.len()],
            indirect: Indirect::default(),
            races: RaceDetector::default(),
        });
        Ok(Self(Arc::new(Inner { program, info, variants, state })))
    }

    /// Its name.
    pub fn name(&self) -> &str {
        &self.0.info.name
    }

    /// Its parameters.
    pub fn parameters(&self) -> impl ExactSizeIterator<Item = Parameter<'_>> {
        self.0.info.args.iter().map(|arg| Parameter { name: &arg.name, type_name: &arg.type_name })
    }

    /// Its program.
    pub fn program(&self) -> &Program {
        &self.0.program
    }

    /// Its context.
    pub fn context(&self) -> &Context {
        self.0.program.context()
    }

    /// A kernel of its own, which starts with the same arguments.
    #[must_use]
    pub fn duplicate(&self) -> Self {
        let Inner { program, info, variants, state } = &*self.0;
        let state = Mutex::new(State { races: RaceDetector::default(), ..state.lock().clone() });
        Self(Arc::new(Inner { program: program.clone(), info: info.clone(), variants: variants.clone(), state }))
    }

    /// Sets one argument, which must be of the parameter's type.
    pub fn set_arg(&self, index: usize, value: impl Argument) -> Result<()> {
        let info = self.arg_info(index)?;
        ensure!(
            info.readings().any(|kind| value.suits(&kind)),
            INVALID_ARG_VALUE,
            "{} is a {}, but was given a {}",
            self.describe(index),
            info.type_name,
            std::any::type_name_of_val(&value)
        );
        self.set_value(index, value.value())
    }

    /// Sets all of the arguments, from a tuple.
    pub fn set_args<A: Arguments>(&self, values: A) -> Result<()> {
        let (name, wanted) = (self.name(), self.0.info.args.len());
        ensure!(A::COUNT == wanted, INVALID_KERNEL_ARGS, "kernel {name} takes {wanted} arguments, not {}", A::COUNT);
        values.set(self)
    }

    /// The local memory that a launch with its present arguments takes, in bytes.
    pub fn local_bytes(&self) -> u64 {
        self.0.state.lock().local_bytes(&self.0.info)
    }

    /// The work-group size that a launch over `range` would have on `device`.
    pub fn local_size(&self, device: &Device, range: impl Into<NdRange>) -> Result<[u32; 3]> {
        Ok(range.into().grid(&self.0.info, device.info())?.local_size)
    }

    fn describe(&self, index: usize) -> String {
        format!("argument {index} (`{}`) of kernel {}", self.0.info.args[index].name, self.name())
    }
}

/// For the C driver.
impl Kernel {
    #[cfg_attr(feature = "internal", visibility::make(pub), doc(hidden))]
    pub(crate) fn info(&self) -> &KernelInfo {
        &self.0.info
    }

    #[cfg_attr(feature = "internal", visibility::make(pub), doc(hidden))]
    pub(crate) fn arg_info(&self, index: usize) -> Result<&ArgInfo> {
        let KernelInfo { name, args, .. } = &*self.0.info;
        args.get(index)
            .ok_or_else(|| error!(INVALID_ARG_INDEX, "kernel {name} has {} arguments, so no {index}", args.len()))
    }

    /// Sets an argument, checking all but the types of numbers.
    #[cfg_attr(feature = "internal", visibility::make(pub), doc(hidden))]
    pub(crate) fn set_value(&self, index: usize, value: Value) -> Result<()> {
        let stored = argument::check(self.context(), self.arg_info(index)?, value);
        let stored = stored.map_err(|error| {
            crate::Error::new(error.code(), format!("{}: {}", self.describe(index), error.message()))
        })?;
        let mut state = self.0.state.lock();
        state.args[index] = Some(stored);
        if self.context().checks() {
            state.races.set(index);
        }
        Ok(())
    }

    /// Lists the allocations that it may reach through pointers in memory, in place of the last list of this `kind`.
    #[cfg_attr(feature = "internal", visibility::make(pub), doc(hidden))]
    pub(crate) fn list_indirect(&self, kind: u32, addresses: Vec<u64>) {
        self.0.state.lock().indirect.listed.insert(kind, addresses);
    }

    /// Says whether it may reach all allocations of a `kind`, whatever is listed.
    #[cfg_attr(feature = "internal", visibility::make(pub), doc(hidden))]
    pub(crate) fn allow_indirect(&self, kind: u32, is_allowed: bool) {
        self.0.state.lock().indirect.unlisted.insert(kind, is_allowed);
    }
}

impl State {
    /// Each variable is padded to 16 bytes on the device.
    fn local_bytes(&self, info: &KernelInfo) -> u64 {
        let padded = |arg: &Option<Stored>| match arg {
            Some(Stored::Local(bytes)) => bytes.checked_next_multiple_of(16).unwrap_or(u64::MAX),
            _ => 0,
        };
        self.args.iter().map(padded).fold(info.local_bytes.into(), u64::saturating_add)
    }
}

fn is_local_pointer(kind: &ArgKind) -> bool {
    matches!(kind, ArgKind::Pointer { space: Space::Local, .. })
}

impl fmt::Debug for Kernel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Kernel").field(&self.name()).finish()
    }
}
