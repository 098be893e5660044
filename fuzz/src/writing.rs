//! What holds of saving a reply, and of its turn.

use chunkfold::{ByteStream, Format, Growing, Outcome, Storage, Stream, Turn, Verdict};

use crate::is_json;

/// The loaded reply has the same outcome and the same turn, which is JSON and answers its calls.
/// `choice` picks the dialect and the size of the buffer.
pub fn assert_stored_with_the_same_turn(stream: &Stream<impl Storage>, choice: usize) {
    let mut loaded = ByteStream::growing(Format::Chunks);
    loaded.load(stream.save().as_bytes()).unwrap();
    assert_eq!(format!("{:?}", loaded.outcome()), format!("{:?}", stream.outcome()));

    let dialects: Vec<_> = Format::ALL.iter().copied().filter(|it| it.has_turn()).collect();
    for to in stream.dialect().into_iter().chain([dialects[choice % dialects.len()]]) {
        let turn = answered(stream, to, 4096);
        assert!(is_json(&turn), "{turn}");
        assert_eq!(answered(&loaded, to, 1 + choice % 300), turn);
    }
}

fn answered(stream: &Stream<impl Storage>, to: Format, buffer_len: usize) -> String {
    let mut turn = Turn::new(to, Growing::new(stream.turn_workspace_len(), 0));
    if let Outcome::ToolCalls(verdicts) = stream.outcome() {
        for verdict in verdicts {
            match verdict {
                Verdict::Runnable(call) => turn.add_result(stream, call.id, "").unwrap(),
                Verdict::Rejected(_) => turn.answer_calls().unwrap(),
            }
        }
    }
    let (mut buffer, mut all) = (vec![0; buffer_len], Vec::new());
    loop {
        let written = turn.write(stream, &mut buffer).unwrap();
        all.extend(&buffer[..written.len]);
        if written.is_done {
            return String::from_utf8(all).unwrap();
        }
    }
}
