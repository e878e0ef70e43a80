//! Write analyses of Linux `perf` recordings as native plugins for perfhost.
//!
//! Implement [`Plugin`], [`export!`] it, and build the crate as a `cdylib`:
//!
//! ```
//! use perfhost::{Host, IdMap, Plugin, Result, Sample, SymbolId};
//!
//! #[derive(Default)]
//! struct Hottest(IdMap<SymbolId, u64>);
//!
//! impl Plugin for Hottest {
//!     const NAME: &'static str = "hottest";
//!     const SUMMARY: &'static str = "Functions by self time";
//!
//!     fn sample(&mut self, host: &Host, sample: &Sample<'_>) -> Result {
//!         self.0[sample.symbol(host)] += sample.period();
//!         Ok(())
//!     }
//!
//!     fn end(&mut self, host: &Host) -> Result {
//!         for (symbol, period) in self.0.largest_first() {
//!             writeln!(host, "{period:12}  {}", host.symbol(symbol).name().line())?;
//!         }
//!         Ok(())
//!     }
//! }
//!
//! perfhost::export!(Hottest);
//! ```
//!
//! | To | See |
//! | --- | --- |
//! | read samples, and name what is in them | [`Sample`], [`Host`], [`Text`] |
//! | group and measure, with printing and merging done for you | [`Aggregate`], [`Measure`] |
//! | take system calls and probed calls, with their files | [`Call`], [`OpenFile`] |
//! | pair a beginning with its end | [`Spans`] |
//! | keep state for each thread, process or CPU | [`Locals`] |
//! | sum by id | [`IdMap`] |
//! | take options | [`Opt`], [`choices!`] |
//! | handle tracepoints | [`handlers!`], [`Field`] |
//! | combine many recordings | [`Merge`], [`Totals`] |
//! | test a plugin | [`testing`] |
//! | count events | [`Counters`], [`Run`] |
//! | read recordings in a program of your own | `Reader`, with the feature `reader` |
//!
//! Whatever has a lifetime is borrowed from the host until the callback returns. Ids have none: keep those.
#![warn(missing_docs, missing_debug_implementations, unsafe_op_in_unsafe_fn)]

#[macro_use]
mod view;

mod counters;
mod descriptor;
mod dispatch;
mod durations;
mod error;
mod extension;
mod handlers;
mod host;
mod ids;
#[cfg(doctest)]
mod misuse;
mod names;
mod options;
mod output;
mod plugin;
#[cfg(feature = "reader")]
mod reader;
mod recording;
mod records;
mod sample;
mod state;
pub mod sys;
mod tables;
#[cfg(feature = "testing")]
pub mod testing;
mod text;
mod toolkit;
mod trace;

pub use counters::{Count, CountFlags, Counters, Reading};
pub use durations::{parse_duration, parse_time};
pub use error::{Error, Result};
pub use extension::Extension;
pub use host::{Host, Setup};
pub use ids::{CommId, EventId, FrameId, Id, ModuleId, StackId, SymbolId, ThreadId};
pub use names::{
    folded_name_length, Frame, FrameFlags, Module, ModuleFlags, Source, StackEnd, Symbol, SymbolFlags, Thread, View,
};
pub use options::{Opt, OptionKind, OptionSpec, OptionType, OptionValue};
pub use output::Output;
pub use plugin::{Interval, IntervalFlags, Intervals, Merge, Plugin, PluginFlags, Run};
#[cfg(feature = "reader")]
pub use reader::*;
pub use recording::{AuxAction, Event, EventFlags, EventKind, Recording, RecordingFlags};
pub use records::{
    AuxKind, AuxRecord, CommFlags, CommRecord, DecodeError, EventHeader, FileHeader, LostFlags, LostRecord, MmapFlags,
    MmapRecord, SwitchFlags, SwitchRecord, TaskRecord, ThrottleFlags, ThrottleRecord,
};
pub use sample::{Branch, BranchFlags, Fields, Mode, ReadValue, Registers, Sample};
pub use state::{State, StateReader, StateWriter};
pub use tables::{IdMap, Totals};
pub use text::{Escaped, Text};
pub use toolkit::*;
pub use trace::{Array, Element, Field, FieldId, FieldKind, Value};

/// What the macros expand to. It is no part of the API.
#[doc(hidden)]
pub mod internal {
    pub use crate::descriptor::*;
    pub use crate::dispatch::{configure, dispatch};
    pub use crate::handlers::*;
}
