//! Writing the result, straight into the host's buffer.

use std::path::Path;
use std::{fmt, io, ptr};

use crate::{Error, Host, Result, Text};

/// The plugin's output: standard output, or the file given with `-o`.
///
/// It needs no `BufWriter` and no flush. Its writes never fail: the host notices a full disk, and fails the plugin.
#[derive(Clone, Copy, Debug)]
pub struct Output<'a>(&'a Host);

impl Output<'_> {
    /// Writes bytes, a string or a [`Text`] as it is, without the cost of formatting.
    #[inline]
    pub fn put<Bytes: AsRef<[u8]> + ?Sized>(&self, bytes: &Bytes) {
        let bytes = bytes.as_ref();
        let host = self.0.raw();
        // SAFETY: the room between `cursor` and `end` is ours. Both are read anew, as any service may move them.
        unsafe {
            let output = (*host).output;
            let cursor = (*output).cursor;
            if bytes.len() < (*output).end as usize - cursor as usize {
                ptr::copy_nonoverlapping(bytes.as_ptr(), cursor.cast(), bytes.len());
                (*output).cursor = cursor.add(bytes.len());
            } else if !bytes.is_empty() {
                ((*host).write)(host, bytes.as_ptr().cast(), bytes.len() as u64);
            }
        }
    }
}

impl io::Write for Output<'_> {
    #[inline]
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.put(bytes);
        Ok(bytes.len())
    }

    #[inline]
    fn write_all(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.put(bytes);
        Ok(())
    }

    #[inline]
    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Host {
    /// The output, as an [`io::Write`].
    #[inline]
    pub fn output(&self) -> Output<'_> {
        Output(self)
    }

    /// Makes `write!(host, ...)` and `writeln!(host, ...)` write to the output.
    #[inline]
    pub fn write_fmt(&self, arguments: fmt::Arguments<'_>) -> Result {
        Ok(io::Write::write_fmt(&mut self.output(), arguments)?)
    }

    /// For a library that writes by name: an empty file, which becomes the output when `end` succeeds.
    /// Do not mix it with other writes.
    pub fn output_path(&self) -> Result<&Path> {
        let path: Option<&Text> = service!(self, output_path());
        path.map(Text::as_path).ok_or_else(|| Error::new("no file could be made for the output"))
    }
}
