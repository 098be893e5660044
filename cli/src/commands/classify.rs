//! `chunkfold classify`.

use std::io;

use anyhow::Context;
use chunkfold::{Classifier, Failure, RetryPolicy};

use crate::args::Classify;
use crate::input::file::{self, Most};
use crate::input::{self, Headers};
use crate::report::{BOLD, Output, PLAIN};
use crate::status::Status;

pub fn classify(args: &Classify, output: &mut Output) -> anyhow::Result<Status> {
    let mut classifier = Classifier::new();
    match args.text.to_string_lossy().as_ref() {
        "-" => add_stdin(&mut classifier).context("-")?,
        text => classifier.add_body(text),
    }
    if let Some(status) = args.status {
        classifier.add_status(status);
    }
    let classified = classifier.classify();
    output.line(BOLD, classified.code().as_str())?;
    output.line(PLAIN, describe_retry(&classified.failure("")))?;
    Ok(Status::Fine)
}

fn add_stdin(classifier: &mut Classifier) -> anyhow::Result<()> {
    let (headers, body) = input::split(io::stdin().lock())?;
    if let Some(response) = headers.as_ref().map(Headers::response) {
        classifier.add_status(response.status);
        classifier.add_retry_after_ms(response.retry_after_ms.unwrap_or(0));
        if let Some(should_retry) = response.should_retry {
            classifier.add_should_retry(should_retry);
        }
    }
    let body = file::read_all(body, Most::Mib(64))?;
    classifier.add_body(&String::from_utf8_lossy(&body));
    Ok(())
}

fn describe_retry(failure: &Failure<'_>) -> String {
    let first_delay = |failure| RetryPolicy::DEFAULT.delay_ms(failure, 0, u32::MAX / 2);
    let mut unasked = *failure;
    unasked.provider_retry_after_ms = None;
    let verdict = match (first_delay(failure), failure.provider_retry_after_ms) {
        (Some(delay), Some(_)) => format!("retries it after {delay} ms, as the provider asks"),
        (Some(delay), None) => format!("retries it, first after about {delay} ms"),
        (None, Some(asked)) if first_delay(&unasked).is_some() => {
            format!("does not retry it, as the provider asks for a wait of {asked} ms")
        }
        (None, _) if failure.should_retry == Some(false) => {
            "does not retry it, as the provider asks for no retry".to_owned()
        }
        (None, _) if RetryPolicy::PATIENT.delay_ms(failure, 0, 0).is_some() => {
            "does not retry it, but the patient policy does".to_owned()
        }
        (None, _) => "does not retry it".to_owned(),
    };
    format!("the default policy {verdict}")
}
