//! A finished reply, in its two views.

use std::sync::Arc;

use serde_json::Value;

use super::{Body, Image, Page};
use crate::base::error::{ErrorKind, Result};
use crate::base::message::Message;

/// The reply to a call. The text and the JSON hold the same selection.
#[derive(Clone, Debug)]
pub struct Output {
    text: String,
    body_len: usize,
    json: Arc<Value>,
    image: Option<Image>,
}

impl Output {
    /// `warnings` are about the call's arguments, and join any that the reply has itself.
    pub(crate) fn new(reply: &Page<impl Body>, warnings: &[Message]) -> Result<Self> {
        let mut json = serde_json::to_value(reply).map_err(|cause| {
            ErrorKind::Io.error(
                format!("Could not encode the reply: {cause}."),
                "Report this.",
            )
        })?;
        let mut text = reply.text_of_body();
        text.push_str(&crate::base::wording::warnings(warnings));
        if let (false, Some(fields)) = (warnings.is_empty(), json.as_object_mut())
            && let Value::Array(all) = fields
                .entry("warnings")
                .or_insert_with(|| Value::Array(Vec::new()))
        {
            all.extend(warnings.iter().map(|warning| warning.as_str().into()));
        }
        let body_len = text.len();
        text.extend(reply.next.as_ref().map(|next| next.line()));
        Ok(Self {
            text,
            body_len,
            json: Arc::new(json),
            image: reply.body.image().cloned(),
        })
    }

    /// Opens the text with `heading`, and gives the JSON the field `work_tree`.
    pub(crate) fn name_work_tree(&mut self, folder: &str, heading: &str) {
        self.text.insert_str(0, &format!("{heading}\n"));
        self.body_len += heading.len() + 1;
        if let Value::Object(fields) = Arc::make_mut(&mut self.json) {
            fields.shift_insert(0, "work_tree".into(), folder.into());
        }
    }

    /// The text that a model gets. Where there is more, its last line is the call that gets it.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The text without that last line.
    pub fn body(&self) -> &str {
        &self.text[..self.body_len]
    }

    /// The reply as one JSON object.
    pub fn json(&self) -> &Value {
        &self.json
    }

    /// The tool and the arguments that give the next page, if there is one.
    pub fn next(&self) -> Option<(&str, &Value)> {
        let next = self.json.get("next")?;
        Some((next["tool"].as_str()?, &next["arguments"]))
    }

    /// The MIME type and the bytes of the image that was read, if it was one.
    pub fn image(&self) -> Option<(&str, &[u8])> {
        self.image
            .as_ref()
            .map(|image| (image.mime_type, image.bytes.as_slice()))
    }
}
