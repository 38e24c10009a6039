/* Makes system calls from Python's integers and buffers: one here, or a list in a new process.
 *
 * That process shares the keeper's memory until it executes the program, which saves copying a
 * Python's page tables and tearing them down again. It is born of a thread that has the seccomp
 * filter already, which saves compiling that anew. All this is optional; the keeper does without.
 */
#define PY_SSIZE_T_CLEAN
#include <Python.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

#define MOST_CALLS 32
#define WORDS 7 /* a call's number and arguments */

/* A keeper starts one process at a time. */
static long calls[MOST_CALLS][WORDS];
static Py_ssize_t count;
static _Alignas(16) char stack[64 << 10];
static sem_t asked, answered;
static long answer; /* the id of a thread or process, or minus an error number */

static long make_call(const long *word) {
    return syscall(word[0], word[1], word[2], word[3], word[4], word[5], word[6]);
}

static int make_calls(void *Py_UNUSED(nothing)) {
    for (Py_ssize_t row = 0; row < count; row++)
        if (make_call(calls[row]) == -1) return 1;
    return 0;
}

static void reply(long id) {
    answer = id == -1 ? -errno : id;
    sem_post(&answered);
}

static void *be_parent(void *Py_UNUSED(nothing)) {
    int failed = make_calls(NULL);
    reply(failed ? -1 : syscall(SYS_gettid));
    while (!failed) {
        while (sem_wait(&asked)) continue;
        reply(clone(make_calls, stack + sizeof stack, CLONE_VM | SIGCHLD, NULL));
    }
    return NULL;
}

static PyObject *os_error(int number) {
    errno = number;
    return PyErr_SetFromErrno(PyExc_OSError);
}

static PyObject *await_reply(void) {
    while (sem_wait(&answered)) continue;
    return answer < 0 ? os_error(-answer) : PyLong_FromLong(answer);
}

static long word_of(PyObject *object) {
    if (PyLong_Check(object)) return (long)PyLong_AsUnsignedLongMask(object);
    Py_buffer view;
    if (PyObject_GetBuffer(object, &view, PyBUF_SIMPLE)) return -1;
    long address = (long)view.buf;
    PyBuffer_Release(&view);
    return address;
}

/* These two return 0 once they have set a Python error. */
static int read_call(PyObject *given, long *words) {
    if (!PyTuple_Check(given) || PyTuple_GET_SIZE(given) > WORDS)
        return !!PyErr_Format(PyExc_TypeError, "a call is a tuple of at most %d", WORDS);
    memset(words, 0, WORDS * sizeof *words);
    for (Py_ssize_t at = 0; at < PyTuple_GET_SIZE(given); at++)
        if ((words[at] = word_of(PyTuple_GET_ITEM(given, at))) == -1 && PyErr_Occurred()) return 0;
    return 1;
}

static int read_calls(PyObject *given) {
    if (!PyList_Check(given) || PyList_GET_SIZE(given) > MOST_CALLS)
        return !!PyErr_Format(PyExc_TypeError, "takes a list of at most %d calls", MOST_CALLS);
    for (count = 0; count < PyList_GET_SIZE(given); count++)
        if (!read_call(PyList_GET_ITEM(given, count), calls[count])) return 0;
    return 1;
}

static PyObject *system_call(PyObject *Py_UNUSED(module), PyObject *given) {
    long words[WORDS];
    if (!read_call(given, words)) return NULL;
    long result = make_call(words);
    return result == -1 ? os_error(errno) : PyLong_FromLong(result);
}

static PyObject *start_parent(PyObject *Py_UNUSED(module), PyObject *given) {
    if (!read_calls(given)) return NULL;
    sem_init(&asked, 0, 0);
    sem_init(&answered, 0, 0);
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before); /* signals are for Python's thread */
    pthread_t thread;
    int error = pthread_create(&thread, NULL, be_parent, NULL);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return error ? os_error(error) : await_reply();
}

static PyObject *spawn(PyObject *Py_UNUSED(module), PyObject *given) {
    if (!read_calls(given)) return NULL;
    sem_post(&asked);
    return await_reply();
}

static PyMethodDef methods[] = {
    {"system_call", system_call, METH_VARARGS, NULL},
    {"start_parent", start_parent, METH_O, NULL},
    {"spawn", spawn, METH_O, NULL},
    {NULL, NULL, 0, NULL},
};
static PyModuleDef module = {PyModuleDef_HEAD_INIT, .m_name = "_spawn", .m_methods = methods};

PyMODINIT_FUNC PyInit__spawn(void) { return PyModule_Create(&module); }
