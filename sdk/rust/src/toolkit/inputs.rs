//! What an aggregate takes as a key and as values. Their types choose the kinds of its columns.

use crate::{
    sys, CommId, DataHit, DataLevel, DataLock, DataOperation, DataSnoop, DataTlb, EventId, FrameId, ModuleId, StackId,
    SymbolId, ThreadId, Unit,
};

/// A key that prints in hexadecimal.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Address(pub u64);

/// A key that is a size, and prints like `4K` in text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Bytes(pub u64);

/// A key for the process of a thread. It prints as `comm:pid`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Process(pub ThreadId);

/// The number of a system call, as the process of the current sample or unfinished span numbers them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Syscall(pub i64);

/// An error number, with or without the minus that a system call gives it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Errno(pub i64);

/// The number of a signal.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Signal(pub i32);

/// A key for the source line of a frame, like `src/parse.c:12`. A plain [`FrameId`] prints like `parse+0x1c`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Line(pub FrameId);

/// A sample's cgroup, which prints as its path.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Cgroup(pub u64);

/// An address in the process of the current sample. It prints as the variable there, or else like `[heap]`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct DataSymbol(pub u64);

/// Any text as a key, from [`Host::text_key`](crate::Host::text_key).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TextKey(pub(crate) u64);

impl Errno {
    /// The error in the result of a system call, if it is one.
    #[inline]
    pub fn of(result: i64) -> Option<Self> {
        (-4095..0).contains(&result).then(|| Self(-result))
    }
}

/// One part of a [`Key`]: an integer, one of the host's ids, or a type such as [`Syscall`]. `None` prints as a blank.
pub trait KeyPart: Copy {
    #[doc(hidden)]
    const KIND: u32;
    #[doc(hidden)]
    const UNIT: Unit = Unit::None;
    #[doc(hidden)]
    fn input(self) -> u64;
    #[doc(hidden)]
    #[inline]
    fn is_missing_part(_: &Self) -> bool {
        false
    }
}

/// Any key or value, for an aggregate whose columns are chosen at run time. `into` makes one of each [`KeyPart`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Input(pub(crate) Option<u64>);

impl Input {
    /// A blank key, or a value that statistics leave out.
    pub const NONE: Self = Self(None);
}

impl<T: KeyPart> From<T> for Input {
    #[inline]
    fn from(part: T) -> Self {
        Self((!T::is_missing_part(&part)).then(|| part.input()))
    }
}

/// One of the values that are added: `u64`, `i64`, or an `Option` of them. Statistics leave out `None`.
pub trait ValuePart: KeyPart {}

macro_rules! key_parts {
    ($($Type:ty: $kind:ident $(in $unit:ident)?, $input:expr;)*) => {$(
        impl KeyPart for $Type {
            const KIND: u32 = sys::$kind;
            $(const UNIT: Unit = Unit::$unit;)?

            #[inline]
            fn input(self) -> u64 {
                let input: fn(Self) -> u64 = $input;
                input(self)
            }
        }
    )*};
}

