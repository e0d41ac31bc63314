//! The members and types that a change leaves without their counterpart: an override with no base, or a type that lacks
//! what its base requires.

use super::findings::Finding;
use super::lines::LineReader;
use super::project::Project;
use super::resolve::{FileScope, Resolver, Symbol, Value};
use super::subject::{Subject, Traced, Usage};
use super::verdict::{Certainty, Relation};
use crate::base::path::RelPath;
use crate::outline::names::{Conformance, Namespaces, ScopeKind, WantedWords};
use crate::outline::{CallReader, Language, MemberPresence};
use crate::read::definitions::last_word;

/// The types that implemented a Go interface and lack its new `member`, as they are now. A type may have the one method
/// of an interface by chance, so it then has to name the interface for a proof.
pub(super) fn lacking(
    earlier: &Project,
    resolver: &Resolver,
    subject: &Subject,
    traced: &Traced,
    member: &str,
) -> Vec<Finding> {
    let interface = last_word(&subject.symbol);
    let has_several_methods = scopes_of_members(earlier, &subject.path)
        .iter()
        .any(|place| place.name() == interface && place.file.names.names_in(place.id).count() > 1);
    let mut findings = Vec::new();
    for finding in traced
        .findings
        .iter()
        .filter(|each| each.relation == Some(Relation::Implementation))
    {
        let olds = scopes_of_members(earlier, &finding.path);
        let Some(old) = olds
            .iter()
            .find(|old| old.scope().line == finding.line && old.kind() == ScopeKind::Type)
        else {
            continue;
        };
        let news = scopes_of_members(resolver.project, &finding.path);
        let Some(now) = news
            .iter()
            .find(|now| now.name() == old.name() && !now.is_extension())
        else {
            continue;
        };
        if resolver
            .member_of_type(now, member, Namespaces::METHOD)
            .symbols()
            .next()
            .is_some()
        {
            continue;
        }
        let is_meant = has_several_methods
            || resolver
                .project
                .text(&finding.path)
                .is_some_and(|text| text.contains(interface));
        let is_proven = is_meant && resolver.ancestry(now).outside.is_empty();
        findings.push(Finding {
            line: now.scope().line,
            certainty: finding.certainty.max(Certainty::proven_if(is_proven)),
            ..finding.clone()
        });
    }
    findings
}

/// The types of a file, and what extends any.
fn scopes_of_members(project: &Project, path: &RelPath) -> Vec<FileScope> {
    let mut scopes = Vec::new();
    if let Some(file) = project.file(path) {
        scopes.extend(file.names.scope_ids().map(|id| FileScope::new(&file, id)));
    }
    scopes.retain(|place| place.kind().has_members());
    scopes
}

/// The implementations and bases of a removed definition, as they are now.
pub(super) fn related_members(
    earlier: &Project,
    resolver: &Resolver,
    lines: &LineReader,
    subject: &Subject,
    traced: &Traced,
) -> Vec<Usage> {
    let mut related = Vec::new();
    for finding in traced
        .findings
        .iter()
        .filter(|each| each.relation.is_some())
    {
        let mut finding = finding.clone();
        let member = same_member(earlier, resolver.project, &finding, traced);
        match &member {
            Some(member) => finding.line = member.binding().line,
            None if earlier.overlay.contains_key(&finding.path) => continue,
            None => {}
        }
        related.push((Usage::of(lines, &finding), member));
    }
    // Several that cannot be told apart may have come to the one that is left.
    related.dedup_by(|(later, _), (kept, _)| (&later.path, later.line) == (&kept.path, kept.line));
    // One base with a body is enough for all.
    let is_inherited = related.iter().any(|(usage, member)| {
        usage.relation == Some(Relation::Base)
            && !member
                .as_ref()
                .is_some_and(|base| is_abstract(resolver.project, base))
    });
    let mut usages = Vec::new();
    for (mut usage, member) in related {
        match (usage.relation, &member) {
            (Some(Relation::Implementation), Some(member)) => {
                usage.needs_it = has_lost_its_base(resolver, member);
            }
            (Some(Relation::Base), Some(base)) if !is_left_behind(subject, base) => {
                if is_inherited {
                    continue;
                }
                let Some(certainty) = is_left_unimplemented(resolver, traced, base) else {
                    continue;
                };
                usage.needs_it = true;
                usage.certainty = usage.certainty.max(certainty);
            }
            _ => {}
        }
        usages.push(usage);
    }
    usages
}

