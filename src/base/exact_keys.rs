//! Stores a map by path with each path quoted, so that every byte comes back: `#[serde(with = "exact_keys")]`.

use std::collections::BTreeMap;

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::path::{RelPath, quote, unquote};

pub(crate) fn serialize<T: Serialize, S: Serializer>(
    map: &BTreeMap<RelPath, T>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serializer.collect_map(
        map.iter()
            .map(|(path, value)| (quote(path.as_bytes()), value)),
    )
}

pub(crate) fn deserialize<'de, T: Deserialize<'de>, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<BTreeMap<RelPath, T>, D::Error> {
    let mut map = BTreeMap::new();
    for (quoted, value) in BTreeMap::<String, T>::deserialize(deserializer)? {
        let Some((path, _)) = unquote(quoted.as_bytes()) else {
            return Err(D::Error::custom("a path is not quoted"));
        };
        map.insert(RelPath::new(path), value);
    }
    Ok(map)
}
