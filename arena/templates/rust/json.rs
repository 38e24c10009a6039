//! Just enough JSON for the referee's messages. No need to edit this.
#![allow(dead_code)] // most bots use only some of it

use std::{borrow::Cow, collections::BTreeMap, str::FromStr};

/// A view of one value in a line. A missing value, or one of another type, reads as empty.
#[derive(Default)]
pub struct Json<'a> {
    /// As the referee wrote it, such as null.
    pub source: &'a str,
    /// The items of an array, or the keys and values of an object in turn.
    parts: Vec<&'a str>,
}

impl<'a> Json<'a> {
    pub fn new(source: &'a str) -> Self {
        let source = source.trim();
        let mut parts = Vec::new();
        if source.starts_with(['[', '{']) {
            let (mut start, mut depth, mut quoted, mut escaped) = (1, 0, false, false);
            for (i, byte) in source.bytes().enumerate().skip(1) {
                match byte {
                    _ if escaped => escaped = false,
                    b'\\' => escaped = true,
                    b'"' => quoted = !quoted,
                    _ if quoted => {}
                    b'[' | b'{' => depth += 1,
                    b']' | b'}' if depth > 0 => depth -= 1,
                    b',' | b':' | b']' | b'}' if depth == 0 => {
                        parts.push(source[start..i].trim());
                        start = i + 1;
                    }
                    _ => {}
                }
            }
            parts.retain(|part| !part.is_empty());
        }
        Json { source, parts }
    }

    /// The member `name` of an object, as whatever type is asked for.
    pub fn get<T: FromJson>(&self, name: &str) -> T {
        self.member(name).read()
    }

    pub fn read<T: FromJson>(&self) -> T {
        T::from_json(self)
    }

    pub fn member(&self, name: &str) -> Json<'a> {
        let found = self.members().find(|(key, _)| key == name);
        Json::new(found.map_or("", |(_, value)| value))
    }

    pub fn items(&self) -> Vec<Json<'a>> {
        let items = self.parts.iter().filter(|_| self.source.starts_with('['));
        items.map(|item| Json::new(item)).collect()
    }

    /// The keys of an object, each with the source of its value.
    pub fn members(&self) -> impl Iterator<Item = (Cow<'a, str>, &'a str)> + '_ {
        let pairs = self.parts.chunks_exact(2);
        let pairs = pairs.filter(|_| self.source.starts_with('{'));
        pairs.map(|pair| (unquote(pair[0]), pair[1]))
    }
}

fn unquote(source: &str) -> Cow<'_, str> {
    let inner = source.strip_prefix('"').unwrap_or("");
    let inner = inner.strip_suffix('"').unwrap_or("");
    if !inner.contains('\\') {
        return inner.into();
    }
    let (mut units, mut text) = (inner.encode_utf16(), Vec::new());
    while let Some(mut unit) = units.next() {
        if unit == u16::from(b'\\') {
            unit = match units.next().unwrap_or(0) as u8 {
                b'u' => {
                    let digits: String = units.by_ref().take(4).map(|d| d as u8 as char).collect();
                    u16::from_str_radix(&digits, 16).unwrap_or(0)
                }
                letter => {
                    let escape = "bfnrt".find(letter as char);
                    escape.map_or(letter, |at| b"\x08\x0c\n\r\t"[at]).into()
                }
            };
        }
        text.push(unit);
    }
    String::from_utf16_lossy(&text).into()
}

pub trait FromJson {
    fn from_json(json: &Json) -> Self;
}

macro_rules! parsed_from_text {
    ($($kind:ty),*) => {$(
        impl FromJson for $kind {
            fn from_json(json: &Json) -> Self {
                json.source.parse().unwrap_or_default()
            }
        }
    )*};
}

parsed_from_text!(bool, u8, i32, i64, u64, usize, f64);

impl FromJson for String {
    fn from_json(json: &Json) -> Self {
        unquote(json.source).into_owned()
    }
}

impl<T: FromJson> FromJson for Option<T> {
    fn from_json(json: &Json) -> Self {
        (!matches!(json.source, "" | "null")).then(|| T::from_json(json))
    }
}

impl<T: FromJson> FromJson for Vec<T> {
    fn from_json(json: &Json) -> Self {
        json.items().iter().map(T::from_json).collect()
    }
}

impl<K: FromStr + Ord, V: FromJson> FromJson for BTreeMap<K, V> {
    fn from_json(json: &Json) -> Self {
        json.members()
            .filter_map(|(key, value)| Some((key.parse().ok()?, Json::new(value).read())))
            .collect()
    }
}
