//! One sample, parsed.

use crate::view::{FromAbi, LaidOutAs};
use crate::{sys, CommId, EventId, FrameId, Host, ModuleId, StackId, SymbolId, ThreadId};

flags! {
    /// The fields of a sample. Each is the kernel's `PERF_SAMPLE_` bit of the same name.
    Fields(u64) {
        /// [`Sample::ip`].
        IP = PH_FIELD_IP,
        /// [`Sample::pid`] and [`Sample::tid`].
        TID = PH_FIELD_TID,
        /// [`Sample::time`].
        TIME = PH_FIELD_TIME,
        /// [`Sample::addr`].
        ADDR = PH_FIELD_ADDR,
        /// [`Sample::reads`].
        READ = PH_FIELD_READ,
        /// [`Sample::callchain`].
        CALLCHAIN = PH_FIELD_CALLCHAIN,
        /// [`Sample::id`].
        ID = PH_FIELD_ID,
        /// [`Sample::cpu`].
        CPU = PH_FIELD_CPU,
        /// [`Sample::period`].
        PERIOD = PH_FIELD_PERIOD,
        /// [`Sample::stream_id`].
        STREAM_ID = PH_FIELD_STREAM_ID,
        /// [`Sample::raw`].
        RAW = PH_FIELD_RAW,
        /// [`Sample::branches`].
        BRANCH_STACK = PH_FIELD_BRANCH_STACK,
        /// [`Sample::user_registers`].
        REGS_USER = PH_FIELD_REGS_USER,
        /// [`Sample::user_stack`].
        STACK_USER = PH_FIELD_STACK_USER,
        /// [`Sample::weight`].
        WEIGHT = PH_FIELD_WEIGHT,
        /// [`Sample::data_src`].
        DATA_SRC = PH_FIELD_DATA_SRC,
        /// [`Sample::id`], at a fixed place in the record.
        IDENTIFIER = PH_FIELD_IDENTIFIER,
        /// [`Sample::transaction`].
        TRANSACTION = PH_FIELD_TRANSACTION,
        /// [`Sample::interrupt_registers`].
        REGS_INTR = PH_FIELD_REGS_INTR,
        /// [`Sample::phys_addr`].
        PHYS_ADDR = PH_FIELD_PHYS_ADDR,
        /// [`Sample::aux`].
        AUX = PH_FIELD_AUX,
        /// [`Sample::cgroup`].
        CGROUP = PH_FIELD_CGROUP,
        /// [`Sample::data_page_size`].
        DATA_PAGE_SIZE = PH_FIELD_DATA_PAGE_SIZE,
        /// [`Sample::code_page_size`].
        CODE_PAGE_SIZE = PH_FIELD_CODE_PAGE_SIZE,
        /// [`Sample::weight`], [`Sample::weight2`] and [`Sample::weight3`].
        WEIGHT_STRUCT = PH_FIELD_WEIGHT_STRUCT,
    }
}

kinds! {
    /// Where the CPU was running.
    Mode(u16) {
        /// The record does not say.
        Unknown = PH_MODE_UNKNOWN,
        /// In the kernel.
        Kernel = PH_MODE_KERNEL,
        /// In a program.
        User = PH_MODE_USER,
        /// In the hypervisor.
        Hypervisor = PH_MODE_HYPERVISOR,
        /// In a virtual machine's kernel.
        GuestKernel = PH_MODE_GUEST_KERNEL,
        /// In a virtual machine's program.
        GuestUser = PH_MODE_GUEST_USER,
    }
}

impl Mode {
    /// A word for it, such as `guest-kernel`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Kernel => "kernel",
            Self::User => "user",
            Self::Hypervisor => "hypervisor",
            Self::GuestKernel => "guest-kernel",
            Self::GuestUser => "guest-user",
            Self::Unknown | Self::Other(_) => "unknown",
        }
    }
}

flags! {
    /// What kind of branch a sample from a processor trace is.
    BranchFlags(u32) {
        /// Control went elsewhere.
        TAKEN = PH_BRANCH_TAKEN,
        /// A call.
        CALL = PH_BRANCH_CALL,
        /// A return.
        RETURN = PH_BRANCH_RETURN,
        /// A conditional jump.
        CONDITIONAL = PH_BRANCH_CONDITIONAL,
        /// Into or out of a system call.
        SYSCALL = PH_BRANCH_SYSCALL,
        /// No instruction caused it.
        ASYNC = PH_BRANCH_ASYNC,
        /// Into or out of an interrupt.
        INTERRUPT = PH_BRANCH_INTERRUPT,
        /// A transaction was aborted.
        TX_ABORT = PH_BRANCH_TX_ABORT,
        /// Tracing began.
        TRACE_BEGIN = PH_BRANCH_TRACE_BEGIN,
        /// Tracing ended.
        TRACE_END = PH_BRANCH_TRACE_END,
        /// Inside a transaction.
        IN_TX = PH_BRANCH_IN_TX,
        /// Into a virtual machine.
        VM_ENTRY = PH_BRANCH_VM_ENTRY,
        /// Out of a virtual machine.
        VM_EXIT = PH_BRANCH_VM_EXIT,
    }
}

