//! The streams that cases come from.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use chunkfold::{Code, Format};
use include_dir::{Dir, include_dir};
use serde::Deserialize;
use serde_json::Value;

use super::body::Body;
use super::catalog::{self, PLAIN, STATUS};
use super::dialect::Dialect;
use super::files::{entries, read_body};
use super::fold::Folded;
use super::grade::Basis;
use super::probe::{Call, OK, Terms};
use super::shape;
use crate::report::warn;

static BUILT_IN: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/streams");
/// How the names of the user's streams begin.
const CORPUS: &str = "corpus/";
/// The names must fit in an environment variable, even if each byte is escaped.
const MOST_TOOLS: usize = 128;
const MOST_NAME_BYTES: usize = 128;
const MOST_TOPIC_CHARS: usize = 60;

const STATUSES: [(u16, &str); 5] = [
    (400, "The prompt is too long for the context window"),
    (401, "The API key is not valid"),
    (429, "The rate limit was reached"),
    (500, "The server had an error"),
    (503, "The server is overloaded"),
];
const PROXY_PAGE: &str = "<html><body><h1>502 Bad Gateway</h1></body></html>\n";

pub struct Original {
    pub name: String,
    /// It is empty for a plain stream, and can stand in a file's name.
    pub topic: String,
    pub body: Body,
    pub terms: Terms,
}

impl Original {
    fn new(name: &str, topic: &str, basis: Basis, body: Body, format: Format) -> Self {
        let tools = tool_names(&body, format);
        let terms = Terms { damaged: false, status: OK, basis, tools, may_run: None };
        Self { name: name.to_owned(), topic: topic.to_owned(), body, terms }
    }

    /// Its name, as it can stand in a file's.
    pub fn file_name(&self) -> &str {
        if self.name.starts_with(CORPUS) { &self.topic } else { &self.name }
    }

    pub fn is_plain(&self) -> bool {
        self.topic.is_empty()
    }
}

/// The tools that a request must have declared to get this body.
pub fn tool_names(body: &Body, format: Format) -> Vec<String> {
    let mut names = BTreeSet::from_iter(shape::names(body));
    names.extend(Folded::of_body(&body.bytes(), OK, format).call_names());
    names.retain(|name| (1..=MOST_NAME_BYTES).contains(&name.len()));
    names.into_iter().take(MOST_TOOLS).collect()
}

/// What the fuzzer needs of a stream's `.expected.json`.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Label {
    /// A list, if several are right.
    finish: Value,
    may_run: Option<Vec<Call>>,
}

/// The plain ones come first.
pub fn built_in(format: Format) -> anyhow::Result<Vec<Original>> {
    let framing = Dialect::of(format)?.framing;
    let folders = [format.to_string(), format!("faults/{format}")];
    let files = folders.iter().filter_map(|folder| BUILT_IN.get_dir(folder)).flat_map(Dir::files);
    let mut originals = Vec::new();
    for file in files.filter(|file| !has_extension(file.path(), "json")) {
        let name = stem(file.path());
        let (topic, basis) = catalog::look_up(format.as_str(), &name);
        let body = Body::parse(file.contents(), framing);
        let mut original = Original::new(&name, topic, basis, body, format);
        let label = BUILT_IN.get_file(file.path().with_extension("expected.json"));
        let label: Label =
            label.map_or(Ok(Label::default()), |it| serde_json::from_slice(it.contents()))?;
        let allows =
            |finish| label.finish.as_array().is_some_and(|all| all.iter().any(|it| it == finish));
        original.terms.damaged = allows("error");
        original.terms.may_run = label.may_run.filter(|_| allows("tool-calls"));
        originals.push(original);
    }
    originals.sort_by_key(|original| (!original.name.starts_with(PLAIN), original.name.clone()));
    ensure!(!originals.is_empty(), "there is no built-in stream for {format}");
    Ok(originals)
}

