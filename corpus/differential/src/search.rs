//! Compares the passes on many generated kernels.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::ops::Range;
use std::sync::Mutex;

use wgcl_corpus::Case;
use wgcl_shaders::Verdict;

use crate::{Setup, generate, interpret};

/// Optimisations that are only a part of some pass, each with the text by which a shader shows it.
pub const FORMS: [(&str, &str); 4] = [
    ("binding arrays", "binding_array<"),
    ("stores to binding arrays", " scattered: binding_array<"),
    ("triples", " triples: array<vec4"),
    ("firm doubles", "params.double_"),
];

/// A generated kernel that the compiler gets wrong.
#[derive(Debug)]
pub struct Failure {
    /// The kernel's seed.
    pub seed: u64,
    /// The setup in which it fails.
    pub setup: Setup,
    /// What happens.
    pub message: String,
}

/// How a search went.
#[derive(Debug, Default)]
pub struct Tally {
    /// The kernels that agree through every pass, in a browser's setup and in a native one.
    pub agreed: u64,
    /// The kernels with no one right result, by the reason.
    pub undefined: BTreeMap<String, u64>,
    /// By pass or form: the agreeing kernels on which it ran.
    pub reached: BTreeMap<&'static str, u64>,
    /// The kernels that do not agree.
    pub failures: Vec<Failure>,
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.reached.iter().try_for_each(|(pass, count)| writeln!(f, "{count:>8} reached {pass}"))?;
        self.undefined.iter().try_for_each(|(reason, count)| writeln!(f, "{count:>8} left out: {reason}"))?;
        for Failure { seed, setup, message } in &self.failures {
            writeln!(f, "FAILED seed {seed} on {}: {message}", setup.name)?;
        }
        write!(f, "{} kernels agree through every pass, and {} do not", self.agreed, self.failures.len())
    }
}

/// The verdict on a case of one launch, or what kept it from having one.
pub(crate) fn verdict(text: &str, setup: &Setup) -> Result<Verdict, String> {
    let judge = || Ok(interpret(&Case::parse(text)?, setup)?.remove(0).verdict);
    let judged: anyhow::Result<_> = std::panic::catch_unwind(judge).map_err(|_| PANICS)?;
    judged.map_err(|error| format!("{error:#}"))
}

pub(crate) const PANICS: &str = "the compiler panics";

fn try_seed(seed: u64, tally: &Mutex<Tally>) {
    let lock = || tally.lock().expect("no holder panics");
    let (text, mut reached) = (generate(seed), BTreeSet::new());
    for setup in [Setup::NATIVE[seed as usize % Setup::NATIVE.len()].clone(), Setup::WEB] {
        let message = match verdict(&text, &setup) {
            Ok(Verdict::Agrees { passes, wgsl, .. }) => {
                reached.extend(passes);
                reached.extend(FORMS.iter().filter(|(_, text)| wgsl.contains(text)).map(|&(name, _)| name));
                continue;
            }
            Ok(Verdict::Undefined(reason)) => return *lock().undefined.entry(reason).or_default() += 1,
            Ok(Verdict::Differs(difference)) => difference.to_string(),
            Err(error) => error,
        };
        return lock().failures.push(Failure { seed, setup, message });
    }
    let mut tally = lock();
    tally.agreed += 1;
    reached.into_iter().for_each(|pass| *tally.reached.entry(pass).or_default() += 1);
}

/// Tries seeds on every core, until they run out or `max_failures` kernels have failed.
pub fn search(seeds: Range<u64>, max_failures: usize) -> Tally {
    let (seeds, tally) = (Mutex::new(seeds), Mutex::new(Tally::default()));
    let next = || {
        let goes_on = tally.lock().expect("no holder panics").failures.len() < max_failures;
        seeds.lock().expect("no holder panics").next().filter(|_| goes_on)
    };
    std::thread::scope(|scope| {
        for _ in 0..std::thread::available_parallelism().map_or(1, usize::from) {
            scope.spawn(|| std::iter::from_fn(next).for_each(|seed| try_seed(seed, &tally)));
        }
    });
    tally.into_inner().expect("no holder panics")
}
