//! Storage of a host's own making, which keeps the contract in unexpected ways.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::rc::Rc;

use chunkfold::*;

use crate::shorthand::*;

const REPLAY: &str = r#"{"response":"é"}"#;

/// Its new bytes are not UTF-8, it lengthens them whenever it is changed, and its clone is blank.
struct Odd {
    bytes: Vec<u8>,
    slots: Vec<Slot>,
    most_bytes: usize,
    clone_bytes: usize,
    /// The calls left until one unwinds.
    fuse: Rc<Cell<usize>>,
}

impl Odd {
    fn new(most_bytes: usize, clone_bytes: usize) -> Self {
        let fuse = Rc::new(Cell::new(usize::MAX));
        Self { bytes: Vec::new(), slots: Vec::new(), most_bytes, clone_bytes, fuse }
    }

    fn lengthen(&mut self, wanted: usize) {
        self.bytes.resize(wanted.max(self.bytes.len() + 3).min(self.most_bytes), 0xff);
        self.burn();
    }

    fn burn(&self) {
        if self.fuse.replace(self.fuse.get().wrapping_sub(1)) == 0 {
            resume_unwind(Box::new(()));
        }
    }
}

impl Clone for Odd {
    fn clone(&self) -> Self {
        let bytes = vec![0xff; self.bytes.len().min(self.clone_bytes)];
        Self { bytes, slots: self.slots.clone(), ..Self::new(self.clone_bytes, 0) }
    }
}

// SAFETY: it owns the bytes, and only appends to them.
unsafe impl Buffer for Odd {
    fn bytes(&self) -> &[u8] {
        self.burn();
        &self.bytes
    }

    fn bytes_mut(&mut self) -> &mut [u8] {
        self.lengthen(0);
        &mut self.bytes
    }

    fn max_bytes(&self) -> usize {
        self.most_bytes
    }

    fn grow_bytes(&mut self, wanted: usize) {
        self.lengthen(wanted);
    }
}

// SAFETY: as for the bytes.
unsafe impl Storage for Odd {
    fn slots(&self) -> &[Slot] {
        &self.slots
    }

    fn parts_mut(&mut self) -> (&mut [u8], &mut [Slot]) {
        self.lengthen(0);
        (&mut self.bytes, &mut self.slots)
    }

    fn grow_slots(&mut self, wanted: usize) {
        self.slots.resize(wanted.max(self.slots.len()), Slot::EMPTY);
        self.lengthen(0);
    }
}

fn chunks() -> [Chunk<'static>; 5] {
    let replay_state = Some(ReplayState::new(REPLAY).unwrap());
    let finish = Chunk::Finish { reason: FinishKind::STOP.into(), replay_state };
    [
        text(0, "é"),
        finish,
        text(1, "ü"),
        text(0, "and a longer text, which must move"),
        text(2, "ß"),
    ]
}

fn content(reply: Reply<'_>) -> (Vec<Block<'_>>, Option<String>) {
    (reply.blocks().collect(), reply.replay_state().map(|state| state.to_string()))
}

fn assembled<S: Storage>(storage: S, count: usize) -> Assembler<S> {
    let mut assembler = Assembler::new(storage);
    chunks()[..count].iter().for_each(|chunk| assembler.push(chunk).unwrap());
    assembler
}

#[test]
fn bytes_that_grow_unasked_lose_nothing() {
    for count in 0..=chunks().len() {
        let (odd, plain) =
            (assembled(Odd::new(999, 0), count), assembled(Growing::default(), count));
        assert_eq!(content(odd.reply()), content(plain.reply()));
    }
}

#[test]
fn a_blank_clone_is_filled() {
    let assembler = assembled(Odd::new(999, 99), 5);
    assert_eq!(content(assembler.clone().reply()), content(assembler.reply()));

    let mut stream = ByteStream::new(Format::Chunks, Odd::new(999, 99), [0; 0]);
    chunks().iter().for_each(|chunk| _ = stream.push(chunk).unwrap());
    assert_eq!(content(stream.clone().reply()), content(assembler.reply()));
}

#[test]
fn a_clone_that_is_too_small_is_empty_and_has_failed() {
    let mut assembler = assembled(Odd::new(999, 8), 5).clone();
    assert_eq!(content(assembler.reply()), (vec![], None));
    assert_eq!(assembler.push(&text(0, "a")), Err(Limit::Bytes));

    let mut stream = Stream::new(Odd::new(999, 8));
    feed(&mut stream, &chunks()[..2]);
    let clone = stream.clone();
    assert_eq!(content(clone.reply()), (vec![], None));
    assert_eq!(clone.outcome().failure().unwrap().code, Code::LIMIT_EXCEEDED);
}

#[test]
fn storage_that_unwinds_leaves_whole_chunks() {
    let plain: Vec<_> = (0..=5).map(|count| assembled(Growing::default(), count)).collect();
    let other = assembled(Odd::new(999, 0), 3);
    for calls in 0.. {
        let mut odd = Assembler::new(Odd::new(999, 0));
        odd.storage().fuse.set(calls);
        let ran = catch_unwind(AssertUnwindSafe(|| {
            chunks().iter().for_each(|chunk| odd.push(chunk).unwrap());
            odd.resume_from(&other).unwrap();
        }));
        odd.storage().fuse.set(usize::MAX);
        assert!(
            plain.iter().any(|plain| content(plain.reply()) == content(odd.reply())),
            "{calls}"
        );
        if ran.is_ok() {
            break;
        }
    }
}

#[test]
fn cloning_asks_no_more_of_its_callers_than_clone() {
    #[derive(Clone)]
    struct Host<S>(Stream<S>, Assembler<S>, Checker<S>);

    fn shorten<'a>(stream: &'a Stream<Borrowed<'static>>) -> &'a Stream<Borrowed<'a>> {
        stream
    }

    let new = Inline::<8, 1>::new;
    let mut host = Host(Stream::new(new()), Assembler::new(new()), Checker::new(new()));
    host.2.push(&start(0, "text")).unwrap();
    let Host(stream, assembler, mut checker) = host.clone();
    assert!(checker.push(&text(0, "a")).unwrap().is_empty());
    assert_eq!(stream.reply().seen_count() + assembler.reply().seen_count(), 0);
    assert!(!shorten(&Stream::new(Borrowed::new(&mut [], &mut []))).is_ended());
}
