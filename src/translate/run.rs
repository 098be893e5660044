//! A translator's state, and what one call works with.

use super::blocks::Blocks;
use super::route::Route;
use crate::encode::stream::{Full, Player};
use crate::storage::Buffer;
use crate::stream::{ByteStream, Judge};

pub(super) struct Run<'a, S, B, H> {
    pub(super) stream: &'a mut ByteStream<S, B>,
    pub(super) blocks: &'a mut Blocks<H>,
    pub(super) player: &'a mut Player,
    pub(super) route: Route,
    pub(super) tools: Option<&'a dyn Judge>,
}

/// Takes an id and a model, unless they are empty.
pub(super) fn name(
    blocks: &mut Blocks<impl Buffer>,
    player: &mut Player,
    [id, model]: [&[u8]; 2],
) -> Result<(), Full> {
    for (place, text) in [(&mut player.setting.id, id), (&mut player.setting.model, model)] {
        if !text.is_empty() {
            *place = blocks.queue.note(text)?;
        }
    }
    Ok(())
}
