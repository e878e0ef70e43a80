//! The `#[repr(C)]` mirror of `<perfhost/abi.h>`, whose comments are its manual. A plugin does not need it.
#![allow(missing_docs, missing_debug_implementations, non_camel_case_types)]

use std::os::raw::{c_char, c_void};

mod aggregates;
mod base;
mod calls;
mod counters;
mod files;
mod host;
mod locals;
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
pub use calls::*;
pub use counters::*;
pub use files::*;
pub use host::*;
pub use locals::*;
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
