//! The end of an adapter's standard error.

use std::io::Read;
use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, Mutex, PoisonError};
use std::{mem, thread};

use super::pause::GRACE;

const KEPT_BYTES: usize = 4096;

pub struct Tail {
    kept: Arc<Mutex<Vec<u8>>>,
    /// It has no message, and is hung up when the pipe closes.
    closing: Receiver<()>,
}

impl Tail {
    pub fn of(mut pipe: impl Read + Send + 'static) -> Self {
        let ((open, closing), kept) = (mpsc::channel(), Arc::new(Mutex::new(Vec::new())));
        let shared = Arc::clone(&kept);
        thread::spawn(move || {
            let mut piece = [0; KEPT_BYTES];
            while let Ok(len @ 1..) = pipe.read(&mut piece) {
                let mut kept = shared.lock().unwrap_or_else(PoisonError::into_inner);
                kept.extend(&piece[..len]);
                let surplus = kept.len().saturating_sub(KEPT_BYTES);
                kept.drain(..surplus);
            }
            drop(open);
        });
        Self { kept, closing }
    }

    /// What has come since it was last taken.
    pub fn take(&self) -> String {
        let bytes = mem::take(&mut *self.kept.lock().unwrap_or_else(PoisonError::into_inner));
        String::from_utf8_lossy(&bytes).into_owned()
    }

    /// The same, of an adapter that is gone.
    pub fn finish(self) -> String {
        let _ = self.closing.recv_timeout(GRACE);
        self.take()
    }
}
