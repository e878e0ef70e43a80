//! Mirrors `<perfhost/abi/plugin.h>`.

use super::*;

pub const PH_INTERVAL_LAST: u32 = 0x1;
pub const PH_INTERVAL_FOLLOWS_IN_OUTPUT: u32 = 0x2;
pub const PH_INTERVAL_FOLLOWED_IN_OUTPUT: u32 = 0x4;

#[repr(C)]
#[derive(Clone, Copy)]
pub struct ph_interval {
    pub size: u32,
    pub flags: u32,
    pub number: u64,
    pub start: u64,
    pub end: u64,
    pub origin: u64,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct ph_script {
    pub size: u32,
    pub reserved: u32,
    pub configure: Option<unsafe extern "C" fn(state: *mut c_void, host: *mut ph_host) -> ph_status>,
    pub begin: Option<unsafe extern "C" fn(state: *mut c_void, host: *mut ph_host) -> ph_status>,
    pub end: Option<unsafe extern "C" fn(state: *mut c_void, host: *mut ph_host) -> ph_status>,
    pub destroy: Option<unsafe extern "C" fn(state: *mut c_void, host: *mut ph_host)>,
    pub process_file_header: Option<
        unsafe extern "C" fn(
            state: *mut c_void,
            header: *const ph_processed_file_header,
            host: *mut ph_host,
        ) -> ph_status,
    >,
    pub process_event_header: Option<
        unsafe extern "C" fn(
            state: *mut c_void,
            header: *const ph_processed_event_header,
            host: *mut ph_host,
        ) -> ph_status,
    >,
    pub process_event_raw_data:
        Option<unsafe extern "C" fn(state: *mut c_void, data: *const u8, size: u32, host: *mut ph_host) -> ph_status>,
    pub sample:
        Option<unsafe extern "C" fn(state: *mut c_void, sample: *const ph_sample, host: *mut ph_host) -> ph_status>,
    pub comm: Option<
        unsafe extern "C" fn(state: *mut c_void, record: *const ph_comm_record, host: *mut ph_host) -> ph_status,
    >,
    pub fork: Option<
        unsafe extern "C" fn(state: *mut c_void, record: *const ph_task_record, host: *mut ph_host) -> ph_status,
    >,
    pub exit: Option<
        unsafe extern "C" fn(state: *mut c_void, record: *const ph_task_record, host: *mut ph_host) -> ph_status,
    >,
    pub mmap: Option<
        unsafe extern "C" fn(state: *mut c_void, record: *const ph_mmap_record, host: *mut ph_host) -> ph_status,
    >,
    pub context_switch: Option<
        unsafe extern "C" fn(state: *mut c_void, record: *const ph_switch_record, host: *mut ph_host) -> ph_status,
    >,
    pub lost: Option<
        unsafe extern "C" fn(state: *mut c_void, record: *const ph_lost_record, host: *mut ph_host) -> ph_status,
    >,
    pub throttle: Option<
        unsafe extern "C" fn(state: *mut c_void, record: *const ph_throttle_record, host: *mut ph_host) -> ph_status,
    >,
    pub aux:
        Option<unsafe extern "C" fn(state: *mut c_void, record: *const ph_aux_record, host: *mut ph_host) -> ph_status>,
    pub decode_error: Option<
        unsafe extern "C" fn(state: *mut c_void, error: *const ph_decode_error, host: *mut ph_host) -> ph_status,
    >,
    pub save: Option<unsafe extern "C" fn(state: *mut c_void, host: *mut ph_host) -> ph_status>,
    pub merge: Option<
        unsafe extern "C" fn(
            state: *mut c_void,
            data: *const u8,
            size: u64,
            version: u32,
            host: *mut ph_host,
        ) -> ph_status,
    >,
    pub run: Option<unsafe extern "C" fn(state: *mut c_void, host: *mut ph_host) -> ph_status>,
    pub finish: Option<unsafe extern "C" fn(state: *mut c_void, host: *mut ph_host) -> ph_status>,
    pub interval:
        Option<unsafe extern "C" fn(state: *mut c_void, interval: *const ph_interval, host: *mut ph_host) -> ph_status>,
}

pub const PH_OPTION_FLAG: u32 = 0;
pub const PH_OPTION_TEXT: u32 = 1;
pub const PH_OPTION_INTEGER: u32 = 2;
pub const PH_OPTION_CHOICE: u32 = 3;
pub const PH_OPTION_DURATION: u32 = 4;
pub const PH_OPTION_SHAPES_STATE: u16 = 0x1;
pub const PH_OPTION_RELATIVE_TIME: u16 = 0x2;

#[repr(C)]
#[derive(Clone, Copy)]
pub struct ph_option {
    pub name: *const c_char,
    pub help: *const c_char,
    pub value_name: *const c_char,
    pub default_value: *const c_char,
    pub kind: u32,
    pub flags: u16,
    pub letter: u8,
    pub reserved: u8,
}

pub const PH_PLUGIN_USES_SYMBOLS: u32 = 0x1;
pub const PH_PLUGIN_BINARY_OUTPUT: u32 = 0x2;
pub const PH_PLUGIN_APPENDS: u32 = 0x4;
pub const PH_PLUGIN_USES_LINES: u32 = 0x8;
pub const PH_NAME_SIZE: usize = 48;

#[repr(C)]
#[derive(Clone, Copy)]
pub struct ph_plugin {
    pub size: u32,
    pub abi_major: u16,
    pub abi_minor: u16,
    pub required_minor: u16,
    pub reserved: u16,
    pub flags: u32,
    pub name: [c_char; PH_NAME_SIZE],
    pub summary: *const c_char,
    pub description: *const c_char,
    pub script: *const ph_script,
    pub state_size: u64,
    pub needs: u64,
    pub wants: u64,
    pub options: *const ph_option,
    pub option_size: u32,
    pub state_version: u32,
}

pub const PH_ENTRY_NAME: &str = "perfhost_plugin";
