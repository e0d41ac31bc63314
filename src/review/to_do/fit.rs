//! Whether a call that was written for a function's old parameters fits its new ones. Pure.

use super::types::{self, Acceptance, TypeRules};
use crate::outline::{
    CallArgument, CallSite, DeclaredParameter, EvidentType, FunctionHead, Passing, ResultUse,
};
use crate::patch::Change;

#[derive(Debug, PartialEq)]
pub(super) enum Fit<'a> {
    /// Its arguments are too many or too few, or one has a name that is gone.
    Broken,
    /// An argument now goes to a parameter that had another position, or is a reference that it no longer takes.
    Shifted,
    /// It has the right arguments by their number and their names.
    OtherTypes {
        /// Those that now go to a parameter of another type.
        arguments: Vec<&'a str>,
        /// Whether it gets another result, or has to be made in another way, as of a function that became `async`.
        result: bool,
    },
    /// A parameter has another type, which may well take its argument.
    Doubtful,
    /// The call or the function is not understood.
    Unknown,
    Fits,
}

/// `call` is `None` for one that cannot be read, or for a use of the function as a value.
pub(super) fn judge<'a>(
    heads: &Change<FunctionHead>,
    call: Option<&CallSite<'a>>,
    types: &TypeRules,
) -> Fit<'a> {
    let Change { before, after } = heads;
    let Some(call) = call.filter(|call| can_be_bound(after, call)) else {
        let fits = before.modifiers == after.modifiers
            && before.has_receiver == after.has_receiver
            && types.gives(&after.result, &before.result)
            && takes_every_old_call(heads, types);
        // Python may pass any argument by its name.
        let mut both = before.parameters.iter().zip(&after.parameters);
        let has_new_names = types.are_hints && both.any(|(old, new)| old.name != new.name);
        return if !fits {
            Fit::Unknown
        } else if has_new_names {
            Fit::Doubtful
        } else {
            Fit::Fits
        };
    };
    if call.is_open {
        return Fit::Fits;
    }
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
    let mut arguments = Vec::new();
    let mut is_doubtful = false;
    for ((argument, old), (_, new)) in old.into_iter().zip(new) {
        // A parameter that was only renamed has a name that is new, in the place of one that is gone.
        let has_moved = has(after, &old.name) || has(before, &new.name);
        let is_needless_reference = argument.text.starts_with('&')
            && old.r#type.starts_with('&')
            && new.r#type.starts_with(char::is_uppercase)
            && !types::is_generic(&new.r#type);
        if is_needless_reference || (argument.name.is_none() && old.name != new.name && has_moved) {
            return Fit::Shifted;
        }
        match types.still_takes(argument, &old.r#type, &new.r#type) {
            Acceptance::No => arguments.push(argument.text),
            Acceptance::Perhaps => is_doubtful = true,
            Acceptance::Yes => {}
        }
    }
    let manner = manner(heads, call);
    is_doubtful |= manner == Acceptance::Perhaps;
    let result = manner == Acceptance::No || gets_other_result(heads, call, types);
    // A method of Python that becomes static is called as it was. Any other change of the receiver concerns each call.
    let becomes_static = types.are_hints && before.has_receiver;
    if before.has_receiver != after.has_receiver && !becomes_static {
        Fit::Unknown
    } else if result || !arguments.is_empty() {
        Fit::OtherTypes { arguments, result }
    } else if is_doubtful {
        Fit::Doubtful
    } else {
        Fit::Fits
    }
}

/// Whether it is known which parameter each argument goes to.
fn can_be_bound(head: &FunctionHead, call: &CallSite) -> bool {
    let has_positions = call.arguments.iter().any(|each| each.name.is_none());
    !(call.has_spread || (head.inherits_parameters && has_positions))
}

/// Whether a call may go to a method that now needs `&mut self`, or that declares another exception.
fn manner(heads: &Change<FunctionHead>, call: &CallSite) -> Acceptance {
    let Change { before, after } = heads;
    if after.mutates_receiver && !before.mutates_receiver {
        return match &call.receiver {
            EvidentType::Written(own) if own.starts_with("&mut ") => Acceptance::Yes,
            EvidentType::Written(own) if own.starts_with('&') && !own.contains(" mut ") => {
                Acceptance::No
            }
            _ => Acceptance::Perhaps,
        };
    }
    let is_new =
        |exception: &String| !before.throws.contains(exception) && types::is_checked(exception);
    if !after.throws.iter().any(is_new) {
        Acceptance::Yes
    } else if call.may_throw {
        Acceptance::Perhaps
    } else {
        Acceptance::No
    }
}

fn gets_other_result(heads: &Change<FunctionHead>, call: &CallSite, types: &TypeRules) -> bool {
    let Change { before, after } = heads;
    if before.modifiers != after.modifiers {
        return true;
    }
    if types.gives(&after.result, &before.result) {
        return false;
    }
    match call.result_use {
        ResultUse::Used => true,
        ResultUse::Unwrapped => types::outermost(&before.result) != types::outermost(&after.result),
        ResultUse::Dropped => {
            types::is_fallible(&after.result) && !types::is_fallible(&before.result)
        }
    }
}

