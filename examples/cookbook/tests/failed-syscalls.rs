//! Runs the plugin through the real host, on a recording that is built here.

use perfhost::testing::{this_plugin, TestRecording, TestSample};

#[test]
fn counts_only_failures() {
    let mut recording = TestRecording::new();
    recording.comm(10, 10, "app");
    recording.arch("x86_64");
    for result in [-2_i64, 0] {
        recording.sample(TestSample::new("raw_syscalls:sys_exit").tid(10).field("id", 0_i64).field("ret", result));
    }

    recording.run(this_plugin(), &["--format", "csv"]).expect("comm,syscall,error,count\napp,read,ENOENT,1\n");
}
