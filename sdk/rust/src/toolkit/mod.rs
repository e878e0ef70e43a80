//! The toolkit: a plugin says what to group and what to measure, and the host does the rest. Since ABI 1.1.

/// Calls a service of one of the toolkit's tables. Services check their ids and samples, so no argument is unsafe but
/// a pointer that the caller makes. A service that the host's table ends before fails the plugin, by its name.
macro_rules! toolkit_service {
    ($api:expr, $host:expr, $name:ident($($argument:expr),*)) => {{
        let api = $api;
        // SAFETY: the reference is to a whole table.
        let service = unsafe { later!(api, $name) };
        let service = service.unwrap_or_else(|| panic!("{}", $host.lack_of_service(api, stringify!($name))));
        // SAFETY: a `Host` exists only inside a callback, on its thread.
        unsafe { service($host.raw() $(, $argument)*) }
    }};
}

mod aggregate;
mod callback;
mod calls;
mod column;
mod data_source;
mod files;
mod inputs;
mod locals;
mod payload;
mod profile;
mod profile_tables;
mod sources;
mod spans;
mod system_names;

pub use aggregate::{Aggregate, Cell, Dynamic, Row};
pub use calls::{Call, CallStatus, Calls};
pub use column::{Column, Unit};
pub use data_source::{DataHit, DataLevel, DataLock, DataOperation, DataSnoop, DataTlb};
pub use files::{FileFlags, FileKind, OpenFile};
pub use inputs::{
    Address, Bytes, Cgroup, DataSymbol, Errno, Input, Key, KeyPart, Line, Process, Signal, Syscall, TextKey, ValuePart,
    Values,
};
pub use locals::{EndedLocal, LocalEnd, LocalFlags, Locals, Per};
pub use profile::{FoldedStyle, Measure, Profile, ProfileFormat, ProfileFrame, ProfileKeys, ProfileStack};
pub use profile_tables::{
    PlaceFlags, ProfileCost, ProfileEvent, ProfileEventFlags, ProfileLabels, ProfilePlace, ProfileStackFlags,
    ProfileTables, TablesFlags,
};
pub use sources::SourceVerdict;
pub use spans::{span_key, Span, SpanFlags, SpanStatus, Spans, Task};

use crate::{Extension, Host};

/// A table that a handle has kept, or else the host's. A handle that was never made has the id 0, which the host
/// refuses in its own words.
#[inline]
fn table<T: Extension>(known: Option<&'static T>, host: &Host) -> &'static T {
    // A plugin can open a reader, whose host must not get to a table that the plugin has kept.
    let usable = known.filter(|_| !host.is_of_reader());
    usable.unwrap_or_else(|| host.require_extension().unwrap_or_else(|error| panic!("{error}")))
}
