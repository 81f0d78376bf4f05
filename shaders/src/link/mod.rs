//! Joins units and the built-in library. [`check`] finds a program's errors at build time, and [`Linker`] gathers what
//! one kernel reaches at launch time. Both find definitions through the one resolver.

mod check;
mod globals;
mod import;
pub(crate) mod inline;
mod resolve;

pub(crate) use check::check;
pub(crate) use globals::{GlobalMap, Home};
pub(crate) use import::{Importer, Linker};
pub(crate) use resolve::{Definition, Scope};
