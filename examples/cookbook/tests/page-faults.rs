//! Runs the plugin through the real host, on a recording that is built here.

use perfhost::testing::{this_plugin, TestRecording, TestSample};

#[test]
fn sums_the_faults_of_a_stack() {
    let mut recording = TestRecording::new();
    recording.comm(10, 10, "app");
    for event in ["page-faults", "page-faults", "cpu-clock"] {
        recording.sample(TestSample::new(event).tid(10).stack("main;fill").period(3));
    }

    recording.run(this_plugin(), &[]).expect("app;main;fill 6\n");
}
