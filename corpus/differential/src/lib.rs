//! Finds the compiler's wrong results without a GPU, by interpreting a case before and after each pass.

#![warn(missing_docs)]

mod generate;
mod interpret;
mod reduce;
mod search;
mod setup;

pub use generate::generate;
pub use interpret::{Outcome, interpret, record};
pub use reduce::reduce;
pub use search::{FORMS, Failure, Tally, search};
pub use setup::Setup;
