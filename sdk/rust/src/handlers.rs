//! Typed tracepoint handlers, declared by their own signatures.
#![allow(missing_docs)]

use std::any::{type_name, TypeId};
use std::ffi::CString;
use std::os::raw::c_char;

use crate::sys::{self, ph_sample, ph_trace_array};
use crate::text::c_string;
use crate::view::FromAbi;
use crate::{Array, Call, Calls, Error, Host, Plugin, Result, Sample, Setup, Text};

/// Gives a plugin a method for each tracepoint, whose parameters are the fields that it wants.
///
/// The host binds them by name against the recording's format. A missing event or field, or a type that does not fit,
/// fails the plugin before the first sample. An integer type fits a field when it holds every value of it. A live
/// run records the events.
///
/// ```
/// use perfhost::{Host, Plugin, Result, Sample, Text};
///
/// #[derive(Default)]
/// struct Switches;
///
/// impl Plugin for Switches {
///     const NAME: &'static str = "switches";
///     const SUMMARY: &'static str = "Who leaves the CPU";
/// }
///
/// perfhost::handlers! {
///     impl Switches {
///         #[event("sched:sched_switch")]
///         fn switch(&mut self, host: &Host, _sample: &Sample<'_>, prev_comm: &Text, prev_pid: i32) -> Result {
///             writeln!(host, "{} {prev_pid}", prev_comm.line())
///         }
///     }
/// }
///
/// perfhost::export!(Switches);
/// ```
///
/// | Write | For |
/// | --- | --- |
/// | `i8` to `u64`, [`&Text`](Text), [`Array<'_>`](Array) | a field |
/// | `Option` of `i64`, `u64`, `&Text` or `Array<'_>` | a field that a kernel may lack |
/// | `#[field("name")] other_name: u64` | a field whose name does not suit a parameter |
/// | `#[event("syscalls:sys_exit_read*", "syscalls:sys_exit_pread64")]` | several events. Each name or pattern must match. Since ABI 1.2 |
/// | `#[event("system:name", optional)]` | events that the recording may lack |
/// | `#[event]` | events that `configure` names, with [`Setup::add_handler`] |
///
/// A method for [calls](crate::Call) takes a `&Call<'_>` in place of the sample, and then arguments by their names, or
/// as `arg0` to `arg5`. For two events it takes the fields of either. A call that lacks one is left out, unless that
/// one is an `Option`. The words after the names are methods of [`Calls`]. Since ABI 1.2.
///
/// | Write | For |
/// | --- | --- |
/// | `#[syscall("read", "pread64", files)]` | system calls |
/// | `#[probe("./app:parse", stack)]` | a function |
/// | `#[between("block:block_rq_issue", "block:block_rq_complete", key = "dev,sector")]` | two events |
/// | `#[call]` | calls that `configure` names, with [`Setup::add_call_handler`] |
///
/// All of a plugin's handlers stand in one block.
#[macro_export]
macro_rules! handlers {
    (impl $Plugin:ty {$(
        $(#[$($attribute:tt)*])+
        $visibility:vis fn $method:ident(
            &mut $this:ident,
            $host:tt: $Host:ty,
            $sample:tt: $Sample:ty
            $(, $(#[field($field:literal)])? $name:ident: $Type:ty)* $(,)?
        ) -> $Result:ty $body:block
    )*}) => {
        impl $Plugin {$(
            $crate::__handler! {
                @method [] $([$($attribute)*])+ {
                    $visibility fn $method(&mut $this, $host: $Host, $sample: $Sample $(, $name: $Type)*) -> $Result $body
                }
            }
        )*}

        unsafe impl $crate::internal::Handlers for $Plugin {
            fn handlers() -> ::std::vec::Vec<$crate::internal::Handler> {
                ::std::vec![$({
                    let (function, subject) = $crate::__handler! {
                        @subject $([$($attribute)*])+ { $Plugin, $method $(, $name: $Type)* }
                    };
                    $crate::internal::Handler {
                        method: $crate::internal::method_id(&<$Plugin>::$method),
                        function,
                        parameters: ::std::vec![
                            $($crate::internal::parameter::<$Type>([$($field,)? stringify!($name)][0])),*
                        ],
                        subject,
                    }
                }),*]
            }
        }
    };
}

/// Goes through the attributes of one method: `@method` keeps those that are not ours, and `@subject` reads ours.
#[doc(hidden)]
#[macro_export]
macro_rules! __handler {
    (@method $kept:tt [event $($_:tt)?] $($rest:tt)+) => { $crate::__handler! { @method $kept $($rest)+ } };
    (@method $kept:tt [syscall $_:tt] $($rest:tt)+) => { $crate::__handler! { @method $kept $($rest)+ } };
    (@method $kept:tt [probe $_:tt] $($rest:tt)+) => { $crate::__handler! { @method $kept $($rest)+ } };
    (@method $kept:tt [between $_:tt] $($rest:tt)+) => { $crate::__handler! { @method $kept $($rest)+ } };
    (@method $kept:tt [call] $($rest:tt)+) => { $crate::__handler! { @method $kept $($rest)+ } };
    (@method [$($kept:tt)*] [$($other:tt)*] $($rest:tt)+) => {
        $crate::__handler! { @method [$($kept)* #[$($other)*]] $($rest)+ }
    };
    (@method [$($kept:tt)*] { $($method:tt)* }) => {
        #[allow(clippy::too_many_arguments, non_snake_case)]
        $($kept)*
        $($method)*
    };

    (@subject [event $(($($event:literal),+ $(, $optional:ident)? $(,)?))?] $([$($_:tt)*])*
     { $Plugin:ty, $method:ident $(, $name:ident: $Type:ty)* }) => {{
        #[allow(clippy::too_many_arguments, non_snake_case)]
        unsafe extern "C" fn perfhost_handler(
            state: *mut ::std::os::raw::c_void,
            sample: *const $crate::sys::ph_sample,
            host: *mut $crate::sys::ph_host,
            $($name: <$Type as $crate::internal::Parameter>::Raw,)*
        ) -> $crate::sys::ph_status {
            unsafe {
                $crate::internal::dispatch::<$Plugin>(state, host, |plugin, host| {
                    let sample = $crate::internal::sample(host, sample);
                    <$Plugin>::$method(
                        plugin,
                        host,
                        &sample,
                        $(<$Type as $crate::internal::Argument<'_>>::receive(host, $name),)*
                    )
                })
            }
        }
        let flags = 0 $($(| $crate::internal::event_flags::$optional)?)?;
        (perfhost_handler as *const (), $crate::internal::Subject::Events(&[$($($event),+)?], flags))
    }};
    (@subject [syscall($($call:literal),+ $(, $flag:ident)* $(,)?)] $($rest:tt)+) => {
        $crate::__handler! { @calls (Some($crate::Calls::syscalls(concat!($($call, ","),+)) $(.$flag())*)) $($rest)+ }
    };
    (@subject [probe($function:literal $(, $flag:ident)* $(,)?)] $($rest:tt)+) => {
        $crate::__handler! { @calls (Some($crate::Calls::probe($function) $(.$flag())*)) $($rest)+ }
    };
    (@subject [between($begin:literal, $end:literal $(, $word:ident $(= $value:literal)?)* $(,)?)] $($rest:tt)+) => {
        $crate::__handler! { @calls (Some($crate::Calls::between($begin, $end) $(.$word($($value)?))*)) $($rest)+ }
    };
    (@subject [call] $($rest:tt)+) => { $crate::__handler! { @calls (None) $($rest)+ } };
    (@subject [$($other:tt)*] $($rest:tt)+) => { $crate::__handler! { @subject $($rest)+ } };
    (@subject { $Plugin:ty, $method:ident $($_:tt)* }) => {
        compile_error!(concat!(stringify!($method), " needs a well-formed #[event], #[syscall], #[probe], #[between] or #[call]"))
    };

    (@calls ($calls:expr) $([$($_:tt)*])* { $Plugin:ty, $method:ident $(, $name:ident: $Type:ty)* }) => {{
        unsafe extern "C" fn perfhost_handler(
            state: *mut ::std::os::raw::c_void,
            call: *const $crate::sys::ph_call,
            host: *mut $crate::sys::ph_host,
        ) -> $crate::sys::ph_status {
            unsafe {
                $crate::internal::dispatch::<$Plugin>(state, host, |plugin, host| {
                    #[allow(unused_mut, unused_variables)]
                    let (call, mut values) = $crate::internal::call(host, call);
                    <$Plugin>::$method(plugin, host, &call, $(values.next::<$Type>(host),)*)
                })
            }
        }
        (perfhost_handler as *const (), $crate::internal::Subject::Calls($calls))
    }};
}

/// What a method's attribute lists.
#[derive(Debug)]
pub enum Subject {
    Events(&'static [&'static str], u32),
    Calls(Option<Calls<'static>>),
}

/// A method of a `handlers!` block.
#[derive(Debug)]
pub struct Handler {
    pub method: TypeId,
    pub function: *const (),
    pub parameters: Vec<Declaration>,
    pub subject: Subject,
}

impl Handler {
    /// The parameters point into the names.
    pub(crate) fn raw_parameters(&self) -> (Vec<CString>, Vec<sys::ph_trace_parameter>) {
        let names: Vec<_> = self.parameters.iter().map(|(name, ..)| c_string(name)).collect();
        let parameters = std::iter::zip(&names, &self.parameters)
            .map(|(name, &(_, r#type, flags))| sys::ph_trace_parameter { name: name.as_ptr(), r#type, flags })
            .collect();
        (names, parameters)
    }
}

/// Each function has a type of its own.
pub fn method_id<Method: 'static>(_: &Method) -> TypeId {
    TypeId::of::<Method>()
}

pub type ListHandlers = fn() -> Vec<Handler>;

/// # Safety
/// Each `function` must be a handler of `Self` with exactly its parameters. Only `handlers!` implements it.
pub unsafe trait Handlers: Plugin {
    fn handlers() -> Vec<Handler>;
}

/// The words that can follow an event's name.
#[allow(non_upper_case_globals)]
pub mod event_flags {
    pub const optional: u32 = crate::sys::PH_TRACE_OPTIONAL;
}

/// A type that a handler's parameter can have.
///
/// # Safety
/// `Raw` must be the C type that `TYPE` names.
pub unsafe trait Parameter {
    type Raw;
    const TYPE: u32;
    const FLAGS: u32;
    /// From the word that a call has for it.
    fn raw_of(word: u64) -> Self::Raw;
}

/// Binds a parameter's borrow to the callback, whatever lifetime the handler asks for.
pub trait Argument<'call>: Parameter {
    /// # Safety
    /// `raw` must be what the host passed in this callback.
    unsafe fn receive(host: &'call Host, raw: Self::Raw) -> Self;
}

macro_rules! parameters {
    ($($Type:ty = $Raw:ty, $kind:ident, $flags:expr, $receive:expr;)*) => {$(
        #[allow(clippy::extra_unused_lifetimes, clippy::needless_lifetimes)]
        // SAFETY: the table below follows the ABI's.
        unsafe impl<'call> Parameter for $Type {
            type Raw = $Raw;
            const TYPE: u32 = sys::$kind;
            const FLAGS: u32 = $flags;

            #[inline]
            fn raw_of(word: u64) -> $Raw {
                word as $Raw
            }
        }

        impl<'call> Argument<'call> for $Type {
            #[inline]
            unsafe fn receive(_: &'call Host, raw: $Raw) -> Self {
                let receive: unsafe fn($Raw) -> Self = $receive;
                // SAFETY: the argument lives until the callback returns.
                unsafe { receive(raw) }
            }
        }
    )*};
}

unsafe fn pointee<T: Copy>(pointer: *const T) -> Option<T> {
    // SAFETY: what is not NULL is valid.
    unsafe { pointer.as_ref().copied() }
}

parameters! {
    i8 = i8, PH_TYPE_INT8, 0, std::convert::identity;
    u8 = u8, PH_TYPE_UINT8, 0, std::convert::identity;
    i16 = i16, PH_TYPE_INT16, 0, std::convert::identity;
    u16 = u16, PH_TYPE_UINT16, 0, std::convert::identity;
    i32 = i32, PH_TYPE_INT32, 0, std::convert::identity;
    u32 = u32, PH_TYPE_UINT32, 0, std::convert::identity;
    i64 = i64, PH_TYPE_INT64, 0, std::convert::identity;
    u64 = u64, PH_TYPE_UINT64, 0, std::convert::identity;
    &'call Text = *const c_char, PH_TYPE_STRING, 0, FromAbi::from_abi;
    Array<'call> = *const ph_trace_array, PH_TYPE_ARRAY, 0, FromAbi::from_abi;
    Option<i64> = *const i64, PH_TYPE_INT64_POINTER, sys::PH_TRACE_OPTIONAL, pointee;
    Option<u64> = *const u64, PH_TYPE_UINT64_POINTER, sys::PH_TRACE_OPTIONAL, pointee;
    Option<&'call Text> = *const c_char, PH_TYPE_STRING, sys::PH_TRACE_OPTIONAL, FromAbi::from_abi;
    Option<Array<'call>> = *const ph_trace_array, PH_TYPE_ARRAY, sys::PH_TRACE_OPTIONAL, FromAbi::from_abi;
}

/// A field's name, and the type and flags of its parameter.
pub type Declaration = (&'static str, u32, u32);

pub fn parameter<T: Parameter>(name: &'static str) -> Declaration {
    (name.strip_prefix("r#").unwrap_or(name), T::TYPE, T::FLAGS)
}

/// # Safety
/// `raw` must be this callback's sample.
#[inline]
pub unsafe fn sample(_: &Host, raw: *const ph_sample) -> Sample<'_> {
    // SAFETY: it lives as long as the host's borrow.
    unsafe { FromAbi::from_abi(raw) }
}

/// The values of a call that have not been taken.
#[derive(Debug)]
pub struct Values(*const u64);

impl Values {
    /// # Safety
    /// The handler's next parameter must be a `T`.
    #[inline]
    pub unsafe fn next<'call, T: Argument<'call>>(&mut self, host: &'call Host) -> T {
        // SAFETY: there is a word for each parameter.
        unsafe {
            let word = *self.0;
            self.0 = self.0.add(1);
            T::receive(host, T::raw_of(word))
        }
    }
}

/// # Safety
/// `raw` must be this callback's call.
#[inline]
pub unsafe fn call(_: &Host, raw: *const sys::ph_call) -> (Call<'_>, Values) {
    // SAFETY: it lives as long as the host's borrow.
    unsafe { (FromAbi::from_abi(raw), Values((*raw).values)) }
}

impl Setup<'_> {
    /// Has the host call a method of the plugin's [`handlers!`](macro@crate::handlers) block for events that are known
    /// only now. `events` is a name, or since ABI 1.2 a pattern or a list with commas, each item of which must match.
    ///
    /// ```
    /// use perfhost::{Host, Opt, OptionSpec, Plugin, Result, Sample, Setup};
    ///
    /// const CALL: Opt<String> = Opt::new("call", "The system call").default("read");
    ///
    /// #[derive(Default)]
    /// struct Results;
    ///
    /// impl Plugin for Results {
    ///     const NAME: &'static str = "results";
    ///     const SUMMARY: &'static str = "What a system call returns";
    ///     const OPTIONS: &'static [OptionSpec] = &[CALL.spec()];
    ///
    ///     fn configure(&mut self, host: &Setup<'_>) -> Result {
    ///         host.add_handler(&format!("syscalls:sys_exit_{}", host.option(CALL)?), Self::leave)
    ///     }
    /// }
    ///
    /// perfhost::handlers! {
    ///     impl Results {
    ///         #[event]
    ///         fn leave(&mut self, host: &Host, _sample: &Sample<'_>, ret: i64) -> Result {
    ///             writeln!(host, "{ret}")
    ///         }
    ///     }
    /// }
    /// ```
    pub fn add_handler<Method: 'static>(&self, events: &str, method: Method) -> Result {
        self.attach(self.handler(&method, false)?, events, 0)
    }

    /// As [`add_handler`](Self::add_handler), for events that the recording may lack.
    pub fn add_optional_handler<Method: 'static>(&self, events: &str, method: Method) -> Result {
        self.attach(self.handler(&method, false)?, events, sys::PH_TRACE_OPTIONAL)
    }

    /// Adds the handlers whose attributes name their events or calls.
    pub(crate) fn add_declared_handlers(&self) -> Result {
        self.handlers.iter().try_for_each(|handler| match handler.subject {
            Subject::Events([], _) | Subject::Calls(None) => Ok(()),
            Subject::Events(events, flags) => self.attach(handler, &events.join(","), flags),
            Subject::Calls(Some(calls)) => self.attach_to_calls(handler, calls),
        })
    }

    pub(crate) fn handler<Method: 'static>(&self, method: &Method, is_for_calls: bool) -> Result<&Handler> {
        let mut of_kind = self.handlers.iter().filter(|each| matches!(each.subject, Subject::Calls(_)) == is_for_calls);
        of_kind.find(|handler| handler.method == method_id(method)).ok_or_else(|| {
            let (name, attribute) = (type_name::<Method>(), if is_for_calls { "call" } else { "event" });
            Error::new(format_args!(
                "{name} is not in the plugin's handlers! block. Put it there, under #[{attribute}]."
            ))
        })
    }

    fn attach(&self, handler: &Handler, events: &str, flags: u32) -> Result {
        let events = c_string(events);
        let (_names, parameters) = handler.raw_parameters();
        let raw = sys::ph_trace_handler {
            size: std::mem::size_of::<sys::ph_trace_handler>() as u32,
            flags,
            event: events.as_ptr(),
            // SAFETY: it is a handler of this plugin, and the host calls it with the type that the parameters declare.
            function: unsafe { std::mem::transmute::<*const (), unsafe extern "C" fn()>(handler.function) },
            parameters: parameters.as_ptr(),
            parameter_count: parameters.len() as u32,
            reserved: 0,
        };
        match service!(self, add_handler in trace (&raw)) {
            sys::PH_CONTINUE => Ok(()),
            status => Err(Error::reported(status)),
        }
    }
}
