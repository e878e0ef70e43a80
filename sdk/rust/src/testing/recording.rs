//! Building a recording in code. It gives the same bytes as the C SDK's `perfhost/test/recording.h`.

use std::mem::size_of;

use super::{align, put_string};

const RECORD_MMAP: u32 = 1;
const RECORD_LOST: u32 = 2;
const RECORD_COMM: u32 = 3;
const RECORD_EXIT: u32 = 4;
const RECORD_FORK: u32 = 7;
const RECORD_SAMPLE: u32 = 9;
const MISC_USER: u16 = 2;
const CONTEXT_USER: i64 = -512;
const MICROSECOND: u64 = 1000;

const LOAD_ADDRESS: usize = 0x40_0000;
pub(super) const TEXT_OFFSET: usize = 128;
pub(super) const FUNCTION_SIZE: usize = 16;
pub(super) const PROGRAM: &str = "program";

/// The value of a tracepoint's field. It comes from an integer of the field's own type, an array of those, or a string.
#[derive(Clone, Debug)]
pub struct TestValue(Value);

#[derive(Clone, Debug)]
enum Value {
    Integers { bytes: Vec<u8>, size: usize, signed: bool, is_array: bool },
    String(String),
}

macro_rules! integers {
    ($($Integer:ty),*) => {$(
        impl From<$Integer> for TestValue {
            fn from(value: $Integer) -> Self {
                let bytes = value.to_ne_bytes().into();
                Self(Value::Integers { bytes, size: size_of::<$Integer>(), signed: <$Integer>::MIN != 0, is_array: false })
            }
        }

        impl<const COUNT: usize> From<[$Integer; COUNT]> for TestValue {
            fn from(values: [$Integer; COUNT]) -> Self {
                let bytes = values.iter().flat_map(|value| value.to_ne_bytes()).collect();
                Self(Value::Integers { bytes, size: size_of::<$Integer>(), signed: <$Integer>::MIN != 0, is_array: true })
            }
        }
    )*};
}

integers!(i8, u8, i16, u16, i32, u32, i64, u64);

impl From<&str> for TestValue {
    fn from(string: &str) -> Self {
        Self(Value::String(string.into()))
    }
}

/// A sample for a [`TestRecording`]. What it does not say takes the value that the method names, or 0.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct TestSample {
    event: String,
    pid: Option<i32>,
    tid: Option<i32>,
    cpu: u32,
    time: Option<u64>,
    period: u64,
    addr: u64,
    stack: String,
    fields: Vec<(String, Value)>,
}

impl TestSample {
    /// A name with a colon, such as `sched:sched_switch`, is a tracepoint.
    pub fn new(event: &str) -> Self {
        Self { event: event.into(), period: 1, ..Self::default() }
    }

    /// The process: the tid, or 1.
    pub fn pid(self, pid: i32) -> Self {
        Self { pid: Some(pid), ..self }
    }

    /// The thread: the pid.
    pub fn tid(self, tid: i32) -> Self {
        Self { tid: Some(tid), ..self }
    }

    /// The CPU.
    pub fn cpu(self, cpu: u32) -> Self {
        Self { cpu, ..self }
    }

    /// In nanoseconds: a microsecond after the record before.
    pub fn time(self, time: u64) -> Self {
        Self { time: Some(time), ..self }
    }

    /// How many events it stands for: 1.
    pub fn period(self, period: u64) -> Self {
        Self { period, ..self }
    }

    /// The data address.
    pub fn addr(self, addr: u64) -> Self {
        Self { addr, ..self }
    }

    /// Function names from the root to the leaf, with `;` between them. They lie in the module `program`.
    pub fn stack(self, stack: &str) -> Self {
        Self { stack: stack.into(), ..self }
    }

    /// Adds a field. A tracepoint's first sample gives its format, so the others must have the same fields.
    pub fn field(mut self, name: &str, value: impl Into<TestValue>) -> Self {
        self.fields.push((name.into(), value.into().0));
        self
    }

