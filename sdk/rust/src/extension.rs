//! Finding the host's named tables of services.

use std::io::Write;
use std::mem::size_of;
use std::ptr::NonNull;
use std::sync::{Mutex, PoisonError};

use crate::text::c_string;
use crate::{Error, Host, Result};

/// A table of services in [`sys`](crate::sys) that the host finds by name.
///
/// # Safety
/// `Self` must mirror the table of that name, which starts with its size as a `u32`. With `GROWS`, the rest must be
/// a reserved `u32` and functions.
pub unsafe trait Extension: 'static {
    /// The name and version, such as `spans/1`.
    const NAME: &'static str;
    /// Whether an older host's table, which is shorter than `Self`, will do. The tables in [`sys`](crate::sys) grow.
    const GROWS: bool = false;
}

/// Stands in each slot that an older host's table lacks.
extern "C" fn missing_service() {
    let _ = writeln!(std::io::stderr(), "A plugin called a service that this perfhost lacks. Upgrade it.");
    std::process::abort();
}

/// A copy of an older host's table that is as long as its mirror, so that a reference to it is sound. It keeps the
/// host's `size`, and is made once.
///
/// # Safety
/// `table` must be the host's table for `T`, and have `size` bytes.
#[cold]
unsafe fn lengthened<T: Extension>(table: NonNull<T>, size: usize) -> &'static T {
    static COPIES: Mutex<Vec<(usize, &'static [usize])>> = Mutex::new(Vec::new());
    let (address, words) = (table.as_ptr() as usize, size_of::<T>() / size_of::<usize>());
    let mut copies = COPIES.lock().unwrap_or_else(PoisonError::into_inner);
    let known = copies.iter().find(|(of, copy)| *of == address && copy.len() >= words).map(|&(_, copy)| copy);
    let copy = known.unwrap_or_else(|| {
        // SAFETY: the table is aligned for its functions.
        let mut copy = unsafe { std::slice::from_raw_parts(table.as_ptr().cast(), size / size_of::<usize>()) }.to_vec();
        copy.resize(words, missing_service as *const () as usize);
        let copy = &*copy.leak();
        copies.push((address, copy));
        copy
    });
    // SAFETY: each slot has a function.
    unsafe { &*copy.as_ptr().cast() }
}

impl Host {
    /// A table of raw services. `None` only in a host that is older than the table, which runs a plugin only if its
    /// author has lowered the minor version that it requires. Of a table that [grows](Extension::GROWS), call
    /// only the services that its `size` covers. The search compares names, so keep the answer.
    pub fn extension<T: Extension>(&self) -> Option<&'static T> {
        let (host, name) = (self.raw(), c_string(T::NAME));
        // SAFETY: each struct is read only as far as its size. The table lasts as long as the process.
        unsafe {
            let table = NonNull::new(later!(host, extension)?(host, name.as_ptr()) as *mut T)?;
            let size = *table.cast::<u32>().as_ptr() as usize;
            if size >= size_of::<T>() {
                Some(table.as_ref())
            } else {
                T::GROWS.then(|| lengthened(table, size))
            }
        }
    }

    /// As [`extension`](Self::extension), with an error that names the table.
    pub fn require_extension<T: Extension>(&self) -> Result<&'static T> {
        self.extension().ok_or_else(|| self.lack_of::<T>())
    }

    /// The error for a service that this host's table ends before.
    #[cold]
    pub(crate) fn lack_of_service<T: Extension>(&self, _: &T, service: &str) -> Error {
        let (version, table) = (self.version(), T::NAME);
        Error::new(format_args!("perfhost {version} lacks {service} of {table}, which this plugin uses. Upgrade it."))
    }

    fn lack_of<T: Extension>(&self) -> Error {
        if self.is_of_reader() {
            return Error::new(format_args!("only a plugin's host has {}.", T::NAME));
        }
        Error::new(format_args!("perfhost {} lacks {}, which this plugin uses. Upgrade it.", self.version(), T::NAME))
    }
}
