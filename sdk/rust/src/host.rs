//! The services that the host offers a plugin.

use std::ffi::OsStr;
use std::fmt::Display;
use std::ops::Deref;
use std::os::unix::ffi::OsStrExt;

use crate::handlers::Handler;
use crate::text::c_string;
use crate::view::FromAbi;
use crate::{
    sys, CommId, Error, Event, EventId, Fields, Frame, FrameId, Module, ModuleId, Recording, Result, Sample, Source,
    StackEnd, StackId, Symbol, SymbolId, Text, Thread, ThreadId, View,
};

/// The host, for the length of one callback and on that callback's thread. A program borrows one from its `Reader`.
///
/// A service that is given a bad id answers something harmless, and the plugin fails when its callback returns.
#[derive(Debug)]
pub struct Host(*mut sys::ph_host);

impl Host {
    /// # Safety
    /// `raw` must be a callback's or a reader's host, and the result must not be used after that has ended.
    #[inline]
    pub(crate) unsafe fn new(raw: *mut sys::ph_host) -> Self {
        Self(raw)
    }

    #[inline]
    pub(crate) fn raw(&self) -> *mut sys::ph_host {
        self.0
    }

    /// Only a reader's host has no counters.
    #[inline]
    pub(crate) fn is_of_reader(&self) -> bool {
        // SAFETY: the host outlives the borrow.
        cfg!(feature = "reader") && unsafe { (*self.0).counters.is_null() }
    }

    /// The host's release, such as `1.0.0`.
    pub fn version(&self) -> &Text {
        // SAFETY: the host and its version outlive the callback.
        unsafe { FromAbi::from_abi((*self.0).version) }
    }

    /// The major and minor version of the host's ABI.
    pub fn abi_version(&self) -> (u16, u16) {
        // SAFETY: the host outlives the callback.
        unsafe { ((*self.0).abi_major, (*self.0).abi_minor) }
    }

    /// Tells the user something, on standard error.
    pub fn note(&self, message: impl Display) {
        self.note_as(0, message);
    }

    /// A note that names something missing from the result. With `--strict` it fails the run.
    pub fn note_incomplete(&self, message: impl Display) {
        self.note_as(sys::PH_NOTE_INCOMPLETE, message);
    }

    fn note_as(&self, flags: u32, message: impl Display) {
        let message = c_string(&message.to_string());
        service!(self, note(flags, message.as_ptr()))
    }

    /// The words after `--`.
    pub fn command(&self) -> Vec<&OsStr> {
        // SAFETY: the array ends with NULL, and outlives the callback.
        unsafe {
            let words = ((*self.0).command)(self.0);
            let texts = (0..).map_while(|index| Option::<&Text>::from_abi(*words.add(index)));
            texts.map(|word| OsStr::from_bytes(word.as_bytes())).collect()
        }
    }

