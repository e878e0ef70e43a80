//! Aggregates: a row for each distinct key, with statistics of the values added under it.

use std::ffi::CString;
use std::fmt;
use std::marker::PhantomData;
use std::sync::atomic::{AtomicPtr, Ordering};

use super::inputs::MOST_PARTS;
use super::table;
use crate::sys::{self, ph_aggregates_api};
use crate::text::c_string;
use crate::view::FromAbi;
use crate::{Column, Error, Extension, Host, Input, Key, KeyPart, Result, Text, TextKey, Unit, Values};

// SAFETY: it is the mirror of that table.
unsafe impl Extension for ph_aggregates_api {
    const NAME: &'static str = sys::PH_EXTENSION_AGGREGATES;
    const GROWS: bool = true;
}

/// A table with a row for each distinct `K`, and statistics of the `V`s added under it. It is a handle to what the host
/// keeps, sorts, prints, saves and merges for a plugin with [`PluginFlags::AGGREGATES`](crate::PluginFlags::AGGREGATES).
///
/// ```
/// use perfhost::{Aggregate, Column, CommId, Host, Plugin, PluginFlags, Result, Sample, Setup, SymbolId};
///
/// #[derive(Default)]
/// struct Hottest(Aggregate<(CommId, SymbolId), u64>);
///
/// impl Plugin for Hottest {
///     const NAME: &'static str = "hottest";
///     const SUMMARY: &'static str = "Functions by self time";
///     const FLAGS: PluginFlags = PluginFlags::AGGREGATES;
///
///     fn configure(&mut self, host: &Setup<'_>) -> Result {
///         let columns = [Column::sum("period"), Column::share("share").of("period")];
///         self.0 = Aggregate::new(host, "functions", &["comm", "function"], &columns)?;
///         Ok(())
///     }
///
///     fn sample(&mut self, host: &Host, sample: &Sample<'_>) -> Result {
///         self.0.add(host, (sample.comm(), sample.symbol(host)), sample.period());
///         Ok(())
///     }
/// }
/// ```
pub struct Aggregate<K, V = ()> {
    api: Option<&'static ph_aggregates_api>,
    id: sys::ph_aggregate_id,
    /// A bit for each input, in the order of the columns, that is a part of the key.
    key_places: u16,
    types: PhantomData<fn(K, V)>,
}

impl<K, V> Default for Aggregate<K, V> {
    /// A place for the one that `configure` makes. Using it fails the plugin.
    fn default() -> Self {
        Self { api: None, id: 0, key_places: 0, types: PhantomData }
    }
}

impl<K, V> Clone for Aggregate<K, V> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<K, V> Copy for Aggregate<K, V> {}

impl<K, V> fmt::Debug for Aggregate<K, V> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Aggregate").field(&self.id).finish()
    }
}

