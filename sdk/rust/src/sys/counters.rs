//! Mirrors `<perfhost/abi/counters.h>`.

use super::*;

/// Opaque: only ever behind a pointer.
pub struct ph_counters {
    _private: (),
}

pub const PH_COUNT_CHILDREN: u32 = 0x1;
pub const PH_COUNT_FROM_EXEC: u32 = 0x2;

#[repr(C)]
#[derive(Clone, Copy)]
pub struct ph_counter_value {
    pub size: u32,
    pub reserved: u32,
    pub value: u64,
    pub time_enabled: u64,
    pub time_running: u64,
    pub scaled: u64,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct ph_counter_api {
    pub size: u32,
    pub reserved: u32,
    pub create: unsafe extern "C" fn() -> *mut ph_counters,
    pub destroy: unsafe extern "C" fn(counters: *mut ph_counters),
    pub error: unsafe extern "C" fn(counters: *const ph_counters) -> *const c_char,
    pub add_events: unsafe extern "C" fn(counters: *mut ph_counters, list: *const c_char) -> ph_status,
    pub set_cpus: unsafe extern "C" fn(counters: *mut ph_counters, list: *const c_char) -> ph_status,
    pub add_thread: unsafe extern "C" fn(counters: *mut ph_counters, tid: i32) -> ph_status,
    pub add_process: unsafe extern "C" fn(counters: *mut ph_counters, pid: i32) -> ph_status,
    pub open: unsafe extern "C" fn(counters: *mut ph_counters, flags: u32) -> ph_status,
    pub enable: unsafe extern "C" fn(counters: *mut ph_counters) -> ph_status,
    pub disable: unsafe extern "C" fn(counters: *mut ph_counters) -> ph_status,
    pub close: unsafe extern "C" fn(counters: *mut ph_counters),
    pub event_count: unsafe extern "C" fn(counters: *const ph_counters) -> u32,
    pub event_name: unsafe extern "C" fn(counters: *const ph_counters, event: u32) -> *const c_char,
    pub cpu_count: unsafe extern "C" fn(counters: *const ph_counters) -> u32,
    pub cpu_at: unsafe extern "C" fn(counters: *const ph_counters, index: u32) -> i32,
    pub thread_count: unsafe extern "C" fn(counters: *const ph_counters) -> u32,
    pub thread_at: unsafe extern "C" fn(counters: *const ph_counters, index: u32) -> i32,
    pub read: unsafe extern "C" fn(
        counters: *mut ph_counters,
        event: u32,
        cpu: u32,
        thread: u32,
        count: *mut ph_counter_value,
    ) -> ph_status,
    pub event_unit: unsafe extern "C" fn(counters: *const ph_counters, event: u32) -> *const c_char,
    pub event_scale: unsafe extern "C" fn(counters: *const ph_counters, event: u32) -> f64,
}
