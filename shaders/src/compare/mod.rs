//! Interprets a kernel as the front end made it, and again after each pass, and names the first pass that changes its
//! result. It is a tool for tests, and needs no GPU.

mod buffers;
mod launch;
mod race;
mod source;
mod texture;

use std::fmt;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use self::buffers::{Addressing, Variables};
use self::launch::{Entry, Interpreted, Run};
pub use self::race::Race;
pub(crate) use self::race::find_race;
use self::source::Gathered;
use crate::abi::{KernelInfo, Launch, SpecializeError, Variant};
use crate::ir::interpret::{Choices, Executable, Trap};
use crate::ir::{Function, Module, Stage, Symbol};
use crate::pipeline::{self, Step, Translation};
use crate::target::Target;

/// The operations, summed over work-items, that a kernel may take before any pass.
const MAX_OPERATIONS: u64 = 20_000_000;
/// Emulation may make it this many times longer.
const MAX_GROWTH: u64 = 1000;

/// The passes are run under the first of these, and the kernel must give the same result under the second.
const CHOICES: Choices = Choices { garbage: 0x9e37_79b9_7f4a_7c15, reversed: false };
const OTHER_CHOICES: Choices = Choices { garbage: 0, reversed: true };

/// A launch with its data.
#[derive(Clone, Copy, Debug)]
pub struct Experiment<'a> {
    /// The grid and the arguments.
    pub launch: Launch<'a>,
    /// The contents of each buffer, padded to 16 bytes.
    pub buffers: &'a [Vec<u8>],
    /// The size of each buffer's pages. The slots are the pages of all buffers, in order.
    pub page_bytes: &'a [usize],
    /// The number of lanes in a subgroup, up to 128.
    pub subgroup_size: u32,
}

/// What the comparison found.
#[derive(Clone, Debug, PartialEq)]
pub enum Verdict {
    /// Every pass kept the result.
    Agrees {
        /// The buffers after the launch.
        buffers: Vec<Vec<u8>>,
        /// The passes that ran.
        passes: Vec<&'static str>,
        /// The shader that they led to.
        wgsl: String,
    },
    /// The kernel has no one right result, or cannot be interpreted. If it strays outside its memory, the shader has
    /// been seen to stay inside.
    Undefined(String),
    /// A pass is wrong.
    Differs(Difference),
}

/// The first pass after which a kernel behaves otherwise.
#[derive(Clone, Debug, PartialEq)]
pub struct Difference {
    /// Its name in the pipeline, or `dce`, or `front`.
    pub pass: &'static str,
    /// The function that it ran on.
    pub function: String,
    /// What happened.
    pub symptom: String,
    /// The buffers as the kernel leaves them before any pass. Empty if it was not run, or has no right result.
    pub expected: Vec<Vec<u8>>,
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "after pass `{}` on `{}`, {}", self.pass, self.function, self.symptom)
    }
}

/// One function after one pass.
struct Version {
    pass: &'static str,
    stage: Stage,
    function: Function,
    before_dce: Function,
    entry: Entry,
}

fn differs(pass: &'static str, function: &str, symptom: impl ToString) -> Verdict {
    Verdict::Differs(Difference { pass, function: function.into(), symptom: symptom.to_string(), expected: Vec::new() })
}

pub(crate) fn compare(
    modules: &[Arc<Module>],
    kernel: &KernelInfo,
    experiment: &Experiment,
    target: &Target,
) -> Result<Verdict, SpecializeError> {
    if kernel.is_stepped {
        return Ok(Verdict::Undefined("it uses channels".into()));
    }
    let mut versions = Vec::new();
    let mut record = |step: &Step| {
        let (Some(before_dce), function) = (step.before_dce.cloned(), step.function.clone()) else { return };
        let entry = Entry { workgroup_size: step.workgroup_size, tiling: step.tiling };
        versions.push(Version { pass: step.pass, stage: step.stage, function, before_dce, entry });
    };
    let variant = Variant::of(kernel, &experiment.launch, target);
    let translation = match pipeline::translate(modules, kernel, &variant, target, Some(&mut record)) {
        Err(SpecializeError::Malformed { pass, function, cause }) => return Ok(differs(pass, &function, cause)),
        other => other?,
    };
    let source = source::gather(&translation.linker, &kernel.name.as_str().into());
    Ok(Comparison::new(modules, kernel, experiment, target, &translation, &source)
        .verdict(&versions, &translation.shader.wgsl))
}

struct Comparison<'a> {
    code: Executable<'a>,
    run: Run<'a>,
}

