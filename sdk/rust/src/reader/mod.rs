//! Reading a recording in a program of your own, through libperfhost.

mod current;
mod error;
mod gap;
#[cfg(doctest)]
mod misuse;
mod options;

use std::fmt;
use std::path::Path;

pub use current::{Current, Record};
pub use error::{ReadError, ReadErrorKind};
pub use gap::{Gap, GapCode, GapFlags, GapOwner};
pub use options::ReadOptions;

use crate::view::FromAbi;
use crate::{sys, Host, Sample};

/// An open recording, which hands out the samples, records and [`Host`] that a plugin gets. It needs the feature `reader`.
///
/// ```no_run
/// use perfhost::{IdMap, Reader, SymbolId};
///
/// let mut totals = IdMap::<SymbolId, u64>::new();
/// let mut recording = Reader::open("perf.data")?;
/// while let Some(sample) = recording.next_sample()? {
///     totals[sample.symbol(sample.host())] += sample.period();
/// }
/// for (symbol, period) in totals.largest_first() {
///     println!("{period:12}  {}", recording.host().symbol(symbol).name().line());
/// }
/// # Ok::<(), perfhost::ReadError>(())
/// ```
///
/// Whatever has a lifetime is borrowed until the reader is next moved on. Ids have none: keep those.
pub struct Reader {
    raw: *mut sys::ph_recording_reader,
    host: Host,
}

// SAFETY: libperfhost ties a reader to no thread. Without `Sync`, one thread uses it at a time.
unsafe impl Send for Reader {}

impl Reader {
    /// Opens a file, a folder or a named pipe; `-` is standard input. [`ReadOptions`] has filters and symbol options.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, ReadError> {
        ReadOptions::new().open(path)
    }

    /// Installs a handler for SIGBUS, for all readers and for good. Without it, a recording or a symbol file that is cut
    /// while it is read can kill the process. Any other SIGBUS goes to the handler that was there before.
    pub fn catch_file_faults() {
        // SAFETY: it takes nothing, and may be called at any time.
        unsafe { sys::ph_catch_file_faults() }
    }

    /// # Safety
    /// `raw` must come from `ph_recording_open`, and have no other owner.
    unsafe fn own(raw: *mut sys::ph_recording_reader) -> Result<Self, ReadError> {
        // SAFETY: the host lasts as long as the reader, which only lends it.
        let reader = Self { raw, host: unsafe { Host::new(sys::ph_recording_host(raw)) } };
        reader.check().map(|()| reader)
    }

    /// The next sample that the filters keep. After an error, each call gives that error again.
    #[inline]
    pub fn next_sample(&mut self) -> Result<Option<Current<'_, Sample<'_>>>, ReadError> {
        // SAFETY: nothing is borrowed now, and the sample borrows the reader until the next call.
        match unsafe { FromAbi::from_abi(sys::ph_recording_next_sample(self.raw)) } {
            Some(sample) => Ok(Some(Current::new(&self.host, sample, false))),
            None => self.check().map(|()| None),
        }
    }

    /// The next sample or other record. After an error, each call gives that error again.
    #[inline]
    pub fn next_record(&mut self) -> Result<Option<Current<'_, Record<'_>>>, ReadError> {
        // SAFETY: as above.
        unsafe {
            let raw = sys::ph_recording_next(self.raw);
            if raw.is_null() {
                return self.check().map(|()| None);
            }
            Ok(Some(Current::new(&self.host, Record::from_abi(raw), (*raw).flags & sys::PH_DROPPED_BY_FILTER != 0)))
        }
    }

    /// The services that name things. While a sample is borrowed, use [`Current::host`].
    ///
    /// It has no output, options, notes, counters or toolkit. Using the first three gives the reader an error.
    #[inline]
    pub fn host(&self) -> &Host {
        &self.host
    }

    /// What the records, names and stacks that were asked for so far lack, the worst first. Ask after the last use of
    /// the host.
    pub fn gaps(&mut self) -> Vec<Gap<'_>> {
        let mut count = 0;
        // SAFETY: the list has `count` gaps, which last until the next call. The borrow rules that call out.
        unsafe {
            let list = sys::ph_recording_gaps(self.raw, &mut count);
            (0..count).map(|index| Gap::from_abi(*list.add(index))).collect()
        }
    }

    /// The reader's first error. A service that is given a bad id answers something harmless and leaves an error here,
    /// so call this after the last use of the host.
    pub fn check(&self) -> Result<(), ReadError> {
        // SAFETY: the error is copied at once.
        unsafe { Option::from_abi(sys::ph_recording_error(self.raw)) }.map_or(Ok(()), Err)
    }
}

impl Drop for Reader {
    fn drop(&mut self) {
        // SAFETY: nothing is borrowed now.
        unsafe { sys::ph_recording_close(self.raw) }
    }
}

impl fmt::Debug for Reader {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Reader").field(&self.host.recording().path()).finish()
    }
}
