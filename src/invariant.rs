//! What the library does when it finds its own state broken.

/// Proof that an invariant does not hold. Whoever receives it ends the stream as `INVARIANT`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Bug(());

impl Bug {
    pub(crate) const MESSAGE: &'static str = "chunkfold found its own state broken";
}

/// Asserts in a debug build, so that tests and fuzzers see the place.
#[cold]
#[cfg_attr(debug_assertions, track_caller)]
pub(crate) fn bug() -> Bug {
    debug_assert!(false, "{}", Bug::MESSAGE);
    Bug(())
}

/// For a value that an invariant says is there.
pub(crate) trait OrBug<T> {
    fn or_bug(self) -> Result<T, Bug>;
}

impl<T> OrBug<T> for Option<T> {
    #[inline]
    #[cfg_attr(debug_assertions, track_caller)]
    fn or_bug(self) -> Result<T, Bug> {
        match self {
            Some(value) => Ok(value),
            None => Err(bug()),
        }
    }
}
