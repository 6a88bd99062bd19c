//! Where the time goes.

use pelamis_cpython::Code;

use crate::compile::Version;

pub(crate) fn marker() -> Option<pelamis_optimizer::Marker> {
    None
}

pub(crate) fn note_version(_code: Code, _version: &Version) {}
