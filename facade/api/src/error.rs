//! Errors: an OpenCL code and a sentence on the cause.

use std::fmt;
use std::sync::Arc;

/// The result of a call.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call or a command failed.
#[derive(Clone, PartialEq, Eq, thiserror::Error)]
#[error("{message} ({code})")]
pub struct Error {
    code: Code,
    message: Arc<str>,
    /// Whether it stems from a user event that the host failed, so that the host knows of it already.
    pub(crate) is_cancellation: bool,
}

impl Error {
    /// An error with this code and cause.
    #[cold]
    pub fn new(code: Code, message: impl Into<Arc<str>>) -> Self {
        Self { code, message: message.into(), is_cancellation: false }
    }

    /// The error of a user event that the host fails.
    pub(crate) fn cancellation(code: Code) -> Self {
        Self { is_cancellation: true, ..Self::new(code, "the host failed a user event") }
    }

    /// The failure of a command whose wait list holds an event that failed with this error.
    pub(crate) fn inherited(&self) -> Self {
        let code = Code::EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
        if self.code == code {
            return self.clone();
        }
        Self { code, message: format!("the command waited for an event that failed: {self}").into(), ..*self }
    }

    /// The code that the C API gives for it.
    pub fn code(&self) -> Code {
        self.code
    }

    /// The cause. For a program that did not build, this is the build log.
    pub fn message(&self) -> &str {
        &self.message
    }
}

/// As `Display`, so that `unwrap` and `main` show a build log line by line.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

#[doc(hidden)]
impl From<wgcl_bridge::Error> for Error {
    fn from(error: wgcl_bridge::Error) -> Self {
        use wgcl_bridge::Error::*;
        let code = match error {
            Unavailable(_) => Code::DEVICE_NOT_AVAILABLE,
            OverBudget { .. } | OutOfDeviceMemory(_) => Code::MEM_OBJECT_ALLOCATION_FAILURE,
            OutOfHostMemory(_) => Code::OUT_OF_HOST_MEMORY,
            Pipeline(_) | Lost(_) => Code::OUT_OF_RESOURCES,
        };
        Self::new(code, error.to_string())
    }
}

/// An [`Error`] from a code's name and a format string.
#[cfg_attr(feature = "internal", macro_export, doc(hidden))]
macro_rules! error {
    ($code:ident, $($message:tt)+) => {
        $crate::Error::new($crate::Code::$code, format!($($message)+))
    };
}

/// Returns an [`Error`] unless the condition holds.
#[cfg_attr(feature = "internal", macro_export, doc(hidden))]
macro_rules! ensure {
    ($condition:expr, $code:ident, $($message:tt)+) => {
        if !$condition {
            return Err($crate::Error::new($crate::Code::$code, format!($($message)+)));
        }
    };
}

/// An OpenCL error code.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Code(pub i32);

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.name() {
            Some(name) => f.write_str(name),
            None => write!(f, "error {}", self.0),
        }
    }
}

impl fmt::Debug for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

macro_rules! codes {
    ($($name:ident = $value:literal,)*) => {
        impl Code {
            $(
                #[doc = concat!("`CL_", stringify!($name), "`")]
                pub const $name: Self = Self($value);
            )*

            /// The code's name in the C API, if it has one.
            pub fn name(self) -> Option<&'static str> {
                match self.0 {
                    $($value => Some(concat!("CL_", stringify!($name))),)*
                    _ => None,
                }
            }
        }
    };
}

codes! {
    DEVICE_NOT_FOUND = -1,
    DEVICE_NOT_AVAILABLE = -2,
    COMPILER_NOT_AVAILABLE = -3,
    MEM_OBJECT_ALLOCATION_FAILURE = -4,
    OUT_OF_RESOURCES = -5,
    OUT_OF_HOST_MEMORY = -6,
    PROFILING_INFO_NOT_AVAILABLE = -7,
    MEM_COPY_OVERLAP = -8,
    IMAGE_FORMAT_MISMATCH = -9,
    IMAGE_FORMAT_NOT_SUPPORTED = -10,
    BUILD_PROGRAM_FAILURE = -11,
    MAP_FAILURE = -12,
    MISALIGNED_SUB_BUFFER_OFFSET = -13,
    EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST = -14,
    COMPILE_PROGRAM_FAILURE = -15,
    LINKER_NOT_AVAILABLE = -16,
    LINK_PROGRAM_FAILURE = -17,
    DEVICE_PARTITION_FAILED = -18,
    KERNEL_ARG_INFO_NOT_AVAILABLE = -19,
    INVALID_VALUE = -30,
    INVALID_DEVICE_TYPE = -31,
    INVALID_PLATFORM = -32,
    INVALID_DEVICE = -33,
    INVALID_CONTEXT = -34,
    INVALID_QUEUE_PROPERTIES = -35,
    INVALID_COMMAND_QUEUE = -36,
    INVALID_HOST_PTR = -37,
    INVALID_MEM_OBJECT = -38,
    INVALID_IMAGE_FORMAT_DESCRIPTOR = -39,
    INVALID_IMAGE_SIZE = -40,
    INVALID_SAMPLER = -41,
    INVALID_BINARY = -42,
    INVALID_BUILD_OPTIONS = -43,
    INVALID_PROGRAM = -44,
    INVALID_PROGRAM_EXECUTABLE = -45,
    INVALID_KERNEL_NAME = -46,
    INVALID_KERNEL_DEFINITION = -47,
    INVALID_KERNEL = -48,
    INVALID_ARG_INDEX = -49,
    INVALID_ARG_VALUE = -50,
    INVALID_ARG_SIZE = -51,
    INVALID_KERNEL_ARGS = -52,
    INVALID_WORK_DIMENSION = -53,
    INVALID_WORK_GROUP_SIZE = -54,
    INVALID_WORK_ITEM_SIZE = -55,
    INVALID_GLOBAL_OFFSET = -56,
    INVALID_EVENT_WAIT_LIST = -57,
    INVALID_EVENT = -58,
    INVALID_OPERATION = -59,
    INVALID_GL_OBJECT = -60,
    INVALID_BUFFER_SIZE = -61,
    INVALID_MIP_LEVEL = -62,
    INVALID_GLOBAL_WORK_SIZE = -63,
    INVALID_PROPERTY = -64,
    INVALID_IMAGE_DESCRIPTOR = -65,
    INVALID_COMPILER_OPTIONS = -66,
    INVALID_LINKER_OPTIONS = -67,
    INVALID_DEVICE_PARTITION_COUNT = -68,
    INVALID_PIPE_SIZE = -69,
    INVALID_DEVICE_QUEUE = -70,
    INVALID_SPEC_ID = -71,
    MAX_SIZE_RESTRICTION_EXCEEDED = -72,
    PLATFORM_NOT_FOUND_KHR = -1001,
}