/// Whether a function takes a call, by the number, the names and the evident types of its arguments.
pub(super) fn acceptance(head: &FunctionHead, call: &CallSite, types: &TypeRules) -> Acceptance {
    if !can_be_bound(head, call) {
        return Acceptance::Perhaps;
    }
    let Some(bound) = bind(head, call) else {
        return Acceptance::No;
    };
    let each = bound
        .iter()
        .map(|(argument, parameter)| types.accepts(argument, &parameter.r#type));
    each.min().unwrap_or(Acceptance::Yes)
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
fn bind<'c, 'a, 'h>(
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

#[cfg(all(test, feature = "languages"))]
mod tests {
    use std::collections::HashSet;

    use super::*;
    use crate::outline::names::WantedWords;
    use crate::outline::{CallReader, Language};

    /// The verdict on `call`, which is on the last line of a text that defines `f` on its first.
    fn verdict(path: &str, old: &str, new: &str, call: &str) -> String {
        let language = Language::detect(path.as_bytes(), b"").unwrap();
        let head = |text: &str| {
            CallReader::new(language, text, &WantedWords::All)
                .unwrap()
                .function("f", 1)
                .unwrap()
        };
        let heads = Change {
            before: head(old),
            after: head(new),
        };
        let reader = CallReader::new(language, call, &WantedWords::All).unwrap();
        let calls = reader.calls("f", 1);
        let types = TypeRules {
            are_hints: language.has_type_hints(),
            removed: &HashSet::from(["Old".to_owned()]),
        };
        match judge(&heads, calls.first(), &types) {
            Fit::OtherTypes { result: true, .. } => "OtherResult".to_owned(),
            Fit::OtherTypes { arguments, .. } => format!("OtherTypes({arguments:?})"),
            fit => format!("{fit:?}"),
        }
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
            ("a: int | str", "a: str", "f(1)", r#"OtherTypes(["1"])"#),
            ("a: int | str", "a: str", "f('x')", "Fits"),
            ("a: int | str", "a: str", "f(g())", "Doubtful"),
            ("a: int", "a: str", "def g(x: str): f(x)", "Fits"),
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
                "a.rs",
                "fn f() -> A {}",
                "fn f() {}",
                "fn g() { h(f()); }",
                "OtherResult",
            ),
            (
                "a.rs",
                "fn f() {}",
                "fn f() -> A {}",
                "fn g() { f(); }",
                "Fits",
            ),
            (
                "a.rs",
                "fn f() {}",
                "fn f() -> io::Result<()> {}",
                "fn g() { f(); }",
                "OtherResult",
            ),
            (
                "a.rs",
                "fn f() -> Result<A> {}",
                "fn f() -> Result<B> {}",
                "fn g() { f()?; }",
                "Fits",
            ),
            (
                "a.rs",
                "fn f(a: A) {}",
                "fn f(a: impl Into<A>) {}",
                "fn g() { f(x); }",
                "Doubtful",
            ),
            (
                "a.rs",
                "fn f(a: A) {}",
                "fn f(a: A, b: B) {}",
                "fn g() { m!(f(h(1, 2)), 3); }",
                "Broken",
            ),
            (
                "a.rs",
                "fn f(a: A) {}",
                "fn f(a: A, b: B) {}",
                "fn g() { m!(f(1, 2)); }",
                "Fits",
            ),
            (
                "a.rs",
                "fn f(a: &Option<A>) {}",
                "fn f(a: Option<&A>) {}",
                "fn g() { f(&x); }",
                "Shifted",
            ),
            (
                "a.rs",
                "fn f() -> S<L, A> {}",
                "fn f() -> S<L, A, B> {}",
                "fn g() { h(f()); }",
                "Fits",
            ),
            (
                "a.rs",
                "fn f() -> S<A> {}",
                "fn f() -> S<A<B>> {}",
                "fn g() { h(f()); }",
                "OtherResult",
            ),
            (
                "a.ts",
                "function f(a: (| A | B)[]) {}",
                "function f(a: (A | B)[]) {}",
                "f(x)",
                "Fits",
            ),
            (
                "a.ts",
                "function f(a: { b: B }) {}",
                "function f(a: { b: B; c?: C }) {}",
                "f(x)",
                "Fits",
            ),
            (
                "a.ts",
                "function f(a: { b: B }) {}",
                "function f(a: { b: B; c: C }) {}",
                "f(x)",
                other,
            ),
            (
                "a.rs",
                "fn f(a: &String) {}",
                "fn f(a: &str) {}",
                "fn g() { f(&x); }",
                "Doubtful",
            ),
            (
                "a.ts",
                "function f(a: string) {}",
                "function f(a: Id) {}\ntype Id = string",
                "f(x)",
                "Fits",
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