/// Whether an override was renamed without its `base`. If the base's type has the new name too, it overrides that instead.
pub(super) fn is_left_behind(subject: &Subject, base: &Symbol) -> bool {
    let has = |name: &String| base.place().symbols(name).next().is_some();
    subject.renamed_to.as_ref().is_some_and(|name| !has(name))
}

/// What `ask` gives for the parsed text of a file.
fn in_text<T>(
    project: &Project,
    path: &RelPath,
    word: &str,
    ask: impl FnOnce(&CallReader) -> T,
) -> Option<T> {
    let text = project.text(path)?;
    let language = Language::detect(path.as_bytes(), text.as_bytes())?;
    Some(ask(&CallReader::new(
        language,
        &text,
        &WantedWords::of([word.to_owned()]),
    )?))
}

fn is_abstract(project: &Project, member: &Symbol) -> bool {
    let binding = member.binding();
    let ask = |reader: &CallReader| reader.is_abstract(&binding.name, binding.line);
    in_text(project, &member.file.path, &binding.name, ask) == Some(true)
}

/// The type that a removed member was of, as it is now. In Rust, also its `impl` blocks in the member's file.
fn owners_now(resolver: &Resolver, member: &Symbol) -> Vec<FileScope> {
    let (old, path) = (member.place(), &member.file.path);
    let mut owners = scopes_of_members(resolver.project, path);
    owners.retain(|place| place.name() == old.name());
    if member.file.naming.conformance == Conformance::Structural {
        owners = Vec::from_iter(
            resolver
                .types_named(&old, old.name())
                .into_iter()
                .map(|each| each.place),
        );
        owners.retain(|place| place.file.path.folder() == path.folder());
    }
    owners
}

/// Whether something outside the root may give its type a member in the place of the removed one: it overrode one from
/// there, which a derive may now make, or the type has gained a foreign base.
pub(super) fn may_be_inherited(resolver: &Resolver, traced: &Traced) -> bool {
    let Some(member) = traced.symbols.iter().find(|own| own.is_member()) else {
        return false;
    };
    let has_base_in_root = traced
        .findings
        .iter()
        .any(|each| each.relation == Some(Relation::Base));
    let is_override = member.file.names.overrides(member.id)
        || (member.file.naming.conformance != Conformance::Structural
            && (member.file.naming.is_implicit_member)(&member.binding().name));
    let has_gained_base = |now: &FileScope| {
        let olds = member
            .file
            .names
            .scope_ids()
            .map(|id| &member.file.names[id]);
        let old_bases = olds
            .filter(|old| old.name == now.name())
            .map(|old| old.bases.len())
            .max();
        Some(now.scope().bases.len()) > old_bases && !resolver.ancestry(now).outside.is_empty()
    };
    let owners = owners_now(resolver, member);
    (is_override && !has_base_in_root) || owners.iter().any(has_gained_base)
}

/// Whether the type that had the removed member is still meant to implement the abstract `base`, and now lacks it.
fn is_left_unimplemented(resolver: &Resolver, traced: &Traced, base: &Symbol) -> Option<Certainty> {
    let (name, interface) = (&base.binding().name, base.place());
    let mut owners = owners_now(resolver, traced.symbols.first()?).into_iter();
    if base.file.naming.conformance != Conformance::Structural {
        let lacks_it = |place: &FileScope| {
            let ask = |reader: &CallReader| {
                reader.member_presence(place.name(), place.scope().line, name)
            };
            // It may have moved up to a base that stands between the two.
            let mut ancestors = resolver.ancestry(place).in_root.clone();
            ancestors.retain(|each| each.place.kind() == ScopeKind::Type);
            let mut inherited = ancestors.iter().flat_map(|each| each.place.symbols(name));
            resolver.descends(place, &interface).is_some()
                && inherited.all(|each| is_abstract(resolver.project, &each))
                && in_text(resolver.project, &place.file.path, place.name(), ask)
                    .is_some_and(|presence| presence != MemberPresence::Fine)
        };
        let place = owners.find(lacks_it)?;
        return Some(Certainty::proven_if(
            resolver.ancestry(&place).outside.is_empty(),
        ));
    }
    // Nothing declares it in Go. The type has to have the other methods still, and may have had a lone one by chance.
    let place = owners.next()?;
    let has = |method| {
        let found = resolver.member_of_type(&place, method, Namespaces::METHOD);
        found.symbols().next().is_some()
    };
    let mut others = Vec::from_iter(interface.file.names.names_in(interface.id));
    others.retain(|method| method != name);
    let is_proven = !others.is_empty() && resolver.ancestry(&place).outside.is_empty();
    (!has(name) && others.into_iter().all(has)).then_some(Certainty::proven_if(is_proven))
}

