//! Mends the requests that clients really send and the SDK would drop or refuse.

use serde::Deserializer;
use serde::de::IgnoredAny;
use serde_json::{Map, Value, json};

/// The SDK takes only an object for `arguments`. Anything else travels under this key, for the toolbox to read.
const WRAPPED: &str = "morsel/arguments";

/// A message that is not JSON.
pub struct Unreadable {
    pub cause: String,
    pub id: Option<Value>,
}

/// The message as the SDK can read it. Half a character becomes U+FFFD.
pub fn mend(bytes: &[u8]) -> Result<Vec<u8>, Unreadable> {
    let text =
        without_lone_surrogates(String::from_utf8_lossy(bytes).trim_start_matches('\u{feff}'));
    let unreadable = |cause: serde_json::Error| Unreadable {
        cause: cause.to_string(),
        id: id_of(&text),
    };
    let mut message: Value = serde_json::from_str(&text).map_err(unreadable)?;
    let is_call = message["method"] == "tools/call";
    let Some(arguments) = message
        .pointer_mut("/params/arguments")
        .filter(|given| is_call && !given.is_object())
    else {
        return Ok(text.into_bytes());
    };
    *arguments = json!({WRAPPED: arguments.take()});
    Ok(message.to_string().into_bytes())
}

/// A call's arguments as the client sent them.
pub fn arguments(given: Option<Map<String, Value>>) -> Value {
    let mut given = given.unwrap_or_default();
    given.remove(WRAPPED).unwrap_or(given.into())
}

/// JSON allows an escape such as `\ud83d` on its own, and `JSON.stringify` writes one for an emoji that was cut.
fn without_lone_surrogates(text: &str) -> String {
    let unit = |text: &str| u16::from_str_radix(text.strip_prefix(r"\u")?.get(..4)?, 16).ok();
    let mut out = String::with_capacity(text.len());
    let mut rest = text;
    while let Some(at) = rest.find('\\') {
        out.push_str(&rest[..at]);
        rest = &rest[at..];
        let (length, is_lone) = match (unit(rest), rest.get(6..).and_then(unit)) {
            (Some(0xd800..=0xdbff), Some(0xdc00..=0xdfff)) => (12, false),
            (Some(0xd800..=0xdfff), _) => (6, true),
            _ => (rest.ceil_char_boundary(2), false),
        };
        out.push_str(if is_lone { r"\ufffd" } else { &rest[..length] });
        rest = &rest[length..];
    }
    out + rest
}

/// The `id` of a broken message, if it comes before the fault or the fault is in a value that can be skipped.
fn id_of(text: &str) -> Option<Value> {
    struct RequestFinder<'a>(&'a mut Option<Value>);

    impl<'de> serde::de::Visitor<'de> for RequestFinder<'_> {
        type Value = ();

        fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
            f.write_str("an object")
        }

        fn visit_map<A: serde::de::MapAccess<'de>>(self, mut fields: A) -> Result<(), A::Error> {
            while let Some(name) = fields.next_key::<String>()? {
                if name == "id" {
                    *self.0 = Some(fields.next_value()?)
                } else {
                    _ = fields.next_value::<IgnoredAny>()?
                }
            }
            Ok(())
        }
    }

    let mut id = None;
    _ = serde_json::Deserializer::from_str(text).deserialize_map(RequestFinder(&mut id));
    id
}
