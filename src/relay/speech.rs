//! Writes the relay's own words between the body's events: a keep-alive, or the error.

use super::gate::Gate;
use super::state::{Framing, Speech};
use crate::json::writer::{Writer, emit};
use crate::storage::{Buffer, Storage};
use crate::wire::spelling::{Class, Counters, Fault, KeepAlive, Raw, Scene, Text};

impl<S: Storage, B: Buffer, H: Buffer> Gate<'_, S, B, H> {
    /// Writes as much as fits of the present speech. `out` then begins after that.
    #[cold]
    #[inline(never)]
    pub(super) fn speak(&mut self, out: &mut &mut [u8]) {
        let (state, decoder) = (&mut *self.state, self.stream.decoder());
        // An error that follows nothing is an event, as the client asked for a stream.
        let framing = match state.speech {
            Some(Speech::Error) if state.sequence.is_none() => Framing::Events,
            _ => state.framing,
        };
        let is_bare = matches!(framing, Framing::Lines | Framing::Array);
        let relaying = &self.onward.relaying;
        let mut writer = Writer::new(&mut state.cursor, out);
        let step = match (state.speech, self.stream.outcome().failure()) {
            (Some(Speech::KeepAlive), _) => writer.step(&[], |out| match relaying.keep_alive {
                KeepAlive::Anywhere(text) => emit!(out, text),
                _ if is_bare => emit!(out, "\n"),
                KeepAlive::Event(event) => emit!(out, self.backlog.blank_line(), event),
                #[cfg(feature = "aws-frames")]
                KeepAlive::Frame => crate::wire::frame::aws::write::keep_alive(out),
            }),
            (Some(Speech::Error), Some(failure)) => writer.step(&[], |out| {
                let [id, model] = [decoder.id(), decoder.model()].map(|text| {
                    text.and_then(|it| Text(it.as_bytes()).given()).unwrap_or(Scene::NAMELESS)
                });
                let is_whole = state.is_whole || is_bare;
                let scene =
                    Scene { id, model, created: 0, usage: &None, is_whole, is_native: true };
                let fault = Fault {
                    class: Class::of(failure.code),
                    message: Text(failure.message.as_bytes()),
                    own: decoder.provider_error().unwrap_or([&[]; 3]).map(Raw),
                };
                let (has_begun, sequence) = (state.sequence.is_some(), state.sequence.unwrap_or(0));
                let mut counters = Counters { has_begun, sequence, ..Counters::START };
                let [before, after] = match framing {
                    Framing::Array => [",\n", "]\n"],
                    Framing::Lines => [self.backlog.line_end(), ""],
                    // Nothing may stand before a frame, nor a blank line among JSON Lines.
                    _ if !matches!(relaying.keep_alive, KeepAlive::Event(_)) => ["", ""],
                    _ => [self.backlog.blank_line(), ""],
                };
                emit!(out, before);
                (relaying.error)(&fault, &scene, &mut counters, out);
                emit!(out, after);
            }),
            _ => Some(()),
        };
        let written = writer.written(step.is_some());
        *out = core::mem::take(out).get_mut(written.len..).unwrap_or_default();
        if step.is_some() {
            self.backlog.note_interjection();
            state.speech = (!written.is_done).then_some(Speech::Spilt);
        }
    }
}
