//! Locals: a plugin's own state for each thread, process or CPU.

use std::fmt;
use std::marker::PhantomData;
use std::mem::{size_of, MaybeUninit};
use std::os::raw::c_void;

use super::spans::task_of;
use super::{callback, payload, table};
use crate::dispatch::dispatch;
use crate::sys::{self, ph_locals_api, ph_spans_api};
use crate::view::FromAbi;
use crate::{CommId, Error, Extension, Host, Plugin, Result, Setup, Task, Text, ThreadId};

// SAFETY: it is the mirror of that table.
unsafe impl Extension for ph_locals_api {
    const NAME: &'static str = sys::PH_EXTENSION_LOCALS;
    const GROWS: bool = true;
}

/// What each of some [`Locals`] belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[repr(u32)]
pub enum Per {
    /// A thread.
    Thread = sys::PH_PER_THREAD,
    /// A process, which lives until its last thread ends.
    Process = sys::PH_PER_PROCESS,
    /// A CPU.
    Cpu = sys::PH_PER_CPU,
}

flags! {
    /// How [`Locals`] follow tasks.
    LocalFlags(u32) {
        /// A new thread or process starts with a copy of its parent's.
        INHERITED = PH_LOCALS_INHERITED,
        /// An exec ends it, and the new program starts with another.
        END_AT_EXEC = PH_LOCALS_END_AT_EXEC,
    }
}

kinds! {
    /// Why a local ends.
    LocalEnd(u32) {
        /// Its thread or process has exited.
        Exited = PH_LOCAL_EXITED,
        /// Its thread or process runs another program.
        Exec = PH_LOCAL_EXEC,
        /// The recording has ended.
        RecordingEnded = PH_LOCAL_RECORDING_ENDED,
    }
}

/// A local that has ended.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct EndedLocal<T> {
    /// Why.
    pub cause: LocalEnd,
    /// `None` when the exit was not recorded.
    pub time: Option<u64>,
    /// The thread, or the main thread of the process. For a CPU, the idle task.
    pub thread: ThreadId,
    /// Its latest name.
    pub comm: CommId,
    /// Only for a CPU's.
    pub cpu: Option<u32>,
    /// What it held.
    pub value: T,
}

/// The host's bytes start as zero, which need not be a `T`.
#[repr(C)]
struct Stored<T> {
    value: MaybeUninit<T>,
    is_set: bool,
}

/// # Safety
/// `bytes` must be a local of a `Locals<T>`.
unsafe fn read<T: Default>(bytes: *const c_void) -> T {
    // SAFETY: it is zero, or what `set` wrote.
    unsafe {
        let stored = bytes.cast::<Stored<T>>().read_unaligned();
        if stored.is_set {
            stored.value.assume_init()
        } else {
            T::default()
        }
    }
}

/// A `T` for each thread, process or CPU, which follows forks and exits and outlives an interval. Since ABI 1.2.
///
/// No filter disturbs it: as with [`Spans`](crate::Spans), the plugin also gets the samples, records and calls that the
/// filters drop, and its additions to aggregates and profiles are then ignored.
pub struct Locals<T> {
    api: Option<&'static ph_locals_api>,
    spans_api: Option<&'static ph_spans_api>,
    /// It stands for one `T`, in whichever plugin and interval it is used.
    id: sys::ph_locals_id,
    value: PhantomData<fn(T) -> T>,
}

impl<T> Default for Locals<T> {
    /// A place for those that `configure` makes. Using it fails the plugin.
    fn default() -> Self {
        Self { api: None, spans_api: None, id: 0, value: PhantomData }
    }
}

impl<T> fmt::Debug for Locals<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Locals").field(&self.id).finish()
    }
}

impl<T: Copy + Default + 'static> Locals<T> {
    const SIZE: u32 = {
        assert!(size_of::<Stored<T>>() <= sys::PH_MAX_LOCAL_SIZE as usize, "a local has less than 64 KiB");
        size_of::<Stored<T>>() as u32
    };

    /// Each starts as `T::default()`.
    pub fn new(host: &Setup<'_>, owner: Per, flags: LocalFlags) -> Result<Self> {
        let api: &ph_locals_api = host.require_extension()?;
        match toolkit_service!(api, host, create(owner as u32, flags.0, Self::SIZE)) {
            0 => Err(Error::reported(sys::PH_ERROR)),
            id => {
                let id = payload::claim::<ph_locals_api, T>(id)?;
                Ok(Self { api: Some(api), spans_api: host.extension(), id, value: PhantomData })
            }
        }
    }

    #[inline]
    fn bytes(&self, host: &Host) -> *mut c_void {
        toolkit_service!(table(self.api, host), host, get(self.id, Self::SIZE))
    }

    /// That of the current sample, record or call, or of the task that was [selected](Self::select_task).
    #[inline]
    pub fn get(&self, host: &Host) -> T {
        // SAFETY: it is one of ours.
        unsafe { read(self.bytes(host)) }
    }

    /// Replaces it.
    #[inline]
    pub fn set(&self, host: &Host, value: T) {
        let stored = Stored { value: MaybeUninit::new(value), is_set: true };
        // SAFETY: it has room for that.
        unsafe { self.bytes(host).cast::<Stored<T>>().write_unaligned(stored) }
    }

    /// Changes it, and returns what `change` does.
    #[inline]
    pub fn update<R>(&self, host: &Host, change: impl FnOnce(&mut T) -> R) -> R {
        let mut value = self.get(host);
        let result = change(&mut value);
        self.set(host, value);
        result
    }

    /// As [`Spans::select_task`](crate::Spans::select_task): locals and filters then apply to that task.
    pub fn select_task(&self, host: &Host, tid: i32, comm: Option<&Text>) -> Task {
        task_of(comm, |name| toolkit_service!(table(self.spans_api, host), host, select_task(tid, name)))
    }

    /// False while the plugin handles what it gets only for its locals. Ask before printing or counting by hand.
    #[inline]
    pub fn is_reported(&self, host: &Host) -> bool {
        toolkit_service!(table(self.spans_api, host), host, is_reported()) != 0
    }

    /// Has each local go to a method of the plugin, given as `Self::name`, when it ends. Its additions count if the
    /// filters kept any sample, record or call that got the local. Those that are left come just before `finish`.
    pub fn on_end<P, Method>(&self, host: &Setup<'_>, method: Method) -> Result
    where
        P: Plugin,
        Method: Fn(&mut P, &Host, EndedLocal<T>) -> Result + Copy,
    {
        unsafe extern "C" fn ended<P: Plugin, T: Default, Method: Fn(&mut P, &Host, EndedLocal<T>) -> Result + Copy>(
            state: *mut c_void,
            local: *const sys::ph_ended_local,
            host: *mut sys::ph_host,
        ) -> sys::ph_status {
            // SAFETY: the plugin is a `P`, and the local is one of a `Locals<T>`.
            unsafe {
                dispatch::<P>(state, host, |plugin, host| {
                    let raw = &*local;
                    let local = EndedLocal {
                        cause: FromAbi::from_abi(raw.cause),
                        time: (raw.time != sys::PH_NO_VALUE).then_some(raw.time),
                        thread: ThreadId(raw.thread),
                        comm: CommId(raw.comm),
                        cpu: raw.cpu.try_into().ok(),
                        value: read(raw.value),
                    };
                    callback::method::<Method>()(plugin, host, local)
                })
            }
        }
        callback::check::<P, Method>(host, method)?;
        toolkit_service!(table(self.api, host), host, set_end_handler(self.id, ended::<P, T, Method>));
        Ok(())
    }
}
