//! Mirrors `<perfhost/abi/records.h>`.

use super::*;

#[repr(C)]
#[derive(Clone, Copy)]
pub struct ph_processed_file_header {
    pub size: u64,
    pub data_size: u64,
    pub data_offset: u64,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct ph_processed_event_header {
    pub r#type: u32,
    pub misc: u16,
    pub size: u16,
}

pub const PH_COMM_EXEC: u32 = 0x1;

#[repr(C)]
#[derive(Clone, Copy)]
pub struct ph_comm_record {
    pub size: u32,
    pub flags: u32,
    pub origin: *const ph_sample,
    pub pid: i32,
    pub tid: i32,
    pub thread: ph_thread_id,
    pub comm: ph_comm_id,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct ph_task_record {
    pub size: u32,
    pub thread: ph_thread_id,
    pub origin: *const ph_sample,
    pub pid: i32,
    pub tid: i32,
    pub parent_pid: i32,
    pub parent_tid: i32,
    pub time: u64,
}

pub const PH_MMAP_DETAILED: u32 = 0x1;
pub const PH_MMAP_DATA: u32 = 0x2;

#[repr(C)]
#[derive(Clone, Copy)]
pub struct ph_mmap_record {
    pub size: u32,
    pub flags: u32,
    pub origin: *const ph_sample,
    pub pid: i32,
    pub tid: i32,
    pub start: u64,
    pub length: u64,
    pub file_offset: u64,
    pub path: *const c_char,
    pub module: ph_module_id,
    pub protection: u32,
    pub map_flags: u32,
    pub build_id_size: u32,
    pub build_id: *const u8,
    pub device_major: u32,
    pub device_minor: u32,
    pub inode: u64,
    pub inode_generation: u64,
}

pub const PH_SWITCH_OUT: u32 = 0x1;
pub const PH_SWITCH_PREEMPTED: u32 = 0x2;
pub const PH_SWITCH_CPU_WIDE: u32 = 0x4;

#[repr(C)]
#[derive(Clone, Copy)]
pub struct ph_switch_record {
    pub size: u32,
    pub flags: u32,
    pub origin: *const ph_sample,
    pub other_pid: i32,
    pub other_tid: i32,
}

pub const PH_LOST_SAMPLES: u32 = 0x1;

#[repr(C)]
#[derive(Clone, Copy)]
pub struct ph_lost_record {
    pub size: u32,
    pub flags: u32,
    pub origin: *const ph_sample,
    pub id: u64,
    pub count: u64,
}

pub const PH_THROTTLE_ENDED: u32 = 0x1;

#[repr(C)]
#[derive(Clone, Copy)]
pub struct ph_throttle_record {
    pub size: u32,
    pub flags: u32,
    pub origin: *const ph_sample,
    pub time: u64,
    pub id: u64,
    pub stream_id: u64,
}

pub const PH_AUX_UNKNOWN: u32 = 0;
pub const PH_AUX_INTEL_PT: u32 = 1;
pub const PH_AUX_INTEL_BTS: u32 = 2;
pub const PH_AUX_CORESIGHT: u32 = 3;
pub const PH_AUX_ARM_SPE: u32 = 4;

#[repr(C)]
#[derive(Clone, Copy)]
pub struct ph_aux_record {
    pub size: u32,
    pub kind: u32,
    pub data: *const u8,
    pub data_size: u64,
    pub offset: u64,
    pub reference: u64,
    pub buffer: u32,
    pub tid: i32,
    pub cpu: i32,
    pub reserved: u32,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct ph_decode_error {
    pub size: u32,
    pub code: u32,
    pub origin: *const ph_sample,
    pub message: *const c_char,
}
