ctypedef int (*Task)(void* argument) except -1 nogil


cdef int run_task_pair(Task task, void* first_argument, void* second_argument, bint can_use_thread) except -1 nogil
