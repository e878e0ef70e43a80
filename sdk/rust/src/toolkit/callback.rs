//! Handing the host a method of the plugin, to call for a span or a local.

use std::any::{type_name, TypeId};
use std::mem::size_of;

use crate::{Error, Plugin, Result, Setup};

/// The host keeps only a function pointer, so the method must be known by its type alone.
pub(super) fn check<P: Plugin, Method: Copy>(host: &Setup<'_>, _: Method) -> Result {
    if host.plugin == TypeId::of::<P>() && size_of::<Method>() == 0 {
        return Ok(());
    }
    Err(Error::new(format_args!("{} is no method of this plugin. Pass one as Self::name.", type_name::<Method>())))
}

/// # Safety
/// [`check`] must have passed for a value of `Method`.
pub(super) unsafe fn method<Method: Copy>() -> Method {
    // SAFETY: it has no bytes, and this is a copy of the value that was checked.
    unsafe { std::mem::zeroed() }
}