/// Whether it stands in an `impl` of a trait of the root that has no such member. No call reaches it.
pub(super) fn is_stray_in_impl(resolver: &Resolver, member: &Symbol) -> bool {
    let place = member.place();
    if place.kind() != ScopeKind::Extension
        || member.file.naming.conformance != Conformance::Declared
    {
        return false;
    }
    let traits = Vec::from_iter(
        place
            .scope()
            .bases
            .iter()
            .map(|base| resolver.contents(&resolver.resolve(&member.file, base))),
    );
    let mut traits = traits.iter().flat_map(|leads| &leads.values).peekable();
    let lacks_it = |each: &Value| {
        each.place()
            .is_some_and(|each| each.symbols(&member.binding().name).next().is_none())
    };
    traits.peek().is_some() && traits.all(lacks_it)
}

/// Whether it is a key of an object literal whose type is known, and has no such member.
pub(super) fn is_stray_key(resolver: &Resolver, key: &Symbol) -> bool {
    if key.place().kind() != ScopeKind::Object {
        return false;
    }
    let types = &resolver.ancestry(&key.place()).in_root;
    let has_it = |each: &FileScope| each.symbols(&key.binding().name).next().is_some();
    !types.is_empty() && !types.iter().any(|each| has_it(&each.place))
}

/// The member that a finding in the `earlier` files declares, in the files as they are. Its line may have moved.
fn same_member(
    earlier: &Project,
    now: &Project,
    finding: &Finding,
    traced: &Traced,
) -> Option<Symbol> {
    let members_in = |project: &Project| {
        let file = project.file(&finding.path)?;
        let mut members = Vec::from_iter(file.names.binding_ids().map(|id| Symbol::new(&file, id)));
        members.retain(|each| each.is_member() && traced.words.contains(&each.binding().name));
        Some(members)
    };
    let old = members_in(earlier)?
        .into_iter()
        .find(|each| each.binding().line == finding.line)?;
    let mut same = members_in(now)?;
    // An anonymous class is known only by its base.
    let bases_of = |member: &Symbol| {
        let place = member.place();
        if !place.name().is_empty() {
            return Vec::new();
        }
        let bases = place.scope().bases.iter();
        Vec::from_iter(bases.filter_map(|base| Some(base.head().last_word()?.text.clone())))
    };
    same.retain(|each| each.whole_name() == old.whole_name() && bases_of(each) == bases_of(&old));
    same.into_iter()
        .min_by_key(|each| each.binding().line.abs_diff(finding.line))
}

/// Whether a member says `override`, or is in a trait's implementation or a typed literal, though no base in the root has
/// its name.
fn has_lost_its_base(resolver: &Resolver, member: &Symbol) -> bool {
    let place = member.place();
    let name = &member.binding().name;
    let implements_trait = place.kind() == ScopeKind::Extension && !place.scope().bases.is_empty();
    let says_override = member
        .binding()
        .signature()
        .is_some_and(|signature| signature.says_override);
    let ancestry = resolver.ancestry(&place);
    let has_base = ancestry
        .in_root
        .iter()
        .any(|ancestor| ancestor.place.symbols(name).next().is_some());
    let may_have_foreign_base =
        !ancestry.outside.is_empty() || (member.file.naming.is_implicit_member)(name);
    let needs_base = says_override || is_stray_key(resolver, member);
    !has_base && (implements_trait || (needs_base && !may_have_foreign_base))
}
