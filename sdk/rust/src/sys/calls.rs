//! Mirrors `<perfhost/abi/calls.h>`.

use super::*;

pub const PH_EXTENSION_CALLS: &str = "calls/1";
pub const PH_CALL_RETURNED: u16 = 0;
pub const PH_CALL_NO_BEGINNING: u16 = 1;
pub const PH_CALL_ACROSS_LOSS: u16 = 2;
pub const PH_CALL_NO_END: u16 = 3;
pub const PH_CALL_THREAD_EXITED: u16 = 4;
pub const PH_CALL_STILL_OPEN: u16 = 5;
pub const PH_CALL_UNWOUND: u16 = 6;
pub const PH_CALL_JUMPED: u16 = 7;
pub const PH_CALL_HAS_ARGUMENTS: u16 = 0x1;
pub const PH_CALL_HAS_RESULT: u16 = 0x2;
pub const PH_CALL_FAILED: u16 = 0x4;
pub const PH_CALL_WAS_UNDER_WAY: u16 = 0x8;
pub const PH_CALL_ARGUMENTS: u32 = 6;
pub const PH_MAX_CALL_PARAMETERS: u32 = 8;
pub const PH_CALLS_STACK: u32 = 0x1;
pub const PH_CALLS_FILES: u32 = 0x2;
pub const PH_CALLS_RESULT_ONLY: u32 = 0x4;
pub const PH_CALLS_END_OPTIONAL: u32 = 0x8;
pub const PH_CALLS_UNTIL_JUMP: u32 = 0x10;
pub const PH_CALLS_FAILED_ONLY: u32 = 0x20;

#[repr(C)]
#[derive(Clone, Copy)]
pub struct ph_call {
    pub size: u32,
    pub status: u16,
    pub flags: u16,
    pub name: *const c_char,
    pub key: u64,
    pub begin: u64,
    pub end: u64,
    pub duration: u64,
    pub thread: ph_thread_id,
    pub comm: ph_comm_id,
    pub pid: i32,
    pub tid: i32,
    pub cpu: i32,
    pub stack: ph_stack_id,
    pub result: i64,
    pub arguments: [u64; 6],
    pub bytes_read: u64,
    pub bytes_written: u64,
    pub file: *const ph_file,
    pub target: *const ph_file,
    pub sample: *const ph_sample,
    pub values: *const u64,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct ph_call_handler {
    pub size: u32,
    pub flags: u32,
    pub syscalls: *const c_char,
    pub probe: *const c_char,
    pub begin: *const c_char,
    pub end: *const c_char,
    pub key: *const c_char,
    pub function: unsafe extern "C" fn(state: *mut c_void, call: *const ph_call, host: *mut ph_host) -> ph_status,
    pub parameters: *const ph_trace_parameter,
    pub parameter_count: u32,
    pub reserved: u32,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct ph_calls_api {
    pub size: u32,
    pub reserved: u32,
    pub add_handler: unsafe extern "C" fn(host: *mut ph_host, handler: *const ph_call_handler) -> ph_status,
}
