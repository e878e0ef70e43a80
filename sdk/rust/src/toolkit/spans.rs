//! Spans: pairing a beginning with its end.

use std::fmt;
use std::marker::PhantomData;
use std::mem::size_of;

use super::{callback, payload, table};
use crate::dispatch::dispatch;
use crate::sys::{self, ph_spans_api};
use crate::view::FromAbi;
use crate::{CommId, Error, Extension, Host, Plugin, Result, Sample, Setup, StackId, Text, ThreadId};

// SAFETY: it is the mirror of that table.
unsafe impl Extension for ph_spans_api {
    const NAME: &'static str = sys::PH_EXTENSION_SPANS;
    const GROWS: bool = true;
}

flags! {
    /// How [`Spans`] pair.
    SpanFlags(u32) {
        /// Any thread may end a span, as with a request to a disk. Without it, the thread is part of the key.
        ANY_THREAD = PH_SPANS_ANY_THREAD,
        /// A key can have several open spans, and the last to begin ends first. Without it, a beginning replaces the
        /// open span, which is then unfinished.
        NESTED = PH_SPANS_NESTED,
        /// Keep the stack of each beginning.
        STACK = PH_SPANS_STACK,
        /// The plugin does not take [`unfinished`](Spans::unfinished) spans. Without it, those that it leaves are a gap
        /// in the result.
        DROP_UNFINISHED = PH_SPANS_DROP_UNFINISHED,
        /// The filters judge the end of a span, where it has one, and not its beginning.
        FILTER_AT_END = PH_SPANS_FILTER_AT_END,
        /// Measure across lost records too.
        IGNORE_LOSSES = PH_SPANS_IGNORE_LOSSES,
        /// Any thread of the process may end a span, as with a mapping. It can last until the last thread ends.
        PER_PROCESS = PH_SPANS_PER_PROCESS,
    }
}

kinds! {
    /// How a [`Span`] ended.
    SpanStatus(u32) {
        /// Its beginning and its end were seen.
        Paired = PH_SPAN_PAIRED,
        /// Only its end was seen. It has no duration and no payload.
        NoBeginning = PH_SPAN_NO_BEGINNING,
        /// Records that may have been its own were lost while it was open, so its end may be that of another. It has no
        /// duration.
        AcrossLoss = PH_SPAN_ACROSS_LOSS,
        /// Another began in its place. It has no duration.
        NoEnd = PH_SPAN_NO_END,
        /// Its thread exited, and its duration runs until then.
        ThreadExited = PH_SPAN_THREAD_EXITED,
        /// The recording ended, and its duration runs until then.
        StillOpen = PH_SPAN_STILL_OPEN,
    }
}

/// A beginning and an end, or one of them.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Span<T> {
    /// How it ended.
    pub status: SpanStatus,
    /// What told it apart.
    pub key: u64,
    /// On the recording's clock. A time that is not known equals the other.
    pub begin: u64,
    /// See `begin`.
    pub end: u64,
    /// Nanoseconds.
    pub duration: Option<u64>,
    /// Who began it, or else who ended it.
    pub thread: ThreadId,
    /// That thread's name at the time.
    pub comm: CommId,
    /// That thread's tid.
    pub tid: i32,
    /// Only with [`SpanFlags::STACK`]. Otherwise it is no id, and using it fails the plugin.
    pub stack: StackId,
    /// What its beginning was given.
    pub payload: Option<T>,
}

/// One life of a tid that a payload names. It need not have samples, so it need not be a [`Thread`](crate::Thread).
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Task {
    /// Dense, from 0.
    pub index: usize,
    /// As the payload has it.
    pub tid: i32,
    /// Its latest name.
    pub comm: CommId,
    /// For a key by thread or by process. A task without samples gets a thread that stands in for it. In a host older
    /// than ABI 1.2 it is no id.
    pub thread: ThreadId,
}