    /// Before `begin`, and in a plugin that only merges, the recording is blank and has no events.
    pub fn recording(&self) -> Recording<'_> {
        service!(self, recording())
    }

    /// The bytes of a feature section, in the writer's byte order. `bit` is one of perf's `HEADER_` numbers.
    pub fn feature(&self, bit: u32) -> Option<&[u8]> {
        let mut size = 0;
        // SAFETY: the section has `size` bytes, and outlives the callback.
        unsafe {
            let bytes = ((*self.0).feature)(self.0, bit, &mut size);
            (!bytes.is_null()).then(|| FromAbi::from_abi((bytes, size)))
        }
    }

    /// The recording's events, in its order. A pipe can bring more after `begin`.
    pub fn events(&self) -> impl ExactSizeIterator<Item = Event<'_>> + DoubleEndedIterator {
        let count: u32 = service!(self, event_count());
        (0..count).map(|event| self.event(EventId(event)))
    }

    /// The first event with this name, such as `sched:sched_switch`.
    pub fn find_event(&self, name: &str) -> Option<Event<'_>> {
        self.events().find(|event| event.name() == name)
    }

    /// What the id stands for.
    #[inline]
    pub fn event(&self, event: EventId) -> Event<'_> {
        service!(self, event(event.0))
    }

    /// Where and when the record being delivered was written; `None` for perf's own records and outside a record.
    pub fn record_origin(&self) -> Option<Sample<'_>> {
        service!(self, record_origin())
    }

    /// For `event_header` and `raw_data`, which see every record: whether the user's filters keep this one.
    /// Samples count as kept.
    pub fn record_is_kept(&self) -> bool {
        service!(self, record_is_kept())
    }

    /// What the id stands for.
    #[inline]
    pub fn thread(&self, thread: ThreadId) -> Thread<'_> {
        service!(self, thread(thread.0))
    }

    /// The thread that has a tid now, if it has been seen.
    #[inline]
    pub fn find_thread(&self, tid: i32) -> Option<ThreadId> {
        let mut thread = 0;
        let found: bool = service!(self, find_thread(tid, &mut thread));
        found.then_some(ThreadId(thread))
    }

    /// What the id stands for.
    #[inline]
    pub fn comm_name(&self, comm: CommId) -> &Text {
        service!(self, comm_name(comm.0))
    }

    /// What the id stands for.
    #[inline]
    pub fn module(&self, module: ModuleId) -> Module<'_> {
        service!(self, module(module.0))
    }

    /// What the id stands for.
    #[inline]
    pub fn symbol(&self, symbol: SymbolId) -> Symbol<'_> {
        service!(self, symbol(symbol.0))
    }

    /// What the id stands for.
    #[inline]
    pub fn frame(&self, frame: FrameId) -> Frame<'_> {
        service!(self, frame(frame.0))
    }

    /// The frames of a stack, leaf first, in the default view.
    #[inline]
    pub fn frames(&self, stack: StackId) -> impl ExactSizeIterator<Item = FrameId> + DoubleEndedIterator + Clone + '_ {
        self.stack_frames(stack, View::NONE).iter().copied()
    }

    /// The frames of a stack, leaf first, in any view.
    #[inline]
    pub fn stack_frames(&self, stack: StackId, view: View) -> &[FrameId] {
        let mut count = 0;
        service!(self, stack_frames(stack.0, view.0, &mut count)[count])
    }

    /// Why a stack ends where it does.
    pub fn stack_end(&self, stack: StackId) -> StackEnd {
        service!(self, stack_end(stack.0))
    }

    /// The frame's function, or [`SymbolId::UNKNOWN`]. The first call for a module loads its symbols.
    #[inline]
    pub fn frame_symbol(&self, frame: FrameId) -> SymbolId {
        service!(self, frame_symbol(frame.0))
    }

    /// As [`frame_symbol`](Self::frame_symbol), for perf's `name+0x1c`: an inlined function has the start and length of
    /// the one that holds it.
    #[inline]
    pub fn frame_perf_symbol(&self, frame: FrameId) -> SymbolId {
        service!(self, frame_perf_symbol(frame.0))
    }

    /// The name of the frame's function.
    #[inline]
    pub fn frame_name(&self, frame: FrameId) -> &Text {
        self.symbol(self.frame_symbol(frame)).name()
    }

    /// The functions inlined at a frame's address, innermost first, and last the function that holds them.
    /// The first call for a module loads its debug data.
    pub fn frame_inlines(&self, frame: FrameId) -> &[FrameId] {
        let mut count = 0;
        service!(self, frame_inlines(frame.0, &mut count)[count])
    }

    /// The frame's file and line.
    pub fn frame_source(&self, frame: FrameId) -> Source<'_> {
        service!(self, frame_source(frame.0))
    }

    /// The file to print with the frame's line, in the format of perf 6.1. For code without debug data it is `??`, or
    /// empty where perf prints no line, or `None` where it prints the module and address instead.
    pub fn frame_perf_source_file(&self, frame: FrameId) -> Option<&Text> {
        service!(self, frame_perf_source_file(frame.0))
    }

    /// The frame's address as the linker laid the file out, which objdump and addr2line take; 0 without the file.
    pub fn frame_link_address(&self, frame: FrameId) -> u64 {
        service!(self, frame_link_address(frame.0))
    }

    /// Copies code from a module, at an address as its frames have them, and returns the part of `buffer` it filled.
    pub fn read_code<'b>(&self, module: ModuleId, address: u64, buffer: &'b mut [u8]) -> &'b [u8] {
        let room = buffer.len() as u64;
        let count: u64 = service!(self, read_code(module.0, address, buffer.as_mut_ptr().cast(), room));
        &buffer[..count as usize]
    }
}

/// The host during [`Plugin::configure`](crate::Plugin::configure), when a plugin can still say what to record.
#[derive(Debug)]
pub struct Setup<'a> {
    pub(crate) host: &'a Host,
    /// Those of the plugin that is being configured.
    pub(crate) handlers: &'a [Handler],
    pub(crate) plugin: std::any::TypeId,
}

impl Deref for Setup<'_> {
    type Target = Host;

    fn deref(&self) -> &Host {
        self.host
    }
}

impl Setup<'_> {
    /// Adds to [`Plugin::NEEDS`](crate::Plugin::NEEDS).
    pub fn need(&self, fields: Fields) {
        service!(self, declare_fields(fields.0, 0))
    }

    /// Adds to [`Plugin::WANTS`](crate::Plugin::WANTS).
    pub fn want(&self, fields: Fields) {
        service!(self, declare_fields(0, fields.0))
    }

    /// Has a live run record an event, spelled as for `perf record -e`.
    pub fn request_event(&self, event: &str) -> Result {
        self.request(sys::PH_REQUEST_EVENT, event)
    }

    /// Gives a live run's `perf record` one more argument, such as `--switch-events`.
    pub fn request_record_argument(&self, argument: &str) -> Result {
        self.request(sys::PH_REQUEST_RECORD_ARGUMENT, argument)
    }

    /// How to decode a processor trace when the user passes no `--itrace`, spelled as that option's value.
    pub fn request_itrace(&self, how: &str) -> Result {
        self.request(sys::PH_REQUEST_ITRACE, how)
    }

    /// Has records come in the order of the file, for every plugin of the run, as with `--order file`.
    pub fn request_file_order(&self) -> Result {
        self.request(sys::PH_REQUEST_FILE_ORDER, "")
    }

    /// Has a live run probe all the code of a function, given as `FILE:FUNCTION`. That gives a tracepoint for its entries,
    /// and those whose names add `__return` and `__step`, with the fields `sys::PH_PROBE_*`. Since ABI 1.1.
    pub fn request_probe(&self, probe: &str) -> Result {
        self.request(sys::PH_REQUEST_PROBE, probe)
    }

    /// The same, without probes on the returns of the functions that it ends with a jump to. Since ABI 1.2.
    pub fn request_probe_until_jump(&self, probe: &str) -> Result {
        self.request(sys::PH_REQUEST_PROBE_UNTIL_JUMP, probe)
    }

    fn request(&self, kind: u32, text: &str) -> Result {
        let string = c_string(text);
        let known: bool = service!(self, request(kind, string.as_ptr()));
        if known {
            return Ok(());
        }
        Err(Error::new(format_args!("perfhost {} is too old for this plugin's requests. Upgrade it.", self.version())))
    }
}
