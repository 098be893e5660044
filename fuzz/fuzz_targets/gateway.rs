//! Whatever passes a gateway is the same reply on the other side.
#![no_main]

use chunkfold::arbitrary::{Body, Faulty, WellFormed, Wild};
use chunkfold::{Chunk, Format};
use chunkfold_fuzz::check_drawn;
use libfuzzer_sys::arbitrary::{Result, Unstructured};

#[path = "../../tests/gateway/drive.rs"]
mod drive;
#[path = "../../tests/gateway/laws.rs"]
mod laws;
#[path = "../../tests/gateway/relay_laws.rs"]
mod relay_laws;

use drive::DIALECTS;

// The length chooses the settings, so that any saved stream is an input.
libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let len = data.len();
    let (to, is_whole, size) = (DIALECTS[len % 4], len.is_multiple_of(3), 1 + len % 211);
    let pass_on = |from: Format, body: &[u8]| {
        let [short, long] = [29, 997].map(|most| [1 + len % most, size]);
        check_drawn(
            data,
            &[
                &|| laws::a_body_survives(from, body, to, is_whole, short),
                &|| laws::a_body_survives(from, body, to, is_whole, long),
                &|| relay_laws::a_body_is_relayed(from, body, short),
                &|| relay_laws::a_body_is_relayed(from, body, long),
            ],
        );
    };
    match data {
        [0xfe, choices @ ..] => _ = chunks(&mut Unstructured::new(choices), to, is_whole, size),
        [0xff, choices @ ..] => {
            let from = Format::ALL[1 + len / 4 % (Format::ALL.len() - 1)];
            pass_on(from, Body::new(from, choices).unwrap().bytes());
        }
        body => {
            let detected = Format::detect(body, true).format();
            pass_on(
                detected.filter(|&it| it != Format::Chunks).unwrap_or(Format::OpenAiChat),
                body,
            );
        }
    }
});

fn chunks(data: &mut Unstructured<'_>, to: Format, is_whole: bool, size: usize) -> Result<()> {
    let sequence = match data.int_in_range(0..=2)? {
        0 => data.arbitrary::<WellFormed>()?.0,
        1 => data.arbitrary::<Faulty>()?.chunks,
        _ => data.arbitrary::<Wild>()?.0,
    };
    laws::chunks_survive(&sequence.iter().collect::<Vec<Chunk<'_>>>(), to, is_whole, size);
    Ok(())
}
