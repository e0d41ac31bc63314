//! The shape of JSON, taken as it streams by: keys, types and lengths, with the items of a list merged.

use std::fmt;
use std::ops::RangeInclusive;

use serde::de::{DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};

use crate::base::wording::{clip, count, put};

/// An object with more keys is a table. The rest are merged, so that memory does not grow with the data.
const MAX_KEYS: usize = 60;
const MAX_NODES: usize = 20_000;
const SAMPLE_CHARS: usize = 40;

/// All the values that were seen at one place.
#[derive(Default)]
pub(super) struct Shape {
    pub seen: usize,
    /// About how many bytes they take.
    pub bytes: usize,
    scalars: Vec<&'static str>,
    sample: Option<String>,
    objects: usize,
    most_keys: usize,
    keys: Vec<(String, Shape)>,
    other_keys: Option<Box<Shape>>,
    lengths: Option<RangeInclusive<usize>>,
    items: Option<Box<Shape>>,
}

/// Adds one value to a shape.
pub(super) struct Learn<'a> {
    pub shape: &'a mut Shape,
    /// How many nodes all shapes have.
    pub nodes: &'a mut usize,
}

impl<'de> DeserializeSeed<'de> for Learn<'_> {
    /// About how many bytes the value takes.
    type Value = usize;

    fn deserialize<D: Deserializer<'de>>(self, input: D) -> Result<usize, D::Error> {
        let Self { shape, nodes } = self;
        let bytes = input.deserialize_any(Learn { shape, nodes })?;
        (shape.seen, shape.bytes) = (shape.seen + 1, shape.bytes + bytes);
        Ok(bytes)
    }
}

impl Learn<'_> {
    fn scalar<E>(
        self,
        kind: &'static str,
        bytes: usize,
        sample: impl FnOnce() -> Option<String>,
    ) -> Result<usize, E> {
        if !self.shape.scalars.contains(&kind) {
            self.shape.scalars.push(kind);
            self.shape.sample = self.shape.sample.take().or_else(sample);
        }
        Ok(bytes)
    }
}