key_parts! {
    i32: PH_COLUMN_INTEGER, |number| i64::from(number) as u64;
    i64: PH_COLUMN_INTEGER, |number| number as u64;
    u32: PH_COLUMN_UNSIGNED, u64::from;
    u64: PH_COLUMN_UNSIGNED, std::convert::identity;
    Address: PH_COLUMN_ADDRESS, |address| address.0;
    Bytes: PH_COLUMN_UNSIGNED in Bytes, |size| size.0;
    TextKey: PH_COLUMN_TEXT, |key| key.0;
    EventId: PH_COLUMN_EVENT, |id| id.0.into();
    CommId: PH_COLUMN_COMM, |id| id.0.into();
    ThreadId: PH_COLUMN_THREAD, |id| id.0.into();
    Process: PH_COLUMN_PROCESS, |process| process.0.input();
    ModuleId: PH_COLUMN_MODULE, |id| id.0.into();
    SymbolId: PH_COLUMN_SYMBOL, |id| id.0.into();
    StackId: PH_COLUMN_STACK, |id| id.0.into();
    Syscall: PH_COLUMN_SYSCALL, |call| call.0.input();
    Errno: PH_COLUMN_ERRNO, |error| error.0.input();
    Signal: PH_COLUMN_SIGNAL, |signal| signal.0.input();
    FrameId: PH_COLUMN_FRAME, |id| id.0.into();
    Line: PH_COLUMN_LINE, |line| line.0.input();
    Cgroup: PH_COLUMN_CGROUP, |cgroup| cgroup.0;
    DataSymbol: PH_COLUMN_DATA_SYMBOL, |address| address.0;
    DataOperation: PH_COLUMN_DATA_OPERATION, |source| source.0;
    DataLevel: PH_COLUMN_DATA_LEVEL, |source| source.0;
    DataHit: PH_COLUMN_DATA_HIT, |source| source.0;
    DataSnoop: PH_COLUMN_DATA_SNOOP, |source| source.0;
    DataTlb: PH_COLUMN_DATA_TLB, |source| source.0;
    DataLock: PH_COLUMN_DATA_LOCK, |source| source.0;
}

impl<T: KeyPart> KeyPart for Option<T> {
    const KIND: u32 = T::KIND;
    const UNIT: Unit = T::UNIT;

    #[inline]
    fn input(self) -> u64 {
        self.map_or(sys::PH_NO_VALUE, T::input)
    }

    #[inline]
    fn is_missing_part(part: &Self) -> bool {
        part.as_ref().map_or(true, T::is_missing_part)
    }
}

impl ValuePart for u64 {}
impl ValuePart for i64 {}
impl<T: ValuePart> ValuePart for Option<T> {}

pub(crate) const MOST_PARTS: usize = 8;

/// The key of an [`Aggregate`](crate::Aggregate): `()`, one [`KeyPart`], or a tuple of up to eight.
pub trait Key {
    #[doc(hidden)]
    const PARTS: &'static [(u32, Unit)];
    #[doc(hidden)]
    fn write(self, to: &mut [u64]);
    /// A bit for each part that is `None`.
    #[doc(hidden)]
    #[inline]
    fn missing_parts(_: &Self) -> u64 {
        0
    }
}

/// The values of an [`Aggregate`](crate::Aggregate): `()`, one [`ValuePart`], or a tuple of up to eight.
pub trait Values: Key {}

impl Key for () {
    const PARTS: &'static [(u32, Unit)] = &[];

    #[inline]
    fn write(self, _: &mut [u64]) {}
}

impl Values for () {}

impl<T: KeyPart> Key for T {
    const PARTS: &'static [(u32, Unit)] = &[(T::KIND, T::UNIT)];

    #[inline]
    fn write(self, to: &mut [u64]) {
        to[0] = self.input();
    }

    #[inline]
    fn missing_parts(key: &Self) -> u64 {
        T::is_missing_part(key).into()
    }
}

impl<T: ValuePart> Values for T {}

macro_rules! tuples {
    ($(($($Part:ident $index:tt),+))*) => {$(
        impl<$($Part: KeyPart),+> Key for ($($Part,)+) {
            const PARTS: &'static [(u32, Unit)] = &[$(($Part::KIND, $Part::UNIT)),+];

            #[inline]
            fn write(self, to: &mut [u64]) {
                $(to[$index] = self.$index.input();)+
            }

            #[inline]
            fn missing_parts(key: &Self) -> u64 {
                0 $(| u64::from($Part::is_missing_part(&key.$index)) << $index)+
            }
        }

        impl<$($Part: ValuePart),+> Values for ($($Part,)+) {}
    )*};
}

tuples! {
    (A 0, B 1)
    (A 0, B 1, C 2)
    (A 0, B 1, C 2, D 3)
    (A 0, B 1, C 2, D 3, E 4)
    (A 0, B 1, C 2, D 3, E 4, F 5)
    (A 0, B 1, C 2, D 3, E 4, F 5, G 6)
    (A 0, B 1, C 2, D 3, E 4, F 5, G 6, H 7)
}
