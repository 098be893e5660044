//! Finds how much room some JSON needs, so that it is written once.

use core::fmt::{self, Write};

use serde::ser::{Impossible, Serialize, SerializeSeq, SerializeStruct, Serializer};

/// No integer of 64 bits, and no literal, is longer.
const SCALAR_BYTES: usize = 20;

/// A length that the value's JSON does not exceed. It is exact for text, which is the bulk.
pub(crate) fn most_bytes(value: &impl Serialize) -> Option<usize> {
    let mut measure = Measure(0);
    let measured = value.serialize(&mut measure);
    debug_assert!(measured.is_ok(), "every shape that is written can be measured");
    measured.ok().map(|()| measure.0)
}

struct Measure(usize);

impl Measure {
    fn add(&mut self, len: usize) -> fmt::Result {
        self.0 = self.0.checked_add(len).ok_or(fmt::Error)?;
        Ok(())
    }
}

/// Takes the inside of a string.
impl Write for Measure {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        text.bytes().try_for_each(|byte| match byte {
            b'"' | b'\\' | b'\n' | b'\r' | b'\t' => self.add(r"\n".len()),
            ..b' ' => self.add(r"\u0000".len()),
            _ => self.add(1),
        })
    }
}

type Never = Impossible<(), fmt::Error>;

macro_rules! scalars {
    ($($method:ident($($type:ty)?))*) => {$(
        fn $method(self $(, _: $type)?) -> fmt::Result {
            self.add(SCALAR_BYTES)
        }
    )*};
}

/// The shapes that the library never writes.
macro_rules! unused {
    ($($method:ident $(<$value:ident>)? ($($type:ty),*) -> $ok:ty;)*) => {$(
        fn $method $(<$value: Serialize + ?Sized>)? (self, $(_: $type),*) -> Result<$ok, fmt::Error> {
            Err(fmt::Error)
        }
    )*};
}

impl Serializer for &mut Measure {
    type Ok = ();
    type Error = fmt::Error;
    type SerializeSeq = Self;
    type SerializeStruct = Self;
    type SerializeMap = Never;
    type SerializeTuple = Never;
    type SerializeTupleStruct = Never;
    type SerializeTupleVariant = Never;
    type SerializeStructVariant = Never;

    scalars! {
        serialize_bool(bool) serialize_none() serialize_unit()
        serialize_i8(i8) serialize_i16(i16) serialize_i32(i32) serialize_i64(i64)
        serialize_u8(u8) serialize_u16(u16) serialize_u32(u32) serialize_u64(u64)
    }

    unused! {
        serialize_f32(f32) -> ();
        serialize_f64(f64) -> ();
        serialize_char(char) -> ();
        serialize_map(Option<usize>) -> Never;
        serialize_tuple(usize) -> Never;
        serialize_unit_struct(&'static str) -> ();
        serialize_newtype_struct<T>(&'static str, &T) -> ();
        serialize_tuple_struct(&'static str, usize) -> Never;
        serialize_unit_variant(&'static str, u32, &'static str) -> ();
        serialize_newtype_variant<T>(&'static str, u32, &'static str, &T) -> ();
        serialize_tuple_variant(&'static str, u32, &'static str, usize) -> Never;
        serialize_struct_variant(&'static str, u32, &'static str, usize) -> Never;
    }

    fn serialize_str(self, text: &str) -> fmt::Result {
        self.write_str(text).and(self.add(2))
    }

    fn collect_str<T: fmt::Display + ?Sized>(self, text: &T) -> fmt::Result {
        write!(self, "{text}").and(self.add(2))
    }

    fn serialize_bytes(self, json: &[u8]) -> fmt::Result {
        self.add(json.len())
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> fmt::Result {
        value.serialize(self)
    }

    fn serialize_seq(self, _: Option<usize>) -> Result<Self, fmt::Error> {
        Ok(self)
    }

    fn serialize_struct(self, _: &'static str, _: usize) -> Result<Self, fmt::Error> {
        Ok(self)
    }
}

impl SerializeSeq for &mut Measure {
    type Ok = ();
    type Error = fmt::Error;

    fn serialize_element<T: Serialize + ?Sized>(&mut self, value: &T) -> fmt::Result {
        value.serialize(&mut **self).and(self.add(",".len()))
    }

    fn end(self) -> fmt::Result {
        self.add("[]".len())
    }
}

impl SerializeStruct for &mut Measure {
    type Ok = ();
    type Error = fmt::Error;

    fn serialize_field<T: Serialize + ?Sized>(&mut self, key: &str, value: &T) -> fmt::Result {
        value.serialize(&mut **self).and(self.add(key.len() + r#""":,"#.len()))
    }

    fn end(self) -> fmt::Result {
        self.add("{}".len())
    }
}
