//! Mirrors `<perfhost/abi/aggregates.h>`.

use super::*;

pub const PH_EXTENSION_AGGREGATES: &str = "aggregates/1";
pub const PH_NO_VALUE: u64 = 0x8000_0000_0000_0000;
pub const PH_MAX_COLUMNS: u32 = 64;
pub const PH_COLUMN_INTEGER: u32 = 1;
pub const PH_COLUMN_UNSIGNED: u32 = 2;
pub const PH_COLUMN_ADDRESS: u32 = 3;
pub const PH_COLUMN_TEXT: u32 = 4;
pub const PH_COLUMN_EVENT: u32 = 5;
pub const PH_COLUMN_COMM: u32 = 6;
pub const PH_COLUMN_THREAD: u32 = 7;
pub const PH_COLUMN_PROCESS: u32 = 8;
pub const PH_COLUMN_MODULE: u32 = 9;
pub const PH_COLUMN_SYMBOL: u32 = 10;
pub const PH_COLUMN_STACK: u32 = 11;
pub const PH_COLUMN_SYSCALL: u32 = 12;
pub const PH_COLUMN_ERRNO: u32 = 13;
pub const PH_COLUMN_SIGNAL: u32 = 14;
pub const PH_COLUMN_FRAME: u32 = 15;
pub const PH_COLUMN_LINE: u32 = 16;
pub const PH_COLUMN_CGROUP: u32 = 17;
pub const PH_COLUMN_DATA_SYMBOL: u32 = 18;
pub const PH_COLUMN_DATA_OPERATION: u32 = 19;
pub const PH_COLUMN_DATA_LEVEL: u32 = 20;
pub const PH_COLUMN_DATA_HIT: u32 = 21;
pub const PH_COLUMN_DATA_SNOOP: u32 = 22;
pub const PH_COLUMN_DATA_TLB: u32 = 23;
pub const PH_COLUMN_DATA_LOCK: u32 = 24;
pub const PH_COLUMN_COUNT: u32 = 32;
pub const PH_COLUMN_SUM: u32 = 33;
pub const PH_COLUMN_MINIMUM: u32 = 34;
pub const PH_COLUMN_MAXIMUM: u32 = 35;
pub const PH_COLUMN_MEAN: u32 = 36;
pub const PH_COLUMN_PERCENTILE: u32 = 37;
pub const PH_COLUMN_HISTOGRAM: u32 = 38;
pub const PH_COLUMN_AT_MAXIMUM: u32 = 39;
pub const PH_COLUMN_SHARE: u32 = 40;
pub const PH_COLUMN_COMPUTED: u32 = 41;
pub const PH_COLUMN_RATIO: u32 = 42;
pub const PH_COLUMN_RATE: u32 = 43;
pub const PH_COLUMN_EVENT_SUM: u32 = 44;
pub const PH_COLUMN_BUCKETS: u32 = 45;
pub const PH_MAX_BUCKET_BOUNDS: u32 = 500;
pub const PH_UNIT_NONE: u32 = 0;
pub const PH_UNIT_NANOSECONDS: u32 = 1;
pub const PH_UNIT_BYTES: u32 = 2;
pub const PH_UNIT_MICROSECONDS: u32 = 3;
pub const PH_UNIT_MILLISECONDS: u32 = 4;
pub const PH_UNIT_SECONDS: u32 = 5;
pub const PH_UNIT_PERCENT: u32 = 6;
pub const PH_COLUMN_HIDDEN: u32 = 0x1;
pub const PH_COLUMN_SIGNED: u32 = 0x2;

#[repr(C)]
#[derive(Clone, Copy)]
pub struct ph_column {
    pub kind: u32,
    pub reserved: u32,
    pub name: *const c_char,
    pub of: *const c_char,
    pub unit: u32,
    pub flags: u32,
    pub percentile: f64,
}

pub const PH_CELL_BLANK: u32 = 0;
pub const PH_CELL_UNSIGNED: u32 = 1;
pub const PH_CELL_SIGNED: u32 = 2;
pub const PH_CELL_REAL: u32 = 3;
pub const PH_CELL_TEXT: u32 = 4;

#[repr(C)]
#[derive(Clone, Copy)]
pub struct ph_cell {
    pub size: u32,
    pub r#type: u32,
    pub integer: u64,
    pub real: f64,
    pub text: *const c_char,
}

pub type ph_aggregate_id = u32;

#[repr(C)]
#[derive(Clone, Copy)]
pub struct ph_aggregates_api {
    pub size: u32,
    pub reserved: u32,
    pub create: unsafe extern "C" fn(
        host: *mut ph_host,
        name: *const c_char,
        columns: *const ph_column,
        count: u32,
    ) -> ph_aggregate_id,
    pub set_sort: unsafe extern "C" fn(host: *mut ph_host, aggregate: ph_aggregate_id, columns: *const c_char),
    pub set_top: unsafe extern "C" fn(host: *mut ph_host, aggregate: ph_aggregate_id, rows: u64),
    pub set_hidden: unsafe extern "C" fn(host: *mut ph_host, aggregate: ph_aggregate_id, hidden: u32),
    pub text_key: unsafe extern "C" fn(host: *mut ph_host, text: *const c_char) -> u64,
    pub add: unsafe extern "C" fn(
        host: *mut ph_host,
        aggregate: ph_aggregate_id,
        inputs: *const u64,
        count: u32,
        times: u64,
    ),
    pub row_count: unsafe extern "C" fn(host: *mut ph_host, aggregate: ph_aggregate_id) -> u64,
    pub top_count: unsafe extern "C" fn(host: *mut ph_host, aggregate: ph_aggregate_id) -> u64,
    pub cell: unsafe extern "C" fn(
        host: *mut ph_host,
        aggregate: ph_aggregate_id,
        row: u64,
        column: *const c_char,
    ) -> *const ph_cell,
    pub set_cell: unsafe extern "C" fn(
        host: *mut ph_host,
        aggregate: ph_aggregate_id,
        row: u64,
        column: *const c_char,
        value: f64,
    ),
    pub print: unsafe extern "C" fn(host: *mut ph_host),
    pub add_exact: unsafe extern "C" fn(
        host: *mut ph_host,
        aggregate: ph_aggregate_id,
        inputs: *const u64,
        count: u32,
        times: u64,
        missing: u64,
    ),
    pub set_buckets: unsafe extern "C" fn(
        host: *mut ph_host,
        aggregate: ph_aggregate_id,
        column: *const c_char,
        bounds: *const u64,
        count: u32,
    ),
    pub key_name: unsafe extern "C" fn(host: *mut ph_host, kind: u32, input: u64) -> *const c_char,
}
