//! Profiles: weights by stack, written as folded text, a flame graph or pprof, or read back.

use std::fmt;

use super::table;
use crate::sys::{self, ph_profiles_api};
use crate::text::c_string;
use crate::view::FromAbi;
use crate::{CommId, Error, Extension, FrameFlags, Host, Result, Sample, Setup, Span, StackId, Text, ThreadId, Unit};

// SAFETY: it is the mirror of that table.
unsafe impl Extension for ph_profiles_api {
    const NAME: &'static str = sys::PH_EXTENSION_PROFILES;
    const GROWS: bool = true;
}

flags! {
    /// What a profile can be grouped by, besides the names of threads and the functions in stacks.
    ProfileKeys(u32) {
        /// Pids and tids.
        THREAD = PH_PROFILE_BY_THREAD,
        /// Addresses, with their files and lines.
        LINE = PH_PROFILE_BY_LINE,
        /// CPUs.
        CPU = PH_PROFILE_BY_CPU,
        /// Recordings, in saved states too. Each weight then has a variance. Since ABI 1.2.
        RECORDING = PH_PROFILE_BY_RECORDING,
        /// Steps of a millisecond, doubled until a recording has at most 128, unless [`Setup::set_profile_step`] fixes
        /// them. Since ABI 1.2.
        TIME = PH_PROFILE_BY_TIME,
        /// With [`Setup::set_profile_step`], for a plugin that only reads [`Host::profile`]: steps count from its
        /// `step_origin`, and a long time off the CPU is one stack with a `step_count`. Since ABI 1.2.
        STEP_RANGES = PH_PROFILE_STEP_RANGES,
        /// No key: the result shows no names of code, so missing ones are no gap in it. Since ABI 1.2.
        HIDES_NAMES = PH_PROFILE_HIDES_NAMES,
        /// No key: the result shows nothing of the callers, so missing ones are no gap in it. Since ABI 1.2.
        HIDES_CALLERS = PH_PROFILE_HIDES_CALLERS,
    }
}

flags! {
    /// How folded text is spelled.
    FoldedStyle(u32) {
        /// The comm has the pid. It needs [`ProfileKeys::THREAD`].
        PID = PH_FOLDED_PID,
        /// The comm has the tid. It needs [`ProfileKeys::THREAD`].
        TID = PH_FOLDED_TID,
        /// A line does not start with the comm.
        NO_COMM = PH_FOLDED_NO_COMM,
        /// The kernel's functions end in `_[k]`.
        MARK_KERNEL = PH_FOLDED_MARK_KERNEL,
        /// Java signatures are cut to the class and the method.
        TIDY_JAVA = PH_FOLDED_TIDY_JAVA,
        /// Code without a name is called after its module.
        MODULES = PH_FOLDED_MODULES,
    }
}

/// How a profile is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[repr(u32)]
pub enum ProfileFormat {
    /// A line for each stack.
    Folded = sys::PH_PROFILE_FORMAT_FOLDED,
    /// The flame graph page.
    Html = sys::PH_PROFILE_FORMAT_HTML,
    /// A flame graph as a picture.
    Svg = sys::PH_PROFILE_FORMAT_SVG,
    /// A gzipped profile.proto.
    Pprof = sys::PH_PROFILE_FORMAT_PPROF,
}

/// Something to weigh stacks by, in a plugin with [`PluginFlags::PROFILES`](crate::PluginFlags::PROFILES). The host
/// names, saves, merges and writes the profile. The default is a place for the one that `configure` makes.
#[derive(Clone, Copy, Default)]
pub struct Measure {
    api: Option<&'static ph_profiles_api>,
    id: sys::ph_measure_id,
}

impl fmt::Debug for Measure {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Measure").field(&self.id).finish()
    }
}

impl Measure {
    /// `name` is what outputs call it, such as `futex wait`. The unit is `None`, `Nanoseconds` or `Bytes`.
    pub fn new(host: &Setup<'_>, name: &str, unit: Unit) -> Result<Self> {
        let (api, name) = (host.require_extension::<ph_profiles_api>()?, c_string(name));
        match toolkit_service!(api, host, create_measure(name.as_ptr(), unit as u32)) {
            0 => Err(Error::reported(sys::PH_ERROR)),
            id => Ok(Self { api: Some(api), id }),
        }
    }

    /// Adds a weight to the sample's stack.
    #[inline]
    pub fn add(&self, host: &Host, sample: &Sample<'_>, weight: u64) {
        self.add_to_stack(host, sample.thread(), sample.comm(), sample.stack(host), weight);
    }

