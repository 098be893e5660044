//! What a response's headers and status bring to a failure.

use chunkfold::{Code, Failure, Format, Response, WriteJson};

use crate::drive::{assemble, fed, heap, verdict};

fn response(status: u16, headers: &[(&str, &'static str)]) -> Response<'static> {
    Response::from_headers(status, None, |name| Some(headers.iter().find(|it| it.0 == name)?.1))
}

#[test]
fn milliseconds_overrule_seconds_if_they_can_be_read() {
    for (value, wanted) in [("250", 250), (" 0.2 ", 1), ("0", 2000), ("-5", 2000), ("soon", 2000)] {
        let headers = [("retry-after", "2"), ("retry-after-ms", value)];
        assert_eq!(response(429, &headers).retry_after_ms, Some(wanted), "{value}");
    }
}

#[test]
fn advice_counts_only_with_an_error_status_and_is_stored() {
    let rows = [
        (503, "false", Some(false)),
        (400, "True", Some(true)),
        (503, "1", None),
        (200, "true", None),
    ];
    for (status, value, wanted) in rows {
        let mut stream = heap(Format::Anthropic);
        stream.set_response(&response(status, &[("x-should-retry", value)]));
        let stream = fed(stream, b"");
        assert_eq!(stream.outcome().failure().unwrap().should_retry, wanted);

        let finish = chunkfold::Chunk::finish(stream.reply().finish().unwrap());
        let stored = assemble(Format::Chunks, finish.to_json().unwrap());
        assert_eq!(stored.outcome().failure(), stream.outcome().failure());
    }
}

#[test]
fn an_error_status_decides_though_its_body_is_cut() {
    for (status, code) in [(429, "RATE_LIMIT"), (401, "AUTH"), (200, "TRANSPORT")] {
        let mut stream = heap(Format::OpenAiChat);
        stream.set_response(&response(status, &[("retry-after", "7")]));
        stream.feed(br#"{"error":{"mess"#).unwrap();
        stream.fail(&Failure::unchecked(Code::TRANSPORT, "cut"));
        assert!(verdict(&stream).contains(code), "{}", verdict(&stream));
        let failure = stream.outcome().failure().unwrap();
        assert!(status == 200 || failure.provider_retry_after_ms == Some(7000));
    }
}

#[test]
fn an_error_status_decides_though_it_comes_or_goes_inside_an_event() {
    let body = br#"{"error":null,"choices":[{"delta":{"content":"hi"},"finish_reason":"stop"}]}"#;
    for [first, late] in [[200, 503], [503, 200]] {
        for (start, rest) in (1..body.len()).map(|at| body.split_at(at)) {
            let mut stream = heap(Format::OpenAiChat);
            stream.set_response(&response(first, &[]));
            stream.feed(start).unwrap();
            stream.set_response(&response(late, &[]));
            stream.feed(rest).unwrap();
            stream.end();
            assert_eq!(verdict(&stream), "SERVER", "{first}, and {late} at {}", start.len());
        }
    }
}
