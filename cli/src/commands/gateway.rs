//! `chunkfold translate` and `chunkfold relay`.

use std::io::{self, BufRead};

use anyhow::{Context, ensure};
use chunkfold::{Code, Failure, Format, Growing, Relay, Translator, Written};

use super::{markup, open, tools};
use crate::args::{self, Source, Translate};
use crate::input::{Headers, Limits};
use crate::report::verdicts::Tools;
use crate::report::{Output, tell_losses};
use crate::status::Status;

pub fn translate(args: &Translate, output: &mut Output) -> anyhow::Result<Status> {
    let (tools, limits) = (tools::read(&args.source.tools)?, Limits::from(args.source.limits));
    let (from, headers, body) = open_body(&args.source)?;
    let mut translator =
        Translator::new(from, args.to, limits.storage(), limits.scratch(), limits.hold());
    translator.set_whole(args.whole);
    translator.set_markup(args.markup.formats());
    markup::warn_of_chunks(args.markup.formats(), Some(from));
    headers.iter().for_each(|headers| translator.set_response(&headers.response()));
    let [id, model] = [&args.id, &args.model].map(|name| name.as_deref().unwrap_or(""));
    translator.set_identity(id, model, args.created);
    let status = pump(&mut translator, tools.as_ref(), body, output)?;
    tell_losses(translator.losses())?;
    Ok(status)
}

pub fn relay(args: &args::Relay, output: &mut Output) -> anyhow::Result<Status> {
    ensure!(
        args.markup.is_empty(),
        "relay cannot take --markup, as it does not rewrite a reply's text; use translate"
    );
    let (tools, limits) = (tools::read(&args.source.tools)?, Limits::from(args.source.limits));
    let (from, headers, body) = open_body(&args.source)?;
    ensure!(
        from != Format::Chunks,
        "{}: is in the format {from}, which cannot be relayed; name its dialect with --from",
        args.source.file.display()
    );
    let mut relay = Relay::new(from, limits.storage(), limits.scratch(), limits.hold());
    relay.set_whole(args.whole);
    headers.iter().for_each(|headers| relay.set_response(&headers.response()));
    Ok(pump(&mut relay, tools.as_ref(), body, output)?)
}

fn open_body(source: &Source) -> anyhow::Result<(Format, Option<Headers>, Box<dyn BufRead>)> {
    let body = open(&source.file, source.from).and_then(|input| input.into_body());
    body.with_context(|| source.file.display().to_string())
}

/// What takes a body and writes another.
trait Filter {
    fn feed(&mut self, tools: Option<&Tools>, input: &[u8], out: &mut [u8]) -> (usize, Written);
    fn end(&mut self, failure: Option<&Failure<'_>>);
    /// None while it wants more input.
    fn status(&self) -> Option<Status>;
}

macro_rules! filter {
    ($type:ident) => {
        impl Filter for $type<Growing, Growing, Growing> {
            fn feed(
                &mut self,
                tools: Option<&Tools>,
                input: &[u8],
                out: &mut [u8],
            ) -> (usize, Written) {
                match tools {
                    Some(tools) => self.feed_against(tools, input, out),
                    None => self.feed(input, out),
                }
            }

            fn end(&mut self, failure: Option<&Failure<'_>>) {
                match failure {
                    Some(failure) => self.fail(failure),
                    None => self.end(),
                }
            }

            fn status(&self) -> Option<Status> {
                self.is_ended().then(|| self.failure().map_or(Status::Fine, |_| Status::Found))
            }
        }
    };
}
filter!(Translator);
filter!(Relay);

/// Input that cannot be read is no error: it fails the reply.
fn pump(
    filter: &mut impl Filter,
    tools: Option<&Tools>,
    mut body: impl BufRead,
    output: &mut Output,
) -> io::Result<Status> {
    let mut buffer = vec![0; 64 << 10];
    loop {
        let mut piece = body.fill_buf().unwrap_or_else(|error| {
            let message = format!("the input cannot be read: {error}");
            filter.end(Some(&Failure::unchecked(Code::MALFORMED_RESPONSE, &message)));
            &[]
        });
        let len = piece.len();
        if len == 0 {
            filter.end(None);
        }
        loop {
            let (taken, written) = filter.feed(tools, piece, &mut buffer);
            output.bytes(&buffer[..written.len])?;
            piece = &piece[taken..];
            if written.is_done {
                break;
            }
        }
        output.flush()?;
        body.consume(len);
        if let Some(status) = filter.status() {
            return Ok(status);
        }
    }
}
