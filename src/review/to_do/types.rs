//! Says whether a value of one type is one of another. Pure.
//!
//! Two spellings that differ prove nothing by themselves, since one may be an alias or a supertype of the other. The
//! answer is `No` only where their shapes clash, or their names are not seen to be related.

use std::collections::HashSet;

use super::known_types::{
    ANY_TYPES, WIDER_TYPES, WRAPPERS, is_computed, is_name, is_plain, is_type_variable, plain_type,
};
use super::shapes::{LiteralKind, ObjectField, TUPLE, TypeShape};
use crate::outline::names::Conformance;
use crate::outline::{CallArgument, EvidentType, Language};
use crate::read::references::{DeclaredType, DeclaredTypes};

/// How types are compared.
#[derive(Clone, Copy)]
pub(super) struct TypeRules<'a> {
    pub language: Option<Language>,
    /// The types that the change removed or renamed. Code that still names one is reported for that.
    pub removed: &'a HashSet<String>,
    /// What the root declares of the names in the changed signatures.
    pub declared: &'a DeclaredTypes,
}

/// Whether a parameter takes an argument, from the worst answer to the best.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Acceptance {
    No,
    Perhaps,
    Yes,
}

impl Acceptance {
    pub fn of_all(each: impl IntoIterator<Item = Self>) -> Self {
        each.into_iter().min().unwrap_or(Self::Yes)
    }

    pub fn only_if(holds: bool) -> Self {
        if holds { Self::Yes } else { Self::No }
    }

    fn perhaps_if(holds: bool) -> Self {
        if holds { Self::Perhaps } else { Self::No }
    }
}

/// One comparison of two types.
#[derive(Clone, Copy)]
struct TypeComparison<'a> {
    rules: TypeRules<'a>,
    /// Whether the value is a result. Its user seldom names its type, and looks at only some of its members.
    is_result: bool,
    /// The keys of the value, if it is an object literal that shows them all.
    keys: Option<&'a [String]>,
}

impl<'a> TypeRules<'a> {
    /// Whether types are mere hints, as in Python, which are often spelt anew with the same meaning.
    pub fn are_hints(&self) -> bool {
        self.language.is_some_and(Language::has_type_hints)
    }

    pub fn conformance(&self) -> Conformance {
        self.language.map_or(Conformance::Declared, |language| {
            language.naming().conformance
        })
    }

    pub fn is_ecmascript(&self) -> bool {
        self.conformance() == Conformance::DeclaredOrStructural && !self.are_hints()
    }

    /// Whether `int` and `Integer` stand for each other, as in Java.
    fn has_boxing(&self) -> bool {
        self.language
            .is_some_and(|language| language.naming().has_overloads)
    }

