//! All that a profile holds, as tables whose rows refer to each other by index. Since ABI 1.2.

use std::ops::Range;

use super::profile::{owned, unit_of};
use super::table;
use crate::sys::{self, ph_profiles_api};
use crate::{Host, Unit};

flags! {
    /// How [`Host::profile_tables`] prepares them. What was joined stays joined.
    TablesFlags(u32) {
        /// Equal rows are joined, and each table is in the order of its contents, so equal profiles have equal tables.
        SORTED = PH_TABLES_SORTED,
        /// Adds up the costs that differ only in their CPU, and sorts.
        JOIN_CPUS = PH_TABLES_JOIN_CPUS,
        /// The same for recordings.
        JOIN_RECORDINGS = PH_TABLES_JOIN_RECORDINGS,
        /// The same for steps of time.
        JOIN_STEPS = PH_TABLES_JOIN_STEPS,
        /// With `--weight auto`, samples that all have one period are counted. The first reading decides.
        PREFER_COUNTS = PH_TABLES_PREFER_COUNTS,
        /// The output has room for only the main event, so a note names the others.
        NOTE_LEFT_OUT = PH_TABLES_NOTE_LEFT_OUT,
    }
}

flags! {
    /// What kind of event a profile has.
    ProfileEventFlags(u32) {
        /// The plugin made it with [`Measure::new`](crate::Measure::new).
        MEASURE = PH_PROFILE_EVENT_MEASURE,
        /// Time on the CPU, from `cpu-clock` or `task-clock`.
        CPU_TIME = PH_PROFILE_EVENT_CPU_TIME,
        /// Time on and off the CPU.
        WALL_TIME = PH_PROFILE_EVENT_WALL_TIME,
    }
}

flags! {
    /// What kind of place it is.
    PlaceFlags(u32) {
        /// It is in the kernel.
        KERNEL = PH_PLACE_KERNEL,
        /// The function was inlined into the place before it in the stack.
        INLINED = PH_PLACE_INLINED,
        /// The address is an offset in the module's file, and not a run-time address.
        IN_FILE = PH_PLACE_IN_FILE,
        /// The code has no name, so its function is `[unknown]`.
        UNNAMED = PH_PLACE_UNNAMED,
    }
}

flags! {
    /// Where a cost comes from.
    ProfileStackFlags(u32) {
        /// From `--base`.
        IN_BASE = PH_STACK_IN_BASE,
        /// The thread was asleep, or waiting for a CPU.
        OFF_CPU = PH_STACK_OFF_CPU,
        /// As [`ProfileStack::periodic`](crate::ProfileStack::periodic).
        PERIODIC = PH_STACK_PERIODIC,
        /// The thread was waiting for a CPU.
        PREEMPTED = PH_STACK_PREEMPTED,
        /// The plugin added it to a measure.
        OF_MEASURE = PH_STACK_OF_MEASURE,
    }
}

/// An event or a measure that has costs.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ProfileEvent {
    /// A string.
    pub name: u32,
    /// What kind it is.
    pub flags: ProfileEventFlags,
    /// Of its periods.
    pub unit: Unit,
    /// Of both sides.
    pub samples: u64,
    /// The sum of their periods, which leaves out time off the CPU.
    pub sampled_period: u64,
}

/// A function, or a mark such as `[truncated]`. All after `module` needs
/// [`ProfileKeys::LINE`](crate::ProfileKeys::LINE). What is unknown is an empty string or 0.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ProfilePlace {
    /// What to show: the function, or for code without a name its module, such as `[libc.so.6]`.
    pub label: Vec<u8>,
    /// What kind it is.
    pub flags: PlaceFlags,
    /// A string.
    pub function: u32,
    /// A string: the whole path.
    pub module: u32,
    /// A string, in hexadecimal.
    pub build_id: u32,
    /// A string: the function's name as the file has it.
    pub linkage_name: u32,
    /// A string: the source file.
    pub file: u32,
    /// The line in it.
    pub line: u32,
    /// The line at which the function is declared.
    pub function_line: u32,
    /// In a caller, it lies inside the call instruction.
    pub address: u64,
    /// With [`PlaceFlags::IN_FILE`]: where the mapping of the module's code starts in its file.
    pub code_offset: u64,
}

