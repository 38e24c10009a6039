/* Writes a `turn` message, byte for byte as messages.Turn does, in a fraction of the time.
 *
 * It is optional: state.py does without it, and tests/referee/test_messages.py compares the two.
 */
#define PY_SSIZE_T_CLEAN
#include <Python.h>

/* A step that fails sets a Python error and `failed`, and the steps after it write nothing. */
typedef struct {
    char *text;
    size_t length, capacity;
    int failed;
    PyObject *encode;
} Line;
#define USUAL_ROOM 2048 /* bytes, the capacity that a line starts with */

/* The latest line. Once its receiver has dropped it, it is written over, which saves a malloc.
 * A line must therefore never be hashed. */
static PyObject *spare;

/* Most moves and events are shared objects, and none is ever changed, so the JSON of each is kept
 * by its address. An entry owns its object, so that no other can come to have that address.
 * Entries are handed out in order, which keeps those in use close together in the core's cache. */
#define SLOT_BITS 12
typedef struct {
    PyObject *object;
    char json[71];
    unsigned char length;
} Entry;
static Entry entries[1 + (1 << SLOT_BITS)];
static uint16_t slots[1 << SLOT_BITS], entries_used;

static int grow(Line *line, size_t more) {
    size_t capacity = 2 * (line->length + more);
    char *grown = PyMem_Malloc(capacity);
    if (!grown) {
        PyErr_NoMemory();
        line->failed = 1;
        return 0;
    }
    memcpy(grown, line->text, line->length);
    if (line->capacity > USUAL_ROOM) PyMem_Free(line->text);
    line->text = grown;
    line->capacity = capacity;
    return 1;
}

static inline int has_room(Line *line, size_t more) {
    return !line->failed && (line->length + more <= line->capacity || grow(line, more));
}

static inline void put(Line *line, const char *text, size_t length) {
    if (!has_room(line, length)) return;
    memcpy(line->text + line->length, text, length);
    line->length += length;
}
#define PUT(line, literal) put(line, literal, sizeof literal - 1)

static int require(Line *line, int fits) {
    if (!fits && !line->failed) {
        PyErr_SetString(PyExc_TypeError, "encode_turn: an argument has the wrong type or length");
        line->failed = 1;
    }
    return !line->failed;
}

static void put_count(Line *line, size_t count) {
    char digits[20], *end = digits + sizeof digits, *start = end;
    do *--start = (char)('0' + count % 10); while (count /= 10);
    while (start < end) put(line, start++, 1);
}

static void put_int(Line *line, PyObject *number) {
    if (!require(line, PyLong_Check(number))) return;
    Py_ssize_t value = PyLong_AsSsize_t(number);
    if (value == -1 && PyErr_Occurred()) line->failed = 1;
    if (value < 0) PUT(line, "-");
    put_count(line, value < 0 ? -(size_t)value : (size_t)value);
}

static void put_size(Line *line, PyObject *cards) {
    if (require(line, PyBytes_Check(cards))) put_count(line, PyBytes_GET_SIZE(cards));
}

/* Each card leaves a comma, and `close_cards` writes over the last. */
static inline char *write_card(char *end, unsigned char rank) {
    if (rank >= 100) *end++ = (char)('0' + rank / 100);
    *end = (char)('0' + rank / 10 % 10);
    end += rank >= 10; /* without a branch, which would be mispredicted */
    *end++ = (char)('0' + rank % 10);
    *end++ = ',';
    return end;
}

static void close_cards(Line *line, char *end) {
    end -= end[-1] == ',';
    *end++ = ']';
    line->length = end - line->text;
}

static void put_cards(Line *line, PyObject *cards) {
    int is_list = PyList_Check(cards);
    if (!require(line, is_list || PyBytes_Check(cards))) return;
    Py_ssize_t count = Py_SIZE(cards);
    if (!has_room(line, 4 * count + 2)) return;
    char *end = line->text + line->length;
    *end++ = '[';
    for (Py_ssize_t at = 0; at < count; at++) {
        if (is_list && !require(line, PyLong_CheckExact(PyList_GET_ITEM(cards, at)))) return;
        end = write_card(end, is_list ? PyLong_AsUnsignedLongMask(PyList_GET_ITEM(cards, at))
                                      : (unsigned char)PyBytes_AS_STRING(cards)[at]);
    }
    close_cards(line, end);
}

/* As cards.py has it: four bits for each rank, from the 2 up. */
static void put_tally(Line *line, PyObject *tally) {
    if (!require(line, PyLong_CheckExact(tally)) || !has_room(line, 16 * 15 * 3 + 2)) return;
    char *end = line->text + line->length;
    *end++ = '[';
    uint64_t cards = PyLong_AsUnsignedLongLongMask(tally);
    for (unsigned char rank = 2; cards; cards >>= 4, rank++)
        for (int left = cards & 15; left; left--) end = write_card(end, rank);
    close_cards(line, end);
}

static void put_json(Line *line, PyObject *object) {
    if (!has_room(line, sizeof entries->json)) return;
    uint64_t hash = (uint64_t)(uintptr_t)object * 0x9E3779B97F4A7C15u;
    uint16_t *slot = slots + (hash >> (64 - SLOT_BITS));
    if (!*slot) *slot = ++entries_used;
    Entry *entry = entries + *slot;
    if (entry->object == object) {
        /* A copy of a fixed size needs neither a call nor a branch. */
        memcpy(line->text + line->length, entry->json, sizeof entry->json);
        line->length += entry->length;
        return;
    }
    PyObject *json = PyObject_CallOneArg(line->encode, object);
    line->failed = !json;
    if (require(line, json && PyBytes_Check(json))) {
        size_t length = PyBytes_GET_SIZE(json);
        put(line, PyBytes_AS_STRING(json), length);
        if (length <= sizeof entry->json) {
            memcpy(entry->json, PyBytes_AS_STRING(json), entry->length = (unsigned char)length);
            Py_XSETREF(entry->object, Py_NewRef(object));
        }
    }
    Py_XDECREF(json);
}