/// Responses with an error status, one of which has the body of `sound`.
pub fn refusals(format: Format, sound: &Original) -> anyhow::Result<Vec<Original>> {
    let dialect = Dialect::of(format)?;
    let refusal = |status: u16, suffix, basis, bytes: &[u8]| {
        let (name, body) =
            (format!("status-{status}{suffix}"), Body::parse(bytes, dialect.framing));
        let mut original = Original::new(&name, STATUS, basis, body, format);
        original.terms.status = status;
        original
    };
    let documented = STATUSES.map(|(status, message)| {
        let json =
            dialect.refusal.replace("STATUS", &status.to_string()).replace("MESSAGE", message);
        refusal(status, "", Basis::Documented, json.as_bytes())
    });
    let others = [
        refusal(502, "-page", Basis::Habit, PROXY_PAGE.as_bytes()),
        refusal(500, "-with-stream", Basis::Policy, &sound.body.bytes()),
    ];
    Ok(documented.into_iter().chain(others).collect())
}

/// The user's streams. Nothing tells what each shows, so each is a topic by itself.
pub fn corpora(folders: &[PathBuf], format: Format) -> anyhow::Result<Vec<Original>> {
    let dialect = Dialect::of(format)?;
    let (mut originals, mut taken) = (Vec::new(), HashSet::new());
    for folder in folders {
        for path in bodies_in(folder, dialect.framing.extension())
            .with_context(|| folder.display().to_string())?
        {
            let is_safe = |letter: char| letter.is_ascii_alphanumeric();
            let stem = stem(&path);
            let letters =
                stem.chars().map(|it| if is_safe(it) { it.to_ascii_lowercase() } else { '-' });
            let slug: String = letters.take(MOST_TOPIC_CHARS).collect();
            let mut suffix = String::new();
            for number in 2.. {
                if taken.insert(format!("{slug}{suffix}")) {
                    break;
                }
                suffix = format!("-{number}");
            }
            let bytes = read_body(&path)?;
            warn_if_unreadable(&path, &bytes, format);
            let body = Body::parse(&bytes, dialect.framing);
            let basis = shape::lack(&body, dialect).map_or(Basis::Documented, |_| Basis::Habit);
            let (name, topic) =
                (format!("{CORPUS}{stem}{suffix}"), format!("corpus-{slug}{suffix}"));
            originals.push(Original::new(&name, &topic, basis, body, format));
        }
    }
    Ok(originals)
}

/// Failing is right for such a body, so one in the wrong dialect or encoding would test nothing.
fn warn_if_unreadable(path: &Path, bytes: &[u8], format: Format) {
    let folded = Folded::of_body(bytes, OK, format);
    let failure = folded.stream.outcome().failure();
    if let Some(failure) = failure.filter(|failure| failure.code == Code::MALFORMED_RESPONSE) {
        warn(format_args!("{} counts as damaged: {}", path.display(), failure.message));
    }
}

/// If the folder has files with this extension, the others are taken to be notes on them.
fn bodies_in(folder: &Path, extension: &str) -> anyhow::Result<Vec<PathBuf>> {
    let mut paths = entries(folder)?;
    let is_hidden = |path: &Path| {
        path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
    };
    paths.retain(|path| path.is_file() && !is_hidden(path));
    if paths.iter().any(|path| has_extension(path, extension)) {
        paths.retain(|path| has_extension(path, extension));
    }
    ensure!(!paths.is_empty(), "holds no file to use as a body");
    Ok(paths)
}

fn has_extension(path: &Path, wanted: &str) -> bool {
    path.extension().is_some_and(|extension| extension == wanted)
}

fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_built_in_stream_has_what_real_servers_always_send() {
        let mut lacks = Vec::new();
        for (format, dialect) in
            Format::ALL.iter().filter_map(|&it| Some((it, Dialect::of(it).ok()?)))
        {
            for Original { name, body, .. } in built_in(format).unwrap() {
                lacks.extend(
                    shape::lack(&body, dialect).map(|lack| format!("{format}/{name}: {lack}")),
                );
            }
        }
        assert_eq!(lacks, [""; 0]);
    }

    #[test]
    fn a_stream_that_sdks_would_skip_is_told() {
        let rows = [
            (Format::OpenAiChat, r#"data: {"id":"c","choices":[]}"#, "/object"),
            (Format::Anthropic, r#"data: {"type":"message_start"}"#, "`event:` line"),
            (Format::Anthropic, "event: ping\ndata: {\"type\":\"ping\"}", "first event"),
        ];
        for (format, body, wanted) in rows {
            let dialect = Dialect::of(format).unwrap();
            let lack = shape::lack(&Body::parse(body.as_bytes(), dialect.framing), dialect);
            assert!(lack.unwrap().contains(wanted), "{body}");
        }
    }
}
