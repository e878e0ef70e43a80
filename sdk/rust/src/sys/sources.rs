//! Mirrors `<perfhost/abi/sources.h>`.

use super::*;

pub const PH_EXTENSION_SOURCES: &str = "sources/1";

pub const PH_SOURCE_UNKNOWN: u32 = 0;
pub const PH_SOURCE_FITS: u32 = 1;
pub const PH_SOURCE_NEWER: u32 = 2;
pub const PH_SOURCE_DIFFERS: u32 = 3;

#[repr(C)]
#[derive(Clone, Copy)]
pub struct ph_sources_api {
    pub size: u32,
    pub reserved: u32,
    pub keep_in_states: unsafe extern "C" fn(host: *mut ph_host),
    pub check: unsafe extern "C" fn(
        host: *mut ph_host,
        module: *const c_char,
        file: *const c_char,
        path: *const c_char,
    ) -> u32,
}
