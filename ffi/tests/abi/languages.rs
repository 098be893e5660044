//! The table of what each language offers has no gap, and names only what exists.

use std::collections::HashSet;
use std::fs;
use std::path::Path;

use crate::support::root;

/// Each column's source, and the prefix that the table leaves out.
const COLUMNS: [(&str, &str); 5] = [
    ("src", ""),
    ("include/chunkfold.h", "chunkfold_"),
    ("include/chunkfold.hpp", ""),
    ("ffi/go", ""),
    ("ffi/js/src", ""),
];

fn words_in(path: &Path) -> HashSet<String> {
    if path.is_dir() {
        return fs::read_dir(path).unwrap().flat_map(|it| words_in(&it.unwrap().path())).collect();
    }
    let text = fs::read_to_string(path).unwrap_or_default();
    let code = text.lines().filter(|line| !line.trim_start().starts_with(['/', '*']));
    let words = code.flat_map(|line| line.split(|it: char| !it.is_alphanumeric() && it != '_'));
    words.map(String::from).collect()
}

#[test]
fn every_cell_names_something_in_its_language() {
    let page = fs::read_to_string(root().join("docs/languages.md")).unwrap();
    let rows: Vec<_> =
        page.lines().filter(|line| line.starts_with("| ") && !line.starts_with("| To ")).collect();
    assert!(rows.len() > 30);
    for (column, (source, prefix)) in COLUMNS.into_iter().enumerate() {
        let words = words_in(&root().join(source));
        for row in &rows {
            let cell = row.split('|').nth(column + 2).unwrap();
            assert!(cell.contains('`'), "{source} has a gap: {row}");
            for name in cell.split('`').skip(1).step_by(2).flat_map(|name| name.split('.')) {
                assert!(words.contains(&format!("{prefix}{name}")), "{source} lacks {name}");
            }
        }
    }
}
