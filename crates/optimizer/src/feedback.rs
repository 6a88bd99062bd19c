//! Which of a function's instructions have run, and what was seen at each.

use std::sync::LazyLock;

use crate::{Site, Types};

/// What most instructions have to tell.
static BLANK: LazyLock<Site> = LazyLock::new(Site::default);

/// The sites that have run, by the offset of their MIR node's `before` point.
#[derive(Default)]
pub struct Feedback {
    /// For each offset that has run, its site unless that is blank.
    sites: Vec<Option<Option<u16>>>,
    /// Boxed, since they are large and the list has room to spare.
    #[allow(clippy::vec_box)]
    noted: Vec<Box<Site>>,
    steps: usize,
    /// The types that each parameter has had.
    pub parameters: Vec<Types>,
    /// Those of the results.
    pub results: Types,
}

impl Feedback {
    /// The site at an offset, if that has run.
    pub fn get(&self, offset: u32) -> Option<&Site> {
        let place = (*self.sites.get(offset as usize)?)?;
        Some(place.map_or_else(Self::blank, |index| &self.noted[usize::from(index)]))
    }

    /// The site at an offset, which counts as having run from now on.
    pub fn get_mut(&mut self, offset: u32) -> &mut Site {
        self.note_run(offset);
        let index = *self.sites[offset as usize].get_or_insert_default().get_or_insert_with(|| {
            self.noted.push(Box::default());
            u16::try_from(self.noted.len() - 1).expect("no longer code is profiled")
        });
        &mut self.noted[usize::from(index)]
    }

    /// Whether the instruction at an offset has run.
    pub fn has_run(&self, offset: u32) -> bool {
        self.sites.get(offset as usize).is_some_and(Option::is_some)
    }

    /// Notes that it has, and says whether that is news.
    pub fn note_run(&mut self, offset: u32) -> bool {
        let is_news = !self.has_run(offset);
        if is_news {
            self.sites.resize(self.sites.len().max(offset as usize + 1), None);
            self.sites[offset as usize] = Some(None);
            self.steps += 1;
        }
        is_news
    }

    /// How many instructions have run.
    pub fn steps(&self) -> usize {
        self.steps
    }

    /// The sites that may not be blank.
    pub(crate) fn sites(&self) -> impl Iterator<Item = &Site> {
        self.noted.iter().map(|site| &**site)
    }

    pub(crate) fn blank<'a>() -> &'a Site {
        &BLANK
    }
}

impl FromIterator<(u32, Site)> for Feedback {
    fn from_iter<I: IntoIterator<Item = (u32, Site)>>(sites: I) -> Self {
        let mut feedback = Self::default();
        sites.into_iter().for_each(|(offset, site)| *feedback.get_mut(offset) = site);
        feedback
    }
}
