//! Declaring options, and reading them as their own types.

use std::ffi::{OsStr, OsString};
use std::marker::PhantomData;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;
use std::time::Duration;

use crate::text::c_string;
use crate::{sys, Error, Host, Result, Text};

/// An option whose value is a `T`. List its [`spec`](Self::spec) in [`Plugin::OPTIONS`](crate::Plugin::OPTIONS), and
/// read it with [`Host::option`].
///
/// | `T` | The option |
/// | --- | --- |
/// | `bool` | is a flag |
/// | an [`OptionValue`], such as a number, a `String`, a `Duration` or an enum of choices | must be given, or have a default |
/// | `Option` of one | may be left out |
/// | `Vec` of one | may be repeated |
///
/// ```
/// # use perfhost::Opt;
/// const TOP: Opt<usize> = Opt::new("top", "Show N rows").letter('n').default("10");
/// ```
#[derive(Debug)]
pub struct Opt<T>(OptionSpec, PhantomData<fn() -> T>);

/// An [`Opt`] without its type, as the host sees it.
#[derive(Clone, Copy, Debug)]
pub struct OptionSpec {
    pub(crate) name: &'static str,
    pub(crate) help: &'static str,
    pub(crate) value_name: Option<&'static str>,
    pub(crate) default: Option<&'static str>,
    pub(crate) kind: u32,
    pub(crate) flags: u16,
    pub(crate) letter: u8,
}

impl<T: OptionType> Opt<T> {
    /// `name` is without the dashes.
    pub const fn new(name: &'static str, help: &'static str) -> Self {
        let (kind, value_name) = match T::KIND {
            OptionKind::Flag => (sys::PH_OPTION_FLAG, None),
            OptionKind::Text(value_name) => (sys::PH_OPTION_TEXT, Some(value_name)),
            OptionKind::Integer => (sys::PH_OPTION_INTEGER, Some("N")),
            OptionKind::Choice(choices) => (sys::PH_OPTION_CHOICE, Some(choices)),
            OptionKind::Duration => (sys::PH_OPTION_DURATION, Some("TIME")),
        };
        Self(OptionSpec { name, help, value_name, default: None, kind, flags: 0, letter: 0 }, PhantomData)
    }

    /// Gives it a short form.
    #[must_use]
    pub const fn letter(mut self, letter: char) -> Self {
        assert!(letter.is_ascii_alphanumeric(), "an option's short form must be an ASCII letter or digit");
        self.0.letter = letter as u8;
        self
    }

    /// What `--help` calls the value.
    #[must_use]
    pub const fn value_name(mut self, value_name: &'static str) -> Self {
        let free = matches!(T::KIND, OptionKind::Text(_) | OptionKind::Integer | OptionKind::Duration);
        assert!(free, "a flag has no value to name, and a choice is named by its choices");
        self.0.value_name = Some(value_name);
        self
    }

    /// The value when the option is not given, as the user would spell it.
    #[must_use]
    pub const fn default(mut self, value: &'static str) -> Self {
        assert!(!matches!(T::KIND, OptionKind::Flag), "a flag cannot have a default");
        self.0.default = Some(value);
        self
    }

    /// The option changes what `save` writes, so the host refuses to merge a state saved with another value.
    #[must_use]
    pub const fn shapes_state(mut self) -> Self {
        self.0.flags |= sys::PH_OPTION_SHAPES_STATE;
        self
    }

    /// When the user gives the option, the seconds of `--time` count from the first sample. Since ABI 1.1.
    #[must_use]
    pub const fn relative_time(mut self) -> Self {
        self.0.flags |= sys::PH_OPTION_RELATIVE_TIME;
        self
    }

    /// For [`Plugin::OPTIONS`](crate::Plugin::OPTIONS).
    pub const fn spec(&self) -> OptionSpec {
        self.0
    }
}

impl Host {
    /// An option's value, or a usage error that says what is wrong with it. Read options once, not for each sample.
    pub fn option<T: OptionType>(&self, option: Opt<T>) -> Result<T> {
        let name = c_string(option.0.name);
        let nth_use = |index| -> Option<&Text> { service!(self, option(name.as_ptr(), index)) };
        let uses: Vec<_> = (0..).map_while(nth_use).map(|value| OsStr::from_bytes(value.as_bytes())).collect();
        T::from_uses(&uses).map_err(|fault| Error::usage(format_args!("--{} {fault}", option.0.name)))
    }
}

