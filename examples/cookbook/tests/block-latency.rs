//! Runs the plugin through the real host, on a recording that is built here.

use perfhost::testing::{this_plugin, TestRecording, TestSample};

#[test]
fn pairs_a_request_across_threads() {
    let mut recording = TestRecording::new();
    recording.comm(10, 10, "app");
    for (event, tid, time) in [("block:block_rq_issue", 10, 1_000_000), ("block:block_rq_complete", 0, 3_000_000)] {
        let sample = TestSample::new(event).tid(tid).time(time);
        recording.sample(sample.field("dev", 8_u32 << 20).field("sector", 64_u64).field("rwbs", "R"));
    }

    recording.run(this_plugin(), &["--format", "csv"]).expect(concat!(
        "major,minor,kind,count,total_ms,mean_us,p50_us,p99_us,max_us\n",
        "8,0,R,1,2.000,2000.000,2000.000,2000.000,2000.000\n"
    ));
}
