//! The laws, on seeded chunk sequences and bodies.

use arbitrary::Unstructured;
use chunkfold::Chunk;
use chunkfold::arbitrary::{Body, Chunks, Faulty, WellFormed, Wild};
use proptest::prelude::Rng;
use proptest::test_runner::TestRng;

use crate::drive::DIALECTS;
use crate::{laws, relay_laws};

fn inputs(count: usize) -> impl Iterator<Item = (usize, Vec<u8>)> {
    let mut rng = TestRng::deterministic_rng(Default::default());
    (0..count).map(move |at| (at, (0..at * 7 % 600).map(|_| rng.next_u32() as u8).collect()))
}

fn on_chunks(make: impl Fn(&mut Unstructured<'_>) -> Chunks) {
    for (at, input) in inputs(400) {
        let sequence = make(&mut Unstructured::new(&input));
        let chunks: Vec<Chunk<'_>> = sequence.iter().collect();
        for to in DIALECTS {
            laws::chunks_survive(&chunks, to, at % 2 == 0, 1 + at % 200);
        }
    }
}

#[test]
fn well_formed_chunks_survive() {
    on_chunks(|data| data.arbitrary::<WellFormed>().unwrap().0);
}

#[test]
fn faulty_chunks_survive() {
    on_chunks(|data| data.arbitrary::<Faulty>().unwrap().chunks);
}

#[test]
fn wild_chunks_survive() {
    on_chunks(|data| data.arbitrary::<Wild>().unwrap().0);
}

#[test]
fn generated_bodies_survive() {
    for (at, input) in inputs(400) {
        let (from, to) = (DIALECTS[at % 4], DIALECTS[at / 4 % 4]);
        let body = Body::new(from, &input).unwrap();
        laws::a_body_survives(from, body.bytes(), to, at % 3 == 0, [1 + at % 37, 1 + at % 150]);
    }
}

#[test]
fn generated_bodies_are_relayed_whole_cut_or_damaged() {
    for (at, input) in inputs(200) {
        let (format, splits) = (DIALECTS[at % 4], [1 + at % 37, 1 + at % 150]);
        let mut body = Body::new(format, &input).unwrap().bytes().to_vec();
        relay_laws::a_body_is_relayed(format, &body, splits);
        let place = at * 7919 % (body.len() + 1);
        relay_laws::a_body_is_relayed(format, &body[..place], splits);
        body.drain(place..body.len().min(place + 1 + at % 90));
        relay_laws::a_body_is_relayed(format, &body, splits);
    }
}
