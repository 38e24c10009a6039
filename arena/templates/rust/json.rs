//! Just enough JSON for the referee's messages. No need to edit this.

use std::collections::BTreeMap;

/// A view of one value in a line. A missing value, or one of another type, reads as empty.
#[derive(Default)]
pub struct Json<'a> {
    source: &'a str,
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
        let found = self.members().find(|(key, _)| *key == name);
        T::from_json(&Json::new(found.map_or("", |(_, value)| value)))
    }

    fn members(&self) -> impl Iterator<Item = (&'a str, &'a str)> + '_ {
        let pairs = self.parts.chunks_exact(2);
        let pairs = pairs.filter(|_| self.source.starts_with('{'));
        pairs.map(|pair| (pair[0].trim_matches('"'), pair[1]))
    }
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

parsed_from_text!(bool, u8, i32, u64, usize, f64);

impl FromJson for String {
    /// The referee's words need no escapes, so none are undone.
    fn from_json(json: &Json) -> Self {
        let inner = json.source.strip_prefix('"').unwrap_or("");
        inner.strip_suffix('"').unwrap_or("").to_string()
    }
}

impl<T: FromJson> FromJson for Option<T> {
    fn from_json(json: &Json) -> Self {
        (!json.source.is_empty()).then(|| T::from_json(json))
    }
}

impl<T: FromJson> FromJson for Vec<T> {
    fn from_json(json: &Json) -> Self {
        let items = json.parts.iter().filter(|_| json.source.starts_with('['));
        items.map(|item| T::from_json(&Json::new(item))).collect()
    }
}

impl<K: FromJson + Ord, V: FromJson> FromJson for BTreeMap<K, V> {
    fn from_json(json: &Json) -> Self {
        let entry = |(key, value)| {
            let key = K::from_json(&Json::new(key));
            (key, V::from_json(&Json::new(value)))
        };
        json.members().map(entry).collect()
    }
}
