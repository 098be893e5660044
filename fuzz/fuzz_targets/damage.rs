//! Damage that the bytes reveal lets no other call run, and escapes change nothing.
#![no_main]

use chunkfold::Format;
use chunkfold::arbitrary::Body;
use chunkfold_fuzz::damage::{
    Dice, Sound, assert_no_other_call_runs, assert_spelling_changes_nothing,
};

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
    assert_spelling_changes_nothing(format, body.bytes(), dice);
    if let Some(sound) = Sound::new(format, body.bytes()) {
        assert_no_other_call_runs(&sound, dice);
    }
});
