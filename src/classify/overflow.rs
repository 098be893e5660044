//! The wordings of a context overflow, and of the limits that sound like one.
//!
//! The checker needs this table alone, so it stays apart from the others, and small.

use super::clue::{Clue, Clues};
use super::phrases::phrases;

phrases! {
    words {
        Request = "request|requests|input|prompt|message|messages";
        Prompt = "input|inputs|prompt|prompts|messages|conversation|history|total|context|\
                  输入|提示词|对话|上下文";
        Context = "context";
        Window = "context length|context window|context size|context limit|n ctx|model len*|\
                  sequence length|seq len*|上下文";
        Model = "model";
        Tokens = "token|tokens";
        Length = "length|长度";
        Max = "max|maximum|最大";
        Cap = "limit*|quota*|cap|allowance|allocation|budget|credits|usage|限|额";
        Exceeds = "exceed*|overflow*|larger than|longer than|greater than|more than|over the|\
                   above the|beyond|surpass*|not fit|n t fit|cannot fit|超过|超出|超限";
        Reached = "reached|full|too small|out of room|is only";
        MustBe = "must be|should be|must have less|must have at most";
        TooLong = "too long|too large|too big|too many tokens|过长|太长|超长";
        For = "for";
        Reduce = "reduce|shorten";
        Possible = "too many tokens";
        Certain = "exceed context";
        Likely = "too many total text|ran out of context|context shift|truncate prompt";
        AtMost = "at most|only support*";
        SizeOf = "tokens in|length of|size of";
        MaxTokens = "max tokens";
        // What else can be too large, or too small.
        OfOutput = "max|new|output|completion|budget|thinking|reasoning";
        Output = "tokens you requested|output length|输出";
        Part = "image*|file|audio|video|pdf|name|id|key|description|schema|url|图片|文件";
        Bytes = "bytes|mb|kb";
        Other = "string too long|array too long|deadline|time limit|be at least|than 0";
        Throttled = "rate limit*|throttl*|too many requests|please wait|quota";
        Per = "per|by|every|each|calls|requests";
        Minute = "minute*|hour|hours";
        Day = "day|week|month|24 h*|86400";
        Daily = "daily|weekly|monthly";
        ShortWindow = "per min|requests min|req min|per 60|hourly|tpm|rpm|itpm|otpm|\
                       requests per sec*|tokens per sec*|calls per sec*|qpm|\
                       qps|rps|每分钟|每秒|每小时";
        LongWindow = "tpd|rpd|for today|for the day|this month|for the month|\
                      每日|每天|每周|每月|今日|当日|本月";
    }
    derived {
        RequestExceeds, RequestTooLong, RequestTooLongFor, PromptExceeds, PromptSize, TokenLimit,
        PartTooLarge
    }
    instead {
        OfOutput, 1, Tokens => Output;
    }
    rules {
        Per, 4, Minute => ShortWindow;
        Per, 1, Day => LongWindow;
        Daily, 24, Cap => LongWindow;
        Daily, 8, Tokens => LongWindow;
        Cap, 16, Daily => LongWindow;

        // The context is named.
        Request, 44, Exceeds => RequestExceeds;
        RequestExceeds, 54, Context => Certain;
        Request, 6, TooLong => RequestTooLong;
        RequestTooLong, 1, For => RequestTooLongFor;
        RequestTooLongFor, 16, Context => Certain;
        RequestTooLongFor, 12, Model => Certain;
        Max, 11, Window => Certain;
        Window, 10, Exceeds => Certain;
        Window, 24, Exceeds => Likely;
        Window, 12, Reached => Likely;
        Exceeds, 16, Context => Possible;
        Exceeds, 40, Window => Possible;
        Reached, 24, Window => Possible;
        TooLong, 40, Window => Possible;

        // The size of the prompt is at fault.
        Prompt, 18, Tokens => PromptSize;
        Prompt, 1, Length => PromptSize;
        SizeOf, 6, Prompt => PromptSize;
        PromptSize, 32, Window => Possible;
        PromptSize, 48, Exceeds => Likely;
        PromptSize, 32, MustBe => Likely;
        PromptSize, 24, TooLong => Likely;
        Max, 24, PromptSize => Likely;
        Exceeds, 32, PromptSize => Likely;
        Reduce, 24, PromptSize => Likely;
        Reduce, 6, Prompt => Possible;
        Prompt, 12, TooLong => Likely;
        TooLong, 8, Prompt => Likely;
        Prompt, 24, Exceeds => PromptExceeds;
        Prompt, 2, MustBe => PromptExceeds;
        PromptExceeds, 32, Length => Possible;
        PromptExceeds, 40, Tokens => Possible;
        PromptExceeds, 40, Window => Likely;
        RequestExceeds, 5, MaxTokens => Likely;

        // Some count of tokens is.
        Tokens, 1, Cap => TokenLimit;
        Max, 20, Tokens => TokenLimit;
        Exceeds, 40, TokenLimit => Possible;
        TokenLimit, 12, Exceeds => Possible;
        TokenLimit, 12, Reached => Possible;
        Tokens, 20, Exceeds => Possible;
        Tokens, 24, AtMost => Possible;

        // Something else is.
        Part, 24, Exceeds => PartTooLarge;
        Part, 16, TooLong => PartTooLarge;
        Part, 16, MustBe => PartTooLarge;
        Exceeds, 48, Bytes => PartTooLarge;
    }
}

pub(super) fn clues(text: &str) -> Clues {
    use Term::*;
    let found = PHRASES.find(text);
    let has = |term: Term| found & term.bit() != 0;
    let limits = found & (Cap.bit() | Exceeds.bit() | Max.bit() | Request.bit() | Tokens.bit());
    let too_many = has(Likely) || (has(Possible) && !has(Output));
    let something_else = has(Other) || has(Throttled) || (has(PartTooLarge) && !has(Tokens));
    Clues::NONE
        .with(Clue::LongWindow, has(LongWindow) && limits != 0)
        .with(Clue::ShortWindow, has(ShortWindow) && limits != 0)
        .with(Clue::Overflow, has(Certain))
        .with(Clue::TooManyTokens, too_many && !something_else)
}

/// The time windows in a text that is known to name a limit.
pub(super) fn windows(text: &str) -> Clues {
    let found = PHRASES.find(text);
    Clues::NONE
        .with(Clue::LongWindow, found & Term::LongWindow.bit() != 0)
        .with(Clue::ShortWindow, found & Term::ShortWindow.bit() != 0)
}

/// Whether a message says that the request does not fit the model's context.
pub(crate) fn is_context_overflow(message: &str) -> bool {
    let clues = clues(message);
    (clues.has(Clue::Overflow) || clues.has(Clue::TooManyTokens))
        && !(clues.has(Clue::LongWindow) || clues.has(Clue::ShortWindow))
}
