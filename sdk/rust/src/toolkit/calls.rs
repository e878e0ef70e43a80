//! Calls: a system call, a probed function or two events, joined.

use std::ptr::null;

use crate::handlers::Handler;
use crate::sys::{self, ph_calls_api};
use crate::text::c_string;
use crate::{CommId, Errno, Error, Extension, OpenFile, Result, Sample, Setup, StackId, Text, TextKey, ThreadId};

// SAFETY: it is the mirror of that table.
unsafe impl Extension for ph_calls_api {
    const NAME: &'static str = sys::PH_EXTENSION_CALLS;
    const GROWS: bool = true;
}

kinds! {
    /// How a [`Call`] ended.
    CallStatus(u16) {
        /// Its beginning and its end were seen.
        Returned = PH_CALL_RETURNED,
        /// Only its end was seen.
        NoBeginning = PH_CALL_NO_BEGINNING,
        /// Records that may have been its own were lost meanwhile, so its end may be that of another call.
        AcrossLoss = PH_CALL_ACROSS_LOSS,
        /// Another began in its place, or its end was not recorded.
        NoEnd = PH_CALL_NO_END,
        /// Its thread exited, at [`Call::end`].
        ThreadExited = PH_CALL_THREAD_EXITED,
        /// The recording ended, at [`Call::end`].
        StillOpen = PH_CALL_STILL_OPEN,
        /// An exception, a panic or `longjmp` left the probed function.
        Unwound = PH_CALL_UNWOUND,
        /// The probed function left by a tail jump, and no return was seen.
        Jumped = PH_CALL_JUMPED,
    }
}

view! {
    /// A call, for a method of a [`handlers!`](macro@crate::handlers) block. Since ABI 1.2.
    Call(ph_call) {
        /// How it ended.
        status: CallStatus = status;
        /// The system call, the function or the first event.
        name: &'a Text = name;
        /// That name, for an aggregate.
        key: TextKey = key;
        /// On the recording's clock. A time that is not known equals the other.
        begin: u64 = begin;
        /// See `begin`.
        end: u64 = end;
        /// Who began it, or else who ended it.
        thread: ThreadId = thread;
        /// That thread's name at the time.
        comm: CommId = comm;
        /// That thread's pid.
        pid: i32 = pid;
        /// That thread's tid.
        tid: i32 = tid;
        /// Where that thread ran, or -1.
        cpu: i32 = cpu;
        /// That of its beginning. Without [`Calls::stack`] it is no id, and using it fails the plugin.
        stack: StackId = stack;
        /// With [`Calls::files`]: the descriptor that a system call made, or else was given.
        file: OpenFile<'a> = file;
        /// The one that it wrote to. It differs from `file` only in a call that copies from one to another.
        target: OpenFile<'a> = target;
        /// The current sample, unless something else has ended the call.
        sample: Option<Sample<'a>> = sample;
    }
}

fn known(value: u64) -> Option<u64> {
    (value != sys::PH_NO_VALUE).then_some(value)
}

impl<'a> Call<'a> {
    #[inline]
    fn whole(&self) -> &'a sys::ph_call {
        // SAFETY: it lives for 'a, and the host does not change it during the callback.
        unsafe { &*self.raw }
    }

    /// Nanoseconds, if it returned, or jumped under [`Calls::until_jump`].
    #[inline]
    pub fn duration(&self) -> Option<u64> {
        known(self.whole().duration)
    }

    /// What it returned. For two events, that is the field `ret` of the second.
    #[inline]
    pub fn result(&self) -> Option<i64> {
        (self.whole().flags & sys::PH_CALL_HAS_RESULT != 0).then_some(self.whole().result)
    }

    /// The error of a system call that failed.
    #[inline]
    pub fn error(&self) -> Option<Errno> {
        Errno::of(self.whole().result).filter(|_| self.whole().flags & sys::PH_CALL_FAILED != 0)
    }

    /// A system call's arguments, or the registers that hold a function's first integers and pointers.
    #[inline]
    pub fn arguments(&self) -> Option<&'a [u64]> {
        (self.whole().flags & sys::PH_CALL_HAS_ARGUMENTS != 0).then_some(&self.whole().arguments)
    }

    /// Whether it is a system call that began before its thread was first recorded.
    #[inline]
    pub fn was_under_way(&self) -> bool {
        self.whole().flags & sys::PH_CALL_WAS_UNDER_WAY != 0
    }

    /// What a system call took from [`file`](Self::file). `None` where the recording does not tell.
    #[inline]
    pub fn bytes_read(&self) -> Option<u64> {
        known(self.whole().bytes_read)
    }

    /// What it gave to [`target`](Self::target).
    #[inline]
    pub fn bytes_written(&self) -> Option<u64> {
        known(self.whole().bytes_written)
    }
}

