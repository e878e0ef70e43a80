//! Mirrors `<perfhost/abi/spans.h>`.

use super::*;

pub const PH_EXTENSION_SPANS: &str = "spans/1";
pub const PH_SPANS_ANY_THREAD: u32 = 0x1;
pub const PH_SPANS_NESTED: u32 = 0x2;
pub const PH_SPANS_STACK: u32 = 0x4;
pub const PH_SPANS_DROP_UNFINISHED: u32 = 0x8;
pub const PH_SPANS_FILTER_AT_END: u32 = 0x10;
pub const PH_SPANS_IGNORE_LOSSES: u32 = 0x20;
pub const PH_SPANS_PER_PROCESS: u32 = 0x40;
pub const PH_MAX_SPAN_PAYLOAD: u32 = 65536;
pub const PH_SPAN_PAIRED: u32 = 0;
pub const PH_SPAN_NO_BEGINNING: u32 = 1;
pub const PH_SPAN_ACROSS_LOSS: u32 = 2;
pub const PH_SPAN_NO_END: u32 = 3;
pub const PH_SPAN_THREAD_EXITED: u32 = 4;
pub const PH_SPAN_STILL_OPEN: u32 = 5;

#[repr(C)]
#[derive(Clone, Copy)]
pub struct ph_span {
    pub size: u32,
    pub status: u32,
    pub key: u64,
    pub begin: u64,
    pub end: u64,
    pub duration: u64,
    pub thread: ph_thread_id,
    pub comm: ph_comm_id,
    pub tid: i32,
    pub stack: ph_stack_id,
    pub payload: *mut c_void,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct ph_task {
    pub size: u32,
    pub index: u32,
    pub tid: i32,
    pub comm: ph_comm_id,
    pub thread: ph_thread_id,
}

pub type ph_spans_id = u64;

#[repr(C)]
#[derive(Clone, Copy)]
pub struct ph_spans_api {
    pub size: u32,
    pub reserved: u32,
    pub create: unsafe extern "C" fn(host: *mut ph_host, flags: u32, payload_size: u32) -> ph_spans_id,
    pub begin: unsafe extern "C" fn(
        host: *mut ph_host,
        spans: ph_spans_id,
        sample: *const ph_sample,
        key: u64,
        payload: *const c_void,
        payload_size: u32,
    ),
    pub end: unsafe extern "C" fn(
        host: *mut ph_host,
        spans: ph_spans_id,
        sample: *const ph_sample,
        key: u64,
    ) -> *const ph_span,
    pub find: unsafe extern "C" fn(
        host: *mut ph_host,
        spans: ph_spans_id,
        sample: *const ph_sample,
        key: u64,
    ) -> *const ph_span,
    pub cancel: unsafe extern "C" fn(host: *mut ph_host, spans: ph_spans_id, sample: *const ph_sample, key: u64),
    pub unfinished: unsafe extern "C" fn(host: *mut ph_host, spans: ph_spans_id) -> *const ph_span,
    pub select_task: unsafe extern "C" fn(host: *mut ph_host, tid: i32, comm: *const c_char) -> *const ph_task,
    pub is_reported: unsafe extern "C" fn(host: *mut ph_host) -> u32,
    pub set_unfinished_handler: unsafe extern "C" fn(
        host: *mut ph_host,
        spans: ph_spans_id,
        function: unsafe extern "C" fn(state: *mut c_void, span: *const ph_span, host: *mut ph_host) -> ph_status,
    ),
    pub find_task: unsafe extern "C" fn(host: *mut ph_host, tid: i32, comm: *const c_char) -> *const ph_task,
}
