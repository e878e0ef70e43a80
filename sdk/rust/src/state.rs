//! Writing a state in `save`, and reading it in `merge`.
//!
//! As in the C SDK, a number is unsigned LEB128, and a string is its bytes with a NUL, after their count.

use std::collections::{BTreeMap, BTreeSet, BinaryHeap, HashMap, HashSet, VecDeque};
use std::hash::{BuildHasher, Hash};
use std::time::Duration;
use std::{fmt, io};

use crate::{Error, Result, Text};

const MORE_BYTES: u8 = 0x80;
const BITS_PER_BYTE: usize = 7;
const LONGEST_NUMBER: usize = 10;

/// A value that can be saved, the same on every machine. Ids cannot: they mean nothing in another run.
///
/// A struct saves as a tuple of its members:
///
/// ```
/// use perfhost::{Result, State, StateReader, StateWriter};
///
/// struct Latency {
///     calls: u64,
///     nanoseconds: u64,
/// }
///
/// impl State for Latency {
///     fn write(&self, to: &mut StateWriter<'_>) -> Result {
///         to.write(&(self.calls, self.nanoseconds))
///     }
///
///     fn read(from: &mut StateReader<'_>) -> Result<Self> {
///         from.read().map(|(calls, nanoseconds)| Self { calls, nanoseconds })
///     }
/// }
/// ```
pub trait State: Sized {
    /// Writes at least one byte.
    fn write(&self, to: &mut StateWriter<'_>) -> Result;
    /// Reads what `write` wrote. The bytes are not to be trusted.
    fn read(from: &mut StateReader<'_>) -> Result<Self>;
}

/// Where [`Merge::save`](crate::Merge::save) writes.
pub struct StateWriter<'a>(&'a mut dyn io::Write);

impl fmt::Debug for StateWriter<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("StateWriter").finish_non_exhaustive()
    }
}

impl<'a> StateWriter<'a> {
    /// Writes anywhere, such as to a `Vec` in a test.
    pub fn new(to: &'a mut dyn io::Write) -> Self {
        Self(to)
    }

    /// Writes a value.
    pub fn write<T: State>(&mut self, value: &T) -> Result {
        value.write(self)
    }

    /// Writes bytes in a format of your own, with their count.
    pub fn write_bytes(&mut self, bytes: &[u8]) -> Result {
        self.write(&bytes.len())?;
        Ok(self.0.write_all(bytes)?)
    }

    fn write_all<'v, T: State + 'v>(&mut self, mut values: impl ExactSizeIterator<Item = &'v T>) -> Result {
        self.write(&values.len())?;
        values.try_for_each(|value| self.write(value))
    }

    /// For items in no fixed order. They are sorted by their bytes, so that equal contents give equal states.
    fn write_sorted<T>(
        &mut self,
        items: impl Iterator<Item = T>,
        write: impl Fn(T, &mut StateWriter<'_>) -> Result,
    ) -> Result {
        let mut written = Vec::new();
        for item in items {
            let mut bytes = Vec::new();
            write(item, &mut StateWriter::new(&mut bytes))?;
            written.push(bytes);
        }
        written.sort_unstable();
        self.write(&written.len())?;
        written.iter().try_for_each(|bytes| Ok(self.0.write_all(bytes)?))
    }

    fn write_string(&mut self, bytes: &[u8]) -> Result {
        self.write(&(bytes.len() + 1))?;
        self.0.write_all(bytes)?;
        Ok(self.0.write_all(b"\0")?)
    }
}

/// What [`Merge::merge`](crate::Merge::merge) reads. Leaving bytes unread is an error.
#[derive(Debug)]
pub struct StateReader<'a> {
    left: &'a [u8],
    version: u32,
}

fn malformed() -> Error {
    Error::new("the saved state is not in this plugin's format. Save it again.")
}

impl<'a> StateReader<'a> {
    /// Reads any bytes, such as a test's.
    pub fn new(bytes: &'a [u8], version: u32) -> Self {
        Self { left: bytes, version }
    }

    /// The [`STATE_VERSION`](crate::Merge::STATE_VERSION) that wrote the state, never above the plugin's own.
    pub fn version(&self) -> u32 {
        self.version
    }

    /// Reads a value.
    pub fn read<T: State>(&mut self) -> Result<T> {
        T::read(self)
    }

