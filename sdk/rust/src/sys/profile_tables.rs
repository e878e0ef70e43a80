//! Mirrors `<perfhost/abi/profile_tables.h>`.

use super::*;

pub const PH_TABLES_SORTED: u32 = 0x1;
pub const PH_TABLES_JOIN_CPUS: u32 = 0x2;
pub const PH_TABLES_JOIN_RECORDINGS: u32 = 0x4;
pub const PH_TABLES_JOIN_STEPS: u32 = 0x8;
pub const PH_TABLES_PREFER_COUNTS: u32 = 0x10;
pub const PH_TABLES_NOTE_LEFT_OUT: u32 = 0x20;
pub const PH_PROFILE_EVENT_MEASURE: u32 = 0x1;
pub const PH_PROFILE_EVENT_CPU_TIME: u32 = 0x2;
pub const PH_PROFILE_EVENT_WALL_TIME: u32 = 0x4;
pub const PH_PLACE_KERNEL: u32 = 0x1;
pub const PH_PLACE_INLINED: u32 = 0x2;
pub const PH_PLACE_IN_FILE: u32 = 0x4;
pub const PH_PLACE_UNNAMED: u32 = 0x8;

#[repr(C)]
#[derive(Clone, Copy)]
pub struct ph_profile_event {
    pub name: u32,
    pub flags: u32,
    pub unit: u32,
    pub reserved: u32,
    pub samples: u64,
    pub sampled_period: u64,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct ph_profile_place {
    pub label: *const c_char,
    pub flags: u32,
    pub function: u32,
    pub module: u32,
    pub build_id: u32,
    pub linkage_name: u32,
    pub file: u32,
    pub line: u32,
    pub function_line: u32,
    pub address: u64,
    pub code_offset: u64,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct ph_profile_labels {
    pub event: u32,
    pub comm: u32,
    pub flags: u32,
    pub unit: u32,
    pub pid: i32,
    pub tid: i32,
    pub cpu: i32,
    pub step: i32,
    pub recording: i64,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct ph_profile_cost {
    pub labels: u32,
    pub stack: u32,
    pub samples: u64,
    pub period: u64,
    pub variance: f64,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct ph_profile_tables {
    pub size: u32,
    pub flags: u32,
    pub strings: *const *const c_char,
    pub events: *const ph_profile_event,
    pub places: *const ph_profile_place,
    pub labels: *const ph_profile_labels,
    pub costs: *const ph_profile_cost,
    pub stack_places: *const u32,
    pub stack_ends: *const u64,
    pub string_count: u32,
    pub event_count: u32,
    pub place_count: u32,
    pub labels_count: u32,
    pub cost_count: u32,
    pub stack_count: u32,
    pub event_size: u32,
    pub place_size: u32,
    pub labels_size: u32,
    pub cost_size: u32,
    pub recordings: u64,
    pub base_recordings: u64,
    pub missed_share: f64,
    pub base_missed_share: f64,
    pub base_scale: f64,
    pub duration: u64,
    pub step: u64,
    pub first_step: u32,
    pub end_step: u32,
}
