//! The hottest functions of each event: what they took themselves, and with all that they called.
#![forbid(unsafe_code)]

use std::cmp::Reverse;
use std::ops::AddAssign;

use perfhost::{
    EventId, Fields, Host, IdMap, Merge, Opt, OptionSpec, Plugin, PluginFlags, Result, Sample, Setup, StackId, State,
    StateReader, StateWriter, Text, Totals,
};

perfhost::choices! {
    enum Order { Own = "self", Total = "total" }
}

const TOP: Opt<usize> = Opt::new("top", "Show N functions for each event").letter('n').default("20");
const SORT: Opt<Order> = Opt::new("sort", "The column to sort by").default("self");

#[derive(Clone, Copy)]
struct Cost {
    own: u64,
    total: u64,
}

impl AddAssign for Cost {
    fn add_assign(&mut self, other: Self) {
        self.own += other.own;
        self.total += other.total;
    }
}

impl State for Cost {
    fn write(&self, to: &mut StateWriter<'_>) -> Result {
        to.write(&(self.own, self.total))
    }

    fn read(from: &mut StateReader<'_>) -> Result<Self> {
        from.read().map(|(own, total)| Self { own, total })
    }
}

#[derive(Default)]
struct Hottest {
    top: usize,
    order: Order,
    /// All the work for a sample is one addition here. Names wait until the end.
    periods: IdMap<EventId, IdMap<StackId, u64>>,
    /// By the name of the event, then of the function.
    costs: Totals<Totals<Cost>>,
}

fn costs_by_function(host: &Host, periods: &IdMap<StackId, u64>) -> Totals<Cost> {
    let mut costs = Totals::new();
    for (stack, &period) in periods.iter() {
        let mut names: Vec<&Text> = host.frames(stack).map(|frame| host.frame_name(frame)).collect();
        if let Some(leaf) = names.first() {
            costs.add(leaf, Cost { own: period, total: 0 });
        }
        // A recursive function counts once for each stack.
        names.sort_unstable();
        names.dedup();
        costs.extend(names.into_iter().map(|name| (name, Cost { own: 0, total: period })));
    }
    costs
}

impl Hottest {
    fn name_functions(&mut self, host: &Host) {
        for (event, periods) in std::mem::take(&mut self.periods).iter() {
            self.costs.add(host.event(event).name(), costs_by_function(host, periods));
        }
    }

    fn print(&self, host: &Host, event: &Text, costs: &Totals<Cost>) -> Result {
        let whole: u64 = costs.iter().map(|(_, cost)| cost.own).sum();
        let percent = |part| 100.0 * part as f64 / whole as f64;
        let mut rows: Vec<_> = costs.iter().collect();
        rows.sort_by_key(|(_, cost)| match self.order {
            Order::Own => Reverse((cost.own, cost.total)),
            Order::Total => Reverse((cost.total, cost.own)),
        });
        writeln!(host, "{:>22} {:>22}  {}", "self", "total", event.line())?;
        for (name, &Cost { own, total }) in rows.into_iter().take(self.top) {
            writeln!(host, "{own:14} {:6.2}% {total:14} {:6.2}%  {}", percent(own), percent(total), name.line())?;
        }
        Ok(())
    }
}

impl Plugin for Hottest {
    const NAME: &'static str = "hottest";
    const SUMMARY: &'static str = "The hottest functions, self and total";
    const OPTIONS: &'static [OptionSpec] = &[TOP.spec(), SORT.spec()];
    const WANTS: Fields = Fields::CALLCHAIN;
    const FLAGS: PluginFlags = PluginFlags::USES_SYMBOLS;

    fn configure(&mut self, host: &Setup<'_>) -> Result {
        self.top = host.option(TOP)?;
        self.order = host.option(SORT)?;
        Ok(())
    }

    fn sample(&mut self, host: &Host, sample: &Sample<'_>) -> Result {
        self.periods[sample.event()][sample.stack(host)] += sample.period();
        Ok(())
    }

    fn end(&mut self, host: &Host) -> Result {
        self.name_functions(host);
        self.costs.iter().try_for_each(|(event, costs)| self.print(host, event, costs))
    }
}

impl Merge for Hottest {
    fn save(&mut self, host: &Host, state: &mut StateWriter<'_>) -> Result {
        self.name_functions(host);
        state.write(&self.costs)
    }

    fn merge(&mut self, _host: &Host, state: &mut StateReader<'_>) -> Result {
        self.costs += state.read()?;
        Ok(())
    }
}

perfhost::export!(Hottest);
