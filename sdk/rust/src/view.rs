//! The macros that wrap the ABI's structs, flags and kinds in safe types.

use std::os::raw::c_char;

use crate::Text;

/// Makes a safe value of what the ABI holds.
pub(crate) trait FromAbi<Raw> {
    /// # Safety
    /// Pointers in `raw` must be as the ABI describes them for as long as `Self` borrows.
    unsafe fn from_abi(raw: Raw) -> Self;
}

macro_rules! plain {
    ($($Type:ty),*) => {$(
        impl FromAbi<$Type> for $Type {
            #[inline]
            unsafe fn from_abi(raw: $Type) -> Self {
                raw
            }
        }
    )*};
}

plain!((), u16, u32, u64, i32, f64, [u64; 3]);

impl FromAbi<u32> for bool {
    #[inline]
    unsafe fn from_abi(raw: u32) -> Self {
        raw != 0
    }
}

impl FromAbi<*const c_char> for &Text {
    #[inline]
    unsafe fn from_abi(string: *const c_char) -> Self {
        // SAFETY: a string of the ABI ends with a NUL.
        Text::new(unsafe { std::ffi::CStr::from_ptr(string) }.to_bytes())
    }
}

impl<Raw, T: FromAbi<*const Raw>> FromAbi<*const Raw> for Option<T> {
    #[inline]
    unsafe fn from_abi(raw: *const Raw) -> Self {
        // SAFETY: what is not NULL is valid.
        (!raw.is_null()).then(|| unsafe { T::from_abi(raw) })
    }
}

/// An array of `Self` has the layout of an array of `Raw`.
///
/// # Safety
/// Every `Raw` must be a valid `Self`, of the same size and alignment.
pub(crate) unsafe trait LaidOutAs<Raw> {}

// SAFETY: the types are the same.
unsafe impl LaidOutAs<u8> for u8 {}
// SAFETY: the types are the same.
unsafe impl LaidOutAs<u64> for u64 {}

impl<Raw, T: LaidOutAs<Raw>, Count: Into<u64>> FromAbi<(*const Raw, Count)> for &[T] {
    #[inline]
    unsafe fn from_abi((first, count): (*const Raw, Count)) -> Self {
        let count = count.into() as usize;
        if first.is_null() || count == 0 {
            return &[];
        }
        // SAFETY: the ABI aligns its arrays, and `T` is laid out as `Raw`.
        unsafe { std::slice::from_raw_parts(first.cast(), count) }
    }
}

