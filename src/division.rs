//! Division of 64-bit numbers, for which a 32-bit microcontroller would link a large routine.

/// The quotient and the remainder, unless `divisor` is 0. It must be below 2^63.
#[inline]
pub(crate) fn divide(number: u64, divisor: u64) -> Option<(u64, u64)> {
    match divisor {
        0 => None,
        _ if cfg!(target_os = "none") => Some(bit_by_bit(number, divisor)),
        _ => number.checked_div(divisor).zip(number.checked_rem(divisor)),
    }
}

/// The quotient's bits enter `number` as its own leave.
fn bit_by_bit(mut number: u64, divisor: u64) -> (u64, u64) {
    let mut rest = 0;
    for _ in 0..u64::BITS {
        (rest, number) = (rest << 1 | number >> 63, number << 1);
        if rest >= divisor {
            (rest, number) = (rest - divisor, number | 1);
        }
    }
    (number, rest)
}

#[cfg(test)]
mod tests {
    #[test]
    fn bit_by_bit_is_division() {
        let some = [1, 2, 3, 9, 10, 11, 4095, u32::MAX.into(), 1 << 32, u64::MAX >> 1];
        for number in some.into_iter().chain([0, u64::MAX]) {
            for divisor in some {
                let wanted = (number / divisor, number % divisor);
                assert_eq!(super::bit_by_bit(number, divisor), wanted);
            }
        }
    }
}
