//! What holds of every body that passes a relay. The fuzz target shares this file.

use chunkfold::*;

use crate::drive::*;

/// Failures that only a relay finds, in a reply whose outcome is good.
const OWN_CODES: [&str; 4] = ["OTHER_CHOICE", "MALFORMED_RESPONSE", "MAX_TOKENS", "PAUSED"];

/// A good body comes out as it is, and any other as its start and an error, with no call.
pub fn a_body_is_relayed(format: Format, body: &[u8], [piece, size]: [usize; 2]) {
    let mut relay = relay(format);
    let written = relay.run(body);
    let split = self::relay(format).run_with(None, body, piece, size);
    let [shown, input] = [&written[..], body].map(String::from_utf8_lossy);
    let context = format!("{format}: {:?}\n{input:?}\nbecame\n{shown:?}", relay.failure());
    assert!(split == written, "a split gives\n{:?}\n{context}", String::from_utf8_lossy(&split));
    // Failing takes no room, so a full scratch does without the provider's names for its error.
    let less_error = |all: &[u8]| {
        let error = all.windows(8).rposition(|it| it == b"\"error\":");
        all[..error.filter(|_| relay.status() != 200).unwrap_or(all.len())].to_vec()
    };
    let grown = growing_from_nothing(format, body, size);
    assert!(less_error(&grown) == less_error(&written), "growing matters: {context}");
    assert!(relay.is_ended(), "{context}");

    let (source, target) = (read(format, body), read(format, &written));
    if relay.status() == 200 {
        assert!(body.starts_with(&written), "{context}");
        // Only what follows the reply's end can be left out.
        let rest = String::from_utf8_lossy(&body[written.len()..]);
        let words = ["_call", "nCall", "tool_use", "_json", "_request", "\\u00"];
        assert!(rest.is_empty() || words.iter().any(|word| rest.contains(word)), "{context}");
        assert_eq!(runnable(&target), runnable(&source), "{context}");
        assert_eq!(relay.summary().outcome.name(), source.outcome().name(), "{context}");
        assert_eq!(relay.usage(), source.reply().usage(), "{context}");
        assert!(!has_rejected(&source), "{context}");
        let may_have_calls = matches!(
            source.outcome(),
            Outcome::ToolCalls(_) | Outcome::Other(FinishKind::ACTION_REQUIRED)
        );
        assert!(may_have_calls || !has_call(&target), "{context}");
        return;
    }
    let failure = relay.failure().unwrap();
    assert!(matches!(target.outcome(), Outcome::Failed(_)) && !has_call(&target), "{context}");
    let is_bad = source.outcome().failure().is_some() || has_rejected(&source);
    assert!(is_bad || OWN_CODES.contains(&failure.code.as_str()), "{context}");
    // The error is the last line with any JSON, and a Responses stream may need a start before it.
    let same = written.iter().zip(body).take_while(|(ours, theirs)| ours == theirs).count();
    let added = String::from_utf8_lossy(&written[same..]);
    assert!(added.lines().filter(|line| line.contains('}')).count() <= 2, "{context}");
}

/// Doubles each part of its memory whenever the relay stalls there.
fn growing_from_nothing(format: Format, body: &[u8], size: usize) -> Vec<u8> {
    let make = |[bytes, blocks, scratch]: [usize; 3]| {
        let rooms = (Growing::new(bytes, blocks), Growing::new(scratch, 0), Growing::new(bytes, 0));
        Relay::new(format, rooms.0, rooms.1, rooms.2)
    };
    let (mut limits, mut all, mut buffer) = ([0; 3], Vec::new(), vec![0; size]);
    let mut relay = make(limits);
    relay.set_stalls(true);
    for (mut input, is_end) in [(body, false), (&[][..], true)] {
        if is_end {
            relay.end();
        }
        loop {
            let (taken, written) = relay.feed(input, &mut buffer);
            all.extend(&buffer[..written.len]);
            input = &input[taken..];
            if let Some(limit) = relay.stalled() {
                let parts = [Limit::Bytes, Limit::Blocks, Limit::Scratch];
                let part = &mut limits[parts.iter().position(|it| *it == limit).unwrap()];
                *part = 2 * *part + 1;
                let mut larger = make(limits);
                larger.resume_from(&relay).unwrap();
                relay = larger;
            } else if written.is_done {
                break;
            }
        }
    }
    all
}
