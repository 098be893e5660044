//! Fences and backticks.

use serde_json::json;

use crate::write::*;

#[test]
fn a_quoted_call_stays_in_the_text() {
    for format in INLINE {
        for frame in [
            "```\n@\n```",
            "Like so:\r\n```xml\r\n\r\n@\r\n```\r\n",
            "~~~\n```\n@\n~~~",
            "````\n```\n@\n```\n````",
            "```\n```xml\n@\n```",
            "```\ncode ```\n@",
            "```\n    ```\n@",
            "```\n> ```\n@",
            "1. Send:\n   ```\n   @\n   ```",
            "- ```\n\n  @",
            "> ~~~\n> @",
            "```@```",
            "Like so: ```\n\n@\n```",
            "Send `@`.",
            "Send `@",
            "Send `` ` @ ``.",
            "Send `\n@\n`",
            "Send `@\n\n@`",
            "It`s this:\n`@`",
            "<tool_call>\n```\n@\n```",
        ] {
            assert_stays_text(format, &frame.replace('@', &remove(format)));
        }
    }
}

#[test]
fn a_call_after_a_quotation_runs() {
    for format in INLINE {
        for before in [
            "```sh\nls\n```\n",
            "```\nls\n````  \r\n",
            "```\nls\n```",
            "~~~\n`\n~~~\n",
            "> ```\n> ls\n> ```\n",
            "```ls``` ",
            "I use `<tool_call>` here: ",
            "I read `a.txt`",
            "Press the ` key.\n",
            "Press the ` key.\n\n",
            "About ~5, ~~not~~ 6: ",
        ] {
            let got = read(format, &(before.to_owned() + &remove(format)));
            assert_eq!(got, json!(["tool-calls", before, removal()]));
        }
    }
}

#[test]
fn marks_in_a_value_open_nothing() {
    for format in INLINE {
        let code = "`\n```\n";
        let text = call(format, "write", &[("text", code)]) + "\n" + &remove(format);
        assert_eq!(
            read(format, &text),
            json!(["tool-calls", ["write", { "text": code }], removal()])
        );
    }
}
