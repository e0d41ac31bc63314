//! The shortest run of calls from one definition to another, found by going outwards from the first.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};
use std::rc::Rc;
use std::sync::Arc;

use super::lines::LineReader;
use super::project::{ParsedFile, Project};
use super::reply::{CallChain, ChainCall, ReferencesReply};
use super::resolve::{Leads, Resolver, Symbol, Value};
use super::target::Target;
use super::verdict::Certainty;
use crate::base::error::Result;
use crate::base::path::RelPath;
use crate::base::wording::count;
use crate::outline::Definition;
use crate::outline::names::{UseKind, WantedWords};
use crate::read::definitions::{Located, last_word};
use crate::reply::{Entries, Page, Pager};
use crate::source::Workspace;
use crate::source::role::Role;

const MAX_CALLS: usize = 12;
const MAX_DEFINITIONS: usize = 3000;
/// A call that could not be resolved is followed to every function of its name, unless there are more than this.
const MAX_NAMESAKES: usize = 8;

/// Which calls a search follows.
#[derive(Clone, Copy, PartialEq)]
enum Following {
    /// Resolved calls, and from those to the methods that override what they call.
    Resolved,
    /// Also calls that only share a function's name, and functions that are passed as values.
    Possible,
}

/// A definition that the search has reached.
struct Stop {
    located: Located,
    /// The call that reached it. There is none at the start.
    arrival: Option<Arrival>,
    calls_from_start: usize,
}

struct Arrival {
    /// The index of the stop that makes the call.
    caller: usize,
    line: usize,
    certainty: Certainty,
}

struct ChainSearch<'a> {
    resolver: Resolver<'a>,
    goal: &'a Target,
    /// Every function in the root by its name, which is listed when it is first needed.
    functions: OnceCell<HashMap<String, Vec<Located>>>,
}

pub(super) fn find_chain(
    workspace: &Workspace,
    starts: &[Located],
    goal: &Target,
    offset: usize,
    pager: &Pager,
) -> Result<Page<ReferencesReply>> {
    let mut project = Project::new(workspace, None)?;
    project.wanted_on_demand = WantedWords::All;
    let search = ChainSearch {
        resolver: Resolver::new(&project),
        goal,
        functions: OnceCell::new(),
    };
    let (mut stops, mut is_found) = search.explore(starts, Following::Resolved)?;
    if !is_found {
        (stops, is_found) = search.explore(starts, Following::Possible)?;
    }
    let name = |located: &Located| located.row().name;
    let lines = LineReader::new(&project);
    let mut chain = Vec::new();
    let mut reached = if is_found { stops.last() } else { None };
    while let Some(Stop {
        located,
        arrival: Some(arrival),
        ..
    }) = reached
    {
        let caller = &stops[arrival.caller];
        chain.push(ChainCall {
            path: caller.located.path.clone(),
            line: arrival.line,
            symbol: name(&caller.located),
            calls: name(located),
            text: lines.shown(&caller.located.path, arrival.line),
            certainty: arrival.certainty,
        });
        reached = Some(caller);
    }
    chain.reverse();
    let note = if is_found {
        format!("{} from {}.", count(chain.len(), "call"), chain[0].symbol)
    } else {
        format!(
            "No run of calls from {} was found. {}",
            name(&starts[0]),
            how_far(&stops)
        )
    };
    pager.paged(Entries::new("Calls", offset, chain.len()), |range| {
        let body = CallChain {
            definitions: Vec::from_iter(goal.shown().map(Located::row)),
            chain: chain[range].to_vec(),
        };
        Page::new(ReferencesReply::Chain(body)).note(note.clone())
    })
}

fn how_far(stops: &[Stop]) -> String {
    let depth = stops.last().map_or(0, |stop| stop.calls_from_start);
    let ending = if depth >= MAX_CALLS || stops.len() >= MAX_DEFINITIONS {
        "and stopped at its limit"
    } else {
        "which is all that it could follow"
    };
    format!(
        "The search reached {}, up to {} away, {ending}. It does not follow calls through variables or strings.",
        count(stops.len(), "definition"),
        count(depth, "call")
    )
}

