//! The retry policy.

use chunkfold::{Code, Failure, RetryMode, RetryPolicy};
use proptest::prelude::*;

const DEFAULT: RetryPolicy<'_> = RetryPolicy::DEFAULT;
const ALWAYS: RetryPolicy<'_> = DEFAULT.with_mode(RetryMode::Always);
const SERVER: Failure<'_> = Failure::unchecked(Code::SERVER, "no");

fn asking(delay_ms: u64) -> Failure<'static> {
    SERVER.with_provider_retry_after_ms(delay_ms).unwrap()
}

#[test]
fn delays_match_the_formula_at_both_ends_of_the_jitter() {
    let at = |random| [0, 1, 2, 3, 4, 5, 6].map(|n| ALWAYS.delay_ms(&SERVER, n, random).unwrap());
    assert_eq!(at(0), [450, 900, 1800, 3600, 7200, 9000, 9000]);
    assert_eq!(at(u32::MAX / 2), [500, 1000, 2000, 4000, 8000, 10_000, 10_000]);
    assert_eq!(at(u32::MAX), [550, 1100, 2200, 4400, 8800, 10_000, 10_000]);
}

#[test]
fn the_normal_mode_retries_five_times() {
    let retried = [4, 5, u32::MAX].map(|n| DEFAULT.delay_ms(&SERVER, n, 0).is_some());
    assert_eq!(retried, [true, false, false]);
    assert_eq!(DEFAULT.with_max_retries(0).delay_ms(&SERVER, 0, 0), None);
    assert_eq!(DEFAULT.delay_ms(&asking(1), 5, 0), None);
}

#[test]
fn each_preset_retries_its_codes() {
    let all = "EMPTY_RESPONSE RATE_LIMIT SERVER TIMEOUT TRANSPORT STREAM_CLOSED QUOTA AUTH HTTP_404 HTTP_409";
    let retried = |policy: RetryPolicy<'_>| {
        let retries = |code| policy.delay_ms(&Failure::unchecked(Code::new(code), "no"), 0, 0);
        all.split(' ').filter(|code| retries(code).is_some()).collect::<Vec<_>>().join(" ")
    };
    let transient = "EMPTY_RESPONSE RATE_LIMIT SERVER TIMEOUT TRANSPORT";
    assert_eq!(retried(RetryPolicy::default()), transient);
    assert_eq!(retried(RetryPolicy::PATIENT), format!("{transient} STREAM_CLOSED HTTP_409"));
    assert_eq!(retried(ALWAYS), all);
    assert_eq!(retried(DEFAULT.with_codes(&[Code::AUTH]).unwrap()), "AUTH");
}

#[test]
fn the_providers_delay_is_used_as_it_is_within_the_cap() {
    assert_eq!(DEFAULT.delay_ms(&asking(10_000), 0, 0), Some(10_000));
    assert_eq!(DEFAULT.delay_ms(&asking(10_001), 0, 0), None);
    assert_eq!(ALWAYS.delay_ms(&asking(3), 0, 0), Some(3));
    assert_eq!(ALWAYS.delay_ms(&asking(u64::MAX), 0, 0), Some(450));
    assert_eq!(RetryPolicy::PATIENT.delay_ms(&asking(60_000), 0, 0), Some(60_000));
    assert_eq!(RetryPolicy::PATIENT.delay_ms(&asking(60_001), 0, 0), None);
    let longer = DEFAULT.with_delays_ms(500, 20_000).unwrap();
    assert_eq!(longer.delay_ms(&asking(20_000), 0, 0), Some(20_000));
}

#[test]
fn a_bad_policy_is_refused_with_its_field() {
    let table = [
        (DEFAULT.with_codes(&[]), "codes"),
        (DEFAULT.with_codes(&[const { Code::new("") }]), "codes"),
        (DEFAULT.with_delays_ms(0, 1), "initialDelayMs"),
        (DEFAULT.with_delays_ms(2, 1), "maxDelayMs"),
        (DEFAULT.with_max_provider_delay_ms(0), "maxProviderDelayMs"),
        (DEFAULT.with_jitter_permille(1001), "jitterPermille"),
    ];
    for (built, field) in table {
        assert_eq!(built.unwrap_err().field(), field);
    }
}

fn with_extremes() -> impl Strategy<Value = u32> {
    prop_oneof![0..70_u32, any::<u32>(), Just(u32::MAX)]
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn any_policy_and_count_match_the_formula(
        delays in (with_extremes(), with_extremes()),
        retries in with_extremes(),
        jitter in prop_oneof![0..=1000_u16, Just(1000)],
    ) {
        let (initial, max) = (delays.0.min(delays.1).max(1), delays.0.max(delays.1).max(1));
        let policy = ALWAYS.with_delays_ms(initial, max)?.with_jitter_permille(jitter)?;
        let doubled = (f64::from(initial) * f64::from(retries).exp2()).min(max.into());
        for (random, sign) in [(0, -1.0), (u32::MAX, 1.0)] {
            let wanted = (doubled * (1.0 + sign * f64::from(jitter) / 1000.0)).min(max.into());
            let got = policy.delay_ms(&SERVER, retries, random).unwrap();
            prop_assert!((got as f64 - wanted).abs() < 0.501, "{got}, not {wanted}");
        }
    }
}

#[test]
fn the_provider_s_advice_overrules_the_codes_and_nothing_else() {
    let advised = |code, should_retry| {
        let mut failure = Failure::unchecked(code, "no");
        failure.should_retry = Some(should_retry);
        failure
    };
    assert_eq!(DEFAULT.delay_ms(&advised(Code::SERVER, false), 0, 0), None);
    assert_eq!(DEFAULT.delay_ms(&advised(Code::AUTH, true), 0, 0), Some(450));
    assert_eq!(DEFAULT.delay_ms(&advised(Code::AUTH, true), 5, 0), None);
    assert_eq!(DEFAULT.delay_ms(&advised(Code::ABORTED, true), 0, 0), None);
    assert_eq!(ALWAYS.delay_ms(&advised(Code::SERVER, false), 0, 0), Some(450));
}
