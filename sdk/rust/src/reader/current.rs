//! What a reader hands out.

use std::ops::Deref;

use crate::view::FromAbi;
use crate::{
    sys, AuxRecord, CommRecord, DecodeError, EventHeader, Host, LostRecord, MmapRecord, Sample, SwitchRecord,
    TaskRecord, ThrottleRecord,
};

/// A reader's current [`Sample`] or [`Record`], to which it dereferences, with the host that names what is in it.
#[derive(Clone, Copy, Debug)]
pub struct Current<'a, T> {
    host: &'a Host,
    item: T,
    dropped: bool,
}

impl<'a, T> Current<'a, T> {
    #[inline]
    pub(super) fn new(host: &'a Host, item: T, dropped: bool) -> Self {
        Self { host, item, dropped }
    }

    /// The reader's [`host`](crate::Reader::host).
    #[inline]
    pub fn host(&self) -> &'a Host {
        self.host
    }
}

impl Current<'_, Record<'_>> {
    /// Whether the filters drop it. Without [`ReadOptions::dropped`](crate::ReadOptions::dropped) that is true only of
    /// raw records, and never of that of a sample.
    #[inline]
    pub fn is_dropped(&self) -> bool {
        self.dropped
    }
}

impl<T> Deref for Current<'_, T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        &self.item
    }
}

/// Each kind has what the [`Plugin`](crate::Plugin) method of that name gets.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Record<'a> {
    /// A sample.
    Sample(Sample<'a>),
    /// A thread took a name.
    Comm(CommRecord<'a>),
    /// A thread began.
    Fork(TaskRecord<'a>),
    /// A thread ended.
    Exit(TaskRecord<'a>),
    /// Memory was mapped.
    Mmap(MmapRecord<'a>),
    /// A thread came onto a CPU, or left it.
    ContextSwitch(SwitchRecord<'a>),
    /// Something is missing from the recording.
    Lost(LostRecord<'a>),
    /// The kernel paused sampling, or resumed it.
    Throttle(ThrottleRecord<'a>),
    /// With [`ReadOptions::aux`](crate::ReadOptions::aux), a piece of a hardware trace.
    Aux(AuxRecord<'a>),
    /// Decoding of a processor trace broke off.
    DecodeError(DecodeError<'a>),
    /// With [`ReadOptions::raw`](crate::ReadOptions::raw), any record: its header, and its bytes from the header on.
    Raw(EventHeader<'a>, &'a [u8]),
    /// A pipe has given all that can be put in order so far, and the next call may wait for more.
    Pause,
    /// A kind that this crate has no name for.
    Other(u16),
}

impl FromAbi<*const sys::ph_record> for Record<'_> {
    #[inline]
    unsafe fn from_abi(raw: *const sys::ph_record) -> Self {
        // SAFETY: the kind says which member is set, and a raw record has as many bytes as its header says.
        unsafe {
            let data = (*raw).r#as;
            match (*raw).kind {
                sys::PH_RECORD_SAMPLE => Self::Sample(FromAbi::from_abi(data.sample)),
                sys::PH_RECORD_COMM => Self::Comm(FromAbi::from_abi(data.comm)),
                sys::PH_RECORD_FORK => Self::Fork(FromAbi::from_abi(data.task)),
                sys::PH_RECORD_EXIT => Self::Exit(FromAbi::from_abi(data.task)),
                sys::PH_RECORD_MMAP => Self::Mmap(FromAbi::from_abi(data.mmap)),
                sys::PH_RECORD_CONTEXT_SWITCH => Self::ContextSwitch(FromAbi::from_abi(data.context_switch)),
                sys::PH_RECORD_LOST => Self::Lost(FromAbi::from_abi(data.lost)),
                sys::PH_RECORD_THROTTLE => Self::Throttle(FromAbi::from_abi(data.throttle)),
                sys::PH_RECORD_AUX => Self::Aux(FromAbi::from_abi(data.aux)),
                sys::PH_RECORD_DECODE_ERROR => Self::DecodeError(FromAbi::from_abi(data.decode_error)),
                sys::PH_RECORD_RAW => {
                    Self::Raw(FromAbi::from_abi(data.raw), FromAbi::from_abi((data.raw.cast::<u8>(), (*data.raw).size)))
                }
                sys::PH_RECORD_PAUSE => Self::Pause,
                other => Self::Other(other),
            }
        }
    }
}
