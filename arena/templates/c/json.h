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

static inline bool json_is(Json value, const char *text) {
    size_t size = strlen(text);
    return value && *value == '"' && !strncmp(value + 1, text, size) && value[size + 1] == '"';
}

static inline Json json_get(Json object, const char *name) {
    for (Json key = json_first(object, '{'); key; key = json_next(json_next(key))) {
        if (json_is(key, name)) return json_next(key);
    }
    return NULL;
}

static inline int json_length(Json array) {
    int length = 0;
    for (Json item = json_first(array, '['); item; item = json_next(item)) length++;
    return length;
}

static inline int json_int(Json value) { return value ? (int)strtol(value, NULL, 10) : 0; }
static inline double json_double(Json value) { return value ? strtod(value, NULL) : 0; }
static inline bool json_bool(Json value) { return value && *value == 't'; }

// The referee's words need no escapes, so none are undone.
static inline void json_text(Json value, char *out, size_t capacity) {
    size_t size = 0;
    if (value && *value == '"') {
        for (value++; *value && *value != '"' && size + 1 < capacity; value++) out[size++] = *value;
    }
    out[size] = '\0';
}

#endif
