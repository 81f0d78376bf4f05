//! `wgcl run`, on a case that `wgcl compare --save` made.

use std::io::Write;
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use wgcl::Options;
use wgcl::internal::shaders::Scalar;
use wgcl_capture::{Case, Expected, Memory, Output};

use crate::array::Array;
use crate::replay::difference::{Difference, Tolerance};
use crate::replay::{self, Ours, Repeats};
use crate::report::{printable, time};
use crate::run::{Run, parse_save};

/// The folder of the case that a path names, if it names one.
pub fn folder_of(path: &Path) -> Option<&Path> {
    if path.ends_with(Case::FILE) { path.parent() } else { path.is_dir().then_some(path) }
}

/// Fails if an output differs from what the case expects.
pub fn run(run: &Run, folder: &Path, options: Options, out: &mut impl Write) -> Result<ExitCode> {
    let mut case = Case::load(folder)?;
    ensure!(run.values.is_empty(), "a case holds its own arguments, so it takes no values");
    case.kernel = run.kernel.clone().unwrap_or(case.kernel);
    if let Some(global) = &run.global {
        case.offset.resize(global.0.len(), 0);
        case.global = global.0.clone();
    }
    case.local = run.local.clone().map_or(case.local, |local| local.0);
    let find = |save| {
        let (name, file) = parse_save(save)?;
        let found = case.memories().find(|&(index, _)| case.arguments[index].name == name);
        Ok((found.with_context(|| format!("{} has no array {name}", case.kernel))?, file))
    };
    let saves: Vec<_> = run.save.iter().map(|save| find(save)).collect::<Result<_>>()?;

    let (ours, contents) = (Ours::open(options)?, replay::contents(&case)?);
    let program = ours.build(&case, &run.source.all_options())?;
    eprint!("{}", program.log());
    let free_local = case.local_is_free && run.local.is_none() && run.global.is_some();
    let loaded = ours.load(&program, &case, &contents, free_local)?;
    let measured = replay::measure(&case, &contents, &loaded, Repeats::USUAL, Tolerance::default())?;
    eprintln!("{} took {}, at best of {} runs", printable(&case.kernel), time(measured.seconds), measured.runs);

    let before = |memory: &Memory| &contents[memory.buffer][memory.range()];
    let change = |argument| measured.changes.iter().find(|change| change.argument == argument);
    let after = |argument, memory: &Memory| change(argument).map_or(before(memory), |change| &change.bytes);
    for ((argument, memory), file) in saves {
        array(after(argument, memory), memory).save(Path::new(file)).with_context(|| format!("cannot write {file}"))?;
    }
    let mut differs = false;
    for (argument, memory, output) in case.outputs() {
        let (name, bytes) = (&case.arguments[argument].name, after(argument, memory));
        let expected = match &output.expected {
            None | Some(Expected::Unchanged) if change(argument).is_none() => continue,
            None => {
                writeln!(out, "{} = {}", printable(name), array(bytes, memory).preview(16)?)?;
                continue;
            }
            Some(Expected::Unchanged) => before(memory),
            Some(Expected::File(file)) => &case.data(file, memory.size)?,
        };
        let difference = Difference::between(bytes, expected, output, Tolerance::default());
        differs |= difference.as_ref().is_some_and(|difference| difference.wrong > 0);
        writeln!(out, "{}", printable(&judgement(name, memory, difference)))?;
    }
    Ok(if differs { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

fn judgement(name: &str, memory: &Memory, difference: Option<Difference>) -> String {
    match difference {
        None => format!("{name} is as expected."),
        Some(difference) if difference.wrong == 0 => format!("{name} is close: {}.", difference.extent()),
        Some(difference) => {
            let (place, first) = (difference.place(name, memory), &difference.first);
            format!("{place} is {}, but {} is expected. {}.", first.value, first.reference, difference.extent())
        }
    }
}

/// An argument's contents as numbers if they have one type, and otherwise as bytes.
fn array(bytes: &[u8], memory: &Memory) -> Array {
    let number = match &memory.output {
        Some(Output { fields, .. }) if fields.iter().all(|field| field.number == fields[0].number) => {
            fields.first().map(|field| field.number).filter(|number| bytes.len().is_multiple_of(number.size()))
        }
        _ => None,
    };
    let scalar = number.map_or(Scalar::Uchar, Scalar::from);
    Array { scalar, shape: vec![bytes.len() as u64 / u64::from(scalar.bytes())], bytes: bytes.to_vec() }
}
