//! What a recording says of itself and of its events.

use std::borrow::Cow;
use std::os::raw::c_char;

use crate::view::FromAbi;
use crate::{EventId, Fields, Host, Text};

flags! {
    /// The form of a [`Recording`].
    RecordingFlags(u32) {
        /// It has pipe layout.
        PIPE = PH_RECORDING_PIPE,
        /// It is a folder, from `perf record --threads`.
        DIRECTORY = PH_RECORDING_DIRECTORY,
        /// It comes from `perf record -z`.
        COMPRESSED = PH_RECORDING_COMPRESSED,
        /// The writer had the other byte order. Only tracepoint payloads, stack copies and features still have it.
        SWAPPED = PH_RECORDING_SWAPPED,
        /// perf is recording it during this run. From ABI 1.2, the blank recording that `configure` sees has this too.
        LIVE = PH_RECORDING_LIVE,
        /// A plugin with [`PluginFlags::APPENDS`](crate::PluginFlags::APPENDS) reads others before it or after it.
        ONE_OF_SEVERAL = PH_RECORDING_ONE_OF_SEVERAL,
        /// It is read with `--interval`, so what one result lacks may be in another. Since ABI 1.2.
        IN_INTERVALS = PH_RECORDING_IN_INTERVALS,
    }
}

impl FromAbi<(*const *const c_char, u32)> for Vec<&Text> {
    unsafe fn from_abi((words, count): (*const *const c_char, u32)) -> Self {
        // SAFETY: there are `count` strings.
        (0..count as usize).map(|index| unsafe { FromAbi::from_abi(*words.add(index)) }).collect()
    }
}

view! {
    /// The recording that is being read. What it does not say is empty or 0.
    Recording(ph_recording) {
        /// Its form.
        flags: RecordingFlags = flags;
        /// As the user gave it; `-` for standard input and for a live run.
        path: &'a Text = path;
        /// The machine that was recorded.
        hostname: &'a Text = hostname;
        /// As `uname -r` prints it.
        os_release: &'a Text = os_release;
        /// The perf that wrote it.
        perf_version: &'a Text = perf_version;
        /// As `uname -m` prints it.
        arch: &'a Text = arch;
        /// The CPU's model name.
        cpu_description: &'a Text = cpu_description;
        /// The CPU's vendor, family, model and stepping.
        cpu_id: &'a Text = cpu_id;
        /// The command line of `perf record`.
        command: Vec<&'a Text> = command, command_count;
        /// The CPUs that were online.
        cpus_online: u32 = cpus_online;
        /// The CPUs that the machine had.
        cpus_available: u32 = cpus_available;
        /// The clock chosen with `perf record -k`, or -1.
        clock_id: i32 = clock_id;
        /// The wall clock, in nanoseconds, at [`clock_time_reference`](Self::clock_time_reference).
        wall_time_reference: u64 = wall_time_reference;
        /// The recording's clock at [`wall_time_reference`](Self::wall_time_reference).
        clock_time_reference: u64 = clock_time_reference;
        /// On the recording's clock.
        first_sample_time: u64 = first_sample_time;
        /// On the recording's clock.
        last_sample_time: u64 = last_sample_time;
        /// The machine's memory.
        memory_kilobytes: u64 = memory_kilobytes;
        /// Records lost to a full buffer, in the part that has been read.
        lost_records: u64 = lost_records;
        /// The times that a buffer was full, in the part that has been read.
        lost_chunks: u64 = lost_chunks;
        /// Samples dropped before they reached a buffer, in the part that has been read.
        lost_samples: u64 = lost_samples;
    }
}

kinds! {
    /// The `type` of an event. `Other` is the number of a PMU.
    EventKind(u32) {
        /// Such as `cycles`.
        Hardware = PH_EVENT_TYPE_HARDWARE,
        /// Such as `cpu-clock`.
        Software = PH_EVENT_TYPE_SOFTWARE,
        /// Such as `sched:sched_switch`.
        Tracepoint = PH_EVENT_TYPE_TRACEPOINT,
        /// Such as `L1-dcache-loads`.
        Cache = PH_EVENT_TYPE_CACHE,
        /// Such as `r01c2`.
        Raw = PH_EVENT_TYPE_RAW,
        /// Such as `mem:0x1000`.
        Breakpoint = PH_EVENT_TYPE_BREAKPOINT,
    }
}

