//! Whether a call that was written for a function's old parameters fits its new ones. Pure.

use std::collections::{BTreeSet, HashSet};

use crate::outline::{CallArgument, CallSite, DeclaredParameter, FunctionHead, Passing};
use crate::patch::Change;
use crate::review::words::is_letter;

/// A parameter of one of these types takes whatever it took before.
const ANY_TYPES: [&str; 5] = ["any", "unknown", "object", "interface{}", "mixed"];
/// Words of a type that do not change what it takes.
const IDLE_WORDS: [&str; 5] = ["final", "readonly", "const", "dyn", "_"];
/// The same in a hint that the language does not check, where they only spell a union or leave a type open.
const IDLE_HINT_WORDS: [&str; 4] = ["optional", "union", "none", "any"];

#[derive(Debug, PartialEq)]
pub(super) enum Fit<'a> {
    /// Its arguments are too many or too few, or one has a name that is gone.
    Broken,
    /// An argument now goes to a parameter that had another position.
    Shifted,
    /// These arguments now go to a parameter of another type.
    OtherTypes(Vec<&'a str>),
    /// The function returns something else, or is called in another way.
    OtherResult,
    /// The call or the function is not understood.
    Unknown,
    Fits,
}

/// How types are compared.
pub(super) struct TypeRules<'a> {
    /// Whether they are mere hints, as in Python, which are often spelt anew with the same meaning.
    pub are_hints: bool,
    /// The types that the change removed or renamed. Code that still names one is reported for that.
    pub removed: &'a HashSet<String>,
}

/// `call` is `None` for one that cannot be read, or for a use of the function as a value.
pub(super) fn judge<'a>(
    heads: &Change<FunctionHead>,
    call: Option<&CallSite<'a>>,
    types: &TypeRules,
) -> Fit<'a> {
    let Change { before, after } = heads;
    let has_same_result = before.modifiers == after.modifiers
        && before.has_receiver == after.has_receiver
        && types.takes(&after.result, &before.result);
    let Some(call) = call.filter(|call| !call.has_spread) else {
        let fits = has_same_result && takes_every_old_call(heads, types);
        return if fits { Fit::Fits } else { Fit::Unknown };
    };
    let (old, new) = match (bind(before, call), bind(after, call)) {
        (Some(old), Some(new)) => (old, new),
        (None, Some(_)) => return Fit::Fits,
        (Some(_), None) => return Fit::Broken,
        // A call that never fitted may be one that is not understood, as with a trailing lambda.
        (None, None) if takes_every_old_call(heads, types) => return judge(heads, None, types),
        (None, None) => return Fit::Broken,
    };
    let has =
        |head: &FunctionHead, name: &str| head.parameters.iter().any(|each| each.name == name);
    let mut doubtful = Vec::new();
    for ((argument, old), (_, new)) in old.into_iter().zip(new) {
        // A parameter that was only renamed has a name that is new, in the place of one that is gone.
        let is_shifted = old.name != new.name && (has(after, &old.name) || has(before, &new.name));
        if is_shifted {
            return Fit::Shifted;
        }
        if !types.takes(&old.r#type, &new.r#type) {
            doubtful.push(argument.text);
        }
    }
    // A method of Python that becomes static is called as it was. Any other change of the receiver concerns each call.
    let becomes_static = types.are_hints && before.has_receiver;
    if before.has_receiver != after.has_receiver && !becomes_static {
        Fit::Unknown
    } else if !doubtful.is_empty() {
        Fit::OtherTypes(doubtful)
    } else if before.modifiers != after.modifiers || (call.uses_result && !has_same_result) {
        Fit::OtherResult
    } else {
        Fit::Fits
    }
}

