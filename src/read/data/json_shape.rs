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
pub(super) struct JsonShape {
    pub seen: usize,
    /// About how many bytes they take.
    pub bytes: usize,
    /// The types of those that are neither objects nor lists, such as "number".
    scalars: Vec<&'static str>,
    /// The first of those.
    sample: Option<String>,
    /// How many were objects, and the most keys that one had.
    objects: usize,
    most_keys: usize,
    /// The values of their keys, and merged into one those of the keys past [`MAX_KEYS`].
    keys: Vec<(String, JsonShape)>,
    other_keys: Option<Box<JsonShape>>,
    /// Of those that were lists, the shortest and longest length, and all their items merged.
    lengths: Option<RangeInclusive<usize>>,
    items: Option<Box<JsonShape>>,
}

/// How much of a shape to write.
#[derive(Clone, Copy)]
pub(super) struct ShapeDetail {
    pub levels: usize,
    /// Of each object.
    pub keys: usize,
}

/// Adds one value to a shape.
pub(super) struct ShapeLearner<'a> {
    pub shape: &'a mut JsonShape,
    /// How many nodes all shapes have.
    pub nodes: &'a mut usize,
}

impl<'de> DeserializeSeed<'de> for ShapeLearner<'_> {
    /// About how many bytes the value takes.
    type Value = usize;

    fn deserialize<D: Deserializer<'de>>(self, input: D) -> Result<usize, D::Error> {
        let Self { shape, nodes } = self;
        let bytes = input.deserialize_any(ShapeLearner { shape, nodes })?;
        shape.seen += 1;
        shape.bytes += bytes;
        Ok(bytes)
    }
}

impl ShapeLearner<'_> {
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

impl<'de> Visitor<'de> for ShapeLearner<'_> {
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
        let shape = self.shape.items.get_or_insert_default();
        let mut length = 0;
        let mut bytes = "[]".len();
        while let Some(size) = items.next_element_seed(ShapeLearner {
            shape,
            nodes: self.nodes,
        })? {
            length += 1;
            bytes += size + 1;
        }
        let known = self.shape.lengths.take().unwrap_or(length..=length);
        self.shape.lengths = Some(length.min(*known.start())..=length.max(*known.end()));
        Ok(bytes)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<usize, A::Error> {
        let Self { shape, nodes } = self;
        let mut keys = 0;
        let mut bytes = "{}".len();
        while let Some(key) = fields.next_key::<String>()? {
            bytes += key.len() + 4;
            // Objects of one list tend to have their keys in one order.
            let mut place = (keys..shape.keys.len())
                .chain(0..keys.min(shape.keys.len()))
                .find(|at| shape.keys[*at].0 == key);
            if place.is_none() && shape.keys.len() < MAX_KEYS && *nodes < MAX_NODES {
                place = Some(shape.keys.len());
                *nodes += 1;
                shape.keys.push((key, JsonShape::default()));
            }
            let shape = match place {
                Some(at) => &mut shape.keys[at].1,
                None => shape.other_keys.get_or_insert_default(),
            };
            bytes += fields.next_value_seed(ShapeLearner { shape, nodes })?;
            keys += 1;
        }
        shape.objects += 1;
        shape.most_keys = shape.most_keys.max(keys);
        Ok(bytes)
    }
}

impl JsonShape {
    /// Writes a line for this place, and for those inside it that `detail` reaches.
    pub fn write(&self, out: &mut String, name: &str, indent: usize, detail: ShapeDetail) {
        put!(out, "{:indent$}{name}: {}", "", self.describe());
        if detail.levels == 0 {
            return;
        }
        let inner = ShapeDetail {
            levels: detail.levels - 1,
            ..detail
        };
        // Under a list stand the keys of the objects in it.
        let mut holder = self;
        while holder.objects == 0
            && let Some(items) = &holder.items
        {
            holder = items;
        }
        // The keys of a table are data, of which a few examples do.
        let shown = if holder.other_keys.is_some() {
            detail.keys.min(3)
        } else {
            detail.keys
        };
        for (key, shape) in holder.keys.iter().take(shown) {
            let optional = if shape.seen < holder.objects { "?" } else { "" };
            let name = format!("{}{optional}", clip(key, 80).escape_debug());
            shape.write(out, &name, indent + 1, inner);
        }
        if let Some(others) = &holder.other_keys {
            others.write(out, "(other keys, merged)", indent + 1, inner);
        } else if holder.keys.len() > shown {
            put!(
                out,
                "{:indent$} … {}",
                "",
                count(holder.keys.len() - shown, "more key")
            );
        }
    }

    /// `list[2-5] of string or null, as "abc"`. A value that was seen once is given as it is.
    fn describe(&self) -> String {
        let mut kinds: Vec<_> = self.scalars.iter().map(|kind| (*kind).to_owned()).collect();
        if self.objects > 0 {
            let up_to = if self.objects > 1 { "up to " } else { "" };
            kinds.push(format!("object ({up_to}{})", count(self.most_keys, "key")));
        }
        if let (Some(lengths), Some(items)) = (&self.lengths, &self.items) {
            let mut list = if lengths.start() < lengths.end() {
                format!("list[{}-{}]", lengths.start(), lengths.end())
            } else {
                format!("list[{}]", lengths.end())
            };
            if items.seen > 0 {
                list += &format!(" of {}", items.describe());
            }
            kinds.push(list);
        }
        match (&self.sample, self.seen) {
            (Some(sample), 1) => sample.clone(),
            (Some(sample), _) => format!("{}, as {sample}", kinds.join(" or ")),
            (None, _) => kinds.join(" or "),
        }
    }
}

/// Applies a seed to the value that a JSON Pointer's `steps` lead to, and passes over all else.
pub(super) struct AtPointer<'a, S> {
    pub steps: &'a [String],
    pub seed: S,
}

impl<'de, S: DeserializeSeed<'de>> DeserializeSeed<'de> for AtPointer<'_, S> {
    type Value = Option<S::Value>;

    fn deserialize<D: Deserializer<'de>>(self, input: D) -> Result<Self::Value, D::Error> {
        if self.steps.is_empty() {
            self.seed.deserialize(input).map(Some)
        } else {
            input.deserialize_any(self)
        }
    }
}

impl<'de, S: DeserializeSeed<'de>> Visitor<'de> for AtPointer<'_, S> {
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
        let found = items.next_element_seed(AtPointer {
            steps: &self.steps[1..],
            seed: self.seed,
        })?;
        while found.is_some() && items.next_element::<IgnoredAny>()?.is_some() {}
        Ok(found.flatten())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<Self::Value, A::Error> {
        let mut seed = Some(self.seed);
        let mut found = None;
        while let Some(key) = fields.next_key::<String>()? {
            match seed.take_if(|_| key == self.steps[0]) {
                Some(seed) => {
                    found = fields.next_value_seed(AtPointer {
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
