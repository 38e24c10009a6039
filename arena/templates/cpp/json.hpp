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
            if (parts_[i].size() < name.size() + 2) continue;  // escapes only make a key longer
            if (Json(parts_[i]).text() == name) return Json(parts_[i + 1]);
        }
        return Json();
    }

    Json operator[](size_t index) const {
        return starts_with('[') && index < parts_.size() ? Json(parts_[index]) : Json();
    }

    std::vector<std::string> keys() const {
        std::vector<std::string> keys;
        for (size_t i = 0; starts_with('{') && i < parts_.size(); i += 2) {
            keys.push_back(Json(parts_[i]).text());
        }
        return keys;
    }

    // The items of an array, each made into a T.
    template <class T>
    std::vector<T> list() const {
        std::vector<T> items;
        if (!starts_with('[')) return items;
        for (std::string_view part : parts_) items.push_back(T(Json(part)));
        return items;
    }

    std::string_view source() const { return source_; }  // as the referee wrote it, such as null
    bool exists() const { return !source_.empty(); }
    bool boolean() const { return source_ == "true"; }
    double real() const { return std::strtod(std::string(source_).c_str(), nullptr); }
    int integer() const { return std::atoi(std::string(source_).c_str()); }
    explicit operator int() const { return integer(); }

    // A string, as UTF-8.
    std::string text() const {
        if (!starts_with('"')) return "";
        if (source_.find('\\') == source_.npos) return {source_.begin() + 1, source_.end() - 1};
        std::string text;
        for (size_t i = 1; i + 1 < source_.size(); i++) {
            if (source_[i] != '\\') {
                text += source_[i];
            } else if (source_[++i] != 'u') {
                const size_t escape = std::string_view("bfnrt").find(source_[i]);
                text += escape == source_.npos ? source_[i] : "\b\f\n\r\t"[escape];
            } else {
                unsigned long code = hex(i += 4);
                if (code >> 10 == 0x36 && source_.substr(i + 1, 3) == "\\ud") {  // two halves
                    code = 0x10000 + ((code & 0x3ff) << 10) + (hex(i += 6) & 0x3ff);
                }
                int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
                text += char(more ? (0xff80 >> more) | (code >> 6 * more) : code);
                while (more--) text += char(0x80 | ((code >> 6 * more) & 0x3f));
            }
        }
        return text;
    }

private:
    unsigned long hex(size_t last) const {
        return std::stoul(std::string(source_.substr(last - 3, 4)), nullptr, 16);
    }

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
