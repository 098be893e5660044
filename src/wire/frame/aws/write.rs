//! Writes a frame of our own.

use super::crc::crc;
use super::headers::{EVENT, EVENT_TYPE, EXCEPTION, EXCEPTION_TYPE, MESSAGE_TYPE, STRING};
use super::prelude::Lengths;
use crate::json::writer::{Binary, Cursor, Writer, emit};

type Write<'a> = &'a dyn Fn(&mut Writer<'_>);

/// An event of a type that no API has, which clients skip.
pub(crate) fn keep_alive(out: &mut Writer<'_>) {
    frame([(MESSAGE_TYPE, EVENT), (EVENT_TYPE, "ping")], &|out| emit!(out, "{}"), out);
}

/// The name must be shorter than 64 KiB.
pub(crate) fn exception(name: &str, payload: Write<'_>, out: &mut Writer<'_>) {
    frame([(MESSAGE_TYPE, EXCEPTION), (EXCEPTION_TYPE, name)], payload, out);
}

fn frame(own: [(&'static str, &str); 2], payload: Write<'_>, out: &mut Writer<'_>) {
    let headers: Write<'_> = &|out| {
        for (name, value) in own.into_iter().chain([(":content-type", "application/json")]) {
            let [high, low] = (value.len() as u16).to_be_bytes();
            emit!(out, Binary(&[name.len() as u8]), name, Binary(&[STRING, high, low]));
            emit!(out, Binary(value.as_bytes()));
        }
    };
    let lengths = Lengths { headers: measure(headers).0, payload: measure(payload).0 };
    let words = [lengths.total() as u32, lengths.headers].map(u32::to_be_bytes);
    let summed: Write<'_> = &|out| {
        let words = words.as_flattened();
        emit!(out, Binary(words), Binary(&crc(0, words).to_be_bytes()));
        headers(out);
        payload(out);
    };
    summed(out);
    emit!(out, Binary(&measure(summed).1.to_be_bytes()));
}

/// The length and the CRC of what `write` gives.
fn measure(write: Write<'_>) -> (u32, u32) {
    let (mut cursor, mut buffer, mut has_all) = (Cursor::START, [0; 256], false);
    let (mut len, mut sum) = (0_u32, 0);
    loop {
        let mut writer = Writer::new(&mut cursor, &mut buffer);
        has_all = has_all || writer.step(&[], write).is_some();
        let written = writer.written(has_all);
        len = len.saturating_add(written.len as u32);
        sum = crc(sum, buffer.get(..written.len).unwrap_or_default());
        if written.is_done {
            return (len, sum);
        }
    }
}