/// What the host checks a value against.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum OptionKind {
    /// There is no value.
    Flag,
    /// Anything; `--help` calls it by this word.
    Text(&'static str),
    /// A decimal number that fits an `i64`.
    Integer,
    /// One of these words, which have `|` between them.
    Choice(&'static str),
    /// A length of time, such as `250us`. The value arrives as decimal nanoseconds. Since ABI 1.2.
    Duration,
}

/// One value of an option. Implement it to take a type of your own.
pub trait OptionValue: Sized {
    /// What the host checks the value against.
    const KIND: OptionKind = OptionKind::Text("VALUE");

    /// The error says what was expected, such as "a number from 0 to 255".
    fn parse(value: &OsStr) -> Result<Self, String>;
}

/// What all the uses of an option come to. See [`Opt`] for the types.
pub trait OptionType: Sized {
    /// What the host checks each value against.
    const KIND: OptionKind;

    /// The error goes after the option's name.
    fn from_uses(uses: &[&OsStr]) -> Result<Self, String>;
}

fn parsed<T: OptionValue>(value: &OsStr) -> Result<T, String> {
    T::parse(value).map_err(|expected| format!("takes {expected}, not '{}'", Text::new(value.as_bytes()).line()))
}

impl OptionType for bool {
    const KIND: OptionKind = OptionKind::Flag;

    fn from_uses(uses: &[&OsStr]) -> Result<Self, String> {
        Ok(!uses.is_empty())
    }
}

impl<T: OptionValue> OptionType for T {
    const KIND: OptionKind = T::KIND;

    fn from_uses(uses: &[&OsStr]) -> Result<Self, String> {
        parsed(uses.last().ok_or("must be given")?)
    }
}

impl<T: OptionValue> OptionType for Option<T> {
    const KIND: OptionKind = T::KIND;

    fn from_uses(uses: &[&OsStr]) -> Result<Self, String> {
        uses.last().copied().map(parsed).transpose()
    }
}

impl<T: OptionValue> OptionType for Vec<T> {
    const KIND: OptionKind = T::KIND;

    fn from_uses(uses: &[&OsStr]) -> Result<Self, String> {
        uses.iter().copied().map(parsed).collect()
    }
}

macro_rules! integers {
    ($($Integer:ty),*) => {$(
        impl OptionValue for $Integer {
            const KIND: OptionKind = OptionKind::Integer;

            fn parse(value: &OsStr) -> Result<Self, String> {
                let highest = i64::try_from(Self::MAX).unwrap_or(i64::MAX);
                value.to_string_lossy().parse().map_err(|_| format!("a number from {} to {highest}", Self::MIN))
            }
        }
    )*};
}

integers!(i8, u8, i16, u16, i32, u32, i64, u64, isize, usize);

impl OptionValue for f64 {
    const KIND: OptionKind = OptionKind::Text("NUMBER");

    fn parse(value: &OsStr) -> Result<Self, String> {
        value.to_string_lossy().parse().ok().filter(|number: &f64| number.is_finite()).ok_or_else(|| "a number".into())
    }
}

impl OptionValue for Duration {
    const KIND: OptionKind = OptionKind::Duration;

    fn parse(value: &OsStr) -> Result<Self, String> {
        u64::parse(value).map(Self::from_nanos)
    }
}

impl OptionValue for String {
    const KIND: OptionKind = OptionKind::Text("TEXT");

    fn parse(value: &OsStr) -> Result<Self, String> {
        value.to_str().map(Into::into).ok_or_else(|| "UTF-8 text".into())
    }
}

impl OptionValue for OsString {
    const KIND: OptionKind = OptionKind::Text("TEXT");

    fn parse(value: &OsStr) -> Result<Self, String> {
        Ok(value.into())
    }
}

impl OptionValue for PathBuf {
    const KIND: OptionKind = OptionKind::Text("PATH");

    fn parse(value: &OsStr) -> Result<Self, String> {
        Ok(value.into())
    }
}

/// Declares an enum that an [`Opt`] can choose from. It is `Copy`, `Debug` and `Eq`, and its `Default` is the first.
///
/// ```
/// perfhost::choices! {
///     enum Format { Table = "table", Csv = "csv" }
/// }
///
/// const FORMAT: perfhost::Opt<Format> = perfhost::Opt::new("format", "How to print").default("table");
/// ```
#[macro_export]
macro_rules! choices {
    (
        $(#[$about:meta])*
        $visibility:vis enum $Name:ident {
            $(#[$first_doc:meta])* $First:ident = $first:literal
            $(, $(#[$doc:meta])* $Choice:ident = $word:literal)* $(,)?
        }
    ) => {
        $(#[$about])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
        $visibility enum $Name {
            $(#[$first_doc])*
            #[default]
            $First,
            $($(#[$doc])* $Choice,)*
        }

        impl $crate::OptionValue for $Name {
            const KIND: $crate::OptionKind = $crate::OptionKind::Choice(concat!($first $(, "|", $word)*));

            fn parse(value: &::std::ffi::OsStr) -> $crate::Result<Self, ::std::string::String> {
                match &*value.to_string_lossy() {
                    $first => Ok(Self::$First),
                    $($word => Ok(Self::$Choice),)*
                    _ => Err(concat!("one of ", $first $(, ", ", $word)*).into()),
                }
            }
        }
    };
}
