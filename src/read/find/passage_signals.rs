//! Measures how well each passage of the outlined files answers a query, and what its passages tell of each file.

use std::collections::HashMap;

use super::file_signals::{CandidateFile, LEAST_BEST_PHRASES};
use super::passages::{Passage, PassageName};
use super::query::Query;
use super::signals::{OutlineSignals, PassageSignals};
use super::terms::{Bm25, TermCounts, Worth, relative_to_best};
use super::weights::WEIGHTS;
use crate::source::role::Role;

const IN_PASSAGE: Bm25 = Bm25 {
    saturation: 1.2,
    damping: 0.3,
};
const IN_NAMES: Bm25 = Bm25 {
    saturation: 3.0,
    damping: 0.0,
};
const USUAL_DEFINITION_LINES: f64 = 40.0;
/// A longer function is changed more often, but as a result it tells less about where to look.
const LONG_DEFINITION_LINES: usize = 120;
/// The title picks the file. Inside it the rest of an issue matters more, so the terms' weights are drawn together.
const WEIGHT_EXPONENT: f64 = 0.7;
/// A file whose passages are further behind the best than this is not set back any more for it.
const HOPELESS: f64 = -12.0;

/// A file among the best, divided into passages.
pub(super) struct SplitFile<'a> {
    pub file: CandidateFile<'a>,
    pub passages: Vec<Passage>,
    /// How many runs of the title's words it has exactly.
    pub quotes: usize,
}

pub(super) struct MeasuredFile<'a> {
    pub file: &'a CandidateFile<'a>,
    pub outline: OutlineSignals,
    pub passages: Vec<MeasuredPassage<'a>>,
}

pub(super) struct MeasuredPassage<'a> {
    pub passage: &'a Passage,
    /// That of the file, unless the passage is among tests that stand in a source file.
    pub role: Role,
    pub signals: PassageSignals,
    pub score: f64,
}

struct PassageMeasurer<'a> {
    query: &'a Query,
    among_files: &'a Worth,
    /// A word that few files have may still be all over those files, and then tells their definitions apart badly.
    among_passages: Worth,
    /// How many definitions have each name.
    namesakes: HashMap<&'a str, usize>,
}

pub(super) fn measure<'a>(
    query: &Query,
    worth: &Worth,
    files: &'a [SplitFile],
) -> Vec<MeasuredFile<'a>> {
    let measurer = PassageMeasurer::new(query, worth, files);
    let mut measured = Vec::new();
    for SplitFile {
        file,
        passages,
        quotes,
    } in files
    {
        let passages = passages.iter().map(|passage| MeasuredPassage {
            passage,
            role: if passage.is_in_tests {
                file.role.max(Role::Test)
            } else {
                file.role
            },
            signals: measurer.signals(passage),
            score: 0.0,
        });
        measured.push(MeasuredFile {
            file,
            outline: OutlineSignals {
                quotes: (*quotes).min(2) as f64 / 2.0,
                ..OutlineSignals::default()
            },
            passages: passages.collect(),
        });
    }
    make_relative(&mut measured, 0.0, |signals| &mut signals.words);
    make_relative(&mut measured, 0.0, |signals| &mut signals.code);
    make_relative(&mut measured, 0.0, |signals| &mut signals.best_line);
    make_relative(&mut measured, 0.0, |signals| &mut signals.best_window);
    make_relative(&mut measured, 0.0, |signals| &mut signals.name);
    make_relative(&mut measured, 0.0, |signals| &mut signals.owner);
    make_relative(&mut measured, LEAST_BEST_PHRASES, |signals| {
        &mut signals.phrases
    });
    let mut best_score = f64::MIN;
    for each in measured.iter_mut().flat_map(|file| &mut file.passages) {
        each.score = each.signals.score(&WEIGHTS.passage);
        best_score = best_score.max(each.score);
    }
    for file in &mut measured {
        file.outline = measurer.outline_signals(file, best_score);
    }
    measured
}

fn make_relative(
    files: &mut [MeasuredFile],
    least: f64,
    signal: fn(&mut PassageSignals) -> &mut f64,
) {
    let passages = files.iter_mut().flat_map(|file| &mut file.passages);
    relative_to_best(passages.map(|each| signal(&mut each.signals)), least);
}

