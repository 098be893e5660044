//! The classifier, `Retry-After` and the retry policy, on any text.
#![no_main]

use chunkfold::*;

/// 2027, in milliseconds since 1970.
const NOW: u64 = 1_800_000_000_000;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let text = String::from_utf8_lossy(data);
    let status = [0, 200, 400, 401, 404, 429, 503][data.len() % 7];
    let (first, second) = text.split_once('\n').unwrap_or(("", &text));
    let evidence: [&dyn Fn(&mut Classifier); 5] = [
        &|it| it.add_status(status),
        &|it| it.add_code(first),
        &|it| it.add_retry_after(first, Some(NOW)),
        &|it| it.add_retry_delay(first),
        &|it| it.add_body(second),
    ];
    let forwards = classify(evidence.into_iter());
    let failure = forwards.failure(second);
    assert_eq!(failure.validate(), Ok(failure));
    assert_eq!(classify(evidence.into_iter().rev()).failure(second), failure);
    assert!(status < 400 || failure.code != Code::UNKNOWN);

    let always = RetryPolicy::PATIENT.with_mode(RetryMode::Always);
    let delay = always.delay_ms(&failure, data.len() as u32, u32::MAX).unwrap();
    assert!((1..=60_000).contains(&delay));
    for now in [None, Some(0), Some(u64::MAX)] {
        assert_ne!(retry_after_ms(first, now), Some(0));
    }
    assert_the_checker_knows_an_overflow(second);
});

fn classify<'a>(evidence: impl Iterator<Item = &'a dyn Fn(&mut Classifier)>) -> Classification {
    let mut classifier = Classifier::new();
    evidence.for_each(|add| add(&mut classifier));
    classifier.classify()
}

fn assert_the_checker_knows_an_overflow(message: &str) {
    let mut classifier = Classifier::new();
    classifier.add_message(message);
    if classifier.classify().code() == Code::CONTEXT_WINDOW_EXCEEDED {
        let finish = Chunk::finish(Finish::error(Failure::unchecked(Code::SERVER, message)));
        let mut found = Checker::new(Inline::<0, 0>::new()).push(&finish).unwrap();
        assert!(found.any(|violation| violation.rule == Rule::OverflowUnderWrongCode));
    }
}
