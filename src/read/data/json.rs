//! JSON and JSON Lines: the shape of the whole, and the value at a JSON Pointer.

use std::marker::PhantomData;

use serde::de::DeserializeSeed;
use serde_json::value::RawValue;

use super::Malformed;
use super::ends::{FileEnds, LINE_CHARS};
use super::json_shape::{AtPointer, JsonShape, ShapeDetail, ShapeLearner};
use crate::base::control::Control;
use crate::base::error::{ErrorKind, Result};
use crate::base::message::message;
use crate::base::path::RelPath;
use crate::base::wording::{clip, count};
use crate::source::FileText;

/// From the most detail to the least.
const DETAILS: [ShapeDetail; 8] = [
    ShapeDetail {
        levels: 8,
        keys: 60,
    },
    ShapeDetail {
        levels: 4,
        keys: 60,
    },
    ShapeDetail {
        levels: 3,
        keys: 30,
    },
    ShapeDetail {
        levels: 2,
        keys: 60,
    },
    ShapeDetail {
        levels: 2,
        keys: 15,
    },
    ShapeDetail {
        levels: 1,
        keys: 60,
    },
    ShapeDetail {
        levels: 1,
        keys: 10,
    },
    ShapeDetail { levels: 0, keys: 0 },
];

/// The value at a pointer.
pub(super) struct PointedValue {
    /// As the file has it, if it is short enough to hold.
    pub text: Option<String>,
    pub shapes: Vec<String>,
}

pub(super) fn shapes(text: &FileText, control: &Control) -> Result<Result<Vec<String>, Malformed>> {
    Ok(shape_at(text, &[], control)?.map(|shape| texts(&shape, "top")))
}

/// The shape of the records, merged, with the first and the last of them.
pub(super) fn shapes_of_lines(
    text: &FileText,
    control: &Control,
) -> Result<Result<Vec<String>, Malformed>> {
    let mut shape = JsonShape::default();
    let mut nodes = 0;
    let mut input = serde_json::Deserializer::from_reader(text.reader(control)?);
    while input.end().is_err() {
        let learner = ShapeLearner {
            shape: &mut shape,
            nodes: &mut nodes,
        };
        if let Err(cause) = learner.deserialize(&mut input) {
            return Ok(Err(cause.to_string()));
        }
    }
    let ends = FileEnds::of(text, control, |_, _| {})?.text(1);
    let mut shapes = Vec::new();
    for shape in texts(&shape, &count(shape.seen, "record")) {
        shapes.push(format!("{shape}{ends}"));
        shapes.push(shape);
    }
    Ok(Ok(shapes))
}

/// Finds the value at `pointer`, and reads its text if that is at most about `max_bytes` long.
pub(super) fn value_at(
    path: &RelPath,
    text: &FileText,
    pointer: &str,
    max_bytes: usize,
    control: &Control,
) -> Result<PointedValue> {
    let steps = steps_of(pointer);
    let pointer = clip(pointer, 100);
    let missing = |cause: String| {
        ErrorKind::NotFound.error(
            format!("{path} has no value at {pointer:?}{cause}."),
            message!("Write keys and indexes from 0 as /items/0/name. A shorter `pointer` shows what there is."),
        )
    };
    let shape = shape_at(text, &steps, control)?.map_err(|cause| missing(format!(": {cause}")))?;
    if shape.seen == 0 {
        return Err(missing(String::new()));
    }
    let mut value = PointedValue {
        text: None,
        shapes: texts(&shape, &pointer),
    };
    if shape.bytes <= max_bytes
        && let Ok(Some(raw)) = stream(
            text,
            control,
            AtPointer {
                steps: &steps,
                seed: PhantomData::<Box<RawValue>>,
            },
        )?
    {
        value.text = Some(format!("{raw}\n"));
    }
    Ok(value)
}

/// The keys and indexes of a JSON Pointer. Its first slash may be left out, and a slash alone is the top.
fn steps_of(pointer: &str) -> Vec<String> {
    if pointer == "/" {
        return Vec::new();
    }
    let steps = pointer.strip_prefix('/').unwrap_or(pointer).split('/');
    steps
        .map(|step| step.replace("~1", "/").replace("~0", "~"))
        .collect()
}

fn shape_at(
    text: &FileText,
    steps: &[String],
    control: &Control,
) -> Result<Result<JsonShape, Malformed>> {
    let mut shape = JsonShape::default();
    let seed = ShapeLearner {
        shape: &mut shape,
        nodes: &mut 0,
    };
    let outcome = stream(text, control, AtPointer { steps, seed })?;
    Ok(outcome.map(|_| shape))
}

/// Runs `seed` over the one JSON value that the text must be.
fn stream<S, V>(text: &FileText, control: &Control, seed: S) -> Result<Result<V, Malformed>>
where
    S: for<'de> DeserializeSeed<'de, Value = V>,
{
    let mut input = serde_json::Deserializer::from_reader(text.reader(control)?);
    let value = seed
        .deserialize(&mut input)
        .and_then(|value| input.end().map(|()| value));
    control.check()?;
    Ok(value.map_err(|cause| clip(&cause.to_string(), LINE_CHARS).into_owned()))
}

fn texts(shape: &JsonShape, name: &str) -> Vec<String> {
    let text = |detail| {
        let mut out = String::new();
        shape.write(&mut out, name, 0, detail);
        out
    };
    DETAILS.map(text).into()
}
