//! Every row of the table of dialects has its name in each other place that must know it.

use std::fs;
use std::path::Path;

use crate::corpus::{DIALECTS, SOURCES_ONLY};

#[test]
fn each_dialect_is_named_in_every_package() {
    assert_eq!([&DIALECTS[..], &SOURCES_ONLY].concat(), chunkfold::Format::ALL[1..]);
    for name in DIALECTS.iter().chain(&SOURCES_ONLY).map(|format| format.as_str()) {
        let snake = name.replace('-', "_");
        let places = [
            ("Cargo.toml".into(), format!("\n{name} = [")),
            ("ffi/Cargo.toml".into(), format!("\n{name} = [\"chunkfold/{name}\"]")),
            (".ci/tools".into(), format!(",{name}")),
            ("include/chunkfold.h".into(), format!("CHUNKFOLD_FORMAT_{} ", snake.to_uppercase())),
            ("include/chunkfold.hpp".into(), format!(" {snake} = CHUNKFOLD_FORMAT_")),
            ("ffi/go/config.go".into(), format!("Format = \"{name}\"")),
            ("ffi/js/src/abi.ts".into(), format!("[\"{name}\", ")),
            ("ffi/js/src/types.ts".into(), format!("\"{name}\"")),
            ("ffi/nginx/config".into(), name.into()),
            ("README.md".into(), format!("(docs/dialects/{name}.md)")),
            ("fuzz/Cargo.toml".into(), format!("\"{snake}\"")),
            (format!("docs/dialects/{name}.md"), name.into()),
        ];
        for (path, wanted) in places {
            let text = fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join(&path));
            assert!(text.unwrap().contains(&wanted), "{path} lacks {wanted:?}");
        }
    }
}