impl<'a> PassageMeasurer<'a> {
    fn new(query: &'a Query, among_files: &'a Worth, files: &'a [SplitFile]) -> Self {
        let passages = files.iter().flat_map(|each| &each.passages);
        let mut namesakes = HashMap::new();
        for name in passages.clone().filter_map(|passage| passage.name.as_ref()) {
            *namesakes.entry(name.own.as_str()).or_default() += usize::from(!name.is_borrowed);
        }
        let present = passages.clone().map(|passage| passage.counts.present);
        Self {
            query,
            among_files,
            among_passages: Worth::among(present, passages.count(), |term, rarity| {
                query.terms()[term].weight().powf(WEIGHT_EXPONENT) * rarity
            }),
            namesakes,
        }
    }

    fn signals(&self, passage: &Passage) -> PassageSignals {
        let length = passage.own_lines as f64 / USUAL_DEFINITION_LINES;
        let mut signals = PassageSignals {
            words: self
                .among_passages
                .bm25(&passage.counts, length, IN_PASSAGE),
            code: self
                .among_passages
                .bm25(&passage.counts_in_code, length, IN_PASSAGE),
            best_line: self.among_files.of(passage.best.terms),
            best_window: passage.best_window,
            phrases: self
                .among_passages
                .of_phrases(&self.query.vocabulary.pairs, passage.phrases),
            matching_lines: (1.0 + passage.matching_lines as f64).log10(),
            frame: passage.frame,
            between_definitions: f64::from(passage.is_between_definitions),
            ..PassageSignals::default()
        };
        let Some(name) = &passage.name else {
            return signals;
        };
        let terms = self.query.terms_in(name.own.as_bytes());
        if !terms.is_empty() {
            signals.name = self.among_passages.of(terms);
            signals.name_coverage = self.query.coverage_of(&name.own);
        }
        signals.name_spelt = self.spelt(name).sqrt();
        signals.owner = self.among_files.of(self
            .query
            .terms_in(name.qualified.as_bytes())
            .without(terms));
        let owners = name.qualified.strip_suffix(&name.own).unwrap_or_default();
        let owner = owners
            .trim_end_matches(['.', ':'])
            .rsplit(['.', ':'])
            .next();
        signals.owner_spelt =
            f64::from(owner.is_some_and(|owner| self.query.vocabulary.identifiers.contains(owner)));
        // A comment above the name makes a definition no likelier to be the one.
        let own_lines = passage
            .own_lines
            .saturating_sub(name.line.saturating_sub(passage.start_line));
        signals.size = (own_lines.clamp(1, LONG_DEFINITION_LINES) as f64).log10();
        signals.function = f64::from(name.is_callable);
        signals
    }

    /// If the name is an identifier of the query, 1 over the number of definitions that have it. Otherwise 0.
    fn spelt(&self, name: &PassageName) -> f64 {
        if name.is_borrowed || !self.query.vocabulary.identifiers.contains(name.last_part()) {
            return 0.0;
        }
        1.0 / self.namesakes[name.own.as_str()] as f64
    }

    fn outline_signals(&self, file: &MeasuredFile, best_score: f64) -> OutlineSignals {
        let mut outline = OutlineSignals {
            best_passage: HOPELESS,
            ..file.outline
        };
        let mut chances = HOPELESS.exp();
        let mut in_names = TermCounts::default();
        let mut defined = 0.0;
        for each in file
            .passages
            .iter()
            .filter(|each| each.role == file.file.role)
        {
            outline.best_passage = outline.best_passage.max(each.score - best_score);
            chances += (each.score - best_score).exp();
            outline.best_phrases = outline.best_phrases.max(each.signals.phrases);
            let Some(name) = each.passage.name.as_ref().filter(|name| !name.is_borrowed) else {
                continue;
            };
            for term in self.query.terms_in(name.own.as_bytes()).iter() {
                in_names.add(term);
            }
            let spelt = self.spelt(name);
            defined += spelt;
            outline.defines = outline.defines.max(spelt);
            if self
                .query
                .vocabulary
                .title_identifiers
                .contains(name.last_part())
            {
                outline.defines_in_title = outline.defines_in_title.max(spelt);
            }
            if name.is_type {
                outline.defines_type = outline.defines_type.max(spelt);
                outline.type_name = outline
                    .type_name
                    .max(each.signals.name * each.signals.name_coverage);
            }
        }
        outline.all_passages = chances.ln();
        outline.names = self.among_files.bm25(&in_names, 1.0, IN_NAMES);
        outline.defines_many = defined.ln_1p();
        outline
    }
}
