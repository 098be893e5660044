//! Responses as curl and browsers save them.

use serde_json::{Value, json};

use crate::support::*;

const BODY: &str = concat!(
    r#"data: {"choices":[{"delta":{"content":"* a\n* TLSv1.3 é curl: (7) { [5 bytes data]"}}]}"#,
    "\n\n",
    r#"data: {"choices":[{"delta":{},"finish_reason":"stop"}]}"#,
    "\n\ndata: [DONE]\n\n",
);
const ASKING: &str = "Note: Unnecessary use of -X\n*   Trying 127.0.0.1:80...\n  CApath: none\n\
    > POST / HTTP/1.1\r\n> Retry-After: 99\r\n> \r\n} [2 bytes data]\n";
const LAST_NOTE: &str = "* Connection #0 to host localhost left intact\n";

fn included(headers: &str, body: &str) -> String {
    format!("{}\r\n\r\n{body}", headers.replace('\n', "\r\n"))
}

fn verbose(headers: &str, body: &str) -> String {
    let headers = headers.replace('\n', "\r\n< ");
    format!("{ASKING}< {headers}\r\n< \r\n{{ [9 bytes data]\n{body}{LAST_NOTE}")
}

fn assemble(file: impl AsRef<[u8]>) -> Value {
    chunkfold("assemble --json", file).report()
}

#[test]
fn headers_change_nothing_in_a_sound_reply() {
    let ok = "HTTP/2 200 \ncontent-type: text/event-stream";
    let files = [
        included(ok, BODY),
        included(ok, &format!("\u{feff}{BODY}")),
        format!("\u{feff}\n{ok}\n{BODY}"),
        included(
            "HTTP/1.1 100 Continue\n\nHTTP/1.1 307 Moved\nRetry-After: 1",
            &included(ok, BODY),
        ),
        verbose(ok, BODY),
        verbose(ok, &included(ok, BODY)),
        verbose(ok, BODY).replace('\r', "").replace('\n', "\r\n"),
    ];
    for file in files {
        assert_eq!(assemble(&file), assemble(BODY), "{file}");
        let named = chunkfold("assemble --json --from openai-chat", &file);
        assert_eq!(named.report(), assemble(BODY), "{file}");
    }
}

#[test]
fn a_note_anywhere_in_the_body_is_left_out_or_fails_the_stream() {
    let clean = chunkfold("assemble --json", BODY);
    let start = verbose("HTTP/1.1 200 OK", "").replace(LAST_NOTE, "");
    for at in 0..BODY.len() {
        let with = |note: &str| {
            let (before, after) = BODY.as_bytes().split_at(at);
            chunkfold(
                "assemble --json",
                [start.as_bytes(), before, note.as_bytes(), after].concat(),
            )
        };
        assert_eq!(with("* TLSv1.2 (IN), TLS header (23):\n{ [5 bytes data]\n"), clean, "{at}");
        let unknown = with("* something new\n");
        let is_named = unknown.status > 0 && format!("{unknown:?}").contains("curl wrote a note");
        assert!(unknown == clean || is_named, "{at}: {unknown:?}");
    }
}

#[test]
fn an_error_takes_its_facts_from_the_headers() {
    let dated = "Date: Tue, 01 Jan 2030 00:00:00 GMT\nRetry-After: Tue, 01 Jan 2030 00:00:09 GMT";
    let rows = [
        ("Retry-After: 7", json!({"providerRetryAfterMs": 7000})),
        (dated, json!({"providerRetryAfterMs": 9000})),
        ("retry-after-ms: 250\nRetry-After: 1", json!({"providerRetryAfterMs": 250})),
        ("X-Should-Retry: false\nrequest-id: r", json!({"shouldRetry": false, "requestId": "r"})),
    ];
    for (fields, mut wanted) in rows {
        (wanted["code"], wanted["status"]) = (json!("RATE_LIMIT"), json!(429));
        wanted["message"] = json!("no");
        let headers = format!("HTTP/1.1 429 Too Many Requests\n{fields}");
        for body in [r#"{"error":{"message":"no"}}"#, "no"] {
            for file in [included(&headers, body), verbose(&headers, body)] {
                assert_eq!(assemble(&file)["outcome"]["failure"], wanted, "{file}");
                let chunks = chunkfold("decode", &file).stdout;
                assert_eq!(assemble(chunks)["outcome"]["failure"], wanted, "{file}");
            }
        }
    }
    assert_eq!(verdict(&assemble("HTTP/2 401\r\nserv")), "AUTH");
}

#[test]
fn classify_reads_the_headers_too() {
    let rows = [
        ("HTTP/2 409", "HTTP_409", "does not retry it, but the patient policy does"),
        ("HTTP/2 503\nx-should-retry: false", "SERVER", "asks for no retry"),
        ("HTTP/2 400\nx-should-retry: true\nretry-after-ms: 20", "INVALID_REQUEST", "after 20 ms"),
    ];
    for (headers, code, policy) in rows {
        let said = chunkfold("classify -", included(headers, "{}")).stdout;
        assert!(said.starts_with(code) && said.contains(policy), "{said}");
    }
}

#[test]
fn lines_count_from_the_start_of_the_file() {
    let report = assemble(included("HTTP/1.1 200 OK\na: b", &lines(&[DELTA])));
    assert_eq!(places(&report)[0], "delta-without-open-block@4");
}

#[test]
fn what_holds_no_one_body_says_what_it_is() {
    let har = json!({"log": {"entries": [{"response": {"content": {"text": BODY}}}]}});
    let meter = "  % Total    % Received % Xferd\n";
    let files = [
        (har.to_string(), "HAR"),
        (format!("\u{feff}{har:#}").replace("\"log", r#""\u006cog"#), "HAR"),
        (format!("{meter}{BODY}"), "curl -s"),
        (format!("{ASKING}{meter}< HTTP/2 200\n< \n{BODY}"), "curl -s"),
        (format!("{ASKING}curl: (52) Empty reply from server\n"), "Empty reply"),
        (format!("HTTP/2 200\n{}", "a: b\n".repeat(300_000)), "bytes of headers"),
    ];
    for (file, cause) in files {
        for args in ["assemble", "check --from anthropic"] {
            let ran = chunkfold(args, &file);
            assert!(ran.status == 2 && ran.stderr.contains(cause), "{ran:?}");
        }
    }
}
