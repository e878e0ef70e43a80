//! The way from the host's C calls to a plugin's methods. No panic gets back through it.

use std::any::Any;
use std::cell::Cell;
use std::io::Write;
use std::mem::MaybeUninit;
use std::os::raw::c_void;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

use crate::handlers::ListHandlers;
use crate::sys::{self, ph_host, ph_status};
use crate::text::c_string;
use crate::view::FromAbi;
use crate::{Error, Host, Intervals, Merge, Plugin, Result, Run, Setup, StateReader, StateWriter};

/// The state that the host keeps for us. It starts as zero.
#[repr(C)]
pub(crate) struct Slot<P> {
    plugin: MaybeUninit<P>,
    made: bool,
}

thread_local! {
    static RUNS_CALLBACKS: Cell<bool> = const { Cell::new(false) };
    static FINISHING: Cell<bool> = const { Cell::new(false) };
    static PANIC_PLACE: Cell<Option<String>> = const { Cell::new(None) };
}

/// Keeps a callback's panic off standard error, as the host reports it. A plugin has a copy of `std` to itself, so this
/// touches no other plugin.
fn quieten_panics() {
    static HOOKED: Once = Once::new();
    RUNS_CALLBACKS.with(|runs| runs.set(true));
    HOOKED.call_once(|| {
        let backtrace_wanted = matches!(std::env::var_os("RUST_BACKTRACE"), Some(value) if value != "0");
        if backtrace_wanted {
            return;
        }
        panic::set_hook(Box::new(|info| {
            let place = info.location().map(ToString::to_string);
            // A second panic before the first is reported is about to abort, so this is its one chance to be seen.
            let first =
                RUNS_CALLBACKS.with(Cell::get) && matches!(PANIC_PLACE.try_with(|kept| kept.replace(place)), Ok(None));
            if !first {
                let _ = writeln!(std::io::stderr(), "{info}");
            }
        }));
    });
}

#[cold]
fn panic_error(payload: Box<dyn Any + Send>) -> Error {
    let place =
        PANIC_PLACE.try_with(Cell::take).ok().flatten().map_or_else(String::new, |place| format!(" at {place}"));
    let message =
        payload.downcast_ref::<&str>().copied().or_else(|| payload.downcast_ref::<String>().map(|text| &**text));
    let error = Error::new(format_args!("panicked{place}: {}", message.unwrap_or("no message")));
    // Dropping the payload runs the plugin's code, which can panic again.
    if let Err(second) = panic::catch_unwind(AssertUnwindSafe(|| drop(payload))) {
        // A message is safe to drop; anything else could go on panicking for ever.
        if !second.is::<&str>() && !second.is::<String>() {
            std::mem::forget(second);
        }
    }
    error
}

#[cold]
#[inline(never)]
fn answer(host: Host, error: Error) -> ph_status {
    let message = c_string(&error.to_string());
    if error.status() >= 0 || message.as_bytes().is_empty() {
        return error.status();
    }
    service!(host, fail(error.status(), message.as_ptr()))
}

/// # Safety
/// `host` must be the current callback's.
#[inline(always)]
unsafe fn guarded(host: *mut ph_host, call: impl FnOnce(&Host) -> Result) -> ph_status {
    // SAFETY: `call` cannot keep the borrow.
    let borrow_host = || unsafe { Host::new(host) };
    match panic::catch_unwind(AssertUnwindSafe(|| call(&borrow_host()))) {
        Ok(Ok(())) => sys::PH_CONTINUE,
        Ok(Err(error)) => answer(borrow_host(), error),
        Err(payload) => answer(borrow_host(), panic_error(payload)),
    }
}

/// Runs a callback of a configured plugin.
///
/// # Safety
/// `state` and `host` must be the current callback's, and `state` must be of a `P` whose `configure` succeeded.
#[inline(always)]
pub unsafe fn dispatch<P: Plugin>(
    state: *mut c_void,
    host: *mut ph_host,
    call: impl FnOnce(&mut P, &Host) -> Result,
) -> ph_status {
    // SAFETY: the slot starts with the plugin, and callbacks do not nest.
    unsafe { guarded(host, |host| call(&mut *state.cast::<P>(), host)) }
}

/// Makes the plugin, and configures it. `unwinds` is of the plugin's crate, which may be built unlike this one.
///
/// # Safety
/// `state` and `host` must be those of the `configure` slot of `P`'s descriptor, and the handlers must be `P`'s.
pub unsafe fn configure<P: Plugin>(
    state: *mut c_void,
    host: *mut ph_host,
    list_handlers: ListHandlers,
    unwinds: bool,
) -> ph_status {
    // SAFETY: the host gives the size of a slot, zeroed, and the descriptor has checked the alignment.
    unsafe {
        guarded(host, |host| {
            if unwinds {
                quieten_panics();
            }
            let slot = &mut *state.cast::<Slot<P>>();
            let plugin = slot.plugin.write(P::default());
            slot.made = true;
            let setup = Setup { host, handlers: &list_handlers(), plugin: std::any::TypeId::of::<P>() };
            setup.add_declared_handlers()?;
            plugin.configure(&setup)
        })
    }
}

