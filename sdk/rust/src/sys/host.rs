//! Mirrors `<perfhost/abi/host.h>`.

use super::*;

#[repr(C)]
#[derive(Clone, Copy)]
pub struct ph_output {
    pub cursor: *mut c_char,
    pub end: *mut c_char,
}

pub const PH_OUTPUT_ROOM: usize = 65536;
pub const PH_REQUEST_EVENT: u32 = 1;
pub const PH_EVENT_FILTER_MARK: &str = " if ";
pub const PH_REQUEST_RECORD_ARGUMENT: u32 = 2;
pub const PH_REQUEST_ITRACE: u32 = 3;
pub const PH_REQUEST_FILE_ORDER: u32 = 4;
pub const PH_REQUEST_PROBE: u32 = 5;
pub const PH_REQUEST_PROBE_UNTIL_JUMP: u32 = 6;

pub const PH_PROBE_STACK_FIELD: &str = "perfhost_stack";
pub const PH_PROBE_CALLER_FIELD: &str = "perfhost_caller";
pub const PH_PROBE_FUNCTION_FIELD: &str = "perfhost_function";
pub const PH_PROBE_NAME_FIELD: &str = "perfhost_name";
pub const PH_PROBE_LONGEST_NAME: u32 = 512;
pub const PH_PROBE_ARGUMENT_FIELD: &str = "perfhost_arg";
pub const PH_PROBE_RESULT_FIELD: &str = "perfhost_result";
pub const PH_PROBE_GOROUTINE_FIELD: &str = "perfhost_goroutine";
pub const PH_PROBE_STACK_TOP_FIELD: &str = "perfhost_stack_top";
pub const PH_PROBE_STEPS_FIELD: &str = "perfhost_steps";
pub const PH_PROBE_ENTRY: u32 = 0x1;
pub const PH_PROBE_ARRIVAL: u32 = 0x2;
pub const PH_PROBE_NOT_TAKEN: u32 = 0x4;
pub const PH_PROBE_REPEAT: u32 = 0x8;
pub const PH_PROBE_JUMP: u32 = 0x10;
pub const PH_PROBE_FOLLOWED: u32 = 0x20;
pub const PH_PROBE_UNFOLLOWED: u32 = 0x40;
pub const PH_PROBE_RETURN: u32 = 0x80;
pub const PH_PROBE_SHARED: u32 = 0x100;
pub const PH_PROBE_IN_CALLEE: u32 = 0x200;
pub const PH_NOTE_INCOMPLETE: u32 = 0x1;
pub const PH_NOTE_MISUSE: u32 = 0x2;

#[repr(C)]
#[derive(Clone, Copy)]
pub struct ph_host {
    pub size: u32,
    pub abi_major: u16,
    pub abi_minor: u16,
    pub version: *const c_char,
    pub trace: *const ph_trace_api,
    pub counters: *const ph_counter_api,
    pub output: *mut ph_output,
    pub make_room: unsafe extern "C" fn(host: *mut ph_host, bytes: u64),
    pub write: unsafe extern "C" fn(host: *mut ph_host, bytes: *const c_void, count: u64),
    pub output_path: unsafe extern "C" fn(host: *mut ph_host) -> *const c_char,
    pub fail: unsafe extern "C" fn(host: *mut ph_host, status: ph_status, message: *const c_char) -> ph_status,
    pub note: unsafe extern "C" fn(host: *mut ph_host, flags: u32, message: *const c_char),
    pub resize: unsafe extern "C" fn(host: *mut ph_host, memory: *mut c_void, bytes: u64) -> *mut c_void,
    pub option: unsafe extern "C" fn(host: *mut ph_host, name: *const c_char, index: u32) -> *const c_char,
    pub command: unsafe extern "C" fn(host: *mut ph_host) -> *const *const c_char,
    pub declare_fields: unsafe extern "C" fn(host: *mut ph_host, needs: u64, wants: u64),
    pub request: unsafe extern "C" fn(host: *mut ph_host, kind: u32, text: *const c_char) -> u32,
    pub recording: unsafe extern "C" fn(host: *mut ph_host) -> *const ph_recording,
    pub feature: unsafe extern "C" fn(host: *mut ph_host, bit: u32, size: *mut u64) -> *const u8,
    pub event_count: unsafe extern "C" fn(host: *mut ph_host) -> u32,
    pub event: unsafe extern "C" fn(host: *mut ph_host, event: ph_event_id) -> *const ph_event,
    pub record_origin: unsafe extern "C" fn(host: *mut ph_host) -> *const ph_sample,
    pub record_is_kept: unsafe extern "C" fn(host: *mut ph_host) -> u32,
    pub thread: unsafe extern "C" fn(host: *mut ph_host, thread: ph_thread_id) -> *const ph_thread,
    pub find_thread: unsafe extern "C" fn(host: *mut ph_host, tid: i32, thread: *mut ph_thread_id) -> u32,
    pub comm_name: unsafe extern "C" fn(host: *mut ph_host, comm: ph_comm_id) -> *const c_char,
    pub module: unsafe extern "C" fn(host: *mut ph_host, module: ph_module_id) -> *const ph_module,
    pub symbol: unsafe extern "C" fn(host: *mut ph_host, symbol: ph_symbol_id) -> *const ph_symbol,
    pub frame: unsafe extern "C" fn(host: *mut ph_host, frame: ph_frame_id) -> *const ph_frame,
    pub sample_frame: unsafe extern "C" fn(host: *mut ph_host, sample: *const ph_sample) -> ph_frame_id,
    pub address_frame: unsafe extern "C" fn(host: *mut ph_host, sample: *const ph_sample, address: u64) -> ph_frame_id,
    pub sample_stack: unsafe extern "C" fn(host: *mut ph_host, sample: *const ph_sample) -> ph_stack_id,
    pub stack_frames:
        unsafe extern "C" fn(host: *mut ph_host, stack: ph_stack_id, view: u32, count: *mut u32) -> *const ph_frame_id,
    pub stack_end: unsafe extern "C" fn(host: *mut ph_host, stack: ph_stack_id) -> u32,
    pub frame_symbol: unsafe extern "C" fn(host: *mut ph_host, frame: ph_frame_id) -> ph_symbol_id,
    pub frame_perf_symbol: unsafe extern "C" fn(host: *mut ph_host, frame: ph_frame_id) -> ph_symbol_id,
    pub frame_inlines:
        unsafe extern "C" fn(host: *mut ph_host, frame: ph_frame_id, count: *mut u32) -> *const ph_frame_id,
    pub frame_source: unsafe extern "C" fn(host: *mut ph_host, frame: ph_frame_id) -> *const ph_source,
    pub frame_link_address: unsafe extern "C" fn(host: *mut ph_host, frame: ph_frame_id) -> u64,
    pub read_code: unsafe extern "C" fn(
        host: *mut ph_host,
        module: ph_module_id,
        address: u64,
        bytes: *mut c_void,
        count: u64,
    ) -> u64,
    pub frame_perf_source_file: unsafe extern "C" fn(host: *mut ph_host, frame: ph_frame_id) -> *const c_char,
    pub extension: unsafe extern "C" fn(host: *mut ph_host, name: *const c_char) -> *const c_void,
    pub sample_addresses: unsafe extern "C" fn(host: *mut ph_host, sample: *const ph_sample, view: u32) -> *const u64,
}