impl ChainSearch<'_> {
    /// The definitions that were reached, the nearest first, and whether the last is the goal.
    fn explore(&self, starts: &[Located], following: Following) -> Result<(Vec<Stop>, bool)> {
        let key = |located: &Located| (located.path.clone(), located.definition.line);
        let mut seen: HashSet<_> = starts.iter().map(key).collect();
        let start = |located: &Located| Stop {
            located: located.clone(),
            arrival: None,
            calls_from_start: 0,
        };
        let mut stops: Vec<_> = starts.iter().map(start).collect();
        let mut caller = 0;
        while caller < stops.len() && stops[caller].calls_from_start < MAX_CALLS {
            self.resolver.project.workspace.control.check()?;
            let calls_from_start = stops[caller].calls_from_start + 1;
            let mut calls = self.calls_in(&stops[caller].located, caller, following);
            calls.sort_by_key(|(_, arrival)| arrival.certainty);
            for (located, arrival) in calls {
                let is_goal = self
                    .goal
                    .declarations
                    .iter()
                    .any(|each| key(each) == key(&located));
                if is_goal || (stops.len() < MAX_DEFINITIONS && seen.insert(key(&located))) {
                    let arrival = Some(arrival);
                    stops.push(Stop {
                        located,
                        arrival,
                        calls_from_start,
                    });
                }
                if is_goal {
                    return Ok((stops, true));
                }
            }
            caller += 1;
        }
        Ok((stops, false))
    }

    fn calls_in(
        &self,
        located: &Located,
        caller: usize,
        following: Following,
    ) -> Vec<(Located, Arrival)> {
        let mut calls = Vec::new();
        let Some(file) = self.resolver.project.file(&located.path) else {
            return calls;
        };
        let occurrences = &file.names.occurrences;
        let first = occurrences.partition_point(|each| each.line < located.definition.line);
        let end = occurrences.partition_point(|each| each.line <= located.definition.end_line);
        for (index, occurrence) in occurrences.iter().enumerate().take(end).skip(first) {
            let is_call = occurrence.kind == UseKind::Call;
            if !is_call && (following == Following::Resolved || occurrence.kind != UseKind::Other) {
                continue;
            }
            for leads in self.resolver.occurrence(&file, index) {
                let mut add = |callee, certainty| {
                    let line = occurrence.line;
                    calls.push((
                        callee,
                        Arrival {
                            caller,
                            line,
                            certainty,
                        },
                    ));
                };
                for symbol in leads
                    .symbols()
                    .filter(|symbol| is_call || symbol.binding().signature().is_some())
                {
                    let certainty = Certainty::proven_if(is_call && !leads.is_split);
                    self.run_by(symbol)
                        .into_iter()
                        .for_each(|callee| add(callee, certainty));
                    self.overriding(symbol)
                        .into_iter()
                        .for_each(|callee| add(callee, Certainty::Possible));
                }
                // Ruby calls a method without brackets.
                let may_be_call = is_call || !file.naming.resolves;
                if following == Following::Possible && may_be_call && leads.has_unknown() {
                    self.namesakes(&file, &occurrence.name)
                        .into_iter()
                        .for_each(|callee| add(callee, Certainty::Possible));
                }
            }
        }
        calls
    }

    /// What runs when a symbol is called: the function, or the constructors of the class.
    fn run_by(&self, symbol: &Symbol) -> Vec<Located> {
        let mut symbols = vec![symbol.clone()];
        for value in &self
            .resolver
            .contents(&Leads::from(Value::Symbol(symbol.clone())))
            .values
        {
            match value {
                Value::Symbol(function) => symbols.push(function.clone()),
                Value::Holder(class) => {
                    symbols.extend(
                        class
                            .scope()
                            .constructors
                            .iter()
                            .map(|id| Symbol::new(&class.file, *id)),
                    );
                }
                _ => {}
            }
        }
        symbols
            .iter()
            .filter_map(|symbol| self.locate(symbol))
            .collect()
    }

    /// A class is a stop only if it is the goal, since calling it does not run its methods.
    fn locate(&self, symbol: &Symbol) -> Option<Located> {
        let binding = symbol.binding();
        let is_there =
            |each: &&Located| each.path == symbol.file.path && each.definition.line == binding.line;
        if binding.name == self.goal.word
            && let Some(goal) = self.goal.declarations.iter().find(is_there)
        {
            return Some(goal.clone());
        }
        let outline = self.resolver.project.outline(&symbol.file.path)?;
        let is_it = |each: &&Definition| each.line == binding.line && is_function(each.kind);
        let definition = outline.definitions().iter().find(is_it)?.clone();
        Some(Located {
            path: symbol.file.path.clone(),
            role: Role::Source,
            outline,
            definition,
        })
    }

    /// The methods that a call of this one may be dispatched to.
    fn overriding(&self, method: &Symbol) -> Vec<Located> {
        let name = &method.binding().name;
        if !method.is_member() || method.binding().signature().is_none() {
            return Vec::new();
        }
        let base = method.place();
        let overrides = |other: &&Located| {
            let Some(file) = self.resolver.project.file(&other.path) else {
                return false;
            };
            let mut symbols = file.names.binding_ids().map(|id| Symbol::new(&file, id));
            let symbol = symbols.find(|each| {
                each.binding().line == other.definition.line && each.binding().name == *name
            });
            symbol.is_some_and(|symbol| {
                let place = symbol.place();
                self.resolver
                    .descends(&place, &base)
                    .or_else(|| self.resolver.satisfies(&place, &base))
                    .is_some()
            })
        };
        self.functions_named(name)
            .iter()
            .filter(overrides)
            .cloned()
            .collect()
    }

    fn namesakes(&self, caller: &Rc<ParsedFile>, name: &str) -> Vec<Located> {
        if name == self.goal.word {
            return Vec::from_iter(self.goal.shown().cloned());
        }
        let all = self.functions_named(name);
        if all.len() <= MAX_NAMESAKES {
            return all.to_vec();
        }
        all.iter()
            .filter(|each| each.path == caller.path)
            .cloned()
            .collect()
    }

    fn functions_named(&self, name: &str) -> &[Located] {
        let functions = self.functions.get_or_init(|| {
            let project = self.resolver.project;
            let outlines = project.workspace.outlines();
            let survey = project
                .scope
                .survey(Role::is_code, |path: &RelPath, content| {
                    Ok(outlines.of_text(path, &content.text(path)?).ok())
                });
            let mut by_name = HashMap::<_, Vec<_>>::new();
            for (path, (_, outline)) in survey.map(|survey| survey.found).unwrap_or_default() {
                for definition in outline
                    .definitions()
                    .iter()
                    .filter(|each| is_function(each.kind))
                {
                    by_name
                        .entry(last_word(&definition.name).to_owned())
                        .or_default()
                        .push(Located {
                            path: path.clone(),
                            role: Role::Source,
                            outline: Arc::clone(&outline),
                            definition: definition.clone(),
                        });
                }
            }
            by_name
        });
        functions.get(name).map_or(&[], Vec::as_slice)
    }
}

fn is_function(kind: &str) -> bool {
    matches!(kind, "function" | "method" | "constructor" | "macro")
}
