//! Mirrors `<perfhost/abi/recording.h>`.

use super::*;

pub const PH_RECORDING_PIPE: u32 = 0x1;
pub const PH_RECORDING_DIRECTORY: u32 = 0x2;
pub const PH_RECORDING_COMPRESSED: u32 = 0x4;
pub const PH_RECORDING_SWAPPED: u32 = 0x8;
pub const PH_RECORDING_LIVE: u32 = 0x10;
pub const PH_RECORDING_ONE_OF_SEVERAL: u32 = 0x20;
pub const PH_RECORDING_IN_INTERVALS: u32 = 0x40;

#[repr(C)]
#[derive(Clone, Copy)]
pub struct ph_recording {
    pub size: u32,
    pub flags: u32,
    pub path: *const c_char,
    pub hostname: *const c_char,
    pub os_release: *const c_char,
    pub perf_version: *const c_char,
    pub arch: *const c_char,
    pub cpu_description: *const c_char,
    pub cpu_id: *const c_char,
    pub command: *const *const c_char,
    pub command_count: u32,
    pub cpus_online: u32,
    pub cpus_available: u32,
    pub clock_id: i32,
    pub wall_time_reference: u64,
    pub clock_time_reference: u64,
    pub first_sample_time: u64,
    pub last_sample_time: u64,
    pub memory_kilobytes: u64,
    pub lost_records: u64,
    pub lost_chunks: u64,
    pub lost_samples: u64,
}

pub const PH_EVENT_TYPE_HARDWARE: u32 = 0;
pub const PH_EVENT_TYPE_SOFTWARE: u32 = 1;
pub const PH_EVENT_TYPE_TRACEPOINT: u32 = 2;
pub const PH_EVENT_TYPE_CACHE: u32 = 3;
pub const PH_EVENT_TYPE_RAW: u32 = 4;
pub const PH_EVENT_TYPE_BREAKPOINT: u32 = 5;
pub const PH_EVENT_FREQUENCY: u32 = 0x1;
pub const PH_EVENT_EXCLUDES_USER: u32 = 0x2;
pub const PH_EVENT_EXCLUDES_KERNEL: u32 = 0x4;
pub const PH_EVENT_SWITCHES: u32 = 0x8;
pub const PH_EVENT_SYNTHESIZED: u32 = 0x10;
pub const PH_EVENT_OFF_CPU: u32 = 0x20;
pub const PH_EVENT_HYBRID: u32 = 0x40;
pub const PH_EVENT_REQUESTED: u32 = 0x80;
pub const PH_AUX_ACTION_START_PAUSED: u32 = 0x1;
pub const PH_AUX_ACTION_PAUSE: u32 = 0x2;
pub const PH_AUX_ACTION_RESUME: u32 = 0x4;

#[repr(C)]
#[derive(Clone, Copy)]
pub struct ph_event {
    pub size: u32,
    pub id: ph_event_id,
    pub name: *const c_char,
    pub pmu: *const c_char,
    pub r#type: u32,
    pub flags: u32,
    pub config: u64,
    pub period: u64,
    pub fields: u64,
    pub leader: ph_event_id,
    pub aux_action: u32,
    pub attr: *const u8,
    pub attr_size: u32,
    pub kernel_id_count: u32,
    pub kernel_ids: *const u64,
}
