//! The one pager. A tool says how to show some of its entries, and the pager finds how many fit.

use std::ops::Range;
use std::rc::Rc;

use memchr::memchr_iter;

use super::{Body, Budget, Call, Next, Page};
use crate::base::error::{Error, Result};
use crate::base::message::{Message, argument, message};

/// A budget, and the way to go on from a position `P` once it is spent.
pub(crate) struct Pager<'a, P = usize> {
    pub budget: Budget,
    brief: Option<Brief>,
    resume: Rc<dyn Fn(P) -> Next + 'a>,
}

/// The sizes, in tokens, of a summary and of the pages of the whole listing that it stands for.
#[derive(Clone, Copy)]
pub(crate) struct Brief {
    pub tokens: usize,
    pub whole_tokens: usize,
}

impl<'a, P> Pager<'a, P> {
    pub fn new<T: Call>(
        budget: Budget,
        brief: Option<Brief>,
        resume: impl Fn(P) -> T + 'a,
    ) -> Self {
        let resume = Rc::new(move |position| Next::of(&resume(position)));
        Self {
            budget,
            brief,
            resume,
        }
    }

    /// The budget past which a listing gives way to a summary, or `None` where brief replies are off.
    pub fn brief(&self) -> Option<Budget> {
        self.brief.map(|brief| self.budget.at_most(brief.tokens))
    }

    /// Whether `page` is within the size of a brief reply, or brief replies are off.
    pub fn needs_no_summary<B: Body>(&self, page: &Page<B>) -> bool {
        self.brief().is_none_or(|brief| brief.fits(&page.text()))
    }

    /// The same pager with less room.
    pub fn within(&self, budget: Budget) -> Self {
        Self {
            budget,
            brief: self.brief,
            resume: Rc::clone(&self.resume),
        }
    }

    /// The same pager for a part of an engine that has its own kind of position, which `into` turns into this one's.
    pub fn resuming<'b, Q>(&self, into: impl Fn(Q) -> P + 'b) -> Pager<'b, Q>
    where
        'a: 'b,
        P: 'b,
    {
        let resume = Rc::clone(&self.resume);
        Pager {
            budget: self.budget,
            brief: self.brief,
            resume: Rc::new(move |position| resume(into(position))),
        }
    }

    /// The room of a summary. It is half of a brief reply's, since its point is to be cheap.
    pub fn summary_budget(&self) -> Budget {
        self.brief.map_or(self.budget, |brief| {
            self.budget
                .at_most((brief.tokens / 2).max(brief.tokens.min(600)))
        })
    }

    /// Ends `page` with the call that begins the whole listing at `start`. That call names a budget, which is what
    /// turns brief replies off.
    pub fn before_whole<B: Body>(&self, mut page: Page<B>, start: P) -> Page<B> {
        let mut next = (self.resume)(start);
        if let Some(brief) = self.brief {
            next.arguments
                .insert("max_tokens".to_owned(), brief.whole_tokens.into());
        }
        if self.within(self.summary_budget()).is_too_long(&next) {
            return page.note(message!(
                "For the whole list, repeat this call with `max_tokens`."
            ));
        }
        page.next = Some(next);
        page
    }

    /// A summary with as many of `most` entries as it has room for.
    pub fn summary<B: Body>(
        &self,
        start: P,
        most: usize,
        show: impl Fn(usize) -> Page<B>,
    ) -> Page<B>
    where
        P: Clone,
    {
        let page_of = |count: usize| self.before_whole(show(count), start.clone());
        page_of(
            self.summary_budget()
                .largest(most, |count| page_of(count).text()),
        )
    }

    /// Thousands of paths cannot be repeated within the budget, and the caller has them anyway.
    fn is_too_long(&self, next: &Next) -> bool {
        next.has_long_list()
            && !self
                .budget
                .at_most(self.budget.room() / 2)
                .fits(&next.line())
    }

    /// A page of `body`, with the call that goes on from `rest` if anything is left.
    pub fn page<B: Body>(&self, body: B, rest: Option<P>) -> Page<B> {
        let mut page = Page::new(body);
        page.next = rest.map(&*self.resume);
        let Some(mut next) = page.next.take_if(|next| self.is_too_long(next)) else {
            return page;
        };
        next.arguments.retain(|_, value| !value.is_array());
        let mut arguments = Message::default();
        for (name, value) in &next.arguments {
            arguments.push_sentence(message!("{}", argument(name).set_to(value)));
        }
        page.note(message!("For more, repeat this call with {}.", arguments))
    }
}