static void put_list(Line *line, PyObject *items, Py_ssize_t first);

/* An event that only its list holds will not come again, but its keys and values will. */
static void put_piecemeal(Line *line, PyObject *event) {
    PyObject *key, *value;
    PUT(line, "{");
    for (Py_ssize_t at = 0, written = 0; PyDict_Next(event, &at, &key, &value);) {
        if (written++) PUT(line, ",");
        put_json(line, key);
        PUT(line, ":");
        if (PyList_Check(value)) put_list(line, value, 0);
        else put_json(line, value);
    }
    PUT(line, "}");
}

static void put_list(Line *line, PyObject *items, Py_ssize_t first) {
    if (!require(line, PyList_Check(items) && first >= 0)) return;
    PUT(line, "[");
    for (Py_ssize_t at = first; at < PyList_GET_SIZE(items); at++) {
        PyObject *item = PyList_GET_ITEM(items, at);
        if (at > first) PUT(line, ",");
        if (Py_REFCNT(item) == 1 && PyDict_CheckExact(item)) put_piecemeal(line, item);
        else put_json(line, item);
    }
    PUT(line, "]");
}

static void put_players(Line *line, PyObject *sizes, PyObject *face_up, PyObject *face_down) {
    if (!require(line, PyList_Check(sizes) && PyList_Check(face_up) && PyList_Check(face_down)))
        return;
    Py_ssize_t seats = PyList_GET_SIZE(sizes);
    if (!require(line, PyList_GET_SIZE(face_up) == seats && PyList_GET_SIZE(face_down) == seats))
        return;
    PUT(line, "[");
    for (Py_ssize_t seat = 0; seat < seats; seat++) {
        if (seat) PUT(line, ",");
        PUT(line, "{\"hand_count\":"); put_int(line, PyList_GET_ITEM(sizes, seat));
        PUT(line, ",\"face_up\":"); put_cards(line, PyList_GET_ITEM(face_up, seat));
        PUT(line, ",\"face_down_count\":"); put_size(line, PyList_GET_ITEM(face_down, seat));
        PUT(line, "}");
    }
    PUT(line, "]");
}

enum {
    ENCODE, ID, PHASE, SEAT, HAND, SIZES, FACE_UP, FACE_DOWN, PILE, NEED, DRAW, DIRECTION,
    DESCENDING, QUIET, LEGAL, EVENTS, EVENTS_TOLD, ARGUMENTS
};

static PyObject *encode_turn(PyObject *Py_UNUSED(module), PyObject *const *given,
                             Py_ssize_t count) {
    Line made = {.capacity = USUAL_ROOM}, *line = &made;
    if (!require(line, count == ARGUMENTS)) return NULL;
    Py_ssize_t told = PyLong_AsSsize_t(given[EVENTS_TOLD]);
    if (told == -1 && PyErr_Occurred()) return NULL;
    if (!spare || Py_REFCNT(spare) > 1)
        Py_XSETREF(spare, PyBytes_FromStringAndSize(NULL, USUAL_ROOM));
    if (!spare) return NULL;
    PyObject *bytes = Py_NewRef(spare);
    line->text = PyBytes_AS_STRING(bytes);
    line->encode = given[ENCODE];
    PUT(line, "{\"type\":\"turn\",\"id\":"); put_int(line, given[ID]);
    PUT(line, ",\"phase\":"); put_json(line, given[PHASE]);
    PUT(line, ",\"seat\":"); put_int(line, given[SEAT]);
    PUT(line, ",\"hand\":"); put_tally(line, given[HAND]);
    PUT(line, ",\"players\":"); put_players(line, given[SIZES], given[FACE_UP], given[FACE_DOWN]);
    PUT(line, ",\"pile\":"); put_cards(line, given[PILE]);
    PUT(line, ",\"need\":"); put_json(line, given[NEED]);
    PUT(line, ",\"draw_count\":"); put_size(line, given[DRAW]);
    PUT(line, ",\"direction\":"); put_int(line, given[DIRECTION]);
    PUT(line, ",\"descending\":"); put_json(line, given[DESCENDING]);
    PUT(line, ",\"quiet\":"); put_int(line, given[QUIET]);
    PUT(line, ",\"legal\":"); put_list(line, given[LEGAL], 0);
    PUT(line, ",\"events\":"); put_list(line, given[EVENTS], told);
    PUT(line, "}\n");
    if (line->capacity > USUAL_ROOM) {
        Py_SETREF(bytes, PyBytes_FromStringAndSize(line->text, line->length));
        PyMem_Free(line->text);
    } else {
        Py_SET_SIZE(bytes, line->length);
        line->text[line->length] = '\0';
    }
    if (line->failed) Py_CLEAR(bytes);
    return bytes;
}

static PyMethodDef methods[] = {
    {"encode_turn", (PyCFunction)(void (*)(void))encode_turn, METH_FASTCALL, NULL},
    {NULL, NULL, 0, NULL},
};
static PyModuleDef module = {PyModuleDef_HEAD_INIT, .m_name = "_turn_line", .m_methods = methods};

PyMODINIT_FUNC PyInit__turn_line(void) { return PyModule_Create(&module); }
