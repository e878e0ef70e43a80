//! Page faults by stack. With `-o faults.html` it is a flame graph.
//!
//! Record with `perf record -g -e page-faults/period=1/ COMMAND`.

use perfhost::{Host, Measure, Plugin, PluginFlags, Result, Sample, Setup, Unit};

#[derive(Default)]
struct PageFaults(Measure);

impl Plugin for PageFaults {
    const NAME: &'static str = "page-faults";
    const SUMMARY: &'static str = "Page faults by stack";
    const FLAGS: PluginFlags = PluginFlags::PROFILES;

    fn configure(&mut self, host: &Setup<'_>) -> Result {
        self.0 = Measure::new(host, "page faults", Unit::None)?;
        host.request_event("page-faults")
    }

    fn sample(&mut self, host: &Host, sample: &Sample<'_>) -> Result {
        if host.event(sample.event()).name().as_bytes().starts_with(b"page-faults") {
            self.0.add(host, sample, sample.period());
        }
        Ok(())
    }
}

perfhost::export!(PageFaults);