impl Pager<'_, usize> {
    /// The page of a list that begins at `entries.offset`, with as many entries as fit. `show` makes the page of a
    /// range. It is asked for little more than twice what fits, so it may describe its entries lazily.
    pub fn paged<B: Body>(
        &self,
        entries: Entries,
        show: impl Fn(Range<usize>) -> Page<B>,
    ) -> Result<Page<B>> {
        check_offset(entries.offset, entries.total)?;
        let page_of = |count| self.part(&entries, count, &show);
        Ok(self.budget.fill(entries.remaining(), page_of))
    }

    /// As [`Self::paged`], unless the whole list is too long for a brief reply. Then it is a summary: the first few
    /// entries, and the sentence from `overview` on all of them, such as "Most uses are in src/db.py (90)."
    pub fn paged_or_summary<B: Body>(
        &self,
        entries: Entries,
        show: impl Fn(Range<usize>) -> Page<B>,
        overview: impl FnOnce() -> String,
    ) -> Result<Page<B>> {
        let total = entries.total;
        let needs_summary = entries.offset == 0
            && self.brief().is_some_and(|brief| {
                let fitting =
                    brief.largest(total, |count| self.part(&entries, count, &show).text());
                fitting < total && brief.room() < self.budget.room()
            });
        if !needs_summary {
            return self.paged(entries, show);
        }
        let overview = overview();
        Ok(self.summary(0, total, |shown| {
            show(0..shown).note(overview.clone()).note(message!(
                "The first {} are shown; `paths` narrows them.",
                shown
            ))
        }))
    }

    /// As [`Self::paged`], for entries that have several `levels` of detail, from most to least. It gives all that
    /// remain at the first level that fits, or else as many as fit at the last.
    pub fn list<B: Body, D: Copy>(
        &self,
        entries: Entries,
        levels: &[D],
        show: impl Fn(Range<usize>, D) -> Page<B>,
    ) -> Result<Page<B>> {
        check_offset(entries.offset, entries.total)?;
        let (least, richer) = levels.split_last().expect("a list has a level of detail");
        // No entry costs less than a token, so a longer list is not worth trying whole.
        if entries.remaining() <= self.budget.room() {
            let whole_at = |detail: &D| {
                self.part(&entries, entries.remaining(), &|range| show(range, *detail))
            };
            if let Some(page) = self.budget.first_fitting(richer.iter().map(whole_at)) {
                return Ok(page);
            }
        }
        self.paged(entries, |range| show(range, *least))
    }

    /// The page of `count` entries, with a note such as "Files 1-20 of 90." and the call that goes on.
    fn part<B: Body>(
        &self,
        entries: &Entries,
        count: usize,
        show: &impl Fn(Range<usize>) -> Page<B>,
    ) -> Page<B> {
        let Entries {
            noun,
            offset,
            total,
            whole,
        } = entries;
        let end = offset + count;
        let mut page = show(*offset..end);
        if end < *total {
            let next = (self.resume)(end);
            if self.is_too_long(&next) {
                page = page.note(message!(
                    "For more, repeat this call with {}.",
                    argument("offset").set_to(end)
                ));
            } else {
                page.next = Some(next);
            }
        }
        if count < *total {
            page = page.lead(format!("{noun} {}-{end} of {whole}.", offset + 1));
        }
        page
    }
}

