//! The one table through which the compiler knows where CPython keeps things.

/// The host has no value for an entry of the [`Layout`].
#[derive(Debug, thiserror::Error)]
#[error("the layout table lacks `{0}`")]
pub struct MissingEntry(&'static str);

macro_rules! layout {
    ($($(#[$doc:meta])* $name:ident: $type:ty,)+) => {
        /// Offsets in bytes (`i32`) and addresses (`i64`).
        #[derive(Debug)]
        pub struct Layout {
            $($(#[$doc])* pub(crate) $name: $type,)+
        }

        impl Layout {
            /// Fills the table by asking for each entry by name.
            pub fn new(mut entry: impl FnMut(&str) -> Option<i64>) -> Result<Self, MissingEntry> {
                Ok(Self {
                    $($name: entry(stringify!($name))
                        .and_then(|value| value.try_into().ok())
                        .ok_or(MissingEntry(stringify!($name)))?,)+
                })
            }
        }
    };
}

layout! {
    object_count: i32,
    object_type: i32,
    /// The length of a list, tuple, bytes, bytearray or array; an int's signed digit count.
    object_size: i32,
    /// 32 bits.
    type_version: i32,
    /// The keys that a class's instances share.
    type_shared_keys: i32,

    /// The lowest digit, in 32 bits.
    int_digit: i32,
    float_value: i32,
    str_length: i32,
    /// The first byte.
    bytes_data: i32,
    /// The pointer to the first byte.
    bytearray_data: i32,
    array_data: i32,
    /// The pointer that [`ArrayType::descriptor`](crate::ArrayType::descriptor) is.
    array_descriptor: i32,
    list_items: i32,
    list_capacity: i32,
    /// The first item.
    tuple_items: i32,
    dict_length: i32,
    dict_keys: i32,
    /// The 16 bits that [`DictEntry::shape`](crate::DictEntry::shape) is.
    keys_shape: i32,
    /// 32 bits.
    keys_version: i32,
    /// From an entry's key to its value.
    entry_value: i32,

    /// The pointer to an instance's attribute values; null once it has a dict.
    instance_values: i32,
    instance_dict: i32,
    /// The byte that counts the values that are set. Their indices lie below it, oldest highest.
    values_length: i32,
    module_dict: i32,
    cell_value: i32,
    function_closure: i32,
    /// The `PyMethodDef` of a built-in function or bound built-in method.
    builtin_definition: i32,
    builtin_self: i32,

    range_iterator_index: i32,
    range_iterator_start: i32,
    range_iterator_step: i32,
    range_iterator_length: i32,
    /// Of a list or tuple iterator.
    iterator_index: i32,
    /// Of a list or tuple iterator; null once it is exhausted.
    iterator_sequence: i32,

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

    /// The 32 bits that are nonzero when a signal, a thread or the collector wants a turn.
    eval_breaker: i64,
    /// A count that starts too high ever to reach zero. It is kept for what is not an object.
    scratch_count: i64,
    none: i64,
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
    module_type: i64,
    builtin_type: i64,
    range_iterator_type: i64,
    list_iterator_type: i64,
    tuple_iterator_type: i64,
}
