//! Mirrors `<perfhost/abi/profiles.h>`.

use super::*;

pub const PH_EXTENSION_PROFILES: &str = "profiles/1";
pub const PH_PROFILE_BY_THREAD: u32 = 0x1;
pub const PH_PROFILE_BY_LINE: u32 = 0x2;
pub const PH_PROFILE_BY_CPU: u32 = 0x4;
pub const PH_PROFILE_BY_RECORDING: u32 = 0x8;
pub const PH_PROFILE_BY_TIME: u32 = 0x10;
pub const PH_PROFILE_STEP_RANGES: u32 = 0x20;
pub const PH_PROFILE_HIDES_NAMES: u32 = 0x100;
pub const PH_PROFILE_HIDES_CALLERS: u32 = 0x200;
pub const PH_PROFILE_FORMAT_FOLDED: u32 = 1;
pub const PH_PROFILE_FORMAT_HTML: u32 = 2;
pub const PH_PROFILE_FORMAT_SVG: u32 = 3;
pub const PH_PROFILE_FORMAT_PPROF: u32 = 4;
pub const PH_FOLDED_PID: u32 = 0x1;
pub const PH_FOLDED_TID: u32 = 0x2;
pub const PH_FOLDED_NO_COMM: u32 = 0x4;
pub const PH_FOLDED_MARK_KERNEL: u32 = 0x8;
pub const PH_FOLDED_TIDY_JAVA: u32 = 0x10;
pub const PH_FOLDED_MODULES: u32 = 0x20;
pub const PH_MAX_PROFILE_STEPS: u32 = 0x1000000;
pub const PH_PROFILE_COUNTS_SAMPLES: u32 = 0x1;
pub const PH_PROFILE_WALL_TIME: u32 = 0x2;
pub const PH_STACK_IN_BASE: u32 = 0x1;
pub const PH_STACK_OFF_CPU: u32 = 0x2;
pub const PH_STACK_PERIODIC: u32 = 0x4;
pub const PH_STACK_PREEMPTED: u32 = 0x8;
pub const PH_STACK_OF_MEASURE: u32 = 0x10;

pub type ph_measure_id = u32;

#[repr(C)]
#[derive(Clone, Copy)]
pub struct ph_profile_summary {
    pub size: u32,
    pub unit: u32,
    pub event: *const c_char,
    pub stack_count: u64,
    pub frame_count: u64,
    pub weight: u64,
    pub recordings: u64,
    pub base_weight: u64,
    pub base_recordings: u64,
    pub first_step: u32,
    pub end_step: u32,
    pub flags: u32,
    pub reserved: u32,
    pub missed_share: f64,
    pub base_missed_share: f64,
    pub step_origin: u64,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct ph_profile_stack {
    pub size: u32,
    pub flags: u32,
    pub comm: *const c_char,
    pub frames: *const u32,
    pub frame_count: u32,
    pub pid: i32,
    pub tid: i32,
    pub cpu: i32,
    pub step: i32,
    pub reserved: u32,
    pub samples: u64,
    pub weight: u64,
    pub variance: f64,
    pub recording: i64,
    pub step_count: u64,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct ph_profile_frame {
    pub size: u32,
    pub flags: u32,
    pub function: *const c_char,
    pub label: *const c_char,
    pub module: *const c_char,
    pub file: *const c_char,
    pub line: u32,
    pub function_line: u32,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct ph_profiles_api {
    pub size: u32,
    pub reserved: u32,
    pub create_measure: unsafe extern "C" fn(host: *mut ph_host, name: *const c_char, unit: u32) -> ph_measure_id,
    pub add: unsafe extern "C" fn(
        host: *mut ph_host,
        measure: ph_measure_id,
        thread: ph_thread_id,
        comm: ph_comm_id,
        stack: ph_stack_id,
        weight: u64,
    ),
    pub group_by: unsafe extern "C" fn(host: *mut ph_host, keys: u32),
    pub set_step: unsafe extern "C" fn(host: *mut ph_host, nanoseconds: u64),
    pub set_default_format: unsafe extern "C" fn(host: *mut ph_host, format: u32),
    pub write: unsafe extern "C" fn(host: *mut ph_host, format: u32, style: u32),
    pub summary: unsafe extern "C" fn(host: *mut ph_host) -> *const ph_profile_summary,
    pub stack: unsafe extern "C" fn(host: *mut ph_host, index: u64) -> *const ph_profile_stack,
    pub frame: unsafe extern "C" fn(host: *mut ph_host, index: u64) -> *const ph_profile_frame,
    pub tables: unsafe extern "C" fn(host: *mut ph_host, flags: u32, shortest_step: u64) -> *const ph_profile_tables,
    pub keep_main_event: unsafe extern "C" fn(host: *mut ph_host, samples: *mut u64, count: u32, flags: u32),
}
