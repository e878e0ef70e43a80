//! Building the descriptor at compile time, so that the host can read it before any of the plugin's code runs.
#![allow(missing_docs, missing_debug_implementations)]

use std::marker::PhantomData;
use std::mem::{align_of, size_of};
use std::os::raw::{c_char, c_void};
use std::ptr::null;

use crate::dispatch::{self, Slot};
use crate::handlers::{Handlers, ListHandlers};
use crate::sys::{self, ph_host, ph_interval, ph_option, ph_plugin, ph_script, ph_status};
use crate::{Intervals, Merge, Plugin, Run};

/// Makes a [`Plugin`] the plugin of this `cdylib`, with its [`Merge`], [`Run`], [`Intervals`] and
/// [`handlers!`](macro@crate::handlers) if it has them. Use it once.
#[macro_export]
macro_rules! export {
    ($Plugin:ty) => {
        const _: () = {
            #[allow(unused_imports)]
            use $crate::internal::Absent as _;

            unsafe extern "C" fn perfhost_configure(
                state: *mut ::std::os::raw::c_void,
                host: *mut $crate::sys::ph_host,
            ) -> $crate::sys::ph_status {
                let handlers = $crate::internal::Probe::<$Plugin>::HANDLERS;
                unsafe { $crate::internal::configure::<$Plugin>(state, host, handlers, cfg!(panic = "unwind")) }
            }

            const PERFHOST_STRINGS: &[u8] =
                &$crate::internal::strings::<$Plugin, { $crate::internal::strings_size::<$Plugin>() }>();
            const PERFHOST_OPTIONS: &[$crate::sys::ph_option] = &$crate::internal::options::<
                $Plugin,
                { <$Plugin as $crate::Plugin>::OPTIONS.len() + 1 },
            >(PERFHOST_STRINGS);
            const PERFHOST_SCRIPT: &$crate::sys::ph_script = &$crate::internal::script::<$Plugin>(
                perfhost_configure,
                $crate::internal::Probe::<$Plugin>::MERGE,
                $crate::internal::Probe::<$Plugin>::RUN,
                $crate::internal::Probe::<$Plugin>::INTERVAL,
            );

            #[no_mangle]
            #[allow(non_upper_case_globals)]
            pub static perfhost_plugin: $crate::internal::Descriptor = unsafe {
                $crate::internal::descriptor::<$Plugin>(
                    PERFHOST_STRINGS,
                    PERFHOST_OPTIONS,
                    PERFHOST_SCRIPT,
                    $crate::internal::Probe::<$Plugin>::STATE_VERSION,
                )
            };
        };
    };
}

type Callback = unsafe extern "C" fn(*mut c_void, *mut ph_host) -> ph_status;
type MergeCallback = unsafe extern "C" fn(*mut c_void, *const u8, u64, u32, *mut ph_host) -> ph_status;
type IntervalCallback = unsafe extern "C" fn(*mut c_void, *const ph_interval, *mut ph_host) -> ph_status;

/// Finds out which optional traits a plugin has: an inherent constant, where it applies, wins over [`Absent`]'s.
pub struct Probe<P>(PhantomData<P>);

pub trait Absent {
    const HANDLERS: ListHandlers = Vec::new;
    const MERGE: (Option<Callback>, Option<MergeCallback>) = (None, None);
    const STATE_VERSION: u32 = 0;
    const RUN: Option<Callback> = None;
    const INTERVAL: Option<IntervalCallback> = None;
}

impl<P> Absent for Probe<P> {}

impl<P: Handlers> Probe<P> {
    pub const HANDLERS: ListHandlers = P::handlers;
}

impl<P: Merge> Probe<P> {
    pub const MERGE: (Option<Callback>, Option<MergeCallback>) =
        (Some(dispatch::save::<P>), Some(dispatch::merge::<P>));
    pub const STATE_VERSION: u32 = P::STATE_VERSION;
}

impl<P: Run> Probe<P> {
    pub const RUN: Option<Callback> = Some(dispatch::run::<P>);
}

impl<P: Intervals> Probe<P> {
    pub const INTERVAL: Option<IntervalCallback> = Some(dispatch::interval::<P>);
}

pub const fn script<P: Plugin>(
    configure: Callback,
    (save, merge): (Option<Callback>, Option<MergeCallback>),
    run: Option<Callback>,
    interval: Option<IntervalCallback>,
) -> ph_script {
    ph_script { configure: Some(configure), save, merge, run, interval, ..dispatch::script::<P>() }
}

const PLUGIN_STRINGS: usize = 2;
const OPTION_STRINGS: usize = 4;

const fn string_count<P: Plugin>() -> usize {
    PLUGIN_STRINGS + OPTION_STRINGS * P::OPTIONS.len()
}

