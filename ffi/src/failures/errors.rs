//! A host's errors as an array of nodes: rendered for people, and normalised for programs.

use core::ffi::c_char;
use core::fmt;
use core::mem::MaybeUninit;

use chunkfold::{Code, ErrorNode, Failure, Finish, normalize, normalize_turn, render_chain};

use crate::args::{Args, with_args};
use crate::growable::{Growable, size_through};
use crate::status::*;
use crate::types::*;

/// One error. A chain is an array of these, the outermost first, which point to each other by
/// position. They may share a cause, or form a cycle. Any position outside the array gives
/// `CHUNKFOLD_ERR_RANGE`, as does an empty array.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct chunkfold_error_node {
    /// `sizeof` this struct.
    pub size: usize,
    /// Whether the host itself gave the error its code. Only then is `code` trusted alone.
    pub own: u8,
    /// Whether getting the error's message failed.
    pub unrenderable: u8,
    /// Whether `cause` is set.
    pub has_cause: u8,
    /// The error's kind, such as `TimeoutError`. It is shown where the message is empty.
    pub name: chunkfold_str,
    /// The message, without the cause. What is not UTF-8 in it is shown as U+FFFD.
    pub message: chunkfold_str,
    /// The code that the error claims; empty if none.
    pub code: chunkfold_str,
    /// The failure that the error claims to carry; NULL if none.
    pub failure: *const chunkfold_failure,
    /// The position of the error that led to this one.
    pub cause: usize,
    /// The positions of an aggregate's members.
    pub members: *const usize,
    /// How many members there are.
    pub member_count: usize,
}

// SAFETY: it starts with its size, and holds only numbers and raw pointers.
unsafe impl Growable for chunkfold_error_node {
    const FIRST_SIZE: usize = size_through!(member_count);
}

/// An array of nodes, all of whose pointers and positions are good.
pub(super) struct Chain {
    args: Args,
    nodes: *const chunkfold_error_node,
}

impl Chain {
    pub(super) fn check(
        args: Args,
        nodes: *const chunkfold_error_node,
        count: usize,
    ) -> Result<Self> {
        // The whole array is measured before any node but the first is read.
        require(count > 0, CHUNKFOLD_ERR_RANGE)?;
        let len = args.read(nodes)?.size.saturating_mul(count);
        args.slice(nodes.cast::<MaybeUninit<u8>>(), len)?;
        for position in 0..count {
            let node = args.read_at(nodes, position)?;
            args.bytes(node.message).and(args.text(node.name)).and(args.text(node.code))?;
            args.read_optional(node.failure)?.map(|failure| failure.get(&args)).transpose()?;
            let members = args.slice(node.members, node.member_count)?.iter().copied();
            let mut positions = members.chain((node.has_cause != 0).then_some(node.cause));
            require(positions.all(|position| position < count), CHUNKFOLD_ERR_RANGE)?;
        }
        Ok(Self { args, nodes })
    }

    pub(super) fn outermost(&self) -> At<'_> {
        At { chain: self, position: 0 }
    }
}

#[derive(Clone, Copy)]
pub(super) struct At<'a> {
    chain: &'a Chain,
    position: usize,
}

impl At<'_> {
    fn node(self) -> chunkfold_error_node {
        let node = self.chain.args.read_at(self.chain.nodes, self.position);
        debug_assert!(node.is_ok(), "the chain was checked");
        node.unwrap_or(chunkfold_error_node { unrenderable: 1, ..Growable::BLANK })
    }
}