    /// Adds the fields to a payload that has the common ones, and describes them as tracefs does. Strings come last,
    /// and a word in their place points there.
    fn lay_out(&self, payload: &mut Vec<u8>) -> String {
        let (mut format, mut conversions, mut arguments, mut strings) = (String::new(), vec![], String::new(), vec![]);
        for (name, value) in &self.fields {
            let (declaration, bytes, signed) = match value {
                Value::String(string) => {
                    align(payload, 4);
                    strings.push((payload.len(), string));
                    conversions.push(format!("{name}=%s"));
                    arguments += &format!(", __get_str({name})");
                    (format!("__data_loc char[] {name}"), &[0; 4][..], false)
                }
                Value::Integers { bytes, size, signed, is_array } => {
                    align(payload, *size);
                    let mut declaration = format!("{}{} {name}", if *signed { 's' } else { 'u' }, 8 * size);
                    if *is_array {
                        declaration += &format!("[{}]", bytes.len() / size);
                    } else {
                        let length = ["hh", "h", "", "ll"][size.trailing_zeros() as usize];
                        conversions.push(format!("{name}=%{length}{}", if *signed { 'd' } else { 'u' }));
                        arguments += &format!(", REC->{name}");
                    }
                    (declaration, &bytes[..], *signed)
                }
            };
            let (offset, size, signed) = (payload.len(), bytes.len(), u8::from(signed));
            format += &format!("\tfield:{declaration};\toffset:{offset};\tsize:{size};\tsigned:{signed};\n");
            payload.extend(bytes);
        }
        for (place, string) in strings {
            let location = ((string.len() + 1) << 16 | payload.len()) as u32;
            payload[place..][..4].copy_from_slice(&location.to_ne_bytes());
            put_string(payload, string);
        }
        format!("{format}\nprint fmt: \"{}\"{arguments}", conversions.join(" "))
    }
}

#[derive(Clone, Debug)]
pub(super) struct Event {
    pub name: String,
    /// A tracepoint's own fields, as tracefs describes them.
    pub format: Option<String>,
}

/// A recording that a test builds. Each record is a microsecond after the one before, unless it says otherwise.
#[derive(Clone, Debug, Default)]
pub struct TestRecording {
    pub(super) arch: Option<String>,
    pub(super) events: Vec<Event>,
    pub(super) records: Vec<u8>,
    pub(super) functions: Vec<String>,
    pub(super) last_cpu: u32,
    time: u64,
    /// The process that last mapped the program, and when.
    mapped: Option<(i32, u64)>,
}

impl TestRecording {
    /// The empty recording.
    pub fn new() -> Self {
        Self::default()
    }

    /// As `uname -m` prints it; by default `x86_64`, on every machine. It decides the names of system calls.
    pub fn arch(&mut self, arch: &str) -> &mut Self {
        self.arch = Some(arch.into());
        self
    }

    /// Adds a sample.
    #[track_caller]
    pub fn sample(&mut self, sample: TestSample) -> &mut Self {
        let pid = sample.pid.or(sample.tid).unwrap_or(1);
        let tid = sample.tid.unwrap_or(pid);
        self.time = sample.time.unwrap_or(self.time + MICROSECOND);
        self.last_cpu = self.last_cpu.max(sample.cpu);

        let (mut body, mut payload) = (Vec::new(), Vec::new());
        let format = sample.event.contains(':').then(|| {
            put!(payload, i32: 0, tid);
            sample.lay_out(&mut payload)
        });
        assert!(
            format.is_some() || sample.fields.is_empty(),
            "{} has fields, so name it as a tracepoint: system:name",
            sample.event
        );
        let id = self.event_id(&sample.event, format);
        let chain: Vec<_> =
            sample.stack.rsplit(';').filter(|name| !name.is_empty()).map(|name| self.address(name)).collect();
        if !chain.is_empty() {
            self.map_program(pid);
        }

        put!(body, u64: id, chain.first().copied().unwrap_or(0));
        put!(body, i32: pid, tid);
        put!(body, u64: self.time, sample.addr);
        put!(body, u32: sample.cpu, 0);
        put!(body, u64: sample.period, chain.len() + usize::from(!chain.is_empty()));
        if !chain.is_empty() {
            put!(body, i64: CONTEXT_USER);
        }
        chain.iter().for_each(|&address| put!(body, u64: address));
        if !payload.is_empty() {
            payload[..2].copy_from_slice(&(id as u16).to_ne_bytes());
            put!(body, u32: ((payload.len() + 4 + 7) & !7) - 4);
            body.extend(payload);
            align(&mut body, 8);
        }
        self.record(RECORD_SAMPLE, body)
    }