/// A list that is paged by an `offset` argument.
pub(crate) struct Entries {
    /// What a note calls them, such as "Files".
    pub noun: &'static str,
    pub offset: usize,
    /// The length of the whole list, however few of its entries have been described.
    pub total: usize,
    /// What a note says of them all, such as "90 in 3 folders".
    pub whole: String,
}

impl Entries {
    pub fn new(noun: &'static str, offset: usize, total: usize) -> Self {
        Self {
            noun,
            offset,
            total,
            whole: total.to_string(),
        }
    }

    /// The same list, of which a note says `whole` in place of the bare total.
    pub fn called(self, whole: String) -> Self {
        Self { whole, ..self }
    }

    fn remaining(&self) -> usize {
        self.total - self.offset
    }
}

/// Refuses an `offset` that is past a list, which has then changed since the page before.
pub(crate) fn check_offset(offset: usize, total: usize) -> Result<()> {
    if offset > 0 && offset >= total {
        let message = message!(
            "`offset` {} is past the end of the list, which has {}.",
            offset,
            total
        );
        return Err(Error::invalid(
            message,
            message!("Leave out `offset` to start over."),
        ));
    }
    Ok(())
}

/// The start of a text that is paged by lines.
pub(crate) struct Lines<'a> {
    pub text: &'a str,
    /// Whether `text` stops inside a line that goes on.
    pub is_cut: bool,
    /// A page that ends at a line end may leave this many tokens unused. Otherwise it goes on into the next line.
    pub slack: usize,
}

impl Budget {
    /// The first of `pages` that fits. They are made one at a time, so list them from most detail to least.
    pub fn first_fitting<B: Body>(
        &self,
        pages: impl IntoIterator<Item = Page<B>>,
    ) -> Option<Page<B>> {
        pages.into_iter().find(|page| self.fits(&page.text()))
    }

    /// The page with as many of `most` entries as fit, and at least one, so that paging always moves on.
    pub fn fill<B: Body>(&self, most: usize, mut page_of: impl FnMut(usize) -> Page<B>) -> Page<B> {
        let count = self.largest(most, |count| page_of(count).text());
        page_of(count.max(1).min(most))
    }

    /// The page with as much of `lines` as fits, and at least one character. `page_of` shows so many of its bytes.
    pub fn fill_lines<B: Body>(
        &self,
        Lines {
            text,
            is_cut,
            slack,
        }: Lines,
        page_of: impl Fn(usize) -> Page<B>,
    ) -> Page<B> {
        // Where each whole line ends, after 0 for none.
        let mut ends = vec![0];
        ends.extend(memchr_iter(b'\n', text.as_bytes()).map(|newline| newline + 1));
        if !is_cut && !text.is_empty() && !text.ends_with('\n') {
            ends.push(text.len());
        }
        let count = self.largest(ends.len() - 1, |count| page_of(ends[count]).text());
        let start = ends[count];
        let whole_lines = page_of(start);
        if start == text.len()
            || (count > 0 && self.cost(&whole_lines.text()) + slack >= self.room())
        {
            return whole_lines;
        }
        let end = ends.get(count + 1).copied().unwrap_or(text.len());
        let line = text[start..end].trim_end_matches('\n');
        // The last character stays back, so that the next page has more than a line end to show.
        let last_cut = line.floor_char_boundary(line.len().saturating_sub(1));
        let cut = |bytes: usize| page_of(start + line.floor_char_boundary(bytes));
        match line.floor_char_boundary(self.largest(last_cut, |bytes| cut(bytes).text())) {
            // None of the next line fits. If that would leave the page empty, it takes one character all the same.
            0 if count > 0 => whole_lines,
            0 if last_cut == 0 => page_of(end),
            0 => page_of(line.ceil_char_boundary(1)),
            bytes => cut(bytes),
        }
    }
}