/// Whether the new parameters are the old ones, perhaps followed by some that may be left out.
pub(super) fn takes_every_old_call(heads: &Change<FunctionHead>, types: &TypeRules) -> bool {
    let old = &heads.before.parameters;
    let Some((kept, more)) = heads.after.parameters.split_at_checked(old.len()) else {
        return false;
    };
    let is_kept = |(old, new): (&DeclaredParameter, &DeclaredParameter)| {
        let is_known_by_name =
            old.passing == Passing::NameOnly || kept.iter().any(|each| each.name == old.name);
        old.passing == new.passing
            && (old.is_position_only || !new.is_position_only)
            && (old.name == new.name || !is_known_by_name)
            && (new.is_optional || !old.is_optional)
            && types.takes(&old.r#type, &new.r#type)
    };
    old.iter().zip(kept).all(is_kept) && !more.iter().any(is_required)
}

/// Whether it has only parameters such as `*args` and `**options`.
pub(super) fn takes_anything(head: &FunctionHead) -> bool {
    let is_rest =
        |each: &DeclaredParameter| matches!(each.passing, Passing::Rest | Passing::NamedRest);
    !head.parameters.is_empty() && head.parameters.iter().all(is_rest)
}

fn is_required(parameter: &DeclaredParameter) -> bool {
    !parameter.is_optional && matches!(parameter.passing, Passing::Position | Passing::NameOnly)
}

/// Each argument with the parameter that takes it. `None` if the function does not take these arguments.
pub(super) fn bind<'c, 'a, 'h>(
    head: &'h FunctionHead,
    call: &'c CallSite<'a>,
) -> Option<Vec<(&'c CallArgument<'a>, &'h DeclaredParameter)>> {
    let receivers = usize::from(head.has_receiver && call.passes_receiver);
    let with = |passing: Passing| {
        head.parameters
            .iter()
            .filter(move |each| each.passing == passing)
    };
    let mut by_position = with(Passing::Position);
    let mut bound: Vec<(&CallArgument, &DeclaredParameter)> = Vec::new();
    for argument in call.arguments.get(receivers..)? {
        let parameter = match argument.name {
            None => by_position.next().or(with(Passing::Rest).next()),
            Some(name) => {
                let mut named = by_position.clone().chain(with(Passing::NameOnly));
                named
                    .find(|each| each.name == name && !each.is_position_only)
                    .or(with(Passing::NamedRest).next())
            }
        };
        bound.push((argument, parameter?));
    }
    let is_given = |parameter: &DeclaredParameter| {
        bound.iter().any(|(_, each)| std::ptr::eq(*each, parameter))
    };
    let mut required = head.parameters.iter().filter(|each| is_required(each));
    required.all(is_given).then_some(bound)
}

impl TypeRules<'_> {
    /// Whether a value of the type `given` evidently is one of the type `wanted`. A type that is not written is no
    /// obstacle.
    pub fn takes(&self, given: &str, wanted: &str) -> bool {
        if given.is_empty() || wanted.is_empty() || given == wanted {
            return true;
        }
        let given = parts(given);
        let wanted = parts(wanted);
        let is_any = |member: &[&str]| ANY_TYPES.contains(&member.concat().to_lowercase().as_str());
        if wanted.split(|part| *part == "|").any(is_any) {
            return true;
        }
        if self.are_hints {
            let names = |parts: &[&str]| -> BTreeSet<String> {
                let words = parts.iter().filter(|part| part.starts_with(is_letter));
                let words = words
                    .filter(|word| !self.removed.contains(**word))
                    .map(|word| word.to_lowercase());
                words
                    .filter(|word| !IDLE_HINT_WORDS.contains(&word.as_str()))
                    .collect()
            };
            return names(&given).is_subset(&names(&wanted));
        }
        let is_same = |given: &[&str], wanted: &[&str]| {
            let mut pairs = given.iter().zip(wanted);
            given.len() == wanted.len()
                && pairs.all(|(old, new)| {
                    old == new || self.removed.contains(*old) || self.removed.contains(*new)
                })
        };
        let mut members = given.split(|part| *part == "|");
        members.all(|given| {
            wanted
                .split(|part| *part == "|")
                .any(|wanted| is_same(given, wanted))
        })
    }
}

/// The words and marks of a type, without qualifiers such as `std::io::`, and without Rust's lifetimes.
fn parts(mut text: &str) -> Vec<&str> {
    let mut parts: Vec<&str> = Vec::new();
    while let Some(first) = text.chars().next() {
        let letters_from =
            |start: usize| text.len() - text[start..].trim_start_matches(is_letter).len();
        // A quote opens a lifetime in `'a`, and a literal type in `'a'`.
        let is_lifetime =
            first == '\'' && letters_from(1) > 1 && !text[letters_from(1)..].starts_with('\'');
        let length = letters_from(usize::from(is_lifetime)).max(first.len_utf8());
        let (part, rest) = text.split_at(length);
        text = rest;
        let qualified = rest.strip_prefix("::").or(rest.strip_prefix('.'));
        if let Some(name) = qualified.filter(|name| is_letter(first) && name.starts_with(is_letter))
        {
            text = name;
        } else if part == ">" && parts.last() == Some(&"<") {
            parts.pop();
        } else if !is_lifetime
            && !first.is_whitespace()
            && !",;\"".contains(first)
            && !IDLE_WORDS.contains(&part)
        {
            parts.push(part);
        }
    }
    parts
}

#[cfg(all(test, feature = "languages"))]
mod tests {
    use super::*;
    use crate::outline::{CallReader, Language};

    /// The verdict on `call`, which is on the last line of a text that defines `f` on its first.
    fn verdict(path: &str, old: &str, new: &str, call: &str) -> String {
        let language = Language::detect(path.as_bytes(), b"").unwrap();
        let head = |text: &str| {
            CallReader::new(language, text)
                .unwrap()
                .function("f", 1)
                .unwrap()
        };
        let heads = Change {
            before: head(old),
            after: head(new),
        };
        let calls = CallReader::new(language, call).unwrap().calls("f", 1);
        let types = TypeRules {
            are_hints: language.has_type_hints(),
            removed: &HashSet::from(["Old".to_owned()]),
        };
        format!("{:?}", judge(&heads, calls.first(), &types))
    }