/// A key of several integers. Two differ unless by a chance of about one in 2^64.
pub fn span_key(parts: &[u64]) -> u64 {
    let stir = |key: u64| (key ^ key >> 32).wrapping_mul(0xd6e8_feb8_6659_fd93);
    parts.iter().fold(0, |key, part| {
        let key = stir(stir((key ^ part).wrapping_add(0x9e37_79b9_7f4a_7c15)));
        key ^ key >> 32
    })
}

/// `ask` gets the name as a C string.
#[inline]
pub(super) fn task_of(
    comm: Option<&Text>,
    ask: impl FnOnce(*const std::os::raw::c_char) -> *const sys::ph_task,
) -> Task {
    let mut name = [0u8; 64];
    std::iter::zip(&mut name[..63], comm.map_or(&[][..], Text::as_bytes)).for_each(|(to, from)| *to = *from);
    let raw = ask(name.as_ptr().cast());
    // SAFETY: the task is valid until the next call, and is read only as far as its size.
    unsafe {
        let thread = ThreadId(later!(raw, thread).unwrap_or(u32::MAX));
        Task { index: (*raw).index as usize, tid: (*raw).tid, comm: CommId((*raw).comm), thread }
    }
}

impl Host {
    /// The task that a payload names, for a key by thread, process or name. Since ABI 1.2.
    pub fn find_task(&self, tid: i32, comm: Option<&Text>) -> Task {
        task_of(comm, |name| toolkit_service!(table::<ph_spans_api>(None, self), self, find_task(tid, name)))
    }
}

/// Pairs a beginning with its end, rightly under filters, losses, exits and execs. Each span carries a `T`.
///
/// Filters choose what is reported, never what is paired. So a plugin that has spans also gets the samples and
/// records that the user's filters drop. While it handles one, additions to aggregates and profiles are ignored, unless
/// [`end`](Self::end) has returned a span. A span is reported if the filters kept its beginning.
pub struct Spans<T = ()> {
    api: Option<&'static ph_spans_api>,
    /// It stands for one `T`, in whichever plugin and interval it is used.
    id: sys::ph_spans_id,
    payload: PhantomData<fn(T) -> T>,
}

impl<T> Default for Spans<T> {
    /// A place for those that `configure` makes. Using it fails the plugin.
    fn default() -> Self {
        Self { api: None, id: 0, payload: PhantomData }
    }
}

impl<T> fmt::Debug for Spans<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Spans").field(&self.id).finish()
    }
}

