//! Whether a call that was written for a function's old parameters fits its new ones. Pure.

use super::binding::{
    bind, can_be_bound, has_parameter, is_required, names_a_lost_parameter, takes_every_old_call,
};
use super::known_types;
use super::shapes::TypeShape;
use super::types::{Acceptance, TypeRules};
use crate::outline::names::{Conformance, MemberLookup};
use crate::outline::{
    CallArgument, CallSite, DeclaredParameter, EvidentType, FunctionHead, Passing, ResultUse,
};
use crate::patch::Change;
use crate::review::words::is_letter;

#[derive(Debug, PartialEq)]
pub(super) enum Fit<'a> {
    /// Its arguments are too many or too few, or one has a name that is gone.
    Broken,
    /// An argument now goes to a parameter that had another position, is a reference that it no longer takes, or is still
    /// declared with a type that now clashes.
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
    let Some(call) = call else {
        return judge_any_call(heads, types);
    };
    if !can_be_bound(after, call) {
        return judge_unbound(heads, call, types);
    }
    // In Go, a field that moved to an embedded struct is still reached by its name, but not in a literal.
    let is_embedded = |field: &DeclaredParameter| field.r#type.ends_with(&field.name);
    if call.is_open
        && after.parameters.iter().any(is_embedded)
        && types.conformance() == Conformance::Structural
        && names_a_lost_parameter(heads, call)
    {
        return Fit::Broken;
    }
    if call.is_open {
        return Fit::Fits;
    }
    let (old, new) = match (bind(before, call), bind(after, call)) {
        (Some(old), Some(new)) => (old, new),
        (None, Some(_)) => return Fit::Fits,
        (Some(_), None) => return Fit::Broken,
        // A call that never fitted may be one that is not understood, as with a trailing lambda.
        (None, None) if takes_every_old_call(heads, types) != Acceptance::No => {
            return judge_any_call(heads, types);
        }
        (None, None) => return Fit::Broken,
    };
    // An element gave its attributes to a component that took none.
    if old.len() < new.len() {
        return Fit::Doubtful;
    }
    let mut arguments = Vec::new();
    let mut is_doubtful = false;
    for ((argument, old), (_, new)) in old.into_iter().zip(new) {
        // A parameter that was only renamed has a name that is new, in the place of one that is gone.
        let has_moved = has_parameter(after, &old.name) || has_parameter(before, &new.name);
        let is_needless_reference = argument.text.starts_with('&')
            && old.r#type.starts_with('&')
            && new.r#type.starts_with(char::is_uppercase)
            && !known_types::is_generic(&new.r#type);
        if is_needless_reference || (argument.name.is_none() && old.name != new.name && has_moved) {
            return Fit::Shifted;
        }
        match still_takes(argument, old, new, types) {
            Acceptance::No if argument.r#type == EvidentType::Written(old.r#type.clone()) => {
                return Fit::Shifted;
            }
            Acceptance::No => arguments.push(argument.text),
            Acceptance::Perhaps => is_doubtful = true,
            Acceptance::Yes => {}
        }
    }
    let of_result = manner(heads, call)
        .min(modifiers(heads, call, types))
        .min(result(heads, call, types));
    is_doubtful |= of_result == Acceptance::Perhaps;
    let result = of_result == Acceptance::No;
    // A method of Python that becomes static is called as it was, and one that stops being so often is. In other languages
    // a change of the receiver concerns each call.
    is_doubtful |= !before.has_receiver && after.has_receiver;
    if before.has_receiver != after.has_receiver && !types.are_hints() {
        Fit::Unknown
    } else if result || !arguments.is_empty() {
        Fit::OtherTypes { arguments, result }
    } else if is_doubtful {
        Fit::Doubtful
    } else {
        Fit::Fits
    }
}

/// The verdict on a call that spreads some arguments, or gives them to the fields of a base. Python's may then hold just
/// what the new parameters take, unless it spreads none and has to give one more.
fn judge_unbound(heads: &Change<FunctionHead>, call: &CallSite, types: &TypeRules) -> Fit<'static> {
    let Change { before, after } = heads;
    let needs_more = after
        .parameters
        .iter()
        .any(|new| is_required(new) && !has_parameter(before, &new.name));
    let may_fit = types.are_hints()
        && before.modifiers == after.modifiers
        && (call.has_spread || !needs_more)
        && !names_a_lost_parameter(heads, call);
    match judge_any_call(heads, types) {
        Fit::Unknown if may_fit => Fit::Doubtful,
        fit => fit,
    }
}

/// The verdict on a call of which nothing is known.
fn judge_any_call(heads: &Change<FunctionHead>, types: &TypeRules) -> Fit<'static> {
    let Change { before, after } = heads;
    if before.modifiers != after.modifiers || before.has_receiver != after.has_receiver {
        return Fit::Unknown;
    }
    // Python may pass any argument by its name.
    let mut both = before.parameters.iter().zip(&after.parameters);
    let has_new_names = types.are_hints()
        && both.any(|(old, new)| old.passing == Passing::Position && old.name != new.name);
    match takes_every_old_call(heads, types).min(types.gives(&after.result, &before.result)) {
        Acceptance::No => Fit::Unknown,
        Acceptance::Yes if !has_new_names => Fit::Fits,
        _ => Fit::Doubtful,
    }
}

