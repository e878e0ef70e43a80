//! Counting events through `perf_event_open`, in a plugin or in a plain program.

use std::os::raw::{c_char, c_int, c_void};

use crate::sys::{self, ph_counter_api, ph_counters, ph_status};
use crate::text::c_string;
use crate::view::FromAbi;
use crate::{Error, Host, Result, Text};

flags! {
    /// How to [`open`](Counters::open) counters.
    CountFlags(u32) {
        /// Count the threads' future children too.
        CHILDREN = PH_COUNT_CHILDREN,
        /// Start counting when the thread calls exec.
        FROM_EXEC = PH_COUNT_FROM_EXEC,
    }
}

/// What a counter has counted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Count {
    /// As counted.
    pub value: u64,
    /// The nanoseconds that it was enabled.
    pub time_enabled: u64,
    /// The nanoseconds that it had a counter.
    pub time_running: u64,
    /// `value` scaled up for the time that it had no counter, unless it is a thread's on one CPU or kind of core.
    pub scaled: u64,
}

/// The count of one event, on one CPU and one thread.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Reading<'a> {
    /// The event's name.
    pub event: &'a Text,
    /// -1 for any CPU.
    pub cpu: i32,
    /// The tid; -1 for all that runs on the CPU.
    pub thread: i32,
    /// What it has counted.
    pub count: Count,
}

/// A list of events on a map of CPUs and a map of threads. It starts with no events, any CPU and the calling thread.
///
/// ```no_run
/// # fn main() -> perfhost::Result {
/// let mut counters = perfhost::Counters::new()?;
/// counters.add_events("cpu-clock:u,page-faults:u")?.open(perfhost::CountFlags::NONE)?.enable()?;
/// // The work to be counted.
/// counters.disable()?;
/// for reading in counters.readings()? {
///     println!("{} {}", reading.count.scaled, reading.event);
/// }
/// # Ok(())
/// # }
/// ```
#[derive(Debug)]
pub struct Counters {
    api: *const ph_counter_api,
    raw: *mut ph_counters,
}

// SAFETY: the ABI lets any thread use them, one at a time.
unsafe impl Send for Counters {}

macro_rules! call {
    ($counters:expr, $name:ident($($argument:expr),*)) => {
        // SAFETY: the table lasts as long as the process, and the counters until they are dropped.
        unsafe { FromAbi::from_abi(((*$counters.api).$name)($counters.raw $(, $argument)*)) }
    };
}

const LIBRARY: &str = "libperfhost-counters.so.1";
const RTLD_NOW: c_int = 2;

extern "C" {
    fn dlopen(path: *const c_char, flags: c_int) -> *mut c_void;
    fn dlsym(library: *mut c_void, name: *const c_char) -> *mut c_void;
    fn dlerror() -> *const c_char;
}

/// Loaded at run time and never unloaded, so that the crate needs no build script and a plugin no library.
fn library_api() -> Result<*const ph_counter_api> {
    let (path, entry_name) = (c_string(LIBRARY), c_string("perfhost_counter_api"));
    // SAFETY: the library's one export is a function of this type.
    unsafe {
        let library = dlopen(path.as_ptr(), RTLD_NOW);
        let entry = if library.is_null() { library } else { dlsym(library, entry_name.as_ptr()) };
        if entry.is_null() {
            let cause = Option::<&Text>::from_abi(dlerror()).unwrap_or_else(|| Text::new(LIBRARY));
            return Err(Error::new(format_args!(
                "{cause}. Install perfhost, or add its lib folder to LD_LIBRARY_PATH."
            )));
        }
        Ok(std::mem::transmute::<*mut c_void, unsafe extern "C" fn() -> *const ph_counter_api>(entry)())
    }
}

impl Host {
    /// New counters, through the host. The plugin may keep them from one callback to the next.
    pub fn counters(&self) -> Result<Counters> {
        if self.is_of_reader() {
            return Err(Error::new("a reader's host has no counters. Use Counters::new()."));
        }
        // SAFETY: the host's table lasts as long as the process.
        unsafe { Counters::create((*self.raw()).counters) }
    }
}

impl Counters {
    /// For a plain program: loads `libperfhost-counters.so.1` from the library path. A plugin uses [`Host::counters`].
    pub fn new() -> Result<Self> {
        // SAFETY: the library stays loaded.
        unsafe { Self::create(library_api()?) }
    }

    /// # Safety
    /// `api` must last as long as the process.
    unsafe fn create(api: *const ph_counter_api) -> Result<Self> {
        // SAFETY: it takes nothing.
        let raw = unsafe { ((*api).create)() };
        if raw.is_null() {
            return Err(Error::new("there is no memory left for counters"));
        }
        Ok(Self { api, raw })
    }

    fn check(&self, status: ph_status) -> Result {
        if status == sys::PH_CONTINUE {
            return Ok(());
        }
        let message: &Text = call!(self, error());
        Err(Error::new(message))
    }

