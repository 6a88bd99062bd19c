//! Bounds the explorer's memory. It counts rows: nodes, and lines of MIR and of assembly.

/// The room for one kind of code.
#[derive(Default)]
pub(super) struct Quota {
    limit: usize,
    used: usize,
    abridged: usize,
    omitted: usize,
}

/// How much of a version there is room for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Extent {
    EveryPass,
    FirstAndLastPass,
    Nothing,
}

impl Quota {
    pub(super) fn new(limit: usize) -> Self {
        Self { limit, ..Self::default() }
    }

    /// What the next version may keep.
    pub(super) fn extent(&self) -> Extent {
        match self.used {
            used if used < self.limit / 2 => Extent::EveryPass,
            used if used < self.limit => Extent::FirstAndLastPass,
            _ => Extent::Nothing,
        }
    }

    /// Accounts for a version.
    pub(super) fn spend(&mut self, extent: Extent, rows: usize) {
        self.used += rows;
        self.abridged += usize::from(extent == Extent::FirstAndLastPass);
        self.omitted += usize::from(extent == Extent::Nothing);
    }

    /// What has been left out of this kind of code, if anything.
    pub(super) fn notice(&self, kind: &str) -> Option<String> {
        let Self { limit, abridged, omitted, .. } = *self;
        (abridged + omitted > 0).then(|| {
            format!(
                "A page holds about {limit} nodes and lines of {kind}. Versions that show only \
                 their first and last graph: {abridged}. Later ones that are left out: {omitted}."
            )
        })
    }
}
