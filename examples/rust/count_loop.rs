//! A plain program, with no host, that counts events around a loop of its own: `count-loop [EVENTS]`.
#![forbid(unsafe_code)]

use perfhost::{CountFlags, Counters, Reading, Result};

const LIMIT: u32 = 1_000_000;

fn primes_below(limit: u32) -> usize {
    (2..limit).filter(|number| (2..).take_while(|by| by * by <= *number).all(|by| number % by != 0)).count()
}

fn main() -> Result {
    let events = std::env::args().nth(1).unwrap_or_else(|| "cpu-clock,task-clock".into());
    let mut counters = Counters::new()?;
    counters.add_events(&events)?.open(CountFlags::NONE)?;

    counters.enable()?;
    eprintln!("{} primes below {LIMIT}", primes_below(LIMIT));
    counters.disable()?;

    for Reading { event, count, .. } in counters.readings()? {
        println!("For {event} val: {} enable: {} run: {}", count.value, count.time_enabled, count.time_running);
    }
    Ok(())
}