/// An entry of a hardware branch stack.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub struct Branch {
    /// The run-time address of the branch.
    pub from: u64,
    /// The run-time address of its target.
    pub to: u64,
    /// The kernel's bits, which the methods take apart.
    pub details: u64,
}

// SAFETY: it has the members of ph_branch, which never grows.
unsafe impl LaidOutAs<sys::ph_branch> for Branch {}

impl Branch {
    fn bits(&self, first: u32, count: u32) -> u16 {
        ((self.details >> first) & ((1 << count) - 1)) as u16
    }

    /// The target was mispredicted.
    pub fn mispredicted(&self) -> bool {
        self.bits(0, 1) != 0
    }

    /// The target was predicted.
    pub fn predicted(&self) -> bool {
        self.bits(1, 1) != 0
    }

    /// The branch was inside a transaction.
    pub fn in_transaction(&self) -> bool {
        self.bits(2, 1) != 0
    }

    /// The branch aborted a transaction.
    pub fn aborted(&self) -> bool {
        self.bits(3, 1) != 0
    }

    /// The cycles since the branch before, or 0.
    pub fn cycles(&self) -> u16 {
        self.bits(4, 16)
    }

    /// A `PERF_BR_` value.
    pub fn kind(&self) -> u16 {
        self.bits(20, 4)
    }

    /// A `PERF_BR_SPEC_` value.
    pub fn speculation(&self) -> u16 {
        self.bits(24, 2)
    }

    /// A `PERF_BR_NEW_` value, when the kind is `PERF_BR_EXTEND_ABI`.
    pub fn new_kind(&self) -> u16 {
        self.bits(26, 4)
    }

    /// A `PERF_BR_PRIV_` value.
    pub fn privilege(&self) -> u16 {
        self.bits(30, 3)
    }
}

/// A counter that was read with a sample.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct ReadValue {
    /// What it counts.
    pub event: EventId,
    reserved: u32,
    /// Its count so far.
    pub value: u64,
    /// The samples that it has lost.
    pub lost: u64,
}

// SAFETY: it has the members of ph_read_value, which never grows.
unsafe impl LaidOutAs<sys::ph_read_value> for ReadValue {}

/// Sampled registers, numbered as `<asm/perf_regs.h>` numbers them for the recording's architecture.
#[derive(Clone, Copy, Debug)]
pub struct Registers<'a> {
    abi: u64,
    mask: u64,
    values: &'a [u64],
}

impl FromAbi<sys::ph_registers> for Option<Registers<'_>> {
    #[inline]
    unsafe fn from_abi(raw: sys::ph_registers) -> Self {
        (raw.abi != 0).then(|| {
            // SAFETY: there is a value for each bit.
            let values = unsafe { FromAbi::from_abi((raw.values, raw.mask.count_ones())) };
            Registers { abi: raw.abi, mask: raw.mask, values }
        })
    }
}

impl<'a> Registers<'a> {
    /// Whether the task was a 64-bit one.
    pub fn is_64_bit(&self) -> bool {
        const ABI_64: u64 = 2;
        self.abi == ABI_64
    }

    /// Bit n stands for register n.
    pub fn mask(&self) -> u64 {
        self.mask
    }

    /// `None` for a register that was not sampled.
    pub fn get(&self, number: u32) -> Option<u64> {
        let bit = 1_u64.checked_shl(number).filter(|bit| self.mask & bit != 0)?;
        self.values.get((self.mask & (bit - 1)).count_ones() as usize).copied()
    }

    /// Each register's number and value, lowest number first.
    pub fn iter(&self) -> impl Iterator<Item = (u32, u64)> + 'a {
        let mask = self.mask;
        (0..u64::BITS).filter(move |number| (mask >> number) & 1 != 0).zip(self.values.iter().copied())
    }
}

