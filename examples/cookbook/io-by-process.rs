//! Bytes read and written, by process.
//!
//! Record with `perf record -e syscalls:sys_exit_read,syscalls:sys_exit_write COMMAND`.

use perfhost::{Aggregate, Column, Host, Plugin, PluginFlags, Process, Result, Sample, Setup, Unit};

#[derive(Default)]
struct IoByProcess(Aggregate<Process, (u64, u64)>);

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
        #[event("syscalls:sys_exit_read")]
        fn read(&mut self, host: &Host, sample: &Sample<'_>, ret: i64) -> Result {
            self.0.add(host, Process(sample.thread()), (ret.max(0).unsigned_abs(), 0));
            Ok(())
        }

        #[event("syscalls:sys_exit_write")]
        fn write(&mut self, host: &Host, sample: &Sample<'_>, ret: i64) -> Result {
            self.0.add(host, Process(sample.thread()), (0, ret.max(0).unsigned_abs()));
            Ok(())
        }
    }
}

perfhost::export!(IoByProcess);
