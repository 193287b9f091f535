cdef object allocate_bytes(Py_ssize_t byte_count)
cdef object allocate_points(Py_ssize_t point_count, int ndim)
cdef object allocate_grid(tuple shape, int type_number, Py_ssize_t item_size)
