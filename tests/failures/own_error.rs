//! Our own error type.

use std::error::Error as _;
use std::io;

use chunkfold::{AnyError, Code, Error, ErrorInfo, Failure, Finish, normalize, render_chain};

use crate::chains::on_a_small_stack;

fn rendered(error: &Error<'_>) -> String {
    render_chain(AnyError::from(error), &mut [0; 512]).to_owned()
}

#[test]
fn each_kind_has_its_name_code_and_message_borrowed_or_owned() {
    let own_tool = Error::new(Failure::unchecked(Code::new("FS_NOT_FOUND"), "no such file"));
    let table = [
        (Error::invalid_args(&["a", "b"]), "ToolArgsError INVALID_ARGS invalid arguments: a; b"),
        (Error::invalid_args(&[]), "ToolArgsError INVALID_ARGS invalid arguments"),
        (Error::unknown_tool("ls"), "UnknownToolError UNKNOWN_TOOL unknown tool \"ls\""),
        (own_tool.unwrap().with_name("FsError"), "FsError FS_NOT_FOUND no such file"),
    ];
    let describe = |error: &Error<'_>| {
        let info = ErrorInfo::of(AnyError::from(error)).unwrap();
        format!("{} {} {error}", info.name, info.code)
    };
    for (error, wanted) in table {
        assert_eq!(describe(&error), wanted);
        assert_eq!(describe(&error.into_owned()), wanted);
    }
}

#[test]
fn invalid_arguments_keep_their_list() {
    let error = Error::invalid_args(&["a; b", "c"]).into_owned();
    assert!(error.violations().eq(["a; b", "c"]));
}

#[test]
fn a_bad_failure_is_refused_with_its_field() {
    let refused = Error::new(Failure::unchecked(Code::SERVER, ""));
    assert_eq!(refused.unwrap_err().field(), "message");
}

#[test]
fn a_boxed_error_is_recognised_and_keeps_its_facts() -> Result<(), chunkfold::InvalidField> {
    let message = String::from("slow down");
    let failure = Failure::new(Code::RATE_LIMIT, &message)?.with_status(429)?;
    let failure = failure.with_provider_retry_after_ms(9)?.with_request_id("req_1")?;
    let boxed: Box<dyn std::error::Error + Send + Sync> = Error::new(failure)?.into_owned().into();
    assert_eq!(normalize(AnyError::new(&*boxed), false, &mut []), Finish::error(failure));
    Ok(())
}

#[test]
fn it_is_found_among_foreign_errors() {
    let ours = Error::unknown_tool("ls");
    let wrapped = crate::chains::Newtype(ours);
    assert_eq!(Error::find_in(&wrapped).and_then(Error::tool), Some("ls"));
    assert!(Error::find_in(&io::Error::other("no")).is_none());
    assert!(Error::find_in(&crate::chains::A).is_none());
}

#[test]
fn a_cause_survives_being_owned() {
    let cause = io::Error::other("disk full");
    let error = Error::invalid_args(&[]).with_cause(&cause).into_owned();
    assert_eq!(rendered(&error), "invalid arguments: disk full");
    let error = error.with_owned_cause(cause).into_owned();
    assert!(error.source().unwrap().is::<io::Error>());
}

#[test]
fn a_chain_a_million_deep_is_rendered_shown_and_dropped() {
    on_a_small_stack(|| {
        let link = || Error::new(Failure::unchecked(Code::SERVER, "e")).unwrap();
        let chain = (0..1_000_000).fold(link(), |cause, _| link().with_owned_cause(cause));
        assert_eq!(rendered(&chain), "e: ".repeat(64) + "<cut>");
        assert!(format!("{chain:?}").ends_with("cause: e }"));
    });
}