impl<'de> Visitor<'de> for Learn<'_> {
    type Value = usize;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("any value")
    }

    fn visit_unit<E>(self) -> Result<usize, E> {
        self.scalar("null", 4, || None)
    }

    fn visit_bool<E>(self, value: bool) -> Result<usize, E> {
        self.scalar("boolean", 4, || Some(value.to_string()))
    }

    fn visit_i64<E>(self, value: i64) -> Result<usize, E> {
        self.scalar("number", 4, || Some(value.to_string()))
    }

    fn visit_u64<E>(self, value: u64) -> Result<usize, E> {
        self.scalar("number", 4, || Some(value.to_string()))
    }

    fn visit_f64<E>(self, value: f64) -> Result<usize, E> {
        self.scalar("number", 6, || Some(format!("{value:?}")))
    }

    fn visit_str<E>(self, value: &str) -> Result<usize, E> {
        self.scalar("string", value.len() + 2, || {
            Some(format!("{:?}", clip(value, SAMPLE_CHARS)))
        })
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<usize, A::Error> {
        let (mut length, mut bytes, shape) = (0, 2, self.shape.items.get_or_insert_default());
        while let Some(size) = items.next_element_seed(Learn {
            shape,
            nodes: self.nodes,
        })? {
            (length, bytes) = (length + 1, bytes + size + 1);
        }
        let known = self.shape.lengths.take().unwrap_or(length..=length);
        self.shape.lengths = Some(length.min(*known.start())..=length.max(*known.end()));
        Ok(bytes)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<usize, A::Error> {
        let (Self { shape, nodes }, mut keys, mut bytes) = (self, 0, 2);
        while let Some(key) = fields.next_key::<String>()? {
            bytes += key.len() + 4;
            // Objects of one list tend to have their keys in one order.
            let mut place = (keys..shape.keys.len())
                .chain(0..keys.min(shape.keys.len()))
                .find(|at| shape.keys[*at].0 == key);
            if place.is_none() && shape.keys.len() < MAX_KEYS && *nodes < MAX_NODES {
                (place, *nodes) = (Some(shape.keys.len()), *nodes + 1);
                shape.keys.push((key, Shape::default()));
            }
            let shape = match place {
                Some(at) => &mut shape.keys[at].1,
                None => shape.other_keys.get_or_insert_default(),
            };
            bytes += fields.next_value_seed(Learn { shape, nodes })?;
            keys += 1;
        }
        (shape.objects, shape.most_keys) = (shape.objects + 1, shape.most_keys.max(keys));
        Ok(bytes)
    }
}

impl Shape {
    /// Writes a line for this place, and for those inside it down to `levels`, with at most `keys` of each object.
    pub fn write(&self, out: &mut String, name: &str, indent: usize, levels: usize, keys: usize) {
        put!(out, "{:indent$}{name}: {}", "", self.describe());
        let mut holder = self;
        while let Some(items) = holder.items.as_deref().filter(|_| holder.objects == 0) {
            holder = items;
        }
        let Some(levels) = levels.checked_sub(1) else {
            return;
        };
        let shown = if holder.other_keys.is_some() {
            keys.min(3)
        } else {
            keys
        };
        for (key, shape) in holder.keys.iter().take(shown) {
            let optional = if shape.seen < holder.objects { "?" } else { "" };
            shape.write(
                out,
                &format!("{}{optional}", clip(key, 80).escape_debug()),
                indent + 1,
                levels,
                keys,
            );
        }
        match &holder.other_keys {
            Some(others) => others.write(out, "(other keys, merged)", indent + 1, levels, keys),
            None if holder.keys.len() > shown => put!(
                out,
                "{:indent$} … {}",
                "",
                count(holder.keys.len() - shown, "more key")
            ),
            None => {}
        }
    }

    fn describe(&self) -> String {
        let mut kinds: Vec<_> = self.scalars.iter().map(|kind| (*kind).to_owned()).collect();
        let up_to = if self.objects > 1 { "up to " } else { "" };
        kinds.extend(
            (self.objects > 0).then(|| format!("object ({up_to}{})", count(self.most_keys, "key"))),
        );
        if let Some((lengths, items)) = self.lengths.as_ref().zip(self.items.as_ref()) {
            let least = if lengths.start() < lengths.end() {
                format!("{}-", lengths.start())
            } else {
                String::new()
            };
            let of = if items.seen > 0 {
                format!(" of {}", items.describe())
            } else {
                String::new()
            };
            kinds.push(format!("list[{least}{}]{of}", lengths.end()));
        }
        match (&self.sample, self.seen) {
            (Some(sample), 1) => sample.clone(),
            (Some(sample), _) => format!("{}, as {sample}", kinds.join(" or ")),
            (None, _) => kinds.join(" or "),
        }
    }
}

/// Applies a seed to the value that a JSON Pointer's `steps` lead to, and passes over all else.
pub(super) struct At<'a, S> {
    pub steps: &'a [String],
    pub seed: S,
}

impl<'de, S: DeserializeSeed<'de>> DeserializeSeed<'de> for At<'_, S> {
    type Value = Option<S::Value>;

    fn deserialize<D: Deserializer<'de>>(self, input: D) -> Result<Self::Value, D::Error> {
        if self.steps.is_empty() {
            self.seed.deserialize(input).map(Some)
        } else {
            input.deserialize_any(self)
        }
    }
}

impl<'de, S: DeserializeSeed<'de>> Visitor<'de> for At<'_, S> {
    type Value = Option<S::Value>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "an object or a list that has {:?}", self.steps[0])
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Self::Value, A::Error> {
        for _ in 0..self.steps[0].parse().unwrap_or(usize::MAX) {
            if items.next_element::<IgnoredAny>()?.is_none() {
                return Ok(None);
            }
        }
        let found = items.next_element_seed(At {
            steps: &self.steps[1..],
            seed: self.seed,
        })?;
        while found.is_some() && items.next_element::<IgnoredAny>()?.is_some() {}
        Ok(found.flatten())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<Self::Value, A::Error> {
        let (mut seed, mut found) = (Some(self.seed), None);
        while let Some(key) = fields.next_key::<String>()? {
            match seed.take_if(|_| key == self.steps[0]) {
                Some(seed) => {
                    found = fields.next_value_seed(At {
                        steps: &self.steps[1..],
                        seed,
                    })?
                }
                None => _ = fields.next_value::<IgnoredAny>()?,
            }
        }
        Ok(found)
    }
}