    fn comparison(&self) -> TypeComparison<'a> {
        TypeComparison {
            rules: *self,
            is_result: false,
            keys: None,
        }
    }

    /// Whether each value of the type `given` is one of the type `wanted`. A type that is not written is no obstacle.
    pub fn takes(&self, given: &str, wanted: &str) -> Acceptance {
        self.comparison().of_texts(given, wanted)
    }

    /// Whether code that was written for the result `expected` can use `result`.
    pub fn gives(&self, result: &str, expected: &str) -> Acceptance {
        // Whoever used a result that was nothing only passed it on.
        if matches!(expected, "void" | "None") {
            return Acceptance::Yes;
        }
        let comparison = TypeComparison {
            is_result: true,
            ..self.comparison()
        };
        comparison.of_texts(result, expected)
    }

    /// Whether an argument that was of the type `old` is also of the type `new`.
    pub fn still_takes(&self, argument: &CallArgument, old: &str, new: &str) -> Acceptance {
        let mut comparison = self.comparison();
        if let EvidentType::Object(keys) = &argument.r#type {
            comparison.keys = Some(keys);
        }
        let of_all_values = comparison.of_texts(old, new);
        if of_all_values == Acceptance::Yes {
            return of_all_values;
        }
        let is_narrowed = self.takes(new, old) == Acceptance::Yes && !new.starts_with('&');
        let is_union = matches!(TypeShape::of(old), TypeShape::Union(_));
        match &argument.r#type {
            // A literal is of any type whose fields it has, and a name does not show them.
            EvidentType::Object(_)
                if !is_plain(new) && TypeShape::of(new).name().is_some_and(is_name) =>
            {
                Acceptance::Perhaps
            }
            EvidentType::Object(_) if !is_union => of_all_values,
            EvidentType::Pattern => Acceptance::Perhaps,
            // A lambda or a method reference of Java is of whichever interface is wanted.
            _ if self.has_boxing()
                && !is_plain(new)
                && ["->", "::"].iter().any(|mark| argument.text.contains(mark)) =>
            {
                Acceptance::Perhaps
            }
            EvidentType::Written(own) if self.takes(own, new) == Acceptance::Yes => Acceptance::Yes,
            // A variable of a union may have been narrowed by a test.
            EvidentType::Written(own) if own == old && !is_union => of_all_values,
            EvidentType::Integer if plain_type(new) == EvidentType::Integer => Acceptance::Yes,
            EvidentType::Integer | EvidentType::Text if is_union => {
                match TypeShape::literal(argument.text) {
                    Some(literal) => comparison.of_shapes(&literal, &TypeShape::of(new)),
                    None => Acceptance::Perhaps,
                }
            }
            // Go's constants take the type that is wanted, such as `time.Duration`.
            EvidentType::Integer | EvidentType::Text
                if self.conformance() == Conformance::Structural && !is_plain(new) =>
            {
                Acceptance::perhaps_if(TypeShape::of(new).name().is_some_and(is_name))
            }
            // The fields of a variable are those of its own type, which may have changed with the parameter's.
            _ if old.starts_with('{') && new.starts_with('{') => Acceptance::Perhaps,
            _ if is_narrowed => Acceptance::Perhaps,
            _ => of_all_values,
        }
    }

    /// Whether an argument is of the type `wanted`, by its own type alone.
    pub fn accepts(&self, argument: &CallArgument, wanted: &str) -> Acceptance {
        let given = match &argument.r#type {
            EvidentType::Written(own) if self.takes(own, wanted) == Acceptance::Yes => {
                return Acceptance::Yes;
            }
            EvidentType::Written(own) => plain_type(own),
            EvidentType::Object(_) | EvidentType::Pattern => EvidentType::Unknown,
            literal => literal.clone(),
        };
        let wanted = plain_type(wanted);
        if given == EvidentType::Unknown || wanted == EvidentType::Unknown {
            Acceptance::Perhaps
        } else {
            Acceptance::only_if(given == wanted)
        }
    }
}