    /// Adds a weight to any stack, as that of a thread under one of its names.
    #[inline]
    pub fn add_to_stack(&self, host: &Host, thread: ThreadId, comm: CommId, stack: StackId, weight: u64) {
        // The service would leave out this one weight, and it takes the next.
        let weight = weight + u64::from(weight == sys::PH_NO_VALUE);
        toolkit_service!(table(self.api, host), host, add(self.id, thread.0, comm.0, stack.0, weight));
    }

    /// Adds a weight to the stack of a span with [`SpanFlags::STACK`](crate::SpanFlags::STACK).
    #[inline]
    pub fn add_to_span<T>(&self, host: &Host, span: &Span<T>, weight: u64) {
        self.add_to_stack(host, span.thread, span.comm, span.stack, weight);
    }

    /// The same, with the span's duration as the weight. A span without one adds nothing.
    #[inline]
    pub fn add_span<T>(&self, host: &Host, span: &Span<T>) {
        if let Some(duration) = span.duration {
            self.add_to_span(host, span, duration);
        }
    }
}

impl Setup<'_> {
    /// An option that changes them should shape the state.
    pub fn group_profile_by(&self, keys: ProfileKeys) {
        toolkit_service!(table::<ph_profiles_api>(None, self), self, group_by(keys.0));
    }

    /// Groups the profile by time too, in steps from a recording's first sample.
    pub fn set_profile_step(&self, nanoseconds: u64) {
        toolkit_service!(table::<ph_profiles_api>(None, self), self, set_step(nanoseconds));
    }

    /// The format when neither `--format` nor the name of the output chooses. Without it, folded text.
    pub fn set_default_profile_format(&self, format: ProfileFormat) {
        toolkit_service!(table::<ph_profiles_api>(None, self), self, set_default_format(format as u32));
    }
}

/// The main event of the plugin's profile, for `end` to read or to write.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Profile {
    /// Empty when the profile is.
    pub event: Vec<u8>,
    /// The unit for a column of its weights.
    pub unit: Unit,
    /// Its weights are numbers of samples.
    pub counts_samples: bool,
    /// The sum of its weights, without `--base`.
    pub weight: u64,
    /// How many recordings that has.
    pub recordings: u64,
    /// The sum of the weights of `--base`.
    pub base_weight: u64,
    /// How many recordings that has.
    pub base_recordings: u64,
    /// From 0 to 1: the share of the samples that were lost, or that throttling left out. 0 before perfhost 1.2.
    pub missed_share: f64,
    /// The same for `--base`.
    pub base_missed_share: f64,
    /// With [`Setup::set_profile_step`], the steps that `--time` and the recordings cover.
    pub steps: std::ops::Range<u32>,
    /// With [`ProfileKeys::STEP_RANGES`]: the nanoseconds from a recording's first sample to step 0. Otherwise 0.
    pub step_origin: u64,
    /// What the stacks are made of.
    pub frames: Vec<ProfileFrame>,
    /// Several may have the same frames and thread.
    pub stacks: Vec<ProfileStack>,
}

/// A function, or with [`ProfileKeys::LINE`] a place in one. What is unknown is empty or 0.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ProfileFrame {
    /// Whether it is the kernel's, and whether it is inlined.
    pub flags: FrameFlags,
    /// `[unknown]` for code without a name. With `--base`, a function has one name on both sides.
    pub function: Vec<u8>,
    /// The same, but code without a name is called after its module.
    pub label: Vec<u8>,
    /// Without the folder.
    pub module: Vec<u8>,
    /// The source file.
    pub file: Vec<u8>,
    /// The line in it.
    pub line: u32,
    /// The line at which the function is declared.
    pub function_line: u32,
}

/// A weight at a stack. What is unknown, or not grouped by, is `None`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ProfileStack {
    /// It comes from `--base`.
    pub in_base: bool,
    /// The thread was asleep, or waiting for a CPU.
    pub off_cpu: bool,
    /// It was waiting for a CPU. Never before perfhost 1.2.
    pub preempted: bool,
    /// The plugin added it to a measure. Never before perfhost 1.2.
    pub of_measure: bool,
    /// The thread's name.
    pub comm: Vec<u8>,
    /// Indexes into the profile's frames, root first. There is at least one.
    pub frames: Vec<u32>,
    /// The process.
    pub pid: Option<u32>,
    /// The thread.
    pub tid: Option<u32>,
    /// The CPU.
    pub cpu: Option<u32>,
    /// The step of time.
    pub step: Option<u32>,
    /// The weight is shared evenly by so many steps, from `step` on. It is 1 without [`ProfileKeys::STEP_RANGES`].
    pub step_count: u64,
    /// Time off the CPU has a weight and no samples.
    pub samples: u64,
    /// In the profile's unit.
    pub weight: u64,
    /// With [`ProfileKeys::RECORDING`]: how far chance alone moves the weight, in the square of its unit. Otherwise 0.
    pub variance: f64,
    /// With [`ProfileKeys::RECORDING`]: its samples are ticks of a clock, and no filter has chosen among those. Chance
    /// decides which stack a tick finds, but a recording's number of ticks is exact.
    pub periodic: bool,
    /// Counts from 0 on each side. Also `None` for the sum of several, from a state that did not keep them apart.
    pub recording: Option<u64>,
}

