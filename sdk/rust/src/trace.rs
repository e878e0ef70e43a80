//! Tracepoint fields, for plugins that do not know their events in advance.

use std::fmt;
use std::mem::size_of;

use crate::text::c_string;
use crate::view::FromAbi;
use crate::{sys, EventId, Host, Sample, Text};

/// An integer type that an [`Array`] can be made of.
pub trait Element: sealed::Sealed {}

mod sealed {
    pub trait Sealed: Copy {}
}

macro_rules! elements {
    ($($Integer:ty),*) => {$(
        impl sealed::Sealed for $Integer {}
        impl Element for $Integer {}
    )*};
}

elements!(i8, u8, i16, u16, i32, u32, i64, u64);

/// An array field, in this machine's byte order. It displays as `[1, 2, 3]`.
#[derive(Clone, Copy)]
pub struct Array<'a> {
    bytes: &'a [u8],
    element_size: usize,
    signed: bool,
}

impl FromAbi<*const sys::ph_trace_array> for Array<'_> {
    #[inline]
    unsafe fn from_abi(raw: *const sys::ph_trace_array) -> Self {
        // SAFETY: the array has `count` elements of `element_size` bytes.
        unsafe {
            let size = u64::from((*raw).count) * u64::from((*raw).element_size);
            let bytes = FromAbi::from_abi(((*raw).elements.cast::<u8>(), size));
            Self { bytes, element_size: (*raw).element_size.max(1) as usize, signed: (*raw).is_signed != 0 }
        }
    }
}

impl<'a> Array<'a> {
    /// The number of elements.
    pub fn len(&self) -> usize {
        self.bytes.len() / self.element_size
    }

    /// Whether it has no elements.
    pub fn is_empty(&self) -> bool {
        self.bytes.is_empty()
    }

    /// In bytes.
    pub fn element_size(&self) -> usize {
        self.element_size
    }

    /// Whether the format calls the elements signed.
    pub fn is_signed(&self) -> bool {
        self.signed
    }

    /// All its bytes.
    pub fn as_bytes(&self) -> &'a [u8] {
        self.bytes
    }

    /// The elements as they are; `None` unless they have the size of a `T`.
    #[inline]
    pub fn as_slice<T: Element>(&self) -> Option<&'a [T]> {
        // SAFETY: any bytes make an integer.
        let (before, elements, _) = unsafe { self.bytes.align_to() };
        (self.element_size == size_of::<T>() && before.is_empty()).then_some(elements)
    }

    /// An element, whatever its size. A signed one is extended with its sign, so `as i64` gives it back.
    #[inline]
    pub fn get(&self, index: usize) -> Option<u64> {
        self.iter().nth(index)
    }

    /// It as JSON, such as `[1,2,3]`. Elements of 64 bits are signed, since readers of JSON round what is larger.
    pub fn json(&self) -> impl fmt::Display + 'a {
        Json(*self)
    }

    /// Each element, as [`get`](Self::get) gives it.
    #[inline]
    pub fn iter(&self) -> impl ExactSizeIterator<Item = u64> + DoubleEndedIterator + 'a {
        let signed = self.signed;
        self.bytes.chunks_exact(self.element_size).map(move |element| widen(element, signed))
    }
}

#[inline]
fn widen(element: &[u8], signed: bool) -> u64 {
    let (as_unsigned, as_signed): (u64, i64) = match *element {
        [a] => (a.into(), (a as i8).into()),
        [a, b] => (u16::from_ne_bytes([a, b]).into(), i16::from_ne_bytes([a, b]).into()),
        [a, b, c, d] => (u32::from_ne_bytes([a, b, c, d]).into(), i32::from_ne_bytes([a, b, c, d]).into()),
        _ => return element.try_into().map_or(0, u64::from_ne_bytes),
    };
    if signed {
        as_signed as u64
    } else {
        as_unsigned
    }
}

impl fmt::Display for Array<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let number = |element| if self.signed { i128::from(element as i64) } else { i128::from(element) };
        formatter.debug_list().entries(self.iter().map(number)).finish()
    }
}

struct Json<'a>(Array<'a>);

impl fmt::Display for Json<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("[")?;
        for (index, element) in self.0.iter().enumerate() {
            write!(formatter, "{}{}", if index == 0 { "" } else { "," }, element as i64)?;
        }
        formatter.write_str("]")
    }
}

impl fmt::Debug for Array<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

