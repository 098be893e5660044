//! The failure that a decoder ends with, in fixed fields, so that failing never needs room.

use heapless::String;

use crate::classify::{Classifier, Role};
use crate::delta::{Delta, Joiner};
use crate::failure::{Code, Failure};
use crate::json::Unescaper;
use crate::text::{cut, valid_start};
use crate::wire::event::{Event, Record, Tag};

const MESSAGE_BYTES: usize = 352;

/// Tells a classifier one of an error's values.
pub(crate) type AddEvidence = fn(&mut Classifier, Role, &str);

#[derive(Clone, Debug)]
pub(crate) struct Report {
    /// Until the stream fails, it gathers any text that is not part of an event.
    message: String<MESSAGE_BYTES, u16>,
    joiner: Joiner,
    code: String<64, u8>,
    request_id: String<128, u8>,
    has_request_id: bool,
    pub(crate) should_retry: Option<bool>,
    /// For these two, 0 is absent.
    pub(crate) status: u16,
    pub(crate) delay_ms: u64,
}

impl Report {
    #[inline(always)]
    pub(crate) const fn new() -> Self {
        Self {
            message: String::new(),
            joiner: Joiner::Idle,
            code: String::new(),
            request_id: String::new(),
            has_request_id: false,
            should_retry: None,
            status: 0,
            delay_ms: 0,
        }
    }

    pub(crate) fn reset(&mut self) {
        self.clear_text();
        self.set_request_id(None);
        (self.status, self.delay_ms, self.should_retry) = (0, 0, None);
    }

    pub(crate) fn failure(&self) -> Failure<'_> {
        Failure {
            status: (self.status != 0).then_some(self.status),
            provider_retry_after_ms: (self.delay_ms != 0).then_some(self.delay_ms),
            request_id: self.request_id(),
            should_retry: self.should_retry,
            ..Failure::unchecked(Code::new(&self.code), self.message.trim_ascii())
        }
    }

    pub(crate) fn request_id(&self) -> Option<&str> {
        self.has_request_id.then_some(&self.request_id)
    }

    pub(crate) fn set_request_id(&mut self, id: Option<&str>) {
        self.request_id.clear();
        push(&mut self.request_id, id.unwrap_or_default());
        self.has_request_id = id.is_some();
    }

    pub(crate) fn has_error_status(&self) -> bool {
        self.status >= 400
    }

    pub(crate) fn set(&mut self, code: Code<'_>, message: &[&str]) {
        self.code.clear();
        push(&mut self.code, code.as_str());
        self.message.clear();
        message.iter().for_each(|part| push(&mut self.message, part));
    }

    /// Fails with the gathered text, behind some words.
    pub(crate) fn explain(&mut self, code: Code<'_>, words: &str) {
        self.code.clear();
        push(&mut self.code, code.as_str());
        self.prefix(&[words]);
    }

    /// Puts words before the message, and keeps its first 128 bytes.
    pub(crate) fn prefix(&mut self, words: &[&str]) {
        let mut message = String::<128, u8>::new();
        push(&mut message, &self.message);
        self.message.clear();
        words.iter().chain([&message.as_str()]).for_each(|part| push(&mut self.message, part));
    }

    /// Takes the host's failure. What it leaves out stays as the host gave it before.
    pub(crate) fn adopt(&mut self, failure: &Failure<'_>) {
        self.set(failure.code, &[failure.message]);
        self.status = failure.status.unwrap_or(self.status);
        self.delay_ms = failure.provider_retry_after_ms.unwrap_or(self.delay_ms);
        self.should_retry = failure.should_retry.or(self.should_retry);
        if failure.request_id.is_some() {
            self.set_request_id(failure.request_id);
        }
    }

    /// Makes the code a reason's name in upper case.
    pub(crate) fn shout_code(&mut self) {
        self.code.make_ascii_uppercase();
    }

    pub(crate) fn clear_text(&mut self) {
        self.message.clear();
        self.joiner = Joiner::Idle;
    }

    pub(crate) fn add_text(&mut self, bytes: &[u8]) {
        // Stopping at a fixed length, and not at the first character that does not fit, gives the
        // same text however the input is split.
        for byte in bytes {
            if self.message.len() < MESSAGE_BYTES - 8 && (!self.message.is_empty() || *byte > b' ')
            {
                let byte = Delta::from_bytes(core::slice::from_ref(byte));
                self.joiner.join(&byte, &mut |text| push(&mut self.message, text));
            }
        }
    }

    pub(crate) fn has_text(&self) -> bool {
        !self.message.is_empty()
    }

    /// Classifies an error from the status, the gathered text, and the event's records.
    pub(crate) fn classify(&mut self, event: &Event<'_>, add: AddEvidence) {
        if event.present().any(|record| record.tag != Tag::TYPE && record.tag.role().is_some()) {
            self.clear_text();
        }
        let mut classifier = Classifier::new();
        classifier.add_status(self.status);
        classifier.add_retry_after_ms(self.delay_ms);
        if self.has_text() {
            add(&mut classifier, Role::Message, &self.message);
        }
        // An `error` that is a string is the message, so it goes first.
        for is_error in [true, false] {
            let is_due = |it: &Record| (it.tag == Tag::ERROR) == is_error && !it.is_entered();
            for record in event.present().filter(is_due) {
                if let Some(role) = record.tag.role() {
                    self.add_evidence(
                        &mut |text| add(&mut classifier, role, text),
                        role,
                        event.captured(record),
                        record.is_whole(),
                    );
                }
            }
        }
        let classified = classifier.classify();
        let fallback = classified.failure("");
        self.status = fallback.status.unwrap_or(0);
        self.delay_ms = fallback.provider_retry_after_ms.unwrap_or(0);
        self.code.clear();
        push(&mut self.code, fallback.code.as_str());
        if self.message.trim_ascii().is_empty() {
            push(&mut self.message, fallback.message);
        }
    }

    #[inline(never)]
    fn add_evidence(
        &mut self,
        add: &mut impl FnMut(&str),
        role: Role,
        json: &[u8],
        is_whole: bool,
    ) {
        let Some(raw) = json.strip_prefix(b"\"") else {
            return if role == Role::Code {
                add(valid_start(json))
            };
        };
        let raw = raw.strip_suffix(b"\"").filter(|_| is_whole).unwrap_or(raw);
        let (mut word, mut text) = (heapless::Vec::<u8, 96, u8>::new(), Unescaper::START);
        let is_shown = role == Role::Message && !self.has_text();
        for &byte in raw {
            text.feed(byte, &mut |bytes| match is_shown {
                true => self.add_text(bytes),
                false => _ = word.extend_from_slice(bytes),
            });
        }
        // Wording is read through its escapes, and may be longer than any buffer here.
        add(valid_start(if role == Role::Message { raw } else { &word }));
    }
}

/// Appends as much as fits.
fn push<const N: usize, L: heapless::LenType>(field: &mut String<N, L>, text: &str) {
    let _ = field.push_str(cut(text, N - field.len()));
}
