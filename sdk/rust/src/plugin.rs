//! The traits that a plugin implements.

use crate::{
    AuxRecord, CommRecord, DecodeError, Error, EventHeader, Fields, FileHeader, Host, LostRecord, MmapRecord,
    OptionSpec, Result, Sample, Setup, StateReader, StateWriter, SwitchRecord, TaskRecord, ThrottleRecord,
};

flags! {
    /// What the host should know of a [`Plugin`] before it runs.
    PluginFlags(u32) {
        /// It will ask for symbols, so the host may start loading them early. Only speed depends on it.
        USES_SYMBOLS = PH_PLUGIN_USES_SYMBOLS,
        /// It will ask for the source line of most frames, so the host may look them up early. Only speed depends on it.
        USES_LINES = PH_PLUGIN_USES_LINES,
        /// Its output is not text, so the host refuses to write it to a terminal.
        BINARY_OUTPUT = PH_PLUGIN_BINARY_OUTPUT,
        /// It makes an [`Aggregate`](crate::Aggregate), and so has `--format`, `--sort` and `--top`.
        AGGREGATES = PH_PLUGIN_AGGREGATES,
        /// Its [`Profile`](crate::Profile) is written after `end`. It has `--format`, `--title`, `--inverted` and `--width`.
        PROFILES = PH_PLUGIN_PROFILES,
        /// The host adds the recording's samples to its profile. It has `--weight`.
        SAMPLE_PROFILE = PH_PLUGIN_SAMPLE_PROFILE,
        /// It takes `--base`, whose recordings and states go into its profile beside the others.
        BASE_PROFILE = PH_PLUGIN_BASE_PROFILE,
        /// With `BASE_PROFILE`: the host refuses a run that names no base, unless the run only saves a state.
        NEEDS_BASE = PH_PLUGIN_NEEDS_BASE,
        /// It takes several recordings by being run on each in turn, with one output.
        APPENDS = PH_PLUGIN_APPENDS,
    }
}

/// An analysis. [`export!`](crate::export) makes it the crate's plugin.
///
/// The host makes one with [`Default`] for each recording, and calls it from one thread: `configure`, `begin`,
/// `file_header`, the records in time order, `finish`, `end`. Then it drops it, also after an error. Keep all state in
/// `self`: the same plugin may be running on other recordings, on other threads.
///
/// A record goes to `event_header`, then to `raw_data`, then to its typed method; the host's filters apply to the typed
/// methods alone. A method left at its default unsubscribes at its first call, and costs nothing after that.
#[allow(unused_variables)]
pub trait Plugin: Default + 'static {
    /// Up to 47 letters, digits, `-` and `_`.
    const NAME: &'static str;
    /// One line.
    const SUMMARY: &'static str;
    /// More for `--help`.
    const DESCRIPTION: Option<&'static str> = None;
    /// The [`spec`](crate::Opt::spec) of each option.
    const OPTIONS: &'static [OptionSpec] = &[];
    /// The host refuses a recording in which no event has one of these. A live run records them.
    const NEEDS: Fields = Fields::NONE;
    /// A live run records these too.
    const WANTS: Fields = Fields::NONE;
    /// What else the host should know.
    const FLAGS: PluginFlags = PluginFlags::NONE;
    /// The oldest minor version of the ABI that the plugin works with; an older host refuses to load it. In a host that
    /// is older than this crate, a later service gives `None` or an error, or fails the plugin when it is called.
    const REQUIRED_MINOR: u16 = crate::sys::PH_ABI_MINOR;

    /// The options are known, and no recording is open.
    fn configure(&mut self, host: &Setup<'_>) -> Result {
        Ok(())
    }

    /// The recording and its events are known.
    fn begin(&mut self, host: &Host) -> Result {
        Ok(())
    }

    /// The last record has been delivered, and `end` or `save` comes next: ids still have their meaning. A plugin that
    /// only merges does not get it. Since ABI 1.1.
    ///
    /// On `&mut self`, `self.finish(host)` calls this, even if the type has a `finish(&self, host)` of its own. So the
    /// default fails the plugin when the plugin itself calls it.
    #[track_caller]
    fn finish(&mut self, host: &Host) -> Result {
        assert!(
            crate::dispatch::host_is_finishing(),
            "this calls the empty Plugin::finish. If the type has a method `finish` of its own, rename that method."
        );
        Ok(())
    }

    /// Write the result.
    fn end(&mut self, host: &Host) -> Result {
        Ok(())
    }

    /// The header of the file.
    fn file_header(&mut self, host: &Host, header: &FileHeader<'_>) -> Result {
        Ok(())
    }

    /// The header of every record, of known type or not; for a compressed one, of the records inside it.
    fn event_header(&mut self, host: &Host, header: &EventHeader<'_>) -> Result {
        Err(Error::unsubscribe())
    }

    /// Every record whole, header included. The kernel's are in this machine's byte order.
    fn raw_data(&mut self, host: &Host, data: &[u8]) -> Result {
        Err(Error::unsubscribe())
    }

    /// A sample. One that read its group comes once for each member that counted, with the count as its period.
    fn sample(&mut self, host: &Host, sample: &Sample<'_>) -> Result {
        Err(Error::unsubscribe())
    }

    /// A thread took a name.
    fn comm(&mut self, host: &Host, record: &CommRecord<'_>) -> Result {
        Err(Error::unsubscribe())
    }

    /// A thread began.
    fn fork(&mut self, host: &Host, record: &TaskRecord<'_>) -> Result {
        Err(Error::unsubscribe())
    }

    /// A thread ended.
    fn exit(&mut self, host: &Host, record: &TaskRecord<'_>) -> Result {
        Err(Error::unsubscribe())
    }

    /// Memory was mapped.
    fn mmap(&mut self, host: &Host, record: &MmapRecord<'_>) -> Result {
        Err(Error::unsubscribe())
    }

    /// A thread came onto a CPU, or left it.
    fn context_switch(&mut self, host: &Host, record: &SwitchRecord<'_>) -> Result {
        Err(Error::unsubscribe())
    }

    /// Records or samples were lost.
    fn lost(&mut self, host: &Host, record: &LostRecord<'_>) -> Result {
        Err(Error::unsubscribe())
    }

    /// The kernel paused sampling, or resumed it.
    fn throttle(&mut self, host: &Host, record: &ThrottleRecord<'_>) -> Result {
        Err(Error::unsubscribe())
    }

    /// A piece of a hardware trace, undecoded.
    fn aux(&mut self, host: &Host, record: &AuxRecord<'_>) -> Result {
        Err(Error::unsubscribe())
    }

    /// Decoding of a processor trace broke off.
    fn decode_error(&mut self, host: &Host, error: &DecodeError<'_>) -> Result {
        Err(Error::unsubscribe())
    }
}

