//! How a recording is to be read.

use std::ffi::{CString, OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::ptr;

use super::{ReadError, Reader};
use crate::sys;

/// Cutting it short at a NUL would name another file, or filter by another name.
fn whole_c_string(text: &OsStr) -> Result<CString, ReadError> {
    CString::new(text.as_bytes()).map_err(|_| ReadError::misused(format!("{text:?} has a NUL in it.")))
}

macro_rules! read_options {
    (
        texts { $($(#[$text_doc:meta])* $text:ident,)* }
        numbers { $($(#[$number_doc:meta])* $number:ident,)* }
        flags { $($(#[$flag_doc:meta])* $flag:ident = $bit:ident,)* }
    ) => {
        /// Filters and symbol options for a [`Reader`]. Each takes what the perfhost option of the same name takes.
        ///
        /// ```no_run
        /// let recording = perfhost::ReadOptions::new().comms("postgres").symfs("/srv/image").open("perf.data")?;
        /// # Ok::<(), perfhost::ReadError>(())
        /// ```
        #[derive(Clone, Debug, Default)]
        pub struct ReadOptions {
            $($text: Option<OsString>,)*
            $($number: u32,)*
            flags: u32,
        }

        impl ReadOptions {
            $($(#[$text_doc])*
            pub fn $text(&mut self, value: impl AsRef<OsStr>) -> &mut Self {
                self.$text = Some(value.as_ref().into());
                self
            })*

            $($(#[$number_doc])*
            pub fn $number(&mut self, value: u32) -> &mut Self {
                self.$number = value;
                self
            })*

            $($(#[$flag_doc])*
            pub fn $flag(&mut self, on: bool) -> &mut Self {
                self.flags = self.flags & !sys::$bit | if on { sys::$bit } else { 0 };
                self
            })*

            /// As [`Reader::open`], with these options.
            pub fn open(&self, path: impl AsRef<Path>) -> Result<Reader, ReadError> {
                let path = whole_c_string(path.as_ref().as_os_str())?;
                $(let $text = self.$text.as_deref().map(whole_c_string).transpose()?;)*
                let raw = sys::ph_read_options {
                    size: std::mem::size_of::<sys::ph_read_options>() as u32,
                    flags: self.flags,
                    $($text: $text.as_ref().map_or(ptr::null(), |text| text.as_ptr()),)*
                    $($number: self.$number,)*
                };
                // SAFETY: the strings outlive the call, which copies them.
                unsafe { Reader::own(sys::ph_recording_open(path.as_ptr(), &raw)) }
            }
        }
    };
}

read_options! {
    texts {
        /// Only these events.
        event,
        /// Only these processes.
        pid,
        /// Only these threads.
        tid,
        /// Only threads of these names.
        comms,
        /// Only these CPUs.
        cpu,
        /// Only these spans of time.
        time,
        /// Only samples in these modules.
        dsos,
        /// Only samples in these functions.
        symbols,
        /// Only samples with one of these functions in their stack.
        in_stack,
        /// The folder under which the recorded machine's files are.
        symfs,
        /// A copy of the recorded machine's `/proc/kallsyms`.
        kallsyms,
        /// The recorded kernel.
        vmlinux,
        /// perf's cache of files by build id.
        buildid_dir,
        /// The folder with the perf maps and jitdumps.
        jit_dir,
        /// How to decode a processor trace.
        itrace,
    }
    numbers {
        /// The most frames of a stack; 0 is the default.
        max_stack,
        /// How many CPUs to keep busy. 0 is all that the process may use, and with 1 no thread is started.
        threads,
    }
    flags {
        /// Leaves inlined functions out of stacks.
        no_inlines = PH_READ_NO_INLINES,
        /// Leaves names as the files have them.
        no_demangle = PH_READ_NO_DEMANGLE,
        /// Records come in the order of the file, and not in that of their times.
        file_order = PH_READ_FILE_ORDER,
        /// A processor trace is not decoded.
        no_itrace = PH_READ_NO_ITRACE,
        /// Every record also comes as a [`Record::Raw`](crate::Record::Raw), before anything that is made of it.
        raw = PH_READ_RAW,
        /// The pieces of a processor trace come too, as [`Record::Aux`](crate::Record::Aux).
        aux = PH_READ_AUX,
        /// [`Reader::next_record`] also gives what the filters drop.
        dropped = PH_READ_DROPPED,
    }
}

impl ReadOptions {
    /// No filter, and the defaults of perfhost.
    pub fn new() -> Self {
        Self::default()
    }
}
