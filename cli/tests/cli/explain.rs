use chunkfold::Rule;

use crate::support::chunkfold;

#[test]
fn rules_lists_every_rule_with_its_level() {
    let listing = chunkfold("rules", "").stdout;
    let listed = listing.lines().map(|line| Vec::from_iter(line.split_whitespace().take(2)));
    assert!(listed.eq(Rule::ALL.iter().map(|rule| [rule.as_str(), rule.level().as_str()])));
}

#[test]
fn classify_gives_the_code_and_then_the_default_policy() {
    let asking =
        |delay| format!(r#"{{"error":{{"code":429,"details":[{{"retryDelay":"{delay}"}}]}}}}"#);
    let cases = [
        ("--status 503 ''", String::new(), "SERVER", "retries it, first after about 500 ms"),
        ("'insufficient balance'", String::new(), "QUOTA", "does not retry it"),
        ("'-1 is odd'", String::new(), "UNKNOWN", "does not retry it"),
        ("-", asking("3s"), "RATE_LIMIT", "retries it after 3000 ms, as the provider asks"),
        (
            "-",
            asking("26s"),
            "RATE_LIMIT",
            "does not retry it, as the provider asks for a wait of 26000 ms",
        ),
    ];
    for (args, input, code, policy) in cases {
        let ran = chunkfold(&format!("classify {args}"), input);
        assert_eq!((ran.status, ran.stdout), (0, format!("{code}\nthe default policy {policy}\n")));
    }
    assert_eq!(chunkfold("classify --status 42 x", "").status, 2);
}
