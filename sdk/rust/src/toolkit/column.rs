//! The columns of an aggregate.

use crate::{sys, KeyPart};

/// How a column prints. Times are always added in nanoseconds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[repr(u32)]
pub enum Unit {
    /// A plain number.
    None = sys::PH_UNIT_NONE,
    /// Like `1.25ms` in text, and plain in CSV and JSON.
    Nanoseconds = sys::PH_UNIT_NANOSECONDS,
    /// Like `4K` in text, and plain in CSV and JSON.
    Bytes = sys::PH_UNIT_BYTES,
    /// With three decimals.
    Microseconds = sys::PH_UNIT_MICROSECONDS,
    /// With three decimals.
    Milliseconds = sys::PH_UNIT_MILLISECONDS,
    /// With six decimals, as perf prints the time of a sample.
    Seconds = sys::PH_UNIT_SECONDS,
    /// Followed by `%` in text.
    Percent = sys::PH_UNIT_PERCENT,
}

/// A column of an [`Aggregate`](crate::Aggregate). A statistic takes the next of the values that are added, unless it
/// is [`of`](Self::of) another column. It is blank in a row that got no value.
#[derive(Clone, Copy, Debug)]
pub struct Column<'a> {
    pub(crate) kind: u32,
    pub(crate) name: &'a str,
    pub(crate) of: Option<&'a str>,
    pub(crate) unit: Unit,
    pub(crate) flags: u32,
    pub(crate) percentile: f64,
    pub(crate) bounds: &'a [i64],
}

macro_rules! plain_columns {
    ($($(#[$about:meta])* $function:ident = $kind:ident;)*) => {$(
        $(#[$about])*
        pub const fn $function(name: &'a str) -> Self {
            Self::new(sys::$kind, name)
        }
    )*};
}

impl<'a> Column<'a> {
    /// The usual columns for one value of nanoseconds: `count`, `total_ms`, `mean_us`, `p50_us`, `p99_us`, `max_us` and
    /// `histogram_us`.
    pub const DURATIONS: [Self; 7] = [
        Self::count("count"),
        Self::sum("total_ms").unit(Unit::Milliseconds),
        Self::mean("mean_us").of("total_ms").unit(Unit::Microseconds),
        Self::percentile(50.0, "p50_us").of("total_ms").unit(Unit::Microseconds),
        Self::percentile(99.0, "p99_us").of("total_ms").unit(Unit::Microseconds),
        Self::maximum("max_us").of("total_ms").unit(Unit::Microseconds),
        Self::histogram("histogram_us").of("total_ms").unit(Unit::Microseconds),
    ];

    pub(crate) const fn new(kind: u32, name: &'a str) -> Self {
        Self { kind, name, of: None, unit: Unit::None, flags: 0, percentile: 0.0, bounds: &[] }
    }

    plain_columns! {
        /// The number of additions; [`of`](Self::of) a column, of those that had a value. It takes no value.
        count = PH_COLUMN_COUNT;
        /// It stops at the limits of 64 bits.
        sum = PH_COLUMN_SUM;
        /// The smallest value.
        minimum = PH_COLUMN_MINIMUM;
        /// The largest value.
        maximum = PH_COLUMN_MAXIMUM;
        /// The arithmetic mean.
        mean = PH_COLUMN_MEAN;
        /// Counts by powers of two: drawn in text, an array in JSON, and absent from CSV.
        histogram = PH_COLUMN_HISTOGRAM;
        /// It takes a value, and shows the one that came with the largest of the column that it is [`of`](Self::of).
        at_maximum = PH_COLUMN_AT_MAXIMUM;
        /// The percentage that the count or sum that it is [`of`](Self::of) has of its total. It takes no value.
        share = PH_COLUMN_SHARE;
        /// What [`Row::set`](crate::Row::set) gives it. It takes no value, and is not saved.
        computed = PH_COLUMN_COMPUTED;
        /// One column divided by another, as in `.of("instructions:cycles")`. It takes no value. Since ABI 1.2.
        ratio = PH_COLUMN_RATIO;
        /// The count or sum that it is [`of`](Self::of), for each second that the result covers. It takes no value.
        /// Since ABI 1.2.
        rate = PH_COLUMN_RATE;
        /// The periods of the samples during which something is added, for the event that it is [`of`](Self::of), or
        /// else that of its own name. It takes no value. Since ABI 1.2.
        event_sum = PH_COLUMN_EVENT_SUM;
    }

    /// A histogram whose buckets start at these bounds, which ascend. One more has the values below the first. Since
    /// ABI 1.2.
    pub const fn buckets(name: &'a str, bounds: &'a [i64]) -> Self {
        Self { bounds, ..Self::new(sys::PH_COLUMN_BUCKETS, name) }
    }

    /// A part of the key, for [`Aggregate::with_columns`](crate::Aggregate::with_columns) and
    /// [`Aggregate::dynamic`](crate::Aggregate::dynamic).
    pub fn key<T: KeyPart>(name: &'a str) -> Self {
        Self::new(T::KIND, name).unit(T::UNIT)
    }

    /// A value that occurred, never below the exact percentile by nearest rank and at most 0.4% above it.
    pub const fn percentile(percent: f64, name: &'a str) -> Self {
        Self { percentile: percent, ..Self::new(sys::PH_COLUMN_PERCENTILE, name) }
    }

    /// Describes the values of another column.
    #[must_use]
    pub const fn of(self, column: &'a str) -> Self {
        Self { of: Some(column), ..self }
    }

    /// Sets how it prints.
    #[must_use]
    pub const fn unit(self, unit: Unit) -> Self {
        Self { unit, ..self }
    }

    /// It is not printed, but can be sorted by and read.
    #[must_use]
    pub const fn hidden(self) -> Self {
        Self { flags: self.flags | sys::PH_COLUMN_HIDDEN, ..self }
    }

    /// Its values are `i64`. Only an [`Aggregate::dynamic`](crate::Aggregate::dynamic) needs to be told.
    #[must_use]
    pub const fn signed(self) -> Self {
        Self { flags: self.flags | sys::PH_COLUMN_SIGNED, ..self }
    }

    pub(crate) fn is_key(&self) -> bool {
        self.kind < sys::PH_COLUMN_COUNT
    }

    pub(crate) fn takes_value(&self) -> bool {
        let statistic = matches!(self.kind, sys::PH_COLUMN_SUM..=sys::PH_COLUMN_HISTOGRAM | sys::PH_COLUMN_BUCKETS);
        statistic && self.of.is_none() || self.kind == sys::PH_COLUMN_AT_MAXIMUM
    }
}
