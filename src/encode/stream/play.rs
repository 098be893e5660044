//! Writes a queue's pieces step by step, and remembers where the buffer filled.

use core::mem;
use core::ops::Range;

use super::queue::Queue;
use crate::block::Kind;
use crate::failure::Failure;
use crate::json::writer::{Writer, emit};
use crate::storage::Buffer;
use crate::usage::Usage;
use crate::wire::spelling::{
    Class, Counters, End, Ending, Fault, Raw, Scene, Spelling, Step, Text,
};

/// A [`Scene`], with its texts in the hold. It must not change while a step is half written.
#[derive(Clone, Debug)]
pub(crate) struct Setting {
    pub(crate) id: Range<usize>,
    pub(crate) model: Range<usize>,
    pub(crate) created: u64,
    pub(crate) usage: Option<Usage>,
    pub(crate) is_whole: bool,
    pub(crate) is_native: bool,
}

impl Setting {
    pub(crate) const EMPTY: Self =
        Self { id: 0..0, model: 0..0, created: 0, usage: None, is_whole: false, is_native: false };

    #[inline]
    fn scene<'a>(&'a self, hold: &'a [u8]) -> Scene<'a> {
        let text = |range: &Range<usize>| hold.get(range.clone()).map_or(Text::EMPTY, Text);
        Scene {
            id: text(&self.id).given().unwrap_or(Scene::NAMELESS),
            model: text(&self.model).given().unwrap_or(Scene::NAMELESS),
            created: self.created,
            usage: &self.usage,
            is_whole: self.is_whole,
            is_native: self.is_native,
        }
    }
}

/// How the output ends, with the places in the hold of what that repeats.
#[derive(Clone, Debug)]
pub(crate) enum Close {
    Finish(Ending, Range<usize>),
    Error([Range<usize>; 3]),
}

/// The step that is being written.
#[derive(Clone, Copy, Debug)]
enum Task {
    KeepAlive,
    Begin,
    Open,
    /// Up to this length of the text.
    Delta(usize),
    Close,
    Seam(u8),
    List(u8),
    Error,
}

/// What is to be written next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Stage {
    /// The record at `at`, once there is one.
    Between,
    /// More of that record, of whose text this much is written.
    Within {
        sent: usize,
        is_first: bool,
    },
    /// That record, as part of this list.
    Listing(u8),
    Done,
}

#[derive(Clone, Debug)]
pub(crate) struct Player {
    pub(crate) setting: Setting,
    /// The reply has begun, so a stream can.
    pub(crate) may_begin: bool,
    pub(crate) wants_keep_alive: bool,
    /// Set once no more pieces come.
    pub(crate) close: Option<Close>,
    counters: Counters,
    task: Option<Task>,
    stage: Stage,
    /// The place of the present record, from that of the first.
    at: usize,
}

impl Player {
    pub(crate) const START: Self = Self {
        setting: Setting::EMPTY,
        may_begin: false,
        wants_keep_alive: false,
        close: None,
        counters: Counters::START,
        task: None,
        stage: Stage::Between,
        at: 0,
    };

    /// Writes all that is ready, and gives nothing if the buffer fills first.
    /// `failure` is what [`Close::Error`] tells of.
    #[inline]
    pub(crate) fn play(
        &mut self,
        spelling: &Spelling,
        queue: &mut Queue<impl Buffer>,
        failure: Option<&Failure<'_>>,
        out: &mut Writer<'_>,
    ) -> Option<()> {
        loop {
            let (ready, hold) = (queue.ready(), queue.hold.bytes());
            let at = ready.start + self.at;
            let record = if at < ready.end { queue.read(at) } else { None };
            let found = record.as_ref().map(|(piece, next)| Found {
                text_len: if piece.kind == Kind::Opaque { 0 } else { piece.text.0.len() },
                grows: queue.grows(at),
                next: next - ready.start,
            });
            let lists = spelling.lists.get(usize::from(self.setting.is_whole)).map_or(0, |&it| it);
            let Some(task) = self.task.or_else(|| self.plan(found, lists)) else {
                if lists == 0 && self.close.is_none() {
                    self.forget(queue, found);
                }
                return Some(());
            };
            self.task = Some(task);
            let mut counters = self.counters;
            out.step(&[hold], |out| {
                let scene = self.setting.scene(hold);
                let mut write = |step: Step<'_>| (spelling.write)(step, &scene, &mut counters, out);
                let note = |range: &Range<usize>| hold.get(range.clone()).map_or(Raw::NONE, Raw);
                match (task, &record, self.stage, &self.close, failure) {
                    (Task::Delta(end), Some((piece, _)), Stage::Within { sent, is_first }, ..) => {
                        let text = piece.text.0.get(sent..end).map_or(Text::EMPTY, Text);
                        write(Step::Delta(piece, text, is_first));
                    }
                    (Task::Begin, ..) => write(Step::Begin),
                    (Task::Open, Some((piece, _)), ..) => write(Step::Open(piece)),
                    (Task::Close, Some((piece, _)), ..) => write(Step::Close(piece)),
                    (Task::List(list), Some((piece, _)), ..) => write(Step::List(list, piece)),
                    (Task::Seam(list), _, _, Some(Close::Finish(ending, response)), _) => {
                        write(Step::Seam(list, &End { ending: *ending, response: note(response) }));
                    }
                    (Task::Error, _, _, Some(Close::Error(own)), Some(failure)) => {
                        let (class, message) = (Class::of(failure.code), failure.message);
                        let (message, own) = (Text(message.as_bytes()), own.each_ref().map(note));
                        write(Step::Error(&Fault { class, message, own }));
                    }
                    (Task::KeepAlive, ..) => emit!(out, spelling.keep_alive),
                    _ => debug_assert!(false, "a step lacks what it was planned for"),
                }
            })?;
            (self.counters, self.task) = (counters, None);
            self.advance(task, found, lists);
        }
    }

