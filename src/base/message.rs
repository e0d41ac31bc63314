//! Morsel's own sentences (errors, hints, notes and warnings) as data, so that each front end can word them its way.
//!
//! One hint reads ``git_log {"count":1} has more; raise `max_tokens`.`` to a model that calls tools, and
//! `` `morsel log --count 1` has more; raise --max-tokens.`` in a shell. It is written once:
//!
//! ```text
//! message!("{} has more; raise `max_tokens`.", call("git_log").with("count", 1))
//! ```
//!
//! | In `message!` | Is |
//! |---|---|
//! | `` `offset` `` | the name of an argument |
//! | `<read_file>` | the name of a tool |
//! | `{}`, given a [`call`] | a tool with its arguments, which the command line turns into a command to paste |
//! | `{}`, given an [`argument`] | an argument whose name is not fixed, or one with its value |
//! | `{}`, given a [`Message`] | that message, with its parts |
//! | `{}`, given anything else | the user's or the repository's words, which are never reworded |
//!
//! A plain string converts to a message that is never reworded.

use std::fmt::{self, Write as _};
use std::ops::{AddAssign, Deref, Range};

use serde::{Serialize, Serializer};
use serde_json::{Map, Value, json};

/// How a front end names tools and arguments in errors, hints, notes and warnings.
///
/// See [`Toolbox::worded`](crate::Toolbox::worded). Where a method returns `None`, the library's own words stay.
pub trait Wording: Send + Sync {
    /// The words for a tool, or with `arguments` (a JSON object) for a whole call of it.
    fn call(&self, tool: &str, arguments: Option<&Value>) -> Option<String>;

    /// The words for an argument, or with `value` for giving it that value. It belongs to the tool that was called,
    /// or else to `named_tool`, the last one that the sentence named.
    fn argument(
        &self,
        name: &str,
        value: Option<&Value>,
        named_tool: Option<&str>,
    ) -> Option<String>;
}

/// Text that knows where it names a tool or an argument. Any string converts to one that names none.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Message {
    /// The whole text, in the library's words.
    text: String,
    /// In the order of the text. A boxed slice keeps `Error`, which holds two messages, small.
    mentions: Box<[(Range<usize>, Mention)]>,
}

/// A part of a message that each front end words its own way.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Mention {
    Call {
        tool: &'static str,
        arguments: Option<Value>,
    },
    Argument {
        name: String,
        value: Option<Value>,
    },
}

/// A call of `tool`, to which [`Mention::with`] adds arguments: `call("git_undo").with("operation", 9)`.
pub(crate) fn call(tool: &'static str) -> Mention {
    call_with(tool, Map::new())
}

/// A call of `tool` with arguments that are already gathered.
pub(crate) fn call_with(tool: &'static str, arguments: Map<String, Value>) -> Mention {
    let arguments = Some(arguments.into());
    Mention::Call { tool, arguments }
}

/// A tool whose name is not fixed. For one that is, write `<read_file>` in the template.
pub(crate) fn tool_named(tool: &'static str) -> Mention {
    let arguments = None;
    Mention::Call { tool, arguments }
}

/// An argument, to which [`Mention::set_to`] can give a value: `argument("offset").set_to(40)`.
pub(crate) fn argument(name: &str) -> Mention {
    let name = name.to_owned();
    Mention::Argument { name, value: None }
}

impl Mention {
    /// Adds an argument to a [`call`]. Paths count from the root.
    pub fn with(mut self, name: &str, value: impl Serialize) -> Self {
        if let Self::Call { arguments, .. } = &mut self {
            arguments.get_or_insert_default()[name] = json!(value);
        }
        self
    }

    /// Gives an [`argument`] its value.
    pub fn set_to(mut self, given: impl Serialize) -> Self {
        if let Self::Argument { value, .. } = &mut self {
            *value = Some(json!(given));
        }
        self
    }

