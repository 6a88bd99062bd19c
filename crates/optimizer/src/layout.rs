//! The one table through which the compiler knows where CPython keeps things.

/// The host has no value for an entry of the [`Layout`].
#[derive(Debug, thiserror::Error)]
#[error("the layout table lacks `{0}`")]
pub struct MissingEntry(&'static str);

/// What an entry can be. A host leaves out the flags and optional entries that do not apply to it.
trait Entry: Sized {
    fn read(value: Option<i64>) -> Option<Self>;
}

impl Entry for i32 {
    fn read(value: Option<i64>) -> Option<Self> {
        value?.try_into().ok()
    }
}

impl Entry for i64 {
    fn read(value: Option<i64>) -> Option<Self> {
        value
    }
}

impl Entry for bool {
    fn read(value: Option<i64>) -> Option<Self> {
        Some(value.is_some())
    }
}

impl<T: Entry> Entry for Option<T> {
    fn read(value: Option<i64>) -> Option<Self> {
        value.map_or(Some(None), |value| T::read(Some(value)).map(Some))
    }
}

macro_rules! layout {
    ($($(#[$doc:meta])* $name:ident: $type:ty,)+) => {
        /// Offsets in bytes (`i32`), addresses (`i64`) and flags.
        #[derive(Debug)]
        pub struct Layout {
            $($(#[$doc])* pub(crate) $name: $type,)+
        }

        impl Layout {
            /// Fills the table by asking for each entry by name.
            pub fn new(mut entry: impl FnMut(&str) -> Option<i64>) -> Result<Self, MissingEntry> {
                Ok(Self {
                    $($name: Entry::read(entry(stringify!($name)))
                        .ok_or(MissingEntry(stringify!($name)))?,)+
                })
            }
        }
    };
}

layout! {
    object_count: i32,
    /// A count has 32 bits, and one that is negative never changes.
    has_immortals: bool,
    /// An instruction releases its operands from the top of the stack down.
    releases_top_first: bool,
    /// A specialized store into an instance or a list releases that before what it overwrote.
    releases_displaced_last: bool,
    /// An operator that succeeds releases its right operand before its left.
    releases_right_first: bool,
    /// A specialized call of a built-in method releases its receiver after its arguments.
    releases_receiver_last: bool,
    object_type: i32,
    /// The length of a list, tuple, bytes, bytearray or array; an int's signed digit count.
    object_size: i32,
    /// 32 bits.
    type_version: i32,
    type_flags: i32,
    type_descriptor_get: i32,
    /// The flag of `list` and its subclasses.
    list_flag: i64,
    /// The flags of the types that mapping and sequence patterns match.
    mapping_flag: i64,
    sequence_flag: i64,
    /// The keys that a class's instances share.
    type_shared_keys: i32,

    /// In place of a size: an int's digit count times eight, plus one less its sign.
    int_tag: Option<i32>,
    /// The lowest digit, in 32 bits.
    int_digit: i32,
    /// The array of the ints of which there is one each.
    small_ints: i64,
    lowest_small_int: i64,
    highest_small_int: i64,
    int_size: i64,
    float_value: i32,
    str_length: i32,
    /// 32 bits, among which these are all set if the string is ASCII that lies within the object.
    str_state: i32,
    str_ascii_bits: i64,
    /// The first character of such a string. Any other has a byte there too.
    str_ascii_data: i32,
    /// The array of the strings that are one ASCII character each.
    ascii_characters: i64,
    character_size: i64,
    set_length: i32,
    /// The first byte.
    bytes_data: i32,
    /// The pointer to the first byte.
    bytearray_data: i32,
    array_data: i32,
    /// The pointer that [`ArrayType::descriptor`](crate::ArrayType::descriptor) is.
    array_descriptor: i32,
    /// The real part, and then the imaginary one.
    complex_value: i32,
    /// A real operand is not first made complex.
    mixes_real_with_complex: bool,

    view_data: i32,
    /// 32 bits, as are the next two.
    view_flags: i32,
    view_is_read_only: i32,
    view_rank: i32,
    /// The pointer to the text.
    view_format: i32,
    /// The pointer to the lengths.
    view_shape: i32,
    /// The object that manages a memoryview's buffer, and its 32 bits of flags.
    view_buffer: i32,
    buffer_flags: i32,
    view_released_flag: i64,
    view_contiguous_flag: i64,
    buffer_released_flag: i64,

    ndarray_data: i32,
    /// 32 bits, as is the next.
    ndarray_rank: i32,
    ndarray_flags: i32,
    ndarray_weak_list: i32,
    /// The pointer to the lengths, and that to the bytes between elements.
    ndarray_shape: i32,
    ndarray_strides: i32,
    ndarray_dtype: i32,
    ndarray_aligned_flag: i64,
    ndarray_writable_flag: i64,
    /// A store would warn.
    ndarray_warning_flag: i64,
    /// A character.
    dtype_byte_order: i32,
    /// 32 bits.
    dtype_number: i32,
    scalar_value: i32,

    list_items: i32,
    list_capacity: i32,
    /// The first item.
    tuple_items: i32,
    dict_length: i32,
    dict_keys: i32,
    /// The byte that is nonzero if something must hear of each change.
    dict_watchers: Option<i32>,
    /// The 16 bits that [`DictEntry::shape`](crate::DictEntry::shape) is.
    keys_shape: i32,
    /// 32 bits.
    keys_version: i32,
    /// From an entry's key to its value.
    entry_value: i32,

    /// The pointer to an instance's attribute values; null once it has a dict. If that is also
    /// the place of the dict, the pointer is one too low. Unused if values are inline.
    instance_values: i32,
    instance_dict: i32,
    values_first: i32,
    /// The byte that counts the values that are set. Their indices lie below it, oldest highest,
    /// unless the values are inline.
    values_length: i32,
    /// The byte that says how many inline values there are room for. Their indices follow them.
    values_capacity: Option<i32>,
    /// The byte that is nonzero while inline values are in use, with or without a dict.
    values_valid: Option<i32>,
    module_dict: i32,
    cell_value: i32,
    function_closure: i32,
    function_code: i32,
    function_globals: i32,
    function_builtins: i32,
    function_defaults: i32,
    /// The C function by which it is called, if a tool can replace `plain_call` there.
    function_call: Option<i32>,
    plain_call: Option<i64>,
    method_function: i32,
    method_self: i32,
    method_weak_list: i32,
    property_getter: i32,
    /// The function within a class method or a static method.
    wrapper_callable: i32,
    /// The `PyMethodDef` of a built-in function or bound built-in method.
    builtin_definition: i32,
    builtin_self: i32,

    /// Without an index, the start moves on and the length counts down.
    range_iterator_index: Option<i32>,
    range_iterator_start: i32,
    range_iterator_step: i32,
    range_iterator_length: i32,
    /// Of a list or tuple iterator.
    iterator_index: i32,
    /// Of a list or tuple iterator; null once it is exhausted.
    iterator_sequence: i32,
    /// One that `__setstate__` has put before the start keeps its sequence when a loop finds it empty.
    rewound_iterators_hold: bool,
    enumerate_count: i32,
    enumerate_iterator: i32,
    zip_size: i32,
    /// A tuple.
    zip_iterators: i32,
    /// 32 bits.
    zip_is_strict: i32,

    frame_function: i32,
    frame_globals: i32,
    frame_builtins: i32,
    /// The mapping of a module or class body.
    frame_namespace: i32,
    frame_object: i32,
    /// The pointer to the instruction in progress.
    frame_position: i32,
    /// The first local. The operand stack follows the last.
    frame_slots: i32,
    /// What CPython expects in a slot that holds null.
    empty_slot: i64,
    /// The null of a callee lies above its callable.
    null_above_callable: bool,

    /// Where a [`Quiet`](crate::Quiet) function finds its operands.
    operands: i64,
    /// The sum of all counts, which a debug build keeps.
    total_count: Option<i64>,
    none: i64,
    not_implemented: i64,
    true_object: i64,
    false_object: i64,
    type_type: i64,
    bool_type: i64,
    int_type: i64,
    float_type: i64,
    str_type: i64,
    bytes_type: i64,
    bytearray_type: i64,
    list_type: i64,
    tuple_type: i64,
    dict_type: i64,
    set_type: i64,
    frozenset_type: i64,
    complex_type: i64,
    /// The iterator of anything that has items, and so of an array.
    sequence_iterator_type: i64,
    enumerate_type: i64,
    zip_type: i64,
    module_type: i64,
    builtin_type: i64,
    function_type: i64,
    method_type: i64,
    super_type: i64,
    range_iterator_type: i64,
    list_iterator_type: i64,
    tuple_iterator_type: i64,
    /// What stands in a module's dict for an import that has yet to happen.
    lazy_import_type: Option<i64>,
}
