//! Names from a recording, and keeping them as text in other formats.

use std::borrow::Cow;
use std::ffi::{CString, OsStr};
use std::fmt::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

/// A string from a recording: untrusted bytes, which need not be UTF-8. Its owned form is `Box<Text>`.
///
/// It displays with U+FFFD for each byte that is not UTF-8, and honours width and precision.
#[derive(PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(transparent)]
pub struct Text([u8]);

impl Text {
    /// Any bytes or string as text.
    #[inline]
    pub fn new<Bytes: AsRef<[u8]> + ?Sized>(bytes: &Bytes) -> &Self {
        // SAFETY: it is transparent.
        unsafe { &*(bytes.as_ref() as *const [u8] as *const Self) }
    }

    /// The bytes, without a NUL.
    #[inline]
    pub fn as_bytes(&self) -> &[u8] {
        &self.0
    }

    /// The bytes as a path.
    pub fn as_path(&self) -> &Path {
        Path::new(OsStr::from_bytes(&self.0))
    }

    /// Whether it has no bytes.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// `None` unless it is UTF-8.
    pub fn to_str(&self) -> Option<&str> {
        std::str::from_utf8(&self.0).ok()
    }

    /// As it displays.
    pub fn to_string_lossy(&self) -> Cow<'_, str> {
        self.to_str().map_or_else(|| self.to_string().into(), Cow::Borrowed)
    }

    /// For one line of a table or a terminal: control characters become `?`.
    pub fn line(&self) -> Escaped<'_> {
        Escaped(self, Escaping::Line)
    }

    /// A quoted JSON string. `<` is escaped too, so that it can stand inside a script element.
    pub fn json(&self) -> Escaped<'_> {
        Escaped(self, Escaping::Json)
    }

    /// A CSV field, quoted when it must be. One that a spreadsheet would run as a formula gets a leading `'`.
    pub fn csv(&self) -> Escaped<'_> {
        Escaped(self, Escaping::Csv)
    }

    /// For HTML or XML, in an element or a quoted attribute.
    pub fn markup(&self) -> Escaped<'_> {
        Escaped(self, Escaping::Markup)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Escaping {
    Utf8,
    Line,
    Json,
    Csv,
    Markup,
}

impl Escaping {
    fn changes(self, character: char) -> bool {
        match self {
            Self::Utf8 => false,
            Self::Line => character.is_control(),
            Self::Json => character.is_ascii_control() || matches!(character, '"' | '\\' | '<'),
            Self::Csv => character == '"',
            Self::Markup => character.is_ascii_control() || matches!(character, '<' | '>' | '&' | '"' | '\''),
        }
    }

    fn write_changed(self, to: &mut impl Write, character: char) -> fmt::Result {
        match self {
            Self::Json if matches!(character, '"' | '\\') => write!(to, "\\{character}"),
            Self::Json => write!(to, "\\u{:04x}", u32::from(character)),
            Self::Csv => to.write_str("\"\""),
            Self::Markup if character.is_ascii_control() => to.write_char(char::REPLACEMENT_CHARACTER),
            Self::Markup => write!(to, "&#{};", u32::from(character)),
            Self::Utf8 | Self::Line => to.write_char('?'),
        }
    }

    fn write_valid(self, to: &mut impl Write, mut text: &str) -> fmt::Result {
        while let Some((at, character)) = text.char_indices().find(|&(_, character)| self.changes(character)) {
            to.write_str(&text[..at])?;
            self.write_changed(to, character)?;
            text = &text[at + character.len_utf8()..];
        }
        to.write_str(text)
    }
}

/// [`Text`] that displays as valid UTF-8, escaped for one format exactly as the C SDK escapes it.
#[derive(Clone, Copy, Debug)]
pub struct Escaped<'a>(&'a Text, Escaping);

impl Escaped<'_> {
    fn write(self, to: &mut impl Write) -> fmt::Result {
        let Self(Text(bytes), escaping) = self;
        let csv = escaping == Escaping::Csv;
        let quoted = escaping == Escaping::Json || (csv && bytes.iter().any(|byte| b"\",\r\n".contains(byte)));
        if quoted {
            to.write_char('"')?;
        }
        if csv && matches!(bytes.first(), Some(b'=' | b'+' | b'-' | b'@' | b'\t' | b'\r')) {
            to.write_char('\'')?;
        }
        let mut left = bytes;
        loop {
            let valid = valid_prefix(left);
            escaping.write_valid(to, valid)?;
            if valid.len() == left.len() {
                break;
            }
            to.write_char(char::REPLACEMENT_CHARACTER)?;
            left = &left[valid.len() + 1..];
        }
        if quoted {
            to.write_char('"')?;
        }
        Ok(())
    }
}

fn valid_prefix(bytes: &[u8]) -> &str {
    std::str::from_utf8(bytes).unwrap_or_else(|error| valid_prefix(&bytes[..error.valid_up_to()]))
}

impl fmt::Display for Escaped<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if formatter.width().is_none() && formatter.precision().is_none() {
            return self.write(formatter);
        }
        let mut whole = String::new();
        self.write(&mut whole)?;
        formatter.pad(&whole)
    }
}

impl fmt::Display for Text {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.to_str() {
            Some(valid) => formatter.pad(valid),
            None => Escaped(self, Escaping::Utf8).fmt(formatter),
        }
    }
}

impl fmt::Debug for Text {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(OsStr::from_bytes(&self.0), formatter)
    }
}

impl AsRef<[u8]> for Text {
    #[inline]
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

impl PartialEq<str> for Text {
    #[inline]
    fn eq(&self, other: &str) -> bool {
        self.0 == *other.as_bytes()
    }
}

impl PartialEq<Text> for str {
    #[inline]
    fn eq(&self, other: &Text) -> bool {
        other == self
    }
}

impl ToOwned for Text {
    type Owned = Box<Text>;

    fn to_owned(&self) -> Box<Text> {
        // SAFETY: it is transparent.
        unsafe { Box::from_raw(Box::into_raw(Box::<[u8]>::from(&self.0)) as *mut Text) }
    }
}

impl From<&Text> for Box<Text> {
    fn from(text: &Text) -> Self {
        text.to_owned()
    }
}

impl Clone for Box<Text> {
    fn clone(&self) -> Self {
        Text::to_owned(self)
    }
}

impl Default for Box<Text> {
    fn default() -> Self {
        Text::new("").into()
    }
}

/// A string for the host. A NUL inside becomes `?`, so that nothing after it is dropped unseen.
pub(crate) fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', "?")).unwrap_or_default()
}