impl TypeComparison<'_> {
    fn of_texts(self, given: &str, wanted: &str) -> Acceptance {
        if given.is_empty() || wanted.is_empty() || given == wanted {
            return Acceptance::Yes;
        }
        // Any part of a hint may be in quotes, to put off its evaluation.
        let bare = |text: &str| {
            if self.rules.are_hints() && !text.contains("Literal[") {
                text.replace(['"', '\''], "")
            } else {
                text.to_owned()
            }
        };
        self.of_shapes(&TypeShape::of(&bare(given)), &TypeShape::of(&bare(wanted)))
    }

    fn of_shapes(self, given: &TypeShape, wanted: &TypeShape) -> Acceptance {
        let wanted = wanted.members();
        Acceptance::of_all(given.members().into_iter().map(|given| {
            let each = wanted.iter().map(|wanted| self.of_members(given, wanted));
            match each.max().unwrap_or(Acceptance::No) {
                // Hints often come to say `None` of a value that always could be.
                Acceptance::No if self.rules.are_hints() && given.name() == Some("None") => {
                    if self.is_result {
                        Acceptance::Perhaps
                    } else {
                        Acceptance::Yes
                    }
                }
                acceptance => acceptance,
            }
        }))
    }

    /// Neither is a union.
    fn of_members(self, given: &TypeShape, wanted: &TypeShape) -> Acceptance {
        let takes_anything = match wanted {
            TypeShape::Named(name, _) => {
                ANY_TYPES.contains(name) || (self.rules.are_hints() && is_type_variable(name))
            }
            TypeShape::Other(parts) => {
                matches!(parts.concat().as_str(), "interface{}" | "?" | "...")
            }
            _ => false,
        };
        let is_unchecked = given.name().is_some_and(|name| {
            matches!(name, "any" | "Any")
                && self.rules.conformance() == Conformance::DeclaredOrStructural
        });
        let never_comes = matches!(given.name(), Some("never" | "NoReturn" | "Never"));
        if given == wanted || takes_anything || never_comes {
            return Acceptance::Yes;
        }
        let is_plain_for_object =
            given.name().is_some_and(is_plain) && wanted.name() == Some("Record");
        if (is_unchecked || is_computed(given) || is_computed(wanted)) && !is_plain_for_object {
            return Acceptance::Perhaps;
        }
        match (given, wanted) {
            (TypeShape::Named(given, own), TypeShape::Named(wanted, others)) => {
                self.of_named((given, own), (wanted, others))
            }
            (TypeShape::Object(given), TypeShape::Object(wanted)) => self.of_objects(given, wanted),
            (TypeShape::Intersection(given), TypeShape::Intersection(wanted))
                if given.len() == wanted.len() =>
            {
                Acceptance::of_all(
                    given
                        .iter()
                        .zip(wanted)
                        .map(|(own, other)| self.of_shapes(own, other)),
                )
            }
            (TypeShape::Intersection(given), _) if given.contains(wanted) => Acceptance::Yes,
            (TypeShape::Literal(kind, _), TypeShape::Named(name, _)) if is_plain(name) => {
                let own = match kind {
                    LiteralKind::Text => EvidentType::Text,
                    LiteralKind::Integer => EvidentType::Integer,
                };
                Acceptance::only_if(plain_type(name) == own)
            }
            (TypeShape::Literal(..), TypeShape::Literal(..) | TypeShape::Object(_)) => {
                Acceptance::No
            }
            (TypeShape::Other(given), TypeShape::Other(wanted)) => self.of_words(given, wanted),
            // A name may stand for any shape, unless the language has it built in.
            (TypeShape::Named(name, _), _) | (_, TypeShape::Named(name, _))
                if is_plain(name) || !is_name(name) =>
            {
                let is_bound =
                    matches!(wanted, TypeShape::Other(parts) if parts.first() == Some(&"impl"));
                Acceptance::perhaps_if(is_bound)
            }
            _ => Acceptance::Perhaps,
        }
    }

    /// Types that are not understood, such as those of functions.
    fn of_words(self, given: &[&str], wanted: &[&str]) -> Acceptance {
        let is_alike = |(own, other): (&&str, &&str)| own == other || self.is_replaced(own, other);
        // A channel of Go serves where one of its ends is wanted.
        let is_one_end = given.first() == Some(&"chan")
            && wanted.concat().replacen("<-", "", 1) == given.concat();
        if is_one_end || (given.len() == wanted.len() && given.iter().zip(wanted).all(is_alike)) {
            Acceptance::Yes
        } else if self.rules.conformance() == Conformance::Structural {
            Acceptance::No
        } else {
            Acceptance::Perhaps
        }
    }

    fn is_replaced(self, one: &str, other: &str) -> bool {
        let is_removed = |name| self.rules.removed.contains(name);
        let is_respelt = self.rules.are_hints() && one.eq_ignore_ascii_case(other);
        let is_boxed = is_plain(one)
            && (one.eq_ignore_ascii_case(other) || [one, other] == ["int", "Integer"]);
        let are_names = is_name(one) && is_name(other);
        is_respelt
            || (is_boxed && self.rules.has_boxing())
            || (are_names && (is_removed(one) || is_removed(other)))
    }

    /// Each is a name with its arguments.
    fn of_named(self, given: (&str, &[TypeShape]), wanted: (&str, &[TypeShape])) -> Acceptance {
        let inner = Self { keys: None, ..self };
        let ((given, own), (wanted, others)) = (given, wanted);
        // Further type arguments spell out what were their defaults, as in `Server<A>` and `Server<A, Tokio>`.
        let of_arguments = Acceptance::of_all(own.iter().zip(others).map(|(own, other)| {
            if [own, other]
                .iter()
                .any(|each| each.name().is_some_and(is_type_variable))
            {
                return Acceptance::Yes;
            }
            inner.of_shapes(own, other)
        }));
        let has_fixed_length = |name, items: &[TypeShape]| {
            let is_ellipsis = |item: &TypeShape| matches!(item, TypeShape::Other(parts) if parts.concat() == "...");
            name == TUPLE
                || (matches!(name, "tuple" | "Tuple")
                    && !items.is_empty()
                    && !items.iter().any(is_ellipsis))
        };
        if has_fixed_length(given, own)
            && has_fixed_length(wanted, others)
            && own.len() != others.len()
        {
            return Acceptance::No;
        }
        // Go has no pointers to interfaces, so one points to just its own type.
        if (given, wanted) == ("*", "*")
            && self.rules.conformance() == Conformance::Structural
            && !self.is_result
        {
            return Acceptance::only_if(of_arguments == Acceptance::Yes);
        }
        if given == wanted || self.is_replaced(given, wanted) || (given, wanted) == ("&mut ", "&") {
            return of_arguments;
        }
        // A pointer of Go has the methods of its type.
        if let ("*", [TypeShape::Named(pointee, _)]) = (given, own)
            && self.rules.conformance() == Conformance::Structural
            && is_name(wanted)
            && !is_plain(wanted)
            && *pointee != wanted
        {
            let is_struct = self
                .rules
                .declared
                .get(wanted)
                .is_some_and(|known| !known.is_interface);
            return Acceptance::perhaps_if(!is_struct);
        }
        self.of_names(given, wanted)
    }

    /// Two names that differ.
    fn of_names(self, given: &str, wanted: &str) -> Acceptance {
        let own = self.rules.declared.get(given);
        let other = self.rules.declared.get(wanted);
        if own.is_some_and(|own| own.ancestors.iter().any(|name| name == wanted)) {
            return Acceptance::Yes;
        }
        let is_wrapped = self.is_result && WRAPPERS.contains(&given) && !WRAPPERS.contains(&wanted);
        let is_alias = |known: Option<&DeclaredType>| known.is_some_and(|known| known.is_alias);
        let is_wider = WIDER_TYPES
            .iter()
            .any(|(narrow, wider)| *narrow == given && wider.split(' ').any(|name| name == wanted));
        let is_open = is_type_variable(wanted) || (is_type_variable(given) && is_name(wanted));
        if is_wider || is_open || (is_alias(own) && !is_wrapped) || is_alias(other) {
            return Acceptance::Perhaps;
        }
        if [given, wanted]
            .iter()
            .any(|name| is_plain(name) || !is_name(name))
        {
            return Acceptance::No;
        }
        let is_interface =
            |known: Option<&DeclaredType>| known.is_some_and(|known| known.is_interface);
        let may_conform = match self.rules.conformance() {
            Conformance::Declared => false,
            Conformance::DeclaredOrStructural => {
                // One that is built from other types may ask for no more than they do.
                let is_built = other.is_some_and(|other| !other.ancestors.is_empty());
                is_interface(other) && own.is_some() && (is_built || !is_interface(own))
            }
            Conformance::Structural => other.is_none() || is_interface(other),
        };
        // As `FileInputStream` is an `InputStream`.
        let may_extend = other.is_none()
            && (given.ends_with(wanted) || own.is_some_and(|own| own.has_foreign_base));
        let may_be_used_alike = self.is_result
            && (own.is_none() || other.is_none() || is_interface(own))
            && !WRAPPERS.contains(&given)
            && !WRAPPERS.contains(&wanted);
        Acceptance::perhaps_if(may_conform || may_extend || may_be_used_alike)
    }

    fn of_objects(self, given: &[ObjectField], wanted: &[ObjectField]) -> Acceptance {
        let inner = Self { keys: None, ..self };
        let is_given = |name: &str| self.keys.map(|keys| keys.iter().any(|key| key == name));
        let mut all = Acceptance::Yes;
        for field in wanted {
            let own = given.iter().find(|own| own.name == field.name);
            let of_field = match (own, is_given(field.name)) {
                (_, Some(false)) | (None, None) => Acceptance::only_if(field.is_optional),
                (None, Some(true)) => Acceptance::Yes,
                (Some(own), Some(true)) => inner.of_shapes(&own.shape, &field.shape),
                (Some(own), None) if own.is_optional => {
                    let of_type = inner.of_shapes(&own.shape, &field.shape);
                    of_type
                        .min(Acceptance::only_if(field.is_optional))
                        .max(Acceptance::Perhaps)
                }
                (Some(own), None) => inner.of_shapes(&own.shape, &field.shape),
            };
            // The user of a result may never have looked at the field.
            let least = if self.is_result {
                Acceptance::Perhaps
            } else {
                Acceptance::No
            };
            all = all.min(of_field.max(least));
        }
        for own in given {
            if !self.is_result && !wanted.iter().any(|field| field.name == own.name) {
                all = all.min(
                    is_given(own.name).map_or(Acceptance::Perhaps, |is| Acceptance::only_if(!is)),
                );
            }
        }
        all
    }
}