view! {
    /// One sample. A field that [`fields`](Self::fields) lacks is 0 or empty, unless its method says otherwise.
    ///
    /// The origin of another record is a sample too, with only an event, a thread, a CPU, a mode, ids and a time.
    Sample(ph_sample) {
        /// The event that it is a sample of.
        event: EventId = event;
        /// The thread that was running.
        thread: ThreadId = thread;
        /// The thread's name at the time of the sample.
        comm: CommId = comm;
        /// What was recorded.
        fields: Fields = fields;
        /// Nanoseconds on the recording's clock.
        time: u64 = time;
        /// The instruction; for a traced branch, its source.
        ip: u64 = ip;
        /// The data address; for a traced branch, its target.
        addr: u64 = addr;
        /// How many events the sample stands for. When not recorded, the event's fixed period.
        period: u64 = period;
        /// -1 when not recorded.
        pid: i32 = pid;
        /// -1 when not recorded.
        tid: i32 = tid;
        /// -1 when not recorded.
        cpu: i32 = cpu;
        /// The record header's `PERF_RECORD_MISC_` bits.
        misc: u16 = misc;
        /// Where the CPU was running.
        mode: Mode = mode;
        /// The kernel's id of the event.
        id: u64 = id;
        /// The kernel's id of the inherited event.
        stream_id: u64 = stream_id;
        /// The raw call chain, leaf first, with the kernel's context markers. [`stack`](Self::stack) resolves it.
        callchain: &'a [u64] = callchain, callchain_count;
        /// A tracepoint's payload, in the writer's byte order.
        raw: &'a [u8] = raw, raw_size;
        /// The branch stack, newest first.
        branches: &'a [Branch] = branches, branch_count;
        /// Empty, or one word for each branch.
        branch_counters: &'a [u64] = branch_counters, branch_count;
        /// Where the hardware kept the newest branch.
        branch_hardware_index: u64 = branch_hardware_index;
        /// The counters of the event, or of its whole group.
        reads: &'a [ReadValue] = reads, read_count;
        /// How long the counters had been enabled.
        time_enabled: u64 = time_enabled;
        /// How long the counters had been counting.
        time_running: u64 = time_running;
        /// The registers of the user code.
        user_registers: Option<Registers<'a>> = user_registers;
        /// The registers where the sample was taken.
        interrupt_registers: Option<Registers<'a>> = interrupt_registers;
        /// The valid part of the copy of the user stack, from the stack pointer up.
        user_stack: &'a [u8] = user_stack, user_stack_size;
        /// A snapshot of a hardware trace.
        aux: &'a [u8] = aux, aux_size;
        /// The cost, such as a load's latency.
        weight: u64 = weight;
        /// The second part of the cost, such as the instruction's latency.
        weight2: u16 = weight2;
        /// The third part of the cost.
        weight3: u16 = weight3;
        /// The kernel's `union perf_mem_data_src`.
        data_src: u64 = data_src;
        /// `PERF_TXN_` bits.
        transaction: u64 = transaction;
        /// The physical address of the data.
        phys_addr: u64 = phys_addr;
        /// The id of the cgroup.
        cgroup: u64 = cgroup;
        /// In bytes.
        data_page_size: u64 = data_page_size;
        /// In bytes.
        code_page_size: u64 = code_page_size;
        /// For a sample from a processor trace, the kind of branch.
        branch_flags: BranchFlags = branch_flags;
        /// For a sample from a processor trace, the bytes of the instruction at [`ip`](Self::ip).
        instruction: &'a [u8] = instruction, instruction_size;
    }
}

impl Sample<'_> {
    /// The frame of [`ip`](Self::ip).
    #[inline]
    pub fn frame(&self, host: &Host) -> FrameId {
        service!(host, sample_frame(self.raw))
    }

    /// The frame of any address, in the sample's process and at its time.
    #[inline]
    pub fn frame_at(&self, host: &Host, address: u64) -> FrameId {
        service!(host, address_frame(self.raw, address))
    }

    /// The function in which the sample was taken.
    #[inline]
    pub fn symbol(&self, host: &Host) -> SymbolId {
        host.frame_symbol(self.frame(host))
    }

    /// The module in which the sample was taken.
    #[inline]
    pub fn module(&self, host: &Host) -> ModuleId {
        host.frame(self.frame(host)).module()
    }

    /// The call stack, from the call chain, stack copy or branch stack; without any, [`ip`](Self::ip) alone.
    #[inline]
    pub fn stack(&self, host: &Host) -> StackId {
        service!(host, sample_stack(self.raw))
    }

    /// The run-time address of each frame of its [`stack`](Self::stack) in a view. `None` before ABI 1.1.
    pub fn addresses(&self, host: &Host, view: crate::View) -> Option<Vec<u64>> {
        let count = host.stack_frames(self.stack(host), view).len();
        // SAFETY: the host is read only as far as its size, and gives an address for each frame, or NULL on a misuse.
        unsafe {
            let first = later!(host.raw(), sample_addresses)?(host.raw(), self.raw, view.0);
            Some(if first.is_null() { Vec::new() } else { std::slice::from_raw_parts(first, count).to_vec() })
        }
    }
}