impl<'a> ErrorNode<'a> for At<'a> {
    fn name(self) -> &'a str {
        self.chain.args.text(self.node().name).unwrap_or_default()
    }

    fn write_message(self, out: &mut dyn fmt::Write) -> fmt::Result {
        let message = self.chain.args.bytes(self.node().message).ok();
        let message = message.filter(|_| self.node().unrenderable == 0).ok_or(fmt::Error)?;
        message.utf8_chunks().try_for_each(|run| {
            out.write_str(run.valid())?;
            out.write_str(if run.invalid().is_empty() { "" } else { "\u{fffd}" })
        })
    }

    fn is_same(self, other: Self) -> bool {
        self.position == other.position
    }

    fn is_own(self) -> bool {
        self.node().own != 0
    }

    fn code(self) -> Option<Code<'a>> {
        self.chain.args.optional_text(self.node().code).ok()?.map(Code::new)
    }

    fn failure(self) -> Option<Failure<'a>> {
        self.chain.args.read(self.node().failure).ok()?.get(&self.chain.args).ok()
    }

    fn cause(self) -> Option<Self> {
        let node = self.node();
        (node.has_cause != 0).then_some(Self { position: node.cause, ..self })
    }

    fn member(self, position: usize) -> Option<Self> {
        let node = self.node();
        let members = self.chain.args.slice(node.members, node.member_count).ok()?;
        Some(Self { position: *members.get(position)?, ..self })
    }
}

/// Renders a chain for people as `outer: cause: root`, into the caller's buffer. `<cut>` stands for
/// what does not fit, or lies more than 64 errors deep.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chunkfold_render_chain(
    nodes: *const chunkfold_error_node,
    count: usize,
    buffer: *mut c_char,
    capacity: usize,
    len: *mut usize,
) -> chunkfold_status {
    // SAFETY: the header's conventions.
    unsafe {
        with_args(|mut args| {
            let (buffer, len) = (args.buffer(buffer, capacity)?, args.out(len)?);
            let chain = Chain::check(args, nodes, count)?;
            len.put(render_chain(chain.outermost(), buffer.open()).len());
            Ok(())
        })
    }
}

unsafe fn give_finish(
    (nodes, count): (*const chunkfold_error_node, usize),
    (buffer, capacity): (*mut c_char, usize),
    (finish_kind, failure): (*mut chunkfold_str, *mut chunkfold_failure),
    make: impl for<'a> FnOnce(At<'a>, &'a mut [u8]) -> Finish<'a>,
) -> chunkfold_status {
    // SAFETY: passed on to the caller.
    unsafe {
        with_args(|mut args| {
            let buffer = args.buffer(buffer, capacity)?;
            let (kind, failure) = (args.out(finish_kind)?, args.out_struct(failure)?);
            let chain = Chain::check(args, nodes, count)?;
            let finish = make(chain.outermost(), buffer.open());
            kind.put(finish.kind.as_str().into());
            failure.put(finish.failure.into());
            Ok(())
        })
    }
}

/// Turns a chain's outermost error into the arguments of `chunkfold_stream_push_finish`.
///
/// A failure that the error carries is believed only if it is valid and has the error's `code`.
/// Otherwise the message is written to `buffer`, cut to fit, and the code is `UNKNOWN` unless the
/// error is `own`. The kind is `aborted` if the host `cancelled` or the code is `ABORTED`, and else
/// `error`. The views last as long as the buffer and the nodes' text.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chunkfold_normalize(
    nodes: *const chunkfold_error_node,
    count: usize,
    cancelled: u8,
    buffer: *mut c_char,
    capacity: usize,
    finish_kind: *mut chunkfold_str,
    failure: *mut chunkfold_failure,
) -> chunkfold_status {
    // SAFETY: the header's conventions.
    unsafe {
        give_finish((nodes, count), (buffer, capacity), (finish_kind, failure), |error, buffer| {
            normalize(error, cancelled != 0, buffer)
        })
    }
}

/// As `chunkfold_normalize`, for an error that ended a whole turn: under the code `UNKNOWN`, the
/// message is the rendered chain. The views last as long as the buffer and the nodes' text.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chunkfold_normalize_turn(
    nodes: *const chunkfold_error_node,
    count: usize,
    cancelled: u8,
    buffer: *mut c_char,
    capacity: usize,
    finish_kind: *mut chunkfold_str,
    failure: *mut chunkfold_failure,
) -> chunkfold_status {
    // SAFETY: the header's conventions.
    unsafe {
        give_finish((nodes, count), (buffer, capacity), (finish_kind, failure), |error, buffer| {
            normalize_turn(error, cancelled != 0, buffer)
        })
    }
}
