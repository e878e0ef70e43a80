//! Finding the host's named tables of services.

use std::mem::size_of;
use std::ptr::NonNull;

use crate::text::c_string;
use crate::{Error, Host, Result};

/// A table of services in [`sys`](crate::sys) that the host finds by name.
///
/// # Safety
/// `Self` must mirror the table of that name, which starts with its size as a `u32`.
pub unsafe trait Extension: 'static {
    /// The name and version, such as `spans/1`.
    const NAME: &'static str;
}

impl Host {
    /// A table of raw services. `None` only in a host that is older than the table, which runs a plugin only if its
    /// author has lowered the minor version that it requires. The search compares names, so keep the answer.
    pub fn extension<T: Extension>(&self) -> Option<&'static T> {
        // SAFETY: the table is as long as its mirror, and lasts as long as the process.
        self.extension_of_size(size_of::<T>()).map(|table| unsafe { table.as_ref() })
    }

    /// A table that has at least `size` bytes. It may end before its mirror does, so it gives no reference.
    pub(crate) fn extension_of_size<T: Extension>(&self, size: usize) -> Option<NonNull<T>> {
        let (host, name) = (self.raw(), c_string(T::NAME));
        // SAFETY: each struct is read only as far as its size.
        unsafe {
            let table = NonNull::new(later!(host, extension)?(host, name.as_ptr()) as *mut T)?;
            (*table.cast::<u32>().as_ptr() as usize >= size).then_some(table)
        }
    }

    /// As [`extension`](Self::extension), with an error that names the table.
    pub fn require_extension<T: Extension>(&self) -> Result<&'static T> {
        self.extension().ok_or_else(|| self.lack_of::<T>())
    }

    pub(crate) fn lack_of<T: Extension>(&self) -> Error {
        if self.is_of_reader() {
            return Error::new(format_args!("only a plugin's host has {}.", T::NAME));
        }
        Error::new(format_args!("perfhost {} lacks {}, which this plugin uses. Upgrade it.", self.version(), T::NAME))
    }
}
