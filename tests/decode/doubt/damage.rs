//! The laws of `tests/damage`, on the stored streams and on a busy one of each dialect.

use std::collections::BTreeSet;

use chunkfold::Format;

use super::sound::busy_body;
use crate::corpus::{Case, DIALECTS, quirks, recorded};
use crate::damage_laws::{
    Dice, Sound, assert_no_other_call_runs, assert_spelling_changes_nothing, kinds,
};

/// `CHUNKFOLD_ROUNDS` multiplies the work.
fn rounds(usual: usize) -> usize {
    usual * std::env::var("CHUNKFOLD_ROUNDS").map_or(1, |factor| factor.parse().unwrap())
}

fn damage(format: Format, body: &[u8], rounds: usize) -> BTreeSet<&'static str> {
    let (Some(sound), dice) = (Sound::new(format, body), &mut Dice(1)) else { return [].into() };
    (0..rounds).flat_map(|_| assert_no_other_call_runs(&sound, dice)).collect()
}

fn hold_to_both_laws(cases: &[Case]) {
    let (mut damaged, mut respelled, dice) = (0, 0, &mut Dice(2));
    for Case { format, body, .. } in cases {
        damaged += usize::from(!damage(*format, body, rounds(5)).is_empty());
        respelled += usize::from(
            (0..rounds(3)).all(|_| assert_spelling_changes_nothing(*format, body, dice)),
        );
    }
    assert!(damaged > cases.len() / 5 && respelled > cases.len() / 2, "{damaged}, {respelled}");
}

#[test]
fn no_kind_of_damage_lets_another_call_run() {
    for format in DIALECTS {
        let done = damage(format, busy_body(format).as_bytes(), rounds(100));
        assert_eq!(done, kinds(format).map(|(name, _)| name).collect(), "{format}");
    }
}

#[test]
fn the_spelling_of_escapes_changes_nothing() {
    for format in DIALECTS {
        let (body, dice) = (busy_body(format), &mut Dice(3));
        assert!((0..rounds(30)).all(|_| assert_spelling_changes_nothing(
            format,
            body.as_bytes(),
            dice
        )));
    }
}

#[test]
fn both_hold_on_the_quirks() {
    hold_to_both_laws(&quirks());
}

#[test]
#[ignore = "needs CHUNKFOLD_SHARED"]
fn both_hold_on_the_recorded_streams() {
    hold_to_both_laws(&recorded());
}