/// The plugin's strings, in the order in which they are packed.
const fn string<P: Plugin>(index: usize) -> Option<&'static str> {
    if index < PLUGIN_STRINGS {
        return [Some(P::SUMMARY), P::DESCRIPTION][index];
    }
    let option = &P::OPTIONS[(index - PLUGIN_STRINGS) / OPTION_STRINGS];
    [Some(option.name), Some(option.help), option.value_name, option.default][(index - PLUGIN_STRINGS) % OPTION_STRINGS]
}

const fn packed_size(string: Option<&str>) -> usize {
    match string {
        Some(string) => string.len() + 1,
        None => 0,
    }
}

pub const fn strings_size<P: Plugin>() -> usize {
    let (mut size, mut index) = (0, 0);
    while index < string_count::<P>() {
        size += packed_size(string::<P>(index));
        index += 1;
    }
    size
}

/// Every string of the plugin, each with the NUL that a Rust string lacks.
pub const fn strings<P: Plugin, const SIZE: usize>() -> [u8; SIZE] {
    let mut packed = [0; SIZE];
    let (mut start, mut index) = (0, 0);
    while index < string_count::<P>() {
        if let Some(string) = string::<P>(index) {
            let mut at = 0;
            while at < string.len() {
                packed[start + at] = string.as_bytes()[at];
                assert!(packed[start + at] != 0, "a plugin's summary, description and options cannot contain a NUL");
                at += 1;
            }
            start += string.len() + 1;
        }
        index += 1;
    }
    packed
}

const fn packed_at(strings: &'static [u8], start: usize, string: Option<&str>) -> *const c_char {
    match string {
        Some(_) => strings.as_ptr().wrapping_add(start).cast(),
        None => null(),
    }
}

/// The options, and the empty one that ends them.
pub const fn options<P: Plugin, const COUNT: usize>(strings: &'static [u8]) -> [ph_option; COUNT] {
    const END: ph_option = ph_option {
        name: null(),
        help: null(),
        value_name: null(),
        default_value: null(),
        kind: 0,
        flags: 0,
        letter: 0,
        reserved: 0,
    };
    let mut options = [END; COUNT];
    let mut start = packed_size(Some(P::SUMMARY)) + packed_size(P::DESCRIPTION);
    let mut index = 0;
    while index < P::OPTIONS.len() {
        let mut pointers = [null(); OPTION_STRINGS];
        let mut part = 0;
        while part < OPTION_STRINGS {
            let string = string::<P>(PLUGIN_STRINGS + index * OPTION_STRINGS + part);
            pointers[part] = packed_at(strings, start, string);
            start += packed_size(string);
            part += 1;
        }
        let [name, help, value_name, default_value] = pointers;
        let crate::OptionSpec { kind, flags, letter, .. } = P::OPTIONS[index];
        options[index] = ph_option { name, help, value_name, default_value, kind, flags, letter, ..END };
        index += 1;
    }
    options
}

const fn name(name: &str) -> [c_char; sys::PH_NAME_SIZE] {
    assert!(!name.is_empty() && name.len() < sys::PH_NAME_SIZE, "a plugin's NAME must have 1 to 47 characters");
    let mut padded = [0; sys::PH_NAME_SIZE];
    let mut at = 0;
    while at < name.len() {
        let byte = name.as_bytes()[at];
        let allowed = byte.is_ascii_alphanumeric() || byte == b'-' || byte == b'_';
        assert!(allowed, "a plugin's NAME can only have letters, digits, '-' and '_'");
        padded[at] = byte as c_char;
        at += 1;
    }
    padded
}

#[repr(transparent)]
pub struct Descriptor(ph_plugin);

// SAFETY: it and all that it points to are constant.
unsafe impl Sync for Descriptor {}

/// # Safety
/// The arguments must be what the functions above give for `P`.
pub const unsafe fn descriptor<P: Plugin>(
    strings: &'static [u8],
    options: &'static [ph_option],
    script: &'static ph_script,
    state_version: u32,
) -> Descriptor {
    const STATE_ALIGNMENT: usize = 64;
    assert!(align_of::<P>() <= STATE_ALIGNMENT, "a plugin cannot be aligned to more than 64 bytes: box that member");
    Descriptor(ph_plugin {
        size: size_of::<ph_plugin>() as u32,
        abi_major: sys::PH_ABI_MAJOR,
        abi_minor: sys::PH_ABI_MINOR,
        required_minor: P::REQUIRED_MINOR,
        reserved: 0,
        flags: P::FLAGS.0,
        name: name(P::NAME),
        summary: strings.as_ptr().cast(),
        description: packed_at(strings, packed_size(Some(P::SUMMARY)), P::DESCRIPTION),
        script,
        state_size: size_of::<Slot<P>>() as u64,
        needs: P::NEEDS.0,
        wants: P::WANTS.0,
        options: options.as_ptr(),
        option_size: size_of::<ph_option>() as u32,
        state_version,
    })
}
