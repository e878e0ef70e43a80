//! Mirrors `<perfhost/abi/sample.h>`.

use super::*;

pub const PH_FIELD_IP: u64 = 0x1;
pub const PH_FIELD_TID: u64 = 0x2;
pub const PH_FIELD_TIME: u64 = 0x4;
pub const PH_FIELD_ADDR: u64 = 0x8;
pub const PH_FIELD_READ: u64 = 0x10;
pub const PH_FIELD_CALLCHAIN: u64 = 0x20;
pub const PH_FIELD_ID: u64 = 0x40;
pub const PH_FIELD_CPU: u64 = 0x80;
pub const PH_FIELD_PERIOD: u64 = 0x100;
pub const PH_FIELD_STREAM_ID: u64 = 0x200;
pub const PH_FIELD_RAW: u64 = 0x400;
pub const PH_FIELD_BRANCH_STACK: u64 = 0x800;
pub const PH_FIELD_REGS_USER: u64 = 0x1000;
pub const PH_FIELD_STACK_USER: u64 = 0x2000;
pub const PH_FIELD_WEIGHT: u64 = 0x4000;
pub const PH_FIELD_DATA_SRC: u64 = 0x8000;
pub const PH_FIELD_IDENTIFIER: u64 = 0x10000;
pub const PH_FIELD_TRANSACTION: u64 = 0x20000;
pub const PH_FIELD_REGS_INTR: u64 = 0x40000;
pub const PH_FIELD_PHYS_ADDR: u64 = 0x80000;
pub const PH_FIELD_AUX: u64 = 0x100000;
pub const PH_FIELD_CGROUP: u64 = 0x200000;
pub const PH_FIELD_DATA_PAGE_SIZE: u64 = 0x400000;
pub const PH_FIELD_CODE_PAGE_SIZE: u64 = 0x800000;
pub const PH_FIELD_WEIGHT_STRUCT: u64 = 0x1000000;
pub const PH_MODE_UNKNOWN: u16 = 0;
pub const PH_MODE_KERNEL: u16 = 1;
pub const PH_MODE_USER: u16 = 2;
pub const PH_MODE_HYPERVISOR: u16 = 3;
pub const PH_MODE_GUEST_KERNEL: u16 = 4;
pub const PH_MODE_GUEST_USER: u16 = 5;
pub const PH_BRANCH_TAKEN: u32 = 0x1;
pub const PH_BRANCH_CALL: u32 = 0x2;
pub const PH_BRANCH_RETURN: u32 = 0x4;
pub const PH_BRANCH_CONDITIONAL: u32 = 0x8;
pub const PH_BRANCH_SYSCALL: u32 = 0x10;
pub const PH_BRANCH_ASYNC: u32 = 0x20;
pub const PH_BRANCH_INTERRUPT: u32 = 0x40;
pub const PH_BRANCH_TX_ABORT: u32 = 0x80;
pub const PH_BRANCH_TRACE_BEGIN: u32 = 0x100;
pub const PH_BRANCH_TRACE_END: u32 = 0x200;
pub const PH_BRANCH_IN_TX: u32 = 0x400;
pub const PH_BRANCH_VM_ENTRY: u32 = 0x800;
pub const PH_BRANCH_VM_EXIT: u32 = 0x1000;

#[repr(C)]
#[derive(Clone, Copy)]
pub struct ph_branch {
    pub from: u64,
    pub to: u64,
    pub details: u64,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct ph_read_value {
    pub event: ph_event_id,
    pub reserved: u32,
    pub value: u64,
    pub lost: u64,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct ph_registers {
    pub abi: u64,
    pub mask: u64,
    pub values: *const u64,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct ph_sample {
    pub size: u32,
    pub event: ph_event_id,
    pub thread: ph_thread_id,
    pub comm: ph_comm_id,
    pub fields: u64,
    pub time: u64,
    pub ip: u64,
    pub addr: u64,
    pub period: u64,
    pub pid: i32,
    pub tid: i32,
    pub cpu: i32,
    pub misc: u16,
    pub mode: u16,
    pub id: u64,
    pub stream_id: u64,
    pub callchain: *const u64,
    pub callchain_count: u32,
    pub raw_size: u32,
    pub raw: *const u8,
    pub branches: *const ph_branch,
    pub branch_counters: *const u64,
    pub branch_hardware_index: u64,
    pub branch_count: u32,
    pub read_count: u32,
    pub reads: *const ph_read_value,
    pub time_enabled: u64,
    pub time_running: u64,
    pub user_registers: ph_registers,
    pub interrupt_registers: ph_registers,
    pub user_stack: *const u8,
    pub user_stack_size: u64,
    pub aux: *const u8,
    pub aux_size: u64,
    pub weight: u64,
    pub data_src: u64,
    pub transaction: u64,
    pub phys_addr: u64,
    pub cgroup: u64,
    pub data_page_size: u64,
    pub code_page_size: u64,
    pub weight2: u16,
    pub weight3: u16,
    pub branch_flags: u32,
    pub instruction: *const u8,
    pub instruction_size: u32,
    pub reserved: u32,
}