    /// Reads what [`StateWriter::write_bytes`] wrote.
    pub fn read_bytes(&mut self) -> Result<&'a [u8]> {
        let count = self.read_count()?;
        let (bytes, left) = self.left.split_at(count);
        self.left = left;
        Ok(bytes)
    }

    /// Fails unless all was read. The SDK calls it after `merge`.
    pub fn finish(self) -> Result {
        self.left.is_empty().then_some(()).ok_or_else(malformed)
    }

    /// A number of things that follow. Each takes a byte or more, which bounds it.
    fn read_count(&mut self) -> Result<usize> {
        let count: usize = self.read()?;
        (count <= self.left.len()).then_some(count).ok_or_else(malformed)
    }

    /// Reads items into a collection, which must keep them all: no set or map was saved with a key twice.
    fn read_all<T: State, C: FromIterator<T>>(&mut self, length: fn(&C) -> usize) -> Result<C> {
        let count = self.read_count()?;
        let all = (0..count).map(|_| self.read()).collect::<Result<_>>()?;
        (length(&all) == count).then_some(all).ok_or_else(malformed)
    }

    fn read_string(&mut self) -> Result<&'a [u8]> {
        self.read_bytes()?.strip_suffix(b"\0").ok_or_else(malformed)
    }
}

impl State for u64 {
    fn write(&self, to: &mut StateWriter<'_>) -> Result {
        let mut bytes = [0; LONGEST_NUMBER];
        let (mut left, mut last) = (*self, 0);
        while left >= MORE_BYTES.into() {
            bytes[last] = left as u8 | MORE_BYTES;
            left >>= BITS_PER_BYTE;
            last += 1;
        }
        bytes[last] = left as u8;
        Ok(to.0.write_all(&bytes[..=last])?)
    }

    fn read(from: &mut StateReader<'_>) -> Result<Self> {
        let mut number = 0_u128;
        for (index, &byte) in from.left.iter().take(LONGEST_NUMBER).enumerate() {
            number |= u128::from(byte & !MORE_BYTES) << (index * BITS_PER_BYTE);
            if byte & MORE_BYTES == 0 {
                from.left = &from.left[index + 1..];
                return number.try_into().map_err(|_| malformed());
            }
        }
        Err(malformed())
    }
}

/// The sign goes in the lowest bit, so that a small negative number is short too.
impl State for i64 {
    fn write(&self, to: &mut StateWriter<'_>) -> Result {
        to.write(&(((self << 1) ^ (self >> 63)) as u64))
    }

    fn read(from: &mut StateReader<'_>) -> Result<Self> {
        from.read().map(|number: u64| (number >> 1) as i64 ^ -((number & 1) as i64))
    }
}

macro_rules! narrow_integers {
    ($Wide:ty: $($Narrow:ty),*) => {$(
        impl State for $Narrow {
            fn write(&self, to: &mut StateWriter<'_>) -> Result {
                to.write(&(*self as $Wide))
            }

            fn read(from: &mut StateReader<'_>) -> Result<Self> {
                from.read::<$Wide>()?.try_into().map_err(|_| malformed())
            }
        }
    )*};
}

narrow_integers!(u64: u8, u16, u32, usize);
narrow_integers!(i64: i8, i16, i32, isize);

impl State for bool {
    fn write(&self, to: &mut StateWriter<'_>) -> Result {
        to.write(&u8::from(*self))
    }

    fn read(from: &mut StateReader<'_>) -> Result<Self> {
        [false, true].get(from.read::<usize>()?).copied().ok_or_else(malformed)
    }
}

impl State for f64 {
    fn write(&self, to: &mut StateWriter<'_>) -> Result {
        to.write(&self.to_bits())
    }

    fn read(from: &mut StateReader<'_>) -> Result<Self> {
        from.read().map(f64::from_bits)
    }
}

/// Each is saved as another type. The way back gives `None` for a value that does not fit.
macro_rules! converted {
    ($($Type:ty as $Saved:ty: $there:expr, $back:expr;)*) => {$(
        impl State for $Type {
            fn write(&self, to: &mut StateWriter<'_>) -> Result {
                let there: fn(Self) -> $Saved = $there;
                to.write(&there(*self))
            }

            fn read(from: &mut StateReader<'_>) -> Result<Self> {
                let back: fn($Saved) -> Option<Self> = $back;
                back(from.read()?).ok_or_else(malformed)
            }
        }
    )*};
}

converted! {
    f32 as u32: f32::to_bits, |bits| Some(f32::from_bits(bits));
    char as u32: u32::from, char::from_u32;
    u128 as (u64, u64): |all| ((all >> 64) as u64, all as u64), |(high, low)| Some(u128::from(high) << 64 | u128::from(low));
    i128 as (i64, u64): |all| ((all >> 64) as i64, all as u64), |(high, low)| Some(i128::from(high) << 64 | i128::from(low));
    Duration as (u64, u32): |time| (time.as_secs(), time.subsec_nanos()),
        |(seconds, nanoseconds)| (nanoseconds < 1_000_000_000).then(|| Duration::new(seconds, nanoseconds));
}

