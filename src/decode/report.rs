//! The failure that a decoder ends with, in fixed fields, so that failing never needs room.

use heapless::String;

use super::read::{Field, Group};
use super::scratch::Scratch;
use crate::classify::{Classifier, Role};
use crate::delta::{Delta, Joiner};
use crate::failure::{Code, Failure};
use crate::json::unescape;
use crate::text::cut;

const MESSAGE_BYTES: usize = 352;

#[derive(Clone, Debug)]
pub(super) struct Report {
    /// Until the stream fails, it gathers any text that is not part of an event.
    message: String<MESSAGE_BYTES, u16>,
    joiner: Joiner,
    code: String<64, u8>,
    request_id: String<128, u8>,
    has_request_id: bool,
    pub(super) should_retry: Option<bool>,
    /// For these two, 0 is absent.
    pub(super) status: u16,
    pub(super) delay_ms: u64,
}

impl Report {
    pub(super) const EMPTY: Self = Self {
        message: String::new(),
        joiner: Joiner::Idle,
        code: String::new(),
        request_id: String::new(),
        has_request_id: false,
        should_retry: None,
        status: 0,
        delay_ms: 0,
    };

    pub(super) fn failure(&self) -> Failure<'_> {
        Failure {
            status: (self.status != 0).then_some(self.status),
            provider_retry_after_ms: (self.delay_ms != 0).then_some(self.delay_ms),
            request_id: self.request_id(),
            should_retry: self.should_retry,
            ..Failure::unchecked(Code::new(&self.code), self.message.trim_ascii())
        }
    }

    pub(super) fn request_id(&self) -> Option<&str> {
        self.has_request_id.then_some(&self.request_id)
    }

    pub(super) fn set_request_id(&mut self, id: Option<&str>) {
        self.request_id.clear();
        push(&mut self.request_id, id.unwrap_or_default());
        self.has_request_id = id.is_some();
    }

    pub(super) fn has_error_status(&self) -> bool {
        self.status >= 400
    }

    pub(super) fn set(&mut self, code: Code<'_>, message: &[&str]) {
        self.code.clear();
        push(&mut self.code, code.as_str());
        self.message.clear();
        message.iter().for_each(|part| push(&mut self.message, part));
    }

    /// Fails with the gathered text, behind some words.
    pub(super) fn explain(&mut self, code: Code<'_>, words: &str) {
        self.code.clear();
        push(&mut self.code, code.as_str());
        self.prefix(&[words]);
    }

    /// Puts words before the message, and keeps its first 128 bytes.
    pub(super) fn prefix(&mut self, words: &[&str]) {
        let mut message = String::<128, u8>::new();
        push(&mut message, &self.message);
        self.message.clear();
        words.iter().chain([&message.as_str()]).for_each(|part| push(&mut self.message, part));
    }

    /// Takes the host's failure. What it leaves out stays as the host gave it before.
    pub(super) fn adopt(&mut self, failure: &Failure<'_>) {
        self.set(failure.code, &[failure.message]);
        self.status = failure.status.unwrap_or(self.status);
        self.delay_ms = failure.provider_retry_after_ms.unwrap_or(self.delay_ms);
        self.should_retry = failure.should_retry.or(self.should_retry);
        if failure.request_id.is_some() {
            self.set_request_id(failure.request_id);
        }
    }

    /// Makes the code a reason's name in upper case.
    pub(super) fn shout_code(&mut self) {
        self.code.make_ascii_uppercase();
    }

    pub(super) fn clear_text(&mut self) {
        self.message.clear();
        self.joiner = Joiner::Idle;
    }

    pub(super) fn add_text(&mut self, bytes: &[u8]) {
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

    pub(super) fn has_text(&self) -> bool {
        !self.message.is_empty()
    }

    /// Classifies an error from the status, the gathered text, and the event's records.
    pub(super) fn classify(&mut self, scratch: &mut Scratch<'_>, event: Group) {
        const ROLES: [(Field, Role); 7] = [
            (Field::ERROR, Role::Message),
            (Field::MESSAGE, Role::Message),
            (Field::CODE, Role::Code),
            (Field::EVENT_TYPE, Role::Code),
            (Field::ERROR_TYPE, Role::ErrorType),
            (Field::QUOTA_ID, Role::QuotaId),
            (Field::RETRY_DELAY, Role::RetryDelay),
        ];
        let mut classifier = Classifier::new();
        classifier.add_status(self.status);
        classifier.add_retry_after_ms(self.delay_ms);
        if self.has_text() {
            classifier.add_message(&self.message);
        }
        for &(field, role) in &ROLES {
            let mut rest = event;
            while let Some(record) = rest.next(scratch, field) {
                // An object's bytes are the values captured in it, which can look like a string.
                if !rest.inside(record).is_empty() {
                    continue;
                }
                // The stream is over, so the event can be changed in place.
                let is_string = scratch.is_string(record.raw);
                let raw = if record.cut { record.raw.skip(1) } else { record.raw.inside() };
                let text = scratch.get_mut(if is_string { raw } else { record.raw });
                let len = if is_string { unescape(text).0 } else { text.len() };
                if is_string && role == Role::Message && !self.has_text() {
                    self.add_text(text.get(..len).unwrap_or_default());
                }
                let text = text.get(..len).unwrap_or_default().utf8_chunks().next();
                if let Some(text) = text.filter(|_| is_string || role == Role::Code) {
                    classifier.add_raw(role, text.valid());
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
}

/// Appends as much as fits.
fn push<const N: usize, L: heapless::LenType>(field: &mut String<N, L>, text: &str) {
    let _ = field.push_str(cut(text, N - field.len()));
}
