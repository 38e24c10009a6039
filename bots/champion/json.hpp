// Just enough JSON for the referee's messages. Values point into the line that was parsed.
#pragma once
#include <charconv>
#include <string_view>
#include <vector>

struct Json {
    std::string_view key;     // This value's name, if it is a member of an object.
    std::string_view text;    // A string without its quotes, or a number or literal as written.
    std::vector<Json> items;  // An array's items or an object's members.

    static Json parse(std::string_view line) { return take_value(line); }

    // A missing member reads as empty, 0 and false.
    const Json& operator[](std::string_view name) const {
        static const Json missing;
        for (const Json& item : items)
            if (item.key == name) return item;
        return missing;
    }

    bool is(std::string_view word) const { return text == word; }
    bool is_true() const { return is("true"); }
    int number() const { return to_number(text); }

    static int to_number(std::string_view digits) {
        int number = 0;
        std::from_chars(digits.data(), digits.data() + digits.size(), number);
        return number;
    }

private:
    static std::string_view take(std::string_view& rest, size_t length) {
        const std::string_view taken = rest.substr(0, length);
        rest.remove_prefix(taken.size());
        return taken;
    }

    static char peek(std::string_view& rest) {
        take(rest, rest.find_first_not_of(" \t\r,:"));
        return rest.empty() ? '}' : rest.front();
    }

    static Json take_value(std::string_view& rest) {
        Json value;
        const char first = peek(rest);
        if (first == '{' || first == '[') {
            take(rest, 1);
            while (peek(rest) != '}' && peek(rest) != ']') {
                const std::string_view key = first == '{' ? take_value(rest).text : "";
                value.items.push_back(take_value(rest));
                value.items.back().key = key;
            }
            take(rest, 1);
        } else if (first == '"') {
            size_t end = 1;
            while (end < rest.size() && rest[end] != '"') end += rest[end] == '\\' ? 2 : 1;
            value.text = take(rest, end + 1).substr(1, end - 1);
        } else {
            value.text = take(rest, rest.find_first_of(",]} \t\r"));
        }
        return value;
    }
};
