//! Keeps the table of codes in `docs/failures.md` true.

use chunkfold::{Code, Failure, RetryPolicy};

fn rows() -> impl Iterator<Item = Vec<&'static str>> {
    let lines = include_str!("../../docs/failures.md").lines();
    let table = lines.skip_while(|line| !line.starts_with("| Code |")).skip(2);
    table
        .take_while(|line| line.starts_with('|'))
        .map(|line| line.split('|').skip(1).map(|cell| cell.trim_matches([' ', '`'])).collect())
}

#[test]
fn the_table_has_a_row_for_each_constant() {
    let definitions = include_str!("../../src/failure/code.rs").lines();
    let constants = definitions.filter_map(|line| line.trim().split_once(" = \""));
    let mut wanted: Vec<_> = constants.map(|(name, _)| name).collect();
    wanted.push("HTTP_<status>");
    assert_eq!(rows().map(|row| row[0]).collect::<Vec<_>>(), wanted);
}

#[test]
fn the_table_says_what_the_presets_retry() {
    for row in rows() {
        let failure = Failure::unchecked(Code::new(row[0]), "no");
        let presets = [RetryPolicy::DEFAULT, RetryPolicy::PATIENT];
        let wanted = match presets.map(|policy| policy.delay_ms(&failure, 0, 0).is_some()) {
            [true, true] => "yes",
            [false, true] => "patient",
            [false, false] => "no",
            [true, false] => "default",
        };
        assert_eq!(row[2], wanted, "{}", row[0]);
    }
}
