//! Why a reader stopped.

use std::fmt;

use crate::view::FromAbi;
use crate::{sys, Text};

kinds! {
    /// Whose fault a [`ReadError`] is.
    ReadErrorKind(u32) {
        /// The recording cannot be read, or not as the options ask. Do not trust what was handed out before.
        Failed = PH_READ_ERROR_FAILED,
        /// An option makes no sense, or a service was given something bad.
        Misused = PH_READ_ERROR_MISUSED,
        /// The recording is damaged or cut short. What was handed out before is good.
        Damaged = PH_READ_ERROR_DAMAGED,
    }
}

/// Why a recording cannot be opened, or read further. It displays with `?` for each control character but a line break.
#[derive(Clone, PartialEq, Eq)]
pub struct ReadError {
    kind: ReadErrorKind,
    message: Box<[u8]>,
}

impl ReadError {
    pub(super) fn misused(message: String) -> Self {
        Self { kind: ReadErrorKind::Misused, message: message.into_bytes().into() }
    }

    /// Whose fault it is.
    pub fn kind(&self) -> ReadErrorKind {
        self.kind
    }

    /// It names the thing and the cause; a further line may give the cure.
    pub fn message(&self) -> &Text {
        Text::new(&self.message)
    }
}

impl FromAbi<*const sys::ph_read_error> for ReadError {
    #[cold]
    unsafe fn from_abi(raw: *const sys::ph_read_error) -> Self {
        // SAFETY: an error has a message.
        unsafe {
            Self { kind: FromAbi::from_abi((*raw).kind), message: <&Text>::from_abi((*raw).message).as_bytes().into() }
        }
    }
}

impl fmt::Display for ReadError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lines = self.message.split(|&byte| byte == b'\n').map(|line| Text::new(line).line().to_string());
        formatter.pad(&lines.collect::<Vec<_>>().join("\n"))
    }
}

/// The message alone, as it is what a `main` that returns the error prints.
impl fmt::Debug for ReadError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

impl std::error::Error for ReadError {}
