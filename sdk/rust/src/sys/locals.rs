//! Mirrors `<perfhost/abi/locals.h>`.

use super::*;

pub const PH_EXTENSION_LOCALS: &str = "locals/1";
pub const PH_PER_THREAD: u32 = 1;
pub const PH_PER_PROCESS: u32 = 2;
pub const PH_PER_CPU: u32 = 3;
pub const PH_LOCALS_INHERITED: u32 = 0x1;
pub const PH_LOCALS_END_AT_EXEC: u32 = 0x2;
pub const PH_MAX_LOCAL_SIZE: u32 = 65536;
pub const PH_LOCAL_EXITED: u32 = 0;
pub const PH_LOCAL_EXEC: u32 = 1;
pub const PH_LOCAL_RECORDING_ENDED: u32 = 2;

#[repr(C)]
#[derive(Clone, Copy)]
pub struct ph_ended_local {
    pub size: u32,
    pub cause: u32,
    pub time: u64,
    pub thread: ph_thread_id,
    pub comm: ph_comm_id,
    pub cpu: i32,
    pub reserved: u32,
    pub value: *mut c_void,
}

pub type ph_locals_id = u64;

#[repr(C)]
#[derive(Clone, Copy)]
pub struct ph_locals_api {
    pub size: u32,
    pub reserved: u32,
    pub create: unsafe extern "C" fn(host: *mut ph_host, owner: u32, flags: u32, size: u32) -> ph_locals_id,
    pub get: unsafe extern "C" fn(host: *mut ph_host, locals: ph_locals_id, size: u32) -> *mut c_void,
    pub set_end_handler: unsafe extern "C" fn(
        host: *mut ph_host,
        locals: ph_locals_id,
        function: unsafe extern "C" fn(
            state: *mut c_void,
            local: *const ph_ended_local,
            host: *mut ph_host,
        ) -> ph_status,
    ),
}
