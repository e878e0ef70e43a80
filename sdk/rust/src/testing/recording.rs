//! Building a recording in code. This only describes the records: perfhost checks them when it writes the files.

use super::records::Words;
use super::{TestLoss, TestMapping, TestSample, TestSwitch};

/// A recording that a test builds. Each record is a microsecond after the one before, unless it says otherwise.
#[derive(Clone, Debug, Default)]
pub struct TestRecording {
    pub(super) words: Words,
}

impl TestRecording {
    /// The empty recording.
    pub fn new() -> Self {
        Self::default()
    }

    /// As `uname -m` prints it; by default `x86_64`, on every machine. It decides the names of system calls.
    pub fn arch(&mut self, arch: &str) -> &mut Self {
        self.record("recording", Words::default().with("arch", arch))
    }

    /// Adds a sample.
    pub fn sample(&mut self, sample: TestSample) -> &mut Self {
        self.record("sample", sample.words.then(sample.parts))
    }

    /// A thread takes a name.
    pub fn comm(&mut self, pid: i32, tid: i32, name: &str) -> &mut Self {
        self.record("comm", task(pid, tid).with("name", name))
    }

    /// A process calls exec: it takes a name, and loses its mappings.
    pub fn exec(&mut self, pid: i32, name: &str) -> &mut Self {
        self.record("exec", Words::default().with("pid", pid).with("name", name))
    }

    /// The process `parent` starts a thread: one of its own if that is `pid`, or else a new process.
    pub fn fork(&mut self, pid: i32, tid: i32, parent: i32) -> &mut Self {
        self.record("fork", task(pid, tid).with("parent", parent))
    }

    /// A thread ends.
    pub fn exit(&mut self, pid: i32, tid: i32) -> &mut Self {
        self.record("exit", task(pid, tid))
    }

    /// A process maps a file or memory.
    pub fn mapping(&mut self, mapping: TestMapping) -> &mut Self {
        self.record("mapping", mapping.words)
    }

    /// A CPU goes from one thread to the next.
    pub fn switch(&mut self, switch: TestSwitch) -> &mut Self {
        self.record("switch", switch.words)
    }

    /// The kernel lost records.
    pub fn loss(&mut self, loss: TestLoss) -> &mut Self {
        self.record("loss", loss.words)
    }

    /// The kernel lost `count` records, on CPU 0.
    pub fn lost(&mut self, count: u64) -> &mut Self {
        self.loss(TestLoss::new(count))
    }

    fn record(&mut self, kind: &str, members: Words) -> &mut Self {
        self.words = std::mem::take(&mut self.words).entry(kind, members);
        self
    }
}

fn task(pid: i32, tid: i32) -> Words {
    Words::default().with("pid", pid).with("tid", tid)
}
