//! Damage that the bytes reveal lets no other call run, and escapes change nothing.
#![no_main]

use chunkfold::arbitrary::Body;
use chunkfold::{ByteStream, Code, Format, Keep, Outcome, Verdict};
use chunkfold_fuzz::damage::{Dice, Sound, assert_spelling_changes_nothing, kinds};
use chunkfold_fuzz::{drawn, pieces};
use serde_json::Value;

/// Those of server-sent events.
const DIALECTS: [Format; 6] = [
    Format::OpenAiChat,
    Format::Anthropic,
    Format::OpenAiResponses,
    Format::Gemini,
    Format::GeminiInteractions,
    Format::Cohere,
];

// The dialect, a seed for the damage, and the choices that generate a sound body.
libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let [dialect, low, high, choices @ ..] = data else { return };
    let format = DIALECTS[usize::from(*dialect) % DIALECTS.len()];
    let dice = &mut Dice(u16::from_le_bytes([*low, *high]).into());
    let body = Body::new(format, choices).unwrap();
    // The draw without damage is that of the escapes.
    for kind in drawn(data, kinds(format).map(Some).chain([None])) {
        let Some((name, damage)) = kind else {
            assert_spelling_changes_nothing(format, body.bytes(), dice);
            continue;
        };
        if !body.expected().tool_calls.is_empty()
            && let Some(damaged) = damage(&Sound::new(format, body.bytes()).unwrap(), dice)
            && let Err(fault) = judge(format, &body, &damaged, dice)
        {
            panic!("{name} {fault}:\n{}", String::from_utf8_lossy(&damaged));
        }
    }
});

/// Holds a damaged body to the calls from which the sound one was generated.
fn judge(format: Format, sound: &Body, damaged: &[u8], dice: &mut Dice) -> Result<(), String> {
    let mut stream = ByteStream::growing(format);
    stream.set_keep(dice.pick(&[Keep::ALL, Keep::ALL, Keep::CALLS]));
    let largest_piece = dice.pick(&[usize::MAX, usize::MAX, 400, 14]);
    pieces(damaged, largest_piece).for_each(|piece| stream.feed(piece).unwrap());
    stream.end();
    let verdicts = match stream.outcome() {
        Outcome::ToolCalls(verdicts) => verdicts,
        Outcome::Failed(it) if it.code == Code::INVARIANT => return Err(format!("gives {it:?}")),
        _ => return Ok(()),
    };
    let parsed = |json| serde_json::from_str::<Value>(json).unwrap();
    let mut left = Vec::from_iter(&sound.expected().tool_calls);
    for verdict in verdicts {
        let Verdict::Runnable(call) = verdict else { continue };
        let wanted = (call.namespace, call.name, parsed(call.arguments));
        let found = left.iter().position(|it| (None, &*it.name, parsed(&it.arguments)) == wanted);
        left.remove(found.ok_or_else(|| format!("lets {call:?} run"))?);
    }
    Ok(())
}
