//! Binds the arguments of a call to the parameters of a function. Pure.

use super::types::{Acceptance, TypeRules};
use crate::outline::{CallArgument, CallSite, DeclaredParameter, FunctionHead, Passing};
use crate::patch::Change;

/// Whether it is known which parameter each argument goes to.
pub(super) fn can_be_bound(head: &FunctionHead, call: &CallSite) -> bool {
    let has_positions = call.arguments.iter().any(|each| each.name.is_none());
    !(call.has_spread || (head.inherits_parameters && has_positions))
}

/// Whether each old parameter is still there, in its position if it has one, and all new ones may be left out.
pub(super) fn takes_every_old_call(heads: &Change<FunctionHead>, types: &TypeRules) -> Acceptance {
    let mut news = Vec::from_iter(&heads.after.parameters);
    let mut all = Acceptance::Yes;
    for old in &heads.before.parameters {
        let is_successor = |new: &&DeclaredParameter| match old.passing {
            Passing::NameOnly => new.name == old.name,
            Passing::NamedRest => new.passing == Passing::NamedRest,
            Passing::Position | Passing::Rest => true,
        };
        let Some(index) = news.iter().position(is_successor) else {
            return Acceptance::No;
        };
        let new = news.remove(index);
        let is_passed_alike = old.passing == new.passing
            && (old.is_position_only || !new.is_position_only)
            && (old.name == new.name || !has_parameter(&heads.after, &old.name))
            && (new.is_optional || !old.is_optional);
        all = all
            .min(Acceptance::only_if(is_passed_alike))
            .min(types.takes(&old.r#type, &new.r#type));
    }
    all.min(Acceptance::only_if(!news.into_iter().any(is_required)))
}

pub(super) fn has_parameter(head: &FunctionHead, name: &str) -> bool {
    head.parameters.iter().any(|each| each.name == name)
}

/// Whether a call names a parameter that only the old head has.
pub(super) fn names_a_lost_parameter(heads: &Change<FunctionHead>, call: &CallSite) -> bool {
    let has = |head: &FunctionHead, name: &str| {
        head.parameters
            .iter()
            .any(|each| each.name == name || each.passing == Passing::NamedRest)
    };
    let mut names = call.arguments.iter().filter_map(|each| each.name);
    names.any(|name| has(&heads.before, name) && !has(&heads.after, name))
}

/// Whether a function takes a call, by the number, the names and the evident types of its arguments.
pub(super) fn acceptance(head: &FunctionHead, call: &CallSite, types: &TypeRules) -> Acceptance {
    if call.is_open || !can_be_bound(head, call) {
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

/// Whether it has only parameters such as `*args` and `**options`.
pub(super) fn takes_anything(head: &FunctionHead) -> bool {
    let is_rest =
        |each: &DeclaredParameter| matches!(each.passing, Passing::Rest | Passing::NamedRest);
    !head.parameters.is_empty() && head.parameters.iter().all(is_rest)
}

pub(super) fn is_required(parameter: &DeclaredParameter) -> bool {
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
        if parameter.is_some() || !call.is_element {
            bound.push((argument, parameter?));
        }
    }
    let is_given = |parameter: &DeclaredParameter| {
        bound.iter().any(|(_, each)| std::ptr::eq(*each, parameter))
    };
    let mut required = head.parameters.iter().filter(|each| is_required(each));
    required.all(is_given).then_some(bound)
}
