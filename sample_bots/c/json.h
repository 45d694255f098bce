// Reads well-formed JSON in place, with no allocation.
//
// A Json points at the first character of a value, and is NULL for one that is not there.
// Every function accepts NULL, so look-ups can be chained.

#ifndef JSON_H
#define JSON_H

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef const char *Json;

// The value that starts this text.
static inline Json json_start(const char *text) {
    return text ? text + strspn(text, " \t\r\n") : NULL;
}

// Just past the end of a value.
static inline const char *json_end(Json at) {
    if (*at != '"' && *at != '[' && *at != '{') return at + strcspn(at, ",]} \t\r\n");
    int depth = 0;
    bool quoted = false;
    do {
        if (*at == '"') quoted = !quoted;
        else if (*at == '\\' && at[1]) at++;
        else if (!quoted && (*at == '[' || *at == '{')) depth++;
        else if (!quoted && (*at == ']' || *at == '}')) depth--;
        at++;
    } while (*at && (quoted || depth > 0));
    return at;
}

// To walk an array: for (Json item = json_first(array); item; item = json_next(item))
// An object walks as key, value, key, value.
static inline Json json_first(Json parent) {
    if (!parent || (*parent != '[' && *parent != '{')) return NULL;
    Json first = json_start(parent + 1);
    return *first == ']' || *first == '}' ? NULL : first;
}

static inline Json json_next(Json item) {
    if (!item) return NULL;
    const char *after = json_start(json_end(item));
    return *after == ',' || *after == ':' ? json_start(after + 1) : NULL;
}

static inline Json json_at(Json array, int index) {
    Json item = json_first(array);
    while (index-- > 0) item = json_next(item);
    return item;
}

static inline int json_int(Json value) { return value ? (int)strtod(value, NULL) : 0; }

static inline bool json_bool(Json value) { return value && *value == 't'; }

// Copies as much of a string as fits. An escape beyond ASCII, which no request needs, becomes '?'.
static inline void json_string(Json value, char *out, size_t size) {
    static const char escapes[] = "bfnrt", meanings[] = "\b\f\n\r\t";
    const char *at = value && *value == '"' ? value + 1 : "";
    for (; *at && *at != '"' && size > 1; size--) {
        char letter = *at++;
        if (letter == '\\' && *at) {
            letter = *at++;
            const char *escape = strchr(escapes, letter);
            if (escape) {
                letter = meanings[escape - escapes];
            } else if (letter == 'u') {
                char digits[5] = "";
                at += strlen(strncat(digits, at, 4));
                long code = strtol(digits, NULL, 16);
                letter = code > 0 && code < 128 ? (char)code : '?';
            }
        }
        *out++ = letter;
    }
    *out = '\0';
}

// Whether a value is this string, of under 63 characters.
static inline bool json_is(Json value, const char *text) {
    char decoded[64];
    json_string(value, decoded, sizeof decoded);
    return value && *value == '"' && strcmp(decoded, text) == 0;
}

static inline Json json_get(Json object, const char *name) {
    for (Json key = json_first(object); key; key = json_next(json_next(key))) {
        if (json_is(key, name)) return json_next(key);
    }
    return NULL;
}

#endif
