/* The first fields of NumPy 2's objects. `numpy/mod.rs` tries them when NumPy first appears. */
typedef struct {
    PyObject_HEAD char *data;
    int rank;
    Py_ssize_t *shape, *strides;
    PyObject *base;
    void *dtype;
    int flags;
    PyObject *weak_list;
    void *buffer_info;
    PyObject *allocator;
} NdArray;
typedef struct { PyObject_HEAD PyObject *scalar_type; char kind, code, byte_order, unused; int number; } Dtype;
typedef struct { PyObject_HEAD char value[16]; } Scalar;
typedef struct {
    PyObject_HEAD int inputs, outputs, operands, identity;
    void **loops, **data;
    int loop_count, unused;
    const char *name, *types;
} Ufunc;
enum { ARRAY_ALIGNED = 0x100, ARRAY_WRITABLE = 0x400, ARRAY_WRITES_BACK = 0x2000 };
#define ARRAY_WARNS_ON_WRITE (1u << 31)

static void numpy(void) {
    {
        MIRROR(NdArray);
        FIELD(data, Cell<*mut u8>);
        FIELD(rank, Cell<c_int>);
        FIELD(shape, Cell<*const isize>);
        FIELD(strides, Cell<*const isize>);
        FIELD(base, Slot);
        FIELD(dtype, Cell<Ref<Dtype>>);
        FIELD(flags, Cell<c_int>);
        FIELD(allocator, Slot);
    }
    {
        MIRROR(Dtype);
        FIELD(scalar_type, Class);
        FIELD(byte_order, u8);
        FIELD(number, c_int);
    }
    {
        MIRROR(Scalar);
        TAIL(value, u8);
    }
    {
        MIRROR(Ufunc);
        FIELD(inputs, c_int);
        FIELD(outputs, c_int);
        FIELD(loops, *const usize);
        FIELD(data, *const usize);
        FIELD(loop_count, c_int);
        FIELD(name, *const c_char);
        FIELD(types, *const u8);
    }
    CONSTANT(ARRAY_ALIGNED, ARRAY_ALIGNED);
    CONSTANT(ARRAY_WRITABLE, ARRAY_WRITABLE);
    CONSTANT(ARRAY_WRITES_BACK, ARRAY_WRITES_BACK);
}