impl<T: Copy + 'static> Spans<T> {
    /// A tracepoint that was recorded at a frequency, or a period above 1, cannot be paired and fails the plugin.
    pub fn new(host: &Setup<'_>, flags: SpanFlags) -> Result<Self> {
        let api: &ph_spans_api = host.require_extension()?;
        match toolkit_service!(api, host, create(flags.0, size_of::<T>().try_into().unwrap_or(u32::MAX))) {
            0 => Err(Error::reported(sys::PH_ERROR)),
            id => Ok(Self { api: Some(api), id: payload::claim::<ph_spans_api, T>(id)?, payload: PhantomData }),
        }
    }

    /// The key is 0 where the thread is all that tells spans apart.
    #[inline]
    pub fn begin(&self, host: &Host, sample: &Sample<'_>, key: u64, payload: T) {
        let (bytes, size) = (std::ptr::addr_of!(payload).cast(), size_of::<T>() as u32);
        toolkit_service!(table(self.api, host), host, begin(self.id, sample.raw, key, bytes, size));
    }

    /// `None` when the filters leave the span out.
    #[inline]
    pub fn end(&self, host: &Host, sample: &Sample<'_>, key: u64) -> Option<Span<T>> {
        Self::read(toolkit_service!(table(self.api, host), host, end(self.id, sample.raw, key)))
    }

    /// The span that [`end`](Self::end) would close, as it stands now and whatever the filters say.
    #[inline]
    pub fn find(&self, host: &Host, sample: &Sample<'_>, key: u64) -> Option<Span<T>> {
        Self::read(toolkit_service!(table(self.api, host), host, find(self.id, sample.raw, key)))
    }

    /// Replaces the payload of that span, if one is open.
    #[inline]
    pub fn set_payload(&self, host: &Host, sample: &Sample<'_>, key: u64, payload: T) {
        let raw = toolkit_service!(table(self.api, host), host, find(self.id, sample.raw, key));
        // SAFETY: what is not NULL is a span of ours, with room for a `T`.
        unsafe { raw.as_ref().into_iter().for_each(|span| span.payload.cast::<T>().write_unaligned(payload)) }
    }

    /// Forgets that span.
    pub fn cancel(&self, host: &Host, sample: &Sample<'_>, key: u64) {
        toolkit_service!(table(self.api, host), host, cancel(self.id, sample.raw, key));
    }

    /// Takes the reported spans that got no end. In [`finish`](crate::Plugin::finish), those that are still open come
    /// too.
    pub fn unfinished<'a>(&self, host: &'a Host) -> impl Iterator<Item = Span<T>> + 'a {
        let (api, id) = (table(self.api, host), self.id);
        std::iter::from_fn(move || Self::read(toolkit_service!(api, host, unfinished(id))))
    }

    /// Has each span that [`unfinished`](Self::unfinished) would give go to a method of the plugin, given as
    /// `Self::name`, as soon as it is known, so that none piles up. Since ABI 1.2.
    pub fn on_unfinished<P, Method>(&self, host: &Setup<'_>, method: Method) -> Result
    where
        P: Plugin,
        Method: Fn(&mut P, &Host, Span<T>) -> Result + Copy,
    {
        unsafe extern "C" fn left<P: Plugin, T: Copy + 'static, Method: Fn(&mut P, &Host, Span<T>) -> Result + Copy>(
            state: *mut std::os::raw::c_void,
            span: *const sys::ph_span,
            host: *mut sys::ph_host,
        ) -> sys::ph_status {
            // SAFETY: the plugin is a `P`, and the span is one of a `Spans<T>`.
            unsafe {
                dispatch::<P>(state, host, |plugin, host| {
                    Spans::read(span).map_or(Ok(()), |span| callback::method::<Method>()(plugin, host, span))
                })
            }
        }
        callback::check::<P, Method>(host, method)?;
        toolkit_service!(table(self.api, host), host, set_unfinished_handler(self.id, left::<P, T, Method>));
        Ok(())
    }

    /// Makes the current sample one about the task with this tid from its payload, until the callback returns or selects
    /// another: all spans are that task's, and `--pid`, `--tid` and `--comms` judge it.
    pub fn select_task(&self, host: &Host, tid: i32, comm: Option<&Text>) -> Task {
        task_of(comm, |name| toolkit_service!(table(self.api, host), host, select_task(tid, name)))
    }

    /// False while the plugin handles a sample that it gets only for pairing. Ask before printing or counting by hand.
    #[inline]
    pub fn is_reported(&self, host: &Host) -> bool {
        toolkit_service!(table(self.api, host), host, is_reported()) != 0
    }

    #[inline]
    fn read(raw: *const sys::ph_span) -> Option<Span<T>> {
        // SAFETY: what is not NULL is a span of ours, and `begin` has written the payload of one that has a beginning.
        unsafe {
            let raw = raw.as_ref()?;
            Some(Span {
                status: FromAbi::from_abi(raw.status),
                key: raw.key,
                begin: raw.begin,
                end: raw.end,
                duration: (raw.duration != sys::PH_NO_VALUE).then_some(raw.duration),
                thread: ThreadId(raw.thread),
                comm: CommId(raw.comm),
                tid: raw.tid,
                stack: StackId(raw.stack),
                payload: (raw.status != sys::PH_SPAN_NO_BEGINNING).then(|| raw.payload.cast::<T>().read_unaligned()),
            })
        }
    }
}
