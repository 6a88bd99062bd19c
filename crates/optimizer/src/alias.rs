//! The classes into which compiled code divides CPython's heap.

use pelamis_graph::AliasSet;

/// What never changes once an object is made, and the compiled frame's own header.
pub(crate) const FIXED: AliasSet = AliasSet::NONE;
/// What only Python code changes: classes, their versions, an instance's storage, `errstate`, and
/// the shape of a NumPy array or a memoryview.
pub(crate) const TYPES: AliasSet = AliasSet::class(0);
/// The length and storage of a list, a bytearray or an array.
pub(crate) const LENGTHS: AliasSet = AliasSet::class(1);
/// The items of lists.
pub(crate) const ITEMS: AliasSet = AliasSet::class(2);
/// Instance values and slots.
pub(crate) const ATTRIBUTES: AliasSet = AliasSet::class(3);
/// Which keys a dict has, and where.
pub(crate) const KEYS: AliasSet = AliasSet::class(4);
/// The values of dicts, globals included.
pub(crate) const ENTRIES: AliasSet = AliasSet::class(5);
pub(crate) const CELLS: AliasSet = AliasSet::class(6);
/// The numbers in a bytearray or an array.
pub(crate) const BUFFERS: AliasSet = AliasSet::class(7);
/// Those in a NumPy array or a memoryview, which another process may share.
pub(crate) const ELEMENTS: AliasSet = BUFFERS.union(AliasSet::VOLATILE);
pub(crate) const ITERATORS: AliasSet = AliasSet::class(8);
/// The frame's slots and frame object.
pub(crate) const FRAME: AliasSet = AliasSet::class(9);
/// Writing here can take an object from the heap, and so end a borrow.
pub(crate) const DETACHES: AliasSet = AliasSet::class(10);
/// The values of floats, whose boxes compiled code may fill again.
pub(crate) const FLOATS: AliasSet = AliasSet::class(11);
/// Reference counts, which any call may change.
pub(crate) const COUNTS: AliasSet = AliasSet::class(12).union(AliasSet::VOLATILE);
/// The order in which an instance's values were set.
pub(crate) const ORDER: AliasSet = AliasSet::class(13);