    fn then(&mut self, status: ph_status) -> Result<&mut Self> {
        self.check(status).map(|()| self)
    }

    /// Before `open`. A list as `perf stat -e` spells it: `cycles:u,{r01c2,task-clock},sched:sched_switch`. On a
    /// CPU with several kinds of core, a hardware event or its group is added once for each kind.
    pub fn add_events(&mut self, list: &str) -> Result<&mut Self> {
        let list = c_string(list);
        self.then(call!(self, add_events(list.as_ptr())))
    }

    /// Before `open`. A list such as `0,2-3`.
    pub fn set_cpus(&mut self, list: &str) -> Result<&mut Self> {
        let list = c_string(list);
        self.then(call!(self, set_cpus(list.as_ptr())))
    }

    /// Before `open`. Counts on each online CPU.
    pub fn set_online_cpus(&mut self) -> Result<&mut Self> {
        self.then(call!(self, set_cpus(std::ptr::null())))
    }

    /// Before `open`. The first call replaces the calling thread. A tid of -1 is all that runs on the CPUs.
    pub fn add_thread(&mut self, tid: i32) -> Result<&mut Self> {
        self.then(call!(self, add_thread(tid)))
    }

    /// As [`add_thread`](Self::add_thread), for each thread that the process has now.
    pub fn add_process(&mut self, pid: i32) -> Result<&mut Self> {
        self.then(call!(self, add_process(pid)))
    }

    /// Opens every event on every CPU and thread, disabled. Where the user may not count the kernel, an event without
    /// a modifier counts user space alone, and its name gains `:u`.
    pub fn open(&mut self, flags: CountFlags) -> Result<&mut Self> {
        self.then(call!(self, open(flags.0)))
    }

    /// Starts counting.
    pub fn enable(&mut self) -> Result {
        self.check(call!(self, enable()))
    }

    /// Stops counting.
    pub fn disable(&mut self) -> Result {
        self.check(call!(self, disable()))
    }

    /// The events and maps stay, and may be opened again.
    pub fn close(&mut self) {
        call!(self, close())
    }

    /// The names of the events.
    pub fn events(&self) -> impl ExactSizeIterator<Item = &Text> {
        let count: u32 = call!(self, event_count());
        (0..count).map(|event| call!(self, event_name(event)))
    }

    /// What one count of an event is worth, and in which unit, such as `Joules`. They are 1 and empty unless the PMU
    /// says otherwise, and `None` before ABI 1.1.
    pub fn unit(&self, event: usize) -> Option<(f64, &Text)> {
        let event = event.try_into().unwrap_or(u32::MAX);
        // SAFETY: the table lasts as long as the process, and the counters until they are dropped.
        unsafe {
            let unit = later!(self.api, event_unit)?(self.raw, event);
            Some((later!(self.api, event_scale)?(self.raw, event), FromAbi::from_abi(unit)))
        }
    }

    /// The CPU map; -1 is any CPU.
    pub fn cpus(&self) -> impl ExactSizeIterator<Item = i32> + '_ {
        let count: u32 = call!(self, cpu_count());
        (0..count).map(|index| call!(self, cpu_at(index)))
    }

    /// The thread map.
    pub fn threads(&self) -> impl ExactSizeIterator<Item = i32> + '_ {
        let count: u32 = call!(self, thread_count());
        (0..count).map(|index| call!(self, thread_at(index)))
    }

    /// One counter, by its indexes in [`events`](Self::events), [`cpus`](Self::cpus) and [`threads`](Self::threads).
    /// All is 0 on a CPU that the event's PMU does not count on.
    pub fn read(&self, event: usize, cpu: usize, thread: usize) -> Result<Count> {
        let [event, cpu, thread] = [event, cpu, thread].map(|index| index.try_into().unwrap_or(u32::MAX));
        let size = std::mem::size_of::<sys::ph_counter_value>() as u32;
        let mut raw =
            sys::ph_counter_value { size, reserved: 0, value: 0, time_enabled: 0, time_running: 0, scaled: 0 };
        self.check(call!(self, read(event, cpu, thread, &mut raw)))?;
        Ok(Count {
            value: raw.value,
            time_enabled: raw.time_enabled,
            time_running: raw.time_running,
            scaled: raw.scaled,
        })
    }

    /// Every counter: by event, then CPU, then thread.
    pub fn readings(&self) -> Result<Vec<Reading<'_>>> {
        let mut readings = Vec::new();
        for (event_index, event) in self.events().enumerate() {
            for (cpu_index, cpu) in self.cpus().enumerate() {
                for (thread_index, thread) in self.threads().enumerate() {
                    let count = self.read(event_index, cpu_index, thread_index)?;
                    readings.push(Reading { event, cpu, thread, count });
                }
            }
        }
        Ok(readings)
    }
}

impl Drop for Counters {
    fn drop(&mut self) {
        call!(self, destroy())
    }
}