    /// As a caller of tools reads it.
    fn library_words(&self) -> String {
        let (name, detail) = match self {
            Self::Call { tool, arguments } => ((*tool).to_owned(), arguments),
            Self::Argument { name, value } => (format!("`{name}`"), value),
        };
        let is_plain = |word: &str| !word.is_empty() && word.bytes().all(|b| b.is_ascii_graphic());
        match detail {
            Some(Value::Object(fields)) if fields.is_empty() => name,
            Some(Value::String(word)) if is_plain(word) => format!("{name} {word}"),
            Some(detail) => format!("{name} {detail}"),
            None => name,
        }
    }
}

/// Builds a [`Message`] from a template, as the module's comment shows. Only a bare `{}` takes a value.
macro_rules! message {
    ($template:literal $(, $value:expr)* $(,)?) => {{
        #[allow(unused_imports)]
        use $crate::base::message::Piece as _;
        const {
            let values: &[&str] = &[$(stringify!($value)),*];
            assert!(
                $crate::base::message::takes_values($template, values.len()),
                "message! takes one value for each {{}}, and no {{name}} or {{:?}}"
            );
        }
        $crate::base::message::Message::from_template($template, [$(($value).to_message()),*])
    }};
}
pub(crate) use message;

/// Whether `template` has `values` times `{}`, and nothing that only `format!` would understand.
pub(crate) const fn takes_values(template: &str, values: usize) -> bool {
    let mut rest = template.as_bytes();
    let mut found = 0;
    while let [first, later @ ..] = rest {
        match (first, later) {
            (b'{', [b'}', ..]) => found += 1,
            (b'{', [b':' | b'_' | b'a'..=b'z' | b'A'..=b'Z', ..]) => return false,
            _ => {}
        }
        rest = later;
    }
    found == values
}

/// What can take the place of a `{}` in `message!`.
pub(crate) trait Piece {
    fn to_message(&self) -> Message;
}

impl<T: fmt::Display + ?Sized> Piece for T {
    fn to_message(&self) -> Message {
        self.to_string().into()
    }
}

impl Piece for Message {
    fn to_message(&self) -> Message {
        self.clone()
    }
}

impl Piece for Mention {
    fn to_message(&self) -> Message {
        let text = self.library_words();
        let mentions = Box::new([(0..text.len(), self.clone())]);
        Message { text, mentions }
    }
}

/// A sentence, or an `Option` of one. `None` is the empty message.
pub(crate) trait Sentence {
    fn into_message(self) -> Message;
}

impl Sentence for Message {
    fn into_message(self) -> Message {
        self
    }
}

impl Sentence for String {
    fn into_message(self) -> Message {
        self.into()
    }
}

impl Sentence for &str {
    fn into_message(self) -> Message {
        self.into()
    }
}

impl<T: Sentence> Sentence for Option<T> {
    fn into_message(self) -> Message {
        self.map(T::into_message).unwrap_or_default()
    }
}

impl Message {
    /// The work of `message!`, which has checked that there is a value for each `{}`.
    pub(crate) fn from_template<const N: usize>(template: &'static str, values: [Self; N]) -> Self {
        let mut message = Self::default();
        let mut values = values.into_iter();
        for words in template.split("{}") {
            message.push_own_words(words);
            message += values.next().unwrap_or_default();
        }
        message
    }

    /// Appends a part of a template, in which `` `name` `` is an argument and `<name>` a tool.
    fn push_own_words(&mut self, mut words: &'static str) {
        while let Some(start) = words.find(['`', '<']) {
            let (before, opening, rest) =
                (&words[..start], &words[start..=start], &words[start + 1..]);
            self.text.push_str(before);
            let after = rest.trim_start_matches(|c: char| c.is_ascii_lowercase() || c == '_');
            let name = &rest[..rest.len() - after.len()];
            let mention = match (opening, after.chars().next()) {
                ("`", Some('`')) if !name.is_empty() => argument(name),
                ("<", Some('>')) if name.contains('_') => tool_named(name),
                _ => {
                    self.text.push_str(opening);
                    words = rest;
                    continue;
                }
            };
            *self += mention.to_message();
            words = &after[1..];
        }
        self.text.push_str(words);
    }