kinds! {
    /// The type that fits a [`Field`] exactly.
    FieldKind(u32) {
        /// `i8`.
        I8 = PH_TYPE_INT8,
        /// `u8`.
        U8 = PH_TYPE_UINT8,
        /// `i16`.
        I16 = PH_TYPE_INT16,
        /// `u16`.
        U16 = PH_TYPE_UINT16,
        /// `i32`.
        I32 = PH_TYPE_INT32,
        /// `u32`.
        U32 = PH_TYPE_UINT32,
        /// `i64`.
        I64 = PH_TYPE_INT64,
        /// `u64`.
        U64 = PH_TYPE_UINT64,
        /// [`Text`].
        Text = PH_TYPE_STRING,
        /// [`Array`].
        Array = PH_TYPE_ARRAY,
    }
}

view! {
    /// A field of one event's format.
    Field(ph_trace_field) {
        /// The event that has it.
        event: EventId = event;
        /// Its name.
        name: &'a Text = name;
        /// As the format declares it, such as `char[16]`.
        declaration: &'a Text = declaration;
        /// The type that fits it exactly.
        kind: FieldKind = r#type;
        /// Whether it is one of the `common_` fields that every tracepoint has.
        is_common: bool = is_common;
    }
}

/// Stands for a [`Field`]. Look it up once, and keep it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FieldId {
    event: EventId,
    index: u32,
}

impl FieldId {
    /// The event that has the field. Only its samples can be read with it.
    pub fn event(self) -> EventId {
        self.event
    }
}

/// A field's value, as the type that fits it.
#[derive(Clone, Copy, Debug)]
pub enum Value<'a> {
    /// A signed integer of any size.
    Signed(i64),
    /// An unsigned integer of any size.
    Unsigned(u64),
    /// A string.
    Text(&'a Text),
    /// Anything else.
    Array(Array<'a>),
}

impl fmt::Display for Value<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Signed(number) => number.fmt(formatter),
            Self::Unsigned(number) => number.fmt(formatter),
            Self::Text(text) => text.fmt(formatter),
            Self::Array(array) => array.fmt(formatter),
        }
    }
}

impl Host {
    /// The fields of an event, in the format's order; none for an event that is no tracepoint.
    pub fn fields(&self, event: EventId) -> impl ExactSizeIterator<Item = FieldId> + DoubleEndedIterator {
        let count: u32 = service!(self, field_count in trace (event.0));
        (0..count).map(move |index| FieldId { event, index })
    }

    /// The event's field of this name.
    pub fn find_field(&self, event: EventId, name: &str) -> Option<FieldId> {
        let name = c_string(name);
        let found: Option<Field<'_>> = service!(self, find_field in trace (event.0, name.as_ptr()));
        let name = found?.name();
        self.fields(event).find(|&field| self.field(field).name() == name)
    }

    /// What the id stands for.
    #[inline]
    pub fn field(&self, field: FieldId) -> Field<'_> {
        service!(self, field_at in trace (field.event.0, field.index))
    }

    /// The flag or symbol names that the format prints for a value of the field.
    pub fn value_name(&self, field: FieldId, value: u64) -> Option<&Text> {
        let field = self.field(field);
        service!(self, value_name in trace (field.raw, value))
    }
}

impl Sample<'_> {
    /// An integer field. A signed one is extended with its sign, so `as i64` gives it back.
    #[inline]
    pub fn integer(&self, host: &Host, field: FieldId) -> u64 {
        let field = host.field(field);
        service!(host, read_integer in trace (field.raw, self.raw))
    }

    /// A string field.
    #[inline]
    pub fn text<'h>(&self, host: &'h Host, field: FieldId) -> &'h Text {
        let field = host.field(field);
        service!(host, read_string in trace (field.raw, self.raw))
    }

    /// Any field, as an array.
    #[inline]
    pub fn array<'h>(&self, host: &'h Host, field: FieldId) -> Array<'h> {
        let field = host.field(field);
        service!(host, read_array in trace (field.raw, self.raw))
    }

    /// Any field, as the type that fits it.
    pub fn value<'h>(&self, host: &'h Host, field: FieldId) -> Value<'h> {
        use FieldKind::{I16, I32, I64, I8, U16, U32, U64, U8};
        match host.field(field).kind() {
            I8 | I16 | I32 | I64 => Value::Signed(self.integer(host, field) as i64),
            U8 | U16 | U32 | U64 => Value::Unsigned(self.integer(host, field)),
            FieldKind::Text => Value::Text(self.text(host, field)),
            FieldKind::Array | FieldKind::Other(_) => Value::Array(self.array(host, field)),
        }
    }

    /// The payload as perf prints it; empty for an event that is no tracepoint.
    pub fn format<'h>(&self, host: &'h Host) -> &'h Text {
        let (host, mut length) = (host.raw(), 0);
        // SAFETY: the text has `length` bytes, and lives until the callback returns.
        unsafe {
            let text = ((*(*host).trace).format)(host, self.raw, &mut length);
            Text::new(<&[u8]>::from_abi((text.cast::<u8>(), length)))
        }
    }
}
