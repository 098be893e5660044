//! Two laws of decoding, for the seeded tests and the fuzzer alike: damage that the bytes reveal
//! lets no other call run, and the spelling of escapes changes nothing.

mod bytes;
mod dice;
mod events;
mod respell;
mod sound;

use chunkfold::{ByteStream, Format, Keep};

pub use self::dice::Dice;
pub use self::respell::assert_spelling_changes_nothing;
pub use self::sound::Sound;
use self::sound::runnable;

/// Gives the damaged body, or none if this stream would not reveal the damage.
type Damage = fn(&Sound, &mut Dice) -> Option<Vec<u8>>;

pub fn kinds(format: Format) -> impl Iterator<Item = (&'static str, Damage)> {
    bytes::KINDS.iter().chain(events::kinds(format)).copied()
}

/// Damages the stream once in each way that applies, and gives the names of those.
pub fn assert_no_other_call_runs(sound: &Sound, dice: &mut Dice) -> Vec<&'static str> {
    let attempt = |(name, damage): (&'static str, Damage)| {
        let body = damage(sound, dice)?;
        let mut stream = ByteStream::growing(sound.format);
        stream.set_keep(dice.pick(&[Keep::ALL, Keep::ALL, Keep::CALLS]));
        let piece_len = dice.pick(&[usize::MAX, usize::MAX, 200, 7]);
        body.chunks(piece_len).for_each(|piece| stream.feed(piece).unwrap());
        stream.end();

        let (mut left, shown) = (sound.calls.clone(), String::from_utf8_lossy(&body));
        for call in runnable(&stream) {
            let found = left.iter().position(|it| *it == call);
            left.remove(found.unwrap_or_else(|| panic!("{name} lets {call:?} run:\n{shown}")));
        }
        let code = stream.outcome().failure().map(|failure| failure.code);
        assert_ne!(code, Some(chunkfold::Code::INVARIANT), "{name}:\n{shown}");
        Some(name)
    };
    kinds(sound.format).filter_map(attempt).collect()
}
