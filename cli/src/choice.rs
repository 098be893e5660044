//! Options whose value is one of a list.

use chunkfold::Format;
use clap::builder::{PossibleValuesParser, TypedValueParser};

/// Reads one of some named values, and lists the names in help and in errors.
pub fn one_of<T: Clone + Send + Sync + 'static>(
    choices: impl IntoIterator<Item = (&'static str, T)>,
) -> impl TypedValueParser<Value = T> {
    let choices: Vec<_> = choices.into_iter().collect();
    PossibleValuesParser::new(choices.iter().map(|(name, _)| *name)).try_map(move |given| {
        let choice = choices.iter().find(|(name, _)| *name == given);
        choice.map(|(_, value)| value.clone()).ok_or("no such value")
    })
}

/// Reads the name of a format that `fits`.
pub fn format_where(fits: impl Fn(Format) -> bool) -> impl TypedValueParser<Value = Format> {
    let formats = Format::ALL.iter().copied().filter(|&format| fits(format));
    one_of(formats.map(|format| (format.as_str(), format)).collect::<Vec<_>>())
}
