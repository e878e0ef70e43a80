//! Mirrors `<perfhost/abi/system_names.h>`.

use super::*;

pub const PH_EXTENSION_SYSTEM_NAMES: &str = "system-names/1";

#[repr(C)]
#[derive(Clone, Copy)]
pub struct ph_system_names_api {
    pub size: u32,
    pub reserved: u32,
    pub syscall_name: unsafe extern "C" fn(host: *mut ph_host, number: i64) -> *const c_char,
    pub errno_name: unsafe extern "C" fn(host: *mut ph_host, number: i64) -> *const c_char,
    pub signal_name: unsafe extern "C" fn(host: *mut ph_host, number: i64) -> *const c_char,
    pub set_architecture: unsafe extern "C" fn(host: *mut ph_host, architecture: *const c_char),
}