fn create<K, V>(host: &Host, name: &str, columns: &[Column<'_>]) -> Result<Aggregate<K, V>> {
    let api: &ph_aggregates_api = host.require_extension()?;
    let names: Vec<(CString, Option<CString>)> =
        columns.iter().map(|column| (c_string(column.name), column.of.map(c_string))).collect();
    let raw: Vec<_> = std::iter::zip(columns, &names)
        .map(|(column, (name, of))| sys::ph_column {
            kind: column.kind,
            reserved: 0,
            name: name.as_ptr(),
            of: of.as_ref().map_or(std::ptr::null(), |of| of.as_ptr()),
            unit: column.unit as u32,
            flags: column.flags,
            percentile: column.percentile,
        })
        .collect();
    let name = c_string(name);
    let id = toolkit_service!(api, host, create(name.as_ptr(), raw.as_ptr(), raw.len() as u32));
    if id == 0 {
        return Err(Error::reported(sys::PH_ERROR));
    }
    for (column, (name, _)) in
        std::iter::zip(columns, &names).filter(|(column, _)| column.kind == sys::PH_COLUMN_BUCKETS)
    {
        let count = column.bounds.len().try_into().unwrap_or(u32::MAX);
        toolkit_service!(api, host, set_buckets(id, name.as_ptr(), column.bounds.as_ptr().cast(), count));
    }
    Ok(Aggregate { api: Some(api), id, key_places: 0, types: PhantomData })
}

impl<K: Key, V: Values> Aggregate<K, V> {
    /// `keys` names the column of each part of the key, and `columns` follow them. One that `configure` makes is saved,
    /// and merged into the one of the same name. One that `end` makes is only printed. No other callback may.
    pub fn new(host: &Host, name: &str, keys: &[&str], columns: &[Column<'_>]) -> Result<Self> {
        // A surplus name still makes a key, so that the mistake is counted.
        let kinds = K::PARTS.iter().chain(std::iter::repeat(&(sys::PH_COLUMN_TEXT, Unit::None)));
        let keys = std::iter::zip(keys, kinds).map(|(name, &(kind, unit))| Column::new(kind, name).unit(unit));
        Self::with_columns(host, name, &keys.chain(columns.iter().copied()).collect::<Vec<_>>())
    }

    /// As [`new`](Self::new), with a [`Column::key`] among the columns for each part of the key. So keys can have a
    /// unit, be hidden, and stand anywhere in the table.
    pub fn with_columns(host: &Host, name: &str, columns: &[Column<'_>]) -> Result<Self> {
        let keys: Vec<_> = columns.iter().filter(|column| column.is_key()).collect();
        let taken = columns.iter().filter(|column| column.takes_value()).count();
        if (keys.len(), taken) != (K::PARTS.len(), V::PARTS.len()) {
            return Err(Error::new(format_args!(
                "the aggregate \"{name}\" names {} keys and its columns take {taken} values, but its type has {} and {}.",
                keys.len(),
                K::PARTS.len(),
                V::PARTS.len()
            )));
        }
        if let Some((key, _)) = std::iter::zip(keys, K::PARTS).find(|(key, &(kind, _))| key.kind != kind) {
            let key = key.name;
            return Err(Error::new(format_args!(
                "the key \"{key}\" is not of the type that the aggregate \"{name}\" has there."
            )));
        }
        let mut all = columns.to_vec();
        for (column, &(kind, _)) in all.iter_mut().filter(|column| column.takes_value()).zip(V::PARTS) {
            column.flags |= if kind == sys::PH_COLUMN_INTEGER { sys::PH_COLUMN_SIGNED } else { 0 };
        }
        let inputs = columns.iter().filter(|column| column.is_key() || column.takes_value());
        let key_places = inputs.enumerate().map(|(place, column)| u16::from(column.is_key()) << place).sum();
        Ok(Self { key_places, ..create(host, name, &all)? })
    }

    /// Adds to the row of `key`.
    #[inline]
    pub fn add(&self, host: &Host, key: K, values: V) {
        self.add_times(host, key, values, 1);
    }

    /// As that many calls of [`add`](Self::add).
    #[inline]
    pub fn add_times(&self, host: &Host, key: K, values: V, times: u64) {
        let count = (K::PARTS.len() + V::PARTS.len()).min(2 * MOST_PARTS);
        let missing = K::missing_parts(&key) | V::missing_parts(&values) << K::PARTS.len();
        let mut inputs = [0; 2 * MOST_PARTS];
        key.write(&mut inputs);
        values.write(&mut inputs[K::PARTS.len()..]);
        if u32::from(self.key_places) == (1 << K::PARTS.len()) - 1 {
            self.add_raw(host, &inputs[..count], missing, times);
        } else {
            self.add_in_order_of_columns(host, &inputs[..count], missing, times);
        }
    }

    /// `inputs` has the keys first.
    #[inline(never)]
    fn add_in_order_of_columns(&self, host: &Host, inputs: &[u64], missing: u64, times: u64) {
        let (mut ordered, mut ordered_missing) = ([0; 2 * MOST_PARTS], 0);
        let mut next = [K::PARTS.len(), 0];
        for (place, input) in ordered.iter_mut().enumerate().take(inputs.len()) {
            let from = &mut next[usize::from(self.key_places >> place & 1)];
            *input = inputs.get(*from).copied().unwrap_or_default();
            ordered_missing |= (missing >> *from & 1) << place;
            *from += 1;
        }
        self.add_raw(host, &ordered[..inputs.len()], ordered_missing, times);
    }
}

/// In place of the key of an [`Aggregate`] whose columns are chosen at run time.
#[derive(Clone, Copy, Debug)]
pub enum Dynamic {}

impl Aggregate<Dynamic> {
    /// An aggregate of any columns, with a [`Column::key`] for each part of its key.
    pub fn dynamic(host: &Host, name: &str, columns: &[Column<'_>]) -> Result<Self> {
        create(host, name, columns)
    }

    /// There is one input for each key and each column that takes a value, in the order of the columns.
    #[inline]
    pub fn add_inputs(&self, host: &Host, inputs: &[Input]) {
        self.add_inputs_times(host, inputs, 1);
    }

    /// As that many calls of [`add_inputs`](Self::add_inputs).
    pub fn add_inputs_times(&self, host: &Host, inputs: &[Input], times: u64) {
        let (mut raw, mut missing) = ([0; sys::PH_MAX_COLUMNS as usize], 0);
        assert!(inputs.len() <= raw.len(), "an aggregate takes at most {} inputs", raw.len());
        for (place, input) in inputs.iter().enumerate() {
            raw[place] = input.0.unwrap_or(sys::PH_NO_VALUE);
            missing |= u64::from(input.0.is_none()) << place;
        }
        self.add_raw(host, &raw[..inputs.len()], missing, times);
    }
}

impl<K, V> Aggregate<K, V> {
    /// The inputs whose bits `missing` has are `PH_NO_VALUE`. Only another that equals it needs the slower service.
    #[inline]
    fn add_raw(&self, host: &Host, inputs: &[u64], missing: u64, times: u64) {
        let (api, count) = (table(self.api, host), inputs.len() as u32);
        if inputs.iter().enumerate().any(|(place, &input)| input == sys::PH_NO_VALUE && missing >> place & 1 == 0) {
            toolkit_service!(api, host, add_exact(self.id, inputs.as_ptr(), count, times, missing));
        } else {
            toolkit_service!(api, host, add(self.id, inputs.as_ptr(), count, times));
        }
    }

    /// The order of the rows after what `--sort` asks for, like `comm,count:asc`. Keys ascend and the rest descend. By
    /// default, the first column that is no key.
    pub fn set_sort(&self, host: &Host, columns: &str) {
        let columns = c_string(columns);
        toolkit_service!(table(self.api, host), host, set_sort(self.id, columns.as_ptr()));
    }

    /// How many rows to print without `--top`. The default is 0, for all.
    pub fn set_top(&self, host: &Host, rows: u64) {
        toolkit_service!(table(self.api, host), host, set_top(self.id, rows));
    }

    /// Keeps it from being printed.
    pub fn hide(&self, host: &Host) {
        toolkit_service!(table(self.api, host), host, set_hidden(self.id, 1));
    }

    /// The rows, sorted and with their keys as names. They keep their places until the next `add`.
    pub fn rows<'a>(&self, host: &'a Host) -> impl Iterator<Item = Row<'a>> {
        let (api, id) = (table(self.api, host), self.id);
        (0..toolkit_service!(api, host, row_count(id))).map(move |index| Row { host, api, id, index })
    }

    /// No more of the [`rows`](Self::rows) than `--top` allows.
    pub fn top_rows<'a>(&self, host: &'a Host) -> impl Iterator<Item = Row<'a>> {
        self.rows(host).take(toolkit_service!(table(self.api, host), host, top_count(self.id)) as usize)
    }
}

