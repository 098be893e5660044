//! The formats, as one table: at each place, the rows that may come next. The first that fits wins.

use crate::block::Kind;
use crate::markup::Markup;

const HERMES: Markup = Markup::HERMES;
const QWEN: Markup = Markup::QWEN_XML;
const DSML: Markup = Markup::DSML;
const GLM: Markup = Markup::GLM;
const KIMI: Markup = Markup::KIMI;
const MINIMAX: Markup = Markup::MINIMAX;
const HARMONY: Markup = Markup::HARMONY;
const THINK: Markup = Markup::THINK.with(Markup::THINK_OPEN);
/// The formats whose calls stand among the text.
const INLINE: Markup = HERMES.with(QWEN).with(DSML).with(GLM).with(KIMI).with(MINIMAX);
/// The formats that have calls.
pub(crate) const CALLS: Markup = INLINE.with(HARMONY);
const ANY: Markup = CALLS.with(THINK);

/// What stands between a row's two tags.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Token {
    Nothing,
    /// Nothing, before a `{`.
    BeforeBrace,
    /// Nothing, after a line end.
    LineStart,
    Name,
    /// `functions.NAME:N`.
    KimiId,
    /// Some text on one line.
    Key,
    /// All up to the closing tag.
    Bare,
    /// One valid JSON value, in whose strings a tag is data.
    Json,
    Object,
    /// An object of a name and arguments.
    Envelope,
    /// All up to one of [`MESSAGE_ENDS`] or the end of the reply. In JSON, strings hide those.
    Message {
        is_json: bool,
    },
}

/// What a token is to its call.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Part {
    Name,
    KimiId,
    Envelope,
    Arguments,
    Key,
    String,
    Json,
    /// A string, or the JSON of another value.
    Untyped,
    /// The same, on lines of its own and in Python's spelling.
    UntypedLines,
    /// The name and the input of a tool that is no function.
    BuiltIn,
    Input,
}

/// What a row does, beside leading on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Effect {
    /// It is held until the call is whole.
    Hold,
    /// The same, for a call that lacks its wrapper's opener.
    HoldUnwrapped,
    /// All that is held is layout.
    Drop,
    /// The same, and the reasoning ends.
    EndThought,
    /// What is held is read again at the next place.
    Rewind,
    /// What is held is one call.
    Call,
    /// It stays in the text, and says whether what follows may be reasoning.
    Mention {
        thinks: bool,
    },
    /// A harmony header names the channel of reasoning, or a recipient.
    Analysis,
    Recipient {
        is_function: bool,
    },
    /// The header ends, and says where to go on.
    Message,
    /// The answer begins, though the reasoning has left a backtick open.
    Answer,
}

pub(super) struct Row {
    pub(super) formats: Markup,
    pub(super) open: &'static str,
    pub(super) token: Token,
    pub(super) close: &'static str,
    pub(super) part: Option<Part>,
    pub(super) effect: Effect,
    pub(super) to: Place,
}

const fn tag(open: &'static str, to: Place) -> Row {
    let (token, effect) = (Token::Nothing, Effect::Hold);
    Row { formats: ANY, open, token, close: "", part: None, effect, to }
}

const fn part(open: &'static str, token: Token, close: &'static str, part: Part, to: Place) -> Row {
    Row { token, close, part: Some(part), ..tag(open, to) }
}

const fn otherwise(to: Place) -> Row {
    tag("", to).does(Effect::Rewind)
}

impl Row {
    const fn of(self, formats: Markup) -> Self {
        Self { formats, ..self }
    }

    const fn does(self, effect: Effect) -> Self {
        Self { effect, ..self }
    }
}

/// Which tags of some prose a fence or backticks make text.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Quoted {
    None,
    Openers,
    /// Only if the quotation is closed, as it would otherwise swallow the rest of the reply.
    Closers,
}

/// What the text at a place is. White space before a row is layout, but in prose and in a value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Holds {
    Prose(Kind, Quoted),
    /// Nothing but white space is held.
    Gap,
    /// What is held may still be a mention of a tag, so the reply can end here.
    Opening,
    /// As `Call`, but as `Opening` where the call has no wrapper.
    Edge,
    /// The reply is cut if it ends here.
    Call,
    Value,
}