/// What is known of a cost besides its stack. What is unknown, or not grouped by, is `None`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ProfileLabels {
    /// A string. It is the name of an event, if any cost has these labels.
    pub event: u32,
    /// A string: the thread's name.
    pub comm: u32,
    /// Where the cost comes from.
    pub flags: ProfileStackFlags,
    /// Of the periods.
    pub unit: Unit,
    /// The process.
    pub pid: Option<u32>,
    /// The thread.
    pub tid: Option<u32>,
    /// The CPU.
    pub cpu: Option<u32>,
    /// The step of time.
    pub step: Option<u32>,
    /// Counts from 0 on each side.
    pub recording: Option<u64>,
}

/// How much was spent with some labels at one stack.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ProfileCost {
    /// An index into the labels.
    pub labels: u32,
    /// For [`ProfileTables::stack`].
    pub stack: u32,
    /// Time off the CPU has a period and no samples.
    pub samples: u64,
    /// The sum of the periods.
    pub period: u64,
    /// Of the period. It has a meaning only with [`ProfileKeys::RECORDING`](crate::ProfileKeys::RECORDING).
    pub variance: f64,
}

/// All of the plugin's profile. A table may have rows that nothing refers to.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ProfileTables {
    /// Its weights are numbers of samples.
    pub counts_samples: bool,
    /// The user passed `--weight wall`.
    pub wall_time: bool,
    /// What the other tables name.
    pub strings: Vec<Vec<u8>>,
    /// The main one is first.
    pub events: Vec<ProfileEvent>,
    /// What the stacks are made of.
    pub places: Vec<ProfilePlace>,
    /// What the costs are told apart by, besides their stacks.
    pub labels: Vec<ProfileLabels>,
    /// The profile itself.
    pub costs: Vec<ProfileCost>,
    stack_places: Vec<u32>,
    stack_ends: Vec<u64>,
    /// How many recordings it has, without `--base`.
    pub recordings: u64,
    /// How many `--base` has.
    pub base_recordings: u64,
    /// From 0 to 1: the share of the samples that were lost, or that throttling left out.
    pub missed_share: f64,
    /// The same for `--base`.
    pub base_missed_share: f64,
    /// What the weights of the base are multiplied by, so that both sides stand for as many recordings.
    pub base_scale: f64,
    /// Nanoseconds from the first sample to the last, summed over the recordings.
    pub duration: u64,
    /// The length of a step in nanoseconds, or 0 for none.
    pub step: u64,
    /// The steps that `--time` and the recordings reach into.
    pub steps: Range<u32>,
}

impl ProfileTables {
    /// One of `strings`.
    pub fn string(&self, index: u32) -> &[u8] {
        &self.strings[index as usize]
    }

    /// How many there are for [`stack`](Self::stack).
    pub fn stack_count(&self) -> u32 {
        self.stack_ends.len() as u32
    }

    /// Indexes into the places, root first. There is at least one.
    pub fn stack(&self, index: u32) -> &[u32] {
        let start = index.checked_sub(1).map_or(0, |before| self.stack_ends[before as usize]);
        &self.stack_places[start as usize..self.stack_ends[index as usize] as usize]
    }

    /// Its samples or its period, as `--weight` says.
    pub fn weight(&self, cost: &ProfileCost) -> u64 {
        if self.counts_samples {
            cost.samples
        } else {
            cost.period
        }
    }

    /// Whether an output with room for one event shows it.
    pub fn is_of_main_event(&self, cost: &ProfileCost) -> bool {
        self.labels[cost.labels as usize].event == self.events[0].name
    }
}

/// # Safety
/// `first` is a table of the host's, with `count` rows that are `size` bytes apart.
unsafe fn rows<Raw: Copy, Row>(first: *const Raw, count: u32, size: u32, convert: impl Fn(Raw) -> Row) -> Vec<Row> {
    let row = |index| unsafe { first.cast::<u8>().add(index * size as usize).cast::<Raw>().read() };
    (0..count as usize).map(row).map(convert).collect()
}

