//! Reads how long a provider asks the host to wait.

const MONTHS: [&[u8; 3]; 12] = [
    b"jan", b"feb", b"mar", b"apr", b"may", b"jun", b"jul", b"aug", b"sep", b"oct", b"nov", b"dec",
];
const SECONDS_A_DAY: u64 = 86_400;
/// The mean Gregorian year.
const MS_A_YEAR: u64 = 31_556_952_000;

/// Reads a `Retry-After` header as a delay in milliseconds.
///
/// The header holds seconds or an HTTP date. A date needs the present time, in milliseconds since
/// 1970. What cannot be read, or asks for no wait, gives `None`.
///
/// ```
/// use chunkfold::retry_after_ms;
///
/// assert_eq!(retry_after_ms("1.5", None), Some(1500));
/// assert_eq!(retry_after_ms("Thu, 01 Jan 1970 00:01:00 GMT", Some(45_000)), Some(15_000));
/// assert_eq!(retry_after_ms("soon", None), None);
/// ```
pub fn retry_after_ms(header: &str, now_unix_ms: Option<u64>) -> Option<u64> {
    let header = header.trim_ascii();
    let until_date = || {
        let now = now_unix_ms?;
        (unix_seconds(header, now)? * 1000).checked_sub(now)
    };
    seconds_as_ms(header.as_bytes()).or_else(until_date).filter(|&delay| delay > 0)
}

/// Reads a `retry-after-ms` header, which may have a fraction.
pub(crate) fn milliseconds(header: &str) -> Option<u64> {
    let thousandths = seconds_as_ms(header.trim_ascii().as_bytes())?;
    Some(thousandths.div_ceil(1000)).filter(|&delay| delay > 0)
}

/// The `retryDelay` of a Google body that is quoted in a message, escaped or not.
pub(super) fn quoted_retry_delay(message: &str) -> Option<u64> {
    const KEY: &[u8] = b"retryDelay";
    let key_start = message.as_bytes().windows(KEY.len()).position(|window| window == KEY)?;
    let after_key = message.get(key_start + KEY.len()..)?.as_bytes();
    let value_start =
        after_key.iter().position(|byte| !matches!(byte, b' ' | b':' | b'"' | b'\'' | b'\\'))?;
    let value = after_key.get(value_start..)?;
    seconds_as_ms(value.get(..value.iter().position(|&byte| byte == b's')?)?)
}

/// Reads decimal seconds, rounding up. A number too large to hold is still a very long wait.
pub(super) fn seconds_as_ms(seconds: &[u8]) -> Option<u64> {
    let mut parts = seconds.splitn(2, |&byte| byte == b'.');
    let whole = number(parts.next()?)?;
    let fraction = parts.next().unwrap_or(b"0");
    number(fraction)?;
    let mut digits = fraction.iter().map(|digit| u64::from(digit - b'0'));
    let ms = (0..3).fold(0, |sum, _| sum * 10 + digits.next().unwrap_or(0));
    let round_up = u64::from(digits.any(|digit| digit > 0));
    Some(whole.saturating_mul(1000).saturating_add(ms + round_up))
}

fn number(digits: &[u8]) -> Option<u64> {
    digits.first()?;
    digits.iter().try_fold(0_u64, |sum, &digit| {
        Some(sum.saturating_mul(10).saturating_add(char::from(digit).to_digit(10)?.into()))
    })
}

/// Reads the three forms of date in RFC 9110, section 5.6.7.
fn unix_seconds(date: &str, now_unix_ms: u64) -> Option<u64> {
    let mut fields = date.as_bytes().split(|byte| b" ,-:".contains(byte)).filter(|f| !f.is_empty());
    let fields: [&[u8]; 9] = core::array::from_fn(|_| fields.next().unwrap_or(b""));
    let (day, month, year, time) = match fields {
        [_, day, month, year, h, m, s, b"GMT" | b"UTC", b""] => (day, month, year, [h, m, s]),
        [_, month, day, h, m, s, year, b"", _] => (day, month, year, [h, m, s]),
        _ => return None,
    };
    let month = MONTHS.iter().position(|name| name.eq_ignore_ascii_case(month))? as u64 + 1;
    let year = match year.len() {
        2 => full_year(number(year)?, now_unix_ms),
        _ => number(year)?,
    };
    let [Some(hour @ ..24), Some(minute @ ..60), Some(second @ ..=60)] = time.map(number) else {
        return None;
    };
    let day = number(day).filter(|day| (1..=31).contains(day) && (1970..=9999).contains(&year))?;
    let days = days_before(year, month) + day - 1;
    (days < days_before(year, month + 1))
        .then(|| days * SECONDS_A_DAY + hour * 3600 + minute * 60 + second)
}

/// The latest year with these two digits that is at most 50 years ahead.
fn full_year(two_digits: u64, now_unix_ms: u64) -> u64 {
    let latest = 1970 + now_unix_ms / MS_A_YEAR + 50;
    latest - (latest - two_digits) % 100
}

/// The days from 1970 to the start of a month, which may be the 13th.
fn days_before(year: u64, month: u64) -> u64 {
    // Years are counted from March, which puts the leap day last.
    let (year, month) = if month < 3 { (year - 1, month + 9) } else { (year, month - 3) };
    year * 365 + year / 4 - year / 100 + year / 400 + (153 * month + 2) / 5 - 719_468
}