macro_rules! places {
    ($($place:ident: $holds:expr, $($shared:ident)? [$($row:expr),* $(,)?];)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(super) enum Place {
            $($place,)*
        }

        impl Place {
            pub(super) const ALL: &'static [Self] = &[$(Self::$place,)*];

            pub(super) fn holds(self) -> Holds {
                match self {
                    $(Self::$place => $holds,)*
                }
            }

            /// The rows that it shares with other places, then its own.
            pub(super) fn rows(self) -> impl Iterator<Item = &'static Row> {
                let lists: &[&[Row]] = match self {
                    $(Self::$place => const { &[$($shared,)? &[$($row),*]] },)*
                };
                lists.iter().copied().flatten()
            }
        }
    };
}

use Effect::{Call, Drop, EndThought, Mention, Recipient};
use Place::*;

pub(super) const MESSAGE_ENDS: [&str; 3] = [END, CALL, RETURN];
const END: &str = "<|end|>";
const CALL: &str = "<|call|>";
const RETURN: &str = "<|return|>";

const OPENERS: &[Row] = &[
    part("<tool_call>", Token::Name, "", Part::Name, GlmNamed).of(GLM),
    tag("<tool_call>", Wrapper).of(HERMES.with(QWEN).with(GLM)),
    part("<function=", Token::Name, ">", Part::Name, QwenNamed)
        .of(QWEN)
        .does(Effect::HoldUnwrapped),
    tag("<｜DSML｜tool_calls>", DsmlSection).of(DSML),
    tag("<｜DSML｜function_calls>", DsmlSection).of(DSML),
    tag("<|tool_calls_section_begin|>", KimiSection).of(KIMI),
    tag("<minimax:tool_call>", MinimaxSection).of(MINIMAX),
    tag("<|start|>assistant", Header).of(HARMONY),
];
const QWEN_BODY: &[Row] = &[tag("<parameter=", QwenKey), tag("</function>", QwenEnd)];
const GLM_BODY: &[Row] = &[tag("<arg_key>", GlmKey), tag("</tool_call>", Gap).does(Call)];
const DSML_CALL: &[Row] = &[tag("<｜DSML｜invoke name=\"", DsmlName)];
const KIMI_CALL: &[Row] = &[tag("<|tool_call_begin|>", KimiId)];
const MINIMAX_CALL: &[Row] = &[tag("<invoke name=\"", MinimaxName)];
const fn function(to: Place) -> Row {
    part("to=functions.", Token::Name, "", Part::Name, to).does(Recipient { is_function: true })
}
const fn built_in(to: Place) -> Row {
    part("to=", Token::Name, "", Part::BuiltIn, to).does(Recipient { is_function: false })
}

