//! Counts each event's samples, as dispatch.c does, so that the two differ only in how the SDK gets to the callback.

use perfhost::{EventId, Host, IdMap, Plugin, Result, Sample};

#[derive(Default)]
struct Dispatch(IdMap<EventId, u64>);

impl Plugin for Dispatch {
    const NAME: &'static str = "dispatch";
    const SUMMARY: &'static str = "Samples for each event";

    fn sample(&mut self, _host: &Host, sample: &Sample<'_>) -> Result {
        self.0[sample.event()] += 1;
        Ok(())
    }

    fn end(&mut self, host: &Host) -> Result {
        self.0.iter().try_for_each(|(event, count)| writeln!(host, "{count} {}", host.event(event).name()))
    }
}

perfhost::export!(Dispatch);