/// A borrowed struct of the host's, with a getter for each `name: Type = members;`. Members that came after ABI 1.0
/// stand in a second block, `later { name: Type = member; }`, and their getters give an `Option`.
///
/// It holds a pointer rather than a reference, since the host updates some members while a callback runs, and since
/// an older host's struct is shorter than ours.
macro_rules! view {
    (
        $(#[$about:meta])*
        $Name:ident($Raw:ident) { $($(#[$doc:meta])* $getter:ident: $Type:ty = $($member:ident),+;)* }
        $(later { $($(#[$later_doc:meta])* $later_getter:ident: $Later:ty = $later_member:ident;)* })?
    ) => {
        $(#[$about])*
        #[derive(Clone, Copy)]
        pub struct $Name<'a> {
            pub(crate) raw: *const $crate::sys::$Raw,
            borrow: std::marker::PhantomData<&'a ()>,
        }

        impl $crate::view::FromAbi<*const $crate::sys::$Raw> for $Name<'_> {
            #[inline]
            unsafe fn from_abi(raw: *const $crate::sys::$Raw) -> Self {
                Self { raw, borrow: std::marker::PhantomData }
            }
        }

        #[allow(unused_parens, clippy::double_parens, clippy::needless_lifetimes)]
        impl<'a> $Name<'a> {$(
            $(#[$doc])*
            #[inline]
            pub fn $getter(&self) -> $Type {
                // SAFETY: the struct, and all that it points to, live for 'a.
                unsafe { $crate::view::FromAbi::from_abi(($((*self.raw).$member),+)) }
            }
        )* $($(
            $(#[$later_doc])*
            #[inline]
            pub fn $later_getter(&self) -> Option<$Later> {
                // SAFETY: as above, and only what the struct's size covers is read.
                unsafe { later!(self.raw, $later_member).map(|raw| $crate::view::FromAbi::from_abi(raw)) }
            }
        )*)?}

        impl std::fmt::Debug for $Name<'_> {
            fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                formatter.debug_struct(stringify!($Name))
                    $(.field(stringify!($getter), &self.$getter()))*
                    $($(.field(stringify!($later_getter), &self.$later_getter()))*)?
                    .finish()
            }
        }
    };
}

/// A set of the ABI's bits. It keeps those that it has no name for.
macro_rules! flags {
    ($(#[$about:meta])* $Name:ident($Bits:ty) { $($(#[$doc:meta])* $FLAG:ident = $bit:ident,)* }) => {
        $(#[$about])*
        #[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
        pub struct $Name(pub(crate) $Bits);

        impl $Name {
            /// The empty set.
            pub const NONE: Self = Self(0);
            $($(#[$doc])* pub const $FLAG: Self = Self($crate::sys::$bit);)*

            /// The set as the ABI has it.
            #[inline]
            pub const fn bits(self) -> $Bits {
                self.0
            }

            /// Whether it has all of `other`.
            #[inline]
            pub const fn contains(self, other: Self) -> bool {
                self.0 & other.0 == other.0
            }

            /// Whether it has any of `other`.
            #[inline]
            pub const fn intersects(self, other: Self) -> bool {
                self.0 & other.0 != 0
            }

            /// `self | other`, for a constant.
            #[inline]
            #[must_use]
            pub const fn union(self, other: Self) -> Self {
                Self(self.0 | other.0)
            }
        }

        impl std::ops::BitOr for $Name {
            type Output = Self;

            #[inline]
            fn bitor(self, other: Self) -> Self {
                self.union(other)
            }
        }

        impl $crate::view::FromAbi<$Bits> for $Name {
            #[inline]
            unsafe fn from_abi(bits: $Bits) -> Self {
                Self(bits)
            }
        }

        impl std::fmt::Debug for $Name {
            fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                let names = [$(($crate::sys::$bit.into(), stringify!($FLAG))),*];
                $crate::view::show_flags(formatter, self.0.into(), &names)
            }
        }
    };
}

pub(crate) fn show_flags(
    formatter: &mut std::fmt::Formatter<'_>,
    bits: u64,
    names: &[(u64, &str)],
) -> std::fmt::Result {
    let mut words: Vec<String> =
        names.iter().filter(|(bit, _)| bits & bit != 0).map(|&(_, name)| name.into()).collect();
    let unnamed = names.iter().fold(bits, |left, (bit, _)| left & !bit);
    if unnamed != 0 {
        words.push(format!("{unnamed:#x}"));
    }
    formatter.write_str(&if words.is_empty() { "NONE".into() } else { words.join(" | ") })
}

/// An enum of the ABI's values, with room for those of a later host.
macro_rules! kinds {
    ($(#[$about:meta])* $Name:ident($Raw:ty) { $($(#[$doc:meta])* $Kind:ident = $value:ident,)* }) => {
        $(#[$about])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum $Name {
            $($(#[$doc])* $Kind,)*
            /// A value that this crate has no name for.
            Other($Raw),
        }

        impl $crate::view::FromAbi<$Raw> for $Name {
            #[inline]
            unsafe fn from_abi(raw: $Raw) -> Self {
                match raw {
                    $($crate::sys::$value => Self::$Kind,)*
                    other => Self::Other(other),
                }
            }
        }
    };
}

/// Calls a service of the host, or of its trace table, and makes the answer safe. With `[count]`, the answer is an
/// array, and `count` is the variable that gets its length.
///
/// The caller's signature must bind the answer's lifetime to the host's borrow, which ends with the callback. Services
/// check their ids and samples, so no argument is unsafe but a pointer that the caller makes.
macro_rules! service {
    ($host:expr, $name:ident $(in $table:ident)? ($($argument:expr),*) $([$count:ident])?) => {{
        let host = $host.raw();
        let table = host;
        // SAFETY: a `Host` exists only inside a callback, on its thread.
        #[allow(unused_parens, clippy::double_parens)]
        unsafe {
            $(let table = (*table).$table;)?
            $crate::view::FromAbi::from_abi((((*table).$name)(host $(, $argument)*) $(, $count)?))
        }
    }};
}

/// A member that came after ABI 1.0, or `None` if the struct's `size` ends before it. Use it where `*$raw` may be read.
macro_rules! later {
    ($raw:expr, $member:ident) => {{
        let raw = $raw;
        $crate::view::read_within(raw, (*raw).size, |whole| std::ptr::addr_of!((*whole).$member))
    }};
}

/// # Safety
/// `size` bytes at `raw` must be readable, and `member` must only project its argument to a member.
#[inline]
pub(crate) unsafe fn read_within<S, M>(raw: *const S, size: u32, member: impl Fn(*const S) -> *const M) -> Option<M> {
    // The offset comes from a whole struct, as even the address of a member that the host lacks is out of bounds.
    let whole = std::mem::MaybeUninit::<S>::uninit();
    let offset = member(whole.as_ptr()) as usize - whole.as_ptr() as usize;
    // SAFETY: the member lies within `size`.
    (offset + std::mem::size_of::<M>() <= size as usize).then(|| unsafe { member(raw).read() })
}
