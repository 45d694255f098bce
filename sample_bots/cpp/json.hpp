// A small JSON reader. Json::parse throws on text that it cannot read.

#pragma once

#include <cstdlib>
#include <cstring>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

class Json {
  public:
    static Json parse(const std::string &line) {
        const char *at = line.c_str();
        return read_value(at);
    }

    // An object's member. One that is not there reads as null: 0, false, "" or no items.
    const Json &operator[](std::string_view key) const {
        static const Json null{};
        for (size_t i = 0; i < keys_.size(); i++) {
            if (keys_[i] == key) return items_[i];
        }
        return null;
    }

    int integer() const { return static_cast<int>(number_); }
    bool boolean() const { return number_ != 0; }
    const std::string &text() const { return text_; }
    const std::vector<Json> &items() const { return items_; }

    std::vector<std::string> texts() const {
        std::vector<std::string> texts;
        for (const Json &item : items_) texts.push_back(item.text_);
        return texts;
    }

  private:
    double number_ = 0;
    std::string text_;
    std::vector<std::string> keys_; // of an object, whose values are items_
    std::vector<Json> items_;

    static Json read_value(const char *&at) {
        Json value;
        if (take(at, "{")) {
            while (!take(at, "}")) {
                if (!value.items_.empty()) expect(at, ",");
                value.keys_.push_back(read_string(at));
                expect(at, ":");
                value.items_.push_back(read_value(at));
            }
        } else if (take(at, "[")) {
            while (!take(at, "]")) {
                if (!value.items_.empty()) expect(at, ",");
                value.items_.push_back(read_value(at));
            }
        } else if (*at == '"') {
            value.text_ = read_string(at);
        } else if (take(at, "true")) {
            value.number_ = 1;
        } else if (!take(at, "false") && !take(at, "null")) {
            char *end;
            value.number_ = std::strtod(at, &end);
            if (end == at) throw std::runtime_error("JSON: expected a value");
            at = end;
        }
        return value;
    }

    static std::string read_string(const char *&at) {
        expect(at, "\"");
        std::string text;
        while (*at && *at != '"') {
            char letter = *at++;
            text += letter == '\\' && *at ? read_escape(at) : letter;
        }
        expect(at, "\"");
        return text;
    }

    // An escape beyond ASCII, which no request needs, becomes '?'.
    static char read_escape(const char *&at) {
        char letter = *at++;
        size_t index = std::string_view("bfnrt").find(letter);
        if (index != std::string_view::npos) return "\b\f\n\r\t"[index];
        if (letter != 'u') return letter;
        std::string digits;
        while (*at && digits.size() < 4) digits += *at++;
        int code = std::stoi(digits, nullptr, 16);
        return code < 128 ? static_cast<char>(code) : '?';
    }

    // Skips white space, and then the token if it comes next.
    static bool take(const char *&at, std::string_view token) {
        while (*at == ' ' || *at == '\t' || *at == '\r' || *at == '\n') at++;
        if (std::strncmp(at, token.data(), token.size()) != 0) return false;
        at += token.size();
        return true;
    }

    static void expect(const char *&at, std::string_view token) {
        if (!take(at, token)) throw std::runtime_error("JSON: expected " + std::string(token));
    }
};
