use crate::console::{root, run_examples};
use crate::support::chunkfold;

#[test]
fn the_page_shows_what_happens() {
    assert!(run_examples("docs/cli.md") > 0);
}

#[test]
fn the_readme_shows_what_happens() {
    run_examples("README.md");
    let readme = std::fs::read_to_string(root().join("README.md")).unwrap();
    let (_, first_try) = readme.split_once("-p chunkfold-cli -- ").unwrap();
    let ran = chunkfold(first_try.lines().next().unwrap(), "");
    assert!(ran.status == 0 && ran.stdout.contains("rejected"), "{ran:?}");
}

#[test]
fn the_manual_names_every_option() {
    let read = |page| std::fs::read_to_string(root().join(page)).unwrap();
    let manual = read("docs/cli.md") + &read("docs/fuzzing-adapters.md");
    for command in ["assemble", "check", "decode", "turn", "translate", "classify", "fuzz"] {
        let help = chunkfold(&format!("{command} --help"), "").stdout;
        let options = help.split([' ', '\n']).filter(|word| word.starts_with("--"));
        for option in options.filter(|&option| option != "--help") {
            assert!(manual.contains(&format!("`{option}")), "{command} {option}");
        }
    }
}
