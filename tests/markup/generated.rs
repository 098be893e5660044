//! The laws, on texts that are made of the formats' pieces.

use chunkfold::Markup;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::laws::any_split;
use crate::write::{INLINE, call};

fn pieces() -> Vec<String> {
    let calls = INLINE.into_iter().chain([Markup::HARMONY]).map(|it| call(it, "f", &[("k", "4")]));
    let calls = Vec::from_iter(calls);
    let tags = calls.iter().flat_map(|call| call.split_inclusive('>'));
    let others = [
        "<think>",
        "</think>",
        "<|end|>",
        "<|channel|>analysis<|message|>",
        " to=python",
        "\n```\n",
        "<|start|>assistant<|channel|>final<|message|>",
        "`",
        "``",
        "~~~",
        "\n",
        "\n",
        " ",
        "é",
        "<",
        "\"",
        "\\",
    ];
    let others = others.into_iter().cycle().take(3 * others.len());
    let whole = calls.iter().map(String::as_str).cycle().take(3 * calls.len());
    tags.chain(others).chain(whole).map(String::from).collect()
}

proptest! {
    #![proptest_config(Config { cases: 400, rng_seed: RngSeed::Fixed(14), failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_split_gives_the_same_blocks(
        formats in prop::sample::subsequence(Markup::NAMED, 4..=9),
        pieces in prop::collection::vec(prop::sample::select(pieces()), 1..9),
        sizes in prop::collection::vec(1..40usize, 1..4),
    ) {
        let markup = formats.iter().fold(Markup::NONE, |all, (_, one)| all | *one);
        any_split(markup, &pieces.concat(), &sizes, "stop");
    }
}
