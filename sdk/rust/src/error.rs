//! How a callback ends, when it does not simply continue.

use std::fmt;

use crate::sys::{self, ph_status};

/// What callbacks return.
pub type Result<T = (), E = Error> = std::result::Result<T, E>;

/// Why a callback does not continue: a failure, a negative verdict, or a clean early end.
///
/// `?` makes one of any standard error, and of a string.
pub struct Error(Box<Failure>);

struct Failure {
    status: ph_status,
    message: String,
}

impl Error {
    #[cold]
    fn with_status(status: ph_status, message: impl fmt::Display) -> Self {
        Self(Box::new(Failure { status, message: message.to_string() }))
    }

    /// The plugin failed: its output file is left as it was, and the exit code is 1.
    pub fn new(message: impl fmt::Display) -> Self {
        Self::with_status(sys::PH_ERROR, message)
    }

    /// The options make no sense: the exit code is 2.
    pub fn usage(message: impl fmt::Display) -> Self {
        Self::with_status(sys::PH_USAGE_ERROR, message)
    }

    /// From [`end`](crate::Plugin::end) or `run`: the output is whole and is kept, but the exit code is 1.
    pub fn check_failed(message: impl fmt::Display) -> Self {
        Self::with_status(sys::PH_CHECK_FAILED, message)
    }

    /// No failure: no more records come, and [`end`](crate::Plugin::end) is still called.
    pub fn stop() -> Self {
        Self::with_status(sys::PH_STOP, "stopped")
    }

    /// No failure: the run goes on, but this callback is not called again.
    pub fn unsubscribe() -> Self {
        Self::with_status(sys::PH_UNSUBSCRIBE, "unsubscribed")
    }

    /// Puts `context: ` before the message.
    #[must_use]
    pub fn context(mut self, context: impl fmt::Display) -> Self {
        self.0.message = format!("{context}: {}", self.0.message);
        self
    }

    /// A service failed, and the host already has its message.
    pub(crate) fn reported(status: ph_status) -> Self {
        Self::with_status(status, "")
    }

    pub(crate) fn status(&self) -> ph_status {
        self.0.status
    }
}

impl<E: Into<Box<dyn std::error::Error>>> From<E> for Error {
    #[cold]
    fn from(error: E) -> Self {
        let error: Box<dyn std::error::Error> = error.into();
        let causes = std::iter::successors(Some(&*error), |error| error.source());
        Self::new(causes.map(ToString::to_string).collect::<Vec<_>>().join(": "))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(&self.0.message)
    }
}

/// The message alone, as it is what a `main` that returns the error prints.
impl fmt::Debug for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}