impl<'a> Comparison<'a> {
    /// Starts with the kernel as the front end made it.
    fn new(
        modules: &[Arc<Module>],
        kernel: &'a KernelInfo,
        experiment: &'a Experiment,
        target: &'a Target,
        translation: &'a Translation,
        source: &'a Gathered,
    ) -> Self {
        let functions = source.functions.iter().map(|function| (function.name.clone(), function)).collect();
        let code = Executable { functions, constants: &source.constants, arrays: &translation.arrays };
        let globals = &translation.linker.globals;
        let extents =
            globals.variables(modules).map(|(global, start)| start as usize..start as usize + global.item.bytes.len());
        let run = Run {
            kernel,
            name: source.functions[0].name.clone(),
            experiment,
            target,
            constants: &translation.shader.constants,
            variables: (globals.variable_bytes > 0)
                .then(|| Variables { index: kernel.args.len(), extents: extents.collect() }),
            entry: None,
            stage: Stage::Source,
            fuel: MAX_OPERATIONS,
        };
        Comparison { code, run }
    }

    fn verdict(mut self, versions: &'a [Version], wgsl: &str) -> Verdict {
        let mut references = Vec::new();
        let has_sub_buffers = self.run.experiment.has_sub_buffers();
        let runs = [(CHOICES, Addressing::Given), (OTHER_CHOICES, Addressing::Moved), (CHOICES, Addressing::Separate)];
        for (choices, addressing) in runs.into_iter().take(2 + usize::from(has_sub_buffers)) {
            match self.run.interpret(&self.code, choices, addressing) {
                Ok(reference) => references.push(reference),
                Err(Trap::Contradiction(claim)) => return differs("front", &self.run.name, claim),
                Err(stray @ Trap::OutOfBounds(_)) => return self.check_guards(versions, &stray),
                Err(trap) => return Verdict::Undefined(trap.to_string()),
            }
        }
        if references[0].buffers != references[1].buffers {
            return Verdict::Undefined("its result depends on an order, an address or an undefined value".into());
        }
        let Interpreted { buffers, operations, mut called } = references.swap_remove(0);
        self.run.fuel = MAX_GROWTH * (operations + 1000);
        for version in versions {
            let name = &version.function.name;
            self.install(version, &version.function);
            // Routines are imported before the pass that calls them has ended.
            if !called.contains(name) {
                continue;
            }
            match self.check(&buffers) {
                Ok(now_called) => called = now_called,
                Err(symptom) => {
                    self.install(version, &version.before_dce);
                    let pass = if self.check(&buffers).is_ok() { "dce" } else { version.pass };
                    return Verdict::Differs(Difference {
                        pass,
                        function: name.to_string(),
                        symptom,
                        expected: buffers,
                    });
                }
            }
        }
        Verdict::Agrees { buffers, passes: versions.iter().map(|version| version.pass).collect(), wgsl: wgsl.into() }
    }

    fn install(&mut self, version: &Version, function: &'a Function) {
        self.code.functions.insert(function.name.clone(), function);
        if function.name == self.run.name {
            self.run.stage = version.stage;
            self.run.entry = (self.run.entry.is_some() || version.pass == "entry").then_some(version.entry);
        }
    }

    /// Runs the code as it now stands, and gives the functions that ran.
    fn check(&self, expected: &[Vec<u8>]) -> Result<FxHashSet<Symbol>, String> {
        let Interpreted { buffers, called, .. } =
            self.run.interpret(&self.code, CHOICES, Addressing::Given).map_err(|trap| trap.to_string())?;
        first_difference(expected, &buffers, |_, _| true).map_or(Ok(called), Err)
    }

    /// A kernel that strays has no right result, but its shader must keep within its arrays and its arguments.
    fn check_guards(mut self, versions: &'a [Version], stray: &Trap) -> Verdict {
        versions.iter().for_each(|version| self.install(version, &version.function));
        let windows = self.run.experiment.windows();
        let is_outside = |buffer: usize, byte: usize| {
            // Guards work on whole cells, of up to 16 bytes.
            let mut own = windows.iter().flatten().filter(|window| window.buffer == buffer);
            own.all(|window| !(window.bytes.start..window.bytes.end.next_multiple_of(16)).contains(&byte))
        };
        let symptom = match self.run.interpret(&self.code, CHOICES, Addressing::Given) {
            Ok(after) => first_difference(self.run.experiment.buffers, &after.buffers, is_outside),
            Err(trap @ Trap::OutOfBounds(_)) => Some(trap.to_string()),
            Err(_) => None,
        };
        symptom.map_or_else(
            || Verdict::Undefined(stray.to_string()),
            |symptom| differs("pointers", &self.run.name, format!("a guard is missing: {symptom}")),
        )
    }
}

fn first_difference(expected: &[Vec<u8>], found: &[Vec<u8>], counts: impl Fn(usize, usize) -> bool) -> Option<String> {
    expected.iter().zip(found).enumerate().find_map(|(buffer, (expected, found))| {
        let byte = (0..expected.len()).find(|&byte| expected[byte] != found[byte] && counts(buffer, byte))?;
        Some(format!("byte {byte} of buffer {buffer} is {:#04x}, not {:#04x}", found[byte], expected[byte]))
    })
}
