//! Mirrors `<perfhost/abi/trace.h>`.

use super::*;

pub const PH_TYPE_INT8: u32 = 1;
pub const PH_TYPE_UINT8: u32 = 2;
pub const PH_TYPE_INT16: u32 = 3;
pub const PH_TYPE_UINT16: u32 = 4;
pub const PH_TYPE_INT32: u32 = 5;
pub const PH_TYPE_UINT32: u32 = 6;
pub const PH_TYPE_INT64: u32 = 7;
pub const PH_TYPE_UINT64: u32 = 8;
pub const PH_TYPE_STRING: u32 = 9;
pub const PH_TYPE_ARRAY: u32 = 10;
pub const PH_TYPE_INT64_POINTER: u32 = 11;
pub const PH_TYPE_UINT64_POINTER: u32 = 12;

#[repr(C)]
#[derive(Clone, Copy)]
pub struct ph_trace_array {
    pub size: u32,
    pub count: u32,
    pub elements: *const c_void,
    pub element_size: u32,
    pub is_signed: u32,
}

pub const PH_TRACE_OPTIONAL: u32 = 0x1;

#[repr(C)]
#[derive(Clone, Copy)]
pub struct ph_trace_parameter {
    pub name: *const c_char,
    pub r#type: u32,
    pub flags: u32,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct ph_trace_handler {
    pub size: u32,
    pub flags: u32,
    pub event: *const c_char,
    pub function: unsafe extern "C" fn(),
    pub parameters: *const ph_trace_parameter,
    pub parameter_count: u32,
    pub reserved: u32,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct ph_trace_field {
    pub size: u32,
    pub event: ph_event_id,
    pub name: *const c_char,
    pub declaration: *const c_char,
    pub r#type: u32,
    pub is_common: u32,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct ph_trace_api {
    pub size: u32,
    pub reserved: u32,
    pub add_handler: unsafe extern "C" fn(host: *mut ph_host, handler: *const ph_trace_handler) -> ph_status,
    pub field_count: unsafe extern "C" fn(host: *mut ph_host, event: ph_event_id) -> u32,
    pub field_at: unsafe extern "C" fn(host: *mut ph_host, event: ph_event_id, index: u32) -> *const ph_trace_field,
    pub find_field:
        unsafe extern "C" fn(host: *mut ph_host, event: ph_event_id, name: *const c_char) -> *const ph_trace_field,
    pub read_integer:
        unsafe extern "C" fn(host: *mut ph_host, field: *const ph_trace_field, sample: *const ph_sample) -> u64,
    pub read_string: unsafe extern "C" fn(
        host: *mut ph_host,
        field: *const ph_trace_field,
        sample: *const ph_sample,
    ) -> *const c_char,
    pub read_array: unsafe extern "C" fn(
        host: *mut ph_host,
        field: *const ph_trace_field,
        sample: *const ph_sample,
    ) -> *const ph_trace_array,
    pub value_name: unsafe extern "C" fn(host: *mut ph_host, field: *const ph_trace_field, value: u64) -> *const c_char,
    pub format: unsafe extern "C" fn(host: *mut ph_host, sample: *const ph_sample, length: *mut u32) -> *const c_char,
}
