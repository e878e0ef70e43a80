//! Whether a source file still has the text that the recorded code was compiled from. Since ABI 1.2.

use std::ffi::CString;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use super::table;
use crate::sys::{self, ph_sources_api};
use crate::{Extension, Host, Setup};

// SAFETY: it is the mirror of that table.
unsafe impl Extension for ph_sources_api {
    const NAME: &'static str = sys::PH_EXTENSION_SOURCES;
    const GROWS: bool = true;
}

/// What [`Host::check_source`] finds. Show the file's text only if it fits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SourceVerdict {
    /// The file cannot be read, or nothing is known to hold it against.
    Unknown,
    /// It has the checksum in the debug data. Where there is none, it is older than the program and the recording.
    Fits,
    /// There is no checksum, and it was written after the program or the recording.
    Newer,
    /// It has another checksum.
    Differs,
}

impl Host {
    /// Judges the file at `path` as the source that the frames of a module call `file`. `module` is the module's path,
    /// or its name in a profile. No output of the run replaces a file that was checked.
    pub fn check_source(&self, module: impl AsRef<[u8]>, file: impl AsRef<[u8]>, path: &Path) -> SourceVerdict {
        let texts = [module.as_ref(), file.as_ref(), path.as_os_str().as_bytes()].map(CString::new);
        let (module, file, path) = match texts {
            [Ok(module), Ok(file), Ok(path)] => (module, file, path),
            _ => return SourceVerdict::Unknown,
        };
        let api = table::<ph_sources_api>(None, self);
        match toolkit_service!(api, self, check(module.as_ptr(), file.as_ptr(), path.as_ptr())) {
            sys::PH_SOURCE_FITS => SourceVerdict::Fits,
            sys::PH_SOURCE_NEWER => SourceVerdict::Newer,
            sys::PH_SOURCE_DIFFERS => SourceVerdict::Differs,
            _ => SourceVerdict::Unknown,
        }
    }
}

impl Setup<'_> {
    /// Has the plugin's states hold what [`Host::check_source`] needs, so that it works after merging.
    pub fn keep_sources_in_states(&self) {
        toolkit_service!(table::<ph_sources_api>(None, self), self, keep_in_states());
    }
}
