//! Runs the plugin through the real host, on a recording that is built here.

use perfhost::testing::{this_plugin, TestRecording, TestSample};

#[test]
fn counts_only_what_no_thread_freed() {
    let mut recording = TestRecording::new();
    recording.comm(10, 10, "app");
    for (stack, address, bytes) in [("open;brief", 0x1000_u64, 32_u64), ("open;keep", 0x2000, 64)] {
        let sample = TestSample::new("kmem:kmalloc").tid(10).stack(stack);
        recording.sample(sample.field("ptr", address).field("bytes_alloc", bytes));
    }
    recording.sample(TestSample::new("kmem:kfree").tid(20).field("ptr", 0x1000_u64));

    recording.run(this_plugin(), &[]).expect("app;open;keep 64\n");
}