/// Which calls a handler gets, for [`Setup::add_call_handler`]. A live run records what they need.
#[derive(Clone, Copy, Debug)]
pub struct Calls<'a> {
    syscalls: Option<&'a str>,
    probe: Option<&'a str>,
    events: Option<(&'a str, &'a str)>,
    key: Option<&'a str>,
    flags: u32,
}

impl<'a> Calls<'a> {
    const NONE: Self = Self { syscalls: None, probe: None, events: None, key: None, flags: 0 };

    /// Names and shell patterns, with commas between them. `%io` stands for every call that moves data.
    pub fn syscalls(names: &'a str) -> Self {
        Self { syscalls: Some(names), ..Self::NONE }
    }

    /// `FILE:FUNCTION`, or `*` for every probe of the recording.
    pub fn probe(function: &'a str) -> Self {
        Self { probe: Some(function), ..Self::NONE }
    }

    /// From one event to the same thread's next sample of another.
    pub fn between(begin: &'a str, end: &'a str) -> Self {
        Self { events: Some((begin, end)), ..Self::NONE }
    }

    /// Pairs two events by fields that both have, with commas between them, and not by thread.
    pub fn key(self, fields: &'a str) -> Self {
        Self { key: Some(fields), ..self }
    }

    /// Keeps the stack of each beginning.
    pub fn stack(self) -> Self {
        self.with(sys::PH_CALLS_STACK)
    }

    /// Gives system calls their files.
    pub fn files(self) -> Self {
        self.with(sys::PH_CALLS_FILES)
    }

    /// Only the results of system calls matter, so a recording need not have their entries.
    pub fn result_only(self) -> Self {
        self.with(sys::PH_CALLS_RESULT_ONLY)
    }

    /// The handler gets only the system calls that failed.
    pub fn failed_only(self) -> Self {
        self.with(sys::PH_CALLS_FAILED_ONLY)
    }

    /// A recording need not have the exits of system calls.
    pub fn end_optional(self) -> Self {
        self.with(sys::PH_CALLS_END_OPTIONAL)
    }

    /// A probed call ends at its tail jump, and the function that it jumps to gets no probes.
    pub fn until_jump(self) -> Self {
        self.with(sys::PH_CALLS_UNTIL_JUMP)
    }

    fn with(self, flag: u32) -> Self {
        Self { flags: self.flags | flag, ..self }
    }
}

impl Setup<'_> {
    /// Has the host call a `#[call]` method of the plugin's [`handlers!`](macro@crate::handlers) block for calls that
    /// are known only now. Since ABI 1.2.
    pub fn add_call_handler<Method: 'static>(&self, calls: Calls<'_>, method: Method) -> Result {
        self.attach_to_calls(self.handler(&method, true)?, calls)
    }

    pub(crate) fn attach_to_calls(&self, handler: &Handler, calls: Calls<'_>) -> Result {
        let (begin, end) = (calls.events.map(|events| events.0), calls.events.map(|events| events.1));
        let texts = [calls.syscalls, calls.probe, begin, end, calls.key].map(|text| text.map(c_string));
        let [syscalls, probe, begin, end, key] =
            [0, 1, 2, 3, 4].map(|at| texts[at].as_ref().map_or(null(), |text| text.as_ptr()));
        let (_names, parameters) = handler.raw_parameters();
        let raw = sys::ph_call_handler {
            size: std::mem::size_of::<sys::ph_call_handler>() as u32,
            flags: calls.flags,
            syscalls,
            probe,
            begin,
            end,
            key,
            // SAFETY: it is a handler of calls of this plugin.
            function: unsafe { std::mem::transmute::<*const (), CallFunction>(handler.function) },
            parameters: parameters.as_ptr(),
            parameter_count: parameters.len() as u32,
            reserved: 0,
        };
        match toolkit_service!(self.require_extension::<ph_calls_api>()?, self, add_handler(&raw)) {
            sys::PH_CONTINUE => Ok(()),
            status => Err(Error::reported(status)),
        }
    }
}

type CallFunction =
    unsafe extern "C" fn(*mut std::os::raw::c_void, *const sys::ph_call, *mut sys::ph_host) -> sys::ph_status;