unsafe extern "C" fn destroy<P: Plugin>(state: *mut c_void, host: *mut ph_host) {
    // SAFETY: this is the last call, and `made` says whether there is a plugin to drop.
    unsafe {
        let slot = &mut *state.cast::<Slot<P>>();
        if !std::mem::take(&mut slot.made) {
            return;
        }
        if let Err(payload) = panic::catch_unwind(AssertUnwindSafe(|| slot.plugin.assume_init_drop())) {
            // The result is out by now, so there is nothing left to fail.
            Host::new(host).note(panic_error(payload).context("while being dropped"));
        }
    }
}

/// Each slot calls the method of its own name, with the host and then what the slot got.
macro_rules! slots {
    ($($name:ident: $Trait:ident($($argument:ident: $Raw:ident)?);)*) => {$(
        pub(crate) unsafe extern "C" fn $name<P: $Trait>(
            state: *mut c_void,
            $($argument: *const sys::$Raw,)?
            host: *mut ph_host,
        ) -> ph_status {
            // SAFETY: the host calls it after `configure`, and the method cannot keep what it borrows.
            unsafe { dispatch(state, host, |plugin, host| P::$name(plugin, host $(, &FromAbi::from_abi($argument))?)) }
        }
    )*};
}

slots! {
    begin: Plugin();
    end: Plugin();
    file_header: Plugin(header: ph_processed_file_header);
    event_header: Plugin(header: ph_processed_event_header);
    sample: Plugin(sample: ph_sample);
    comm: Plugin(record: ph_comm_record);
    fork: Plugin(record: ph_task_record);
    exit: Plugin(record: ph_task_record);
    mmap: Plugin(record: ph_mmap_record);
    context_switch: Plugin(record: ph_switch_record);
    lost: Plugin(record: ph_lost_record);
    throttle: Plugin(record: ph_throttle_record);
    aux: Plugin(record: ph_aux_record);
    decode_error: Plugin(error: ph_decode_error);
    run: Run();
    interval: Intervals(interval: ph_interval);
}

/// Whether the current callback is `finish`.
pub(crate) fn host_is_finishing() -> bool {
    FINISHING.with(Cell::get)
}

unsafe extern "C" fn finish<P: Plugin>(state: *mut c_void, host: *mut ph_host) -> ph_status {
    FINISHING.with(|finishing| finishing.set(true));
    // SAFETY: as for the slots above.
    let status = unsafe { dispatch(state, host, P::finish) };
    FINISHING.with(|finishing| finishing.set(false));
    status
}

unsafe extern "C" fn raw_data<P: Plugin>(
    state: *mut c_void,
    data: *const u8,
    size: u32,
    host: *mut ph_host,
) -> ph_status {
    // SAFETY: as for the slots above.
    unsafe { dispatch(state, host, |plugin, host| P::raw_data(plugin, host, FromAbi::from_abi((data, size)))) }
}

pub(crate) unsafe extern "C" fn save<P: Merge>(state: *mut c_void, host: *mut ph_host) -> ph_status {
    // SAFETY: as for the slots above.
    unsafe { dispatch(state, host, |plugin, host| P::save(plugin, host, &mut StateWriter::new(&mut host.output()))) }
}

pub(crate) unsafe extern "C" fn merge<P: Merge>(
    state: *mut c_void,
    data: *const u8,
    size: u64,
    version: u32,
    host: *mut ph_host,
) -> ph_status {
    // SAFETY: as for the slots above.
    unsafe {
        dispatch(state, host, |plugin, host| {
            let mut reader = StateReader::new(FromAbi::from_abi((data, size)), version);
            P::merge(plugin, host, &mut reader)?;
            reader.finish()
        })
    }
}

/// The slots of [`Plugin`] alone. Those of the other traits are empty, since the host acts on their presence.
pub(crate) const fn script<P: Plugin>() -> sys::ph_script {
    sys::ph_script {
        size: std::mem::size_of::<sys::ph_script>() as u32,
        reserved: 0,
        configure: None,
        begin: Some(begin::<P>),
        end: Some(end::<P>),
        destroy: Some(destroy::<P>),
        process_file_header: Some(file_header::<P>),
        process_event_header: Some(event_header::<P>),
        process_event_raw_data: Some(raw_data::<P>),
        sample: Some(sample::<P>),
        comm: Some(comm::<P>),
        fork: Some(fork::<P>),
        exit: Some(exit::<P>),
        mmap: Some(mmap::<P>),
        context_switch: Some(context_switch::<P>),
        lost: Some(lost::<P>),
        throttle: Some(throttle::<P>),
        aux: Some(aux::<P>),
        decode_error: Some(decode_error::<P>),
        save: None,
        merge: None,
        run: None,
        finish: Some(finish::<P>),
        interval: None,
    }
}
