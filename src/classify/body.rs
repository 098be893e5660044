//! Finds the evidence in an error body, whichever vendor shaped it.
//!
//! Only the keys in a table are read. Others, such as `input` and `failed_generation`, echo the
//! user's text or the model's, which must not decide anything.

use super::{Classifier, codes};
use crate::json::{elements, is_value, members, spells};

/// Google's array-wrapped body holds its quota ids in the seventh container.
const MOST_DEPTH: usize = 8;

/// What a string or a number under some key is. An object or an array there is looked into.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Message,
    Code,
    ErrorType,
    QuotaId,
    RetryDelay,
}

impl Role {
    pub(crate) const ALL: [Self; 5] =
        [Self::Message, Self::Code, Self::ErrorType, Self::QuotaId, Self::RetryDelay];
}

const KEYS: [(Role, &str); 5] = [
    (
        Role::Message,
        "message Message msg status_msg errorMessage error_description title raw \
         error Error errors innererror detail details metadata violations base_resp response headers",
    ),
    (Role::Code, "code Code type status status_code reason error_code __type"),
    (Role::ErrorType, "error_type"),
    (Role::QuotaId, "quotaId quota_limit"),
    (Role::RetryDelay, "retryDelay retry-after"),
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
            understood = true;
            self.add_raw(role, raw);
        });
        if !understood {
            self.add_message(body);
        }
    }

    /// Adds a string or a number as JSON spells it.
    pub(crate) fn add_raw(&mut self, role: Role, raw: &str) {
        let text = raw.trim_matches('"');
        match role {
            Role::Message => self.add_message(text),
            Role::Code => self.add_code(text),
            Role::ErrorType => self.add_error_type(text),
            Role::QuotaId => self.add_quota_id(text),
            Role::RetryDelay => self.add_retry_delay(text),
        }
    }

    /// Adds a value only if it can be understood without reading any wording.
    pub(crate) fn add_unworded(&mut self, role: Role, text: &str) {
        match role {
            Role::Code => self.add_code_by(codes::commonest_clues, text),
            Role::ErrorType => {
                self.in_error_type = self.in_error_type.and(codes::commonest_clues(text));
            }
            Role::RetryDelay => self.add_retry_delay(text),
            Role::Message | Role::QuotaId => {}
        }
    }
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
    let role_of_raw = |raw: &str| role_of(|key| spells(raw.as_bytes(), key));
    let known = members(container).filter_map(move |(key, value)| Some((role_of_raw(key)?, value)));
    known.chain(elements(container).map(move |element| (role, element)))
}

/// The role of the key that `is_key` knows by its text.
pub(crate) fn role_of(is_key: impl Fn(&str) -> bool) -> Option<Role> {
    KEYS.iter().find(|(_, keys)| keys.split_ascii_whitespace().any(&is_key)).map(|&(role, _)| role)
}
