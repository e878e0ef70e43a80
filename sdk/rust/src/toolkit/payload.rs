//! Keeps each id of spans or locals to one type, as the host hands the same id to each interval.

use std::any::{type_name, TypeId};
use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

use crate::{Error, Extension, Result};

static TYPES: Mutex<Option<HashMap<(&str, u64), TypeId>>> = Mutex::new(None);

/// Fails if an earlier interval has stored another type than `T` under this id of the table.
pub(super) fn claim<Table: Extension, T: 'static>(id: u64) -> Result<u64> {
    let mut types = TYPES.lock().unwrap_or_else(PoisonError::into_inner);
    if *types.get_or_insert_with(HashMap::new).entry((Table::NAME, id)).or_insert(TypeId::of::<T>())
        == TypeId::of::<T>()
    {
        return Ok(id);
    }
    Err(Error::new(format_args!("an earlier interval had another type in place of {}.", type_name::<T>())))
}
