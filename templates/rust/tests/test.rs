//! Runs the plugin through the real host, on a recording that is built here.

use perfhost::testing::{this_plugin, TestRecording};

#[test]
fn prints_each_record() {
    let mut recording = TestRecording::new();
    recording.comm(10, 10, "app");

    recording.run(this_plugin(), &[]).expect(concat!(
        "file header: size 104, data size 56, data offset 256\n",
        "event header: type 3, misc 0x0002, size 56\n",
        "  0000: 03 00 00 00 02 00 38 00 0a 00 00 00 0a 00 00 00\n",
        "  0010: 61 70 70 00 00 00 00 00 0a 00 00 00 0a 00 00 00\n",
        "  0020: e8 03 00 00 00 00 00 00 00 00 00 00 00 00 00 00\n",
        "  0030: 01 00 00 00 00 00 00 00\n",
        "1 records\n",
    ));
}