/// # Safety
/// `given` is a struct of the host's that starts with its size. If the host is older, it ends early, and the rest comes
/// from `blank`.
unsafe fn whole<T>(given: *const T, mut blank: T) -> T {
    unsafe {
        let size = (*given.cast::<u32>() as usize).min(std::mem::size_of::<T>());
        std::ptr::copy_nonoverlapping(given.cast::<u8>(), std::ptr::addr_of_mut!(blank).cast(), size);
        blank
    }
}

/// # Safety
/// `text` is one of the host's strings.
pub(super) unsafe fn owned(text: *const std::os::raw::c_char) -> Vec<u8> {
    unsafe { <&Text>::from_abi(text) }.as_bytes().to_vec()
}

pub(super) fn unit_of(raw: u32) -> Unit {
    match raw {
        sys::PH_UNIT_NANOSECONDS => Unit::Nanoseconds,
        sys::PH_UNIT_BYTES => Unit::Bytes,
        _ => Unit::None,
    }
}

impl Host {
    /// In `end`: writes the profile now, and not afterwards.
    pub fn write_profile(&self, format: ProfileFormat, style: FoldedStyle) {
        toolkit_service!(table::<ph_profiles_api>(None, self), self, write(format as u32, style.0));
    }

    /// In `end`, before it is written: a copy of the profile.
    pub fn profile(&self) -> Profile {
        let api = table::<ph_profiles_api>(None, self);
        let (host, known) = (self.raw(), |number: i32| u32::try_from(number).ok());
        // SAFETY: each service gives a whole struct, which is copied with all that it points to before the next call.
        unsafe {
            let summary = whole((api.summary)(host), std::mem::zeroed());
            let blank = sys::ph_profile_stack { recording: -1, step_count: 1, ..std::mem::zeroed() };
            let frames = (0..summary.frame_count).map(|index| *(api.frame)(host, index)).map(|raw| ProfileFrame {
                flags: FromAbi::from_abi(raw.flags),
                function: owned(raw.function),
                label: owned(raw.label),
                module: owned(raw.module),
                file: owned(raw.file),
                line: raw.line,
                function_line: raw.function_line,
            });
            let stacks =
                (0..summary.stack_count).map(|index| whole((api.stack)(host, index), blank)).map(|raw| ProfileStack {
                    in_base: raw.flags & sys::PH_STACK_IN_BASE != 0,
                    off_cpu: raw.flags & sys::PH_STACK_OFF_CPU != 0,
                    preempted: raw.flags & sys::PH_STACK_PREEMPTED != 0,
                    of_measure: raw.flags & sys::PH_STACK_OF_MEASURE != 0,
                    comm: owned(raw.comm),
                    frames: std::slice::from_raw_parts(raw.frames, raw.frame_count as usize).to_vec(),
                    pid: known(raw.pid),
                    tid: known(raw.tid),
                    cpu: known(raw.cpu),
                    step: known(raw.step),
                    step_count: raw.step_count,
                    samples: raw.samples,
                    weight: raw.weight,
                    variance: raw.variance,
                    periodic: raw.flags & sys::PH_STACK_PERIODIC != 0,
                    recording: u64::try_from(raw.recording).ok(),
                });
            Profile {
                event: owned(summary.event),
                unit: unit_of(summary.unit),
                counts_samples: summary.flags & sys::PH_PROFILE_COUNTS_SAMPLES != 0,
                weight: summary.weight,
                recordings: summary.recordings,
                base_weight: summary.base_weight,
                base_recordings: summary.base_recordings,
                missed_share: summary.missed_share,
                base_missed_share: summary.base_missed_share,
                steps: summary.first_step..summary.end_step,
                step_origin: summary.step_origin,
                frames: frames.collect(),
                stacks: stacks.collect(),
            }
        }
    }
}