    /// Readies a quick way for more text of the open piece, if that is being streamed, none of it
    /// is kept, and all so far is written.
    #[inline]
    pub(crate) fn live<'a>(
        &'a mut self,
        spelling: &'a Spelling,
        queue: &'a Queue<impl Buffer>,
    ) -> Option<impl FnMut(&str, &mut Writer<'_>) -> Option<()> + 'a> {
        let at = queue.ready().start;
        let is_live = self.stage == Stage::Within { sent: 0, is_first: false }
            && (self.at, spelling.lists[0]) == (0, 0)
            && at < queue.ready().end
            && queue.grows(at);
        let (piece, _) = is_live.then(|| queue.read(at))??;
        let (scene, counters) = (self.setting.scene(queue.hold.bytes()), &mut self.counters);
        let room = queue.hold.room();
        Some(move |text: &str, out: &mut Writer<'_>| {
            // What the hold could not take fails the reply, whichever way it comes.
            (1..=room).contains(&text.len()).then_some(())?;
            let (step, mut after) = (Step::Delta(&piece, Text(text.as_bytes()), false), *counters);
            out.step_at_once(|out| (spelling.write)(step, &scene, &mut after, out))?;
            *counters = after;
            Some(())
        })
    }

    #[inline]
    fn plan(&mut self, found: Option<Found>, lists: u8) -> Option<Task> {
        let is_live = !self.setting.is_whole;
        match (self.stage, found) {
            (Stage::Done, _) => None,
            (Stage::Listing(list), Some(_)) => Some(Task::List(list)),
            (Stage::Listing(list), None) => Some(Task::Seam((list + 1).min(lists))),
            _ if mem::take(&mut self.wants_keep_alive) && is_live => Some(Task::KeepAlive),
            _ if is_live && self.may_begin && !self.counters.has_begun => Some(Task::Begin),
            (Stage::Between, Some(_)) if is_live => Some(Task::Open),
            (Stage::Within { sent, .. }, Some(it)) if sent < it.text_len => {
                Some(Task::Delta(it.text_len))
            }
            (Stage::Within { .. }, Some(Found { grows: false, .. })) => Some(Task::Close),
            _ => match self.close.as_ref()? {
                Close::Finish(..) => Some(Task::Seam(0)),
                Close::Error(_) => Some(Task::Error),
            },
        }
    }

    #[inline]
    fn advance(&mut self, task: Task, found: Option<Found>, lists: u8) {
        let next = found.map_or(self.at, |found| found.next);
        match task {
            Task::KeepAlive => {}
            Task::Begin => self.counters.has_begun = true,
            Task::Open => self.stage = Stage::Within { sent: 0, is_first: true },
            Task::Delta(sent) => self.stage = Stage::Within { sent, is_first: false },
            Task::Close if self.counters.place != 0 => {}
            Task::Close => {
                (self.stage, self.at) = (Stage::Between, next);
                self.counters.blocks += 1;
            }
            Task::Seam(list) if list < lists => {
                (self.stage, self.at, self.counters.listed) = (Stage::Listing(list), 0, 0);
            }
            Task::List(_) => self.at = next,
            Task::Seam(_) | Task::Error => self.stage = Stage::Done,
        }
    }

    /// Gives back the room of all that is written.
    #[inline]
    fn forget(&mut self, queue: &mut Queue<impl Buffer>, found: Option<Found>) {
        queue.forget_first(mem::take(&mut self.at));
        if let (Stage::Within { sent, .. }, Some(Found { grows: true, .. })) =
            (&mut self.stage, found)
            && queue.forget_text(*sent).is_some()
        {
            *sent = 0;
        }
    }
}

/// What planning needs to know of the present record.
#[derive(Clone, Copy)]
struct Found {
    text_len: usize,
    grows: bool,
    next: usize,
}