/// One row of an [`Aggregate`].
#[derive(Clone, Copy)]
pub struct Row<'a> {
    host: &'a Host,
    api: &'static ph_aggregates_api,
    id: sys::ph_aggregate_id,
    index: u64,
}

impl fmt::Debug for Row<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Row").field(&self.index).finish()
    }
}

/// What a [`Row`] has in a column. A histogram reads as blank.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Cell<'a> {
    /// No value.
    Blank,
    /// A count, a statistic or a key.
    Unsigned(u64),
    /// A statistic or a key.
    Signed(i64),
    /// A share, a computed value, or a mean without a unit.
    Real(f64),
    /// A key's name. A stack has a line for each frame, leaf first.
    Text(&'a Text),
}

impl<'a> Cell<'a> {
    /// Any number, to compute with; otherwise 0.
    pub fn number(self) -> f64 {
        match self {
            Self::Unsigned(number) => number as f64,
            Self::Signed(number) => number as f64,
            Self::Real(number) => number,
            Self::Blank | Self::Text(_) => 0.0,
        }
    }

    /// A key's name; otherwise empty.
    pub fn text(self) -> &'a Text {
        match self {
            Self::Text(text) => text,
            _ => Text::new(""),
        }
    }
}

impl<'a> Row<'a> {
    /// Asking for a column that there is not fails the plugin.
    pub fn get(&self, column: &str) -> Cell<'a> {
        let column = c_string(column);
        let raw = toolkit_service!(self.api, self.host, cell(self.id, self.index, column.as_ptr()));
        // SAFETY: the cell is valid until the next call, and its text outlives the callback.
        let (raw, text) = unsafe { (*raw, FromAbi::from_abi((*raw).text)) };
        match raw.r#type {
            sys::PH_CELL_UNSIGNED => Cell::Unsigned(raw.integer),
            sys::PH_CELL_SIGNED => Cell::Signed(raw.integer as i64),
            sys::PH_CELL_REAL => Cell::Real(raw.real),
            sys::PH_CELL_TEXT => Cell::Text(text),
            _ => Cell::Blank,
        }
    }

    /// Fills a [`Column::computed`]. What is not finite is blank.
    pub fn set(&self, column: &str, value: f64) {
        let column = c_string(column);
        toolkit_service!(self.api, self.host, set_cell(self.id, self.index, column.as_ptr(), value));
    }
}

