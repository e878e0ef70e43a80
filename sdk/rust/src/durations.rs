//! Reading a length of time as a person types it. An [`Opt<Duration>`](crate::Opt) is simpler, where it will do.

use std::time::Duration;

const SECOND: u128 = 1_000_000_000;

/// In nanoseconds. The micro sign and the Greek letter look the same.
const UNITS: [(&str, u128); 6] = [
    ("ns nsec nsecs nanosecond nanoseconds", 1),
    ("us \u{b5}s \u{3bc}s usec usecs microsecond microseconds", 1000),
    ("ms msec msecs millisecond milliseconds", 1_000_000),
    ("s sec secs second seconds", SECOND),
    ("m min mins minute minutes", 60 * SECOND),
    ("h hr hrs hour hours", 3600 * SECOND),
];

fn is_digits(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}

/// Some digits, and the power of ten to multiply them by. A float would not be exact.
fn decimal(text: &str) -> Option<(u128, i64)> {
    const MOST_DIGITS: usize = 24;
    let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let all = [whole, fraction].concat();
    if all.is_empty() || !is_digits(&all) {
        return None;
    }
    let all = all.trim_start_matches('0');
    let (kept, dropped) = all.split_at(all.len().min(MOST_DIGITS));
    let power = i64::from(exponent.parse::<i32>().ok()?) + dropped.len() as i64 - fraction.len() as i64;
    Some((kept.parse().unwrap_or(0), power))
}

fn parse(text: &str, default_unit: Option<u128>) -> Option<Duration> {
    let text = text.trim();
    let text = text.strip_prefix('+').unwrap_or(text);
    let (number, word) = text.split_at(text.trim_end_matches(char::is_alphabetic).len());
    let unit = UNITS.iter().find(|(names, _)| names.split(' ').any(|name| name.eq_ignore_ascii_case(word)));
    let unit = if word.is_empty() { default_unit? } else { unit?.1 };
    let (digits, power) = decimal(number.trim())?;
    let (value, scale) = (digits * unit, power.unsigned_abs().try_into().ok().and_then(|up| 10u128.checked_pow(up)));
    let nanoseconds = if power < 0 || value == 0 {
        scale.map_or(0, |scale| (value + scale / 2) / scale)
    } else {
        value.checked_mul(scale?)?
    };
    Some(Duration::from_nanos(i64::try_from(nanoseconds).ok()? as u64))
}

/// A time such as `250us`, `1.5 min` or `2H`, in any spelling that perfhost's options take. A number alone counts
/// seconds. `None` unless the whole text is one time, whose nanoseconds fit an `i64`.
pub fn parse_time(text: &str) -> Option<Duration> {
    parse(text, Some(SECOND))
}

/// As [`parse_time`], for a time that must have its unit.
///
/// ```
/// assert_eq!(perfhost::parse_duration("1.5 ms"), Some(std::time::Duration::from_micros(1500)));
/// assert_eq!(perfhost::parse_duration("1.5"), None);
/// ```
pub fn parse_duration(text: &str) -> Option<Duration> {
    parse(text, None)
}
