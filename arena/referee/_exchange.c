/* Sends a bot a question and takes a prompt, plain answer, without a Python object in between.
 *
 * It is optional, and judges nothing: whatever is not the usual answer is left to Python.
 */
#define PY_SSIZE_T_CLEAN
#include <Python.h>
#include <poll.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define MOST_DIGITS 9
#define LONG_WAIT 0.0005 /* seconds */
#define REST 50
#define LONGEST_REST 1.0

/* These two move `*at` past what they read. The text ends in a null byte. */
static int skip(const char **at, const char *text) {
    while (*text)
        if (*(*at)++ != *text++) return 0;
    if (**at == ' ') ++*at; /* as Python's json writes */
    return 1;
}

static long whole_number(const char **at) {
    const char *start = *at;
    long value = 0;
    while (**at >= '0' && **at <= '9' && *at - start < MOST_DIGITS)
        value = 10 * value + (*(*at)++ - '0');
    return *at == start || (*start == '0' && *at - start > 1) ? -1 : value;
}

static long usual_move(const char *output, ssize_t length, long id, long choices) {
    const char *at = output;
    if (!skip(&at, "{\"id\":") || whole_number(&at) != id) return -1;
    if (!skip(&at, ",") || !skip(&at, "\"move\":")) return -1;
    long move = whole_number(&at);
    return move < choices && at + 2 == output + length && at[0] == '}' && at[1] == '\n' ? move : -1;
}

static double monotonic(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec + now.tv_nsec * 1e-9;
}

/* Giving up the core runs the bot at less cost than a poll, unless other work takes the core and
 * keeps it for milliseconds. So after such a wait, none is risked for many times as long. */
static int give_way(double asked) {
    static double not_before;
    if (asked < not_before) return 0;
    syscall(SYS_sched_yield);
    double now = monotonic();
    if (now - asked > LONG_WAIT) not_before = now + Py_MIN(REST * (now - asked), LONGEST_REST);
    return 1;
}

enum {
    STDIN, STDOUT, STDERR, MILLISECONDS, ID, CHOICES, READ_FIRST, SECONDS, DUE, LINES, ARGUMENTS
};

static PyObject *ask(PyObject *Py_UNUSED(module), PyObject *const *given, Py_ssize_t count) {
    if (count != ARGUMENTS || !PyFloat_Check(given[SECONDS]) || !PyFloat_Check(given[DUE]) ||
        !PyBytes_Check(given[LINES])) {
        PyErr_SetString(PyExc_TypeError, "ask: takes seven integers, two floats and bytes");
        return NULL;
    }
    long number[SECONDS];
    for (int at = 0; at < SECONDS; at++)
        if ((number[at] = PyLong_AsLong(given[at])) == -1 && PyErr_Occurred()) return NULL;
    char output[257];
    Py_ssize_t size = PyBytes_GET_SIZE(given[LINES]), length = 0;

    /* After an error or a signal, the caller makes the same calls again and so learns of it. */
    double asked = monotonic();
    Py_ssize_t sent = 0;
    if (number[READ_FIRST]) {
        /* On a shared core the write mostly runs the bot, so its answer is there without a poll.
         * No call here blocks, so they keep Python's lock and skip libc's cancellation check. */
        sent = syscall(SYS_write, number[STDIN], PyBytes_AS_STRING(given[LINES]), size);
        if (sent == size) length = syscall(SYS_read, number[STDOUT], output, sizeof output - 1);
        if (length < 0 && give_way(asked))
            length = syscall(SYS_read, number[STDOUT], output, sizeof output - 1);
    }
    if (length <= 0) {
        struct pollfd pipes[] = {{number[STDOUT], POLLIN, 0}, {number[STDERR], POLLIN, 0}};
        Py_BEGIN_ALLOW_THREADS
        if (!number[READ_FIRST]) sent = write(number[STDIN], PyBytes_AS_STRING(given[LINES]), size);
        if (sent == size && poll(pipes, 2, number[MILLISECONDS]) == 1 && pipes[0].revents == POLLIN)
            length = read(number[STDOUT], output, sizeof output - 1);
        Py_END_ALLOW_THREADS
    }

    if (length < 0) length = 0;
    output[length] = '\0';
    long move = usual_move(output, length, number[ID], number[CHOICES]);
    double now = monotonic();
    if (move >= 0 && now < PyFloat_AS_DOUBLE(given[DUE]))
        if (now - asked <= PyFloat_AS_DOUBLE(given[SECONDS])) return PyLong_FromLong(move);
    return Py_BuildValue("ny#d", sent < 0 ? 0 : sent, output, length, asked);
}

static PyMethodDef methods[] = {
    {"ask", (PyCFunction)(void (*)(void))ask, METH_FASTCALL, NULL},
    {NULL, NULL, 0, NULL},
};
static PyModuleDef module = {PyModuleDef_HEAD_INIT, .m_name = "_exchange", .m_methods = methods};

PyMODINIT_FUNC PyInit__exchange(void) { return PyModule_Create(&module); }
