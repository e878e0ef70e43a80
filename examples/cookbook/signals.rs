//! Signals, by sender, receiver and signal.
//!
//! Record with `perf record -a -e signal:signal_generate sleep 10`.

use perfhost::{Aggregate, Column, CommId, Host, Plugin, PluginFlags, Result, Sample, Setup, Signal, Text, TextKey};

#[derive(Default)]
struct Signals(Aggregate<(CommId, TextKey, Signal)>);

impl Plugin for Signals {
    const NAME: &'static str = "signals";
    const SUMMARY: &'static str = "Who signals whom";
    const FLAGS: PluginFlags = PluginFlags::AGGREGATES;

    fn configure(&mut self, host: &Setup<'_>) -> Result {
        self.0 = Aggregate::new(host, "signals", &["sender", "receiver", "signal"], &[Column::count("count")])?;
        Ok(())
    }
}

perfhost::handlers! {
    impl Signals {
        #[event("signal:signal_generate")]
        fn generate(&mut self, host: &Host, sample: &Sample<'_>, sig: i32, comm: &Text) -> Result {
            self.0.add(host, (sample.comm(), host.text_key(comm.as_bytes()), Signal(sig)), ());
            Ok(())
        }
    }
}

perfhost::export!(Signals);