    /// Appends a sentence after a space. An empty one, or `None`, adds nothing.
    pub(crate) fn push_sentence(&mut self, sentence: impl Sentence) {
        let sentence = sentence.into_message();
        if !self.is_empty() && !sentence.is_empty() {
            self.text.push(' ');
        }
        *self += sentence;
    }

    /// Puts each tool and argument in the words of a front end. The result is final: it has no parts left.
    pub(crate) fn reword(&mut self, wording: &dyn Wording) {
        let mut text = String::new();
        let mut copied_to = 0;
        let mut named_tool = None;
        for (place, mention) in &self.mentions {
            let words = match mention {
                Mention::Call { tool, arguments } => {
                    named_tool = Some(*tool);
                    wording.call(tool, arguments.as_ref())
                }
                Mention::Argument { name, value } => {
                    wording.argument(name, value.as_ref(), named_tool)
                }
            };
            if let Some(words) = words {
                _ = write!(text, "{}{words}", &self.text[copied_to..place.start]);
                copied_to = place.end;
            }
        }
        text.push_str(&self.text[copied_to..]);
        *self = text.into();
    }

    /// The text.
    pub fn as_str(&self) -> &str {
        &self.text
    }
}

impl<T: Into<String>> From<T> for Message {
    fn from(text: T) -> Self {
        Self {
            text: text.into(),
            mentions: Box::default(),
        }
    }
}

impl<T: Into<Message>> AddAssign<T> for Message {
    fn add_assign(&mut self, more: T) {
        let more = more.into();
        let shift = self.text.len();
        self.text.push_str(&more.text);
        let mut mentions = std::mem::take(&mut self.mentions).into_vec();
        for (place, mention) in more.mentions {
            mentions.push((place.start + shift..place.end + shift, mention));
        }
        self.mentions = mentions.into();
    }
}

/// There is no `Display`, so that `format!` cannot drop a message's parts by accident.
impl Deref for Message {
    type Target = str;

    fn deref(&self) -> &str {
        &self.text
    }
}

impl Serialize for Message {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.text)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Shows what it is asked to word.
    struct Brackets;

    impl Wording for Brackets {
        fn call(&self, tool: &str, arguments: Option<&Value>) -> Option<String> {
            Some(format!("[{tool} {}]", json!(arguments)))
        }

        fn argument(&self, name: &str, value: Option<&Value>, of: Option<&str>) -> Option<String> {
            let of = of.unwrap_or("own");
            (name != "both").then(|| format!("[{of}.{name}={}]", json!(value)))
        }
    }

    fn reworded(mut message: Message) -> String {
        message.reword(&Brackets);
        message.text
    }

    #[test]
    fn each_front_end_words_the_same_parts() {
        let inner = message!("{}", call("git_log").with("count", 1));
        let hint = message!(
            "Give `depth`, `both` or {}; or <read_file> with `symbol`; or {}.",
            argument("offset").set_to(40),
            inner
        );
        assert_eq!(
            hint.as_str(),
            r#"Give `depth`, `both` or `offset` 40; or read_file with `symbol`; or git_log {"count":1}."#
        );
        assert_eq!(
            reworded(hint),
            r#"Give [own.depth=null], `both` or [own.offset=40]; or [read_file null] with [read_file.symbol=null]; or [git_log {"count":1}]."#
        );
    }

    #[test]
    fn other_peoples_words_are_never_reworded() {
        let name = "`depth` <read_file> {}";
        assert_eq!(reworded(message!("{} {}", name, 1)), format!("{name} 1"));
        assert_eq!(reworded(name.into()), name);
        let plain = message!("Run `git stash list` as Name <a@b>, or <x>.");
        assert_eq!(reworded(plain.clone()), plain.text);
    }

    #[test]
    fn a_template_takes_only_bare_placeholders() {
        assert!(takes_values(r#"{} of {"a": 1} {}"#, 2));
        assert!(!takes_values("{}", 0) && !takes_values("{path}", 0) && !takes_values("{:?}", 1));
    }
}