/// A parameter that has another name as well as another type takes something else, as in `injector: Injector` and
/// `options: Options`. The doubt of their types then counts for nothing, unless the new one is meant to take more.
fn still_takes(
    argument: &CallArgument,
    old: &DeclaredParameter,
    new: &DeclaredParameter,
    types: &TypeRules,
) -> Acceptance {
    let is_simple = |text: &str| text.chars().all(is_letter);
    let is_another = old.name != new.name
        && [&old.name, &new.name, &old.r#type, &new.r#type]
            .iter()
            .all(|text| is_simple(text))
        && !known_types::is_generic(&new.r#type);
    match types.still_takes(argument, &old.r#type, &new.r#type) {
        Acceptance::Perhaps if is_another => Acceptance::No,
        acceptance => acceptance,
    }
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
    let is_new = |exception: &String| {
        !before.throws.contains(exception) && known_types::is_checked(exception)
    };
    if !after.throws.iter().any(is_new) {
        Acceptance::Yes
    } else if call.may_throw {
        Acceptance::Perhaps
    } else {
        Acceptance::No
    }
}

/// Whether a call may go to a function that has gained or lost a word such as `async` or `static`.
fn modifiers(heads: &Change<FunctionHead>, call: &CallSite, types: &TypeRules) -> Acceptance {
    let Change { before, after } = heads.as_ref().map(|head| &head.modifiers);
    // Java and its like reach a static method from an instance too.
    let is_static_lax = types
        .language
        .is_some_and(|language| language.naming().member_lookup == MemberLookup::Inside);
    // A function of JavaScript may give a promise without saying `async`, and any value may be awaited.
    let is_async_lax = types.is_ecmascript();
    let mut all = Acceptance::Yes;
    for gained in after.iter().filter(|word| !before.contains(word)) {
        all = all.min(match gained.as_str() {
            "async" if call.is_awaited || heads.before.result.starts_with("Promise<") => {
                Acceptance::Yes
            }
            "async" if is_async_lax && call.is_returned => Acceptance::Perhaps,
            "static" => Acceptance::only_if(is_static_lax),
            _ => Acceptance::No,
        });
    }
    for lost in before.iter().filter(|word| !after.contains(word)) {
        all = all.min(match lost.as_str() {
            "unsafe" | "suspend" => Acceptance::Yes,
            "async" if !call.is_awaited && call.result_use == ResultUse::Dropped => Acceptance::Yes,
            "async" if heads.after.result.starts_with("Promise<") => Acceptance::Yes,
            "async" if is_async_lax => Acceptance::Perhaps,
            "static" if is_static_lax && !call.is_qualified => Acceptance::Perhaps,
            _ => Acceptance::No,
        });
    }
    all
}

/// Whether what a call does with its result suits the new one.
fn result(heads: &Change<FunctionHead>, call: &CallSite, types: &TypeRules) -> Acceptance {
    let Change { before, after } = heads.as_ref().map(|head| head.result.as_str());
    let awaited = |result: &str| match result
        .strip_prefix("Promise<")
        .and_then(|rest| rest.strip_suffix('>'))
    {
        Some(value) if call.is_awaited => value.to_owned(),
        _ => result.to_owned(),
    };
    let is_harmless = match call.result_use {
        ResultUse::Used | ResultUse::Browsed => only_blanks_differ(call.assigned_to, before, after),
        ResultUse::Unwrapped => known_types::outermost(before) == known_types::outermost(after),
        ResultUse::Dropped => !known_types::is_fallible(after) || known_types::is_fallible(before),
    };
    if is_harmless {
        return Acceptance::Yes;
    }
    let acceptance = types.gives(&awaited(after), &awaited(before));
    let is_wrapped_anew =
        known_types::hides_its_value(after) != known_types::hides_its_value(before);
    let may_do = call.result_use == ResultUse::Browsed || known_types::are_akin(before, after);
    if may_do && !is_wrapped_anew {
        return acceptance.max(Acceptance::Perhaps);
    }
    acceptance
}

/// Whether two tuples differ only in the parts that `_` takes, as in `_, err`.
fn only_blanks_differ(targets: &str, old: &str, new: &str) -> bool {
    let targets = Vec::from_iter(targets.trim_matches(['(', ')']).split(',').map(str::trim));
    let (TypeShape::Named(_, old), TypeShape::Named(_, new)) =
        (TypeShape::of(old), TypeShape::of(new))
    else {
        return false;
    };
    let mut parts = targets.iter().zip(old.iter().zip(&new));
    targets.len() > 1
        && [old.len(), new.len()] == [targets.len(); 2]
        && parts.all(|(target, (old, new))| *target == "_" || old == new)
}

#[cfg(all(test, feature = "languages"))]
mod tests;
