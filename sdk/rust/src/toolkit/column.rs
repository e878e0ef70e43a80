//! The columns of an aggregate that are not its key.

use crate::sys;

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
        Self { kind, name, of: None, unit: Unit::None, flags: 0, percentile: 0.0 }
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

    pub(crate) fn takes_value(&self) -> bool {
        let statistic = (sys::PH_COLUMN_SUM..=sys::PH_COLUMN_HISTOGRAM).contains(&self.kind);
        statistic && self.of.is_none() || self.kind == sys::PH_COLUMN_AT_MAXIMUM
    }
}