/// # Safety
/// `first` is an array of the host's with `count` items.
unsafe fn array<T: Copy>(first: *const T, count: u64) -> Vec<T> {
    (0..count as usize).map(|index| unsafe { first.add(index).read() }).collect()
}

fn event(raw: sys::ph_profile_event) -> ProfileEvent {
    let sys::ph_profile_event { name, samples, sampled_period, .. } = raw;
    ProfileEvent { name, flags: ProfileEventFlags(raw.flags), unit: unit_of(raw.unit), samples, sampled_period }
}

/// # Safety
/// It is one of the host's.
unsafe fn place(raw: sys::ph_profile_place) -> ProfilePlace {
    ProfilePlace {
        label: unsafe { owned(raw.label) },
        flags: PlaceFlags(raw.flags),
        function: raw.function,
        module: raw.module,
        build_id: raw.build_id,
        linkage_name: raw.linkage_name,
        file: raw.file,
        line: raw.line,
        function_line: raw.function_line,
        address: raw.address,
        code_offset: raw.code_offset,
    }
}

fn labels(raw: sys::ph_profile_labels) -> ProfileLabels {
    ProfileLabels {
        event: raw.event,
        comm: raw.comm,
        flags: ProfileStackFlags(raw.flags),
        unit: unit_of(raw.unit),
        pid: raw.pid.try_into().ok(),
        tid: raw.tid.try_into().ok(),
        cpu: raw.cpu.try_into().ok(),
        step: raw.step.try_into().ok(),
        recording: raw.recording.try_into().ok(),
    }
}

fn cost(raw: sys::ph_profile_cost) -> ProfileCost {
    let sys::ph_profile_cost { labels, stack, samples, period, variance } = raw;
    ProfileCost { labels, stack, samples, period, variance }
}

impl Host {
    /// In `end`, before it is written: a copy of all of the profile. A `shortest_step` other than 0 doubles the steps
    /// until they have so many nanoseconds, and sorts.
    pub fn profile_tables(&self, flags: TablesFlags, shortest_step: u64) -> ProfileTables {
        let raw = toolkit_service!(table::<ph_profiles_api>(None, self), self, tables(flags.0, shortest_step));
        // SAFETY: the tables are copied, with all that they point to, before any other call.
        unsafe {
            let raw = *raw;
            let stack_ends = array(raw.stack_ends, raw.stack_count.into());
            ProfileTables {
                counts_samples: raw.flags & sys::PH_PROFILE_COUNTS_SAMPLES != 0,
                wall_time: raw.flags & sys::PH_PROFILE_WALL_TIME != 0,
                strings: array(raw.strings, raw.string_count.into()).into_iter().map(|text| owned(text)).collect(),
                events: rows(raw.events, raw.event_count, raw.event_size, event),
                places: rows(raw.places, raw.place_count, raw.place_size, |row| place(row)),
                labels: rows(raw.labels, raw.labels_count, raw.labels_size, labels),
                costs: rows(raw.costs, raw.cost_count, raw.cost_size, cost),
                stack_places: array(raw.stack_places, stack_ends.last().copied().unwrap_or(0)),
                stack_ends,
                recordings: raw.recordings,
                base_recordings: raw.base_recordings,
                missed_share: raw.missed_share,
                base_missed_share: raw.base_missed_share,
                base_scale: raw.base_scale,
                duration: raw.duration,
                step: raw.step,
                steps: raw.first_step..raw.end_step,
            }
        }
    }

    /// For an output that is no profile and has room for one event. `samples` has the plugin's number of samples for
    /// each event. Only those of the event that a profile would show are left, and the rest become 0. `flags` is
    /// empty or [`TablesFlags::NOTE_LEFT_OUT`].
    pub fn keep_main_event(&self, samples: &mut [u64], flags: TablesFlags) {
        let (first, count) = (samples.as_mut_ptr(), samples.len().try_into().unwrap_or(u32::MAX));
        toolkit_service!(table::<ph_profiles_api>(None, self), self, keep_main_event(first, count, flags.0));
    }
}