places! {
    Start: Holds::Gap, [
        tag("<think>", ThinkGap).of(THINK).does(Drop),
        // Reasoning that the host has not asked for stays in the text, and still makes no call.
        tag("<think>", Aside).of(INLINE).does(Mention { thinks: true }),
        otherwise(ThinkGap).of(Markup::THINK_OPEN),
        otherwise(Gap),
    ];
    ThinkGap: Holds::Gap, [tag("</think>", Gap).does(EndThought), otherwise(Thinking)];
    Thinking: Holds::Prose(Kind::Reasoning, Quoted::None), [tag("</think>", Gap).does(EndThought)];
    Aside: Holds::Prose(Kind::Text, Quoted::None), [
        tag("</think>", Prose).does(Mention { thinks: false }),
    ];
    Gap: Holds::Gap, OPENERS [
        tag("<|channel|>", Channel).of(HARMONY),
        function(Header).of(HARMONY),
        built_in(Header).of(HARMONY),
        tag("</think>", Prose).of(INLINE).does(Mention { thinks: false }),
        otherwise(Prose),
    ];
    Prose: Holds::Prose(Kind::Text, Quoted::Openers), OPENERS [
        tag("<think>", Prose).of(INLINE).does(Mention { thinks: true }),
        tag("</think>", Prose).of(INLINE).does(Mention { thinks: false }),
    ];

    Wrapper: Holds::Opening, [
        Row { token: Token::BeforeBrace, ..tag("", HermesBody).of(HERMES) },
        part("<function=", Token::Name, ">", Part::Name, QwenNamed).of(QWEN),
        part("", Token::Name, "", Part::Name, GlmSpaced).of(GLM),
    ];
    HermesBody: Holds::Call, [
        part("", Token::Envelope, "</tool_call>", Part::Envelope, Gap).does(Call),
    ];

    QwenNamed: Holds::Edge, QWEN_BODY [];
    QwenBody: Holds::Call, QWEN_BODY [];
    QwenKey: Holds::Value, [part("", Token::Key, ">", Part::Key, QwenValue)];
    QwenValue: Holds::Value, [part("", Token::Bare, "</parameter>", Part::UntypedLines, QwenBody)];
    QwenEnd: Holds::Edge, [tag("</tool_call>", Gap).does(Call)];

    GlmNamed: Holds::Opening, GLM_BODY [];
    // "<tool_call> and </tool_call>" calls no tool named `and`.
    GlmSpaced: Holds::Opening, [
        tag("<arg_key>", GlmKey),
        Row { token: Token::LineStart, close: "</tool_call>", ..tag("", Gap).does(Call) },
    ];
    GlmBody: Holds::Call, GLM_BODY [];
    GlmKey: Holds::Value, [part("", Token::Key, "</arg_key>", Part::Key, GlmPair)];
    GlmPair: Holds::Call, [part("<arg_value>", Token::Bare, "</arg_value>", Part::Untyped, GlmBody)];

    DsmlSection: Holds::Opening, DSML_CALL [];
    DsmlGap: Holds::Gap, DSML_CALL [
        tag("</｜DSML｜tool_calls>", Gap).does(Drop),
        tag("</｜DSML｜function_calls>", Gap).does(Drop),
    ];
    DsmlName: Holds::Value, [part("", Token::Name, "\">", Part::Name, DsmlBody)];
    DsmlBody: Holds::Call, [
        part("<｜DSML｜parameter name=\"", Token::Key, "\"", Part::Key, DsmlValue),
        tag("</｜DSML｜invoke>", DsmlGap).does(Call),
    ];
    DsmlValue: Holds::Call, [
        part("string=\"true\">", Token::Bare, "</｜DSML｜parameter>", Part::String, DsmlBody),
        part("string=\"false\">", Token::Json, "</｜DSML｜parameter>", Part::Json, DsmlBody),
    ];

    KimiSection: Holds::Opening, KIMI_CALL [];
    KimiGap: Holds::Gap, KIMI_CALL [tag("<|tool_calls_section_end|>", Gap).does(Drop)];
    KimiId: Holds::Call, [part("", Token::KimiId, "", Part::KimiId, KimiBody)];
    KimiBody: Holds::Call, [
        part(
            "<|tool_call_argument_begin|>",
            Token::Object,
            "<|tool_call_end|>",
            Part::Arguments,
            KimiGap,
        )
        .does(Call),
    ];

    MinimaxSection: Holds::Opening, MINIMAX_CALL [];
    MinimaxGap: Holds::Gap, MINIMAX_CALL [tag("</minimax:tool_call>", Gap).does(Drop)];
    MinimaxName: Holds::Value, [part("", Token::Name, "\">", Part::Name, MinimaxBody)];
    MinimaxBody: Holds::Call, [
        part("<parameter name=\"", Token::Key, "\">", Part::Key, MinimaxValue),
        tag("</invoke>", MinimaxGap).does(Call),
    ];
    MinimaxValue: Holds::Value, [part("", Token::Bare, "</parameter>", Part::Untyped, MinimaxBody)];

    Header: Holds::Opening, [tag("<|channel|>", Channel), function(Header), built_in(Header)];
    Channel: Holds::Opening, [
        tag("analysis", HeaderEnd).does(Effect::Analysis),
        tag("commentary", HeaderEnd),
        tag("final", HeaderEnd),
    ];
    HeaderEnd: Holds::Opening, [
        tag("<|message|>", Said).does(Effect::Message),
        function(HeaderEnd),
        built_in(HeaderEnd),
        tag("<|constrain|>", ContentType),
        tag("json", HeaderEnd),
        tag("code", HeaderEnd),
    ];
    ContentType: Holds::Opening, [Row { token: Token::Name, ..tag("", HeaderEnd) }];
    Said: Holds::Prose(Kind::Text, Quoted::Closers), [
        tag(END, Gap).does(Drop),
        tag(CALL, Gap).does(Drop),
        tag(RETURN, Gap).does(Drop),
    ];
    Analysis: Holds::Prose(Kind::Reasoning, Quoted::Closers), [
        tag("<|end|><|start|>assistant<|channel|>final<|message|>", Said).does(Effect::Answer),
        tag(END, Gap).does(EndThought),
        tag(CALL, Gap).does(EndThought),
        tag(RETURN, Gap).does(EndThought),
    ];
    Arguments: Holds::Value, [
        part("", Token::Message { is_json: true }, "", Part::Arguments, Gap).does(Call),
    ];
    Input: Holds::Value, [
        part("", Token::Message { is_json: false }, "", Part::Input, Gap).does(Call),
    ];
}
