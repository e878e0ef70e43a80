//! The names of system calls, errors and signals, as the recording's architecture numbers them.

use super::table;
use crate::sys::{self, ph_system_names_api};
use crate::text::c_string;
use crate::view::FromAbi;
use crate::{Errno, Extension, Host, Setup, Signal, Syscall, Text};

// SAFETY: it is the mirror of that table.
unsafe impl Extension for ph_system_names_api {
    const NAME: &'static str = sys::PH_EXTENSION_SYSTEM_NAMES;
    const GROWS: bool = true;
}

macro_rules! named {
    ($($(#[$about:meta])* $Number:ident = $service:ident;)*) => {$(
        impl $Number {
            $(#[$about])*
            #[allow(clippy::useless_conversion)]
            pub fn name(self, host: &Host) -> &Text {
                let name = toolkit_service!(table::<ph_system_names_api>(None, host), host, $service(self.0.into()));
                // SAFETY: the name outlives the callback.
                unsafe { FromAbi::from_abi(name) }
            }
        }
    )*};
}

named! {
    /// Such as `openat`, or `syscall_999`.
    Syscall = syscall_name;
    /// Such as `ENOENT`, or `errno_999`.
    Errno = errno_name;
    /// Such as `SIGSEGV`, or `signal_99`.
    Signal = signal_name;
}

impl Setup<'_> {
    /// Names system calls, errors and signals as this architecture does, spelled as `uname -m` prints it.
    pub fn set_architecture(&self, architecture: &str) {
        let architecture = c_string(architecture);
        toolkit_service!(table::<ph_system_names_api>(None, self), self, set_architecture(architecture.as_ptr()));
    }
}
