//! Bytes that kmalloc gave and kfree did not take back, by stack. With `-o kept.html` it is a flame graph.
//!
//! Record with `perf record -g -e kmem:kmalloc,kmem:kfree COMMAND`. Add `-a` to see the frees of other tasks.

use perfhost::{Host, Measure, Plugin, PluginFlags, Result, Sample, Setup, Span, SpanFlags, SpanStatus, Spans, Unit};

#[derive(Default)]
struct Outstanding {
    blocks: Spans<u64>,
    bytes: Measure,
}

impl Plugin for Outstanding {
    const NAME: &'static str = "kmalloc-outstanding";
    const SUMMARY: &'static str = "Kernel memory that was not freed, by stack";
    const FLAGS: PluginFlags = PluginFlags::PROFILES;

    fn configure(&mut self, host: &Setup<'_>) -> Result {
        self.blocks = Spans::new(host, SpanFlags::ANY_THREAD | SpanFlags::STACK)?;
        self.bytes = Measure::new(host, "outstanding", Unit::Bytes)?;
        self.blocks.on_unfinished(host, Self::keep)
    }
}

impl Outstanding {
    /// A block whose address was given out again has been freed, though we did not see it.
    fn keep(&mut self, host: &Host, block: Span<u64>) -> Result {
        if block.status != SpanStatus::NoEnd {
            self.bytes.add_to_span(host, &block, block.payload.unwrap_or(0));
        }
        Ok(())
    }
}

perfhost::handlers! {
    impl Outstanding {
        #[event("kmem:kmalloc")]
        fn allocate(&mut self, host: &Host, sample: &Sample<'_>, ptr: u64, bytes_alloc: u64) -> Result {
            self.blocks.begin(host, sample, ptr, bytes_alloc);
            Ok(())
        }

        #[event("kmem:kfree")]
        fn free(&mut self, host: &Host, sample: &Sample<'_>, ptr: u64) -> Result {
            self.blocks.cancel(host, sample, ptr);
            Ok(())
        }
    }
}

perfhost::export!(Outstanding);
