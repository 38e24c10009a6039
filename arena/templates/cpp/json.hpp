// Just enough JSON for the referee's messages. No need to edit this.
#pragma once

#include <cstdlib>
#include <string>
#include <string_view>
#include <vector>

// A view of one value in a line. A missing value, or one of another type, reads as empty.
class Json {
public:
    explicit Json(std::string_view source = {}) {
        const size_t first = source.find_first_not_of(" \t\r\n");
        if (first == source.npos) return;
        source_ = source.substr(first, source.find_last_not_of(" \t\r\n") + 1 - first);
        if (source_[0] == '[' || source_[0] == '{') split();
    }

    Json operator[](std::string_view name) const {
        for (size_t i = 0; starts_with('{') && i + 1 < parts_.size(); i += 2) {
            if (Json(parts_[i]).text() == name) return Json(parts_[i + 1]);
        }
        return Json();
    }

    // The items of an array, each made into a T.
    template <class T>
    std::vector<T> list() const {
        std::vector<T> items;
        if (!starts_with('[')) return items;
        for (std::string_view part : parts_) items.push_back(T(Json(part)));
        return items;
    }

    bool exists() const { return !source_.empty(); }
    bool boolean() const { return source_ == "true"; }
    double real() const { return std::strtod(std::string(source_).c_str(), nullptr); }
    int integer() const { return std::atoi(std::string(source_).c_str()); }
    explicit operator int() const { return integer(); }

    // The referee's words need no escapes, so none are undone.
    std::string text() const {
        return starts_with('"') ? std::string(source_.substr(1, source_.size() - 2)) : "";
    }

private:
    bool starts_with(char opener) const { return exists() && source_[0] == opener; }

    // Finds the items of an array, or the keys and values of an object in turn.
    void split() {
        size_t start = 1;
        int depth = 0;
        bool quoted = false;
        for (size_t i = 1; i < source_.size(); i++) {
            const char c = source_[i];
            if (quoted) {
                if (c == '\\') i++;
                quoted = c != '"';
            } else if (c == '"') {
                quoted = true;
            } else if (c == '[' || c == '{') {
                depth++;
            } else if (depth > 0) {
                if (c == ']' || c == '}') depth--;
            } else if (c == ',' || c == ':' || c == ']' || c == '}') {
                if (source_.find_first_not_of(" \t", start) < i) {
                    parts_.push_back(source_.substr(start, i - start));
                }
                start = i + 1;
            }
        }
    }

    std::string_view source_;
    std::vector<std::string_view> parts_;
};
