//! The `#[repr(C)]` mirror of `<perfhost/abi.h>`, whose comments are its manual. A plugin does not need it.
#![allow(missing_docs, missing_debug_implementations, non_camel_case_types)]

use std::os::raw::{c_char, c_void};

mod aggregates;
mod base;
mod counters;
mod host;
mod names;
mod plugin;
mod profile_tables;
mod profiles;
#[cfg(feature = "reader")]
mod reader;
mod recording;
mod records;
mod sample;
mod sources;
mod spans;
mod system_names;
mod toolkit;
mod trace;

pub use aggregates::*;
pub use base::*;
pub use counters::*;
pub use host::*;
pub use names::*;
pub use plugin::*;
pub use profile_tables::*;
pub use profiles::*;
#[cfg(feature = "reader")]
pub use reader::*;
pub use recording::*;
pub use records::*;
pub use sample::*;
pub use sources::*;
pub use spans::*;
pub use system_names::*;
pub use toolkit::*;
pub use trace::*;
