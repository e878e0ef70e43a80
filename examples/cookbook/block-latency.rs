//! The latency of block I/O, by device and kind of request, with a histogram.
//!
//! Record with `perf record -a -e block:block_rq_issue,block:block_rq_complete sleep 10`.

use perfhost::{Aggregate, Column, Host, Plugin, PluginFlags, Result, Sample, Setup, SpanFlags, Spans, Text, TextKey};

#[derive(Default)]
struct BlockLatency {
    requests: Spans,
    table: Aggregate<(u32, u32, TextKey), Option<u64>>,
}

impl Plugin for BlockLatency {
    const NAME: &'static str = "block-latency";
    const SUMMARY: &'static str = "The latency of block I/O";
    const FLAGS: PluginFlags = PluginFlags::AGGREGATES;

    fn configure(&mut self, host: &Setup<'_>) -> Result {
        // A request completes in an interrupt, whichever thread is running.
        self.requests = Spans::new(host, SpanFlags::ANY_THREAD | SpanFlags::DROP_UNFINISHED)?;
        self.table = Aggregate::new(host, "requests", &["major", "minor", "kind"], &Column::DURATIONS)?;
        host.request_record_argument("--all-cpus")
    }
}

fn request(device: u32, sector: u64) -> u64 {
    u64::from(device).wrapping_mul(0x9e37_79b9_7f4a_7c15) ^ sector
}

perfhost::handlers! {
    impl BlockLatency {
        #[event("block:block_rq_issue")]
        fn issue(&mut self, host: &Host, sample: &Sample<'_>, dev: u32, sector: u64) -> Result {
            self.requests.begin(host, sample, request(dev, sector), ());
            Ok(())
        }

        #[event("block:block_rq_complete")]
        fn complete(&mut self, host: &Host, sample: &Sample<'_>, dev: u32, sector: u64, rwbs: &Text) -> Result {
            if let Some(span) = self.requests.end(host, sample, request(dev, sector)) {
                self.table.add(host, (dev >> 20, dev & 0xfffff, host.text_key(rwbs.as_bytes())), span.duration);
            }
            Ok(())
        }
    }
}

perfhost::export!(BlockLatency);
