//! Runs the plugin through the real host, on a recording that is built here.

use perfhost::testing::{this_plugin, TestRecording, TestSample};

#[test]
fn sums_what_succeeded() {
    let mut recording = TestRecording::new();
    recording.comm(10, 10, "app");
    for (event, result) in
        [("syscalls:sys_exit_read", 100_i64), ("syscalls:sys_exit_read", -4), ("syscalls:sys_exit_write", 7)]
    {
        recording.sample(TestSample::new(event).tid(10).field("ret", result));
    }

    recording.run(this_plugin(), &["--format", "csv"]).expect("process,read,written,calls\napp:10,100,7,3\n");
}
