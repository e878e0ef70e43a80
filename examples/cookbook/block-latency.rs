//! The latency of block I/O, by device and kind of request, with a histogram.
//!
//! Record with `perf record -a -e block:block_rq_issue,block:block_rq_complete sleep 10`.

use perfhost::{Aggregate, Call, Column, Host, Plugin, PluginFlags, Result, Setup, Text, TextKey};

#[derive(Default)]
struct BlockLatency(Aggregate<(u32, u32, TextKey), Option<u64>>);

impl Plugin for BlockLatency {
    const NAME: &'static str = "block-latency";
    const SUMMARY: &'static str = "The latency of block I/O";
    const FLAGS: PluginFlags = PluginFlags::AGGREGATES;

    fn configure(&mut self, host: &Setup<'_>) -> Result {
        self.0 = Aggregate::new(host, "requests", &["major", "minor", "kind"], &Column::DURATIONS)?;
        host.request_record_argument("--all-cpus")
    }
}

perfhost::handlers! {
    impl BlockLatency {
        // A request completes in an interrupt, whichever thread is running.
        #[between("block:block_rq_issue", "block:block_rq_complete", key = "dev,sector")]
        fn request(&mut self, host: &Host, call: &Call<'_>, dev: u32, rwbs: &Text) -> Result {
            if call.sample().is_some() {
                self.0.add(host, (dev >> 20, dev & 0xfffff, host.text_key(rwbs.as_bytes())), call.duration());
            }
            Ok(())
        }
    }
}

perfhost::export!(BlockLatency);
