//! The records of a [`TestRecording`](super::TestRecording). What one does not say takes the value that the method
//! names, or 0.

use std::fmt::Display;
use std::mem::size_of;

/// What the host reads: words that each end with a NUL. An entry is its kind, and then `KEY=VALUE` for each member.
#[derive(Clone, Debug, Default)]
pub(super) struct Words(pub String);

impl Words {
    /// A value ends at a NUL, as it would in a recording.
    pub fn with(self, key: &str, value: impl Display) -> Self {
        Self(self.0 + key + "=" + value.to_string().split('\0').next().unwrap_or("") + "\0")
    }

    pub fn then(self, more: Self) -> Self {
        Self(self.0 + &more.0)
    }

    pub fn entry(self, kind: &str, members: Self) -> Self {
        Self(self.0 + kind + "\0").then(members)
    }
}

/// A method for each member, which has the member's name. One without a type sets a flag.
macro_rules! members {
    ($($(#[$doc:meta])* $name:ident $(: $Type:ty)?;)*) => {$(members!(@one $(#[$doc])* $name $(: $Type)?);)*};
    (@one $(#[$doc:meta])* $name:ident: $Type:ty) => {
        $(#[$doc])*
        pub fn $name(mut self, $name: $Type) -> Self {
            self.words = self.words.with(stringify!($name), $name);
            self
        }
    };
    (@one $(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        pub fn $name(mut self) -> Self {
            self.words = self.words.with(stringify!($name), 1);
            self
        }
    };
}

/// The value of a tracepoint's field. It comes from an integer of the field's own type, an array of those, or a string.
#[derive(Clone, Debug)]
pub struct TestValue(Words);

impl TestValue {
    fn integers(bytes: impl Iterator<Item = u8>, size: usize, signed: bool, is_array: bool) -> Self {
        let digits = bytes.fold(String::new(), |digits, byte| digits + &format!("{byte:02x}"));
        let words = Words::default().with("bytes", digits).with("integer_size", size);
        Self(words.with("signed", u8::from(signed)).with("array", u8::from(is_array)))
    }
}

macro_rules! integers {
    ($($Integer:ty),*) => {$(
        impl From<$Integer> for TestValue {
            fn from(value: $Integer) -> Self {
                Self::integers(value.to_ne_bytes().into_iter(), size_of::<$Integer>(), <$Integer>::MIN != 0, false)
            }
        }

        impl<const COUNT: usize> From<[$Integer; COUNT]> for TestValue {
            fn from(values: [$Integer; COUNT]) -> Self {
                let bytes = values.iter().flat_map(|value| value.to_ne_bytes());
                Self::integers(bytes, size_of::<$Integer>(), <$Integer>::MIN != 0, true)
            }
        }
    )*};
}

integers!(i8, u8, i16, u16, i32, u32, i64, u64);

impl From<&str> for TestValue {
    fn from(string: &str) -> Self {
        Self(Words::default().with("string", string))
    }
}

/// A sample. What it does not say takes the value that the method names, or 0. An event records branches, weights,
/// data sources or cgroups if one of its samples gives them.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct TestSample {
    pub(super) words: Words,
    /// Its fields and branches.
    pub(super) parts: Words,
}

impl TestSample {
    /// A name with a colon, such as `sched:sched_switch`, is a tracepoint.
    pub fn new(event: &str) -> Self {
        Self { words: Words::default().with("event", event), ..Self::default() }
    }

    members! {
        /// The process: the tid, or 1.
        pid: i32;
        /// The thread: the pid.
        tid: i32;
        /// The CPU.
        cpu: u32;
        /// In nanoseconds: a microsecond after the record before.
        time: u64;
        /// How many events it stands for: 1.
        period: u64;
        /// The data address.
        addr: u64;
        /// Function names from the root to the leaf, with `;` between them. They lie in the module `program`, unless a
        /// [`TestMapping`] of the process has them.
        stack: &str;
        /// The kernel's functions, from its entry to the leaf. They follow the [`stack`](Self::stack).
        kernel_stack: &str;
        /// The address of a sample that has no stack.
        ip: u64;
        /// A variable of 4096 bytes in the program. The [`addr`](Self::addr) is then an offset in it.
        variable: &str;
        /// Such as a latency in cycles.
        weight: u64;
        /// The kernel's `perf_mem_data_src`.
        data_src: u64;
        /// A path: `/`.
        cgroup: &str;
    }

    /// Adds a field. A tracepoint's first sample gives its format, so the others must have the same fields.
    pub fn field(self, name: &str, value: impl Into<TestValue>) -> Self {
        Self { parts: self.parts.entry("field", value.into().0.with("name", name)), ..self }
    }

    /// Adds a taken branch. The latest comes first.
    pub fn branch(self, branch: TestBranch) -> Self {
        Self { parts: self.parts.entry("branch", branch.words), ..self }
    }
}

/// A taken branch of a [`TestSample`].
#[derive(Clone, Debug)]
#[must_use]
pub struct TestBranch {
    words: Words,
}

impl TestBranch {
    /// Between two functions, as a sample's [`stack`](TestSample::stack) names them.
    pub fn new(from: &str, to: &str) -> Self {
        Self { words: Words::default().with("from", from).with("to", to) }
    }

    members! {
        /// The CPU had not foreseen it.
        mispredicted;
        /// Since the branch before.
        cycles: u16;
    }
}

/// A process maps a file or memory.
#[derive(Clone, Debug)]
#[must_use]
pub struct TestMapping {
    pub(super) words: Words,
}

impl TestMapping {
    /// Memory without a file has the path `//anon`.
    pub fn new(path: &str) -> Self {
        Self { words: Words::default().with("path", path) }
    }

    members! {
        /// The process: 1.
        pid: i32;
        /// Its address: a place of its own. The program lies from `0x400000` to `0x40400000`.
        start: u64;
        /// In bytes: 1 MB.
        size: u64;
        /// Where in the file it starts.
        offset: u64;
        /// Names with `;` between them. The file is then made up, and has them for this process and its later children.
        functions: &str;
        /// It is not executable.
        data;
    }
}

/// A CPU goes from one thread to the next, as `perf record -a --switch-events` tells it.
#[derive(Clone, Debug)]
#[must_use]
pub struct TestSwitch {
    pub(super) words: Words,
}

impl TestSwitch {
    /// A tid of 0 is the idle task.
    pub fn new(tid: i32, next_tid: i32) -> Self {
        Self { words: Words::default().with("tid", tid).with("next_tid", next_tid) }
    }

    members! {
        /// The process that leaves: the tid.
        pid: i32;
        /// The process that comes: the next tid.
        next_pid: i32;
        /// The thread that leaves could have run on.
        preempted;
        /// The CPU.
        cpu: u32;
        /// In nanoseconds: a microsecond after the record before.
        time: u64;
    }
}

/// The kernel lost records.
#[derive(Clone, Debug)]
#[must_use]
pub struct TestLoss {
    pub(super) words: Words,
}

impl TestLoss {
    /// Of this many records.
    pub fn new(count: u64) -> Self {
        Self { words: Words::default().with("count", count) }
    }

    members! {
        /// The CPU.
        cpu: u32;
        /// In nanoseconds: a microsecond after the record before.
        time: u64;
        /// The event that reports it: the first.
        event: &str;
    }
}
