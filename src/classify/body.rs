//! Finds the evidence in an error body, whichever vendor shaped it.
//!
//! Only the keys in a table are read. Others, such as `input` and `failed_generation`, echo the
//! user's text or the model's, which must not decide anything.

use super::Classifier;
use crate::json::{elements, is_value, members, spells};

/// Google's array-wrapped body holds its quota ids in the seventh container.
const MOST_DEPTH: usize = 8;

/// What a string or a number under some key is. An object or an array there is looked into.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Message,
    Code,
    QuotaId,
    RetryDelay,
}

const KEYS: [(Role, &str); 4] = [
    (
        Role::Message,
        "message Message msg status_msg errorMessage error_description title raw \
         error Error errors innererror detail details metadata violations base_resp response",
    ),
    (Role::Code, "code Code type status status_code reason error_code error_type __type"),
    (Role::QuotaId, "quotaId quota_limit"),
    (Role::RetryDelay, "retryDelay"),
];

impl Classifier {
    /// Adds a response body: a JSON error of any common shape, or else plain wording.
    ///
    /// ```
    /// use chunkfold::{Classifier, Code};
    ///
    /// let mut classifier = Classifier::new();
    /// classifier.add_body(r#"{"error":{"type":"overloaded_error","message":"Overloaded"}}"#);
    /// assert_eq!(classifier.classify().code(), Code::SERVER);
    /// ```
    pub fn add_body(&mut self, body: &str) {
        let mut understood = false;
        for_each_field(body, &mut |role, raw| {
            let text = raw.trim_matches('"');
            understood = true;
            match role {
                Role::Message => self.add_message(text),
                Role::Code => self.add_code(text),
                Role::QuotaId => self.add_quota_id(text),
                Role::RetryDelay => self.add_retry_delay(text),
            }
        });
        if !understood {
            self.add_message(body);
        }
    }
}

/// The first message in a JSON error body, as a raw JSON string with its quotes.
pub(crate) fn raw_message(body: &str) -> Option<&str> {
    let mut first = None;
    for_each_field(body, &mut |role, raw| {
        if role == Role::Message && raw.starts_with('"') && raw.len() > 2 {
            first = first.or(Some(raw));
        }
    });
    first
}

/// Visits the raw strings and numbers under known keys, in order. Text that is not JSON has none.
fn for_each_field<'a>(body: &'a str, visit: &mut dyn FnMut(Role, &'a str)) {
    let body = body.strip_prefix('\u{feff}').unwrap_or(body).trim_ascii();
    let mut open = heapless::Vec::<_, MOST_DEPTH, u8>::new();
    let mut next = is_value(body).then_some((Role::Message, body));
    loop {
        match next {
            // What is nested too deeply is skipped.
            Some((role, raw)) if raw.starts_with(['{', '[']) => _ = open.push(children(role, raw)),
            Some((_, "null" | "true" | "false")) => {}
            Some((role, raw)) => visit(role, raw),
            None => _ = open.pop(),
        }
        let Some(innermost) = open.last_mut() else { return };
        next = innermost.next();
    }
}

fn children(role: Role, container: &str) -> impl Iterator<Item = (Role, &str)> {
    let known = members(container).filter_map(|(key, value)| Some((role_of(key)?, value)));
    known.chain(elements(container).map(move |element| (role, element)))
}

fn role_of(raw_key: &str) -> Option<Role> {
    let names_it =
        |keys: &str| keys.split_ascii_whitespace().any(|key| spells(raw_key.as_bytes(), key));
    KEYS.iter().find(|(_, keys)| names_it(keys)).map(|&(role, _)| role)
}
