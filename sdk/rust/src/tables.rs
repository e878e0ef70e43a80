//! Tables by id, for the hot path, and by name, for results that outlive a run.

use std::collections::BTreeMap;
use std::marker::PhantomData;
use std::ops::{AddAssign, Index, IndexMut};

use crate::{Id, Result, State, StateReader, StateWriter, Text};

/// An index may lie this far past a table's end. No id of the host's does.
const REACH: usize = 1 << 26;

/// An array indexed by id, in which every row starts as `V::default()`: `counts[sample.event()] += 1`.
///
/// Writing at an id that stands for none panics, which fails the plugin.
#[derive(Clone, Debug)]
pub struct IdMap<K, V> {
    rows: Vec<V>,
    blank: V,
    key: PhantomData<fn(K)>,
}

impl<K, V: Default> Default for IdMap<K, V> {
    fn default() -> Self {
        Self { rows: Vec::new(), blank: V::default(), key: PhantomData }
    }
}

impl<K: Id, V: Default> IdMap<K, V> {
    /// A table with no row written.
    pub fn new() -> Self {
        Self::default()
    }

    /// The rows that differ from the default, by id.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (K, &V)>
    where
        V: PartialEq,
    {
        self.rows().filter(|&(_, row)| *row != self.blank)
    }

    /// Every row up to the highest that was written, default or not.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = (K, &V)> + DoubleEndedIterator {
        self.rows.iter().enumerate().map(|(index, row)| (K::from_index(index), row))
    }

    /// As [`rows`](Self::rows), to change them.
    pub fn rows_mut(&mut self) -> impl ExactSizeIterator<Item = (K, &mut V)> + DoubleEndedIterator {
        self.rows.iter_mut().enumerate().map(|(index, row)| (K::from_index(index), row))
    }

    /// The rows that differ from the default, largest first and then by id.
    pub fn largest_first(&self) -> Vec<(K, &V)>
    where
        V: Ord,
    {
        sorted_largest_first(self.iter())
    }

    #[cold]
    #[inline(never)]
    fn grow_to(&mut self, index: usize) -> &mut V {
        assert!(
            index as u32 != u32::MAX,
            "an IdMap was indexed by an id that stands for none, such as the stack of a span without SpanFlags::STACK"
        );
        assert!(index - self.rows.len() < REACH, "an IdMap was indexed far past its end, by {index}, which is no id");
        self.rows.resize_with(index + 1, V::default);
        &mut self.rows[index]
    }
}

/// Rows at their default do not count, so a table of tables can skip the empty ones.
impl<K: Id, V: PartialEq> PartialEq for IdMap<K, V> {
    fn eq(&self, other: &Self) -> bool {
        (0..self.rows.len().max(other.rows.len())).map(K::from_index).all(|id| self[id] == other[id])
    }
}

impl<K: Id, V> Index<K> for IdMap<K, V> {
    type Output = V;

    #[inline]
    fn index(&self, id: K) -> &V {
        self.rows.get(id.index()).unwrap_or(&self.blank)
    }
}

impl<K: Id, V: Default> IndexMut<K> for IdMap<K, V> {
    #[inline]
    fn index_mut(&mut self, id: K) -> &mut V {
        let index = id.index();
        if index < self.rows.len() {
            &mut self.rows[index]
        } else {
            self.grow_to(index)
        }
    }
}

fn sorted_largest_first<'a, K, V: Ord>(rows: impl Iterator<Item = (K, &'a V)>) -> Vec<(K, &'a V)> {
    let mut rows: Vec<_> = rows.collect();
    rows.sort_by_key(|&(_, row)| std::cmp::Reverse(row));
    rows
}

/// A sum for each name. Unlike ids, names mean the same in every run, so this can be saved and merged.
///
/// Sum by id while reading, and move the sums here with [`extend`](Extend::extend) in `save` and `end`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Totals<V = u64>(BTreeMap<Box<Text>, V>);

impl<V> Default for Totals<V> {
    fn default() -> Self {
        Self(BTreeMap::new())
    }
}

impl<V: AddAssign> Totals<V> {
    /// No names yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds to the sum for a name.
    pub fn add<Name: AsRef<[u8]> + ?Sized>(&mut self, name: &Name, amount: V) {
        match self.0.get_mut(Text::new(name)) {
            Some(sum) => *sum += amount,
            None => drop(self.0.insert(Text::new(name).into(), amount)),
        }
    }

    /// The sum for a name.
    pub fn get<Name: AsRef<[u8]> + ?Sized>(&self, name: &Name) -> Option<&V> {
        self.0.get(Text::new(name))
    }

    /// The sums, by name.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&Text, &V)> + DoubleEndedIterator {
        self.0.iter().map(|(name, sum)| (&**name, sum))
    }

    /// The sums, largest first and then by name.
    pub fn largest_first(&self) -> Vec<(&Text, &V)>
    where
        V: Ord,
    {
        sorted_largest_first(self.iter())
    }
}

impl<'a, V: AddAssign> Extend<(&'a Text, V)> for Totals<V> {
    fn extend<Rows: IntoIterator<Item = (&'a Text, V)>>(&mut self, rows: Rows) {
        rows.into_iter().for_each(|(name, amount)| self.add(name, amount));
    }
}

impl<V: AddAssign> AddAssign for Totals<V> {
    fn add_assign(&mut self, other: Self) {
        other.0.into_iter().for_each(|(name, amount)| self.add(&*name, amount));
    }
}

/// A `Totals<u64>` has the format of the C SDK's `ph_save_totals`.
impl<V: State> State for Totals<V> {
    fn write(&self, to: &mut StateWriter<'_>) -> Result {
        to.write(&self.0)
    }

    fn read(from: &mut StateReader<'_>) -> Result<Self> {
        from.read().map(Self)
    }
}
