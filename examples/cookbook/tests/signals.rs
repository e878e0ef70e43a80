//! Runs the plugin through the real host, on a recording that is built here.

use perfhost::testing::{this_plugin, TestRecording, TestSample};

#[test]
fn names_the_signal() {
    let mut recording = TestRecording::new();
    recording.comm(10, 10, "app");
    recording.sample(TestSample::new("signal:signal_generate").tid(10).field("sig", 15_i32).field("comm", "worker"));

    recording.run(this_plugin(), &["--format", "csv"]).expect("sender,receiver,signal,count\napp,worker,SIGTERM,1\n");
}
