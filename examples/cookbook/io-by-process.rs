//! Bytes read and written, by process.
//!
//! Record with `perf record -e raw_syscalls:sys_exit COMMAND`.

use perfhost::{Aggregate, Call, Column, Host, Plugin, PluginFlags, Process, Result, Setup, Unit};

#[derive(Default)]
struct IoByProcess(Aggregate<Process, (Option<u64>, Option<u64>)>);

impl Plugin for IoByProcess {
    const NAME: &'static str = "io-by-process";
    const SUMMARY: &'static str = "Bytes read and written, by process";
    const FLAGS: PluginFlags = PluginFlags::AGGREGATES;

    fn configure(&mut self, host: &Setup<'_>) -> Result {
        let columns =
            [Column::sum("read").unit(Unit::Bytes), Column::sum("written").unit(Unit::Bytes), Column::count("calls")];
        self.0 = Aggregate::new(host, "processes", &["process"], &columns)?;
        Ok(())
    }
}

perfhost::handlers! {
    impl IoByProcess {
        #[syscall("%io", result_only)]
        fn transfer(&mut self, host: &Host, call: &Call<'_>) -> Result {
            self.0.add(host, Process(call.thread()), (call.bytes_read(), call.bytes_written()));
            Ok(())
        }
    }
}

perfhost::export!(IoByProcess);
