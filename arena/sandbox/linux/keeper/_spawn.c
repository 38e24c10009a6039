/* Starts a process that makes a list of system calls, the last of which is execve.
 *
 * The process shares the keeper's memory until then, which saves copying a Python's page tables
 * and tearing them down again: most of what a start costs. It is optional; child.py does without.
 */
#define PY_SSIZE_T_CLEAN
#include <Python.h>
#include <sched.h>
#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

#define MOST_CALLS 32
#define WORDS 7 /* a call's number and arguments */

/* A keeper starts one process at a time. */
static long calls[MOST_CALLS][WORDS];
static Py_ssize_t count;
static _Alignas(16) char stack[64 << 10];

static int make_calls(void *Py_UNUSED(nothing)) {
    for (long (*call)[WORDS] = calls; call < calls + count; call++) {
        const long *word = *call;
        if (syscall(word[0], word[1], word[2], word[3], word[4], word[5], word[6]) == -1) break;
    }
    return 1;
}

static long word_of(PyObject *object) {
    if (PyLong_Check(object)) return PyLong_AsLong(object);
    Py_buffer view;
    if (PyObject_GetBuffer(object, &view, PyBUF_SIMPLE)) return -1;
    long address = (long)view.buf;
    PyBuffer_Release(&view);
    return address;
}

static PyObject *spawn(PyObject *Py_UNUSED(module), PyObject *given) {
    if (!PyList_Check(given) || PyList_GET_SIZE(given) > MOST_CALLS)
        return PyErr_Format(PyExc_TypeError, "spawn: takes a list of at most %d calls", MOST_CALLS);
    count = PyList_GET_SIZE(given);
    memset(calls, 0, sizeof calls);
    for (Py_ssize_t row = 0; row < count; row++) {
        PyObject *call = PyList_GET_ITEM(given, row);
        if (!PyTuple_Check(call) || PyTuple_GET_SIZE(call) > WORDS)
            return PyErr_Format(PyExc_TypeError, "spawn: a call is a tuple of at most %d", WORDS);
        for (Py_ssize_t at = 0; at < PyTuple_GET_SIZE(call); at++)
            if ((calls[row][at] = word_of(PyTuple_GET_ITEM(call, at))) == -1 && PyErr_Occurred())
                return NULL;
    }
    syscall(SYS_getpid); /* so that the new process need not run the dynamic linker */
    int pid = clone(make_calls, stack + sizeof stack, CLONE_VM | SIGCHLD, NULL);
    return pid == -1 ? PyErr_SetFromErrno(PyExc_OSError) : PyLong_FromLong(pid);
}

static PyMethodDef methods[] = {{"spawn", spawn, METH_O, NULL}, {NULL, NULL, 0, NULL}};
static PyModuleDef module = {PyModuleDef_HEAD_INIT, .m_name = "_spawn", .m_methods = methods};

PyMODINIT_FUNC PyInit__spawn(void) { return PyModule_Create(&module); }
