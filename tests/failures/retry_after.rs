//! The `Retry-After` header.

use chunkfold::retry_after_ms;

/// Sun, 06 Nov 1994 08:49:37 GMT, the example of RFC 9110.
const EXAMPLE_MS: u64 = 784_111_777_000;

#[test]
fn seconds_round_up_to_milliseconds() {
    let table = [("7", 7000), (" 120\r\n", 120_000), ("0.25", 250), ("1.0001", 1001)];
    for (header, ms) in table {
        assert_eq!(retry_after_ms(header, None), Some(ms), "{header}");
    }
    assert_eq!(retry_after_ms(&"9".repeat(40), None), Some(u64::MAX));
}

#[test]
fn each_form_of_date_is_read_against_the_given_time() {
    for date in [
        "Sun, 06 Nov 1994 08:49:37 GMT",
        "Sunday, 06-Nov-94 08:49:37 GMT",
        "Sun Nov  6 08:49:37 1994",
    ] {
        assert_eq!(retry_after_ms(date, Some(EXAMPLE_MS - 1500)), Some(1500), "{date}");
        for now in [None, Some(EXAMPLE_MS), Some(EXAMPLE_MS + 1), Some(u64::MAX)] {
            assert_eq!(retry_after_ms(date, now), None, "{date} at {now:?}");
        }
    }
}

#[test]
fn leap_days_and_centuries_are_counted() {
    let table = [
        ("Tue, 29 Feb 2000 00:00:00 GMT", 951_782_400),
        ("Tue, 31 Dec 2024 23:59:59 GMT", 1_735_689_599),
        ("Mon, 01 Mar 2100 00:00:00 GMT", 4_107_542_400),
        ("Wednesday, 01-Jan-20 00:00:00 GMT", 1_577_836_800),
    ];
    for (date, seconds) in table {
        assert_eq!(retry_after_ms(date, Some(0)), Some(seconds * 1000), "{date}");
    }
}

#[test]
fn what_cannot_be_read_is_absent() {
    let headers = [
        "",
        "0",
        "-5",
        "+5",
        "5s",
        "1e3",
        "1.",
        ".5",
        "1, 2",
        "NaN",
        "５",
        "Mon, 29 Feb 2100 00:00:00 GMT",
        "Mon, 00 Jan 2030 00:00:00 GMT",
        "Mon, 01 Jan 2030 24:00:00 GMT",
        "Mon, 01 Jan 2030 00:00:00 PST",
        "Mon, 01 Jan 0000 00:00:00 GMT",
        "Mon, 01 Jan 99999999999999999999 00:00:00 GMT",
    ];
    for header in headers {
        assert_eq!(retry_after_ms(header, Some(0)), None, "{header}");
    }
}
