//! System calls that failed, by program, call and error.
//!
//! Record with `perf record -e raw_syscalls:sys_exit COMMAND`.

use perfhost::{Aggregate, Column, CommId, Errno, Host, Plugin, PluginFlags, Result, Sample, Setup, Syscall};

#[derive(Default)]
struct FailedSyscalls(Aggregate<(CommId, Syscall, Errno)>);

impl Plugin for FailedSyscalls {
    const NAME: &'static str = "failed-syscalls";
    const SUMMARY: &'static str = "System calls that failed";
    const FLAGS: PluginFlags = PluginFlags::AGGREGATES;

    fn configure(&mut self, host: &Setup<'_>) -> Result {
        self.0 = Aggregate::new(host, "failures", &["comm", "syscall", "error"], &[Column::count("count")])?;
        Ok(())
    }
}

perfhost::handlers! {
    impl FailedSyscalls {
        #[event("raw_syscalls:sys_exit")]
        fn leave(&mut self, host: &Host, sample: &Sample<'_>, id: i64, ret: i64) -> Result {
            // sigreturn leaves with the number -1, and with the result of the code that the signal interrupted.
            if let Some(error) = Errno::of(ret).filter(|_| id >= 0) {
                self.0.add(host, (sample.comm(), Syscall(id), error), ());
            }
            Ok(())
        }
    }
}

perfhost::export!(FailedSyscalls);
