//! Mirrors `<perfhost/abi/files.h>`.

use super::*;

pub const PH_EXTENSION_FILES: &str = "files/1";
pub const PH_FILE_NONE: u32 = 0;
pub const PH_FILE_UNKNOWN: u32 = 1;
pub const PH_FILE_PATH: u32 = 2;
pub const PH_FILE_SOCKET: u32 = 3;
pub const PH_FILE_PIPE: u32 = 4;
pub const PH_FILE_OTHER: u32 = 5;
pub const PH_FILE_CUT: u32 = 0x1;
pub const PH_FILE_RELATIVE: u32 = 0x2;

#[repr(C)]
#[derive(Clone, Copy)]
pub struct ph_file {
    pub size: u32,
    pub kind: u32,
    pub key: u64,
    pub name: *const c_char,
    pub flags: u32,
    pub reserved: u32,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct ph_files_api {
    pub size: u32,
    pub reserved: u32,
    pub track: unsafe extern "C" fn(host: *mut ph_host),
    pub find: unsafe extern "C" fn(host: *mut ph_host, descriptor: i32) -> *const ph_file,
}
