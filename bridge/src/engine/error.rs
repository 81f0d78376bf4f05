//! Why a step was not recorded.

use crate::Error;

pub(super) enum RecordError {
    /// It needs earlier work to retire, and will be tried again.
    Stalled,
    Failed(Error),
}

impl From<Error> for RecordError {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

pub(super) type RecordResult<T = ()> = Result<T, RecordError>;