    /// A thread takes a name.
    pub fn comm(&mut self, pid: i32, tid: i32, name: &str) -> &mut Self {
        let mut body = Vec::new();
        self.time += MICROSECOND;
        put!(body, i32: pid, tid);
        put_string(&mut body, name);
        self.side_band(RECORD_COMM, body, pid, tid)
    }

    /// The process `parent` starts a thread: one of its own if that is `pid`, or else a new process.
    pub fn fork(&mut self, pid: i32, tid: i32, parent: i32) -> &mut Self {
        self.task(RECORD_FORK, pid, tid, parent)
    }

    /// A thread ends.
    pub fn exit(&mut self, pid: i32, tid: i32) -> &mut Self {
        self.task(RECORD_EXIT, pid, tid, pid)
    }

    /// The kernel lost `count` records, on CPU 0.
    pub fn lost(&mut self, count: u64) -> &mut Self {
        let mut body = Vec::new();
        self.time += MICROSECOND;
        put!(body, u64: 1, count);
        self.side_band(RECORD_LOST, body, 0, 0)
    }

    fn task(&mut self, kind: u32, pid: i32, tid: i32, parent: i32) -> &mut Self {
        let mut body = Vec::new();
        self.time += MICROSECOND;
        self.mapped = None;
        put!(body, i32: pid, parent, tid, parent);
        put!(body, u64: self.time);
        self.side_band(kind, body, pid, tid)
    }

    fn map_program(&mut self, pid: i32) {
        if matches!(self.mapped, Some((mapper, time)) if mapper == pid && time <= self.time) {
            return;
        }
        self.mapped = Some((pid, self.time));
        let mut body = Vec::new();
        put!(body, i32: pid, pid);
        put!(body, u64: LOAD_ADDRESS, 1 << 30, 0);
        put_string(&mut body, &format!("/{PROGRAM}"));
        self.side_band(RECORD_MMAP, body, pid, pid);
    }

    /// A record that is no sample ends with its thread, its time, its CPU and the first event's id.
    fn side_band(&mut self, kind: u32, mut body: Vec<u8>, pid: i32, tid: i32) -> &mut Self {
        align(&mut body, 8);
        put!(body, i32: pid, tid);
        put!(body, u64: self.time, 0, 1);
        self.record(kind, body)
    }

    #[track_caller]
    fn record(&mut self, kind: u32, body: Vec<u8>) -> &mut Self {
        let size = 8 + body.len();
        assert!(size <= u16::MAX.into(), "a record has {size} bytes, and perf's limit is 65535");
        put!(self.records, u32: kind);
        put!(self.records, u16: MISC_USER, size);
        self.records.extend(body);
        self
    }

    /// The id of an event, from 1 up. It is added if it is new.
    #[track_caller]
    fn event_id(&mut self, name: &str, format: Option<String>) -> usize {
        if let Some(index) = self.events.iter().position(|event| event.name == name) {
            let same = self.events[index].format == format;
            assert!(same, "each sample of {name} must have the fields of the first, in their order and types");
            return index + 1;
        }
        self.events.push(Event { name: name.into(), format });
        self.events.len()
    }

    /// The middle of a function, which is added if it is new.
    fn address(&mut self, name: &str) -> usize {
        let index = self.functions.iter().position(|known| known == name).unwrap_or_else(|| {
            self.functions.push(name.into());
            self.functions.len() - 1
        });
        LOAD_ADDRESS + TEXT_OFFSET + index * FUNCTION_SIZE + FUNCTION_SIZE / 2
    }
}