impl State for Box<Text> {
    fn write(&self, to: &mut StateWriter<'_>) -> Result {
        to.write_string(self.as_bytes())
    }

    fn read(from: &mut StateReader<'_>) -> Result<Self> {
        Ok(Text::new(from.read_string()?).into())
    }
}

impl State for String {
    fn write(&self, to: &mut StateWriter<'_>) -> Result {
        to.write_string(self.as_bytes())
    }

    fn read(from: &mut StateReader<'_>) -> Result<Self> {
        String::from_utf8(from.read_string()?.into()).map_err(|_| malformed())
    }
}

impl<T: State> State for Option<T> {
    fn write(&self, to: &mut StateWriter<'_>) -> Result {
        to.write(&self.is_some())?;
        self.iter().try_for_each(|value| to.write(value))
    }

    fn read(from: &mut StateReader<'_>) -> Result<Self> {
        from.read::<bool>()?.then(|| from.read()).transpose()
    }
}

/// Each is saved as its length and its items.
macro_rules! sequences {
    ($($Sequence:ty $(where $Bound:ident)?,)*) => {$(
        impl<T: State $(+ $Bound)?> State for $Sequence {
            fn write(&self, to: &mut StateWriter<'_>) -> Result {
                to.write_all(self.iter())
            }

            fn read(from: &mut StateReader<'_>) -> Result<Self> {
                from.read_all::<T, Self>(|all| all.len())
            }
        }
    )*};
}

sequences!(Vec<T>, VecDeque<T>, Box<[T]>, BTreeSet<T> where Ord,);

impl<T: State, const COUNT: usize> State for [T; COUNT] {
    fn write(&self, to: &mut StateWriter<'_>) -> Result {
        to.write_all(self.iter())
    }

    fn read(from: &mut StateReader<'_>) -> Result<Self> {
        from.read::<Vec<T>>()?.try_into().map_err(|_| malformed())
    }
}

impl<T: State + Ord> State for BinaryHeap<T> {
    fn write(&self, to: &mut StateWriter<'_>) -> Result {
        to.write_sorted(self.iter(), T::write)
    }

    fn read(from: &mut StateReader<'_>) -> Result<Self> {
        from.read::<Vec<T>>().map(Self::from)
    }
}

impl<T: State + Eq + Hash, S: BuildHasher + Default> State for HashSet<T, S> {
    fn write(&self, to: &mut StateWriter<'_>) -> Result {
        to.write_sorted(self.iter(), T::write)
    }

    fn read(from: &mut StateReader<'_>) -> Result<Self> {
        from.read_all::<T, Self>(Self::len)
    }
}

impl<K: State + Ord, V: State> State for BTreeMap<K, V> {
    fn write(&self, to: &mut StateWriter<'_>) -> Result {
        to.write(&self.len())?;
        self.iter().try_for_each(|(key, value)| to.write(key).and_then(|()| to.write(value)))
    }

    fn read(from: &mut StateReader<'_>) -> Result<Self> {
        from.read_all::<(K, V), Self>(Self::len)
    }
}

impl<K: State + Eq + Hash, V: State, S: BuildHasher + Default> State for HashMap<K, V, S> {
    fn write(&self, to: &mut StateWriter<'_>) -> Result {
        to.write_sorted(self.iter(), |(key, value), to| to.write(key).and_then(|()| to.write(value)))
    }

    fn read(from: &mut StateReader<'_>) -> Result<Self> {
        from.read_all::<(K, V), Self>(Self::len)
    }
}

macro_rules! tuples {
    ($(($($index:tt: $Member:ident),+))*) => {$(
        impl<$($Member: State),+> State for ($($Member,)+) {
            fn write(&self, to: &mut StateWriter<'_>) -> Result {
                $(to.write(&self.$index)?;)+
                Ok(())
            }

            fn read(from: &mut StateReader<'_>) -> Result<Self> {
                Ok(($(from.read::<$Member>()?,)+))
            }
        }
    )*};
}

tuples! {
    (0: A)
    (0: A, 1: B)
    (0: A, 1: B, 2: C)
    (0: A, 1: B, 2: C, 3: D)
    (0: A, 1: B, 2: C, 3: D, 4: E)
    (0: A, 1: B, 2: C, 3: D, 4: E, 5: F)
}
