//! Labelled provider streams: `DIALECT/NAME.sse` or `NAME.body` beside `NAME.expected.json`.

use std::path::{Path, PathBuf};
use std::{env, fs};

use chunkfold::Format;
use serde_json::Value;

/// Those that can be written too.
pub const DIALECTS: [Format; 4] =
    [Format::OpenAiChat, Format::Anthropic, Format::OpenAiResponses, Format::Gemini];

pub const SOURCES_ONLY: [Format; 5] = [
    Format::BedrockConverse,
    Format::BedrockAnthropic,
    Format::GeminiInteractions,
    Format::Ollama,
    Format::Cohere,
];

pub struct Case {
    pub name: String,
    pub format: Format,
    pub body: Vec<u8>,
    pub label: Value,
}

pub fn data(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data").join(name)
}

pub fn quirks() -> Vec<Case> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("cli/streams");
    load(&folder, &DIALECTS).into_iter().chain(load(&folder, &SOURCES_ONLY)).collect()
}

pub fn recorded() -> Vec<Case> {
    let shared = env::var_os("CHUNKFOLD_SHARED").expect("CHUNKFOLD_SHARED names the shared folder");
    let load = |folder, formats| load(&Path::new(&shared).join(folder), formats);
    load("data/recorded", &DIALECTS)
        .into_iter()
        .chain(load("data/recorded-native", &SOURCES_ONLY))
        .collect()
}

fn load(folder: &Path, formats: &[Format]) -> Vec<Case> {
    let mut cases = Vec::new();
    for &format in formats {
        for entry in fs::read_dir(folder.join(format.as_str())).unwrap() {
            let path = entry.unwrap().path();
            // The plain streams that the fuzzer starts from have no label.
            let is_plain = path.file_name().unwrap().to_str().unwrap().starts_with("plain-");
            if path.extension().is_some_and(|extension| extension == "sse" || extension == "body")
                && (!is_plain || path.with_extension("expected.json").exists())
            {
                let label = fs::read(path.with_extension("expected.json")).unwrap();
                cases.push(Case {
                    name: format!("{format}/{}", path.file_stem().unwrap().display()),
                    format,
                    body: fs::read(&path).unwrap(),
                    label: serde_json::from_slice(&label).unwrap(),
                });
            }
        }
    }
    assert!(cases.len() > 50, "{} is short of streams", folder.display());
    cases.sort_by(|a, b| a.name.cmp(&b.name));
    cases
}

/// Makes two tests of each check: one on the quirks, and one on the recorded streams.
macro_rules! on_every_stream {
    ($($check:ident),* $(,)?) => {$(
        mod $check {
            #[test]
            fn on_the_quirks() {
                crate::corpus::quirks().iter().for_each(super::$check);
            }

            #[test]
            #[ignore = "needs CHUNKFOLD_SHARED"]
            fn on_the_recorded_streams() {
                crate::corpus::recorded().iter().for_each(super::$check);
            }
        }
    )*};
}
pub(crate) use on_every_stream;