    #[test]
    fn python_binds_by_position_and_by_name() {
        for (old, new, call, expected) in [
            ("a", "a, b", "f(1)", "Broken"),
            ("a", "a, b=2", "f(1)", "Fits"),
            ("a", "b", "f(1)", "Fits"),
            ("a", "b", "f(a=1)", "Broken"),
            ("a, b", "b, a", "f(1, 2)", "Shifted"),
            ("a, b", "b, a", "f(a=1, b=2)", "Fits"),
            ("a, b=1", "a, *, b=1", "f(1, 2)", "Broken"),
            ("a, b", "a, **rest", "f(1, b=2)", "Fits"),
            ("self, a", "self, a, b", "x.f(1)", "Broken"),
            ("self, a", "self, a, b", "Base.f(self, 1)", "Broken"),
            ("a", "a, /", "f(a=1)", "Broken"),
            ("a", "self, a", "C.f(1)", "Unknown"),
            ("a", "a, b", "f(*all)", "Unknown"),
            ("a", "a, b=1", "f(*all)", "Fits"),
            ("a", "a: int", "f(1)", "Fits"),
            (
                "a: t.Optional[t.List[int]]",
                "a: list[int] | None",
                "f(x)",
                "Fits",
            ),
            ("a: int", "a: str", "f(1)", r#"OtherTypes(["1"])"#),
        ] {
            let define = |parameters| format!("def f({parameters}): pass\n");
            assert_eq!(
                verdict("a.py", &define(old), &define(new), call),
                expected,
                "{new}: {call}"
            );
        }
    }

    #[test]
    fn typed_languages_compare_counts_types_and_results() {
        let other = r#"OtherTypes(["x"])"#;
        for (path, old, new, call, expected) in [
            (
                "a.ts",
                "const f = (a: A) => 1",
                "const f = (a: A, b?: B) => 1",
                "f(x)",
                "Fits",
            ),
            (
                "a.ts",
                "function f(a: A) {}",
                "function f(a: A | B) {}",
                "f<T>(x)",
                "Fits",
            ),
            (
                "a.ts",
                "function f(a: A) {}",
                "function f(a: A[]) {}",
                "f(x)",
                other,
            ),
            (
                "a.ts",
                "function f(a: A) {}",
                "async function f(a: A) {}",
                "f(x)",
                "OtherResult",
            ),
            (
                "a.ts",
                "function f(a: Old) {}",
                "function f(a: New) {}",
                "f(x)",
                "Fits",
            ),
            (
                "a.js",
                "function f(a) {}",
                "function f(a, ...b) {}",
                "f(x)",
                "Fits",
            ),
            (
                "a.rs",
                "fn f(&self) {}",
                "fn f(&self, a: u8) {}",
                "fn g() { T::f(x); }",
                "Broken",
            ),
            (
                "a.rs",
                "fn f(a: &'a io::A<'a>) {}",
                "fn f(b: &A) {}",
                "fn g() { f(x); }",
                "Fits",
            ),
            (
                "a.rs",
                "fn f(a: &A) {}",
                "fn f(a: &mut A) {}",
                "fn g() { f::<u8>(x); }",
                other,
            ),
            (
                "a.rs",
                "fn f() -> A {}",
                "fn f() -> Option<A> {}",
                "fn g() { h(f()); }",
                "OtherResult",
            ),
            (
                "a.go",
                "func f(a, b int) {}",
                "func f(a int) {}",
                "func g() { f(1, 2) }",
                "Broken",
            ),
            (
                "a.go",
                "func (r R) f() {}",
                "func (r R) f(o ...O) {}",
                "func g() { r.f() }",
                "Fits",
            ),
            (
                "A.java",
                "void f(int a) {}",
                "void f(int a, B... b) {}",
                "class C { int c = d.f(1); }",
                "Fits",
            ),
            (
                "A.java",
                "void f(int a) {}",
                "void f(long a, B b) {}",
                "class C { int c = f(1); }",
                "Broken",
            ),
            (
                "a.c",
                "int f(void) {}",
                "int f(char *a) {}",
                "int g() { f(); }",
                "Broken",
            ),
            ("a.rb", "def f(a) end", "def f(a, b: 1) end", "f(1)", "Fits"),
            (
                "a.kt",
                "fun f(a: A) {}",
                "fun f(a: A, b: B = c) {}",
                "fun g() { f(1) }",
                "Fits",
            ),
            (
                "a.php",
                "<?php function f($a) {}",
                "<?php function f($a, $b) {}",
                "<?php f(1);",
                "Broken",
            ),
        ] {
            assert_eq!(verdict(path, old, new, call), expected, "{new}: {call}");
        }
    }
}
