//! System calls that failed, by program, call and error.
//!
//! Record with `perf record -e raw_syscalls:sys_exit COMMAND`.

use perfhost::{Aggregate, Call, Column, CommId, Errno, Host, Plugin, PluginFlags, Result, Setup, TextKey};

#[derive(Default)]
struct FailedSyscalls(Aggregate<(CommId, TextKey, Option<Errno>)>);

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
        #[syscall("*", failed_only, result_only)]
        fn fail(&mut self, host: &Host, call: &Call<'_>) -> Result {
            self.0.add(host, (call.comm(), call.key(), call.error()), ());
            Ok(())
        }
    }
}

perfhost::export!(FailedSyscalls);
