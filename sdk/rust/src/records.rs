//! The processed headers, and the records that are not samples.

use crate::{CommId, ModuleId, Sample, Text, ThreadId};

view! {
    /// The header of the file.
    FileHeader(ph_processed_file_header) {
        /// Its own size: 104, or 16 for pipe layout.
        size: u64 = size;
        /// The size of all records; 0 for pipe layout.
        data_size: u64 = data_size;
        /// Where the records start.
        data_offset: u64 = data_offset;
    }
}

view! {
    /// The header of any record.
    EventHeader(ph_processed_event_header) {
        /// A `PERF_RECORD_` value: the kernel's below 64, perf's own from 64.
        kind: u32 = r#type;
        /// `PERF_RECORD_MISC_` bits.
        misc: u16 = misc;
        /// The size of the record, this header included.
        size: u16 = size;
    }
}

flags! {
    /// Facts about a [`CommRecord`].
    CommFlags(u32) {
        /// The name came from an exec.
        EXEC = PH_COMM_EXEC,
    }
}

view! {
    /// A thread took a name.
    CommRecord(ph_comm_record) {
        /// Whether it was an exec.
        flags: CommFlags = flags;
        /// Where and when the record was written.
        origin: Sample<'a> = origin;
        /// The process that was named.
        pid: i32 = pid;
        /// The thread that was named.
        tid: i32 = tid;
        /// The thread that was named.
        thread: ThreadId = thread;
        /// The new name.
        comm: CommId = comm;
    }
}

view! {
    /// A thread began or ended.
    TaskRecord(ph_task_record) {
        /// The thread that began or ended.
        thread: ThreadId = thread;
        /// Where and when the record was written.
        origin: Sample<'a> = origin;
        /// Its process.
        pid: i32 = pid;
        /// The kernel's id for it.
        tid: i32 = tid;
        /// Its parent's process.
        parent_pid: i32 = parent_pid;
        /// Its parent.
        parent_tid: i32 = parent_tid;
        /// On the recording's clock.
        time: u64 = time;
    }
}

flags! {
    /// Facts about an [`MmapRecord`].
    MmapFlags(u32) {
        /// It is an MMAP2: it has protection and map flags, and either a build id or a device and an inode.
        DETAILED = PH_MMAP_DETAILED,
        /// The mapping is not executable.
        DATA = PH_MMAP_DATA,
    }
}

view! {
    /// Memory was mapped.
    MmapRecord(ph_mmap_record) {
        /// What the record holds.
        flags: MmapFlags = flags;
        /// Where and when the record was written.
        origin: Sample<'a> = origin;
        /// The process that has the mapping; -1 for the kernel.
        pid: i32 = pid;
        /// The thread that made it.
        tid: i32 = tid;
        /// The run-time address.
        start: u64 = start;
        /// In bytes.
        length: u64 = length;
        /// Where in the file the mapping starts.
        file_offset: u64 = file_offset;
        /// As recorded.
        path: &'a Text = path;
        /// What was mapped.
        module: ModuleId = module;
        /// `PROT_` bits.
        protection: u32 = protection;
        /// `MAP_` bits.
        map_flags: u32 = map_flags;
        /// Empty when the record has none.
        build_id: &'a [u8] = build_id, build_id_size;
        /// The file's device.
        device_major: u32 = device_major;
        /// The file's device.
        device_minor: u32 = device_minor;
        /// The file's inode.
        inode: u64 = inode;
        /// Tells apart the files that had one inode.
        inode_generation: u64 = inode_generation;
    }
}

flags! {
    /// Facts about a [`SwitchRecord`].
    SwitchFlags(u32) {
        /// The thread left the CPU. Without this flag it came onto it.
        OUT = PH_SWITCH_OUT,
        /// The thread left the CPU while it could still run.
        PREEMPTED = PH_SWITCH_PREEMPTED,
        /// The record names the other thread of the switch.
        CPU_WIDE = PH_SWITCH_CPU_WIDE,
    }
}

view! {
    /// A thread came onto a CPU, or left it.
    SwitchRecord(ph_switch_record) {
        /// Which way, and why.
        flags: SwitchFlags = flags;
        /// The thread, the CPU and the time.
        origin: Sample<'a> = origin;
        /// The process that comes next or came before; -1 without [`SwitchFlags::CPU_WIDE`].
        other_pid: i32 = other_pid;
        /// The thread that comes next or came before; -1 without [`SwitchFlags::CPU_WIDE`].
        other_tid: i32 = other_tid;
    }
}

flags! {
    /// Facts about a [`LostRecord`].
    LostFlags(u32) {
        /// Samples were dropped before they reached the buffer. Without this flag, records were lost to a full buffer.
        SAMPLES = PH_LOST_SAMPLES,
    }
}

view! {
    /// Something is missing from the recording.
    LostRecord(ph_lost_record) {
        /// What was lost.
        flags: LostFlags = flags;
        /// Where and when the record was written.
        origin: Sample<'a> = origin;
        /// The kernel's id of the event.
        id: u64 = id;
        /// How many were lost.
        count: u64 = count;
    }
}

flags! {
    /// Facts about a [`ThrottleRecord`].
    ThrottleFlags(u32) {
        /// Sampling resumed. Without this flag, the kernel paused it for being too frequent.
        ENDED = PH_THROTTLE_ENDED,
    }
}

view! {
    /// The kernel paused sampling, or resumed it.
    ThrottleRecord(ph_throttle_record) {
        /// Which of the two.
        flags: ThrottleFlags = flags;
        /// Where and when the record was written.
        origin: Sample<'a> = origin;
        /// On the recording's clock.
        time: u64 = time;
        /// The kernel's id of the event.
        id: u64 = id;
        /// The kernel's id of the inherited event.
        stream_id: u64 = stream_id;
    }
}

kinds! {
    /// The hardware that made a trace.
    AuxKind(u32) {
        /// The recording does not say.
        Unknown = PH_AUX_UNKNOWN,
        /// Intel Processor Trace.
        IntelPt = PH_AUX_INTEL_PT,
        /// Intel Branch Trace Store.
        IntelBts = PH_AUX_INTEL_BTS,
        /// Arm CoreSight.
        CoreSight = PH_AUX_CORESIGHT,
        /// The Arm Statistical Profiling Extension.
        ArmSpe = PH_AUX_ARM_SPE,
    }
}

view! {
    /// A piece of a hardware trace, undecoded. It has no time, so it comes as soon as it is read.
    AuxRecord(ph_aux_record) {
        /// The hardware that made it.
        kind: AuxKind = kind;
        /// The trace.
        data: &'a [u8] = data, data_size;
        /// Where the piece lies in the stream of its buffer.
        offset: u64 = offset;
        /// The hardware's clock when perf took the piece.
        reference: u64 = reference;
        /// The index of its buffer.
        buffer: u32 = buffer;
        /// -1 when the buffer is not bound to a thread.
        tid: i32 = tid;
        /// -1 when the buffer is not bound to a CPU.
        cpu: i32 = cpu;
    }
}

view! {
    /// Decoding of a processor trace broke off, and resumes further on in it.
    DecodeError(ph_decode_error) {
        /// The code that perf prints for the same fault.
        code: u32 = code;
        /// The thread, the CPU, the time and the instruction.
        origin: Sample<'a> = origin;
        /// What went wrong.
        message: &'a Text = message;
    }
}
