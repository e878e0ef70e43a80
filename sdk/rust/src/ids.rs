//! The dense ids.

use crate::sys;
use crate::view::{FromAbi, LaidOutAs};

/// An id of the host's. Ids count from 0 and keep their meaning throughout one recording, but not in another run.
pub trait Id: Copy {
    /// The id as an index into a table.
    fn index(self) -> usize;
    /// The id at an index. Asking the host about one that it never gave out fails the plugin.
    fn from_index(index: usize) -> Self;
}

macro_rules! ids {
    ($($(#[$about:meta])* $Name:ident;)*) => {$(
        $(#[$about])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[repr(transparent)]
        pub struct $Name(pub(crate) u32);

        impl Id for $Name {
            #[inline]
            fn index(self) -> usize {
                self.0 as usize
            }

            #[inline]
            fn from_index(index: usize) -> Self {
                Self(index.try_into().unwrap_or(u32::MAX))
            }
        }

        impl FromAbi<u32> for $Name {
            #[inline]
            unsafe fn from_abi(raw: u32) -> Self {
                Self(raw)
            }
        }

        // SAFETY: it is transparent.
        unsafe impl LaidOutAs<u32> for $Name {}
    )*};
}

ids! {
    /// Stands for an [`Event`](crate::Event).
    EventId;
    /// Stands for a [`Thread`](crate::Thread).
    ThreadId;
    /// Stands for a thread's name.
    CommId;
    /// Stands for a [`Module`](crate::Module).
    ModuleId;
    /// Stands for a [`Symbol`](crate::Symbol).
    SymbolId;
    /// Stands for a [`Frame`](crate::Frame).
    FrameId;
    /// Stands for a whole call stack.
    StackId;
}

impl ModuleId {
    /// The module named `[unknown]`.
    pub const UNKNOWN: Self = Self(sys::PH_UNKNOWN);
}

impl SymbolId {
    /// The symbol named `[unknown]`.
    pub const UNKNOWN: Self = Self(sys::PH_UNKNOWN);
}

impl FrameId {
    /// A frame in no module and no symbol.
    pub const UNKNOWN: Self = Self(sys::PH_UNKNOWN);
}

impl StackId {
    /// The stack without frames.
    pub const EMPTY: Self = Self(sys::PH_UNKNOWN);
}
