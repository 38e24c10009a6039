// Just enough JSON for the referee's messages. No need to edit this.
// A value is a pointer into its line. NULL, or a value of another type, reads as empty.
#ifndef JSON_H
#define JSON_H

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

typedef const char *Json;

static inline Json json_skip_space(Json at) { return at + strspn(at, " \t\r\n"); }

// Just past the end of a value.
static inline Json json_end(Json at) {
    if (*at != '"' && *at != '[' && *at != '{') return at + strcspn(at, ",]}");
    int depth = 0;
    bool quoted = false;
    do {
        if (quoted && *at == '\\' && at[1]) at++;
        else if (*at == '"') quoted = !quoted;
        else if (!quoted && (*at == '[' || *at == '{')) depth++;
        else if (!quoted && (*at == ']' || *at == '}')) depth--;
        at++;
    } while (*at && (quoted || depth > 0));
    return at;
}

// The first item of an array, or the first key of an object.
static inline Json json_first(Json value, char opener) {
    if (!value || *value != opener) return NULL;
    value = json_skip_space(value + 1);
    return *value && *value != ']' && *value != '}' ? value : NULL;
}

// The item after this one. In an object, keys and values take turns.
static inline Json json_next(Json item) {
    if (!item) return NULL;
    item = json_skip_space(json_end(item));
    return *item == ',' || *item == ':' ? json_skip_space(item + 1) : NULL;
}

static inline unsigned long json_hex(Json *at) {
    char digits[5] = "";
    memcpy(digits, *at + 2, 4);
    *at += 6;
    return strtoul(digits, NULL, 16);
}

// Moves past one byte or escape of a string, and writes it to `out` as UTF-8. Returns its size.
static inline size_t json_char(Json *at, char out[4]) {
    if (**at != '\\') {
        out[0] = *(*at)++;
        return 1;
    }
    if ((*at)[1] != 'u') {
        const char *escape = strchr("b\bf\fn\nr\rt\t", (*at)[1]);
        out[0] = escape ? escape[1] : (*at)[1];
        *at += 2;
        return 1;
    }
    unsigned long code = json_hex(at);
    if (code >> 10 == 0x36 && !strncmp(*at, "\\ud", 3)) {  // two halves of one character
        code = 0x10000 + ((code & 0x3ff) << 10) + (json_hex(at) & 0x3ff);
    }
    size_t size = 1 + (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    for (size_t i = size - 1; i > 0; i--, code >>= 6) out[i] = (char)(0x80 | (code & 0x3f));
    out[0] = (char)(size == 1 ? code : (0xff00 >> size) | code);
    return size;
}

static inline bool json_is(Json value, const char *text) {
    if (!value || *value++ != '"') return false;
    if (*text && *value != *text && *value != '\\') return false;  // the usual way out, for speed
    for (char bytes[4]; *value && *value != '"';) {
        for (size_t i = 0, size = json_char(&value, bytes); i < size; i++) {
            if (!*text || *text++ != bytes[i]) return false;
        }
    }
    return !*text;
}

static inline Json json_get(Json object, const char *name) {
    for (Json key = json_first(object, '{'); key; key = json_next(json_next(key))) {
        if (json_is(key, name)) return json_next(key);
    }
    return NULL;
}

static inline Json json_at(Json array, int index) {
    Json item = json_first(array, '[');
    while (item && index-- > 0) item = json_next(item);
    return item;
}

static inline int json_length(Json array) {
    int length = 0;
    for (Json item = json_first(array, '['); item; item = json_next(item)) length++;
    return length;
}

static inline int json_int(Json value) { return value ? (int)strtol(value, NULL, 10) : 0; }
static inline double json_double(Json value) { return value ? strtod(value, NULL) : 0; }
static inline bool json_bool(Json value) { return value && *value == 't'; }
static inline bool json_is_null(Json value) { return !value || *value == 'n'; }

// Copies a string as UTF-8, or as much of it as fits.
static inline void json_text(Json value, char *out, size_t capacity) {
    size_t size = 0;
    if (value && *value++ == '"') {
        for (char bytes[4]; *value && *value != '"';) {
            size_t count = json_char(&value, bytes);
            if (size + count >= capacity) break;
            memcpy(out + size, bytes, count);
            size += count;
        }
    }
    out[size] = '\0';
}

#endif
