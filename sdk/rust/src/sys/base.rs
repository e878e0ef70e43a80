//! Mirrors `<perfhost/abi/base.h>`.

pub const PH_ABI_MAJOR: u16 = 1;
pub const PH_ABI_MINOR: u16 = 2;

pub type ph_status = i32;

pub const PH_CONTINUE: ph_status = 0;
pub const PH_STOP: ph_status = 1;
pub const PH_UNSUBSCRIBE: ph_status = 2;
pub const PH_ERROR: ph_status = -1;
pub const PH_USAGE_ERROR: ph_status = -2;
pub const PH_CHECK_FAILED: ph_status = -3;

pub type ph_event_id = u32;
pub type ph_thread_id = u32;
pub type ph_comm_id = u32;
pub type ph_module_id = u32;
pub type ph_symbol_id = u32;
pub type ph_frame_id = u32;
pub type ph_stack_id = u32;

pub const PH_UNKNOWN: u32 = 0;

pub const PH_REFUSING_PREFIX: &str = "refusing-";