flags! {
    /// How an [`Event`] was recorded.
    EventFlags(u32) {
        /// Its [`period`](Event::period) is a frequency in hertz.
        FREQUENCY = PH_EVENT_FREQUENCY,
        /// User code was not counted.
        EXCLUDES_USER = PH_EVENT_EXCLUDES_USER,
        /// The kernel was not counted.
        EXCLUDES_KERNEL = PH_EVENT_EXCLUDES_KERNEL,
        /// It writes switch records.
        SWITCHES = PH_EVENT_SWITCHES,
        /// The host makes its samples by decoding a processor trace.
        SYNTHESIZED = PH_EVENT_SYNTHESIZED,
        /// It is the event of `perf record --off-cpu`: a sample's period is nanoseconds spent off the CPU.
        OFF_CPU = PH_EVENT_OFF_CPU,
        /// The CPU has several kinds of core, and it counts on the kind that its PMU names. See
        /// [`Event::joined_name`].
        HYBRID = PH_EVENT_HYBRID,
        /// A live run records it only because a plugin named it, in a request or a handler.
        REQUESTED = PH_EVENT_REQUESTED,
    }
}

flags! {
    /// What an [`Event`] does to a processor trace.
    AuxAction(u32) {
        /// The trace starts paused.
        START_PAUSED = PH_AUX_ACTION_START_PAUSED,
        /// Its samples pause the trace.
        PAUSE = PH_AUX_ACTION_PAUSE,
        /// Its samples resume the trace.
        RESUME = PH_AUX_ACTION_RESUME,
    }
}

view! {
    /// Something that was recorded.
    Event(ph_event) {
        /// Its id.
        id: EventId = id;
        /// As perf prints it.
        name: &'a Text = name;
        /// The name of its PMU, or empty.
        pmu: &'a Text = pmu;
        /// Its `type`.
        kind: EventKind = r#type;
        /// How it was recorded.
        flags: EventFlags = flags;
        /// Which event of its kind it is.
        config: u64 = config;
        /// The events between samples, or with [`EventFlags::FREQUENCY`] the samples in a second.
        period: u64 = period;
        /// What its samples have.
        fields: Fields = fields;
        /// The first event of its group; itself when it is in none.
        leader: EventId = leader;
        /// What it does to a processor trace.
        aux_action: AuxAction = aux_action;
        /// Its `struct perf_event_attr`, in this machine's byte order.
        attr: &'a [u8] = attr, attr_size;
        /// The ids that the kernel gave it, one for each CPU or thread.
        kernel_ids: &'a [u64] = kernel_ids, kernel_id_count;
    }
}

impl<'a> Event<'a> {
    /// Whether it is `cpu-clock` or `task-clock`, whose periods are nanoseconds.
    pub fn is_clock(&self) -> bool {
        const TASK_CLOCK: u64 = 1;
        self.kind() == EventKind::Software && self.config() <= TASK_CLOCK
    }

    /// For a plugin that requests no event: whether a live run records this one for another plugin, beside one for this.
    pub fn is_for_another_plugin(&self, host: &Host) -> bool {
        const DUMMY: u64 = 9;
        let is_requested = |event: &Event<'_>| event.flags().contains(EventFlags::REQUESTED);
        let is_dummy = |event: &Event<'_>| event.kind() == EventKind::Software && event.config() == DUMMY;
        is_requested(self) && host.events().any(|other| !is_requested(&other) && !is_dummy(&other))
    }

    /// Its name without the kind of core that it counts on, so that the halves of an event on a hybrid CPU have one
    /// name: `cpu_core/cycles/P` and `cpu_atom/cycles/P` are both `cycles:P`.
    pub fn joined_name(&self) -> Cow<'a, Text> {
        let is_hybrid = self.flags().contains(EventFlags::HYBRID);
        let is_of_core = is_hybrid || matches!(self.kind(), EventKind::Hardware | EventKind::Cache);
        // In `cycles/period=9/`, what comes first is the event itself.
        let starts_with_setting = |terms: &[u8]| terms.iter().find(|byte| b"=,".contains(byte)) == Some(&b'=');
        let mut parts = self.name().as_bytes().splitn(3, |&byte| byte == b'/').skip(1);
        match (parts.next(), parts.next()) {
            (Some(terms), Some(modifiers)) if is_of_core && (is_hybrid || !starts_with_setting(terms)) => {
                let colon = if matches!(modifiers, [] | [b':', ..]) { "" } else { ":" };
                Cow::Owned(Text::new(&[terms, colon.as_bytes(), modifiers].concat()).to_owned())
            }
            _ => Cow::Borrowed(self.name()),
        }
    }
}