/// The search compares names, so its answer is kept. All plugins' hosts have one table.
#[inline]
fn kept_table(host: &Host) -> &'static ph_aggregates_api {
    static KEPT: AtomicPtr<ph_aggregates_api> = AtomicPtr::new(std::ptr::null_mut());
    // SAFETY: it is null, or came from a static reference.
    let kept = unsafe { KEPT.load(Ordering::Acquire).as_ref() };
    let api = table(kept, host);
    if kept.is_none() {
        KEPT.store(api as *const _ as *mut _, Ordering::Release);
    }
    api
}

impl Host {
    /// Any text, up to its first NUL, as a part of a key.
    pub fn text_key(&self, text: impl AsRef<[u8]>) -> TextKey {
        let (text, mut short) = (text.as_ref(), [0; 128]);
        let long;
        let ended = if text.len() < short.len() {
            short[..text.len()].copy_from_slice(text);
            short.as_ptr()
        } else {
            long = [text, b"\0"].concat();
            long.as_ptr()
        };
        TextKey(toolkit_service!(kept_table(self), self, text_key(ended.cast())))
    }

    /// What a key prints, such as the path of a [`Cgroup`](crate::Cgroup); empty for a blank. A plain number has no
    /// name, and fails the plugin. The plugin needs no aggregate for this. Since ABI 1.2.
    pub fn key_name<T: KeyPart>(&self, part: T) -> &Text {
        let name = toolkit_service!(kept_table(self), self, key_name(T::KIND, part.input()));
        // SAFETY: the name outlives the callback.
        unsafe { FromAbi::from_abi(name) }
    }

    /// Prints the aggregates now, and not after `end`, so that the plugin can write more below them.
    pub fn print_aggregates(&self) {
        toolkit_service!(kept_table(self), self, print());
    }
}
