//! One reply: what a tool shows, the notes on what it leaves out, and the call that gets the rest.

use serde::Serialize;

use super::Next;
use crate::base::labels::{Fences, quote_impostors};
use crate::base::message::{Message, Sentence, Wording};
use crate::base::wording::{end_line, put};

/// What a tool shows. `Serialize` gives the fields of its JSON.
pub(crate) trait Body: Serialize {
    fn write(&self, out: &mut String);

    /// Writes the body and the page's notes, which come last unless a body places them itself.
    fn write_with_info(&self, out: &mut String, info: &str) {
        self.write(out);
        write_info(out, info);
    }

    /// The messages that the body itself holds and writes, such as its warnings, for a front end to reword.
    fn messages(&mut self) -> Vec<&mut Message> {
        Vec::new()
    }

    /// The `warning:` lines that the body itself writes. Any other line with such a label is marked as a quotation.
    fn own_warnings(&self) -> String {
        String::new()
    }

    /// Whether the body has a file's content between fences, where it must stay exact.
    fn has_fenced_content(&self) -> bool {
        false
    }

    fn image(&self) -> Option<&Image> {
        None
    }
}

pub(crate) fn write_info(out: &mut String, info: &str) {
    end_line(out);
    if !info.is_empty() {
        put!(out, "{info}");
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Image {
    /// With its article, as in "a PNG image".
    pub description: &'static str,
    pub mime_type: &'static str,
    pub bytes: Vec<u8>,
}

#[derive(Clone, Serialize)]
pub(crate) struct Page<B> {
    #[serde(flatten)]
    pub body: B,
    #[serde(skip_serializing_if = "str::is_empty")]
    info: Message,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next: Option<Next>,
}

impl<B: Body> Page<B> {
    pub fn new(body: B) -> Self {
        let (info, next) = (Message::default(), None);
        Self { body, info, next }
    }

    /// Adds sentences to `info`. Each is a `Message`, a string, or an `Option` of either.
    pub fn notes(mut self, sentences: impl IntoIterator<Item: Sentence>) -> Self {
        for sentence in sentences {
            self.info.push_sentence(sentence);
        }
        self
    }

    pub fn note(self, sentence: impl Sentence) -> Self {
        self.notes([sentence])
    }

    /// Puts a sentence before the other notes.
    pub fn lead(mut self, sentence: impl Sentence) -> Self {
        let others = std::mem::take(&mut self.info);
        self.note(sentence).note(others)
    }

    /// The same page around another body, such as a tool's enum of its kinds of reply.
    pub fn map<C>(self, change: impl FnOnce(B) -> C) -> Page<C> {
        let (body, info, next) = (change(self.body), self.info, self.next);
        Page { body, info, next }
    }

    /// Its notes and the messages of its body. A body that holds pages gives theirs as its own.
    pub fn messages(&mut self) -> Vec<&mut Message> {
        let mut messages = self.body.messages();
        messages.push(&mut self.info);
        messages
    }

    /// Puts its notes and the messages of its body in the words of a front end.
    pub fn reword(&mut self, wording: &dyn Wording) {
        for message in self.messages() {
            message.reword(wording);
        }
    }

    /// The text without the line of `next`.
    pub fn text_of_body(&self) -> String {
        let mut out = String::new();
        self.body.write_with_info(&mut out, &self.info);
        end_line(&mut out);
        let own_warnings = self.body.own_warnings();
        let mut fences = self.body.has_fenced_content().then(Fences::default);
        quote_impostors(&out, |line| match &mut fences {
            Some(fences) => fences.encloses(line),
            None => own_warnings.split_inclusive('\n').any(|own| own == line),
        })
    }

    /// The whole text, which is what the budget counts.
    pub fn text(&self) -> String {
        let mut out = self.text_of_body();
        out.extend(self.next.as_ref().map(Next::line));
        out
    }
}
