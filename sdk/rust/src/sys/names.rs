//! Mirrors `<perfhost/abi/names.h>`.

use super::*;

#[repr(C)]
#[derive(Clone, Copy)]
pub struct ph_thread {
    pub size: u32,
    pub id: ph_thread_id,
    pub pid: i32,
    pub tid: i32,
    pub comm: ph_comm_id,
    pub process: ph_thread_id,
}

pub const PH_MODULE_KERNEL: u32 = 0x1;
pub const PH_MODULE_JIT: u32 = 0x2;
pub const PH_MODULE_VDSO: u32 = 0x4;
pub const PH_MODULE_ANONYMOUS: u32 = 0x8;

#[repr(C)]
#[derive(Clone, Copy)]
pub struct ph_module {
    pub size: u32,
    pub id: ph_module_id,
    pub path: *const c_char,
    pub name: *const c_char,
    pub build_id: *const u8,
    pub build_id_size: u32,
    pub flags: u32,
}

pub const PH_SYMBOL_INLINED: u16 = 0x1;

#[repr(C)]
#[derive(Clone, Copy)]
pub struct ph_symbol {
    pub size: u32,
    pub id: ph_symbol_id,
    pub name: *const c_char,
    pub linkage_name: *const c_char,
    pub start: u64,
    pub length: u64,
    pub module: ph_module_id,
    pub flags: u16,
    pub binding: u16,
}

pub const PH_FRAME_RETURN: u32 = 0x1;
pub const PH_FRAME_INLINED: u32 = 0x2;
pub const PH_FRAME_KERNEL: u32 = 0x4;
pub const PH_FRAME_UNWOUND: u32 = 0x8;

#[repr(C)]
#[derive(Clone, Copy)]
pub struct ph_frame {
    pub size: u32,
    pub id: ph_frame_id,
    pub address: u64,
    pub module: ph_module_id,
    pub flags: u32,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct ph_source {
    pub size: u32,
    pub line: u32,
    pub file: *const c_char,
    pub column: u32,
    pub discriminator: u32,
    pub function_line: u32,
    pub reserved: u32,
}

pub const PH_VIEW_NO_INLINES: u32 = 0x1;
pub const PH_VIEW_PERF: u32 = 0x2;
pub const PH_END_AS_RECORDED: u32 = 0;
pub const PH_END_ROOT: u32 = 1;
pub const PH_END_OF_COPY: u32 = 2;
pub const PH_END_NO_UNWIND_DATA: u32 = 3;
pub const PH_END_MAX_STACK: u32 = 4;