/// A plugin whose results can be combined: it takes many recordings, `--jobs`, `--save-state` and `--merge-state`.
///
/// One instance reads each recording and is saved in place of `end`; another merges the states, and then gets `end`.
pub trait Merge: Plugin {
    /// Raise it when `save` changes its format.
    const STATE_VERSION: u32 = 0;

    /// Write all that has been read or merged. Ids mean nothing in another run: write names.
    fn save(&mut self, host: &Host, state: &mut StateWriter<'_>) -> Result;

    /// Add all that a `save` wrote. The result must not depend on the order of the merges.
    fn merge(&mut self, host: &Host, state: &mut StateReader<'_>) -> Result;
}

/// A plugin that reads no recording, and runs alone.
pub trait Run: Plugin {
    /// Comes after `configure`, with no `end`. The [`command`](Host::command) is the plugin's own to start.
    fn run(&mut self, host: &Host) -> Result;
}

flags! {
    /// Facts about an [`Interval`].
    IntervalFlags(u32) {
        /// No interval follows.
        LAST = PH_INTERVAL_LAST,
        /// The output holds earlier intervals, so a heading is there already.
        FOLLOWS_IN_OUTPUT = PH_INTERVAL_FOLLOWS_IN_OUTPUT,
        /// The output will hold later intervals, so it is too early for a trailer.
        FOLLOWED_IN_OUTPUT = PH_INTERVAL_FOLLOWED_IN_OUTPUT,
    }
}

view! {
    /// One of the intervals of `--interval`.
    Interval(ph_interval) {
        /// Its place in the run and in its output.
        flags: IntervalFlags = flags;
        /// From 0, as `{n}` in the name of an output.
        number: u64 = number;
        /// Nanoseconds after the origin.
        start: u64 = start;
        /// Nanoseconds after the origin. The last interval ends with the recording.
        end: u64 = end;
        /// When the first interval starts, on the recording's clock; 0 for a recording without a sample.
        origin: u64 = origin;
    }
}

/// A plugin that lives through all the intervals of `--interval`. Since ABI 1.2.
///
/// Any other plugin is made anew for each interval, as is this one with `--save-state`. A plugin with aggregates or a
/// profile cannot have this trait.
pub trait Intervals: Plugin {
    /// An interval is over: write its result, and start afresh. For the last one this comes between `finish` and `end`.
    ///
    /// Once it returns, the host may give out anew every id but those of events and fields. An id in an open span keeps
    /// its meaning.
    fn interval(&mut self, host: &Host, interval: &Interval<'_>) -> Result;
}
