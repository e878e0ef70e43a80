//! Mirrors `<perfhost/abi/toolkit.h>`.

pub const PH_PLUGIN_AGGREGATES: u32 = 0x100;
pub const PH_PLUGIN_PROFILES: u32 = 0x200;
pub const PH_PLUGIN_SAMPLE_PROFILE: u32 = 0x400;
pub const PH_PLUGIN_BASE_PROFILE: u32 = 0x800;
pub const PH_PLUGIN_NEEDS_BASE: u32 = 0x1000;
