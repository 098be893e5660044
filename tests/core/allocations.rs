use chunkfold::*;

use crate::counting::allocations;
use crate::shorthand::*;

/// Pushes a dirty reply, and reads all that can be read of it.
fn work(storage: impl Storage) {
    let mut stream = Stream::new(storage);
    for _ in 0..50 {
        for chunk in [text(0, "Hello "), call(1, "a", "ls", " "), Chunk::reasoning_delta(2, "hm")] {
            stream.push(&chunk).unwrap();
            stream.reply().preview(1);
        }
    }
    let state = r#"{"response":{},"blocks":[1,2,3,4]}"#;
    let last =
        [call(1, "a", "ls", "{}"), Chunk::block_end(3, image()), USAGE, finish_with("stop", state)];
    for chunk in last {
        stream.push(&chunk).unwrap();
    }
    stream.end();
    let Outcome::ToolCalls(mut verdicts) = stream.outcome() else {
        panic!("{:?}", stream.outcome())
    };
    assert!(matches!(verdicts.next(), Some(Verdict::Runnable(_))));
    let message = stream.reply().message("m", Source::model("p", "m"));
    assert!(message.write_json(&mut [0; 2048]).unwrap().contains("replayState"));
}

#[test]
fn borrowed_and_inline_storage_never_allocate() {
    assert_eq!(allocations(|| work(Borrowed::new(&mut [0; 600], &mut [Slot::EMPTY; 4]))), 0);
    assert_eq!(allocations(|| work(Inline::<600, 4>::new())), 0);
}

#[test]
fn growing_storage_allocates_a_few_times() {
    assert!((1..10).contains(&allocations(|| work(Growing::default()))));
}
