//! Mirrors `<perfhost/abi/reader.h>`, and links libperfhost.

use super::*;

pub const PH_READ_NO_INLINES: u32 = 0x1;
pub const PH_READ_NO_DEMANGLE: u32 = 0x2;
pub const PH_READ_FILE_ORDER: u32 = 0x4;
pub const PH_READ_NO_ITRACE: u32 = 0x8;
pub const PH_READ_RAW: u32 = 0x10;
pub const PH_READ_AUX: u32 = 0x20;
pub const PH_READ_DROPPED: u32 = 0x40;

#[repr(C)]
#[derive(Clone, Copy)]
pub struct ph_read_options {
    pub size: u32,
    pub flags: u32,
    pub event: *const c_char,
    pub pid: *const c_char,
    pub tid: *const c_char,
    pub comms: *const c_char,
    pub cpu: *const c_char,
    pub time: *const c_char,
    pub dsos: *const c_char,
    pub symbols: *const c_char,
    pub in_stack: *const c_char,
    pub symfs: *const c_char,
    pub kallsyms: *const c_char,
    pub vmlinux: *const c_char,
    pub buildid_dir: *const c_char,
    pub jit_dir: *const c_char,
    pub itrace: *const c_char,
    pub max_stack: u32,
    pub threads: u32,
}

pub const PH_RECORD_SAMPLE: u16 = 0;
pub const PH_RECORD_COMM: u16 = 1;
pub const PH_RECORD_FORK: u16 = 2;
pub const PH_RECORD_EXIT: u16 = 3;
pub const PH_RECORD_MMAP: u16 = 4;
pub const PH_RECORD_CONTEXT_SWITCH: u16 = 5;
pub const PH_RECORD_LOST: u16 = 6;
pub const PH_RECORD_THROTTLE: u16 = 7;
pub const PH_RECORD_AUX: u16 = 8;
pub const PH_RECORD_DECODE_ERROR: u16 = 9;
pub const PH_RECORD_RAW: u16 = 10;
pub const PH_RECORD_PAUSE: u16 = 11;

pub const PH_DROPPED_BY_FILTER: u16 = 0x1;

#[repr(C)]
#[derive(Clone, Copy)]
pub union ph_record_data {
    pub sample: *const ph_sample,
    pub comm: *const ph_comm_record,
    pub task: *const ph_task_record,
    pub mmap: *const ph_mmap_record,
    pub context_switch: *const ph_switch_record,
    pub lost: *const ph_lost_record,
    pub throttle: *const ph_throttle_record,
    pub aux: *const ph_aux_record,
    pub decode_error: *const ph_decode_error,
    pub raw: *const ph_processed_event_header,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct ph_record {
    pub size: u32,
    pub kind: u16,
    pub flags: u16,
    pub r#as: ph_record_data,
}

pub const PH_READ_ERROR_FAILED: u32 = 0;
pub const PH_READ_ERROR_MISUSED: u32 = 1;
pub const PH_READ_ERROR_DAMAGED: u32 = 2;

#[repr(C)]
#[derive(Clone, Copy)]
pub struct ph_read_error {
    pub size: u32,
    pub kind: u32,
    pub message: *const c_char,
}

pub const PH_GAP_OTHER: u32 = 0;
pub const PH_GAP_LEFT_OUT: u32 = 1;
pub const PH_GAP_DAMAGED: u32 = 2;
pub const PH_GAP_DAMAGED_HEADER: u32 = 3;
pub const PH_GAP_FILE_CHANGED: u32 = 4;
pub const PH_GAP_LOST: u32 = 5;
pub const PH_GAP_THROTTLED: u32 = 6;
pub const PH_GAP_LATE_RECORDS: u32 = 7;
pub const PH_GAP_UNKNOWN_RECORDS: u32 = 8;
pub const PH_GAP_MISSING_MAPPINGS: u32 = 9;
pub const PH_GAP_NO_SYMBOLS: u32 = 10;
pub const PH_GAP_MISSING_NAMES: u32 = 11;
pub const PH_GAP_UNREADABLE_DEBUG_DATA: u32 = 12;
pub const PH_GAP_CUT_STACKS: u32 = 13;
pub const PH_GAP_SKIPPED_CALLERS: u32 = 14;
pub const PH_GAP_UNDECODED_TRACE: u32 = 15;
pub const PH_GAP_TRACE_ERRORS: u32 = 16;
pub const PH_GAP_UNMATCHED_NAME: u32 = 17;
pub const PH_GAP_NOTHING_KEPT: u32 = 18;
pub const PH_GAP_SHARED_CODE: u32 = 19;
pub const PH_GAP_UNFINISHED_SPANS: u32 = 20;
pub const PH_GAP_SHORT_PAYLOAD: u32 = 21;
pub const PH_GAP_PLUGIN_NOTE: u32 = 22;
pub const PH_GAP_MISSING_CALLS: u32 = 23;
pub const PH_GAP_UNKNOWN_FILES: u32 = 24;

pub const PH_OWNER_RECORDING: u32 = 0;
pub const PH_OWNER_MODULE: u32 = 1;
pub const PH_OWNER_PLUGIN: u32 = 2;

pub const PH_GAP_HAS_SHARE: u32 = 0x1;

#[repr(C)]
#[derive(Clone, Copy)]
pub struct ph_gap {
    pub size: u32,
    pub code: u32,
    pub owner_kind: u32,
    pub flags: u32,
    pub name: *const c_char,
    pub owner: *const c_char,
    pub subject: *const c_char,
    pub samples: u64,
    pub share: f64,
    pub amounts: [u64; 3],
    pub message: *const c_char,
    pub cure: *const c_char,
}

/// Opaque: only ever behind a pointer.
pub struct ph_recording_reader {
    _private: (),
}

// The reader is only ever behind a pointer.
#[allow(improper_ctypes)]
#[link(name = "perfhost")]
extern "C" {
    pub fn ph_recording_open(path: *const c_char, options: *const ph_read_options) -> *mut ph_recording_reader;
    pub fn ph_recording_close(reader: *mut ph_recording_reader);
    pub fn ph_recording_next(reader: *mut ph_recording_reader) -> *const ph_record;
    pub fn ph_recording_next_sample(reader: *mut ph_recording_reader) -> *const ph_sample;
    pub fn ph_recording_error(reader: *mut ph_recording_reader) -> *const ph_read_error;
    pub fn ph_recording_gaps(reader: *mut ph_recording_reader, count: *mut usize) -> *const *const ph_gap;
    pub fn ph_recording_host(reader: *mut ph_recording_reader) -> *mut ph_host;
    pub fn ph_catch_file_faults();
}
