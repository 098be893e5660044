//! Writes JSON without a heap, through serde-json-core.
//!
//! The `Serialize` impls are private, because raw JSON gets through only by way of that crate's
//! verbatim `serialize_bytes`; any other serializer would garble it.

#[cfg(feature = "alloc")]
pub(crate) mod measure;
mod vocabulary;

#[cfg(feature = "alloc")]
use alloc::string::String;
use core::fmt;

use serde::ser::{Serialize, Serializer};

/// Why JSON was not written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum WriteError {
    /// The buffer is too small.
    BufferTooSmall,
    /// Chunk JSON carries whole blocks, so an "as streamed" end needs `Reply::complete` first.
    AsStreamed,
}

impl fmt::Display for WriteError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::BufferTooSmall => "the buffer is too small for the JSON",
            Self::AsStreamed => "an \"as streamed\" block-end must be made whole to be written",
        })
    }
}

impl core::error::Error for WriteError {}

/// A value that has a JSON form. The JSON is always one line.
pub trait WriteJson: sealed::Sealed {
    /// Writes the JSON at the start of `buffer`, and gives what was written.
    fn write_json<'b>(&self, buffer: &'b mut [u8]) -> Result<&'b str, WriteError> {
        let len = self.write_bytes(buffer)?;
        let written = buffer.get_mut(..len).unwrap_or_default();
        // Strings have theirs escaped, so a line break can only be white space in raw JSON.
        written
            .iter_mut()
            .filter(|byte| matches!(byte, b'\n' | b'\r'))
            .for_each(|byte| *byte = b' ');
        Ok(core::str::from_utf8(written).unwrap_or_default())
    }

    /// The JSON, on the heap.
    #[cfg(feature = "alloc")]
    fn to_json(&self) -> Result<String, WriteError> {
        let mut bytes = alloc::vec![0; self.most_bytes().ok_or(WriteError::BufferTooSmall)?];
        let len = self.write_json(&mut bytes)?.len();
        bytes.truncate(len);
        String::from_utf8(bytes).or(Err(WriteError::BufferTooSmall))
    }
}

pub(crate) mod sealed {
    pub trait Sealed {
        fn write_bytes(&self, buffer: &mut [u8]) -> Result<usize, super::WriteError>;

        /// A length that the JSON does not exceed.
        #[cfg(feature = "alloc")]
        fn most_bytes(&self) -> Option<usize>;
    }
}

/// Implements [`WriteJson`] for types whose reference, wrapped in [`Json`], is `Serialize`.
macro_rules! write_json {
    ($($type:ty),*) => {$(
        impl crate::json::write::WriteJson for $type {}

        impl crate::json::write::sealed::Sealed for $type {
            fn write_bytes(&self, buffer: &mut [u8]) -> Result<usize, crate::json::write::WriteError> {
                crate::json::write::to_slice(&crate::json::write::Json(self), buffer)
            }

            #[cfg(feature = "alloc")]
            fn most_bytes(&self) -> Option<usize> {
                crate::json::write::measure::most_bytes(&crate::json::write::Json(self))
            }
        }
    )*};
}
pub(crate) use write_json;

/// Serializes an object. `"key"?: option` is left out when it is none.
macro_rules! object {
    (@field $object:ident) => {};
    (@field $object:ident $key:literal: $value:expr, $($rest:tt)*) => {
        $object.serialize_field($key, &$value)?;
        object!(@field $object $($rest)*);
    };
    (@field $object:ident $key:literal?: $value:expr, $($rest:tt)*) => {
        if let Some(value) = $value {
            $object.serialize_field($key, &value)?;
        }
        object!(@field $object $($rest)*);
    };
    ($serializer:expr, $($fields:tt)*) => {{
        let mut object = $serializer.serialize_struct("", 0)?;
        object!(@field object $($fields)*);
        object.end()
    }};
}
pub(crate) use object;

pub(crate) fn to_slice(value: &impl Serialize, buffer: &mut [u8]) -> Result<usize, WriteError> {
    serde_json_core::to_slice(value, buffer).map_err(|_| WriteError::BufferTooSmall)
}

/// Gives a public type a `Serialize` impl that stays private.
pub(crate) struct Json<T>(pub(crate) T);

/// Text that is valid JSON already.
pub(crate) struct Raw<'a>(pub(crate) &'a str);

impl Serialize for Raw<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(self.0.as_bytes())
    }
}

/// An array.
pub(crate) struct List<I>(pub(crate) I);

impl<I: Iterator<Item: Serialize> + Clone> Serialize for List<I> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.clone())
    }
}
