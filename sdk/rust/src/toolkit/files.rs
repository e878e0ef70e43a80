//! Files: what a descriptor stands for.

use super::table;
use crate::sys::{self, ph_files_api};
use crate::view::FromAbi;
use crate::{Extension, Host, Result, Setup, Text, TextKey};

// SAFETY: it is the mirror of that table.
unsafe impl Extension for ph_files_api {
    const NAME: &'static str = sys::PH_EXTENSION_FILES;
    const GROWS: bool = true;
}

kinds! {
    /// What kind of thing an [`OpenFile`] is. Only the name of a `Path` does not stand in square brackets.
    FileKind(u32) {
        /// There is no descriptor. The name is empty, and the key is blank.
        NoFile = PH_FILE_NONE,
        /// The recording does not tell: `[unknown: fd 3 of 1234]`.
        NotKnown = PH_FILE_UNKNOWN,
        /// Whatever was opened by a path.
        Path = PH_FILE_PATH,
        /// Such as `[tcp to 10.0.0.5:443]` or `[unix socket]`.
        Socket = PH_FILE_SOCKET,
        /// Either end of a pipe.
        Pipe = PH_FILE_PIPE,
        /// Such as `[eventfd]`.
        Special = PH_FILE_OTHER,
    }
}

flags! {
    /// What the path of an [`OpenFile`] lacks.
    FileFlags(u32) {
        /// The kernel recorded only its start, or that of its folder. The name has `...` there.
        CUT = PH_FILE_CUT,
        /// It starts from a folder that is not known.
        RELATIVE = PH_FILE_RELATIVE,
    }
}

impl FromAbi<u64> for TextKey {
    #[inline]
    unsafe fn from_abi(key: u64) -> Self {
        Self(key)
    }
}

view! {
    /// The file, socket or pipe behind a descriptor. Since ABI 1.2.
    OpenFile(ph_file) {
        /// What kind of thing it is.
        kind: FileKind = kind;
        /// For an aggregate. In a live run the row may get a better name than `name`, once that is certain.
        key: TextKey = key;
        /// Its path, or words in square brackets.
        name: &'a Text = name;
        /// What the path lacks.
        flags: FileFlags = flags;
    }
}

impl Setup<'_> {
    /// Has the host follow descriptors, and a live run record the calls that this takes. [`Calls::files`] implies it.
    ///
    /// [`Calls::files`]: crate::Calls::files
    pub fn track_files(&self) -> Result {
        toolkit_service!(self.require_extension::<ph_files_api>()?, self, track());
        Ok(())
    }
}

impl Host {
    /// For the process of the current sample, record or call. A descriptor that the current call was given is as it was
    /// when that call began.
    pub fn file(&self, descriptor: i32) -> OpenFile<'_> {
        let raw = toolkit_service!(table::<ph_files_api>(None, self), self, find(descriptor));
        // SAFETY: it lives until the callback returns.
        unsafe { FromAbi::from_abi(raw) }
    }
}
